//! Single stories that the random runs meet seldom or never.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use testbed::simulator::Role;
use tokio::time::sleep;

use crate::{
    cast::{Actor, Kind, Version},
    network::{Faults, Mishap},
    on_paused_clock,
    world::{EVERY_RIGHT, World},
};

#[test]
fn a_stale_read_after_a_crash_does_not_repeat_a_delete_onto_a_projects_repository() -> Result<()> {
    crash_after_a_delete(Kind::Repository, 0, "/DeleteRepository")
}

#[test]
fn a_stale_read_after_a_crash_does_not_repeat_a_delete_onto_a_broader_template() -> Result<()> {
    crash_after_a_delete(Kind::RepositoryCredentials, 1, "/DeleteRepositoryCredentials")
}

/// At `place`, the object has a neighbour that a second delete would hit.
fn crash_after_a_delete(kind: Kind, place: usize, method: &str) -> Result<()> {
    (0..20).try_for_each(|seed| {
        on_paused_clock(async {
            let mut world = World::new(seed, vec![Actor::new(kind, "a")]).await;
            world.apply(0, Version { place, revision: 0 });
            sleep(Duration::from_secs(5)).await;
            let next_write = world.writes().len() as u64;
            let at_write = Some((next_write, Mishap::Crash));
            world.network.state.lock().faults = Faults { stale_reads: true, at_write, ..Faults::default() };
            world.delete(0);
            world.settle(Duration::ZERO).await?;
            assert!(world.writes()[next_write as usize].ends_with(method));
            Ok(())
        })
    })
}

#[test]
fn a_new_resource_takes_over_an_application_from_another_project_without_a_warning() -> Result<()> {
    on_paused_clock(async {
        let actors = ["old", "new"].map(|name| Actor::new(Kind::Application, name));
        let mut world = World::new(0, actors.to_vec()).await;
        world.apply(0, Version::default());
        world.settle(Duration::ZERO).await?;
        let uids = |world: &World| {
            Vec::from_iter(
                world.network.servers[0].stored_applications().iter().map(|it| it.metadata.clone().unwrap().uid),
            )
        };
        let before = uids(&world);
        // Without its finalizer the resource goes at once, and leaves the Application.
        world.network.kubernetes.lock().apply(&actors[0].path(), json!({"metadata": {"finalizers": []}}));
        world.delete(0);
        sleep(Duration::from_secs(1)).await;

        let earlier_writes = world.writes().len();
        world.apply(1, Version { place: 1, revision: 0 });
        world.settle(Duration::ZERO).await?;
        assert_eq!(uids(&world), before);
        let events = world.writes().split_off(earlier_writes).into_iter().filter(|write| write.ends_with("/events"));
        assert_eq!(events.count(), 2, "only the adoption and the update are worth an event");
        Ok(())
    })
}

#[test]
fn an_application_is_followed_in_the_project_that_it_was_deleted_in() -> Result<()> {
    on_paused_clock(async {
        let mut world = World::new(0, vec![Actor::new(Kind::Application, "a")]).await;
        world.apply(0, Version::default());
        world.settle(Duration::ZERO).await?;
        world.network.servers[0].set_running(Role::Controller, false);

        // The move is made, but never recorded.
        world.apply(0, Version { place: 1, revision: 0 });
        await_write(&world, "ApplicationService/Update").await?;
        world.kill_provider();
        world.delete(0);
        await_write(&world, "ApplicationService/Delete").await?;
        world.admins[0].set_policy("p, provider, applications, *, home/*, allow");
        sleep(Duration::from_secs(30)).await;

        world.admins[0].set_policy(EVERY_RIGHT);
        world.network.servers[0].set_running(Role::Controller, true);
        world.settle(Duration::ZERO).await
    })
}

async fn await_write(world: &World, method: &str) -> Result<()> {
    let written = async {
        while !world.writes().iter().any(|write| write.ends_with(method)) {
            sleep(Duration::from_millis(1)).await;
        }
    };
    Ok(tokio::time::timeout(Duration::from_secs(10), written).await?)
}
