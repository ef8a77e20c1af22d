use super::{row::number, *};
use crate::bench::figures::*;

fn run<T>(figures: T) -> Option<Run<T>> {
    Some(Run { setting: Setting::default(), figures })
}

fn creation(seconds: f64) -> Creation {
    Creation { applications: 1000, seconds, ..Default::default() }
}

fn floor(creation: Creation) -> Option<Run<Floor>> {
    run(Floor { creation, idle: ServerCpu { argocd: Some(1.0), kubernetes: 4.0 } })
}

fn ours() -> SideBySide {
    let traffic = Traffic { argocd_calls: 120, argocd_bytes: 1 << 20, kubernetes_writes: 1, ..Default::default() };
    let servers = ServerCpu { argocd: Some(1.5), kubernetes: 8.0 };
    SideBySide {
        creation: creation(70.0),
        rest: Window { seconds: 180.0, cpu: 2.0, memory: 10.0, anonymous_memory: 5.0, traffic, servers },
        repairs: vec![0.3, 9.0, 0.1, 0.2],
        secrets: 5000,
        memory_beside_secrets: 10.5,
        timeline: Timeline::default(),
    }
}

fn baseline() -> SideBySide {
    let traffic =
        Traffic { argocd_calls: 6000, argocd_connections: 6000, kubernetes_writes: 6000, ..Default::default() };
    SideBySide {
        creation: creation(100.0),
        rest: Window {
            seconds: 180.0,
            cpu: 36.0,
            memory: 114.0,
            anonymous_memory: 80.0,
            traffic,
            servers: ServerCpu { argocd: Some(51.0), kubernetes: 44.0 },
        },
        repairs: vec![25.0; 4],
        memory_beside_secrets: 351.0,
        ..ours()
    }
}

/// Each row without its first cell.
fn cells(results: &Results) -> Vec<String> {
    let table = row::table(&targets::rows(results).unwrap());
    table.lines().skip(2).map(|line| line.split_once(" | ").unwrap().1.trim_end_matches(" |").to_owned()).collect()
}

#[test]
fn figures_side_by_side_get_their_ratios_and_verdicts() {
    let results = Results {
        provider: run(ours()),
        baseline: run(baseline()),
        floor: floor(creation(62.0)),
        ..Default::default()
    };
    assert_eq!(
        cells(&results),
        [
            "10 MiB | 114 MiB (baseline) | 1/11.4 | at most 1/10, and under 48 MiB | met",
            "5 MiB | 80 MiB (baseline) | 1/16 |  | ",
            "0.5 MiB | 237 MiB (baseline) | 1/474 | under 5 MiB | met",
            "2 s | 36 s (baseline) | 1/18 | at most 1/20 | **missed**",
            "120 | 6,000 (baseline) | 1/50 | at most 1/50 | met",
            "1 MiB | 0 MiB (baseline) |  |  | ",
            "0.5 s | 50 s (baseline) | 1/100 | at most 1/20 | met",
            "4 s | 40 s (baseline) | 1/10 | at most 1/20 | **missed**",
            "0 | 6,000 (baseline) |  | none | met",
            "1 | 6,000 (baseline) | 1/6,000 | none | **missed**",
            "0 | 0 (baseline) |  | none | met",
            "0.25 s | 25 s (baseline) | 1/100 | at most 1/30, and under 1 s | met",
            "70 s | 100 s (baseline) | 0.7× | at most 1/2 | not needed",
            "70 s | 62 s (bare client) | 1.13× | at most 1.25× | met",
        ]
    );
    let slow = cells(&Results { floor: floor(creation(50.0)), ..results });
    assert!(slow[12..].iter().all(|row| row.ends_with("**missed**")), "{slow:#?}");
}

#[test]
fn without_a_baseline_a_ratio_is_never_met_but_a_limit_can_be_missed() {
    let rows = cells(&Results { provider: run(SideBySide { repairs: vec![1.0], ..ours() }), ..Default::default() });
    assert_eq!(rows[0], "10 MiB |  |  | at most 1/10, and under 48 MiB | not measured");
    assert_eq!(rows[11], "1 s |  |  | at most 1/30, and under 1 s | **missed**");
}

#[test]
fn unlike_runs_are_not_compared() {
    let smaller = Creation { applications: 20, ..creation(1.0) };
    for (baseline, floor, name) in [
        (run(SideBySide { creation: smaller.clone(), ..baseline() }), None, "the baseline"),
        (None, floor(smaller), "the floor"),
    ] {
        let refusal = targets::rows(&Results { provider: run(ours()), baseline, floor, ..Default::default() }).err();
        assert!(refusal.unwrap().to_string().starts_with(name));
    }
}

#[test]
fn churn_is_flat_despite_warming_up_and_spikes_but_not_with_a_leak() {
    let sample = |minute: u32| Vitals {
        at: f64::from(minute * 60),
        memory: if minute <= 5 {
            10.0
        } else if minute == 29 {
            90.0
        } else {
            20.0
        },
        sockets: f64::from(minute),
        tasks: None,
    };
    let churn = Churn { applications: 300, seconds: 1800.0, changes: 9000, samples: (1..=30).map(sample).collect() };
    assert_eq!(
        cells(&Results { churn: run(churn), ..Default::default() }),
        [
            "20 MiB | 20 MiB (early on) | 1× | at most 1.05× | met",
            "28 | 8 (early on) | 3.5× | at most 2 more | **missed**",
            " |  |  | at most 5 more | not measured",
        ]
    );
}

#[test]
fn ten_times_the_fleet_may_cost_eleven_times_as_much() {
    let fleet = |applications, peak_memory, cpu| Fleet {
        applications,
        peak_memory,
        rest: Window { cpu, ..Default::default() },
        ..Default::default()
    };
    let scale = Scale { small: fleet(1000, 20.0, 1.0), large: fleet(10_000, 160.0, 10.5), storm: Storm::default() };
    assert_eq!(
        cells(&Results { scale: run(scale), ..Default::default() })[..2],
        [
            "160 MiB | 20 MiB (with 1,000) | 8× | at most 11×, and under 160 MiB | **missed**",
            "10.5 s | 1 s (with 1,000) | 10.5× | at most 11× | met",
        ]
    );
}

#[test]
fn a_shard_is_judged_by_the_largest_and_by_what_it_holds_above_idle() {
    let memory =
        Shards { idle_memory: 10.0, shard_memory: vec![40.0, 55.0], unsharded_memory: 110.0, ..Default::default() };
    assert_eq!(
        cells(&Results { shards: run(Shards { repeated: 1, ..memory }), ..Default::default() }),
        [
            "55 MiB |  |  | under 64 MiB | met",
            "45 MiB | 100 MiB (unsharded) | 1/2.22 | at most 1/2.5 | **missed**",
            "0 |  |  | none | met",
            "1 |  |  | none | **missed**",
        ]
    );
}

#[test]
fn numbers_keep_three_digits_and_all_whole_ones() {
    let shown = [0.0, 0.0424, 10.0, 99.96, -0.25, -1234.4, 1_234_567.0].map(number);
    assert_eq!(shown, ["0", "0.042", "10", "100", "-0.25", "-1,234", "1,234,567"]);
}
