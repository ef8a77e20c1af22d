//! One shared connection for each config, replaced when the config or its Secrets change.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::OwnedMutexGuard;

use super::{
    PROVIDER, allowed_namespaces::AllowedNamespaces, controller::Status, feeds::Feed, sightings::Sightings, spec::Spec,
};
use crate::{
    argocd::{Claims, Client, Clients, Credentials, Endpoint, Server, ServerName, Session},
    crossplane::{
        Failure, Result,
        kind::Connector,
        object::{Key, Metadata},
        runtime::{Engine, Priority, SpecVersion},
        secrets::Secrets,
    },
};

#[derive(Deserialize)]
pub struct Config {
    pub metadata: Metadata,
    pub spec: Spec,
    #[serde(default)]
    pub status: Status,
}

/// What a pass gets for its config.
pub struct Connection {
    pub session: Session,
    pub dead_cluster_patience: Duration,
    /// Whether tenants may act through the config, but may not read its credentials.
    pub is_lent: bool,
    sightings: Arc<[Arc<Sightings>]>,
    link: Arc<Link>,
    rules: Arc<Rules>,
    locks: Arc<Locks>,
}

type Locks = Mutex<BTreeMap<String, Weak<tokio::sync::Mutex<()>>>>;

impl Connection {
    /// Whether the config has changed since this pass began.
    pub fn is_superseded(&self) -> bool {
        self.link.superseded.load(Ordering::Relaxed)
    }

    /// Those of the config's token, if it has a fixed one.
    pub async fn claims(&self) -> Option<Claims> {
        self.link.settings.credentials.claims().await
    }

    /// Whether the server takes another token than the config's for a login.
    pub async fn accepts(&self, token: &str) -> Result<bool> {
        let client = self.session.client.with_token(token)?;
        Ok(Session { client, ..self.session.clone() }.login().await?.is_some())
    }

    fn server(&self) -> String {
        self.link.settings.server.to_string()
    }

    /// Waits for a turn at something that this server cannot do twice at once, whichever config it is reached by.
    pub async fn lock(&self, name: &str) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.locks.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let known = locks.entry(format!("{} {name}", self.server())).or_default();
            let lock = known.upgrade().unwrap_or_default();
            *known = Arc::downgrade(&lock);
            lock
        };
        lock.lock_owned().await
    }
}

#[derive(PartialEq)]
struct Settings {
    server: ServerName,
    endpoint: Endpoint,
    credentials: Credentials,
}

/// A client, and the settings that it was made from.
pub struct Link {
    settings: Settings,
    client: Client,
    server: Mutex<Option<Server>>,
    superseded: AtomicBool,
}

impl Link {
    /// With `refresh`, asks the server about itself again, since it may have been upgraded.
    pub async fn session(&self, refresh: bool) -> Result<Session, crate::argocd::Error> {
        let known = self.server.lock().clone().filter(|_| !refresh);
        let anonymous = self.settings.credentials == Credentials::None;
        let server = match known {
            Some(server) => server,
            None if anonymous => Server::ask(&self.client).await?.with_namespace(&self.client).await?,
            None => Server::ask(&self.client).await?,
        };
        *self.server.lock() = Some(server.clone());
        Ok(Session { client: self.client.clone(), server, anonymous })
    }
}

/// What a config asks of its resources. A change of these needs no new client.
struct Rules {
    allowed_namespaces: AllowedNamespaces,
    forbids_adoption: bool,
}

/// All that one version of a config's spec comes to, so that no pass has the rules of one and the account of another.
#[derive(Clone)]
struct Loaded {
    version: SpecVersion,
    link: Arc<Link>,
    rules: Arc<Rules>,
}

#[derive(Clone)]
struct Slot {
    loaded: Option<Loaded>,
    sightings: Arc<[Arc<Sightings>]>,
}

pub struct Connections {
    engine: Arc<Engine>,
    clients: Clients,
    dead_cluster_patience: Duration,
    slots: Mutex<BTreeMap<Key, Slot>>,
    locks: Arc<Locks>,
}

impl Connections {
    pub fn new(engine: Arc<Engine>, clients: Clients, dead_cluster_patience: Duration) -> Arc<Self> {
        Arc::new(Self { engine, clients, dead_cluster_patience, slots: Mutex::default(), locks: Arc::default() })
    }

    /// Whether a resource of this shard has asked for the config.
    pub(super) fn is_wanted(&self, key: &Key) -> bool {
        self.slots.lock().contains_key(key)
    }

    pub(super) fn close(&self, key: &Key) {
        self.slots.lock().remove(key);
    }

    /// Brings the link in line with the config. It is the same link as before unless its settings have changed.
    pub(super) async fn refresh(&self, key: &Key, config: &Config) -> Result<Arc<Link>> {
        let settings = self.read_settings(key, &config.spec).await;
        Ok(self.store(key, config, settings)?.link)
    }

    fn store(&self, key: &Key, Config { metadata, spec, .. }: &Config, settings: Result<Settings>) -> Result<Loaded> {
        let slot = self.slot(key);
        let link = match slot.loaded.map(|loaded| loaded.link) {
            Some(link) if settings.as_ref() == Ok(&link.settings) => Ok(link),
            old => {
                old.iter().for_each(|old| old.superseded.store(true, Ordering::Relaxed));
                self.restart_feeds(key);
                settings.and_then(|settings| self.open(settings))
            }
        };
        let rules =
            Rules { allowed_namespaces: spec.allowed_namespaces.clone(), forbids_adoption: spec.forbids_adoption() };
        let loaded = link.map(|link| Loaded { version: SpecVersion::of(metadata), link, rules: rules.into() });
        self.slots.lock().insert(key.clone(), Slot { loaded: loaded.clone().ok(), ..slot });
        loaded
    }

    pub(super) fn restart_feeds(&self, key: &Key) {
        self.slot(key).sightings.iter().for_each(|sightings| sightings.disconnect());
    }

    async fn read_settings(&self, key: &Key, spec: &Spec) -> Result<Settings> {
        let secrets = Secrets::new(self.engine.clone(), key.clone());
        let endpoint = spec.endpoint(&secrets).await?;
        let credentials = spec.credentials(key, &secrets).await?;
        Ok(Settings { server: spec.server_name(key, &endpoint)?, endpoint, credentials })
    }

    fn open(&self, settings: Settings) -> Result<Arc<Link>> {
        let Settings { server, endpoint, credentials } = &settings;
        let client = self.clients.connect_to(server.clone(), endpoint.clone(), credentials.clone())?;
        Ok(Arc::new(Link { settings, client, server: Mutex::default(), superseded: false.into() }))
    }

    fn slot(&self, key: &Key) -> Slot {
        let sightings = |feed| Sightings::new(self.engine.clone(), key.clone(), feed);
        let mut slots = self.slots.lock();
        let slot = slots.entry(key.clone()).or_insert_with(|| {
            // From now on the config's own passes keep the link fresh, in every shard that uses it.
            self.engine.wake(key, Priority::Urgent);
            Slot { loaded: None, sightings: Feed::ALL.iter().map(sightings).collect() }
        });
        slot.clone()
    }

    /// Loads the config for a pass that has come before the config's own, or finds out what is wrong with it.
    async fn load(&self, key: &Key, admit: impl Fn(&AllowedNamespaces) -> Result<()>) -> Result<Loaded> {
        let config: Option<Config> = self.engine.kubernetes.get(key).await?;
        let config =
            config.ok_or_else(|| Failure::new("it does not exist; create it, or correct providerConfigRef"))?;
        // First, since what else is wrong with the config is no business of a resource that it refuses.
        admit(&config.spec.allowed_namespaces)?;
        let settings = self.read_settings(key, &config.spec).await?;
        // The config's own pass may have stored it meanwhile, from newer Secrets.
        let stored = self.slot(key).loaded.filter(|loaded| loaded.version == SpecVersion::of(&config.metadata));
        stored.map_or_else(|| self.store(key, &config, Ok(settings)), Ok)
    }

    /// Fails for a resource that the config is closed to, and sees to it that no feed confirms such a resource.
    fn admit(&self, config: &Key, allowed: &AllowedNamespaces, resource: &Key) -> Result<()> {
        // The list may have changed while no provider ran, and a resumed resource would not come here by itself.
        let refused = self.engine.resumptions.take_if(config, resource.api.kind, |resumed| !allowed.admits(resumed));
        refused.iter().for_each(|resumed| self.engine.wake(&resumed.key, Priority::Pressing));
        allowed.check(resource).inspect_err(|_| self.slot(config).sightings.iter().for_each(|it| it.forget(resource)))
    }

    async fn connection(&self, key: &Key, resource: Option<&Key>) -> Result<Connection> {
        let Slot { loaded, sightings } = self.slot(key);
        let admit =
            |allowed: &AllowedNamespaces| resource.map_or(Ok(()), |resource| self.admit(key, allowed, resource));
        // An edit does not wait for the config's own pass, which a server that hangs may be holding up.
        let loaded = match loaded.filter(|loaded| !self.engine.is_config_outdated(key, loaded.version)) {
            Some(loaded) => admit(&loaded.rules.allowed_namespaces).map(|()| loaded),
            None => Box::pin(self.load(key, admit)).await,
        };
        let Loaded { link, rules, .. } = loaded.map_err(|it| it.reworded(|cause| format!("{key}: {cause}")))?;
        Ok(Connection {
            session: link.session(false).await?,
            sightings,
            dead_cluster_patience: self.dead_cluster_patience,
            is_lent: key.api == PROVIDER.cluster_config && !self.engine.settings.cross_namespace_secrets,
            link,
            rules,
            locks: self.locks.clone(),
        })
    }
}

impl Connector for Connections {
    type Connection = Connection;

    async fn connect(&self, config: &Key) -> Result<Connection> {
        self.connection(config, None).await
    }

    async fn connect_for(&self, config: &Key, resource: &Key) -> Result<Connection> {
        self.connection(config, Some(resource)).await
    }

    fn server(connection: &Connection) -> String {
        connection.server()
    }

    fn address(connection: &Connection) -> String {
        connection.link.settings.endpoint.server()
    }

    fn forbids_adoption(connection: &Connection) -> bool {
        connection.rules.forbids_adoption
    }

    fn expect(connection: &Connection, resource: &Key, canonical: &str, digest: Option<u128>) {
        if let Some(sightings) = connection.sightings.iter().find(|sightings| sightings.concerns(resource)) {
            sightings.expect(connection, resource, canonical, digest.map(Into::into));
        }
    }
}
