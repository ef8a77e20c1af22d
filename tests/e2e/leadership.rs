//! Leader election, and shards.

use std::time::{Duration, Instant};

use testbed::{
    Provider,
    process::Program,
    provider::NAMESPACE,
    proxy::{Call, Effect, Kubernetes, WriteCounter},
};

use crate::support::*;

const LEASES: &str = "/leases";
const GO_LEASE: &str = "crossplane-leader-election-provider-argocd";

async fn elected(lease_duration: &str) -> Result<Scene> {
    let flags = vec!["--leader-election".into(), format!("--lease-duration={lease_duration}")];
    Scene::with(Setup { flags, poll: Duration::from_millis(300), ..Setup::default() }).await
}

/// The provider's calls to Kubernetes but for its Lease, its lists and its watches. Every pass begins with one.
fn work(provider: &Provider) -> Vec<Call<Kubernetes>> {
    let only_follows = |call: &Call<Kubernetes>| {
        !matches!(call.effect, Effect::Write) && call.method.rsplit('/').nth(1).is_some_and(|it| it.starts_with("v1"))
    };
    provider
        .kubernetes
        .calls()
        .into_iter()
        .filter(|call| !call.method.contains(LEASES) && !only_follows(call))
        .collect()
}

async fn stands_by(provider: &Provider) -> Result<()> {
    provider.kubernetes.await_calls(LEASES, 2).await?;
    assert!(work(provider).is_empty(), "{:#?}", work(provider));
    assert_eq!(provider.get("/readyz").await?, "ok\n");
    Ok(())
}

async fn describe(scene: &Scene, description: &str) -> Result<()> {
    let project = json!({"kind": "Project", "spec": {"forProvider": {"description": description}}});
    scene.apply_json(project).await?.ready().await?;
    assert_eq!(scene.description_of("$name").await?.as_deref(), Some(description));
    Ok(())
}

async fn leader_and_standby(lease_duration: &str) -> Result<(Scene, Provider)> {
    let scene = elected(lease_duration).await?;
    describe(&scene, "first").await?;
    let standby = scene.replica(|_| {}).await?;
    standby.start().await?;
    stands_by(&standby).await?;
    Ok((scene, standby))
}

fn assert_took_turns(first: &Provider, second: &Provider) {
    let (last, next) = (work(first).pop().unwrap(), work(second).remove(0));
    assert!(last.at < next.at, "{last:?} came after {next:?}");
}

#[tokio::test]
async fn a_standby_takes_over_after_a_clean_stop_without_waiting_for_the_lease() -> Result<()> {
    let (scene, standby) = leader_and_standby("1h").await?;

    let projects = format!("/apis/{}/projects", scene.scope.api_version("Project")?);
    let count = |verb: &str| {
        standby.kubernetes.calls().iter().filter(|call| call.method == format!("{verb} {projects}")).count()
    };
    becomes("the standby's watch", true, || async { Ok(count("WATCH") > 0) }).await?;
    let lists = count("GET");
    assert!(scene.provider.terminate().await?.success());
    describe(&scene, "second").await?;
    assert_took_turns(&scene.provider, &standby);
    assert_eq!(scene.verbs_naming(""), ["Create", "Update"]);
    assert_eq!(count("GET"), lists, "what it followed while standing by is all that it needs");
    Ok(())
}

#[tokio::test]
async fn a_leader_that_cannot_renew_stops_before_the_standby_starts() -> Result<()> {
    let (scene, standby) = leader_and_standby("15s").await?;
    scene.provider.kubernetes.on(LEASES).hold();
    assert!(!scene.provider.exited().await?.success());
    assert!(scene.provider.log().contains("lost leadership: the Lease could not be renewed in time"));
    describe(&scene, "second").await?;
    assert_took_turns(&scene.provider, &standby);
    assert_eq!(scene.verbs_naming(""), ["Create", "Update"]);
    Ok(())
}

#[tokio::test]
async fn the_go_provider_and_this_one_exclude_each_other() -> Result<()> {
    let stage = Stage::shared().await?;
    let program = Program::new("provider-argocd", env!("CARGO_BIN_EXE_provider-argocd"))
        .env("LEADER_ELECTION", "true")
        .flag("--lease-duration", "18s");
    let account = stage.provider_account().await?;
    let provider = Provider::new(program, &stage.plane, &account, &WriteCounter::default()).await?;
    // With no shard selector it would reconcile the resources of every other test.
    let _listing = provider.kubernetes.on("argocd.crossplane.io").hold();
    // The renewal time is long past, as it may be by another machine's clock.
    let held = json!({
        "holderIdentity": "go-provider", "leaseDurationSeconds": 3600, "renewTime": "2020-01-01T00:00:00.000000Z",
    });
    let metadata = json!({"namespace": NAMESPACE, "name": GO_LEASE});
    let lease = json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata, "spec": held});
    let lease = stage.plane.objects().apply(&lease).await?;
    provider.start().await?;
    stands_by(&provider).await?;

    lease.patch(json!({"spec": {"leaseDurationSeconds": 1}})).await?;
    let taken = lease.until("another holder", |it| it["spec"]["holderIdentity"] != "go-provider").await?["spec"].take();
    assert_eq!((&taken["leaseDurationSeconds"], &taken["leaseTransitions"]), (&json!(18), &json!(1)));

    lease.patch(json!({"spec": held})).await?;
    assert!(!provider.exited().await?.success());
    assert!(provider.log().contains("lost leadership: the Lease is held by go-provider"));
    Ok(())
}

#[tokio::test]
async fn each_shard_has_its_own_lease_and_references_cross_shards() -> Result<()> {
    let scene = elected("1h").await?;
    let selector = scene.expand("--shard-selector=testbed/scene=$name-b");
    let other = scene.replica(|setup| setup.flags.push(selector)).await?;
    other.start().await?;
    let token = scene.apply("{kind: Token, spec: {forProvider: {projectRef: {name: $name}, role: ci}}}").await?;
    token.not_synced("does not exist").await?;

    let in_other =
        "{kind: Project, metadata: {labels: {testbed/scene: $name-b}}, spec: {forProvider: {roles: [{name: ci}]}}}";
    let project = scene.apply(in_other).await?;
    project.ready().await?;
    token.ready().await?;
    scene.config().await?.until("both shards' users", |it| it["status"]["users"] == 2).await?;
    let wrote = |provider: &Provider, path: &str| {
        provider.kubernetes.writes().iter().any(|call| call.method.contains(&scene.expand(path)))
    };
    let paths = ["/tokens/$name", "/providerconfigs/$name", "/projects/$name"];
    assert_eq!(paths.map(|path| wrote(&scene.provider, path)), [true, true, false]);
    assert_eq!(paths.map(|path| wrote(&other, path)), [false, false, true]);
    let [ours, theirs] = [&scene.provider, &other].map(|it| it.kubernetes.calls_to(LEASES).remove(0).method);
    assert!(ours != theirs && ours.contains(&format!("/{GO_LEASE}-")), "{ours} and {theirs}");

    // A resource that changes shard is carried on with, not made again.
    other.kill();
    let moved = Instant::now();
    project.patch(json!({"metadata": {"labels": {"testbed/scene": scene.name}}})).await?;
    project.edit(json!({"description": "moved"})).await?;
    project.ready().await?;
    assert_eq!(scene.methods_written_since(moved), ["ProjectService/Update"]);
    Ok(())
}

#[tokio::test]
async fn a_shard_writes_nothing_for_a_resource_that_leaves_it_during_the_look() -> Result<()> {
    leave_the_shard_during("ApplicationService/Get").await
}

#[tokio::test]
async fn a_shard_writes_nothing_for_a_resource_that_leaves_it_during_the_validation() -> Result<()> {
    leave_the_shard_during("ApplicationService/Create").await
}

async fn leave_the_shard_during(method: &str) -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    let app = scene.application(json!({"syncPolicy": null, "readiness": "Exists"})).await?;
    app.ready().await?;
    let resources = || scene.provider.metric("crossplane_managed_resource_exists", &[]);
    becomes("the count of resources", 1.0, resources).await?;

    let call = scene.proxy.on(method).hold();
    app.patch(json!({"spec": {"forProvider": {"revisionHistoryLimit": 3}}})).await?;
    call.hit().await?;
    app.patch(json!({"metadata": {"labels": {"testbed/scene": scene.expand("$name-b")}}})).await?;
    becomes("the count of resources", 0.0, resources).await?;
    call.lift();
    // A running reconcile gets to finish.
    scene.provider.terminate().await?;
    assert!(scene.proxy.calls_to("ApplicationService/Get").last().is_some_and(|call| call.succeeded()));
    assert_eq!(scene.proxy.calls_to("ApplicationService/Update").len(), 0);
    Ok(())
}
