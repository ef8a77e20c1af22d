//! Confirms all Clusters at once.

use argocd_client::{
    Server,
    wire::{cluster::cluster_service, v1alpha1::Cluster},
};
use prost::Message;

use crate::connection::{ChangeSource, Hashed, ObjectHash, change_source::list};

pub const SOURCE: ChangeSource =
    ChangeSource::listed(|session, to| list::<Cluster, _, _>(cluster_service::LIST, session, to));

impl Hashed for Cluster {
    fn canonical(&self, _: &Server) -> String {
        self.server().to_owned()
    }

    fn object_hash(mut self) -> ObjectHash {
        let mut info = self.info.take().unwrap_or_default();
        (self.connection_state, info.cache_info, info.applications_count) = (None, None, None);
        info.connection_state.iter_mut().for_each(|state| state.attempted_at = None);
        ObjectHash::new(None, &self.encode_to_vec(), info.encode_to_vec())
    }
}
