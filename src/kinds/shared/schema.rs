//! Pieces of CRD schemas that several kinds share.

use argocd_client::mirror::Shape;
use crossplane_runtime::api::{
    Result,
    crd::{object, properties_at, schema_of, string, with},
};
use schemars::JsonSchema;
use serde_json::{Value, json};

/// The schema of an Argo CD message, with the provider's own parameters beside its fields.
pub fn mirrored<Own: JsonSchema>(shape: Shape) -> Result<Value> {
    Ok(with(shape.schema()?, schema_of::<Own>()))
}

/// The schema of only some of a message's fields, where the others are credentials or the server's to fill.
pub fn only(shape: Shape, fields: &[&str]) -> Result<Value> {
    let mut schema = shape.schema()?;
    if let Some(properties) = properties_at(&mut schema, &[]) {
        properties.retain(|name, _| fields.contains(&name.as_str()));
    }
    Ok(schema)
}

/// Where `atProvider` says which version of a Secret is in use.
pub fn secret_version() -> Value {
    let secret = object("The Secret that it was read from.", json!({"resourceVersion": string("Its version.")}));
    object("Where the value in use came from.", json!({"secret": secret}))
}
