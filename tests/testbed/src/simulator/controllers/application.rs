//! The application controller: it compares, syncs and deletes.

use std::{collections::BTreeMap, time::Duration};

use k8s_openapi::api::core::v1::ConfigMap;

use super::{
    health,
    operation::{Automation, automation},
    values,
};
use crate::{
    simulator::{
        Apply, ConfigMapId, NAMESPACE, Role, Simulator,
        application_rules::{REFRESH, is_cascade, normalize, project_of, sources_of},
        shape::Release,
        state::State,
        store::{Key, Object},
        views::{OrEmpty, text},
    },
    wire::{kubernetes::Time, v1alpha1::*},
};

const TRACKING: &str = "argocd.argoproj.io/tracking-id";
/// How long a cascading deletion takes at least, so that clients meet a terminating Application.
const LINGER: Duration = Duration::from_millis(300);

/// What the sources ask for, beside what the cluster holds.
#[derive(Default)]
pub struct Comparison {
    pub revisions: Vec<String>,
    pub resources: BTreeMap<ConfigMapId, Resource>,
    pub error: Option<String>,
}

#[derive(Default)]
pub struct Resource {
    pub desired: Option<ConfigMap>,
    pub live: Option<ConfigMap>,
}

impl Resource {
    pub fn is_synced(&self) -> bool {
        let within = |part: &Option<BTreeMap<String, String>>, whole: &Option<BTreeMap<String, String>>| {
            part.iter().flatten().all(|(key, value)| whole.as_ref().and_then(|whole| whole.get(key)) == Some(value))
        };
        self.desired.as_ref().zip(self.live.as_ref()).is_some_and(|(desired, live)| {
            within(&desired.data, &live.data)
                && within(&desired.metadata.labels, &live.metadata.labels)
                && within(&desired.metadata.annotations, &live.metadata.annotations)
        })
    }
}

impl Comparison {
    pub fn sync_status(&self) -> &'static str {
        self.status_of(self.resources.values().all(Resource::is_synced))
    }

    fn status_of(&self, is_synced: bool) -> &'static str {
        match self.error {
            Some(_) => "Unknown",
            None if is_synced => "Synced",
            None => "OutOfSync",
        }
    }
}

impl Simulator {
    /// Returns how soon the Application needs another look, if that is before the next resync.
    pub(super) async fn reconcile_application(&self, key: &Key) -> Option<Duration> {
        if !self.state().is_running(Role::Controller) {
            return None;
        }
        let application = self.state().applications.get(key)?;
        let retry = match &application.operation {
            Some(operation) => self.operate(&application, operation).await,
            None if application.is_terminating() => {
                self.finalize(&application).await;
                None
            }
            None => None,
        };
        let application = self.state().applications.get(key)?;
        let target = self.state().target_of(&application);
        let outcome = match target {
            Ok(cluster) => Ok(self.compare(&application, &sources_of(application.spec.or_empty()), &cluster).await),
            Err(errors) => Err(errors),
        };
        let is_busy = self.state().report(&application, outcome)?;
        retry.or(is_busy.then_some(Duration::ZERO))
    }

    pub(super) async fn compare(
        &self,
        application: &Application,
        sources: &[ApplicationSource],
        cluster: &Cluster,
    ) -> Comparison {
        let (spec, mut comparison) = (application.spec.or_empty(), Comparison::default());
        let mut errors = Vec::new();
        for (number, source) in (1..).zip(sources) {
            match self.render(source, project_of(spec)).await {
                Ok(rendered) => {
                    comparison.revisions.push(rendered.revision);
                    for manifest in rendered.manifests.iter() {
                        let (id, desired) = tracked(application, manifest.clone());
                        comparison.resources.insert(id, Resource { desired: Some(desired), live: None });
                    }
                }
                Err(cause) => errors.push(format!(
                    "Failed to load target state: failed to generate manifest for source {number} of {}: {cause}",
                    sources.len()
                )),
            }
        }
        match self.load_live(application, cluster, &mut comparison).await {
            Ok(()) => errors.extend(self.diff_on_server(application, &comparison).await.err()),
            Err(cause) => errors.push(format!("Failed to load live state: {cause}")),
        }
        Comparison { error: errors.into_iter().next(), ..comparison }
    }

    /// Reads what is desired, and what an earlier pass saw and the Application still tracks.
    async fn load_live(
        &self,
        application: &Application,
        cluster: &Cluster,
        comparison: &mut Comparison,
    ) -> Result<(), String> {
        for seen in &application.status.or_empty().resources {
            comparison.resources.entry(ConfigMapId::new(seen.namespace(), seen.name())).or_default();
        }
        let will_write = application.is_terminating() || application.operation.is_some();
        self.connect(cluster, will_write).await.map_err(|cause| {
            format!("failed to get cluster info for {:?}: error synchronizing cache state : {cause}", cluster.server())
        })?;
        for (id, resource) in &mut comparison.resources {
            let is_ours = |live: &ConfigMap| {
                live.metadata.annotations.as_ref().and_then(|all| all.get(TRACKING))
                    == Some(&tracking_id(application, id))
            };
            resource.live =
                self.surroundings().read(id).await?.filter(|live| resource.desired.is_some() || is_ours(live));
        }
        comparison.resources.retain(|_, resource| resource.desired.is_some() || resource.live.is_some());
        Ok(())
    }

    async fn diff_on_server(&self, application: &Application, comparison: &Comparison) -> Result<(), String> {
        let options = application.meta().annotations.get("argocd.argoproj.io/compare-options");
        if !options.is_some_and(|options| options.contains("ServerSideDiff=true")) {
            return Ok(());
        }
        for (id, resource) in comparison.resources.iter().filter(|(_, resource)| !resource.is_synced()) {
            let (Some(desired), Some(_)) = (&resource.desired, &resource.live) else { continue };
            self.surroundings().apply(desired, Apply::DryRun).await.map_err(|cause| {
                format!(
                    "Failed to compare desired state to live state: failed to calculate diff: \
                     error calculating server side diff: serverSideDiff error: \
                     error running server side apply in dryrun mode for resource ConfigMap/{}: {cause}",
                    id.name
                )
            })?;
        }
        Ok(())
    }

    /// Checks that the cluster answers: before every write, and otherwise once a second while it does.
    async fn connect(&self, cluster: &Cluster, will_write: bool) -> Result<(), String> {
        let (now, needs_survey) = {
            let state = self.state();
            (state.clock.time(), state.clusters.needs_survey)
        };
        let last = cluster.info.as_ref().and_then(|info| info.connection_state.as_ref());
        let is_fresh = last.is_some_and(|last| last.status() == "Successful" && last.attempted_at == Some(now));
        if is_fresh && !will_write && !needs_survey {
            return Ok(());
        }
        let mut outcome =
            self.surroundings().cluster_version(cluster).await.map_err(|error| error.message().to_owned());
        if needs_survey {
            let survey = self.surroundings().survey().await;
            self.state().clusters.needs_survey = survey.is_err();
            outcome = survey.and(outcome);
        }
        self.state().clusters.observe(cluster.server(), outcome.as_deref().map_err(String::as_str), now);
        outcome.map(drop)
    }

    async fn finalize(&self, application: &Application) {
        let cascades = |application: &Application| application.meta().finalizers.iter().any(|name| is_cascade(name));
        if !cascades(application) {
            return;
        }
        tokio::time::sleep(LINGER).await;
        let current = self.state().applications.get(&application.key());
        let Some(application) = current.filter(|current| current.is_terminating() && cascades(current)) else { return };
        let outcome = self.delete_resources(&application).await;
        let mut state = self.state();
        let now = state.clock.time();
        state.applications.edit(&application.key(), |application| match outcome {
            Ok(()) => application.meta_mut().finalizers.retain(|finalizer| !is_cascade(finalizer)),
            Err(cause) => set_conditions(application.status.get_or_insert_default(), "DeletionError", [cause], now),
        });
        state.wake_owner_of_deleted(&application);
    }

    async fn delete_resources(&self, application: &Application) -> Result<(), String> {
        let cluster = {
            let state = self.state();
            state.project_for(application).map_err(|error| error.message().to_owned())?;
            state.clusters.destination(application.spec.or_empty().destination.or_empty()).ok().cloned()
        };
        // What runs on a cluster that is no longer registered is left behind.
        let Some(cluster) = cluster else { return Ok(()) };
        let mut deployed = Comparison::default();
        self.load_live(application, &cluster, &mut deployed).await?;
        for id in deployed.resources.keys() {
            self.surroundings().remove(id).await?;
        }
        Ok(())
    }
}

impl State {
    /// The cluster that an Application deploys to, or what is wrong with its spec.
    pub(super) fn target_of(&self, application: &Application) -> Result<Cluster, Vec<String>> {
        let spec = application.spec.or_empty();
        let errors = match self.project_for(application) {
            Ok(project) => self.spec_errors(spec, &project),
            Err(_) => vec![format!("Application referencing project {} which does not exist", project_of(spec))],
        };
        self.clusters.destination(spec.destination.or_empty()).ok().filter(|_| errors.is_empty()).cloned().ok_or(errors)
    }

    fn wake_owner_of_deleted(&mut self, application: &Application) {
        if self.applications.get(&application.key()).is_none() {
            self.wake_for(application);
        }
    }

    /// Writes the status for a comparison of `compared`. Returns whether that started a sync.
    fn report(&mut self, compared: &Application, outcome: Result<Comparison, Vec<String>>) -> Option<bool> {
        let (now, release, mut started) = (self.clock.time(), self.release, false);
        self.applications.edit(&compared.key(), |application| {
            if application.meta().uid != compared.meta().uid {
                return;
            }
            let automation = match &outcome {
                Ok(comparison) if application.spec == compared.spec => automation(application, comparison),
                _ => Automation::Idle,
            };
            application.meta_mut().annotations.remove(REFRESH);
            normalize(application.spec.get_or_insert_default());
            let status = application.status.get_or_insert_default();
            set_conditions(status, "InvalidSpecError", outcome.as_ref().err().cloned().unwrap_or_default(), now);
            let Ok(comparison) = outcome else {
                status.sync.get_or_insert_default().status = text("Unknown");
                return set_health(status, "Unknown", now);
            };
            describe(status, compared.spec.or_empty(), &comparison, release, now);
            let mut refusal = None;
            match automation {
                Automation::Idle => {}
                Automation::Refused(cause) => refusal = Some(cause),
                Automation::Start(operation) => {
                    (application.operation, status.operation_state, started) = (Some(*operation), None, true);
                }
            }
            set_conditions(status, "SyncError", refusal, now);
        })?;
        Some(started)
    }
}

fn describe(
    status: &mut ApplicationStatus,
    spec: &ApplicationSpec,
    comparison: &Comparison,
    release: Release,
    now: Time,
) {
    let (source, revision, revisions) = single_or_several(spec, &comparison.revisions);
    let compared_to = ComparedTo {
        source: source.map(values::reported),
        sources: spec.sources.iter().cloned().map(values::reported).collect(),
        destination: spec.destination.clone(),
        ignore_differences: spec.ignore_differences.clone(),
    };
    status.sync = Some(SyncStatus {
        status: text(comparison.sync_status()),
        compared_to: Some(compared_to),
        revision,
        revisions,
    });
    status.resources = (comparison.resources.iter())
        .map(|(id, resource)| ResourceStatus {
            version: text("v1"),
            kind: text("ConfigMap"),
            namespace: text(&id.namespace),
            name: text(&id.name),
            status: text(comparison.status_of(resource.is_synced())),
            health: health::of_resource(resource.live.as_ref()),
            requires_pruning: Some(resource.desired.is_none()),
            ..Default::default()
        })
        .collect();
    let resources = &comparison.resources;
    let is_missing =
        release >= Release(3, 0) && !resources.is_empty() && resources.values().all(|resource| resource.live.is_none());
    let live = resources.values().filter_map(|resource| resource.live.as_ref());
    set_health(status, if is_missing { "Missing" } else { health::worst(live) }, now);
    set_conditions(status, "ComparisonError", comparison.error.clone(), now);
    status.reconciled_at = Some(now);
    status.controller_namespace = text(NAMESPACE);
    status.resource_health_source = text(if release >= Release(3, 0) { "appTree" } else { "" });
    status.source_types = spec.sources.iter().map(|source| source_type(source).into()).collect();
    status.source_type = spec.source.as_ref().filter(|_| spec.sources.is_empty()).map(|only| source_type(only).into());
}

/// Argo CD has `source` and `revision` for an Application with one source, and lists for one with `sources`.
pub(super) fn single_or_several(
    spec: &ApplicationSpec,
    revisions: &[String],
) -> (Option<ApplicationSource>, Option<String>, Vec<String>) {
    if spec.sources.is_empty() {
        (sources_of(spec).pop(), revisions.first().cloned(), Vec::new())
    } else {
        (None, None, revisions.to_vec())
    }
}

fn source_type(source: &ApplicationSource) -> &'static str {
    match source {
        _ if source.helm.is_some() || !source.chart().is_empty() => "Helm",
        _ if source.kustomize.is_some() => "Kustomize",
        _ if source.plugin.is_some() => "Plugin",
        _ => "Directory",
    }
}

fn set_health(status: &mut ApplicationStatus, value: &str, now: Time) {
    if status.health.as_ref().is_none_or(|health| health.status() != value) {
        status.health = Some(AppHealthStatus { status: text(value), message: None, last_transition_time: Some(now) });
    }
}

/// Makes `messages` the conditions of one type. Those that were there already keep their time.
fn set_conditions(status: &mut ApplicationStatus, kind: &str, messages: impl IntoIterator<Item = String>, now: Time) {
    let former: Vec<_> = status.conditions.extract_if(.., |condition| condition.r#type() == kind).collect();
    for message in messages {
        let since = former.iter().find(|same| same.message() == message).and_then(|same| same.last_transition_time);
        status.conditions.push(ApplicationCondition {
            r#type: text(kind),
            message: Some(message),
            last_transition_time: since.or(Some(now)),
        });
    }
    status.conditions.sort_by(|one, other| one.r#type.cmp(&other.r#type));
}

/// The manifest as the Application deploys it: in its namespace, and marked as its own.
fn tracked(application: &Application, mut manifest: ConfigMap) -> (ConfigMapId, ConfigMap) {
    let destination = application.spec.or_empty().destination.or_empty();
    manifest.metadata.namespace.get_or_insert_with(|| destination.namespace().into());
    let id = ConfigMapId::of(&manifest);
    manifest.metadata.annotations.get_or_insert_default().insert(TRACKING.into(), tracking_id(application, &id));
    (id, manifest)
}

fn tracking_id(application: &Application, id: &ConfigMapId) -> String {
    let Key { name, namespace } = application.key();
    let instance = if namespace == NAMESPACE { name } else { format!("{namespace}_{name}") };
    format!("{instance}:/ConfigMap:{}/{}", id.namespace, id.name)
}
