//! From a message to a manifest.

use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::Timestamp;
use prost_reflect::{DynamicMessage, ReflectMessage, Value};
use serde_json::{Map, Value as Json, json};

use super::descriptor::{Field, Form, HOLDS_STRING, fields};

/// Go's zero time, the start of year 1, in Unix seconds.
const ZERO_TIME: i64 = -62_135_596_800;

/// The message as a manifest. Zero values are left out, unless their presence has a meaning.
pub fn to_json(message: &DynamicMessage) -> Json {
    let json = match Form::of_message(message.descriptor()) {
        Form::Time(_) => time(message),
        Form::IntOrString(_) => int_or_string(message),
        Form::Raw(_) => raw(message),
        _ => Some(Json::Object(object(message))),
    };
    json.unwrap_or_default()
}

fn object(message: &DynamicMessage) -> Map<String, Json> {
    let mut entries = Map::new();
    for field in fields(&message.descriptor()) {
        match field.get(message) {
            Some(Value::Message(inner)) if field.inline => {
                if field.presence {
                    // Such a message wraps one collection, so that an empty one can be told from none.
                    let empty = |field: &Field| if field.descriptor.is_map() { json!({}) } else { json!([]) };
                    entries.extend(fields(&inner.descriptor()).map(|field| (field.key.into(), empty(&field))));
                }
                entries.extend(object(inner));
            }
            value => entries.extend(shown(&field, value).map(|json| (field.key.into(), json))),
        }
    }
    entries
}

/// The field's value in a manifest, or `None` where a manifest would leave it out.
pub fn shown(field: &Field, value: Option<&Value>) -> Option<Json> {
    value.map(item).filter(|json| !json.is_null() && (field.presence || !is_zero(json)))
}

pub fn item(value: &Value) -> Json {
    match value {
        Value::Bool(flag) => Json::from(*flag),
        Value::I32(number) => Json::from(*number),
        Value::I64(number) => Json::from(*number),
        Value::String(text) => Json::from(text.as_str()),
        Value::Bytes(bytes) => Json::from(STANDARD.encode(bytes)),
        Value::Message(message) => to_json(message),
        Value::List(items) => items.iter().map(item).collect(),
        Value::Map(entries) => entries.iter().filter_map(|(key, value)| Some((key.as_str()?, item(value)))).collect(),
        _ => Json::Null,
    }
}

fn is_zero(json: &Json) -> bool {
    match json {
        Json::Null => true,
        Json::Bool(flag) => !flag,
        Json::Number(number) => number.as_i64() == Some(0),
        Json::String(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(entries) => entries.is_empty(),
    }
}

/// The zero time travels as an empty message, and 1970 as an explicit zero.
fn time(message: &DynamicMessage) -> Option<Json> {
    let seconds = message.get_field_by_name("seconds")?.as_i64()?;
    let is_set = message.has_field_by_name("seconds") && seconds > ZERO_TIME;
    Timestamp::from_second(seconds).ok().filter(|_| is_set).map(|time| time.to_string().into())
}

fn int_or_string(message: &DynamicMessage) -> Option<Json> {
    let holds_string = message.get_field_by_name("type")?.as_i64() == Some(HOLDS_STRING);
    message.get_field_by_name(if holds_string { "strVal" } else { "intVal" }).map(|value| item(&value))
}

/// Text that is not JSON is shown as a string, so that it can still be compared and replaced.
fn raw(message: &DynamicMessage) -> Option<Json> {
    let value = message.get_field_by_name("raw")?;
    let text = value.as_bytes().filter(|text| !text.is_empty())?;
    Some(serde_json::from_slice(text).unwrap_or_else(|_| String::from_utf8_lossy(text).into()))
}
