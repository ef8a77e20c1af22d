//! ProviderConfigUsages: one object for each resource, saying which config it uses.
//!
//! They are kept for tools and for other providers of this API. Our own count of a config's users comes from the
//! resources themselves, because deleting a namespace removes usages while their resources still need the config.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{ProviderApi, watch::Update};
use crate::crossplane::{
    Result,
    crd::{self, Column, object, string, with},
    digest,
    kubernetes::{Bare, Kubernetes},
    managed::references,
    object::{ApiType, Key, Metadata},
};

const CONFIG_LABEL: &str = "crossplane.io/provider-config";
const KIND_LABEL: &str = "crossplane.io/provider-config-kind";

/// The usages that exist, each with a digest of the config that it names.
#[derive(Default)]
pub struct Usages(Mutex<BTreeMap<Key, u64>>);

impl Usages {
    pub(super) fn update(&self, api: &'static ApiType, update: &Update) {
        let mut known = self.0.lock();
        match update {
            Update::Listing => known.retain(|key, _| key.api != api),
            Update::Listed(usage) | Update::Changed(usage) => {
                let label = |name| usage.metadata.labels.get(name).map(String::as_str);
                known.insert(usage.metadata.key(api), digest((label(CONFIG_LABEL), label(KIND_LABEL))));
            }
            Update::Deleted(usage) => drop(known.remove(&usage.metadata.key(api))),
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
        let named = digest((Some(&*config.name), kind));
        if self.0.lock().get(&key) == Some(&named) {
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
        self.0.lock().insert(key, named);
        Ok(())
    }
}

pub fn crd(api: &ApiType, legacy: bool, category: &str) -> Value {
    let (name, kind) = (string("Its name."), string("Its kind."));
    let config = if legacy {
        json!({"properties": {"policy": references::policy_schema()}, "required": ["name"]})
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
