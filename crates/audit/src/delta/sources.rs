//! Whether a project's files have changed, with or without git.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::digest::digest;
use crate::{Options, database};

const MAX_FILES: usize = 50_000;
const MAX_FILE_BYTES: u64 = 8 << 20;
/// Past this, files are compared by size and time.
const MAX_TOTAL_BYTES: u64 = 128 << 20;

/// Each file's digest.
#[derive(Default)]
pub struct Files(BTreeMap<String, String>);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Digests {
    pub all: String,
    /// Of all that may decide how the server behaves.
    pub code: String,
}

fn walk(options: &Options, with_ignored: bool) -> impl Iterator<Item = (String, PathBuf)> {
    let (root, config) = (&options.project.root, &options.project.config);
    let mut aside = [&options.outputs[..], &config.app.logs].concat();
    aside.extend([config.report.dir.clone(), config.report.baseline.clone()].into_iter().filter(|path| path != root));
    let passing = pattern!(
        r"^(\.git|\.reflexion|node_modules|__pycache__|\.\w+_cache|target)$|\.(log|pyc|pid|swp)$|-(shm|journal)$"
    );
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).git_ignore(!with_ignored).require_git(false).filter_entry(move |entry| {
        let is_aside =
            passing.is_match(&entry.file_name().to_string_lossy()) || aside.iter().any(|path| path == entry.path());
        entry.depth() == 0 || !(is_aside || entry.path().join("pyvenv.cfg").exists())
    });
    let files = walk.build().flatten().take(MAX_FILES).map(ignore::DirEntry::into_path);
    let files = files.chain(database::find_all(root)).chain([root.join(".env")]).filter(|path| path.is_file());
    files
        .filter(|path| !options.outputs.contains(path))
        .filter_map(move |path| Some((path.strip_prefix(root).ok()?.to_string_lossy().into_owned(), path)))
}

/// A report that was redirected into the project is no part of it, nor is the empty file that awaits one.
fn is_own_output(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = fs::File::open(path).and_then(|file| file.take(40).read_to_end(&mut start));
    start.is_empty() || start.starts_with(b"{\n  \"schema\": 1,\n  \"run\"")
}

impl Files {
    pub fn read(options: &Options) -> Self {
        let mut paths: Vec<_> = walk(options, false).filter(|(_, path)| !is_own_output(path)).collect();
        paths.sort();
        let mut left = MAX_TOTAL_BYTES;
        let digests = paths.into_iter().filter_map(|(name, path)| {
            let entry = fs::metadata(&path).ok()?;
            if entry.len() > left.min(MAX_FILE_BYTES) {
                return Some((name, format!("{} {:?}", entry.len(), entry.modified().ok())));
            }
            left -= entry.len();
            Some((name, format!("{:x}", Sha256::digest(fs::read(&path).ok()?))))
        });
        Self(digests.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn digests(&self) -> Digests {
        // Other documents may be what the app serves.
        let prose =
            pattern!(r"(?i)^((readme|changelog|contributing|license)[\w.]*|(tests/)?promises\.ya?ml|\.gitignore)$");
        let of = |with_prose: bool| {
            digest(&format!(
                "{:?}",
                Vec::from_iter(self.0.iter().filter(|(name, _)| with_prose || !prose.is_match(name)))
            ))
        };
        Digests { all: of(true), code: of(false) }
    }

    /// The state that a run has tested: its data as the run left it, and its source as the run found it.
    pub fn as_left(&self, mut now: Self) -> Self {
        let source =
            pattern!(r"\.(py|[cm]?[jt]sx?|html?|css|vue|svelte|rb|php|go|rs|java|kt|cs|sh|toml|ya?ml|j2|jinja2?)$");
        now.0.retain(|name, _| !source.is_match(name));
        now.0.extend(
            self.0
                .iter()
                .filter(|(name, _)| source.is_match(name))
                .map(|(name, digest)| (name.clone(), digest.clone())),
        );
        now
    }
}

/// The project's files that were written since then, and hold one of these texts.
pub fn data_files_with(options: &Options, marks: &[String], since: SystemTime) -> Vec<String> {
    let Ok(any) = regex::bytes::RegexSet::new(marks.iter().map(|mark| regex::escape(mark))) else { return Vec::new() };
    let is_recent = |entry: fs::Metadata| entry.len() <= MAX_FILE_BYTES && entry.modified().is_ok_and(|at| at >= since);
    let files = walk(options, true).take_while(|_| !marks.is_empty()).filter(|(name, path)| {
        !pattern!(r"(?i)\blogs?\b|\.out$").is_match(name)
            && fs::metadata(path).is_ok_and(is_recent)
            && fs::read(path).is_ok_and(|bytes| any.is_match(&bytes))
    });
    files.map(|(name, _)| name.trim_end_matches("-wal").to_owned()).collect()
}
