//! Taking over from the Go provider, and going back to it.
//!
//! `GO_PROVIDER_BIN` names its binary and `GO_PROVIDER_CRDS` the folder of its CRDs.

mod go_provider;
mod left_behind;

use std::time::Instant;

use go_provider::GoProvider;
use testbed::repositories::RepositoryServer;

use crate::support::*;

/// The resources that a team has running: kind and name.
const RESOURCES: [(&str, &str); 9] = [
    ("Cluster", "$name"),
    ("Repository", "$name"),
    ("Project", "$name"),
    ("Project", "$name-interrupted"),
    ("Application", "$name"),
    ("ApplicationSet", "$name"),
    ("Token", "$name-renewed"),
    ("Token", "$name-unpublished"),
    ("Token", "$name-secretless"),
];

#[tokio::test]
async fn nothing_that_the_go_provider_left_behind_is_disturbed() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    scene.provider.kill();
    change_provider(scene, None).await
}

#[tokio::test]
#[ignore = "needs GO_PROVIDER_BIN and GO_PROVIDER_CRDS"]
async fn nothing_in_argo_cd_is_disturbed_by_a_change_of_provider_and_back() -> Result<()> {
    let (scene, go) = GoProvider::scene().await?;
    change_provider(scene, Some(go)).await
}

async fn change_provider(scene: Scene, go: Option<GoProvider>) -> Result<()> {
    let password = random_secret();
    let server = RepositoryServer::open(&scene.git, "ci", &password).await?;
    scene.define("repo", &server.git_url());
    scene.secret("repository", &[("password", &password)]).await?;
    match &go {
        Some(go) => go.set_up_a_team(&scene).await?,
        None => left_behind::plant(&scene, &password).await?,
    }
    let jwt = scene.secret_value("renewed", "token").await?;
    let (objects, tokens) = (identities(&scene).await?, scene.argocd.project_tokens(&scene.name).await?);
    let undisturbed = async || {
        assert_eq!(identities(&scene).await?, objects);
        assert_eq!(scene.secret_value("renewed", "token").await?, jwt);
        assert!(scene.argocd.accepts(&jwt).await?);
        let repository =
            scene.argocd.stored.repository(false, &server.git_url(), "").await?.context("no Repository")?;
        assert_eq!((repository.username(), repository.password()), ("ci", &*password));
        let cluster = scene.argocd.stored.cluster(&scene.cluster.url()).await?.context("no Cluster")?;
        assert_eq!(cluster.config.unwrap_or_default().bearer_token(), scene.cluster.access().token);
        anyhow::Ok(())
    };

    // Credentials are sent once, since nothing says which were sent last. One Secret lacks its JWT.
    let expected = [
        "ClusterService/Update",
        "ProjectService/CreateToken",
        "ProjectService/DeleteToken",
        "RepositoryService/UpdateRepository",
    ];
    assert_eq!(take_over(&scene, "first").await?, expected);
    undisturbed().await?;
    assert!(scene.argocd.accepts(&scene.secret_value("unpublished", "token").await?).await?);
    let after = scene.argocd.project_tokens(&scene.name).await?;
    let reissued: Vec<_> = after.iter().filter(|token| !tokens.contains(token)).map(|(id, _)| id).collect();
    assert_eq!((after.len(), reissued), (tokens.len(), vec![&"unpublished".to_owned()]));

    if let Some(go) = &go {
        assert!(scene.provider.terminate().await?.success());
        let mut back = go.take_back(&scene).await?;
        undisturbed().await?;
        let again = take_over(&scene, "second").await?;
        undisturbed().await?;
        assert_eq!(scene.argocd.project_tokens(&scene.name).await?, after);
        // The Go provider sends a Repository that has a user name again on every poll, whoever ran before it.
        back.retain(|method| method != "RepositoryService/UpdateRepository");
        assert_eq!((back, again), (vec![], vec![]));
    }

    let (resources, config) = (resources(&scene).await?, scene.config().await?);
    config.delete().await?;
    each(&resources, Object::delete).await?;
    each(resources.iter().chain([&config]), Object::gone).await?;
    assert_eq!(identities(&scene).await?, [None, None, None, None]);
    assert!(scene.argocd.cluster(&scene.cluster.url()).await?.is_none());
    assert!(scene.argocd.repository(&server.git_url(), "").await?.is_none());
    assert!(!scene.argocd.accepts(&jwt).await?);
    Ok(())
}

async fn resources(scene: &Scene) -> Result<Vec<Object>> {
    futures::future::try_join_all(RESOURCES.map(|(kind, name)| scene.object(kind, name))).await
}

/// Starts this provider, and returns what it wrote to Argo CD before it fell quiet.
async fn take_over(scene: &Scene, request: &str) -> Result<Vec<String>> {
    let (resources, mut before) = (resources(scene).await?, Vec::new());
    for resource in &resources {
        resource.annotate("crossplane.io/reconcile-requested-at", request).await?;
        before.push(resource.get().await?);
    }
    let start = Instant::now();
    scene.provider.start().await?;
    for (resource, before) in resources.iter().zip(before) {
        resource.until("a pass", |it| it["status"]["lastHandledReconcileAt"] == request).await?;
        resource.ready().await?;
        let after = resource.get().await?;
        for kept in ["/spec", "/metadata/finalizers", "/metadata/annotations/crossplane.io~1external-name"] {
            assert_eq!(after.pointer(kept), before.pointer(kept), "{resource}");
        }
    }
    scene.config().await?.until("its users", |it| it["status"]["users"] == RESOURCES.len()).await?;
    scene.assert_quiet().await?;
    let usages = scene.provider.kubernetes.writes().into_iter().filter(|call| call.method.contains("usages"));
    assert_eq!(usages.count(), 0);
    Ok(scene.methods_written_since(start))
}

/// The UIDs of the objects in Argo CD that have one.
async fn identities(scene: &Scene) -> Result<[Option<String>; 4]> {
    let (argocd, name) = (&scene.argocd, &scene.name);
    let metadata = [
        argocd.project(name).await?.and_then(|it| it.metadata),
        argocd.project(&format!("{name}-interrupted")).await?.and_then(|it| it.metadata),
        argocd.application(name).await?.and_then(|it| it.metadata),
        argocd.application_set(name).await?.and_then(|it| it.metadata),
    ];
    Ok(metadata.map(|it| Some(it?.uid().to_owned())))
}
