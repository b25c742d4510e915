//! A model's folder: its configuration, its tokenizer and the table of its safetensors file.

use reflexion_encoder::{Classifier, Head};
use serde_json::{Map, Value, json};

use crate::folder::Folder;

/// A BERT of one layer and four dimensions, whose files are the fields of one object.
fn tiny_model() -> Value {
    let mut table = Map::new();
    let mut add = |name: String, shape: &[usize]| {
        let size = 4 * shape.iter().product::<usize>();
        table.insert(name, json!({"dtype": "F32", "shape": shape, "data_offsets": [0, size]}));
    };
    for (name, rows) in [("word", 8), ("position", 64), ("token_type", 2)] {
        add(format!("bert.embeddings.{name}_embeddings.weight"), &[rows, 4]);
    }
    let layer = "attention.self.query attention.self.key attention.self.value attention.output.dense \
        attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm";
    let others = ["bert.embeddings.LayerNorm", "bert.pooler.dense", "classifier"].map(str::to_owned);
    for name in layer.split(' ').map(|name| format!("bert.encoder.layer.0.{name}")).chain(others) {
        let shape = [if name == "classifier" { 2 } else { 4 }, 4];
        add(format!("{name}.weight"), if name.ends_with("Norm") { &shape[..1] } else { &shape });
        add(format!("{name}.bias"), &shape[..1]);
    }
    json!({"table": table, "text": "Pears, ripe pears!",
        "config": {"model_type": "bert", "hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 2,
            "num_hidden_layers": 1, "max_position_embeddings": 64, "vocab_size": 8, "type_vocab_size": 2,
            "layer_norm_eps": 1e-12, "id2label": {"0": "no", "1": "yes"}},
        "tokenizer": {"model": {"vocab": {"[PAD]": 0, "[UNK]": 1, "[CLS]": 2, "[SEP]": 3, "pear": 4, "##s": 5}}}})
}

#[test]
fn model_files() {
    let (folder, mut unigram) = (Folder::new(), tiny_model());
    unigram["tokenizer"]["model"]["vocab"] =
        json!([["[UNK]", 0], ["[CLS]", 0], ["[SEP]", 0], ["▁", -2], ["▁Pear", -1], ["s", -3]]);
    let numbers: Vec<_> = (0..256_u16).flat_map(|number| (f32::from(number % 7) / 7.0).to_le_bytes()).collect();
    let run = |model: &Value| {
        let table = model["table"].to_string();
        folder.write("model.safetensors", [&(table.len() as u64).to_le_bytes(), table.as_bytes(), &numbers].concat());
        folder.write("config.json", model["config"].to_string());
        folder.write("tokenizer.json", model["tokenizer"].to_string());
        let classifier = Classifier::load(folder.root(), Head::Sequence, 1)?;
        let text = model["text"].as_str().unwrap_or_default();
        let tokens = classifier.tokenize(text);
        assert!(tokens.iter().all(|token| text.get(token.word.clone()).is_some()), "a token cuts a character");
        let ids: Vec<_> = tokens.iter().map(|token| token.id).take(20).collect();
        classifier.classify_pairs(&[(ids.clone(), ids)])
    };
    run(&unigram).expect("the seed is a model that runs");
    reflexion_fuzz::bytes("model_files", 300, &[tiny_model().to_string(), unigram.to_string()], |input| {
        let Ok(model) = serde_json::from_slice(input) else { return String::new() };
        run(&model).map_or_else(|why| why.chars().rev().take(25).collect(), |_| "ran".to_owned())
    });
}
