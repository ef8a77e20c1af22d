//! A pass over a live resource: resolve, connect, observe, and then create or update.

use std::{collections::BTreeSet, time::Duration};

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Assessment, Context, Hold, Intent, Kind, Observation, ResourceContext,
    changelog::{self, Operation},
    connection_secret,
    decide::{self, Step},
    extras, identity,
    links::Links,
    listings, moves, order, ownership,
    pass::{During, Halt, Pass, Stage},
    readiness::{self, CREATING, NOT_APPLIED},
    references,
};
use crate::{
    api::{
        Creating, Failure, Grounds, Key, Record, Reference, Result, annotations, clock,
        conditions::{Condition, DEPENDENCIES_READY, EXPIRING, UP_TO_DATE},
        policies::Policies,
        validation::Part,
    },
    config::Connector,
    controller::{Event, Next, Priority, resume},
};

pub async fn run<C: Connector, K: Kind<C>>(
    pass: &mut Pass<'_>,
    connector: &C,
    references: &[Reference],
    policies: Policies,
) -> Result<Next, Halt> {
    let recorded = Record::read(pass.engine.provider, pass.key, &pass.resource.metadata).unwrap_or_default().links;
    let mut links = Links::new(if policies.update { K::FOLLOWS } else { &[] }, recorded);
    let (mut resource, config, overridden) = prepare(pass, references, &mut links, policies).await?;
    // A manifest that is never applied may say anything.
    let applied = resource.resolved.as_ref().filter(|_| policies.create || policies.update);
    let warnings = applied.map_or(Ok(Vec::new()), |it| K::review(&Part::root(it), &resource)).during(Stage::REVIEW)?;
    pass.report.warnings = Some([warnings, overridden].concat());
    let connection = &connector.connect_for(&config, pass.key).await.during(Stage::CONNECT)?;
    let id = K::identify(&Context::new(&resource, connection)).await.during(Stage::OBSERVE)?;
    let shift = identity::point::<C, K>(&mut resource, &config, connection, &id).during(Stage::OBSERVE)?;
    if shift.names_another {
        pass.set_ready(false, NOT_APPLIED, None);
    }
    ownership::exclude_rivals(pass, &resource, &id).await?;

    let cx = Context::new(&resource, connection);
    let (wanted, intent) = K::want(&cx, &id).await.during(Stage::OBSERVE)?;
    pass.memory.news = resource.news.lock().take();
    let keeps_hidden = !intent.replaces_hidden;
    if keeps_hidden {
        moves::check::<C, K>(&cx).await?;
    }
    let expect = |digest| C::expect(connection, &resource.key, &resource.record.canonical, digest);
    let assess = |live: &K::Live| {
        let found = K::assess(&cx, &wanted, live).map(|found| with_deadlines(&resource, found));
        found.inspect(|found| expect(found.lasting_digest()))
    };
    expect(None);
    let (mut record, mut news) = (resource.record.clone(), shift.left);
    let absent_since = pass.memory.absent_since.take();
    let observation = match K::observe(&cx, &id).await.during(Stage::OBSERVE)? {
        Observation::Present(live) => {
            news.extend(ownership::settle::<C, K>(pass, &cx, &mut record, &id, &live).await?);
            let found = assess(&live).during(Stage::OBSERVE)?;
            Observation::Present((live, found))
        }
        Observation::Absent => {
            let since = pass.memory.absent_since.insert(absent_since.unwrap_or_else(Instant::now));
            record.note_absence(since.elapsed() >= decide::ABSENCE_MUST_LAST);
            news.extend(shift.left_if_absent);
            Observation::Absent
        }
        Observation::Denied(denial) => Observation::Denied(denial),
        Observation::Unconfirmed(doubt) => Observation::Unconfirmed(doubt),
    };

    let generation = pass.resource.metadata.generation;
    let step = decide::step(policies, observation, |drift| pass.memory.repair_pause(generation, drift));
    if let Some(findings) = &mut pass.findings {
        findings.note_step(&resource, &id, &step, |live| K::forecast(&cx, &wanted, live)).during(Stage::OBSERVE)?;
    }
    if let (Step::Create { .. }, Some(hold)) = (&step, K::hold_on_create(&wanted)) {
        return Ok(wait_to_create(pass, &hold));
    }
    // What a Secret has changed makes no generation, and an update can take long. So Ready goes first.
    if matches!(&step, Step::Update(_, found) if !found.drift.is_empty())
        && record.fingerprint != intent.fingerprint
        && order::is_relied_on(pass.engine, pass.key, &pass.resource)
    {
        pass.set_ready(false, NOT_APPLIED, None);
        return Ok(pass.succeed(Next::Recheck(Duration::ZERO)));
    }
    if K::makes_extras(&wanted) && matches!(step, Step::Create { .. } | Step::Update(..)) {
        resource.extras_id().clone_into(&mut record.extras);
    }
    let mut sync = Sync { record, pass, resource: &resource, intent, links: links.current, news };
    let found = match step {
        Step::Refuse(denial) => return Err(Stage::OBSERVE.failed(denial)),
        Step::Missing => return Err(sync.missing(&id.to_string()).await),
        Step::Yield(found, pause) => return Err(sync.give_way(found, pause, C::ALIAS_ADVICE)),
        Step::Accept(found) => found,
        Step::Create { doubt } => {
            let earlier = sync.record.creating.clone();
            sync.before_create(doubt.is_none(), K::place(&resource).during(Stage::CREATE)?).await?;
            let created = K::create(&cx, &wanted).await.inspect(|live| sync.record.take(K::marks(live)));
            if let Err(refusal @ (Failure::Reported(_) | Failure::Conflict | Failure::Restart(_))) = &created {
                sync.note_refusal(refusal, earlier, doubt.is_none());
            }
            sync.after_create(created.and_then(|live| assess(&live)), doubt).await?
        }
        Step::Update(live, found) => {
            sync.before_update(&found).await?;
            let updated = K::update(&cx, &wanted, live).await.inspect(|live| sync.record.take(K::marks(live)));
            sync.after_update(found, updated.and_then(|live| assess(&live))).await?
        }
    };
    let failure = found.failure.clone();
    let next = sync.conclude(found).await?;
    let Sync { mut record, pass, .. } = sync;
    let mut obstacle = moves::clear_superseded::<C, K>(pass, &cx, &mut record, keeps_hidden).await?;
    if obstacle.is_none() && policies.update && !record.extras.is_empty() {
        obstacle = extras::clear::<C, K>(pass, connector, &resource, &mut record).await?;
        pass.save(&record).await?;
    }
    let next = moves::report(pass, obstacle, next);
    match failure {
        Some(failure) => Err(Stage::OBSERVE.failed(Failure::new(failure))),
        None => Ok(pass.succeed(next)),
    }
}

fn wait_to_create(pass: &mut Pass, hold: &Hold) -> Next {
    pass.set_ready(false, NOT_APPLIED, Some(&format!("would create the object, but {}", hold.why)));
    pass.report.conditions.push(hold.condition());
    pass.succeed(hold.ends_in.map_or(Next::Wait(pass.engine.settings.full_pass_interval), Next::Recheck))
}

/// An expiry that is further off is left to a later full pass, so that until then the object is confirmed in bulk.
fn with_deadlines(resource: &ResourceContext, found: Assessment) -> Assessment {
    let horizon = 2 * resource.engine.settings.full_pass_interval;
    let change = found.expiry.as_ref().and_then(|it| it.next_change(clock::now())).filter(|due| *due < horizon);
    let release = found.hold.as_ref().and_then(|hold| hold.ends_in);
    Assessment { deadline: [found.deadline, change, release].into_iter().flatten().min(), ..found }
}

/// Resolves references and records the use of the config. Also tells of references that a value overrides.
async fn prepare(
    pass: &mut Pass<'_>,
    references: &[Reference],
    links: &mut Links,
    policies: Policies,
) -> Result<(ResourceContext, Key, Vec<String>), Halt> {
    let (engine, key) = (pass.engine, pass.key);
    let consulted = listings::consulted(engine, key, pass.definition, references);
    listings::require(engine, &consulted).during(Stage::RESOLVE)?;

    let parameters = serde_path_to_error::deserialize(&*pass.resource.spec.for_provider);
    let unreadable = |error: serde_path_to_error::Error<_>| {
        let field: Vec<_> = error.path().iter().take(6).map(ToString::to_string).collect();
        Failure::new(format!("cannot read forProvider: {}... is nested too deeply; flatten it", field.join(".")))
    };
    let mut parameters: Value = parameters.map_err(unreadable).during(Stage::OBSERVE)?;
    let resolution = references::resolve(engine, key, references, links, &mut parameters).during(Stage::RESOLVE)?;
    pass.edit_parameters(resolution.patch);

    let config = pass.config().during(Stage::CONNECT)?;
    let usage =
        engine.usages.ensure(&engine.kubernetes, engine.provider, (key, &pass.resource.metadata), &config).await;
    usage
        .map_err(|it| it.reworded(|cause| format!("cannot record the use of {config}: {cause}")))
        .during(Stage::CONNECT)?;
    Ok((pass.context(policies, Some(parameters)), config, resolution.overridden))
}

/// The bookkeeping around a create or an update, which is the same for every kind.
struct Sync<'a, 'p> {
    pass: &'a mut Pass<'p>,
    resource: &'a ResourceContext,
    intent: Intent,
    links: BTreeSet<String>,
    record: Record,
    /// Events about objects that the resource has left or taken, due once the record says so.
    news: Vec<Event>,
}

impl Sync<'_, '_> {
    async fn save(&mut self) -> Result<(), Halt> {
        self.pass.save(&self.record).await?;
        self.pass.events.append(&mut self.news);
        Ok(())
    }

    /// Readies the connection Secret first, since a detail that cannot be published may be lost for good.
    async fn before_write(&mut self) -> Result<(), Halt> {
        self.record.declared.extend(self.intent.declared.iter().cloned());
        self.record.links.extend(self.links.iter().cloned());
        connection_secret::publish(self.resource, &Default::default()).await.during(Stage::PUBLISH)?;
        self.save().await
    }

    async fn before_create(&mut self, proven_absent: bool, place: Option<String>) -> Result<(), Halt> {
        self.pass.set_ready(false, CREATING, None);
        self.pass.report.dropped.push(DEPENDENCIES_READY);
        self.record.owns_hidden |= proven_absent;
        self.record.open_create(place, proven_absent);
        self.pass.annotate(annotations::CREATE_PENDING, &clock::now_rfc3339());
        self.before_write().await
    }

    fn note_refusal(&mut self, refusal: &Failure, earlier: Option<Creating>, proven_absent: bool) {
        self.record.close_create(earlier, proven_absent);
        // If the object turns up now, someone else made it.
        self.record.owns_hidden &= !proven_absent;
        if refusal.is_silent() {
            self.record.grounds.get_or_insert(Grounds::Found);
        }
    }

    async fn after_create(&mut self, created: Result<Assessment>, doubt: Option<Failure>) -> Result<Assessment, Halt> {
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

    async fn before_update(&mut self, found: &Assessment) -> Result<(), Halt> {
        self.report(found);
        self.before_write().await
    }

    async fn after_update(&mut self, before: Assessment, updated: Result<Assessment>) -> Result<Assessment, Halt> {
        changelog::record(self.resource, Operation::Update, updated.as_ref().err()).await;
        let found = updated.during(Stage::UPDATE)?;
        if !before.drift.is_empty() {
            self.count_repair();
        }
        let pass = &mut *self.pass;
        pass.wrote = true;
        if !before.drift.is_empty() {
            pass.memory.note_repair(pass.resource.metadata.generation, &before.drift);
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
    async fn conclude(&mut self, found: Assessment) -> Result<Next, Halt> {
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
        pass.report.digest = found
            .lasting_digest()
            .and_then(|digest| resume::mark(pass.engine, pass.key, &pass.resource.metadata, digest));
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
        pass.report.at_provider = Some(found.at_provider.clone());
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

    async fn missing(&mut self, id: &str) -> Halt {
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

    fn give_way(&mut self, found: Assessment, pause: Duration, advice: &str) -> Halt {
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
