//! From a manifest to a message.

use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::Timestamp;
use prost_reflect::{DynamicMessage, MapKey, MessageDescriptor, Value};
use serde_json::Value as Json;

use super::{
    Error,
    descriptor::{Field, Form, HOLDS_STRING, fields},
    path::Path,
};

/// How deep free-form content may nest. serde_json stops at 128 levels, and the object around it needs some of them.
pub const MAX_DEPTH: usize = 64;

pub fn message(descriptor: MessageDescriptor, json: &Json, path: &Path) -> Result<DynamicMessage, Error> {
    if !json.is_object() && !json.is_null() {
        return Err(mismatch(path, "an object"));
    }
    let mut message = DynamicMessage::new(descriptor.clone());
    for field in fields(&descriptor) {
        if let Some(json) = declared(&field, json) {
            message.set_field(&field.descriptor, value(&field, json, &field.path(path))?);
        }
    }
    Ok(message)
}

/// The part of `parent` that sets `field`. An inline message is set by any of its own keys.
fn declared<'j>(field: &Field, parent: &'j Json) -> Option<&'j Json> {
    if field.inline
        && let Form::Object(inner) = field.form()
    {
        return fields(&inner).any(|field| declared(&field, parent).is_some()).then_some(parent);
    }
    parent.get(field.key).filter(|json| !json.is_null())
}

fn value(field: &Field, json: &Json, path: &Path) -> Result<Value, Error> {
    let form = field.form();
    let counts = |json: &Json| !json.is_null() || matches!(form, Form::Raw(_));
    if field.descriptor.is_map() {
        let entries = json.as_object().ok_or_else(|| mismatch(path, "an object"))?;
        let entries = entries.iter().filter(|(_, json)| counts(json));
        entries
            .map(|(key, json)| Ok((MapKey::String(key.clone()), item(&form, json, &Path::Key(path, key))?)))
            .collect::<Result<_, _>>()
            .map(Value::Map)
    } else if field.descriptor.is_list() {
        let items = json.as_array().ok_or_else(|| mismatch(path, "a list"))?;
        let items = items.iter().enumerate().filter(|(_, json)| counts(json));
        items
            .map(|(index, json)| item(&form, json, &Path::Index(path, index)))
            .collect::<Result<_, _>>()
            .map(Value::List)
    } else {
        item(&form, json, path)
    }
}

fn item(form: &Form, json: &Json, path: &Path) -> Result<Value, Error> {
    let (value, expected) = match form {
        Form::Object(descriptor) => return message(descriptor.clone(), json, path).map(Value::Message),
        Form::Raw(descriptor) => return raw(descriptor, json, path),
        Form::Bool => (json.as_bool().map(Value::Bool), "true or false"),
        Form::Int32 => (int32(json), "a 32-bit integer"),
        Form::Int64 => (integer(json).map(Value::I64), "a 64-bit integer"),
        Form::Text => (json.as_str().map(|text| Value::String(text.into())), "a string"),
        Form::Base64 => (bytes(json), "a base64 string"),
        Form::Time(descriptor) => (time(descriptor, json), "an RFC 3339 time"),
        Form::IntOrString(descriptor) => (int_or_string(descriptor, json), "a 32-bit integer or a string"),
    };
    value.ok_or_else(|| mismatch(path, expected))
}

/// Accepts `3.0` too, as Kubernetes does: Composition functions pass every number as a float.
fn integer(json: &Json) -> Option<i64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < i64::MAX as f64;
    json.as_i64().or_else(|| json.as_f64().filter(is_whole).map(|number| number as i64))
}

fn int32(json: &Json) -> Option<Value> {
    integer(json)?.try_into().ok().map(Value::I32)
}

/// Skips line breaks, which `base64` puts in by default and Kubernetes accepts.
fn bytes(json: &Json) -> Option<Value> {
    let text: String = json.as_str()?.split_ascii_whitespace().collect();
    Some(Value::Bytes(STANDARD.decode(text).ok()?.into()))
}

fn time(descriptor: &MessageDescriptor, json: &Json) -> Option<Value> {
    let time: Timestamp = json.as_str()?.parse().ok()?;
    Some(wrap(descriptor, [("seconds", Value::I64(time.as_second()))]))
}

fn int_or_string(descriptor: &MessageDescriptor, json: &Json) -> Option<Value> {
    Some(match json {
        Json::String(text) => {
            wrap(descriptor, [("type", Value::I64(HOLDS_STRING)), ("strVal", Value::String(text.clone()))])
        }
        _ => wrap(descriptor, [("intVal", int32(json)?)]),
    })
}

fn raw(descriptor: &MessageDescriptor, json: &Json, path: &Path) -> Result<Value, Error> {
    if is_deeper(json, MAX_DEPTH) {
        return Err(Error::TooDeep { path: path.to_string() });
    }
    Ok(wrap(descriptor, [("raw", Value::Bytes(json.to_string().into()))]))
}

fn is_deeper(json: &Json, levels: usize) -> bool {
    match json {
        Json::Array(items) => levels == 0 || items.iter().any(|item| is_deeper(item, levels - 1)),
        Json::Object(entries) => levels == 0 || entries.values().any(|entry| is_deeper(entry, levels - 1)),
        _ => false,
    }
}

fn wrap<const N: usize>(descriptor: &MessageDescriptor, values: [(&str, Value); N]) -> Value {
    let mut message = DynamicMessage::new(descriptor.clone());
    for (name, value) in values {
        message.set_field_by_name(name, value);
    }
    Value::Message(message)
}

fn mismatch(path: &Path, expected: &'static str) -> Error {
    Error::Mismatch { path: path.to_string(), expected }
}
