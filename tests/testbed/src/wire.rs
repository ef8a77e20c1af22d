//! Argo CD's messages, clients and servers, generated from `proto/`, and those messages from JSON.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use base64::{Engine, prelude::BASE64_STANDARD};
use prost_reflect::{DescriptorPool, DynamicMessage, Kind, MapKey, MessageDescriptor, Value};
use serde_json::Value as Json;

include!(concat!(env!("OUT_DIR"), "/packages.rs"));

pub(crate) static DESCRIPTORS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let descriptor = include_bytes!(concat!(env!("OUT_DIR"), "/descriptor.bin"));
    DescriptorPool::decode(descriptor.as_slice()).expect("the build script wrote a descriptor")
});

/// A message such as `v1alpha1.Cluster`, from JSON with the field names of `proto/` and bytes in base64.
pub fn from_json<M: prost::Message + Default>(name: &str, json: Json) -> Result<M> {
    let descriptor = DESCRIPTORS.get_message_by_name(name).with_context(|| format!("no message {name}"))?;
    Ok(dynamic(descriptor, &json)?.transcode_to()?)
}

pub(crate) fn dynamic(descriptor: MessageDescriptor, json: &Json) -> Result<DynamicMessage> {
    let mut message = DynamicMessage::new(descriptor.clone());
    // Kubernetes carries a free-form value as its text.
    if let Some(raw) = descriptor.get_field_by_name("raw") {
        message.set_field(&raw, Value::Bytes(json.to_string().into()));
        return Ok(message);
    }
    for (name, json) in json.as_object().with_context(|| format!("{json} is no {}", descriptor.name()))? {
        let field = descriptor.get_field_by_name(name).with_context(|| format!("no {}.{name}", descriptor.name()))?;
        let value = match (field.kind(), json) {
            (kind, Json::Array(items)) => Value::List(items.iter().map(|it| single(&kind, it)).collect::<Result<_>>()?),
            (Kind::Message(entry), Json::Object(entries)) if field.is_map() => {
                let kind = entry.map_entry_value_field().kind();
                let entries = entries.iter().map(|(key, it)| Ok((MapKey::String(key.clone()), single(&kind, it)?)));
                Value::Map(entries.collect::<Result<_>>()?)
            }
            (kind, json) => single(&kind, json)?,
        };
        message.try_set_field(&field, value)?;
    }
    Ok(message)
}

fn single(kind: &Kind, json: &Json) -> Result<Value> {
    Ok(match (kind, json) {
        (Kind::Message(descriptor), _) => Value::Message(dynamic(descriptor.clone(), json)?),
        (Kind::Bytes, Json::String(text)) => Value::Bytes(BASE64_STANDARD.decode(text)?.into()),
        (_, Json::String(text)) => Value::String(text.clone()),
        (_, Json::Bool(flag)) => Value::Bool(*flag),
        (_, Json::Number(number)) => Value::I64(number.as_i64().context("a number is not whole")?),
        _ => bail!("{json} is no {kind:?}"),
    })
}
