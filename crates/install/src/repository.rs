//! What a fresh clone of the project would hold, and what the project is called.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use reflexion_project::{Git, read_leniently};

use crate::text::file_name;
use crate::tools;

#[derive(Clone)]
pub struct Repository {
    pub root: PathBuf,
    /// The repository's top folder, and the way from there to the project's.
    pub top: PathBuf,
    pub prefix: PathBuf,
    /// The error says why there is no history.
    pub git: Result<Git, String>,
    pub has_remote: bool,
    /// The names under which the project is published.
    pub packages: Vec<String>,
    names: Vec<String>,
    committed: BTreeSet<PathBuf>,
    /// Submodules and links, of whose contents git knows nothing.
    opaque: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Cloned,
    Uncommitted,
    Missing,
}

fn plain(name: &str) -> String {
    file_name(name).to_lowercase().replace(['_', '.'], "-")
}

impl Repository {
    pub fn open(root: &Path) -> Self {
        let git = Git::open(root);
        let ask = |arguments: &[&str]| git.as_ref().ok().and_then(|git| git.run(arguments).ok()).unwrap_or_default();
        let prefix = PathBuf::from(ask(&["rev-parse", "--show-prefix"]));
        let top = root.ancestors().nth(prefix.components().count()).unwrap_or(root).to_owned();
        let (mut committed, mut opaque) = (BTreeSet::new(), Vec::new());
        let tree = ask(&["ls-tree", "-r", "-t", "-z", "--full-tree", "HEAD"]);
        for (about, path) in tree.split('\0').filter_map(|entry| entry.split_once('\t')) {
            committed.insert(PathBuf::from(path));
            if about.starts_with("160000") || about.starts_with("120000") {
                opaque.push(path.into());
            }
        }
        let name = re!(r#"(?m)^\s*\{?\s*"?(?:name"?\s*[:=]\s*["']?|module )([@\w./-]+)"#);
        let manifests = ["package.json", "pyproject.toml", "Cargo.toml", "setup.cfg", "setup.py", "go.mod"];
        let texts = manifests.into_iter().filter_map(|manifest| read_leniently(&root.join(manifest)).ok());
        let packages: Vec<String> = texts.filter_map(|text| Some(plain(&name.captures(&text)?[1]))).collect();
        let remotes = ask(&["remote", "-v"]);
        let addresses = remotes.lines().filter_map(|line| line.split_whitespace().nth(1));
        let addresses: Vec<_> =
            addresses.filter(|address| address.contains(':') && !address.starts_with("file:")).collect();
        let mut names: Vec<String> = addresses.iter().map(|address| plain(tools::repository_name(address))).collect();
        names.extend([root, &top].map(|folder| plain(&folder.to_string_lossy())));
        names.extend(packages.clone());
        Self {
            root: root.to_owned(),
            top,
            prefix,
            git,
            has_remote: !addresses.is_empty(),
            packages,
            names,
            committed,
            opaque,
        }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.names.contains(&plain(name))
    }

    pub fn is_published_as(&self, name: &str) -> bool {
        self.packages.contains(&plain(name))
    }

    /// Paths here start at the top folder.
    pub fn presence(&self, path: &Path) -> Presence {
        let is_here = self.top.join(path).exists();
        let is_committed = path.as_os_str().is_empty() || self.committed.contains(path) || path.starts_with(".git");
        if is_committed || self.opaque.iter().any(|folder| path.starts_with(folder)) || self.git.is_err() && is_here {
            Presence::Cloned
        } else if is_here {
            Presence::Uncommitted
        } else {
            Presence::Missing
        }
    }

    pub fn ignores(&self, path: &Path) -> bool {
        let path = self.top.join(path);
        self.git.as_ref().is_ok_and(|git| git.run(&["check-ignore", "-q", "--", &path.to_string_lossy()]).is_ok())
    }

    /// Whether any file but the docs has the name, as one that makes such a file would. Without git, that may be so.
    pub fn code_names(&self, name: &str) -> bool {
        let search = ["grep", "-qIF", "-e", name, "--", ".", ":!*.md", ":!*.rst"];
        self.git.as_ref().map_or(true, |git| git.run(&search).is_ok())
    }

    /// Whether the file, given from the project's folder, differs from the commit.
    pub fn is_edited(&self, file: &str) -> bool {
        self.git.as_ref().is_ok_and(|git| git.run(&["status", "--porcelain", "--", file]).is_ok_and(|s| !s.is_empty()))
    }

    /// A committed file of the same name in another folder, or in another case.
    pub fn namesake(&self, path: &Path) -> Option<&Path> {
        let name = path.file_name()?;
        let same = |other: &&PathBuf| other.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        self.committed.iter().filter(same).find_map(|other| other.strip_prefix(&self.prefix).ok())
    }
}
