//! The real provider in one process with a model of Kubernetes and the Argo CD simulator, on a paused clock.
//!
//! Every run follows from its seed. `SEEDS=100000` or `SEEDS=17..18` chooses the seeds of the random runs.

mod admin;
mod cast;
mod close_calls;
mod configs;
mod crash_points;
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
mod target_clusters;
mod world;

use std::{
    sync::atomic::{AtomicU64, Ordering},
    thread,
};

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

fn on_paused_clock<T>(run: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(Box::pin(run))
}
