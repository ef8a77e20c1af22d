//! What must hold at every moment of a run, checked as the provider's calls arrive.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    admin::Admin,
    cast::{Actor, Kind, Version},
    destinations::allowed_by_revision,
    kubernetes::{Kubernetes, Path},
};

pub const RECORD: &str = "argocd.crossplane.io/applied";

pub struct Invariants {
    admins: [Admin; 2],
    actors: Vec<Actor>,
    kubernetes: Arc<Mutex<Kubernetes>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    violations: Vec<String>,
    /// By actor: a version that it declares, and that Argo CD has not held at any call since.
    untaken: BTreeMap<usize, Version>,
    /// By server: all that is someone else's.
    bystanders: [String; 2],
    /// By server: the namespaces that any manifest of our Project has allowed.
    declared_namespaces: [BTreeSet<&'static str>; 2],
    has_stale_reads: bool,
}

impl Invariants {
    pub async fn new(admins: [Admin; 2], actors: Vec<Actor>, kubernetes: Arc<Mutex<Kubernetes>>) -> Self {
        let bystanders = [admins[0].bystanders().await, admins[1].bystanders().await];
        Self { admins, actors, kubernetes, state: Mutex::new(State { bystanders, ..State::default() }) }
    }

    pub fn violation(&self) -> Option<String> {
        self.state.lock().violations.first().cloned()
    }

    pub fn report(&self, violation: String) {
        self.state.lock().violations.push(violation);
    }

    /// Notes an edit of a manifest.
    pub fn declare(&self, index: usize, version: Version) {
        let (actor, mut state) = (&self.actors[index], self.state.lock());
        state.untaken.insert(index, version);
        if actor.kind == Kind::Project {
            state.declared_namespaces[actor.config.server].extend(allowed_by_revision(version.revision));
        }
    }

    /// A replica that lags may show an earlier version as if it were the current one, which no client can tell.
    pub fn excuse_stale_reads(&self) {
        self.state.lock().has_stale_reads = true;
    }

    pub async fn after_call_to_argocd(&self, server: usize) {
        let untaken = self.state.lock().untaken.clone();
        for (index, version) in untaken {
            let actor = &self.actors[index];
            let is_here = !actor.intrudes && actor.config.server == server;
            if is_here && self.admins[server].find(actor.kind).await.iter().any(|it| it.version == version) {
                self.state.lock().untaken.retain(|other, it| (*other, *it) != (index, version));
            }
        }
    }

    /// Someone else's object is never changed, and a Project never allows what no manifest did.
    pub async fn after_write_to_argocd(&self, server: usize) {
        let admin = &self.admins[server];
        let (bystanders, allowed) = (admin.bystanders().await, admin.allowed_namespaces().await);
        let mut state = self.state.lock();
        if bystanders != state.bystanders[server] {
            let change = format!("someone else's object was changed:\n{}\n{bystanders}", state.bystanders[server]);
            state.violations.push(change);
        }
        if !allowed.is_subset(&state.declared_namespaces[server]) {
            state.violations.push(format!("the Project was widened to {allowed:?}"));
        }
    }

    pub async fn after_write_to_kubernetes(&self, path: &Path) {
        let Some(index) = self.actors.iter().position(|actor| actor.path() == *path) else { return };
        let resource = self.kubernetes.lock().get(path).cloned();
        match resource {
            Some(resource) => self.check_ready(index, &resource),
            None => self.check_release(&self.actors[index]).await,
        }
    }

    /// Ready is never said of a generation that Argo CD has not taken. Nor does a new status keep an old Ready,
    /// since a composite reads no generations.
    fn check_ready(&self, index: usize, resource: &Value) {
        let is_current = resource["status"]["observedGeneration"] == resource["metadata"]["generation"];
        let mut state = self.state.lock();
        let is_untaken = state.untaken.contains_key(&index) && !state.has_stale_reads;
        if is_current && is_untaken && condition(resource, "Ready")["status"] == "True" {
            state
                .violations
                .push(format!("{:?} is Ready before Argo CD took its spec: {resource}", self.actors[index]));
        }
    }

    /// A resource may go only if its objects have, or if another resource has a stake in them.
    async fn check_release(&self, actor: &Actor) {
        let has_stake = |other: &Actor| {
            let kubernetes = self.kubernetes.lock();
            let record = kubernetes.get(&other.path()).map(|it| it["metadata"]["annotations"][RECORD].to_string());
            let is_held = |record: String| ["ownedSince", "creating"].iter().any(|field| record.contains(field));
            other.shares_object_with(actor) && record.is_some_and(is_held)
        };
        let left = self.admins[actor.config.server].find(actor.kind).await;
        if !actor.intrudes && !left.is_empty() && !self.actors.iter().any(has_stake) {
            self.report(format!("{actor:?} was released while its object lives: {left:?}"));
        }
    }
}

pub fn condition<'a>(resource: &'a Value, r#type: &str) -> &'a Value {
    let mut conditions = resource["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == r#type).unwrap_or(&Value::Null)
}
