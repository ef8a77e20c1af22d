//! Many resources of a few kinds on one config, and the calls that they cause.

use std::{collections::BTreeMap, time::Duration};

use serde_json::json;
use testbed::simulator::Role;
use tokio::time::{Instant, sleep};

use crate::{
    cast::{Actor, Kind, Version},
    kubernetes::Path,
    world::World,
};

/// The default of `--max-reconcile-rate`.
pub const RATE: usize = 10;
pub const SECOND: Duration = Duration::from_secs(1);
/// A poll and its spread.
pub const POLL: Duration = Duration::from_secs(67);

pub struct Crowd(pub World);

impl Crowd {
    /// The last resource of each kind is an actor, which the administrator can tamper with.
    pub async fn new(kinds: &[(Kind, usize)]) -> Self {
        let mut world = World::new(1, kinds.iter().map(|(kind, _)| Actor::new(*kind, "z")).collect()).await;
        // With no status moving, every call is one that the provider chose to make.
        world.network.servers[0].set_running(Role::Controller, false);
        sleep(SECOND).await;
        world.network.state.lock().calls = Some(Vec::new());
        for (index, &(kind, count)) in kinds.iter().enumerate() {
            let mut manifest = world.actors[index].manifest(&world.admins[0], Version::default());
            (manifest["metadata"], manifest["spec"]["deletionPolicy"]) = (json!({}), "Orphan".into());
            for path in members(&world.actors[index], count) {
                if kind == Kind::Repository {
                    manifest["spec"]["forProvider"]["repo"] = format!("https://git.test/{}", path.name).into();
                }
                world.network.kubernetes.lock().apply(&path, manifest.clone());
            }
            world.apply(index, Version::default());
        }
        sleep(30 * SECOND).await;
        Self(world)
    }

    pub async fn settled(kinds: &[(Kind, usize)]) -> Self {
        let crowd = Self::new(kinds).await;
        sleep(POLL).await;
        crowd.take_calls();
        crowd
    }

    pub fn take_calls(&self) -> Vec<(Instant, String)> {
        self.0.network.state.lock().calls.replace(Vec::new()).unwrap()
    }

    /// How often each call was made since the last time, less the config's own health checks.
    pub fn tally(&self) -> BTreeMap<String, usize> {
        let housekeeping = ["Version", "Settings", "Session", "secrets", "providerconfigs"];
        let mut tally = BTreeMap::new();
        for (_, call) in
            self.take_calls().into_iter().filter(|(_, it)| !housekeeping.iter().any(|part| it.contains(part)))
        {
            *tally.entry(call).or_default() += 1;
        }
        tally
    }

    pub async fn is_at(&self, kind: Kind, revision: u32) -> bool {
        self.0.admins[0].find(kind).await.iter().map(|found| found.version.revision).eq([revision])
    }
}

pub fn members(actor: &Actor, count: usize) -> impl Iterator<Item = Path> {
    (1..count).map(|number| Path { name: format!("member-{number}"), ..actor.path() })
}
