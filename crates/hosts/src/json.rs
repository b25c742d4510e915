//! JSON as JavaScript writes it.

use reflexion_core::without_lone_surrogates;
use serde_json::Value;

/// A host that cuts a text short can leave half an emoji, which is valid JSON but no Rust string.
pub(crate) fn parse(text: &str) -> serde_json::Result<Value> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
}
