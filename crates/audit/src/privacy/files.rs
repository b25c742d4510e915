//! The project's files, and what is written to them from one moment on.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::Options;

const MAX_FILES: usize = 50_000;
/// Of one file's new part.
const MAX_BYTES: u64 = 16 << 20;

/// Every file with its name in the project. Those that git ignores are among them, and installed packages are not.
pub fn all(options: &Options) -> Vec<(String, PathBuf)> {
    below(options, &options.project.root)
}

/// The files that a glob of the settings names. It may lead out of the project, and a folder stands for all in it.
pub fn matching(options: &Options, glob: &str) -> Vec<(String, PathBuf)> {
    let glob = glob.trim_start_matches("./").trim_end_matches('/');
    let fixed: PathBuf =
        Path::new(glob).iter().take_while(|part| !part.to_string_lossy().contains(['*', '?', '[', '{'])).collect();
    let Ok(matcher) = globset::Glob::new(glob).map(|glob| glob.compile_matcher()) else { return Vec::new() };
    let mut found = below(options, &options.project.root.join(&fixed));
    found.retain(|(name, path)| fixed == Path::new(glob) || matcher.is_match(name) || matcher.is_match(path));
    found
}

fn below(options: &Options, folder: &Path) -> Vec<(String, PathBuf)> {
    let root = &options.project.root;
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).filter_entry(|entry| {
        let foreign =
            pattern!(r"^(\.git|\.reflexion|\.next|\.tools|node_modules|__pycache__|\.\w+_cache|target|vendor)$");
        entry.depth() == 0
            || !entry.file_type().is_some_and(|kind| kind.is_dir())
            || !(foreign.is_match(&entry.file_name().to_string_lossy()) || entry.path().join("pyvenv.cfg").exists())
    });
    let paths =
        walk.build().take_while(|_| options.has_source()).flatten().take(MAX_FILES).map(ignore::DirEntry::into_path);
    let files = paths.filter(|path| path.is_file() && !options.outputs.contains(path));
    let mut files: Vec<_> = files.map(|path| (name_of(root, &path), path)).collect();
    files.sort();
    files
}

fn name_of(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned()
}

/// Up to `limit` bytes from `offset` on.
pub fn read(path: &Path, offset: u64, limit: u64) -> std::io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(offset))?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub struct Written {
    pub name: String,
    pub path: PathBuf,
    /// The settings or its name say that it is a log.
    pub is_log: bool,
    length_before: Option<u64>,
}

impl Written {
    pub fn is_new(&self) -> bool {
        self.length_before.is_none()
    }

    /// It has gained more than [`Self::text`] reads.
    pub fn has_outgrown(&self) -> bool {
        self.path.metadata().is_ok_and(|entry| entry.len().saturating_sub(self.length_before.unwrap_or(0)) > MAX_BYTES)
    }

    /// The new part of a long log, and all of any other file, which may have been rewritten.
    pub fn text(&self) -> String {
        let length = self.path.metadata().map_or(0, |entry| entry.len());
        let grown_from = self.length_before.filter(|before| self.is_log && (MAX_BYTES / 256..length).contains(before));
        let from = grown_from.unwrap_or(length.saturating_sub(MAX_BYTES));
        String::from_utf8_lossy(&read(&self.path, from, MAX_BYTES).unwrap_or_default()).into_owned()
    }
}

/// Each file's length and time.
pub struct Snapshot(HashMap<PathBuf, (u64, Option<SystemTime>)>);

impl Snapshot {
    pub fn take(options: &Options) -> Self {
        let logs = options.project.config.app.logs.iter().filter(|path| path.is_file()).cloned();
        let state = |path: PathBuf| path.metadata().ok().map(|entry| (path, (entry.len(), entry.modified().ok())));
        Self(all(options).into_iter().map(|(_, path)| path).chain(logs).filter_map(state).collect())
    }

    pub fn written_since(&self, options: &Options) -> Vec<Written> {
        let log = pattern!(
            r"(?i)\.(log|out|err)(\.[\d_.-]+|\.txt)?$|(^|/)logs?/|(^|[/._-])(logs?|debug|traces?|audit|access|errors?|telemetry|analytics)[\d_.-]*(\.(txt|jsonl|ndjson))?$"
        );
        let changed = Self::take(options).0.into_iter().filter(|(path, state)| self.0.get(path) != Some(state));
        let mut written: Vec<_> = changed
            .map(|(path, _)| {
                let name = name_of(&options.project.root, &path);
                let is_store = pattern!(r"(?i)\.(db|sqlite3?)\b|(^|/)\d{6}\.log$").is_match(&name);
                let is_log = options.project.config.app.logs.contains(&path) || (log.is_match(&name) && !is_store);
                Written { length_before: self.0.get(&path).map(|(length, _)| *length), name, path, is_log }
            })
            .collect();
        written.sort_by(|a, b| a.name.cmp(&b.name));
        written
    }
}
