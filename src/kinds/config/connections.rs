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

use super::{PROVIDER, controller::Status, feeds::Feed, sightings::Sightings, spec::Spec};
use crate::{
    argocd::{Claims, Client, Clients, Credentials, Endpoint, Server, Session},
    crossplane::{
        Failure, Result,
        kind::Connector,
        object::{Key, Metadata},
        runtime::{Engine, Priority},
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
        self.link.settings.1.claims().await
    }

    /// Whether the server takes another token than the config's for a login.
    pub async fn accepts(&self, token: &str) -> Result<bool> {
        let client = self.session.client.with_token(token)?;
        Ok(Session { client, ..self.session.clone() }.login().await?.is_some())
    }

    fn server(&self) -> String {
        self.link.settings.0.server()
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

/// A client, and the settings that it was made from.
pub struct Link {
    settings: (Endpoint, Credentials),
    client: Client,
    server: Mutex<Option<Server>>,
    superseded: AtomicBool,
}

impl Link {
    /// With `refresh`, asks the server about itself again, since it may have been upgraded.
    pub async fn session(&self, refresh: bool) -> Result<Session, crate::argocd::Error> {
        let known = self.server.lock().clone().filter(|_| !refresh);
        let anonymous = self.settings.1 == Credentials::None;
        let server = match known {
            Some(server) => server,
            None if anonymous => Server::ask(&self.client).await?.with_namespace(&self.client).await?,
            None => Server::ask(&self.client).await?,
        };
        *self.server.lock() = Some(server.clone());
        Ok(Session { client: self.client.clone(), server, anonymous })
    }
}

#[derive(Clone)]
struct Slot {
    link: Option<Arc<Link>>,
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

    /// Brings the link in line with the config, and says whether that took a new one.
    pub(super) async fn refresh(&self, key: &Key, spec: &Spec) -> Result<(Arc<Link>, bool)> {
        let settings = self.read_settings(key, spec).await;
        let current = self.slot(key).link.filter(|link| settings.as_ref().is_ok_and(|new| *new == link.settings));
        if let Some(link) = current {
            return Ok((link, false));
        }
        let link = settings.and_then(|settings| self.open(settings));
        let slot = self.slot(key);
        slot.link.iter().for_each(|old| old.superseded.store(true, Ordering::Relaxed));
        self.restart_feeds(key);
        self.slots.lock().insert(key.clone(), Slot { link: link.clone().ok(), ..slot });
        Ok((link?, true))
    }

    pub(super) fn restart_feeds(&self, key: &Key) {
        self.slot(key).sightings.iter().for_each(|sightings| sightings.disconnect());
    }

    async fn read_settings(&self, key: &Key, spec: &Spec) -> Result<(Endpoint, Credentials)> {
        let secrets = Secrets::new(self.engine.clone(), key.clone());
        Ok((spec.endpoint(&secrets).await?, spec.credentials(key, &secrets).await?))
    }

    fn open(&self, settings: (Endpoint, Credentials)) -> Result<Arc<Link>> {
        let client = self.clients.connect(settings.0.clone(), settings.1.clone())?;
        Ok(Arc::new(Link { settings, client, server: Mutex::default(), superseded: false.into() }))
    }

    fn slot(&self, key: &Key) -> Slot {
        let sightings = |feed| Sightings::new(self.engine.clone(), key.clone(), feed);
        let mut slots = self.slots.lock();
        let slot = slots.entry(key.clone()).or_insert_with(|| {
            // From now on the config's own passes keep the link fresh, in every shard that uses it.
            self.engine.wake(key, Priority::Urgent);
            Slot { link: None, sightings: Feed::ALL.iter().map(sightings).collect() }
        });
        slot.clone()
    }

    /// Makes the link for a pass that has come before the config's own, or finds out what is wrong with it.
    async fn first_link(&self, key: &Key) -> Result<Arc<Link>> {
        let config: Option<Config> = self.engine.kubernetes.get(key).await?;
        let config =
            config.ok_or_else(|| Failure::new("it does not exist; create it, or correct providerConfigRef"))?;
        let link = self.open(self.read_settings(key, &config.spec).await?)?;
        // The config's own pass may have stored a newer one meanwhile.
        Ok(self.slots.lock().get_mut(key).map_or(link.clone(), |slot| slot.link.get_or_insert(link).clone()))
    }
}

impl Connector for Connections {
    type Connection = Connection;

    async fn connect(&self, key: &Key) -> Result<Connection> {
        let Slot { link, sightings } = self.slot(key);
        let link = match link {
            Some(link) => link,
            None => {
                Box::pin(self.first_link(key)).await.map_err(|it| it.reworded(|cause| format!("{key}: {cause}")))?
            }
        };
        Ok(Connection {
            session: link.session(false).await?,
            sightings,
            dead_cluster_patience: self.dead_cluster_patience,
            is_lent: key.api == PROVIDER.cluster_config && !self.engine.settings.cross_namespace_secrets,
            link,
            locks: self.locks.clone(),
        })
    }

    fn server(connection: &Connection) -> String {
        connection.server()
    }

    fn expect(connection: &Connection, resource: &Key, canonical: &str, digest: Option<u128>) {
        if let Some(sightings) = connection.sightings.iter().find(|sightings| sightings.concerns(resource)) {
            sightings.expect(connection, resource, canonical, digest.map(Into::into));
        }
    }
}
