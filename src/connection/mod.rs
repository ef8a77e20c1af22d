//! From a ProviderConfig to a session with one Argo CD, and following that server for changes.

mod backend;
mod catch_up;
pub mod change_source;
mod connections;
mod cuts;
mod event_flow;
mod listed;
mod mistakes;
mod object_hash;
mod spec;
mod token_expiry;
mod watcher;

use crossplane_runtime::{
    api::{
        ApiType, ProviderApi, Result,
        crd::{Column, object, schema_of},
    },
    api_type,
    config::{config_crd, usage_crd},
    provider_api,
};
use serde_json::{Value, json};

pub use self::{
    change_source::ChangeSource,
    connections::{ClusterClients, Connection, Connections},
    object_hash::{Hashed, ObjectHash},
};

pub const PROVIDER: &ProviderApi = provider_api!("provider-argocd", "argocd.crossplane.io");
/// The category that `kubectl get argocd` lists.
pub const CATEGORY: &str = "argocd";

/// Later Go releases ship this type, so we serve it. A usage always lives in its resource's namespace.
const CLUSTER_USAGE: &ApiType =
    api_type!("m.argocd.crossplane.io", "ClusterProviderConfigUsage", "clusterproviderconfigusages", false);

/// The CRDs of the configs and their usages.
pub fn crds() -> Result<Vec<Value>> {
    let columns = [
        &Column::READY,
        &Column::text("SERVER", ".spec.serverAddr"),
        &Column::text("VERSION", ".status.serverVersion"),
        &Column::text("ACCOUNT", ".status.account"),
        &Column::AGE,
        &Column::text("SECRET-NAME", ".spec.credentials.secretRef.name").wide(),
        &Column::text("TRANSPORT", ".status.transport").wide(),
        &Column::text("TOKEN-EXPIRES", ".status.tokenExpiresAt").wide(),
    ];
    let config = |api: &ApiType| {
        let mut spec = spec::Spec::schema(api);
        mistakes::rules(api.namespaced).iter().try_for_each(|rule| rule.add_to(&mut spec))?;
        let parts = json!({"spec": spec, "status": schema_of::<backend::Status>()});
        Ok(config_crd(PROVIDER, api, CATEGORY, &columns, object("How to reach an Argo CD, and as whom.", parts)))
    };
    let usage = |api| Ok(usage_crd(api, api == PROVIDER.legacy_usage, CATEGORY));
    PROVIDER
        .configs()
        .map(config)
        .into_iter()
        .chain([PROVIDER.legacy_usage, PROVIDER.usage, CLUSTER_USAGE].map(usage))
        .collect()
}
