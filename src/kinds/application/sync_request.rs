//! One sync for each value of an annotation.
//!
//! Argo CD's Sync is not idempotent, and the provider can die between the call and its record of it. So one pass
//! records where the Application stands, and only the next makes the call. Whether it was made can then always be
//! looked up: by a note on the operation, or, once another operation has replaced that, in the history since.

use std::{fmt, str::FromStr, time::Duration};

use argocd_client::{
    Denial, SyncChoices,
    wire::v1alpha1::{Application, Info, Operation, OperationState, RevisionHistory},
};
use crossplane_runtime::{
    api::{
        Failure, PrivateState, Result, StateKey,
        crd::{object, string},
    },
    managed::{Assessment, Hold},
};
use serde_json::{Value, json};

use super::readiness::{self, Readiness};
use crate::kinds::shared::{Context, declaration::put};

pub const ANNOTATION: &str = "argocd.crossplane.io/sync-requested-at";

const REQUESTED_AT: StateKey<String> = StateKey::new("syncRequestedAt");
const PHASE: StateKey<String> = StateKey::new("syncPhase");
const SINCE: StateKey<Mark> = StateKey::new("syncSince");

const PENDING: &str = "Pending";
const RUNNING: &str = "Running";
const UNFINISHED: [&str; 3] = [PENDING, RUNNING, "Terminating"];

/// A change of status alone can wait long for its pass. So an unfinished request is looked at again after half as long
/// as the resource has been unready, within these bounds.
const RECHECK: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(60));

pub fn schema() -> Value {
    let phases = "Pending, Running, Terminating, Succeeded, Failed or Error. Unknown if Argo CD no longer tells.";
    object(
        &format!("What became of the sync that the annotation {ANNOTATION} asks for."),
        json!({
            "requestedAt": string("The annotation's value."),
            "phase": string(phases),
            "message": string("What the sync is waiting for, or how it ended."),
        }),
    )
}

#[derive(Default)]
pub struct SyncRequest {
    /// The annotation's value, which is empty if nothing is asked for.
    value: String,
    pub choices: SyncChoices,
    hold: Option<Hold>,
    recorded: Recorded,
    /// Whom Argo CD's history names for our syncs, which is nobody if we are not logged in.
    account: String,
    is_allowed: bool,
    unready_for: Duration,
}

/// The last request that was taken up.
#[derive(Clone, Default)]
struct Recorded {
    requested_at: Option<String>,
    phase: Option<String>,
    /// Where the Application stood before its sync. It is kept until the outcome is known.
    since: Option<Mark>,
}

impl Recorded {
    fn added_to(self, state: PrivateState) -> PrivateState {
        state.with(REQUESTED_AT, self.requested_at).with(PHASE, self.phase).with(SINCE, self.since)
    }
}

/// How far an Application's operations had come at some moment.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Mark {
    /// The id that the next successful sync gets in the history.
    next_id: i64,
    /// When the latest operation began, in Unix seconds.
    last_started: i64,
}

#[derive(Debug, PartialEq)]
enum Progress<'a> {
    /// Not ours to start.
    Forbidden(&'a str),
    Waiting(&'a str),
    /// Waiting for a dependency, whose change wakes the resource.
    Held(&'a Hold),
    /// Could start, once the present mark is recorded.
    Unmarked,
    Due,
    Started {
        phase: &'a str,
        message: &'a str,
    },
}

impl SyncRequest {
    pub async fn read(cx: &Context<'_>, choices: SyncChoices) -> Result<Self> {
        let mut request = Self {
            value: cx.annotation(ANNOTATION).unwrap_or_default().trim().to_owned(),
            recorded: Recorded { requested_at: cx.state(REQUESTED_AT), phase: cx.state(PHASE), since: cx.state(SINCE) },
            choices,
            hold: None,
            account: String::new(),
            is_allowed: cx.may_update(),
            unready_for: cx.unready_for().unwrap_or_default(),
        };
        if request.since().is_some() {
            let session = &cx.connection.session;
            let nobody = session.anonymous.then(String::new);
            request.account =
                session.login().await?.or(nobody).ok_or_else(|| Failure::new(Denial::TokenNotAccepted))?;
        }
        Ok(request)
    }

    /// Whether a sync is asked for that is not known to have started.
    pub fn is_unsent(&self) -> bool {
        !self.value.is_empty() && self.recorded().is_none_or(|recorded| recorded.phase.as_deref() == Some(PENDING))
    }

    pub fn held_by(self, hold: Option<&Hold>) -> Self {
        Self { hold: hold.cloned(), ..self }
    }

    /// Adds the request's state, and what it calls for, to an assessment of all else.
    pub fn assess(&self, app: &Application, readiness: Readiness, found: &mut Assessment) {
        let news = if self.value.is_empty() { None } else { self.advance(app, readiness, found) };
        found.state = news.unwrap_or_else(|| self.recorded.clone()).added_to(std::mem::take(&mut found.state));
    }

    /// Returns what to record, if that is new.
    fn advance(&self, app: &Application, readiness: Readiness, found: &mut Assessment) -> Option<Recorded> {
        let (hands_off, has_drifted) = (found.hands_off.clone(), !found.drift.is_empty());
        let progress = self.progress(app, hands_off.as_deref(), has_drifted);
        let (phase, message) = match progress {
            Progress::Forbidden(why) | Progress::Waiting(why) => (PENDING, why),
            Progress::Held(hold) => (PENDING, hold.why.as_str()),
            Progress::Unmarked | Progress::Due => (PENDING, "waiting for Argo CD to accept the sync"),
            Progress::Started { phase, message } => (phase, message),
        };
        let mut news = None;
        match progress {
            Progress::Forbidden(_) | Progress::Due => {
                found.renewal = Some(format!("operation, to start the sync requested at {:?}", self.value));
            }
            Progress::Waiting(_) => {}
            Progress::Held(hold) => found.hold = Some(hold.clone()),
            Progress::Unmarked => {
                news = Some(self.record(PENDING, Mark::of(app)));
                found.deadline = Some(Duration::ZERO);
            }
            Progress::Started { .. } => news = Some(self.record(phase, self.since().unwrap_or_else(|| Mark::of(app)))),
        }
        if UNFINISHED.contains(&phase) && !matches!(progress, Progress::Forbidden(_) | Progress::Held(_)) {
            found.recheck = Some((self.unready_for / 2).clamp(RECHECK.0, RECHECK.1));
        }
        if phase == PENDING && readiness != Readiness::Exists && !matches!(progress, Progress::Forbidden(_)) {
            found.not_ready.get_or_insert_with(|| "a requested sync is pending".to_owned());
        }
        put(&mut found.at_provider, "/syncRequest", json!({"requestedAt": self.value, "phase": phase}));
        if !message.is_empty() {
            put(&mut found.at_provider, "/syncRequest/message", message.into());
        }
        news
    }

    /// The note to start a sync with, if one is to start now.
    pub fn due(&self, app: &Application, found: &Assessment) -> Option<Info> {
        (self.progress(app, found.hands_off.as_deref(), !found.drift.is_empty()) == Progress::Due).then(|| self.note())
    }

    fn progress<'a>(&'a self, app: &'a Application, hands_off: Option<&'a str>, has_drifted: bool) -> Progress<'a> {
        match (self.find_started(app), hands_off) {
            (Some((phase, message)), _) => Progress::Started { phase, message },
            (None, Some(why)) => Progress::Forbidden(why),
            _ if !self.is_allowed => Progress::Forbidden("managementPolicies lack Update, which a sync needs"),
            _ if let Some(hold) = &self.hold => Progress::Held(hold),
            _ if has_drifted => Progress::Waiting("waiting for Argo CD to hold the current spec"),
            _ if app.operation.is_some() => Progress::Waiting("waiting for the running operation to end"),
            _ if !readiness::is_hydrated(app) => Progress::Waiting(readiness::NOT_HYDRATED),
            _ if !readiness::is_compared(app) => Progress::Waiting(readiness::NOT_COMPARED),
            _ if self.since() == Some(Mark::of(app)) => Progress::Due,
            _ => Progress::Unmarked,
        }
    }

    /// The phase and message of our sync, unless it has yet to be made.
    fn find_started<'a>(&'a self, app: &'a Application) -> Option<(&'a str, &'a str)> {
        let is_ours = |operation: &Option<Operation>| operation.iter().any(|it| it.info.contains(&self.note()));
        if let Some(state) = last_operation(app).filter(|state| is_ours(&state.operation)) {
            return Some((state.phase(), readiness::outcome_of(state)));
        }
        if is_ours(&app.operation) {
            return Some((RUNNING, ""));
        }
        let phase = self.recorded()?.phase.as_deref()?;
        let Some(since) = self.since() else { return Some((phase, "")) };
        let later: Vec<_> = history(app).iter().filter(|entry| entry.id() >= since.next_id).collect();
        let is_history_whole = match later.first() {
            Some(first) => first.id() == since.next_id,
            None => Mark::of(app) == since || app.spec.as_ref().and_then(|it| it.revision_history_limit) != Some(0),
        };
        if !self.choices.makes_history() {
            let is_untouched = phase == PENDING && Mark::of(app) == since;
            (!is_untouched).then_some(("Unknown", "another sync has run since, and Argo CD's history omits this kind"))
        } else if later.iter().any(|entry| self.initiated(entry)) {
            Some(("Succeeded", ""))
        } else if !is_history_whole {
            Some(("Unknown", "other syncs have run since, and Argo CD's history is too short to show this one"))
        } else {
            // The history holds only successes.
            (phase != PENDING).then_some(("Failed", ""))
        }
    }

    /// A server older than 2.11 does not say.
    fn initiated(&self, entry: &RevisionHistory) -> bool {
        entry.initiated_by.as_ref().is_none_or(|by| !by.automated() && by.username() == self.account)
    }

    fn note(&self) -> Info {
        Info { name: Some(ANNOTATION.to_owned()), value: Some(self.value.clone()) }
    }

    /// The record, if it is about this request.
    fn recorded(&self) -> Option<&Recorded> {
        Some(&self.recorded).filter(|recorded| recorded.requested_at.as_ref() == Some(&self.value))
    }

    fn since(&self) -> Option<Mark> {
        self.recorded()?.since
    }

    fn record(&self, phase: &str, since: Mark) -> Recorded {
        let since = UNFINISHED.contains(&phase).then_some(since);
        Recorded { requested_at: Some(self.value.clone()), phase: Some(phase.to_owned()), since }
    }
}

impl FromStr for Mark {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (next_id, last_started) = text.split_once('@').unwrap_or_default();
        Ok(Self { next_id: next_id.parse()?, last_started: last_started.parse()? })
    }
}

impl Mark {
    fn of(app: &Application) -> Self {
        Self {
            next_id: history(app).last().map_or(0, |entry| entry.id().saturating_add(1)),
            last_started: last_operation(app).and_then(|state| state.started_at).unwrap_or_default().seconds(),
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.next_id, self.last_started)
    }
}

fn history(app: &Application) -> &[RevisionHistory] {
    app.status.as_ref().map_or(&[], |status| &status.history)
}

fn last_operation(app: &Application) -> Option<&OperationState> {
    app.status.as_ref()?.operation_state.as_ref()
}

#[cfg(test)]
mod tests {
    use crossplane_runtime::api::crd::with;

    use super::*;
    use crate::kinds::application::OBJECT;

    /// An Application whose third sync, at second 100, was its last.
    fn app(overrides: Value) -> Application {
        let spec = json!({"source": {"repoURL": "r", "path": "p"}, "destination": {"name": "c"}});
        let last = json!({"phase": "Succeeded", "startedAt": "1970-01-01T00:01:40Z"});
        let status = json!({"sync": {"comparedTo": spec}, "operationState": last, "history": [by(2, "us")]});
        OBJECT.from_json(&with(json!({"spec": spec, "status": status}), overrides)).unwrap().transcode_to().unwrap()
    }

    fn by(id: i64, user: &str) -> Value {
        json!({"id": id, "initiatedBy": {"username": user, "automated": user.is_empty()}})
    }

    fn after(history: &[Value]) -> Value {
        json!({"status": {"history": history, "operationState": {"startedAt": "1970-01-01T00:05:00Z"}}})
    }

    fn request(recorded: &[&str]) -> SyncRequest {
        let [requested_at, phase, since] = [0, 1, 2].map(|part| recorded.get(part).map(ToString::to_string));
        let recorded = Recorded { requested_at, phase, since: since.map(|mark| mark.parse().unwrap()) };
        let (value, account) = ("noon".into(), "us".into());
        SyncRequest { value, recorded, account, is_allowed: true, ..SyncRequest::default() }
    }

    fn progress(recorded: &[&str], overrides: Value) -> String {
        match request(recorded).progress(&app(overrides), None, false) {
            Progress::Started { phase, .. } => phase.to_owned(),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn a_sync_is_due_only_once_the_present_mark_is_recorded_for_it() {
        assert_eq!(progress(&[], json!({})), "Unmarked");
        assert_eq!(progress(&["morning", PENDING, "3@100"], json!({})), "Unmarked");
        assert_eq!(progress(&["noon", PENDING, "3@100"], json!({})), "Due");
        assert!(progress(&["noon", PENDING, "3@100"], json!({"operation": {}})).contains("running operation"));
        assert!(progress(&["noon", PENDING, "3@100"], json!({"spec": {"source": {"path": "q"}}})).contains("compare"));
        let hydrator =
            json!({"spec": {"sourceHydrator": {"drySource": {"repoURL": "r"}, "syncSource": {"path": "p"}}}});
        assert!(progress(&["noon", PENDING, "3@100"], hydrator).contains("source hydrator"));
        assert!(matches!(request(&[]).progress(&app(json!({})), None, true), Progress::Waiting(_)));
    }

    #[test]
    fn the_note_on_an_operation_prevents_a_repeat_even_without_a_record() {
        let operation = json!({"info": [{"name": ANNOTATION, "value": "noon"}]});
        assert_eq!(progress(&[], json!({"operation": operation})), RUNNING);
        let failed = json!({"operationState": {"operation": operation, "phase": "Failed"}});
        assert_eq!(progress(&[], json!({"status": failed})), "Failed");
    }

    #[test]
    fn the_history_tells_what_became_of_a_sync_whose_operation_was_replaced() {
        let none_kept = with(after(&[]), json!({"spec": {"revisionHistoryLimit": 0}}));
        for (recorded, now, expected) in [
            (PENDING, after(&[by(2, "us"), by(3, "us"), by(4, "")]), "Succeeded"),
            (PENDING, after(&[by(2, "us"), by(3, ""), by(4, "them")]), "Unmarked"),
            (PENDING, after(&[json!({"id": 3, "initiatedBy": {"automated": false, "username": ""}})]), "Unmarked"),
            (PENDING, after(&[by(4, "")]), "Unknown"),
            (PENDING, none_kept, "Unknown"),
            (RUNNING, after(&[by(3, "us"), by(4, "")]), "Succeeded"),
            (RUNNING, after(&[by(3, "")]), "Failed"),
        ] {
            assert_eq!(progress(&["noon", recorded, "3@100"], now.clone()), expected, "{recorded} {now}");
        }
        assert_eq!(progress(&["noon", "Error"], after(&[by(3, "us")])), "Error");
    }

    #[test]
    fn a_sync_that_makes_no_history_is_not_repeated_once_it_may_have_run() {
        let choices = SyncChoices { dry_run: true, ..SyncChoices::default() };
        let request = SyncRequest { choices, ..request(&["noon", PENDING, "3@100"]) };
        assert_eq!(request.progress(&app(json!({})), None, false), Progress::Due);
        let later = app(after(&[by(2, "us"), by(3, "us")]));
        assert!(matches!(request.progress(&later, None, false), Progress::Started { phase: "Unknown", .. }));
    }

    #[test]
    fn an_unfinished_request_is_looked_at_again_soon_and_then_less_often() {
        let recheck = |phase: &str, unready_for: u64, overrides: Value| {
            let request = SyncRequest { unready_for: Duration::from_secs(unready_for), ..request(&["noon", phase]) };
            let mut found = Assessment::default();
            request.assess(&app(overrides), Readiness::Healthy, &mut found);
            found.recheck.map(|due| due.as_secs())
        };
        assert_eq!([0, 40, 900].map(|seconds| recheck(RUNNING, seconds, json!({}))), [Some(5), Some(20), Some(60)]);
        assert_eq!(recheck("Succeeded", 0, json!({})), None);

        let mut waiting = Assessment::default();
        request(&[]).assess(&app(json!({"operation": {}})), Readiness::Healthy, &mut waiting);
        assert_eq!(waiting.recheck, Some(RECHECK.0));
    }

    #[test]
    fn a_request_that_is_withdrawn_stays_on_record_and_starts_nothing() {
        let (request, app) =
            (SyncRequest { value: String::new(), ..request(&["noon", PENDING, "3@100"]) }, app(json!({})));
        let mut found = Assessment::default();
        request.assess(&app, Readiness::Healthy, &mut found);
        assert_eq!(request.due(&app, &found), None);
        assert_eq!(
            (found.state, found.renewal, found.at_provider),
            (request.recorded.added_to(Default::default()), None, Value::Null)
        );
    }
}
