//! The example composites, from installing the provider to tearing them down.

use std::{fs, time::Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{
    Provider, announce, becomes,
    container::Pod,
    crossplane::{Crossplane, Installation},
    eventually,
    keys::claims,
    kubernetes::{Object, read_manifests},
    provider, random_secret,
    repositories::GitRepository,
    wire::application::ApplicationQuery,
};
use xtask::project_root;

use crate::{
    composer::{self, COMPOSITE_LABEL},
    world::{World, crds, items, rights, text},
};

const POLL: &str = "--poll=1s";
const QUIET_ROUNDS: usize = 3;
/// Argo CD may still be filling in an object's status when its resource turns Ready, and the provider reports that.
const LATE_STATUS_ROUNDS: usize = 6;

#[tokio::test]
async fn both_composites_go_ready_stay_quiet_and_tear_down_cleanly() -> Result<()> {
    let examples = project_root().join("examples/compositions");
    assert_eq!(fs::read_dir(examples)?.count(), 2, "this test must apply every example");
    let platform = Platform::launch([Example::read("team")?, Example::read("workload-cluster")?]).await?;
    let git = GitRepository::new().await?;
    onboard_a_team(&platform, &platform.examples[0], &git).await?;
    register_a_cluster(&platform, &platform.examples[1], &git).await
}

async fn onboard_a_team(platform: &Platform, example: &Example, git: &GitRepository) -> Result<()> {
    let (world, argocd, password) = (&platform.world, &platform.world.argocd, random_secret());
    git.commit_config_map("deploy", "payments", "first").await?;
    world.plane.create_namespace("shop").await?;
    world.plane.secret("shop", "payments-git", json!({"password": password})).await?;
    let team = platform.create(example, "/spec/repository/url", git.url()).await?;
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
    let composite = platform.create(example, "/spec/addons/repoURL", git.url()).await?;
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

/// A folder of `examples/compositions`.
struct Example {
    composition: Value,
    definition: Value,
    composite: Value,
}

impl Example {
    fn read(name: &str) -> Result<Self> {
        let manifests = read_manifests(&project_root().join("examples/compositions").join(name))?;
        let [composition, definition, composite] = manifests.try_into().ok().context("expected three manifests")?;
        Ok(Self { composition, definition, composite })
    }
}

/// A cluster with the provider and the examples' Compositions installed.
struct Platform {
    engine: Engine,
    examples: [Example; 2],
    world: World,
}

enum Engine {
    Real { pod: Box<Pod>, crossplane: Box<Crossplane> },
    StandIn(Box<Provider>),
}

impl Platform {
    async fn launch(examples: [Example; 2]) -> Result<Self> {
        let world = World::launch().await?;
        let account = provider::account(&world.plane, "as-in-every-test", &crds()).await?;
        let engine = if let Some(installation) = Installation::from_environment()? {
            let crossplane = Crossplane::launch(&installation, &world.plane).await?;
            crossplane.set_provider_arguments(&[POLL]).await?;
            let (revision, pod) = world.install_package(&crossplane).await?;
            let roles = "rbac.authorization.k8s.io/v1";
            let tested = world.plane.objects().object(roles, "ClusterRole", "", "as-in-every-test").await?;
            assert_eq!(rights(&tested.get().await?), rights(&revision.role().await?));
            assert!(
                fs::read_to_string(format!("/proc/{}/status", pod.pid().context("no pod")?))?.contains("Uid:\t2000")
            );
            for example in &examples {
                world.apply(example.definition.clone()).await?.condition("Established", "True", "").await?;
                world.apply(example.composition.clone()).await?;
            }
            Engine::Real { pod: pod.into(), crossplane: crossplane.into() }
        } else {
            announce("composing as Crossplane would (set CROSSPLANE_BIN to use a real one)");
            for prefix in ["applications.applications.m.", "cluster", "pro", "repositories", "tokens"] {
                world.install_crds(prefix).await?;
            }
            for example in &examples {
                world.plane.install_crd(&composer::crd_of(&example.definition)).await?;
            }
            Engine::StandIn(world.run_provider(&account, &[POLL]).await?.into())
        };
        world.restart_garbage_collector().await?;
        world.default_config().await?.condition("Ready", "True", "").await?;
        Ok(Self { engine, examples, world })
    }

    /// Creates the example's composite, with a repository on this machine at `pointer`.
    async fn create(&self, example: &Example, pointer: &str, url: String) -> Result<Object> {
        let mut manifest = example.composite.clone();
        *manifest.pointer_mut(pointer).context("the example has no such field")? = url.into();
        let composite = self.world.apply(manifest).await?;
        if let Engine::StandIn(_) = self.engine {
            self.compose(example, &composite).await?;
        }
        Ok(composite)
    }

    /// Has the composite's resources applied once more.
    async fn compose(&self, example: &Example, composite: &Object) -> Result<()> {
        if let Engine::StandIn(_) = self.engine {
            return composer::compose(self.world.plane.objects(), &example.composition, composite).await;
        }
        // A change that means nothing while the Composition has one revision, and whose pass shows in the status.
        let is_manual = composite.get().await?["spec"]["crossplane"]["compositionUpdatePolicy"] == "Manual";
        let policy = if is_manual { "Automatic" } else { "Manual" };
        composite.patch(json!({"spec": {"crossplane": {"compositionUpdatePolicy": policy}}})).await?;
        composite.synced().await
    }

    /// The managed resource of each of the Composition's templates, in their order.
    async fn composed(&self, example: &Example) -> Result<Vec<Object>> {
        let (objects, metadata) = (self.world.plane.objects(), &example.composite["metadata"]);
        let (namespace, label) =
            (text(&metadata["namespace"]), format!("{COMPOSITE_LABEL}={}", text(&metadata["name"])));
        let mut resources = Vec::new();
        for template in items(&example.composition["spec"]["pipeline"][0]["input"]["resources"]) {
            let (api_version, kind) = (text(&template["base"]["apiVersion"]), text(&template["base"]["kind"]));
            let found = objects.list(api_version, kind, namespace, &label).await?;
            ensure!(found.len() == 1, "there are {} of kind {kind}", found.len());
            resources.push(objects.object(api_version, kind, namespace, text(&found[0]["metadata"]["name"])).await?);
        }
        Ok(resources)
    }

    async fn ready(&self, example: &Example, composite: &Object) -> Result<()> {
        for resource in eventually("the composed resources", || self.composed(example)).await? {
            resource.ready().await?;
        }
        match self.engine {
            Engine::Real { .. } => composite.ready().await,
            Engine::StandIn(_) => self.compose(example, composite).await,
        }
    }

    /// Fails unless passes of the composite and of the provider, in turns, come to change nothing.
    async fn assert_quiet(&self, example: &Example, composite: &Object) -> Result<()> {
        // Before the rounds, whose own edits of the composite would count towards opening the breaker.
        self.provider_passes().await?;
        if let Engine::Real { .. } = self.engine {
            // An open breaker stays open for five minutes, which is longer than this waits.
            composite.condition("Responsive", "True", "WatchCircuitClosed").await?;
        }
        let resources = self.composed(example).await?;
        let read = || futures::future::try_join_all(resources.iter().map(Object::get));
        let specs =
            |resources: &[Value]| Vec::from_iter(resources.iter().map(|it| it["metadata"]["generation"].clone()));
        let (first, writes) = (read().await?, self.world.proxy.writes().len());
        let (mut before, mut quiet_rounds) = (first.clone(), 0);
        for _ in 0..QUIET_ROUNDS + LATE_STATUS_ROUNDS {
            self.compose(example, composite).await?;
            self.provider_passes().await?;
            let after = read().await?;
            assert_eq!(specs(&after), specs(&first), "the composite and the provider fight over a spec");
            assert_eq!(self.world.proxy.writes().len(), writes, "a settled provider wrote to Argo CD");
            quiet_rounds = if after == before { quiet_rounds + 1 } else { 0 };
            before = after;
            if quiet_rounds == QUIET_ROUNDS {
                break;
            }
        }
        ensure!(quiet_rounds == QUIET_ROUNDS, "the resources keep changing: {before:#?}");
        Ok(())
    }

    /// Waits until a Project, which each example has, has been polled a few more times.
    async fn provider_passes(&self) -> Result<()> {
        let start = Instant::now();
        eventually("passes of the provider", || async {
            let calls = self.world.proxy.calls_since(start);
            ensure!(calls.iter().filter(|call| call.method.contains("ProjectService/Get")).count() > 3, "{calls:?}");
            Ok(())
        })
        .await
    }

    /// The garbage collector deletes a composite's resources all at once, in no order.
    async fn tear_down(&self, example: &Example, composite: &Object) -> Result<()> {
        let resources = self.composed(example).await?;
        composite.remove().await?;
        for resource in resources {
            resource.gone().await?;
        }
        Ok(())
    }
}

impl Drop for Platform {
    // The test harness shows this only if the test has failed.
    fn drop(&mut self) {
        match &self.engine {
            Engine::Real { pod, crossplane } => eprintln!("{}\n{}", crossplane.log_tail(), pod.log_tail()),
            Engine::StandIn(provider) => eprintln!("{}", provider.log_tail()),
        }
    }
}
