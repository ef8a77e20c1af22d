//! The resource as a kind's hooks see it during one pass.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    connection_secret, listings,
    policies::Policies,
    record::Record,
    resource::{Managed, annotations},
};
use crate::crossplane::{
    Failure, Result, clock,
    conditions::READY,
    events::Event,
    object::{ApiType, Key},
    runtime::Engine,
    secrets::Secrets,
};

pub struct Subject {
    pub key: Key,
    pub secrets: Arc<Secrets>,
    /// What earlier passes applied to the object that the manifest names.
    pub record: Record,
    /// The object's whereabouts, once the server has acknowledged our delete. The record may name earlier ones.
    pub deleted_in: Option<String>,
    pub(super) engine: Arc<Engine>,
    pub(super) resource: Managed,
    pub(super) policies: Policies,
    /// `forProvider` with its references resolved. A deletion resolves none.
    pub(super) resolved: Option<Value>,
    pub(super) warnings: Mutex<Vec<Event>>,
}

impl Subject {
    /// `forProvider`, or the part of it that `T` reads.
    pub fn parameters<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = match &self.resolved {
            Some(resolved) => serde_path_to_error::deserialize(resolved),
            None => serde_path_to_error::deserialize(&*self.resource.spec.for_provider),
        };
        parsed.map_err(|error| Failure::new(format!("cannot read forProvider: {error}")))
    }

    /// The external name, which starts as the resource's own.
    pub fn external_name(&self) -> &str {
        self.annotation(annotations::EXTERNAL_NAME).unwrap_or(&self.key.name)
    }

    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.resource.metadata.annotation(name)
    }

    pub fn uid(&self) -> &str {
        &self.resource.metadata.uid
    }

    pub fn has_connection_secret(&self) -> bool {
        self.resource.connection_secret().is_some()
    }

    pub fn is_deleting(&self) -> bool {
        self.resource.metadata.is_deleting()
    }

    pub fn may_create(&self) -> bool {
        self.policies.create
    }

    pub fn may_update(&self) -> bool {
        self.policies.update
    }

    /// For how long the resource has been reported as not ready, if it is.
    pub fn unready_for(&self) -> Option<Duration> {
        let ready = self.resource.status.conditions.get(READY).filter(|ready| !ready.holds())?;
        clock::now().duration_since(ready.last_transition_time.parse().ok()?).try_into().ok()
    }

    /// A value that the object exported when it was last seen.
    pub fn exported(&self, name: &str) -> Option<&str> {
        self.record.exports.get(name).map(String::as_str)
    }

    /// The resource that owns or is creating another object on the same server, if one does.
    pub async fn owner_of(&self, types: &[&'static ApiType; 2], canonical: &str) -> Result<Option<Key>> {
        if !self.engine.index.has_listed(types) {
            listings::wait_for(&self.engine, types).await;
            listings::require(&self.engine, types)?;
            // The resource may have been changed during the wait.
            return Err(Failure::Conflict);
        }
        let [api, _] = types;
        let (index, record) = (&self.engine.index, &self.record);
        let creator = || index.owner(&record.creation_names(api, canonical));
        Ok(index.owner(&record.claim_names(api, canonical)).or_else(creator))
    }

    /// Files a Warning event about a create or a deletion that goes ahead all the same.
    pub fn warn(&self, reason: &'static str, message: String) {
        self.warnings.lock().push(Event::warning(reason, message));
    }

    /// What the connection Secret holds, or `None` if the resource publishes none.
    pub async fn published(&self) -> Result<Option<BTreeMap<String, Vec<u8>>>> {
        connection_secret::read(self).await
    }
}
