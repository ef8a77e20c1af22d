//! A pass over a config: keep its connection current, report its health, and hold it while resources name it.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::{
    Backend, EVENTS_FLOWING, Pool, Unhealthy,
    resource::Config,
    secret_holds::{self, SecretHolds},
};
use crate::{
    api::{
        ApiType, Key, Result,
        conditions::{Condition, EXPIRING, READY},
    },
    controller::{Controller, Engine, Event, Next},
};

const IN_USE: &str = "in-use.crossplane.io";
const TERMINATING: &str = "Terminating";
const REREAD_INTERVAL: Duration = Duration::from_secs(3);
/// Short, because the resources that failed with the server are retried as soon as it is back.
const UNHEALTHY_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct Health<Status> {
    ready: Condition,
    status: Status,
    expiry: Option<String>,
    event_flow: Option<Condition>,
    /// Whether this is the link's first good check, after which its watches are still to report.
    is_fresh: bool,
    checked: Instant,
    /// The link that was checked. A pass over a resource may have replaced it since.
    link: Option<u64>,
}

/// Reconciles the three types of ProviderConfig.
pub struct ConfigController<B: Backend> {
    pool: Arc<Pool<B>>,
    health: Mutex<BTreeMap<Key, Health<B::Status>>>,
    holds: SecretHolds,
}

impl<B: Backend> Controller for ConfigController<B> {
    fn types(&self) -> Vec<&'static ApiType> {
        self.pool.engine.provider.configs().to_vec()
    }

    fn reconcile<'a>(&'a self, engine: &'a Arc<Engine>, key: &'a Key) -> BoxFuture<'a, Next> {
        Box::pin(async move {
            self.pass(engine, key).await.unwrap_or_else(|failure| {
                if !failure.is_silent() {
                    tracing::warn!(resource = %key, %failure, "cannot reconcile the config");
                }
                Next::Backoff
            })
        })
    }
}

impl<B: Backend> ConfigController<B> {
    /// A controller that keeps this pool current.
    pub fn new(pool: Arc<Pool<B>>) -> Self {
        Self { pool, health: Mutex::default(), holds: SecretHolds::default() }
    }

    async fn pass(&self, engine: &Engine, key: &Key) -> Result<Next> {
        let in_shard = engine.index.read(key, |entry| entry.in_shard) == Some(true);
        let wanted = in_shard || self.pool.is_wanted(key);
        let config = if wanted { engine.kubernetes.get::<Config<B>>(key).await? } else { None };
        if config.is_none() || !in_shard {
            self.holds.forget(key);
            self.pool.backend.measure(key, None);
        }
        let Some(mut config) = config else {
            self.pool.close(key);
            self.health.lock().remove(key);
            // A resource that named it before it existed is waiting to hear of it.
            if engine.index.read(key, |_| ()).is_some() {
                engine.retry_users(key);
            } else if key.api.namespaced {
                secret_holds::release_unnamed::<B>(engine, &key.namespace).await?;
            }
            return Ok(Next::Stop);
        };
        if !self.health.lock().contains_key(key) && config.has_unreported_edit() {
            // It was edited while no provider led, so its users may have been resumed on the strength of the old spec.
            engine.wake_users(key);
        }

        // Before the health check, which a server that hangs would hold up.
        let users = if in_shard { self.hold(engine, key, &mut config).await? } else { None };
        if config.metadata.is_deleting() && in_shard && users == Some(0) {
            return Ok(Next::Stop);
        }
        let health = self.check(engine, key, &config).await;
        if in_shard {
            self.pool.backend.measure(key, Some(&health.status));
            report(engine, key, &config, &health, users).await?;
        }
        let due = check_interval(engine, &health).saturating_sub(health.checked.elapsed());
        let unwatched = B::needs_rereading(&config.spec.own) || in_shard && users.is_none();
        Ok(Next::Recheck(if unwatched { due.min(REREAD_INTERVAL) } else { due }))
    }

    /// Keeps the config and its Secrets while resources name it. Returns how many do, if all have been seen.
    async fn hold(&self, engine: &Engine, key: &Key, config: &mut Config<B>) -> Result<Option<usize>> {
        let listing = tokio::time::timeout(Duration::from_secs(1), engine.index.until_listed(&engine.managed));
        let users = listing.await.ok().map(|()| config.spec.rules.allowed_namespaces.count_users(engine, key));
        if key.api.namespaced && users.is_some() {
            self.holds.settle(engine, key, config).await?;
        }
        let released = config.metadata.is_deleting() && users == Some(0);
        if let Some(patch) = config.metadata.finalizer_patch(IN_USE, !released) {
            *config = engine.kubernetes.patch(key, &patch).await?;
        }
        Ok(users)
    }

    async fn check(&self, engine: &Engine, key: &Key, config: &Config<B>) -> Health<B::Status> {
        let before = self.health.lock().get(key).cloned();
        let link = self.pool.refresh(key, config).await;
        let is_new =
            link.as_ref().is_ok_and(|link| before.as_ref().is_none_or(|before| before.link != Some(link.number)));
        let event_flow = link.as_ref().ok().and_then(|link| B::event_flow(&link.client));
        let mut health = match (link, &before) {
            (Err(failure), _) => {
                Health::new(None, Err(Unhealthy { reason: "InvalidConfig", message: failure.to_string() }))
            }
            (Ok(_), Some(known)) if !is_new && known.checked.elapsed() < check_interval(engine, known) => {
                return Health { event_flow, ..known.clone() };
            }
            (Ok(link), _) => {
                let health = Health::new(Some(link.number), B::probe(&link.client).await);
                Health { expiry: B::expiry_warning(&link.client).await.filter(|_| health.ready.holds()), ..health }
            }
        };
        let has_recovered = health.ready.holds() && before.as_ref().is_some_and(|before| !before.ready.holds());
        health.is_fresh = health.ready.holds() && is_new;
        health.event_flow = event_flow.filter(|_| !has_recovered);
        if has_recovered && !is_new {
            self.pool.restart_change_sources(key);
        }
        if is_new || has_recovered {
            engine.retry_users(key);
        }
        self.health.lock().insert(key.clone(), health.clone());
        health
    }
}

impl<Status: Default> Health<Status> {
    fn new(link: Option<u64>, probed: Result<Status, Unhealthy>) -> Self {
        let ready = match &probed {
            Ok(_) => Condition::new(READY, true, "Available"),
            Err(Unhealthy { reason, message }) => Condition::new(READY, false, reason).because(message),
        };
        Self {
            ready,
            status: probed.unwrap_or_default(),
            expiry: None,
            event_flow: None,
            is_fresh: false,
            checked: Instant::now(),
            link,
        }
    }
}

fn check_interval<Status>(engine: &Engine, health: &Health<Status>) -> Duration {
    if health.ready.holds() { engine.settings.poll } else { UNHEALTHY_INTERVAL.min(engine.settings.poll) }
}

async fn report<B: Backend>(
    engine: &Engine,
    key: &Key,
    config: &Config<B>,
    health: &Health<B::Status>,
    users: Option<usize>,
) -> Result<()> {
    let (metadata, mut status) = (&config.metadata, config.status.clone());
    status.conditions.set(health.ready.clone(), metadata.generation);
    status.own = health.status.clone();
    if let Some(users) = users {
        status.users = i64::try_from(users).ok().filter(|users| *users > 0);
    }
    if let Some(why) = &health.expiry {
        if !status.conditions.holds(EXPIRING) {
            Event::warning(EXPIRING, why).record(&engine.kubernetes, key, metadata).await;
        }
        status.conditions.set(Condition::new(EXPIRING, true, "ExpiresSoon").because(why), metadata.generation);
    } else {
        status.conditions.remove(EXPIRING);
    }
    if let Some(condition) = health.event_flow.clone().filter(|_| health.ready.holds()) {
        status.conditions.set(condition, metadata.generation);
    } else if !health.is_fresh {
        status.conditions.remove(EVENTS_FLOWING);
    }
    if metadata.is_deleting() {
        let why = "resources still name this config; it goes when they have";
        if !status.conditions.holds(TERMINATING) {
            Event::warning("UsageAccounting", why).record(&engine.kubernetes, key, metadata).await;
        }
        status.conditions.set(Condition::new(TERMINATING, true, "InUse").because(why), metadata.generation);
    }
    if status != config.status {
        engine.kubernetes.put_status(key, &metadata.resource_version, &status).await?;
    }
    Ok(())
}
