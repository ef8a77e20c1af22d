//! Each kind's whole life, with the provider killed after each single write in turn, and with each reply lost in turn.
//!
//! Life number `n` has the fault at the `n`-th write of every step. The last life is the one in which no step writes
//! that often, so it is free of faults, and all are held to the same checks.

use std::collections::BTreeMap;

use testbed::announce;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Crash,
    LostReply,
}

macro_rules! sweeps {
    ($($kind:ident: $_fixture:expr,)+) => {$(
        #[allow(non_snake_case)]
        mod $kind {
            use super::*;

            #[tokio::test]
            async fn survives_a_crash_after_any_write() -> Result<()> {
                sweep(Kind::$kind, Fault::Crash, Scope::Cluster).await
            }

            #[tokio::test]
            async fn survives_the_loss_of_any_reply() -> Result<()> {
                sweep(Kind::$kind, Fault::LostReply, Scope::Namespaced).await
            }
        }
    )+};
}

testbed::with_every_kind!(sweeps);

async fn sweep(kind: Kind, fault: Fault, scope: Scope) -> Result<()> {
    let traits = kind.traits();
    let scene = Scene::with(Setup { scope, exclusive: traits.needs_server_alone, ..Setup::default() }).await?;
    scene.prepare_site().await?;
    let _second_cluster = scene.another_cluster("new").await?;
    let mut places = Vec::from_iter(traits.places.iter().map(|place| scene.expand(place)));
    if traits.is_token {
        // The provider chooses the first id.
        places[0].clear();
    } else if scope == Scope::Namespaced {
        places.reverse();
    }
    let (specimen, new_place) = (Specimen::new(kind, &scene.expand("$name-it"), &places[0]), places.get(1).cloned());
    if !scene.argocd.serves(kind) {
        let (resource, (major, minor)) = (specimen.apply(&scene).await?, traits.since);
        resource.not_synced(&format!("{} needs Argo CD {major}.{minor}", traits.name)).await?;
        assert_eq!(scene.verbs_naming(""), [""; 0]);
        return resource.remove().await;
    }

    let mut sweep = Sweep::new(&scene, fault).await?;
    while sweep.needs_another_life()? {
        sweep.live(&specimen, new_place.as_deref()).await?;
    }

    // Every step writes at least to Argo CD and to the resource.
    assert_eq!(sweep.struck.values().filter(|points| **points >= 2).count(), 3 + usize::from(new_place.is_some()));
    assert!(!scene.provider.log().contains("cannot determine creation result"));
    let points: usize = sweep.struck.values().sum();
    announce(&format!("{kind:?} survived {points} points of {fault:?}: {:?}", sweep.struck));
    Ok(())
}

pub struct Sweep<'a> {
    scene: &'a Scene,
    fault: Fault,
    nth_write: usize,
    /// For each step, the number of the last write that the fault has struck.
    pub struck: BTreeMap<&'static str, usize>,
}

impl<'a> Sweep<'a> {
    pub async fn new(scene: &'a Scene, fault: Fault) -> Result<Self> {
        // In another shard, the config causes no writes that would shift the count.
        scene.config().await?.patch(json!({"metadata": {"labels": null}})).await?;
        Ok(Self { scene, fault, nth_write: 0, struck: BTreeMap::new() })
    }

    /// Moves on to the next write, unless the last life met no fault.
    pub fn needs_another_life(&mut self) -> Result<bool> {
        ensure!(self.nth_write < 30, "a step keeps writing: {:?}", self.struck);
        let was_struck = self.struck.values().max().unwrap_or(&0) == &self.nth_write;
        self.nth_write += 1;
        Ok(was_struck)
    }

    async fn live(&mut self, first: &Specimen, new_place: Option<&str>) -> Result<()> {
        let scene = self.scene;
        let created = self.step("create", first.apply(scene), || first.arrived(scene)).await?;
        let resource = first.resource(scene).await?;
        let metadata = resource.get().await?["metadata"].take();
        // A provider built on crossplane-runtime would refuse to go on from a create that is left open.
        let time = |stage| metadata["annotations"][format!("crossplane.io/external-create-{stage}")].as_str();
        assert!(time("pending").is_some() && time("succeeded").max(time("failed")) >= time("pending"), "{metadata:#}");

        let mut last = Specimen { revision: 2, ..first.clone() };
        let name = if first.kind.traits().is_token { "renew" } else { "update" };
        let updated = self.step(name, last.apply(scene), || last.arrived(scene)).await?;
        assert_eq!(updated.uid, created.uid);

        if let Some(place) = new_place {
            last.place = place.to_owned();
            let moved = self.step("move", last.apply(scene), || last.arrived(scene)).await?;
            assert_eq!(moved.uid, created.uid);
        }

        self.step("delete", resource.delete(), || last.departed(scene)).await?;
        assert_eq!(first.stored(scene).await?, None);
        scene.object("ProviderConfigUsage", metadata["uid"].as_str().context("no UID")?).await?.gone().await
    }

    /// Does something as a user, strikes at the provider's `nth_write` if it comes, and waits for the outcome.
    pub async fn step<T, Outcome: Future<Output = Result<T>>>(
        &mut self,
        name: &'static str,
        action: impl Future<Output = Result<impl Sized>>,
        outcome: impl Fn() -> Outcome,
    ) -> Result<T> {
        let (scene, fault, n) = (self.scene, self.fault, self.nth_write);
        let failed = || format!("{fault:?} at write {n} of {name}");
        let trap = match fault {
            Fault::Crash => scene.writes.freeze_after(n),
            Fault::LostReply => scene.writes.lose_reply_to(n),
        };
        let began = std::time::Instant::now();
        action.await?;
        tokio::select! {
            biased;
            sprung = trap.sprung() => sprung.with_context(failed)?,
            settled = outcome() => drop(settled.with_context(failed)?),
        }
        // The outcome can show before the proxy has the answer to the write that brought it about.
        let is_answered = || scene.provider.kubernetes.writes().iter().all(|it| it.at < began || it.code.is_some());
        becomes("every write answered", true, || async { Ok(trap.has_sprung() || is_answered()) }).await?;
        if trap.has_sprung() {
            self.struck.insert(name, n);
            if let Fault::Crash = fault {
                scene.provider.kill();
            }
        }
        drop(trap);
        if let Fault::Crash = fault {
            scene.provider.start().await?;
        }
        outcome().await.with_context(failed)
    }
}
