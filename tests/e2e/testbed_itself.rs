//! The testbed does what the other tests rely on. No provider runs here.

use futures::StreamExt;
use http_body_util::BodyExt;
use testbed::{
    argocd::Channel,
    kubernetes::{Access, Objects},
    net::http::{Upstream, body},
    proxy::{ArgoCdProxy, KubernetesProxy, WriteCounter},
    repositories::{GitRepository, RepositoryServer},
    wire::{
        application::{ApplicationCreateRequest, ApplicationQuery},
        cluster::ClusterCreateRequest,
        kubernetes::ObjectMeta,
        project::{ProjectCreateRequest, ProjectQuery},
        repository::RepoCreateRequest,
        session::SessionCreateRequest,
        v1alpha1::*,
    },
};

use crate::support::*;

fn unique_name() -> String {
    format!("testbed-{:08x}", fastrand::u32(..))
}

fn named(name: &str) -> Option<ObjectMeta> {
    Some(ObjectMeta { name: Some(name.into()), ..Default::default() })
}

fn new_project(name: &str) -> ProjectCreateRequest {
    let project = AppProject { metadata: named(name), spec: Some(AppProjectSpec::default()), status: None };
    ProjectCreateRequest { project: Some(project), upsert: false }
}

/// An Application that syncs the folder `app` into the namespace of its own name.
fn new_application(name: &str, git: &GitRepository, server: &str) -> ApplicationCreateRequest {
    let spec = ApplicationSpec {
        project: Some("default".into()),
        source: Some(ApplicationSource { repo_url: Some(git.url()), path: Some("app".into()), ..Default::default() }),
        destination: Some(ApplicationDestination {
            server: Some(server.into()),
            namespace: Some(name.into()),
            name: None,
        }),
        sync_policy: Some(SyncPolicy { automated: Some(Default::default()), ..Default::default() }),
        ..Default::default()
    };
    let application = Application { metadata: named(name), spec: Some(spec), ..Default::default() };
    ApplicationCreateRequest { application: Some(application), ..Default::default() }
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
    let config = ClusterConfig {
        bearer_token: Some(token.clone()),
        tls_client_config: Some(TlsClientConfig { ca_data: Some(ca_pem.into()), ..Default::default() }),
        ..Default::default()
    };
    let cluster = Cluster { server: Some(target.url()), config: Some(config), ..Default::default() };
    argocd.admin().clusters().create(ClusterCreateRequest { cluster: Some(cluster), upsert: false }).await?;
    let stored = argocd.stored_cluster(&target.url()).await?.and_then(|cluster| cluster.config?.bearer_token);
    assert_eq!(stored, Some(token));

    argocd.admin().applications().create(new_application(&name, &git, &target.url())).await?;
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
            let repository = Repository {
                repo: Some(url.clone()),
                r#type: Some(kind.into()),
                name: Some(kind.into()),
                username: Some("robot".into()),
                password: Some(password.into()),
                ..Default::default()
            };
            let request = RepoCreateRequest { repo: Some(repository), ..Default::default() };
            argocd.admin().repositories().create_repository(request).await
        };
        assert!(create("wrong").await.is_err(), "{kind} took a wrong password");
        create("right").await?;
        assert_eq!(argocd.stored_repository(&url, "").await?.context("not stored")?.password(), "right");
        argocd.delete_repository(&url, "").await?;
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
    let mut request = ApplicationCreateRequest { validate: Some(false), ..new_application(&name, &git, IN_CLUSTER) };
    request.application.as_mut().and_then(|it| it.spec.as_mut()).context("no spec")?.sync_policy = None;
    argocd.admin().applications().create(request).await?;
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
