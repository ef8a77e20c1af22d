//! Confirms all ApplicationSets at once.

use argocd_client::{
    Server,
    applications::AppName,
    wire::{applicationset::applicationset_service, v1alpha1::ApplicationSet},
};
use futures::{StreamExt, TryStreamExt};
use prost::Message;

use crate::connection::{
    ChangeSource, Hashed, ObjectHash,
    change_source::{Event, change, list},
};

pub const SOURCE: ChangeSource = ChangeSource {
    watch: Some(|session, _| {
        Box::pin(async {
            let (server, events) = (session.server.clone(), session.watch_application_sets().await?);
            let changes = events.map_ok(move |it| change(&server, &it.r#type.unwrap_or_default(), it.application_set));
            Ok(changes.map_ok(|change| Event { change, in_first_batch: false }).boxed())
        })
    }),
    ..ChangeSource::listed(|session, to| list::<ApplicationSet, _, _>(applicationset_service::LIST, session, to))
};

impl Hashed for ApplicationSet {
    fn canonical(&self, server: &Server) -> String {
        AppName::of(self.metadata.as_ref()).qualified(server)
    }

    fn object_hash(self) -> ObjectHash {
        let (spec, status) = (self.spec.unwrap_or_default(), self.status.unwrap_or_default());
        ObjectHash::new(self.metadata, &spec.encode_to_vec(), status.encode_to_vec())
    }
}
