//! An ApplicationSet's `readiness: Healthy`. No poll comes within these tests.

use testbed::health::{HEALTH, MESSAGE, assess_config_maps};

use crate::support::*;

both_scopes!(a_set_is_ready_while_each_of_its_applications_is);

fn generators(folders: &[(&str, &str)]) -> Value {
    let elements = Vec::from_iter(folders.iter().map(|(app, folder)| json!({"app": app, "folder": folder})));
    json!({"generators": [{"list": {"elements": elements}}]})
}

async fn set(scene: &Scene) -> Result<Object> {
    for app in ["cart", "search"] {
        scene.git.commit_config_map(app, app, "first").await?;
    }
    let spec = scene.app_parameters(json!({"source": {"path": "{{folder}}"}, "syncPolicy": {"automated": {}}}));
    let template = json!({"metadata": {"name": scene.expand("$name-{{app}}")}, "spec": spec});
    let parameters = json!({"readiness": "Healthy", "template": template});
    let parameters = merged(parameters, generators(&[("cart", "cart"), ("search", "search")]));
    let set = scene.apply_json(json!({"kind": "ApplicationSet", "spec": {"forProvider": parameters}})).await?;
    counts(&set, "2/2").await?;
    set.ready().await?;
    Ok(set)
}

async fn counts(set: &Object, summary: &str) -> Result<()> {
    set.until(summary, |set| set["status"]["atProvider"]["applications"]["summary"] == summary).await.map(drop)
}

/// Alone, because it turns on a health check for all of Argo CD.
async fn a_set_is_ready_while_each_of_its_applications_is(scope: Scope) -> Result<()> {
    let poll = std::time::Duration::from_secs(3600);
    let scene = Scene::with(Setup { scope, poll, exclusive: true, ..Setup::default() }).await?;
    assess_config_maps(&scene.argocd, &scene.plane, true).await?;
    let outcome = async {
        let (set, search) = (set(&scene).await?, scene.object("ConfigMap", "search").await?);
        search.until("its creation", |_| true).await?;
        for restarts in [false, true] {
            if restarts {
                scene.provider.restart().await?;
            }
            search.patch(json!({"data": {HEALTH: "Degraded", MESSAGE: "out of disk"}})).await?;
            let cause = "1 of 2 Applications is not ready; $name-search: health is Degraded: ConfigMap $name/search is \
                         Degraded: out of disk";
            set.not_ready(&scene.expand(cause)).await?;
            counts(&set, "1/2").await?;
            search.patch(json!({"data": {HEALTH: null, MESSAGE: null}})).await?;
            set.ready().await?;
        }
        anyhow::Ok(())
    };
    let outcome = outcome.await;
    assess_config_maps(&scene.argocd, &scene.plane, false).await?;
    outcome
}

/// Alone, because it stops a controller.
#[tokio::test]
async fn the_applications_of_the_last_spec_do_not_vouch_for_an_edit() -> Result<()> {
    let scene = Scene::exclusive(Scope::Namespaced).await?;
    let set = set(&scene).await?;
    scene.argocd.stop(Role::SetController).await;
    set.edit(generators(&[("cart", "nowhere"), ("search", "search")])).await?;
    set.not_ready(&scene.expand("$name-cart: waiting for the ApplicationSet controller")).await?;
    scene.argocd.start(Role::SetController).await?;
    set.not_ready(&scene.expand("$name-cart: ComparisonError")).await?;

    set.edit(generators(&[("search", "search")])).await?;
    counts(&set, "1/1").await?;
    set.ready().await
}

#[tokio::test]
async fn an_application_that_is_hidden_does_not_count_as_healthy() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let set = set(&scene).await?;
    scene.set_policy(&["g, $name, role:admin", "p, $name, applications, get, */$name-cart, deny"]).await?;
    set.not_ready(&scene.expand("$name-cart: it does not exist yet, or the account lacks `applications, get`")).await?;
    scene.restore_policy().await?;
    set.ready().await?;
    scene.assert_quiet().await
}

#[tokio::test]
async fn generators_that_fail_keep_the_set_from_being_ready_but_not_from_being_corrected() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let set = set(&scene).await?;
    let failing = scene.proxy.on("ApplicationSetService/Generate").fail(Code::Internal, "no such revision");
    for folders in [&[("cart", "cart")][..], &[("search", "search")]] {
        set.edit(generators(folders)).await?;
        set.not_ready("cannot tell how its Applications stand").await?;
    }
    eventually("the correction", || async {
        scene.argocd.application(&scene.expand("$name-search")).await?.context("absent")
    })
    .await?;
    failing.lift();
    counts(&set, "1/1").await?;
    set.ready().await
}
