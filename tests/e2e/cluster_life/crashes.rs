//! An onboarded cluster's life, with the provider killed after each write in turn, those to the cluster included.

use testbed::{announce, kubernetes::Access, proxy::KubernetesProxy};

use super::*;
use crate::crashes::{Fault, Sweep};

#[tokio::test]
async fn no_crash_leaks_an_account_or_leaves_argo_cd_a_dead_token() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    // Two clusters, so that the move must make one account and remove another.
    let (planes, mut routes) = ([Stage::second_plane().await?, scene.plane.clone()], Vec::new());
    for (plane, secret) in planes.iter().zip(["$name-0", "$name-1"]) {
        let route = KubernetesProxy::open(plane, &scene.writes).await?;
        let access = Access { address: route.address(), ..plane.admin().clone() };
        scene.secret(secret, &[("kubeconfig", &access.kubeconfig())]).await?;
        routes.push((route, access.url()));
    }
    let cluster = scene.object("Cluster", "$name").await?;
    let lives_at = async |place: Option<usize>| {
        if place.is_some() {
            cluster.ready().await?
        } else {
            cluster.gone().await?
        }
        for (index, (plane, (_, url))) in planes.iter().zip(&routes).enumerate() {
            if place == Some(index) {
                has_made(plane, &scene.name, &[], &CLUSTER_WIDE).await?;
                ensure!(plane.accepts(&scene.token_for(url).await?).await?, "Argo CD has a dead token");
            } else {
                has_made(plane, &scene.name, &[], &[]).await?;
                becomes("the entry", None, || scene.argocd.cluster(url)).await?;
            }
        }
        Ok(())
    };

    let mut sweep = Sweep::new(&scene, Fault::Crash).await?;
    while sweep.needs_another_life()? {
        sweep.step("onboard", scene.onboard("0", json!({})), || lives_at(Some(0))).await?;
        let (ledger, first) = (scene.ledger_of(&cluster).await?, scene.token_for(&routes[0].1).await?);
        let renewed = || json!({"tokenLifetime": "1h"});
        sweep.step("renew", scene.onboard("0", renewed()), || lives_at(Some(0))).await?;
        assert_ne!(scene.token_for(&routes[0].1).await?, first);
        sweep.step("move", scene.onboard("1", renewed()), || lives_at(Some(1))).await?;
        sweep.step("retire", cluster.delete(), || lives_at(None)).await?;
        assert_eq!(ledger.find().await?, None);
    }
    assert!(sweep.struck.values().all(|points| *points >= 5) && sweep.struck.len() == 4, "{:?}", sweep.struck);
    announce(&format!("an onboarded Cluster survived these crashes: {:?}", sweep.struck));
    Ok(())
}
