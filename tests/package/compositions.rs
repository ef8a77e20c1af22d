//! The example composites, from installing the provider to tearing them down.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{
    becomes, eventually, keys::claims, random_secret, repositories::GitRepository, wire::application::ApplicationQuery,
};
use xtask::project_root;

use crate::{
    platform::{Engine, Example, Platform},
    world::text,
};

#[tokio::test]
async fn each_composite_goes_ready_stays_quiet_and_tears_down_cleanly() -> Result<()> {
    let examples = project_root().join("examples/compositions");
    assert_eq!(fs::read_dir(examples)?.count(), 3, "this test must apply every example");
    let platform = Platform::launch(Example::all()?).await?;
    platform.add_short_names().await?;
    let git = GitRepository::new().await?;
    onboard_a_team(&platform, &platform.examples[0], &git).await?;
    register_a_cluster(&platform, &platform.examples[1], &git).await?;
    promote_a_version(&platform, &platform.examples[2], &git).await
}

async fn onboard_a_team(platform: &Platform, example: &Example, git: &GitRepository) -> Result<()> {
    let (world, argocd, password) = (&platform.world, &platform.world.argocd, random_secret());
    git.commit_config_map("deploy", "payments", "first").await?;
    world.plane.create_namespace("shop").await?;
    world.plane.secret("shop", "payments-git", json!({"password": password})).await?;
    let team = platform.create(example, &[("/spec/repository/url", &git.url())]).await?;
    platform.ready(example, &team).await?;

    let workload = world.plane.objects().object("v1", "ConfigMap", "shop", "payments").await?;
    assert_eq!(workload.get().await?["data"]["value"], "first");
    let stored = argocd.stored.repository(false, &git.url(), "shop.payments").await?.context("no repository")?;
    assert_eq!((stored.username(), stored.password()), ("argocd", &*password));
    let token = world.secret_value("shop", "payments-argocd", "ARGOCD_AUTH_TOKEN").await?;
    let read_with_token = || async {
        let query = ApplicationQuery { name: Some("shop.payments".into()), ..Default::default() };
        Ok(argocd.caller(&token).applications().get(query).await?)
    };
    eventually("the team's token to read its Application", read_with_token).await?;
    platform.assert_quiet(example, &team).await?;

    let moved = GitRepository::new().await?;
    moved.commit_config_map("deploy", "payments", "second").await?;
    team.patch(json!({"spec": {"repository": {"url": moved.url()}}})).await?;
    platform.compose(example, &team).await?;
    workload.until("the new repository's value", |workload| workload["data"]["value"] == "second").await?;
    platform.ready(example, &team).await?;
    read_with_token().await?;

    // Argo CD refuses a path that the repository lacks, and keeps the healthy Application as it was.
    let promote = async |path| {
        team.patch(json!({"spec": {"repository": {"path": path}}})).await?;
        platform.compose(example, &team).await
    };
    promote("nope").await?;
    platform.composed(example).await?[3].not_ready("nope").await?;
    if let Engine::Real { .. } = platform.engine {
        team.not_ready("application").await?;
    }
    promote("deploy").await?;
    platform.ready(example, &team).await?;

    platform.tear_down(example, &team).await?;
    assert_eq!(workload.find().await?, None);
    assert!(argocd.application("shop.payments").await?.is_none() && argocd.project("shop.payments").await?.is_none());
    for url in [git.url(), moved.url()] {
        assert!(argocd.stored.repository(false, &url, "shop.payments").await?.is_none());
    }
    eventually("the team's Secrets to go", || async {
        let secrets = world.plane.objects().list("v1", "Secret", "shop", "").await?;
        let names = Vec::from_iter(secrets.iter().map(|secret| text(&secret["metadata"]["name"])));
        ensure!(names == ["payments-git"], "these remain: {names:?}");
        Ok(())
    })
    .await
}

async fn register_a_cluster(platform: &Platform, example: &Example, git: &GitRepository) -> Result<()> {
    let (world, argocd) = (&platform.world, &platform.world.argocd);
    git.commit_config_map("addons/logging", "logging", "first").await?;
    world.plane.create_namespace("fleet").await?;
    let composite = platform.create(example, &[("/spec/addons/repoURL", &git.url())]).await?;
    // The composite is made with the cluster, whose connection Secret comes minutes later.
    let resources = eventually("the composed resources", || platform.composed(example)).await?;
    resources[0].not_synced("edge-1-connection").await?;
    let cluster = argocd.target_cluster().await?;
    if let Engine::Real { pod, .. } = &platform.engine {
        pod.let_out(cluster.access().address)?;
    }
    world.plane.secret("fleet", "edge-1-connection", json!({"kubeconfig": cluster.access().kubeconfig()})).await?;
    platform.ready(example, &composite).await?;

    let addon = world.plane.objects().object("v1", "ConfigMap", "kube-system", "logging").await?;
    assert_eq!(addon.get().await?["data"]["value"], "first");
    assert_eq!(argocd.cluster(&cluster.url()).await?.context("no cluster")?.name(), "fleet.edge-1");
    let project = argocd.project("fleet.edge-1.addons").await?.and_then(|it| it.spec).context("no project")?;
    assert_eq!(Vec::from_iter(project.destinations.iter().map(|it| it.server())), [cluster.url()]);
    let stored = argocd.stored.cluster(&cluster.url()).await?.and_then(|it| it.config).context("no config")?;
    assert_eq!(claims(stored.bearer_token())?["sub"], "system:serviceaccount:kube-system:argocd-manager");
    platform.assert_quiet(example, &composite).await?;

    git.commit_config_map("fleet", "agent", "first").await?;
    let spec = json!({
        "project": "default",
        "source": {"repoURL": git.url(), "path": "fleet"},
        "destination": {"server": "{{server}}", "namespace": "default"},
        "syncPolicy": {"automated": {}},
    });
    let generators = json!([{"clusters": {"selector": {"matchLabels": {"tier": "edge"}}}}]);
    let set = json!({"generators": generators, "template": {"metadata": {"name": "{{name}}-agent"}, "spec": spec}});
    argocd.create("ApplicationSetService/Create", json!({"metadata": {"name": "agents"}, "spec": set})).await?;
    let agent = world.plane.objects().object("v1", "ConfigMap", "default", "agent").await?;
    agent.until("its creation", |_| true).await?;

    platform.tear_down(example, &composite).await?;
    assert_eq!((addon.find().await?, agent.find().await?), (None, None));
    becomes("the account's objects", 0, || async { Ok(world.plane.made_for("argocd-manager", &[]).await?.len()) })
        .await?;
    assert!(argocd.cluster(&cluster.url()).await?.is_none() && argocd.project("fleet.edge-1.addons").await?.is_none());
    Ok(())
}

async fn promote_a_version(platform: &Platform, example: &Example, git: &GitRepository) -> Result<()> {
    let (world, argocd) = (&platform.world, &platform.world.argocd);
    let commit = async |version: &str, metadata: &str| {
        let data = format!("{{version: {version}, host: '{{{{ .Values.database.host }}}}'}}");
        let workload = format!("{{apiVersion: v1, kind: ConfigMap, metadata: {metadata}, data: {data}}}");
        let chart = "{apiVersion: v2, name: checkout, version: 1.0.0}";
        git.commit(&[("chart/Chart.yaml", chart), ("chart/templates/map.yaml", &workload)]).await
    };
    let deployed = async |name: &str| {
        let mut versions = Vec::new();
        for namespace in ["shop-staging", "shop-production"] {
            let workload = world.plane.objects().object("v1", "ConfigMap", namespace, name).await?.find().await?;
            versions.push(workload.unwrap_or_default()["data"]["version"].take());
        }
        anyhow::Ok(Value::from(versions))
    };
    for stage in ["staging", "production"] {
        world
            .plane
            .secret("shop", &format!("checkout-{stage}-database"), json!({"host": format!("{stage}.db")}))
            .await?;
    }
    let first = commit("first", "{name: old}").await?;
    let release = platform.create(example, &[("/spec/chart/repoURL", &git.url()), ("/spec/version", &first)]).await?;
    let promote = async |version: &str| {
        release.patch(json!({"spec": {"version": version}})).await?;
        platform.compose(example, &release).await
    };
    let arrives = async |version: &str| {
        let stages = eventually("the composed resources", || platform.composed(example)).await?;
        let is_deployed = |it: &Value| it["status"]["atProvider"]["deployed"]["targetRevision"] == version;
        stages[2].until("the version", is_deployed).await?;
        platform.ready(example, &release).await?;
        release
            .until("the version", |it| it["status"]["staging"] == version && it["status"]["production"] == version)
            .await
    };
    arrives(&first).await?;
    assert_eq!(deployed("old").await?, json!(["first", "first"]));
    let table =
        platform.kubectl().await?.args(["--namespace=shop", "get", "argoapp,argoproj", "-o", "wide"]).output().await?;
    assert!(table.contains("checkout-production") && table.contains("DEPLOYED"), "{table}");
    platform.assert_quiet(example, &release).await?;
    if argocd.is_real() {
        let workload = world.plane.objects().object("v1", "ConfigMap", "shop-production", "old").await?;
        assert_eq!(workload.get().await?["data"]["host"], "production.db");
    }

    promote(&commit("bad", "{name: Not_A_Name}").await?).await?;
    let stages = platform.composed(example).await?;
    stages[1].not_ready("the last sync failed").await?;
    stages[2].condition("DependenciesReady", "False", "checkout-staging is not Ready").await?;
    let production = argocd.application("shop.checkout.production").await?.and_then(|app| app.spec?.source);
    assert_eq!(production.context("no Application")?.target_revision(), first);
    assert_eq!(deployed("old").await?[1], "first");

    let second = commit("second", "{name: new}").await?;
    promote(&second).await?;
    arrives(&second).await?;
    assert_eq!((deployed("old").await?, deployed("new").await?), (json!([null, null]), json!(["second", "second"])));

    platform.tear_down(example, &release).await?;
    assert_eq!(deployed("new").await?, json!([null, null]));
    let deletes = world.proxy.calls_to("ApplicationService/Delete");
    let last = deletes.last().map(|call| String::from_utf8_lossy(&call.body).into_owned()).unwrap_or_default();
    assert!(last.contains("shop.checkout.staging"), "staging did not go last");
    Ok(())
}
