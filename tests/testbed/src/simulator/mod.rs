//! Argo CD in memory: its gRPC services, its RBAC and small versions of its controllers.
//!
//! The contract suite holds it to the real server's answers. It keeps time by `tokio::time` alone and
//! reaches the outside only through [`Surroundings`], so it also runs in-process on a paused clock.

mod accounts;
mod application_rules;
mod clock;
mod clusters;
mod controllers;
mod matching;
mod project_rules;
mod rbac;
mod repositories;
mod router;
mod seeding;
mod services;
mod shape;
mod state;
mod store;
mod surroundings;
mod views;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::Duration,
};

use anyhow::Result;
use jiff::Timestamp;

pub use self::{
    project_rules::{permits_destination, permits_source},
    router::{ServerFlags, Service},
    surroundings::{Apply, ConfigMapId, Offline, Rendered, Surroundings},
};
use self::{state::State, surroundings::Host};
use crate::{
    argocd::Storage,
    wire::v1alpha1::{Application, Cluster, RepoCreds, Repository},
};

/// The namespace that Argo CD runs in.
const NAMESPACE: &str = "argocd";

/// How a [`Simulator`] starts.
#[derive(Clone)]
pub struct Options {
    /// Where synced ConfigMaps go. Without a client they are kept in memory.
    pub kube: Option<kube::Client>,
    /// The release to pose as, such as `2.14.21`. Fields that it lacks are dropped.
    pub version: String,
    /// Patterns for the namespaces, besides Argo CD's own, that may hold Applications and sets.
    pub application_namespaces: Vec<String>,
    /// How often the controllers look again at an object that nobody touched.
    pub resync: Duration,
    /// How long a login lasts.
    pub session: Duration,
    /// What the simulator's clock shows at first.
    pub start: Timestamp,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            kube: None,
            version: "3.5.1".into(),
            application_namespaces: vec!["*".into()],
            resync: Duration::from_secs(3),
            session: Duration::from_secs(24 * 3600),
            start: Timestamp::now(),
        }
    }
}

impl Options {
    /// For a paused clock: a fixed start, and the real controller's slow resync.
    pub fn repeatable() -> Self {
        Self { resync: Duration::from_secs(120), start: Timestamp::constant(1_800_000_000, 0), ..Self::default() }
    }
}

/// A part of Argo CD that can stop while its API server goes on answering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Controller,
    RepoServer,
    SetController,
}

/// A handle on one simulated Argo CD. Its controllers stop when the last handle and service are dropped.
#[derive(Clone)]
pub struct Simulator(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    surroundings: Arc<dyn Surroundings>,
}

impl Simulator {
    /// An Argo CD that runs `git` and dials loopback addresses.
    pub fn new(options: Options) -> Self {
        let host = Host::new(options.kube.clone());
        Self::within(Arc::new(host), options)
    }

    /// An Argo CD that touches nothing outside the process, and behaves the same on every run.
    pub fn offline() -> Self {
        Self::within(Arc::new(Offline::default()), Options::repeatable())
    }

    /// An Argo CD in surroundings that the caller keeps a handle on, such as an [`Offline`].
    pub fn within(surroundings: Arc<dyn Surroundings>, options: Options) -> Self {
        Self(Arc::new_cyclic(|shared| Shared {
            state: Mutex::new(State::new(options, WeakSimulator(shared.clone()))),
            surroundings,
        }))
    }

    /// Every gRPC service, routed by path.
    pub fn service(&self) -> Service {
        Service::new(self.clone())
    }

    /// Adds an account that may hold tokens and, given a password, log in. Changes the password of one that exists.
    pub fn add_account(&self, name: &str, password: Option<&str>) {
        self.state().add_account(name, password);
    }

    /// A token of the account. With 0 it never expires, and with less it already has.
    pub fn mint_token(&self, account: &str, expires_in_seconds: i64) -> String {
        let mut state = self.state();
        let id = state.new_id();
        state.issue_account_token(account, id, expires_in_seconds)
    }

    /// Replaces `policy.csv`.
    pub fn set_policy(&self, csv: &str) {
        self.state().policy = rbac::Policy::parse(csv.lines());
    }

    /// Lets in callers who have no valid token.
    pub fn set_anonymous(&self, enabled: bool) {
        self.state().anonymous = enabled;
    }

    /// Stops or starts a role.
    pub fn set_running(&self, role: Role, running: bool) {
        self.state().set_running(role, running);
    }

    /// Every Application, also those that the API refuses to show.
    pub fn stored_applications(&self) -> Vec<Arc<Application>> {
        self.state().applications.iter().cloned().collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0.state)
    }

    fn surroundings(&self) -> &dyn Surroundings {
        self.0.surroundings.as_ref()
    }
}

#[tonic::async_trait]
impl Storage for Simulator {
    async fn cluster(&self, server: &str) -> Result<Option<Cluster>> {
        Ok(self.state().clusters.registered(server).cloned())
    }

    async fn repository(&self, write: bool, url: &str, project: &str) -> Result<Option<Repository>> {
        Ok(self.state().shelf(write).registered(url, project).cloned())
    }

    async fn template(&self, write: bool, url: &str) -> Result<Option<RepoCreds>> {
        Ok(self.state().shelf(write).templates.get(&matching::normal_url(url)).cloned())
    }

    async fn certificate(&self, host: &str, algorithm: &str) -> Result<Option<String>> {
        Ok(self.state().certificates.get(&(host.into(), algorithm.into())).cloned())
    }

    async fn gpg_key(&self, id: &str) -> Result<Option<String>> {
        Ok(self.state().gpg_keys.get(id).and_then(|key| key.key_data.clone()))
    }
}

/// What background tasks hold, so that they do not keep the simulator alive.
#[derive(Clone)]
struct WeakSimulator(Weak<Shared>);

impl WeakSimulator {
    fn upgrade(&self) -> Option<Simulator> {
        self.0.upgrade().map(Simulator)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
