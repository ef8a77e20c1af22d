//! A resource that was stored before a rule existed is not trapped by it.

use testbed::kubernetes::read_manifests;

use super::case::*;
use crate::support::*;

both_scopes!(a_stored_resource_that_breaks_a_rule_can_be_edited_reconciled_and_deleted);

/// Alone, because it replaces the CRDs for a while.
async fn a_stored_resource_that_breaks_a_rule_can_be_edited_reconciled_and_deleted(scope: Scope) -> Result<()> {
    let table = Table::on(Scene::exclusive(scope).await?).await?;
    let (scene, mut cases) = (&table.scene, table.mistakes()?);
    cases.retain(|case| matches!(case.outcome, Outcome::AtApply(_)));
    scene.provider.kill();

    install_crds(scene, false).await?;
    let stored =
        check_all(&cases, async |case| Ok(eventually("its CRD", || table.apply(case)).await.map(|_| Some(()))?));
    let stored = stored.await;
    install_crds(scene, true).await?;
    stored?;
    check_all(&cases, async |case| await_rule(scene, case).await.map(Some)).await?;

    scene.provider.start().await?;
    check_all(&cases, async |case| {
        let resource = table.apply(case).await?;
        let secret = table.scene.connection_secret(&format!("{}-edited", resource.name()));
        let edit = if case.is_config() { json!({"grpcWeb": true}) } else { secret };
        resource.patch(json!({"spec": edit})).await?;
        let is_reported = |it: &Value| {
            let mut conditions = it["status"]["conditions"].as_array().into_iter().flatten();
            conditions.any(|condition| condition["observedGeneration"] == it["metadata"]["generation"])
        };
        resource.until("a status for the edit", is_reported).await?;
        resource.remove().await.map(Some)
    })
    .await
}

#[tokio::test]
async fn an_edit_that_brings_in_a_mistake_is_refused_as_is_managing_one_that_was_only_observed() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let windows = json!({"syncWindows": [{"kind": "deny", "schedule": "@daily", "duration": "1h", "clusters": ["*"]}]});
    let project = scene.apply("{kind: Project, spec: {forProvider: {}}}").await?;
    let refuses = async |patch: Value| {
        let refusal = project.patch(json!({"spec": patch})).await.err().context("it was accepted")?;
        ensure!(format!("{refusal:#}").contains("syncWindows[0].schedule is"), "{refusal:#}");
        Ok(())
    };
    refuses(json!({"forProvider": windows})).await?;
    project.patch(json!({"spec": {"managementPolicies": ["Observe"], "forProvider": windows}})).await?;
    refuses(json!({"managementPolicies": ["*"]})).await
}

/// Installs the CRDs of the scene's scope, with or without their rules.
async fn install_crds(scene: &Scene, with_rules: bool) -> Result<()> {
    for mut crd in read_manifests(Stage::crds())? {
        let is_namespaced_group = crd["metadata"]["name"].as_str().is_some_and(|name| name.contains(".m.argocd."));
        if is_namespaced_group != (scene.scope == Scope::Namespaced) {
            continue;
        }
        let spec = crd.pointer_mut("/spec/versions/0/schema/openAPIV3Schema/properties/spec");
        if let Some(spec) = spec.filter(|_| !with_rules) {
            merge(spec, json!({"x-kubernetes-validations": null}));
        }
        scene.plane.install_crd(&crd).await?;
    }
    Ok(())
}

/// Waits until the API server refuses a new copy of the case.
async fn await_rule(scene: &Scene, case: &Case) -> Result<()> {
    let mut copy = case.manifest.clone();
    copy["metadata"]["name"] = format!("{}-copy", copy["metadata"]["name"].as_str().context("no name")?).into();
    eventually("its rule", || async {
        match scene.apply_json(copy.clone()).await {
            Ok(accepted) => accepted.remove().await.and_then(|()| bail!("a copy was accepted")),
            Err(refusal) if format!("{refusal:#}").contains("is invalid") => Ok(()),
            Err(error) => Err(error),
        }
    })
    .await
}
