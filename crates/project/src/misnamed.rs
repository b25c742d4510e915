//! Reflexion's own files under a name that it does not read, as an editor that adds `.txt` leaves them.

use std::path::Path;

use crate::config::FILE_NAME;
use crate::promises::FILES;

/// Each with the name that was probably meant.
pub fn misnamed_files(root: &Path) -> Vec<(String, &'static str)> {
    let entries = root.read_dir().into_iter().flatten().flatten();
    let mut found: Vec<_> = entries
        .filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let plain = name.to_lowercase();
            let is_it = |meant: &&str| plain.strip_suffix(".txt").unwrap_or(&plain) == *meant;
            let kind = [&[FILE_NAME][..], FILES].into_iter().find(|names| names.iter().any(is_it))?;
            kind.iter().all(|meant| !root.join(meant).exists()).then_some((name, kind[0]))
        })
        .collect();
    found.sort();
    found
}
