//! The calls that the provider spares a large fleet.

use std::time::Instant;

use crate::support::*;

both_scopes!(
    a_status_comes_from_the_watch_and_is_what_a_get_shows,
    an_application_comes_and_goes_with_one_get_and_no_list,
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

async fn an_application_comes_and_goes_with_one_get_and_no_list(scope: Scope) -> Result<()> {
    let scene = Scene::unpolled(scope, &[]).await?;
    // Argo CD's cache may lag behind the delete, and the provider then asks after all.
    eventually("a deletion that takes one Get", || async {
        let app = scene.application(json!({"syncPolicy": null, "readiness": "Exists", "deleteCascade": false})).await?;
        app.ready().await?;
        let start = Instant::now();
        app.remove().await?;
        assert!(scene.argocd.application(&scene.name).await?.is_none());
        let calls = Vec::from_iter(scene.proxy.calls_since(start).into_iter().map(|call| call.method));
        let gets = calls.iter().filter(|method| method.ends_with("ApplicationService/Get"));
        ensure!(gets.count() == 1, "it took {calls:?}");
        Ok(())
    })
    .await?;
    // Even by name, a List costs Argo CD a copy of every Application.
    assert_eq!(scene.proxy.calls_to("ApplicationService/List").len(), 0);
    Ok(())
}

async fn a_restart_resumes_resources_with_secrets(scope: Scope) -> Result<()> {
    const COUNT: usize = 12;
    let scene = Scene::unpolled(scope, &["--max-reconcile-rate=1"]).await?;
    scene.secret("$name-password", &[("password", "first")]).await?;
    let mut last = Value::Null;
    for number in 0..COUNT {
        let (project, password) = (format!("{}-{number}", scene.name), scene.secret_ref("$name-password", "password"));
        let parameters =
            json!({"repo": scene.git.url(), "project": project, "username": "robot", "passwordRef": password});
        let repository = scene.declare(Kind::Repository, &format!("{number:02}"), parameters).await?;
        repository.ready().await?;
        last = repository.get().await?;
    }
    scene.provider.terminate().await?;
    let count = |method| scene.proxy.calls_to(method).len();
    let (lists, gets) = (count("RepositoryService/ListRepositories"), count("RepositoryService/Get"));
    let watches = || {
        let calls = scene.provider.kubernetes.calls_to("/providerconfigusages");
        calls.iter().filter(|call| call.method.starts_with("WATCH")).count()
    };
    let earlier_watches = watches();
    scene.provider.start().await?;
    becomes("both watches of usages", true, || async { Ok(watches() >= earlier_watches + 2) }).await?;
    becomes("a bulk check", true, || async { Ok(count("RepositoryService/ListRepositories") > lists) }).await?;
    // The reconcile that replaces a usage lines up behind any that the restart has caused.
    let usage = scene.object("ProviderConfigUsage", last["metadata"]["uid"].as_str().context("no UID")?).await?;
    usage.delete().await?;
    eventually("a new usage", || usage.get()).await?;
    // The first resource has a reconcile, and another if the Secrets are listed after it.
    let gets = count("RepositoryService/Get") - gets;
    assert!(gets < COUNT / 2, "{gets} Gets");

    scene.secret("$name-password", &[("password", "second")]).await?;
    scene.proxy.await_calls("RepositoryService/UpdateRepository", COUNT).await
}
