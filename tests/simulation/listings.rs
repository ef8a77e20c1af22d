//! While Kubernetes is slow to list a type, or fails to.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{
    cast::{Actor, Kind, Version},
    kubernetes::Path,
    network::Faults,
    on_paused_clock,
    world::World,
};

const SECOND: Duration = Duration::from_secs(1);
const PROJECT: Actor = Actor::new(Kind::Project, "z");

/// Adds paused resources of the actor's type, so that the actor is on the second page of its list.
fn fill_first_page(world: &World, actor: &Actor) {
    let paused = json!({"metadata": {"annotations": {"crossplane.io/paused": "true"}}, "spec": {"forProvider": {}}});
    for number in 0..60 {
        edit(world, &Path { name: format!("filler-{number}"), ..actor.path() }, paused.clone());
    }
}

fn edit(world: &World, path: &Path, manifest: Value) {
    world.network.kubernetes.lock().apply(path, manifest);
}

fn stored(world: &World, path: &Path) -> Option<String> {
    world.network.kubernetes.lock().get(path).map(Value::to_string)
}

fn break_watch(world: &World, actor: &Actor) {
    world.network.kubernetes.lock().break_watches(|collection| collection == actor.path().collection);
}

#[test]
fn a_deletion_that_waits_for_a_listing_heeds_a_policy_that_is_set_meanwhile() {
    on_paused_clock(async {
        let mut world = World::new(0, vec![PROJECT]).await;
        world.apply(0, Version::default());
        fill_first_page(&world, &Actor { namespaced: true, ..PROJECT });
        sleep(10 * SECOND).await;

        world.network.state.lock().faults.slow_pages = Some(20 * SECOND);
        world.kill_provider();
        world.delete(0);
        sleep(10 * SECOND).await;
        edit(&world, &PROJECT.path(), json!({"spec": {"deletionPolicy": "Orphan"}}));
        sleep(20 * SECOND).await;
        assert_eq!(stored(&world, &PROJECT.path()), None);
        assert_eq!(world.admins[0].find(Kind::Project).await.len(), 1);
    });
}

#[test]
fn a_listing_that_keeps_failing_on_a_later_page_is_reported() {
    on_paused_clock(async {
        let app = Actor { kind: Kind::Application, ..PROJECT };
        let mut world = World::new(0, vec![app.clone()]).await;
        fill_first_page(&world, &PROJECT);
        world.network.state.lock().faults.failing_list = Some((PROJECT.path().collection, 1));
        world.apply(0, Version::default());
        sleep(70 * SECOND).await;
        let resource = stored(&world, &app.path()).unwrap();
        assert!(resource.contains("has not been able to list projects.projects.argocd.crossplane.io;"), "{resource}");

        world.network.state.lock().faults.failing_list = None;
        world.settle(Duration::ZERO).await.unwrap();
    });
}

#[test]
fn a_deletion_does_not_wait_for_a_listing_that_only_references_need() {
    on_paused_clock(async {
        let app = Actor { kind: Kind::Application, ..PROJECT };
        let mut world = World::new(0, vec![app.clone()]).await;
        world.apply(0, Version::default());
        sleep(5 * SECOND).await;
        world.network.state.lock().faults.failing_list = Some((PROJECT.path().collection, 0));
        world.kill_provider();
        world.delete(0);
        sleep(15 * SECOND).await;
        assert_eq!(stored(&world, &app.path()), None);
    });
}

#[test]
fn a_late_page_does_not_undo_a_claim_that_was_made_meanwhile() {
    for seed in 0..10 {
        on_paused_clock(async {
            let mut world = World::new(seed, vec![PROJECT, Actor { name: "y", ..PROJECT }]).await;
            fill_first_page(&world, &PROJECT);
            sleep(5 * SECOND).await;
            world.network.state.lock().faults.argocd_is_down = true;
            (0..2).for_each(|actor| world.apply(actor, Version { place: 0, revision: actor as u32 }));
            sleep(SECOND).await;

            let slow_pages = Some(20 * SECOND);
            world.network.state.lock().faults.slow_pages = slow_pages;
            break_watch(&world, &PROJECT);
            world.rotate_credential();
            break_watch(&world, &PROJECT);
            sleep(2 * SECOND).await;
            // So that the watch does not bring the claim back before a rival's pass can start.
            world.network.state.lock().faults = Faults { lagging_watches: true, slow_pages, ..Faults::default() };
            sleep(40 * SECOND).await;
            let writes = Vec::from_iter(world.writes().into_iter().filter(|it| it.contains("ProjectService")));
            assert_eq!(writes, ["/project.ProjectService/Create"], "seed {seed}");
        });
    }
}

#[test]
fn a_standby_whose_watch_broke_lets_no_config_go_until_it_has_listed_again() {
    on_paused_clock(async {
        let mut world = World::new(0, vec![PROJECT]).await;
        let config = Path::new("argocd.crossplane.io", "providerconfigs", "", "default");
        let lease = Path::new("coordination.k8s.io", "leases", "default", "crossplane-leader-election-provider-argocd");
        sleep(5 * SECOND).await;
        edit(&world, &lease, json!({"spec": {"holderIdentity": "another", "leaseDurationSeconds": 3600}}));
        world.network.state.lock().leader_election = true;
        world.kill_provider();
        sleep(5 * SECOND).await;

        world.network.state.lock().faults.failing_list = Some((PROJECT.path().collection, 0));
        break_watch(&world, &PROJECT);
        world.apply(0, Version::default());
        break_watch(&world, &PROJECT);
        world.network.kubernetes.lock().delete(&config);
        sleep(5 * SECOND).await;
        edit(&world, &lease, json!({"spec": {"holderIdentity": ""}}));
        sleep(10 * SECOND).await;
        assert!(stored(&world, &config).is_some_and(|config| config.contains("Terminating")));

        world.network.state.lock().faults.failing_list = None;
        world.settle(Duration::ZERO).await.unwrap();
    });
}

#[test]
fn a_list_that_hangs_is_made_again() {
    on_paused_clock(async {
        let mut world = World::new(0, vec![PROJECT]).await;
        fill_first_page(&world, &PROJECT);
        world.apply(0, Version::default());
        world.network.state.lock().faults.slow_pages = Some(Duration::from_secs(100_000));
        sleep(5 * SECOND).await;
        world.network.state.lock().faults.slow_pages = None;
        assert_eq!(world.admins[0].find(Kind::Project).await.len(), 0);
        sleep(50 * SECOND).await;
        assert_eq!(world.admins[0].find(Kind::Project).await.len(), 1);
    });
}

#[test]
fn the_provider_asks_for_a_restart_only_while_kubernetes_has_long_been_out_of_reach() {
    on_paused_clock(async {
        let world = World::new(0, vec![PROJECT]).await;
        let is_live = || world.network.state.lock().provider.upgrade().unwrap().is_live();
        world.network.state.lock().faults.failing_list = Some((PROJECT.path().collection, 0));
        sleep(600 * SECOND).await;
        assert!(is_live(), "a refusal is an answer");

        world.network.state.lock().faults = Faults { kubernetes_is_down: true, ..Faults::default() };
        sleep(280 * SECOND).await;
        assert!(is_live());
        sleep(40 * SECOND).await;
        assert!(!is_live());
        world.network.state.lock().faults = Faults::default();
        sleep(10 * SECOND).await;
        assert!(is_live());
    });
}
