//! The plan command finds a settled fleet unchanged.

use std::fs;

use anyhow::{Result, ensure};
use testbed::process::scratch;
use tokio::time::Instant;

use crate::bench::{
    Options,
    figures::{Plan, Run},
    rig::{Backend, Rig, in_parallel},
    setting::Subject,
};

pub async fn plan(subject: &Subject, options: &Options) -> Result<Run<Plan>> {
    let (rig, size) = (Rig::launch(&subject.crds, Backend::RealIfAtHand).await?, options.applications);
    let provider = rig.start(subject, &[]).await?;
    in_parallel(size, |number| rig.declare(number)).await?;
    rig.all_are(&["SYNCED"], size).await?;
    provider.terminate().await?;

    let folder = scratch("manifests")?;
    for number in 0..size {
        fs::write(folder.path().join(format!("{number}.yaml")), serde_saphyr::to_string(&rig.fleet.manifest(number))?)?;
    }
    let program = subject.program.clone().args(["plan"]).flag("-f", folder.path());
    let start = Instant::now();
    let printed = program.env("KUBECONFIG", rig.plane.kubeconfig()).output().await?;
    let figures = Plan { applications: size, seconds: start.elapsed().as_secs_f64() };
    ensure!(printed == format!("Plan: {size} unchanged.\n"), "the plan is {printed}");
    Ok(Run { setting: rig.setting(&subject.description).await?, figures })
}
