//! Words, sentences and paths.

use std::collections::BTreeSet;

pub use reflexion_core::line_at;
pub use reflexion_core::paths::{extension_of, folder_of, join, name_of, stem_of};

/// Lower-case words with one space between them: what is left of a text without its markup and punctuation.
pub fn plain(text: &str) -> String {
    words(text).collect::<Vec<_>>().join(" ")
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn telling_words(text: &str) -> impl Iterator<Item = String> {
    const FILLER: &str = "a an the and or of to in on at by for from with as is are be been was it its this that these \
        you your we our they their can will may has have had does do any all each every into when which s so also then";
    words(text).filter(|word| !FILLER.split(' ').any(|filler| filler == word))
}

/// The words that carry the meaning, cut so that "saves" and "saving" are one.
pub fn stems(text: &str) -> BTreeSet<String> {
    let stem = |word: String| {
        let cut = ["ing", "ies", "ed", "es", "s", "e", "y"]
            .iter()
            .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3));
        cut.unwrap_or(&word).chars().take(6).collect()
    };
    telling_words(text).map(stem).collect()
}

pub fn slug(text: &str, most_words: usize) -> String {
    let words = telling_words(text).filter(|word| word.is_ascii() && word.len() <= 24);
    words.take(most_words).collect::<Vec<_>>().join("-")
}

/// One line, without the marks of code spans, and of a length that a table can show.
pub fn tidy(text: &str) -> String {
    let line = text.replace('`', "").split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() <= 400 {
        return line;
    }
    let head = &line[..line.floor_char_boundary(400)];
    format!("{}…", head.rsplit_once(' ').map_or(head, |(whole_words, _)| whole_words))
}

/// Each sentence with its offset.
pub fn sentences(text: &str) -> Vec<(usize, &str)> {
    let (mut found, mut start) = (Vec::new(), 0);
    for end in re!(r#"[.!?]\s+[\p{Lu}`"]|。."#).find_iter(text) {
        let next = text.floor_char_boundary(end.end() - 1);
        let sentence = text[start..next].trim_end();
        let is_cut_short = ["e.g.", "i.e.", "vs.", "+?", " ?"].iter().any(|short| sentence.ends_with(short));
        if !is_cut_short && sentence.matches('`').count().is_multiple_of(2) {
            found.push((start, sentence));
            start = next;
        }
    }
    found.push((start, text[start..].trim_end()));
    found
}

pub fn sentence_at(text: &str, offset: usize) -> &str {
    sentences(text).into_iter().rfind(|(start, _)| *start <= offset).map_or(text, |(_, sentence)| sentence)
}

/// The code spans, each with its offset.
pub fn spans(text: &str) -> impl Iterator<Item = (usize, &str)> {
    re!("`[^`]+`").find_iter(text).map(|span| (span.start(), span.as_str().trim_matches('`')))
}

/// Whether `word` is in `text`, and not as part of a longer name.
pub fn has_word(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    !word.is_empty()
        && text.contains(word)
        && text
            .match_indices(word)
            .any(|(at, _)| !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins))
}

/// The text says that its subject is gone or was never there.
pub fn says_gone(text: &str) -> bool {
    re!(r"(?i)\b(no longer|(was|were|is|are|been|be|now|got) (removed|dropped|deleted|renamed|replaced|retired|moved|gone)|(removed|dropped) (in|since)|deprecated|obsolete|formerly|previously|used to be|there is no|does(n't| not) exist|not (supported|available)|(older|earlier|previous) (versions?|releases?))\b|[(|]\s*(removed|gone)\b|^removed\b")
        .is_match(text)
}

pub fn says_planned(text: &str) -> bool {
    re!(r"(?i)\b(coming soon|not yet|not implemented|(is|are) planned|we plan|work in progress|under construction|in (a|the) future|will be (added|supported|available|implemented))\b|[(\[|:–—-]\s*(planned|wip|todo|soon|in progress|upcoming)\s*([)\]|.]|$)|^(planned|todo|wip):|(?-i:\b(TODO|WIP|TBD)\b\s*:)|🚧")
        .is_match(text)
}

/// A name that stands for one of the reader's choosing.
pub fn is_placeholder(name: &str) -> bool {
    re!(r"[<>(){}\[\]$%*?|…~@=\s]|\.\.\.|(?i:(^|[/_.-])(foo|bar|baz|xxx+|xyz|your[a-z]*|my[a-z]*|some(thing|file|script|dir)?|path/to|example|filename|name|whatever)([/_.-]|$))|^(script|file|program|module|command|cmd|target|task|x|X|[A-Z_]+_[A-Z_]+|FILE|NAME|SCRIPT|PATH|TARGET)(\.[a-z]+)?$|NNN|X\.Y|YYYY")
        .is_match(name)
}
