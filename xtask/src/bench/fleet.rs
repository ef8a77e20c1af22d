//! The benchmark's Applications: their manifests, and the status that a controller would give them.

use anyhow::Result;
use argocd_client::mirror::Shape;
use serde_json::{Value, json};
use testbed::{
    argocd::ArgoCd,
    simulator::Simulator,
    wire::v1alpha1::{Application, ApplicationStatus},
};

pub const API_VERSION: &str = "applications.argocd.crossplane.io/v1alpha1";

/// The folder of the repository that every Application deploys.
pub const FOLDER: &str = "app";

const HAND_EDIT: &str = "edited-by-hand";
const RESOURCES: usize = 50;
const PAST_SYNCS: usize = 10;
const KINDS: [(&str, &str); 5] = [
    ("apps", "Deployment"),
    ("", "Service"),
    ("", "ConfigMap"),
    ("", "ServiceAccount"),
    ("networking.k8s.io", "Ingress"),
];

/// Applications numbered from 0, which deploy one commit. They use only fields on which the Go provider settles.
pub struct Fleet {
    pub url: String,
    pub commit: String,
}

pub fn name(number: usize) -> String {
    format!("service-{number:05}")
}

impl Fleet {
    /// The managed resource.
    pub fn manifest(&self, number: usize) -> Value {
        let mut parameters = self.spec(number);
        // No controller runs that could finish a cascade.
        parameters["deleteCascade"] = false.into();
        json!({
            "apiVersion": API_VERSION,
            "kind": "Application",
            "metadata": {"name": name(number)},
            "spec": {"forProvider": parameters},
        })
    }

    /// The Application that a provider makes of the manifest.
    pub fn application(&self, number: usize) -> Result<Application> {
        let metadata = json!({"name": name(number), "namespace": ArgoCd::NAMESPACE});
        let application = json!({"metadata": metadata, "spec": self.spec(number)});
        Ok(Shape::named("v1alpha1.Application").from_json(&application)?.transcode_to()?)
    }

    /// Puts the first `size` Applications into the simulator, each with its status.
    pub fn seed(&self, simulator: &Simulator, size: usize) -> Result<()> {
        for number in 0..size {
            simulator.seed_application(Application { status: Some(self.status(number)?), ..self.application(number)? });
        }
        Ok(())
    }

    /// Healthy and in sync, with a full history. Its resources are listed twice: as compared, and as last synced.
    pub fn status(&self, number: usize) -> Result<ApplicationStatus> {
        let (spec, name, revision) = (self.spec(number), name(number), &self.commit);
        let (source, time) = (&spec["source"], "2026-01-01T00:00:00Z");
        let resources = |details: &dyn Fn(&str) -> Value| {
            let each = KINDS.iter().cycle().take(RESOURCES).enumerate().map(|(index, (group, kind))| {
                let part = format!("{name}-component-{}", index / KINDS.len());
                let identity = json!({"group": group, "version": "v1", "kind": kind, "namespace": name, "name": part});
                crossplane_runtime::api::crd::with(identity, details(&format!("{}/{part}", kind.to_lowercase())))
            });
            Vec::from_iter(each)
        };
        let compared = resources(&|_| json!({"status": "Synced", "health": {"status": "Healthy"}}));
        let synced = resources(
            &|object| json!({"status": "Synced", "message": format!("{object} configured"), "hookPhase": "Running", "syncPhase": "Sync"}),
        );
        let history = (0..PAST_SYNCS).map(
            |id| json!({"id": id, "revision": revision, "source": source, "deployStartedAt": time, "deployedAt": time}),
        );
        let status = json!({
            "resources": compared,
            "health": {"status": "Healthy", "lastTransitionTime": time},
            "sync": {
                "status": "Synced",
                "revision": revision,
                "comparedTo": {"source": source, "destination": spec["destination"]},
            },
            "operationState": {
                "operation": {"sync": {"revision": revision, "prune": true}, "initiatedBy": {"automated": true}},
                "phase": "Succeeded",
                "message": "successfully synced (all tasks run)",
                "syncResult": {"resources": synced, "revision": revision, "source": source},
                "startedAt": time,
                "finishedAt": time,
            },
            "history": Vec::from_iter(history),
            "summary": {"images": [format!("registry.example.com/{name}:1.4.2")]},
            "reconciledAt": time,
            "sourceType": "Directory",
            "controllerNamespace": ArgoCd::NAMESPACE,
        });
        Ok(Shape::named("v1alpha1.ApplicationStatus").from_json(&status)?.transcode_to()?)
    }

    /// Healthy and in sync, with three resources and no history.
    pub fn small_status(&self, number: usize) -> Result<ApplicationStatus> {
        let mut status = ApplicationStatus { history: Vec::new(), operation_state: None, ..self.status(number)? };
        status.resources.truncate(3);
        Ok(status)
    }

    fn spec(&self, number: usize) -> Value {
        json!({
            "project": "default",
            "source": {"repoURL": self.url, "path": FOLDER, "targetRevision": self.commit},
            "destination": {"server": "https://kubernetes.default.svc", "namespace": name(number)},
            "syncPolicy": {"automated": {"prune": true, "selfHeal": true}},
        })
    }
}

/// A merge patch with which a user changes the manifest.
pub fn release(release: usize) -> Value {
    json!({"spec": {"forProvider": {"info": [{"name": "release", "value": release.to_string()}]}}})
}

pub fn has_release(application: &Application, release: usize) -> bool {
    application.spec.iter().flat_map(|spec| &spec.info).any(|info| info.value() == release.to_string())
}

pub fn set_health(application: &mut Application, health: &str) {
    application.status.get_or_insert_default().health.get_or_insert_default().status = Some(health.into());
}

pub fn edit_by_hand(application: &mut Application) {
    application.spec.get_or_insert_default().destination.get_or_insert_default().namespace = Some(HAND_EDIT.into());
}

pub fn is_edited_by_hand(application: &Application) -> bool {
    application.spec.iter().flat_map(|spec| &spec.destination).any(|it| it.namespace() == HAND_EDIT)
}

pub fn name_of(application: &Application) -> &str {
    application.metadata.as_ref().map_or("", |metadata| metadata.name())
}
