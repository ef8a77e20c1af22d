//! Shows the provider at work: the examples applied, turning Ready, repaired, imported and deleted, and a cluster's life.

mod cluster_life;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::Stdio,
    time::Instant,
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use testbed::{
    ArgoCd, ControlPlane, Provider, eventually,
    examples::{Applied, Examples},
    kubernetes::{Component, Object},
    process::Program,
    provider,
    proxy::WriteCounter,
    tools,
};
use tokio::{
    process::Command,
    signal::unix::{SignalKind, signal},
};

const PROVIDER: &str = "provider-argocd";

#[derive(clap::Args)]
pub struct Options {
    /// Leave everything running, with the examples applied, until Ctrl-C
    #[arg(long)]
    keep: bool,
}

/// Every server ends when the demo is dropped, which is all that Ctrl-C has to bring about.
pub fn run(options: &Options) -> Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let mut interrupt = signal(SignalKind::interrupt())?;
        let demo = tokio::select! {
            biased;
            _ = interrupt.recv() => bail!("interrupted"),
            demo = Box::pin(Demo::perform(options)) => demo?,
        };
        if options.keep {
            interrupt.recv().await;
        }
        drop(demo);
        Ok(())
    })
}

struct Demo {
    binary: PathBuf,
    provider: Provider,
    examples: Examples,
    argocd: ArgoCd,
    plane: ControlPlane,
    progress: Progress,
}

impl Demo {
    async fn perform(options: &Options) -> Result<Self> {
        let demo = Self::start().await?;
        match demo.tell_story(options).await {
            Ok(()) => Ok(demo),
            Err(error) => bail!("{error:#}\n{}", demo.provider.log_tail()),
        }
    }

    async fn start() -> Result<Self> {
        let progress = Progress(Instant::now());
        progress.step("Building the provider");
        let binary = build_provider().await?;

        progress.step("Starting etcd and the Kubernetes API server");
        let plane = ControlPlane::launch().await?;

        progress.step("Starting Argo CD");
        let argocd = ArgoCd::launch(&plane).await?;

        progress.step("Installing the CRDs and starting the provider");
        let crds = crate::project_root().join("package/crds");
        plane.install_crds(&crds).await?;
        plane.start(Component::ControllerManager).await?;
        let account = provider::account(&plane, PROVIDER, &crds).await?;
        // Argo CD has no watch for projects, and the usual minute is long to sit through.
        let program = Program::new(PROVIDER, &binary).flag("--poll", "5s");
        let provider = Provider::new(program, &plane, &account, &WriteCounter::default()).await?;
        provider.start().await?;

        progress.step("Setting up two clusters and two Git hosts on loopback, to stand in for example.com");
        let examples = Examples::prepare(&plane, &argocd).await?;
        Ok(Self { binary, provider, examples, argocd, plane, progress })
    }

    async fn tell_story(&self, options: &Options) -> Result<()> {
        let applied = self.apply().await?;
        self.repair_drift(&applied).await?;
        self.import().await?;
        if options.keep {
            return self.hand_over().await;
        }
        self.cluster_life().await?;
        self.delete(&applied).await?;
        let status = self.provider.terminate().await?;
        ensure!(status.success(), "the provider ended with {status}");
        self.progress.step(&format!("The demo passed, against {}", self.argocd.description()));
        Ok(())
    }

    async fn apply(&self) -> Result<Applied> {
        self.progress.step("Applying examples/cluster-scoped and examples/namespaced");
        let applied = self.examples.apply(&[]).await?;
        for resource in &applied.resources {
            resource.ready().await?;
            detail(&format!("{resource} is Ready"));
        }
        self.examples.deployed().await?;
        detail("Argo CD has deployed every workload");
        Ok(applied)
    }

    async fn repair_drift(&self, applied: &Applied) -> Result<()> {
        let argocd = &self.argocd;
        self.progress.step("Turning off the automated sync of the Application gateway, by hand in Argo CD");
        argocd.edit_application("gateway", |app| app.spec.get_or_insert_default().sync_policy = None).await?;
        show_repair(applied, "Application gateway", "syncPolicy", || async {
            let application = argocd.application("gateway").await?;
            application.and_then(|it| it.spec?.sync_policy?.automated).map(drop).context("it is still off")
        })
        .await?;

        self.progress.step("Opening the project shop to every repository, by hand in Argo CD");
        argocd.edit_project("shop", |it| it.spec.get_or_insert_default().source_repos.push("*".into())).await?;
        show_repair(applied, "Project shop/shop", "sourceRepos", || async {
            let allowed = argocd.project("shop").await?.and_then(|it| it.spec).context("it is gone")?.source_repos;
            ensure!(matches!(&allowed[..], [only] if only != "*"), "it allows {allowed:?}");
            Ok(())
        })
        .await
    }

    async fn import(&self) -> Result<()> {
        let filters = ["--kind", "project,application", "--project", "shop", "--namespace", "default"];
        let arguments = [&["import"][..], &filters].concat();
        self.progress.step(&format!("Running {PROVIDER} {}", arguments.join(" ")));
        let token = self.argocd.account("reader", &["g, reader, role:readonly"]).await?;
        let mut import = Command::new(&self.binary);
        import.args(arguments).env_clear().env("ARGOCD_OPTS", "--insecure").kill_on_drop(true);
        import.env("ARGOCD_SERVER", self.argocd.address().to_string()).env("ARGOCD_AUTH_TOKEN", token);
        let output = import.output().await?;
        let (manifests, summary) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
        ensure!(output.status.success(), "the import ended with {}: {summary}", output.status);
        manifests.lines().chain(summary.lines()).for_each(detail);

        self.progress.step("Applying its output, and deleting it again");
        for resource in self.plane.objects().apply_yaml(&manifests).await? {
            resource.condition("UpToDate", "True", "").await?;
            detail(&format!("{resource} observes its object, and finds no difference"));
            resource.remove().await?;
        }
        Ok(())
    }

    async fn delete(&self, applied: &Applied) -> Result<()> {
        self.progress.step("Deleting the examples");
        for object in applied.in_deletion_order() {
            object.remove().await?;
            detail(&format!("{object} is gone"));
        }
        self.examples.nothing_left().await?;
        detail("nothing is left in Argo CD or in the clusters");
        Ok(())
    }

    async fn hand_over(&self) -> Result<()> {
        let kubectl =
            if tools::on_path("kubectl").is_some() { "kubectl".into() } else { tools::find("kubectl").await? };
        self.progress
            .step(&format!("Running until Ctrl-C, against {}. In another terminal:", self.argocd.description()));
        detail(&format!("export KUBECONFIG={}", self.plane.kubeconfig().display()));
        detail(&format!("{} get argocd --all-namespaces", kubectl.display()));
        Ok(())
    }
}

/// Waits until Argo CD passes `check` again, and shows the provider's event about `field`.
async fn show_repair<F: Future<Output = Result<()>>>(
    applied: &Applied,
    name: &str,
    field: &str,
    check: impl FnMut() -> F,
) -> Result<()> {
    let resource: &Object =
        applied.resources.iter().find(|it| it.to_string() == name).with_context(|| format!("no example is {name}"))?;
    eventually(&format!("the repair of {name}"), check).await?;
    let event = resource.event(&format!("Updated {field}")).await?;
    resource.ready().await?;
    detail(&format!("the provider put it back, with the event {}: {}", event.reason, event.message));
    Ok(())
}

/// Builds the provider, and returns the path that Cargo reports for it.
async fn build_provider() -> Result<PathBuf> {
    let cargo = Command::new(env!("CARGO"))
        .args(["build", "--bin", PROVIDER, "--message-format=json-render-diagnostics"])
        .current_dir(crate::project_root())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn();
    let output = cargo.context("cannot run cargo")?.wait_with_output().await?;
    ensure!(output.status.success(), "the provider does not build");
    let mut messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    messages.find_map(|message| message["executable"].as_str().map(PathBuf::from)).context("Cargo built no program")
}

/// Prints each step with the time since the start.
struct Progress(Instant);

impl Progress {
    fn step(&self, text: &str) {
        say(&format!("[{:>4}s] {text}", self.0.elapsed().as_secs()));
    }
}

fn detail(text: &str) {
    say(&format!("          {text}"));
}

/// A reader that has left, as `head` does, is no reason to fail.
fn say(line: &str) {
    let _ = writeln!(io::stdout(), "{line}");
}
