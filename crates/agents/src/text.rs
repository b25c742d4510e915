//! Small text helpers.

pub(crate) use reflexion_core::line_at;
pub(crate) use reflexion_core::paths::{folder_of, join, name_of, stem_of};
use regex::Regex;

/// What joins a word. Chinese, Japanese and Thai put no space between words.
const LETTER: &str = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]]";

/// Finds a word or phrase, as its first group: whole, in any case, with any white space and either apostrophe.
pub fn whole_words(phrase: &str) -> Option<Regex> {
    let words: Vec<_> =
        phrase.split_whitespace().map(|word| regex::escape(word).replace(['\'', '’'], "['’]")).collect();
    let edge = |end: Option<char>, anchor: &str| match end {
        Some(end) if re!(LETTER).is_match(&end.to_string()) => format!("(?:{anchor}|[^{LETTER}])"),
        _ => String::new(),
    };
    let (before, after) = (edge(phrase.chars().next(), "^"), edge(phrase.chars().next_back(), "$"));
    Regex::new(&format!("{before}((?i:{})){after}", words.join(r"\s+"))).ok()
}

/// One spelling for `Code Reviewer`, `code_reviewer` and `code-reviewer`.
pub(crate) fn key(name: &str) -> String {
    let name: String = unicode_normalization::UnicodeNormalization::nfkc(name).collect();
    let words = name.split(|c: char| !(c.is_alphanumeric() || "+#".contains(c))).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

pub(crate) fn has_word(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// The start of a text on one line, in quotes.
pub(crate) fn quoted(text: &str) -> String {
    let line = text.split_whitespace().take(60).collect::<Vec<_>>().join(" ");
    let start = &line[..line.floor_char_boundary(160)];
    format!("“{start}{}”", if start.len() < line.len() { "…" } else { "" })
}

/// The candidate of which `name` is most likely a slip.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distances = candidates.into_iter().map(|known| (strsim::osa_distance(&key(name), &key(known)), known));
    distances.min().filter(|(distance, _)| *distance <= (name.len() / 4).min(2)).map(|(_, known)| known)
}

/// The first few, and how many more there are.
pub(crate) fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    Some(reflexion_core::first_few(items, 12)).filter(|list| !list.is_empty()).unwrap_or_else(|| "none".to_owned())
}
