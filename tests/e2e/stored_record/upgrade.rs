//! An upgrade from release 0.1, with a resource of every kind.

use testbed::{fixtures::Stored, wire::repocreds::RepoCredsCreateRequest};

use super::{cast, released};
use crate::support::*;

both_scopes!(what_the_release_stored_is_taken_over_without_a_write_and_stays_owned);

async fn what_the_release_stored_is_taken_over_without_a_write_and_stays_owned(scope: Scope) -> Result<()> {
    // The GPG key and the certificate have no name of the scene's.
    let scene = Scene::exclusive(scope).await?;
    scene.provider.kill();
    let specimens = cast::prepare(&scene).await?;
    released::plant(&scene).await?;
    let before = holdings(&scene, &specimens).await?;

    scene.provider.start().await?;
    await_pass(&scene, &specimens, "upgraded", json!({})).await?;
    assert_eq!(holdings(&scene, &specimens).await?, before);

    // What the release made is the resource's own, so a rule against adoption does not cost it its object.
    await_pass(&scene, &specimens, "edited", json!({"adoption": "Never"})).await?;

    scene.passes(3).await?;
    assert_eq!(holdings(&scene, &specimens).await?, before);
    for call in scene.proxy.writes() {
        // A write template can only be looked for by a create without credentials, which Argo CD refuses.
        let is_probe = call.method.ends_with("/CreateWriteRepositoryCredentials")
            && call.request::<RepoCredsCreateRequest>()?.creds.is_some_and(|creds| creds.password().is_empty());
        assert!(is_probe && !call.succeeded(), "the provider wrote to Argo CD: {call:?}");
    }

    for specimen in &specimens {
        specimen.resource(&scene).await?.delete().await?;
    }
    for specimen in &specimens {
        specimen.departed(&scene).await?;
    }
    scene.config().await?.remove().await
}

/// The planted status says Ready already, so only a pass that was asked for shows what this provider makes of it.
async fn await_pass(scene: &Scene, specimens: &[Specimen], request: &str, for_provider: Value) -> Result<()> {
    let metadata = json!({"annotations": {"crossplane.io/reconcile-requested-at": request}});
    for specimen in specimens {
        let patch = json!({"metadata": metadata, "spec": {"forProvider": for_provider}});
        specimen.resource(scene).await?.patch(patch).await?;
    }
    for specimen in specimens {
        let resource = specimen.resource(scene).await?;
        resource.until("a pass", |it| it["status"]["lastHandledReconcileAt"] == request).await?;
        specimen.arrived(scene).await?;
    }
    Ok(())
}

/// What Argo CD holds of each specimen, and the data of its connection Secret.
async fn holdings(scene: &Scene, specimens: &[Specimen]) -> Result<Vec<(Stored, Option<Value>)>> {
    let mut holdings = Vec::new();
    for specimen in specimens {
        let stored = eventually(&specimen.name, || async { specimen.stored(scene).await?.context("absent") }).await?;
        let secret = scene.object("Secret", &specimen.name).await?.find().await?;
        holdings.push((stored, secret.map(|mut secret| secret["data"].take())));
    }
    Ok(holdings)
}
