//! Digests of Argo CD's objects, which are equal whether an object came by a Get, a write, a List or a watch.

use std::hash::Hash;

use argocd_client::{Server, wire::kubernetes::ObjectMeta};
use crossplane_runtime::api::digest;
use prost::Message;

/// Digests of what could be drift in an object, and of its status.
#[derive(Clone, Copy, PartialEq)]
pub struct ObjectHash {
    pub(crate) declared: u64,
    status: u64,
}

impl ObjectHash {
    pub fn new(metadata: Option<ObjectMeta>, spec: &[u8], status: impl Hash) -> Self {
        let ObjectMeta { uid, labels, annotations, finalizers, deletion_timestamp, owner_references, .. } =
            metadata.unwrap_or_default();
        let metadata = (uid, labels, annotations, finalizers, deletion_timestamp.is_some(), owner_references.len());
        Self { declared: digest((metadata, spec)), status: digest(status) }
    }
}

impl From<ObjectHash> for u128 {
    fn from(hash: ObjectHash) -> Self {
        Self::from(hash.declared) << u64::BITS | Self::from(hash.status)
    }
}

impl From<u128> for ObjectHash {
    fn from(digest: u128) -> Self {
        Self { declared: (digest >> u64::BITS) as u64, status: digest as u64 }
    }
}

/// An object that can be confirmed in bulk.
pub trait Hashed: Message + Default + Clone {
    /// The name that its kind's `canonical` gives.
    fn canonical(&self, server: &Server) -> String;

    /// Names the object that has generated this one, in a way that no canonical name can equal.
    fn maker(&self, _server: &Server) -> Option<String> {
        None
    }

    /// The parts that a pass acts on, less the times and counts that move by themselves.
    fn object_hash(self) -> ObjectHash;

    /// For `Assessment::digest`.
    fn digest(&self) -> Option<u128> {
        Some(self.clone().object_hash().into())
    }
}
