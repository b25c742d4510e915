//! The project's files.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::gitignore::Gitignore;

use crate::text::{has_word, name_of};

const MAX_ENTRIES: usize = 200_000;
const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_CODE_BYTES: usize = 32 << 20;
pub(crate) const HOST_FOLDERS: &str = ".claude .agents .codex .gemini .cursor .github .opencode .windsurf";

pub(crate) struct Tree {
    pub root: PathBuf,
    pub files: BTreeSet<String>,
    pub is_complete: bool,
    /// By their last name in lower case.
    named: HashMap<String, Vec<String>>,
    git_ignore: Gitignore,
    code: OnceLock<Vec<(String, String)>>,
}

impl Tree {
    pub fn walk(root: &Path) -> Self {
        // A host loads its own folder whether or not git ignores it, and through links.
        let own = HOST_FOLDERS
            .split(' ')
            .flat_map(|host| ["skills", "agents"].map(|kind| (root.join(host).join(kind), true)));
        let (mut files, mut count) = (BTreeSet::new(), 0);
        for (start, is_hosts) in own.chain([(root.to_owned(), false)]).filter(|(start, _)| start.is_dir()) {
            let mut walk = ignore::WalkBuilder::new(start);
            walk.standard_filters(false).git_ignore(!is_hosts).require_git(false).follow_links(is_hosts);
            walk.max_depth(is_hosts.then_some(6)).filter_entry(|entry| {
                const FOREIGN: &str =
                    ".git .hg .reflexion .tox node_modules site-packages __pycache__ worktrees .worktrees";
                let is_made = || ["pyvenv.cfg", "CACHEDIR.TAG"].iter().any(|mark| entry.path().join(mark).exists());
                !(has_word(FOREIGN, &entry.file_name().to_string_lossy())
                    || entry.file_type().is_some_and(|kind| kind.is_dir()) && is_made())
            });
            for entry in walk.build().flatten().take(MAX_ENTRIES) {
                count += 1;
                let path = entry.path().strip_prefix(root).ok().and_then(Path::to_str);
                files.extend(path.filter(|_| entry.file_type().is_some_and(|kind| !kind.is_dir())).map(str::to_owned));
            }
        }
        let mut named = HashMap::<_, Vec<_>>::new();
        for file in &files {
            named.entry(name_of(file).to_lowercase()).or_default().push(file.clone());
        }
        let (git_ignore, _) = Gitignore::new(root.join(".gitignore"));
        Self {
            root: root.to_owned(),
            files,
            is_complete: count < MAX_ENTRIES,
            named,
            git_ignore,
            code: OnceLock::new(),
        }
    }

    /// The error completes "It …".
    pub fn read(&self, path: &str) -> Result<String, String> {
        let file = self.root.join(path);
        let metadata = file.metadata().map_err(|error| format!("cannot be read: {error}"))?;
        if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
            return Err(format!("is not a file of at most {} MiB", MAX_FILE_BYTES >> 20));
        }
        reflexion_project::read_leniently(&file).map_err(|error| format!("cannot be read: {}", error.problem))
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// Every file whose last name is that of `path`, in any case.
    pub fn named(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.named.get(&name_of(path).to_lowercase()).into_iter().flatten().map(String::as_str)
    }

    /// A clone would not have it either.
    pub fn is_git_ignored(&self, path: &str) -> bool {
        !path.starts_with('/') && self.git_ignore.matched_path_or_any_parents(path, false).is_ignore()
    }

    /// The paths and texts of the programs, apart from tests.
    pub fn code(&self) -> &[(String, String)] {
        self.code.get_or_init(|| {
            let is_code = |path: &&String| {
                re!(r"\.(py|[mc]?[jt]sx?|rs|go|rb|sh|java|kt|cs|php)$").is_match(path)
                    && !re!(r"(^|/)((__)?tests?(__)?/|dist/|test_)|[._](test|spec|min)\.").is_match(path)
            };
            let mut bytes = 0;
            let texts =
                self.files.iter().filter(is_code).filter_map(|path| Some((path.clone(), self.read(path).ok()?)));
            let fits = |(_, text): &(String, String)| {
                bytes += text.len();
                bytes <= MAX_CODE_BYTES
            };
            texts.take_while(fits).collect()
        })
    }

    /// Whether a program has the name as a string, or defines a function by it.
    pub fn code_defines(&self, name: &str) -> bool {
        let name = regex::escape(name);
        let defines = regex::Regex::new(&format!(r#"["']{name}["']|(?:def|function|fn|func|class|const) {name}[ (:]"#));
        defines.is_ok_and(|defines| self.code().iter().any(|(_, text)| defines.is_match(text)))
    }
}
