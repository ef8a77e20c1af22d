//! `deploy`, which installs the provider without Crossplane.

use anyhow::Result;
use serde_json::json;
use testbed::{eventually, process::Program, tools};
use xtask::project_root;

use crate::world::{World, items, rights, text};

const NAME: &str = "provider-argocd";

#[tokio::test]
async fn the_kustomization_gives_a_restricted_deployment_all_that_it_needs() -> Result<()> {
    let world = World::launch().await?;
    let objects = world.plane.objects();
    // Pod Security warns of a Deployment whose pods the namespace would refuse.
    Program::new("kubectl", tools::find("kubectl").await?)
        .flag("--kubeconfig", world.plane.kubeconfig())
        .args(["apply", "--server-side", "--warnings-as-errors"])
        .flag("-k", project_root().join("deploy"))
        .output()
        .await?;
    let role = objects.object("rbac.authorization.k8s.io/v1", "ClusterRole", "", NAME).await?.get().await?;
    for crd in provider_argocd::kinds::crds()? {
        let name = text(&crd["metadata"]["name"]);
        let installed = objects.object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", name).await?;
        assert!(installed.find().await?.is_some(), "{name} is not installed");
        assert!(rights(&role).contains(&format!(r#""watch" {} "*""#, crd["spec"]["group"])), "the role omits {name}");
    }

    let deployment = objects.object("apps/v1", "Deployment", NAME, NAME).await?.get().await?;
    let pod = &deployment["spec"]["template"]["spec"];
    let container = &pod["containers"][0];
    assert_eq!(container["securityContext"]["readOnlyRootFilesystem"], true);
    assert!(text(&container["image"]).ends_with(concat!(":v", env!("CARGO_PKG_VERSION"))));
    let account = world.plane.service_account(NAME, text(&pod["serviceAccountName"])).await?;
    let provider = world.run_provider(&account, &Vec::from_iter(items(&container["args"]).iter().map(text))).await?;
    for probe in ["livenessProbe", "readinessProbe"] {
        eventually(probe, || provider.get(text(&container[probe]["httpGet"]["path"]))).await?;
    }

    // These use every right: a Lease, a usage, a Secret's finalizer, a connection Secret and events.
    let config = json!({
        "apiVersion": "m.argocd.crossplane.io/v1alpha1",
        "kind": "ProviderConfig",
        "metadata": {"name": "own"},
        "spec": world.config_spec("127.0.0.1", true),
    });
    world.apply(config).await?;
    let resource = |kind: &str, spec| {
        let mut manifest =
            json!({"apiVersion": "projects.m.argocd.crossplane.io/v1alpha1", "kind": kind, "spec": spec});
        manifest["metadata"]["name"] = "team".into();
        manifest["spec"]["providerConfigRef"] = json!({"kind": "ProviderConfig", "name": "own"});
        world.apply(manifest)
    };
    let project = resource("Project", json!({"forProvider": {"roles": [{"name": "ci"}]}})).await?;
    let for_provider = json!({"projectRef": {"name": "team"}, "role": "ci"});
    let token =
        resource("Token", json!({"forProvider": for_provider, "writeConnectionSecretToRef": {"name": "ci"}})).await?;
    token.ready().await?;
    project.event("CreatedExternalResource").await?;
    assert!(world.argocd.project("team").await?.is_some());
    world.secret_value("default", "ci", "token").await?;
    token.remove().await?;
    project.remove().await?;
    assert!(world.argocd.project("team").await?.is_none());

    assert!(provider.terminate().await?.success());
    let mut refused = provider.kubernetes.calls();
    refused.retain(|call| call.code == Some(http::StatusCode::FORBIDDEN));
    assert!(refused.is_empty(), "the role does not allow {refused:#?}");
    Ok(())
}
