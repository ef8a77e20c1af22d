//! What a Repository's old entry waits for after its URL has changed. Applications need it for its credentials.

use argocd_client::{
    Object,
    repositories::normalize,
    wire::v1alpha1::{Application, Repository},
};
use crossplane_runtime::api::{Failure, Result};
use serde::Deserialize;

use super::Id;
use crate::kinds::shared::{Context, holders, targets};

pub async fn obstacle(cx: &Context<'_>, old: &Repository) -> Result<Option<String>> {
    let (session, url) = (&cx.connection.session, normalize(old.repo()));
    // Only the project has changed, which is meant to take the entry from those who had it.
    if normalize(&Id::deserialize(&cx.record.id).map_err(Failure::new)?.repo) == url {
        return Ok(None);
    }
    let mut users = Vec::new();
    let consider = |Object { view: app, .. }: Object<Application>| {
        let Some(spec) = &app.spec else { return };
        let sources = spec.source.iter().chain(&spec.sources).map(|source| source.repo_url());
        let dry = spec.source_hydrator.iter().flat_map(|it| &it.dry_source).map(|source| source.repo_url());
        if sources.chain(dry).any(|used| normalize(used) == url) {
            users.push(app.name().qualified(&session.server));
        }
    };
    session.each_application(Some(old.project()).filter(|project| !project.is_empty()), consider).await?;
    Ok(holders::obstacle(&users, &holders::followers(cx, targets::REPO, old.repo())))
}
