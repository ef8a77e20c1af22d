//! All that the simulator knows, behind one lock.

use std::collections::{BTreeMap, BTreeSet};

use tonic::Status;

use super::{
    NAMESPACE, Options, Role, WeakSimulator, accounts::Accounts, clock::Clock, clusters::Clusters,
    controllers::Workers, matching::glob, project_rules::default_project, rbac::Policy, repositories::Repositories,
    shape::Release, store::Store,
};
use crate::wire::v1alpha1::{AppProject, Application, ApplicationSet, GnuPgPublicKey};

pub struct State {
    pub options: Options,
    pub release: Release,
    pub clock: Clock,
    pub accounts: Accounts,
    pub anonymous: bool,
    pub policy: Policy,
    pub applications: Store<Application>,
    pub sets: Store<ApplicationSet>,
    pub projects: Store<AppProject>,
    pub clusters: Clusters,
    pub repositories: Repositories,
    /// What the source hydrator pushes with.
    pub write_repositories: Repositories,
    /// By host and algorithm, which is empty for a host's TLS certificates.
    pub certificates: BTreeMap<(String, String), String>,
    pub gpg_keys: BTreeMap<String, GnuPgPublicKey>,
    pub workers: Workers,
    stopped: BTreeSet<Role>,
    ids: u64,
}

impl State {
    pub fn new(options: Options, simulator: WeakSimulator) -> Self {
        let (release, clock) = (Release::parse(&options.version), Clock::new(options.start));
        let mut projects = Store::new(release, clock);
        projects.admit(default_project());
        Self {
            release,
            clock,
            accounts: Accounts::new(options.start),
            anonymous: false,
            policy: Policy::default(),
            applications: Store::new(release, clock),
            sets: Store::new(release, clock),
            projects,
            clusters: Clusters::new(release),
            repositories: Repositories::default(),
            write_repositories: Repositories::default(),
            certificates: BTreeMap::new(),
            gpg_keys: BTreeMap::new(),
            workers: Workers::new(simulator),
            stopped: BTreeSet::new(),
            ids: 0,
            options,
        }
    }

    pub fn shelf(&mut self, write: bool) -> &mut Repositories {
        if write { &mut self.write_repositories } else { &mut self.repositories }
    }

    pub fn is_running(&self, role: Role) -> bool {
        !self.stopped.contains(&role)
    }

    pub fn set_running(&mut self, role: Role, running: bool) {
        if !running {
            self.stopped.insert(role);
        } else if self.stopped.remove(&role) && role == Role::Controller {
            self.clusters.needs_survey = true;
        }
        self.workers.wake_all();
    }

    /// An id in the form of a UUID.
    pub fn new_id(&mut self) -> String {
        self.ids += 1;
        format!("00000000-0000-4000-8000-{:012x}", self.ids)
    }

    pub fn check_namespace(&self, namespace: &str) -> Result<(), Status> {
        if namespace == NAMESPACE || self.options.application_namespaces.iter().any(|pattern| glob(pattern, namespace))
        {
            return Ok(());
        }
        Err(Status::unknown(format!("namespace '{namespace}' is not permitted")))
    }
}
