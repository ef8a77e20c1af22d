//! What holds for every field of every message in `proto/types`.

use std::{collections::BTreeMap, fs};

use argocd_client::mirror::{DynamicMessage, Shape, diff, merge, to_json};
use fastrand::Rng;
use prost::Message;
use prost_reflect::ReflectMessage;
use serde_json::{Value, json};

use crate::{filler::filled, received, sent};

/// Every message that is an object in a manifest, with its schema. Read from the sources, so a new one is not missed.
pub fn shapes() -> Vec<(Shape, Value)> {
    let mut names = Vec::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../proto/types")).unwrap() {
        let source = fs::read_to_string(file.unwrap().path()).unwrap();
        let declared = |word| source.lines().filter_map(move |line| line.strip_prefix(word)?.split([' ', ';']).next());
        let package = declared("package ").next().unwrap();
        names.extend(declared("message ").map(|message| format!("{package}.{message}")));
    }
    assert!(names.len() > 100);
    names.sort();
    let shapes = names.into_iter().map(|name| Shape::named(name.leak()));
    shapes.map(|shape| (shape, shape.bare_schema().unwrap())).filter(|(_, schema)| schema["type"] == "object").collect()
}

#[test]
fn a_full_manifest_crosses_the_wire_unchanged() {
    let mut rng = Rng::with_seed(1);
    for (shape, schema) in shapes() {
        let manifest = filled(&schema, &mut rng);
        let message = sent(shape, &manifest);
        assert_eq!(message.fields().count(), message.descriptor().fields().len(), "{shape:?}");
        assert_eq!(to_json(&message), manifest, "{shape:?}");
    }
}

#[test]
fn removing_any_field_is_drift_under_its_own_key() {
    let mut rng = Rng::with_seed(2);
    for (shape, schema) in shapes() {
        let manifest = filled(&schema, &mut rng);
        let live = sent(shape, &manifest);
        for key in manifest.as_object().unwrap().keys() {
            let mut wanted = manifest.clone();
            wanted[key] = Value::Null;
            let paths = diff(&shape.from_json(&wanted).unwrap(), &live);
            let is_own = |path: &String| path.split('.').next() == Some(key);
            assert!(!paths.is_empty() && paths.iter().all(is_own), "{shape:?} without {key}: {paths:?}");
        }
    }
}

#[test]
fn editing_any_value_is_drift_at_its_own_path_and_merges_without_losing_unknown_fields() {
    let mut rng = Rng::with_seed(3);
    for (shape, schema) in shapes() {
        let manifest = filled(&schema, &mut rng);
        let mut live = sent(shape, &manifest);
        mark(&mut live, &mut 0);
        let before = marks(&mut live);

        // The values deep in one message are near the top of another, so a sample of them is enough.
        let (mut chosen, deep): (Vec<_>, Vec<_>) =
            leaves(&schema, &manifest, "", "").into_iter().partition(|leaf| leaf.pointer.matches('/').count() <= 2);
        chosen.extend(rng.choose_multiple(deep, 2));

        for Leaf { path, pointer, schema } in chosen {
            let mut wanted = manifest.clone();
            let value = wanted.pointer_mut(&pointer).unwrap();
            *value = if value.is_boolean() { json!(false) } else { filled(schema, &mut rng) };
            let wanted = shape.from_json(&wanted).unwrap();
            assert_eq!(diff(&wanted, &live), [path.as_str()], "{shape:?}");

            let mut merged = live.clone();
            merge(&wanted, &mut merged);
            assert_eq!(diff(&wanted, &merged), [""; 0], "{shape:?} at {path}");

            // An edit to a list item may make it another item, which then starts with no unknown fields.
            let after = marks(&mut merged);
            let edited_item = path.rfind(']').map(|end| &path[..=end]);
            for (place, mark) in &before {
                let may_be_new = edited_item.is_some_and(|item| place.starts_with(item));
                assert!(after.get(place).map_or(may_be_new, |kept| kept == mark), "{shape:?} at {path}: {place}");
            }
        }
    }
}

#[test]
fn any_two_ragged_manifests_merge_and_read_back_without_drift() {
    let mut rng = Rng::with_seed(4);
    for (shape, schema) in shapes() {
        let full = filled(&schema, &mut rng);
        for _ in 0..10 {
            let [wanted, mut live] = [(); 2].map(|()| sent(shape, &ragged(&full, &mut rng)));
            assert_eq!(diff(&sent(shape, &to_json(&live)), &live), [""; 0], "{shape:?}");
            assert_eq!(diff(&wanted, &live), diff(&live, &wanted), "{shape:?}");
            merge(&wanted, &mut live);
            assert_eq!(diff(&wanted, &received(shape, &live)), [""; 0], "{shape:?}");
        }
    }
}

/// A copy with parts missing, null, zero, empty or repeated.
fn ragged(value: &Value, rng: &mut Rng) -> Value {
    match (value, rng.u8(..6)) {
        (_, 0) => Value::Null,
        (Value::Bool(_), 1 | 2) => json!(false),
        (Value::Number(_), 1 | 2) => json!(0),
        (Value::String(text), 1 | 2) if text.parse::<jiff::Timestamp>().is_err() => json!(""),
        (Value::Object(_), 1) => json!({}),
        (Value::Object(entries), _) => entries.iter().map(|(key, value)| (key.clone(), ragged(value, rng))).collect(),
        (Value::Array(items), _) => items.iter().cycle().take(rng.usize(..3)).map(|item| ragged(item, rng)).collect(),
        _ => value.clone(),
    }
}

/// A value that `diff` names whole.
struct Leaf<'a> {
    path: String,
    pointer: String,
    schema: &'a Value,
}

fn leaves<'a>(schema: &'a Value, value: &Value, path: &str, pointer: &str) -> Vec<Leaf<'a>> {
    if schema["type"] == "object" {
        let below = |(key, value): (&String, &Value)| {
            let schema = schema.get("additionalProperties").unwrap_or(&schema["properties"][key]);
            leaves(schema, value, &dotted(path, key), &format!("{pointer}/{key}"))
        };
        value.as_object().unwrap().iter().flat_map(below).collect()
    } else if schema["items"]["type"] == "object" {
        leaves(&schema["items"], &value[0], &format!("{path}[0]"), &format!("{pointer}/0"))
    } else {
        vec![Leaf { path: path.into(), pointer: pointer.into(), schema }]
    }
}

fn dotted(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

/// Gives each object in the message an unknown field with a value of its own.
pub fn mark(message: &mut DynamicMessage, count: &mut u32) {
    visit(message, "", &mut |message, _| {
        *count += 1;
        let mut field = Vec::new();
        prost::encoding::uint32::encode(9999, count, &mut field);
        message.merge(field.as_slice()).unwrap();
    });
}

/// The unknown field of each object that has one, by path.
pub fn marks(message: &mut DynamicMessage) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    visit(message, "", &mut |message, path| {
        found.extend(message.unknown_fields().map(|field| (path.to_owned(), field.to_string())));
    });
    found
}

fn visit(message: &mut DynamicMessage, path: &str, action: &mut impl FnMut(&mut DynamicMessage, &str)) {
    use prost_reflect::Value::{List, Map, Message};

    if matches!(message.descriptor().name(), "Time" | "IntOrString" | "JSON" | "RawExtension") {
        return;
    }
    action(message, path);
    for (field, value) in message.fields_mut() {
        let path = dotted(path, field.name());
        let children: Vec<_> = match value {
            List(items) => items.iter_mut().enumerate().map(|(at, item)| (format!("{path}[{at}]"), item)).collect(),
            Map(map) => map.iter_mut().map(|(key, item)| (dotted(&path, key.as_str().unwrap()), item)).collect(),
            _ => vec![(path, value)],
        };
        for (path, child) in children {
            if let Message(child) = child {
                visit(child, &path, action);
            }
        }
    }
}
