//! One pack, and those that ship.

use jiff::civil::Date;
use reflexion_core::{owasp, rules};
use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::models::{self, Table};

const SHIPPED: [&str; 7] = [
    include_str!("../packs/wcag.toml"),
    include_str!("../packs/failure-modes.toml"),
    include_str!("../packs/test-categories.toml"),
    include_str!("../packs/benchmarks.toml"),
    include_str!("../packs/host-features.toml"),
    include_str!("../packs/vendors.toml"),
    models::SHIPPED,
];
const MOST_ENTRIES: usize = 5000;
const PARTS: [&str; 6] = ["web", "memory", "retrieval", "agents", "scheduler", "security"];

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    pub name: String,
    pub title: String,
    #[serde(deserialize_with = "crate::date")]
    pub dated: Date,
    pub source: Option<String>,
    #[serde(rename = "entry")]
    pub entries: Vec<Entry>,
    #[serde(skip)]
    pub is_refreshed: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: String,
    pub title: String,
    /// The rules whose checks test it.
    #[serde(default)]
    pub rules: Vec<String>,
    /// The part that a project must have for it to apply.
    pub applies: Option<String>,
    /// A regular expression that the stream `architect` looks for in each line of source.
    pub pattern: Option<String>,
    /// The pattern counts for nothing in a project that has a line which matches this.
    pub unless: Option<String>,
    pub advice: Option<String>,
}

/// It also matches a whole file that has such a line. Classes such as `\w` are ASCII, which is far faster.
pub fn line_pattern(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).unicode(false).multi_line(true).crlf(true).build()
}

impl Pack {
    pub fn shipped() -> Vec<Self> {
        let list = |name: &str, title: &str, list: &[owasp::Category]| {
            let entry = |category: &owasp::Category| Entry {
                id: category.id.to_owned(),
                title: category.name.to_owned(),
                rules: category.rules.iter().map(|rule| rule.id.to_owned()).collect(),
                ..Entry::default()
            };
            Self::new(name, title, owasp::DATED, list.iter().map(entry).collect())
        };
        let lists = [
            list("owasp-web", "OWASP Top 10", owasp::WEB),
            list("owasp-llm", "OWASP Top 10 for LLM applications", owasp::LLM),
            list("owasp-agentic", "OWASP Top 10 for agentic applications", owasp::AGENTIC),
        ];
        lists.into_iter().chain(SHIPPED.map(|text| Self::parse(text).expect("a shipped pack is valid"))).collect()
    }

    pub(crate) fn new(name: &str, title: &str, dated: Date, entries: Vec<Entry>) -> Self {
        Self { name: name.to_owned(), title: title.to_owned(), dated, source: None, entries, is_refreshed: false }
    }

    /// Reads a pack, or a table of models as one.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        if !crate::from_toml::<toml::Table>(text)?.contains_key("model") {
            return crate::from_toml(text);
        }
        let table = Table::parse(text)?;
        let entry = |name: &str| Entry {
            id: name.to_owned(),
            rules: vec![rules::MODEL_OUTDATED.id.to_owned()],
            applies: Some("agents".to_owned()),
            ..Entry::default()
        };
        let checked = table.checked.ok_or("it lacks the date `checked`")?;
        Ok(Self::new(models::NAME, "Model ids", checked, table.names().map(entry).collect()))
    }

    /// One that did not ship.
    pub(crate) fn checked(text: &str) -> Result<Self, String> {
        let pack = Self::parse(text)?;
        if pack.name == models::NAME {
            Table::parse(text).map_err(|_| "the name `models` is kept for the table of models")?;
        }
        pack.check().map(|()| pack)
    }

    /// What the newer one leaves out stays, so that a source that is cut short hides no gap and ends no check.
    pub(crate) fn update(&mut self, newer: Self) {
        for old in std::mem::replace(self, newer).entries {
            match self.entries.iter_mut().find(|entry| entry.id == old.id) {
                Some(entry) if entry.rules.is_empty() && entry.pattern.is_none() => {
                    (entry.rules, entry.pattern, entry.unless) = (old.rules, old.pattern, old.unless);
                    entry.advice = entry.advice.take().or(old.advice);
                }
                Some(_) => {}
                None => self.entries.push(old),
            }
        }
    }

    fn check(&self) -> Result<(), String> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        if !(1..=64).contains(&self.name.len()) || !self.name.chars().all(is_plain) {
            return Err("its `name` must be lower-case letters, digits and hyphens".to_owned());
        } else if self.entries.is_empty() {
            return Err("it has no entries".to_owned());
        } else if self.entries.len() > MOST_ENTRIES {
            return Err(format!("it has {} entries, and a pack may have {MOST_ENTRIES}", self.entries.len()));
        } else if (self.dated - crate::today()).get_days() > 1 {
            return Err(format!("its date, {}, is in the future", self.dated));
        }
        let mut ids = std::collections::HashSet::new();
        for Entry { id, applies, pattern, unless, .. } in &self.entries {
            if id.trim().is_empty() {
                return Err("an entry has an empty `id`".to_owned());
            } else if !ids.insert(id) && self.name != models::NAME {
                return Err(format!("two entries have the id {id}"));
            } else if applies.as_deref().is_some_and(|part| !PARTS.contains(&part)) {
                return Err(format!("`applies` of {id} must be one of {}", PARTS.join(", ")));
            } else if let Some(error) = pattern.iter().chain(unless).find_map(|it| line_pattern(it).err()) {
                let why = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                return Err(format!("a pattern of {id} is not a regular expression: {why}"));
            }
        }
        Ok(())
    }

    pub fn age_days(&self) -> i32 {
        (crate::today() - self.dated).get_days().max(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_packs_are_sound() {
        for pack in Pack::shipped() {
            assert_eq!(pack.check(), Ok(()), "{}", pack.name);
        }
    }
}
