//! Makes a valid, natural value from a JSON Schema.

use serde_json::{Map, Value, json};

use crate::sample_text::{is_address, names_url, text, words};

const DEEPEST: usize = 12;
const MOST_MERGED: usize = 50;
/// Bounds the work on a schema that is both recursive and wide.
const MOST_STEPS: usize = 4000;
/// A name that is reserved never to resolve.
const NOWHERE: &str = "http://reflexion.invalid/sample";

/// `root` is the document that `$ref`s point into. Objects get their required fields. An address that the schema
/// suggests is never taken: a URL is one under `.invalid`.
pub fn sample(schema: &Value, root: &Value) -> Value {
    sample_field("", schema, root, NOWHERE)
}

/// As `sample`, for the field `name`, with `url` wherever a URL is wanted.
pub fn sample_field(name: &str, schema: &Value, root: &Value, url: &str) -> Value {
    Sampler { root, url, left: MOST_STEPS }.value(name, schema, 0)
}

/// The schema with its `$ref` and `allOf` merged in, and one choice made of `anyOf` or `oneOf`.
pub fn flatten(schema: &Value, root: &Value) -> Value {
    Value::Object(merged(schema, root, 0, &mut { MOST_MERGED }))
}

fn merged(schema: &Value, root: &Value, choice: usize, steps: &mut usize) -> Map<String, Value> {
    let mut own = schema.as_object().cloned().unwrap_or_default();
    let target = own.remove("$ref").and_then(|to| root.pointer(to.as_str()?.strip_prefix('#')?).cloned());
    let mut list = |key| own.remove(key).and_then(|list| list.as_array().cloned()).unwrap_or_default();
    let mut parts: Vec<_> = target.into_iter().chain(list("allOf")).collect();
    for mut choices in [list("anyOf"), list("oneOf")] {
        choices.sort_by_key(|choice| choice["type"] == "null");
        parts.extend(choices.get(choice % choices.len().max(1)).cloned());
    }
    for part in parts {
        let Some(left) = steps.checked_sub(1) else { break };
        *steps = left;
        for (key, value) in merged(&part, root, choice, steps) {
            match (key.as_str(), own.get_mut(&key), value) {
                ("properties", Some(Value::Object(known)), Value::Object(more)) => {
                    for (name, field) in more {
                        let both = known.remove(&name).map(|known| json!({"allOf": [known, field]}));
                        known.insert(name, both.unwrap_or(field));
                    }
                }
                ("required", Some(Value::Array(known)), Value::Array(more)) => {
                    let new: Vec<_> = more.into_iter().filter(|name| !known.contains(name)).collect();
                    known.extend(new);
                }
                (_, None, value) => drop(own.insert(key, value)),
                _ => {}
            }
        }
    }
    own
}

/// The type that a flattened schema names or implies.
pub fn type_of(schema: &Value) -> &str {
    let has = |keys: &[&str]| keys.iter().any(|key| schema.get(key).is_some());
    match &schema["type"] {
        Value::String(name) => name,
        Value::Array(names) => names.iter().filter_map(Value::as_str).find(|name| *name != "null").unwrap_or("null"),
        _ if has(&["properties", "required", "additionalProperties"]) => "object",
        _ if has(&["items", "prefixItems"]) => "array",
        _ if has(&["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]) => "number",
        _ => "string",
    }
}

struct Sampler<'a> {
    root: &'a Value,
    url: &'a str,
    left: usize,
}

impl Sampler<'_> {
    fn flatten(&mut self, schema: &Value, choice: usize) -> Value {
        let mut steps = MOST_MERGED;
        let schema = merged(schema, self.root, choice, &mut steps);
        self.left = self.left.saturating_sub(MOST_MERGED - steps);
        schema.into()
    }

    fn value(&mut self, name: &str, schema: &Value, depth: usize) -> Value {
        if depth > DEEPEST || self.left == 0 {
            return Value::Null;
        }
        self.left -= 1;
        // Deep down, another choice may end a recursion.
        let schema = self.flatten(schema, depth.saturating_sub(4));
        if let Some(only) = schema.get("const") {
            return only.clone();
        }
        let allowed = schema["enum"].as_array();
        let suggested = [&schema["default"], &schema["examples"][0], &schema["example"]];
        let usable = |value: &&Value| {
            fits(value, &schema) && !is_address(value) && allowed.is_none_or(|allowed| allowed.contains(value))
        };
        let listed = allowed.and_then(|allowed| allowed.iter().find(|value| !value.is_null()).or(allowed.first()));
        if let Some(value) = suggested.into_iter().find(usable).or(listed) {
            return value.clone();
        }
        match type_of(&schema) {
            "object" => self.object(&schema, depth),
            "array" => self.array(name, &schema, depth),
            kind @ ("integer" | "number") => number(name, &schema, kind == "integer"),
            "boolean" => false.into(),
            "null" => Value::Null,
            _ if names_url(name, &schema) || suggested.into_iter().any(is_address) => self.url.into(),
            _ => {
                // A pattern or a great length makes a text cost as much as many values.
                let length = schema["minLength"].as_u64().unwrap_or(0).min(10_000) as usize;
                self.left = self.left.saturating_sub(length / 50 + if schema["pattern"].is_string() { 10 } else { 0 });
                text(name, &schema).into()
            }
        }
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let required: Vec<_> = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let mut object = Map::new();
        for name in required {
            let field = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            object.insert(name.to_owned(), self.value(name, field, depth + 1));
        }
        let least = schema["minProperties"].as_u64().unwrap_or(0) as usize;
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            // Left out, a default address would be used.
            if !object.contains_key(name) && (object.len() < least || is_address(&flatten(field, self.root)["default"]))
            {
                object.insert(name.clone(), self.value(name, field, depth + 1));
            }
        }
        for number in object.len()..least.min(100) {
            object.insert(format!("key{number}"), self.value("", &schema["additionalProperties"], depth + 1));
        }
        object.into()
    }

    fn array(&mut self, name: &str, schema: &Value, depth: usize) -> Value {
        let fixed = schema["prefixItems"].as_array().or(schema["items"].as_array()).map_or(&[][..], Vec::as_slice);
        let natural = if depth > 3 { 0 } else { 1 }.max(fixed.len() as u64);
        let count =
            natural.min(schema["maxItems"].as_u64().unwrap_or(100)).max(schema["minItems"].as_u64().unwrap_or(0));
        let items = (0..count.min(100) as usize).map(|at| {
            let item = fixed.get(at).or(schema.get("items")).unwrap_or(&schema["contains"]);
            match self.value(name, item, depth + 1) {
                value if at == 0 || schema["uniqueItems"] != true => value,
                value => another(value, &flatten(item, self.root), at),
            }
        });
        items.collect()
    }
}

fn another(value: Value, schema: &Value, at: usize) -> Value {
    match value {
        _ if schema["enum"].is_array() => schema["enum"][at].clone(),
        Value::String(text) => format!("{at}{text}").into(),
        Value::Number(number) => (number.as_i64().unwrap_or(1).saturating_add(at as i64)).into(),
        value => value,
    }
}

/// Real schemas have defaults of the wrong type, and empty ones that stand for none.
fn fits(value: &Value, schema: &Value) -> bool {
    match (value, type_of(schema)) {
        (Value::Null, _) => false,
        (Value::String(text), "string") => !text.is_empty(),
        (Value::Number(number), "integer") => !number.is_f64(),
        (Value::Number(_), "number") | (Value::Bool(_), "boolean") => true,
        (Value::Array(_), "array") | (Value::Object(_), "object") => true,
        _ => schema.get("type").is_none(),
    }
}

fn number(name: &str, schema: &Value, is_whole: bool) -> Value {
    let bound = |inclusive: &str, exclusive: &str| match schema[exclusive].as_f64() {
        Some(bound) => (Some(bound), true),
        None => (schema[inclusive].as_f64(), schema[exclusive] == true),
    };
    let ((low, above), (high, below)) = (bound("minimum", "exclusiveMinimum"), bound("maximum", "exclusiveMaximum"));
    let (low, high) = (low.unwrap_or(f64::MIN), high.unwrap_or(f64::MAX));
    let step = schema["multipleOf"].as_f64().filter(|step| *step > 0.0);
    let natural = match words(name).last().map_or("", String::as_str) {
        "year" => 2025.0,
        "age" => 30.0,
        "limit" | "size" => 5.0,
        "offset" | "skip" => 0.0,
        _ => 1.0,
    };
    let unit = step.unwrap_or(1.0);
    let near = (f64::min(natural, high).max(low) / unit).round() * unit;
    let inside =
        |value: &f64| (*value > low || (*value == low && !above)) && (*value < high || (*value == high && !below));
    let whole_steps = [near, near + unit, near - unit, near + 2.0 * unit];
    let value = whole_steps.into_iter().filter(|value| !is_whole || value.fract() == 0.0).find(inside);
    match value.unwrap_or(low.midpoint(high)) {
        value if value.fract() == 0.0 => (value as i64).into(),
        value => value.into(),
    }
}
