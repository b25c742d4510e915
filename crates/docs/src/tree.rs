//! The project's files, and what may be absent without being missing.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use ignore::gitignore::Gitignore;

use crate::text::{folder_of, name_of};

pub const MAX_ENTRIES: usize = 200_000;
pub const MAX_FILE_BYTES: u64 = 2 << 20;

pub struct Tree {
    pub root: PathBuf,
    pub files: BTreeSet<String>,
    pub is_complete: bool,
    /// An unpacked release, which may leave out files that the repository has.
    pub is_package: bool,
    /// Files and folders, by their last name in lower case.
    named: HashMap<String, Vec<String>>,
    git_ignores: Vec<(String, Gitignore)>,
    submodules: Vec<String>,
    ignored: GlobSet,
}

pub fn globs(patterns: &[String]) -> GlobSet {
    let globs = patterns.iter().filter_map(|pattern| Glob::new(pattern.trim_start_matches("./")).ok());
    GlobSet::new(globs).unwrap_or_default()
}

/// Someone else's files, or ones that only stand for a project.
pub fn is_aside(path: &str) -> bool {
    re!(r"(?i)(^|/)(_?vendor(ed)?|third[_-]?party|extern(al)?|deps|dist|_?build|_?site|generated|tests?|__tests__|testdata|(__)?fixtures(__)?|[a-z_-]*templates?|_?themes?|\{\{[^/]*)/")
        .is_match(path)
}

impl Tree {
    pub fn walk(root: &Path, ignore: &[String]) -> Self {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.hidden(false).parents(false).ignore(false).git_global(false).require_git(false).filter_entry(|entry| {
            const FOREIGN: &str = ".git .hg .reflexion .tox node_modules bower_components site-packages __pycache__";
            let is_made = || ["pyvenv.cfg", "CACHEDIR.TAG"].iter().any(|mark| entry.path().join(mark).exists());
            !(FOREIGN.split(' ').any(|name| entry.file_name() == name)
                || entry.file_type().is_some_and(|kind| kind.is_dir()) && is_made())
        });
        let (mut files, mut named, mut count) = (BTreeSet::new(), HashMap::<_, Vec<_>>::new(), 0);
        for entry in walk.sort_by_file_name(Ord::cmp).build().flatten().skip(1).take(MAX_ENTRIES) {
            count += 1;
            let Some(path) = entry.path().strip_prefix(root).ok().and_then(Path::to_str) else { continue };
            named.entry(name_of(path).to_lowercase()).or_default().push(path.to_owned());
            if entry.file_type().is_some_and(|kind| !kind.is_dir()) {
                files.insert(path.to_owned());
            }
        }
        let lists = named.get(".gitignore").into_iter().flatten();
        let git_ignores = lists.map(|path| (folder_of(path).to_owned(), Gitignore::new(root.join(path)).0)).collect();
        let is_package = ["PKG-INFO", "Cargo.toml.orig"].iter().any(|mark| root.join(mark).exists())
            || root.components().any(|part| part.as_os_str() == "node_modules");
        let mut tree = Self {
            root: root.to_owned(),
            files,
            is_complete: count < MAX_ENTRIES,
            is_package,
            named,
            git_ignores,
            submodules: Vec::new(),
            ignored: globs(ignore),
        };
        // npm leaves .gitignore out of what it packs, and a repository that lists its `files` has one.
        let is_packed = !tree.has(".gitignore") && !tree.has(".git");
        tree.is_package |= is_packed && tree.text("package.json").is_some_and(|text| text.contains("\"files\":"));
        let modules = tree.text(".gitmodules").unwrap_or_default();
        tree.submodules =
            re!(r"path\s*=\s*(.+)").captures_iter(&modules).map(|c| format!("{}/", c[1].trim())).collect();
        tree
    }

    /// The error completes "It …".
    pub fn read(&self, path: &str) -> Result<String, String> {
        let unreadable = |error| format!("cannot be read: {error}");
        let file = self.root.join(path).canonicalize().map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        if !file.starts_with(&self.root) || !metadata.is_file() {
            return Err("is not a file inside the project".to_owned());
        } else if metadata.len() > MAX_FILE_BYTES {
            return Err(format!("is larger than {} MiB", MAX_FILE_BYTES >> 20));
        }
        let text =
            reflexion_project::read_leniently(&file).map_err(|error| format!("cannot be read: {}", error.problem))?;
        if text.contains('\0') { Err("is not text".to_owned()) } else { Ok(text) }
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.read(path).ok()
    }

    /// The case must be right, also on a file system that does not mind.
    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists() && (self.named(path).any(|own| own == path) || self.in_other_case(path).is_none())
    }

    pub fn in_other_case(&self, path: &str) -> Option<&str> {
        self.named(path).find(|own| *own != path && own.eq_ignore_ascii_case(path))
    }

    /// Everything whose last name is that of `path`, in any case.
    pub fn named(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.named.get(&name_of(path).to_lowercase()).into_iter().flatten().map(String::as_str)
    }

    /// What `path` means when it is read from some folder of the project.
    pub fn ending_in(&self, path: &str) -> Option<&str> {
        let ends = |own: &&str| own.strip_suffix(path).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
        self.named(path).filter(ends).min_by_key(|own| own.len())
    }

    /// By `[qa] ignore`.
    pub fn is_ignored(&self, name: &str) -> bool {
        self.ignored.is_match(name.trim_start_matches("./"))
    }

    /// A clone would not have it either: it is built, installed, private, or in a submodule.
    pub fn may_be_absent(&self, path: &str) -> bool {
        let git_ignores = |(folder, list): &(String, Gitignore)| {
            let inside = Path::new(path).strip_prefix(folder).ok().filter(|inside| inside.is_relative());
            inside.is_some_and(|inside| list.matched_path_or_any_parents(inside, true).is_ignore())
        };
        self.is_ignored(path)
            || re!(r"(^|/)(node_modules|vendor|target|dist|_?build|out(put)?|_?site|\.?v?env|\.git|\.next|\.output|te?mp|coverage|htmlcov|generated)(/|$)|(^|/)\.env(\.local)?$|\.(log|db|sqlite3?|pid|pem|key|exe|jar)$").is_match(path)
            || self.submodules.iter().any(|folder| format!("{path}/").starts_with(folder))
            || self.git_ignores.iter().any(git_ignores)
    }
}
