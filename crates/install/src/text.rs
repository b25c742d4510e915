//! Small helpers for text and paths.

use std::path::{Component, Path, PathBuf};

/// Whether the word is in a list that is written with spaces between its words.
pub fn among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// Whether the text has the name as a word of its own, in any case.
pub fn mentions(text: &str, name: &str) -> bool {
    let (text, name) = (text.to_lowercase(), name.to_lowercase());
    let joins = |c: char| c.is_alphabetic() || c == '_';
    let alone = |at: usize| !text[..at].ends_with(joins) && !text[at + name.len()..].starts_with(joins);
    !name.is_empty() && text.match_indices(&name).any(|(at, _)| alone(at))
}

pub fn shorten(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.to_owned(), |(at, _)| format!("{}…", &text[..at]))
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

/// Without `.` and `..`. `None` if it climbs above its start.
pub fn tidy(path: &Path) -> Option<PathBuf> {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => tidy.pop().then_some(())?,
            _ => tidy.push(part),
        }
    }
    Some(tidy)
}
