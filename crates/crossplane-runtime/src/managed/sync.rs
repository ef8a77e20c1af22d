//! A pass over a live resource: resolve, connect, observe, and then create or update.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::{
    Assessment, Context, Hold, Kind, Observation, ResourceContext,
    bookkeeping::Bookkeeping,
    decide::{self, Step},
    extras, from_snapshot, identity,
    links::Links,
    listings,
    memory::DesiredState,
    moves, order, ownership,
    pass::{During, Halt, Pass, Stage},
    readiness::NOT_APPLIED,
    references,
};
use crate::{
    api::{Failure, Key, Record, Reference, Result, clock, policies::Policies, validation::Part},
    config::Connector,
    controller::Next,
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
    let desired = DesiredState::of(&resource, pass.resource.metadata.generation);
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
    let observation = match &pass.snapshot {
        Some(snapshot) => Observation::Present(from_snapshot::object::<C, K>(pass, snapshot, &record)?),
        None => K::observe(&cx, &id).await.during(Stage::OBSERVE)?,
    };
    let observation = match observation {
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

    let step = decide::step(policies, observation, |drift| pass.memory.repair_pause(desired, drift));
    if pass.snapshot.is_some() && !matches!(step, Step::Accept(_)) {
        return Err(Halt::for_fresh_look());
    }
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
    let mut books = Bookkeeping { record, pass, resource: &resource, intent, desired, links: links.current, news };
    let found = match step {
        Step::Refuse(denial) => return Err(Stage::OBSERVE.failed(denial)),
        Step::Missing => return Err(books.missing(&id.to_string()).await),
        Step::Yield(found, pause) => return Err(books.give_way(found, pause, C::ALIAS_ADVICE)),
        Step::Accept(found) => found,
        Step::Create { doubt } => {
            let earlier = books.record.creating.clone();
            books.before_create(doubt.is_none(), K::place(&resource).during(Stage::CREATE)?).await?;
            let created = K::create(&cx, &wanted).await.inspect(|live| books.record.take(K::marks(live)));
            if let Err(refusal @ (Failure::Reported(_) | Failure::Conflict | Failure::Restart(_))) = &created {
                books.note_refusal(refusal, earlier, doubt.is_none());
            }
            books.after_create(created.and_then(|live| assess(&live)), doubt).await?
        }
        Step::Update(live, found) => {
            books.before_update(&found).await?;
            let updated = K::update(&cx, &wanted, live).await.inspect(|live| books.record.take(K::marks(live)));
            books.after_update(found, updated.and_then(|live| assess(&live))).await?
        }
    };
    let failure = found.failure.clone();
    let next = books.conclude(found).await?;
    let Bookkeeping { mut record, pass, .. } = books;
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
    let horizon = resource.engine.settings.horizon();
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
    let consulted = listings::consulted(engine, (key, &pass.resource), pass.definition, references);
    if pass.snapshot.is_some() && !engine.index.has_listed(&consulted) {
        return Err(Halt::for_fresh_look());
    }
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
