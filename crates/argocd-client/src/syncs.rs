//! The call that starts a sync.

use super::{
    Error, Object, Session,
    applications::Placed,
    wire::{
        application::{ApplicationSyncRequest, application_service as service},
        v1alpha1::{Application, Info},
    },
};

impl Session {
    /// Starts a sync that prunes nothing, and returns without waiting for it. `note` stays on the operation.
    ///
    /// The request names no sync options and no retry strategy, so Argo CD takes both from the spec that it holds.
    pub async fn sync_application(&self, app: &Placed<'_>, note: Info) -> Result<Object<Application>, Error> {
        let request = ApplicationSyncRequest {
            name: Some(app.name.name.clone()),
            app_namespace: Some(app.name.namespace.clone()),
            project: Some(app.project.to_owned()),
            infos: vec![note],
            prune: None,
        };
        let right = app.name.right(&self.server, "applications", "sync", app.project);
        self.needing(right, self.client.get(service::SYNC, &request)).await
    }
}
