//! Which files a project has, and their text. Paths are relative to its root, with forward slashes.

use std::path::Path;

use globset::GlobBuilder;
use reflexion_core::Place;

const MAX_ENTRIES: usize = 500_000;
const FOREIGN_FOLDERS: &[&str] = &["node_modules", "site-packages", "bower_components", "vendor", "target"];

/// Why something could not be read or checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub place: Place,
    pub why: String,
}

impl Problem {
    pub fn new(file: &str, line: Option<u32>, why: impl Into<String>) -> Self {
        Self { place: Place { file: file.to_owned(), line }, why: why.into() }
    }
}

pub fn place(file: &str, line: u32) -> Place {
    Place { file: file.to_owned(), line: (line > 0).then_some(line) }
}

/// The files whose path `wanted` accepts, and what kept the list from being whole.
pub fn find(root: &Path, wanted: impl Fn(&str) -> bool) -> (Vec<String>, Vec<Problem>) {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.parents(false).git_global(false).require_git(false).filter_entry(|entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let foreign = || FOREIGN_FOLDERS.contains(&&*entry.file_name().to_string_lossy());
        !(is_folder && (foreign() || entry.path().join("pyvenv.cfg").exists()))
    });
    let (mut found, mut problems) = (Vec::new(), Vec::new());
    for (seen, entry) in walk.build().enumerate() {
        if seen == MAX_ENTRIES {
            problems.push(Problem::new(".", None, format!("only the first {MAX_ENTRIES} files were looked at")));
            break;
        }
        match entry {
            Ok(entry) => {
                let path = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy();
                if wanted(&path) && entry.path().is_file() {
                    found.push(path.into_owned());
                }
            }
            Err(error) if error.is_io() => problems.push(Problem::new(".", None, error.to_string())),
            // A faulty line of an ignore file hides nothing.
            Err(_) => {}
        }
    }
    found.sort();
    (found, problems)
}

pub fn read(root: &Path, file: &str) -> Result<String, Problem> {
    let path = root.join(file);
    match path.metadata() {
        Ok(about) if !about.is_file() => Err(Problem::new(file, None, "this is not a file")),
        _ => reflexion_project::read_leniently(&path).map_err(|error| Problem::new(file, error.line, error.problem)),
    }
}

pub fn folder(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name(file: &str) -> &str {
    file.rsplit('/').next().unwrap_or(file)
}

/// Without `.` and, where they cancel out, `..`.
pub fn join(folder: &str, path: &str) -> String {
    if path.starts_with('/') {
        return path.to_owned();
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The path of `file` as seen from `folder`, if it is inside.
pub fn within<'a>(folder: &str, file: &'a str) -> Option<&'a str> {
    match file.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// Whether a workspace's list of members names the folder. A pattern that begins with `!` takes it out.
pub fn is_member(patterns: &[&str], folder: &str) -> bool {
    let names = |pattern: &str| {
        let glob = GlobBuilder::new(&join("", pattern)).literal_separator(true).build();
        glob.is_ok_and(|glob| glob.compile_matcher().is_match(folder))
    };
    patterns.iter().any(|pattern| names(pattern))
        && !patterns.iter().filter_map(|pattern| pattern.strip_prefix('!')).any(names)
}
