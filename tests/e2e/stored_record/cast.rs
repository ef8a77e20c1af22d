//! What was declared to the release: a resource of every kind that it had.

use crate::support::*;

const DECLARED: [(Kind, &str); 12] = [
    (Kind::RepositoryCertificate, "released.test"),
    (Kind::GpgKey, "77"),
    (Kind::RepositoryCredentials, "https://$name.test/team"),
    (Kind::WriteRepositoryCredentials, "https://$name.test/team"),
    (Kind::Cluster, "$server"),
    (Kind::Repository, "$name"),
    (Kind::Project, "$name"),
    (Kind::WriteRepository, "$name"),
    (Kind::Token, ""),
    (Kind::AccountToken, ""),
    (Kind::Application, "$name"),
    (Kind::ApplicationSet, "$name"),
];

/// Makes the project and the account that the resources name, and returns what they declare.
pub async fn prepare(scene: &Scene) -> Result<Vec<Specimen>> {
    scene.open_project("$name", &["$name-old-token"]).await?;
    scene.argocd.account(&scene.expand("$name-old-accounttoken"), &[]).await?;
    // The scene has a Secret called `$name-cluster` already.
    let name = |kind: Kind| format!("{}-old-{}", scene.name, kind.name().to_lowercase());
    let held = DECLARED.into_iter().filter(|(kind, _)| can_hold(scene, *kind));
    Ok(held.map(|(kind, place)| Specimen::new(kind, &name(kind), &scene.expand(place))).collect())
}

/// An older Argo CD cannot keep the source hydrator's twins apart from their namesakes.
pub fn can_hold(scene: &Scene, kind: Kind) -> bool {
    !kind.traits().is_write || scene.argocd.at_least(3, 2)
}
