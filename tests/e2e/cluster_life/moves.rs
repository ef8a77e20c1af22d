//! A Cluster or a Repository gets a new address, and what refers to it follows.

use testbed::repositories::RepositoryServer;

use super::*;

impl Scene {
    /// Makes an Application by hand, with this `destination` or `source`.
    async fn plant_application(&self, name: &str, patch: Value) -> Result<()> {
        let spec = json!({
            "project": "default",
            "source": {"repoURL": self.git.url(), "path": "app"},
            "destination": {"namespace": self.name},
        });
        let application = json!({"metadata": {"name": self.expand(name)}, "spec": merged(spec, patch)});
        self.argocd.create("ApplicationService/Create", application).await
    }

    /// Applies the Application `$name`, which goes where the Cluster `$name` is.
    async fn follower(&self) -> Result<Object> {
        let destination = json!({"server": null, "serverRef": {"name": self.name}});
        self.application(json!({"destination": destination, "readiness": "Exists"})).await
    }
}

both_scopes!(references_follow_a_cluster_and_an_application_that_names_the_old_address_holds_it);

async fn references_follow_a_cluster_and_an_application_that_names_the_old_address_holds_it(
    scope: Scope,
) -> Result<()> {
    // No poll comes, so only the move itself can wake the followers.
    let scene = Scene::unpolled(scope, &[]).await?;
    let (old, new) = (scene.cluster.url(), scene.another_cluster("new").await?);
    let cluster = scene.register("cluster", json!({})).await?;
    let app = scene.follower().await?;
    let destination = json!({"server": null, "serverRef": {"name": scene.name}});
    let template = json!({"metadata": {"name": scene.expand("$name-{{id}}")}, "spec": {"destination": destination}});
    let set = scene
        .deploy_addon(json!({"generators": [{"list": {"elements": [{"id": "listed"}]}}], "template": template}))
        .await?;
    each([&cluster, &app, &set], Object::ready).await?;
    let (addon, uid) = scene.deployed(&scene.plane, "addon").await?;
    scene.plant_application("$name-holder", json!({"destination": {"server": old}})).await?;
    scene.plant_application("$name-by-name", json!({"destination": {"name": scene.name}})).await?;

    app.annotate("crossplane.io/paused", "true").await?;
    app.not_synced("ReconcilePaused").await?;
    scene.readdress("cluster", &old, &new.url()).await?;
    becomes("the set's Application", new.url(), || scene.server_of("$name-listed")).await?;
    cluster.condition("Moving", "True", &scene.expand("Applications $name, $name-holder still use it")).await?;
    app.annotate("crossplane.io/paused", Value::Null).await?;
    cluster.condition("Moving", "True", &scene.expand("Applications $name-holder still use it")).await?;
    assert_eq!(app.get().await?["spec"]["forProvider"]["destination"]["server"], new.url());
    assert!(cluster.event("MoveHeldUp").await?.warning);
    each([&cluster, &app, &set], Object::ready).await?;
    // Argo CD would refuse this, if both entries still had the name.
    scene.plant_application("$name-late", json!({"destination": {"name": scene.name}})).await?;

    scene.argocd.delete_application(&scene.expand("$name-holder")).await?;
    cluster.until("the end of the move", |it| !it["status"]["conditions"].to_string().contains("Moving")).await?;
    assert_eq!((scene.argocd.cluster(&old).await?, addon.get().await?["metadata"]["uid"].take()), (None, uid));
    for resource in [&cluster, &app, &set] {
        has_no_warning(resource, "LikelyMistake").await?;
    }
    Ok(())
}

/// On reading the new entry, this set would delete its Application, and the workload with it.
#[tokio::test]
async fn a_set_that_names_its_applications_after_the_entry_deletes_no_workload() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let (old, new) = (scene.cluster.url(), scene.another_cluster("new").await?);
    let cluster = scene.register("cluster", json!({"labels": {"site": "old"}})).await?;
    cluster.ready().await?;
    let name = scene.expand("$name-{{metadata.labels.site}}");
    let set = scene.deploy_addon(json!({"template": {"metadata": {"name": name}}})).await?;
    let (addon, uid) = scene.deployed(&scene.plane, "addon").await?;

    scene.register("new", json!({"labels": {"site": "new"}})).await?;
    cluster.not_synced(&scene.expand("would have ApplicationSet $name delete Application $name-old")).await?;
    assert_eq!(scene.argocd.cluster(&new.url()).await?, None);

    set.edit(json!({"syncPolicy": {"preserveResourcesOnDeletion": true}})).await?;
    becomes("the new Application", new.url(), || scene.server_of("$name-new")).await?;
    let outdated = scene.expand("$name-old");
    becomes("the old Application", None, || scene.argocd.application(&outdated)).await?;
    becomes("the old entry", None, || scene.argocd.cluster(&old)).await?;
    assert_eq!(addon.get().await?["metadata"]["uid"], uid);
    Ok(())
}

#[tokio::test]
async fn an_old_address_that_is_dead_holds_up_the_others_only_for_a_while() -> Result<()> {
    let scene = Scene::with(Setup { flags: vec!["--dead-cluster-timeout=20s".into()], ..Setup::default() }).await?;
    let (old, new) = (scene.cluster.url(), scene.another_cluster("new").await?);
    let (cluster, app) = (scene.register("cluster", json!({})).await?, scene.follower().await?);
    each([&cluster, &app], Object::ready).await?;
    scene.deploy_addon(json!({})).await?;
    let (addon, uid) = scene.deployed(&scene.plane, "addon").await?;
    scene.plant_application("$name-holder", json!({"destination": {"server": old}})).await?;

    scene.cluster.cut_off().await;
    cluster.edit(json!({"config": {"kubeconfigOverrides": {"server": format!(" {}/", new.access().address)}}})).await?;
    becomes("the follower", new.url(), || scene.server_of("$name")).await?;
    let event = cluster.event("AbandonedAddress").await?;
    assert!(
        ["$name-addon", "$name-holder"].iter().all(|name| event.message.contains(&scene.expand(name))),
        "{event:?}"
    );
    becomes("the generated Application", new.url(), || scene.server_of("$name-addon")).await?;
    assert_eq!((scene.argocd.cluster(&old).await?, addon.get().await?["metadata"]["uid"].take()), (None, uid));
    Ok(())
}

#[tokio::test]
async fn a_value_that_was_edited_since_its_reference_resolved_does_not_follow() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (old, new) = (scene.cluster.url(), scene.another_cluster("new").await?);
    let (cluster, app) = (scene.register("cluster", json!({})).await?, scene.follower().await?);
    each([&cluster, &app], Object::ready).await?;
    app.edit(json!({"destination": {"server": IN_CLUSTER}})).await?;
    app.ready().await?;

    scene.readdress("cluster", &old, &new.url()).await?;
    becomes("the old entry", None, || scene.argocd.cluster(&old)).await?;
    scene.passes(2).await?;
    assert_eq!(scene.server_of("$name").await?, IN_CLUSTER);
    Ok(())
}

both_scopes!(references_follow_a_repository_and_an_application_that_names_the_old_url_holds_it);

async fn references_follow_a_repository_and_an_application_that_names_the_old_url_holds_it(scope: Scope) -> Result<()> {
    let scene = Scene::unpolled(scope, &[]).await?;
    let host = || RepositoryServer::open(&scene.git, "ada", &scene.token);
    let hosts = [host().await?, host().await?];
    let [old, new] = hosts.each_ref().map(RepositoryServer::git_url);
    let fields = json!({"repo": old, "username": "ada", "passwordRef": scene.secret_ref("$name", "token")});
    let repository = scene.apply_json(json!({"kind": "Repository", "spec": {"forProvider": fields}})).await?;
    let project = "{kind: Project, spec: {forProvider:
                    {sourceReposRefs: [{name: $name}], destinations: [{server: '*', namespace: $name}]}}}";
    let project = scene.apply(project).await?;
    project.ready().await?;
    let source = json!({"repoURL": null, "repoURLRef": {"name": scene.name}});
    let app = scene.application(json!({"project": scene.name, "source": source, "readiness": "Exists"})).await?;
    app.ready().await?;
    scene
        .plant_application("$name-holder", json!({"source": {"repoURL": old}, "destination": {"server": IN_CLUSTER}}))
        .await?;

    repository.edit(json!({"repo": new})).await?;
    repository.condition("Moving", "True", &scene.expand("Applications $name-holder still use it")).await?;
    project.until("the new URL", |it| it["spec"]["forProvider"]["sourceRepos"] == json!([new])).await?;
    each([&repository, &project, &app], Object::ready).await?;
    assert_eq!(app.get().await?["spec"]["forProvider"]["source"]["repoURL"], new);
    assert!(scene.argocd.repository(&old, "").await?.is_some());

    scene.argocd.delete_application(&scene.expand("$name-holder")).await?;
    becomes("the old entry", None, || scene.argocd.repository(&old, "")).await?;
    each([&app, &project, &repository], Object::remove).await
}

#[tokio::test]
async fn a_second_cluster_under_one_name_is_told_of_the_first() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let other = scene.another_cluster("other").await?;
    let config = json!({"bearerToken": other.access().token, "tlsClientConfig": {"insecure": true}});
    scene
        .argocd
        .create("ClusterService/Create", json!({"server": other.url(), "name": scene.name, "config": config}))
        .await?;

    let cluster = scene.register("cluster", json!({})).await?;
    cluster
        .condition("Valid", "False", &scene.expand("name \"$name\" is also that of $other, so Applications"))
        .await?;
    assert!(cluster.event(&other.url()).await?.warning);
    cluster.ready().await?;
    scene.argocd.delete_cluster(&other.url()).await?;
    cluster.until("no warning", |it| !it["status"]["conditions"].to_string().contains("Valid")).await?;
    scene.assert_quiet().await
}
