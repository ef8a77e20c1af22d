//! `syncRequest`: how the sync that the annotation asks for differs from a plain one.

use argocd_client::{SyncChoices, wire::v1alpha1::SyncOperationResource};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Choices {
    /// Whether to delete the resources that the sources no longer have.
    prune: bool,
    /// Whether only to check the sync, and change nothing in the cluster.
    dry_run: bool,
    /// Whether to delete and recreate a resource that cannot be patched.
    force: bool,
    /// The only resources to sync. Argo CD then runs no hooks, and adds nothing to the history.
    resources: Vec<Resource>,
}

#[derive(Deserialize, JsonSchema)]
struct Resource {
    /// Its API group, such as apps. Leave it out for the core group.
    group: Option<String>,
    /// Its kind, such as Deployment.
    kind: String,
    /// Its name.
    name: String,
    /// Its namespace. By default, any.
    namespace: Option<String>,
}

impl From<&Choices> for SyncChoices {
    fn from(&Choices { prune, dry_run, force, ref resources }: &Choices) -> Self {
        let resource = |Resource { group, kind, name, namespace }: &Resource| SyncOperationResource {
            group: group.clone(),
            kind: Some(kind.clone()),
            name: Some(name.clone()),
            namespace: namespace.clone(),
        };
        Self { prune, dry_run, force, resources: resources.iter().map(resource).collect() }
    }
}

/// The sync in a few words, for a plan.
pub fn describe(choices: &SyncChoices) -> String {
    let switches = [(choices.prune, "prune"), (choices.dry_run, "dryRun"), (choices.force, "force")];
    let mut parts = Vec::from_iter(switches.into_iter().filter(|(is_on, _)| *is_on).map(|(_, name)| name.to_owned()));
    parts.extend(choices.resources.iter().map(|it| format!("only {} {}", it.kind(), it.name())));
    if parts.is_empty() { "sync".to_owned() } else { format!("sync ({})", parts.join(", ")) }
}
