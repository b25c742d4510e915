//! Labelled requests, from the settings or from a file as people save it.

use reflexion_project::{LabelledRequests, Project, read_leniently};
use serde_json::{Map, Value};

use crate::text::{key, quoted};
use crate::yaml;

const MOST: usize = 5000;
const LARGEST_FILE: u64 = 16 << 20;
/// Names of fields and columns, the likeliest first.
const REQUEST: &str = "request input prompt query utterance message question text task";
const LABEL: &str =
    "expected-agent expected expect agent label route expected-route skill expected-skill intent target";

#[derive(Debug, Clone, PartialEq)]
pub struct Labelled {
    pub request: String,
    /// Any of these is right. With none, no agent should take it.
    pub expected: Vec<String>,
    pub line: Option<u32>,
}

type Records = Vec<(Option<u32>, Value)>;

/// The error names the file and the cause.
pub fn read(project: &Project, source: &LabelledRequests) -> Result<Vec<Labelled>, String> {
    let (name, records) = match source {
        LabelledRequests::Inline(value) => ("[routing] requests".to_owned(), listed(value.clone())),
        LabelledRequests::File(file) => {
            let path = project.root.join(file);
            let text = match path.metadata() {
                Ok(found) if !found.is_file() || found.len() > LARGEST_FILE => {
                    Err("it is not a file of at most 16 MiB".to_owned())
                }
                _ => read_leniently(&path).map_err(|error| format!("{}; {}", error.problem, error.fix)),
            };
            let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            (file.display().to_string(), text.and_then(|text| parse(&extension, &text)))
        }
    };
    let all = records.and_then(|records| match records.len() {
        0 => Err("it has no requests".to_owned()),
        1..=MOST => {
            records.into_iter().enumerate().map(|(index, (line, record))| labelled(index, line, &record)).collect()
        }
        _ => Err(format!("it has over {MOST} requests")),
    });
    all.map_err(|why| format!("{name}: {why}"))
}

fn parse(extension: &str, text: &str) -> Result<Records, String> {
    match extension {
        "yaml" | "yml" => listed(yaml::parse(text).map_err(|(line, why)| format!("line {line} is not YAML: {why}"))?),
        "json" | "jsonl" | "ndjson" => json(text),
        _ if text.trim_start().starts_with(['{', '[']) => json(text),
        _ => table(text),
    }
}

fn json(text: &str) -> Result<Records, String> {
    let bare = re!(r"(?m)^[ \t]*(#|//).*$|^\x{feff}").replace_all(text, "");
    let (mut values, mut records, mut line, mut counted) =
        (serde_json::Deserializer::from_str(&bare).into_iter(), Records::new(), 1, 0);
    while let Some(value) = values.next() {
        line += bare[counted..values.byte_offset()].matches('\n').count() as u32;
        counted = values.byte_offset();
        records.push((Some(line), value.map_err(|error| format!("it is not JSON: {error}"))?));
    }
    match &records[..] {
        [(_, whole)] if whole.as_object().is_none_or(|fields| field(fields, REQUEST).is_none()) => {
            listed(whole.clone())
        }
        _ => Ok(records),
    }
}

/// A list of records, alone or under a key; or each agent with a list of its requests; or each request with its agent.
fn listed(value: Value) -> Result<Records, String> {
    let record = |request: Value, agent: Value| (None, serde_json::json!({"request": request, "agent": agent}));
    match value {
        Value::Null => Ok(Records::new()),
        Value::Array(items) => Ok(items.into_iter().map(|item| (None, item)).collect()),
        Value::Object(fields) => {
            let holds_records = |(name, value): &(&String, &Value)| {
                value.get(0).is_some_and(Value::is_object)
                    || matches!(key(name).as_str(), "requests" | "cases") && value.is_object()
            };
            if let Some((_, inner)) = fields.iter().find(holds_records) {
                return listed(inner.clone());
            }
            let pairs = fields.into_iter().flat_map(|(name, value)| match value {
                Value::Array(requests) => {
                    requests.into_iter().map(|request| record(request, name.as_str().into())).collect()
                }
                agent => vec![record(name.into(), agent)],
            });
            Ok(pairs.collect())
        }
        _ => Err("it is not a list of requests".to_owned()),
    }
}

/// The header is the first row that names both columns, whatever stands above it and whichever mark parts the cells.
fn table(text: &str) -> Result<Records, String> {
    for delimiter in *b",;\t|" {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        // People type a space before an opening quote, which would make the quote a part of the text.
        let spaced =
            regex::Regex::new(&format!(r#"(?m)({}) +("[^"\s,;])"#, regex::escape(&char::from(delimiter).to_string())));
        let has_spaces = text.lines().take(30).any(|line| {
            line.contains(&format!("{} ", char::from(delimiter))) && is_header(line.split(char::from(delimiter)))
        });
        let text = spaced.ok().filter(|_| has_spaces).map_or(text.into(), |spaced| spaced.replace_all(text, "$1$2"));
        let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
        let mut rows =
            rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).skip_while(|row| !is_header(row.iter()));
        let Some(header) = rows.next() else { continue };
        let is_note = |row: &csv::StringRecord| {
            row.len() == 1 && (row[0].starts_with('#') || row[0].starts_with("```"))
                || *row == header
                || row.iter().all(|cell| re!(r"^:?-*:?$").is_match(cell))
        };
        let record = |row: csv::StringRecord| {
            let line = row.position().map_or(0, |at| at.line() as u32);
            if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                return Err(format!("line {line} has more cells than the header; put its request in quotes"));
            }
            if row.iter().any(|cell| cell.contains('\n') && cell.contains(char::from(delimiter)))
                && text.matches('"').count() % 2 == 1
            {
                return Err(format!("line {line} opens a quote that is never closed"));
            }
            Ok((Some(line), header.iter().zip(&row).collect()))
        };
        return rows.filter(|row| !is_note(row)).map(record).collect();
    }
    Err("no row names the columns `request` and `agent`".to_owned())
}

fn is_header<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let names = cells.map(|cell| (cell.to_owned(), Value::Null)).collect();
    field(&names, REQUEST).is_some() && field(&names, LABEL).is_some()
}

fn field<'a>(fields: &'a Map<String, Value>, names: &str) -> Option<&'a Value> {
    names.split(' ').find_map(|wanted| fields.iter().find(|(name, _)| key(name) == wanted)).map(|(_, value)| value)
}

fn labelled(index: usize, line: Option<u32>, record: &Value) -> Result<Labelled, String> {
    let place = line.map_or_else(|| format!("request {}", index + 1), |line| format!("line {line}"));
    let lacks = |name| format!("{place} has no `{name}`: {}", quoted(&record.to_string()));
    let (request, label) = match record {
        Value::Array(pair) if pair.len() == 2 => (pair.first(), pair.last()),
        _ => record.as_object().map(|fields| (field(fields, REQUEST), field(fields, LABEL))).unwrap_or_default(),
    };
    let plain = |value: &Value| match value {
        Value::Null => String::new(),
        _ => value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned()),
    };
    let request = request.map(plain).filter(|request| !request.is_empty()).ok_or_else(|| lacks("request"))?;
    let label = label.ok_or_else(|| lacks("agent"))?;
    let labels = label.as_array().map_or(std::slice::from_ref(label), Vec::as_slice);
    Ok(Labelled { request, expected: labels.iter().map(plain).filter(|label| !label.is_empty()).collect(), line })
}
