//! What a fleet costs in calls: when it is made, settled, restarted and cut off.

use anyhow::Result;
use serde_json::json;
use tokio::time::sleep;

use crate::{
    cast::{Kind, Version},
    crowd::{Crowd, POLL, RATE, SECOND, members},
    kubernetes::Path,
    on_paused_clock,
};

const APPLICATIONS: usize = 150;
const PROJECTS: usize = 30;
const CACHED_LOOK: &str = "ApplicationService/RevisionChartDetails";
const OURS: [Kind; 2] = [Kind::Application, Kind::Project];
const FLEET: &[(Kind, usize)] = &[(Kind::Application, APPLICATIONS), (Kind::Project, PROJECTS)];

#[test]
fn a_new_resource_takes_one_pass_and_a_settled_fleet_one_call_a_kind_and_poll() -> Result<()> {
    on_paused_clock(async {
        let fleet = Crowd::new(FLEET).await;
        let made = fleet.tally();
        let of = |calls: [&str; 4]| calls.map(|call| made[call]);
        assert_eq!(
            of(["ApplicationService/Create", CACHED_LOOK, "PATCH applications", "PUT applications"]),
            [1, 1, 2, 1].map(|each| each * APPLICATIONS)
        );
        assert_eq!([made.get("ApplicationService/List"), made.get("ApplicationService/Get")], [None, None]);
        assert_eq!(
            of(["ProjectService/Create", "ProjectService/Get", "PATCH projects", "PUT projects"]),
            [1, 1, 2, 1].map(|each| each * PROJECTS)
        );

        sleep(9 * 60 * SECOND).await;
        assert_eq!(json!(fleet.tally()), json!({"ApplicationService/Watch": 10, "ProjectService/List": 10}));

        // Within --sync, each has one full pass all the same. The creations took a few seconds.
        sleep(50 * 60 * SECOND + 40 * SECOND).await;
        let hour = fleet.tally();
        assert_eq!([hour["ApplicationService/Get"], hour["ProjectService/Get"]], [APPLICATIONS, PROJECTS]);
        assert!(hour.keys().all(|call| !call.starts_with(['P']) || call.starts_with("ProjectService")), "{hour:?}");
        Ok(())
    })
}

#[test]
fn drift_is_repaired_at_once_if_a_watch_reports_it_and_else_within_a_poll() {
    on_paused_clock(async {
        let fleet = Crowd::settled(FLEET).await;
        fleet.0.admins[0].tamper(Kind::Application, 0).await;
        sleep(SECOND).await;
        assert!(fleet.is_at(Kind::Application, 0).await);
        assert_eq!(fleet.tally()["GET applications"], 1, "our own update must not wake the resource again");

        // The second round makes the very same change, which must not pass for what the last pass saw.
        fleet.0.network.state.lock().faults.dropped_events = true;
        for kind in [OURS, OURS].concat() {
            fleet.0.admins[0].tamper(kind, 0).await;
            sleep(POLL + (APPLICATIONS / RATE) as u32 * SECOND).await;
            assert!(fleet.is_at(kind, 0).await, "{kind:?}");
        }
    });
}

#[test]
fn no_moment_is_blind_while_the_watch_is_opened_again() {
    on_paused_clock(async {
        let fleet = Crowd::settled(FLEET).await;
        fleet.0.network.state.lock().faults.slow_watches = SECOND * 3 / 2;
        while !fleet.tally().contains_key("ApplicationService/Watch") {
            sleep(SECOND / 10).await;
        }
        fleet.0.admins[0].tamper(Kind::Application, 0).await;
        sleep(SECOND).await;
        assert!(fleet.is_at(Kind::Application, 0).await);
    });
}

#[test]
fn streams_that_are_cut_cost_no_batch_no_pass_and_no_event_and_the_config_tells_of_them() {
    on_paused_clock(async {
        let fleet = Crowd::settled(FLEET).await;
        let network = &fleet.0.network;
        let config = || network.kubernetes.lock().get(&fleet.0.actors[0].config.path(false)).unwrap().to_string();
        network.state.lock().faults.watch_lifetime = Some(15 * SECOND);
        sleep(2 * POLL).await;
        assert!(config().contains("ends each watch after about 15 s"), "{}", config());

        fleet.take_calls();
        network.state.lock().first_batches = 0;
        sleep(9 * 60 * SECOND).await;
        assert_eq!(network.state.lock().first_batches, 10);
        assert_eq!(Vec::from_iter(fleet.tally().into_keys()), ["ApplicationService/Watch", "ProjectService/List"]);

        // Each new stream takes a while to work, and the edits fall at every point of a stream's life.
        network.state.lock().faults.slow_watches = 2 * SECOND;
        for Path { name, .. } in members(&fleet.0.actors[0], 60) {
            let admin = &fleet.0.admins[0].site.admin;
            admin.edit_application(&name, |it| it.spec.get_or_insert_default().info.clear()).await.unwrap();
            sleep(SECOND).await;
            assert!(!admin.application(&name).await.unwrap().unwrap().spec.unwrap().info.is_empty(), "{name}");
        }

        network.state.lock().faults.watch_lifetime = None;
        sleep(11 * POLL).await;
        assert!(config().contains(r#""reason":"Watching""#), "{}", config());
    });
}

#[test]
fn a_restart_passes_over_a_few_and_still_finds_what_changed_meanwhile() {
    on_paused_clock(async {
        let mut fleet = Crowd::settled(FLEET).await;
        let writes = fleet.0.writes();
        // The listings take longer than a pass would wait for one that stood still.
        fleet.0.network.state.lock().faults.slow_pages = Some(15 * SECOND);
        fleet.0.kill_provider();
        sleep(4 * POLL).await;
        fleet.0.network.state.lock().faults.slow_pages = None;
        let calls = fleet.tally();
        assert_eq!([calls["ApplicationService/Get"], calls["ProjectService/Get"]], [RATE, RATE]);
        assert_eq!(fleet.0.writes(), writes);
        fleet.0.admins[0].tamper(Kind::Application, 0).await;
        sleep(SECOND).await;
        assert!(fleet.is_at(Kind::Application, 0).await);

        for (actor, kind) in OURS.into_iter().enumerate() {
            fleet.0.kill_provider();
            fleet.0.admins[0].tamper(kind, 0).await;
            sleep(5 * SECOND).await;
            assert!(fleet.is_at(kind, 0).await, "an edit of the {kind:?} by hand");

            fleet.0.kill_provider();
            fleet.0.apply(actor, Version { revision: 1, place: 0 });
            sleep(5 * SECOND).await;
            assert!(fleet.is_at(kind, 1).await, "an edit of the {kind:?}'s manifest");

            fleet.0.kill_provider();
            let request = json!({"metadata": {"annotations": {"crossplane.io/reconcile-requested-at": "now"}}});
            let path = fleet.0.actors[actor].path();
            fleet.0.network.kubernetes.lock().apply(&path, request);
            sleep(5 * SECOND).await;
            assert_eq!(
                fleet.0.network.kubernetes.lock().get(&path).unwrap()["status"]["lastHandledReconcileAt"],
                "now"
            );
        }

        fleet.0.kill_provider();
        fleet.0.admins[0].remove(Kind::Project, 0).await;
        sleep(POLL + 5 * SECOND).await;
        assert!(fleet.is_at(Kind::Project, 1).await, "a deletion by hand");
    });
}

#[test]
fn an_outage_and_its_end_keep_to_the_rate_and_an_edit_goes_first() {
    on_paused_clock(async {
        let mut fleet = Crowd::settled(FLEET).await;
        fleet.0.network.state.lock().faults.argocd_is_down = true;
        sleep(5 * POLL).await;
        fleet.0.network.state.lock().faults.argocd_is_down = false;
        sleep(6 * SECOND).await;
        fleet.0.apply(0, Version { revision: 1, place: 0 });
        sleep(SECOND).await;
        assert!(fleet.is_at(Kind::Application, 1).await);
        sleep(POLL).await;

        let calls = fleet.take_calls().into_iter();
        let passes: Vec<_> =
            calls.filter(|(_, it)| ["GET applications", "GET projects"].contains(&it.as_str())).collect();
        // A burst of ten seconds' worth and ten more seconds at the rate. The edit and each feed's restart are urgent.
        let most = 20 * RATE + 1 + OURS.len();
        assert!(passes.len() > 2 * most && passes.windows(most + 2).all(|it| it[most + 1].0 - it[0].0 > 10 * SECOND));
        sleep(3 * POLL).await;
        assert_eq!(Vec::from_iter(fleet.tally().into_keys()), ["ApplicationService/Watch", "ProjectService/List"]);
    });
}

#[test]
fn a_fleet_that_waits_keeps_to_the_rate() {
    on_paused_clock(async {
        let fleet = Crowd::settled(FLEET).await;
        for path in members(&fleet.0.actors[0], APPLICATIONS) {
            let mut kubernetes = fleet.0.network.kubernetes.lock();
            kubernetes.apply(&path, json!({"spec": {"deletionPolicy": "Delete"}}));
            kubernetes.delete(&path);
        }
        // The deletions go first, like any edit. With its controller stopped, Argo CD finishes none.
        sleep(10 * SECOND).await;
        fleet.take_calls();
        sleep(30 * SECOND).await;
        let passes = fleet.tally()["GET applications"];
        assert!((29 * RATE..=31 * RATE).contains(&passes), "{passes} passes");
    });
}

#[test]
fn a_change_of_what_a_fleet_selects_keeps_to_the_rate() {
    for selecting in [10, APPLICATIONS] {
        on_paused_clock(async {
            let fleet = Crowd::settled(FLEET).await;
            let [applications, projects] = [0, 1].map(|index| &fleet.0.actors[index]);
            let target = members(projects, 2).next().unwrap();
            let label =
                |labels| fleet.0.network.kubernetes.lock().apply(&target, json!({"metadata": {"labels": labels}}));
            label(json!({"team": "shop"}));
            let selector = json!({"matchLabels": {"team": "shop"}, "policy": {"resolve": "Always"}});
            for path in members(applications, selecting) {
                let edit = json!({"spec": {"forProvider": {"projectSelector": selector}}});
                fleet.0.network.kubernetes.lock().apply(&path, edit);
            }
            sleep(3 * POLL).await;
            fleet.take_calls();

            label(json!({"tier": "gold"}));
            sleep(SECOND).await;
            let at_once = fleet.tally()["GET applications"];
            assert!((selecting - 1).min(10 * RATE) <= at_once && at_once <= 12 * RATE, "{at_once} passes");
            sleep(10 * SECOND).await;
            assert!(at_once + fleet.tally().get("GET applications").unwrap_or(&0) >= selecting - 1);
        });
    }
}

#[test]
fn a_few_among_many_are_polled_one_by_one() {
    on_paused_clock(async {
        let fleet = Crowd::settled(FLEET).await;
        for (actor, count) in fleet.0.actors.iter().zip([APPLICATIONS, PROJECTS]) {
            members(actor, count).for_each(|path| fleet.0.network.kubernetes.lock().delete(&path));
        }
        sleep(POLL).await;
        fleet.take_calls();
        sleep(5 * POLL).await;
        let calls = fleet.tally();
        assert!(calls["ApplicationService/Get"] >= 4 && calls["ProjectService/Get"] >= 4, "{calls:?}");
        assert!(
            !calls.contains_key("ApplicationService/Watch") && !calls.contains_key("ProjectService/List"),
            "{calls:?}"
        );
    });
}
