//! Markup as a tree whose depth has a bound.

use html5ever::tendril::TendrilSink;
use scraper::{Html, HtmlTreeSink};

/// Chromium's own bound. Without one, parsing takes quadratic time, and so does each look at an element's ancestors.
const DEEPEST: usize = 512;
const PIECE: usize = 1024;

/// Nothing is left out: what lies too deep is closed early, so that what follows stands beside it.
pub fn parse(mut markup: &str) -> Html {
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), Default::default());
    while !markup.is_empty() {
        let least = markup.ceil_char_boundary(PIECE.min(markup.len()));
        let (piece, rest) = markup.split_at(markup[least..].find('<').map_or(markup.len(), |at| least + at));
        parser.process(piece.into());
        let closing = excess(&parser.tokenizer.sink.sink.0.borrow());
        parser.process(closing.into());
        markup = rest;
    }
    parser.finish()
}

/// End tags for what holds the latest node and lies too deep.
fn excess(document: &Html) -> String {
    let holders = document.tree.nodes().next_back().into_iter().flat_map(|latest| latest.ancestors());
    let names: Vec<_> = holders.filter_map(|node| Some(node.value().as_element()?.name())).collect();
    let too_deep = &names[..names.len().saturating_sub(DEEPEST)];
    // To end a script early would show the rest of it as text.
    let closable = too_deep.iter().filter(|name| !matches!(**name, "script" | "style"));
    closable.flat_map(|name| ["</", name, ">"]).collect()
}

/// Text on one line, up to `limit` characters.
pub fn squeeze<'a>(parts: impl Iterator<Item = &'a str>, limit: usize) -> String {
    parts
        .flat_map(str::split_whitespace)
        .flat_map(|word| word.chars().chain([' ']))
        .take(limit)
        .collect::<String>()
        .trim_end()
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_page_is_parsed_as_in_one_piece() {
        let page = "<p title='a < é'>Zoë &amp; co<script>if (a <b) go('</p>')</script><!-- <a> --><td>".repeat(200);
        assert_eq!(parse(&page).html(), Html::parse_document(&page).html());
    }

    #[test]
    fn tags_that_are_never_closed_lose_no_text_and_add_no_depth() {
        for open in ["<div>", "<b>", "<table><tr><td>", "<ul><li>"] {
            let document = parse(&format!("{open}x").repeat(1500));
            assert_eq!(document.root_element().text().collect::<String>(), "x".repeat(1500), "{open}");
            let depth = document.tree.nodes().next_back().unwrap().ancestors().count();
            assert!(depth < 2 * DEEPEST, "{open}: {depth}");
        }
    }
}
