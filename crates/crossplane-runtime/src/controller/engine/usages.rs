//! ProviderConfigUsages: one object for each resource, saying which config it uses.
//!
//! They are kept for tools and for other providers of this API. Our own count of a config's users comes from the
//! resources themselves, because deleting a namespace removes usages while their resources still need the config.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use serde_json::json;

use super::feed::Update;
use crate::{
    api::{ApiType, Key, Metadata, ProviderApi, Result, crd::with, digest},
    controller::{Kubernetes, kubernetes::Bare},
};

const CONFIG_LABEL: &str = "crossplane.io/provider-config";
const KIND_LABEL: &str = "crossplane.io/provider-config-kind";

/// The usages that exist, of all shards. By scope and a digest of the name: a digest of the config that each names.
#[derive(Default)]
pub struct Usages(Mutex<BTreeMap<bool, BTreeMap<u64, u32>>>);

impl Usages {
    pub(crate) fn update(&self, api: &'static ApiType, update: &Update) {
        let mut scopes = self.0.lock();
        let known = scopes.entry(api.namespaced).or_default();
        match update {
            Update::Listing => known.clear(),
            Update::Listed(usage) | Update::Changed(usage) => {
                let label = |name| usage.metadata.labels.get(name).map(String::as_str);
                known.insert(digest(usage.metadata.key(api)), digest((label(CONFIG_LABEL), label(KIND_LABEL))) as u32);
            }
            Update::Deleted(usage) => drop(known.remove(&digest(usage.metadata.key(api)))),
            Update::Complete => {}
        }
    }

    /// Records that `resource` uses `config`, unless that is on record. Garbage collection removes it.
    pub async fn ensure(
        &self,
        kubernetes: &Kubernetes,
        provider: &ProviderApi,
        resource: (&Key, &Metadata),
        config: &Key,
    ) -> Result<()> {
        let (Key { api, namespace, name }, metadata) = resource;
        let key =
            Key::new(if api.namespaced { provider.usage } else { provider.legacy_usage }, namespace, &metadata.uid);
        let kind = api.namespaced.then_some(config.api.kind);
        let named = digest((Some(&*config.name), kind)) as u32;
        if self.0.lock().get(&api.namespaced).and_then(|known| known.get(&digest(&key))) == Some(&named) {
            return Ok(());
        }
        let mut usage = json!({
            "metadata": {"labels": {CONFIG_LABEL: config.name}, "ownerReferences": metadata.as_controller(api)},
            "providerConfigRef": {"name": config.name},
            "resourceRef": {"apiVersion": api.api_version(), "kind": api.kind, "name": name},
        });
        if let Some(kind) = kind {
            usage =
                with(usage, json!({"metadata": {"labels": {KIND_LABEL: kind}}, "providerConfigRef": {"kind": kind}}));
        }
        match kubernetes.create(&key, usage.clone()).await {
            Err(error) if error.status_code() == Some(409) => drop(kubernetes.patch::<Bare>(&key, &usage).await?),
            created => created?,
        }
        self.0.lock().entry(api.namespaced).or_default().insert(digest(key), named);
        Ok(())
    }
}
