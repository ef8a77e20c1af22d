//! What one pass leaves for the next. All of it may be lost: it only spares writes and paces repeats.

use std::time::Duration;

use tokio::time::Instant;

use super::ResourceContext;
use crate::{
    api::{Key, digest},
    controller::index::Index,
};

/// Repairs of one field that are made at once before it counts as contested.
const FREE_REPAIRS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
/// A field that has stayed right for this long after a pause is no longer contested.
const TRUCE: Duration = Duration::from_secs(300);

/// A digest of what is new about a resource that has dependencies, and when a pass first saw that.
pub(super) type News = Option<Box<(u64, Instant)>>;

#[derive(Clone, Debug, Default)]
pub struct Memory {
    pub(super) status_written: Option<Instant>,
    /// The resource's version after that write, which the index may not have heard of yet.
    pub(super) status_version: u64,
    /// A digest of the last warning, and when it was filed.
    pub(super) warned: Option<(u64, Instant)>,
    pub(super) in_sync: Option<Instant>,
    /// That of the object when it was last reported.
    pub(super) object_version: u64,
    /// Whether this process saw the resource new and has not seen it ready.
    pub(super) awaits_readiness: bool,
    /// Since when every look has found the object of a live resource absent.
    pub(super) absent_since: Option<Instant>,
    pub(super) contest: Option<Box<Contest>>,
    pub(super) news: News,
    pub(super) deletion: DeletionProgress,
    /// Where the deletion last saw the object.
    pub(super) whereabouts: Option<String>,
    /// How many passes in a row have waited for a deletion or a move.
    pub(super) waits: u32,
}

/// How far the deletion of the external object has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DeletionProgress {
    #[default]
    NotBegun,
    /// Found absent, with no delete of ours to explain it.
    AbsentSince(Instant),
    Started,
    /// The server acknowledged a delete that it carries out at once.
    Done,
}

/// Stands for what a resource asks for. References, Secrets and ConfigMaps can change that without a new generation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DesiredState(u64);

impl DesiredState {
    /// The pass must have read the resource's Secrets and ConfigMaps by now.
    pub(super) fn of(resource: &ResourceContext, generation: i64) -> Self {
        Self(digest((generation, &resource.resolved, resource.secrets.digest_of_values())))
    }
}

/// Repairs of the same fields to the same desired state: the sign of another writer.
#[derive(Clone, Debug)]
pub struct Contest {
    desired: DesiredState,
    fields: Vec<String>,
    repairs: u32,
    last: Instant,
}

impl Contest {
    fn pause(&self) -> Duration {
        let excess = self.repairs.checked_sub(FREE_REPAIRS);
        excess.map_or(Duration::ZERO, |excess| {
            FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(excess)).min(LONGEST_PAUSE)
        })
    }

    fn continues(&self, desired: DesiredState, drift: &[String]) -> bool {
        let recent = self.last.elapsed() < self.pause() + TRUCE;
        recent && self.desired == desired && drift.iter().any(|field| self.fields.contains(field))
    }
}

impl Memory {
    /// How long to leave this drift alone, if it has been repaired too often.
    pub(super) fn repair_pause(&self, desired: DesiredState, drift: &[String]) -> Option<Duration> {
        let contest = self.contest.as_ref().filter(|contest| contest.continues(desired, drift))?;
        Some(contest.pause().saturating_sub(contest.last.elapsed())).filter(|left| !left.is_zero())
    }

    pub(super) fn note_repair(&mut self, desired: DesiredState, drift: &[String]) {
        let earlier = self.contest.take().filter(|contest| contest.continues(desired, drift));
        let repairs = earlier.map_or(1, |contest| contest.repairs.saturating_add(1));
        self.contest = Some(Box::new(Contest { desired, fields: drift.to_vec(), repairs, last: Instant::now() }));
    }
}

impl Index {
    pub fn memory(&self, key: &Key) -> Memory {
        self.scratch(key).unwrap_or_default()
    }

    pub fn remember(&self, key: &Key, uid: &str, new: Memory) {
        self.set_scratch(key, uid, new);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn repairs_of_one_field_slow_down_until_the_desired_state_changes_or_peace_returns() {
        let (path, revision) = (["source.path".to_owned()], ["source.targetRevision".to_owned()]);
        let first = DesiredState(1);
        let mut memory = Memory::default();
        let mut pauses = Vec::new();
        for _ in 0..13 {
            let pause = memory.repair_pause(first, &path).unwrap_or_default();
            pauses.push(pause.as_secs());
            tokio::time::advance(pause).await;
            memory.note_repair(first, &path);
        }
        assert_eq!(pauses, [0, 0, 0, 0, 0, 10, 20, 40, 80, 160, 320, 600, 600]);
        assert_eq!(memory.repair_pause(DesiredState(2), &path), None);
        assert_eq!(memory.repair_pause(first, &revision), None);

        tokio::time::advance(LONGEST_PAUSE + TRUCE).await;
        memory.note_repair(first, &path);
        assert_eq!(memory.repair_pause(first, &path), None);
    }
}
