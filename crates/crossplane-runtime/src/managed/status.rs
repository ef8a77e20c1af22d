//! The status that a pass leads to, and whether it is worth a write. Each write wakes the resource's composite.

use std::collections::BTreeMap;

use serde_json::{
    Value,
    value::{RawValue, to_raw_value},
};

use super::{
    order,
    oversize::{self, STATUS_COMPLETE},
};
use crate::{
    api::{
        HealthField, annotations,
        conditions::{Change, Condition, DEPENDENCIES_READY, EXPIRING, READY, VALID},
        resource::{Managed, Status},
    },
    controller::{Event, Mark},
};

/// What a pass found out. Whatever it did not find out stays as it was.
#[derive(Default)]
pub struct Report {
    pub conditions: Vec<Condition>,
    pub at_provider: Option<Value>,
    /// The types of the conditions that have nothing to say any more.
    pub dropped: Vec<&'static str>,
    /// What is probably not as it was meant, once the manifest has been reviewed.
    pub warnings: Option<Vec<String>>,
    /// What a restart may resume from. It goes along with a write, and is worth one only if its Secrets are new.
    pub digest: Option<String>,
}

pub fn next(resource: &Managed, report: Report, volatile: &[&str]) -> (Status, Change) {
    let (mut status, generation) = (resource.status.clone(), resource.metadata.generation);
    let mut change = Change::None;
    for dropped in report.dropped {
        change = change.max(status.conditions.remove(dropped));
    }
    for condition in report.conditions {
        change = change.max(status.conditions.set(condition, generation));
    }
    if let Some(warnings) = report.warnings {
        let invalid = Condition::new(VALID, false, "LikelyMistake").because(&warnings.join(". "));
        let conditions = &mut status.conditions;
        change = change.max(if warnings.is_empty() {
            conditions.remove(VALID)
        } else {
            conditions.set(invalid, generation)
        });
    }
    if let Some(mut seen) = report.at_provider {
        // What Kubernetes has refused once is not offered again.
        if status.conditions.get(STATUS_COMPLETE).is_some() {
            change = change.max(cut(&mut status, &mut seen, generation));
        }
        let stored = || serde_json::from_str(status.at_provider.as_ref()?.get()).ok();
        if change == Change::None && !stored().is_some_and(|stored| alike(&stored, &seen, volatile)) {
            change = Change::Detail;
        }
        status.at_provider = to_raw_value(&seen).ok();
    }
    let request = resource.metadata.annotation(annotations::RECONCILE_REQUESTED).map(str::to_owned);
    if request.is_some() && request != status.last_handled_reconcile_at {
        (status.last_handled_reconcile_at, change) = (request, Change::Transition);
    }
    if Mark::has_newer_secrets(report.digest.as_deref(), status.observed_digest.as_deref()) {
        change = change.max(Change::Detail);
    }
    (status.observed_generation, status.observed_digest) = (Some(generation), report.digest);
    (status, change)
}

/// Cuts a status that Kubernetes has refused for its size.
pub fn shorten(status: &mut Status, generation: i64) {
    let Some(mut seen) = status.at_provider.as_ref().and_then(|it| serde_json::from_str(it.get()).ok()) else { return };
    cut(status, &mut seen, generation);
    status.at_provider = to_raw_value(&seen).ok();
}

fn cut(status: &mut Status, seen: &mut Value, generation: i64) -> Change {
    match oversize::cut(seen) {
        Some(condition) => status.conditions.set(condition, generation),
        None => status.conditions.remove(STATUS_COMPLETE),
    }
}

/// The events that a written status calls for. They follow from what is stored, so no retry or restart repeats one.
pub fn news(before: &Status, after: &Status, health: Option<&HealthField>) -> Vec<Event> {
    let [warned, warning] = [before, after].map(|status| status.conditions.get(VALID));
    let warning = warning.filter(|_| warning != warned).and_then(|it| it.message.as_ref());
    let warning = warning.map(|message| Event::warning("LikelyMistake", message));
    let [told, expiring] =
        [before, after].map(|status| status.conditions.get(EXPIRING).and_then(|it| it.message.as_ref()));
    let expiring = expiring.filter(|_| expiring != told).map(|message| Event::warning(EXPIRING, message));
    let [known, cycle] = [before, after].map(|status| {
        status.conditions.get(DEPENDENCIES_READY).filter(|it| it.reason == order::CYCLE)?.message.as_ref()
    });
    let cycle = cycle.filter(|_| cycle != known).map(|message| Event::warning(order::CYCLE, message));
    let health = health.and_then(|field| change_of_health(before, after, field));
    [warning, expiring, cycle, health].into_iter().flatten().collect()
}

fn change_of_health(before: &Status, after: &Status, field: &HealthField) -> Option<Event> {
    let health = |status: &Status| {
        let health = field.pointer.split('/').skip(1).try_fold(status.at_provider.as_deref()?, member)?;
        serde_json::from_str::<String>(health.get()).ok()
    };
    let (old, new) = health(before).zip(health(after)).filter(|(old, new)| old != new)?;
    let change = format!("Health went from {old} to {new}");
    let why = after.conditions.get(READY).and_then(|ready| ready.message.as_ref());
    let message = why.map_or(change.clone(), |why| format!("{change}; not ready: {why}"));
    Some(Event { warning: field.alarming.contains(&new.as_str()), reason: "HealthChanged", message })
}

/// Skips over the other members, which may be most of a large status.
fn member<'a>(object: &'a RawValue, name: &str) -> Option<&'a RawValue> {
    serde_json::from_str::<BTreeMap<String, &RawValue>>(object.get()).ok()?.remove(name)
}

fn alike(stored: &Value, seen: &Value, volatile: &[&str]) -> bool {
    match (stored, seen) {
        (Value::Object(stored), Value::Object(seen)) => {
            let same = |(name, value): (&String, &Value)| {
                seen.get(name).is_some_and(|new| volatile.contains(&name.as_str()) || alike(value, new, volatile))
            };
            stored.len() == seen.len() && stored.iter().all(same)
        }
        (Value::Array(stored), Value::Array(seen)) => {
            stored.len() == seen.len() && stored.iter().zip(seen).all(|(stored, seen)| alike(stored, seen, volatile))
        }
        // Kubernetes stores 2.0 as 2 and 1e19 in all its digits, and parsing such a number may be off in its last bit.
        (Value::Number(stored), Value::Number(seen)) if stored.is_f64() || seen.is_f64() => {
            let [stored, seen] = [stored, seen].map(|number| number.as_f64().unwrap_or_default());
            (stored - seen).abs() <= seen.abs() * 2.0 * f64::EPSILON
        }
        _ => stored == seen,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn change(seen: Value) -> Change {
        let at_provider = json!({"health": "Healthy", "history": [{"id": 1, "at": "noon"}]});
        let resource = json!({"metadata": {}, "spec": {"forProvider": {}}, "status": {"atProvider": at_provider}});
        let report = Report { at_provider: Some(seen), ..Report::default() };
        next(&serde_json::from_str(&resource.to_string()).unwrap(), report, &["at"]).1
    }

    #[test]
    fn a_number_that_kubernetes_respells_is_no_change() {
        let same =
            |stored, seen| alike(&serde_json::from_str(stored).unwrap(), &serde_json::from_str(seen).unwrap(), &[]);
        assert!(same("2", "2.0") && same("1000", "1e3") && same("0", "0.0"));
        assert!(same("9223372036854776000", "9.223372036854776e+18"));
        assert!(same("18446744073709552000", "1.8446744073709552e+19"));
        assert!(!same("2", "2.000001") && !same("9007199254740992", "9007199254740993"));
    }

    #[test]
    fn a_timestamp_that_moves_alone_is_no_change() {
        assert_eq!(change(json!({"health": "Healthy", "history": [{"id": 1, "at": "night"}]})), Change::None);
        assert_eq!(change(json!({"health": "Healthy", "history": [{"id": 2, "at": "night"}]})), Change::Detail);
        assert_eq!(change(json!({"health": "Healthy"})), Change::Detail);
    }
}
