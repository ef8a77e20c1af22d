//! Flags, logs, signals and wiring.

#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

use std::{error::Error, io, process::ExitCode, sync::Arc};

use prometheus_client::registry::Registry;
use provider_argocd::{
    commands::{crds, import, plan},
    flags::{Command, Flags},
    probes,
    provider::Provider,
};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

// One thread is plenty for work that is nearly all waiting, and each more would cost memory.
#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    // These share no flag or variable with the provider.
    match std::env::args_os().nth(1).unwrap_or_default().to_str() {
        Some("import") => return import::run(std::env::args_os().skip(2)).await,
        Some("plan") => return plan::run(std::env::args_os().skip(2)).await,
        _ => {}
    }
    let flags = Flags::read(std::env::args_os()).unwrap_or_else(|error| error.exit());
    start_logs(flags.debug);
    let outcome = match flags.command {
        Some(Command::Crds) => crds::run(),
        None => run(flags).await,
    };
    outcome.map_or_else(
        |error| {
            tracing::error!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn start_logs(debug: bool) {
    // Libraries log whole requests and answers at their lower levels, credentials included.
    let ours = if debug { Level::DEBUG } else { Level::INFO };
    let crates = [env!("CARGO_CRATE_NAME"), "crossplane_runtime", "argocd_client"];
    let logs = tracing_subscriber::registry().with(Targets::new().with_targets(crates.map(|name| (name, ours))));
    let layer = fmt::layer().with_target(false).with_writer(io::stderr);
    if debug { logs.with(layer).init() } else { logs.with(layer.json().flatten_event(true)).init() }
}

async fn run(flags: Flags) -> Result<(), Box<dyn Error>> {
    flags.log();
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signal, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move { signal.recv().await.inspect(|()| stop.cancel()) });
    }
    let address = flags.metrics_bind_address.clone();
    let client = crossplane_runtime::controller::connect()
        .await
        .map_err(|error| format!("cannot find Kubernetes; set KUBECONFIG: {error}"))?;
    let mut registry = Registry::default();
    let provider = Arc::new(Provider::new(flags, client, None, &mut registry)?);
    if address != "0" {
        let listener =
            probes::listen(&address).await.map_err(|error| format!("--metrics-bind-address {address}: {error}"))?;
        let (ready, live) = (provider.clone(), provider.clone());
        tokio::spawn(probes::serve_with_liveness(listener, registry, move || ready.is_ready(), move || live.is_live()));
    }
    provider.run(&stop).await?;
    tracing::info!("stopped");
    Ok(())
}
