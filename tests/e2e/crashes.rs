//! Each kind's whole life, with the provider killed after each single write in turn, and with each reply lost in turn.
//!
//! Life number `n` has the fault at the `n`-th write of every step. The last life is the one in which no step writes
//! that often, so it is free of faults, and all are held to the same checks.

use std::collections::BTreeMap;

use testbed::announce;

use crate::support::{
    specimen::{Kind, Specimen},
    *,
};

#[derive(Clone, Copy, Debug)]
enum Fault {
    Crash,
    LostReply,
}

macro_rules! sweeps {
    ($($module:ident: $kind:ident),+) => {$(
        mod $module {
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

sweeps!(
    an_application: Application,
    an_application_set: ApplicationSet,
    a_cluster: Cluster,
    a_project: Project,
    a_repository: Repository,
    a_token: Token,
    an_account_token: AccountToken,
    a_certificate: RepositoryCertificate,
    a_gpg_key: GpgKey,
    a_template: RepositoryCredentials,
    a_write_repository: WriteRepository,
    a_write_template: WriteRepositoryCredentials
);

async fn sweep(kind: Kind, fault: Fault, scope: Scope) -> Result<()> {
    let scene = Scene::with(Setup { scope, exclusive: kind == Kind::GpgKey, ..Setup::default() }).await?;
    if kind == Kind::WriteRepositoryCredentials && !scene.argocd.at_least(3, 2) {
        announce("this Argo CD has no write templates to crash over; `old_servers` shows that they are refused");
        return Ok(());
    }
    // In another shard, the config causes no writes that would shift the count.
    scene.config().await?.patch(json!({"metadata": {"labels": null}})).await?;
    scene.open_project("$name", &["$name-it"]).await?;
    scene.open_project("$name-new", &[]).await?;
    let second_cluster = scene.another_cluster("new").await?;
    let places = |first, second| (scene.expand(first), Some(scene.expand(second)));
    let (place, new_place) = match kind {
        Kind::Application | Kind::Repository | Kind::WriteRepository => places("$name", "$name-new"),
        Kind::ApplicationSet | Kind::Project => (scene.name.clone(), None),
        Kind::Cluster => (scene.cluster.url(), Some(second_cluster.url())),
        Kind::Token | Kind::AccountToken => places("", "new"),
        Kind::RepositoryCredentials | Kind::WriteRepositoryCredentials => {
            places("https://$name.test/first", "https://$name.test/second")
        }
        Kind::RepositoryCertificate if scope == Scope::Cluster => places("$name.test", "[$name.test]:2222"),
        Kind::RepositoryCertificate => places("[$name.test]:2222", "$name.test"),
        Kind::GpgKey => places("1", "2"),
    };
    if kind == Kind::AccountToken {
        scene.argocd.account(&scene.expand("$name-it"), &[]).await?;
    }
    let specimen = Specimen::new(kind, &scene.expand("$name-it"), &place);

    let mut sweep = Sweep { scene: &scene, fault, nth_write: 0, struck: BTreeMap::new() };
    while sweep.struck.values().max().unwrap_or(&0) == &sweep.nth_write {
        sweep.nth_write += 1;
        sweep.live(&specimen, new_place.as_deref()).await?;
        ensure!(sweep.nth_write < 20, "a step keeps writing: {:?}", sweep.struck);
    }

    // Every step writes at least to Argo CD and to the resource.
    assert_eq!(sweep.struck.values().filter(|points| **points >= 2).count(), 3 + usize::from(new_place.is_some()));
    assert!(!scene.provider.log().contains("cannot determine creation result"));
    let points: usize = sweep.struck.values().sum();
    announce(&format!("{kind:?} survived {points} points of {fault:?}: {:?}", sweep.struck));
    Ok(())
}

struct Sweep<'a> {
    scene: &'a Scene,
    fault: Fault,
    nth_write: usize,
    /// For each step, the number of the last write that the fault has struck.
    struck: BTreeMap<&'static str, usize>,
}

impl Sweep<'_> {
    async fn live(&mut self, first: &Specimen, new_place: Option<&str>) -> Result<()> {
        let scene = self.scene;
        let created = self.step("create", first.apply(scene), || first.arrived(scene)).await?;
        let resource = first.resource(scene).await?;
        let metadata = resource.get().await?["metadata"].take();
        // A provider built on crossplane-runtime would refuse to go on from a create that is left open.
        let time = |stage| metadata["annotations"][format!("crossplane.io/external-create-{stage}")].as_str();
        assert!(time("pending").is_some() && time("succeeded").max(time("failed")) >= time("pending"), "{metadata:#}");

        let mut last = Specimen { revision: 2, ..first.clone() };
        let name = if first.kind.is_token() { "renew" } else { "update" };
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
    async fn step<T, Outcome: Future<Output = Result<T>>>(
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
        action.await?;
        tokio::select! {
            biased;
            sprung = trap.sprung() => sprung.with_context(failed)?,
            settled = outcome() => drop(settled.with_context(failed)?),
        }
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
