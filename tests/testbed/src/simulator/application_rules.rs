//! What an Application's spec means, and whether its project permits it.

use tonic::Status;

use super::{
    NAMESPACE,
    matching::glob,
    project_rules::{permits_destination, permits_source},
    shape::Release,
    state::State,
    store::Object,
    views::{OrEmpty, text},
};
use crate::wire::v1alpha1::*;

/// Makes the deletion of an Application take its resources along.
pub const CASCADE: &str = "resources-finalizer.argocd.argoproj.io";
pub const REFRESH: &str = "argocd.argoproj.io/refresh";

pub fn is_cascade(finalizer: &str) -> bool {
    matches!(finalizer.strip_prefix(CASCADE), Some("" | "/foreground" | "/background"))
}

pub fn project_of(spec: &ApplicationSpec) -> &str {
    if spec.project().is_empty() { "default" } else { spec.project() }
}

/// The sources that are deployed: `sources`, else the hydrator's output, else `source`.
pub fn sources_of(spec: &ApplicationSpec) -> Vec<ApplicationSource> {
    match &spec.source_hydrator {
        _ if !spec.sources.is_empty() => spec.sources.clone(),
        Some(hydrator) => {
            let (dry, sync) = (hydrator.dry_source.or_empty(), hydrator.sync_source.or_empty());
            let url = if sync.repo_url().is_empty() { dry.repo_url() } else { sync.repo_url() };
            vec![ApplicationSource {
                repo_url: text(url),
                path: sync.path.clone(),
                target_revision: sync.target_branch.clone(),
                ..Default::default()
            }]
        }
        None => vec![spec.source.clone().unwrap_or_default()],
    }
}

/// Fills in the project and removes settings that say nothing.
pub fn normalize(spec: &mut ApplicationSpec) {
    spec.project = text(project_of(spec));
    spec.sync_policy.take_if(|policy| *policy == SyncPolicy::default());
    let Some(source) = spec.source.as_mut().filter(|_| spec.sources.is_empty()) else { return };
    source.helm.take_if(|helm| is_zero(helm));
    source.kustomize.take_if(|kustomize| {
        is_zero(&ApplicationSourceKustomize {
            force_common_labels: None,
            force_common_annotations: None,
            common_annotations_envsubst: None,
            label_without_selector: None,
            label_include_templates: None,
            ..kustomize.clone()
        })
    });
    source.directory.take_if(|directory| is_zero(directory));
}

/// Whether each field that the message holds is zero or empty: a key, then a zero byte.
fn is_zero(message: &impl prost::Message) -> bool {
    let bytes = message.encode_to_vec();
    let mut rest = bytes.as_slice();
    while prost::encoding::decode_key(&mut rest).is_ok() {
        if rest.split_off_first() != Some(&0) {
            return false;
        }
    }
    true
}

impl State {
    /// The Application's project, widened by the repositories and clusters that are scoped to it.
    pub fn project_for(&self, application: &Application) -> Result<AppProject, Status> {
        let (spec, namespace) = (application.spec.or_empty(), application.key().namespace);
        let admits = |project: &AppProject| {
            namespace == NAMESPACE
                || project.spec.or_empty().source_namespaces.iter().any(|pattern| glob(pattern, &namespace))
        };
        let Some(project) = self.project(project_of(spec)).filter(|project| admits(project)) else {
            return Err(Status::invalid_argument(format!(
                "app is not allowed in project {:?}, or the project does not exist",
                spec.project()
            )));
        };
        let mut widened = AppProject::clone(&project);
        let rules = widened.spec.get_or_insert_default();
        let repositories = self.repositories.iter().filter(|repository| repository.project() == project.name());
        rules.source_repos.extend(repositories.map(|repository| repository.repo().to_owned()));
        for cluster in self.clusters.iter().filter(|cluster| cluster.project() == project.name()) {
            let all = ["*".to_owned()];
            let namespaces = if cluster.namespaces.is_empty() { all.as_slice() } else { &cluster.namespaces };
            rules.destinations.extend(namespaces.iter().map(|namespace| ApplicationDestination {
                server: cluster.server.clone(),
                namespace: text(namespace),
                name: None,
            }));
        }
        Ok(widened)
    }

    /// Each way in which the spec is incomplete or oversteps the project.
    pub fn spec_errors(&self, spec: &ApplicationSpec, project: &AppProject) -> Vec<String> {
        let (name, mut errors) = (project.name(), Vec::new());
        for source in sources_of(spec) {
            if let Some(error) = incomplete(&source, !spec.sources.is_empty()) {
                return vec![error.into()];
            }
            if !permits_source(project.spec.or_empty(), source.repo_url()) {
                errors.push(format!("application repo {} is not permitted in project '{name}'", source.repo_url()));
            }
        }
        let destination = spec.destination.or_empty();
        match self.clusters.destination(destination) {
            Ok(cluster) if permits_destination(project, cluster, destination.namespace()) => {}
            Ok(cluster) => {
                let by_name = !destination.name().is_empty() && self.release >= Release(3, 0);
                errors.push(format!(
                    "application destination server '{}' and namespace '{}' \
                     do not match any of the allowed destinations in project '{name}'",
                    if by_name { cluster.name() } else { cluster.server() },
                    destination.namespace(),
                ));
            }
            Err(error) => errors.push(error),
        }
        errors
    }
}

fn incomplete(source: &ApplicationSource, is_one_of_several: bool) -> Option<&'static str> {
    let has_content = !source.path().is_empty() || !source.chart().is_empty();
    if is_one_of_several && (source.repo_url().is_empty() || !has_content && source.r#ref().is_empty()) {
        Some("spec.source.repoURL and either source.path, source.chart, or source.ref are required for source")
    } else if !is_one_of_several && (source.repo_url().is_empty() || !has_content) {
        Some("spec.source.repoURL and either spec.source.path or spec.source.chart are required")
    } else if !source.chart().is_empty() && source.target_revision().is_empty() {
        Some("spec.source.targetRevision is required if the manifest source is a helm chart")
    } else {
        None
    }
}
