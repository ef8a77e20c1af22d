//! A claim and cluster-scoped resources, which is all that Crossplane 1 can compose. Crossplane 2 runs this too.

use anyhow::{Context, Result};
use serde_json::json;
use testbed::{
    IN_CLUSTER, becomes,
    crossplane::{Crossplane, Installation},
    repositories::GitRepository,
};

use crate::world::World;

const DEFINITION: &str = "
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xsites.platform.example.org}
spec:
  group: platform.example.org
  names: {kind: XSite, plural: xsites}
  claimNames: {kind: Site, plural: sites}
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}
";

#[tokio::test]
#[ignore = "needs CROSSPLANE_BIN"]
async fn a_claim_deploys_an_application_and_tears_it_down() -> Result<()> {
    let installation = Installation::from_environment()?.context("this test needs CROSSPLANE_BIN")?;
    let (world, git) = (World::launch().await?, GitRepository::new().await?);
    git.commit_config_map("site", "site", "deployed").await?;
    let crossplane = Crossplane::launch(&installation, &world.plane).await?;
    let _provider = world.install_package(&crossplane).await?;
    world.apply_yaml(DEFINITION).await?.condition("Offered", "True", "").await?;
    world.restart_garbage_collector().await?;

    let destination = json!({"server": IN_CLUSTER, "namespace": "default"});
    let project = json!({"sourceRepos": [git.url()], "destinations": [destination]});
    let application = json!({
        "projectSelector": {"matchControllerRef": true},
        "source": {"repoURL": git.url(), "path": "site"},
        "destination": destination,
        "syncPolicy": {"automated": {}},
    });
    let parts = [("projects", "Project", project), ("applications", "Application", application)];
    let resources = parts.map(|(group, kind, for_provider)| {
        json!({"name": group, "base": {
            "apiVersion": format!("{group}.argocd.crossplane.io/v1alpha1"),
            "kind": kind,
            "metadata": {"annotations": {"crossplane.io/external-name": "site"}},
            "spec": {"forProvider": for_provider},
        }})
    });
    let input = json!({"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources", "resources": resources});
    let composition = json!({
        "compositeTypeRef": {"apiVersion": "platform.example.org/v1alpha1", "kind": "XSite"},
        "mode": "Pipeline",
        "pipeline": [{"step": "resources", "functionRef": {"name": "function-patch-and-transform"}, "input": input}],
    });
    let mut applied = Vec::new();
    for (api_version, kind, spec) in [
        ("argocd.crossplane.io/v1alpha1", "ProviderConfig", world.config_spec("127.0.0.1", true)),
        ("apiextensions.crossplane.io/v1", "Composition", composition),
        ("platform.example.org/v1alpha1", "Site", json!({"compositeDeletePolicy": "Foreground"})),
    ] {
        let metadata = json!({"namespace": "default", "name": "default"});
        applied.push(
            world.apply(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})).await?,
        );
    }
    let claim = applied.pop().context("no claim")?;
    claim.condition("Ready", "True", "").await.with_context(|| crossplane.log_tail())?;
    let workload = world.plane.objects().object("v1", "ConfigMap", "default", "site").await?;
    assert_eq!(workload.get().await?["data"]["value"], "deployed");

    claim.remove().await?;
    workload.gone().await?;
    becomes("the Application", None, || world.argocd.application("site")).await?;
    becomes("the project", None, || world.argocd.project("site")).await
}
