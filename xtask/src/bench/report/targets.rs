//! The project's targets, as rows over the saved figures.

use anyhow::{Result, ensure};

use super::large_fleets::{credentials, life, scale, shards, storm};
use super::row::{
    Row,
    Target::{MoreBy, Times, Under, Zero},
    Unit::{Count, Mebibytes, Seconds},
    count, duration,
};
use crate::bench::figures::{
    Churn, Failover, Floor, Import, Plan, Results, Run, ServerCpu, SideBySide, Vital, mebibytes, median, worst,
};

pub fn rows(results: &Results) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    if let Some(ours) = &results.provider {
        check_comparable(ours, results)?;
        let baseline = results.baseline.as_ref().map(|run| &run.figures);
        rows.extend(side_by_side(&ours.figures, baseline, results.floor.as_ref().map(|run| &run.figures)));
    }
    rows.extend(results.life.iter().flat_map(|run| life(&run.figures)));
    rows.extend(results.scale.iter().flat_map(|run| scale(&run.figures).into_iter().chain(storm(&run.figures.storm))));
    rows.extend(results.shards.iter().flat_map(|run| shards(&run.figures)));
    rows.extend(results.credentials.iter().flat_map(|run| credentials(&run.figures)));
    rows.extend(results.churn.iter().flat_map(|run| churn(&run.figures)));
    rows.extend(results.import.iter().flat_map(|run| import(&run.figures)));
    rows.extend(results.plan.iter().map(|run| plan(&run.figures)));
    rows.extend(results.failover.iter().map(|run| failover(&run.figures)));
    Ok(rows)
}

/// The folder may hold runs from different days, and a ratio of unlike runs would mislead.
fn check_comparable(ours: &Run<SideBySide>, results: &Results) -> Result<()> {
    let conditions = |Run { setting, figures }: &Run<SideBySide>| {
        let sizes = (figures.creation.applications, figures.rest.seconds, figures.repairs.len(), figures.secrets);
        (sizes, setting.servers.clone(), setting.hardware.clone())
    };
    let advice = "was measured with other sizes, servers or hardware: run it again, or use another --results folder";
    ensure!(results.baseline.iter().all(|baseline| conditions(baseline) == conditions(ours)), "the baseline {advice}");
    let is_alike = results.floor.iter().all(|Run { setting, figures }| {
        (figures.creation.applications, &setting.servers, &setting.hardware)
            == (ours.figures.creation.applications, &ours.setting.servers, &ours.setting.hardware)
    });
    ensure!(is_alike, "the floor {advice}");
    Ok(())
}

fn side_by_side(ours: &SideBySide, baseline: Option<&SideBySide>, floor: Option<&Floor>) -> Vec<Row> {
    let row = |what: &str, unit, figure: fn(&SideBySide) -> Option<f64>| {
        Row::new(what, unit, figure(ours)).against(baseline.and_then(figure), "baseline")
    };
    let (size, secrets, window) = (count(ours.creation.applications), count(ours.secrets), duration(ours.rest.seconds));
    let added = |what: &str, cpu: fn(ServerCpu) -> Option<f64>| {
        let by = |provider: &SideBySide| cpu(provider.rest.servers - floor?.idle);
        Row::new(format!("CPU time that it adds to {what}"), Seconds, by(ours))
            .against(baseline.and_then(by), "baseline")
            .target(Times(1.0 / 20.0))
    };
    let mut rows = vec![
        row(&format!("Resident memory, {size} Applications"), Mebibytes, |it| Some(it.rest.memory))
            .target(Times(1.0 / 10.0))
            .target(Under(48.0)),
        row("The part of it that is not code", Mebibytes, |it| Some(it.rest.anonymous_memory)),
        row(&format!("Its growth beside {secrets} unrelated Secrets of 20 kB"), Mebibytes, |it| {
            Some(it.memory_beside_secrets - it.rest.memory)
        })
        .target(Under(5.0)),
        row(&format!("CPU time over {window} at rest"), Seconds, |it| Some(it.rest.cpu)).target(Times(1.0 / 20.0)),
        row("Calls to Argo CD in that time", Count, |it| Some(it.rest.traffic.argocd_calls as f64))
            .target(Times(1.0 / 50.0)),
        row("Bytes from Argo CD", Mebibytes, |it| Some(mebibytes(it.rest.traffic.argocd_bytes))),
        added("argocd-server", |servers| servers.argocd),
        added("kube-apiserver", |servers| Some(servers.kubernetes)),
        row("New connections to Argo CD", Count, |it| Some(it.rest.traffic.argocd_connections as f64)).target(Zero),
        row("Writes to Kubernetes", Count, |it| Some(it.rest.traffic.kubernetes_writes as f64)).target(Zero),
        row("Writes to Argo CD", Count, |it| Some(it.rest.traffic.argocd_writes as f64)).target(Zero),
        row(&format!("A hand edit until it is repaired, median of {}", ours.repairs.len()), Seconds, |it| {
            median(it.repairs.iter().copied())
        })
        .target(Times(1.0 / 30.0))
        .target(Under(1.0)),
    ];
    let creation =
        row(&format!("{size} new Applications until all exist in Argo CD"), Seconds, |it| Some(it.creation.seconds));
    let bound_by_servers = Row::new("Or, where the servers are the limit", Seconds, ours.creation.seconds);
    rows.extend(
        creation
            .target(Times(0.5))
            .either(bound_by_servers.against(floor.map(|it| it.creation.seconds), "bare client").target(Times(1.25))),
    );
    rows
}

/// The first sixth of the run is left to warming up. The second is compared with the last, by their medians.
fn churn(churn: &Churn) -> [Row; 3] {
    let sixth = |index: f64, vital: Vital| {
        let within = |at: f64| (at * 6.0 / churn.seconds).ceil().min(6.0) == index;
        median(churn.samples.iter().filter(|sample| within(sample.at)).filter_map(vital))
    };
    let row = |what: &str, unit, vital| Row::new(what, unit, sixth(6.0, vital)).against(sixth(2.0, vital), "early on");
    let (length, changes, size) = (duration(churn.seconds), count(churn.changes), count(churn.applications));
    [
        row(
            &format!("Memory after {length} of churn: {changes} changes to {size} large Applications"),
            Mebibytes,
            |it| Some(it.memory),
        )
        .target(Times(1.05)),
        row("Open sockets by then", Count, |it| Some(it.sockets)).target(MoreBy(2.0)),
        row("Live tasks by then", Count, |it| it.tasks).target(MoreBy(5.0)),
    ]
}

fn plan(plan: &Plan) -> Row {
    Row::new(format!("A plan of {} unchanged Applications", count(plan.applications)), Seconds, plan.seconds)
        .target(Under(10.0))
}

fn import(import: &Import) -> [Row; 2] {
    let what = format!("Import of {} large Applications", count(import.applications));
    [
        Row::new(what, Seconds, import.seconds).target(Under(30.0)),
        Row::new("Its peak memory", Mebibytes, import.peak_memory).target(Under(200.0)),
    ]
}

fn failover(Failover { applications, handovers }: &Failover) -> Row {
    let (size, tries) = (count(*applications), handovers.len());
    let what = format!("A leader's stop until the standby writes, {size} large Applications, worst of {tries}");
    Row::new(what, Seconds, worst(handovers)).target(Under(5.0))
}
