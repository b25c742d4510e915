//! Changes one value of a JSON text, and leaves it JSON.

use fastrand::Rng;
use serde_json::{Value, json};

/// `None` if the input is no JSON object or list.
pub fn mutated(rng: &mut Rng, input: &[u8], other: &[u8]) -> Option<Vec<u8>> {
    let mut document: Value =
        serde_json::from_slice(input).ok().filter(|it: &Value| it.is_object() || it.is_array())?;
    let mut donor: Value = serde_json::from_slice(other).unwrap_or_default();
    let graft = somewhere(rng, &mut donor).take();
    let value = somewhere(rng, &mut document);
    match (rng.usize(..8), &mut *value) {
        (0, _) => *value = graft,
        (1, _) => {
            let odd = json!([null, true, 0, -1, 0.5, 1e308, u64::MAX, i64::MIN, "", [], {}, [null], {"$ref": "#"}]);
            *value = rng.choice(odd.as_array()?)?.clone();
        }
        (_, Value::String(text)) => {
            let mut bytes = std::mem::take(text).into_bytes();
            crate::mutate::change(rng, &mut bytes, graft.as_str().map_or(other, str::as_bytes));
            *text = String::from_utf8_lossy(&bytes).into_owned();
        }
        (2..5, Value::Object(fields)) => drop(fields.remove(&rng.choice(fields.keys())?.clone())),
        (_, Value::Object(fields)) => fields.extend(graft.as_object()?.clone()),
        (2..5, Value::Array(items)) => items.push(graft),
        (_, Value::Array(items)) => items.extend(items.clone()),
        (_, Value::Number(_)) => *value = rng.choice([0, 1, 2, 3, 1 << 16, 1 << 31, 1 << 62, u64::MAX])?.into(),
        _ => *value = json!([value.take()]),
    }
    serde_json::to_vec(&document).ok()
}

/// Mostly a leaf.
fn somewhere<'a>(rng: &mut Rng, value: &'a mut Value) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
    if count == 0 || rng.usize(..8) == 0 {
        return value;
    }
    let index = rng.usize(..count);
    let inner = match value {
        Value::Object(fields) => fields.values_mut().nth(index),
        list => list.get_mut(index),
    };
    somewhere(rng, inner.expect("the index is in range"))
}
