//! The targets for large fleets, which have no baseline.

use super::row::{
    Row,
    Target::{AtMost, Times, Under, Zero},
    Unit::{Count, Mebibytes, Seconds},
    count, duration,
};
use crate::bench::figures::{Credentials, Fleet, Life, Mixed, Scale, Shards, Storm, Window, median, worst};

const BARE: &str = "bare client";

pub fn life(life: &Life) -> [Row; 5] {
    let (size, rest) = (count(life.creation.applications), duration(life.rest.seconds));
    let beside_floor =
        |what: &str, seconds, floor| Row::new(what, Seconds, seconds).against(floor, BARE).target(Times(1.1));
    [
        beside_floor(&format!("Creating {size} Applications"), life.creation.seconds, life.floor_creation),
        Row::new(
            format!("Calls to Argo CD over {rest} at rest with them"),
            Count,
            life.rest.traffic.argocd_calls as f64,
        ),
        Row::new(format!("A repair among them, worst of {}", life.repairs.len()), Seconds, worst(&life.repairs))
            .target(Under(1.0)),
        beside_floor("Deleting them", life.deletion, life.floor_deletion),
        Row::new("Peak memory over all that", Mebibytes, life.peak_memory).target(Under(64.0)),
    ]
}

pub fn storm(storm: &Storm) -> Vec<Row> {
    let (size, restart) = (count(storm.applications), &storm.restart);
    let mut rows = vec![
        Row::new(
            format!("{size} large Applications change health, until every status is current"),
            Seconds,
            storm.seconds,
        )
        .against(storm.floor, BARE)
        .target(Times(1.25)),
        Row::new("Calls to Argo CD in that storm", Count, storm.traffic.argocd_calls as f64).target(AtMost(100.0)),
        Row::new("Peak memory in the storms", Mebibytes, storm.peak_memory),
    ];
    for (edit, times) in [("A hand edit", &storm.hand_edits), ("A user's edit", &storm.user_edits)] {
        let median = median(times.iter().copied());
        rows.push(Row::new(format!("{edit} during a storm, median"), Seconds, median).target(Under(1.0)));
        rows.push(Row::new(format!("The worst of {}", times.len()), Seconds, worst(times)).target(Under(5.0)));
    }
    rows.extend([
        Row::new("From a restart with them until an edit lands that was made before it", Seconds, restart.earlier_edit)
            .target(Under(10.0)),
        Row::new("Until one lands that is made a second after it", Seconds, restart.later_edit).target(Under(10.0)),
        Row::new("Until a hand edit is repaired", Seconds, restart.repair),
    ]);
    rows
}

pub fn scale(Scale { small, large, .. }: &Scale) -> [Row; 4] {
    let (size, smaller) = (count(large.applications), format!("with {}", count(small.applications)));
    let row = |what: &str, unit, figure: fn(&Fleet) -> f64| {
        Row::new(what, unit, figure(large)).against(figure(small), &smaller)
    };
    let linear = Times(1.1 * large.applications as f64 / small.applications as f64);
    let (rest, restart) = (duration(large.rest.seconds), duration(large.after_restart.seconds));
    [
        row(&format!("Peak memory, {size} large Applications, restart included"), Mebibytes, |it| it.peak_memory)
            .target(linear)
            .target(Under(160.0)),
        row(&format!("CPU time over {rest} at rest with them"), Seconds, |it| it.rest.cpu).target(linear),
        row(&format!("Calls to Argo CD within {restart} of the restart"), Count, |it| {
            it.after_restart.traffic.argocd_calls as f64
        }),
        row("Calls to Kubernetes in that time", Count, |it| it.after_restart.traffic.kubernetes_calls as f64),
    ]
}

pub fn shards(shards: &Shards) -> [Row; 4] {
    let (size, largest) = (count(shards.applications), worst(&shards.shard_memory));
    let what = format!("Peak memory of the largest of {} shards, {size} small Applications", shards.shard_memory.len());
    [
        Row::new(what, Mebibytes, largest).target(Under(64.0)),
        Row::new("The part of that above idle", Mebibytes, largest.map(|peak| peak - shards.idle_memory))
            .against(shards.unsharded_memory - shards.idle_memory, "unsharded")
            .target(Times(0.4)),
        Row::new(format!("Writes lost when {} change shard", count(shards.moved)), Count, shards.lost as f64)
            .target(Zero),
        Row::new("Writes made twice", Count, shards.repeated as f64).target(Zero),
    ]
}

pub fn credentials(Credentials { small, large }: &Credentials) -> [Row; 3] {
    let (size, length) = (count(large.of_each_kind), duration(large.rest.seconds));
    let row = |what: String, figure: fn(&Mixed) -> u64| {
        Row::new(what, Count, figure(large) as f64)
            .against(figure(small) as f64, &format!("with {}", count(small.of_each_kind)))
    };
    fn calls(window: &Window) -> u64 {
        window.traffic.argocd_calls + window.traffic.kubernetes_calls
    }
    let kinds = format!("{size} each of Clusters, Projects and Repositories with Secrets");
    [
        // A window may or may not catch one more round of calls.
        row(format!("Calls to both servers over {length} at rest, renewed watches aside, {kinds}"), |it| {
            calls(&it.rest) - it.rest.traffic.kubernetes_watches
        })
        .target(Times(1.5)),
        // Each type's watch lasts 290 s, and all began together. So a window catches all of them or none.
        row("Kubernetes watches renewed in that time".into(), |it| it.rest.traffic.kubernetes_watches)
            .target(Under(50.0)),
        row(format!("Calls within {length} of a restart, pages of lists included"), |it| calls(&it.after_restart))
            .target(Under(large.of_each_kind as f64)),
    ]
}
