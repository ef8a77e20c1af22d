//! What these tests share: the package, and a cluster with Argo CD in which the provider is not installed yet.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use tempfile::TempDir;
use testbed::{
    ArgoCd, ControlPlane, Provider, announce,
    container::{Image, Pod, Registry},
    crossplane::{Crossplane, Revision},
    eventually,
    kubernetes::{Access, Component, Object, parse_manifests},
    process::{Program, scratch},
    proxy::{ArgoCdProxy, Ingress, WriteCounter},
    tools::path_from,
};
use xtask::{
    package::{Sources, Target},
    project_root,
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_provider-argocd");
pub const NAMESPACED_CONFIGS: &str = "m.argocd.crossplane.io/v1alpha1";

pub fn crds() -> PathBuf {
    project_root().join("package/crds")
}

pub fn manifests_in(file: &Path) -> Result<Vec<Value>> {
    parse_manifests(&fs::read_to_string(file).with_context(|| file.display().to_string())?)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Each thing that a role allows, as `verb group resource`.
pub fn rights(role: &Value) -> BTreeSet<String> {
    let mut rights = BTreeSet::new();
    for rule in items(&role["rules"]) {
        for (group, resource) in items(&rule["apiGroups"])
            .iter()
            .flat_map(|group| items(&rule["resources"]).iter().map(move |it| (group, it)))
        {
            rights.extend(items(&rule["verbs"]).iter().map(|verb| format!("{verb} {group} {resource}")));
        }
    }
    rights
}

pub struct Package {
    pub file: PathBuf,
    /// Holds the package if it was made here, of the debug binary.
    made: Option<TempDir>,
}

impl Package {
    pub fn get() -> Result<&'static Self> {
        static PACKAGE: LazyLock<Result<Package>> = LazyLock::new(|| {
            if let Some(file) = path_from("PROVIDER_XPKG") {
                announce(&format!("using the package {}", file.display()));
                return Ok(Package { file, made: None });
            }
            announce("using a package of the debug binary (set PROVIDER_XPKG to use a release)");
            let folder = scratch("package")?;
            let file = folder.path().join("provider-argocd.xpkg");
            Sources::of_project(Target::default(), BINARY.into()).write(&file)?;
            Ok(Package { file, made: Some(folder) })
        });
        PACKAGE.as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    fn is_release(&self) -> bool {
        self.made.is_none()
    }

    pub async fn push(&self, registry: &Registry) -> Result<String> {
        registry.push(&self.file, "example/provider-argocd:v1.0.0").await
    }

    /// The package's files from `registry`, fit to be run.
    pub async fn pull(&self, registry: &Registry, reference: &str) -> Result<Image> {
        let image = registry.pull(reference).await?;
        if !self.is_release() {
            image.lend_libraries().await?;
        }
        Ok(image)
    }
}

pub struct World {
    pub plane: ControlPlane,
    pub argocd: ArgoCd,
    /// Carries the provider's calls to Argo CD.
    pub proxy: ArgoCdProxy,
    pub writes: WriteCounter,
}

impl World {
    /// The Secret `default/argocd` holds the `token` of an account with every right.
    pub async fn launch() -> Result<Self> {
        let plane = ControlPlane::launch().await?;
        let (argocd, writes) = (ArgoCd::launch(&plane).await?, WriteCounter::default());
        let proxy = ArgoCdProxy::open(&argocd, Ingress::default(), &writes).await?;
        let token = argocd.account("crossplane", &["g, crossplane, role:admin"]).await?;
        let world = Self { plane, argocd, proxy, writes };
        world.plane.secret("default", "argocd", json!({"token": token})).await?;
        Ok(world)
    }

    /// Waits for a key of a Secret, and returns its value.
    pub async fn secret_value(&self, namespace: &str, name: &str, key: &str) -> Result<String> {
        self.plane.objects().object("v1", "Secret", namespace, name).await?.secret_value(key).await
    }

    /// Applies a manifest once its kind is served.
    pub async fn apply(&self, manifest: Value) -> Result<Object> {
        eventually("the manifest to be taken", || self.plane.objects().apply(&manifest)).await
    }

    pub async fn apply_yaml(&self, yaml: &str) -> Result<Object> {
        self.apply(parse_manifests(yaml)?.pop().context("no manifest")?).await
    }

    /// A config's spec that leads to Argo CD's proxy, which is on `host`.
    pub fn config_spec(&self, host: &str, insecure: bool) -> Value {
        let secret = json!({"namespace": "default", "name": "argocd", "key": "token"});
        json!({
            "serverAddr": format!("{host}:{}", self.proxy.address().port()),
            "insecure": insecure,
            "credentials": {"source": "Secret", "secretRef": secret},
        })
    }

    pub async fn cluster_config(&self, name: &str, spec: Value) -> Result<Object> {
        let kind = "ClusterProviderConfig";
        self.apply(json!({"apiVersion": NAMESPACED_CONFIGS, "kind": kind, "metadata": {"name": name}, "spec": spec}))
            .await
    }

    /// Applies the config that namespaced resources use unless they name another.
    pub async fn default_config(&self) -> Result<Object> {
        self.cluster_config("default", self.config_spec("127.0.0.1", true)).await
    }

    /// Installs the provider's CRDs whose names begin with `prefix`.
    pub async fn install_crds(&self, prefix: &str) -> Result<()> {
        for file in fs::read_dir(crds())? {
            let file = file?;
            if file.file_name().to_string_lossy().starts_with(prefix) {
                self.plane.install_crd(&manifests_in(&file.path())?[0]).await?;
            }
        }
        Ok(())
    }

    /// A collector that is running already would take half a minute to notice new kinds.
    pub async fn restart_garbage_collector(&self) -> Result<()> {
        self.plane.stop(Component::ControllerManager);
        self.plane.start(Component::ControllerManager).await
    }

    /// Starts the debug binary as a plain process.
    pub async fn run_provider(&self, account: &Access, arguments: &[&str]) -> Result<Provider> {
        let program = Program::new("provider-argocd", BINARY).args(arguments);
        let provider = Provider::new(program, &self.plane, account, &self.writes).await?;
        provider.start().await?;
        Ok(provider)
    }

    /// Has Crossplane install the package from its registry, and plays the kubelet for it.
    pub async fn install_package(&self, crossplane: &Crossplane) -> Result<(Revision, Pod)> {
        let package = Package::get()?;
        let reference = package.push(&crossplane.registry).await?;
        let revision = crossplane.install("provider-argocd", &reference).await?;
        let image = package.pull(&crossplane.registry, &reference).await?;
        let pod = Pod::new(image, &revision.pod_spec, &revision.account)?;
        pod.let_out(self.proxy.address())?;
        pod.start()?;
        // Crossplane gives the pod no probe, and 2.3 makes its role only once the pod counts as ready.
        revision.become_healthy().await?;
        pod.ready(|| pod.get(8080, "/readyz")).await?;
        for crd in provider_argocd::kinds::crds()? {
            let api_version = format!("{}/v1alpha1", text(&crd["spec"]["group"]));
            let kind = text(&crd["spec"]["names"]["kind"]);
            eventually("Crossplane to activate the kind", || {
                self.plane.objects().list(&api_version, kind, "default", "")
            })
            .await?;
        }
        Ok((revision, pod))
    }
}
