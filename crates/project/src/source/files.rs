//! Which of a project's files are its own source.

use std::path::Path;

const MAX_ENTRIES: usize = 100_000;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_TOTAL_BYTES: usize = 24 << 20;
const EXTENSIONS: &str = "html htm jinja jinja2 j2 njk hbs handlebars mustache ejs pug liquid twig erb tmpl gohtml \
                          vue svelte astro js mjs cjs jsx ts tsx py rb php go rs java kt cs css md mdx";
pub(crate) const FOREIGN_FOLDERS: [&str; 8] =
    ["node_modules", "site-packages", "__pycache__", "bower_components", "vendor", "htmlcov", "venv", "target"];
pub(crate) const TEST_FOLDERS: [&str; 7] = ["test", "tests", "__tests__", "spec", "e2e", "cypress", "fixtures"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    App,
    /// Documentation and build output, which answer only for a page that they serve.
    Aside,
}

pub(crate) struct SourceFile {
    pub path: String,
    pub text: String,
    pub role: Role,
}

impl SourceFile {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The path without its extension, and without a closing `index` or `__init__`.
    pub fn module(&self) -> &str {
        let stem = self.path.rsplit_once('.').map_or(&*self.path, |(stem, _)| stem);
        stem.trim_end_matches("/index").trim_end_matches("/__init__")
    }

    /// Up to `bytes` of the text that ends at `offset`.
    pub fn before(&self, offset: usize, bytes: usize) -> &str {
        &self.text[self.text.ceil_char_boundary(offset.saturating_sub(bytes))..offset]
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |end| end + 1)
    }

    pub fn is_comment(&self, offset: usize) -> bool {
        let line = self.text[self.line_start(offset)..offset].trim_start();
        let nearby = self.before(offset, 2000);
        let markdown = self.path.ends_with(".md");
        (!markdown && ["//", "# ", "/*", "* ", "{#"].iter().any(|mark| line.starts_with(mark)) && !line.contains("#}"))
            || nearby.rfind("<!--").is_some_and(|open| !nearby[open..].contains("-->"))
    }
}

pub(super) fn read(root: &Path) -> Vec<SourceFile> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.parents(false).git_global(false).require_git(false).filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        !FOREIGN_FOLDERS.contains(&&*name)
            && !TEST_FOLDERS.contains(&&*name)
            && !entry.path().join("pyvenv.cfg").exists()
    });
    load(root, &walk, role)
}

/// Shallow files come first, so that a project over the size limit loses its remotest ones.
pub(crate) fn load(root: &Path, walk: &ignore::WalkBuilder, role: impl Fn(&str) -> Option<Role>) -> Vec<SourceFile> {
    let small_files =
        walk.build().flatten().take(MAX_ENTRIES).filter(|entry| {
            entry.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_FILE_BYTES)
        });
    let mut paths: Vec<_> = small_files
        .filter_map(|entry| {
            let path = entry.path().strip_prefix(root).ok()?.to_str()?.to_owned();
            Some((role(&path)?, entry.depth(), path))
        })
        .collect();
    paths.sort();
    let mut total = 0;
    let files = paths.into_iter().filter_map(|(role, _, path)| {
        let text = crate::decode(&std::fs::read(root.join(&path)).ok()?);
        let minified = text.len() > 5000 && text.len() / text.lines().count() > 500;
        (!minified && !text.contains('\0')).then_some(SourceFile { path, text, role })
    });
    files
        .take_while(|file| {
            total += file.text.len();
            total <= MAX_TOTAL_BYTES
        })
        .collect()
}

pub(crate) fn role(path: &str) -> Option<Role> {
    let name = path.rsplit('/').next()?;
    let (_, extension) = name.rsplit_once('.')?;
    let is_code = !extension.starts_with("htm");
    let is_test = name.starts_with("test_")
        || name == "tests.py"
        || [".test.", ".spec.", "_test.", ".stories."].iter().any(|part| name.contains(part));
    if (is_code && is_test) || name.contains(".min.") || !EXTENSIONS.split_whitespace().any(|known| known == extension)
    {
        return None;
    }
    let aside =
        extension == "md" || ["docs/", "doc/", "examples/", "dist/", "build/"].iter().any(|dir| path.starts_with(dir));
    Some(if aside { Role::Aside } else { Role::App })
}
