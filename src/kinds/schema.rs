//! Pieces of CRD schemas and lists of references that several kinds share.

use schemars::JsonSchema;
use serde_json::{Value, json};

use super::{cluster, project, repository};
use crate::{
    crossplane::{
        Result,
        crd::{object, properties_at, schema_of, string, with},
        managed::Reference,
    },
    mirror::Shape,
};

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

pub fn project_reference(at: Vec<String>) -> Reference {
    Reference { at, field: "project", many: false, target: project::TYPES, export: "name" }
}

/// The references to Clusters in every destination within `shape`.
pub fn destination_references(shape: Shape) -> Result<Vec<Reference>> {
    let both = |at: Vec<String>| {
        ["server", "name"].map(|field| Reference {
            at: at.clone(),
            field,
            many: false,
            target: cluster::TYPES,
            export: field,
        })
    };
    Ok(shape.paths_to(Shape::named("v1alpha1.ApplicationDestination"))?.into_iter().flat_map(both).collect())
}

/// The references of every Application spec within `shape`.
pub fn application_references(shape: Shape) -> Result<Vec<Reference>> {
    let mut references = destination_references(shape)?;
    references.extend(shape.paths_to(Shape::named("v1alpha1.ApplicationSpec"))?.into_iter().map(project_reference));
    for holder in ["v1alpha1.ApplicationSource", "v1alpha1.DrySource", "v1alpha1.GitGenerator"] {
        let to_repository =
            |at| Reference { at, field: "repoURL", many: false, target: repository::TYPES, export: "repo" };
        references.extend(shape.paths_to(Shape::named(holder))?.into_iter().map(to_repository));
    }
    Ok(references)
}
