//! When Ready must be withdrawn because the server has not taken the manifest. Pipelines act on Ready.

use super::Assessment;
use crate::api::{
    annotations,
    conditions::{Condition, READY, SYNCED},
    resource::Managed,
};

pub const NOT_APPLIED: &str = "NotApplied";
pub const CREATING: &str = "Creating";
pub const PAUSED: &str = "ReconcilePaused";

/// Whether the object lacks something that the manifest asks for. A renewal that merely falls due is not that, since
/// what is there still works. One that carries an edit is, and so is one of something that was never sent.
pub fn lags(resource: &Managed, found: &Assessment, was_never_sent: bool) -> bool {
    !found.drift.is_empty() || found.renewal.is_some() && (was_never_sent || !was_applied(resource))
}

/// The Ready of a pass that failed, or `None` if it stays as it was. `found` is what the pass itself concluded.
pub fn after_failure(resource: &Managed, found: Option<Condition>, cause: &str) -> Option<Condition> {
    match found {
        Some(ready) if awaits_write(&ready) => Some(ready.because(cause)),
        Some(ready) => Some(ready),
        None => {
            let outdated = resource.status.conditions.get(READY).filter(|_| !was_applied(resource))?;
            let reason = if awaits_write(outdated) { &outdated.reason } else { NOT_APPLIED };
            Some(Condition::new(READY, false, reason).because(cause))
        }
    }
}

/// Whether a paused resource has been edited. Emptying managementPolicies is itself an edit, which does not count.
pub fn is_edited_in_pause(resource: &Managed) -> bool {
    let Some(synced) = resource.status.conditions.get(SYNCED) else { return false };
    let is_no_edit_to_pause = resource.metadata.annotation(annotations::PAUSED) == Some("true");
    resource.status.conditions.holds(READY)
        && !is_current(resource, synced)
        && (is_no_edit_to_pause || synced.reason == PAUSED)
}

/// Whether the stored status says that the server has taken the current generation.
pub fn was_applied(resource: &Managed) -> bool {
    resource.status.conditions.get(READY).is_some_and(|it| !awaits_write(it) && is_current(resource, it))
}

fn awaits_write(ready: &Condition) -> bool {
    [NOT_APPLIED, CREATING].contains(&ready.reason.as_str())
}

fn is_current(resource: &Managed, condition: &Condition) -> bool {
    // Another provider may have said nothing of generations.
    let generation = condition.observed_generation.or(resource.status.observed_generation);
    generation.is_none_or(|generation| generation == resource.metadata.generation)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A resource in its second generation, whose Ready has this reason and is about that generation.
    fn stored(reason: &str, generation: i64) -> Managed {
        let ready = Condition::new(READY, reason == "Available", reason);
        let conditions = [Condition { observed_generation: Some(generation), ..ready }];
        let resource =
            json!({"metadata": {"generation": 2}, "spec": {"forProvider": {}}, "status": {"conditions": conditions}});
        serde_json::from_str(&resource.to_string()).unwrap()
    }

    #[test]
    fn a_failure_withdraws_ready_only_after_an_edit() {
        let message = |resource| after_failure(&resource, None, "why").and_then(|ready| ready.message);
        assert_eq!(message(stored("Available", 2)), None);
        assert_eq!(message(stored("Unavailable", 2)), None);
        assert_eq!(message(stored("Available", 1)).as_deref(), Some("why"));
        assert_eq!(message(stored(NOT_APPLIED, 2)).as_deref(), Some("why"));
    }

    #[test]
    fn a_renewal_counts_only_while_it_carries_an_edit() {
        let renewal = Assessment { renewal: Some("credentials".into()), ..Assessment::default() };
        assert!(!lags(&stored("Available", 2), &renewal, false));
        assert!(lags(&stored("Available", 1), &renewal, false));
        assert!(lags(&stored("Available", 2), &renewal, true));
        assert!(lags(&stored(NOT_APPLIED, 2), &renewal, false) && lags(&stored(CREATING, 2), &renewal, false));
        assert!(!lags(&stored(NOT_APPLIED, 2), &Assessment::default(), true));
    }
}
