//! `provider-argocd plan`: shows what applying or deleting manifests would do to Argo CD.

mod input;
mod options;
mod report;

use std::{
    env,
    ffi::OsString,
    io::{self, IsTerminal, Write},
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use argocd_client::{Clients, Limits};
use clap::Parser;
use crossplane_runtime::{
    api::{Failure, Result},
    controller::{Engine, Kubernetes, Metrics, Settings},
    managed::{Action, NO_WRITES},
    plan::{Plan, Planner, Request, read_only},
};
use kube::config::KubeConfigOptions;
use prometheus_client::registry::Registry;

use self::options::{Format, Options};
use crate::{
    connection::{Connections, PROVIDER},
    kinds,
};

/// The exit codes of `kubectl diff`.
const DIFFERS: u8 = 1;
const FAILED: u8 = 2;
/// The provider's default. It decides only whether a deletion would still wait for a dead cluster.
const DEAD_CLUSTER_PATIENCE: Duration = Duration::from_secs(300);

pub async fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let options = Options::parse_from(arguments);
    let outcome = Box::pin(make(&options)).await.and_then(|plan| print(&plan, options.output).map(|()| code(&plan)));
    ExitCode::from(outcome.unwrap_or_else(|failure| {
        let _ = writeln!(io::stderr(), "error: {}", report::plain(&failure.to_string()));
        FAILED
    }))
}

async fn make(options: &Options) -> Result<Plan> {
    let documents = input::read(&options.filename)?;
    let unusable = |error| Failure::new(format!("cannot find Kubernetes; set KUBECONFIG: {error}"));
    let planner =
        Planner::new(Kubernetes { client: connect(options).await.map_err(unusable)?, manager: PROVIDER.name });

    let registry = &mut Registry::default();
    let settings = Settings { cross_namespace_secrets: options.allow_cross_namespace_secrets, ..Settings::default() };
    let limits = Limits { timeout: options.timeout, calls_in_flight: settings.max_reconcile_rate as usize };
    let types = kinds::ALL.iter().flat_map(|kind| kind.definition.types).collect();
    let kubernetes = planner.kubernetes(&options.provider_namespace);
    let engine = Engine::new(kubernetes, PROVIDER, types, settings, Metrics::new(registry));
    let clients = Clients::new(limits, registry).read_only(NO_WRITES);
    let connections = Connections::new(engine.clone(), clients, DEAD_CLUSTER_PATIENCE);
    connections.set_cluster_clients(Arc::new(|config| kube::Client::try_from(config).map(read_only)));
    let request = Request { deletes: options.delete, trusts_configs: options.trust_configs };
    planner.plan(&engine, &kinds::previews(&connections)?, documents, request).await
}

async fn connect(options: &Options) -> Result<kube::Client, Box<dyn std::error::Error>> {
    let mut config = match options.context.clone() {
        None => kube::Config::infer().await?,
        context => kube::Config::from_kubeconfig(&KubeConfigOptions { context, ..Default::default() }).await?,
    };
    config.default_namespace = options.namespace.clone().unwrap_or(config.default_namespace);
    Ok(config.try_into()?)
}

fn print(plan: &Plan, format: Format) -> Result<()> {
    let in_colour = io::stdout().is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let text = match format {
        Format::Text => report::text(plan, in_colour),
        Format::Markdown => report::markdown(plan),
        Format::Json => serde_json::to_string_pretty(plan).map_err(Failure::new)? + "\n",
    };
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::new(format!("cannot print: {error}"))),
        _ => Ok(()),
    }
}

fn code(plan: &Plan) -> u8 {
    let code = |action| match action {
        Action::None => 0,
        Action::Refuse | Action::Unknown => FAILED,
        _ => DIFFERS,
    };
    plan.resources.iter().map(|resource| code(resource.outcome.action)).max().unwrap_or_default()
}
