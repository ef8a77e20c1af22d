//! The surroundings that this machine offers: Git, loopback servers and a Kubernetes API server.

use k8s_openapi::{
    api::core::v1::{ConfigMap, Namespace},
    apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
};
use kube::{
    Api, Client,
    api::{ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams},
};
use tonic::Status;

use super::{Apply, ConfigMapId, Offline, Rendered, Surroundings, dial, git::Git};
use crate::{
    simulator::clusters::IN_CLUSTER,
    wire::v1alpha1::{ApplicationSource, Cluster, Repository},
};

pub struct Host {
    kube: Option<Client>,
    /// Stands in for Kubernetes when there is no client.
    memory: Offline,
    git: Git,
}

impl Host {
    pub fn new(kube: Option<Client>) -> Self {
        Self { kube, memory: Offline::default(), git: Git::default() }
    }

    fn config_maps(&self, id: &ConfigMapId) -> Option<Api<ConfigMap>> {
        let namespace = if id.namespace.is_empty() { "default" } else { &id.namespace };
        Some(Api::namespaced(self.kube.clone()?, namespace))
    }
}

#[tonic::async_trait]
impl Surroundings for Host {
    async fn cluster_version(&self, cluster: &Cluster) -> Result<String, Status> {
        match &self.kube {
            _ if cluster.server().trim_end_matches('/') != IN_CLUSTER => dial::cluster(cluster).await,
            Some(kube) => {
                Ok(kube.apiserver_version().await.map_err(|error| Status::unknown(cause(error)))?.git_version)
            }
            None => self.memory.cluster_version(cluster).await,
        }
    }

    /// Only kinds with a conversion webhook can fail to be listed while the API server is up.
    async fn survey(&self) -> Result<(), String> {
        let Some(kube) = &self.kube else { return Ok(()) };
        let definitions = Api::<CustomResourceDefinition>::all(kube.clone()).list(&ListParams::default()).await;
        for spec in definitions.map_err(cause)?.into_iter().map(|definition| definition.spec) {
            let converts = spec.conversion.is_some_and(|conversion| conversion.strategy == "Webhook");
            for version in spec.versions.iter().filter(|version| converts && version.served) {
                let kind = GroupVersionKind::gvk(&spec.group, &version.name, &spec.names.kind);
                let resource = ApiResource::from_gvk_with_plural(&kind, &spec.names.plural);
                let listed = Api::<DynamicObject>::all_with(kube.clone(), &resource).list(&ListParams::default()).await;
                listed.map_err(|error| {
                    format!("failed to load initial state of resource {}.{}: {}", kind.kind, kind.group, cause(error))
                })?;
            }
        }
        Ok(())
    }

    async fn reach_repository(&self, repository: &Repository) -> Result<(), String> {
        match repository.r#type() {
            "helm" if repository.enable_oci() && repository.password().is_empty() => Ok(()),
            "helm" if !repository.enable_oci() => dial::chart_index(repository).await,
            "helm" | "oci" => dial::registry(repository).await,
            _ => self.git.resolve(repository, "HEAD").await.map(drop),
        }
    }

    /// Charts in a chart repository are not fetched: they render as nothing.
    async fn render(&self, repository: &Repository, source: &ApplicationSource) -> Result<Rendered, String> {
        if source.chart().is_empty() && repository.r#type() != "oci" {
            return self.git.render(repository, source).await;
        }
        Ok(Rendered { revision: source.target_revision().into(), manifests: Default::default() })
    }

    async fn read(&self, id: &ConfigMapId) -> Result<Option<ConfigMap>, String> {
        let Some(config_maps) = self.config_maps(id) else { return self.memory.read(id).await };
        match config_maps.get_opt(&id.name).await {
            Err(kube::Error::BuildRequest(_)) => Ok(None),
            outcome => outcome.map_err(cause),
        }
    }

    async fn apply(&self, manifest: &ConfigMap, mode: Apply) -> Result<(), String> {
        let id = ConfigMapId::of(manifest);
        let Some(config_maps) = self.config_maps(&id) else { return self.memory.apply(manifest, mode).await };
        let options = PatchParams { dry_run: mode == Apply::DryRun, ..PatchParams::apply("argocd-controller").force() };
        if mode == Apply::WithNamespace {
            let namespaces = Api::<Namespace>::all(config_maps.clone().into_client());
            let mut namespace = Namespace::default();
            namespace.metadata.name = Some(id.namespace.clone());
            namespaces.patch(&id.namespace, &options, &Patch::Apply(namespace)).await.map_err(cause)?;
        }
        config_maps.patch(&id.name, &options, &Patch::Apply(manifest)).await.map(drop).map_err(cause)
    }

    async fn remove(&self, id: &ConfigMapId) -> Result<(), String> {
        let Some(config_maps) = self.config_maps(id) else { return self.memory.remove(id).await };
        match config_maps.delete(&id.name, &Default::default()).await {
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(()),
            outcome => outcome.map(drop).map_err(cause),
        }
    }
}

fn cause(error: kube::Error) -> String {
    match error {
        kube::Error::Api(status) => status.message,
        other => other.to_string(),
    }
}
