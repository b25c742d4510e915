//! Mistakes in a promise that show without running it.

use std::collections::HashSet;

use reflexion_core::{Check, Step};
use reflexion_project::{ConfigError, Project, Promises, Written};
use serde_json::Value;

use super::fixtures::{Fixtures, PREFIX};
use super::variables::names_in;

const BUILT_IN: [&str; 4] = ["url", "port", "unique", "fixtures"];

/// A variable that nothing sets, or a fixture that is not there, is an error in the file.
pub fn validate(project: &Project, all: &Promises) -> Result<(), ConfigError> {
    let fixtures = Fixtures::of(project);
    for written in
        all.promises.iter().chain(&all.workflows).filter(|written| written.skip.is_none() && !written.in_progress)
    {
        let error = |line, problem: String, fix: &str| {
            ConfigError::new(&project.root.join(&written.place.file), line, problem, fix)
        };
        let records =
            fixtures.records(written).map_err(|problem| error(written.place.line, problem, "correct `each`"))?;
        let mut known: HashSet<String> = BUILT_IN.map(str::to_owned).into();
        known.extend(written.each.iter().map(|_| "item".to_owned()));
        known.extend(records.iter().flat_map(|record| record.keys()).map(|field| format!("item.{field}")));
        for (index, check) in written.checks.iter().enumerate() {
            let line = written.lines.get(index).copied();
            let mut source = serde_json::to_value(check).unwrap_or_default();
            if let Check::Browser(steps) = check {
                let captures =
                    steps.iter().filter_map(|step| if let Step::Capture(names) = step { Some(names) } else { None });
                known.extend(captures.flat_map(|names| names.keys().cloned()));
            }
            // The shell has variables of its own.
            let run = source.pointer_mut("/command/run").map(Value::take).unwrap_or_default().to_string();
            let source = source.to_string();
            let mut names = names_in(&run).chain(names_in(&source));
            if let Some(name) = names.find(|name| name.starts_with("item.") && !known.contains(*name))
                && let (Some(fixture), Some(first)) = (&written.each, records.first())
            {
                let fields = Vec::from_iter(first.keys().map(String::as_str)).join(", ");
                let problem = format!("nothing sets ${{{name}}}: the fields of {fixture} are {fields}");
                return Err(error(line, problem, "correct the name, or make the header the fixture's first row"));
            }
            for name in names_in(&source) {
                if let Some(file) = name.strip_prefix(PREFIX) {
                    fixtures.text(file).map_err(|problem| error(line, problem, "correct the name"))?;
                } else if !known.contains(name) && name.contains(char::is_lowercase) && std::env::var_os(name).is_none()
                {
                    let fix = "capture it in an earlier check, correct the name, or write $${ for a literal ${";
                    return Err(error(line, format!("nothing sets ${{{name}}}"), fix));
                }
            }
            known.extend(check.expect().iter().flat_map(|expect| expect.capture.keys().cloned()));
        }
    }
    Ok(())
}

/// Expectations that anything would meet.
pub fn warnings(written: &Written) -> Vec<String> {
    let idle = |check: &Check| {
        let expect = check.expect()?;
        let matches_anything =
            |pattern: &String| matches!(pattern.trim_matches(['^', '$']), ".*" | "(?s).*") || pattern.is_empty();
        let reads_no_table =
            matches!(check, Check::Sql(sql) if !pattern!(r"(?i)\b(from|pragma|table)\b").is_match(&sql.query));
        [
            (reads_no_table, "the query reads no table"),
            (expect.at_least == Some(0.0) && expect.at_most.is_none(), "`at_least: 0` holds of any count"),
            (expect.contains.iter().any(String::is_empty), "an empty `contains` holds of any text"),
            (expect.matches.as_ref().is_some_and(matches_anything), "its `matches` holds of any text"),
        ]
        .into_iter()
        .find_map(|(holds, why)| holds.then_some(why))
    };
    let checks = written.checks.iter().enumerate();
    checks.filter_map(|(index, check)| Some(format!("in check {}, {}", index + 1, idle(check)?))).collect()
}
