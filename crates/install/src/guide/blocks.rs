//! A document as a flat list of headings, prose and code.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// The level of a `<summary>`, below that of every heading.
pub const FOLDED: usize = 7;

#[derive(Debug)]
pub enum Block {
    Heading {
        level: usize,
        text: String,
    },
    /// The end of a `<details>`.
    Unfold,
    /// The start of an item of a numbered list.
    Number(u64),
    /// Inline code keeps its backticks, and a link's address follows its text.
    Prose {
        line: u32,
        text: String,
        listed: bool,
    },
    Code {
        line: u32,
        language: String,
        text: String,
    },
}

pub fn markdown(source: &str) -> Vec<Block> {
    let breaks: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset: usize| breaks.partition_point(|at| *at < offset) as u32 + 1;
    let (mut blocks, mut text, mut line) = (Vec::new(), String::new(), 1);
    let (mut items, mut language, mut link) = (0, String::new(), String::new());
    let mut lists = Vec::new();
    for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
        if text.is_empty() {
            line = line_at(range.start);
        }
        match event {
            Event::Text(part) | Event::Html(part) => text += &part,
            Event::Code(code) => text += &format!("`{code}`"),
            // `<your token>` in prose is a tag to Markdown.
            Event::InlineHtml(_) | Event::End(TagEnd::TableCell) => text.push(' '),
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            Event::Start(Tag::Link { dest_url, .. }) => link = dest_url.into_string(),
            Event::End(TagEnd::Link) if !text.ends_with(&link) && !link.starts_with('#') => {
                text += &format!(" <{link}>")
            }
            Event::End(TagEnd::Heading(level)) => {
                let text = re!(r" <[^>]*>").replace_all(&std::mem::take(&mut text), "").into_owned();
                blocks.push(Block::Heading { level: level as usize, text });
            }
            Event::End(TagEnd::CodeBlock) => {
                blocks.push(Block::Code { line, language: language.clone(), text: std::mem::take(&mut text) });
            }
            Event::End(TagEnd::HtmlBlock) => html(&std::mem::take(&mut text), line, &mut blocks),
            Event::Start(Tag::CodeBlock(_) | Tag::Item | Tag::Paragraph | Tag::Heading { .. } | Tag::HtmlBlock)
            | Event::Start(Tag::List(_))
            | Event::End(TagEnd::List(_) | TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow | TagEnd::TableHead) => {
                if !text.trim().is_empty() {
                    blocks.push(Block::Prose { line, text: text.clone(), listed: items > 0 });
                }
                text.clear();
                match event {
                    Event::Start(Tag::Item) => {
                        items += 1;
                        if let Some(Some(number)) = lists.last_mut() {
                            blocks.push(Block::Number(*number));
                            *number += 1;
                        }
                    }
                    Event::Start(Tag::List(first)) => lists.push(first),
                    Event::End(TagEnd::List(_)) => drop(lists.pop()),
                    Event::End(TagEnd::Item) => items -= 1,
                    Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => language = first_word(&info),
                    _ => language.clear(),
                }
            }
            _ => {}
        }
    }
    blocks
}

fn first_word(info: &str) -> String {
    info.split([' ', ',', '{', '}', ':']).find(|word| !word.is_empty()).unwrap_or_default().to_lowercase()
}

fn html(source: &str, line: u32, blocks: &mut Vec<Block>) {
    let source = re!(r"(?s)<!--.*?-->").replace_all(source, "");
    let plain = |markup: &str| re!("<[^>]*>").replace_all(markup, "").trim().to_owned();
    for found in re!(r"(?is)<(?:h([1-6])|summary)[^>]*>(.*?)</(?:h[1-6]|summary)>|</details>").captures_iter(&source) {
        let level = found.get(1).and_then(|level| level.as_str().parse().ok()).unwrap_or(FOLDED);
        blocks.push(found.get(2).map_or(Block::Unfold, |text| Block::Heading { level, text: plain(text.as_str()) }));
    }
    if !plain(&source).is_empty() {
        blocks.push(Block::Prose { line, text: plain(&source), listed: false });
    }
}

pub fn restructured(source: &str) -> Vec<Block> {
    let lines: Vec<&str> = source.lines().map(str::trim_end).collect();
    let get = |at: usize| lines.get(at).copied().unwrap_or_default();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let rule = |line: &str| {
        let mark = line.chars().next().filter(|mark| "=-~^\"'`#*+_.".contains(*mark));
        mark.filter(|mark| line.len() >= 3 && line.chars().all(|c| c == *mark))
    };
    let (mut blocks, mut styles, mut at) = (Vec::new(), Vec::new(), 0);
    while at < lines.len() {
        let (start, first) = (at, get(at));
        at += 1;
        if first.is_empty() || rule(first).is_some() {
            continue;
        }
        if let Some(mark) = rule(get(at)) {
            let style = (mark, start > 0 && rule(get(start - 1)).is_some());
            if !styles.contains(&style) {
                styles.push(style);
            }
            let level = styles.iter().position(|known| *known == style).unwrap_or_default() + 1;
            blocks.push(Block::Heading { level, text: first.trim().to_owned() });
            continue;
        }
        let item = re!(r"^\s*(?:[-*]|\d+[.)]|#\.)\s+");
        let language = match re!(r"^\s*\.\. +(?:code|code-block|sourcecode|prompt) ?::\s*(.*)").captures(first) {
            Some(directive) => first_word(&directive[1]),
            None => {
                // Authors forget the second colon, and indent their commands all the same.
                let quoted = |at: usize| indent(get(at)) > indent(first) && super::commands::is_known(get(at).trim());
                let is_new =
                    |line: &str| line.is_empty() || item.is_match(line) || line.trim_start().starts_with(".. ");
                while !(is_new(get(at)) || get(at - 1).ends_with(':') && quoted(at)) {
                    at += 1;
                }
                let text = lines[start..at].join("\n").replace("``", "`");
                let introduces = (text.ends_with("::") || text.ends_with(':') && (quoted(at) || quoted(at + 1)))
                    && !text.trim_start().starts_with(".. ");
                if text.trim() != "::" {
                    let text = item.replace(&text, "").into_owned();
                    blocks.push(Block::Prose { line: start as u32 + 1, text, listed: item.is_match(first) });
                }
                if !introduces {
                    continue;
                }
                String::new()
            }
        };
        while at < lines.len() && (get(at).is_empty() || re!(r"^\s+:[\w-]+:").is_match(get(at))) {
            at += 1;
        }
        let (code, margin) = (at, indent(get(at)).max(indent(first) + 1));
        while at < lines.len() && (get(at).is_empty() || indent(get(at)) >= margin) {
            at += 1;
        }
        let text =
            lines[code..at].iter().map(|line| line.get(margin..).unwrap_or_default().to_owned() + "\n").collect();
        blocks.push(Block::Code { line: code as u32 + 1, language, text });
    }
    blocks
}
