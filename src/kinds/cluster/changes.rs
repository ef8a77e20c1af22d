//! Confirms all Clusters at once, and hears of those that Applications fail to reach.

use argocd_client::{
    Server,
    wire::{cluster::cluster_service, v1alpha1::Cluster},
};
use crossplane_runtime::config::Change;
use futures::{StreamExt, TryStreamExt};
use prost::Message;

use crate::connection::{
    ChangeSource, Hashed, ObjectHash,
    change_source::{Event, list},
};

pub const SOURCE: ChangeSource = ChangeSource {
    watch: Some(|session, _| {
        Box::pin(async {
            // An event that names no cluster still shows that the watch is alive.
            let change = |server: Option<String>| Change {
                name: server.unwrap_or_default(),
                maker: None,
                digest: None,
                in_bulk: false,
                whole: None,
            };
            let suspects = session.watch_suspect_clusters().await?;
            Ok(suspects.map_ok(move |server| Event { change: change(server), in_first_batch: false }).boxed())
        })
    }),
    ..ChangeSource::listed(|session, to| list::<Cluster, _, _>(cluster_service::LIST, session, to))
};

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
