//! The resource as a kind's hooks see it during one pass.

use std::{
    str::FromStr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{listings, memory::News};
use crate::{
    api::{
        ApiType, Failure, Key, Output, Record, Result, StateKey, annotations, clock, conditions::READY,
        policies::Policies, resource::Managed,
    },
    controller::{Engine, Event, Secrets},
};

/// The managed resource, with its references resolved.
pub struct ResourceContext {
    /// Its type and name.
    pub key: Key,
    /// Reads the Secrets that it refers to.
    pub secrets: Arc<Secrets>,
    /// What earlier passes applied to the object that the manifest names.
    pub record: Record,
    /// The object's whereabouts, once the server has acknowledged our delete. The record may name earlier ones.
    pub deleted_in: Option<String>,
    pub(super) has_sent_delete: AtomicBool,
    pub(super) engine: Arc<Engine>,
    pub(super) stored: Managed,
    pub(super) policies: Policies,
    /// `forProvider` with its references resolved. A deletion resolves none.
    pub(super) resolved: Option<Value>,
    pub(super) warnings: Mutex<Vec<Event>>,
    pub(super) news: Mutex<News>,
}

impl ResourceContext {
    /// `forProvider`, or the part of it that `T` reads.
    pub fn parameters<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = match &self.resolved {
            Some(resolved) => serde_path_to_error::deserialize(resolved),
            None => serde_path_to_error::deserialize(&*self.stored.spec.for_provider),
        };
        parsed.map_err(|error| Failure::new(format!("cannot read forProvider: {error}")))
    }

    /// The external name, which starts as the resource's own.
    pub fn external_name(&self) -> &str {
        self.annotation(annotations::EXTERNAL_NAME).unwrap_or(&self.key.name)
    }

    /// An annotation's value, unless it is missing or empty.
    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.stored.metadata.annotation(name)
    }

    /// Its Kubernetes UID.
    pub fn uid(&self) -> &str {
        &self.stored.metadata.uid
    }

    /// Whether it has a `writeConnectionSecretToRef`.
    pub fn has_connection_secret(&self) -> bool {
        self.stored.connection_secret().is_some()
    }

    /// Whether it has been deleted, and waits for its finalizer.
    pub fn is_deleting(&self) -> bool {
        self.stored.metadata.is_deleting()
    }

    /// Whether the kind's `delete` has succeeded in this very pass.
    pub fn has_just_deleted(&self) -> bool {
        self.has_sent_delete.load(Ordering::Relaxed)
    }

    /// Fails once the resource has gone to another shard, which would make the same write. The runtime checks this before
    /// each hook that writes, so a hook need only check before a write that follows another call.
    pub fn stop_if_moved(&self) -> Result<()> {
        let has_moved = self.engine.index.read(&self.key, |entry| entry.in_shard) == Some(false);
        if has_moved && !self.is_planning() { Err(Failure::Restart("it has gone to another shard")) } else { Ok(()) }
    }

    /// Waits for something other than the config's server, and meanwhile lets another resource have this one's turn.
    pub async fn aside<T>(&self, work: impl Future<Output = T>) -> T {
        self.engine.step_aside(&self.key, work).await
    }

    /// Whether this pass only finds out what it would do. Its writes then fail, so it should skip any that only tests.
    pub fn is_planning(&self) -> bool {
        self.engine.is_planning()
    }

    /// Whether its management policies allow a create.
    pub fn may_create(&self) -> bool {
        self.policies.create
    }

    /// Whether its management policies allow an update.
    pub fn may_update(&self) -> bool {
        self.policies.update
    }

    /// Whether its policies allow a delete.
    pub fn may_delete(&self) -> bool {
        self.policies.delete
    }

    /// For how long the resource has been reported as not ready, if it is.
    pub fn unready_for(&self) -> Option<Duration> {
        let ready = self.stored.status.conditions.get(READY).filter(|ready| !ready.holds())?;
        clock::now().duration_since(ready.last_transition_time.parse().ok()?).try_into().ok()
    }

    /// An output of the object when it was last seen.
    pub fn output(&self, output: Output) -> Option<&str> {
        self.exported(output.0)
    }

    /// A part of the state that the last assessment left.
    pub fn state<T: FromStr>(&self, key: StateKey<T>) -> Option<T> {
        self.exported(key.name)?.parse().ok()
    }

    #[doc(hidden)]
    pub fn exported(&self, name: &str) -> Option<&str> {
        self.record.exports.get(name).map(String::as_str)
    }

    /// The resource that owns or is creating another object on the same server, if one does.
    pub async fn owner_of(&self, types: &[&'static ApiType; 2], canonical: &str) -> Result<Option<Key>> {
        listings::restart_once_listed(&self.engine, types).await?;
        let [api, _] = types;
        let (index, record) = (&self.engine.index, &self.record);
        let creator = || index.owner(&record.creation_names(api, canonical));
        Ok(index.owner(&record.claim_names(api, canonical)).or_else(creator))
    }

    /// Files a Warning event about a create or a deletion that goes ahead all the same.
    pub fn warn(&self, reason: &'static str, message: String) {
        self.warnings.lock().push(Event::warning(reason, message));
    }
}
