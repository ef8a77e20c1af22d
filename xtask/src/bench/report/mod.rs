//! Turns saved figures into a Markdown page and a plot.

mod large_fleets;
mod plot;
mod row;
mod targets;
#[cfg(test)]
mod tests;

use std::{fs, path::Path};

use anyhow::{Result, ensure};

use super::{figures::Results, setting::Setting};

const PLOT: &str = "performance.svg";

/// Writes both into `folder`, and returns the page.
pub fn write(results: &Results, folder: &Path) -> Result<String> {
    let rows = targets::rows(results)?;
    ensure!(
        !rows.is_empty(),
        "{} holds no figures of this provider yet: measure one with --provider",
        folder.display()
    );
    let mut page = format!("{}\n{}", row::table(&rows), settings(results));
    if let Some(plot) = plot::draw(results) {
        fs::write(folder.join(PLOT), plot)?;
        page += &format!("\n![Memory over time]({PLOT})\n");
    }
    fs::write(folder.join("report.md"), &page)?;
    Ok(page)
}

fn settings(results: &Results) -> String {
    let runs = [
        ("Side by side", results.provider.as_ref().map(|run| &run.setting)),
        ("Baseline", results.baseline.as_ref().map(|run| &run.setting)),
        ("Floor", results.floor.as_ref().map(|run| &run.setting)),
        ("Scale", results.scale.as_ref().map(|run| &run.setting)),
        ("Life", results.life.as_ref().map(|run| &run.setting)),
        ("Shards", results.shards.as_ref().map(|run| &run.setting)),
        ("Credentials", results.credentials.as_ref().map(|run| &run.setting)),
        ("Churn", results.churn.as_ref().map(|run| &run.setting)),
        ("Import", results.import.as_ref().map(|run| &run.setting)),
        ("Plan", results.plan.as_ref().map(|run| &run.setting)),
        ("Failover", results.failover.as_ref().map(|run| &run.setting)),
    ];
    let lines = runs.into_iter().filter_map(|(name, setting)| {
        let Setting { subject, servers, hardware, date } = setting?;
        Some(format!("| {name} | {subject} | {servers} | {hardware} | {date} |\n"))
    });
    format!("| Run | Of | Against | All on | Date |\n|---|---|---|---|---|\n{}", String::from_iter(lines))
}
