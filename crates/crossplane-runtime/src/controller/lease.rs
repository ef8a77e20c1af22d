//! Leader election on a Lease, by the same rules as client-go, so that a Go provider and this one exclude each other.
//!
//! Clocks are never compared between machines: a Lease has expired when we have seen it unchanged for its duration.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    Kubernetes,
    kubernetes::{Bare, Error},
};
use crate::api::{ApiType, Key, Metadata, clock};

const LEASE: &ApiType =
    &ApiType { kind: "Lease", namespaced: true, group: "coordination.k8s.io", version: "v1", plural: "leases" };
const RETRY: Duration = Duration::from_secs(1);

/// Why this process no longer leads.
#[derive(Debug, thiserror::Error)]
pub enum Lost {
    /// Another process may lead by now.
    #[error("lost leadership: the Lease could not be renewed in time")]
    Expired,
    /// Another process leads.
    #[error("lost leadership: the Lease is held by {0}")]
    Taken(String),
}

#[derive(Deserialize)]
struct Lease {
    metadata: Metadata,
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    holder_identity: String,
    lease_duration_seconds: u32,
    lease_transitions: u32,
}

/// One process's part in the election.
pub struct Election {
    kubernetes: Kubernetes,
    key: Key,
    identity: String,
    duration: Duration,
    /// The version of another holder's Lease, and when we first saw it.
    seen: Option<(String, Instant)>,
    /// When the last successful write of ours was begun.
    renewed: Instant,
}

impl Election {
    /// `identity` must differ from that of every other process.
    pub fn new(kubernetes: Kubernetes, namespace: &str, name: &str, identity: String, duration: Duration) -> Self {
        let key = Key::new(LEASE, namespace, name);
        Self { kubernetes, key, identity, duration, seen: None, renewed: Instant::now() }
    }

    /// Returns once this process leads.
    pub async fn win(&mut self) {
        tracing::info!(lease = %self.key, "waiting to lead");
        loop {
            match timeout_at(Instant::now() + self.duration / 3, self.try_to_hold()).await {
                Ok(Ok(None)) => return tracing::info!(identity = self.identity, "leading"),
                Ok(Err(error)) if error.status_code() != Some(409) => tracing::warn!(%error, "cannot take the Lease"),
                _ => {}
            }
            sleep(RETRY).await;
        }
    }

    /// Renews the Lease until that fails. It gives up with a sixth of the Lease left, before a rival may take over.
    pub async fn hold(&mut self) -> Lost {
        let mut pause = self.duration / 6;
        loop {
            let (deadline, patience) = (self.renewed + self.duration * 5 / 6, self.duration / 3);
            let attempt = async {
                sleep(pause).await;
                tokio::time::timeout(patience, self.try_to_hold()).await.unwrap_or(Err(Error::Deadline(patience)))
            };
            pause = match timeout_at(deadline, attempt).await {
                Err(_) => return Lost::Expired,
                Ok(Ok(Some(holder))) => return Lost::Taken(holder),
                Ok(Ok(None)) => self.duration / 6,
                Ok(Err(error)) => {
                    tracing::warn!(%error, "cannot renew the Lease");
                    RETRY
                }
            };
        }
    }

    /// Lets a standby take over at once. Call it only after the last write.
    pub async fn resign(&self) -> Result<(), Error> {
        match self.kubernetes.get::<Lease>(&self.key).await? {
            Some(lease) if lease.spec.holder_identity == self.identity => {
                self.write(&lease, json!({"holderIdentity": "", "leaseDurationSeconds": 1})).await
            }
            _ => Ok(()),
        }
    }

    /// Takes or renews the Lease, or names the one who holds it.
    async fn try_to_hold(&mut self) -> Result<Option<String>, Error> {
        let begun = Instant::now();
        let now = format!("{:.6}", clock::now());
        let taken = |transitions: u32| {
            json!({
                "holderIdentity": self.identity, "leaseDurationSeconds": self.duration.as_secs_f64().ceil() as u32,
                "acquireTime": now, "renewTime": now, "leaseTransitions": transitions,
            })
        };
        match self.kubernetes.get::<Lease>(&self.key).await? {
            None => self.kubernetes.create(&self.key, json!({"spec": taken(0)})).await?,
            Some(lease) if lease.spec.holder_identity == self.identity => {
                self.write(&lease, json!({"renewTime": now})).await?;
            }
            Some(lease) => {
                let version = &lease.metadata.resource_version;
                let since =
                    self.seen.as_ref().filter(|(seen, _)| seen == version).map_or(Instant::now(), |seen| seen.1);
                self.seen = Some((version.clone(), since));
                let expired = since.elapsed() >= Duration::from_secs(lease.spec.lease_duration_seconds.into());
                if !expired && !lease.spec.holder_identity.is_empty() {
                    return Ok(Some(lease.spec.holder_identity));
                }
                self.write(&lease, taken(lease.spec.lease_transitions.saturating_add(1))).await?;
            }
        }
        self.renewed = begun;
        Ok(None)
    }

    async fn write(&self, lease: &Lease, spec: Value) -> Result<(), Error> {
        let patch = json!({"metadata": {"resourceVersion": lease.metadata.resource_version}, "spec": spec});
        self.kubernetes.patch::<Bare>(&self.key, &patch).await.map(drop)
    }
}
