//! What Application and ApplicationSet share: a name in a namespace, and a spec that is ours whole.

use argocd_client::{
    Object,
    applications::{AppName, project_or_default},
    mirror::{self, DynamicMessage, Shape},
};
use crossplane_runtime::api::{
    Result,
    crd::{schema_of, with},
};
use schemars::JsonSchema;
use serde_json::{Value, json};

use super::{
    Context,
    declaration::{Declaration, Metadata, check_supported},
    schema,
    translate::{external_name, object_name},
};

/// The schema of `forProvider`: Argo CD's spec, its metadata, and the provider's `Own` parameters.
pub fn for_provider<Own: JsonSchema>(spec: Shape) -> Result<Value> {
    let adoption = "Whether to take over an object that this resource did not create. Never refuses it, and Always \
                    takes it. Unset, it is taken unless it is in another project and you did not write its external name.";
    let own = with(schema_of::<Metadata>(), json!({"properties": {"adoption": {"description": adoption}}}));
    Ok(with(schema::mirrored::<Own>(spec)?, own))
}

/// The name of an Application or an ApplicationSet, whose namespace is in the manifest's `field`.
pub fn app_name(cx: &Context, field: &str, namespace: &str) -> Result<AppName> {
    let namespace = if namespace.is_empty() { String::new() } else { object_name(field, namespace)? };
    Ok(AppName { name: external_name(cx)?, namespace })
}

/// The place of an Application or an ApplicationSet that names this project.
pub fn in_project(project: &str) -> String {
    format!("project {}", project_or_default(project))
}

/// Declares the whole spec and the manifest's metadata, if the server has every field of them.
pub fn declare(cx: &Context, object: Shape, spec: Shape, name: &AppName) -> Result<Declaration> {
    let mut declaration = Declaration::new(object, json!({"metadata": name}));
    declaration.set("", "spec", mirror::to_json(&spec.from_json(&cx.parameters()?)?));
    declaration.set_metadata(&cx.parameters()?);
    check_supported(object, &declaration.fresh(), &cx.connection.session.server)?;
    Ok(declaration)
}

/// The object without its status, which no write of ours changes, and that status as JSON.
pub fn split_status<T>(shape: Shape, object: &Object<T>) -> Result<(DynamicMessage, Value)> {
    let mut message = shape.decode(&object.bytes)?;
    let status = message.take_field_by_name("status");
    Ok((message, status.as_ref().and_then(|status| status.as_message()).map_or(json!({}), mirror::to_json)))
}
