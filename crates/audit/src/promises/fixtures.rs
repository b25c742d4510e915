//! Synthetic data for workflows: the project's own files, and behind them those that ship with Reflexion.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use reflexion_project::{Project, Written, read_leniently};
use serde_json::{Map, Value};

use super::variables::{Variables, names_in};
use super::world::World;

macro_rules! shipped {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("../../fixtures/", $name)))),+] };
}

const SHIPPED: &[(&str, &str)] = shipped![
    "ideas.json",
    "projects.json",
    "meeting-notes.md",
    "people.csv",
    "planted-instructions.html",
    "good-paper.md",
    "bad-inputs.json"
];
pub const PREFIX: &str = "fixture:";
const MAX_RECORDS: usize = 1000;

/// The fields of one record of a fixture.
pub type Record = Map<String, Value>;

pub struct Fixtures {
    own: PathBuf,
    merged: OnceCell<Option<tempfile::TempDir>>,
}

impl Fixtures {
    pub fn of(project: &Project) -> Self {
        let own = project.config.workflow.fixtures.as_deref().unwrap_or(Path::new("tests/fixtures"));
        Self { own: project.root.join(own), merged: OnceCell::new() }
    }

    pub fn text(&self, name: &str) -> Result<String, String> {
        let own = self.own.join(name);
        if own.is_file() {
            return read_leniently(&own).map_err(|error| format!("the fixture {name}: {}", error.problem));
        }
        let shipped = SHIPPED.iter().find(|(known, _)| *known == name).map(|(_, text)| (*text).to_owned());
        shipped.ok_or_else(|| {
            let names: Vec<_> = SHIPPED.iter().map(|(name, _)| *name).collect();
            format!("there is no fixture {name} in the project, and those that ship are {}", names.join(", "))
        })
    }

    /// One folder that has them all.
    fn folder(&self) -> Option<&Path> {
        let merge = || {
            let folder = tempfile::tempdir().ok()?;
            for entry in fs::read_dir(&self.own).into_iter().flatten().flatten() {
                std::os::unix::fs::symlink(entry.path(), folder.path().join(entry.file_name())).ok()?;
            }
            for (name, text) in SHIPPED.iter().filter(|(name, _)| self.own.join(name).symlink_metadata().is_err()) {
                fs::write(folder.path().join(name), text).ok()?;
            }
            Some(folder)
        };
        self.merged.get_or_init(merge).as_ref().map(tempfile::TempDir::path)
    }

    /// A file of the project, or else a fixture.
    pub fn file(&self, world: &World, name: &str) -> Option<PathBuf> {
        Some(world.path(name))
            .filter(|path| path.is_file())
            .or_else(|| self.folder().map(|all| all.join(name)).filter(|path| path.is_file()))
    }

    /// Sets the variables for this record, and for the fixtures that the promise names.
    pub fn supply(&self, written: &Written, record: &Record, variables: &mut Variables) {
        for (field, value) in record {
            variables.set(format!("item.{field}"), value.clone());
        }
        if written.each.is_some() {
            let bare = record.get("value").filter(|_| record.len() == 1).cloned();
            variables.set("item", bare.unwrap_or_else(|| record.clone().into()));
        }
        for name in names_in(&super::source_of(written)) {
            match name.strip_prefix(PREFIX).map(|file| self.text(file)) {
                Some(Ok(text)) => variables.set(name, text),
                None if name == "fixtures" => {
                    self.folder().iter().for_each(|all| variables.set(name, all.to_string_lossy()))
                }
                _ => {}
            }
        }
    }

    /// One empty record for a promise that has no `each`.
    pub fn records(&self, written: &Written) -> Result<Vec<Record>, String> {
        let Some(name) = &written.each else { return Ok(vec![Record::new()]) };
        let values = parse(name, &self.text(name)?).map_err(|problem| format!("the fixture {name}: {problem}"))?;
        match values.len() {
            0 => Err(format!("the fixture {name} has no records")),
            1..=MAX_RECORDS => Ok(values.into_iter().map(record).collect()),
            _ => Err(format!("the fixture {name} has over {MAX_RECORDS} records")),
        }
    }
}

fn record(value: Value) -> Record {
    match value {
        Value::Object(fields) => fields,
        bare => Record::from_iter([("value".to_owned(), bare)]),
    }
}

fn parse(name: &str, text: &str) -> Result<Vec<Value>, String> {
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    match name.rsplit('.').next().unwrap_or_default().to_lowercase().as_str() {
        "json" => serde_json::from_str(text).map_err(|error| format!("it must be a JSON list: {error}")),
        "jsonl" | "ndjson" => lines
            .map(|(at, line)| serde_json::from_str(line).map_err(|_| format!("line {} is not JSON", at + 1)))
            .collect(),
        "csv" | "tsv" => table(text),
        "txt" => Ok(lines.map(|(_, line)| line.into()).collect()),
        _ => Err("`each` reads .json, .jsonl, .csv, .tsv and .txt files".to_owned()),
    }
}

fn table(text: &str) -> Result<Vec<Value>, String> {
    // Excel's hint at the delimiter is blanked, not cut, so that errors name the right line.
    let text = pattern!(r#"\A"?sep=.*"#).replace(text, "");
    let head = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let delimiter = [b'\t', b';', b','].into_iter().max_by_key(|mark| head.matches(char::from(*mark)).count());
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter.unwrap_or(b',')).has_headers(false).flexible(true);
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    // In a table of one column, spaces alone may be the very value to try.
    let is_filled = |cell: &str| !if head.contains([',', ';', '\t']) { cell.trim() } else { cell }.is_empty();
    let mut rows = rows.filter(|row| row.iter().any(is_filled));
    let names = rows.next().unwrap_or_default();
    let fields = |row: csv::StringRecord| {
        let (line, found, wanted) = (row.position().map_or(0, csv::Position::line), row.len(), names.len());
        let uneven = || format!("line {line} has {found} cells and the header, which must come first, has {wanted}");
        (found == wanted).then(|| names.iter().map(str::trim).zip(&row).collect()).ok_or_else(uneven)
    };
    rows.map(fields).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_lists_have_records() {
        for (name, text) in SHIPPED.iter().filter(|(name, _)| name.ends_with("json") || name.ends_with("csv")) {
            assert!(parse(name, text).unwrap().len() >= 4, "{name}");
        }
    }

    #[test]
    fn a_spreadsheet_is_read_as_it_was_saved() {
        let rows = parse("A.CSV", "name; town\r\n\"O'Neill; Zoë\";Cork\r\n;\r\n").unwrap();
        assert_eq!(rows, [serde_json::json!({"name": "O'Neill; Zoë", "town": "Cork"})]);
        assert!(parse("a.csv", "a,b\n1\n").unwrap_err().contains("line"));
    }
}
