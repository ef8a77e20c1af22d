//! One plain resource of each kind, so that a test can tell the same story of all three.

use std::collections::BTreeMap;

use testbed::wire::{
    cluster::ClusterUpdateRequest,
    v1alpha1::{self as wire, AppProjectSpec, ApplicationSpec},
};

use crate::support::*;

pub const FINALIZER: &str = "finalizer.managedresource.crossplane.io";

/// A kind whose sample has the scene's name, depends on no other, and holds a note: a text that is free to change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sample {
    Cluster,
    Project,
    Application,
}

impl Sample {
    pub const ALL: [Self; 3] = [Self::Cluster, Self::Project, Self::Application];

    /// The `forProvider` of the sample, with the note `first`.
    pub fn parameters(self, scene: &Scene) -> Value {
        let mut parameters = match self {
            Self::Cluster => json!({"server": scene.cluster.url(), "config": credentials(scene, "$name-cluster")}),
            Self::Project => json!({}),
            Self::Application => json!({
                "project": "default",
                "source": {"repoURL": scene.git.url(), "path": "app"},
                "destination": {"server": IN_CLUSTER, "namespace": scene.name},
                "syncPolicy": {"automated": {}},
            }),
        };
        merge(&mut parameters, self.with_note("first"));
        parameters
    }

    /// Applies the sample after a merge patch of its `forProvider`.
    pub async fn apply(self, scene: &Scene, patch: Value) -> Result<Object> {
        self.apply_with(scene, json!({"spec": {"forProvider": patch}})).await
    }

    /// Applies the sample after a merge patch of its whole manifest.
    pub async fn apply_with(self, scene: &Scene, patch: Value) -> Result<Object> {
        let mut manifest = json!({"kind": format!("{self:?}"), "spec": {"forProvider": self.parameters(scene)}});
        merge(&mut manifest, patch);
        scene.apply_json(manifest).await
    }

    pub fn with_note(self, note: &str) -> Value {
        match self {
            Self::Cluster => json!({"labels": {"note": note}}),
            Self::Project => json!({"description": note}),
            Self::Application => json!({"info": [{"name": "note", "value": note}]}),
        }
    }

    /// The path of the note, as events spell it.
    pub fn note_path(self) -> &'static str {
        match self {
            Self::Cluster => "labels.note",
            Self::Project => "description",
            Self::Application => "info[0].value",
        }
    }

    /// The line of `policy.csv` that allows an action on the sample and nothing else.
    pub fn policy_line(self, scene: &Scene, action: &str) -> String {
        scene.expand(&match self {
            Self::Cluster => format!("p, $name, clusters, {action}, $server, allow"),
            Self::Project => format!("p, $name, projects, {action}, $name, allow"),
            Self::Application => format!("p, $name, applications, {action}, default/$name, allow"),
        })
    }

    /// The note in Argo CD, or `None` if the object is not there.
    pub async fn note(self, scene: &Scene) -> Result<Option<String>> {
        let (argocd, name) = (&scene.argocd, &scene.name);
        let note = match self {
            Self::Cluster => argocd.cluster(&scene.cluster.url()).await?.map(|mut it| it.labels.remove("note")),
            Self::Project => argocd.project(name).await?.map(|it| it.spec?.description),
            Self::Application => argocd.application(name).await?.map(|it| it.spec?.info.pop()?.value),
        };
        Ok(note.map(Option::unwrap_or_default))
    }

    pub async fn await_note(self, scene: &Scene, note: &str) -> Result<()> {
        becomes(&format!("the {self:?}'s note"), Some(note.to_owned()), || self.note(scene)).await
    }

    pub async fn await_absence(self, scene: &Scene) -> Result<()> {
        becomes(&format!("the {self:?}'s note"), None, || self.note(scene)).await
    }

    pub async fn set_note_by_hand(self, scene: &Scene, note: &str) -> Result<()> {
        let (argocd, name) = (&scene.argocd, &scene.name);
        match self {
            Self::Cluster => {
                edit_cluster(scene, "labels", |it| drop(it.labels.insert("note".into(), note.into()))).await
            }
            Self::Project => {
                argocd.edit_project(name, |it| it.spec.as_mut().unwrap().description = Some(note.into())).await
            }
            Self::Application => {
                argocd.edit_application(name, |it| it.spec.as_mut().unwrap().info[0].value = Some(note.into())).await
            }
        }
    }

    pub async fn remove_by_hand(self, scene: &Scene) -> Result<()> {
        match self {
            Self::Cluster => scene.argocd.delete_cluster(&scene.cluster.url()).await,
            Self::Project => scene.argocd.delete_project(&scene.name).await,
            Self::Application => scene.argocd.delete_application(&scene.name).await,
        }
    }
}

/// Applies the three samples after a merge patch of each manifest.
pub async fn apply_samples(scene: &Scene, patch: Value) -> Result<Vec<(Sample, Object)>> {
    let mut applied = Vec::new();
    for sample in Sample::ALL {
        applied.push((sample, sample.apply_with(scene, patch.clone()).await?));
    }
    Ok(applied)
}

/// Applies the three samples, and waits until they are Ready and the workload is deployed.
pub async fn ready_samples(scene: &Scene) -> Result<Vec<(Sample, Object)>> {
    let applied = apply_samples(scene, json!({})).await?;
    await_workload(scene, "first").await?;
    for (_, resource) in &applied {
        resource.ready().await?;
    }
    Ok(applied)
}

/// A ready Project, and its ready Application in the namespace `apps-$name`.
pub async fn deploy_from_own_namespace(scene: &Scene) -> Result<(Object, Object)> {
    let namespace = scene.expand("apps-$name");
    scene.plane.create_namespace(&namespace).await?;
    let project = Sample::Project.apply(scene, permissive(scene)).await?;
    edit(&project, json!({"sourceNamespaces": [namespace]})).await?;
    project.ready().await?;
    let application =
        Sample::Application.apply(scene, json!({"project": scene.name, "appNamespace": namespace})).await?;
    await_workload(scene, "first").await?;
    application.ready().await?;
    Ok((project, application))
}

/// Deletes all the resources at once, and waits until they have gone.
pub async fn remove_all(resources: &[(Sample, Object)]) -> Result<()> {
    for (_, resource) in resources {
        resource.delete().await?;
    }
    for (_, resource) in resources {
        resource.gone().await?;
    }
    Ok(())
}

/// A Cluster's `config`, from a Secret that the scene made for a cluster.
pub fn credentials(scene: &Scene, secret: &str) -> Value {
    json!({
        "bearerTokenSecretRef": scene.secret_ref(secret, "token"),
        "tlsClientConfig": {"caDataSecretRef": scene.secret_ref(secret, "ca.crt")},
    })
}

/// Sends a merge patch of `forProvider`.
pub async fn edit(resource: &Object, patch: Value) -> Result<()> {
    resource.patch(json!({"spec": {"forProvider": patch}})).await
}

pub async fn annotate(resource: &Object, name: &str, value: impl Into<Value>) -> Result<()> {
    resource.patch(json!({"metadata": {"annotations": {name: value.into()}}})).await
}

pub async fn warnings(resource: &Object) -> Result<Vec<String>> {
    Ok(resource.events().await?.into_iter().filter(|event| event.warning).map(|event| event.message).collect())
}

pub async fn await_workload(scene: &Scene, value: &str) -> Result<()> {
    scene.workload().await?.until(value, |it| it["data"]["value"] == value).await.map(drop)
}

pub async fn live_cluster(scene: &Scene) -> Result<wire::Cluster> {
    scene.argocd.cluster(&scene.cluster.url()).await?.context("Argo CD has no such cluster")
}

pub async fn live_application(scene: &Scene, name: &str) -> Result<wire::Application> {
    scene.argocd.application(&scene.expand(name)).await?.context("Argo CD has no such Application")
}

pub async fn application_spec(scene: &Scene, name: &str) -> Result<ApplicationSpec> {
    live_application(scene, name).await?.spec.context("it has no spec")
}

pub async fn live_project(scene: &Scene, name: &str) -> Result<wire::AppProject> {
    scene.argocd.project(&scene.expand(name)).await?.context("Argo CD has no such project")
}

pub async fn project_spec(scene: &Scene, name: &str) -> Result<AppProjectSpec> {
    live_project(scene, name).await?.spec.context("it has no spec")
}

/// Changes one field of the scene's cluster by hand.
pub async fn edit_cluster(scene: &Scene, field: &str, change: impl FnOnce(&mut wire::Cluster)) -> Result<()> {
    let mut cluster = live_cluster(scene).await?;
    change(&mut cluster);
    let request = ClusterUpdateRequest { cluster: Some(cluster), updated_fields: vec![field.into()], id: None };
    scene.argocd.admin().clusters().update(request).await?;
    Ok(())
}

/// The `forProvider` of a Project that allows the sample Application.
pub fn permissive(scene: &Scene) -> Value {
    json!({"sourceRepos": [scene.git.url()], "destinations": [{"server": "*", "namespace": "*"}]})
}

pub fn pairs<const N: usize>(entries: [(&str, &str); N]) -> BTreeMap<String, String> {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

pub fn text(value: &str) -> Option<String> {
    Some(value.to_owned())
}
