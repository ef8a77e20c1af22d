//! Ties the watches, the index and the queue together, and runs the passes.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use futures::future::BoxFuture;
use kube::core::{Selector, SelectorExt};
use parking_lot::Mutex;
use tokio::task::{JoinError, JoinSet};
use tokio_util::sync::CancellationToken;

use super::{
    Next, Priority,
    dependencies::Dependencies,
    index::{Entry, Index, Profile},
    metrics::Metrics,
    queue::{LaneId, Queue},
    usages::Usages,
    watch::{self, SpecSummary, StatusSummary, Summary, Update},
};
use crate::crossplane::{
    conditions::{READY, SYNCED},
    kubernetes::Kubernetes,
    managed::{Managed, Record, annotations},
    object::{ApiType, Key, SECRET},
};

/// How long running passes get to finish at shutdown. A pod has 30 s, and an interrupted pass is safe.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);
/// Gathers the arrival of many resources into one pass of their config.
const USER_COUNT_DELAY: Duration = Duration::from_millis(500);

/// The names that differ from one provider to the next.
pub struct ProviderApi {
    pub name: &'static str,
    pub record_annotation: &'static str,
    /// Held on the Secrets of a namespaced config that is in use.
    pub secret_finalizer: &'static str,
    pub legacy_config: &'static ApiType,
    pub config: &'static ApiType,
    pub cluster_config: &'static ApiType,
    pub legacy_usage: &'static ApiType,
    pub usage: &'static ApiType,
}

impl ProviderApi {
    pub fn configs(&self) -> [&'static ApiType; 3] {
        [self.legacy_config, self.config, self.cluster_config]
    }
}

#[derive(Clone)]
pub struct Settings {
    pub poll: Duration,
    pub full_pass_interval: Duration,
    pub state_metric_interval: Duration,
    pub max_reconcile_rate: u32,
    pub management_policies: bool,
    pub cross_namespace_secrets: bool,
    pub changelog_socket: Option<PathBuf>,
    pub shard: Selector,
}

/// Reconciles the objects of some types.
pub trait Controller: Send + Sync {
    fn types(&self) -> Vec<&'static ApiType>;

    /// Also called for an object that has gone or belongs to another shard.
    fn reconcile<'a>(&'a self, engine: &'a Arc<Engine>, key: &'a Key) -> BoxFuture<'a, Next>;
}

pub struct Engine {
    pub kubernetes: Kubernetes,
    pub provider: &'static ProviderApi,
    pub settings: Settings,
    pub index: Index,
    pub metrics: Metrics,
    pub usages: Usages,
    pub dependencies: Dependencies,
    /// The types of all managed resources.
    pub managed: Vec<&'static ApiType>,
    held_secrets: Mutex<BTreeSet<Key>>,
    queue: Queue,
}

impl Engine {
    pub fn new(
        kubernetes: Kubernetes,
        provider: &'static ProviderApi,
        managed: Vec<&'static ApiType>,
        settings: Settings,
        metrics: Metrics,
    ) -> Arc<Self> {
        Arc::new(Self {
            queue: Queue::new(settings.max_reconcile_rate, settings.full_pass_interval),
            index: Index::default(),
            usages: Usages::default(),
            dependencies: Dependencies::default(),
            held_secrets: Mutex::default(),
            kubernetes,
            provider,
            settings,
            metrics,
            managed,
        })
    }

    /// Runs until `stop`, or until a task dies. Dropping the future aborts every task at once.
    pub async fn run(
        self: &Arc<Self>,
        controllers: Vec<Arc<dyn Controller>>,
        stop: &CancellationToken,
    ) -> Result<(), JoinError> {
        let by_type: BTreeMap<_, _> =
            controllers.iter().flat_map(|it| it.types().into_iter().map(move |api| (api, it.clone()))).collect();
        let mut background = JoinSet::new();
        for api in by_type.keys() {
            background.spawn(self.clone().follow_objects(api));
        }
        for api in [self.provider.legacy_usage, self.provider.usage] {
            background.spawn(self.clone().follow_usages(api));
        }
        background.spawn(self.clone().follow_secrets());
        background.spawn(self.clone().count_resources());

        let mut passes = JoinSet::new();
        loop {
            tokio::select! {
                biased;
                () = stop.cancelled() => break,
                Some(ended) = background.join_next() => ended?,
                Some(ended) = passes.join_next() => ended?,
                turn = self.queue.next() => {
                    let (engine, controller) = (self.clone(), by_type.get(turn.key.api).cloned());
                    passes.spawn(async move {
                        engine.dependencies.clear(&turn.key);
                        let next = match controller {
                            Some(controller) => controller.reconcile(&engine, &turn.key).await,
                            None => Next::Stop,
                        };
                        engine.index.end_reservations(&turn.key);
                        tracing::debug!(resource = %turn.key, ?next, "reconciled");
                        engine.queue.finish(turn, next);
                    });
                }
            }
        }
        drop(tokio::time::timeout(SHUTDOWN_GRACE, async { while passes.join_next().await.is_some() {} }).await);
        passes.shutdown().await;
        Ok(())
    }

    pub fn wake(&self, key: &Key, priority: Priority) {
        self.wake_after(key, priority, Duration::ZERO);
    }

    /// Counts as a poll of `key`: its external object was just seen, through `config`, to be unchanged.
    pub fn confirm(&self, key: &Key, config: &Key) {
        self.queue.confirm(key, &LaneId::UsersOf(config.clone()));
    }

    /// Retries the failing users of a config that has changed or recovered.
    pub fn retry_users(&self, config: &Key) {
        self.queue.retry_failed(&LaneId::UsersOf(config.clone()));
    }

    /// The Secrets in `namespace` that carry the provider's finalizer.
    pub fn held_secrets(&self, namespace: &str) -> Vec<Key> {
        self.held_secrets.lock().iter().filter(|key| *key.namespace == *namespace).cloned().collect()
    }

    /// Takes in a resource that the running pass has just read or written, so that its echo wakes nothing.
    pub fn saw(&self, key: &Key, resource: &Managed) {
        let summary = Summary {
            metadata: resource.metadata.clone(),
            spec: SpecSummary { provider_config_ref: resource.spec.provider_config_ref.clone() },
            status: StatusSummary { conditions: resource.status.conditions.clone() },
        };
        let entry = self.entry(key, &summary);
        if self.index.read(key, |known| known.resource_version < entry.resource_version) == Some(true) {
            self.store(key, Some(entry));
        }
    }

    fn wake_after(&self, key: &Key, priority: Priority, delay: Duration) {
        let config = self.index.read(key, |entry| entry.config.clone().filter(|_| entry.in_shard)).flatten();
        self.queue.wake(key, config.map_or_else(|| LaneId::Own(key.clone()), LaneId::UsersOf), priority, delay);
    }

    async fn follow_objects(self: Arc<Self>, api: &'static ApiType) {
        let mut unlisted = BTreeSet::new();
        let report = |update| match update {
            Update::Listing => self.index.each(api, |key, _| unlisted.extend([key.clone()])),
            Update::Listed(object) => {
                let key = object.metadata.key(api);
                unlisted.remove(&key);
                // What was settled before we started can wait its turn.
                let synced = object.status.conditions.get(SYNCED);
                let current = synced.is_some_and(|it| it.observed_generation == Some(object.metadata.generation));
                let routine = current && !object.metadata.is_deleting() && self.index.read(&key, |_| ()).is_none();
                self.changed(
                    &key,
                    Some(self.entry(&key, &object)),
                    if routine { Priority::Routine } else { Priority::Urgent },
                );
            }
            Update::Complete => {
                std::mem::take(&mut unlisted).iter().for_each(|key| self.changed(key, None, Priority::Urgent));
                self.index.mark_listed(api);
            }
            Update::Changed(object) => {
                let key = object.metadata.key(api);
                let entry = self.entry(&key, &object);
                if self.index.read(&key, |known| known.resource_version > entry.resource_version) != Some(true) {
                    self.changed(&key, Some(entry), Priority::Urgent);
                }
            }
            Update::Deleted(object) => self.changed(&object.metadata.key(api), None, Priority::Urgent),
        };
        watch::follow::<false>(self.kubernetes.client.clone(), api, report).await;
    }

    async fn follow_usages(self: Arc<Self>, api: &'static ApiType) {
        let report = |update| {
            self.usages.update(api, &update);
            if matches!(update, Update::Complete) {
                self.index.mark_listed(api);
            }
        };
        watch::follow::<true>(self.kubernetes.client.clone(), api, report).await;
    }

    /// Only metadata is sent, and nothing is kept of a Secret that we do not hold.
    async fn follow_secrets(self: Arc<Self>) {
        let report = |update: Update| {
            let (secret, exists) = match &update {
                Update::Listing => return self.held_secrets.lock().clear(),
                Update::Complete => return self.index.mark_listed(SECRET),
                Update::Listed(secret) | Update::Changed(secret) => (&secret.metadata, true),
                Update::Deleted(secret) => (&secret.metadata, false),
            };
            let key = secret.key(SECRET);
            self.wake_readers(&key);
            if exists && secret.has_finalizer(self.provider.secret_finalizer) {
                self.held_secrets.lock().insert(key);
            } else {
                self.held_secrets.lock().remove(&key);
            }
        };
        watch::follow::<true>(self.kubernetes.client.clone(), SECRET, report).await;
    }

    async fn count_resources(self: Arc<Self>) {
        loop {
            self.managed.iter().for_each(|api| self.metrics.count(&self.index, api));
            tokio::time::sleep(self.settings.state_metric_interval).await;
        }
    }

    fn changed(&self, key: &Key, entry: Option<Entry>, priority: Priority) {
        // Every shard follows every config, since its resources may use any of them.
        let trigger = |entry: &Entry| (entry.in_shard || !self.managed.contains(&key.api)).then_some(entry.trigger);
        let new = entry.as_ref().and_then(trigger);
        if self.store(key, entry).as_ref().and_then(trigger) != new {
            self.wake(key, priority);
        }
    }

    /// Updates the index and wakes the others whom that concerns.
    fn store(&self, key: &Key, new: Option<Entry>) -> Option<Entry> {
        let old = self.index.replace(key, new.clone());
        let [old_config, new_config] = [&old, &new].map(|entry| entry.as_ref().and_then(|entry| entry.config.as_ref()));
        if old_config != new_config {
            for config in old_config.into_iter().chain(new_config) {
                self.wake_after(config, Priority::Urgent, USER_COUNT_DELAY);
            }
        }
        if old.as_ref().map(|entry| &entry.profile) != new.as_ref().map(|entry| &entry.profile) {
            self.wake_readers(key);
        }
        old
    }

    fn wake_readers(&self, key: &Key) {
        self.dependencies.readers(key).iter().for_each(|reader| self.wake(reader, Priority::Urgent));
    }

    fn entry(&self, key: &Key, Summary { metadata, spec, status }: &Summary) -> Entry {
        let record = Record::read(self.provider, key, metadata).unwrap_or_default();
        let ours = |name: &str| name == self.provider.record_annotation || annotations::CREATE.contains(&name);
        let annotations: Vec<_> = metadata.annotations.iter().filter(|(name, _)| !ours(name)).collect();
        let edits = (&metadata.uid, metadata.generation, &metadata.labels, annotations, &metadata.finalizers);
        let managed = self.managed.contains(&key.api);
        Entry {
            uid: metadata.uid.as_str().into(),
            // Kubernetes orders the versions of one type as numbers.
            resource_version: metadata.resource_version.parse().unwrap_or_default(),
            trigger: BuildHasherDefault::<DefaultHasher>::default().hash_one((
                edits,
                metadata.is_deleting(),
                record.id.is_null(),
            )),
            in_shard: self.settings.shard.matches(&metadata.labels),
            config: spec.provider_config_ref.key(self.provider, key).ok().filter(|_| managed),
            ready: status.conditions.holds(READY),
            synced: status.conditions.holds(SYNCED),
            created: metadata.creation_timestamp,
            profile: Profile {
                labels: (&metadata.labels).into(),
                controller_uid: metadata.controller().map(|owner| owner.uid.as_str().into()),
                exports: (&record.exports).into(),
                claims: record.claims(key.api),
            },
        }
    }
}
