//! What a pass does next, as pure functions of the resource and the observation.
//!
//! Whose an object is, is decided in `adoption`, and when Ready is withdrawn, in `readiness`.

use std::time::Duration;

use super::{Assessment, Observation, memory::DeletionProgress};
use crate::api::{
    Failure, annotations,
    policies::{self, Policies, PolicyReading},
    resource::{FINALIZER, Managed},
};

/// A server may answer from a cache or a replica that lags, so an unexplained "absent" must last this long.
pub const ABSENCE_MUST_LAST: Duration = Duration::from_secs(2);

#[derive(Debug, PartialEq)]
pub enum Mode {
    Pause,
    RefusePolicies(String),
    /// Being deleted, and not for us to act on yet, or at all.
    Stand,
    /// Let the resource go and leave the external object.
    Orphan,
    Delete(Policies),
    Sync(Policies),
}

pub fn mode(resource: &Managed, policies_enabled: bool) -> Mode {
    let metadata = &resource.metadata;
    let policies = match policies::read(&resource.spec, policies_enabled) {
        _ if metadata.is_deleting() && !metadata.has_finalizer(FINALIZER) => return Mode::Stand,
        _ if metadata.annotation(annotations::PAUSED) == Some("true") => return Mode::Pause,
        PolicyReading::Pause => return Mode::Pause,
        PolicyReading::Invalid(why) => return Mode::RefusePolicies(why),
        PolicyReading::Manage(policies) => policies,
    };
    match metadata.is_deleting() {
        false => Mode::Sync(policies),
        true if !policies.delete => Mode::Orphan,
        // Whoever holds another finalizer may still need the external object.
        true if metadata.finalizers.len() > 1 => Mode::Stand,
        true => Mode::Delete(policies),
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
pub enum DeletionStep<Live> {
    Delete(Live),
    LookAgain(Duration),
    Release,
    Stay(Failure),
}

/// The step for a resource that is being deleted.
pub fn deletion_step<Live>(observation: Observation<Live>, deletion: DeletionProgress) -> DeletionStep<Live> {
    match (observation, deletion) {
        (Observation::Present(live), _) => DeletionStep::Delete(live),
        (_, DeletionProgress::Done) | (Observation::Absent, DeletionProgress::Started) => DeletionStep::Release,
        (Observation::Absent, DeletionProgress::NotBegun) => DeletionStep::LookAgain(ABSENCE_MUST_LAST),
        (Observation::Absent, DeletionProgress::AbsentSince(since)) => {
            match ABSENCE_MUST_LAST.saturating_sub(since.elapsed()) {
                Duration::ZERO => DeletionStep::Release,
                left => DeletionStep::LookAgain(left),
            }
        }
        (Observation::Denied(denial) | Observation::Unconfirmed(denial), _) => DeletionStep::Stay(denial),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use tokio::time::Instant;

    use super::*;
    use crate::api::crd::with;

    const ALL: Policies = Policies { create: true, update: true, delete: true, late_initialize: true };

    fn mode_of(overrides: Value) -> Mode {
        let resource = with(json!({"metadata": {"finalizers": [FINALIZER]}, "spec": {"forProvider": {}}}), overrides);
        mode(&serde_json::from_str(&resource.to_string()).unwrap(), true)
    }

    fn deleting(overrides: Value) -> Mode {
        mode_of(with(json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}), overrides))
    }

    fn denial() -> Failure {
        Failure::new("denied")
    }

    #[test]
    fn pauses_bad_policies_and_other_finalizers_hold_up_a_deletion() {
        assert_eq!(deleting(json!({})), Mode::Delete(ALL));
        assert_eq!(deleting(json!({"metadata": {"annotations": {annotations::PAUSED: "true"}}})), Mode::Pause);
        assert!(matches!(deleting(json!({"spec": {"managementPolicies": ["Delete"]}})), Mode::RefusePolicies(_)));
        assert_eq!(deleting(json!({"metadata": {"finalizers": [FINALIZER, "other"]}})), Mode::Stand);
        assert_eq!(deleting(json!({"metadata": {"finalizers": ["other"]}})), Mode::Stand);
        assert_eq!(deleting(json!({"spec": {"deletionPolicy": "Orphan"}})), Mode::Orphan);
    }

    #[test]
    fn only_the_exact_word_pauses() {
        assert_eq!(mode_of(json!({"metadata": {"annotations": {annotations::PAUSED: "True"}}})), Mode::Sync(ALL));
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
        for deletion in
            [DeletionProgress::NotBegun, DeletionProgress::AbsentSince(Instant::now()), DeletionProgress::Started]
        {
            assert_eq!(deletion_step::<()>(Observation::Denied(denial()), deletion), DeletionStep::Stay(denial()));
            assert_eq!(deletion_step::<()>(Observation::Unconfirmed(denial()), deletion), DeletionStep::Stay(denial()));
        }
        assert_eq!(
            deletion_step::<()>(Observation::Unconfirmed(denial()), DeletionProgress::Done),
            DeletionStep::Release
        );
        assert_eq!(deletion_step(Observation::Present(()), DeletionProgress::Done), DeletionStep::Delete(()));
    }

    #[tokio::test(start_paused = true)]
    async fn an_unexplained_absence_must_last() {
        assert_eq!(
            deletion_step::<()>(Observation::Absent, DeletionProgress::NotBegun),
            DeletionStep::LookAgain(ABSENCE_MUST_LAST)
        );
        let since = DeletionProgress::AbsentSince(Instant::now());
        assert_eq!(deletion_step::<()>(Observation::Absent, since), DeletionStep::LookAgain(ABSENCE_MUST_LAST));
        tokio::time::advance(ABSENCE_MUST_LAST).await;
        assert_eq!(deletion_step::<()>(Observation::Absent, since), DeletionStep::Release);
    }
}
