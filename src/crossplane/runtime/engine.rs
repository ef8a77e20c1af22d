//! Ties the watches, the index and the queue together, and runs the passes.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use futures::future::BoxFuture;
use kube::core::Selector;
use parking_lot::Mutex;
use tokio::task::{JoinError, JoinSet};
use tokio_util::sync::CancellationToken;

use super::{
    Next, Priority,
    config_versions::ConfigVersions,
    dependencies::Dependencies,
    echoes::Echoes,
    index::Index,
    metrics::Metrics,
    queue::{LaneId, Queue},
    resume::{Resumptions, Start},
    usages::Usages,
};
use crate::crossplane::{
    kubernetes::Kubernetes,
    object::{ApiType, Key},
};

/// How long running passes get to finish at shutdown. A pod has 30 s, and an interrupted pass is safe.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);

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
    pub echoes: Echoes,
    pub resumptions: Resumptions,
    pub(super) config_versions: ConfigVersions,
    pub(super) held_secrets: Mutex<BTreeSet<Key>>,
    /// Until we lead: how each object will be taken up.
    pub(super) standby: Mutex<Option<BTreeMap<Key, Start>>>,
    pub(super) queue: Queue,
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
            echoes: Echoes::default(),
            resumptions: Resumptions::default(),
            config_versions: ConfigVersions::default(),
            held_secrets: Mutex::default(),
            standby: Mutex::new(Some(BTreeMap::new())),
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
        self.run_after(std::future::ready(()), controllers, stop).await
    }

    /// Until `lead`, it only follows Kubernetes, so that a standby takes over a fleet without having to list it.
    pub async fn run_after(
        self: &Arc<Self>,
        lead: impl Future,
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
        tokio::select! {
            biased;
            () = stop.cancelled() => return Ok(()),
            Some(ended) = background.join_next() => return ended,
            _ = lead => {}
        }
        let starts = self.standby.lock().take();
        starts.into_iter().flatten().for_each(|(key, start)| start.take_up(self, &key));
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
                        engine.echoes.begin(&turn.key);
                        let next = match controller {
                            Some(controller) => controller.reconcile(&engine, &turn.key).await,
                            None => Next::Stop,
                        };
                        engine.index.end_reservations(&turn.key);
                        tracing::debug!(resource = %turn.key, ?next, "reconciled");
                        let key = turn.key.clone();
                        engine.queue.assign(&turn, engine.lane(&key));
                        engine.queue.finish(turn, next);
                        engine.echoes.end(&key);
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
        if self.index.read(key, |entry| entry.synced) == Some(true) {
            self.queue.confirm(key, &LaneId::UsersOf(config.clone()));
        }
    }

    /// Retries the failing users of a config that has changed or recovered.
    pub fn retry_users(&self, config: &Key) {
        self.queue.retry_failed(&LaneId::UsersOf(config.clone()));
    }

    /// The Secrets in `namespace` that carry the provider's finalizer.
    pub fn held_secrets(&self, namespace: &str) -> Vec<Key> {
        self.held_secrets.lock().iter().filter(|key| *key.namespace == *namespace).cloned().collect()
    }

    pub fn wake_after(&self, key: &Key, priority: Priority, delay: Duration) {
        self.queue.wake(key, self.lane(key), priority, delay);
    }

    pub(super) fn is_standing_by(&self) -> bool {
        self.standby.lock().is_some()
    }

    pub(super) fn lane(&self, key: &Key) -> LaneId {
        let config = self.index.read(key, |entry| entry.config.clone().filter(|_| entry.in_shard)).flatten();
        config.map_or_else(|| LaneId::Own(key.clone()), LaneId::UsersOf)
    }

    async fn count_resources(self: Arc<Self>) {
        loop {
            self.managed.iter().for_each(|api| self.metrics.count(&self.index, api));
            tokio::time::sleep(self.settings.state_metric_interval).await;
        }
    }
}
