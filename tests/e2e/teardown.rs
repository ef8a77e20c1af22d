//! Things that are deleted together go in a safe order, and each says what it waits for.

use crate::support::*;

const CLUSTER: &str = "
    kind: Cluster
    spec:
      forProvider:
        name: $name
        labels: {fleet: $name}
        config: {kubeconfigSecretRef: {namespace: $name, name: $name-cluster, key: kubeconfig}}";

const PROJECT: &str = "
    kind: Project
    spec:
      forProvider: {sourceRepos: ['*'], sourceNamespaces: [apps-$name], destinations: [{server: '*', namespace: '*'}]}";

/// A Cluster, a Project, and an Application that has deployed the workload through both.
struct Stack {
    cluster: Object,
    project: Object,
    app: Object,
}

impl Stack {
    /// `target` is the field by which the Application names the cluster, and `rest` a patch of its `forProvider`.
    async fn deploy(scene: &Scene, target: &str, rest: Value) -> Result<Self> {
        let (cluster, project) = (scene.apply(CLUSTER).await?, scene.apply(PROJECT).await?);
        cluster.ready().await?;
        project.ready().await?;
        let mut fields =
            json!({"project": scene.name, "destination": {"server": null}, "syncPolicy": {"automated": {}}});
        fields["destination"][target] = scene.expand(&format!("${target}")).into();
        let app = scene.application(merged(fields, rest)).await?;
        scene.workload().await?.until("its creation", |_| true).await?;
        app.ready().await?;
        Ok(Self { cluster, project, app })
    }

    async fn gone(&self, scene: &Scene) -> Result<()> {
        each([&self.app, &self.project, &self.cluster], Object::gone).await?;
        assert_eq!(scene.argocd.application(&scene.name).await?, None);
        assert_eq!(scene.argocd.project(&scene.name).await?, None);
        assert_eq!(scene.argocd.cluster(&scene.cluster.url()).await?, None);
        Ok(())
    }
}

#[tokio::test]
async fn workloads_go_first_in_whatever_order_their_cluster_project_and_application_are_deleted() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    for (target, order) in [("server", [0, 1, 2]), ("name", [2, 0, 1]), ("server", [1, 2, 0])] {
        let stack = Stack::deploy(&scene, target, json!({})).await?;
        for position in order {
            [&stack.cluster, &stack.project, &stack.app][position].delete().await?;
        }
        stack.gone(&scene).await?;
        assert_eq!(scene.workload().await?.find().await?, None, "{order:?}");
    }
    Ok(())
}

#[tokio::test]
async fn a_cluster_and_a_project_wait_for_an_application_in_another_namespace() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    scene.plane.create_namespace(&scene.expand("apps-$name")).await?;
    let stack = Stack::deploy(&scene, "name", json!({"appNamespace": scene.expand("apps-$name")})).await?;
    let app = scene.expand("apps-$name/$name");

    stack.cluster.delete().await?;
    stack.project.delete().await?;
    stack.cluster.not_ready(&format!("waiting for the Applications that target the cluster to go: {app}")).await?;
    stack.project.not_ready(&format!("waiting for the project's Applications to go: {app}")).await?;
    scene.passes(2).await?;
    assert_eq!(scene.proxy.calls_to("/Delete").len(), 0);

    stack.app.delete().await?;
    stack.gone(&scene).await?;
    assert_eq!(scene.argocd.application(&app).await?, None);
    assert_eq!(scene.workload().await?.find().await?, None);
    Ok(())
}

#[tokio::test]
async fn a_dead_cluster_is_given_up_with_a_warning() -> Result<()> {
    let scene = Scene::with(Setup { flags: vec!["--dead-cluster-timeout=5s".into()], ..Setup::default() }).await?;
    let stack = Stack::deploy(&scene, "server", json!({})).await?;
    scene.cluster.cut_off().await;
    stack.cluster.delete().await?;
    stack.project.delete().await?;
    stack.cluster.not_ready(&scene.expand("that target the cluster to go: $name")).await?;

    stack.app.delete().await?;
    stack.gone(&scene).await?;
    let event = stack.cluster.event("AbandonedWorkloads").await?;
    assert!(event.warning && event.message.contains(&scene.name), "{event:?}");
    assert!(scene.workload().await?.find().await?.is_some());
    Ok(())
}

#[tokio::test]
async fn a_cluster_names_the_generated_application_that_it_does_not_wait_for() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let cluster = scene.apply(CLUSTER).await?;
    cluster.ready().await?;
    let set = "
        kind: ApplicationSet
        spec:
          forProvider:
            generators: [{clusters: {selector: {matchLabels: {fleet: $name}}}}]
            template:
              metadata: {name: '{{name}}-generated'}
              spec: {project: default, source: {repoURL: $git, path: app}, destination: {server: '{{server}}', namespace: $name}}";
    scene.apply(set).await?.ready().await?;
    let generated = scene.expand("$name-generated");
    eventually("the generated Application", || async { scene.argocd.application(&generated).await?.context("absent") })
        .await?;

    cluster.remove().await?;
    assert_eq!(scene.argocd.cluster(&scene.cluster.url()).await?, None);
    let event = cluster.event("AbandonedWorkloads").await?;
    assert!(event.warning && event.message.contains(&generated) && event.message.contains("drain: true"), "{event:?}");
    Ok(())
}

#[tokio::test]
async fn a_namespace_goes_only_after_the_argocd_objects_of_its_resources() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let stack = Stack::deploy(&scene, "server", json!({})).await?;
    scene.secret("$name-git", &[("password", &random_secret())]).await?;
    let credentials = "username: robot, passwordRef: {name: $name-git, key: password}";
    scene
        .apply(&format!("{{kind: Repository, spec: {{forProvider: {{repo: $git, {credentials}}}}}}}"))
        .await?
        .ready()
        .await?;
    let secret = scene.object("Secret", "$name").await?;
    secret.until("our hold", |it| it["metadata"]["finalizers"] == json!(["argocd.crossplane.io/in-use"])).await?;

    let refusal = scene.proxy.on("/Delete").fail(Code::Unavailable, "not now");
    let namespace = scene.object("Namespace", "$name").await?;
    namespace.delete().await?;
    scene.config().await?.condition("Terminating", "True", "resources still name this config").await?;
    stack.cluster.not_ready("waiting for the Applications").await?;
    scene.object("Secret", "$name-cluster").await?.gone().await?;
    // The new process has nothing but what is left in the namespace.
    scene.provider.restart().await?;
    refusal.lift();

    namespace.gone().await?;
    stack.gone(&scene).await?;
    assert_eq!(scene.argocd.repository(&scene.git.url(), "").await?, None);
    Ok(())
}
