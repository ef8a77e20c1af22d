//! Argo CD Core: an API server with the arguments and the rights of `examples/core`, and no token.

use testbed::{argocd::ReplicaSetup, kubernetes::parse_manifests, provider::NAMESPACE};

use crate::support::*;

both_scopes!(every_kind_lives_and_is_deleted_with_no_token);

/// Alone, as some kinds need.
async fn every_kind_lives_and_is_deleted_with_no_token(scope: Scope) -> Result<()> {
    let scene = Scene::exclusive(scope).await?;
    let manifests = parse_manifests(include_str!("../../examples/core/sidecar.yaml"))?;
    let [runtime, rights @ .., config] = &manifests[..] else { bail!("the example is too short") };
    // Not the provider's own account, to which Crossplane gives every Secret.
    let account = scene.plane.service_account(NAMESPACE, "core-sidecar").await?;
    for mut manifest in rights.iter().cloned() {
        manifest.pointer_mut("/subjects/0/name").into_iter().for_each(|name| *name = "core-sidecar".into());
        scene.plane.objects().apply(&manifest).await?;
    }
    let args = runtime.pointer("/spec/deploymentTemplate/spec/template/spec/initContainers/0/args");
    let args: Vec<String> = serde_json::from_value(args.context("no sidecar")?.clone())?;
    let (host, port) = config["spec"]["serverAddr"].as_str().and_then(|it| it.split_once(':')).context("no address")?;
    assert!(args.contains(&format!("--address={host}")) && args.contains(&format!("--port={port}")));
    let sidecar = scene.argocd.replica(ReplicaSetup { sidecar: Some((args, account)), ..Default::default() }).await?;

    let local = json!({"serverAddr": sidecar.address().to_string(), "insecure": false});
    let mut spec = merged(config["spec"].clone(), local);
    spec["credentials"]["secretRef"] = Value::Null;
    let config = scene.apply_config(scope.config_kind(), "$name", spec).await?;
    config.until("no login", |it| it["status"]["account"] == "anonymous").await?;

    for mut specimen in scene.one_of_each_kind().await? {
        let resource = specimen.apply(&scene).await?;
        specimen.arrived(&scene).await?;
        specimen.revision += 1;
        specimen.apply(&scene).await?;
        specimen.arrived(&scene).await?;

        // Argo CD denies these three when they are absent, so only proof of that brings them back.
        if matches!(specimen.kind, Kind::Application | Kind::Cluster | Kind::Repository) {
            specimen.kind.remove(&scene.instance(&specimen.name, &specimen.place, specimen.revision)).await?;
            specimen.arrived(&scene).await?;
        }
        resource.delete().await?;
        specimen.departed(&scene).await?;
    }
    Ok(())
}
