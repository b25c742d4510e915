//! The inputs that a JSON schema describes: of an OpenAPI operation, or of a tool.

use reflexion_mcp::{flatten, sample, type_of};
use serde_json::Value;

use super::endpoint::{Body, Endpoint};
use super::field::{Field, Kind, Slot};
use crate::discover::openapi::Operation;
use crate::site::Site;

const MAX_DEPTH: usize = 4;
/// Bounds a schema that is both recursive and wide.
const MAX_OBJECTS: usize = 500;

fn field(root: &Value, schema: &Value, name: &str, slot: Slot, is_required: bool) -> Option<Field> {
    let inner = flatten(schema, root);
    let kind = match (type_of(&inner), inner["format"].as_str()) {
        ("boolean", _) if matches!(slot, Slot::Json(_)) => return None,
        ("boolean", _) => Some(Kind::Flag),
        ("integer" | "number", _) => Some(Kind::Number),
        _ if inner["enum"].is_array() || !inner["const"].is_null() => Some(Kind::Choice),
        (_, Some("email")) => Some(Kind::Email),
        (_, Some("uri" | "url")) => Some(Kind::Url),
        (_, Some("date" | "date-time")) => Some(Kind::Date),
        (_, Some("password")) => Some(Kind::Password),
        (_, Some("binary")) => Some(Kind::File),
        _ if inner["contentMediaType"] == "application/octet-stream" => Some(Kind::File),
        _ => None,
    };
    let value = match reflexion_mcp::sample_field(name, schema, root, "http://reflexion.invalid/") {
        Value::String(text) => text,
        Value::Object(_) | Value::Array(_) | Value::Null => String::new(),
        other => other.to_string(),
    };
    let mut field = Field::declared(name, slot, &value, kind);
    if matches!(field.slot, Slot::Path(_))
        && (field.is_made_up || name.to_lowercase().ends_with("id"))
        && kind.is_none()
    {
        "1".clone_into(&mut field.value);
    }
    field.is_made_up = true;
    Some(if is_required { field } else { field.optional() })
}

/// Every string and number that the schema has a place for, required or not.
pub(super) fn json_fields(root: &Value, schema: &Value, keys: &[String], is_required: bool) -> Vec<Field> {
    fields_within(root, schema, keys, is_required, MAX_OBJECTS)
}

/// The objects that `room` allows are shared out evenly, so that the deep fields are left out, and not the late ones.
fn fields_within(root: &Value, schema: &Value, keys: &[String], is_required: bool, room: usize) -> Vec<Field> {
    let inner = flatten(schema, root);
    let below = |key: &str| [keys, &[key.to_owned()]].concat();
    match inner["properties"].as_object() {
        _ if keys.len() > MAX_DEPTH => Vec::new(),
        Some(_) if room == 0 => Vec::new(),
        Some(properties) => {
            let holds_more = |schema: &&Value| matches!(type_of(&flatten(schema, root)), "object" | "array");
            let share = (room - 1) / properties.values().filter(holds_more).count().max(1);
            let requires =
                |key: &String| inner["required"].as_array().is_some_and(|all| all.iter().any(|it| it == key));
            let each = |(key, schema)| {
                fields_within(root, schema, &below(String::as_str(key)), is_required && requires(key), share)
            };
            properties.iter().flat_map(each).collect()
        }
        None if inner["items"].is_object() => fields_within(root, &inner["items"], &below("0"), is_required, room),
        None if keys.is_empty() || inner["type"] == "object" => Vec::new(),
        None => {
            let name = keys.iter().filter(|key| *key != "0").cloned().collect::<Vec<_>>().join(".");
            field(root, schema, &name, Slot::Json(keys.to_vec()), is_required).into_iter().collect()
        }
    }
}

pub fn of_operation(site: &Site, root: &Value, operation: &Operation) -> Endpoint {
    let (method, shape) = operation.name.split_once(' ').unwrap_or_default();
    let mut parts: Vec<_> = operation.path.split('/').map(str::to_owned).collect();
    let mut fields = Vec::new();
    for parameter in &operation.parameters {
        let (name, schema) =
            (parameter["name"].as_str().unwrap_or_default(), parameter.get("schema").unwrap_or(parameter));
        let place = parts.iter().position(|part| part.contains(&format!("{{{name}}}")));
        match (parameter["in"].as_str(), place) {
            (Some("query"), _) => fields.extend(field(root, schema, name, Slot::Query, parameter["required"] == true)),
            (Some("path"), Some(index)) => {
                let Some(field) = field(root, schema, name, Slot::Path(index), true) else { continue };
                parts[index] = field.value.clone();
                fields.push(field);
            }
            _ => {}
        }
    }
    let content = operation.content.as_object().into_iter().flatten();
    let body = match content.min_by_key(|(mime, _)| !mime.contains("json")) {
        Some((mime, content)) if mime.contains("json") => {
            fields.extend(json_fields(root, &content["schema"], &[], true));
            Body::Json(sample(&content["schema"], root))
        }
        Some((mime, content)) if mime.contains("form") => {
            let flat = json_fields(root, &content["schema"], &[], true).into_iter();
            fields.extend(flat.map(|field| Field { slot: Slot::Body, ..field }));
            if mime.contains("multipart") { Body::Multipart } else { Body::Form }
        }
        _ => Body::None,
    };
    Endpoint {
        method: method.to_owned(),
        path: site.url(&parts.join("/")).path().to_owned(),
        shape: shape.to_owned(),
        body,
        fields,
        is_made_up: true,
        ..Endpoint::default()
    }
}
