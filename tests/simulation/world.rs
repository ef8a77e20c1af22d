//! One run: both servers, the provider under a supervisor, and the checks of what must hold.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::*;
use parking_lot::Mutex;
use provider_argocd::{crossplane::clock, flags::Flags, provider::Provider};
use serde_json::{Value, json};
use testbed::simulator::{Options, Simulator};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::{
    admin::{Admin, Found},
    cast::{self, Actor, Version},
    kubernetes::{Kubernetes, Path},
    network::Network,
};

pub const EVERY_RIGHT: &str = "g, provider, role:admin";
const RECORD: &str = "argocd.crossplane.io/applied";

pub struct World {
    pub network: Arc<Network>,
    pub admin: Admin,
    pub actors: Vec<Actor>,
    /// What each resource that has not been deleted declares, by its index in `actors`.
    pub declared: BTreeMap<usize, Version>,
    pub credential: u32,
    bystanders: String,
    violations: Arc<Mutex<Vec<String>>>,
}

impl World {
    pub async fn new(seed: u64, actors: Vec<Actor>) -> Self {
        fastrand::seed(seed);
        clock::simulate_from(Options::repeatable().start);
        let (argocd, kubernetes) = (Simulator::offline(), Arc::<Mutex<Kubernetes>>::default());
        let (admin, violations) = (Admin::furnish(&argocd).await, Arc::<Mutex<Vec<String>>>::default());
        let shared = (admin.clone(), actors.clone(), kubernetes.clone(), violations.clone());
        let on_release = Box::new(move |path| {
            let (admin, actors, kubernetes, violations) = shared.clone();
            Box::pin(async move {
                let violation = check_release(&admin, &actors, &kubernetes, &path).await;
                violations.lock().extend(violation);
            }) as _
        });
        let network =
            Arc::new(Network { state: Mutex::default(), crashed: Default::default(), kubernetes, argocd, on_release });
        let bystanders = admin.bystanders().await;
        let mut world =
            Self { network, admin, actors, declared: BTreeMap::new(), credential: 0, bystanders, violations };

        world.network.argocd.add_account("provider", None);
        world.admin.set_policy(EVERY_RIGHT);
        world.give_token(0);
        world.rotate_credential();
        let credentials =
            json!({"source": "Secret", "secretRef": {"namespace": cast::NAMESPACE, "name": "token", "key": "value"}});
        let config = json!({"spec": {"serverAddr": "argocd.test", "credentials": credentials}});
        for (group, plural) in
            [("argocd.crossplane.io", "providerconfigs"), ("m.argocd.crossplane.io", "clusterproviderconfigs")]
        {
            if world.actors.iter().any(|actor| actor.namespaced == group.starts_with("m.")) {
                world.network.kubernetes.lock().apply(&Path::new(group, plural, "", "default"), config.clone());
            }
        }
        tokio::spawn(supervise(world.network.clone(), world.violations.clone()));
        world
    }

    /// Applies a manifest, unless the resource is still being deleted.
    pub fn apply(&mut self, actor: usize, version: Version) {
        let (path, mut kubernetes) = (self.actors[actor].path(), self.network.kubernetes.lock());
        if kubernetes.get(&path).is_none_or(|resource| resource["metadata"]["deletionTimestamp"].is_null()) {
            kubernetes.apply(&path, self.actors[actor].manifest(version));
            self.declared.insert(actor, version);
        }
    }

    pub fn delete(&mut self, actor: usize) {
        self.network.kubernetes.lock().delete(&self.actors[actor].path());
        self.declared.remove(&actor);
    }

    /// Gives the provider a token that expires in so many seconds: with 0 never, and with less it has.
    pub fn give_token(&self, expires_in: i64) {
        self.set_secret("token", &self.network.argocd.mint_token("provider", expires_in));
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
        let resource = self.network.kubernetes.lock().get(&self.actors[actor].path()).cloned().unwrap_or_default();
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
            self.check_safety().await?;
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
                self.check_safety().await?;
                return self.check_converged().await.context("it did not stay converged");
            }
        }
        bail!("it did not go quiet: {:?}", self.writes().iter().rev().take(5).collect::<Vec<_>>())
    }

    async fn check_safety(&self) -> Result<()> {
        if let Some(violation) = self.violations.lock().first() {
            bail!("{violation}");
        }
        let now = self.admin.bystanders().await;
        ensure!(now == self.bystanders, "someone else's object was changed:\n{}\n{now}", self.bystanders);
        Ok(())
    }

    async fn check_converged(&self) -> Result<()> {
        for kind in cast::KINDS.into_iter().filter(|kind| self.actors.iter().any(|actor| actor.kind == *kind)) {
            let (mut expected, mut refused) = (Vec::new(), 0);
            for (index, actor) in self.actors.iter().enumerate().filter(|(_, actor)| actor.kind == kind) {
                let resource = self.network.kubernetes.lock().get(&actor.path()).cloned();
                let Some(version) = self.declared.get(&index) else {
                    ensure!(resource.is_none(), "{actor:?} is still there: {}", json!(resource));
                    continue;
                };
                let resource = resource.context("a resource vanished")?;
                if condition(&resource, "Synced")["message"]
                    .as_str()
                    .is_some_and(|it| it.contains("already belongs to"))
                {
                    refused += 1;
                    continue;
                }
                for r#type in ["Synced", "Ready"] {
                    ensure!(holds(&resource, r#type), "{actor:?} is not {type}: {resource}");
                }
                expected.push(Found { version: *version, secret: self.expected_secret(actor)? });
            }
            ensure!(refused <= expected.len(), "a {kind:?} is refused for an owner that is not there");
            let found = self.admin.find(kind).await;
            ensure!(found == expected, "Argo CD has {kind:?} {found:?}, not {expected:?}");
        }
        Ok(())
    }

    fn expected_secret(&self, actor: &Actor) -> Result<String> {
        if !actor.kind.is_token() {
            return Ok(if actor.kind.has_credential() {
                format!("credential-{}", self.credential)
            } else {
                String::new()
            });
        }
        let secret = self.network.kubernetes.lock().get(&actor.connection_secret()).cloned().unwrap_or_default();
        let jwt = String::from_utf8(
            BASE64_STANDARD.decode(secret["data"]["token"].as_str().context("no JWT is published")?)?,
        )?;
        let claims: Value =
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(jwt.split('.').nth(1).context("no JWT")?)?)?;
        ensure!(claims["exp"].as_i64() > Some(clock::now().as_second()), "the published JWT has expired");
        Ok(claims["iat"].to_string())
    }

    fn set_secret(&self, name: &str, value: &str) {
        self.network
            .kubernetes
            .lock()
            .apply(&cast::secret(name), json!({"data": {"value": BASE64_STANDARD.encode(value)}}));
    }
}

fn condition<'a>(resource: &'a Value, r#type: &str) -> &'a Value {
    let mut conditions = resource["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == r#type).unwrap_or(&Value::Null)
}

fn holds(resource: &Value, r#type: &str) -> bool {
    let found = condition(resource, r#type);
    found["status"] == "True" && found["observedGeneration"] == resource["metadata"]["generation"]
}

/// A resource may go only if its objects have, or if another resource owns them.
async fn check_release(admin: &Admin, actors: &[Actor], kubernetes: &Mutex<Kubernetes>, path: &Path) -> Option<String> {
    let actor = actors.iter().find(|actor| actor.path() == *path)?;
    let owns = |other: &Actor| {
        let record = kubernetes.lock().get(&other.path()).map(|it| it["metadata"]["annotations"][RECORD].to_string());
        other.kind == actor.kind && record.is_some_and(|record| record.contains("ownedSince"))
    };
    let left = admin.find(actor.kind).await;
    (!left.is_empty() && !actors.iter().any(owns))
        .then(|| format!("{actor:?} was released while its object lives: {left:?}"))
}

/// Runs the provider, and starts it again a moment after each crash.
async fn supervise(network: Arc<Network>, violations: Arc<Mutex<Vec<String>>>) {
    static FLAGS: std::sync::LazyLock<Flags> =
        std::sync::LazyLock::new(|| Flags::read(["provider", "--poll-state-metric=1000h"]).unwrap());
    loop {
        let (kubernetes, argocd) = network.clients();
        let mut flags = FLAGS.clone();
        flags.leader_election = network.state.lock().leader_election;
        let provider = Provider::new(flags, kubernetes, Some(argocd), &mut Default::default()).unwrap();
        let never = CancellationToken::new();
        tokio::select! {
            biased;
            () = network.crashed.notified() => {}
            ended = provider.run(&never) => return violations.lock().push(format!("the provider ended: {ended:?}")),
        }
        drop(provider);
        sleep(Duration::from_millis(fastrand::u64(100..2000))).await;
    }
}
