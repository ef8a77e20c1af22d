//! The real provider in one process with a model of Kubernetes and the Argo CD simulator, on a paused clock.
//!
//! Every run follows from its seed. `SEEDS=100000` or `SEEDS=17..18` chooses the seeds of the random runs.

mod admin;
mod cast;
mod close_calls;
mod configs;
mod crash_points;
mod crowd;
mod destinations;
mod fleet;
mod invariants;
mod kubernetes;
mod listings;
mod network;
mod onboarding;
mod ownership;
mod random_faults;
mod releases;
mod restarts;
mod shards;
mod storms;
mod target_clusters;
mod world;

use std::{
    sync::atomic::{AtomicU64, Ordering},
    thread,
};

use anyhow::Context;

use crate::network::Mishap;

/// Runs `run` for each number on all cores, each on a clock of its own, and returns the failures.
fn run_all<F: Future<Output = anyhow::Result<()>>>(
    numbers: std::ops::Range<u64>,
    run: impl Fn(u64) -> F + Sync,
) -> Vec<String> {
    let next = AtomicU64::new(numbers.start);
    let work = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|n| *n < numbers.end);
        let failures =
            numbers.filter_map(|number| Some(format!("#{number}: {:#}", on_paused_clock(run(number)).err()?)));
        failures.take(3).collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let workers: Vec<_> =
            (0..thread::available_parallelism().map_or(1, usize::from)).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

/// Lives a scenario through once with no fault, and then with a crash and with a lost reply at each of its writes.
/// Returns those writes.
fn survive_each_write<F: Future<Output = anyhow::Result<Vec<String>>>>(
    live_through: impl Fn(Option<(u64, Mishap)>) -> F + Sync,
) -> Vec<String> {
    let clean = on_paused_clock(live_through(None)).unwrap();
    for mishap in [Mishap::Crash, Mishap::LostReply] {
        let failures = run_all(0..clean.len() as u64, async |number| {
            let lived = live_through(Some((number, mishap))).await;
            lived.map(drop).context(format!("{mishap:?} at {}", clean[number as usize]))
        });
        assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    }
    clean
}

fn on_paused_clock<T>(run: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(Box::pin(run))
}
