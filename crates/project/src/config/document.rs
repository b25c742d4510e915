//! A TOML file read value by value, so that every complaint has a line and a fix.

use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::ConfigError;
use crate::read::read_up_to;
use crate::text::line_at;

type Result<T> = std::result::Result<T, ConfigError>;

const LARGEST_FILE: u64 = 16 << 20;

pub(crate) struct Document {
    path: PathBuf,
    pub text: String,
}

impl Document {
    pub fn new(path: &Path, text: &str) -> Self {
        Self { path: path.to_owned(), text: text.to_owned() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), text: read_up_to(path, LARGEST_FILE)? })
    }

    pub fn parse(&self) -> Result<Spanned<DeValue<'_>>> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let line = error.span().map(|span| line_at(&self.text, span.start));
            let source = line.and_then(|line| self.text.lines().nth(line as usize - 1)).unwrap_or_default();
            ConfigError::new(&self.path, line, error.message(), syntax_fix(error.message(), source))
        })?;
        Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
    }

    pub fn root<'a>(&'a self, value: &'a Spanned<DeValue<'a>>) -> Node<'a> {
        Node { document: self, key: "", offset: 0, value: value.get_ref() }
    }
}

fn syntax_fix(message: &str, line: &str) -> &'static str {
    let after_key = line.split_once('=').map(|(_, value)| value.trim());
    if message.contains("duplicate") {
        "keep only one of the two"
    } else if line.starts_with("```") {
        "remove the Markdown fence"
    } else if line.contains(['“', '”', '„', '‘', '’']) {
        "replace the curly quotes with straight ones (\")"
    } else if line.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{feff}']) {
        "the line holds a non-breaking or invisible space; retype it with plain spaces"
    } else if message.contains("escape") || message.contains("unicode") {
        "put text that holds backslashes in 'single quotes'"
    } else if line.trim_start().starts_with("//") || line.trim_start().starts_with(';') {
        "start a comment with #"
    } else if after_key.is_some_and(|value| value.matches('"').count() % 2 == 1) {
        "close the quotes"
    } else if after_key
        .is_some_and(|value| ["true", "false", "yes", "no"].iter().any(|word| value.eq_ignore_ascii_case(word)))
    {
        "write true or false, in lower case"
    } else if after_key.is_some_and(|value| !value.starts_with(['"', '\'', '[', '{'])) {
        "put text in double quotes, and write numbers without a unit"
    } else {
        "write TOML: [section], key = \"text\", key = [\"a\", \"b\"] or key = { name = \"text\" }"
    }
}

/// A value, with the key and the place that it was found under.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    document: &'a Document,
    pub key: &'a str,
    offset: usize,
    pub value: &'a DeValue<'a>,
}

impl<'a> Node<'a> {
    pub fn error(&self, problem: impl Into<String>, fix: impl Into<String>) -> ConfigError {
        ConfigError::new(&self.document.path, Some(line_at(&self.document.text, self.offset)), problem, fix)
    }

    pub fn wrong_type(&self, wanted: &str, fix: impl Into<String>) -> ConfigError {
        let found = match self.value {
            DeValue::String(_) => "text",
            DeValue::Integer(_) | DeValue::Float(_) => "a number",
            DeValue::Boolean(_) => "true or false",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.error(format!("`{}` must be {wanted}, but is {found}", self.key.escape_debug()), fix)
    }

    pub fn unknown_key(&self, known: &[&str]) -> ConfigError {
        let key = self.key.to_lowercase().replace('-', "_");
        let nearest =
            known.iter().map(|name| (strsim::jaro_winkler(&key, name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
        let fix = match nearest {
            Some((likeness, name)) if likeness > 0.8 => format!("did you mean `{name}`?"),
            _ => format!("the keys here are {}", known.join(", ")),
        };
        self.error(format!("unknown key `{}`", self.key.escape_debug()), fix)
    }

    /// A table's entries, in the file's order.
    pub fn entries(&self) -> Result<Vec<Node<'a>>> {
        let fix = || format!("write it as a [section], or as {} = {{ name = \"text\" }}", self.key);
        let table = self.value.as_table().ok_or_else(|| self.wrong_type("a table", fix()))?;
        let mut entries: Vec<_> = table
            .iter()
            .map(|(key, value)| Node { key: key.get_ref(), offset: key.span().start, value: value.get_ref(), ..*self })
            .collect();
        entries.sort_by_key(|entry| entry.offset);
        Ok(entries)
    }

    /// A list's items; `example` shows how to write the list.
    pub fn items(&self, example: &str) -> Result<Vec<Node<'a>>> {
        let items = self.value.as_array().ok_or_else(|| self.wrong_type("a list", format!("write {example}")))?;
        Ok(items.iter().map(|item| Node { offset: item.span().start, value: item.get_ref(), ..*self }).collect())
    }

    pub fn text(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.wrong_type("text", "write one value in double quotes"))
    }

    pub fn flag(&self) -> Result<bool> {
        let fix = || format!("write {0} = true or {0} = false, without quotes", self.key);
        self.value.as_bool().ok_or_else(|| self.wrong_type("true or false", fix()))
    }

    /// A number above zero, and small enough to add to any clock.
    pub fn amount(&self, unit: &str) -> Result<f64> {
        let fix = format!("write the number of {unit}, without quotes or a unit");
        let number = match self.value {
            DeValue::Integer(n) => i32::from_str_radix(n.as_str(), n.radix()).ok().map(f64::from),
            DeValue::Float(n) => n.as_str().parse().ok(),
            _ => return Err(self.wrong_type("a number", fix)),
        };
        number
            .filter(|number| *number > 0.0 && *number <= 1e9)
            .ok_or_else(|| self.error(format!("`{}` must be above 0 and at most 1000000000", self.key), fix))
    }

    pub fn count(&self, unit: &str) -> Result<usize> {
        let number = self.amount(unit)?;
        if number.fract() != 0.0 {
            return Err(self.error(format!("`{}` must be a whole number", self.key), "remove the fraction"));
        }
        Ok(number as usize)
    }
}
