//! A cluster in which the example Compositions work, under Crossplane or its stand-in.

use std::{fs, time::Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testbed::{
    Provider, announce,
    container::Pod,
    crossplane::{Crossplane, Installation},
    eventually,
    kubernetes::{Object, read_manifests},
    process::Program,
    provider, tools,
};
use xtask::project_root;

use crate::{
    composer::{self, COMPOSITE_LABEL, TEMPLATE_ANNOTATION},
    world::{World, crds, items, rights, text},
};

const POLL: &str = "--poll=1s";
const QUIET_ROUNDS: usize = 3;
/// Argo CD may still be filling in an object's status when its resource turns Ready, and the provider reports that.
const LATE_STATUS_ROUNDS: usize = 6;

/// A folder of `examples/compositions`.
pub struct Example {
    composition: Value,
    definition: Value,
    pub composite: Value,
}

impl Example {
    pub fn all() -> Result<[Self; 3]> {
        Ok([Self::read("team")?, Self::read("workload-cluster")?, Self::read("release")?])
    }

    fn read(name: &str) -> Result<Self> {
        let manifests = read_manifests(&project_root().join("examples/compositions").join(name))?;
        let [composition, definition, composite] = manifests.try_into().ok().context("expected three manifests")?;
        Ok(Self { composition, definition, composite })
    }
}

/// A cluster with the provider and the examples' Compositions installed.
pub struct Platform {
    pub engine: Engine,
    pub examples: [Example; 3],
    pub world: World,
}

pub enum Engine {
    Real { pod: Box<Pod>, crossplane: Box<Crossplane> },
    StandIn(Box<Provider>),
}

impl Platform {
    pub async fn launch(examples: [Example; 3]) -> Result<Self> {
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

    pub async fn kubectl(&self) -> Result<Program> {
        Ok(Program::new("kubectl", tools::find("kubectl").await?).env("KUBECONFIG", self.world.plane.kubeconfig()))
    }

    /// Crossplane applies each CRD again when it changes, and must leave the names.
    pub async fn add_short_names(&self) -> Result<()> {
        let kubectl = tools::find("kubectl").await?;
        let script = Program::new("short-names", project_root().join("examples/short-names.sh"));
        let script = script.env("PATH", kubectl.parent().context("no folder")?);
        script.flag("--kubeconfig", self.world.plane.kubeconfig()).output().await.map(drop)
    }

    /// Creates the example's composite, with values from this machine at these pointers.
    pub async fn create(&self, example: &Example, values: &[(&str, &str)]) -> Result<Object> {
        let mut manifest = example.composite.clone();
        for &(pointer, value) in values {
            *manifest.pointer_mut(pointer).context("the example has no such field")? = value.into();
        }
        let composite = self.world.apply(manifest).await?;
        if let Engine::StandIn(_) = self.engine {
            self.compose(example, &composite).await?;
        }
        Ok(composite)
    }

    /// Has the composite's resources applied once more.
    pub async fn compose(&self, example: &Example, composite: &Object) -> Result<()> {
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
    pub async fn composed(&self, example: &Example) -> Result<Vec<Object>> {
        let (objects, metadata) = (self.world.plane.objects(), &example.composite["metadata"]);
        let (namespace, label) =
            (text(&metadata["namespace"]), format!("{COMPOSITE_LABEL}={}", text(&metadata["name"])));
        let mut resources = Vec::new();
        for template in items(&example.composition["spec"]["pipeline"][0]["input"]["resources"]) {
            let (api_version, kind) = (text(&template["base"]["apiVersion"]), text(&template["base"]["kind"]));
            let mut found = objects.list(api_version, kind, namespace, &label).await?;
            found.retain(|it| it["metadata"]["annotations"][TEMPLATE_ANNOTATION] == template["name"]);
            ensure!(found.len() == 1, "there are {} of kind {kind}", found.len());
            resources.push(objects.object(api_version, kind, namespace, text(&found[0]["metadata"]["name"])).await?);
        }
        Ok(resources)
    }

    pub async fn ready(&self, example: &Example, composite: &Object) -> Result<()> {
        for resource in eventually("the composed resources", || self.composed(example)).await? {
            resource.ready().await?;
        }
        match self.engine {
            Engine::Real { .. } => composite.ready().await,
            Engine::StandIn(_) => self.compose(example, composite).await,
        }
    }

    /// Fails unless passes of the composite and of the provider, in turns, come to change nothing.
    pub async fn assert_quiet(&self, example: &Example, composite: &Object) -> Result<()> {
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
    pub async fn tear_down(&self, example: &Example, composite: &Object) -> Result<()> {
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
