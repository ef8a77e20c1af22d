//! Ready is never said of a manifest that Argo CD has not taken, since pipelines and composites act on it.

use testbed::{process::Program, tools};

use crate::support::*;

both_scopes!(
    kubectl_wait_fails_for_a_refused_promotion,
    no_kind_is_ready_after_a_refused_edit,
    an_outage_withdraws_ready_only_from_what_was_edited,
    an_edit_during_a_pause_withdraws_ready,
);

async fn kubectl_wait_fails_for_a_refused_promotion(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let app = scene.application(json!({"syncPolicy": {"automated": {}}})).await?;
    let kubectl = Program::new("kubectl", tools::find("kubectl").await?).env("KUBECONFIG", scene.plane.kubeconfig());
    let group = scope.api_version("Application")?.replace("/v1alpha1", "");
    let wait = async |timeout| {
        let wait =
            kubectl.clone().args(["wait", "--for=condition=Ready", &format!("applications.{group}/{}", scene.name)]);
        wait.flag("--namespace", &scene.name).flag("--timeout", timeout).output().await
    };
    let promote = |revision| app.edit(json!({"source": {"targetRevision": revision}}));
    app.ready().await?;
    wait("0").await?;

    promote("nope").await?;
    assert!(wait("0").await.is_err());
    assert!(app.not_ready("NotApplied").await?.contains("nope"));
    assert!(wait("0").await.is_err());

    promote("HEAD").await?;
    wait("2m").await?;
    let revision = scene.argocd.application(&scene.name).await?.and_then(|it| it.spec?.source?.target_revision);
    assert_eq!(revision.as_deref(), Some("HEAD"));
    Ok(())
}

async fn no_kind_is_ready_after_a_refused_edit(scope: Scope) -> Result<()> {
    // Calls about GPG keys must not overlap those of other tests.
    let scene = Scene::exclusive(scope).await?;
    for specimen in scene.one_of_each_kind().await? {
        let resource = specimen.apply(&scene).await?;
        specimen.arrived(&scene).await?;
        let refusal = scene.proxy.on_writes().fail(Code::InvalidArgument, "not today");
        let edited = Specimen { revision: 2, ..specimen };
        edited.apply(&scene).await?;
        assert!(resource.not_ready("NotApplied").await?.contains("not today"), "{edited:?}");
        refusal.lift();
        edited.arrived(&scene).await?;
        resource.delete().await?;
        edited.departed(&scene).await?;
    }
    Ok(())
}

async fn an_outage_withdraws_ready_only_from_what_was_edited(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let untouched = scene.declare(Kind::Project, "untouched", json!({})).await?;
    let edited = scene.declare(Kind::Project, "edited", json!({})).await?;
    untouched.ready().await?;
    edited.ready().await?;

    let outage = scene.proxy.on("").fail(Code::Unavailable, "it is down");
    edited.edit(json!({"description": "new"})).await?;
    edited.not_ready("it is down").await?;
    untouched.not_synced("it is down").await?;
    untouched.condition("Ready", "True", "").await?;
    outage.lift();
    edited.ready().await?;

    edited.patch(json!({"spec": {"providerConfigRef": {"name": "missing"}}})).await?;
    edited.not_ready("it does not exist").await.map(drop)
}

async fn an_edit_during_a_pause_withdraws_ready(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {}}}").await?;
    let pause = |value: Value| project.annotate("crossplane.io/paused", value);
    project.ready().await?;
    pause("true".into()).await?;
    project.not_synced("ReconcilePaused").await?;
    project.condition("Ready", "True", "").await?;

    project.edit(json!({"description": "new"})).await?;
    project.not_ready("it is paused").await?;
    pause(Value::Null).await?;
    project.ready().await
}
