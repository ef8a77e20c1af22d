//! GPGKey. Each test is alone, since two providers' calls would overlap on the server and spoil each other.

use std::time::{Duration, Instant};

use futures::future::try_join_all;
use testbed::keys::{gpg_key, gpg_key_id};

use crate::support::*;

async fn stored(scene: &Scene, seed: u32) -> Result<Option<String>> {
    Ok(scene.argocd.stored.gpg_key(&gpg_key_id(seed)).await?.map(|armour| format!("{}\n", armour.trim())))
}

both_scopes!(a_key_is_adopted_repaired_renewed_replaced_and_deleted);

async fn a_key_is_adopted_repaired_renewed_replaced_and_deleted(scope: Scope) -> Result<()> {
    let scene = Scene::exclusive(scope).await?;
    let (argocd, [ours, next, theirs]) = (&scene.argocd, [11, 12, 13]);
    argocd.add_gpg_key(&gpg_key(theirs, "Them")).await?;
    argocd.add_gpg_key(&gpg_key(ours, "Us")).await?;
    let pasted = gpg_key(ours, "Us").replacen("\n", "\nComment: pasted\n", 1).replace('\n', "\r\n");
    let resource = scene.declare(Kind::GpgKey, "it", json!({"keyData": pasted})).await?;
    resource.ready().await?;
    let object = resource.get().await?;
    assert_eq!(object["metadata"]["annotations"]["crossplane.io/external-name"], gpg_key_id(ours));
    assert_eq!(object["status"]["atProvider"]["owner"], "Us");
    assert_eq!(scene.proxy.writes().len(), 0);

    for replacement in [None, Some("Forger")] {
        let held = scene.proxy.on("GPGKeyService").hold();
        held.hit().await?;
        argocd.delete_gpg_key(&gpg_key_id(ours)).await?;
        if let Some(owner) = replacement {
            argocd.add_gpg_key(&gpg_key(ours, owner)).await?;
        }
        held.lift();
        becomes("the key", Some(gpg_key(ours, "Us")), || stored(&scene, ours)).await?;
    }

    let declare = async |armour: String| resource.edit(json!({"keyData": armour})).await;
    let refusal = scene.proxy.on("GPGKeyService/Create").fail(Code::Unknown, "gpg failed");
    declare(gpg_key(ours, "Us, renamed")).await?;
    resource.not_synced("gpg failed").await?;
    assert_eq!(stored(&scene, ours).await?, Some(gpg_key(ours, "Us")), "a key was deleted for data that is refused");
    refusal.lift();
    becomes("the key", Some(gpg_key(ours, "Us, renamed")), || stored(&scene, ours)).await?;

    declare(gpg_key(next, "Us") + &gpg_key(theirs, "Forger")).await?;
    resource.not_synced("keyData holds several keys").await?;
    declare(gpg_key(next, "Us")).await?;
    resource.ready().await?;
    assert_eq!((stored(&scene, ours).await?, stored(&scene, next).await?), (None, Some(gpg_key(next, "Us"))));
    scene.assert_quiet().await?;

    resource.remove().await?;
    assert_eq!((stored(&scene, next).await?, stored(&scene, theirs).await?), (None, Some(gpg_key(theirs, "Them"))));
    argocd.delete_gpg_key(&gpg_key_id(theirs)).await
}

#[tokio::test]
async fn calls_go_one_at_a_time_and_neither_a_failure_nor_a_denial_is_absence() -> Result<()> {
    let scene = Scene::exclusive(Scope::Namespaced).await?;
    let slow = scene.proxy.on("GPGKeyService").delay(Duration::from_millis(100));
    let specimens = ["21", "22", "23"].map(|seed| Specimen::new(Kind::GpgKey, &format!("{}-{seed}", scene.name), seed));
    try_join_all(specimens.iter().map(async |it| it.apply(&scene).await?.ready().await)).await?;
    scene.assert_one_at_a_time("GPGKeyService");
    slow.lift();

    let [first, second, third] = &specimens;
    let (start, failure) =
        (Instant::now(), scene.proxy.on("GPGKeyService").fail(Code::Unknown, "could not find the GPG key"));
    first.resource(&scene).await?.delete().await?;
    first.resource(&scene).await?.not_synced("To orphan").await?;
    assert_eq!(scene.methods_written_since(start), [""; 0]);
    failure.lift();
    first.departed(&scene).await?;

    scene.delete_while_denied(second, "gpgkeys, get, *").await?;
    third.arrived(&scene).await?;
    third.resource(&scene).await?.remove().await
}
