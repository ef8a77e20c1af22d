//! Where our Project lets Applications deploy to, and an Application that stands in the way of changing that.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use testbed::{
    IN_CLUSTER,
    simulator::permits_destination,
    wire::{from_json, v1alpha1::AppProject},
};

use crate::{admin::Admin, cast::OURS};

const LODGER: &str = "lodger";
/// The namespaces of our Project's destinations, by revision. None allows kube-system.
const DESTINATIONS: [&[&str]; 3] = [&["*", "!kube-system"], &["team-a"], &["team-b", "*-shared"]];
/// One from each region that the revisions tell apart.
const NAMESPACES: [&str; 5] = ["kube-system", "default", "team-a", "team-b", "all-shared"];

impl Admin {
    pub async fn allowed_namespaces(&self) -> BTreeSet<&'static str> {
        self.project().await.as_ref().map(allowed).unwrap_or_default()
    }

    /// Whether our Project has the destinations of a revision. An interim spec does not.
    pub async fn has_destinations_of(&self, revision: u32) -> bool {
        let spec = self.project().await.and_then(|it| it.spec).unwrap_or_default();
        let found = Vec::from_iter(spec.destinations.iter().map(|it| it.namespace()));
        DESTINATIONS.get(revision as usize).is_some_and(|declared| found == *declared)
    }

    /// Puts an Application into our Project, if that is there.
    pub async fn lodge(&self) {
        let Some(namespace) = self.allowed_namespaces().await.pop_first() else { return };
        let source = json!({"repoURL": self.site.repository, "path": "app"});
        let spec =
            json!({"project": OURS, "source": source, "destination": {"name": "in-cluster", "namespace": namespace}});
        let lodger = json!({"metadata": {"name": LODGER}, "spec": spec});
        let _lodged_already = self.site.admin.create("ApplicationService/Create", lodger).await;
    }

    pub async fn evict(&self) {
        let _never_lodged = self.site.admin.delete_application(LODGER).await;
    }
}

/// What our Project's spec allows at a revision.
pub fn rights(revision: u32) -> Value {
    let destinations = DESTINATIONS[revision as usize].iter().map(|it| json!({"server": "*", "namespace": it}));
    json!({"sourceRepos": ["*"], "destinations": Value::from_iter(destinations)})
}

pub fn allowed_by_revision(revision: u32) -> BTreeSet<&'static str> {
    allowed(&from_json("v1alpha1.AppProject", json!({"spec": rights(revision)})).unwrap())
}

fn allowed(project: &AppProject) -> BTreeSet<&'static str> {
    let cluster = from_json("v1alpha1.Cluster", json!({"name": "in-cluster", "server": IN_CLUSTER})).unwrap();
    NAMESPACES.into_iter().filter(|namespace| permits_destination(project, &cluster, namespace)).collect()
}
