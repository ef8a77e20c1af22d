//! Changes of status alone, which the provider takes from the watch's events.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use testbed::eventually;
use tokio::time::sleep;

use crate::{
    cast::{Kind, OURS, Version},
    crowd::{Crowd, POLL, RATE, SECOND, members},
    kubernetes::Path,
    network::Faults,
    on_paused_clock, run_all, survive_each_write,
};

/// More than the provider holds snapshots of.
const MANY: usize = 400;

struct Storm {
    crowd: Crowd,
    paths: Vec<Path>,
}

impl Storm {
    async fn over(count: usize) -> Self {
        let crowd = Crowd::settled(&[(Kind::Application, count)]).await;
        Self { paths: members(&crowd.0.actors[0], count).collect(), crowd }
    }

    fn set_health(&self, name: &str, health: &str) {
        self.crowd.0.network.servers[0].amend_application(name, |it| {
            // As a Git webhook does.
            it.metadata.get_or_insert_default().annotations.insert("argocd.argoproj.io/refresh".into(), health.into());
            let status = it.status.get_or_insert_default();
            status.health.get_or_insert_default().status = Some(health.into());
        });
    }

    fn blow(&self, health: &str) {
        self.paths.iter().for_each(|path| self.set_health(&path.name, health));
    }

    fn showing(&self, health: &str) -> usize {
        let kubernetes = self.crowd.0.network.kubernetes.lock();
        let shows = |path: &&Path| kubernetes.get(path).unwrap()["status"]["atProvider"]["health"]["status"] == health;
        self.paths.iter().filter(shows).count()
    }

    async fn until_all_show(&self, health: &str) -> Result<()> {
        eventually("every status to be current", || async {
            ensure!(self.showing(health) == self.paths.len(), "{} are {health}", self.showing(health));
            Ok(())
        })
        .await
    }

    fn set_faults(&self, faults: Faults) {
        self.crowd.0.network.state.lock().faults = faults;
    }
}

#[test]
fn a_storm_needs_no_get_lets_edits_through_and_waits_while_kubernetes_is_busy() {
    on_paused_clock(async {
        let mut storm = Storm::over(MANY).await;
        storm.blow("Degraded");
        sleep(5 * SECOND).await;
        assert_eq!(storm.showing("Degraded"), MANY - 1);
        let calls = storm.crowd.tally();
        assert_eq!([calls["ApplicationService/Watch"], calls["PUT applications"]], [1, MANY - 1]);
        assert_eq!(calls.keys().filter(|call| call.contains("Service/")).count(), 1, "{calls:?}");

        sleep(POLL).await;
        storm.crowd.take_calls();
        storm.set_faults(Faults { throttled: true, ..Faults::default() });
        storm.blow("Healthy");
        sleep(2 * POLL).await;
        let calls = storm.crowd.tally();
        assert!(calls["PUT applications"] < 3 * RATE && !calls.contains_key("ApplicationService/Get"), "{calls:?}");

        storm.crowd.0.apply(0, Version { revision: 1, place: 0 });
        sleep(SECOND).await;
        assert!(storm.crowd.is_at(Kind::Application, 1).await, "a user's edit");
        storm.crowd.0.admins[0].tamper(Kind::Application, 0).await;
        sleep(SECOND).await;
        assert!(storm.crowd.is_at(Kind::Application, 1).await, "an edit by hand");

        storm.set_faults(Faults::default());
        storm.until_all_show("Healthy").await.unwrap();
    });
}

#[test]
fn what_is_behind_is_fetched_one_by_one_if_no_stream_brings_it() {
    on_paused_clock(async {
        let storm = Storm::over(MANY).await;
        storm.set_faults(Faults { slow_watches: 100 * POLL, ..Faults::default() });
        storm.blow("Degraded");
        sleep(30 * SECOND).await;
        assert_eq!(storm.showing("Degraded"), MANY - 1);
        assert!((100..200).contains(&storm.crowd.tally()["ApplicationService/Get"]));
    });
}

#[test]
fn changes_of_detail_are_still_gathered_and_need_no_get_either() {
    on_paused_clock(async {
        let storm = Storm::over(2).await;
        for second in 0..30 {
            storm.crowd.0.network.servers[0].amend_application(&storm.paths[0].name, |it| {
                it.status.get_or_insert_default().summary.get_or_insert_default().images =
                    vec![format!("app:{second}")];
            });
            sleep(SECOND).await;
        }
        sleep(10 * SECOND).await;
        let calls = storm.crowd.tally();
        assert_eq!([calls.get("PUT applications"), calls.get("ApplicationService/Get")], [Some(&4), None]);
        let resource = storm.crowd.0.network.kubernetes.lock().get(&storm.paths[0]).cloned().unwrap();
        assert_eq!(resource["status"]["atProvider"]["summary"]["images"], json!(["app:29"]));
    });
}

#[test]
fn many_changes_of_detail_that_wait_do_not_keep_another_change_out() {
    on_paused_clock(async {
        let storm = Storm::over(MANY).await;
        let (quiet, restless) = storm.paths.split_last().unwrap();
        for turn in 0..8 {
            for path in restless {
                storm.crowd.0.network.servers[0].amend_application(&path.name, |it| {
                    it.status.get_or_insert_default().summary.get_or_insert_default().images =
                        vec![format!("app:{turn}")];
                });
            }
            if turn == 4 {
                storm.set_health(&quiet.name, "Degraded");
            }
            sleep(6 * SECOND).await;
        }
        assert_eq!(storm.showing("Degraded"), 1);
    });
}

#[test]
fn an_event_that_comes_after_a_later_look_does_not_take_the_status_back() {
    let failures = run_all(0..10, async |seed| {
        let mut storm = Storm::over(1).await;
        fastrand::seed(seed);
        storm.paths = vec![storm.crowd.0.actors[0].path()];
        storm.set_faults(Faults { late_events: true, ..Faults::default() });
        ["Progressing", "Degraded"].iter().for_each(|health| storm.set_health(OURS, health));
        let request = json!({"metadata": {"annotations": {"crossplane.io/reconcile-requested-at": "now"}}});
        storm.crowd.0.network.kubernetes.lock().apply(&storm.paths[0], request);
        let mut has_shown_the_last = false;
        for _ in 0..3000 {
            sleep(Duration::from_millis(5)).await;
            has_shown_the_last |= storm.showing("Degraded") == 1;
            ensure!(!has_shown_the_last || storm.showing("Degraded") == 1, "the status went back");
        }
        storm.until_all_show("Degraded").await
    });
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_status_that_changes_back_is_not_compared_with_a_stale_resource() {
    on_paused_clock(async {
        let storm = Storm::over(5).await;
        storm.blow("Healthy");
        sleep(POLL).await;
        storm.set_faults(Faults { lagging_watches: true, ..Faults::default() });
        storm.blow("Degraded");
        sleep(SECOND / 5).await;
        assert_eq!(storm.showing("Degraded"), 4);
        storm.blow("Healthy");
        sleep(11 * SECOND).await;
        assert_eq!(storm.showing("Healthy"), 4);
    });
}

#[test]
fn no_crash_and_no_lost_reply_leaves_a_status_behind() {
    let writes = survive_each_write(async |mishap| {
        let storm = Storm::over(4).await;
        let before = storm.crowd.0.writes().len();
        let at_write = mishap.map(|(number, mishap)| (before as u64 + number, mishap));
        storm.set_faults(Faults { at_write, ..Faults::default() });
        for health in ["Degraded", "Healthy"] {
            storm.blow(health);
            storm.until_all_show(health).await?;
        }
        sleep(SECOND).await;
        let writes = storm.crowd.0.writes().split_off(before);
        ensure!(writes.iter().all(|write| !write.contains("Service/")), "Argo CD was written: {writes:?}");
        Ok(writes)
    });
    assert!(writes.len() >= 6, "{writes:?}");
}
