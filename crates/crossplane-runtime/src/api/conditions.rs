//! Crossplane's status conditions, and how much a change to them matters.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{clock, shorten};

const MESSAGE_LIMIT: usize = 2048;

pub const READY: &str = "Ready";
pub const SYNCED: &str = "Synced";
pub const UP_TO_DATE: &str = "UpToDate";
pub const VALID: &str = "Valid";
pub const EXPIRING: &str = "CredentialsExpiring";
pub const MOVING: &str = "Moving";
pub const DEPENDENCIES_READY: &str = "DependenciesReady";

/// One aspect of the object's state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// The aspect. Each type is listed once.
    pub r#type: String,
    /// True, False or Unknown.
    pub status: String,
    /// Why, in one word.
    pub reason: String,
    /// Why, in a sentence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// When the status or the reason last changed.
    #[schemars(extend("format" = "date-time"))]
    pub last_transition_time: String,
    /// The metadata.generation that the condition is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

impl Condition {
    pub fn new(r#type: &str, holds: bool, reason: &str) -> Self {
        Self {
            r#type: r#type.to_owned(),
            status: if holds { "True" } else { "False" }.to_owned(),
            reason: reason.to_owned(),
            message: None,
            last_transition_time: clock::now_rfc3339(),
            observed_generation: None,
        }
    }

    pub fn because(self, message: &str) -> Self {
        Self { message: Some(shorten(message, MESSAGE_LIMIT)), ..self }
    }

    pub fn holds(&self) -> bool {
        self.status == "True"
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    /// Only detail moved; it can wait to be written with more.
    Detail,
    /// Something that others wait on moved.
    Transition,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Conditions(Vec<Condition>);

impl Conditions {
    pub fn get(&self, r#type: &str) -> Option<&Condition> {
        self.0.iter().find(|condition| condition.r#type == r#type)
    }

    pub fn holds(&self, r#type: &str) -> bool {
        self.get(r#type).is_some_and(Condition::holds)
    }

    /// Replaces the condition of that type and leaves the others, foreign ones too.
    pub fn set(&mut self, mut new: Condition, generation: i64) -> Change {
        new.observed_generation = Some(generation);
        let Some(old) = self.0.iter_mut().find(|old| old.r#type == new.r#type) else {
            self.0.push(new);
            return Change::Transition;
        };
        let same_state = (&old.status, &old.reason) == (&new.status, &new.reason);
        if same_state {
            new.last_transition_time.clone_from(&old.last_transition_time);
        }
        let change = if !same_state || old.observed_generation != new.observed_generation {
            Change::Transition
        } else if old.message != new.message {
            Change::Detail
        } else {
            Change::None
        };
        *old = new;
        change
    }

    pub fn remove(&mut self, r#type: &str) -> Change {
        let before = self.0.len();
        self.0.retain(|condition| condition.r#type != r#type);
        if self.0.len() == before { Change::None } else { Change::Transition }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_new_state_or_generation_is_a_transition() {
        let waiting = |message| Condition::new(READY, false, "Unavailable").because(message);
        let mut conditions = Conditions::default();
        let first = Condition { last_transition_time: "2020-01-01T00:00:00Z".into(), ..waiting("a") };
        assert_eq!(conditions.set(first, 1), Change::Transition);
        assert_eq!(conditions.set(waiting("a"), 1), Change::None);
        assert_eq!(conditions.set(waiting("b"), 1), Change::Detail);
        assert_eq!(conditions.set(waiting("b"), 2), Change::Transition);
        assert_eq!(conditions.get(READY).unwrap().last_transition_time, "2020-01-01T00:00:00Z");
        assert_eq!(conditions.set(Condition::new(READY, true, "Available"), 2), Change::Transition);
        assert_ne!(conditions.get(READY).unwrap().last_transition_time, "2020-01-01T00:00:00Z");
    }
}
