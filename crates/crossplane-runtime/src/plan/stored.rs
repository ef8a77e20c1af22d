//! The managed resources that the cluster holds, which tell who owns what and what references resolve to.

use std::collections::{BTreeMap, BTreeSet};

use kube::api::ListParams;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use crate::{
    api::{ApiType, Failure, Key, Metadata, Result},
    controller::{
        Engine, Kubernetes,
        kubernetes::{Bare, Error, collection},
    },
};

const PAGE_SIZE: u32 = 500;

#[derive(Default)]
pub(super) struct Stored {
    pub resources: BTreeMap<Key, (Metadata, Box<RawValue>)>,
    /// The types of which some resources could not be listed.
    pub hidden: BTreeSet<&'static ApiType>,
}

impl Stored {
    /// Lists every managed type into the engine's index. Someone who may not list all namespaces gets those of `keys`.
    pub async fn list(kubernetes: &Kubernetes, engine: &Engine, keys: &[&Key]) -> Result<Self> {
        let mut stored = Self::default();
        let namespaces = BTreeSet::from_iter(keys.iter().map(|key| &*key.namespace).filter(|it| !it.is_empty()));
        for &api in &engine.managed {
            if !stored.add(kubernetes, engine, api, "").await? {
                stored.hidden.insert(api);
                let mut seen = BTreeSet::new();
                for &namespace in namespaces.iter().filter(|_| api.namespaced) {
                    seen.extend(stored.add(kubernetes, engine, api, namespace).await?.then_some(namespace));
                }
                // Otherwise a resource that is there would be planned as new.
                if let Some(key) = keys.iter().find(|key| key.api == api && !seen.contains(&*key.namespace)) {
                    let name = api.full_name();
                    return Err(Failure::new(format!("cannot plan {key} without the right to list {name}")));
                }
            }
            engine.index.mark_listed(api);
        }
        engine.index.mark_listed(engine.provider.usage);
        engine.index.mark_listed(engine.provider.legacy_usage);
        Ok(stored)
    }

    pub fn object(&self, key: &Key) -> Option<Value> {
        serde_json::from_str(self.resources.get(key)?.1.get()).ok()
    }

    /// Returns whether listing was allowed. A type that is not served has no resources.
    async fn add(
        &mut self,
        kubernetes: &Kubernetes,
        engine: &Engine,
        api: &'static ApiType,
        namespace: &str,
    ) -> Result<bool> {
        let mut parameters = ListParams::default().limit(PAGE_SIZE);
        loop {
            let page = match page(kubernetes, api, namespace, &parameters).await {
                Err(error) if error.status_code() == Some(403) => return Ok(false),
                Err(error) if error.status_code() == Some(404) => return Ok(true),
                page => page.map_err(|error| Failure::new(format!("cannot list {}: {error}", api.full_name())))?,
            };
            for item in page.items {
                let Bare { metadata } = serde_json::from_str(item.get()).map_err(Failure::new)?;
                engine.take_in(api, item.get()).map_err(Failure::new)?;
                self.resources.insert(metadata.key(api), (metadata, item));
            }
            if page.metadata.r#continue.is_empty() {
                return Ok(true);
            }
            parameters = parameters.continue_token(&page.metadata.r#continue);
        }
    }
}

#[derive(Deserialize)]
struct Page {
    metadata: Position,
    items: Vec<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Position {
    #[serde(default)]
    r#continue: String,
}

async fn page(kubernetes: &Kubernetes, api: &ApiType, namespace: &str, parameters: &ListParams) -> Result<Page, Error> {
    Ok(serde_json::from_str(&kubernetes.send(collection(api, namespace).list(parameters)?).await?)?)
}
