//! What a pass over a resource gets for its ProviderConfig.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use argocd_client::{Claims, Clients, Presence, Session, applications::AppName, wire::v1alpha1::Application};
use crossplane_runtime::{
    api::{ApiType, Key, Result, Types},
    config::{ConfigController, Connector, Listener, Pool, Pooled},
    controller::{Controller, Engine},
};
use parking_lot::Mutex;
use prometheus_client::registry::Registry;
use tokio::{sync::OwnedMutexGuard, time::Instant};
use tracing::{Instrument, debug_span};

use super::{ChangeSource, PROVIDER, backend::ArgoCd, event_flow::CutsMetric, token_expiry::ExpiryMetric};

/// Makes the client of a cluster that the provider calls itself.
pub type ClusterClients = Arc<dyn Fn(kube::Config) -> kube::Result<kube::Client> + Send + Sync>;

pub struct Connection {
    pub session: Session,
    pub dead_cluster_patience: Duration,
    /// Whether tenants may act through the config, but may not read its credentials.
    pub is_lent: bool,
    config: Arc<Pooled<ArgoCd>>,
    shared: Arc<Shared>,
}

/// What the connections of all configs have in common.
struct Shared {
    engine: Arc<Engine>,
    cuts: CutsMetric,
    cluster_clients: OnceLock<ClusterClients>,
    change_sources: Mutex<BTreeMap<&'static ApiType, &'static ChangeSource>>,
    locks: Mutex<BTreeMap<String, Weak<tokio::sync::Mutex<()>>>>,
    /// Until when each thing that is done at intervals rests.
    pauses: Mutex<BTreeMap<String, Instant>>,
    /// When each thing that keeps failing did so first, and last.
    failures: Mutex<BTreeMap<String, (Instant, Instant)>>,
}

impl Shared {
    fn cluster_clients(&self) -> ClusterClients {
        self.cluster_clients.get_or_init(|| Arc::new(kube::Client::try_from)).clone()
    }
}

impl Connection {
    pub(crate) fn cluster_clients(&self) -> ClusterClients {
        self.shared.cluster_clients()
    }

    /// Whether the config has changed since this pass began.
    pub fn is_superseded(&self) -> bool {
        self.config.is_superseded()
    }

    /// Those of the config's token, if it has a fixed one.
    pub async fn claims(&self) -> Option<Claims> {
        self.config.settings().credentials.claims().await
    }

    /// Whether the server takes another token than the config's for a login.
    pub async fn accepts(&self, token: &str) -> Result<bool> {
        let client = self.session.client.with_token(token)?;
        Ok(Session { client, ..self.session.clone() }.login().await?.is_some())
    }

    pub(crate) async fn find_listed_application(&self, name: &AppName) -> Result<Option<Presence<Application>>> {
        Ok(self.config.client().listed.find(&self.session, name).await?)
    }

    /// Has a resource woken by changes to these objects of another kind, and to no others of it.
    pub(crate) fn follow_members(&self, resource: &Key, [api, _]: Types, members: &[String]) {
        if let Some(source) = self.change_source(api) {
            self.config.track_members(resource, (api.kind, members), |listener| self.follow(api, source, listener));
        }
    }

    fn change_source(&self, api: &ApiType) -> Option<&'static ChangeSource> {
        self.shared.change_sources.lock().get(api).copied()
    }

    fn follow(
        &self,
        api: &ApiType,
        source: &'static ChangeSource,
        listener: Listener,
    ) -> impl Future<Output = ()> + use<> {
        let reporter = self.config.client().event_flow.reporter(self.shared.cuts.clone());
        let following = source.run(self.session.clone(), listener, reporter, self.shared.engine.settings.poll);
        following.instrument(debug_span!("follow", kind = api.kind))
    }

    /// Whether it is time for something on this server again. If so, the next time is after `pause`.
    pub(crate) fn at_most_every(&self, pause: Duration, name: &str) -> bool {
        let (mut pauses, now) = (self.shared.pauses.lock(), Instant::now());
        pauses.retain(|_, until| *until > now);
        let Entry::Vacant(entry) = pauses.entry(format!("{} {name}", self.config.settings().server)) else {
            return false;
        };
        entry.insert(now + pause);
        true
    }

    /// Notes a failure of something that is tried at every poll or sooner, and says for how long it has kept failing.
    pub(crate) fn note_failure(&self, name: &str) -> Duration {
        let (mut failures, now) = (self.shared.failures.lock(), Instant::now());
        let longest_gap = 2 * self.shared.engine.settings.poll + self.dead_cluster_patience;
        failures.retain(|_, (_, last)| now - *last < longest_gap);
        let (first, last) = failures.entry(format!("{} {name}", self.config.settings().server)).or_insert((now, now));
        *last = now;
        now - *first
    }

    /// Waits for a turn at something that this server cannot do twice at once, whichever config it is reached by.
    pub async fn lock(&self, name: &str) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.shared.locks.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let known = locks.entry(format!("{} {name}", self.config.settings().server)).or_default();
            let lock = known.upgrade().unwrap_or_default();
            *known = Arc::downgrade(&lock);
            lock
        };
        lock.lock_owned().await
    }
}

pub struct Connections {
    pool: Arc<Pool<ArgoCd>>,
    pub(crate) dead_cluster_patience: Duration,
    expiries: ExpiryMetric,
    shared: Arc<Shared>,
}

impl Connections {
    pub fn new(engine: Arc<Engine>, clients: Clients, dead_cluster_patience: Duration) -> Arc<Self> {
        let expiries = ExpiryMetric::default();
        let pool = Pool::new(engine.clone(), ArgoCd { clients, expiries: expiries.clone() });
        let shared = Arc::new(Shared {
            engine,
            cuts: CutsMetric::default(),
            cluster_clients: OnceLock::new(),
            change_sources: Mutex::default(),
            locks: Mutex::default(),
            pauses: Mutex::default(),
            failures: Mutex::default(),
        });
        Arc::new(Self { pool, dead_cluster_patience, expiries, shared })
    }

    pub(crate) fn cluster_clients(&self) -> ClusterClients {
        self.shared.cluster_clients()
    }

    /// Counts only before the first call to a cluster.
    pub(crate) fn set_cluster_clients(&self, clients: ClusterClients) {
        self.shared.cluster_clients.get_or_init(|| clients);
    }

    pub(crate) fn register_metrics(&self, registry: &mut Registry) {
        self.expiries.register(registry);
        self.shared.cuts.register(registry);
    }

    /// The controller of the configs.
    pub(crate) fn controller(&self) -> Arc<dyn Controller> {
        Arc::new(ConfigController::new(self.pool.clone()))
    }

    /// Has the resources of these types confirmed in bulk.
    pub(crate) fn follow(&self, types: Types, source: &'static ChangeSource) {
        self.shared.change_sources.lock().extend(types.map(|api| (api, source)));
    }

    async fn open(&self, key: &Key, config: Arc<Pooled<ArgoCd>>) -> Result<Connection> {
        Ok(Connection {
            session: config.client().session(false).await?,
            dead_cluster_patience: self.dead_cluster_patience,
            is_lent: key.api == PROVIDER.cluster_config && !self.shared.engine.settings.cross_namespace_secrets,
            config,
            shared: self.shared.clone(),
        })
    }
}

impl Connector for Connections {
    type Connection = Connection;

    const ALIAS_ADVICE: &'static str =
        ". If it is a resource whose config reaches this server by another address, set sameServerAs in one config";

    async fn connect(&self, config: &Key) -> Result<Connection> {
        self.open(config, self.pool.connect(config).await?).await
    }

    async fn connect_for(&self, config: &Key, resource: &Key) -> Result<Connection> {
        self.open(config, self.pool.connect_for(config, resource).await?).await
    }

    fn server(connection: &Connection) -> String {
        Pool::server(&connection.config)
    }

    fn address(connection: &Connection) -> String {
        connection.config.settings().endpoint.server()
    }

    fn forbids_adoption(connection: &Connection) -> bool {
        Pool::forbids_adoption(&connection.config)
    }

    fn expect(connection: &Connection, resource: &Key, canonical: &str, digest: Option<u128>) {
        if let Some(source) = connection.change_source(resource.api) {
            let follow = |listener| connection.follow(resource.api, source, listener);
            connection.config.track(resource, canonical, digest, follow);
        }
    }
}
