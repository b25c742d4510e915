use reflexion_mcp::sample;
use serde_json::{Value, json};

fn is_valid(schema: &Value, value: &Value) -> bool {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    compiler.add_resource("urn:sample", schema.clone()).unwrap();
    let index = compiler.compile("urn:sample", &mut schemas).unwrap();
    schemas.validate(value, index).is_ok()
}

#[test]
fn a_sample_fits_its_schema() {
    let formats = ["date", "date-time", "time", "duration", "email", "uuid", "uri", "hostname", "ipv4", "ipv6"];
    let others = [
        json!({"type": "integer", "exclusiveMinimum": 10, "multipleOf": 5}),
        json!({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}),
        json!({"type": "integer", "maximum": -3, "default": "none"}),
        json!({"type": "string", "minLength": 20}),
        json!({"type": ["null", "string"], "maxLength": 2}),
        json!({"type": "string", "pattern": "^[A-Z]{3}-\\d+$", "minLength": 8}),
        json!({"enum": ["a", "b"], "default": "c"}),
        json!({"type": "array", "items": {"type": "integer"}, "minItems": 3, "uniqueItems": true}),
        json!({"prefixItems": [{"const": 4}, {"type": "boolean"}], "minItems": 2}),
        json!({"allOf": [{"required": ["a"], "properties": {"a": {"minimum": 7}}}, {"required": ["b"]}]}),
        json!({"$ref": "#/$defs/n", "$defs": {"n": {"type": "object", "required": ["next", "all"], "properties": {
            "next": {"anyOf": [{"$ref": "#/$defs/n"}, {"type": "null"}]},
            "all": {"type": "array", "items": {"$ref": "#/$defs/n"}}}}}}),
    ];
    for schema in formats.map(|format| json!({"type": "string", "format": format})).into_iter().chain(others) {
        let value = sample(&schema, &schema);
        assert!(is_valid(&schema, &value), "{value} for {schema}");
    }
}

#[test]
fn names_and_defaults_are_hints_but_an_address_is_never_taken() {
    let schema = json!({"required": ["startDate", "size"], "properties": {
        "size": {"default": 3}, "note": {}, "data": {"type": "string", "default": "https://elsewhere.test/a"}}});
    let expected = json!({"startDate": "2025-01-15", "size": 3, "data": "http://reflexion.invalid/sample"});
    assert_eq!(sample(&schema, &schema), expected);
}

#[test]
fn a_schema_without_end_gives_a_small_value() {
    let own = json!({"$ref": "#"});
    let schema = json!({"allOf": [own, own], "required": ["a", "b", "c"], "additionalProperties": own});
    assert!(sample(&json!({"required": ["a"], "properties": {"a": own}}), &own).is_object());
    assert!(sample(&schema, &schema).to_string().len() < 100_000);
}

#[test]
fn long_texts_count_towards_the_bound() {
    let texts = json!({"minItems": 100, "items": {"minLength": 10_000}});
    let schema = json!({"minItems": 100, "items": texts});
    assert!(sample(&schema, &schema).to_string().len() < 300_000);
}
