//! The fixtures of three kinds under the scene's name, so that a test can tell the same story of all three.

use std::collections::BTreeMap;

use testbed::{
    fixtures::{Instance, TAMPERED},
    wire::v1alpha1::{self as wire, AppProjectSpec, ApplicationSpec},
};

use crate::support::*;

pub const FINALIZER: &str = "finalizer.managedresource.crossplane.io";

/// A kind whose sample has the scene's name and depends on no other. Its revision is 1 at first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sample {
    Cluster,
    Project,
    Application,
}

impl Sample {
    pub const ALL: [Self; 3] = [Self::Cluster, Self::Project, Self::Application];

    /// Its kind, and its object in whichever project.
    fn fixture(self, scene: &Scene, revision: u32) -> (Kind, Instance) {
        let (kind, place) = match self {
            Self::Cluster => (Kind::Cluster, "$server"),
            Self::Project => (Kind::Project, ""),
            Self::Application => (Kind::Application, ""),
        };
        (kind, scene.instance("$name", place, revision))
    }

    /// The fixture's `forProvider`, but a Cluster has no name and an Application deploys.
    pub fn parameters(self, scene: &Scene, revision: u32) -> Value {
        let (kind, it) = self.fixture(scene, revision);
        let deploying = json!({"project": "default", "syncPolicy": {"automated": {}}, "readiness": null});
        merged(kind.parameters(&it), if self == Self::Application { deploying } else { json!({"name": null}) })
    }

    /// Applies the sample after a merge patch of its `forProvider`.
    pub async fn apply(self, scene: &Scene, patch: Value) -> Result<Object> {
        self.apply_with(scene, json!({"spec": {"forProvider": patch}})).await
    }

    /// Applies the sample after a merge patch of its whole manifest.
    pub async fn apply_with(self, scene: &Scene, patch: Value) -> Result<Object> {
        let manifest = json!({"kind": format!("{self:?}"), "spec": {"forProvider": self.parameters(scene, 1)}});
        scene.apply_json(merged(manifest, patch)).await
    }

    /// The path of the revision, as events spell it.
    pub fn revision_path(self) -> &'static str {
        match self {
            Self::Cluster => "labels.revision",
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

    /// The revision in Argo CD, or `None` if the object is not there.
    pub async fn revision(self, scene: &Scene) -> Result<Option<u32>> {
        let (kind, it) = self.fixture(scene, 1);
        Ok(kind.stored(&it).await?.map(|stored| stored.revision))
    }

    pub async fn await_revision(self, scene: &Scene, revision: u32) -> Result<()> {
        becomes(&format!("the {self:?}'s revision"), Some(revision), || self.revision(scene)).await
    }

    pub async fn await_absence(self, scene: &Scene) -> Result<()> {
        becomes(&format!("the {self:?}'s revision"), None, || self.revision(scene)).await
    }

    pub async fn tamper(self, scene: &Scene) -> Result<()> {
        let (kind, it) = self.fixture(scene, TAMPERED);
        kind.tamper(&it).await
    }

    pub async fn remove_by_hand(self, scene: &Scene) -> Result<()> {
        let (kind, it) = self.fixture(scene, 1);
        kind.remove(&it).await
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
    each(objects(&applied), Object::ready).await?;
    Ok(applied)
}

/// A ready Project, and its ready Application in the namespace `apps-$name`.
pub async fn deploy_from_own_namespace(scene: &Scene) -> Result<(Object, Object)> {
    let namespace = scene.expand("apps-$name");
    scene.plane.create_namespace(&namespace).await?;
    let project = Sample::Project.apply(scene, permissive(scene)).await?;
    project.edit(json!({"sourceNamespaces": [namespace]})).await?;
    project.ready().await?;
    let application =
        Sample::Application.apply(scene, json!({"project": scene.name, "appNamespace": namespace})).await?;
    await_workload(scene, "first").await?;
    application.ready().await?;
    Ok((project, application))
}

/// Deletes all the resources at once, and waits until they have gone.
pub async fn remove_all(resources: &[(Sample, Object)]) -> Result<()> {
    each(objects(resources), Object::delete).await?;
    each(objects(resources), Object::gone).await
}

pub fn objects(samples: &[(Sample, Object)]) -> impl Iterator<Item = &Object> {
    samples.iter().map(|(_, resource)| resource)
}

/// Waits until the resources have gone, and their objects too.
pub async fn departed(scene: &Scene, samples: &[(Sample, Object)]) -> Result<()> {
    for (sample, resource) in samples {
        resource.gone().await?;
        sample.await_absence(scene).await?;
    }
    Ok(())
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
