//! The start of every pass: read the resource afresh and choose the mode that its state and policies call for.

use std::{marker::PhantomData, sync::Arc};

use futures::future::BoxFuture;

use super::{
    Kind,
    decide::{self, Mode},
    deletion, extras, from_snapshot, listings,
    pass::{Halt, Pass, Stage},
    readiness::{self, NOT_APPLIED, PAUSED},
    sync,
};
use crate::{
    api::{
        ApiType, Key, Reference, Result, annotations, clock,
        conditions::{Condition, SYNCED},
        policies::Policies,
        resource::Managed,
    },
    config::Connector,
    controller::{Controller, Engine, Event, Next},
};

/// The [`Controller`] of both types of the kind `K`.
pub struct Reconciler<C, K> {
    connector: Arc<C>,
    pub(super) references: Vec<Reference>,
    kind: PhantomData<fn() -> K>,
}

impl<C: Connector, K: Kind<C>> Reconciler<C, K> {
    /// Fails if the kind's references cannot be worked out.
    pub fn new(connector: Arc<C>) -> Result<Self> {
        Ok(Self { connector, references: (K::DEFINITION.references)()?, kind: PhantomData })
    }

    /// Waits for the listings that the pass will need. The resource may change meanwhile, so it is then read again.
    async fn read_once_listed(&self, engine: &Engine, key: &Key) -> Result<Managed, Next> {
        let resource = read(engine, key).await?;
        let consulted = match decide::mode(&resource, engine.settings.management_policies) {
            Mode::Sync(_) => listings::consulted(engine, (key, &resource), K::DEFINITION, &self.references),
            Mode::Delete(_) => K::DEFINITION.types.to_vec(),
            _ => Vec::new(),
        };
        if engine.index.has_listed(&consulted) {
            return Ok(resource);
        }
        listings::wait_for(engine, &consulted).await;
        read(engine, key).await
    }

    pub(super) async fn run(&self, pass: &mut Pass<'_>) -> Result<Next, Halt> {
        match decide::mode(&pass.resource, pass.engine.settings.management_policies) {
            Mode::Stand => Ok(Next::Stop),
            Mode::Pause => Ok(pause(pass)),
            Mode::RefusePolicies(why) => Err(Stage::POLICIES.stalled(why, Next::Stop)),
            Mode::Orphan => {
                let resource = pass.context(Policies::default(), None);
                extras::abandon(pass, &resource).await?;
                pass.release().await
            }
            Mode::Delete(policies) => Box::pin(deletion::run::<C, K>(pass, &self.connector, policies)).await,
            Mode::Sync(policies) => {
                let next = Box::pin(sync::run::<C, K>(pass, &self.connector, &self.references, policies)).await?;
                warn_of_ignored_poll_interval(pass);
                Ok(next)
            }
        }
    }
}

impl<C: Connector, K: Kind<C>> Controller for Reconciler<C, K> {
    fn types(&self) -> Vec<&'static ApiType> {
        K::DEFINITION.types.to_vec()
    }

    fn referenced_types(&self) -> Vec<&'static ApiType> {
        self.references.iter().flat_map(|reference| reference.target).collect()
    }

    fn reconcile<'a>(&'a self, engine: &'a Arc<Engine>, key: &'a Key) -> BoxFuture<'a, Next> {
        Box::pin(async move {
            let snapshot = engine.queue.take_snapshot(key);
            let resource = match snapshot {
                Some(_) => from_snapshot::resource(engine, key).await,
                None => self.read_once_listed(engine, key).await,
            };
            let mut pass = match resource {
                Ok(resource) => Pass::new(engine, key, K::DEFINITION, resource),
                Err(next) => return next,
            };
            pass.snapshot = snapshot;
            note_start(&mut pass);
            let outcome = self.run(&mut pass).await;
            pass.finish(outcome, K::HEALTH).await
        })
    }
}

/// The resource as it is now, if it is this shard's. A cached copy could justify a write that is no longer wanted.
async fn read(engine: &Engine, key: &Key) -> Result<Managed, Next> {
    let is_ours = || engine.index.read(key, |entry| entry.in_shard) == Some(true);
    if !is_ours() {
        return Err(Next::Stop);
    }
    match engine.kubernetes.get::<Managed>(key).await {
        Ok(Some(resource)) => {
            engine.saw(key, &resource);
            if is_ours() { Ok(resource) } else { Err(Next::Stop) }
        }
        // Only the watch takes a resource out of the index.
        Ok(None) => Err(Next::Backoff),
        Err(error) => {
            tracing::warn!(resource = %key, %error, "cannot read the resource");
            Err(Next::Backoff)
        }
    }
}

fn note_start(pass: &mut Pass) {
    let Managed { metadata, status, .. } = &pass.resource;
    if status.conditions.get(SYNCED).is_none() && !pass.memory.awaits_readiness {
        let age = clock::now().duration_since(metadata.creation_timestamp);
        pass.engine.metrics.first_reconcile.observe(pass.key.api, age.as_secs_f64());
        pass.memory.awaits_readiness = true;
    }
    let request = metadata.annotation(annotations::RECONCILE_REQUESTED);
    if let Some(token) = request.filter(|_| request != status.last_handled_reconcile_at.as_deref()) {
        pass.events.push(Event::normal("ReconcileRequestHandled", format!("Handling the reconcile request {token:?}")));
    }
}

fn warn_of_ignored_poll_interval(pass: &mut Pass) {
    let (resource, name) = (&pass.resource, annotations::POLL_INTERVAL);
    if let Some(text) = resource.metadata.annotation(name).filter(|_| resource.poll_interval().is_none()) {
        let message = format!("{name} is {text:?}, which is ignored; write a duration above 0, as 90s, 5m or 1h30m");
        pass.events.push(Event::warning("InvalidPollInterval", message));
    }
}

fn pause(pass: &mut Pass) -> Next {
    if readiness::is_edited_in_pause(&pass.resource) {
        pass.set_ready(false, NOT_APPLIED, Some("the resource was edited, but it is paused"));
    }
    if pass.resource.status.conditions.get(SYNCED).is_none_or(|synced| synced.reason != PAUSED) {
        pass.events
            .push(Event::normal("ReconciliationPaused", "Paused by the annotation or by empty managementPolicies"));
    }
    pass.report.conditions.push(Condition::new(SYNCED, false, PAUSED));
    Next::Stop
}
