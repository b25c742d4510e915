//! What an app may send, mutated: its markup and its schemas.

use serde_json::{Value, json};
use url::Url;

use super::forms;
use super::schema::json_fields;
use crate::site::http::{Ask, Fetched};
use crate::site::{html, markup};

#[test]
fn markup() {
    let url = Url::parse("http://127.0.0.1/notes/7?tab=all").unwrap();
    reflexion_fuzz::text("markup", 100, &reflexion_fuzz::seeds("markup"), |body| {
        let unanswered = Fetched::unanswered(Ask::get(url.clone()), Vec::new());
        let fetched = Fetched { mime: "text/html".into(), body: body.into(), ..unanswered };
        let (view, login) = (markup::read(&fetched).view, markup::login_form(&fetched));
        let forms = forms::read(&html::parse(body), &url);
        let fields = forms.iter().map(|form| form.fields.len()).sum();
        let counts = [view.links.len(), view.suspects.len(), forms.len(), fields, login.iter().len()];
        counts.map(|count| "x".repeat(count.min(12))).join(" ")
    });
}

#[test]
fn input_schemas() {
    reflexion_fuzz::bytes("input_schemas", 100, &reflexion_fuzz::seeds("schemas"), |input| {
        let schema: Value = serde_json::from_slice(input).unwrap_or_default();
        "x".repeat(json_fields(&schema, &schema, &[], true).len().min(30))
    });
}

#[test]
fn a_schema_that_is_recursive_and_wide_keeps_its_upper_fields() {
    let mut fields: Value = (0..40).map(|number| (format!("part{number}"), json!({"$ref": "#"}))).collect();
    fields["title"] = json!({"type": "string"});
    let schema = json!({"properties": fields});
    let names: Vec<_> = json_fields(&schema, &schema, &[], true).into_iter().map(|field| field.name).collect();
    assert_eq!((names.len(), names.contains(&"title".to_owned())), (41, true));
}
