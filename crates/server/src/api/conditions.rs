//! What the API demands of a request, where its types cannot say it.

use serde_json::{Value, json};

use super::gate::LARGEST_BATCH;

pub(super) fn add(document: &mut Value) {
    let schemas = &mut document["components"]["schemas"];
    let needs = |field: &str, kind: &str| json!({"required": [field], "properties": {field: {"type": kind}}});
    schemas["Step"]["anyOf"] = json!([needs("output", "string"), needs("action", "object")]);
    schemas["Action"]["properties"]["tool"]["pattern"] = r"[^\s\u0085]".into();
    let batch = &mut schemas["Steps"]["oneOf"][1];
    (batch["minItems"], batch["maxItems"]) = (1.into(), LARGEST_BATCH.into());

    let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    let operations = paths.filter_map(Value::as_object_mut).flat_map(|path| path.values_mut());
    for parameter in operations.filter_map(|operation| operation.get_mut("parameters")?.as_array_mut()).flatten() {
        if parameter["in"] == "query" {
            parameter["allowEmptyValue"] = true.into();
        } else if parameter["name"] == "Idempotency-Key" {
            parameter["schema"] = json!({"type": "string", "pattern": r"^[!-~]([\t -~]{0,253}[!-~])?$"});
        }
    }
}
