//! Makes manifests from a schema. It needs nothing else in this folder, so any test can include it by `#[path]`.

use base64::{Engine, engine::general_purpose::STANDARD};
use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};

/// A manifest that sets every field of `schema`, none to a zero value. Strings and numbers are random, so a value that
/// arrives under another name shows. Every boolean is true, and every list and map has one item.
pub fn filled(schema: &Value, rng: &mut Rng) -> Value {
    if let Some(properties) = schema["properties"].as_object() {
        return properties.iter().map(|(key, schema)| (key.clone(), filled(schema, rng))).collect();
    }
    match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("object"), _) => json!({word(rng): filled(&schema["additionalProperties"], rng)}),
        (Some("array"), _) => json!([filled(&schema["items"], rng)]),
        (Some("boolean"), _) => json!(true),
        (Some("integer"), _) => json!(rng.i32(1..)),
        (Some("string"), Some("byte")) => json!(STANDARD.encode(word(rng))),
        (Some("string"), Some("date-time")) => json!(Timestamp::from_second(rng.i64(0..4_000_000_000)).unwrap()),
        (Some("string"), _) => json!(word(rng)),
        _ if schema["x-kubernetes-int-or-string"] == true && rng.bool() => json!(rng.i32(1..)),
        _ if schema["x-kubernetes-int-or-string"] == true => json!(word(rng)),
        _ => json!({word(rng): [rng.i32(..), word(rng), {"nested": false}]}),
    }
}

fn word(rng: &mut Rng) -> String {
    (0..10).map(|_| rng.lowercase()).collect()
}
