//! The rows of the tables in this folder, and the manifests that they stand for.

use std::collections::BTreeMap;

use serde::Deserialize;
use testbed::{keys, net::Port};

use crate::support::*;

/// What becomes of a manifest, with a part of the message that tells of it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    /// The API server refuses it.
    AtApply(String),
    /// The provider refuses it, and sends Argo CD nothing.
    BeforeWrite(String),
    /// It is applied, with a warning.
    Warning(String),
    /// Argo CD refuses it.
    ByArgoCd(String),
    /// No mistake: it is applied without a warning.
    Synced,
    /// No mistake: the API server stores it. What it names need not exist.
    Stored,
}

/// `forProvider`, `spec` and `metadata` are merge patches of the kind's manifest in `sound.yaml`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Row {
    what: String,
    kind: String,
    /// The one scope that it holds for, if it does not hold for both.
    only: Option<String>,
    for_provider: Option<Value>,
    spec: Option<Value>,
    metadata: Option<Value>,
    outcome: Outcome,
}

pub struct Case {
    pub what: String,
    pub manifest: Value,
    pub outcome: Outcome,
}

/// A scene with all that the tables refer to.
pub struct Table {
    pub scene: Scene,
    _nobody: Port,
}

impl Table {
    pub async fn on(scene: Scene) -> Result<Self> {
        let nobody = Port::reserve()?;
        scene.define("nobody", &nobody.to_string());
        scene.define("proxy", &scene.proxy.address().to_string());
        scene.define("ssh_key", &keys::ssh_key(1));
        scene.define("gpg_key", &json!(keys::gpg_key(fastrand::u32(..), &scene.name)).to_string());
        scene.open_project("$name", &["ci"]).await?;
        Ok(Self { scene, _nobody: nobody })
    }

    pub fn mistakes(&self) -> Result<Vec<Case>> {
        self.cases("mistakes")
    }

    pub fn lookalikes(&self) -> Result<Vec<Case>> {
        self.cases("lookalikes")
    }

    fn cases(&self, table: &str) -> Result<Vec<Case>> {
        let scene = &self.scene;
        let sound: BTreeMap<String, Value> = read(scene, "sound")?;
        let mut rows: Vec<Row> = read(scene, table)?;
        rows.retain(|row| row.only.as_ref().is_none_or(|only| *only == format!("{:?}", scene.scope)));
        let case = |(number, row): (usize, Row)| {
            let spec = sound.get(&row.kind).with_context(|| format!("no sound {}", row.kind))?;
            let mut manifest = json!({"kind": row.kind, "metadata": {"name": "$case"}, "spec": spec});
            let spec_patches = [row.for_provider.map(|patch| json!({"forProvider": patch})), row.spec];
            spec_patches.into_iter().flatten().for_each(|patch| merge(&mut manifest["spec"], patch));
            row.metadata.into_iter().for_each(|patch| merge(&mut manifest["metadata"], patch));
            if manifest["spec"].get("writeConnectionSecretToRef").is_some() {
                merge(&mut manifest["spec"], scene.connection_secret("$case"));
            }
            let named = manifest.to_string().replace("$case", &format!("{}-{table}-{number}", scene.name));
            Ok(Case { what: row.what, manifest: serde_json::from_str(&named)?, outcome: row.outcome })
        };
        rows.into_iter().enumerate().map(case).collect()
    }

    pub async fn apply(&self, case: &Case) -> Result<Object> {
        self.scene.apply_json(case.manifest.clone()).await
    }
}

impl Case {
    pub fn is_config(&self) -> bool {
        self.manifest["kind"] == "ProviderConfig"
    }
}

fn read<T: serde::de::DeserializeOwned>(scene: &Scene, table: &str) -> Result<T> {
    let yaml = std::fs::read_to_string(format!("{}/tests/e2e/mistakes/{table}.yaml", env!("CARGO_MANIFEST_DIR")))?;
    Ok(serde_json::from_value(testbed::kubernetes::parse_manifests(&scene.expand(&yaml))?.remove(0))?)
}

/// Runs `check` on all cases at once, and reports every one that fails. It says `None` of a case that is not its own.
pub async fn check_all(cases: &[Case], check: impl AsyncFn(&Case) -> Result<Option<()>>) -> Result<()> {
    let results = futures::future::join_all(cases.iter().map(|case| check(case))).await;
    let failure = |(case, result): (&Case, &Result<_>)| Some(format!("{}: {:#}", case.what, result.as_ref().err()?));
    let failures = Vec::from_iter(cases.iter().zip(&results).filter_map(failure));
    ensure!(failures.is_empty(), "{}", failures.join("\n\n"));
    ensure!(results.iter().flatten().any(Option::is_some), "no case was checked");
    Ok(())
}

/// The message of the condition `Valid`, if there is one.
pub async fn warning_of(resource: &Object) -> Result<Option<String>> {
    let conditions = resource.get().await?["status"]["conditions"].take();
    let valid = conditions.as_array().into_iter().flatten().find(|condition| condition["type"] == "Valid");
    Ok(valid.map(|condition| condition["message"].to_string()))
}
