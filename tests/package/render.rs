//! What Crossplane's own tool renders is planned against what Crossplane has composed.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};
use testbed::{
    eventually,
    kubernetes::merged,
    net::Network,
    process::{Program, scratch},
    repositories::GitRepository,
    tools::required_path,
};
use xtask::project_root;

use crate::{
    platform::{Example, Platform},
    world::{BINARY, items, text},
};

const FUNCTION: &str = "function-patch-and-transform";

#[tokio::test]
#[ignore = "needs CROSSPLANE_CLI, CROSSPLANE_BIN and CROSSPLANE_FUNCTIONS"]
async fn a_rendered_release_is_planned_as_an_update_of_both_stages() -> Result<()> {
    let [cli, server, functions] = ["CROSSPLANE_CLI", "CROSSPLANE_BIN", "CROSSPLANE_FUNCTIONS"].map(required_path);
    let (cli, server, function) = (cli?, server?, functions?.join(FUNCTION));
    let platform = Platform::launch(Example::all()?).await?;
    let (world, example, git) = (&platform.world, &platform.examples[2], GitRepository::new().await?);
    let version = git.commit(&[("chart/Chart.yaml", "{apiVersion: v2, name: checkout, version: 1.0.0}")]).await?;
    world.plane.create_namespace("shop").await?;
    for stage in ["staging", "production"] {
        world.plane.secret("shop", &format!("checkout-{stage}-database"), json!({"host": "db"})).await?;
    }
    let release = platform.create(example, &[("/spec/chart/repoURL", &git.url()), ("/spec/version", &version)]).await?;
    platform.ready(example, &release).await?;

    // The function listens on every interface.
    let (network, folder) = (Network::new()?, scratch("render")?);
    let _function = Program::new(FUNCTION, function).args(["--insecure"]).inside(&network).spawn()?;
    let [composite, functions, rendered] = ["composite", "functions", "rendered"].map(|name| folder.path().join(name));
    let metadata = json!({"name": FUNCTION, "annotations": {"render.crossplane.io/runtime": "Development"}});
    fs::write(
        &functions,
        json!({"apiVersion": "pkg.crossplane.io/v1", "kind": "Function", "metadata": metadata}).to_string(),
    )?;
    let composition = project_root().join("examples/compositions/release/composition.yaml");
    let render = Program::new("crossplane", cli).args(["composition", "render"]).flag("--crossplane-binary", server);
    let render = render.args([&composite, &composition, &functions]).inside(&network);
    let plan = Program::new("plan", BINARY).args(["plan", "-o", "json"]).flag("-f", &rendered);
    let plan = plan.env("KUBECONFIG", world.plane.kubeconfig());

    for (version, expected) in [(&*version, ["none", "none", "none"]), ("main", ["update", "none", "update"])] {
        let spec = json!({"spec": {"version": version, "chart": {"repoURL": git.url()}}});
        fs::write(&composite, merged(example.composite.clone(), spec).to_string())?;
        fs::write(&rendered, eventually("a rendering", || render.clone().output()).await?)?;
        let process = plan.clone().spawn()?;
        process.exited().await?;
        let planned: Value = serde_json::from_str(&process.log()).unwrap_or_default();
        let actions = Vec::from_iter(items(&planned["resources"]).iter().map(|it| text(&it["action"])));
        assert_eq!(actions, expected, "{}\n{}", process.log(), fs::read_to_string(&rendered)?);
    }
    Ok(())
}
