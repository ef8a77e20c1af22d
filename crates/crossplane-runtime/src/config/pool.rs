//! One shared client for each config, replaced when the config or its Secrets change.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;

use super::{
    Backend, Connector, Listener,
    change_tracker::Trackers,
    resource::{Adoption, Config, Rules},
};
use crate::{
    api::{Failure, Key, Result},
    controller::{Engine, Priority, Secrets, SpecVersion},
};

/// The clients of all configs.
pub struct Pool<B: Backend> {
    pub(super) engine: Arc<Engine>,
    pub(super) backend: B,
    slots: Mutex<BTreeMap<Key, Slot<B>>>,
    opened: AtomicU64,
}

struct Slot<B: Backend> {
    pooled: Option<Arc<Pooled<B>>>,
    trackers: Arc<Trackers>,
}

/// A client, and the settings that it was made from.
pub(super) struct Link<B: Backend> {
    pub number: u64,
    pub client: B::Client,
    settings: B::Settings,
    superseded: AtomicBool,
}

/// All that one version of a config comes to, so that no pass has the rules of one and the client of another.
pub struct Pooled<B: Backend> {
    version: SpecVersion,
    link: Arc<Link<B>>,
    rules: Rules,
    trackers: Arc<Trackers>,
}

impl<B: Backend> Pooled<B> {
    /// The client that all the config's resources share.
    pub fn client(&self) -> &B::Client {
        &self.link.client
    }

    /// What the client was made from.
    pub fn settings(&self) -> &B::Settings {
        &self.link.settings
    }

    /// Whether the config has had another client since this one was handed out.
    pub fn is_superseded(&self) -> bool {
        self.link.superseded.load(Ordering::Relaxed)
    }

    /// Carries out [`Connector::expect`] for a kind whose objects can be seen in bulk. Unless it runs already, this
    /// starts `follow`, which reports the objects of the resource's kind for as long as any is tracked.
    pub fn track<F>(&self, resource: &Key, canonical: &str, digest: Option<u128>, follow: impl FnOnce(Listener) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let follow = (!self.is_superseded()).then_some(follow);
        self.trackers.of(resource).expect(resource, canonical, digest, follow);
    }

    /// Has a resource also woken by changes to these objects of another `kind`, through that kind's change source.
    /// One of the names may be the `maker` of a [`Change`](super::Change).
    pub fn track_members<F>(
        &self,
        resource: &Key,
        (kind, members): (&'static str, &[String]),
        follow: impl FnOnce(Listener) -> F,
    ) where
        F: Future<Output = ()> + Send + 'static,
    {
        if !members.is_empty() {
            // Only a pass finds the members again after a restart, and one that has read another object is not resumed.
            self.trackers.engine.dependencies.add(resource, self.trackers.config.clone());
        }
        let follow = (!self.is_superseded()).then_some(follow);
        self.trackers.of_kind(kind).expect_members(resource, members, follow);
    }
}

impl<B: Backend> Pool<B> {
    /// An empty pool. It needs a [`ConfigController`](super::ConfigController) to notice changes.
    pub fn new(engine: Arc<Engine>, backend: B) -> Arc<Self> {
        Arc::new(Self { engine, backend, slots: Mutex::default(), opened: AtomicU64::default() })
    }

    /// Whether a resource of this shard has asked for the config.
    pub(super) fn is_wanted(&self, key: &Key) -> bool {
        self.slots.lock().contains_key(key)
    }

    pub(super) fn close(&self, key: &Key) {
        self.slots.lock().remove(key);
    }

    /// Brings the link in line with the config. It is the same link as before unless its settings have changed.
    pub(super) async fn refresh(&self, key: &Key, config: &Config<B>) -> Result<Arc<Link<B>>> {
        let settings = self.read_settings(key, config).await;
        Ok(self.store(key, config, settings)?.link.clone())
    }

    pub(super) fn restart_change_sources(&self, key: &Key) {
        self.slot(key).trackers.disconnect();
    }

    fn store(&self, key: &Key, config: &Config<B>, settings: Result<B::Settings>) -> Result<Arc<Pooled<B>>> {
        let Slot { pooled, trackers } = self.slot(key);
        let (version, rules) = (SpecVersion::of(&config.metadata), config.spec.rules.clone());
        // An edit of the spec wakes the users by itself, but a Secret may hold the address too.
        if let (Some(old), Ok(new)) = (&pooled, &settings)
            && old.version == version
            && B::server(old.settings()) != B::server(new)
        {
            self.engine.wake_users(key);
        }
        let link = match pooled.map(|pooled| pooled.link.clone()) {
            Some(link) if settings.as_ref() == Ok(&link.settings) => Ok(link),
            old => {
                old.iter().for_each(|old| old.superseded.store(true, Ordering::Relaxed));
                trackers.disconnect();
                settings.and_then(|settings| self.open(settings))
            }
        };
        let pooled = link.map(|link| Arc::new(Pooled { version, link, rules, trackers: trackers.clone() }));
        self.slots.lock().insert(key.clone(), Slot { pooled: pooled.clone().ok(), trackers });
        pooled
    }

    async fn read_settings(&self, key: &Key, config: &Config<B>) -> Result<B::Settings> {
        B::settings(key, &config.spec.own, &Secrets::new(self.engine.clone(), key.clone())).await
    }

    fn open(&self, settings: B::Settings) -> Result<Arc<Link<B>>> {
        let (client, number) = (self.backend.open(&settings)?, self.opened.fetch_add(1, Ordering::Relaxed));
        Ok(Arc::new(Link { number, client, settings, superseded: false.into() }))
    }

    fn slot(&self, key: &Key) -> Slot<B> {
        let mut slots = self.slots.lock();
        let slot = slots.entry(key.clone()).or_insert_with(|| {
            // From now on the config's own passes keep the link fresh, in every shard that uses it.
            self.engine.wake(key, Priority::Urgent);
            Slot { pooled: None, trackers: Trackers::new(self.engine.clone(), key.clone()) }
        });
        Slot { pooled: slot.pooled.clone(), trackers: slot.trackers.clone() }
    }

    /// Loads the config for a pass that has come before the config's own, or finds out what is wrong with it.
    async fn load(&self, key: &Key, resource: Option<&Key>) -> Result<Arc<Pooled<B>>> {
        let config: Option<Config<B>> = self.engine.kubernetes.get(key).await?;
        let config =
            config.ok_or_else(|| Failure::new("it does not exist; create it, or correct providerConfigRef"))?;
        // First, since what else is wrong with the config is no business of a resource that it refuses.
        self.admit(key, &config.spec.rules, resource)?;
        let settings = self.read_settings(key, &config).await?;
        // The config's own pass may have stored it meanwhile, from newer Secrets.
        let stored = self.slot(key).pooled.filter(|pooled| pooled.version == SpecVersion::of(&config.metadata));
        stored.map_or_else(|| self.store(key, &config, Ok(settings)), Ok)
    }

    /// Fails for a resource that the config is closed to, and sees to it that nothing confirms such a resource.
    fn admit(&self, config: &Key, rules: &Rules, resource: Option<&Key>) -> Result<()> {
        let (Some(resource), allowed) = (resource, &rules.allowed_namespaces) else { return Ok(()) };
        // The list may have changed while no provider ran, and a resumed resource would not come here by itself.
        let refused = self.engine.resumptions.take_if(config, resource.api.kind, |resumed| !allowed.admits(resumed));
        refused.iter().for_each(|resumed| self.engine.wake(&resumed.key, Priority::Pressing));
        allowed.check(resource).inspect_err(|_| self.slot(config).trackers.of(resource).forget(resource))
    }

    async fn get(&self, key: &Key, resource: Option<&Key>) -> Result<Arc<Pooled<B>>> {
        // An edit does not wait for the config's own pass, which a server that hangs may be holding up.
        let pooled = match self.slot(key).pooled.filter(|it| !self.engine.is_config_outdated(key, it.version)) {
            Some(pooled) => self.admit(key, &pooled.rules, resource).map(|()| pooled),
            None => Box::pin(self.load(key, resource)).await,
        };
        pooled.map_err(|it| it.reworded(|cause| format!("{key}: {cause}")))
    }
}

impl<B: Backend> Connector for Pool<B> {
    type Connection = Arc<Pooled<B>>;

    async fn connect(&self, config: &Key) -> Result<Self::Connection> {
        self.get(config, None).await
    }

    async fn connect_for(&self, config: &Key, resource: &Key) -> Result<Self::Connection> {
        self.get(config, Some(resource)).await
    }

    fn server(connection: &Self::Connection) -> String {
        B::server(connection.settings())
    }

    fn forbids_adoption(connection: &Self::Connection) -> bool {
        connection.rules.adoption == Some(Adoption::Never)
    }
}
