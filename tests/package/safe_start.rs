//! Crossplane starts a provider before its role is bound and its CRDs are served, and may never serve some.

use anyhow::{Result, ensure};
use http::StatusCode;
use serde_json::json;
use testbed::{eventually, provider};

use crate::world::{World, crds};

const TOKENS: &str = "tokens.projects.m.argocd.crossplane.io";
const PROJECT: &str = "
apiVersion: projects.m.argocd.crossplane.io/v1alpha1
kind: Project
metadata: {name: team}
spec: {forProvider: {roles: [{name: ci}]}}";
const TOKEN: &str = "
apiVersion: projects.m.argocd.crossplane.io/v1alpha1
kind: Token
metadata: {name: ci}
spec: {forProvider: {projectRef: {name: team}, role: ci}}";
const REFERRING_PROJECT: &str = "
apiVersion: projects.m.argocd.crossplane.io/v1alpha1
kind: Project
metadata: {name: referring}
spec: {forProvider: {destinations: [{namespace: team, serverRef: {name: edge}}]}}";

#[tokio::test]
async fn the_provider_waits_for_its_role_and_serves_whichever_kinds_exist_at_the_time() -> Result<()> {
    let world = World::launch().await?;
    let objects = world.plane.objects();
    world.install_crds("clusterproviderconfig").await?;
    world.install_crds("providerconfig").await?;
    let config = world.default_config().await?;
    world.plane.create_namespace(provider::NAMESPACE).await?;
    let unbound = world.plane.service_account(provider::NAMESPACE, "provider-argocd").await?;
    let provider = world.run_provider(&unbound, &[]).await?;
    let pid = provider.pid();

    provider.kubernetes.await_calls("/clusterproviderconfigs", 3).await?;
    assert_eq!(provider.kubernetes.calls_to("/clusterproviderconfigs")[0].code, Some(StatusCode::FORBIDDEN));
    assert!(provider.get("/healthz").await.is_ok() && provider.get("/readyz").await.is_err());
    provider::account(&world.plane, "provider-argocd", &crds()).await?;
    eventually("readiness with no kind activated", || provider.get("/readyz")).await?;
    config.condition("Ready", "True", "").await?;

    world.install_crds("projects.projects.m.").await?;
    let project = world.apply_yaml(PROJECT).await?;
    project.ready().await?;
    let referring = world.apply_yaml(REFERRING_PROJECT).await?;
    referring.not_synced("edge").await?;

    let issued = || async {
        let roles = world.argocd.project("team").await?.and_then(|project| project.spec).unwrap_or_default().roles;
        anyhow::Ok(roles.iter().map(|role| role.jwt_tokens.len()).sum::<usize>())
    };
    for round in ["first", "second"] {
        world.install_crds(TOKENS).await?;
        world.apply_yaml(TOKEN).await?.ready().await?;
        assert_eq!(issued().await?, 1);

        objects.object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", TOKENS).await?.remove().await?;
        assert_eq!(issued().await?, 0);
        project.edit(json!({"description": round})).await?;
        project.ready().await?;
        assert_eq!(world.argocd.project("team").await?.and_then(|it| it.spec).unwrap_or_default().description(), round);
        provider.get("/readyz").await?;
    }
    config.until("the two Projects as its only users", |config| config["status"]["users"] == 2).await?;

    let cluster = world.argocd.target_cluster().await?;
    world.plane.secret("default", "edge", json!({"kubeconfig": cluster.access().kubeconfig()})).await?;
    world.install_crds("clusters.cluster.m.").await?;
    let for_provider = json!({"config": {"kubeconfigSecretRef": {"name": "edge", "key": "kubeconfig"}}});
    let api_version = "cluster.m.argocd.crossplane.io/v1alpha1";
    let spec = json!({"forProvider": for_provider});
    world
        .apply(json!({"apiVersion": api_version, "kind": "Cluster", "metadata": {"name": "edge"}, "spec": spec}))
        .await?;
    referring.ready().await?;
    ensure!(provider.pid() == pid, "the provider ended\n{}", provider.log_tail());
    Ok(())
}
