//! Steps from JSON or CSV, one at a time and in bounded memory.

mod calls;
mod csv;
mod fields;
mod json;
mod source;

use std::io::Read;

use reflexion_core::gate::Step;
use serde::Serialize;

pub use fields::{step_from_json, step_from_value, value_from_json};
use source::Source;

/// In bytes, as it is written.
pub const LARGEST_STEP: usize = 1 << 20;
const DEEPEST_NESTING: usize = 64;
/// How many lines may come before the first object or the header.
const PREAMBLE: usize = 50;

/// What stands in the place of a step that cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct BadLine {
    pub line: u64,
    /// It never quotes a value.
    pub error: String,
}

impl std::fmt::Display for BadLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {}: {}", self.line, self.error)
    }
}

/// A step with the line that it starts on.
type Item = Result<(u64, Step), BadLine>;

/// Gives each step as soon as its last byte has come. Input without any gives one error.
pub struct Steps<R> {
    source: Source<R>,
    format: Format,
    gave_any: bool,
}

enum Format {
    Unknown,
    Json(json::Framer),
    Csv(csv::Table),
    Ended,
}

pub fn read_steps<R: Read>(input: R) -> Steps<R> {
    Steps { source: Source::new(input), format: Format::Unknown, gave_any: false }
}

impl<R: Read> Iterator for Steps<R> {
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        let item = match &mut self.format {
            Format::Unknown => match self.recognise() {
                Ok(format) => {
                    self.format = format;
                    return self.next();
                }
                Err(bad) => {
                    self.format = Format::Ended;
                    Some(Err(bad))
                }
            },
            Format::Json(framer) => framer.next(&mut self.source),
            Format::Csv(table) => table.next(&mut self.source),
            Format::Ended => None,
        };
        let gave_any = std::mem::replace(&mut self.gave_any, true);
        if let Some(error) = self.source.take_failure() {
            self.format = Format::Ended;
            return Some(Err(BadLine { line: self.source.line(), error: format!("cannot read the input: {error}") }));
        }
        let nothing = || Err(BadLine { line: 1, error: "the input holds no step".into() });
        item.or_else(|| (!gave_any).then(nothing))
    }
}

impl<R: Read> Steps<R> {
    /// Looks for the first line that begins JSON or is a header. What comes before is bad lines, or a title.
    fn recognise(&mut self) -> Result<Format, BadLine> {
        let mut passed = Vec::new();
        let mut likeliest_header = String::new();
        while passed.len() < PREAMBLE {
            self.source.skip_while(|byte| byte == b' ' || byte == b'\n' || byte == b'\r');
            let line = self.source.line();
            let Some(first) = self.source.peek() else { break };
            if matches!(first, b'{' | b'[') {
                return Ok(Format::Json(json::Framer::after(passed)));
            }
            let bytes = self.source.start_of_line();
            if let Some(error) = passed.is_empty().then(|| not_text(&bytes)).flatten() {
                return Err(BadLine { line, error: error.into() });
            }
            self.source.rest_of_line();
            match bytes.trim_ascii_start().first() {
                None => continue,
                Some(b'{' | b'[') => {
                    self.source.put_back(bytes.trim_ascii_start().to_vec(), line);
                    return Ok(Format::Json(json::Framer::after(passed)));
                }
                Some(_) => passed.push(line),
            }
            if let Some(table) = csv::Table::with_header(&bytes) {
                return table.map(Format::Csv).map_err(|error| BadLine { line, error });
            }
            if likeliest_header.is_empty() {
                likeliest_header = csv::names_in(&bytes);
            }
        }
        let Some(&line) = passed.first() else { return Ok(Format::Ended) };
        let error = "this is neither JSON nor CSV with a column named `output`, `action` or `tool`";
        Err(BadLine { line, error: format!("{error}{likeliest_header}") })
    }
}

fn not_text(first_line: &[u8]) -> Option<&'static str> {
    match first_line {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            Some("this is a workbook or an archive; save it as CSV")
        }
        [0x1f, 0x8b, ..] => Some("this is compressed with gzip; unpack it first"),
        _ => first_line.contains(&0).then_some("this is not text in UTF-8, UTF-16 or Windows-1252"),
    }
}

fn too_large() -> String {
    format!("the step is larger than 1 MB ({LARGEST_STEP} bytes); shorten it or split it")
}

fn too_deep() -> String {
    format!("the step is nested more than {DEEPEST_NESTING} levels deep")
}
