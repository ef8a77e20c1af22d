//! A managed resource as it is stored. The kind's own parts stay JSON text, so any resource can be read this far.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Failure, Key, Metadata, ProviderApi, Result, SECRET, clock, conditions::Conditions};

pub const FINALIZER: &str = "finalizer.managedresource.crossplane.io";

pub mod annotations {
    pub const EXTERNAL_NAME: &str = "crossplane.io/external-name";
    pub const PAUSED: &str = "crossplane.io/paused";
    pub const POLL_INTERVAL: &str = "crossplane.io/poll-interval";
    pub const RECONCILE_REQUESTED: &str = "crossplane.io/reconcile-requested-at";
    pub const CREATE_PENDING: &str = "crossplane.io/external-create-pending";
    pub const CREATE_SUCCEEDED: &str = "crossplane.io/external-create-succeeded";
    pub const CREATE_FAILED: &str = "crossplane.io/external-create-failed";
    pub const CREATE: [&str; 3] = [CREATE_PENDING, CREATE_SUCCEEDED, CREATE_FAILED];
}

#[derive(Clone, Debug, Deserialize)]
pub struct Managed {
    pub metadata: Metadata,
    pub spec: Spec,
    #[serde(default)]
    pub status: Status,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    pub for_provider: Box<RawValue>,
    #[serde(default)]
    pub provider_config_ref: ConfigRef,
    /// An empty list pauses, so it differs from none.
    pub management_policies: Option<Vec<String>>,
    pub deletion_policy: Option<String>,
    pub write_connection_secret_to_ref: Option<SecretRef>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct SecretRef {
    pub name: String,
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct ConfigRef {
    pub kind: Option<String>,
    pub name: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_provider: Option<Box<RawValue>>,
    pub conditions: Conditions,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_handled_reconcile_at: Option<String>,
}

impl ConfigRef {
    /// The config that `resource` names with this reference.
    pub fn key(&self, provider: &ProviderApi, resource: &Key) -> Result<Key> {
        let api = match self.kind.as_deref() {
            _ if !resource.api.namespaced => provider.legacy_config,
            Some(kind) if kind == provider.config.kind => provider.config,
            Some(kind) if kind != provider.cluster_config.kind => {
                let (namespaced, cluster) = (provider.config.kind, provider.cluster_config.kind);
                return Err(Failure::new(format!("providerConfigRef.kind is {kind:?}; use {namespaced} or {cluster}")));
            }
            _ => provider.cluster_config,
        };
        Ok(Key::new(api, &resource.namespace, self.name.as_deref().unwrap_or("default")))
    }
}

impl Metadata {
    pub fn poll_interval(&self) -> Option<Duration> {
        clock::parse_interval(self.annotation(annotations::POLL_INTERVAL)?).ok()
    }
}

impl Managed {
    pub fn poll_interval(&self) -> Option<Duration> {
        self.metadata.poll_interval()
    }

    pub fn connection_secret(&self) -> Option<Key> {
        let secret = self.spec.write_connection_secret_to_ref.as_ref()?;
        let own = Some(self.metadata.namespace.as_str()).filter(|namespace| !namespace.is_empty());
        Some(Key::new(SECRET, own.or(secret.namespace.as_deref())?, &secret.name))
    }

    /// Whether a create was begun and its result never recorded.
    pub fn has_open_create(&self) -> bool {
        let [pending, succeeded, failed] =
            annotations::CREATE.map(|name| self.metadata.annotation(name)?.parse::<jiff::Timestamp>().ok());
        pending > succeeded.max(failed)
    }
}
