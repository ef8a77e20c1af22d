//! Registering clusters.

use testbed::{argocd::TargetCluster, wire::cluster::*};

use crate::fixture::*;

fn entry(argocd: &Fixture, target: &TargetCluster) -> Cluster {
    let access = target.access();
    let tls = TlsClientConfig { ca_data: Some(access.ca_pem.clone().into()), ..default() };
    let config = ClusterConfig { bearer_token: text(&access.token), tls_client_config: Some(tls), ..default() };
    Cluster { server: text(target.url()), name: text(&argocd.name), config: Some(config), ..default() }
}

async fn add(caller: &Channel, cluster: Cluster) -> Reply<Cluster> {
    caller.clusters().create(ClusterCreateRequest { cluster: Some(cluster), upsert: false }).await
}

async fn change(caller: &Channel, cluster: Cluster, fields: &[&str]) -> Reply<Cluster> {
    let updated_fields = fields.iter().map(|&field| field.into()).collect();
    caller.clusters().update(ClusterUpdateRequest { cluster: Some(cluster), updated_fields, id: None }).await
}

fn by_server(server: impl Into<String>) -> ClusterQuery {
    ClusterQuery { server: server.into(), ..default() }
}

async fn stored_token(argocd: &Fixture, target: &TargetCluster) -> Result<String> {
    let cluster = argocd.stored.cluster(&target.url()).await?.context("not stored")?;
    Ok(cluster.config.unwrap().bearer_token().into())
}

/// Registers a new cluster under the test's name.
pub async fn register(argocd: &Fixture) -> Result<TargetCluster> {
    let target = argocd.target_cluster().await?;
    add(argocd.admin(), entry(argocd, &target)).await?;
    Ok(target)
}

#[tokio::test]
async fn a_deleted_cluster_is_denied_even_to_an_administrator() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (target, mut clusters) = (register(&argocd).await?, argocd.admin().clusters());
    clusters.delete(by_server(target.url())).await?;

    assert_denied_bare(clusters.get(by_server(target.url())).await);
    assert_denied_bare(clusters.delete(by_server(target.url())).await);
    assert_denied_bare(change(argocd.admin(), entry(&argocd, &target), &[]).await);
    assert_eq!(argocd.cluster(&target.url()).await?, None);
    assert!(can(argocd.admin(), "get", "clusters", &target.url()).await?);
    Ok(())
}

#[tokio::test]
async fn a_hidden_cluster_differs_from_an_absent_one_only_in_can_i() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (target, user) = (register(&argocd).await?, argocd.user(&["clusters, *, team/*, allow"]).await?);

    assert_denied_bare(user.clusters().get(by_server(target.url())).await);
    assert_denied_bare(user.clusters().delete(by_server(target.url())).await);
    assert_eq!(user.clusters().list(by_server(target.url())).await?.into_inner().items, []);
    assert!(!can(&user, "get", "clusters", &target.url()).await?);
    assert_refused(add(&user, entry(&argocd, &target)).await, PermissionDenied, "clusters, create, https://");
    Ok(())
}

#[tokio::test]
async fn only_a_cluster_that_answers_and_takes_the_token_is_registered() -> Result<()> {
    let argocd = Fixture::new().await?;
    let target = argocd.target_cluster().await?;
    let attempt = async |edit: fn(&mut ClusterConfig)| {
        let mut cluster = entry(&argocd, &target);
        edit(cluster.config.as_mut().unwrap());
        add(argocd.admin(), cluster).await
    };

    assert_refused(attempt(|config| config.bearer_token = text("wrong")).await, Unauthenticated, "provide credentials");
    assert_refused(attempt(|config| config.tls_client_config = None).await, Unknown, "certificate");
    target.cut_off().await;
    assert_refused(attempt(|_| {}).await, Unknown, "/version");
    assert_eq!(argocd.cluster(&target.url()).await?, None);
    Ok(())
}

#[tokio::test]
async fn replies_normalise_a_cluster_and_hide_its_credentials() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (target, mut clusters) = (argocd.target_cluster().await?, argocd.admin().clusters());
    let mut cluster =
        Cluster { name: None, shard: Some(0), namespaces: vec![" a,b".into()], ..entry(&argocd, &target) };
    cluster.server = text(format!("{}/", target.url()));
    cluster.config.as_mut().unwrap().tls_client_config.as_mut().unwrap().server_name = text("localhost");
    let created = add(argocd.admin(), cluster).await?.into_inner();
    let got = clusters.get(by_server(target.url())).await?.into_inner();

    assert_eq!(created.server(), target.url());
    assert_eq!((got.server, got.name), (text(target.url()), text(format!("{}/", target.url()))));
    assert_eq!((got.shard, got.namespaces), (Some(0), vec!["a".into(), "b".into()]));
    let config = got.config.unwrap();
    let tls = config.tls_client_config.as_ref().unwrap();
    assert_eq!((config.bearer_token(), tls.ca_data()), ("", &[][..]));
    assert_eq!(tls.server_name(), if argocd.at_least(3, 4) { "localhost" } else { "" });
    assert_eq!(stored_token(&argocd, &target).await?, target.access().token);
    Ok(())
}

#[tokio::test]
async fn a_second_create_passes_if_it_is_equal_and_duplicates_if_it_has_a_slash() -> Result<()> {
    let argocd = Fixture::new().await?;
    let target = register(&argocd).await?;
    let same = entry(&argocd, &target);

    let info = add(argocd.admin(), same.clone()).await?.into_inner().info.unwrap();
    assert_eq!(info.connection_state.as_ref().unwrap().status(), "Successful");
    assert!(info.server_version().starts_with(if argocd.at_least(3, 4) { "v1." } else { "1." }), "{info:?}");
    let renamed = Cluster { name: text("other"), ..same.clone() };
    assert_refused(add(argocd.admin(), renamed).await, InvalidArgument, "existing cluster spec is different");

    add(argocd.admin(), Cluster { server: text(format!("{}/", target.url())), ..same }).await?;
    let all = argocd.admin().clusters().list(default::<ClusterQuery>()).await?.into_inner().items;
    assert_eq!(all.iter().filter(|cluster| cluster.server() == target.url()).count(), 2);
    Ok(())
}

#[tokio::test]
async fn an_update_of_named_fields_keeps_the_credentials_and_a_whole_one_erases_them() -> Result<()> {
    let argocd = Fixture::new().await?;
    let target = register(&argocd).await?;
    let bare = Cluster { server: text(target.url()), labels: pairs(&[("tier", "gold")]), ..default() };

    let updated = change(argocd.admin(), bare.clone(), &["labels", "unknown"]).await?.into_inner();
    assert_eq!((updated.name(), &updated.labels), (argocd.name.as_str(), &bare.labels));
    assert_eq!(stored_token(&argocd, &target).await?, target.access().token);
    assert_refused(change(argocd.admin(), updated, &[]).await, Unknown, "certificate");

    let mut without_token = entry(&argocd, &target);
    without_token.config.as_mut().unwrap().bearer_token = None;
    assert!(change(argocd.admin(), without_token, &[]).await?.into_inner().labels.is_empty());
    assert_eq!(stored_token(&argocd, &target).await?, "");
    Ok(())
}

#[tokio::test]
async fn a_delete_that_gives_a_name_takes_every_cluster_of_that_name() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (one, other) = (register(&argocd).await?, register(&argocd).await?);

    argocd.admin().clusters().delete(ClusterQuery { name: argocd.name.clone(), ..by_server(one.url()) }).await?;
    assert_eq!((argocd.cluster(&one.url()).await?, argocd.cluster(&other.url()).await?), (None, None));
    Ok(())
}

#[tokio::test]
async fn an_id_is_unescaped_and_a_server_is_not() -> Result<()> {
    let argocd = Fixture::new().await?;
    let mut clusters = argocd.admin().clusters();
    let by_id = |value| ClusterQuery { id: Some(ClusterId { r#type: "url".into(), value }), ..default() };

    assert_eq!(clusters.get(by_id(escaped(IN_CLUSTER))).await?.into_inner().server(), IN_CLUSTER);
    assert_refused(clusters.get(by_id("100%".into())).await, Unknown, "invalid URL escape");
    assert_denied_bare(clusters.get(by_server(escaped(IN_CLUSTER))).await);
    Ok(())
}

#[tokio::test]
async fn the_built_in_cluster_cannot_be_deleted_and_returns_when_its_override_is() -> Result<()> {
    let argocd = Fixture::alone().await?;
    let mut clusters = argocd.admin().clusters();
    assert_refused(clusters.delete(by_server(IN_CLUSTER)).await, NotFound, "not found");

    add(argocd.admin(), Cluster { server: text(IN_CLUSTER), name: text("home"), ..default() }).await?;
    assert_eq!(argocd.cluster(IN_CLUSTER).await?.unwrap().name(), "home");
    clusters.delete(by_server(IN_CLUSTER)).await?;
    assert_eq!(clusters.get(by_server(IN_CLUSTER)).await?.into_inner().name(), "in-cluster");
    Ok(())
}
