//! A definition's instructions, cut into sentences and lines of code that know their surroundings.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// Each path in a passage has all of it read again, so a longer one is cut.
const LONGEST: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Prose,
    Row,
    Shell,
    Code,
}

#[derive(Debug)]
pub(crate) struct Passage<'a> {
    /// As it is written, with its markup.
    pub text: &'a str,
    pub offset: usize,
    pub form: Form,
    /// It, its heading or what leads into it says that it only illustrates.
    pub is_example: bool,
    /// Its heading, or what leads into it, tells of files to be made or of things that may be absent.
    pub is_tentative: bool,
    pub heading: &'a str,
}

fn illustrates(text: &str) -> bool {
    let words = re!(
        r"(?i)\b(for (example|instance)|e\.g\b|such as|examples?\W*:|suppose|imagine|hypothetical|something like|like `|might|would (be|look)|(bad|good|wrong|user|assistant)\W*:)|[❌✅]"
    );
    words.is_match(text)
}

/// The words around the code, links and paths.
pub(crate) fn prose_of(text: &str) -> std::borrow::Cow<'_, str> {
    re!(r"`[^`]*`|\]\([^)]*\)|[\w.-]+/[\w./-]+|[\w-]+\.[a-z]{2,4}\b").replace_all(text, "`")
}

pub(crate) fn read(text: &str, body: usize) -> Vec<Passage<'_>> {
    let mut blocks: Vec<(std::ops::Range<usize>, Form, Option<usize>)> = Vec::new();
    let (mut fence, mut is_open) = (None, false);
    for (event, range) in Parser::new_ext(&text[body..], Options::ENABLE_TABLES).into_offset_iter() {
        let range = range.start + body..range.end + body;
        let is_inside = blocks.last().is_some_and(|(last, ..)| range.end <= last.end);
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind { &**info } else { "" };
                let is_shell = re!(r"(?i)^(|!|bash|sh|shell|zsh|console|terminal)(\s|$)").is_match(info);
                fence = Some(if is_shell { Form::Shell } else { Form::Code });
            }
            Event::End(TagEnd::CodeBlock) => (fence, is_open) = (None, false),
            Event::Start(Tag::Heading { level, .. }) => blocks.push((range, Form::Prose, Some(level as usize))),
            Event::Start(Tag::TableRow | Tag::TableHead) => blocks.push((range, Form::Row, None)),
            Event::Start(Tag::HtmlBlock) if !text[range.clone()].trim_start().starts_with("<!--") => {
                blocks.push((range, Form::Prose, None));
            }
            Event::Start(Tag::Paragraph | Tag::Item) | Event::End(TagEnd::Paragraph | TagEnd::Item) => is_open = false,
            Event::Text(_)
            | Event::Code(_)
            | Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Strong | Tag::Emphasis)
                if !is_inside =>
            {
                match blocks.last_mut().filter(|_| is_open && fence.is_none()) {
                    Some((last, ..)) => last.end = range.end,
                    None => blocks.push((range, fence.unwrap_or(Form::Prose), None)),
                }
                is_open = true;
            }
            _ => {}
        }
    }
    let (mut passages, mut headings, mut lead) = (Vec::new(), Vec::<(usize, &str)>::new(), "");
    for (range, form, level) in blocks {
        let block = &text[range.clone()];
        if let Some(level) = level {
            headings.retain(|(open, _)| *open < level);
            headings.push((level, block));
            lead = "";
        }
        let is_paragraph = form == Form::Prose && text[..range.start].ends_with('\n');
        if is_paragraph {
            lead = "";
        }
        // The title is the skill's name, and may be any word.
        let above = || headings.iter().filter(|(level, _)| *level > 1).map(|(_, heading)| *heading);
        let shows = re!(r"(?i)^\W*(\w+ )?(examples?|samples?|anti-?patterns?|mistakes)\b");
        let makes = re!(
            r"(?i)\b(outputs?|deliverables?|artifacts|creates?|generates?|generated|produces?|writes?|saves?|optional|if (present|any|they exist|available)|look for|check for)\b"
        );
        let is_example = above().any(|heading| shows.is_match(heading)) || illustrates(lead) || shows.is_match(lead);
        let is_tentative = matches!(form, Form::Prose | Form::Row)
            && (above().next_back().is_some_and(|heading| {
                re!(r"(?i)\b(outputs?|deliverables?|artifacts|generated|optional)\b").is_match(heading)
            }) || makes.is_match(&prose_of(lead)));
        let ends = if form == Form::Prose { re!(r"[^.\s]{2}[.!?]\s+|[^.\s][`)][.!?]\s+|\z") } else { re!(r"\n|\z") };
        let mut start = 0;
        for end in ends.find_iter(block).map(|end| end.end()) {
            while start < end {
                let (sentence, offset) = (first_part(&block[start..end]), range.start + start);
                start += sentence.len();
                if !sentence.trim().is_empty() {
                    let heading = above().next_back().unwrap_or_default();
                    passages.push(Passage { text: sentence, offset, form, is_example, is_tentative, heading });
                }
            }
        }
        if form == Form::Prose && level.is_none() && block.trim_end_matches(['*', '_', ' ', '\n']).ends_with(':') {
            lead = passages.last().map_or("", |last| last.text);
        }
    }
    passages
}

fn first_part(sentence: &str) -> &str {
    let most = &sentence[..sentence.floor_char_boundary(LONGEST)];
    most.rfind(' ').filter(|_| sentence.len() > LONGEST).map_or(most, |space| &most[..=space])
}

impl Passage<'_> {
    /// Whether what stands at this offset only illustrates.
    pub fn illustrates(&self, at: usize) -> bool {
        self.is_example || illustrates(self.text.get(..at + 1).unwrap_or(&self.text[..at]))
    }

    /// Whether it says that the thing may be absent, is gone or is not to be used.
    pub fn doubts(&self) -> bool {
        let doubts = re!(
            r"(?i)\b(if (it |they |one |there )?(is |are )?(present|available|installed|found|any)|(if|when|whether|unless|where)\b[^,.]*\b(exists?|present|available|installed|missing|absent|(project|repo|repository|skill|it) (has|contains|provides|ships))|may (also )?(contain|have|include|exist)|optional(ly)?|no longer|removed|deprecated|formerly|legacy|(do not|don't|never) (use|run|call|read|invoke)|does(n't| not) exist|not yet|planned|todo|your (own |project|repo)|(user|target|their)('s)? (project|repo))\b"
        );
        doubts.is_match(&prose_of(self.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_without_end_is_cut_between_words_and_loses_nothing() {
        let text = "see é/a.md and ".repeat(1000) + "stop";
        let passages = read(&text, 0);
        assert!(passages.iter().all(|passage| passage.text.len() <= LONGEST && passage.text.ends_with([' ', 'p'])));
        assert_eq!(passages.iter().map(|passage| passage.text).collect::<String>(), text);
    }
}
