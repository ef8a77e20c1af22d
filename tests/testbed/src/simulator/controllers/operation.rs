//! Sync operations: when one starts by itself, and how it runs, is retried and ends.

use std::time::Duration;

use super::application::{Comparison, single_or_several};
use crate::{
    simulator::{
        Apply, ConfigMapId, Simulator,
        store::Object,
        views::{OrEmpty, text},
    },
    wire::{kubernetes::Time, v1alpha1::*},
};

/// What automated sync makes of a comparison.
pub enum Automation {
    Idle,
    Start(Box<Operation>),
    Refused(String),
}

pub fn operation_for(spec: &ApplicationSpec, revisions: Vec<String>, prune: bool, by: OperationInitiator) -> Operation {
    let (policy, (source, revision, revisions)) = (spec.sync_policy.or_empty(), single_or_several(spec, &revisions));
    let default_retry = || by.automated().then(|| RetryStrategy { limit: Some(5), ..Default::default() });
    Operation {
        sync: Some(SyncOperation {
            source,
            revision,
            revisions,
            sources: spec.sources.clone(),
            prune: Some(prune),
            sync_options: policy.sync_options.clone(),
            ..Default::default()
        }),
        retry: policy.retry.clone().or_else(default_retry),
        initiated_by: Some(by),
        info: Vec::new(),
    }
}

pub fn automation(application: &Application, comparison: &Comparison) -> Automation {
    let spec = application.spec.or_empty();
    let Some(policy) = spec.sync_policy.or_empty().automated.filter(|policy| policy.enabled != Some(false)) else {
        return Automation::Idle;
    };
    let resources = || comparison.resources.values();
    let only_prunes = resources().all(|resource| resource.is_synced() || resource.desired.is_none());
    if application.operation.is_some()
        || application.is_terminating()
        || comparison.sync_status() != "OutOfSync"
        || only_prunes && !policy.prune()
    {
        return Automation::Idle;
    }
    let by = OperationInitiator { username: None, automated: Some(true) };
    let operation = operation_for(spec, comparison.revisions.clone(), policy.prune(), by);
    let last = application.status.or_empty().operation_state.or_empty();
    let is_repeat = last.operation.as_ref().is_some_and(|last| pinned_sources(last) == pinned_sources(&operation));
    let revisions = comparison.revisions.join(" ");
    if is_repeat && last.phase() != "Succeeded" {
        Automation::Refused(format!("Failed last sync attempt to [{revisions}]: {}", last.message()))
    } else if is_repeat && !policy.self_heal() {
        Automation::Idle
    } else if !policy.allow_empty() && resources().all(|resource| resource.desired.is_none()) {
        Automation::Refused(format!("Skipping sync attempt to [{revisions}]: auto-sync will wipe out all resources"))
    } else {
        Automation::Start(Box::new(operation))
    }
}

/// The sources of an operation, each at the revision that it had when the operation was asked for.
fn pinned_sources(operation: &Operation) -> Vec<ApplicationSource> {
    let sync = operation.sync.or_empty();
    let only = sync.source.iter().zip(&sync.revision);
    only.chain(sync.sources.iter().zip(&sync.revisions))
        .map(|(source, revision)| ApplicationSource { target_revision: text(revision), ..source.clone() })
        .collect()
}

impl Simulator {
    /// Takes an operation one step further. Returns the time until the next step, if there is one.
    pub(super) async fn operate(&self, application: &Application, operation: &Operation) -> Option<Duration> {
        let before = &application.status.or_empty().operation_state;
        let (mut progress, now) = (before.or_empty().clone(), self.state().clock.time());
        let wait = progress.finished_at.map_or(0, |failed| failed.seconds() + backoff(&progress) - now.seconds());
        match progress.phase() {
            "Terminating" => finish(&mut progress, "Failed", "Operation terminated".into(), now),
            "Running" if wait > 0 => return Some(Duration::from_secs(wait.unsigned_abs())),
            "Running" => {
                let mut results = Vec::new();
                let outcome = self.attempt(application, operation, &mut results).await;
                conclude(&mut progress, operation, results, outcome, now);
            }
            _ => {
                progress = OperationState {
                    operation: Some(operation.clone()),
                    phase: text("Running"),
                    started_at: Some(now),
                    ..Default::default()
                };
            }
        }
        let goes_on = progress.phase() == "Running";
        self.state().applications.edit(&application.key(), |current| {
            let history_limit = current.spec.or_empty().revision_history_limit.unwrap_or(10);
            let status = current.status.get_or_insert_default();
            // A request to terminate that came meanwhile wins over another try.
            if current.operation.is_none() || goes_on && status.operation_state != *before {
                return;
            }
            let sync = operation.sync.or_empty();
            if progress.phase() == "Succeeded" && !sync.dry_run() && sync.resources.is_empty() {
                record(&mut status.history, &progress, operation, history_limit);
            }
            current.operation.take_if(|_| !goes_on);
            status.operation_state = Some(progress);
        });
        goes_on.then_some(Duration::ZERO)
    }

    /// Applies and prunes once. An error has the phase that it leads to, and its message.
    async fn attempt(
        &self,
        application: &Application,
        operation: &Operation,
        results: &mut Vec<ResourceResult>,
    ) -> Result<(), (&'static str, String)> {
        let cluster = self.state().target_of(application).map_err(|errors| ("Error", errors.join(";")))?;
        let comparison = self.compare(application, &pinned_sources(operation), &cluster).await;
        if let Some(cause) = comparison.error {
            return Err(("Error", format!("ComparisonError: {cause}")));
        }
        let sync = operation.sync.or_empty();
        let creates_namespace = sync.sync_options.iter().any(|option| option == "CreateNamespace=true");
        let mode = if creates_namespace { Apply::WithNamespace } else { Apply::Plain };
        let mode = if sync.dry_run() { Apply::DryRun } else { mode };
        let is_chosen = |id: &ConfigMapId| {
            let names = |it: &SyncOperationResource| {
                (it.group(), it.kind(), it.name()) == ("", "ConfigMap", &id.name)
                    && ["", &id.namespace].contains(&it.namespace())
            };
            sync.resources.is_empty() || sync.resources.iter().any(names)
        };
        let mut failures = Vec::new();
        for (id, resource) in comparison.resources.iter().filter(|(id, _)| is_chosen(id)) {
            let verb = if resource.live.is_some() { "configured" } else { "created" };
            let outcome = match &resource.desired {
                Some(desired) => (self.surroundings().apply(desired, mode).await)
                    .map(|()| ("Synced", format!("configmap/{} {verb}", id.name))),
                None if sync.prune() && sync.dry_run() => Ok(("Pruned", "pruned (dry run)".into())),
                None if sync.prune() => self.surroundings().remove(id).await.map(|()| ("Pruned", "pruned".into())),
                None => Ok(("PruneSkipped", "ignored (requires pruning)".into())),
            };
            failures.extend(outcome.clone().err());
            let (status, message) = outcome.unwrap_or_else(|cause| ("SyncFailed", cause));
            results.push(ResourceResult {
                version: text("v1"),
                kind: text("ConfigMap"),
                namespace: text(&id.namespace),
                name: text(&id.name),
                status: text(status),
                message: Some(message),
                sync_phase: text("Sync"),
                ..Default::default()
            });
        }
        if failures.is_empty() {
            return Ok(());
        }
        Err(("Failed", format!("one or more objects failed to apply, reason: {}", failures.join(","))))
    }
}

fn conclude(
    progress: &mut OperationState,
    operation: &Operation,
    resources: Vec<ResourceResult>,
    outcome: Result<(), (&str, String)>,
    now: Time,
) {
    let SyncOperation { source, sources, revision, revisions, .. } = operation.sync.or_empty().clone();
    progress.sync_result =
        Some(SyncOperationResult { resources, source, sources, revision, revisions, managed_namespace_metadata: None });
    let (limit, retries) = (operation.retry.or_empty().limit(), progress.retry_count());
    match outcome {
        Ok(()) => finish(progress, "Succeeded", "successfully synced (all tasks run)".into(), now),
        Err((_, cause)) if limit < 0 || retries < limit => {
            progress.retry_count = Some(retries + 1);
            let due = jiff::Timestamp::from_second(now.seconds() + backoff(progress)).unwrap_or_default();
            let message = format!("{cause}. Retrying attempt #{} at {}.", retries + 1, due.strftime("%-I:%M%p"));
            finish(progress, "Running", message, now);
        }
        Err((phase, cause)) => finish(progress, phase, cause, now),
    }
}

fn finish(progress: &mut OperationState, phase: &str, mut message: String, now: Time) {
    if matches!(phase, "Failed" | "Error") && progress.retry_count() > 0 {
        message += &format!(" (retried {} times).", progress.retry_count());
    }
    (progress.phase, progress.message, progress.finished_at) = (text(phase), Some(message), Some(now));
}

/// The seconds between the last failure and the next try.
fn backoff(progress: &OperationState) -> i64 {
    let retry = progress.operation.as_ref().and_then(|operation| operation.retry.clone());
    let backoff = retry.or_empty().backoff.or_empty();
    let seconds = |duration: &str| {
        let with_unit = || Some(Duration::from(duration.parse::<kube::core::Duration>().ok()?).as_secs() as i64);
        duration.parse().ok().or_else(with_unit)
    };
    let growth = backoff.factor.unwrap_or(2).saturating_pow((progress.retry_count() - 1).clamp(0, 64) as u32);
    let delay = seconds(backoff.duration()).unwrap_or(5).saturating_mul(growth);
    delay.min(seconds(backoff.max_duration()).unwrap_or(180)).max(1)
}

fn record(history: &mut Vec<RevisionHistory>, progress: &OperationState, operation: &Operation, limit: i64) {
    let SyncOperation { source, sources, revision, revisions, .. } = operation.sync.or_empty().clone();
    history.push(RevisionHistory {
        id: Some(history.last().map_or(0, |last| last.id() + 1)),
        deploy_started_at: progress.started_at,
        deployed_at: progress.finished_at,
        initiated_by: operation.initiated_by.clone(),
        source,
        sources,
        revision,
        revisions,
    });
    history.drain(..history.len().saturating_sub(limit.max(0) as usize));
}
