//! A rule's entry: for a terminal, for SARIF, and as the reference in `docs/rules.md`.

use reflexion_core::rules::{self, Rule};
use reflexion_core::{Stream, owasp};
use serde_json::{Value, json};

const LABEL_WIDTH: usize = 14;
const TERMINAL_WIDTH: usize = 100;
const PAGE_WIDTH: usize = 120;
const PREFACE: &str = "\
# Rules

<!-- Written by `cargo run -- explain --format markdown > docs/rules.md`. Edit the entries in the source. -->

A finding's `rule` is one of these, and `reflexion explain RULE` prints its entry. Its `id` comes from the rule and the
cause, so it is the same on any port and in any run for as long as the fault is. One route that fails is one finding,
whether a link, a button or a page asks for it.

\"Confirmed\" says how a finding is repeated, and what its second angle is. One that does not repeat is refuted, and one
with no second angle is `partial`, or `unverified` below `medium`: see [verification](audit.md#verification). A gap is
something that the audit could not tell. It is listed, and is no finding.
";

/// An entry under the name that a finding has, which for a rule of a family is not the entry's own.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub id: &'a str,
    pub rule: &'static Rule,
}

impl From<&'static Rule> for Entry<'_> {
    fn from(rule: &'static Rule) -> Self {
        Self { id: rule.id, rule }
    }
}

impl<'a> Entry<'a> {
    pub fn find(id: &'a str) -> Option<Self> {
        rules::find(id).map(|rule| Self { id, rule })
    }

    /// Viewers title an alert with this, so rules that share an entry need telling apart.
    pub fn summary(self) -> String {
        match self.id == self.rule.id {
            true => self.rule.summary.to_owned(),
            false => format!("{} ({}).", self.rule.summary.trim_end_matches('.'), self.id),
        }
    }

    pub(crate) fn fields(self) -> Vec<(&'static str, String)> {
        let rule = self.rule;
        let fields = [
            ("Stream", rule.stream.to_string()),
            ("Severity", rule.severity.to_owned()),
            ("Fault", rule.fault.to_owned()),
            ("Not a fault", rule.not_a_fault.to_owned()),
            ("Confirmed", rule.confirmation.to_owned()),
            ("Fix", rule.remedy.to_owned()),
            ("OWASP", owasp::categories_of(rule).join(", ")),
        ];
        fields.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }

    pub fn text(self) -> String {
        let indent = " ".repeat(2 + LABEL_WIDTH);
        let line = |(label, text): (&str, String)| {
            wrapped(&format!("  {:LABEL_WIDTH$}", label.to_lowercase()), &text, &indent, TERMINAL_WIDTH)
        };
        format!("{}: {}\n{}", self.id, self.rule.summary, self.fields().into_iter().map(line).collect::<String>())
    }

    pub fn json(self) -> Value {
        let mut entry = json!(self.rule);
        entry["id"] = self.id.into();
        entry["owasp"] = owasp::categories_of(self.rule).into();
        entry
    }

    pub fn markdown(self) -> String {
        format!("### {}\n\n{}\n\n{}", self.id, self.rule.summary, self.markdown_fields())
    }

    pub(crate) fn markdown_fields(self) -> String {
        let item = |(label, text): (&str, String)| wrapped(&format!("- **{label}:** "), &text, "  ", PAGE_WIDTH);
        self.fields().into_iter().map(item).collect()
    }
}

/// Breaks lines at spaces, but not inside code.
fn wrapped(lead: &str, text: &str, indent: &str, width: usize) -> String {
    let mut in_code = false;
    let words = text.split(|c| {
        in_code ^= c == '`';
        c == ' ' && !in_code
    });
    let (mut done, mut line, mut space) = (String::new(), lead.to_owned(), "");
    for word in words {
        if !space.is_empty() && line.chars().count() + 1 + word.chars().count() > width {
            done += &format!("{line}\n");
            (line, space) = (indent.to_owned(), "");
        }
        line += &format!("{space}{word}");
        space = " ";
    }
    format!("{done}{line}\n")
}

/// The streams that have rules, each with its own.
fn by_stream() -> impl Iterator<Item = (Stream, Vec<&'static Rule>)> {
    let with_rules = |stream: &Stream| (*stream, Vec::from_iter(rules::all().filter(|rule| rule.stream == *stream)));
    Stream::ALL.iter().map(with_rules).filter(|(_, rules)| !rules.is_empty())
}

/// One line a rule.
pub fn rule_list() -> String {
    let width = rules::all().map(|rule| rule.id.len()).max().unwrap_or_default();
    let section = |(stream, rules): (Stream, Vec<&Rule>)| {
        let lines: Vec<_> = rules.iter().map(|rule| format!("  {:width$}  {}", rule.id, rule.summary)).collect();
        format!("{stream}\n{}\n", lines.join("\n"))
    };
    by_stream().map(section).collect::<Vec<_>>().join("\n")
}

/// Every entry, as one page of Markdown.
pub fn rule_reference() -> String {
    let links: Vec<_> = by_stream().map(|(stream, _)| format!("[{stream}](#{stream})")).collect();
    let mut page = format!("{PREFACE}\n{}", wrapped("The streams: ", &(links.join(", ") + "."), "", PAGE_WIDTH));
    for (stream, rules) in by_stream() {
        page += &format!("\n## {stream}\n");
        for rule in rules {
            page += &format!("\n{}", Entry::from(rule).markdown());
        }
    }
    page
}
