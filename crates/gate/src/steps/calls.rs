//! A tool call under the names that models' APIs and agent hosts give it. To ignore it would be to allow it.

use serde_json::{Map, Value};

/// Each holds one call, or a list of them.
const HOLDERS: [&str; 7] = ["toolcall", "toolcalls", "functioncall", "functioncalls", "tooluse", "tooluses", "actions"];
const SEVERAL: &str = "the step holds several tool calls, and a verdict is about one; send each as a step of its own";

/// `Tool Name`, `tool_name` and `toolName` are one.
fn is_named(key: &str, name: &str) -> bool {
    key.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).eq(name.chars())
}

fn take(fields: &mut Map<String, Value>, names: &[&str]) -> Option<Value> {
    let key = fields.keys().find(|key| names.iter().any(|name| is_named(key, name)))?.clone();
    fields.remove(&key)
}

/// The tool and its arguments, where they stand beside the other fields.
pub(super) fn beside(others: &mut Map<String, Value>) -> Option<(Value, Option<Value>)> {
    let is_blank = |tool: &Value| tool.as_str().is_none_or(|name| name.trim().is_empty());
    let tool = take(others, &["toolname"]).filter(|tool| !is_blank(tool))?;
    Some((tool, take(others, &["toolinput", "toolargs", "toolarguments"])))
}

/// What names no tool, such as a count of calls, is no call.
pub(super) fn held(others: &Map<String, Value>) -> Result<Option<Value>, String> {
    let holders = others.iter().filter(|(key, _)| HOLDERS.iter().any(|name| is_named(key, name)));
    let mut calls = holders.flat_map(|(_, value)| {
        match value.as_str().map_or_else(|| value.clone(), |cell| serde_json::from_str(cell).unwrap_or_default()) {
            Value::Array(calls) => calls,
            call => vec![call],
        }
    });
    let mut next_call = || {
        calls.find_map(|call| {
            let call = call.get("function").filter(|inner| inner.is_object()).unwrap_or(&call);
            ["tool", "tool_name", "name"].iter().any(|key| call[key].is_string()).then(|| call.clone())
        })
    };
    match (next_call(), next_call()) {
        (Some(_), Some(_)) => Err(SEVERAL.to_owned()),
        (call, _) => Ok(call),
    }
}
