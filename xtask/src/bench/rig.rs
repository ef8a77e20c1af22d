//! The servers of one run, and what a user does to them. They are thrown away with all that is in them.

use std::{
    path::Path,
    sync::{Arc, atomic::AtomicUsize},
};

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};
use http::{Method, Request, header::CONTENT_TYPE};
use serde_json::{Value, json};
use testbed::{
    ArgoCd, ControlPlane, Provider,
    argocd::Role,
    kubernetes::Access,
    net::{Listener, Network},
    provider::{self, NAMESPACE},
    repositories::GitRepository,
    simulator::Simulator,
};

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
    /// The bytes that the relay has had from Argo CD.
    pub received: Arc<AtomicUsize>,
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
        let received = Arc::<AtomicUsize>::default();
        let rig = Self {
            fleet: Fleet { url: git.url(), commit: git.commit_config_map(fleet::FOLDER, "workload", "first").await? },
            relay: Listener::metered_relay(argocd.address(), received.clone()).await?,
            received,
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

    pub async fn withdraw(&self, number: usize) -> Result<Value> {
        self.send(Method::DELETE, &format!("{APPLICATIONS}/{}", fleet::name(number)), &json!({})).await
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
}

/// Does `write` for each number below `count`.
pub async fn in_parallel<T, F: Future<Output = Result<T>>>(count: usize, write: impl Fn(usize) -> F) -> Result<()> {
    stream::iter(0..count).map(write).buffer_unordered(IN_FLIGHT).try_for_each(|_| async { Ok(()) }).await
}
