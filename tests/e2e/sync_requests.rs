//! The annotation that asks for a sync.

use testbed::wire::v1alpha1::{ApplicationStatus, SyncWindow};

use crate::support::*;

const ANNOTATION: &str = "argocd.crossplane.io/sync-requested-at";

async fn application(scene: &Scene, sync_policy: &str) -> Result<Object> {
    scene.open_project("$name", &[]).await?;
    scene.define("policy", sync_policy);
    let manifest = "{kind: Application, spec: {forProvider: {project: $name, syncPolicy: $policy,
        source: {repoURL: '$git', path: app}, destination: {server: '$in_cluster', namespace: $name}}}}";
    let app = scene.apply(manifest).await?;
    app.synced().await?;
    Ok(app)
}

/// Asks for a sync, in one write with a change to the spec.
async fn request(app: &Object, at: &str, spec: Value) -> Result<()> {
    app.patch(json!({"metadata": {"annotations": {ANNOTATION: at}}, "spec": spec})).await
}

async fn outcome(app: &Object, at: &str, phase: &str, text: &str) -> Result<()> {
    let is_shown = |app: &Value| {
        let shown = &app["status"]["atProvider"]["syncRequest"];
        let message = shown["message"].as_str().unwrap_or_default();
        shown["requestedAt"] == at && shown["phase"] == phase && message.contains(text)
    };
    app.until(&format!("the sync requested at {at} to be {phase} {text}"), is_shown).await.map(drop)
}

fn syncs(scene: &Scene) -> usize {
    scene.proxy.calls_to("ApplicationService/Sync").iter().filter(|call| call.succeeded()).count()
}

async fn status(scene: &Scene) -> Result<ApplicationStatus> {
    scene.argocd.application(&scene.name).await?.and_then(|app| app.status).context("it has no status")
}

async fn deployed(scene: &Scene) -> Result<Value> {
    Ok(scene.workload().await?.get().await?["data"]["value"].take())
}

#[tokio::test]
async fn each_value_syncs_the_current_spec_once_and_shows_the_outcome() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let app = application(&scene, "{syncOptions: [CreateNamespace=true], retry: {limit: 2}}").await?;
    request(&app, "one", json!({})).await?;
    outcome(&app, "one", "Succeeded", "successfully synced").await?;
    assert_eq!(deployed(&scene).await?, "first");
    let operation = status(&scene).await?.operation_state.and_then(|it| it.operation).context("no operation")?;
    let sync = operation.sync.context("no sync")?;
    assert_eq!((sync.prune(), sync.sync_options), (false, vec!["CreateNamespace=true".to_owned()]));
    assert_eq!(operation.retry.context("no retries")?.limit(), 2);

    scene.git.commit_config_map("next", "workload", "second").await?;
    request(&app, "two", json!({"forProvider": {"source": {"path": "next"}}})).await?;
    outcome(&app, "two", "Succeeded", "").await?;
    assert_eq!(deployed(&scene).await?, "second");

    let doomed = json!({"destination": {"namespace": "absent"}, "syncPolicy": null});
    request(&app, "three", json!({"forProvider": doomed})).await?;
    outcome(&app, "three", "Failed", r#"namespaces "absent" not found"#).await?;
    scene.assert_quiet().await?;
    assert_eq!(syncs(&scene), 3);

    scene.provider.kill();
    request(&app, "four", json!({})).await?;
    scene.provider.start().await?;
    outcome(&app, "four", "Failed", "").await?;
    scene.provider.restart().await?;
    scene.assert_quiet().await?;
    assert_eq!(syncs(&scene), 4);
    Ok(())
}

#[tokio::test]
async fn a_sync_that_cannot_start_says_why_and_starts_once_it_can() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let app = application(&scene, "{}").await?;
    request(&app, "one", json!({"managementPolicies": ["Observe"]})).await?;
    outcome(&app, "one", "Pending", "managementPolicies lack Update").await?;
    scene.assert_quiet().await?;

    scene.set_policy(&["p, $name, applications, get, */*, allow"]).await?;
    request(&app, "one", json!({"managementPolicies": ["*"]})).await?;
    app.not_synced(&scene.expand("`p, $name, applications, sync, $name/$name, allow`")).await?;

    let text = |text: &str| Some(text.to_owned());
    let (kind, schedule, duration) = (text("deny"), text("* * * * *"), text("1h"));
    let window = SyncWindow { kind, schedule, duration, applications: vec!["*".into()], ..Default::default() };
    let set_windows = async |windows: &[SyncWindow]| {
        scene.argocd.edit_project(&scene.name, |it| it.spec.get_or_insert_default().sync_windows = windows.into()).await
    };
    set_windows(&[window]).await?;
    app.not_synced("blocked by sync window").await?;
    scene.restore_policy().await?;
    assert_eq!(syncs(&scene), 0);
    set_windows(&[]).await?;
    outcome(&app, "one", "Succeeded", "").await?;

    // A sync that fails, and is retried until its namespace turns up.
    let late = scene.expand("$name-late");
    let retry = json!({"limit": -1, "backoff": {"duration": "1s", "maxDuration": "1s"}});
    let spec = json!({"destination": {"namespace": late}, "syncPolicy": {"retry": retry}});
    request(&app, "two", json!({"forProvider": spec})).await?;
    outcome(&app, "two", "Running", "").await?;
    request(&app, "three", json!({})).await?;
    outcome(&app, "three", "Pending", "waiting for the running operation to end").await?;
    assert_eq!(syncs(&scene), 2);
    scene.plane.create_namespace(&late).await?;
    outcome(&app, "three", "Succeeded", "").await?;
    assert_eq!(syncs(&scene), 3);
    Ok(())
}

#[tokio::test]
async fn a_crash_after_any_write_and_an_automatic_sync_meanwhile_leave_one_sync() -> Result<()> {
    sweep(Scope::Cluster, true).await
}

#[tokio::test]
async fn the_loss_of_any_reply_leaves_one_sync() -> Result<()> {
    sweep(Scope::Namespaced, false).await
}

/// Request number `n` has the fault at its `n`-th write, until one is over before that write.
async fn sweep(scope: Scope, crashes: bool) -> Result<()> {
    let scene = Scene::new(scope).await?;
    // In another shard, the config causes no writes that would shift the count.
    scene.config().await?.patch(json!({"metadata": {"labels": null}})).await?;
    let app = application(&scene, "{automated: {}}").await?;
    sync_automatically(&scene, "0").await?;
    for n in 1..20 {
        let at = n.to_string();
        let trap = if crashes { scene.writes.freeze_after(n) } else { scene.writes.lose_reply_to(n) };
        request(&app, &at, json!({})).await?;
        tokio::select! {
            biased;
            sprung = trap.sprung() => sprung?,
            settled = outcome(&app, &at, "Succeeded", "") => settled?,
        }
        let has_sprung = trap.has_sprung();
        if crashes && has_sprung {
            scene.provider.kill();
            sync_automatically(&scene, &at).await?;
        }
        drop(trap);
        scene.provider.start().await?;
        outcome(&app, &at, "Succeeded", "").await.with_context(|| format!("the fault at write {n}"))?;
        assert_eq!(syncs(&scene), n, "after the fault at write {n}");
        if !has_sprung {
            assert!(n > 3, "a request writes at least its mark, the sync and its outcome");
            return scene.assert_quiet().await;
        }
    }
    bail!("a request keeps writing")
}

/// Has Argo CD replace the last operation with one of its own.
async fn sync_automatically(scene: &Scene, value: &str) -> Result<()> {
    let commit = scene.git.commit_config_map("app", "workload", &format!("v{value}")).await?;
    eventually("an automatic sync", || async {
        let status = scene.argocd.refresh_application(&scene.name).await?.status;
        let state = status.and_then(|it| it.operation_state).context("no operation")?;
        let revision = state.sync_result.as_ref().map(|result| result.revision());
        ensure!((state.phase(), revision) == ("Succeeded", Some(&*commit)), "the operation is {state:?}");
        Ok(())
    })
    .await
}
