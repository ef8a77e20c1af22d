//! What a pass does next, as pure functions of the resource and the observation.

use std::time::Duration;

use super::{
    memory::Farewell,
    policies::{self, Mandate, Policies},
    resource::{FINALIZER, Managed, annotations},
};
use crate::crossplane::{
    Failure,
    kind::{Assessment, Observation},
};

/// A server may answer from a cache or a replica that lags, so an unexplained "absent" must last this long.
pub const ABSENCE_MUST_LAST: Duration = Duration::from_secs(2);

#[derive(Debug, PartialEq)]
pub enum Course {
    Pause,
    RefusePolicies(String),
    /// Being deleted, and not for us to act on yet, or at all.
    Stand,
    /// Let the resource go and leave the external object.
    Orphan,
    Delete(Policies),
    Sync(Policies),
}

pub fn course(resource: &Managed, policies_enabled: bool) -> Course {
    let metadata = &resource.metadata;
    let policies = match policies::read(&resource.spec, policies_enabled) {
        _ if metadata.is_deleting() && !metadata.has_finalizer(FINALIZER) => return Course::Stand,
        _ if metadata.annotation(annotations::PAUSED) == Some("true") => return Course::Pause,
        Mandate::Pause => return Course::Pause,
        Mandate::Invalid(why) => return Course::RefusePolicies(why),
        Mandate::Manage(policies) => policies,
    };
    match metadata.is_deleting() {
        false => Course::Sync(policies),
        true if !policies.delete => Course::Orphan,
        // Whoever holds another finalizer may still need the external object.
        true if metadata.finalizers.len() > 1 => Course::Stand,
        true => Course::Delete(policies),
    }
}

#[derive(Debug)]
pub enum Step<Live> {
    /// `doubt` is why absence could not be proven, if it could not.
    Create {
        doubt: Option<Failure>,
    },
    Update(Live, Assessment),
    /// Report what was seen, and write nothing to the server.
    Accept(Assessment),
    /// Another writer keeps undoing our repair; leave it for this long.
    Yield(Assessment, Duration),
    /// Absent, and not ours to create.
    Missing,
    Refuse(Failure),
}

/// The step for a resource that is not being deleted. `repair_pause` says how long some drift must be left.
pub fn step<Live>(
    policies: Policies,
    observation: Observation<(Live, Assessment)>,
    repair_pause: impl FnOnce(&[String]) -> Option<Duration>,
) -> Step<Live> {
    match observation {
        Observation::Absent if policies.create => Step::Create { doubt: None },
        Observation::Absent => Step::Missing,
        Observation::Unconfirmed(doubt) if policies.create => Step::Create { doubt: Some(doubt) },
        Observation::Unconfirmed(denial) | Observation::Denied(denial) => Step::Refuse(denial),
        Observation::Present((_, found)) if !policies.update || found.hands_off.is_some() => Step::Accept(found),
        Observation::Present((live, found)) if found.renewal.is_some() => Step::Update(live, found),
        Observation::Present((_, found)) if found.drift.is_empty() => Step::Accept(found),
        Observation::Present((live, found)) => match repair_pause(&found.drift) {
            Some(pause) => Step::Yield(found, pause),
            None => Step::Update(live, found),
        },
    }
}

#[derive(Debug, PartialEq)]
pub enum Parting<Live> {
    Delete(Live),
    LookAgain(Duration),
    Release,
    Stay(Failure),
}

/// The step for a resource that is being deleted.
pub fn parting<Live>(observation: Observation<Live>, farewell: Farewell) -> Parting<Live> {
    match (observation, farewell) {
        (Observation::Present(live), _) => Parting::Delete(live),
        (_, Farewell::Done) | (Observation::Absent, Farewell::Started) => Parting::Release,
        (Observation::Absent, Farewell::NotBegun) => Parting::LookAgain(ABSENCE_MUST_LAST),
        (Observation::Absent, Farewell::AbsentSince(since)) => {
            match ABSENCE_MUST_LAST.saturating_sub(since.elapsed()) {
                Duration::ZERO => Parting::Release,
                left => Parting::LookAgain(left),
            }
        }
        (Observation::Denied(denial) | Observation::Unconfirmed(denial), _) => Parting::Stay(denial),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tokio::time::Instant;

    use super::*;
    use crate::crossplane::crd::with;

    const ALL: Policies = Policies { create: true, update: true, delete: true, late_initialize: true };

    fn course_of(overrides: Value) -> Course {
        let resource = with(json!({"metadata": {"finalizers": [FINALIZER]}, "spec": {"forProvider": {}}}), overrides);
        course(&serde_json::from_str(&resource.to_string()).unwrap(), true)
    }

    fn deleting(overrides: Value) -> Course {
        course_of(with(json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}), overrides))
    }

    fn denial() -> Failure {
        Failure::new("denied")
    }

    #[test]
    fn pauses_bad_policies_and_other_finalizers_hold_up_a_deletion() {
        assert_eq!(deleting(json!({})), Course::Delete(ALL));
        assert_eq!(deleting(json!({"metadata": {"annotations": {annotations::PAUSED: "true"}}})), Course::Pause);
        assert!(matches!(deleting(json!({"spec": {"managementPolicies": ["Delete"]}})), Course::RefusePolicies(_)));
        assert_eq!(deleting(json!({"metadata": {"finalizers": [FINALIZER, "other"]}})), Course::Stand);
        assert_eq!(deleting(json!({"metadata": {"finalizers": ["other"]}})), Course::Stand);
        assert_eq!(deleting(json!({"spec": {"deletionPolicy": "Orphan"}})), Course::Orphan);
    }

    #[test]
    fn only_the_exact_word_pauses() {
        assert_eq!(course_of(json!({"metadata": {"annotations": {annotations::PAUSED: "True"}}})), Course::Sync(ALL));
    }

    #[test]
    fn a_denial_creates_nothing_but_a_doubt_may_try() {
        assert!(matches!(step::<()>(ALL, Observation::Denied(denial()), |_| None), Step::Refuse(_)));
        assert!(matches!(
            step::<()>(ALL, Observation::Unconfirmed(denial()), |_| None),
            Step::Create { doubt: Some(_) }
        ));
        assert!(matches!(
            step::<()>(Policies { create: false, ..ALL }, Observation::Unconfirmed(denial()), |_| None),
            Step::Refuse(_)
        ));
        assert!(matches!(step::<()>(Policies { create: false, ..ALL }, Observation::Absent, |_| None), Step::Missing));
    }

    #[test]
    fn drift_is_repaired_only_where_it_is_ours_to_repair() {
        let drifted = |hands_off: Option<&str>| {
            let found =
                Assessment { drift: vec!["a".into()], hands_off: hands_off.map(Into::into), ..Default::default() };
            Observation::Present(((), found))
        };
        assert!(matches!(step(ALL, drifted(None), |_| None), Step::Update(..)));
        assert!(matches!(step(ALL, drifted(None), |_| Some(Duration::MAX)), Step::Yield(..)));
        assert!(matches!(step(ALL, drifted(Some("generated")), |_| None), Step::Accept(_)));
        assert!(matches!(step(Policies { update: false, ..ALL }, drifted(None), |_| None), Step::Accept(_)));
        assert!(matches!(step(ALL, Observation::Present(((), Assessment::default())), |_| None), Step::Accept(_)));
    }

    #[tokio::test(start_paused = true)]
    async fn a_denial_releases_only_after_an_acknowledged_immediate_delete() {
        for farewell in [Farewell::NotBegun, Farewell::AbsentSince(Instant::now()), Farewell::Started] {
            assert_eq!(parting::<()>(Observation::Denied(denial()), farewell), Parting::Stay(denial()));
            assert_eq!(parting::<()>(Observation::Unconfirmed(denial()), farewell), Parting::Stay(denial()));
        }
        assert_eq!(parting::<()>(Observation::Unconfirmed(denial()), Farewell::Done), Parting::Release);
        assert_eq!(parting(Observation::Present(()), Farewell::Done), Parting::Delete(()));
    }

    #[tokio::test(start_paused = true)]
    async fn an_unexplained_absence_must_last() {
        assert_eq!(parting::<()>(Observation::Absent, Farewell::NotBegun), Parting::LookAgain(ABSENCE_MUST_LAST));
        let since = Farewell::AbsentSince(Instant::now());
        assert_eq!(parting::<()>(Observation::Absent, since), Parting::LookAgain(ABSENCE_MUST_LAST));
        tokio::time::advance(ABSENCE_MUST_LAST).await;
        assert_eq!(parting::<()>(Observation::Absent, since), Parting::Release);
    }
}
