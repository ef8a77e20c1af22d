//! Where our Project lets Applications deploy to, and an Application that stands in the way of changing that.

use std::collections::BTreeSet;

use serde_json::json;
use testbed::{
    simulator::permits_destination,
    wire::{application::*, v1alpha1::*},
};

use super::{Admin, message};
use crate::cast::{OURS, destinations};

const LODGER: &str = "lodger";
/// One from each region that the revisions tell apart.
const NAMESPACES: [&str; 5] = ["kube-system", "default", "team-a", "team-b", "all-shared"];

impl Admin {
    pub async fn allowed_namespaces(&self) -> BTreeSet<&'static str> {
        self.project(OURS).await.as_ref().map(allowed).unwrap_or_default()
    }

    /// Puts an Application into our Project, if that is there.
    pub async fn lodge(&self) {
        let Some(namespace) = self.allowed_namespaces().await.pop_first() else { return };
        let source = json!({"repoURL": "https://git.test/apps", "path": "app"});
        let spec =
            json!({"project": OURS, "source": source, "destination": {"name": "in-cluster", "namespace": namespace}});
        let application = Some(message("v1alpha1.Application", json!({"metadata": {"name": LODGER}, "spec": spec})));
        let request = ApplicationCreateRequest { application, ..Default::default() };
        self.may("application.ApplicationService/Create", request).await;
    }

    pub async fn evict(&self) {
        let request =
            ApplicationDeleteRequest { name: Some(LODGER.into()), cascade: Some(false), ..Default::default() };
        self.may("application.ApplicationService/Delete", request).await;
    }
}

pub fn allowed_by_revision(revision: u32) -> BTreeSet<&'static str> {
    allowed(&project_at(revision))
}

/// Whether the destinations are those of the revision that the description names. An interim spec's are not.
pub(super) fn match_description(spec: &AppProjectSpec) -> bool {
    let namespaces =
        |spec: &AppProjectSpec| Vec::from_iter(spec.destinations.iter().map(|it| it.namespace().to_owned()));
    let declared = spec.description().parse().ok().and_then(|revision| project_at(revision).spec);
    declared.is_some_and(|declared| namespaces(&declared) == namespaces(spec))
}

fn project_at(revision: u32) -> AppProject {
    message("v1alpha1.AppProject", json!({"spec": {"destinations": destinations(revision)}}))
}

fn allowed(project: &AppProject) -> BTreeSet<&'static str> {
    let cluster =
        message("v1alpha1.Cluster", json!({"name": "in-cluster", "server": "https://kubernetes.default.svc"}));
    NAMESPACES.into_iter().filter(|namespace| permits_destination(project, &cluster, namespace)).collect()
}
