//! The call that starts a sync.

use super::{
    Error, Object, Session,
    applications::Placed,
    wire::{
        application::{ApplicationSyncRequest, application_service as service},
        v1alpha1::{Application, Info, SyncOperationResource, SyncStrategy, SyncStrategyApply, SyncStrategyHook},
    },
};

/// How one sync differs from the plain one, which applies everything and prunes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SyncChoices {
    /// Delete the resources that the sources no longer have.
    pub prune: bool,
    /// Change nothing in the cluster.
    pub dry_run: bool,
    /// Delete and recreate a resource that cannot be patched.
    pub force: bool,
    /// Sync only these, unless there are none.
    pub resources: Vec<SyncOperationResource>,
}

impl SyncChoices {
    /// Whether Argo CD enters such a sync into the Application's history once it has succeeded.
    pub fn makes_history(&self) -> bool {
        !self.dry_run && self.resources.is_empty()
    }
}

impl Session {
    /// Starts a sync that prunes nothing, and returns without waiting for it. `note` stays on the operation.
    pub async fn sync_application(&self, app: &Placed<'_>, note: Info) -> Result<Object<Application>, Error> {
        self.sync_application_with(app, note, &SyncChoices::default()).await
    }

    /// The request names no sync options and no retry strategy, so Argo CD takes both from the spec that it holds.
    pub async fn sync_application_with(
        &self,
        app: &Placed<'_>,
        note: Info,
        choices: &SyncChoices,
    ) -> Result<Object<Application>, Error> {
        // The other strategy would skip the hooks.
        let forced = SyncStrategyHook { sync_strategy_apply: Some(SyncStrategyApply { force: Some(true) }) };
        let request = ApplicationSyncRequest {
            name: Some(app.name.name.clone()),
            app_namespace: Some(app.name.namespace.clone()),
            project: Some(app.project.to_owned()),
            infos: vec![note],
            prune: choices.prune.then_some(true),
            dry_run: choices.dry_run.then_some(true),
            strategy: choices.force.then_some(SyncStrategy { apply: None, hook: Some(forced) }),
            resources: choices.resources.clone(),
        };
        let right = app.name.right(&self.server, "applications", "sync", app.project);
        self.needing(right, self.client.get(service::SYNC, &request)).await
    }
}
