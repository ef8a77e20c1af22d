//! `syncRequest`, and the revisions that the status shows.

use super::{SYNC, synced_on_request};
use crate::support::*;

both_scopes!(a_sync_prunes_pretends_or_picks_as_asked_and_a_rollback_is_an_edit);

async fn a_sync_prunes_pretends_or_picks_as_asked_and_a_rollback_is_an_edit(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let first = scene.git.commit_config_map("app", "extra", "first").await?;
    let app = scene.application(json!({})).await?;
    let sync = async |at: &str, revision: &str, choices: Value| {
        app.edit(json!({"syncRequest": null})).await?;
        let parameters = json!({"source": {"targetRevision": revision}, "syncRequest": choices});
        app.patch(json!({"metadata": {"annotations": {SYNC: at}}, "spec": {"forProvider": parameters}})).await?;
        anyhow::Ok(synced_on_request(&app, at).await?["status"]["atProvider"].take())
    };
    let deployed = async || {
        let mut values = Vec::new();
        for name in ["workload", "extra"] {
            values
                .push(scene.object("ConfigMap", name).await?.find().await?.unwrap_or_default()["data"]["value"].take());
        }
        anyhow::Ok(Value::from(values))
    };
    sync("first", &first, Value::Null).await?;

    scene.git.commit_config_map("app", "extra", "second").await?;
    let second = scene.git.commit_config_map("app", "workload", "second").await?;
    let status = sync("dry", &second, json!({"dryRun": true})).await?;
    assert_eq!((deployed().await?, &status["deployed"]["revision"]), (json!(["first", "first"]), &json!(first)));
    let status = sync("part", &second, json!({"resources": [{"kind": "ConfigMap", "name": "extra"}]})).await?;
    assert_eq!((deployed().await?, &status["deployed"]["revision"]), (json!(["first", "second"]), &json!(first)));

    let third = scene.git.remove("app/extra.yaml").await?;
    sync("plain", &third, Value::Null).await?;
    assert_eq!(deployed().await?, json!(["second", "second"]));
    let status = sync("prune", &third, json!({"prune": true, "force": true})).await?;
    assert_eq!(deployed().await?, json!(["second", null]));
    assert_eq!(status["operationState"]["operation"]["sync"]["syncStrategy"], json!({"hook": {"force": true}}));
    assert_eq!(status["deployed"]["targetRevision"], third);

    let previous = status["previouslyDeployed"].as_array().context("nothing was deployed before")?;
    assert_eq!(Vec::from_iter(previous.iter().map(|it| &it["revision"])), [&first]);
    let status = sync("back", previous[0]["targetRevision"].as_str().context("no target")?, Value::Null).await?;
    assert_eq!(
        (deployed().await?, &status["previouslyDeployed"][0]["revision"]),
        (json!(["first", "first"]), &json!(third))
    );
    assert_eq!(scene.proxy.calls_to("ApplicationService/Sync").iter().filter(|call| call.succeeded()).count(), 6);
    Ok(())
}
