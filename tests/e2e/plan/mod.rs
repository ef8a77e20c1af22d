//! `provider-argocd plan`, and that the provider then does as it says.

mod actions;
mod input;
mod property;

use std::{fs, process::Stdio, time::Instant};

use testbed::{kubernetes::Access, process::scratch};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::support::*;

struct Printed {
    code: i32,
    out: String,
    errors: String,
}

impl Printed {
    fn json(&self) -> Result<Value> {
        serde_json::from_str(&self.out).with_context(|| format!("it printed {}{}", self.out, self.errors))
    }

    /// What the plan says of each resource, in its order.
    fn resources(&self) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.json()?["resources"].take())?)
    }

    fn actions(&self) -> Result<Vec<String>> {
        Ok(self.resources()?.iter().map(|it| it["action"].as_str().unwrap_or_default().to_owned()).collect())
    }
}

/// Runs the command as someone with this access to Kubernetes.
async fn run(access: &Access, arguments: &[&str], input: &str) -> Result<Printed> {
    let home = scratch("plan")?;
    fs::write(home.path().join("kubeconfig"), access.kubeconfig())?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_provider-argocd"));
    command
        .env_clear()
        .env("KUBECONFIG", home.path().join("kubeconfig"))
        .arg("plan")
        .args(arguments)
        .kill_on_drop(true);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let _may_not_be_read = child.stdin.take().context("no input")?.write_all(input.as_bytes()).await;
    let output = child.wait_with_output().await?;
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Printed { code: output.status.code().context("it was killed")?, out, errors })
}

fn stream(scene: &Scene, manifests: &[Value]) -> Result<String> {
    manifests.iter().map(|manifest| Ok(format!("---\n{}\n", scene.complete(manifest.clone())?))).collect()
}

/// Plans the manifests, as JSON unless `arguments` say otherwise. The provider must be settled or stopped.
async fn plan(scene: &Scene, manifests: &[Value], arguments: &[&str]) -> Result<Printed> {
    let (start, format) = (Instant::now(), if arguments.contains(&"-o") { &[][..] } else { &["-o", "json"] });
    let arguments = [&["-f", "-"], format, arguments].concat();
    let printed = run(scene.plane.admin(), &arguments, &stream(scene, manifests)?).await?;
    assert_eq!(scene.methods_written_since(start), [""; 0], "a plan wrote to Argo CD");
    Ok(printed)
}

fn resource(scene: &Scene, kind: &str, suffix: &str, for_provider: Value) -> Value {
    json!({"kind": kind, "metadata": {"name": format!("{}-{suffix}", scene.name)}, "spec": {"forProvider": for_provider}})
}

fn application(scene: &Scene, suffix: &str, patch: Value) -> Value {
    resource(scene, "Application", suffix, merged(scene.app_parameters(json!({"readiness": "Exists"})), patch))
}

async fn apply_all(scene: &Scene, manifests: &[Value]) -> Result<Vec<Object>> {
    let mut objects = Vec::new();
    for manifest in manifests {
        objects.push(scene.apply_json(manifest.clone()).await?);
    }
    Ok(objects)
}
