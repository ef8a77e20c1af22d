//! Who gets an object when accounts, configs and servers differ, for every kind and wherever a crash falls.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tokio::time::sleep;

use crate::{
    cast::{Actor, Config, Kind, Version},
    invariants::condition,
    network::Mishap,
    on_paused_clock, run_all,
    world::World,
};

const FIRST: Version = Version { place: 0, revision: 0 };
const SECOND: Version = Version { place: 0, revision: 1 };
const A_WHILE: Duration = Duration::from_secs(20);
/// More than any kind's first pass makes.
const FIRST_WRITES: u64 = 10;

/// Runs a story for every kind, with a crash after each of the first writes in turn.
fn at_every_crash_point<F: Future<Output = Result<()>>>(story: impl Fn(Kind, (u64, Mishap)) -> F + Sync) {
    let failures = run_all(0..Kind::ALL.len() as u64 * FIRST_WRITES, async |number| {
        let (kind, write) = (Kind::ALL[(number / FIRST_WRITES) as usize], number % FIRST_WRITES);
        story(kind, (write, Mishap::Crash)).await.with_context(|| format!("{kind:?}, crash at write {write}"))
    });
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn never_adopt(world: &World, actor: usize) {
    let patch = json!({"spec": {"forProvider": {"adoption": "Never"}}});
    world.network.kubernetes.lock().apply(&world.actors[actor].path(), patch);
}

#[test]
fn an_interrupted_create_is_no_adoption() {
    at_every_crash_point(async |kind, crash| {
        let mut world = World::new(0, vec![Actor::new(kind, "a")]).await;
        world.network.state.lock().faults.at_write = Some(crash);
        world.apply(0, FIRST);
        never_adopt(&world, 0);
        world.settle(Duration::ZERO).await?;
        world.delete(0);
        world.settle(Duration::ZERO).await
    });
}

#[test]
fn a_refused_resource_changes_and_deletes_nothing() {
    at_every_crash_point(async |kind, crash| {
        let mut world = World::new(0, vec![Actor { intrudes: true, ..Actor::new(kind, "a") }]).await;
        world.network.state.lock().faults.at_write = Some(crash);
        world.apply(0, FIRST);
        world.settle(Duration::ZERO).await?;
        world.delete(0);
        world.settle(Duration::ZERO).await
    });
}

#[test]
fn a_denied_create_claims_nothing() {
    at_every_crash_point(async |kind, crash| {
        let actors = vec![Actor { config: Config::DEPUTY, ..Actor::new(kind, "denied") }, Actor::new(kind, "allowed")];
        let mut world = World::new(0, actors).await;
        world.admins[0].set_policy("g, provider, role:admin\np, deputy, *, get, *, allow");
        world.network.state.lock().faults.at_write = Some(crash);
        world.apply(0, FIRST);
        sleep(A_WHILE).await;
        world.network.state.lock().faults.at_write = None;
        world.apply(1, SECOND);
        world.settle(Duration::ZERO).await?;
        ensure!(world.rests_at(1, 0), "the account with the rights does not own it");
        world.delete(0);
        world.settle(Duration::ZERO).await
    });
}

#[test]
fn what_was_owned_at_one_address_gives_no_right_at_another() -> Result<()> {
    Kind::ALL.into_iter().try_for_each(|kind| on_paused_clock(readdress(kind)).with_context(|| format!("{kind:?}")))
}

async fn readdress(kind: Kind) -> Result<()> {
    let abroad = Actor { config: Config::ABROAD, ..Actor::new(kind, "abroad") };
    let mut world = World::new(0, vec![Actor::new(kind, "home"), abroad]).await;
    world.apply(0, FIRST);
    never_adopt(&world, 0);
    world.settle(Duration::ZERO).await?;
    // The simulators count their uids alike, so this one makes its object twice.
    for declares in [true, false, true] {
        if declares {
            world.apply(1, SECOND)
        } else {
            world.delete(1)
        }
        world.settle(Duration::ZERO).await?;
    }

    let config = Config::DEFAULT.path(false);
    world.network.kubernetes.lock().apply(&config, Config::ABROAD.manifest());
    sleep(A_WHILE).await;
    let resource = world.resource(0).context("it has gone")?;
    let refusal = condition(&resource, "Ready")["message"].to_string();
    ensure!(refusal.contains("already belongs to"), "{resource}");

    // Without its finalizer the owner goes at once, and leaves its object.
    world.network.kubernetes.lock().apply(&world.actors[1].path(), json!({"metadata": {"finalizers": []}}));
    world.delete(1);
    sleep(5 * A_WHILE).await;
    let resource = world.resource(0).context("it has gone")?;
    ensure!(condition(&resource, "Ready")["message"].to_string().contains("exists already"), "{resource}");
    let left = world.admins[1].find(kind).await;
    ensure!(Vec::from_iter(left.iter().map(|it| it.version)) == [SECOND], "the other server has {left:?}");

    world.network.kubernetes.lock().apply(&config, Config::DEFAULT.manifest());
    sleep(A_WHILE).await;
    ensure!(world.rests_at(0, 0), "it has lost its own object: {:?}", world.resource(0));
    world.check_safety()
}
