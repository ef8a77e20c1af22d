//! `examples/tenants/protect-ownership.yaml` lets only the provider say who owns an object.

use std::{collections::BTreeSet, fs};

use testbed::{
    kubernetes::{Objects, parse_manifests, read_manifests},
    provider,
};

use super::{assert_refused, examples, kubectl};
use crate::support::*;

const RECORD: &str = "argocd.crossplane.io/applied";
const PENDING: &str = "crossplane.io/external-create-pending";
const SUCCEEDED: &str = "crossplane.io/external-create-succeeded";
const FAILED: &str = "crossplane.io/external-create-failed";
const FINALIZER: &str = "finalizer.managedresource.crossplane.io";
const REFUSAL: &str = "Only provider-argocd may";

/// Binds the policy to the scene's objects alone, and waits until it is in force.
pub async fn enforce(scene: &Scene) -> Result<()> {
    let text = fs::read_to_string(examples().join("tenants/protect-ownership.yaml"))?;
    for mut manifest in parse_manifests(&text.replace("provider-argocd-ownership", &scene.name))? {
        if manifest["kind"] == "ValidatingAdmissionPolicyBinding" {
            let ours = json!({"key": SCENE_LABEL, "operator": "In", "values": [scene.name, idle_shard(scene)]});
            manifest["spec"]["matchResources"] = json!({"objectSelector": {"matchExpressions": [ours]}});
        }
        scene.plane.objects().apply(&manifest).await?;
    }
    let forged = idle_project(scene, "probe", json!({"finalizers": [FINALIZER]}))?;
    eventually("the policy to be in force", || async {
        let outcome = kubectl(scene, &["create", "--dry-run=server"], &forged).await;
        ensure!(outcome.as_ref().is_err_and(|error| error.to_string().contains(REFUSAL)), "{outcome:?}");
        Ok(())
    })
    .await
}

/// No provider runs this shard.
fn idle_shard(scene: &Scene) -> String {
    scene.expand("$name-idle")
}

fn idle_project(scene: &Scene, name: &str, mut metadata: Value) -> Result<Value> {
    let name = format!("{}-{name}", scene.name);
    merge(&mut metadata, json!({"namespace": scene.name, "name": name, "labels": {SCENE_LABEL: idle_shard(scene)}}));
    let (api_version, spec) = (scene.scope.api_version("Project")?, json!({"forProvider": {}}));
    Ok(json!({"apiVersion": api_version, "kind": "Project", "metadata": metadata, "spec": spec}))
}

fn annotation(name: &str, value: impl Into<Value>) -> Value {
    json!({"metadata": {"annotations": {name: value.into()}}})
}

/// A ServiceAccount to which RBAC allows all that it allows the provider.
async fn account(scene: &Scene, namespace: &str, name: &str) -> Result<Objects> {
    scene.plane.create_namespace(namespace).await?;
    let objects = Objects::new(scene.plane.service_account(namespace, name).await?.client().await?);
    scene.plane.bind(namespace, name, "provider-argocd").await?;
    eventually("the role to be in force", || objects.list("v1", "ConfigMap", namespace, "")).await?;
    Ok(objects)
}

#[tokio::test]
async fn no_kind_in_either_scope_can_be_created_as_an_owner() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    enforce(&scene).await?;
    let mut tried = BTreeSet::new();
    for folder in ["cluster-scoped", "namespaced"] {
        let mut manifests = read_manifests(&examples().join(folder))?;
        manifests.retain(|manifest| manifest.pointer("/spec/forProvider").is_some());
        for mut manifest in manifests {
            let labels = json!({SCENE_LABEL: idle_shard(&scene)});
            manifest["metadata"] = json!({"namespace": scene.name, "name": scene.name, "labels": labels});
            let forgeries = [RECORD, PENDING, SUCCEEDED, FAILED].map(|name| annotation(name, "forged"));
            for forgery in forgeries.into_iter().chain([json!({"metadata": {"finalizers": [FINALIZER]}})]) {
                let mut forged = manifest.clone();
                merge(&mut forged, forgery);
                assert_refused(scene.plane.objects().apply(&forged).await, REFUSAL);
            }
            tried.insert((folder, manifest["kind"].to_string()));
        }
    }
    assert_eq!(tried.len(), 2 * Kind::ALL.len());
    Ok(())
}

both_scopes!(a_resource_lives_as_usual_but_its_record_cannot_be_touched);

async fn a_resource_lives_as_usual_but_its_record_cannot_be_touched(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    enforce(&scene).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: first}}}").await?;
    project.ready().await?;
    for name in [RECORD, PENDING, SUCCEEDED, FAILED] {
        assert_refused(project.patch(annotation(name, "forged")).await, &format!("the annotation {name}."));
    }
    for name in [RECORD, SUCCEEDED] {
        assert_refused(project.patch(annotation(name, Value::Null)).await, &format!("the annotation {name}."));
    }
    assert_refused(project.patch(json!({"metadata": {"annotations": null}})).await, REFUSAL);
    project.patch(annotation(PENDING, Value::Null)).await?;

    let stored = project.get().await?;
    let manifest = |description| {
        let metadata = json!({"namespace": scene.name, "name": scene.name, "labels": stored["metadata"]["labels"]});
        let config = &stored["spec"]["providerConfigRef"];
        let spec = json!({"providerConfigRef": config, "forProvider": {"description": description}});
        json!({"apiVersion": stored["apiVersion"], "kind": "Project", "metadata": metadata, "spec": spec})
    };
    let is_described = |text: &str| becomes("the description", Some(text.to_owned()), || scene.description_of("$name"));
    kubectl(&scene, &["apply"], &manifest("client-side")).await?;
    is_described("client-side").await?;
    scene.plane.objects().apply_as("apiextensions.crossplane.io/composed", &manifest("composed")).await?;
    is_described("composed").await?;
    assert_refused(kubectl(&scene, &["replace"], &manifest("replaced")).await, REFUSAL);

    project.remove().await?;
    assert_eq!(scene.description_of("$name").await?, None);
    Ok(())
}

#[tokio::test]
async fn only_the_provider_writes_a_record_and_only_a_restore_brings_one_along() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    enforce(&scene).await?;
    let owner = |name, record: &str| {
        idle_project(&scene, name, json!({"annotations": {RECORD: record}, "finalizers": [FINALIZER]}))
    };
    let revision = account(&scene, provider::NAMESPACE, "provider-argocd-0123456789ab").await?;
    revision.apply(&owner("revision", "first")?).await?;
    revision.apply(&owner("revision", "second")?).await?;
    for (namespace, name) in [(provider::NAMESPACE, "provider-argocd-other"), (&scene.name, "provider-argocd")] {
        assert_refused(account(&scene, namespace, name).await?.apply(&owner("namesake", "first")?).await, REFUSAL);
    }

    let velero = account(&scene, "velero", "velero").await?;
    velero.apply(&owner("restored", "first")?).await?;
    assert_refused(velero.apply(&owner("restored", "second")?).await, REFUSAL);
    let as_restorer = ["create", "--as=ada", "--as-group=system:masters", "--as-group=provider-argocd-restorers"];
    kubectl(&scene, &as_restorer, &owner("by-hand", "first")?).await?;

    let restored = scene.object("Project", "$name-restored").await?;
    restored.patch(json!({"metadata": {"finalizers": ["example.org/other", FINALIZER]}})).await?;
    restored.patch(json!({"metadata": {"finalizers": null}})).await?;
    assert_refused(restored.patch(json!({"metadata": {"finalizers": [FINALIZER]}})).await, "add the finalizer");
    restored.remove().await
}
