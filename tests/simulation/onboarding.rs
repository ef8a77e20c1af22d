//! An onboarded cluster's life, under every fault. Argo CD's token is checked after each write there.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{
    cast::{Actor, Config, Kind, NAMESPACE, Version},
    invariants::condition,
    kubernetes::Path,
    network::Mishap,
    on_paused_clock, run_all, survive_each_write,
    target_clusters::TargetClusters,
    world::{EVERY_RIGHT, World, holds},
};

const HOSTS: [&str; 3] = TargetClusters::HOSTS;
const MINUTE: Duration = Duration::from_secs(60);

fn path(name: &str) -> Path {
    Path { name: name.into(), ..Actor { namespaced: true, ..Actor::new(Kind::Cluster, "") }.path() }
}

impl World {
    async fn for_onboarding(seed: u64) -> Self {
        let project = Actor { namespaced: true, ..Actor::new(Kind::Project, "project") };
        let world = Self::new(seed, vec![project]).await;
        world.set_secret("admin", TargetClusters::ADMIN);
        world
    }

    fn onboard(&self, name: &str, host: &str) {
        let config = json!({
            "bearerTokenSecretRef": {"namespace": NAMESPACE, "name": "admin", "key": "value"},
            "tlsClientConfig": {"caData": "Y2E="},
            "serviceAccount": {},
        });
        let fields = json!({"server": format!("https://{host}"), "name": name, "config": config});
        let spec = json!({"providerConfigRef": {"name": Config::DEFAULT.name}, "forProvider": fields});
        self.network.kubernetes.lock().apply(&path(name), json!({"spec": spec}));
    }

    fn cluster(&self, name: &str) -> Value {
        self.network.kubernetes.lock().get(&path(name)).cloned().unwrap_or_default()
    }

    /// Lets minutes pass, and then expects the account and the entry at `host` and nowhere else.
    async fn rests_on(&self, minutes: u32, host: Option<&str>) -> Result<()> {
        for _ in 0..minutes {
            sleep(MINUTE).await;
            self.network.check_tokens().await;
        }
        self.check_safety()?;
        let resource = self.cluster("edge");
        ensure!(if host.is_some() { holds(&resource, "Ready") } else { resource.is_null() }, "{resource:#}");
        for other in HOSTS {
            let is_registered = self.admins[0].site.admin.cluster(&format!("https://{other}")).await?.is_some();
            ensure!(is_registered == (host == Some(other)), "{other} is registered: {is_registered}\n{resource:#}");
            let is_home = host.is_some_and(|host| (host == HOSTS[2]) == (other == HOSTS[2]));
            let made = self.network.targets.lock().made(other);
            ensure!(made == if is_home { 5 } else { 0 }, "{other} has {made} of the account's objects");
        }
        let ledgers = self.network.kubernetes.lock().handle(
            &http::Method::GET,
            Path::new("", "secrets", "default", ""),
            Value::Null,
        );
        ensure!(
            ledgers.unwrap()["items"].as_array().unwrap().len() == usize::from(host.is_some()),
            "a ledger is wrong"
        );
        Ok(())
    }

    /// `minutes` is how long each change may take.
    async fn live_onboarded(&self, minutes: u32) -> Result<()> {
        self.onboard("edge", HOSTS[2]);
        self.rests_on(minutes, Some(HOSTS[2])).await.context("onboarding")?;
        self.onboard("edge", HOSTS[0]);
        self.rests_on(minutes, Some(HOSTS[0])).await.context("move to another cluster")?;
        self.network.targets.lock().admin_has_expired = true;
        self.rests_on(11, Some(HOSTS[0])).await.context("renewals")?;
        self.onboard("edge", HOSTS[1]);
        self.rests_on(minutes, Some(HOSTS[1])).await.context("move to another address")?;
        self.network.kubernetes.lock().delete(&path("edge"));
        self.rests_on(minutes, None).await.context("deletion")
    }
}

async fn live_through(mishap: Option<(u64, Mishap)>) -> Result<Vec<String>> {
    let world = World::for_onboarding(0).await;
    world.network.state.lock().faults.at_write = mishap;
    world.live_onboarded(2).await?;
    Ok(world.writes())
}

#[test]
fn no_crash_and_no_lost_reply_leaks_an_account_or_leaves_a_dead_token() {
    let clean = survive_each_write(live_through);
    // One for each address, and three renewals at a third of the ten minutes that were granted.
    assert_eq!(clean.iter().filter(|write| write.ends_with("/token")).count(), 6, "{clean:#?}");
    testbed::announce(&format!("an onboarded cluster survived both faults at each of {} writes", clean.len()));
}

#[test]
fn nor_do_lost_calls_stale_reads_and_restarts_at_random() {
    let failures = run_all(0..20, async |seed| {
        let world = World::for_onboarding(seed).await;
        let unrest = async {
            loop {
                let (loss_percent, stale_reads) = (fastrand::u32(0..10), fastrand::bool());
                world.network.state.lock().faults =
                    crate::network::Faults { loss_percent, stale_reads, ..Default::default() };
                sleep(Duration::from_millis(fastrand::u64(0..20_000))).await;
                world.network.state.lock().faults = Default::default();
                world.kill_provider();
                sleep(Duration::from_millis(fastrand::u64(0..100_000))).await;
            }
        };
        tokio::select! { biased; lived = world.live_onboarded(6) => lived, never = unrest => never }
    });
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn clusters_that_drop_packets_hold_up_no_other_resource() -> Result<()> {
    on_paused_clock(async {
        let mut world = World::for_onboarding(0).await;
        sleep(Duration::from_secs(5)).await;
        (0..50).for_each(|n| world.onboard(&format!("silent-{n}"), &format!("silent-{n}.test")));
        sleep(Duration::from_secs(1)).await;
        world.onboard("edge", HOSTS[0]);
        world.apply(0, Version::default());
        sleep(Duration::from_secs(5)).await;
        assert!(holds(&world.cluster("edge"), "Ready") && holds(&world.resource(0).unwrap(), "Ready"));
        assert_eq!(condition(&world.cluster("silent-0"), "Synced"), &Value::Null);

        sleep(Duration::from_secs(10)).await;
        let message = condition(&world.cluster("silent-49"), "Synced")["message"].to_string();
        assert!(message.contains("does not answer within 10s"), "{message}");
        Ok(())
    })
}

impl World {
    /// An onboarded cluster, after a merge patch of its spec and then so many minutes.
    async fn after_edit(spec: Value, minutes: u32) -> Result<Self> {
        let world = Self::for_onboarding(0).await;
        world.onboard("edge", HOSTS[0]);
        world.rests_on(1, Some(HOSTS[0])).await?;
        world.edit(spec);
        world.network.state.lock().calls = Some(Vec::new());
        sleep(minutes * MINUTE).await;
        Ok(world)
    }

    fn edit(&self, spec: Value) {
        self.network.kubernetes.lock().apply(&path("edge"), json!({"spec": spec}));
    }
}

#[test]
fn an_edit_that_keeps_failing_does_not_stop_the_renewals() -> Result<()> {
    on_paused_clock(async {
        for edit in
            [json!({"server": "https://typo.test"}), json!({"config": {"bearerTokenSecretRef": {"name": "typo"}}})]
        {
            let world = World::after_edit(json!({"forProvider": edit}), 22).await?;
            assert!(!holds(&world.cluster("edge"), "Synced"), "{edit}");
            world.network.check_tokens().await;
            world.check_safety().context(edit)?;
        }
        Ok(())
    })
}

#[test]
fn a_token_that_argo_cd_does_not_take_does_not_put_the_expiry_off() -> Result<()> {
    on_paused_clock(async {
        let world = World::after_edit(json!({}), 0).await?;
        world.admins[0].set_policy("g, provider, role:admin\np, provider, clusters, update, *, deny");
        for (minutes, reason) in [(7, "ExpiresSoon"), (3, "Expired")] {
            sleep(minutes * MINUTE).await;
            assert_eq!(condition(&world.cluster("edge"), "CredentialsExpiring")["reason"], reason);
        }
        assert!(!holds(&world.cluster("edge"), "Ready"));
        world.admins[0].set_policy(EVERY_RIGHT);
        world.network.targets.lock().admin_has_expired = true;
        sleep(2 * MINUTE).await;
        assert!(holds(&world.cluster("edge"), "Ready"));
        Ok(())
    })
}

#[test]
fn a_token_that_may_not_be_renewed_is_only_polled() -> Result<()> {
    on_paused_clock(async {
        let world = World::after_edit(json!({"managementPolicies": ["Observe"]}), 8).await?;
        let calls = world.network.state.lock().calls.take().unwrap();
        let to_cluster = Vec::from_iter(calls.iter().map(|(_, call)| call).filter(|call| call.ends_with(HOSTS[0])));
        assert!(to_cluster.len() <= 2 * 10 && to_cluster.iter().all(|call| call.starts_with("GET")), "{to_cluster:?}");
        assert_eq!(condition(&world.cluster("edge"), "CredentialsExpiring")["reason"], "ExpiresSoon");
        Ok(())
    })
}

#[test]
fn a_move_that_may_not_delete_leaves_the_old_entry_its_account() -> Result<()> {
    on_paused_clock(async {
        let moved = json!({"server": format!("https://{}", HOSTS[2])});
        let world =
            World::after_edit(json!({"managementPolicies": ["Observe", "Create", "Update"], "forProvider": moved}), 2)
                .await?;
        assert_eq!([HOSTS[0], HOSTS[2]].map(|host| world.network.targets.lock().made(host)), [5, 5]);
        world.check_safety()
    })
}

#[test]
fn an_account_that_is_made_again_during_a_move_is_not_taken_for_the_old_one() -> Result<()> {
    on_paused_clock(async {
        let world = World::after_edit(json!({}), 0).await?;
        let (admin, destination) = (&world.admins[0].site.admin, json!({"server": format!("https://{}", HOSTS[0])}));
        let source = json!({"repoURL": world.admins[0].site.repository, "path": "app"});
        let holder = json!({"metadata": {"name": "holder"}, "spec": {"project": "default", "source": source, "destination": destination}});
        admin.create("ApplicationService/Create", holder).await?;
        world.onboard("edge", HOSTS[1]);
        sleep(12 * MINUTE).await;
        // The entry that is held has had its token renewed too.
        world.network.check_tokens().await;
        world.check_safety()?;

        world.network.targets.lock().delete_account(HOSTS[1]);
        sleep(2 * MINUTE).await;
        admin.delete_application("holder").await?;
        sleep(3 * MINUTE).await;
        let accounts_made = world.writes().iter().filter(|write| write.ends_with("serviceaccounts")).count();
        assert_eq!((accounts_made, world.network.targets.lock().made(HOSTS[1])), (2, 5));
        assert!(
            holds(&world.cluster("edge"), "Ready") && admin.cluster(&format!("https://{}", HOSTS[0])).await?.is_none()
        );
        Ok(())
    })
}
