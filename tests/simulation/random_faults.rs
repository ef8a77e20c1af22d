//! Random edits and faults. Safety is checked throughout; once the faults stop, all must converge and go quiet.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::time::sleep;

use crate::{
    cast::{Actor, Config, Kind, Version, places},
    network::{Faults, Mishap},
    on_paused_clock, run_all,
    world::{EVERY_RIGHT, World},
};

const STEPS: usize = 16;
/// Longer than a poll and its spread.
const QUIET: Duration = Duration::from_secs(70);

#[derive(Debug)]
enum Step {
    Apply(usize, Version),
    Delete(usize),
    Tamper(usize, usize),
    RemoveByHand(usize, usize),
    AddForeignLabel,
    RotateCredential,
    LoseConnectionSecret(usize),
    /// Puts an Application into our Project, so that the Project cannot simply be narrowed.
    Lodge(usize),
    /// Withdraws one verb, or all, from an actor's account. Another account on that server gets its rights back.
    WithdrawRights(usize, &'static str),
    /// With anonymous access on, so that nothing says so.
    ExpireToken(usize),
    Kill,
    AtWrite(u64, Mishap),
    LoseCalls,
    StaleReads,
    LagWatches,
    DropEvents,
    DelayEvents,
    Throttle,
    BreakWatches,
    Heal,
}

struct Run {
    world: World,
    log: Vec<String>,
    labelled_project: Option<String>,
    denials_pass_for_absence: bool,
}

impl Run {
    fn choose(&self, random: &mut fastrand::Rng) -> Step {
        let actors = &self.world.actors;
        let actor = random.usize(..actors.len());
        let contested = actors.iter().filter(|other| other.shares_object_with(&actors[actor])).count() > 1;
        let place = if contested { 0 } else { random.usize(..places(actors[actor].kind).len()) };
        match random.u32(..30) {
            0..=6 => Step::Apply(actor, Version { place, revision: random.u32(..3) }),
            7..=10 => Step::Delete(actor),
            11..=15 if actors[actor].kind == Kind::Project && random.bool() => Step::Lodge(actor),
            11 => Step::Tamper(actor, place),
            12 => Step::RemoveByHand(actor, place),
            13 => Step::AddForeignLabel,
            14 => Step::RotateCredential,
            15 => Step::LoseConnectionSecret(actor),
            16 | 17 => Step::WithdrawRights(actor, random.choice(["*", "get", "create", "update", "delete"]).unwrap()),
            18 => Step::ExpireToken(actor),
            19 => Step::Kill,
            20 | 21 => Step::AtWrite(random.u64(..6), random.choice([Mishap::Crash, Mishap::LostReply]).unwrap()),
            22 => Step::LoseCalls,
            23 => Step::StaleReads,
            24 => Step::LagWatches,
            25 => Step::DropEvents,
            26 => Step::BreakWatches,
            27 => Step::DelayEvents,
            28 => Step::Throttle,
            _ => Step::Heal,
        }
    }

    async fn take(&mut self, step: Step) {
        self.log.push(format!("{step:?}"));
        let (network, world) = (self.world.network.clone(), &mut self.world);
        match step {
            Step::Apply(actor, version) => world.apply(actor, version),
            Step::Delete(actor) => world.delete(actor),
            Step::Tamper(actor, place) => world.admin_of(actor).tamper(world.actors[actor].kind, place).await,
            // If it went between the provider's last look and its delete, nothing could save the project's entry.
            Step::RemoveByHand(actor, 0)
                if matches!(world.actors[actor].kind, Kind::Repository | Kind::WriteRepository)
                    && !world.rests_at(actor, 0) => {}
            // Nor could anything save the broader template.
            Step::RemoveByHand(actor, 1) if world.actors[actor].kind == Kind::RepositoryCredentials => {}
            Step::RemoveByHand(actor, place) => world.admin_of(actor).remove(world.actors[actor].kind, place).await,
            Step::AddForeignLabel => self.labelled_project = world.admins[0].label_project().await,
            Step::RotateCredential => world.rotate_credential(),
            Step::LoseConnectionSecret(actor) => {
                network.kubernetes.lock().delete(&world.actors[actor].connection_secret())
            }
            Step::Lodge(actor) => world.admin_of(actor).lodge().await,
            Step::WithdrawRights(actor, withdrawn) => {
                let account = world.actors[actor].config.account;
                let kept =
                    ["get", "create", "update", "delete"].into_iter().filter(|verb| ![*verb, "*"].contains(&withdrawn));
                let others = EVERY_RIGHT.lines().filter(|line| !line.contains(account)).map(str::to_owned);
                let lines = kept.map(|verb| format!("p, {account}, *, {verb}, *, allow")).chain(others);
                world.admin_of(actor).set_policy(&Vec::from_iter(lines).join("\n"));
            }
            Step::ExpireToken(actor) => {
                world.admin_of(actor).argocd.set_anonymous(true);
                world.give_token(world.actors[actor].config, -1);
            }
            Step::Kill => world.kill_provider(),
            Step::AtWrite(later, mishap) => {
                let mut state = network.state.lock();
                state.faults.at_write = Some((state.writes.len() as u64 + later, mishap));
            }
            Step::LoseCalls => network.state.lock().faults.loss_percent = 4,
            Step::StaleReads => network.state.lock().faults.stale_reads = true,
            Step::LagWatches => network.state.lock().faults.lagging_watches = true,
            Step::DropEvents => network.state.lock().faults.dropped_events = true,
            Step::DelayEvents => network.state.lock().faults.late_events = true,
            Step::Throttle => network.state.lock().faults.throttled = true,
            Step::BreakWatches => {
                let watched: Vec<_> = world.actors.iter().map(|actor| actor.path().collection).collect();
                network.kubernetes.lock().break_watches(|it| it == "/secrets" || watched.iter().any(|ours| ours == it));
            }
            Step::Heal => {
                network.state.lock().faults =
                    Faults { denials_pass_for_absence: self.denials_pass_for_absence, ..Faults::default() };
                for admin in &world.admins {
                    admin.set_policy(EVERY_RIGHT);
                    admin.evict().await;
                }
                Config::ALL.into_iter().for_each(|config| world.give_token(config, 0));
            }
        }
    }
}

/// Returns every write of the run.
async fn run(seed: u64, denials_pass_for_absence: bool) -> Result<Vec<String>> {
    let mut random = fastrand::Rng::with_seed(seed);
    // Few actors, so that many steps fall on each. Often both are of one kind, and then they may name one object.
    let kinds = [random.choice(Kind::ALL).unwrap(), random.choice(Kind::ALL).unwrap()];
    let mut actors = [(kinds[0], "a"), (kinds[usize::from(random.u32(..4) > 0)], "b")].map(|(kind, name)| Actor {
        namespaced: random.bool(),
        config: random.choice([Config::DEFAULT, Config::DEFAULT, Config::DEPUTY, Config::ABROAD]).unwrap(),
        ..Actor::new(kind, name)
    });
    actors[1].intrudes = random.u32(..4) == 0;
    let world = World::new(seed, actors.to_vec()).await;
    world.network.state.lock().faults.denials_pass_for_absence = denials_pass_for_absence;
    let mut run = Run { world, log: Vec::new(), labelled_project: None, denials_pass_for_absence };
    for actor in 0..actors.len() {
        run.take(Step::Apply(actor, Version::default())).await;
    }
    for _ in 0..STEPS {
        // Mostly in the middle of a pass, sometimes after a retry or two.
        let longest = random.choice([100, 500, 500, 4000]).unwrap();
        let pause = random.u64(..longest);
        run.log.push(format!("{pause} ms"));
        sleep(Duration::from_millis(pause)).await;
        let step = run.choose(&mut random);
        run.take(step).await;
    }
    run.take(Step::Heal).await;
    run.world.settle(QUIET).await.with_context(|| format!("{actors:?} after {}", run.log.join(", ")))?;
    if let Some(uid) = &run.labelled_project {
        ensure!(!run.world.admins[0].has_lost_label(uid).await, "another controller's label was removed");
    }
    Ok(run.world.writes())
}

#[test]
fn nothing_is_lost_under_random_faults_and_all_converges_when_they_stop() {
    let seeds = std::env::var("SEEDS").unwrap_or("500".into());
    let (first, end) = seeds.split_once("..").unwrap_or(("0", &seeds));
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let failures = run_all(seeds.clone(), |seed| async move { run(seed, false).await.map(drop) });
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    testbed::announce(&format!("the simulation passed seeds {seeds:?}"));
}

#[test]
fn a_provider_that_reads_every_denial_as_absence_is_caught() {
    let mut failures = (0..500).filter_map(|seed| on_paused_clock(run(seed, true)).err());
    assert!(failures.any(|failure| format!("{failure:#}").contains("was released while its object lives")));
}

#[test]
fn a_seed_gives_the_same_run_every_time() {
    for seed in 0..5 {
        assert_eq!(on_paused_clock(run(seed, false)).unwrap(), on_paused_clock(run(seed, false)).unwrap());
    }
}
