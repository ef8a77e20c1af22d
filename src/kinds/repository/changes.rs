//! Confirms all Repositories at once.

use argocd_client::{
    Server, repositories,
    wire::{repository::repository_service, v1alpha1::Repository},
};
use prost::Message;

use crate::connection::{ChangeSource, Hashed, ObjectHash, change_source::list};

pub const SOURCE: ChangeSource = ChangeSource {
    // To get one, Argo CD lists them all.
    shown_per_get: usize::MAX,
    ..ChangeSource::listed(|session, to| list::<Repository, _, _>(repository_service::LIST_REPOSITORIES, session, to))
};

impl Hashed for Repository {
    fn canonical(&self, _: &Server) -> String {
        repositories::canonical(self.repo(), self.project())
    }

    fn object_hash(mut self) -> ObjectHash {
        let mut state = self.connection_state.take().unwrap_or_default();
        state.attempted_at = None;
        ObjectHash::new(None, &self.encode_to_vec(), state.encode_to_vec())
    }
}
