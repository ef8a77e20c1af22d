//! `examples/shards`, which splits the work over two pods.

use anyhow::Result;
use serde_json::{Value, json};
use testbed::provider;
use xtask::project_root;

use crate::world::{World, crds, items, manifests_in, text};

#[tokio::test]
async fn the_two_shards_of_the_example_leave_out_nothing_and_share_nothing() -> Result<()> {
    let world = World::launch().await?;
    let [runtime, package, second] = &manifests_in(&project_root().join("examples/shards/two-shards.yaml"))?[..] else {
        panic!("expected three manifests");
    };
    let account = provider::account(&world.plane, "provider-argocd", &crds()).await?;
    world.apply(second.clone()).await?;
    let pods = [&runtime["spec"]["deploymentTemplate"], second].map(|it| &it["spec"]["template"]["spec"]);
    assert_eq!(pods[1]["serviceAccountName"], runtime["spec"]["serviceAccountTemplate"]["metadata"]["name"]);
    assert_eq!(pods[1]["containers"][0]["image"], package["spec"]["package"]);

    world.install_crds("").await?;
    world.default_config().await?;
    let mut shards = Vec::new();
    for pod in pods {
        shards.push(
            world
                .run_provider(&account, &Vec::from_iter(items(&pod["containers"][0]["args"]).iter().map(text)))
                .await?,
        );
    }
    let apply = |kind: &str, name: &str, labels: Value, for_provider: Value| {
        world.apply(json!({
            "apiVersion": "projects.m.argocd.crossplane.io/v1alpha1",
            "kind": kind,
            "metadata": {"name": name, "labels": labels},
            "spec": {"forProvider": for_provider},
        }))
    };
    let token =
        apply("Token", "ci", json!({"shard": "b"}), json!({"projectRef": {"name": "team"}, "role": "ci"})).await?;
    apply("Project", "team", json!({}), json!({"roles": [{"name": "ci"}]})).await?.ready().await?;
    token.ready().await?;

    let wrote = |path| {
        Vec::from_iter(shards.iter().map(|it| it.kubernetes.writes().iter().any(|call| call.method.contains(path))))
    };
    assert_eq!([wrote("/projects/team"), wrote("/tokens/ci")], [[true, false], [false, true]]);
    Ok(())
}
