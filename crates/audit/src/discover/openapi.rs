//! Turns the app's OpenAPI document into one request an operation.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::lab::Lab;
use crate::site::Site;
use crate::site::http::Ask;

const PLACES: &[&str] = &["/openapi.json", "/api/openapi.json", "/swagger.json", "/v3/api-docs"];
const METHODS: &[&str] = &["get", "post", "put", "patch", "delete"];
const MAX_DEPTH: usize = 8;
/// Bounds a schema that is both recursive and wide.
const MAX_VALUES: usize = 2000;

/// The value made up for free text.
const TEXT: &str = "Zoë O'Neill";

pub struct Operation {
    /// Such as `GET /items/{id}`.
    pub name: String,
    /// Or why none could be made.
    pub ask: Result<Ask, &'static str>,
    /// It names something, such as a session or a file, that the audit had to make up.
    pub guessed: bool,
    /// With its parameters in braces, under their own names.
    pub path: String,
    pub parameters: Vec<Value>,
    /// What its body may be, by media type.
    pub content: Value,
}

/// With the document to which their schemas refer.
pub async fn operations(lab: &Lab) -> (Vec<Operation>, Value) {
    for place in PLACES {
        let fetched = lab.site.fetch(Ask::get(lab.site.url(place)).with_header("accept", "application/json")).await;
        if let Ok(document) = serde_json::from_str::<Value>(&fetched.body)
            && document["paths"].is_object()
        {
            return (read(&document, &lab.site), document);
        }
    }
    (Vec::new(), Value::Null)
}

fn read(document: &Value, site: &Site) -> Vec<Operation> {
    let server = document["servers"][0]["url"]
        .as_str()
        .or(document["basePath"].as_str())
        .and_then(|server| site.url("/").join(server).ok());
    let prefix = server.as_ref().map_or("", |server| server.path().trim_end_matches('/'));
    let paths = document["paths"].as_object().into_iter().flatten();
    let described = paths.flat_map(|(path, item)| {
        METHODS.iter().filter(|method| item[**method].is_object()).map(move |method| (path, item, method))
    });
    described
        .map(|(path, item, method)| {
            let path = format!("{prefix}{path}");
            let name = format!("{} {}", method.to_uppercase(), pattern!(r"\{[^}]*\}").replace_all(&path, "{id}"));
            let mut guessed = false;
            let listed = [item, &item[method]].into_iter().filter_map(|owner| owner["parameters"].as_array()).flatten();
            let parameters: Vec<_> = listed.map(|parameter| resolve(document, parameter).clone()).collect();
            let content = resolve(document, &item[method]["requestBody"])["content"].clone();
            let ask = request(document, site, path.clone(), (&parameters, &content), method, &mut guessed);
            Operation { name, ask, guessed, path, parameters, content }
        })
        .collect()
}

fn request(
    document: &Value,
    site: &Site,
    mut path: String,
    (parameters, content): (&[Value], &Value),
    method: &str,
    guessed: &mut bool,
) -> Result<Ask, &'static str> {
    let mut query = Vec::new();
    for parameter in parameters {
        let name = parameter["name"].as_str().unwrap_or_default();
        let in_path = parameter["in"] == "path";
        let value = match parameter
            .get("example")
            .cloned()
            .unwrap_or_else(|| example(document, parameter.get("schema").unwrap_or(parameter), name))
        {
            Value::String(text)
                if text == TEXT && (in_path || (parameter["required"] == true && is_reference(name))) =>
            {
                *guessed = true;
                "1".to_owned()
            }
            Value::String(text) => text,
            other => other.to_string(),
        };
        if in_path {
            path = path.replace(&format!("{{{name}}}"), &utf8_percent_encode(&value, NON_ALPHANUMERIC).to_string());
        } else if parameter["in"] == "query" && parameter["required"] == true {
            query.push((name, value));
        }
    }
    let mut url = site.url(&path);
    if !query.is_empty() {
        url.query_pairs_mut().extend_pairs(query);
    }
    let body = content
        .get("application/json")
        .map(|json| json.get("example").cloned().unwrap_or_else(|| example(document, &json["schema"], "")));
    *guessed |= body.as_ref().is_some_and(names_something);
    if body.is_none() && content.is_object() {
        return Err("its body is not JSON, and no form on a page sent it");
    }
    Ok(Ask { method: method.to_uppercase(), ..Ask::get(url) }
        .with_header("accept", "application/json, */*")
        .with_json(body.as_ref()))
}

fn is_reference(name: &str) -> bool {
    pattern!("(?i)(id|key|token|hash|session|path|url|file|model|type|ref|index)s?$").is_match(name)
}

/// Whether a made-up body refers to something, or has parts of which the schema says nothing.
fn names_something(body: &Value) -> bool {
    match body {
        Value::Object(fields) => {
            fields.is_empty() || fields.iter().any(|(name, value)| is_reference(name) || names_something(value))
        }
        Value::Array(items) => items.iter().any(names_something),
        _ => false,
    }
}

fn resolve<'a>(document: &'a Value, value: &'a Value) -> &'a Value {
    value["$ref"].as_str().and_then(|pointer| document.pointer(pointer.strip_prefix('#')?)).unwrap_or(value)
}

/// A small value that fits the schema.
fn example(document: &Value, schema: &Value, name: &str) -> Value {
    example_within(document, schema, name, 0, &mut { MAX_VALUES })
}

fn example_within(document: &Value, schema: &Value, name: &str, depth: usize, left: &mut usize) -> Value {
    let Some(fewer) = left.checked_sub(1) else { return Value::Null };
    *left = fewer;
    if depth > MAX_DEPTH {
        return Value::Null;
    }
    let schema = resolve(document, schema);
    let given = [&schema["example"], &schema["examples"][0], &schema["default"], &schema["const"], &schema["enum"][0]];
    if let Some(value) = given.into_iter().find(|value| !value.is_null()) {
        return value.clone();
    }
    let mut inner = |schema: &Value, name: &str| example_within(document, schema, name, depth + 1, left);
    if let Some(first) = ["allOf", "anyOf", "oneOf"].iter().find_map(|choice| schema[choice].get(0)) {
        return inner(first, name);
    }
    match (schema["type"].as_str().or(schema["type"][0].as_str()), schema["format"].as_str().unwrap_or(name)) {
        (Some("integer" | "number"), _) => json!(schema["minimum"].as_f64().unwrap_or(1.0).max(1.0).ceil() as i64),
        (Some("boolean"), _) => json!(true),
        (Some("array"), _) => json!([inner(&schema["items"], name)]),
        (Some("string"), "email") => json!("zoe.oneill@example.com"),
        (Some("string"), "date") => json!("2030-01-15"),
        (Some("string"), "date-time") => json!("2030-01-15T09:30:00Z"),
        (Some("string"), "uuid") => json!("00000000-0000-4000-8000-000000000001"),
        (Some("string"), _) => json!(TEXT),
        _ => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required
                .map(|name| (name.to_owned(), inner(&schema["properties"][name], name)))
                .collect::<serde_json::Map<_, _>>()
                .into()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_has_what_its_schema_requires_even_if_that_refers_to_itself() {
        let document = json!({"note": {"required": ["title", "kind", "parent"], "properties": {
            "title": {"type": "string"}, "kind": {"enum": ["idea"]}, "extra": {"type": "string"}, "parent": {"$ref": "#/note"},
        }}});
        let body = example(&document, &json!({"$ref": "#/note"}), "");
        assert_eq!(
            (&body["title"], &body["parent"]["kind"], body.get("extra")),
            (&json!("Zoë O'Neill"), &json!("idea"), None)
        );
    }

    #[test]
    fn a_schema_that_is_recursive_and_wide_gives_a_small_body() {
        let names: Vec<_> = (0..40).map(|number| format!("part{number}")).collect();
        let fields: Value = names.iter().map(|name| (name, json!({"$ref": "#"}))).collect();
        let schema = json!({"required": names, "properties": fields});
        let body = example(&schema, &schema, "");
        assert!(body["part0"]["part0"].is_object() && body.to_string().len() < 1 << 20);
    }

    #[test]
    fn fuzzed_openapi_schemas() {
        let seeds = reflexion_fuzz::seeds("schemas");
        reflexion_fuzz::bytes("openapi_schemas", 200, &seeds, |input| {
            let schema: Value = serde_json::from_slice(input).unwrap_or_default();
            let body = example(&schema, &schema, "");
            names_something(&body).to_string() + &body.to_string().matches(['{', '[']).take(20).collect::<String>()
        });
    }
}
