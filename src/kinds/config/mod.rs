//! ProviderConfig, in its three types: how to reach one Argo CD. It owns the connection and the watches on it.

mod allowed_namespaces;
mod connections;
mod controller;
mod feeds;
mod outline;
mod secret_holds;
mod sighting;
mod sightings;
mod spec;

pub use connections::{Connection, Connections};
pub use controller::Configs;
pub use outline::{Outline, OutlineEvent};
use serde_json::{Value, json};
pub use sighting::{Sighted, Sighting};

use super::{CATEGORY, api_type};
use crate::crossplane::{
    crd::{self, Column, object, schema_of, with},
    object::ApiType,
    runtime::{ProviderApi, usages},
};

pub const PROVIDER: &ProviderApi = &ProviderApi {
    name: "provider-argocd",
    record_annotation: "argocd.crossplane.io/applied",
    secret_finalizer: "argocd.crossplane.io/in-use",
    legacy_config: api_type!("argocd.crossplane.io", "ProviderConfig", "providerconfigs", false),
    legacy_usage: api_type!("argocd.crossplane.io", "ProviderConfigUsage", "providerconfigusages", false),
    config: api_type!("m.argocd.crossplane.io", "ProviderConfig", "providerconfigs", true),
    cluster_config: api_type!("m.argocd.crossplane.io", "ClusterProviderConfig", "clusterproviderconfigs", false),
    usage: api_type!("m.argocd.crossplane.io", "ProviderConfigUsage", "providerconfigusages", true),
};

/// Later Go releases ship this type, so we serve it. A usage always lives in its resource's namespace.
const CLUSTER_USAGE: &ApiType =
    api_type!("m.argocd.crossplane.io", "ClusterProviderConfigUsage", "clusterproviderconfigusages", false);

pub fn crds() -> Vec<Value> {
    let status = with(schema_of::<controller::Status>(), json!({"properties": {"conditions": crd::conditions()}}));
    let root = |api| {
        let parts = json!({"spec": spec::Spec::schema(api), "status": status});
        with(object("How to reach an Argo CD, and as whom.", parts), json!({"required": ["spec"]}))
    };
    let columns = [
        &Column::READY,
        &Column::text("SERVER", ".spec.serverAddr"),
        &Column::text("VERSION", ".status.serverVersion"),
        &Column::text("ACCOUNT", ".status.account"),
        &Column::AGE,
        &Column::text("SECRET-NAME", ".spec.credentials.secretRef.name").wide(),
    ];
    let configs =
        PROVIDER.configs().map(|api| crd::definition(api, ["crossplane", "provider", CATEGORY], &columns, root(api)));
    let usages = [PROVIDER.legacy_usage, PROVIDER.usage, CLUSTER_USAGE]
        .map(|api| usages::crd(api, api == PROVIDER.legacy_usage, CATEGORY));
    [configs, usages].concat()
}
