//! Whatever users and other writers have done, the provider does what the plan said. Every run follows from its seed.

use std::collections::BTreeSet;

use fastrand::Rng;
use testbed::fixtures::TAMPERED;

use super::plan;
use crate::support::*;

const ROUNDS: usize = 8;
const KINDS: [Kind; 7] = [
    Kind::Project,
    Kind::Application,
    Kind::ApplicationSet,
    Kind::Cluster,
    Kind::Repository,
    Kind::RepositoryCredentials,
    Kind::Token,
];

#[tokio::test]
async fn the_provider_does_what_the_plan_said() -> Result<()> {
    let (first, second) = tokio::try_join!(play(Scope::Cluster, 1), play(Scope::Namespaced, 2))?;
    let seen = Vec::from_iter(first.union(&second).map(String::as_str));
    assert_eq!(seen, ["adopt", "create", "delete", "move", "none", "refuse", "update"], "the seeds miss an action");
    Ok(())
}

/// Returns the actions that were planned.
async fn play(scope: Scope, seed: u64) -> Result<BTreeSet<String>> {
    let (scene, mut rng, mut seen) = (Scene::new(scope).await?, Rng::with_seed(seed), BTreeSet::new());
    scene.prepare_site().await?;
    // The specimens' credential is the config's Secret, whose version would change as it is held and let go.
    scene.declare(Kind::Project, "user", json!({})).await?.ready().await?;
    if scope == Scope::Namespaced {
        scene.object("Secret", "$name").await?.until("its hold", |it| it["metadata"]["finalizers"].is_array()).await?;
    }
    let _second_cluster = scene.another_cluster("new").await?;
    let mut specimens =
        KINDS.map(|kind| Specimen::new(kind, &scene.expand("$name-it"), &any_place(&scene, kind, &mut rng)));
    let mut is_applied = [false; KINDS.len()];
    for round in 0..ROUNDS {
        scene.provider.kill();
        let deletes = round % 4 == 3;
        for (specimen, is_applied) in specimens.iter_mut().zip(is_applied).filter(|_| !deletes) {
            disturb(&scene, specimen, is_applied, &mut rng).await?;
        }
        let manifests = specimens.each_ref().map(|specimen| specimen.manifest(&scene));
        let planned = plan(&scene, &manifests, if deletes { &["--delete"] } else { &[] }).await?.resources()?;
        for specimen in &specimens {
            if deletes { specimen.resource(&scene).await?.delete().await? } else { drop(specimen.apply(&scene).await?) }
        }
        is_applied = [!deletes; KINDS.len()];
        let logged = scene.provider.log().len();
        scene.provider.start().await?;
        for (specimen, planned) in specimens.iter().zip(&planned) {
            let failed = || format!("seed {seed}, round {round}: the plan was {planned:#}");
            check(&scene, specimen, planned, deletes, logged).await.with_context(failed)?;
            seen.extend(planned["action"].as_str().map(str::to_owned));
        }
    }
    Ok(seen)
}

fn any_place(scene: &Scene, kind: Kind, rng: &mut Rng) -> String {
    scene.expand(rng.choice(kind.traits().places).unwrap())
}

/// Edits the manifest, or the object behind the provider's back, or neither.
async fn disturb(scene: &Scene, specimen: &mut Specimen, is_applied: bool, rng: &mut Rng) -> Result<()> {
    let (kind, choice, place) = (specimen.kind, rng.u8(0..6), any_place(scene, specimen.kind, rng));
    let at = |place: &str| scene.instance(&specimen.name, place, TAMPERED);
    let own = at(&specimen.place);
    let revision = async |it| anyhow::Ok(kind.stored(it).await?.map(|stored| stored.revision));
    let exists = !kind.traits().is_token && revision(&own).await?.is_some();
    let is_nowhere = async {
        for place in kind.traits().places {
            if kind.stored(&at(place)).await?.is_some() {
                return anyhow::Ok(false);
            }
        }
        Ok(true)
    };
    match choice {
        // The fixture has no credentials for a cluster that is really there.
        0..4 if !is_applied && !kind.traits().is_token && kind != Kind::Cluster && is_nowhere.await? => {
            let theirs = at(&place);
            kind.put(&theirs).await?;
            eventually("their object", || async { kind.stored(&theirs).await?.context("it is absent") }).await?;
        }
        0 => specimen.revision += 1,
        1 | 2 => specimen.place = place,
        3 if exists => {
            kind.tamper(&own).await?;
            becomes("the revision", Some(TAMPERED), || revision(&own)).await?;
        }
        4 if exists => {
            kind.remove(&own).await?;
            becomes("the revision", None, || revision(&own)).await?;
        }
        _ => {}
    }
    Ok(())
}

async fn check(scene: &Scene, specimen: &Specimen, planned: &Value, deletes: bool, logged: usize) -> Result<()> {
    let (action, resource) = (planned["action"].as_str().context("no action")?, specimen.resource(scene).await?);
    let paths =
        Vec::from_iter(planned["changes"].as_array().into_iter().flatten().filter_map(|it| it["path"].as_str()));
    let expected: &[&str] = match action {
        "create" => &["Created"],
        "update" => &["Updated"],
        "adopt" if paths.is_empty() => &["Adopted"],
        "adopt" => &["Adopted", "Updated"],
        "move" if planned["notes"].to_string().contains("will be adopted") => &["Adopted", "Deleted", "Updated"],
        "move" => &["Created", "Deleted"],
        "delete" => &["Deleted"],
        _ => &[],
    };
    match action {
        _ if deletes => resource.gone().await?,
        "refuse" => drop(resource.not_synced(planned["cause"].as_str().context("no cause")?).await?),
        _ => {
            // Its conditions may be from before the restart.
            resource.annotate("crossplane.io/reconcile-requested-at", logged.to_string()).await?;
            resource.until("a pass", |it| it["status"]["lastHandledReconcileAt"] == *logged.to_string()).await?;
            specimen.arrived(scene).await?;
        }
    }
    let done = eventually("the planned writes, and no others", || async {
        let done = deeds(scene, specimen.kind, logged);
        ensure!(BTreeSet::from_iter(done.iter().map(|(verb, _)| verb.as_str())).iter().eq(expected), "it did {done:?}");
        Ok(done)
    });
    for (_, message) in done.await?.iter().filter(|(verb, _)| verb == "Updated") {
        let updated = message.trim_start_matches("Updated ");
        let is_planned = |field: &str| paths.iter().any(|path| path.starts_with(field) || path.contains(field));
        let is_updated =
            |path: &&str| updated.contains(path) || updated.split(", ").any(|field| path.starts_with(field));
        ensure!(updated.split(", ").all(is_planned) && paths.iter().all(is_updated), "it updated {updated}");
    }
    Ok(())
}

/// What the provider has logged of its writes for one kind, each as its verb and its message.
fn deeds(scene: &Scene, kind: Kind, from: usize) -> Vec<(String, String)> {
    let deed = |line: &str| {
        let entry: Value = serde_json::from_str(line).ok()?;
        entry["resource"].as_str()?.strip_prefix(kind.name())?.strip_prefix(' ')?;
        let verb = entry["reason"].as_str()?.strip_suffix("ExternalResource").filter(|verb| verb.ends_with("ed"))?;
        Some((verb.to_owned(), entry["message"].as_str()?.to_owned()))
    };
    scene.provider.log()[from..].lines().filter_map(deed).collect()
}
