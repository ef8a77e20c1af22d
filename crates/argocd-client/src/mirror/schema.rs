//! The layout of a manifest: its OpenAPI schema, and where in it each type occurs.

use std::collections::BTreeMap;

use prost_reflect::MessageDescriptor;
use serde_json::{Map, Value as Json, json};

use super::descriptor::{Field, Form, description, fields};

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Described,
    Bare,
}

/// Nothing is required: Argo CD is the judge of what it accepts.
pub fn of(message: &MessageDescriptor, detail: Detail) -> Json {
    describe(item(&Form::of_message(message.clone()), detail), description(message), detail)
}

fn properties(message: &MessageDescriptor, detail: Detail) -> Map<String, Json> {
    let mut all = Map::new();
    for field in fields(message) {
        match field.form() {
            Form::Object(inner) if field.inline => all.extend(properties(&inner, detail)),
            _ => all.extend([(field.key.into(), property(&field, detail))]),
        }
    }
    all
}

fn property(field: &Field, detail: Detail) -> Json {
    // Every generator repeats the set's template. Describing each copy would outgrow what etcd stores.
    let is_copy = matches!(field.id(), (parent, "template") if parent != "ApplicationSetSpec");
    let item = item(&field.form(), if is_copy { Detail::Bare } else { detail });
    let schema = if field.descriptor.is_map() {
        holder("object", "additionalProperties", item)
    } else if field.descriptor.is_list() {
        holder("array", "items", item)
    } else {
        item
    };
    describe(schema, field.description, detail)
}

fn item(form: &Form, detail: Detail) -> Json {
    match form {
        Form::Bool => json!({"type": "boolean"}),
        Form::Int32 => json!({"type": "integer", "format": "int32"}),
        Form::Int64 => json!({"type": "integer", "format": "int64"}),
        Form::Text => json!({"type": "string"}),
        Form::Base64 => json!({"type": "string", "format": "byte"}),
        Form::Time(_) => json!({"type": "string", "format": "date-time"}),
        Form::IntOrString(_) => {
            json!({"anyOf": [{"type": "integer"}, {"type": "string"}], "x-kubernetes-int-or-string": true})
        }
        Form::Raw(_) => json!({"x-kubernetes-preserve-unknown-fields": true}),
        Form::Object(message) => holder("object", "properties", properties(message, detail).into()),
    }
}

/// Takes `content` by value, where `json!` would copy the whole subtree at every level.
fn holder(kind: &str, key: &str, content: Json) -> Json {
    Json::from_iter([("type", kind.into()), (key, content)])
}

fn describe(mut schema: Json, text: &str, detail: Detail) -> Json {
    if let Some(schema) = schema.as_object_mut().filter(|_| detail == Detail::Described && !text.is_empty()) {
        schema.insert("description".into(), text.into());
    }
    schema
}

type Paths = Vec<Vec<String>>;

pub fn paths(from: &MessageDescriptor, to: &MessageDescriptor) -> Paths {
    paths_once(from, &mut BTreeMap::from([(to.full_name().to_owned(), vec![Vec::new()])]))
}

/// Walks each message once, since every generator of an ApplicationSet holds a whole Application again.
fn paths_once(from: &MessageDescriptor, known: &mut BTreeMap<String, Paths>) -> Paths {
    if let Some(found) = known.get(from.full_name()) {
        return found.clone();
    }
    let mut found = Vec::new();
    for field in fields(from).filter(|field| !field.descriptor.is_map()) {
        for mut path in field.descriptor.kind().as_message().map(|inner| paths_once(inner, known)).unwrap_or_default() {
            if !field.inline {
                path.insert(0, field.key.into());
            }
            found.push(path);
        }
    }
    known.insert(from.full_name().to_owned(), found.clone());
    found
}

pub fn has_path(message: &MessageDescriptor, path: &[&str]) -> bool {
    let Some((key, rest)) = path.split_first() else { return true };
    fields(message).any(|field| match field.form() {
        Form::Object(inner) if field.inline => has_path(&inner, path),
        _ if field.key != *key => false,
        _ if field.descriptor.is_map() => true,
        Form::Object(inner) => has_path(&inner, rest),
        Form::Raw(_) => true,
        _ => rest.is_empty(),
    })
}
