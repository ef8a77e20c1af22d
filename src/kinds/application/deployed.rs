//! What is deployed and what was before, from Argo CD's history, so that a rollback is an edit of `targetRevision`.

use argocd_client::wire::v1alpha1::{Application, RevisionHistory};
use crossplane_runtime::api::crd::{schema_of, with};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

const MOST_PREVIOUS: usize = 4;

#[derive(Default, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Releases {
    /// What the last full sync that succeeded has deployed.
    #[serde(skip_serializing_if = "Option::is_none")]
    deployed: Option<Release>,
    /// Up to four other revisions that were deployed before it, the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    previously_deployed: Vec<Release>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Release {
    /// The commit, or the chart's version.
    #[serde(skip_serializing_if = "String::is_empty")]
    revision: String,
    /// What the source asked for, such as a tag or a branch.
    #[serde(skip_serializing_if = "String::is_empty")]
    target_revision: String,
    /// The revision of each item of sources.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    revisions: Vec<String>,
    /// What each item of sources asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    target_revisions: Vec<String>,
    /// When its last sync ended, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    deployed_at: Option<String>,
}

pub fn schema() -> Value {
    schema_of::<Releases>()
}

/// The status with the releases in it.
pub fn added_to(status: Value, app: &Application) -> Value {
    let mut releases = Vec::<Release>::new();
    for release in app.status.iter().flat_map(|status| &status.history).rev().map(Release::of) {
        if !releases.iter().any(|later| (&later.revision, &later.revisions) == (&release.revision, &release.revisions))
        {
            releases.push(release);
        }
    }
    let mut releases = releases.into_iter();
    let deployed = releases.next();
    with(status, json!(Releases { deployed, previously_deployed: releases.take(MOST_PREVIOUS).collect() }))
}

impl Release {
    fn of(entry: &RevisionHistory) -> Self {
        let deployed_at = entry.deployed_at.and_then(|time| Timestamp::from_second(time.seconds()).ok());
        Self {
            revision: entry.revision().to_owned(),
            target_revision: entry.source.as_ref().map_or("", |source| source.target_revision()).to_owned(),
            revisions: entry.revisions.clone(),
            target_revisions: entry.sources.iter().map(|source| source.target_revision().to_owned()).collect(),
            deployed_at: deployed_at.map(|time| time.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::application::OBJECT;

    #[test]
    fn each_revision_is_shown_once_and_the_latest_first() {
        let entry = |n: u8| json!({"revision": format!("c{n}"), "source": {"targetRevision": format!("v{n}")}});
        let shown = |history: Vec<Value>| {
            let app = OBJECT.from_json(&json!({"status": {"history": history}})).unwrap();
            added_to(json!({}), &app.transcode_to().unwrap())
        };
        let [deployed, previous @ ..] =
            [5, 6, 4, 3, 2].map(|n| json!({"revision": format!("c{n}"), "targetRevision": format!("v{n}")}));
        let history = [1, 2, 3, 4, 4, 5, 6, 5].map(entry).into();
        assert_eq!(shown(history), json!({"deployed": deployed, "previouslyDeployed": previous}));
        assert_eq!(shown(Vec::new()), json!({}));
    }
}
