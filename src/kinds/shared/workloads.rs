//! What Argo CD deletes in a cluster along with an Application.

use argocd_client::{
    Server,
    wire::v1alpha1::{Application, ResourceStatus},
};

/// Older releases read `Delete=false` only from a resource's own annotation.
const KEEPS_ALL_SINCE: (u32, u32) = (3, 4);

/// The resources that a cascading deletion removes. A status does not show which are annotated to be kept.
pub fn of(app: &Application, server: &Server) -> Vec<String> {
    let mut options = app.spec.iter().flat_map(|spec| &spec.sync_policy).flat_map(|policy| &policy.sync_options);
    if server.release() >= KEEPS_ALL_SINCE && options.any(|option| option == "Delete=false") {
        return Vec::new();
    }
    let goes = |resource: &&ResourceStatus| {
        let is_missing = resource.health.as_ref().is_some_and(|health| health.status() == "Missing");
        !is_missing && resource.kind() != "CustomResourceDefinition"
    };
    app.status.iter().flat_map(|status| &status.resources).filter(goes).map(name_of).collect()
}

/// An Application that something else would delete, and then its own workloads.
pub fn with_application(app: &Application, server: &Server) -> Vec<String> {
    let own = if app.cascades() { of(app, server) } else { Vec::new() };
    [format!("Application {}", app.name())].into_iter().chain(own).collect()
}

pub fn name_of(resource: &ResourceStatus) -> String {
    let slash = if resource.namespace().is_empty() { "" } else { "/" };
    format!("{} {}{slash}{}", resource.kind(), resource.namespace(), resource.name())
}
