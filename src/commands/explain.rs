use clap::{Args, ValueEnum};
use reflexion_core::rules;
use reflexion_report::{Entry, rule_list, rule_reference};
use serde_json::Value;

use crate::exit::{Exit, Problem};
use crate::{output, target};

const NEAREST: usize = 3;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

#[derive(Args)]
pub struct Arguments {
    /// A rule such as dead-control, or a finding's id [default: every rule]
    rule: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl Arguments {
    pub async fn run(self, store: Option<String>) -> Result<Exit, Problem> {
        let Some(asked) = self.rule.map(|asked| asked.trim().to_lowercase().replace([' ', '_'], "-")) else {
            return print(match self.format {
                Format::Text => rule_list(),
                Format::Json => format!("{:#}\n", Value::from_iter(rules::all().map(|rule| Entry::from(rule).json()))),
                Format::Markdown => rule_reference(),
            });
        };
        let id = if is_finding_id(&asked) { target::recorded(&asked, store).await?.0.rule } else { asked };
        let is_a_name = id.split('-').all(|word| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric()));
        let entry = Entry::find(&id).filter(|_| is_a_name).ok_or_else(|| unknown(&id))?;
        print(match self.format {
            Format::Text => entry.text(),
            Format::Json => format!("{:#}\n", entry.json()),
            Format::Markdown => entry.markdown(),
        })
    }
}

fn print(result: String) -> Result<Exit, Problem> {
    output::print(&result).map(|()| Exit::Clean)
}

fn is_finding_id(text: &str) -> bool {
    text.len() == 12 && text.starts_with('f') && text.chars().all(|c| c.is_ascii_hexdigit())
}

fn unknown(id: &str) -> Problem {
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(id, known) + f64::from(known.contains(id));
    let mut known: Vec<_> = rules::all().map(|rule| (likeness(rule.id), rule.id)).collect();
    known.sort_by(|one, other| other.0.total_cmp(&one.0));
    let nearest: Vec<_> = known.iter().take(NEAREST).map(|(_, id)| *id).collect();
    Problem::usage(format!(
        "there is no rule `{id}`; the nearest are {}. `reflexion explain` lists them all",
        nearest.join(", ")
    ))
}
