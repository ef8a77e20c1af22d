//! A pass for a plan. It is the real one, and ends where its first write to the server is refused.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::{
    FieldChange, Kind, Reconciler,
    forecast::Findings,
    pass::{Halt, Pass},
    readiness::PAUSED,
};
use crate::{
    api::{
        ApiType, Failure, Key, Record, clock,
        conditions::{DEPENDENCIES_READY, MOVING, UP_TO_DATE},
        resource::Managed,
        without_logins,
    },
    config::Connector,
    controller::{Controller, Engine, Next},
};

/// What a plan's clients answer to every write. A pass that fails with it has come as far as it can.
pub const NO_WRITES: &str = "a plan makes no writes";

/// What would happen to a resource's external object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// It would be made.
    Create,
    /// It would be changed in place, or be asked to run something.
    Update,
    /// It would take the place of another object, which would be deleted.
    Move,
    /// It is there already, and would become the resource's, with any changes.
    Adopt,
    /// It would be deleted.
    Delete,
    /// Its resource would go, and it would stay.
    Orphan,
    /// The manifest would not be applied.
    Refuse,
    /// The server could not be asked.
    Unknown,
    /// Nothing.
    #[default]
    None,
}

/// What a plan shows of one resource. No credential is in it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    /// What would happen.
    pub action: Action,
    /// The external object, as far as the pass came to know it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// The objects that a move would delete.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    /// The fields that would be written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<FieldChange>,
    /// What the server would be asked to run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// What a deletion would take along.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub workloads: Vec<String>,
    /// Why it would be refused, or is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Warnings, and what would be waited for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The resource's record once all that has happened.
    #[serde(skip)]
    pub(crate) record: Option<Record>,
    /// Whether another pass came in the way, so that this one should be repeated.
    #[serde(skip)]
    pub(crate) is_stale: bool,
}

/// A controller whose passes can run for a plan.
pub trait Preview: Controller {
    /// The types that its resources may refer to.
    fn referenced(&self) -> Vec<&'static ApiType>;

    /// What a pass over the resource would do. The engine must be planning, and every client must refuse to write.
    fn preview<'a>(&'a self, engine: &'a Arc<Engine>, key: &'a Key, resource: Managed) -> BoxFuture<'a, Outcome>;
}

impl<C: Connector, K: Kind<C>> Preview for Reconciler<C, K> {
    fn referenced(&self) -> Vec<&'static ApiType> {
        self.references.iter().flat_map(|reference| reference.target).collect()
    }

    fn preview<'a>(&'a self, engine: &'a Arc<Engine>, key: &'a Key, resource: Managed) -> BoxFuture<'a, Outcome> {
        Box::pin(async move {
            let mut pass = Pass::new(engine, key, K::DEFINITION, resource);
            let end = self.run(&mut pass).await;
            let record = Record::read(engine.provider, key, &pass.resource.metadata);
            let superseded = record.iter().flat_map(|record| &record.superseded);
            let replaces = superseded.filter_map(|old| Some(K::Id::deserialize(old).ok()?.to_string())).collect();
            sum_up(pass, end, Outcome { replaces, record, ..Outcome::default() })
        })
    }
}

fn sum_up(mut pass: Pass, end: Result<Next, Halt>, mut outcome: Outcome) -> Outcome {
    let findings = *pass.findings.take().unwrap_or_default();
    let halt = end.err().filter(|halt| !halt.failure.to_string().contains(NO_WRITES));
    let hold = pass.report.conditions.iter().find(|it| it.r#type == DEPENDENCIES_READY);
    outcome.cause = halt.as_ref().map(|halt| halt.failure.to_string()).or(hold.and_then(|it| it.message.clone()));
    outcome.is_stale = halt.as_ref().is_some_and(|halt| halt.failure.is_silent());
    outcome.action = match halt {
        Some(Halt { failure: Failure::Reported(_), .. }) => Action::Refuse,
        Some(_) => Action::Unknown,
        None if hold.is_some() => Action::Refuse,
        None => action(&pass, &findings, !outcome.replaces.is_empty()),
    };
    outcome.notes = notes(&pass, &findings);
    if outcome.action == Action::Move && adopts(&pass) {
        outcome.notes.push("The new object is there already, and will be adopted".to_owned());
    }
    outcome.object = findings.object.or(outcome.record.as_ref().map(|record| record.canonical.clone()));
    if outcome.cause.is_some() {
        outcome.replaces.clear();
    } else {
        if let Some(record) = outcome.record.as_mut().filter(|_| !findings.changes.is_empty() || findings.creates) {
            for (output, value) in findings.outputs {
                let old = record.exports.insert(output.0.to_owned(), value.clone()).filter(|old| *old != value);
                let followers = old.iter().flat_map(|old| pass.engine.index.followers(pass.key, output.0, old));
                outcome.notes.extend(followers.map(|follower| format!("{follower} will follow")));
            }
            let began = record.creating.take().map(|creating| creating.since);
            record.owned_since.get_or_insert(began.unwrap_or_else(clock::now));
        }
        (outcome.changes, outcome.operation) = (findings.changes, findings.operation);
        outcome.workloads = findings.workloads.unwrap_or_default();
    }
    let Outcome { object, replaces, cause, notes, .. } = &mut outcome;
    for text in object.iter_mut().chain(replaces).chain(cause).chain(notes) {
        *text = without_logins(&pass.secrets.redact(text));
    }
    outcome
}

fn action(pass: &Pass, findings: &Findings, replaces: bool) -> Action {
    if pass.resource.metadata.is_deleting() {
        let has_object = pass.context(Default::default(), None).record.has_stake() || findings.object.is_some();
        return match findings.workloads {
            Some(_) => Action::Delete,
            None if pass.released && has_object => Action::Orphan,
            None => Action::None,
        };
    }
    if replaces {
        Action::Move
    } else if findings.creates {
        Action::Create
    } else if adopts(pass) {
        Action::Adopt
    } else if !findings.changes.is_empty() || findings.operation.is_some() {
        Action::Update
    } else {
        Action::None
    }
}

fn adopts(pass: &Pass) -> bool {
    pass.events.iter().any(|event| event.reason == "AdoptedExternalResource")
}

/// What the pass would have told in events and conditions.
fn notes(pass: &Pass, findings: &Findings) -> Vec<String> {
    let events = pass.events.iter().filter(|it| it.warning || it.reason == "KeptExternalResource");
    let conditions = pass.report.conditions.iter().filter_map(|condition| match condition.reason.as_str() {
        PAUSED => Some("It is paused".to_owned()),
        "Deleting" => condition.message.clone(),
        _ => condition.message.clone().filter(|_| [UP_TO_DATE, MOVING].contains(&condition.r#type.as_str())),
    });
    let warnings = pass.report.warnings.iter().flatten().chain(&findings.notes).cloned();
    warnings.chain(events.map(|event| event.message.clone())).chain(conditions).collect()
}
