//! A settings file, read leniently and with the line of every value.

use std::collections::HashMap;
use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use reflexion_core::{Place, line_at};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::{Flaw, FlawKind, file};

/// Where each value begins, by its JSON pointer.
type Offsets = HashMap<String, usize>;

pub(crate) struct Source {
    /// Relative to the project.
    pub file: String,
    pub value: Value,
    text: String,
    offsets: Offsets,
}

impl Source {
    /// `None` if there is no such file, or if it cannot be read, which is then among the flaws.
    pub(super) fn read(path: &Path, root: &Path, flaws: &mut Vec<Flaw>) -> Option<Self> {
        let file = path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
        let mut refuse = |line, problem: String| {
            let place = Place { file: file.clone(), line };
            flaws.push(Flaw { kind: FlawKind::Unreadable, key: String::new(), problem, place, hooks: Vec::new() });
        };
        let text = file::read(path).map_err(|error| refuse(None, error.reason)).ok()??;
        let text = text.trim_start_matches('\u{feff}').to_owned();
        let mut offsets = Offsets::new();
        let parsed = if file.ends_with(".toml") { toml(&text, &mut offsets) } else { json(&text, &mut offsets) };
        match parsed {
            Ok(value) if value.is_object() => return Some(Self { file, value, text, offsets }),
            Ok(Value::Null) => {}
            Ok(_) => refuse(Some(1), "it does not hold an object".to_owned()),
            Err((offset, problem)) => refuse(Some(line_at(&text, offset)), problem),
        }
        None
    }

    pub fn place(&self, pointer: &str) -> Place {
        let line = self.offsets.get(pointer).map_or(1, |offset| line_at(&self.text, *offset));
        Place { file: self.file.clone(), line: Some(line) }
    }

    /// The texts in the list at the pointer.
    pub fn texts<'a>(&'a self, list: &'a str) -> impl Iterator<Item = (&'a str, Place)> {
        let items = self.value.pointer(list).and_then(Value::as_array).into_iter().flatten().enumerate();
        items.filter_map(move |(index, item)| Some((item.as_str()?, self.place(&format!("{list}/{index}")))))
    }
}

/// No host takes a comma before a bracket. A file with comments is taken to be JSONC, which has them.
fn json(text: &str, offsets: &mut Offsets) -> Result<Value, (usize, String)> {
    let parse = |allow_comments, allow_trailing_commas| {
        let options = ParseOptions { allow_trailing_commas, ..file::strict(allow_comments) };
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)
    };
    let has_comments = parse(false, true).is_err();
    let parsed = parse(true, has_comments).map_err(|error| (error.range().start, error.kind().to_string()))?;
    let Some(top) = parsed.value else { return Ok(Value::Null) };
    let mut open = vec![(String::new(), &top)];
    while let Some((pointer, value)) = open.pop() {
        match value {
            ast::Value::Object(object) => {
                open.extend(object.properties.iter().map(|it| (format!("{pointer}/{}", it.name.as_str()), &it.value)));
            }
            ast::Value::Array(list) => {
                open.extend(list.elements.iter().enumerate().map(|(index, it)| (format!("{pointer}/{index}"), it)));
            }
            _ => {}
        }
        offsets.entry(pointer).or_insert(value.start());
    }
    Ok(top.into())
}

fn toml(text: &str, offsets: &mut Offsets) -> Result<Value, (usize, String)> {
    let refuse = |error: toml::de::Error| (error.span().map_or(0, |span| span.start), error.message().to_owned());
    let top = DeTable::parse(text).map_err(refuse)?;
    let mut open: Vec<_> = top.get_ref().iter().map(|(key, value)| (format!("/{}", key.get_ref()), value)).collect();
    while let Some((pointer, value)) = open.pop() {
        match value.get_ref() {
            DeValue::Table(table) => {
                open.extend(table.iter().map(|(key, it)| (format!("{pointer}/{}", key.get_ref()), it)));
            }
            DeValue::Array(list) => {
                open.extend(list.iter().enumerate().map(|(index, it)| (format!("{pointer}/{index}"), it)));
            }
            _ => {}
        }
        offsets.insert(pointer, value.span().start);
    }
    toml::from_str(text).map_err(refuse)
}
