//! Two fleets of different sizes, each adopted, left alone, and taken up again after a restart. The larger then
//! goes through the storms.

use std::time::Duration;

use anyhow::{Result, ensure};
use testbed::{Provider, simulator::Simulator, wire::kubernetes::Time};
use tokio::time::{interval, sleep};

use super::storm::storms;
use crate::bench::{
    Options,
    figures::{Fleet, Run, Scale, mebibytes},
    fleet,
    meters::{Recorder, counts_as_synced},
    progress,
    rig::{Backend, Rig},
    setting::Subject,
};

/// How often, on average, Argo CD's controller compares an Application that nobody touches.
const RESYNC: Duration = Duration::from_secs(150);

pub async fn scale(subject: &Subject, options: &Options) -> Result<Run<Scale>> {
    let small = fleet_of(options.applications, subject, options).await?.0;
    let (large, provider, rig) = fleet_of(options.large_fleet, subject, options).await?;
    let storm = Box::pin(storms(&rig, &provider, options)).await?;
    Ok(Run { setting: rig.setting(&subject.description).await?, figures: Scale { small, large, storm } })
}

async fn fleet_of(size: usize, subject: &Subject, options: &Options) -> Result<(Fleet, Provider<()>, Rig)> {
    let rig = Rig::launch(&subject.crds, Backend::Simulator).await?;
    let provider = rig.start(subject, &[]).await?;
    Recorder::new(&provider).during(rig.adopt(size)).await?;
    let figures = tokio::select! {
        figures = rest_and_restart(&rig, &provider, size, options) => figures?,
        never = resync(rig.simulator()?, size) => never,
    };
    Ok((figures, provider, rig))
}

async fn rest_and_restart(rig: &Rig, provider: &Provider<()>, size: usize, options: &Options) -> Result<Fleet> {
    sleep(options.pause).await;
    let rest = rig.observe(provider, options.window).await?;
    let first_peak = mebibytes(provider.peak_memory()?);
    progress(&format!("{first_peak:.1} MiB at peak, {:.2} s of CPU, {:?}", rest.cpu, rest.traffic));

    let status = provider.terminate().await?;
    ensure!(status.success(), "the provider ended with {status}\n{}", provider.log_tail());
    let after_restart = rig.observe(provider, options.restart_window).await?;
    counts_as_synced(provider, size).await?;
    rig.all_are(&["SYNCED", "READY"], size).await?;
    let second_peak = mebibytes(provider.peak_memory()?);
    progress(&format!("After a restart, {second_peak:.1} MiB at peak, {:?}", after_restart.traffic));
    Ok(Fleet { applications: size, peak_memory: first_peak.max(second_peak), rest, after_restart })
}

/// Moves each Application's `reconciledAt` in turn, so that the watch is as busy as with a real controller.
async fn resync(simulator: &Simulator, size: usize) -> ! {
    let (mut ticks, mut number) = (interval(RESYNC.div_f64(size as f64)), 0);
    loop {
        ticks.tick().await;
        let now = Time { seconds: Some(jiff::Timestamp::now().as_second()), nanos: None };
        simulator
            .amend_application(&fleet::name(number), |it| it.status.get_or_insert_default().reconciled_at = Some(now));
        number = (number + 1) % size;
    }
}
