//! The testbed does what the other tests rely on. No provider runs here.

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::StreamExt;
use http_body_util::BodyExt;
use testbed::{
    argocd::Channel,
    kubernetes::{Access, Objects},
    net::http::{Upstream, body},
    proxy::{ArgoCdProxy, KubernetesProxy, WriteCounter},
    repositories::{GitRepository, RepositoryServer},
    wire::{
        application::ApplicationQuery,
        from_json,
        project::{ProjectCreateRequest, ProjectQuery},
        session::SessionCreateRequest,
    },
};

use crate::support::*;

fn unique_name() -> String {
    format!("testbed-{:08x}", fastrand::u32(..))
}

fn new_project(name: &str) -> ProjectCreateRequest {
    from_json("project.ProjectCreateRequest", json!({"project": {"metadata": {"name": name}, "spec": {}}})).unwrap()
}

/// An Application of the folder `app`, for the namespace of its own name.
fn new_application(name: &str, git: &GitRepository, server: &str) -> Value {
    let source = json!({"repoURL": git.url(), "path": "app"});
    let destination = json!({"server": server, "namespace": name});
    json!({"metadata": {"name": name}, "spec": {"project": "default", "source": source, "destination": destination}})
}

/// A proxy in front of Argo CD, and an administrator who calls through it.
async fn proxied(argocd: &ArgoCd, writes: &WriteCounter) -> Result<(ArgoCdProxy, Channel)> {
    let name = unique_name();
    let token = argocd.account(&name, &[&format!("g, {name}, role:admin")]).await?;
    let proxy = ArgoCdProxy::open(argocd, Ingress::default(), writes).await?;
    let channel = Channel::anonymous(Upstream::new(proxy.address(), argocd.authority())?).with_token(&token);
    Ok((proxy, channel))
}

#[tokio::test]
async fn the_control_plane_collects_garbage_and_empties_namespaces() -> Result<()> {
    let Stage { plane, .. } = &Stage::shared().await?;
    plane.start(Component::ControllerManager).await?;
    let namespace = unique_name();
    plane.create_namespace(&namespace).await?;
    let secret = async |name: &str, owners: Value| {
        let metadata = json!({"name": name, "namespace": namespace, "ownerReferences": owners});
        plane.objects().apply(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})).await
    };
    let owner = secret("owner", json!([])).await?;
    let uid = &owner.get().await?["metadata"]["uid"];
    let owned = secret("owned", json!([{"apiVersion": "v1", "kind": "Secret", "name": "owner", "uid": uid}])).await?;
    let bystander = secret("bystander", json!([])).await?;

    owner.delete().await?;
    owned.gone().await?;
    assert!(bystander.find().await?.is_some());

    plane.objects().object("v1", "Namespace", "", &namespace).await?.remove().await?;
    assert_eq!(bystander.find().await?, None);
    Ok(())
}

#[tokio::test]
async fn argo_cd_syncs_each_commit_to_a_target_cluster() -> Result<()> {
    let Stage { argocd, plane, .. } = &Stage::shared().await?;
    let (name, git, target) = (unique_name(), GitRepository::new().await?, argocd.target_cluster().await?);
    plane.create_namespace(&name).await?;
    git.commit_config_map("app", "workload", "first").await?;

    let Access { token, ca_pem, .. } = target.access().clone();
    let config = json!({"bearerToken": token, "tlsClientConfig": {"caData": BASE64_STANDARD.encode(ca_pem)}});
    argocd.create("ClusterService/Create", json!({"server": target.url(), "config": config})).await?;
    let stored = argocd.stored.cluster(&target.url()).await?.and_then(|cluster| cluster.config?.bearer_token);
    assert_eq!(stored, Some(token));

    let automated = json!({"spec": {"syncPolicy": {"automated": {}}}});
    argocd.create("ApplicationService/Create", merged(new_application(&name, &git, &target.url()), automated)).await?;
    let workload = plane.objects().object("v1", "ConfigMap", &name, "workload").await?;
    workload.until("the first commit", |it| it["data"]["value"] == "first").await?;
    git.commit_config_map("app", "workload", "second").await?;
    argocd.refresh_application(&name).await?;
    workload.until("the second commit", |it| it["data"]["value"] == "second").await?;

    argocd.delete_application(&name).await?;
    argocd.delete_cluster(&target.url()).await?;
    assert_eq!(argocd.cluster(&target.url()).await?, None);
    Ok(())
}

#[tokio::test]
async fn a_policy_is_in_force_as_soon_as_it_is_set() -> Result<()> {
    let Stage { argocd, .. } = &Stage::shared().await?;
    let (name, password) = (unique_name(), random_secret());
    let token = argocd.password_account(&name, &password, &[&format!("p, {name}, projects, get, *, allow")]).await?;
    let read = async || argocd.caller(&token).projects().get(ProjectQuery { name: "default".into() }).await;

    read().await?;
    argocd.set_policy(&name, &[]).await?;
    assert_eq!(read().await.unwrap_err().code(), Code::PermissionDenied);

    assert!(!argocd.accepts(&argocd.token(&name, -60)).await?);
    let login = SessionCreateRequest { username: name, password, ..Default::default() };
    assert!(argocd.accepts(&argocd.anonymous().sessions().create(login).await?.into_inner().token).await?);
    Ok(())
}

#[tokio::test]
async fn repository_servers_pass_the_connection_test_only_with_their_password() -> Result<()> {
    let Stage { argocd, .. } = &Stage::shared().await?;
    let git = GitRepository::new().await?;
    let server = RepositoryServer::open(&git, "robot", "right").await?;

    for (kind, url) in [("git", server.git_url()), ("helm", server.helm_url())] {
        let create = async |password: &str| {
            let entry = json!({"repo": url, "type": kind, "name": kind, "username": "robot", "password": password});
            argocd.create("RepositoryService/CreateRepository", entry).await
        };
        assert!(create("wrong").await.is_err(), "{kind} took a wrong password");
        create("right").await?;
        assert_eq!(argocd.stored.repository(false, &url, "").await?.context("not stored")?.password(), "right");
        argocd.delete_repository(false, &url, "").await?;
    }
    Ok(())
}

#[tokio::test]
async fn the_proxy_refuses_holds_and_loses_calls() -> Result<()> {
    let Stage { argocd, .. } = &Stage::shared().await?;
    let (proxy, channel) = proxied(argocd, &WriteCounter::default()).await?;
    let name = unique_name();
    let read = async || channel.projects().get(ProjectQuery { name: name.clone() }).await;

    proxy.on("ProjectService/Create").once().fail(Code::Aborted, "not now");
    assert_eq!(channel.projects().create(new_project(&name)).await.unwrap_err().message(), "not now");
    assert_eq!(read().await.unwrap_err().code(), Code::NotFound);

    proxy.on_writes().once().lose_reply();
    assert!(channel.projects().create(new_project(&name)).await.is_err());
    let codes = Vec::from_iter(proxy.writes().iter().map(|call| call.code));
    assert_eq!(codes, [Some(Code::Aborted), Some(Code::Ok)]);
    assert_eq!(proxy.writes()[1].request::<ProjectCreateRequest>()?, new_project(&name));

    let rule = proxy.on("/Get").hold();
    let (reply, hit) = tokio::join!(read(), async { rule.hit().await.map(|()| rule.lift()) });
    hit.and(reply.map_err(Into::into))?;

    proxy.cut_off().await;
    assert!(read().await.is_err());
    proxy.restore().await?;
    read().await?;
    assert_eq!(proxy.connections(), 2);
    Ok(())
}

#[tokio::test]
async fn the_proxy_drops_events_from_an_open_watch() -> Result<()> {
    let Stage { argocd, .. } = &Stage::shared().await?;
    let (proxy, channel) = proxied(argocd, &WriteCounter::default()).await?;
    let (name, git) = (unique_name(), GitRepository::new().await?);
    let request = json!({"application": new_application(&name, &git, IN_CLUSTER), "validate": false});
    argocd.send("ApplicationService/Create", request).await?;
    let query = ApplicationQuery { name: Some(name.clone()), ..Default::default() };
    let mut events = channel.applications().watch(query).await?.into_inner();
    let label = |key: &'static str| {
        argocd.edit_application(&name, move |it| {
            it.metadata.get_or_insert_default().labels = [(key.into(), "yes".into())].into();
        })
    };

    let rule = proxy.on("/Watch").drop_events();
    label("first").await?;
    rule.hit().await?;
    rule.lift();
    label("second").await?;
    while let Some(event) = events.next().await {
        if event?.application.and_then(|it| it.metadata).is_some_and(|it| it.labels.contains_key("second")) {
            return argocd.delete_application(&name).await;
        }
    }
    bail!("the watch did not survive the dropped events")
}

#[tokio::test]
async fn an_http1_ingress_carries_only_grpc_web_under_its_root_path() -> Result<()> {
    let Stage { argocd, .. } = &Stage::shared().await?;
    let ingress = Ingress { http1_only: true, root_path: Some("/argo"), ..Ingress::default() };
    let proxy = ArgoCdProxy::open(argocd, ingress, &WriteCounter::default()).await?;
    let upstream = Upstream::new(proxy.address(), argocd.authority())?;
    let call = async |path: &str| {
        let empty_message = body(vec![0; 5]);
        let request = http::Request::post(path).header("content-type", "application/grpc-web+proto");
        upstream.send(request.body(empty_message)?).await
    };

    let reply = call("/argo/version.VersionService/Version").await?.into_body().collect().await?.to_bytes();
    assert!(String::from_utf8_lossy(&reply).contains(argocd.version()));
    call("/argo/project.ProjectService/List").await?;
    assert_eq!(call("/version.VersionService/Version").await?.status(), 404);
    assert!(Channel::anonymous(upstream.clone()).projects().list(ProjectQuery::default()).await.is_err());

    let codes = Vec::from_iter(proxy.calls().iter().map(|call| call.code));
    assert_eq!(codes, [Some(Code::Ok), Some(Code::Unauthenticated)]);
    Ok(())
}

#[tokio::test]
async fn a_trap_counts_writes_to_both_servers_and_freezes_after_one() -> Result<()> {
    let Stage { argocd, plane, .. } = &Stage::shared().await?;
    let (name, writes) = (unique_name(), WriteCounter::default());
    let (_proxy, channel) = proxied(argocd, &writes).await?;
    let kubernetes = KubernetesProxy::open(plane, &writes).await?;
    let objects = Objects::new(Access { address: kubernetes.address(), ..plane.admin().clone() }.client().await?);

    let trap = writes.freeze_after(2);
    channel.projects().create(new_project(&name)).await?;
    assert!(!trap.has_sprung());
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    tokio::select! {
        _ = objects.apply(&namespace) => bail!("the second write was answered"),
        sprung = trap.sprung() => sprung?,
    }
    assert!(plane.objects().object("v1", "Namespace", "", &name).await?.find().await?.is_some());

    drop(trap);
    objects.apply(&namespace).await?;
    assert_eq!((writes.applied(), kubernetes.writes().len()), (3, 2));
    Ok(())
}

#[tokio::test]
async fn stopped_servers_come_back_with_what_they_held() -> Result<()> {
    let Stage { argocd, plane, .. } = &Stage::exclusive().await?;
    let name = unique_name();
    argocd.admin().projects().create(new_project(&name)).await?;

    argocd.stop(Role::Server).await;
    assert!(argocd.project(&name).await.is_err());
    plane.stop(Component::ApiServer);
    plane.stop(Component::Etcd);
    assert!(plane.create_namespace(&name).await.is_err());

    plane.start(Component::Etcd).await?;
    plane.start(Component::ApiServer).await?;
    argocd.start(Role::Server).await?;
    assert!(argocd.project(&name).await?.is_some());

    argocd.set_anonymous(true).await?;
    assert_eq!(argocd.anonymous().projects().list(ProjectQuery::default()).await?.into_inner().items, []);
    Ok(())
}
