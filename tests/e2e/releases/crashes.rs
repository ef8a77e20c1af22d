//! An ordered release with values and a pruning sync, with a fault at each write in turn.

use testbed::announce;

use super::{SYNC, after, commit_chart, synced_on_request, values_of};
use crate::{
    crashes::{Fault, Sweep},
    support::*,
};

#[tokio::test]
async fn a_release_survives_a_crash_after_any_write() -> Result<()> {
    sweep(Scope::Namespaced, Fault::Crash).await
}

#[tokio::test]
async fn a_release_survives_the_loss_of_any_reply() -> Result<()> {
    sweep(Scope::Cluster, Fault::LostReply).await
}

async fn sweep(scope: Scope, fault: Fault) -> Result<()> {
    let scene = Scene::new(scope).await?;
    commit_chart(&scene).await?;
    scene.secret("$name-db", &[("host", "none")]).await?;
    let first = scene.declare(Kind::Application, "first", scene.app_parameters(json!({"readiness": "Exists"}))).await?;
    let values = json!([{"secretKeyRef": scene.secret_ref("$name-db", "host"), "targetPath": "database.host"}]);
    let own = json!({"source": {"path": "chart"}, "valuesFrom": values, "syncRequest": {"prune": true}, "readiness": "Exists"});
    let parameters = scene.app_parameters(merged(own, after(&scene, "first")));
    let second = scene.declare(Kind::Application, "second", parameters).await?;
    each([&first, &second], Object::ready).await?;

    let (mut sweep, mut releases) = (Sweep::new(&scene, fault).await?, 0);
    while sweep.needs_another_life()? {
        releases += 1;
        let (host, at) = (random_secret(), releases.to_string());
        let arrived = || becomes("the values", json!({"database": {"host": host}}), || values_of(&scene, &second, 0));
        sweep.step("values", scene.secret("$name-db", &[("host", &host)]), arrived).await?;
        sweep.step("sync", second.annotate(SYNC, &*at), || synced_on_request(&second, &at)).await?;
        let syncs = scene.proxy.calls_to("ApplicationService/Sync").into_iter().filter(|call| call.succeeded());
        assert_eq!(syncs.count(), releases);
        assert!(!second.get().await?.to_string().contains(&host));
    }
    assert!(sweep.struck["values"] >= 2 && sweep.struck["sync"] >= 3, "{:?}", sweep.struck);
    announce(&format!("a release survived {fault:?} at {:?}", sweep.struck));
    Ok(())
}
