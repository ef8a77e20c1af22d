//! Ordered releases under every fault, and what waiting and a set's health cost in calls.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{IN_CLUSTER, kubernetes::merged, simulator::Role, wire::v1alpha1::Application};
use tokio::time::sleep;

use crate::{
    cast::{Actor, Config, HOME, Kind, NAMESPACE},
    invariants::condition,
    kubernetes::Path,
    network::Faults,
    on_paused_clock, run_all, survive_each_write,
    world::{World, holds},
};

const MINUTE: Duration = Duration::from_secs(60);
const STAGES: [&str; 2] = ["staging", "production"];

fn path(kind: Kind, name: &str) -> Path {
    Path { name: name.into(), ..Actor { namespaced: true, ..Actor::new(kind, "") }.path() }
}

fn spec(version: &str) -> Value {
    let source = json!({"repoURL": "https://git.test/first", "path": "app", "targetRevision": version});
    json!({"project": HOME, "source": source, "destination": {"server": IN_CLUSTER, "namespace": "shop"}})
}

impl World {
    async fn for_releases(seed: u64) -> Self {
        Self::new(seed, vec![Actor { namespaced: true, ..Actor::new(Kind::Project, "project") }]).await
    }

    fn put(&self, path: &Path, annotations: Value, for_provider: Value) {
        let spec = json!({"providerConfigRef": {"name": Config::DEFAULT.name}, "forProvider": for_provider});
        self.network.kubernetes.lock().apply(path, json!({"metadata": {"annotations": annotations}, "spec": spec}));
    }

    fn stage(&self, name: &str) -> Value {
        self.network.kubernetes.lock().get(&path(Kind::Application, name)).cloned().unwrap_or_default()
    }

    /// Production's manifest comes first.
    fn release(&self, version: &str) {
        self.set_secret("database", &format!("password-of-{version}"));
        let secret = json!({"namespace": NAMESPACE, "name": "database", "key": "value"});
        let values =
            json!({"valuesFrom": [{"secretKeyRef": secret, "targetPath": "password"}], "syncRequest": {"prune": true}});
        let order = json!({"dependsOn": [{"name": STAGES[0], "sameRevision": true}]});
        for (name, own) in [(STAGES[1], order), (STAGES[0], json!({}))] {
            let request = json!({"argocd.crossplane.io/sync-requested-at": version});
            self.put(&path(Kind::Application, name), request, merged(merged(spec(version), values.clone()), own));
        }
    }

    /// For each stage that Argo CD has: its version, and the versions that it has synced.
    fn versions(&self) -> [Option<(String, Vec<String>)>; 2] {
        let apps = self.network.servers[0].stored_applications();
        STAGES.map(|name| {
            let app = apps.iter().find(|app| app.metadata.as_ref().is_some_and(|it| it.name() == name))?;
            let history = app.status.iter().flat_map(|status| &status.history).flat_map(|entry| &entry.source);
            let synced = history.map(|source| source.target_revision().to_owned()).collect();
            Some((app.spec.as_ref()?.source.as_ref()?.target_revision().to_owned(), synced))
        })
    }

    /// Lets time pass until `is_done`, and sees that production is never ahead of staging and no value shows.
    async fn in_order_until(&self, what: &str, is_done: impl Fn(&Value) -> bool) -> Result<()> {
        for _ in 0..6000 {
            sleep(Duration::from_millis(100)).await;
            if let [staging, Some((version, _))] = self.versions() {
                let (_, synced) = staging.context("production is there without staging")?;
                ensure!(synced.contains(&version), "production has {version} before staging has synced it");
            }
            let stages = STAGES.map(|name| self.stage(name));
            if stages.iter().all(&is_done) {
                ensure!(!json!(stages).to_string().contains("password-of"), "a value shows in {}", json!(stages));
                return self.check_safety();
            }
        }
        anyhow::bail!("{what} does not end: {:#}", json!(STAGES.map(|name| self.stage(name))))
    }

    async fn promote_twice_and_retire(&self) -> Result<()> {
        for version in ["v1", "v2"] {
            self.release(version);
            let is_deployed =
                |it: &Value| holds(it, "Ready") && it["status"]["atProvider"]["deployed"]["targetRevision"] == version;
            self.in_order_until(version, is_deployed).await?;
        }
        let expected = Some(("v2".to_owned(), vec!["v1".to_owned(), "v2".to_owned()]));
        ensure!(self.versions() == [expected.clone(), expected], "a sync was repeated: {:?}", self.versions());
        STAGES.iter().for_each(|name| self.network.kubernetes.lock().delete(&path(Kind::Application, name)));
        self.in_order_until("the deletion", Value::is_null).await?;
        ensure!(self.versions() == [None, None], "an Application is left");
        Ok(())
    }

    /// The calls about these objects while the time passes.
    async fn calls_in(&self, time: Duration, about: &str) -> Vec<String> {
        self.network.state.lock().calls = Some(Vec::new());
        sleep(time).await;
        let calls = self.network.state.lock().calls.take().unwrap().into_iter().map(|(_, call)| call);
        calls.filter(|call| call.to_lowercase().contains(about)).collect()
    }
}

#[test]
fn no_crash_and_no_lost_reply_changes_the_order_or_repeats_a_sync() {
    let live_through = async |mishap| {
        let world = World::for_releases(0).await;
        world.network.state.lock().faults.at_write = mishap;
        world.promote_twice_and_retire().await.map(|()| world.writes())
    };
    let clean = survive_each_write(live_through);
    testbed::announce(&format!("an ordered release survived both faults at each of {} writes", clean.len()));
}

#[test]
fn nor_do_lost_calls_lagging_watches_and_restarts_at_random() {
    let failures = run_all(0..30, async |seed| {
        let world = World::for_releases(seed).await;
        let unrest = async {
            loop {
                let (loss_percent, lagging_watches) = (fastrand::u32(0..10), fastrand::bool());
                world.network.state.lock().faults = Faults { loss_percent, lagging_watches, ..Faults::default() };
                sleep(Duration::from_millis(fastrand::u64(0..30_000))).await;
                world.kill_provider();
            }
        };
        tokio::select! { biased; lived = world.promote_twice_and_retire() => lived, never = unrest => never }
    });
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn waiting_for_a_dependency_or_a_dependent_makes_no_call() -> Result<()> {
    on_paused_clock(async {
        let world = World::for_releases(0).await;
        let no_reads = async || {
            sleep(2 * MINUTE).await;
            let calls = world.calls_in(15 * MINUTE, "application").await;
            assert!(calls.iter().all(|call| call == "ApplicationService/Watch"), "{calls:?}");
        };
        let [staging, production] = STAGES.map(|name| path(Kind::Application, name));
        let dependent = |version| merged(spec(version), json!({"dependsOn": [{"name": STAGES[0]}]}));
        for version in ["v1", "v2"] {
            // With no controller to compare it, staging is not Ready.
            world.network.servers[0].set_running(Role::Controller, false);
            world.put(&staging, json!({}), spec(version));
            world.put(&production, json!({}), dependent(version));
            no_reads().await;
            assert_eq!(condition(&world.stage(STAGES[1]), "DependenciesReady")["reason"], "DependencyNotReady");
            world.network.servers[0].set_running(Role::Controller, true);
            sleep(MINUTE / 6).await;
            assert!(holds(&world.stage(STAGES[1]), "Ready"), "{:#}", world.stage(STAGES[1]));
        }
        world.network.kubernetes.lock().delete(&staging);
        no_reads().await;
        world.network.kubernetes.lock().delete(&production);
        sleep(MINUTE / 6).await;
        assert_eq!(world.stage(STAGES[0]), Value::Null);
        Ok(())
    })
}

#[test]
fn healthy_sets_are_confirmed_in_bulk_for_as_long_as_their_applications_are() -> Result<()> {
    on_paused_clock(async {
        let world = World::for_releases(0).await;
        let sets = Vec::from_iter((0..15).map(|n| path(Kind::ApplicationSet, &format!("set-{n}"))));
        for set in &sets {
            let template = json!({"metadata": {"name": format!("{}-{{{{n}}}}", set.name)}, "spec": spec("v1")});
            let generators = json!([{"list": {"elements": [{"n": "a"}, {"n": "b"}]}}]);
            world.put(set, json!({}), json!({"readiness": "Healthy", "generators": generators, "template": template}));
        }
        let ready =
            || sets.iter().filter(|set| holds(world.network.kubernetes.lock().get(set).unwrap(), "Ready")).count();
        for _before_and_after_a_restart in 0..2 {
            sleep(4 * MINUTE).await;
            let mut calls = world.calls_in(10 * MINUTE, "application").await;
            calls.retain(|call| !call.ends_with("/Watch") && call != "ApplicationSetService/List");
            assert_eq!((ready(), calls), (sets.len(), Vec::new()));
            world.kill_provider();
        }

        // An older controller makes an Application without entering it into the set's status.
        sleep(4 * MINUTE).await;
        world.network.servers[0].set_running(Role::SetController, false);
        let apps = world.network.servers[0].stored_applications();
        let mut stranger = Application::clone(
            apps.iter().find(|app| app.metadata.as_ref().is_some_and(|it| it.name() == "set-0-a")).unwrap(),
        );
        (stranger.metadata.get_or_insert_default().name, stranger.status) = (Some("set-0-c".into()), None);
        world.network.servers[0].seed_application(stranger);
        sleep(MINUTE).await;
        assert_eq!(
            world.network.kubernetes.lock().get(&sets[0]).unwrap()["status"]["atProvider"]["applications"]["total"],
            3
        );

        // With the watch silent, each set is polled.
        world.network.state.lock().faults.slow_watches = 60 * MINUTE;
        sleep(4 * MINUTE).await;
        let calls = world.calls_in(2 * MINUTE, "applicationservice/list").await;
        assert!(calls.len() >= sets.len(), "{calls:?}");
        Ok(())
    })
}
