//! What keeps the users of one namespace from another's objects and credentials.

mod admission_policy;
mod allowed_namespaces;
mod example;
mod secret_holds;
mod secrets;

use std::path::{Path, PathBuf};

use testbed::{process::Program, tools};

use crate::support::*;

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")
}

/// Runs the real kubectl on one manifest, with the administrator's kubeconfig.
async fn kubectl(scene: &Scene, arguments: &[&str], manifest: &Value) -> Result<String> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, manifest.to_string())?;
    let kubectl = Program::new("kubectl", tools::find("kubectl").await?).env("KUBECONFIG", scene.plane.kubeconfig());
    kubectl.args(arguments).flag("--filename", file.path()).output().await
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, text: &str) {
    let refusal = outcome.err().map_or("it was accepted".to_owned(), |error| format!("{error:#}"));
    assert!(refusal.contains(text), "expected a refusal with {text:?}: {refusal}");
}
