//! The command line. Its defaults are the sizes that the targets are set for.

use std::{fmt, path::PathBuf, time::Duration};

use anyhow::{Result, ensure};
use clap::{ValueEnum, builder::RangedU64ValueParser};
use crossplane_runtime::api::clock::parse_interval;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Scenario {
    /// Side by side: creation, rest, hand edits and unrelated Secrets, for --provider
    Provider,
    /// The same for --baseline
    Baseline,
    /// Creation by a bare client, which shows how fast the servers allow it to be, and their rest with no provider
    Floor,
    /// From a leader's clean stop to the standby's first write
    Failover,
    /// The import command, on the simulator
    Import,
    /// The plan command, for a fleet that is unchanged
    Plan,
    /// Two large fleets at rest and after a restart, and the larger in a storm of status changes, on the simulator
    Scale,
    /// A large fleet from its creation to its deletion, and the same by a bare client
    Life,
    /// A very large fleet on four shards and on one provider, on the simulator
    Shards,
    /// Clusters, Projects and Repositories with Secrets, at rest and after a restart, on the simulator
    Credentials,
    /// Steady changes of every kind, on the simulator
    Churn,
}

#[derive(clap::Parser)]
pub struct Options {
    /// What to measure. By default, all that the given binaries allow; with none, only the report is drawn
    scenarios: Vec<Scenario>,
    /// A build of this provider
    #[arg(long, value_name = "PATH")]
    pub provider: Option<PathBuf>,
    /// The provider to compare with. It runs in a network namespace, which needs root
    #[arg(long, value_name = "PATH", requires = "baseline_crds")]
    pub baseline: Option<PathBuf>,
    /// The folder of the baseline's CRDs
    #[arg(long, value_name = "DIR")]
    pub baseline_crds: Option<PathBuf>,
    /// What the report calls the baseline, which cannot tell its own version
    #[arg(long, value_name = "TEXT", default_value = "the Go provider")]
    pub baseline_name: String,
    /// Where the figures, report.md and performance.svg are kept
    #[arg(long, value_name = "DIR", default_value = "target/bench")]
    pub results: PathBuf,

    /// Applications side by side, in a failover, in a plan, and in the smaller of the two large fleets
    #[arg(long, value_name = "N", default_value = "1000", value_parser = count())]
    pub applications: usize,
    /// How long a provider is left alone after a burst of work, before it is measured
    #[arg(long, value_name = "TIME", default_value = "15s", value_parser = parse_interval)]
    pub pause: Duration,
    /// How long a settled provider is measured
    #[arg(long, value_name = "TIME", default_value = "3m", value_parser = parse_interval)]
    pub window: Duration,
    /// Hand edits, each of another Application
    #[arg(long, value_name = "N", default_value = "20", value_parser = count())]
    pub edits: usize,
    /// The time over which the hand edits are spread. One poll interval is fair to a provider that polls
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = parse_interval)]
    pub edit_spread: Duration,
    /// Unrelated Secrets of 20 kB
    #[arg(long, value_name = "N", default_value = "5000", value_parser = count())]
    pub secrets: usize,
    /// Applications in the larger of the two large fleets, and from creation to deletion
    #[arg(long, value_name = "N", default_value = "10000", value_parser = count())]
    pub large_fleet: usize,
    /// Applications on all shards together
    #[arg(long, value_name = "N", default_value = "100000", value_parser = count())]
    pub sharded_fleet: usize,
    /// Resources of each kind with Secrets. A tenth as many are measured for comparison
    #[arg(long, value_name = "N", default_value = "1000", value_parser = count())]
    pub credentials: usize,
    /// How long calls are counted after a restart
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = parse_interval)]
    pub restart_window: Duration,
    /// Applications under churn
    #[arg(long, value_name = "N", default_value = "300", value_parser = count())]
    pub churn_fleet: usize,
    /// How long the churn lasts
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = parse_interval)]
    pub churn_time: Duration,
    /// The time between two changes of the churn
    #[arg(long, value_name = "TIME", default_value = "200ms", value_parser = parse_interval)]
    pub churn_step: Duration,
    /// Applications to import
    #[arg(long, value_name = "N", default_value = "5000", value_parser = count())]
    pub import_fleet: usize,
}

impl Options {
    /// The scenarios to run. What one of them lacks is refused now, and not after the others have run.
    pub(super) fn chosen(&self) -> Result<Vec<Scenario>> {
        let (has_provider, has_baseline) = (self.provider.is_some(), self.baseline.is_some());
        for path in [&self.provider, &self.baseline, &self.baseline_crds].into_iter().flatten() {
            ensure!(path.exists(), "{} does not exist", path.display());
        }
        let mut chosen = self.scenarios.clone();
        if chosen.is_empty() {
            let has_binary = |it: &Scenario| if *it == Scenario::Baseline { has_baseline } else { has_provider };
            chosen.extend(Scenario::value_variants().iter().copied().filter(has_binary));
        }
        for &scenario in &chosen {
            match scenario {
                Scenario::Floor => {}
                Scenario::Baseline => ensure!(has_baseline, "the scenario {scenario} needs --baseline"),
                _ => ensure!(has_provider, "the scenario {scenario} needs --provider"),
            }
            let edits_by_hand = matches!(scenario, Scenario::Provider | Scenario::Baseline);
            ensure!(!edits_by_hand || self.edits <= self.applications, "--edits cannot exceed --applications");
            let edits_a_fleet = matches!(scenario, Scenario::Scale | Scenario::Life);
            ensure!(
                !edits_a_fleet || 2 * self.edits <= self.large_fleet,
                "--edits cannot exceed half of --large-fleet"
            );
        }
        Ok(chosen)
    }
}

impl fmt::Display for Scenario {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1_000_000)
}
