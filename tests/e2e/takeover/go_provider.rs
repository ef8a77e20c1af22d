//! The real Go provider, on servers of its own, since it needs its own CRDs and knows no shards.

use std::{path::PathBuf, time::Instant};

use testbed::{Provider, net::Network, process::Program, provider, tools::required_path};

use super::resources;
use crate::support::*;

const FOUNDATIONS: &str = "
kind: Cluster
spec:
  forProvider:
    name: $name-edge
    config: {kubeconfigSecretRef: {namespace: $name, name: $name-cluster, key: kubeconfig}}
---
kind: Repository
spec:
  forProvider: {repo: '$repo', username: ci, passwordRef: {namespace: $name, name: repository, key: password}}
";

/// The Go provider takes a role's tokens for drift and revokes them, so it is never allowed to update the Project.
const PROJECT: &str = "
kind: Project
spec:
  managementPolicies: [Observe, Create, Delete, LateInitialize]
  forProvider:
    sourceReposRefs: [{name: $name}]
    destinations: [{server: '$server', namespace: '*'}]
    roles: [{name: ci, policies: ['p, proj:$name:ci, applications, get, $name/*, allow']}]
";

const USERS: &str = "
kind: Application
spec:
  forProvider:
    project: $name
    destination: {server: '$server', serverRef: {name: $name}, namespace: $name}
    source: {repoURL: '$repo', path: app}
    syncPolicy: {automated: {prune: true}}
---
kind: ApplicationSet
spec:
  forProvider:
    generators: [{list: {elements: []}}]
    template:
      metadata: {name: $name-generated}
      spec: {project: $name, destination: {nameRef: {name: $name}}, source: {repoURL: '$repo', path: app}}
---
kind: Token
metadata: {name: $name-renewed}
spec:
  writeConnectionSecretToRef: {namespace: $name, name: renewed}
  forProvider: {project: $name, projectRef: {name: $name}, role: ci, id: renewed, expiresIn: 1d}
---
kind: Token
metadata: {name: $name-unpublished}
spec:
  writeConnectionSecretToRef: {namespace: $name, name: unpublished}
  forProvider: {project: $name, role: ci, id: unpublished}
---
kind: Token
metadata: {name: $name-secretless}
spec:
  forProvider: {project: $name, role: ci}
";

pub struct GoProvider {
    provider: Provider,
    crds: PathBuf,
}

impl GoProvider {
    /// A scene whose own provider is stopped, with the Go provider.
    pub async fn scene() -> Result<(Scene, Self)> {
        let (binary, crds) = (required_path("GO_PROVIDER_BIN")?, required_path("GO_PROVIDER_CRDS")?);
        let scene = Scene::on(Stage::private().await?, Setup::default()).await?;
        scene.config().await?.remove().await?;
        scene.provider.kill();

        let network = Network::new()?;
        network.let_out(scene.proxy.address())?;
        let program = Program::new("go-provider", binary).args(["--debug", "--poll=2s"]).thrifty();
        let account = provider::account(&scene.plane, "go-provider", &crds).await?;
        let provider = Provider::confined(program, &network, &scene.plane, &account, &scene.writes).await?;
        Ok((scene, Self { provider, crds }))
    }

    /// Lets it create everything, kills it in the middle of one last create, and swaps the CRDs for ours.
    pub async fn set_up_a_team(&self, scene: &Scene) -> Result<()> {
        self.start(scene).await?;
        scene.apply_config(ConfigKind::ClusterScoped, "$name", json!({})).await?;
        for manifests in [FOUNDATIONS, PROJECT, USERS] {
            each(&scene.apply_all(manifests).await?, Object::ready).await?;
        }
        // It publishes a JWT only when it renews one.
        let renewed = scene.object("Token", "$name-renewed").await?;
        renewed.edit(json!({"expiresIn": "2d"})).await?;
        scene.secret_value("renewed", "token").await?;
        self.passes(scene).await?;

        let create = scene.proxy.on("ProjectService/Create").hold_reply();
        scene.apply("{kind: Project, metadata: {name: $name-interrupted}, spec: {forProvider: {}}}").await?;
        create.hit().await?;
        self.stop(scene).await?;
        create.lift();
        Ok(())
    }

    /// Runs it over what this provider has left, and returns what it wrote to Argo CD.
    pub async fn take_back(&self, scene: &Scene) -> Result<Vec<String>> {
        let (start, resources) = (Instant::now(), resources(scene).await?);
        for resource in &resources {
            resource.patch_status(json!({"status": {"conditions": null}})).await?;
        }
        scene.apply(PROJECT).await?;
        self.start(scene).await?;
        each(&resources, Object::ready).await?;
        self.passes(scene).await?;
        self.stop(scene).await?;
        Ok(scene.methods_written_since(start))
    }

    async fn passes(&self, scene: &Scene) -> Result<()> {
        scene.proxy.await_calls("ApplicationSetService/Get", 3).await
    }

    async fn start(&self, scene: &Scene) -> Result<()> {
        scene.plane.install_crds(&self.crds).await?;
        self.provider.start().await
    }

    async fn stop(&self, scene: &Scene) -> Result<()> {
        self.provider.kill();
        scene.plane.install_crds(Stage::crds()).await?;
        scene.apply(&PROJECT.replace("[Observe, Create, Delete, LateInitialize]", "['*']")).await.map(drop)
    }
}

impl Drop for GoProvider {
    fn drop(&mut self) {
        // The test harness shows this only if the test has failed.
        eprintln!("{}", self.provider.log_tail());
    }
}
