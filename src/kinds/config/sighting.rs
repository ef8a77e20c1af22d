//! Digests of Argo CD's objects, which are equal whether an object came by a Get, a write, a List or a watch.

use std::hash::Hash;

use prost::Message;

use crate::{
    argocd::{
        Server,
        applications::AppName,
        repositories,
        wire::{
            kubernetes::ObjectMeta,
            v1alpha1::{AppProject, ApplicationSet, Cluster, Repository},
        },
    },
    crossplane::digest,
};

/// Digests of what could be drift in an object, and of its status.
#[derive(Clone, Copy, PartialEq)]
pub struct Sighting {
    pub(super) declared: u64,
    status: u64,
}

impl Sighting {
    pub fn new(metadata: Option<ObjectMeta>, spec: &[u8], status: impl Hash) -> Self {
        let ObjectMeta { uid, labels, annotations, finalizers, deletion_timestamp, owner_references, .. } =
            metadata.unwrap_or_default();
        let metadata = (uid, labels, annotations, finalizers, deletion_timestamp.is_some(), owner_references.len());
        Self { declared: digest((metadata, spec)), status: digest(status) }
    }
}

impl From<u128> for Sighting {
    fn from(digest: u128) -> Self {
        Self { declared: (digest >> u64::BITS) as u64, status: digest as u64 }
    }
}

/// An object that can be confirmed in bulk.
pub trait Sighted: Message + Default + Clone {
    /// The name that its kind's `canonical` gives.
    fn canonical(&self, server: &Server) -> String;

    /// The parts that a pass acts on, less the times and counts that move by themselves.
    fn sighting(self) -> Sighting;

    /// For `Assessment::digest`.
    fn digest(&self) -> Option<u128> {
        let Sighting { declared, status } = self.clone().sighting();
        Some(u128::from(declared) << u64::BITS | u128::from(status))
    }
}

impl Sighted for ApplicationSet {
    fn canonical(&self, server: &Server) -> String {
        AppName::of(self.metadata.as_ref()).qualified(server)
    }

    fn sighting(self) -> Sighting {
        let (spec, status) = (self.spec.unwrap_or_default(), self.status.unwrap_or_default());
        Sighting::new(self.metadata, &spec.encode_to_vec(), status.encode_to_vec())
    }
}

impl Sighted for AppProject {
    fn canonical(&self, _: &Server) -> String {
        self.metadata.as_ref().map(ObjectMeta::name).unwrap_or_default().to_owned()
    }

    /// By its version, since Get tidies the tokens of a project and List does not.
    fn sighting(self) -> Sighting {
        let version = self.metadata.as_ref().map(ObjectMeta::resource_version).unwrap_or_default().to_owned();
        Sighting::new(self.metadata, version.as_bytes(), ())
    }
}

impl Sighted for Cluster {
    fn canonical(&self, _: &Server) -> String {
        self.server().to_owned()
    }

    fn sighting(mut self) -> Sighting {
        let mut info = self.info.take().unwrap_or_default();
        (self.connection_state, info.cache_info, info.applications_count) = (None, None, None);
        info.connection_state.iter_mut().for_each(|state| state.attempted_at = None);
        Sighting::new(None, &self.encode_to_vec(), info.encode_to_vec())
    }
}

impl Sighted for Repository {
    fn canonical(&self, _: &Server) -> String {
        repositories::canonical(self.repo(), self.project())
    }

    fn sighting(mut self) -> Sighting {
        let mut state = self.connection_state.take().unwrap_or_default();
        state.attempted_at = None;
        Sighting::new(None, &self.encode_to_vec(), state.encode_to_vec())
    }
}
