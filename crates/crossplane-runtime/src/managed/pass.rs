//! The state of one pass, and its writes to the resource: metadata as it goes, events and status once at the end.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    ResourceContext,
    forecast::Findings,
    memory::{DeletionProgress, Memory},
    readiness,
    status::{self, Report},
};
use crate::{
    api::{
        Definition, Failure, HealthField, Key, Record, Result, annotations, clock,
        conditions::{Change, Condition, READY, SYNCED},
        digest, merge,
        policies::Policies,
        resource::{FINALIZER, Managed},
    },
    controller::{Engine, Event, Next, Secrets, Snapshot, kubernetes::Bare},
};

/// Changes of detail are gathered into one status write in this time.
const DETAIL_INTERVAL: Duration = Duration::from_secs(10);
/// A lasting warning is filed again before Kubernetes forgets it, which takes an hour.
const WARNING_INTERVAL: Duration = Duration::from_secs(30 * 60);

/// A step of a pass, by the event reason and the message prefix that Crossplane gives its failure.
#[derive(Clone, Copy)]
pub struct Stage(&'static str, &'static str);

impl Stage {
    pub const POLICIES: Self = Self("CannotUseInvalidManagementPolicy", "");
    pub const REVIEW: Self = Self("CannotUseInvalidManifest", "");
    pub const RESOLVE: Self = Self("CannotResolveResourceReferences", "cannot resolve references: ");
    pub const CONNECT: Self = Self("CannotConnectToProvider", "connect failed: ");
    pub const OBSERVE: Self = Self("CannotObserveExternalResource", "observe failed: ");
    pub const ADOPT: Self = Self("CannotAdoptExternalResource", "");
    pub const CREATE: Self = Self("CannotCreateExternalResource", "create failed: ");
    pub const UPDATE: Self = Self("CannotUpdateExternalResource", "update failed: ");
    pub const DELETE: Self = Self("CannotDeleteExternalResource", "delete failed: ");
    pub const PUBLISH: Self = Self("CannotPublishConnectionDetails", "");
    pub const SAVE: Self = Self("CannotUpdateManagedResource", "cannot update the resource: ");

    pub fn failed(self, failure: Failure) -> Halt {
        Halt { stage: self, failure, next: Next::Backoff }
    }

    /// A failure that trying again soon would not mend.
    pub fn stalled(self, message: String, next: Next) -> Halt {
        Halt { stage: self, failure: Failure::Reported(message), next }
    }
}

/// The early end of a pass.
pub struct Halt {
    stage: Stage,
    pub failure: Failure,
    next: Next,
}

impl Halt {
    pub const FRESH_LOOK: Next = Next::Wait(Duration::ZERO);

    /// Ends a pass from a snapshot that has more to do than to write the status.
    pub fn for_fresh_look() -> Self {
        Self { stage: Stage::OBSERVE, failure: Failure::Restart("a snapshot is not enough"), next: Self::FRESH_LOOK }
    }
}

pub trait During<T> {
    fn during(self, stage: Stage) -> Result<T, Halt>;
}

impl<T> During<T> for Result<T> {
    fn during(self, stage: Stage) -> Result<T, Halt> {
        self.map_err(|failure| stage.failed(failure))
    }
}

pub struct Pass<'a> {
    pub engine: &'a Arc<Engine>,
    pub key: &'a Key,
    pub definition: &'static Definition,
    /// The resource as of our last read or write.
    pub resource: Managed,
    pub secrets: Arc<Secrets>,
    pub memory: Memory,
    pub report: Report,
    pub events: Vec<Event>,
    /// A merge patch that goes out with the next `save`.
    edits: Value,
    /// Whether the external object was written, which others should hear of at once.
    pub wrote: bool,
    pub released: bool,
    /// What a plan will show, if this pass is for one.
    pub findings: Option<Box<Findings>>,
    /// The external object, if this pass is only for the status.
    pub snapshot: Option<Box<Snapshot>>,
}

impl<'a> Pass<'a> {
    pub fn new(engine: &'a Arc<Engine>, key: &'a Key, definition: &'static Definition, resource: Managed) -> Self {
        Self {
            secrets: Arc::new(Secrets::new(engine.clone(), key.clone())),
            memory: engine.index.memory(key),
            report: Report::default(),
            events: Vec::new(),
            edits: json!({}),
            wrote: false,
            released: false,
            snapshot: None,
            findings: engine.is_planning().then(Box::default),
            engine,
            key,
            definition,
            resource,
        }
    }

    pub fn context(&self, policies: Policies, resolved: Option<Value>) -> ResourceContext {
        ResourceContext {
            key: self.key.clone(),
            secrets: self.secrets.clone(),
            record: Record::read(self.engine.provider, self.key, &self.resource.metadata).unwrap_or_default(),
            has_sent_delete: false.into(),
            deleted_in: self.memory.whereabouts.clone().filter(|_| self.memory.deletion == DeletionProgress::Started),
            engine: self.engine.clone(),
            stored: self.resource.clone(),
            warnings: Default::default(),
            news: self.memory.news.clone().into(),
            policies,
            resolved,
        }
    }

    pub fn config(&self) -> Result<Key> {
        self.resource.spec.provider_config_ref.key(self.engine.provider, self.key)
    }

    pub fn poll_interval(&self) -> Duration {
        self.resource.poll_interval().unwrap_or(self.engine.settings.poll)
    }

    /// The pause before the next look at something that is awaited. Each is a second longer than the last.
    pub fn lengthen_wait(&mut self) -> Duration {
        self.memory.waits = self.memory.waits.saturating_add(1);
        Duration::from_secs(self.memory.waits.into()).min(self.poll_interval())
    }

    pub fn set_ready(&mut self, ready: bool, reason: &str, message: Option<&str>) {
        let condition = Condition::new(READY, ready, reason);
        self.report.conditions.retain(|earlier| earlier.r#type != READY);
        self.report.conditions.push(match message {
            Some(message) => condition.because(&self.secrets.redact(message)),
            None => condition,
        });
    }

    pub fn annotate(&mut self, name: &str, value: &str) {
        if self.resource.metadata.annotation(name) != Some(value) {
            merge(&mut self.edits, json!({"metadata": {"annotations": {name: value}}}));
        }
    }

    pub fn edit_parameters(&mut self, patch: Value) {
        if patch != json!({}) {
            merge(&mut self.edits, json!({"spec": {"forProvider": patch}}));
        }
    }

    /// Writes the record, the finalizer and all pending edits in one patch, if any of that is new.
    pub async fn save(&mut self, record: &Record) -> Result<(), Halt> {
        let text = serde_json::to_string(record).map_err(Failure::new).during(Stage::SAVE)?;
        self.annotate(self.engine.provider.record_annotation, &text);
        let mut patch = std::mem::replace(&mut self.edits, json!({}));
        if let Some(finalizer) = self.resource.metadata.finalizer_patch(FINALIZER, true) {
            merge(&mut patch, finalizer);
        }
        if patch == json!({}) {
            return Ok(());
        }
        if self.snapshot.is_some() {
            return Err(Halt::for_fresh_look());
        }
        merge(&mut patch, json!({"metadata": {"resourceVersion": self.resource.metadata.resource_version}}));
        match self.engine.kubernetes.patch(self.key, &patch).await.map_err(Failure::from) {
            Ok(resource) => self.resource = resource,
            Err(failure) => {
                if failure == Failure::Conflict && self.wrote {
                    self.save_outcome(record, &patch).await;
                }
                return Err(Stage::SAVE.failed(failure));
            }
        }
        self.engine.saw(self.key, &self.resource);
        Ok(())
    }

    /// What we did to the external object stays true whoever edited the resource meanwhile. What we meant to
    /// write to its spec and its external name may not, so the next pass works those out again.
    async fn save_outcome(&self, record: &Record, refused: &Value) {
        let before = Record::read(self.engine.provider, self.key, &self.resource.metadata).unwrap_or_default();
        let record = Record { exports: before.exports, external_name: before.external_name, ..record.clone() };
        let mut outcome = json!({self.engine.provider.record_annotation: serde_json::to_string(&record).ok()});
        for name in annotations::CREATE {
            if let Some(time) = refused.pointer("/metadata/annotations").and_then(|written| written.get(name)) {
                merge(&mut outcome, json!({name: time}));
            }
        }
        let patch = json!({"metadata": {"uid": self.resource.metadata.uid, "annotations": outcome}});
        if let Err(error) = self.engine.kubernetes.patch::<Bare>(self.key, &patch).await {
            tracing::debug!(resource = %self.key, %error, "cannot record the outcome; the next pass will find it");
        }
    }

    /// Drops our finalizer, which lets the resource go.
    pub async fn release(&mut self) -> Result<Next, Halt> {
        let metadata = &self.resource.metadata;
        if let Some(patch) = metadata.finalizer_patch(FINALIZER, false) {
            self.engine.kubernetes.patch::<Bare>(self.key, &patch).await.map_err(Failure::from).during(Stage::SAVE)?;
        }
        let waited = metadata.deletion_timestamp.map(|since| clock::now().duration_since(since));
        self.engine.metrics.deletion.observe(self.key.api, waited.unwrap_or_default().as_secs_f64());
        tracing::info!(resource = %self.key, "released");
        self.released = true;
        Ok(Next::Stop)
    }

    /// Ends the pass: files its events and writes its status. This is the only place that does either.
    pub async fn finish(mut self, outcome: Result<Next, Halt>, health: Option<&HealthField>) -> Next {
        let mut next = match outcome {
            Ok(next) => next,
            Err(halt) => self.note_halt(halt),
        };
        for event in std::mem::take(&mut self.events) {
            self.file(event).await;
        }
        if !self.released && self.report.conditions.iter().any(|condition| condition.r#type == SYNCED) {
            next = self.write_status(next, health).await;
        }
        self.engine.index.remember(self.key, &self.resource.metadata.uid, self.memory);
        next
    }

    pub fn succeed(&mut self, next: Next) -> Next {
        self.report.conditions.push(Condition::new(SYNCED, true, "ReconcileSuccess"));
        next
    }

    fn note_halt(&mut self, Halt { stage: Stage(reason, prefix), failure, next }: Halt) -> Next {
        self.report.digest = None;
        if failure.is_silent() {
            tracing::debug!(resource = %self.key, "starting again: {failure}");
        } else {
            let message = self.secrets.redact(&failure.to_string());
            let (cause, conditions) = (format!("{prefix}{message}"), &mut self.report.conditions);
            let ready = conditions.extract_if(.., |condition| condition.r#type == READY).last();
            conditions.extend(readiness::after_failure(&self.resource, ready, &cause));
            conditions.push(Condition::new(SYNCED, false, "ReconcileError").because(&cause));
            self.events.push(Event::warning(reason, message));
        }
        next
    }

    async fn file(&mut self, event: Event) {
        let digest = digest(&event);
        if self.memory.warned.is_some_and(|(last, at)| last == digest && at.elapsed() < WARNING_INTERVAL) {
            return;
        }
        self.memory.warned = event.warning.then(|| (digest, Instant::now()));
        event.record(&self.engine.kubernetes, self.key, &self.resource.metadata).await;
    }

    /// Asks for another pass, from the same snapshot if it is still held.
    fn retry_after(&mut self, delay: Duration) -> Next {
        self.snapshot.take().into_iter().for_each(|snapshot| self.engine.queue.return_snapshot(self.key, snapshot));
        Next::Wait(delay)
    }

    async fn write_status(&mut self, next: Next, health: Option<&HealthField>) -> Next {
        self.report.at_provider.iter_mut().for_each(|observed| self.secrets.redact_messages(observed));
        let (mut status, change) =
            status::next(&self.resource, std::mem::take(&mut self.report), self.definition.volatile);
        let gathering = self.memory.status_written.map(|at| DETAIL_INTERVAL.saturating_sub(at.elapsed()));
        match (change, gathering.filter(|left| !left.is_zero() && !self.wrote), next) {
            (Change::None, ..) | (Change::Detail, Some(_), Next::Backoff) => return next,
            (Change::Detail, Some(left), Next::Poll(_)) if self.snapshot.is_some() => {
                self.snapshot = self.snapshot.take().and_then(Snapshot::park);
                return self.retry_after(left);
            }
            (Change::Detail, Some(left), Next::Poll(due) | Next::Recheck(due)) => return Next::Recheck(left.min(due)),
            (Change::Detail, Some(left), Next::Wait(due)) => return Next::Wait(left.min(due)),
            _ => {}
        }
        let (kubernetes, version) = (&self.engine.kubernetes, &self.resource.metadata.resource_version);
        let mut written = kubernetes.replace_status(self.key, version, &status).await;
        if written.as_ref().is_err_and(|error| error.is_too_large()) {
            status::shorten(&mut status, self.resource.metadata.generation);
            written = kubernetes.replace_status(self.key, version, &status).await;
        }
        if written.as_ref().is_err_and(|error| error.is_too_large() || matches!(error.status_code(), Some(400 | 422))) {
            // An observation that Kubernetes will not store must not take the conditions with it.
            status.at_provider.clone_from(&self.resource.status.at_provider);
            written = kubernetes.replace_status(self.key, version, &status).await;
        }
        let is_busy = written.as_ref().is_err_and(|error| matches!(error.status_code(), None | Some(429 | 500..)));
        if self.snapshot.is_some() {
            self.engine.queue.note_service(!is_busy);
        }
        match written {
            Ok(version) => (self.memory.status_written, self.memory.status_version) = (Some(Instant::now()), version),
            Err(error) if matches!(error.status_code(), Some(404 | 409)) => return Next::Backoff,
            Err(error) if error.status_code() == Some(429) && self.snapshot.is_some() => {
                return self.retry_after(Duration::ZERO);
            }
            Err(error) => {
                tracing::warn!(resource = %self.key, %error, "cannot write the status");
                return Next::Backoff;
            }
        }
        for event in status::news(&self.resource.status, &status, health) {
            event.record(kubernetes, self.key, &self.resource.metadata).await;
        }
        next
    }
}
