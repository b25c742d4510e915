//! From one JSON object to a step.

use reflexion_core::gate::{Action, Label, Step};
use reflexion_core::without_lone_surrogates;
use reflexion_project::utf8_or_windows;
use serde_json::{Map, Value};

use super::{DEEPEST_NESTING, LARGEST_STEP, calls, too_deep, too_large};

const FIELDS: [&str; 12] =
    ["id", "agent", "workflow", "input", "context", "output", "action", "tool", "arguments", "cwd", "tokens", "label"];
/// What other tools call the context. To ignore it would be to pass any claim.
const OTHER_CONTEXTS: [&str; 6] = ["contexts", "retrieved_contexts", "documents", "passages", "sources", "source_text"];
const ACTION: &str = "write {\"tool\": \"Bash\", \"arguments\": {\"command\": \"ls\"}}";

type Result<T> = std::result::Result<T, String>;

/// The field that a key or a column stands for, in any letter case.
pub(super) fn known(name: &str) -> Option<&'static str> {
    let name = name.trim();
    let name = match name.split_once(['.', '_', ' ']) {
        Some((first, rest)) if first.eq_ignore_ascii_case("action") => {
            return ["tool", "arguments"].into_iter().find(|field| field.eq_ignore_ascii_case(rest));
        }
        _ => name,
    };
    FIELDS.into_iter().find(|field| field.eq_ignore_ascii_case(name))
}

/// One step that is the whole of `bytes`, such as a request's body.
pub fn step_from_json(bytes: &[u8]) -> Result<Step> {
    if bytes.len() > LARGEST_STEP { Err(too_large()) } else { step_at(bytes, 1) }
}

/// JSON of any size, read as leniently as a step is.
pub fn value_from_json(bytes: &[u8]) -> Result<Value> {
    parse(&utf8_or_windows(bytes), 1)
}

pub(super) fn step_at(bytes: &[u8], line: u64) -> Result<Step> {
    step_from_value(parse(&utf8_or_windows(bytes), line)?)
}

pub fn step_from_value(value: Value) -> Result<Step> {
    if is_deeper(&value, DEEPEST_NESTING) {
        return Err(too_deep());
    }
    let Value::Object(object) = value else { return Err("a step must be a JSON object".into()) };
    let mut values = [const { Value::Null }; FIELDS.len()];
    let mut others = Map::new();
    for (key, value) in object.into_iter().filter(|(_, value)| !value.is_null()) {
        let Some(index) = known(&key).and_then(|field| FIELDS.iter().position(|name| *name == field)) else {
            others.insert(key, value);
            continue;
        };
        if !std::mem::replace(&mut values[index], value).is_null() {
            return Err(format!("`{}` is given twice", FIELDS[index]));
        }
    }
    let [id, agent, workflow, input, mut context, output, mut action, mut tool, mut arguments, cwd, tokens, label] =
        values;
    if context.is_null() {
        let is_context = |key: &&String| OTHER_CONTEXTS.iter().any(|name| key.trim().eq_ignore_ascii_case(name));
        context = others.keys().find(is_context).cloned().and_then(|key| others.remove(&key)).unwrap_or_default();
    }
    if action.is_null() && tool.is_null() {
        match calls::beside(&mut others) {
            Some((name, given)) => (tool, arguments) = (name, given.unwrap_or(arguments)),
            None => action = calls::held(&others)?.unwrap_or_default(),
        }
    }
    if arguments.is_null() && action.is_null() && !tool.is_null() {
        (_, arguments) = split(others, Value::Null, Value::Null)?;
    }
    let action = action_of(action, tool, arguments)?;
    let output = text(output).filter(|output| action.is_none() || !output.trim().is_empty());
    if output.is_none() && action.is_none() {
        return Err("the step has neither `output` nor `action`".into());
    }
    Ok(Step {
        id: name("id", id)?,
        agent: name("agent", agent)?,
        workflow: name("workflow", workflow)?,
        input: text(input),
        context_is_list: context.is_array(),
        context: match context {
            // A null keeps its place, so that `context[N]` counts as the caller does.
            Value::Array(items) => items.into_iter().map(|item| text(item).unwrap_or_default()).collect(),
            one => text(one).into_iter().collect(),
        },
        output,
        action,
        cwd: name("cwd", cwd)?,
        tokens: tokens.as_u64().or_else(|| count(&text(tokens)?)),
        label: match label.as_str().map(|label| label.trim().to_ascii_lowercase()).as_deref() {
            Some("good") => Some(Label::Good),
            Some("bad") => Some(Label::Bad),
            _ => None,
        },
    })
}

fn text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

/// A whole number as a spreadsheet may show it: `1200.0`, `1,200`, `1.200`, `1 200` or `1.2E+03`.
fn count(text: &str) -> Option<u64> {
    let groups: Vec<_> = text.trim().split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    let is_grouped = groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
    let number: f64 = if is_grouped { groups.concat() } else { text.trim().replace(',', ".") }.parse().ok()?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

fn name(field: &str, value: Value) -> Result<Option<String>> {
    if value.is_object() || value.is_array() {
        return Err(format!("`{field}` must be text or a number"));
    }
    Ok(text(value).map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()))
}

fn action_of(action: Value, tool: Value, arguments: Value) -> Result<Option<Action>> {
    let (tool, arguments) = match unwrapped("action", action)? {
        Value::Null if tool.is_null() && arguments.is_null() => return Ok(None),
        Value::Null => (tool, arguments),
        Value::Object(fields) if fields.is_empty() && tool.is_null() => return Ok(None),
        Value::Object(fields) => split(fields, tool, arguments)?,
        Value::String(name) if tool.is_null() && !arguments.is_null() => (name.into(), arguments),
        _ => return Err(format!("`action` must be an object; {ACTION}")),
    };
    match tool.as_str().map(str::trim).filter(|tool| !tool.is_empty()) {
        Some(tool) => Ok(Some(Action { tool: tool.to_owned(), arguments: unwrapped("arguments", arguments)? })),
        None => Err(format!("the action names no `tool`; {ACTION}")),
    }
}

/// With no `arguments`, all else in an action is its arguments: to ignore a `command` there would be to allow it.
fn split(mut fields: Map<String, Value>, tool: Value, arguments: Value) -> Result<(Value, Value)> {
    let mut take = |names: &[&str], beside: Value| {
        let keys = |name: &&str| fields.keys().filter(|key| key.trim().eq_ignore_ascii_case(name)).cloned().collect();
        let found: Vec<String> = names.iter().map(keys).find(|found: &Vec<_>| !found.is_empty()).unwrap_or_default();
        match &found[..] {
            [] => Ok(beside),
            [key] => Ok(fields.remove(key).unwrap_or_default()),
            _ => Err(format!("`{}` is given twice", names[0])),
        }
    };
    let tool = take(&["tool", "tool_name", "name"], tool)?;
    let arguments = take(&["arguments", "args", "tool_input", "parameters", "input"], arguments)?;
    let is_empty = arguments.is_null() || arguments.as_object().is_some_and(Map::is_empty);
    Ok((tool, if is_empty && !fields.is_empty() { fields.into() } else { arguments }))
}

/// An object that came as JSON text, as in a cell or from a model's API.
fn unwrapped(field: &str, value: Value) -> Result<Value> {
    let inside = value.as_str().and_then(|text| text.trim().strip_prefix('{')).map(str::trim_start);
    match (value.as_str(), inside) {
        (Some(text), _) if matches!(text.trim(), "" | "null" | "NULL") => Ok(Value::Null),
        (Some(text), Some(inside)) if inside.starts_with(['"', '\'', '“', '}']) => match parse(text, 1) {
            Ok(object) if is_deeper(&object, DEEPEST_NESTING) => Err(too_deep()),
            parsed => parsed.map_err(|error| format!("in `{field}`: {error}")),
        },
        _ => Ok(value),
    }
}

fn is_deeper(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|item| is_deeper(item, levels - 1)),
        Value::Object(fields) => levels == 0 || fields.values().any(|field| is_deeper(field, levels - 1)),
        _ => false,
    }
}

fn parse(text: &str, first_line: u64) -> Result<Value> {
    let parsed = serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)));
    parsed.map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        match error.line() as u64 {
            _ if cause.contains("recursion") => too_deep(),
            _ if error.is_eof() => {
                "this is not valid JSON: the object is cut off, or text holds a raw line break".into()
            }
            1 => format!("this is not valid JSON: {cause}, at column {}", error.column()),
            line => format!("this is not valid JSON: {cause}, on line {}", first_line + line.saturating_sub(1)),
        }
    })
}
