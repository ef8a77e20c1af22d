//! Runs provider binaries through the same scenarios, and reports their figures against the project's targets.
//!
//! Each scenario has servers of its own and saves its figures in a folder, from which the report is drawn.

mod figures;
mod fleet;
mod lookout;
mod meters;
mod options;
mod report;
mod rig;
mod scenarios;
mod setting;
mod table;

use std::{fs, sync::LazyLock, time::Instant};

use anyhow::{Context, Result};

pub use self::options::Options;
use self::{figures::Results, options::Scenario, setting::Subject};

/// Runs the chosen scenarios, and returns the report on all that the results folder holds.
pub fn run(options: &Options) -> Result<String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let scenarios = options.chosen()?;
    fs::create_dir_all(&options.results).with_context(|| format!("cannot create {}", options.results.display()))?;
    for scenario in scenarios {
        progress(&format!("Scenario: {scenario}"));
        runtime
            .block_on(Box::pin(measure(scenario, options)))
            .with_context(|| format!("in the scenario {scenario}"))?;
    }
    report::write(&Results::load(&options.results)?, &options.results)
}

async fn measure(scenario: Scenario, options: &Options) -> Result<()> {
    use scenarios::*;
    let (folder, ours) = (&options.results, || Subject::ours(options));
    match scenario {
        Scenario::Provider => side_by_side(&ours().await?, options).await?.save(folder, scenario),
        Scenario::Baseline => side_by_side(&Subject::baseline(options)?, options).await?.save(folder, scenario),
        Scenario::Floor => floor(options).await?.save(folder, scenario),
        Scenario::Failover => failover(&ours().await?, options).await?.save(folder, scenario),
        Scenario::Import => import(&ours().await?, options).await?.save(folder, scenario),
        Scenario::Plan => plan(&ours().await?, options).await?.save(folder, scenario),
        Scenario::Scale => scale(&ours().await?, options).await?.save(folder, scenario),
        Scenario::Life => life(&ours().await?, options).await?.save(folder, scenario),
        Scenario::Shards => shards(&ours().await?, options).await?.save(folder, scenario),
        Scenario::Credentials => credentials(&ours().await?, options).await?.save(folder, scenario),
        Scenario::Churn => churn(&ours().await?, options).await?.save(folder, scenario),
    }
}

fn progress(text: &str) {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    eprintln!("[{:>4}s] {text}", START.elapsed().as_secs());
}
