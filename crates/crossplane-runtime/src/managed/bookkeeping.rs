//! What is recorded and reported around a create or an update, which is the same for every kind.

use std::{collections::BTreeSet, time::Duration};

use serde_json::json;
use tokio::time::Instant;

use super::{
    Assessment, Hold, Intent, ResourceContext,
    changelog::{self, Operation},
    connection_secret,
    memory::DesiredState,
    pass::{During, Halt, Pass, Stage},
    readiness::{self, CREATING, NOT_APPLIED},
};
use crate::{
    api::{
        Creating, Failure, Grounds, Record, Result, annotations, clock,
        conditions::{Condition, DEPENDENCIES_READY, EXPIRING, UP_TO_DATE},
    },
    controller::{Event, Next, Priority, resume},
};

pub struct Bookkeeping<'a, 'p> {
    pub pass: &'a mut Pass<'p>,
    pub resource: &'a ResourceContext,
    pub intent: Intent,
    pub desired: DesiredState,
    pub links: BTreeSet<String>,
    pub record: Record,
    /// Events about objects that the resource has left or taken, due once the record says so.
    pub news: Vec<Event>,
}

impl Bookkeeping<'_, '_> {
    async fn save(&mut self) -> Result<(), Halt> {
        self.pass.save(&self.record).await?;
        self.pass.events.append(&mut self.news);
        Ok(())
    }

    /// Readies the connection Secret first, since a detail that cannot be published may be lost for good.
    async fn before_write(&mut self) -> Result<(), Halt> {
        self.resource.stop_if_moved().during(Stage::OBSERVE)?;
        self.record.declared.extend(self.intent.declared.iter().cloned());
        self.record.links.extend(self.links.iter().cloned());
        connection_secret::publish(self.resource, &Default::default()).await.during(Stage::PUBLISH)?;
        self.save().await
    }

    pub async fn before_create(&mut self, proven_absent: bool, place: Option<String>) -> Result<(), Halt> {
        self.pass.set_ready(false, CREATING, None);
        self.pass.report.dropped.push(DEPENDENCIES_READY);
        self.record.owns_hidden |= proven_absent;
        self.record.open_create(place, proven_absent);
        self.pass.annotate(annotations::CREATE_PENDING, &clock::now_rfc3339());
        self.before_write().await
    }

    pub fn note_refusal(&mut self, refusal: &Failure, earlier: Option<Creating>, proven_absent: bool) {
        self.record.close_create(earlier, proven_absent);
        // If the object turns up now, someone else made it.
        self.record.owns_hidden &= !proven_absent;
        if refusal.is_silent() {
            self.record.grounds.get_or_insert(Grounds::Found);
        }
    }

    pub async fn after_create(
        &mut self,
        created: Result<Assessment>,
        doubt: Option<Failure>,
    ) -> Result<Assessment, Halt> {
        changelog::record(self.resource, Operation::Create, created.as_ref().err()).await;
        self.pass.wrote = created.is_ok();
        match created {
            Ok(found) => {
                self.count_repair();
                (self.record.owns_hidden, self.pass.memory.absent_since) = (true, None);
                self.pass.annotate(annotations::CREATE_SUCCEEDED, &clock::now_rfc3339());
                // Another provider may have left the resource's own name there as a placeholder.
                if self.resource.external_name() == &*self.pass.key.name {
                    self.pass.annotate(annotations::EXTERNAL_NAME, &found.external_name);
                }
                self.pass.events.push(Event::normal("CreatedExternalResource", "Created the external object"));
                self.pass.events.append(&mut self.resource.warnings.lock());
                Ok(Assessment { renewal: None, ..found })
            }
            Err(failure) => {
                self.pass.annotate(annotations::CREATE_FAILED, &clock::now_rfc3339());
                self.save().await?;
                let with_doubt = |cause| match doubt {
                    Some(doubt) => format!("{cause}; it may exist already: {doubt}"),
                    None => cause,
                };
                Err(Stage::CREATE.failed(failure.reworded(with_doubt)))
            }
        }
    }

    pub async fn before_update(&mut self, found: &Assessment) -> Result<(), Halt> {
        self.report(found);
        self.before_write().await
    }

    pub async fn after_update(&mut self, before: Assessment, updated: Result<Assessment>) -> Result<Assessment, Halt> {
        changelog::record(self.resource, Operation::Update, updated.as_ref().err()).await;
        let found = updated.during(Stage::UPDATE)?;
        if !before.drift.is_empty() {
            self.count_repair();
        }
        let pass = &mut *self.pass;
        pass.wrote = true;
        if !before.drift.is_empty() {
            pass.memory.note_repair(self.desired, &before.drift);
        }
        if let Some(since) = pass.memory.in_sync {
            pass.engine.metrics.drift.observe(pass.key.api, since.elapsed().as_secs_f64());
        }
        pass.events.push(Event::normal("UpdatedExternalResource", format!("Updated {}", differences(&before))));
        Ok(Assessment { renewal: None, ..found })
    }

    /// Counts a write unless it carries something new.
    fn count_repair(&self) {
        let pass = &self.pass;
        if readiness::was_applied(&pass.resource) && self.record.fingerprint == self.intent.fingerprint {
            pass.engine.metrics.fleet.note_repair(pass.key, pass.config().ok());
        }
    }

    /// Publishes, records and reports an object that exists.
    pub async fn conclude(&mut self, found: Assessment) -> Result<Next, Halt> {
        let policies = self.resource.policies;
        let in_sync = found.drift.is_empty() && found.renewal.is_none();
        connection_secret::publish(self.resource, &found.connection_details).await.during(Stage::PUBLISH)?;
        // A manifest that was only compared has applied nothing.
        if self.pass.wrote || in_sync && policies.update {
            self.record.declared.clone_from(&self.intent.declared);
            self.record.fingerprint.clone_from(&self.intent.fingerprint);
            self.record.owns_hidden |= self.intent.replaces_hidden;
        }
        self.record.links.clone_from(&self.links);
        if self.pass.resource.has_open_create() {
            self.pass.annotate(annotations::CREATE_SUCCEEDED, &clock::now_rfc3339());
        }
        self.export(&found);
        self.save().await?;
        self.report(&found);

        let pass = &mut *self.pass;
        if pass.wrote && !found.drift.is_empty() {
            let fields = found.drift.join(", ");
            let cause =
                format!("the server accepted {fields} but keeps something else; write it as the server stores it");
            return Err(Stage::UPDATE.failed(Failure::new(cause)));
        }
        if in_sync {
            pass.memory.in_sync = Some(Instant::now());
        }
        if in_sync && found.not_ready.is_none() && std::mem::take(&mut pass.memory.awaits_readiness) {
            let age = clock::now().duration_since(pass.resource.metadata.creation_timestamp);
            pass.engine.metrics.first_readiness.observe(pass.key.api, age.as_secs_f64());
        }
        if let Some(digest) = found.lasting_digest() {
            let resource = (pass.key, &pass.resource.metadata);
            pass.report.digest = resume::mark_with(pass.engine, resource, &pass.secrets, (digest, found.expiry)).await;
        }
        let poll = pass.poll_interval();
        match found.deadline {
            Some(due) if due < poll.mul_f64(1.1) => return Ok(Next::Recheck(due)),
            // So that a long routine line cannot hold the polls up until the deadline has passed.
            Some(due) => pass.engine.wake_after(pass.key, Priority::Pressing, due.min(2 * poll)),
            None => {}
        }
        Ok(found.recheck.map_or(Next::Poll(poll), |due| Next::Wait(due.min(poll))))
    }

    /// Makes the object's names known. A value that we wrote earlier follows the object; a user's is left alone.
    fn export(&mut self, found: &Assessment) {
        let follows = |written: Option<&str>, before: Option<&str>, now: &str| {
            written.is_none_or(|written| found.drift.is_empty() && Some(written) == before && written != now)
        };
        let (resource, exports) = (self.resource, found.stored());
        if follows(
            resource.annotation(annotations::EXTERNAL_NAME),
            Some(&self.record.external_name),
            &found.external_name,
        ) {
            self.pass.annotate(annotations::EXTERNAL_NAME, &found.external_name);
        }
        for &field in self.pass.definition.late_initialized.iter().filter(|_| resource.policies.late_initialize) {
            let written = resource.resolved.as_ref().and_then(|parameters| parameters.get(field)?.as_str());
            // An object that went missing took its exports along, but not its name.
            let before = resource.exported(field).or(Some(&self.record.external_name));
            if let Some(now) = exports.get(field).filter(|now| follows(written, before, now)) {
                self.pass.edit_parameters(json!({field: now}));
            }
        }
        self.record.external_name.clone_from(&found.external_name);
        self.record.exports = exports;
    }

    fn report(&mut self, found: &Assessment) {
        let pass = &mut *self.pass;
        let was_never_sent = self.record.fingerprint.is_none() && self.intent.fingerprint.is_some();
        match &found.not_ready {
            _ if self.resource.policies.update && readiness::lags(&pass.resource, found, was_never_sent) => {
                let why = found.hands_off.as_ref().map_or(String::new(), |why| format!(", but {why}"));
                pass.set_ready(false, NOT_APPLIED, Some(&format!("would update {}{why}", differences(found))));
            }
            None => pass.set_ready(true, "Available", None),
            Some(why) => pass.set_ready(false, "Unavailable", Some(why)),
        }
        (pass.report.at_provider, pass.memory.object_version) = (Some(found.at_provider.clone()), found.version);
        let restriction =
            found.hands_off.as_deref().or((!self.resource.policies.update).then_some("the policies lack Update"));
        pass.engine.metrics.set_expiry(pass.key, found.expiry.as_ref());
        let expiring = found.expiry.as_ref().and_then(|expiry| expiry.condition(clock::now()));
        // An update reports before and after its write, and the second report counts.
        pass.report.conditions.retain(|earlier| ![EXPIRING, DEPENDENCIES_READY].contains(&earlier.r#type.as_str()));
        let is_dropped = [
            (UP_TO_DATE, restriction.is_none()),
            (EXPIRING, expiring.is_none()),
            (DEPENDENCIES_READY, found.hold.is_none()),
        ];
        pass.report.dropped =
            is_dropped.into_iter().filter_map(|(r#type, dropped)| dropped.then_some(r#type)).collect();
        pass.report.conditions.extend(expiring.into_iter().chain(found.hold.as_ref().map(Hold::condition)));
        pass.report.conditions.extend(restriction.map(|restriction| {
            match differences(found) {
                fields if fields.is_empty() => Condition::new(UP_TO_DATE, true, "ObserveMatched"),
                fields => Condition::new(UP_TO_DATE, false, "UpdateRestricted")
                    .because(&format!("would update {fields}, but {restriction}")),
            }
        }));
    }

    pub async fn missing(&mut self, id: &str) -> Halt {
        // References must not resolve to an object that has gone.
        self.record.exports.clear();
        if self.record != self.resource.record
            && let Err(halt) = self.save().await
        {
            return halt;
        }
        self.pass.set_ready(false, "Unavailable", Some("the external object does not exist"));
        let cause =
            format!("external resource does not exist: {id}; correct its name, or add Create to managementPolicies");
        Stage::OBSERVE.stalled(cause, Next::Poll(self.pass.poll_interval()))
    }

    pub fn give_way(&mut self, found: Assessment, pause: Duration, advice: &str) -> Halt {
        self.report(&found);
        let cause = format!(
            "another writer keeps changing {}, so repairs are slowed down; stop that writer, or stop declaring the field{advice}",
            found.drift.join(", ")
        );
        Stage::UPDATE.stalled(cause, Next::Wait(pause.min(self.pass.poll_interval())))
    }
}

fn differences(found: &Assessment) -> String {
    found.drift.iter().chain(&found.renewal).map(String::as_str).collect::<Vec<_>>().join(", ")
}
