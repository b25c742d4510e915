//! The sentences of a document, or of a script's comments and messages.

/// What is repeated for each item or sentence has a bound, or a long paragraph would take quadratic time and memory.
const LONGEST_LEAD: usize = 300;
const CONTEXT: usize = 1000;

pub struct Sentence {
    pub text: String,
    pub line: u32,
    /// Its heading and paragraph, which say what it speaks of.
    pub context: String,
}

/// Code blocks and plans are left out. An item of a list begins with the line that leads into the list.
pub fn of_document(text: &str) -> Vec<Sentence> {
    let mut blocks: Vec<(u32, String, String)> = Vec::new();
    let (mut heading, mut lead, mut is_code, mut is_open) = ("", String::new(), false, false);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        is_code ^= is_fence;
        if is_code || is_fence || line.is_empty() || line.starts_with('#') {
            if !is_code && line.starts_with('#') {
                (heading, lead) = (&line[..line.floor_char_boundary(LONGEST_LEAD)], String::new());
            }
            is_open = false;
            continue;
        }
        match (regex!(r"^([-*+•|]|\d+[.)]) ").find(line), blocks.last_mut()) {
            (Some(mark), _) => blocks.push((number, format!("{lead} {}", &line[mark.end()..]), heading.to_owned())),
            (None, Some((_, block, _))) if is_open => block.extend([" ", line]),
            (None, _) => {
                lead.clear();
                blocks.push((number, line.to_owned(), heading.to_owned()));
            }
        }
        if line.ends_with(':') {
            let end = &line[line.floor_char_boundary(line.len().saturating_sub(LONGEST_LEAD))..];
            lead = end.rsplit(". ").next().unwrap_or(end).to_owned();
        }
        is_open = true;
    }
    blocks.iter_mut().for_each(|(_, block, _)| *block = block.replace("e.g.", "such as"));
    blocks.retain(|(_, block, heading)| {
        let is_to_come =
            regex!(r"\b(road ?map|to.?do|planned|future|ideas|limit(ation)?s|known (issues|gaps)|not (yet|covered))\b");
        !is_to_come.is_match(heading)
            && !is_to_come.is_match(block.split_once(':').map_or("", |(lead, _)| lead))
            && !block.contains("[ ] ")
    });
    let sentences = blocks.iter().flat_map(|(line, block, heading)| {
        let marks = regex!(r"[.;!?](\s+|$)|\b(but|except|unless|while|whereas)\b").find_iter(block);
        let mut start = 0;
        marks.map(|mark| mark.range()).chain(std::iter::once(block.len()..block.len())).map(move |mark| {
            let part = std::mem::replace(&mut start, mark.end)..mark.start;
            let from = block.floor_char_boundary(part.start.saturating_sub(CONTEXT));
            let around = &block[from..block.floor_char_boundary(part.end + CONTEXT)];
            Sentence { text: block[part].trim().to_owned(), line: *line, context: format!("{heading} {around}") }
        })
    });
    sentences.collect()
}

pub fn of_script(text: &str) -> Vec<Sentence> {
    let mut is_docstring = false;
    let prose = text.lines().map(str::trim).map(|line| {
        let quotes = line.matches("\"\"\"").count();
        let was_docstring = is_docstring || quotes > 0;
        is_docstring ^= quotes % 2 == 1;
        match regex!(r"^(#+|//+|/\*+|\*+ )\s*").find(line) {
            _ if line.starts_with("#!") => String::new(),
            // Code that is commented out says nothing.
            Some(_) if regex!(r"[;{]$|\]\]|\);?$").is_match(line) && line.contains(['$', '=']) => String::new(),
            Some(mark) => line[mark.end()..].to_owned(),
            None if was_docstring => line.replace("\"\"\"", ""),
            None => {
                let texts = regex!(r#""[^"]*"|'[^']*'"#).find_iter(line).map(|found| found.as_str());
                let messages: Vec<_> = texts.filter(|text| text.split(' ').count() > 2).collect();
                if messages.is_empty() { String::new() } else { format!("- {}.", messages.join(". ")) }
            }
        }
    });
    of_document(&prose.collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_paragraph_is_not_copied_for_each_of_its_sentences() {
        let sentences = of_document(&format!("# Hooks\n\n{}", "It blocks pushes. ".repeat(1000)));
        assert_eq!(sentences.iter().filter(|sentence| sentence.text == "It blocks pushes").count(), 1000);
        assert!(sentences.iter().all(|it| it.context.starts_with("# Hooks") && it.context.len() < 3 * CONTEXT));
    }
}
