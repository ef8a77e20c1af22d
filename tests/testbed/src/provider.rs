//! A provider binary, run with the rights that Crossplane would give it.

use std::{collections::BTreeMap, fs, net::SocketAddr, ops::Deref, path::Path};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    ControlPlane, eventually,
    kubernetes::{Access, Objects, read_manifests},
    metrics::{Sample, samples},
    net::{Listener, Network, Port, http},
    process::{Process, Program, scratch},
    proxy::{KubernetesProxy, WriteCounter},
};

/// Where a provider's ServiceAccount and Lease live.
pub const NAMESPACE: &str = "crossplane-system";

/// Where a provider built on crossplane-runtime serves its metrics.
const GO_METRICS: ([u8; 4], u16) = ([127, 0, 0, 1], 8080);

/// Creates a ServiceAccount with exactly the role that Crossplane grants to a safe-start package of these CRDs.
pub async fn account(plane: &ControlPlane, name: &str, crds: &Path) -> Result<Access> {
    let role = json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": {"name": name},
        "rules": rules(&read_manifests(crds)?)?,
    });
    plane.create_namespace(NAMESPACE).await?;
    plane.objects().apply(&role).await?;
    let access = plane.service_account(NAMESPACE, name).await?;
    plane.bind(NAMESPACE, name, name).await?;
    let objects = Objects::new(access.client().await?);
    eventually("the provider's role to be in force", || objects.list("v1", "ConfigMap", NAMESPACE, "")).await?;
    Ok(access)
}

fn rules(crds: &[Value]) -> Result<Vec<Value>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for crd in crds {
        let group = crd["spec"]["group"].as_str().context("a CRD has no group")?;
        let plural = crd["spec"]["names"]["plural"].as_str().context("a CRD has no plural")?;
        groups.entry(group).or_default().extend([plural.to_owned(), format!("{plural}/status")]);
    }
    let mut rules = vec![
        json!({"apiGroups": Vec::from_iter(groups.keys()), "resources": ["*/finalizers"], "verbs": ["update"]}),
        json!({
            "apiGroups": ["", "coordination.k8s.io"],
            "resources": ["secrets", "configmaps", "events", "leases"],
            "verbs": ["*"],
        }),
        json!({
            "apiGroups": ["apiextensions.k8s.io"],
            "resources": ["customresourcedefinitions"],
            "verbs": ["get", "list", "watch"],
        }),
    ];
    let verbs = ["get", "list", "watch", "update", "patch", "create"];
    rules.extend(
        groups.iter().map(|(group, plurals)| json!({"apiGroups": [group], "resources": plurals, "verbs": verbs})),
    );
    Ok(rules)
}

/// A provider binary. It is a [`Process`], for its log, memory and signals.
pub struct Provider<Route = KubernetesProxy> {
    process: Process,
    /// Carries this provider's calls to the API server, and no others.
    pub kubernetes: Route,
    metrics: Metrics,
    _folder: TempDir,
}

enum Metrics {
    Direct(Port),
    Relayed(Listener),
}

impl Provider {
    /// Our provider, not yet started. `program` is given its KUBECONFIG and `--metrics-bind-address` here.
    pub async fn new(program: Program, plane: &ControlPlane, access: &Access, writes: &WriteCounter) -> Result<Self> {
        Self::proxied(program, None, plane, access, writes).await
    }

    /// A provider that listens on all interfaces, as the Go one does, not yet started.
    ///
    /// It runs inside `network`, out of which the caller lets the address of Argo CD.
    pub async fn confined(
        program: Program,
        network: &Network,
        plane: &ControlPlane,
        access: &Access,
        writes: &WriteCounter,
    ) -> Result<Self> {
        Self::proxied(program, Some(network), plane, access, writes).await
    }

    async fn proxied(
        program: Program,
        network: Option<&Network>,
        plane: &ControlPlane,
        access: &Access,
        writes: &WriteCounter,
    ) -> Result<Self> {
        let proxy = KubernetesProxy::open(plane, writes).await?;
        Self::prepare(program, network, &Access { address: proxy.address(), ..access.clone() }, proxy).await
    }
}

impl Provider<()> {
    /// A provider with no proxy to slow it down, not yet started. Given a `network`, it is [`Provider::confined`].
    pub async fn direct(program: Program, network: Option<&Network>, access: &Access) -> Result<Self> {
        Self::prepare(program, network, access, ()).await
    }
}

impl<Route> Provider<Route> {
    async fn prepare(program: Program, network: Option<&Network>, access: &Access, kubernetes: Route) -> Result<Self> {
        let (program, metrics) = match network {
            Some(network) => {
                network.let_out(access.address)?;
                (program.inside(network), Metrics::Relayed(network.let_in(GO_METRICS.into()).await?))
            }
            None => {
                let port = Port::reserve()?;
                (program.flag("--metrics-bind-address", port.to_string()), Metrics::Direct(port))
            }
        };
        let folder = scratch("provider")?;
        let kubeconfig = folder.path().join("kubeconfig");
        fs::write(&kubeconfig, access.kubeconfig())?;
        Ok(Self { process: program.env("KUBECONFIG", kubeconfig).prepare()?, kubernetes, metrics, _folder: folder })
    }

    /// Starts the provider, unless it is running, and waits until it serves its metrics.
    pub async fn start(&self) -> Result<()> {
        self.process.start()?;
        self.process.ready(|| self.metrics()).await.map(drop)
    }

    /// SIGKILL, then [`Self::start`].
    pub async fn restart(&self) -> Result<()> {
        self.kill();
        self.start().await
    }

    /// The text of `/metrics`, `/healthz` or `/readyz`. Any status but success is an error.
    pub async fn get(&self, path: &str) -> Result<String> {
        http::get(self.metrics_address(), path).await
    }

    pub async fn metrics(&self) -> Result<String> {
        self.get("/metrics").await
    }

    /// The sum of the samples of the metric `name` that have all of `labels`.
    pub async fn metric(&self, name: &str, labels: &[(&str, &str)]) -> Result<f64> {
        let text = self.metrics().await?;
        let wanted = |sample: &Sample| labels.iter().all(|&(label, value)| sample.label(label) == Some(value));
        Ok(samples(&text, name)?.into_iter().filter(wanted).map(|sample| sample.value).sum())
    }

    fn metrics_address(&self) -> SocketAddr {
        match &self.metrics {
            Metrics::Direct(port) => port.address(),
            Metrics::Relayed(relay) => relay.address(),
        }
    }
}

impl<Route> Deref for Provider<Route> {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}
