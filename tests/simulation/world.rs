//! One run: Kubernetes, two Argo CDs, the provider under a supervisor, and the check that all has converged.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::*;
use crossplane_runtime::api::{clock, selector};
use parking_lot::Mutex;
use provider_argocd::{flags::Flags, provider::Provider};
use serde_json::{Value, json};
use testbed::{
    keys::claims,
    simulator::{Options, Simulator},
};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::{
    admin::{Admin, Found},
    cast::{self, Actor, Config, Version},
    invariants::{Invariants, condition},
    kubernetes::Kubernetes,
    network::Network,
};

pub const EVERY_RIGHT: &str = "g, provider, role:admin\ng, deputy, role:admin";

pub struct World {
    pub network: Arc<Network>,
    /// One for each Argo CD.
    pub admins: [Admin; 2],
    pub actors: Vec<Actor>,
    /// What each resource that has not been deleted declares, by its index in `actors`.
    pub declared: BTreeMap<usize, Version>,
    pub credential: u32,
}

impl World {
    pub async fn new(seed: u64, actors: Vec<Actor>) -> Self {
        fastrand::seed(seed);
        clock::simulate_from(Options::repeatable().start);
        let (servers, kubernetes) = ([Simulator::offline(), Simulator::offline()], Arc::<Mutex<Kubernetes>>::default());
        let admins = [Admin::furnish(&servers[0]).await, Admin::furnish(&servers[1]).await];
        let invariants = Invariants::new(admins.clone(), actors.clone(), kubernetes.clone()).await;
        let (state, crashed, targets) = Default::default();
        let network = Arc::new(Network { state, crashed, kubernetes, servers, targets, invariants });
        let mut world = Self { network, admins, actors, declared: BTreeMap::new(), credential: 0 };

        for config in Config::ALL {
            world.network.servers[config.server].add_account(config.account, None);
            world.admins[config.server].set_policy(EVERY_RIGHT);
            world.give_token(config, 0);
        }
        world.rotate_credential();
        for Actor { config, namespaced, .. } in &world.actors {
            world.network.kubernetes.lock().apply(&config.path(*namespaced), config.manifest());
        }
        tokio::spawn(supervise(world.network.clone()));
        world
    }

    pub fn admin_of(&self, actor: usize) -> &Admin {
        &self.admins[self.actors[actor].config.server]
    }

    /// Applies a manifest, unless the resource is still being deleted.
    pub fn apply(&mut self, actor: usize, version: Version) {
        let (path, mut kubernetes) = (self.actors[actor].path(), self.network.kubernetes.lock());
        let generation = |it: &Kubernetes| it.get(&path).map(|resource| resource["metadata"]["generation"].clone());
        if kubernetes.get(&path).is_none_or(|resource| resource["metadata"]["deletionTimestamp"].is_null()) {
            let before = generation(&kubernetes);
            kubernetes.apply(&path, self.actors[actor].manifest(self.admin_of(actor), version));
            self.declared.insert(actor, version);
            if generation(&kubernetes) != before {
                self.network.invariants.declare(actor, version);
            }
        }
    }

    pub fn resource(&self, actor: usize) -> Option<Value> {
        self.network.kubernetes.lock().get(&self.actors[actor].path()).cloned()
    }

    pub fn delete(&mut self, actor: usize) {
        self.network.kubernetes.lock().delete(&self.actors[actor].path());
        self.declared.remove(&actor);
    }

    /// Gives a config a token that expires in so many seconds: with 0 never, and with less it has.
    pub fn give_token(&self, config: Config, expires_in: i64) {
        self.set_secret(
            &config.token_secret(),
            &self.network.servers[config.server].mint_token(config.account, expires_in),
        );
    }

    pub fn rotate_credential(&mut self) {
        self.credential += 1;
        self.set_secret("credential", &format!("credential-{}", self.credential));
    }

    pub fn kill_provider(&self) {
        self.network.state.lock().life += 1;
        self.network.crashed.notify_one();
    }

    /// Whether the resource declares this place, and the provider has caught up with that.
    pub fn rests_at(&self, actor: usize, place: usize) -> bool {
        let resource = self.resource(actor).unwrap_or_default();
        self.declared.get(&actor).is_some_and(|version| version.place == place) && holds(&resource, "Synced")
    }

    pub fn writes(&self) -> Vec<String> {
        self.network.state.lock().writes.clone()
    }

    /// Waits until Argo CD and every status are as the manifests say, and nothing has been written for a while.
    pub async fn settle(&self, quiet_for: Duration) -> Result<()> {
        let mut state = Ok(());
        // The longest that the provider holds back is ten minutes, for a field that someone keeps changing.
        for pause in [12, 20, 40, 70, 70, 140, 300, 300] {
            sleep(Duration::from_secs(pause)).await;
            self.check_safety()?;
            state = self.check_converged().await;
            if state.is_ok() {
                break;
            }
        }
        state.context("it did not converge")?;
        // A retry may still be backing off, and a change of detail may be waiting to be written.
        for _ in 0..3 {
            let before = self.writes().len();
            sleep(quiet_for).await;
            if self.writes().len() == before {
                self.check_safety()?;
                return self.check_converged().await.context("it did not stay converged");
            }
        }
        bail!("it did not go quiet: {:?}", self.writes().iter().rev().take(5).collect::<Vec<_>>())
    }

    pub fn check_safety(&self) -> Result<()> {
        self.network.invariants.violation().map_or(Ok(()), |violation| bail!("{violation}"))
    }

    async fn check_converged(&self) -> Result<()> {
        for (first, leader) in self.actors.iter().enumerate() {
            let (mut expected, mut refused) = (Vec::new(), 0);
            for (index, actor) in self.actors.iter().enumerate().filter(|(_, it)| it.shares_object_with(leader)) {
                let resource = self.resource(index);
                let Some(version) = self.declared.get(&index) else {
                    ensure!(resource.is_none(), "{actor:?} is still there: {}", json!(resource));
                    continue;
                };
                let resource = resource.context("a resource vanished")?;
                let says =
                    |text| condition(&resource, "Synced")["message"].as_str().is_some_and(|it| it.contains(text));
                if actor.intrudes {
                    ensure!(says("exists already"), "{actor:?} is not refused: {resource}");
                } else if says("already belongs to") {
                    refused += 1;
                } else {
                    for r#type in ["Synced", "Ready"] {
                        ensure!(holds(&resource, r#type), "{actor:?} is not {type}: {resource}");
                    }
                    expected.push(Found { version: *version, secret: self.expected_secret(actor)? });
                }
            }
            ensure!(refused <= expected.len(), "a {:?} is refused for an owner that is not there", leader.kind);
            let found = self.admin_of(first).find(leader.kind).await;
            ensure!(leader.intrudes || found == expected, "Argo CD has {:?} {found:?}, not {expected:?}", leader.kind);
        }
        Ok(())
    }

    fn expected_secret(&self, actor: &Actor) -> Result<String> {
        if !actor.kind.traits().is_token {
            return Ok(if actor.kind.traits().has_credential {
                format!("credential-{}", self.credential)
            } else {
                String::new()
            });
        }
        let secret = self.network.kubernetes.lock().get(&actor.connection_secret()).cloned().unwrap_or_default();
        let jwt = BASE64_STANDARD.decode(secret["data"]["token"].as_str().context("no JWT is published")?)?;
        let claims = claims(str::from_utf8(&jwt)?)?;
        ensure!(claims["exp"].as_i64() > Some(clock::now().as_second()), "the published JWT has expired");
        Ok(claims["iat"].to_string())
    }

    pub fn set_secret(&self, name: &str, value: &str) {
        self.network
            .kubernetes
            .lock()
            .apply(&cast::secret(name), json!({"data": {"value": BASE64_STANDARD.encode(value)}}));
    }
}

pub fn holds(resource: &Value, r#type: &str) -> bool {
    let found = condition(resource, r#type);
    found["status"] == "True" && found["observedGeneration"] == resource["metadata"]["generation"]
}

/// Runs the provider, and starts it again a moment after each crash.
async fn supervise(network: Arc<Network>) {
    static FLAGS: std::sync::LazyLock<Flags> =
        std::sync::LazyLock::new(|| Flags::read(["provider", "--poll-state-metric=1000h"]).unwrap());
    loop {
        let (kubernetes, argocd) = network.clients();
        let mut flags = FLAGS.clone();
        flags.leader_election = network.state.lock().leader_election;
        flags.shard_selector = network.state.lock().shard.map(|shard| selector::parse(shard).unwrap());
        let provider = Provider::new(flags, kubernetes, Some(argocd), &mut Default::default()).unwrap();
        let provider = Arc::new(provider.with_cluster_clients(network.cluster_clients()));
        network.state.lock().provider = Arc::downgrade(&provider);
        let never = CancellationToken::new();
        tokio::select! {
            biased;
            () = network.crashed.notified() => {}
            ended = provider.run(&never) => return network.invariants.report(format!("the provider ended: {ended:?}")),
        }
        drop(provider);
        sleep(Duration::from_millis(fastrand::u64(100..2000))).await;
    }
}
