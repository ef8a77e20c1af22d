//! `/metrics`, `/healthz` and `/readyz`.

use std::time::Duration;

use crate::support::*;

const PROJECTS: (&str, &str) = ("gvk", "projects.m.argocd.crossplane.io/v1alpha1, Kind=Project");

async fn reads(scene: &Scene, name: &str, labels: &[(&str, &str)], expected: f64) -> Result<()> {
    becomes(&format!("{name} {labels:?}"), expected, || scene.provider.metric(name, labels)).await
}

async fn standard(scene: &Scene, expected: &[(&str, f64)]) -> Result<()> {
    for (suffix, value) in expected {
        reads(scene, &format!("crossplane_managed_resource_{suffix}"), &[PROJECTS], *value).await?;
    }
    Ok(())
}

#[tokio::test]
async fn the_metrics_follow_resources_and_calls() -> Result<()> {
    let (flags, poll) = (vec!["--poll-state-metric=100ms".into()], Duration::from_secs(3600));
    let scene = Scene::with(Setup { scope: Scope::Namespaced, flags, poll, ..Setup::default() }).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: first}}}").await?;
    let missing = "{kind: Project, metadata: {name: $name-b}, spec: {managementPolicies: [Observe], forProvider: {}}}";
    scene.apply(missing).await?.not_synced("does not exist").await?;
    project.ready().await?;
    standard(&scene, &[("exists", 2.0), ("ready", 1.0), ("synced", 1.0), ("drift_seconds_count", 0.0)]).await?;
    standard(&scene, &[("first_time_to_reconcile_seconds_count", 2.0), ("first_time_to_readiness_seconds_count", 1.0)])
        .await?;

    scene.proxy.on("ProjectService/Update").once().fail(Code::Internal, "the disk is full");
    project.edit(json!({"description": "second"})).await?;
    project.ready().await?;
    project.remove().await?;
    standard(&scene, &[("exists", 1.0), ("ready", 0.0), ("drift_seconds_count", 1.0), ("deletion_seconds_count", 1.0)])
        .await?;

    let update = ("method", "project.ProjectService/Update");
    reads(&scene, "provider_argocd_calls_total", &[update, ("code", "OK")], 1.0).await?;
    reads(&scene, "provider_argocd_calls_total", &[update, ("code", "Internal")], 1.0).await?;
    reads(&scene, "provider_argocd_call_duration_seconds_count", &[update], 2.0).await?;
    reads(&scene, "provider_argocd_connections_total", &[], scene.proxy.connections() as f64).await?;

    let found = outline(&scene.provider.metrics().await?);
    assert!(found == include_str!("../golden/metrics.txt"), "a metric may be added, but none changed:\n{found}");
    Ok(())
}

#[tokio::test]
async fn the_fleet_is_counted_by_namespace_and_config_and_an_edit_is_no_repair() -> Result<()> {
    let flags = vec!["--poll-state-metric=100ms".into()];
    let scene = Scene::with(Setup { scope: Scope::Namespaced, flags, ..Setup::default() }).await?;
    let fleet = async |expected: [f64; 5]| {
        let group = [("kind", "Project"), ("resource_namespace", &*scene.name), ("config", &scene.name)];
        for (name, value) in ["resources", "ready", "synced", "drifted", "repairs_total"].into_iter().zip(expected) {
            reads(&scene, &format!("crossplane_managed_fleet_{name}"), &group, value).await?;
        }
        anyhow::Ok(())
    };
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: first}}}").await?;
    project.ready().await?;
    project.edit(json!({"description": "second"})).await?;
    project.ready().await?;
    fleet([1.0, 1.0, 1.0, 0.0, 0.0]).await?;

    let tamper = || scene.argocd.edit_project(&scene.name, |it| it.spec.get_or_insert_default().description = None);
    tamper().await?;
    fleet([1.0, 1.0, 1.0, 0.0, 1.0]).await?;
    project.patch(json!({"spec": {"managementPolicies": ["Observe"]}})).await?;
    project.ready().await?;
    tamper().await?;
    fleet([1.0, 1.0, 1.0, 1.0, 1.0]).await?;

    project.remove().await?;
    becomes("a series", false, || async { Ok(scene.provider.metrics().await?.contains("fleet_resources{")) }).await
}

/// Each metric's description and type, and the bounds of its buckets.
fn outline(metrics: &str) -> String {
    let mut lines = Vec::<String>::new();
    for line in metrics.lines() {
        match (line.split("le=\"").nth(1).and_then(|rest| rest.split('"').next()), lines.last_mut()) {
            (Some(bound), Some(last)) if !last.ends_with("+Inf") => last.extend([" ", bound]),
            _ => lines.extend(line.strip_prefix("# ").map(str::to_owned)),
        }
    }
    lines.join("\n") + "\n"
}

#[tokio::test]
async fn the_provider_is_healthy_at_once_and_ready_when_it_has_listed_every_kind() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let provider = &scene.provider;
    provider.kill();
    let listing = provider.kubernetes.on("/tokens").hold();
    provider.start().await?;
    listing.hit().await?;
    assert_eq!(provider.get("/healthz").await?, "ok\n");
    assert!(provider.get("/readyz").await.unwrap_err().to_string().contains("503"));
    assert!(provider.get("/elsewhere").await.unwrap_err().to_string().contains("404"));

    listing.lift();
    assert_eq!(eventually("readiness", || provider.get("/readyz")).await?, "ok\n");
    assert!(provider.terminate().await?.success());
    Ok(())
}
