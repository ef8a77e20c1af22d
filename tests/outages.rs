//! A fleet of resources rides out the restart and the loss of each server. It has servers of its own to break.

#[path = "e2e/support/mod.rs"]
pub mod support;

use std::time::{Duration, Instant};

use support::*;
use testbed::announce;

/// Each outage deletes one of each kind, and the last still begins with 200.
const FLEET: [(Kind, usize); 6] = [
    (Kind::Application, 12),
    (Kind::ApplicationSet, 8),
    (Kind::Cluster, 7),
    (Kind::Project, 180),
    (Kind::Repository, 15),
    (Kind::Token, 8),
];

#[derive(Clone, Copy, Debug)]
enum Outage {
    ArgoCdRestarts,
    ArgoCdIsCutOff,
    ApiServerRestarts,
    ApiServerIsCutOff,
    EtcdRestarts,
    EtcdIsCutOff,
}

use Outage::*;

const OUTAGES: [Outage; 6] =
    [ArgoCdRestarts, ArgoCdIsCutOff, ApiServerRestarts, ApiServerIsCutOff, EtcdRestarts, EtcdIsCutOff];

#[tokio::test]
async fn no_outage_loses_recreates_or_abandons_an_object() -> Result<()> {
    let scene = Scene::with(Setup { exclusive: true, poll: Duration::from_secs(20), ..Setup::default() }).await?;
    let process = scene.provider.pid();
    let mut clusters = Vec::new();
    let mut fleet = Vec::new();
    for (kind, count) in FLEET {
        let mut specimens = Vec::new();
        for number in 0..count {
            let name = format!("{}-{kind:?}-{number}", scene.name).to_lowercase();
            let place = match kind {
                Kind::Cluster => {
                    let cluster = scene.argocd.target_cluster().await?;
                    let url = cluster.url();
                    clusters.push(cluster);
                    url
                }
                Kind::Repository | Kind::Token => name.clone(),
                _ => scene.name.clone(),
            };
            specimens.push(Specimen::new(kind, &name, &place));
        }
        fleet.push(specimens);
    }
    let tokens = fleet.iter().flatten().filter(|it| it.kind == Kind::Token);
    scene.open_project("$name", &Vec::from_iter(tokens.map(|it| it.name.as_str()))).await?;
    for specimen in fleet.iter().flatten() {
        specimen.apply(&scene).await?;
    }
    let mut uids = std::collections::BTreeMap::new();
    for specimen in fleet.iter().flatten() {
        uids.insert(specimen.name.clone(), specimen.arrived(&scene).await?.uid);
    }
    let settled = Instant::now();

    for outage in OUTAGES {
        // Of each kind, the first resource is edited and the last is deleted.
        let doomed: Vec<_> = fleet.iter_mut().filter_map(Vec::pop).collect();
        fleet.iter_mut().for_each(|specimens| specimens[0].revision += 1);
        let edited: Vec<_> = fleet.iter().map(|specimens| &specimens[0]).collect();
        ride_out(&scene, outage, &edited, &doomed).await.with_context(|| format!("{outage:?}"))?;
    }

    for specimen in fleet.iter().flatten() {
        assert_eq!(specimen.arrived(&scene).await?.uid, uids[&specimen.name], "{specimen:?} was recreated");
    }
    // Clusters and repositories have no UID that Argo CD shows.
    let calls = scene.proxy.calls_since(settled);
    let registrations = ["ClusterService/Create", "RepositoryService/Create"];
    let recreated = calls.iter().filter(|call| registrations.iter().any(|method| call.method.contains(method)));
    assert_eq!(recreated.count(), 0);
    scene.assert_quiet_for(1).await?;
    assert_eq!(scene.provider.pid(), process);

    let (outages, changes) = (OUTAGES.len(), OUTAGES.len() * FLEET.len());
    announce(&format!(
        "{} resources rode out {outages} outages with {changes} edits and {changes} deletions; no object was lost",
        uids.len()
    ));
    Ok(())
}

async fn ride_out(scene: &Scene, outage: Outage, edited: &[&Specimen], doomed: &[Specimen]) -> Result<()> {
    let change = async || -> Result<()> {
        for specimen in edited {
            specimen.apply(scene).await?;
        }
        for specimen in doomed {
            specimen.resource(scene).await?.delete().await?;
        }
        Ok(())
    };
    match outage {
        ArgoCdRestarts | ArgoCdIsCutOff => {
            outage.begin(scene).await?;
            change().await?;
            for specimen in doomed {
                specimen.resource(scene).await?.not_synced("To orphan").await?;
            }
        }
        ApiServerIsCutOff => {
            outage.begin(scene).await?;
            let failures = || scene.provider.log().matches("cannot read the resource").count();
            let before = failures();
            change().await?;
            becomes("the provider having noticed", true, || async { Ok(failures() > before) }).await?;
        }
        // Users cannot write during these, so they strike while the provider is in the middle of the changes.
        ApiServerRestarts | EtcdRestarts | EtcdIsCutOff => {
            let held = scene.proxy.on_writes().hold();
            change().await?;
            held.hit().await?;
            outage.begin(scene).await?;
            held.lift();
            let since = Instant::now();
            eventually("a call to Kubernetes to fail or hang", || async {
                let calls = scene.provider.kubernetes.calls_since(since);
                let failed = calls.iter().any(|call| !call.succeeded() && call.at.elapsed() > Duration::from_secs(5));
                failed.then_some(()).context("none has")
            })
            .await?;
        }
    }
    outage.end(scene).await?;

    for specimen in edited {
        specimen.arrived(scene).await?;
    }
    for specimen in doomed {
        specimen.departed(scene).await?;
    }
    Ok(())
}

impl Outage {
    const ROLES: [Role; 4] = [Role::RepoServer, Role::Server, Role::Controller, Role::SetController];

    async fn begin(self, scene: &Scene) -> Result<()> {
        match self {
            ArgoCdRestarts => {
                for role in Self::ROLES {
                    scene.argocd.stop(role).await;
                }
            }
            ArgoCdIsCutOff => scene.proxy.cut_off().await,
            ApiServerRestarts => scene.plane.stop(Component::ApiServer),
            ApiServerIsCutOff => scene.provider.kubernetes.cut_off().await,
            EtcdRestarts => scene.plane.stop(Component::Etcd),
            EtcdIsCutOff => scene.plane.process(Component::Etcd).suspend()?,
        }
        Ok(())
    }

    async fn end(self, scene: &Scene) -> Result<()> {
        match self {
            ArgoCdRestarts => {
                for role in Self::ROLES {
                    scene.argocd.start(role).await?;
                }
            }
            ArgoCdIsCutOff => scene.proxy.restore().await?,
            ApiServerIsCutOff => scene.provider.kubernetes.restore().await?,
            EtcdRestarts => scene.plane.start(Component::Etcd).await?,
            EtcdIsCutOff => scene.plane.process(Component::Etcd).resume()?,
            ApiServerRestarts => {}
        }
        // This also waits until one that is running is ready again.
        scene.plane.start(Component::ApiServer).await
    }
}
