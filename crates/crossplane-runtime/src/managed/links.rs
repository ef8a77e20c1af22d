//! Lets a value that a reference has written into the spec follow its target to a new address.
//!
//! The record remembers each value that was seen to equal its target's output. So a value that the user has edited
//! since stays as it is, and one whose resource was paused during the move still follows.

use std::collections::BTreeSet;

use serde_json::Value;

use super::ResourceContext;
use crate::{
    api::{Key, Output, Record, Reference, Types},
    controller::{Engine, Priority},
};

/// The record is an annotation, and all of a resource's annotations must fit in 256 KiB.
const MOST_LINKS: usize = 500;

pub struct Links {
    followed: &'static [Types],
    recorded: BTreeSet<String>,
    /// What to record once the manifest has been applied.
    pub current: BTreeSet<String>,
}

impl Links {
    pub fn new(followed: &'static [Types], recorded: BTreeSet<String>) -> Self {
        Self { followed, recorded, current: BTreeSet::new() }
    }

    pub fn follows(&self, reference: &Reference) -> bool {
        self.followed.contains(&reference.target)
    }

    /// Replaces the one of `values` that came from an earlier `output` of `target`. Says whether there was one.
    pub fn follow(
        &mut self,
        (engine, follower): (&Engine, &Key),
        (target, output): (&Key, &str),
        values: &mut [Value],
        in_list: bool,
    ) -> bool {
        // A value in a list is never rewritten, so a move must not wait for its link to go.
        let link = |value: &str| Record::link(target, output, value) + if in_list { " in a list" } else { "" };
        let now = engine.index.read(target, |entry| entry.profile.exports.get(output).map(str::to_owned)).flatten();
        let is_linked = |value: &Value| value.as_str().is_some_and(|value| self.recorded.contains(&link(value)));
        let position = now.as_ref().and_then(|now| values.iter().position(|value| value == now));
        let Some(value) = position.or_else(|| values.iter().position(is_linked)).and_then(|at| values.get_mut(at))
        else {
            return false;
        };
        if in_list || now.is_none() {
            engine.dependencies.add(follower, target.clone());
        }
        let written = value.as_str().unwrap_or_default().to_owned();
        let moved = now.filter(|now| *now != written);
        if self.current.len() < MOST_LINKS {
            self.current.insert(link(moved.as_ref().filter(|_| !in_list).unwrap_or(&written)));
        }
        moved.map(|now| *value = now.into()).is_some()
    }
}

impl ResourceContext {
    /// The resources, of any shard, that have yet to follow this one away from a value of its output.
    pub fn followers(&self, output: Output, value: &str) -> Vec<Key> {
        let followers = self.engine.index.followers(&self.key, output.0, value);
        // One that was resumed after a restart has not heard of the move.
        followers.iter().for_each(|follower| self.engine.wake(follower, Priority::Routine));
        followers
    }
}
