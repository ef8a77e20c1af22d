//! Ties the watches, the index and the queue together, and runs the passes.

mod arrivals;
mod config_versions;
mod feed;
mod intake;
mod mark;
mod outage;
mod outline;
#[doc(hidden)]
pub mod resume;
mod secret_versions;
#[doc(hidden)]
pub mod usages;
mod watch;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures::future::BoxFuture;
use kube::core::Selector;
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    task::{JoinError, JoinSet},
};
use tokio_util::sync::CancellationToken;

use self::{
    arrivals::Arrivals,
    config_versions::ConfigVersions,
    outage::Outage,
    outline::Outlines,
    resume::{Resumptions, Start},
    secret_versions::SecretVersions,
    usages::Usages,
};
use super::{
    Kubernetes, Metrics, Next, Priority,
    deferred::DeferredEvents,
    dependencies::Dependencies,
    index::Index,
    queue::{LaneId, Queue},
};
use crate::api::{ApiType, Key, ProviderApi};

pub(crate) use self::{config_versions::SpecVersion, mark::Mark};

/// How long running passes get to finish at shutdown. A pod has 30 s, and an interrupted pass is safe.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);
/// The wait for a bulk check's next object is far shorter than the pause between two checks, or no poll would come.
const BULK_GAPS_IN_A_POLL: u32 = 20;

/// What a provider's flags usually set.
#[derive(Clone)]
pub struct Settings {
    /// How often each external object is checked.
    pub poll: Duration,
    /// The longest that a resource goes without a pass while it is confirmed in bulk.
    pub full_pass_interval: Duration,
    /// How often resources are counted for the metrics.
    pub state_metric_interval: Duration,
    /// For each config: the passes that run at once, and the routine passes a second.
    pub max_reconcile_rate: u32,
    /// Whether `managementPolicies` is honoured.
    pub management_policies: bool,
    /// Whether a namespaced object may read Secrets in other namespaces.
    pub cross_namespace_secrets: bool,
    /// Where Crossplane's change log sidecar listens, if there is one.
    pub changelog_socket: Option<PathBuf>,
    /// Only the objects with these labels are reconciled.
    pub shard: Selector,
}

impl Default for Settings {
    /// Those of Crossplane's own providers.
    fn default() -> Self {
        Self {
            poll: Duration::from_secs(60),
            full_pass_interval: Duration::from_secs(3600),
            state_metric_interval: Duration::from_secs(5),
            max_reconcile_rate: 10,
            management_policies: true,
            cross_namespace_secrets: false,
            changelog_socket: None,
            shard: Selector::default(),
        }
    }
}

impl Settings {
    /// What falls due later than this is left to a full pass that will come before it.
    pub(crate) fn horizon(&self) -> Duration {
        2 * self.full_pass_interval
    }
}

/// Reconciles the objects of some types.
pub trait Controller: Send + Sync {
    /// The types that it reconciles.
    fn types(&self) -> Vec<&'static ApiType>;

    /// The types that its references can name. Of another shard's resources, only these are indexed whole.
    fn referenced_types(&self) -> Vec<&'static ApiType> {
        Vec::new()
    }

    /// Also called for an object that has gone or belongs to another shard.
    fn reconcile<'a>(&'a self, engine: &'a Arc<Engine>, key: &'a Key) -> BoxFuture<'a, Next>;
}

/// Watches Kubernetes, and runs the controllers' passes.
pub struct Engine {
    /// The API server.
    pub kubernetes: Kubernetes,
    /// The provider's own names.
    pub provider: &'static ProviderApi,
    /// As they were given.
    pub settings: Settings,
    #[doc(hidden)]
    pub index: Index,
    #[doc(hidden)]
    pub metrics: Metrics,
    #[doc(hidden)]
    pub usages: Usages,
    #[doc(hidden)]
    pub dependencies: Dependencies,
    /// The types of all managed resources.
    pub managed: Vec<&'static ApiType>,
    /// The events that wait for a running pass to end.
    #[doc(hidden)]
    pub echoes: DeferredEvents,
    #[doc(hidden)]
    pub resumptions: Resumptions,
    pub(crate) version: OnceLock<&'static str>,
    pub(crate) config_map_read: Notify,
    pub(crate) is_planning: AtomicBool,
    pub(crate) outlines: Outlines,
    pub(crate) queue: Queue,
    arrivals: Arrivals,
    config_versions: ConfigVersions,
    secret_versions: SecretVersions,
    outage: Outage,
    held_secrets: Mutex<BTreeSet<Key>>,
    /// Until we lead: how each object will be taken up.
    standby: Mutex<Option<BTreeMap<Key, Start>>>,
}

impl Engine {
    /// `managed` has both types of every managed kind.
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
            echoes: DeferredEvents::default(),
            resumptions: Resumptions::default(),
            arrivals: Arrivals::default(),
            config_versions: ConfigVersions::default(),
            outlines: Outlines::default(),
            secret_versions: SecretVersions::default(),
            outage: Outage::default(),
            held_secrets: Mutex::default(),
            version: OnceLock::new(),
            config_map_read: Notify::new(),
            is_planning: false.into(),
            standby: Mutex::new(Some(BTreeMap::new())),
            kubernetes,
            provider,
            settings,
            metrics,
            managed,
        })
    }

    /// Gives the provider's version, which the change log names. Only the first call counts.
    pub fn set_version(&self, version: &'static str) {
        self.version.get_or_init(|| version);
    }

    /// Whether its passes only find out what they would do. Nothing that they write has any effect.
    pub fn is_planning(&self) -> bool {
        self.is_planning.load(Ordering::Relaxed)
    }

    /// Whether every managed resource has been listed once.
    pub fn is_ready(&self) -> bool {
        self.index.has_listed(&self.managed)
    }

    /// Whether the watches have had no answer from the API server for five minutes. A restart may help then, since it
    /// reads the server's address and CA again.
    pub fn is_cut_off(&self) -> bool {
        self.outage.is_hopeless()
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
        let referenced = BTreeSet::from_iter(controllers.iter().flat_map(|it| it.referenced_types()));
        self.index.set_unreferenced(self.managed.iter().copied().filter(|api| !referenced.contains(api)).collect());
        let mut background = JoinSet::new();
        for api in by_type.keys() {
            background.spawn(self.clone().follow_objects(api));
        }
        for api in [self.provider.legacy_usage, self.provider.usage] {
            background.spawn(self.clone().follow_usages(api));
        }
        background.spawn(self.clone().follow_secrets());
        background.spawn(self.clone().follow_config_maps());
        tokio::select! {
            biased;
            () = stop.cancelled() => return Ok(()),
            Some(ended) = background.join_next() => return ended,
            _ = lead => {}
        }
        let starts = self.standby.lock().take();
        starts.into_iter().flatten().for_each(|(key, start)| start.take_up(self, &key));
        background.spawn(self.clone().count_resources());
        background.spawn(self.clone().drop_secret_versions());
        for api in &self.managed {
            background.spawn(self.clone().outline_until_listed(api));
        }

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
                        let next = match (controller, engine.arrivals.wait_of(&turn.key)) {
                            (_, Some(wait)) => Next::Recheck(wait),
                            (Some(controller), None) => controller.reconcile(&engine, &turn.key).await,
                            (None, None) => Next::Stop,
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

    /// Asks for a pass over the object.
    pub fn wake(&self, key: &Key, priority: Priority) {
        self.wake_after(key, priority, Duration::ZERO);
    }

    /// Counts as a poll of `key`: its external object was just seen, through `config`, to be unchanged.
    #[doc(hidden)]
    pub fn confirm(&self, key: &Key, config: &Key) {
        if self.index.read(key, |entry| entry.synced) == Some(true) {
            self.queue.confirm(key, &LaneId::UsersOf(config.clone()));
        }
    }

    /// Whether the resource is settled, uses `config`, and has no pass coming but its poll or one for its status.
    pub(crate) fn is_at_rest(&self, key: &Key, config: &Key) -> bool {
        self.index.read(key, |entry| entry.synced) == Some(true)
            && self.queue.is_at_rest(key, &LaneId::UsersOf(config.clone()))
    }

    /// Lets the polls of one kind of a config's users wait for the next object of a bulk check.
    pub(crate) fn hold_polls(&self, config: &Key, kind: &'static str) {
        self.queue.hold_polls(LaneId::UsersOf(config.clone()), kind, self.settings.poll / BULK_GAPS_IN_A_POLL);
    }

    /// Retries the failing users of a config that has changed or recovered.
    #[doc(hidden)]
    pub fn retry_users(&self, config: &Key) {
        self.queue.retry_failed(&LaneId::UsersOf(config.clone()));
    }

    /// The Secrets in `namespace` that carry the provider's finalizer.
    #[doc(hidden)]
    pub fn held_secrets(&self, namespace: &str) -> Vec<Key> {
        self.held_secrets.lock().iter().filter(|key| *key.namespace == *namespace).cloned().collect()
    }

    /// Asks for a pass after `delay` at the latest.
    pub fn wake_after(&self, key: &Key, priority: Priority, delay: Duration) {
        self.queue.wake(key, self.lane(key), priority, delay);
    }

    /// Lets another pass of the same config start, for as long as the pass over `key` waits for `work`.
    pub(crate) async fn step_aside<T>(&self, key: &Key, work: impl Future<Output = T>) -> T {
        let _aside = self.queue.step_aside(self.lane(key));
        work.await
    }

    pub(crate) fn is_standing_by(&self) -> bool {
        self.standby.lock().is_some()
    }

    pub(crate) fn lane(&self, key: &Key) -> LaneId {
        let config = self.index.read(key, |entry| entry.config.clone().filter(|_| entry.in_shard)).flatten();
        config.map_or_else(|| LaneId::Own(key.clone()), LaneId::UsersOf)
    }

    async fn count_resources(self: Arc<Self>) {
        loop {
            self.managed.iter().for_each(|api| self.metrics.count(&self.index, api));
            self.metrics.prune(&self.index);
            self.metrics.fleet.count(&self.index, &self.managed);
            tokio::time::sleep(self.settings.state_metric_interval).await;
        }
    }
}
