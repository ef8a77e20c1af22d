//! The import command prints the manifests of a large fleet.

use std::time::Duration;

use anyhow::{Result, ensure};
use testbed::{
    net::http::{Front, serve},
    simulator::{Role, Simulator},
};
use tokio::time::{Instant, sleep};
use tower::ServiceExt;

use crate::bench::{
    Options,
    figures::{Import, Run, mebibytes},
    fleet::Fleet,
    setting::{Setting, Subject},
};

/// The kernel forgets a process's peak when it exits, so what is added in the last such while is not seen.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(2);
const LIMIT: Duration = Duration::from_secs(600);

pub async fn import(subject: &Subject, options: &Options) -> Result<Run<Import>> {
    let (simulator, size) = (Simulator::offline(), options.import_fleet);
    simulator.set_running(Role::Controller, false);
    Fleet { url: "https://git.example.com/services.git".into(), commit: "5".repeat(40) }.seed(&simulator, size)?;
    let service = simulator.service();
    let server = serve(Front::default(), move |request| {
        let reply = service.clone().oneshot(request);
        async { Ok(reply.await?) }
    })
    .await?;

    let program = (subject.program.clone().args(["import", "--plaintext"]))
        .flag("--server", server.address().to_string())
        .flag("--auth-token", simulator.mint_token("admin", 0));
    let (start, process, mut peak) = (Instant::now(), program.spawn()?, 0);
    while process.is_running() {
        ensure!(start.elapsed() < LIMIT, "the import does not end\n{}", process.log_tail());
        peak = process.peak_memory().unwrap_or(peak);
        sleep(SAMPLE_INTERVAL).await;
    }
    let seconds = start.elapsed().as_secs_f64();

    let status = process.exited().await?;
    ensure!(status.success(), "the import ended with {status}\n{}", process.log_tail());
    let printed = process.log().lines().filter(|line| *line == "kind: Application").count();
    ensure!(printed == size, "the import printed {printed} of {size} Applications\n{}", process.log_tail());
    Ok(Run {
        setting: Setting::new(&subject.description, "the Argo CD simulator".into())?,
        figures: Import { applications: size, seconds, peak_memory: mebibytes(peak) },
    })
}
