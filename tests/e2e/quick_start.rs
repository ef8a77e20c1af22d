//! The manifests of `docs/quick-start.md` work as they are written, with the policy that the page gives.

use testbed::{kubernetes::parse_manifests, provider};

use crate::support::*;

const PAGE: &str = include_str!("../../docs/quick-start.md");

/// The documents of the YAML block that the page calls `file`, pointed at the scene's servers.
fn read(scene: &Scene, file: &str) -> Result<Vec<Value>> {
    let (_, rest) = PAGE.split_once(&format!("```yaml\n# {file}\n")).with_context(|| format!("no block {file}"))?;
    let (block, _) = rest.split_once("```").context("the block does not end")?;
    parse_manifests(
        &block
            .replace("argocd-server.argocd.svc:443", &scene.proxy.address().to_string())
            .replace("https://github.com/argoproj/argocd-example-apps.git", &scene.git.url()),
    )
}

/// Alone, because the page has fixed names, the config `default` among them. The scene's provider stands for step 1.
#[tokio::test]
async fn the_quick_start_deploys_its_application_and_cleans_up() -> Result<()> {
    let scene = Scene::exclusive(Scope::Namespaced).await?;
    scene.git.commit_config_map("guestbook", "guestbook-ui", "deployed").await?;

    let patch = read(&scene, "policy.yaml")?.remove(0);
    let policy = patch["data"]["policy.crossplane.csv"].as_str().context("no policy")?;
    let token = scene.argocd.account("crossplane", &[policy]).await?;
    let metadata = json!({"namespace": provider::NAMESPACE, "name": "argocd"});
    let entries = json!({"token": token, "ca.crt": scene.argocd.ca_pem()});
    scene.apply_json(json!({"kind": "Secret", "metadata": metadata, "stringData": entries})).await?;

    let mut applied = Vec::new();
    for file in ["config.yaml", "project.yaml", "application.yaml"] {
        for mut manifest in read(&scene, file)? {
            manifest["metadata"]["labels"][SCENE_LABEL] = scene.name.clone().into();
            // Not through the scene, which would name its own config.
            applied.push(scene.plane.objects().apply(&manifest).await?);
        }
    }
    let [_namespace, config, project, app] = &applied[..] else { bail!("the page has other manifests now") };
    config.condition("Ready", "True", "").await?;
    project.ready().await?;
    app.ready().await?;
    let workload = scene.plane.objects().object("v1", "ConfigMap", "demo", "guestbook-ui").await?;
    workload.until("deployed", |it| it["data"]["value"] == "deployed").await?;

    // Before the namespace goes, which would take the workload along whatever Argo CD did.
    app.remove().await?;
    workload.gone().await?;
    for object in applied.iter().rev().skip(1) {
        object.remove().await?;
    }
    assert_eq!(scene.argocd.application(app.name()).await?, None);
    assert_eq!(scene.argocd.project(project.name()).await?, None);
    Ok(())
}
