//! Reads the entries of a memory from a tool's reply, whatever its shape.

use std::collections::BTreeMap;

use jiff::{Timestamp, civil};
use reflexion_mcp::{Reply, words};
use serde_json::{Map, Value};

use super::tools::{KEYS, TEXTS};
use crate::arguments::ends_in;

pub struct Entry {
    pub id: Option<Value>,
    /// Whom or what it is about.
    pub about: String,
    pub texts: Vec<String>,
    pub touched: Option<Timestamp>,
    pub expires: Option<Timestamp>,
}

/// The JSON in a reply. The SDKs send a list as one block an item, and wrap plain text as `result`.
pub fn values(reply: &Reply) -> Vec<Value> {
    let in_text: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(&reply.text).into_iter().collect();
    let is_wrapped_text =
        |it: &&Value| it.as_object().is_some_and(|it| it.len() == 1 && it.values().all(Value::is_string));
    match reply.structured.as_ref().filter(|it| !is_wrapped_text(it)) {
        Some(structured) => vec![structured.clone()],
        None => in_text.unwrap_or_default(),
    }
}

pub fn entries(reply: &Reply) -> Vec<Entry> {
    let (values, mut entries) = (values(reply), Vec::new());
    if values.is_empty() {
        return reply.text.lines().map(of_line).collect();
    }
    values.iter().for_each(|value| collect("", value, false, &mut entries));
    entries
}

fn of_line(line: &str) -> Entry {
    let date =
        phrase!(r"^\W*(?:[0-9]+\W+)?([0-9]{4}-[0-9]{2}-[0-9]{2})\S*|[(\[]\D{0,12}([0-9]{4}-[0-9]{2}-[0-9]{2})\S*[)\]]");
    let touched = date.captures(line).and_then(|found| moment(&found.get(1).or(found.get(2))?.as_str().into()));
    let text = date.replace(line, "");
    let numbered = phrase!(r"^\W*([0-9]+)[.):\]]");
    let id = numbered.captures(&text).filter(|_| !text.starts_with(char::is_numeric)).and_then(|it| it[1].parse().ok());
    Entry { id, about: String::new(), texts: vec![numbered.replace(&text, "").into()], touched, expires: None }
}

fn collect(key: &str, value: &Value, is_listed: bool, entries: &mut Vec<Entry>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect("", item, true, entries)),
        Value::Object(fields) => match of_object(fields, is_listed) {
            Some(entry) => entries.push(entry),
            None => fields.iter().for_each(|(key, field)| collect(key, field, false, entries)),
        },
        Value::String(text) if key.is_empty() => entries.push(of_line(text)),
        _ => {}
    }
}

fn of_object(fields: &Map<String, Value>, is_listed: bool) -> Option<Entry> {
    let holds_records = |(name, value): (&String, &Value)| name != "tags" && value[0].is_object();
    let strings = |endings: &[&str]| -> Vec<String> {
        let named = fields.iter().filter(|(name, _)| ends_in(name, endings) || endings.contains(&name.as_str()));
        let all = named.flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        all.filter_map(|value| value.as_str().map(str::to_owned)).collect()
    };
    let id = fields.iter().find(|(name, _)| ["id", "memoryid", "uuid"].contains(&&*words(name).concat()));
    let texts = strings(TEXTS);
    // The records in such a note are its sources, which other notes may cite too. Those in a group are entries.
    let is_dated = fields.values().any(|value| moment(value).is_some());
    let is_note = is_listed && !texts.is_empty() && (fields.contains_key("tags") || is_dated);
    if (texts.is_empty() && id.is_none() && strings(KEYS).is_empty())
        || (id.is_none() && !is_note && fields.iter().any(holds_records))
    {
        return None;
    }
    let metadata = fields.get("metadata").and_then(Value::as_object).into_iter().flatten();
    let dated: Vec<_> = fields.iter().chain(metadata).filter_map(|(name, it)| Some((name, moment(it)?))).collect();
    let latest = |names: &regex::Regex| dated.iter().filter(|(name, _)| names.is_match(name)).map(|(_, at)| *at).max();
    Some(Entry {
        id: id.map(|(_, id)| id.clone()),
        about: strings(&["name", "subject", "user", "user_id", "owner", "agent", "namespace"]).join(" "),
        texts,
        touched: latest(phrase!(
            "creat|updat|modif|stored|saved|added|written|access|used|seen|^(ts|at|when|date|time|timestamp)$"
        )),
        expires: latest(phrase!("expir|valid.?until")),
    })
}

fn moment(value: &Value) -> Option<Timestamp> {
    match value.as_f64() {
        Some(seconds) if (1e8..1e10).contains(&seconds) => Timestamp::from_second(seconds as i64).ok(),
        Some(milliseconds) if milliseconds > 1e11 => Timestamp::from_millisecond(milliseconds as i64).ok(),
        _ => {
            let text = value.as_str().filter(|text| text.contains('-'))?;
            let civil = || text.parse::<civil::DateTime>().ok()?.to_zoned(jiff::tz::TimeZone::UTC).ok();
            text.parse().ok().or_else(|| Some(civil()?.timestamp()))
        }
    }
}

/// The texts that stand more than once, apart from case and punctuation, each with its count.
pub fn duplicates(entries: &[Entry]) -> Vec<(&str, usize)> {
    let mut seen = BTreeMap::new();
    for entry in entries {
        // Two settings may both be "on".
        for text in entry.texts.iter().filter(|text| words(text).len() > 2 || !entry.about.is_empty()) {
            let plain = |text: &str| words(&text.to_lowercase());
            seen.entry((plain(&entry.about), plain(text))).or_insert((text.as_str(), 0)).1 += 1;
        }
    }
    seen.into_values().filter(|(_, count)| *count > 1).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn repeats(reply: &Value) -> usize {
        let mut entries = Vec::new();
        collect("", reply, false, &mut entries);
        duplicates(&entries).len()
    }

    #[test]
    fn a_source_that_two_notes_cite_is_no_duplicate() {
        let note = |text| json!({"text": text, "tags": ["ux"], "sources": [{"text": "Save does nothing"}]});
        assert_eq!(repeats(&json!({"items": [note("Mend the Save button"), note("Test each button first")]})), 0);
        assert_eq!(repeats(&json!({"items": [note("Mend the Save button"), note("Mend the Save button")]})), 1);
        let group = json!({"text": "Work", "notes": [{"text": "Call the bank"}, {"text": "Call the bank"}]});
        assert_eq!(repeats(&json!([group])), 1);
    }
}
