//! The CRDs of ProviderConfigs and their usages.

use serde_json::{Value, json};

use super::allowed_namespaces::AllowedNamespaces;
use crate::api::{
    ApiType, ProviderApi,
    crd::{self, Column, object, string, with},
    reference::policy_schema,
};

/// The CRD of one of [`ProviderApi::configs`]. `own` is the schema of the provider's own `spec` and `status`.
pub fn config_crd(provider: &ProviderApi, api: &ApiType, category: &str, columns: &[&Column], own: Value) -> Value {
    let adoption = "`Never` keeps every resource that uses this config from taking over an object that it did not create, \
                    whatever its own `adoption` says. What a resource already owns stays its own. Without the field, each \
                    resource decides.";
    let mut spec = json!({"adoption": with(string(adoption), json!({"enum": ["Never"]}))});
    if api == provider.cluster_config {
        spec = with(spec, json!({"allowedNamespaces": AllowedNamespaces::schema()}));
    }
    let users = "How many resources name this config and may use it.";
    let users = json!({"type": "integer", "format": "int64", "description": users});
    let status =
        object("The config's health, and its users.", json!({"conditions": crd::conditions(), "users": users}));
    let common = json!({"properties": {"spec": {"properties": spec}, "status": status}, "required": ["spec"]});
    crd::definition(api, ["crossplane", "provider", category], columns, with(own, common))
}

/// The CRD of a usage. A `legacy` one is that of a cluster-scoped resource.
pub fn usage_crd(api: &ApiType, legacy: bool, category: &str) -> Value {
    let (name, kind) = (string("Its name."), string("Its kind."));
    let config = if legacy {
        json!({"properties": {"policy": policy_schema()}, "required": ["name"]})
    } else {
        json!({"properties": {"kind": kind}, "required": ["kind", "name"]})
    };
    let resource =
        json!({"apiVersion": string("Its API version."), "kind": kind, "name": name, "uid": string("Its UID.")});
    let root = json!({
        "providerConfigRef": with(object("The config that is used.", json!({"name": name})), config),
        "resourceRef": with(object("The resource that uses it.", resource), json!({"required": ["apiVersion", "kind", "name"]})),
    });
    let root = with(
        object("Records that a managed resource uses a config.", root),
        json!({"required": ["providerConfigRef", "resourceRef"]}),
    );
    let columns = [
        &Column::AGE,
        &Column::text("CONFIG-NAME", ".providerConfigRef.name"),
        &Column::text("RESOURCE-KIND", ".resourceRef.kind"),
        &Column::text("RESOURCE-NAME", ".resourceRef.name"),
    ];
    crd::definition(api, ["crossplane", "provider", category], &columns, root)
}
