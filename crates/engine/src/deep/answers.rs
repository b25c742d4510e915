//! Reads a model's answer out of the thoughts, fences and remarks around it.

use std::str::FromStr;

use serde_json::{Deserializer, Value};

const MOST_BRACES: usize = 32;
const LONGEST_TEXT: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// Read as the list under `key`, of objects that have the text `named_by`.
    List { key: &'static str, named_by: &'static str },
    /// Read as an object whose `refuted` is true or false.
    Ruling,
}

pub(super) fn text_of(value: &Value) -> Option<String> {
    Some(value.as_str()?.trim().chars().take(LONGEST_TEXT).collect::<String>()).filter(|text| !text.is_empty())
}

pub(super) fn word_of<T: FromStr>(value: &Value) -> Option<T> {
    value.as_str()?.trim().to_lowercase().parse().ok()
}

/// The value that `text` begins with, and what follows it.
fn first_value(text: &str) -> Option<(Value, &str)> {
    let mut values = Deserializer::from_str(text).into_iter();
    Some((values.next()?.ok()?, &text[values.byte_offset()..]))
}

fn without_thoughts(answer: &str) -> &str {
    match answer.split_once("</think>") {
        _ if answer.trim_start().starts_with('{') => answer,
        Some((_, rest)) => rest,
        None if answer.trim_start().starts_with("<think>") => "",
        None => answer,
    }
}

impl Shape {
    pub fn name(self) -> &'static str {
        if let Self::List { key, .. } = self { key } else { "ruling" }
    }

    pub fn read(self, answer: &str) -> Result<Value, String> {
        let answer = without_thoughts(answer);
        let values = answer.match_indices(['{', '[']).take(MOST_BRACES);
        let mut values = values.filter_map(|(at, _)| Some((at, first_value(&answer[at..])?.0)));
        // Only a list that stands alone counts, or any `[]` in broken JSON would read as "nothing found".
        let is_alone = |at: usize| matches!(answer[..at].trim(), "" | "```" | "```json");
        let found =
            values.find_map(|(at, value)| self.fitted(Some(value).filter(|it| it.is_object() || is_alone(at))?));
        found.ok_or_else(|| match self {
            Self::List { key, named_by } => {
                format!("the model's reply held no JSON with a list of `{key}`, each with its `{named_by}`")
            }
            Self::Ruling => "the model's reply held no JSON with `refuted` as true or false".to_owned(),
        })
    }

    fn fitted(self, mut value: Value) -> Option<Value> {
        let Self::List { key, named_by } = self else {
            let refuted = value.get_mut("refuted")?;
            *refuted = refuted.as_bool().or_else(|| word_of(refuted))?.into();
            return Some(value);
        };
        let list = match if value.is_array() { value } else { value.get_mut(key)?.take() } {
            // A tool's argument sometimes comes encoded twice.
            Value::String(text) => serde_json::from_str(&text).ok()?,
            list => list,
        };
        let items = list.as_array()?;
        (items.is_empty() || items.iter().any(|item| text_of(&item[named_by]).is_some())).then_some(list)
    }

    /// The items that were whole when the answer was cut off, if there are any.
    pub fn salvage(self, start: &str) -> Option<Value> {
        let Self::List { key, .. } = self else { return self.read(start).ok() };
        let (_, rest) = without_thoughts(start).split_once(&format!("\"{key}\""))?;
        let (mut items, mut rest) = (Vec::new(), rest.trim_start().strip_prefix(':')?.trim_start().strip_prefix('[')?);
        while let Some((item, after)) = first_value(rest) {
            items.push(item);
            rest = after.trim_start().trim_start_matches(',');
        }
        if items.is_empty() { None } else { self.fitted(items.into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_model_answers() {
        reflexion_fuzz::text("model_answers", 500, &reflexion_fuzz::seeds("answers"), |answer| {
            let shapes = [Shape::List { key: "claims", named_by: "title" }, Shape::Ruling];
            format!("{:?}", shapes.map(|shape| (shape.read(answer).is_ok(), shape.salvage(answer).is_some())))
        });
    }
}
