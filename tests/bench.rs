//! A tiny run of the benchmark. Its counts are asserted, and none of its times.

use std::fs;

use anyhow::{Context, Result};
use clap::Parser;
use serde_json::Value;
use xtask::bench::{self, Options};

const TINY: &str = "--applications=4 --edits=2 --secrets=3 --churn-fleet=4 --large-fleet=6 --sharded-fleet=8 \
                    --credentials=2 --restart-window=500ms \
                    --pause=300ms --window=500ms --edit-spread=200ms --churn-time=2s";

/// Returns the report, and the figures that each scenario saved.
fn run<const N: usize>(scenarios: [&str; N]) -> Result<(String, [Value; N])> {
    // Each run starts API servers of its own, and a small machine cannot start many at once.
    static TURN: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _turn = TURN.lock();
    let results = tempfile::tempdir()?;
    let folder = results.path().to_str().context("the folder's name is not text")?;
    let start = ["bench", "--results", folder];
    let measure = ["--provider", env!("CARGO_BIN_EXE_provider-argocd")].into_iter().chain(TINY.split(' '));
    let report = bench::run(&Options::try_parse_from(start.into_iter().chain(measure).chain(scenarios))?)?;
    assert_eq!(bench::run(&Options::try_parse_from(start)?)?, report, "the saved figures give the same report");
    let saved = |name| serde_json::from_slice::<Value>(&fs::read(format!("{folder}/{name}.json")).unwrap()).unwrap();
    Ok((report, scenarios.map(|name| saved(name)["figures"].take())))
}

/// The figure, what it is compared with, the ratio, the target and the verdict.
fn row<'a>(report: &'a str, what: &str) -> Vec<&'a str> {
    let line = report.lines().find(|line| line.starts_with(&format!("| {what}")));
    line.unwrap_or_else(|| panic!("no row {what}:\n{report}")).split('|').skip(2).take(5).map(str::trim).collect()
}

#[test]
fn the_provider_and_the_bare_client_are_measured_on_the_same_work() -> Result<()> {
    let (report, [provider, floor]) = run(["provider", "floor"])?;
    assert_eq!(provider["creation"]["traffic"]["argocd_writes"], 4);
    assert_eq!(floor["creation"]["traffic"]["argocd_writes"], 4);
    assert_eq!(provider["repairs"].as_array().map(Vec::len), Some(2));
    assert_eq!(row(&report, "Writes to Argo CD"), ["0", "", "", "none", "met"]);
    assert_eq!(row(&report, "New connections"), ["0", "", "", "none", "met"]);
    assert_eq!(row(&report, "CPU time over")[3..], ["at most 1/20", "not measured"]);

    let seconds = |figures: &Value| figures["seconds"].as_f64().context("no time was saved");
    let is_close = seconds(&provider["creation"])? <= seconds(&floor["creation"])? * 1.25;
    assert_eq!(row(&report, "Or, where the servers")[4], if is_close { "met" } else { "**missed**" });
    Ok(())
}

#[test]
fn the_provider_keeps_up_with_churn_while_its_vitals_are_sampled() -> Result<()> {
    let (_, [churn]) = run(["churn"])?;
    assert!(churn["changes"].as_u64() >= Some(5), "each kind of change is made");
    for vital in ["memory", "sockets", "tasks"] {
        assert!(churn["samples"][0][vital].as_f64() > Some(1.0), "{vital}: {}", churn["samples"][0]);
    }
    Ok(())
}

#[test]
fn a_plan_of_the_fleet_is_timed() -> Result<()> {
    let (report, [plan]) = run(["plan"])?;
    assert_eq!(plan["applications"], 4);
    assert_eq!(row(&report, "A plan of 4 unchanged")[3], "under 10 s");
    Ok(())
}

#[test]
fn a_fleet_lives_through_storms_and_restarts_until_it_is_deleted() -> Result<()> {
    let (report, [scale, life]) = run(["scale", "life"])?;
    let storm = &scale["storm"];
    assert_eq!(storm["traffic"]["argocd_writes"], 0);
    assert_eq!(
        [&storm["hand_edits"], &storm["user_edits"], &life["repairs"]].map(|it| it.as_array().unwrap().len()),
        [2; 3]
    );
    assert_eq!(row(&report, "Calls to Argo CD in that storm")[3..], ["at most 100", "met"]);
    assert_eq!(life["creation"]["traffic"]["argocd_writes"], 6);
    Ok(())
}

#[test]
fn a_restored_fleet_changes_shard_and_resources_with_secrets_rest() -> Result<()> {
    let (_, [shards, credentials]) = run(["shards", "credentials"])?;
    assert_eq!([&shards["moved"], &shards["lost"]], [1, 0]);
    assert_eq!(shards["shard_memory"].as_array().map(Vec::len), Some(4));
    assert_eq!(credentials["large"]["after_restart"]["traffic"]["argocd_writes"], 0);
    Ok(())
}
