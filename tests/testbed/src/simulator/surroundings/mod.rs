//! Everything outside Argo CD that the simulator touches.

mod dial;
mod git;
mod host;
mod offline;

use std::sync::Arc;

use k8s_openapi::api::core::v1::ConfigMap;
use tonic::Status;

pub(super) use self::host::Host;
pub use self::offline::Offline;
use crate::wire::v1alpha1::{ApplicationSource, Cluster, Repository};

/// Clusters and repositories. All clusters that answer share one set of ConfigMaps, the only kind that is deployed.
#[tonic::async_trait]
pub trait Surroundings: Send + Sync {
    /// Asks a cluster for its Kubernetes version.
    async fn cluster_version(&self, cluster: &Cluster) -> Result<String, Status>;

    /// Lists every kind of resource, as a controller does when it starts.
    async fn survey(&self) -> Result<(), String>;

    async fn reach_repository(&self, repository: &Repository) -> Result<(), String>;

    /// Reads a source. One without a path yields only its revision.
    async fn render(&self, repository: &Repository, source: &ApplicationSource) -> Result<Rendered, String>;

    async fn read(&self, id: &ConfigMapId) -> Result<Option<ConfigMap>, String>;

    async fn apply(&self, manifest: &ConfigMap, mode: Apply) -> Result<(), String>;

    /// Succeeds if the ConfigMap is not there.
    async fn remove(&self, id: &ConfigMapId) -> Result<(), String>;
}

/// A source at one revision.
#[derive(Clone)]
pub struct Rendered {
    pub revision: String,
    pub manifests: Arc<[ConfigMap]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Apply {
    Plain,
    /// Creates the namespace first.
    WithNamespace,
    DryRun,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConfigMapId {
    pub namespace: String,
    pub name: String,
}

impl ConfigMapId {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }

    pub fn of(manifest: &ConfigMap) -> Self {
        let metadata = &manifest.metadata;
        Self::new(metadata.namespace.as_deref().unwrap_or_default(), metadata.name.as_deref().unwrap_or_default())
    }
}

fn missing_path(source: &ApplicationSource) -> String {
    format!("{}: app path does not exist", source.path())
}
