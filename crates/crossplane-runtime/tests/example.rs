//! The example provider on a real API server, which shows that the crate needs nothing of Argo CD.

#[path = "../examples/files.rs"]
#[expect(dead_code, reason = "the test takes the place of main")]
mod files;

use std::{fs, path::Path, time::Duration};

use anyhow::{Result, bail, ensure};
use crossplane_runtime::controller::Settings;
use serde_json::json;
use testbed::{ControlPlane, eventually};

const MANIFESTS: &str = "
{apiVersion: files.example.org/v1alpha1, kind: ProviderConfig, metadata: {name: default}, spec: {folder: all}}
---
{apiVersion: text.files.example.org/v1alpha1, kind: File, metadata: {name: a}, spec: {forProvider: {content: one}}}
---
apiVersion: m.files.example.org/v1alpha1
kind: ClusterProviderConfig
metadata: {name: default}
spec: {folder: teams}
---
apiVersion: text.m.files.example.org/v1alpha1
kind: File
metadata: {namespace: default, name: a}
spec: {forProvider: {content: one}}
";

#[tokio::test]
async fn the_example_keeps_files_in_both_scopes() -> Result<()> {
    let (plane, root) = (ControlPlane::launch().await?, tempfile::tempdir()?);
    for crd in files::crds()? {
        plane.install_crd(&crd).await?;
    }
    let settings = Settings { poll: Duration::from_millis(200), ..Settings::default() };
    tokio::select! {
        ended = files::run(plane.client(), root.path().into(), settings) => bail!("the provider ended: {ended:?}"),
        outcome = use_it(&plane, root.path()) => outcome,
    }
}

async fn use_it(plane: &ControlPlane, root: &Path) -> Result<()> {
    let objects = plane.objects().apply_yaml(MANIFESTS).await?;
    for ([config, file], folder) in objects.as_chunks().0.iter().zip(["all", "teams"]) {
        config.not_ready("No such file").await?;
        fs::create_dir(root.join(folder))?;
        file.ready().await?;
        config.until("its user", |it| it["status"]["users"] == 1).await?;
        let path = root.join(folder).join("a");
        assert_eq!(fs::read_to_string(&path)?, "one");

        file.patch(json!({"spec": {"forProvider": {"content": "three"}}})).await?;
        file.until("the new length", |it| it["status"]["atProvider"]["bytes"] == 5).await?;
        fs::write(&path, "by hand")?;
        eventually("the repair", || async {
            ensure!(fs::read_to_string(&path)? == "three");
            Ok(())
        })
        .await?;

        file.remove().await?;
        assert!(!path.exists());
        config.remove().await?;
    }
    Ok(())
}
