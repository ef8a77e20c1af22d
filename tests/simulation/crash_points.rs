//! Each kind's whole life, run again for each write in it: with a crash right after that write, and with its reply lost.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::{
    cast::{Actor, Kind, TOKEN_MINUTES, Version, places},
    network::Mishap,
    on_paused_clock, run_all,
    world::World,
};

const QUIET: Duration = Duration::from_secs(11);

/// After every stage, `settle` checks that Argo CD holds exactly what is declared. Returns every write.
async fn live_through(kind: Kind, mishap: Option<(u64, Mishap)>) -> Result<Vec<String>> {
    let namespaced = Kind::ALL.iter().position(|it| *it == kind).unwrap() % 2 == 0;
    let mut world = World::new(0, vec![Actor { namespaced, ..Actor::new(kind, "a") }]).await;
    world.network.state.lock().faults.at_write = mishap;

    world.apply(0, Version { place: 0, revision: 0 });
    world.settle(QUIET).await.context("create")?;
    world.apply(0, Version { place: 0, revision: 1 });
    world.settle(QUIET).await.context("update")?;
    if places(kind).len() > 1 {
        world.apply(0, Version { place: 1, revision: 1 });
        world.settle(QUIET).await.context("move")?;
    }
    if kind.traits().has_credential {
        world.rotate_credential();
        world.settle(QUIET).await.context("rotation")?;
    }
    if kind.traits().is_token {
        tokio::time::sleep(Duration::from_secs(60 * u64::from(TOKEN_MINUTES + 1))).await;
        world.settle(QUIET).await.context("renewal")?;
    }
    world.delete(0);
    world.settle(QUIET).await.context("delete")?;
    ensure!(world.network.state.lock().faults.at_write.is_none(), "the run never came to that write");
    Ok(world.writes())
}

/// The creates and deletes that no fault may repeat.
fn births_and_deaths(kind: Kind, writes: &[String]) -> Vec<&String> {
    let verbs = ["Create", "Delete"].into_iter().filter(|verb| !kind.traits().may_repeat.contains(verb));
    writes.iter().filter(|write| verbs.clone().any(|verb| write.contains(&format!("/{verb}")))).collect()
}

fn sweep(mishap: Mishap) {
    let mut points = 0;
    for kind in Kind::ALL {
        let clean = on_paused_clock(live_through(kind, None)).unwrap();
        let failures = run_all(0..clean.len() as u64, async |number| {
            let about = format!("{kind:?}, {mishap:?} at {}", clean[number as usize]);
            let writes = live_through(kind, Some((number, mishap))).await.context(about.clone())?;
            ensure!(
                births_and_deaths(kind, &writes) == births_and_deaths(kind, &clean),
                "{about}: {:?}",
                births_and_deaths(kind, &writes)
            );
            Ok(())
        });
        assert!(failures.is_empty(), "{}", failures.join("\n\n"));
        points += clean.len();
    }
    testbed::announce(&format!("{mishap:?} at each of {points} writes ended as the fault-free run does"));
}

#[test]
fn a_crash_after_any_write_changes_no_outcome() {
    sweep(Mishap::Crash);
}

#[test]
fn the_loss_of_any_reply_changes_no_outcome() {
    sweep(Mishap::LostReply);
}
