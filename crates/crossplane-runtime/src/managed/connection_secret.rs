//! The Secret that `writeConnectionSecretToRef` names. Keys accumulate, so a value known only once survives.

use std::{collections::BTreeMap, sync::Arc};

use k8s_openapi::ByteString;
use serde_json::json;

use super::ResourceContext;
use crate::{
    api::{Failure, Key, Result, crd::with},
    controller::{kubernetes::Bare, secrets::Secret},
};

const TYPE: &str = "connection.crossplane.io/v1alpha1";

impl ResourceContext {
    /// What the connection Secret holds, or `None` if the resource publishes none.
    pub async fn published(&self) -> Result<Option<BTreeMap<String, Vec<u8>>>> {
        let Some(key) = self.stored.connection_secret() else { return Ok(None) };
        let secret = fetch(self, &key).await?;
        let entries = secret.iter().flat_map(|secret| secret.data.keys().map(|name| (name, secret.value(name))));
        Ok(Some(entries.map(|(name, value)| (name.clone(), value.unwrap_or_default().to_vec())).collect()))
    }
}

pub async fn publish(resource: &ResourceContext, details: &BTreeMap<&'static str, Vec<u8>>) -> Result<()> {
    let Some(key) = resource.stored.connection_secret() else { return Ok(()) };
    let data: BTreeMap<_, _> = details.iter().map(|(name, value)| (name, ByteString(value.clone()))).collect();
    let content = json!({"data": data});
    let owned = json!({"metadata": {"ownerReferences": resource.stored.metadata.as_controller(resource.key.api)}});
    let kubernetes = &resource.engine.kubernetes;
    let written = match fetch(resource, &key).await? {
        None => kubernetes.create(&key, with(with(content, owned), json!({"type": TYPE}))).await,
        Some(secret) => {
            let adopts = secret.metadata.controller().is_none();
            if !adopts && details.iter().all(|(name, value)| secret.value(name) == Some(value)) {
                return Ok(());
            }
            let guard = json!({"metadata": {"resourceVersion": secret.metadata.resource_version}});
            let patch = with(if adopts { with(content, owned) } else { content }, guard);
            kubernetes.patch::<Bare>(&key, &patch).await.map(drop)
        }
    };
    resource.secrets.invalidate(&key);
    written.map_err(|error| Failure::from(error).reworded(|cause| format!("cannot write {key}: {cause}")))
}

/// The Secret, if it exists. One that belongs to something else is refused.
async fn fetch(resource: &ResourceContext, key: &Key) -> Result<Option<Arc<Secret>>> {
    let Some(secret) = resource.secrets.get(key).await? else { return Ok(None) };
    let problem = match secret.metadata.controller() {
        Some(owner) if owner.uid != resource.uid() => format!("is controlled by {} {}", owner.kind, owner.name),
        None if secret.r#type != TYPE => format!("exists and is not of type {TYPE}"),
        _ => return Ok(Some(secret)),
    };
    Err(Failure::new(format!("writeConnectionSecretToRef: {key} {problem}; choose another name or delete it")))
}
