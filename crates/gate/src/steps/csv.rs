//! CSV as spreadsheets save it. It is read here because a library would hold a row of any size, and take an unclosed
//! quote for one long cell.

use std::io::Read;

use reflexion_detect::Masker;
use reflexion_project::utf8_or_windows as text;
use serde_json::{Map, Value};

use super::source::{Source, is_break};
use super::{BadLine, Item, LARGEST_STEP, fields, too_large};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub(super) struct Table {
    delimiter: u8,
    /// As the header spells them.
    columns: Vec<String>,
    /// The header has a space after its delimiters, so one at the start of a cell is not part of its text.
    is_padded: bool,
}

impl Table {
    /// Nothing if the line is no header.
    pub fn with_header(line: &[u8]) -> Option<Result<Self, String>> {
        let tables = DELIMITERS.iter().rev().map(|&delimiter| Self {
            delimiter,
            columns: header(line, delimiter),
            is_padded: line.windows(2).any(|pair| pair == [delimiter, b' ']),
        });
        let is_enough = |name: &String| matches!(fields::known(name), Some("output" | "action" | "tool"));
        let table =
            tables.filter(|table| table.columns.iter().any(is_enough)).max_by_key(|table| table.columns.len())?;
        let mut known: Vec<_> = table.columns.iter().filter_map(|name| fields::known(name)).collect();
        known.sort_unstable();
        Some(match known.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(format!("two columns are named `{}`; rename or remove one", pair[0])),
            None => Ok(table),
        })
    }

    pub fn next(&self, source: &mut Source<impl Read>) -> Option<Item> {
        loop {
            source.skip_while(is_break);
            source.peek()?;
            let line = source.line();
            let step = match row(source, self.delimiter) {
                Ok(cells) if cells.iter().all(|cell| cell.trim().is_empty()) || self.is_header(&cells) => continue,
                Ok(cells) => self.object(cells).and_then(fields::step_from_value),
                Err(error) => Err(error),
            };
            return Some(step.map(|step| (line, step)).map_err(|error| BadLine { line, error }));
        }
    }

    /// As where two exports were joined.
    fn is_header(&self, cells: &[String]) -> bool {
        let is_name = |(cell, name): (&String, &String)| cell.trim_start_matches('\u{feff}').trim() == name;
        cells.len() > 1 && cells.len() == self.columns.len() && cells.iter().zip(&self.columns).all(is_name)
    }

    fn object(&self, cells: Vec<String>) -> Result<Value, String> {
        if cells.iter().skip(self.columns.len()).any(|cell| !cell.trim().is_empty()) {
            let (found, wanted, delimiter) = (cells.len(), self.columns.len(), char::from(self.delimiter));
            return Err(format!(
                "the row has {found} cells and the header {wanted}; quote text that holds {delimiter:?}"
            ));
        }
        let (mut object, mut arguments) = (Map::new(), Map::new());
        for (name, cell) in self.columns.iter().zip(cells).filter(|(_, cell)| !cell.trim().is_empty()) {
            let cell = cell.strip_prefix(' ').filter(|_| self.is_padded).map(str::to_owned).unwrap_or(cell);
            match (fields::known(name), argument_in(name)) {
                (Some("context"), _) => {
                    let list = cell.trim_start().starts_with('[').then(|| serde_json::from_str::<Vec<String>>(&cell));
                    object.insert("context".into(), list.and_then(Result::ok).map_or(cell.into(), Value::from))
                }
                (Some(field), _) => object.insert(field.into(), cell.into()),
                (None, Some(argument)) => arguments.insert(argument.into(), cell.into()),
                (None, None) => object.insert(name.clone(), cell.into()),
            };
        }
        if !arguments.is_empty() && object.insert("arguments".into(), arguments.into()).is_some() {
            return Err("the row has arguments both in one cell and in columns of their own".into());
        }
        Ok(object.into())
    }
}

/// The `command` of `action.arguments.command`, as a flattened export names it.
fn argument_in(column: &str) -> Option<&str> {
    let (before, name) = column.rsplit_once('.')?;
    (fields::known(before) == Some("arguments")).then_some(name)
}

fn header(line: &[u8], delimiter: u8) -> Vec<String> {
    let cells = row(&mut Source::new(line), delimiter).unwrap_or_default();
    cells.iter().map(|cell| cell.trim().to_owned()).collect()
}

/// For the error when no header is found; empty unless the line looks like one.
pub(super) fn names_in(line: &[u8]) -> String {
    let names = DELIMITERS.iter().map(|&delimiter| header(line, delimiter)).max_by_key(Vec::len).unwrap_or_default();
    let is_name = |name: &String| name.len() <= 24 && name.chars().all(|c| c.is_alphabetic() || " _-.".contains(c));
    if !(2..=30).contains(&names.len()) || !names.iter().all(is_name) {
        return String::new();
    }
    Masker::default().mask(&format!("; the columns are {}", names.join(", ")))
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Start,
    Plain,
    Quotes,
    /// After a quote that either closes the cell or is the first of a pair.
    Closed,
}

fn row(source: &mut Source<impl Read>, delimiter: u8) -> Result<Vec<String>, String> {
    let (line, may_repeat) = (source.line(), !source.is_repeating());
    let (mut cells, mut cell, mut raw) = (Vec::new(), Vec::new(), Vec::new());
    let (mut within, mut is_large) = (Within::Start, false);
    let is_sound = loop {
        let Some(byte) = source.peek().filter(|byte| within == Within::Quotes || !is_break(*byte)) else {
            break within != Within::Quotes;
        };
        within = match (within, byte) {
            (Within::Quotes, b'"') => Within::Closed,
            (Within::Quotes, _) | (Within::Closed, b'"') => {
                cell.push(byte);
                Within::Quotes
            }
            _ if byte == delimiter => {
                cells.push(text(&std::mem::take(&mut cell)).into_owned());
                Within::Start
            }
            (Within::Closed, b' ') => Within::Closed,
            (Within::Closed, _) => break false,
            (Within::Start, b'"') => {
                cell.clear();
                Within::Quotes
            }
            (before, _) => {
                cell.push(byte);
                if before == Within::Start && byte == b' ' { Within::Start } else { Within::Plain }
            }
        };
        source.take();
        raw.push(byte);
        if raw.len() > LARGEST_STEP {
            is_large = true;
            (raw, cell, cells) = Default::default();
        }
    };
    if is_sound && !is_large {
        cells.push(text(&cell).into_owned());
        return Ok(cells);
    }
    // The lines that an unclosed quote swallowed are rows, unless they have been read twice already.
    match raw.iter().position(|byte| is_break(*byte)).filter(|_| may_repeat && !is_large) {
        Some(end) => source.put_back(raw.split_off(end), line),
        None => drop(source.rest_of_line()),
    }
    let through = if source.line() > line { format!(" (up to line {})", source.line()) } else { String::new() };
    let unclosed = "a quoted cell is not closed where it should be; write a quote inside one as \"\"";
    Err(if is_sound { too_large() } else { unclosed.to_owned() } + &through)
}
