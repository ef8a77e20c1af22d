//! A pass over a config: keep its connection current, report its health, and hold it while resources name it.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
    time::Duration,
};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{
    Connections, PROVIDER,
    connections::{Config, Link},
    secret_holds,
};
use crate::{
    argocd::{
        self, Denial,
        wire::account::{CanIRequest, account_service},
    },
    crossplane::{
        Result,
        conditions::{Condition, Conditions, READY},
        events::Event,
        object::{ApiType, Key},
        runtime::{Controller, Engine, Next},
    },
};

const IN_USE: &str = "in-use.crossplane.io";
const TERMINATING: &str = "Terminating";
const PASSWORD_FILE_INTERVAL: Duration = Duration::from_secs(3);
/// Short, because the resources that failed with the server are retried as soon as it is back.
const UNHEALTHY_INTERVAL: Duration = Duration::from_secs(5);

/// The config's health, and its users.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    #[schemars(skip)]
    conditions: Conditions,
    /// How many resources name this config and may use it.
    #[serde(skip_serializing_if = "Option::is_none")]
    users: Option<i64>,
    /// The version of Argo CD.
    #[serde(skip_serializing_if = "Option::is_none")]
    server_version: Option<String>,
    /// The account that Argo CD takes the provider for.
    #[serde(skip_serializing_if = "Option::is_none")]
    account: Option<String>,
}

#[derive(Clone)]
struct Health {
    ready: Condition,
    server_version: Option<String>,
    account: Option<String>,
    checked: Instant,
    /// The link that was checked. A pass over a resource may have replaced it since.
    link: Weak<Link>,
}

pub struct Configs {
    connections: Arc<Connections>,
    health: Mutex<BTreeMap<Key, Health>>,
}

impl Controller for Configs {
    fn types(&self) -> Vec<&'static ApiType> {
        PROVIDER.configs().to_vec()
    }

    fn reconcile<'a>(&'a self, engine: &'a Arc<Engine>, key: &'a Key) -> BoxFuture<'a, Next> {
        Box::pin(async move {
            self.pass(engine, key).await.unwrap_or_else(|failure| {
                if failure != crate::crossplane::Failure::Conflict {
                    tracing::warn!(resource = %key, %failure, "cannot reconcile the config");
                }
                Next::Backoff
            })
        })
    }
}

impl Configs {
    pub fn new(connections: Arc<Connections>) -> Self {
        Self { connections, health: Mutex::default() }
    }

    async fn pass(&self, engine: &Engine, key: &Key) -> Result<Next> {
        let in_shard = engine.index.read(key, |entry| entry.in_shard) == Some(true);
        let wanted = in_shard || self.connections.is_wanted(key);
        let config = if wanted { engine.kubernetes.get::<Config>(key).await? } else { None };
        let Some(mut config) = config else {
            self.connections.close(key);
            self.health.lock().remove(key);
            // A resource that named it before it existed is waiting to hear of it.
            if engine.index.read(key, |_| ()).is_some() {
                engine.retry_users(key);
            } else if key.api.namespaced {
                secret_holds::release_unnamed(engine, &key.namespace).await?;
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
            report(engine, key, &config, &health, users).await?;
        }
        let due = check_interval(engine, &health).saturating_sub(health.checked.elapsed());
        let unwatched = config.spec.has_password_file() || in_shard && users.is_none();
        Ok(Next::Recheck(if unwatched { due.min(PASSWORD_FILE_INTERVAL) } else { due }))
    }

    /// Keeps the config and its Secrets while resources name it. Returns how many do, if all have been seen.
    async fn hold(&self, engine: &Engine, key: &Key, config: &mut Config) -> Result<Option<usize>> {
        let listing = tokio::time::timeout(Duration::from_secs(1), engine.index.until_listed(&engine.managed));
        let users = listing.await.ok().map(|()| config.spec.allowed_namespaces.count_users(engine, key));
        if key.api.namespaced && users.is_some() {
            secret_holds::settle(engine, &key.namespace).await?;
        }
        let released = config.metadata.is_deleting() && users == Some(0);
        if let Some(patch) = config.metadata.finalizer_patch(IN_USE, !released) {
            *config = engine.kubernetes.patch(key, &patch).await?;
        }
        Ok(users)
    }

    async fn check(&self, engine: &Engine, key: &Key, config: &Config) -> Health {
        let before = self.health.lock().get(key).cloned();
        let link = self.connections.refresh(key, config).await;
        let is_new = link.as_ref().is_ok_and(|link| before.as_ref().is_none_or(|before| !before.is_of(link)));
        let health = match (link, &before) {
            (Err(failure), _) => Health::new(Weak::new(), Err(("InvalidConfig", failure.to_string()))),
            (Ok(_), Some(known)) if !is_new && known.checked.elapsed() < check_interval(engine, known) => {
                return known.clone();
            }
            (Ok(link), _) => Health::new(Arc::downgrade(&link), probe(&link).await),
        };
        let has_recovered = health.ready.holds() && before.as_ref().is_some_and(|before| !before.ready.holds());
        if has_recovered && !is_new {
            self.connections.restart_feeds(key);
        }
        if is_new || has_recovered {
            engine.retry_users(key);
        }
        self.health.lock().insert(key.clone(), health.clone());
        health
    }
}

impl Config {
    fn has_unreported_edit(&self) -> bool {
        let reported = self.status.conditions.get(READY).and_then(|ready| ready.observed_generation);
        reported.is_some_and(|generation| generation != self.metadata.generation)
    }
}

impl Health {
    fn new(link: Weak<Link>, probed: Result<(String, String), (&str, String)>) -> Self {
        let ready = match &probed {
            Ok(_) => Condition::new(READY, true, "Available"),
            Err((reason, message)) => Condition::new(READY, false, reason).because(message),
        };
        let (server_version, account) = probed.ok().unzip();
        Self { ready, server_version, account, checked: Instant::now(), link }
    }

    fn is_of(&self, link: &Arc<Link>) -> bool {
        self.link.ptr_eq(&Arc::downgrade(link))
    }
}

fn check_interval(engine: &Engine, health: &Health) -> Duration {
    if health.ready.holds() { engine.settings.poll } else { UNHEALTHY_INTERVAL.min(engine.settings.poll) }
}

/// The server's version and our account, or the reason and message of the failure.
async fn probe(link: &Link) -> Result<(String, String), (&'static str, String)> {
    let failed = |error: argocd::Error| {
        let about_credentials = error.is_token_rejected() || matches!(error, argocd::Error::NoCredentials(_));
        (if about_credentials { "Unauthenticated" } else { "Unreachable" }, error.to_string())
    };
    let session = link.session(true).await.map_err(failed)?;
    let account = session.account().await.map_err(failed)?;
    if session.anonymous {
        // Argo CD tells anyone who they are. Only another call shows whether it lets in callers without a token.
        let question = CanIRequest { resource: "projects".into(), action: "get".into(), subresource: "*".into() };
        session.client.call(account_service::CAN_I, &question).await.map_err(failed)?;
    }
    Ok((session.server.version, account.ok_or(("Unauthenticated", Denial::TokenNotAccepted.to_string()))?))
}

async fn report(engine: &Engine, key: &Key, config: &Config, health: &Health, users: Option<usize>) -> Result<()> {
    let (metadata, mut status) = (&config.metadata, config.status.clone());
    status.conditions.set(health.ready.clone(), metadata.generation);
    (status.server_version, status.account) = (health.server_version.clone(), health.account.clone());
    if let Some(users) = users {
        status.users = i64::try_from(users).ok().filter(|users| *users > 0);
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
