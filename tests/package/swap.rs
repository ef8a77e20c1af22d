//! Changing a Provider's `spec.package` from the Go provider to this one, and back.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use serde_json::{Value, json};
use testbed::{
    Provider,
    crossplane::{Crossplane, Installation, Revision},
    kubernetes::{Object, parse_manifests},
    net::Network,
    process::{Program, scratch},
    repositories::GitRepository,
    tools::required_path,
};
use xtask::package::{Sources, Target};

use crate::world::World;

const GO_METADATA: &str = "apiVersion: meta.pkg.crossplane.io/v1\nkind: Provider\nmetadata: {name: provider-argocd}\n";

/// One of each kind, in an order in which the Go provider can create them.
const RESOURCES: &str = "
apiVersion: projects.argocd.crossplane.io/v1alpha1
kind: Project
metadata: {name: team}
spec:
  forProvider: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}], roles: [{name: ci}]}
---
apiVersion: repositories.argocd.crossplane.io/v1alpha1
kind: Repository
metadata: {name: manifests}
spec:
  forProvider: {repo: '$git', type: git}
---
apiVersion: cluster.argocd.crossplane.io/v1alpha1
kind: Cluster
metadata: {name: edge}
spec:
  forProvider: {name: edge, config: {kubeconfigSecretRef: {namespace: default, name: edge, key: kubeconfig}}}
---
apiVersion: applications.argocd.crossplane.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  forProvider:
    project: team
    source: {repoURL: '$git', path: app, targetRevision: HEAD}
    destination: {server: 'https://kubernetes.default.svc', namespace: default}
    syncPolicy: {automated: {prune: true}}
---
apiVersion: applicationsets.argocd.crossplane.io/v1alpha1
kind: ApplicationSet
metadata: {name: regions}
spec:
  forProvider:
    generators: [{list: {elements: [{region: north}]}}]
    template:
      metadata: {name: 'shop-{{region}}'}
      spec:
        project: team
        source: {repoURL: '$git', path: app, targetRevision: HEAD}
        destination: {server: 'https://kubernetes.default.svc', namespace: '{{region}}'}
---
apiVersion: projects.argocd.crossplane.io/v1alpha1
kind: Token
metadata: {name: ci}
spec:
  forProvider: {project: team, role: ci}
";

#[tokio::test]
#[ignore = "needs CROSSPLANE_BIN, GO_PROVIDER_CRDS and GO_PROVIDER_BIN"]
async fn swapping_the_package_and_swapping_it_back_keep_every_resource() -> Result<()> {
    let installation = Installation::from_environment()?.context("this test needs CROSSPLANE_BIN")?;
    let (go_crds, go_binary) = (required_path("GO_PROVIDER_CRDS")?, required_path("GO_PROVIDER_BIN")?);
    let world = World::launch().await?;
    let crossplane = Crossplane::launch(&installation, &world.plane).await?;
    let go_package = push_go_package(&crossplane, &go_crds).await?;
    let revision = crossplane.install("provider-argocd", &go_package).await?;
    revision.become_healthy().await?;

    let (git, cluster) = (GitRepository::new().await?, world.argocd.target_cluster().await?);
    git.commit_config_map("app", "workload", "first").await?;
    world.plane.secret("default", "edge", json!({"kubeconfig": cluster.access().kubeconfig()})).await?;
    let config = json!({
        "apiVersion": "argocd.crossplane.io/v1alpha1",
        "kind": "ProviderConfig",
        "metadata": {"name": "default"},
        "spec": world.config_spec("127.0.0.1", true),
    });
    world.apply(config).await?;
    let mut resources = Vec::new();
    for manifest in parse_manifests(&RESOURCES.replace("$git", &git.url()))? {
        resources.push(world.apply(manifest).await?);
    }
    let go_provider = run_go_provider(&world, &revision, &go_binary).await?;
    reconcile_anew(&resources, "by-go").await.with_context(|| go_provider.log_tail())?;
    // Each of the Go provider's updates of a Project may revoke its tokens, so the Token is settled with it paused.
    let pause = |value: Value| resources[0].annotate("crossplane.io/paused", value);
    pause("true".into()).await?;
    resources[0].not_synced("ReconcilePaused").await?;
    reconcile_anew(&resources[1..], "by-go-again").await.with_context(|| go_provider.log_tail())?;
    drop(go_provider);
    pause(Value::Null).await?;
    let (before, writes) = (identities(&world, &resources).await?, world.proxy.writes().len());

    let (_, pod) = world.install_package(&crossplane).await?;
    for resource in &resources {
        resource.annotate("crossplane.io/reconcile-requested-at", "ours").await?;
        resource.until("a pass of ours", |it| it["status"]["lastHandledReconcileAt"] == "ours").await?;
        resource.ready().await?;
    }
    assert_eq!(identities(&world, &resources).await?, before);
    let ours = world.proxy.writes().split_off(writes);
    assert!(ours.iter().all(|call| !call.method.contains("Delete")), "taking over deleted something: {ours:#?}");
    assert!(pod.terminate().await?.success());

    let revision = crossplane.install("provider-argocd", &go_package).await?;
    revision.become_healthy().await?;
    let go_provider = run_go_provider(&world, &revision, &go_binary).await?;
    reconcile_anew(&resources, "back").await.with_context(|| go_provider.log_tail())?;
    let after = identities(&world, &resources).await?;
    assert_eq!((&after["resources"], &after["objects"]), (&before["resources"], &before["objects"]));
    Ok(())
}

/// A package of the Go provider's CRDs. Its binary is run from where it is, so the image holds an empty file.
async fn push_go_package(crossplane: &Crossplane, crds: &Path) -> Result<String> {
    let folder = scratch("go-package")?;
    let [metadata, binary, file] = ["metadata", "binary", "go.xpkg"].map(|name| folder.path().join(name));
    fs::write(&metadata, GO_METADATA)?;
    fs::write(&binary, "")?;
    Sources { target: Target::default(), binary, metadata, crds: crds.into(), examples: folder.path().into() }
        .write(&file)?;
    crossplane.registry.push(&file, "crossplane-contrib/provider-argocd:v0.14.3").await
}

async fn run_go_provider(world: &World, revision: &Revision, binary: &Path) -> Result<Provider> {
    let network = Network::new()?;
    network.let_out(world.proxy.address())?;
    revision.role().await?;
    let program = Program::new("go-provider", binary).args(["--poll=2s"]);
    let provider = Provider::confined(program, &network, &world.plane, &revision.account, &world.writes).await?;
    provider.start().await?;
    Ok(provider)
}

/// Wipes the conditions, so that those that follow are the running provider's, and waits until all are good.
async fn reconcile_anew(resources: &[Object], label: &str) -> Result<()> {
    for resource in resources {
        resource.patch_status(json!({"status": {"conditions": null}})).await?;
        resource.patch(json!({"metadata": {"labels": {"round": label}}})).await?;
        resource.ready().await?;
    }
    Ok(())
}

/// What would differ if a resource, or its object in Argo CD, had been deleted or made anew.
async fn identities(world: &World, resources: &[Object]) -> Result<Value> {
    let in_kubernetes = try_join_all(resources.iter().map(Object::get)).await?.into_iter().map(|resource| {
        let metadata = &resource["metadata"];
        json!([metadata["uid"], metadata["deletionTimestamp"], metadata["annotations"]["crossplane.io/external-name"]])
    });
    let project = world.argocd.project("team").await?.context("no project")?;
    let tokens = project.spec.unwrap_or_default().roles.into_iter().flat_map(|role| role.jwt_tokens);
    let objects = [
        project.metadata,
        world.argocd.application("shop").await?.context("no application")?.metadata,
        world.argocd.application_set("regions").await?.context("no application set")?.metadata,
    ];
    Ok(json!({
        "resources": Vec::from_iter(in_kubernetes),
        "objects": objects.map(|metadata| metadata.unwrap_or_default().uid),
        "tokens": Vec::from_iter(tokens.map(|token| (token.id, token.iat))),
    }))
}
