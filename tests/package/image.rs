//! The package as registries and container runtimes see it.

use std::{collections::BTreeSet, fs};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{
    container::{Pod, Registry},
    kubernetes::parse_manifests,
    process::{Program, scratch},
    provider,
    tools::required_path,
};
use xtask::project_root;

use crate::world::{BINARY, Package, World, crds, items, manifests_in, text};

const LARGEST_RELEASE: u64 = 15_000_000;
const ROOTS: &str = "/etc/ssl/certs/ca-certificates.crt";

fn purposes(manifest: &Value) -> Vec<&str> {
    items(&manifest["layers"]).iter().map(|layer| text(&layer["annotations"]["io.crossplane.xpkg"])).collect()
}

#[tokio::test]
async fn a_pushed_package_holds_the_crds_and_examples_in_annotated_layers() -> Result<()> {
    let (package, registry) = (Package::get()?, Registry::launch().await?);
    let reference = package.push(&registry).await?;
    assert_eq!(purposes(&registry.manifest(&reference).await?), ["", "base", "upbound"]);

    let image = registry.pull(&reference).await?;
    let definitions = fs::read_to_string(image.file("/package.yaml"))?;
    let (metadata, packaged_crds) = definitions.split_at(definitions.find("\n---\n").context("it holds no CRD")? + 1);
    let metadata = &parse_manifests(metadata)?[0];
    assert_eq!((text(&metadata["apiVersion"]), text(&metadata["kind"])), ("meta.pkg.crossplane.io/v1", "Provider"));
    assert_eq!(metadata["spec"]["capabilities"], json!(["safe-start"]));
    assert_holds_the_crds(packaged_crds)?;
    let example = manifests_in(&project_root().join("examples/compositions/team/composition.yaml"))?;
    assert!(manifests_in(&image.file("/.up/examples.yaml"))?.contains(&example[0]));
    assert!(fs::read_to_string(image.file(ROOTS))?.matches("BEGIN CERTIFICATE").count() > 100);
    assert_eq!(image.config["config"]["User"], "65532:65532");
    Ok(())
}

#[tokio::test]
#[ignore = "needs CROSSPLANE_CLI"]
async fn a_package_that_crossplanes_tool_pushes_keeps_its_annotated_layers() -> Result<()> {
    let (cli, package, registry) = (required_path("CROSSPLANE_CLI")?, Package::get()?, Registry::launch().await?);
    let reference = registry.reference("example/by-crossplane:v1.0.0");
    let push = Program::new("crossplane", cli).args(["xpkg", "push"]).flag("--package-files", &package.file);
    push.args([&reference]).output().await?;
    assert_eq!(purposes(&registry.manifest(&reference).await?), ["", "base", "upbound"]);
    Ok(())
}

#[test]
#[ignore = "needs PROVIDER_XPKG"]
fn a_released_package_is_small() -> Result<()> {
    assert!(fs::metadata(required_path("PROVIDER_XPKG")?)?.len() < LARGEST_RELEASE);
    Ok(())
}

#[tokio::test]
async fn the_entrypoint_is_this_version_of_the_provider() -> Result<()> {
    let (package, registry) = (Package::get()?, Registry::launch().await?);
    let image = package.pull(&registry, &package.push(&registry).await?).await?;
    let version = Program::new("entrypoint", image.file(image.entrypoint()?)).args(["--version"]).output().await?;
    assert_eq!(version.trim(), concat!("provider-argocd ", env!("CARGO_PKG_VERSION")));
    Ok(())
}

#[tokio::test]
#[ignore = "needs root, to confine the entrypoint to its image"]
async fn the_entrypoint_resolves_names_and_trusts_the_images_roots_as_any_user_on_a_read_only_root() -> Result<()> {
    ensure!(Pod::can_run(), "this test needs root");
    let (package, registry) = (Package::get()?, Registry::launch().await?);
    let image = package.pull(&registry, &package.push(&registry).await?).await?;
    let world = World::launch().await?;
    world.install_crds("clusterproviderconfigs.").await?;
    let account = provider::account(&world.plane, "provider-argocd", &crds()).await?;
    let spec = json!({"containers": [{"securityContext": {"runAsUser": 4321, "runAsGroup": 8765}}]});
    let pod = Pod::new(image, &spec, &account)?;
    pod.let_out(world.proxy.address())?;
    pod.start()?;
    pod.ready(|| pod.get(8080, "/readyz")).await?;
    let about = |file| fs::read_to_string(format!("/proc/{}/{file}", pod.pid().unwrap_or_default()));
    assert!(about("status")?.contains("Uid:\t4321\t4321\t4321\t4321\nGid:\t8765\t"));
    let mounts = about("mounts")?;
    assert!(mounts.lines().count() == 1 && mounts.contains(" ro,"), "its mounts are {mounts}");

    world
        .cluster_config("by-dns", world.config_spec("argocd-server.argocd.svc", true))
        .await?
        .condition("Ready", "True", "")
        .await?;
    let unknown = world.cluster_config("unknown", world.config_spec("argocd.example.invalid", true)).await?;
    unknown.not_ready("argocd.example.invalid").await?;

    let by_hosts_file = world.cluster_config("verified", world.config_spec("localhost", false)).await?;
    by_hosts_file.not_ready("certificate").await?;
    pod.image.write(ROOTS, fs::read_to_string(pod.image.file(ROOTS))? + &world.argocd.ca_pem())?;
    assert!(pod.terminate().await?.success());
    pod.start()?;
    by_hosts_file.condition("Ready", "True", "").await.map(drop)
}

#[tokio::test]
async fn the_binary_prints_the_crds_with_no_cluster_and_no_checkout() -> Result<()> {
    let elsewhere = scratch("elsewhere")?;
    let output = std::process::Command::new(BINARY).arg("crds").env_clear().current_dir(&elsewhere).output()?;
    assert!(output.status.success() && output.stderr.is_empty());
    assert_holds_the_crds(str::from_utf8(&output.stdout)?)
}

/// Compares text, since a debug build takes many seconds to parse so much YAML.
fn assert_holds_the_crds(stream: &str) -> Result<()> {
    let found: BTreeSet<_> = stream.split("---\n").skip(1).map(str::to_owned).collect();
    let files = fs::read_dir(crds())?.map(|file| fs::read_to_string(file?.path()));
    ensure!(found == files.collect::<Result<_, _>>()?, "these are not the CRDs of package/crds");
    Ok(())
}
