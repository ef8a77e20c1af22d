//! Spares the Gets around a delete. Each is one of the 50 requests a second that Argo CD allows itself to Kubernetes,
//! and they would take more of those than the deletes do.

use argocd_client::{
    Presence, Standing,
    applications::{AppName, Placed},
    wire::v1alpha1::Application,
};
use crossplane_runtime::api::Result;

use super::manifest::Parameters;
use crate::kinds::shared::{Context, translate::LAST_PROJECT};

/// What Argo CD's cache shows of an Application that is to be deleted, if that is enough to go by.
pub async fn from_cache(cx: &Context<'_>, name: &AppName) -> Result<Option<Presence<Application>>> {
    let (Some(marks), Some(project), None) = (&cx.record.marks, cx.state(LAST_PROJECT), &cx.deleted_in) else {
        return Ok(None);
    };
    let session = &cx.connection.session;
    if !cx.has_just_deleted() {
        // Argo CD reads it afresh for the delete, and leaves it if it is in another project by then.
        let is_as_recorded = |app: &Application| {
            let metadata = app.metadata.as_ref();
            metadata.is_some_and(|it| it.uid() == marks.uid && it.deletion_timestamp.is_none())
                && app.project() == project
        };
        let app = session.cached_application(name).await?.filter(|app| is_as_recorded(&app.view));
        return Ok(app.map(|app| Presence::Present(app, Standing::Ordinary)));
    }
    // Without a cascade, the delete that was just made has removed it, unless it has another's finalizer.
    let is_gone = cx.parameters::<Parameters>()?.delete_cascade == Some(false)
        && session.cached_application(name).await?.is_none()
        && session.may_read_application(&Placed { name, project: &project }).await?;
    Ok(is_gone.then_some(Presence::Unlisted))
}
