//! The servers of one run, and what a user does to them. They are thrown away with all that is in them.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use http::{
    Method, Request,
    header::{ACCEPT, CONTENT_TYPE},
};
use serde_json::{Value, json};
use testbed::{
    ArgoCd, ControlPlane, PATIENCE, Provider,
    argocd::Role,
    kubernetes::Access,
    net::{Listener, Network},
    provider::{self, NAMESPACE},
    repositories::GitRepository,
    simulator::Simulator,
};
use tokio::time::{Instant, sleep};

use super::{
    fleet::{self, Fleet},
    progress,
    setting::{Setting, Subject},
};

/// How many writes a user has in flight. It is also how many resources a provider works on at once by default.
pub const IN_FLIGHT: usize = 10;

pub const APPLICATIONS: &str = "/apis/applications.argocd.crossplane.io/v1alpha1/applications";

pub enum Backend {
    RealIfAtHand,
    Simulator,
}

pub struct Rig {
    pub fleet: Fleet,
    /// Carries a provider's connections to Argo CD byte for byte, and counts them.
    pub relay: Listener,
    pub argocd: ArgoCd,
    pub plane: ControlPlane,
    account: Access,
    _git: GitRepository,
}

impl Rig {
    pub async fn launch(crds: &Path, backend: Backend) -> Result<Self> {
        progress("Starting the servers");
        let plane = ControlPlane::launch().await?;
        let argocd = match backend {
            Backend::RealIfAtHand => ArgoCd::launch(&plane).await?,
            Backend::Simulator => ArgoCd::simulate(&plane).await?,
        };
        // Comparing a fleet takes more CPU than a small machine has, and a provider would be measured by what is left.
        argocd.stop(Role::Controller).await;
        argocd.stop(Role::SetController).await;
        plane.install_crds(crds).await?;
        let git = GitRepository::new().await?;
        let rig = Self {
            fleet: Fleet { url: git.url(), commit: git.commit_config_map(fleet::FOLDER, "workload", "first").await? },
            relay: Listener::relay(argocd.address()).await?,
            account: provider::account(&plane, "provider", crds).await?,
            argocd,
            plane,
            _git: git,
        };
        rig.configure().await?;
        Ok(rig)
    }

    async fn configure(&self) -> Result<()> {
        let token = self.argocd.account("provider", &["g, provider, role:admin"]).await?;
        self.create_secret("argocd-token", &token).await?;
        let secret = json!({"namespace": NAMESPACE, "name": "argocd-token", "key": "value"});
        let config = json!({
            "apiVersion": "argocd.crossplane.io/v1alpha1",
            "kind": "ProviderConfig",
            "metadata": {"name": "default"},
            "spec": {
                "serverAddr": self.relay.address().to_string(),
                "insecure": true,
                "credentials": {"source": "Secret", "secretRef": secret},
            },
        });
        self.plane.objects().apply(&config).await.map(drop)
    }

    pub fn simulator(&self) -> Result<&Simulator> {
        self.argocd.simulator().context("this scenario needs the simulator")
    }

    pub async fn setting(&self, subject: &str) -> Result<Setting> {
        let kubernetes = self.plane.client().apiserver_version().await?.git_version;
        let argocd = match self.argocd.simulator() {
            None => format!("Argo CD {} without its controllers", self.argocd.version()),
            Some(_) => "the Argo CD simulator".to_owned(),
        };
        Setting::new(subject, format!("Kubernetes {kubernetes}, {argocd}"))
    }

    /// Starts a provider with no flags but `flags`, and at most the address of its metrics.
    pub async fn start(&self, subject: &Subject, flags: &[&str]) -> Result<Provider<()>> {
        // The real Argo CD needs a namespace anyway, so there every provider gets one, and the same relays with it.
        let network = (subject.listens_everywhere || self.argocd.is_real()).then(Network::new).transpose()?;
        network.iter().try_for_each(|network| network.let_out(self.relay.address()))?;
        let provider = Provider::direct(subject.program.clone().args(flags), network.as_ref(), &self.account).await?;
        provider.start().await?;
        Ok(provider)
    }

    /// Seeds the simulator with a fleet, and has a running provider adopt it.
    pub async fn adopt(&self, size: usize) -> Result<()> {
        progress(&format!("Adopting {size} Applications"));
        self.fleet.seed(self.simulator()?, size)?;
        in_parallel(size, |number| self.declare(number)).await?;
        self.all_are(&["SYNCED", "READY"], size).await
    }

    /// Creates one resource of the fleet, and returns it as stored.
    pub async fn declare(&self, number: usize) -> Result<Value> {
        self.send(Method::POST, APPLICATIONS, &self.fleet.manifest(number)).await
    }

    /// Sends a merge patch to one resource of the fleet.
    pub async fn amend(&self, number: usize, patch: &Value) -> Result<Value> {
        self.send(Method::PATCH, &format!("{APPLICATIONS}/{}", fleet::name(number)), patch).await
    }

    pub async fn create_secret(&self, name: &str, value: &str) -> Result<Value> {
        let secret = json!({"metadata": {"name": name}, "stringData": {"value": value}});
        self.send(Method::POST, &format!("/api/v1/namespaces/{NAMESPACE}/secrets"), &secret).await
    }

    /// One plain write. Server-side apply would cost the API server more, which is then not left for the provider.
    pub async fn send(&self, method: Method, path: &str, body: &Value) -> Result<Value> {
        let format = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let request = Request::builder().method(&method).uri(path).header(CONTENT_TYPE, format);
        let reply = self.plane.client().request(request.body(serde_json::to_vec(body)?)?).await;
        reply.with_context(|| format!("{method} {path}"))
    }

    /// Waits until there are exactly `size` resources, and `kubectl get` would show True for each in these columns.
    ///
    /// It fails when their number has not changed for a while, so that a large fleet may take as long as it needs.
    pub async fn all_are(&self, columns: &[&str], size: usize) -> Result<()> {
        let interval = Duration::from_millis(250).max(Duration::from_millis(size as u64));
        let (mut most, mut since) = (0, Instant::now());
        loop {
            let rows = self.table(columns).await?;
            let lagging: Vec<_> = rows.iter().filter(|(_, is_true)| !is_true).map(|(name, _)| name).collect();
            let done = rows.len() - lagging.len();
            if (rows.len(), done) == (size, size) {
                return Ok(());
            }
            if done > most {
                (most, since) = (done, Instant::now());
            }
            ensure!(
                since.elapsed() < PATIENCE,
                "the provider did not settle: of {size} resources {} exist, and {done} are {columns:?}\n{}",
                rows.len(),
                self.conditions_of(lagging.first().copied()).await?,
            );
            sleep(interval).await;
        }
    }

    /// Each resource's name, and whether it is True in all of `columns`. This is far smaller than a list.
    async fn table(&self, columns: &[&str]) -> Result<Vec<(String, bool)>> {
        // Version 0 has the API server answer from its cache, and not read the whole fleet from etcd.
        let request = Request::get(format!("{APPLICATIONS}?includeObject=None&resourceVersion=0"))
            .header(ACCEPT, "application/json;as=Table;g=meta.k8s.io;v=v1");
        let table: Value = self.plane.client().request(request.body(Vec::new())?).await?;
        let items = |key: &str| table[key].as_array().into_iter().flatten();
        let position = |column: &&str| {
            items("columnDefinitions")
                .position(|it| it["name"] == *column)
                .with_context(|| format!("no column {column}"))
        };
        let positions = columns.iter().map(position).collect::<Result<Vec<_>>>()?;
        let row = |cells: &Value| {
            (cells[0].as_str().unwrap_or_default().to_owned(), positions.iter().all(|&at| cells[at] == "True"))
        };
        Ok(items("rows").map(|it| row(&it["cells"])).collect())
    }

    async fn conditions_of(&self, name: Option<&String>) -> Result<String> {
        let Some(name) = name else { return Ok(String::new()) };
        let resource = self.plane.objects().object(fleet::API_VERSION, "Application", "", name).await?.get().await?;
        Ok(format!("{name} has the conditions {:#}", resource["status"]["conditions"]))
    }
}

/// Does `write` for each number below `count`.
pub async fn in_parallel<T, F: Future<Output = Result<T>>>(count: usize, write: impl Fn(usize) -> F) -> Result<()> {
    stream::iter(0..count).map(write).buffer_unordered(IN_FLIGHT).try_for_each(|_| async { Ok(()) }).await
}
