use std::{collections::BTreeMap, sync::Mutex, time::Duration};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use testbed::{
    ArgoCd, ControlPlane, Provider,
    argocd::TargetCluster,
    kubernetes::{Object, merge, merged, parse_manifests},
    process::Program,
    proxy::{ArgoCdProxy, Ingress, WriteCounter},
    repositories::GitRepository,
    runtime,
    wire::{application::ApplicationQuery, applicationset::ApplicationSetListQuery, kubernetes::ObjectMeta},
};

use super::{
    ConfigKind, IN_CLUSTER, Scope, Stage,
    manifest::{self, SCENE_LABEL},
};

/// How a scene differs from the usual one.
#[derive(Clone)]
pub struct Setup {
    pub scope: Scope,
    /// Keeps all other tests waiting, as one must that stops a server or changes what all of them see.
    pub exclusive: bool,
    /// What the proxy in front of Argo CD asks for. The config follows only its `plain_text`.
    pub ingress: Ingress,
    pub poll: Duration,
    /// Further arguments for the provider.
    pub flags: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            scope: Scope::default(),
            exclusive: false,
            ingress: Ingress::default(),
            poll: Duration::from_secs(1),
            flags: Vec::new(),
            env: Vec::new(),
        }
    }
}

/// One test's own corner of the shared servers, with a running provider that sees nothing else.
///
/// Its `name` is also that of its namespace, its Argo CD account, its config, and the Secret that holds the account's
/// token under the key `token`. Begin the names of other objects with it: they are then unique, and are cleaned up.
///
/// In YAML given to a scene, these are replaced:
///
/// | Variable | Value |
/// |---|---|
/// | `$name` | the scene's name |
/// | `$git` | the URL of [`Scene::git`] |
/// | `$server` | the URL of [`Scene::cluster`] |
/// | `$in_cluster` | the URL of Argo CD's own cluster |
///
/// A manifest may leave out `apiVersion`, which then follows the scope, and its name, namespace and
/// `providerConfigRef`, which are then the scene's. A failed test prints the provider's log and its last calls.
pub struct Scene {
    pub name: String,
    pub scope: Scope,
    pub provider: Provider,
    /// Carries the provider's calls to Argo CD. Its calls to Kubernetes pass `provider.kubernetes`.
    pub proxy: ArgoCdProxy,
    /// Counts the provider's writes to both.
    pub writes: WriteCounter,
    pub argocd: ArgoCd,
    pub plane: ControlPlane,
    /// The account's token. The account starts with every right.
    pub token: String,
    /// A repository whose folder `app` holds the ConfigMap `workload`, with `value: first`.
    pub git: GitRepository,
    /// A cluster not yet registered. The Secret `$name-cluster` holds its `token`, `ca.crt` and `kubeconfig`.
    pub cluster: TargetCluster,
    pub(super) setup: Setup,
    variables: Mutex<BTreeMap<String, String>>,
    cluster_urls: Mutex<Vec<String>>,
    stage: Option<Stage>,
}

impl Scene {
    pub async fn new(scope: Scope) -> Result<Self> {
        Self::with(Setup { scope, ..Setup::default() }).await
    }

    /// No poll comes within the test, so whatever happens was woken by a change.
    pub async fn unpolled(scope: Scope, flags: &[&str]) -> Result<Self> {
        let flags = flags.iter().map(ToString::to_string).collect();
        Self::with(Setup { scope, flags, poll: Duration::from_secs(3600), ..Setup::default() }).await
    }

    /// A scene with no other test beside it. Whatever it stops is started again afterwards.
    pub async fn exclusive(scope: Scope) -> Result<Self> {
        Self::with(Setup { scope, exclusive: true, ..Setup::default() }).await
    }

    pub async fn with(setup: Setup) -> Result<Self> {
        let stage = if setup.exclusive { Stage::exclusive().await? } else { Stage::shared().await? };
        Self::on(stage, setup).await
    }

    pub async fn on(stage: Stage, setup: Setup) -> Result<Self> {
        let name = format!("scene-{:08x}", fastrand::u32(..));
        let (argocd, plane, writes) = (stage.argocd.clone(), stage.plane.clone(), WriteCounter::default());
        let scene = Self {
            scope: setup.scope,
            provider: provider(&stage, &name, &setup, &writes).await?,
            proxy: ArgoCdProxy::open(&argocd, setup.ingress.clone(), &writes).await?,
            token: argocd.account(&name, &[&format!("g, {name}, role:admin")]).await?,
            git: GitRepository::new().await?,
            cluster: argocd.target_cluster().await?,
            variables: Mutex::default(),
            cluster_urls: Mutex::default(),
            stage: Some(stage),
            name,
            argocd,
            plane,
            writes,
            setup,
        };
        scene.furnish().await?;
        scene.provider.start().await?;
        Ok(scene)
    }

    async fn furnish(&self) -> Result<()> {
        self.define("name", &self.name);
        self.define("git", &self.git.url());
        self.define("server", &self.cluster.url());
        self.define("in_cluster", IN_CLUSTER);
        self.git.commit_config_map("app", "workload", "first").await?;
        self.plane.create_namespace(&self.name).await?;
        self.secret("$name", &[("token", &self.token)]).await?;
        self.adopt_cluster("$name-cluster", &self.cluster).await?;
        self.apply_config(self.scope.config_kind(), "$name", json!({})).await.map(drop)
    }

    /// Makes `$variable` stand for `value` from now on.
    pub fn define(&self, variable: &str, value: &str) {
        self.variables.lock().unwrap().insert(format!("${variable}"), value.to_owned());
    }

    /// `text` with the scene's variables replaced.
    pub fn expand(&self, text: &str) -> String {
        // In reverse order a variable comes before any other that it begins with.
        let variables = self.variables.lock().unwrap();
        variables.iter().rev().fold(text.to_owned(), |text, (variable, value)| text.replace(variable, value))
    }

    /// Applies one manifest server-side, as a user. It may be indented as a whole.
    pub async fn apply(&self, yaml: &str) -> Result<Object> {
        let mut objects = self.apply_all(yaml).await?;
        ensure!(objects.len() == 1, "expected one manifest, but got {}", objects.len());
        Ok(objects.remove(0))
    }

    /// Applies manifests that are separated by `---`.
    pub async fn apply_all(&self, yaml: &str) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        for manifest in parse_manifests(&manifest::unindent(&self.expand(yaml)))? {
            objects.push(self.apply_json(manifest).await?);
        }
        Ok(objects)
    }

    /// Applies a manifest in which no variable is replaced.
    pub async fn apply_json(&self, manifest: Value) -> Result<Object> {
        self.plane.objects().apply(&self.complete(manifest)?).await
    }

    /// The manifest as [`Scene::apply_json`] would apply it.
    pub fn complete(&self, manifest: Value) -> Result<Value> {
        manifest::complete(manifest, &self.name, self.scope)
    }

    /// A handle on an object of the scene's scope and namespace, which need not exist.
    pub async fn object(&self, kind: &str, name: &str) -> Result<Object> {
        self.plane.objects().object(&self.scope.api_version(kind)?, kind, &self.name, &self.expand(name)).await
    }

    /// The scene's own config.
    pub async fn config(&self) -> Result<Object> {
        self.object("ProviderConfig", "$name").await
    }

    /// Applies a config that leads through the scene's proxy with its token, after a merge patch of its spec.
    pub async fn apply_config(&self, kind: ConfigKind, name: &str, patch: Value) -> Result<Object> {
        let plain_text = self.setup.ingress.plain_text;
        let mut spec = json!({
            "serverAddr": self.proxy.address().to_string(),
            "plainText": plain_text,
            "insecure": !plain_text,
            "credentials": {"source": "Secret", "secretRef": self.secret_ref("$name", "token")},
        });
        merge(&mut spec, patch);
        self.apply_json(kind.manifest(&self.expand(name), spec)?).await
    }

    /// Creates or replaces a Secret in the scene's namespace.
    pub async fn secret(&self, name: &str, entries: &[(&str, &str)]) -> Result<Object> {
        let data = BTreeMap::from_iter(entries.iter().map(|&(key, value)| (key, BASE64_STANDARD.encode(value))));
        self.apply_json(json!({"kind": "Secret", "metadata": {"name": self.expand(name)}, "data": data})).await
    }

    /// A reference to a key of a Secret in the scene's namespace.
    pub fn secret_ref(&self, name: &str, key: &str) -> Value {
        json!({"namespace": self.name, "name": self.expand(name), "key": key})
    }

    /// The part of a spec that names a connection Secret in the scene's namespace.
    pub fn connection_secret(&self, name: &str) -> Value {
        let namespace = (self.scope == Scope::Cluster).then_some(&self.name);
        json!({"writeConnectionSecretToRef": merged(json!({"name": name}), json!({"namespace": namespace}))})
    }

    /// Waits for a key of a Secret in the scene's namespace, and returns its value.
    pub async fn secret_value(&self, name: &str, key: &str) -> Result<String> {
        self.object("Secret", name).await?.secret_value(key).await
    }

    /// The ConfigMap that Argo CD makes in the scene's namespace when it syncs the folder `app` of [`Scene::git`].
    pub async fn workload(&self) -> Result<Object> {
        self.object("ConfigMap", "workload").await
    }

    /// Replaces the account's lines of `policy.csv`, such as `p, $name, clusters, get, *, allow`.
    pub async fn set_policy(&self, lines: &[&str]) -> Result<()> {
        self.argocd.set_policy(&self.name, &[&self.expand(&lines.join("\n"))]).await
    }

    /// Gives the account every right again.
    pub async fn restore_policy(&self) -> Result<()> {
        self.set_policy(&["g, $name, role:admin"]).await
    }

    /// A further cluster, whose URL is `$variable` and whose credentials are in the Secret `$name-variable`.
    pub async fn another_cluster(&self, variable: &str) -> Result<TargetCluster> {
        self.cluster_on(&self.plane, variable).await
    }

    /// The same on a second API server. Each call gives another address of that one cluster.
    pub async fn remote_cluster(&self, variable: &str) -> Result<TargetCluster> {
        self.cluster_on(&Stage::second_plane().await?, variable).await
    }

    async fn cluster_on(&self, plane: &ControlPlane, variable: &str) -> Result<TargetCluster> {
        let cluster = self.argocd.target_cluster_on(plane).await?;
        self.define(variable, &cluster.url());
        self.adopt_cluster(&format!("$name-{variable}"), &cluster).await?;
        Ok(cluster)
    }

    /// A second provider for the same resources, not yet started, whose setup `change` may alter.
    pub async fn replica(&self, change: impl FnOnce(&mut Setup)) -> Result<Provider> {
        let mut setup = self.setup.clone();
        change(&mut setup);
        provider(self.stage.as_ref().context("the scene is over")?, &self.name, &setup, &self.writes).await
    }

    async fn adopt_cluster(&self, secret: &str, cluster: &TargetCluster) -> Result<()> {
        self.cluster_urls.lock().unwrap().push(cluster.url());
        let access = cluster.access();
        let entries = [("token", &*access.token), ("ca.crt", &access.ca_pem), ("kubeconfig", &access.kubeconfig())];
        self.secret(secret, &entries).await.map(drop)
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // The test harness shows this only if the test has failed.
        if !self.provider.is_running() {
            eprintln!("--- the provider is not running");
        }
        self.provider.kill();
        let calls = self.proxy.calls();
        let last_calls = &calls[calls.len().saturating_sub(20)..];
        eprintln!("{}\n--- its last calls to Argo CD: {last_calls:#?}", self.provider.log_tail());

        let (name, urls) = (self.name.clone(), self.cluster_urls.lock().unwrap().split_off(0));
        if let Some(stage) = self.stage.take() {
            runtime::detach(async move {
                // It fails only where a test left Argo CD stopped, and what remains then harms no other test.
                let _ = clear_away(&stage.argocd, &name, &urls).await;
                drop(stage);
            });
        }
    }
}

async fn provider(stage: &Stage, scene: &str, setup: &Setup, writes: &WriteCounter) -> Result<Provider> {
    let program = Program::new("provider-argocd", env!("CARGO_BIN_EXE_provider-argocd"))
        .flag("--shard-selector", format!("{SCENE_LABEL}={scene}"))
        .flag("--poll", format!("{}ms", setup.poll.as_millis()))
        .args(&setup.flags);
    let program = setup.env.iter().fold(program, |program, (name, value)| program.env(name, value));
    Provider::new(program, &stage.plane, &stage.provider_account().await?, writes).await
}

/// Removes what Argo CD would go on spending CPU on for the rest of the run.
async fn clear_away(argocd: &ArgoCd, scene: &str, cluster_urls: &[String]) -> Result<()> {
    let ours = |metadata: Option<ObjectMeta>| {
        metadata.map(|it| format!("{}/{}", it.namespace(), it.name())).filter(|name| name.contains(scene))
    };
    let sets = argocd.admin().application_sets().list(ApplicationSetListQuery::default()).await?.into_inner().items;
    for name in sets.into_iter().filter_map(|set| ours(set.metadata)) {
        let _gone_already = argocd.delete_application_set(&name).await;
    }
    let applications = argocd.admin().applications().list(ApplicationQuery::default()).await?.into_inner().items;
    for name in applications.into_iter().filter_map(|application| ours(application.metadata)) {
        let _gone_already = argocd.delete_application(&name).await;
    }
    for url in cluster_urls {
        let _never_registered = argocd.delete_cluster(url).await;
    }
    Ok(())
}
