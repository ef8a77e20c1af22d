//! The calls that the provider spares a large fleet.

use std::time::Instant;

use crate::support::*;

both_scopes!(
    a_status_comes_from_the_watch_and_is_what_a_get_shows,
    an_application_is_deleted_without_a_get,
    a_restart_resumes_resources_with_secrets,
);

async fn a_status_comes_from_the_watch_and_is_what_a_get_shows(scope: Scope) -> Result<()> {
    let scene = Scene::unpolled(scope, &[]).await?;
    let app = scene.application(json!({"syncPolicy": null, "readiness": "Exists"})).await?;
    app.ready().await?;
    let gets = || scene.proxy.calls_to("ApplicationService/Get").len();
    // The first changes may still meet a pass that the creation has caused.
    let from_watch = eventually("a commit to show without a Get", || async {
        let before = gets();
        let commit = scene.git.commit_config_map("app", "workload", &fastrand::u64(..).to_string()).await?;
        scene.argocd.refresh_application(&scene.name).await?;
        let shown = app.until("the commit", |it| it["status"]["atProvider"]["sync"]["revision"] == *commit).await?;
        ensure!(gets() == before, "it took a Get");
        Ok(shown)
    })
    .await?;

    app.annotate("crossplane.io/reconcile-requested-at", "now").await?;
    let from_get = app.until("the request", |it| it["status"]["lastHandledReconcileAt"] == "now").await?;
    for part in ["sync", "resources", "summary"] {
        assert_eq!(from_watch["status"]["atProvider"][part], from_get["status"]["atProvider"][part]);
    }
    assert!(from_get["status"]["atProvider"]["resources"][0].is_object(), "{from_get}");
    Ok(())
}

async fn an_application_is_deleted_without_a_get(scope: Scope) -> Result<()> {
    let scene = Scene::unpolled(scope, &[]).await?;
    // Argo CD's cache may lag behind the create or the delete, and the provider then asks after all.
    eventually("a deletion that takes no Get", || async {
        let app = scene.application(json!({"syncPolicy": null, "readiness": "Exists", "deleteCascade": false})).await?;
        app.ready().await?;
        let start = Instant::now();
        app.remove().await?;
        assert!(scene.argocd.application(&scene.name).await?.is_none());
        let calls = Vec::from_iter(scene.proxy.calls_since(start).into_iter().map(|call| call.method));
        ensure!(!calls.iter().any(|method| method.ends_with("ApplicationService/Get")), "it took {calls:?}");
        Ok(())
    })
    .await
}

async fn a_restart_resumes_resources_with_secrets(scope: Scope) -> Result<()> {
    const COUNT: usize = 12;
    let scene = Scene::unpolled(scope, &["--max-reconcile-rate=1"]).await?;
    scene.secret("$name-password", &[("password", "first")]).await?;
    for number in 0..COUNT {
        let (project, password) = (format!("{}-{number}", scene.name), scene.secret_ref("$name-password", "password"));
        let parameters =
            json!({"repo": scene.git.url(), "project": project, "username": "robot", "passwordRef": password});
        scene.declare(Kind::Repository, &number.to_string(), parameters).await?.ready().await?;
    }
    let (start, lists) = (Instant::now(), || scene.proxy.calls_to("RepositoryService/ListRepositories").len());
    let before = lists();
    scene.provider.restart().await?;
    becomes("a bulk check", true, || async { Ok(lists() > before) }).await?;
    let synced = || scene.provider.metric("crossplane_managed_resource_synced", &[]);
    becomes("the count of Synced resources", COUNT as f64, synced).await?;
    let calls = scene.provider.kubernetes.calls_since(start);
    let passes = calls.iter().filter(|call| call.method.starts_with("GET") && call.method.contains("/repositories/"));
    assert!(passes.count() <= 2);

    scene.secret("$name-password", &[("password", "second")]).await?;
    scene.proxy.await_calls("RepositoryService/UpdateRepository", COUNT).await
}
