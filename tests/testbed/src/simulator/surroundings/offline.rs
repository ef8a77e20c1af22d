//! Surroundings that exist only in memory.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use k8s_openapi::api::core::v1::ConfigMap;
use tonic::Status;

use super::{Apply, ConfigMapId, Rendered, Surroundings, missing_path};
use crate::{
    simulator::{lock, matching::normal_url},
    wire::v1alpha1::{ApplicationSource, Cluster, Repository},
};

/// The manifests of one commit, by path.
type Commit = BTreeMap<String, Arc<[ConfigMap]>>;

/// Every cluster and repository answers. A repository that nobody pushed to holds
/// every path, each without manifests.
#[derive(Default)]
pub struct Offline {
    commits: Mutex<BTreeMap<String, Vec<Commit>>>,
    /// As JSON, which takes a fraction of the memory.
    deployed: Mutex<BTreeMap<ConfigMapId, Box<str>>>,
}

impl Offline {
    /// Commits the manifests of one path.
    pub fn push(&self, url: &str, path: &str, manifests: Vec<ConfigMap>) {
        let mut commits = lock(&self.commits);
        let history = commits.entry(address(url)).or_default();
        let mut commit = history.last().cloned().unwrap_or_default();
        commit.insert(path.into(), manifests.into());
        history.push(commit);
    }

    /// The ConfigMaps that have been synced and not yet removed.
    pub fn deployed(&self) -> Vec<ConfigMapId> {
        lock(&self.deployed).keys().cloned().collect()
    }
}

fn address(url: &str) -> String {
    normal_url(url.trim_end_matches('/'))
}

#[tonic::async_trait]
impl Surroundings for Offline {
    async fn cluster_version(&self, _: &Cluster) -> Result<String, Status> {
        Ok("v1.34.0".into())
    }

    async fn survey(&self) -> Result<(), String> {
        Ok(())
    }

    async fn reach_repository(&self, _: &Repository) -> Result<(), String> {
        Ok(())
    }

    async fn render(&self, repository: &Repository, source: &ApplicationSource) -> Result<Rendered, String> {
        let commits = lock(&self.commits);
        let history = commits.get(&address(repository.repo())).map_or(&[][..], Vec::as_slice);
        // A commit's id is the length of the history that ends with it.
        let pinned = Some(source.target_revision()).filter(|revision| revision.len() == 40);
        let history = pinned.and_then(|id| history.get(..usize::from_str_radix(id, 16).ok()?)).unwrap_or(history);
        let manifests = match history.last().filter(|_| !source.path().is_empty()) {
            Some(commit) => commit.get(source.path()).ok_or_else(|| missing_path(source))?.clone(),
            None => Arc::default(),
        };
        Ok(Rendered { revision: format!("{:040x}", history.len()), manifests })
    }

    async fn read(&self, id: &ConfigMapId) -> Result<Option<ConfigMap>, String> {
        lock(&self.deployed)
            .get(id)
            .map(|json| serde_json::from_str(json))
            .transpose()
            .map_err(|error| error.to_string())
    }

    async fn apply(&self, manifest: &ConfigMap, mode: Apply) -> Result<(), String> {
        if mode != Apply::DryRun {
            let json = serde_json::to_string(manifest).map_err(|error| error.to_string())?;
            lock(&self.deployed).insert(ConfigMapId::of(manifest), json.into());
        }
        Ok(())
    }

    async fn remove(&self, id: &ConfigMapId) -> Result<(), String> {
        lock(&self.deployed).remove(id);
        Ok(())
    }
}
