//! Small text helpers.

use std::borrow::Cow;

pub(crate) use reflexion_core::line_at;
pub(crate) use reflexion_core::pattern::as_written as pattern;

/// At most `bytes` from the start, cut between characters.
pub(crate) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// A URL's path without its query or fragment, decoded.
pub(crate) fn plain_path(path: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(path.split(['?', '#']).next().unwrap_or(path)).decode_utf8_lossy()
}

/// The word, quoted so that a shell reads it as text.
pub fn shell_word(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

pub(crate) fn toml_string(text: &str) -> String {
    toml::Value::from(text).to_string()
}
