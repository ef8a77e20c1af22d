//! A large fleet is created, left alone, edited by hand and deleted. A bare client then creates and deletes the same.

use anyhow::{Result, ensure};
use testbed::wire::application::ApplicationQuery;
use tokio::{
    time::{Instant, sleep},
    try_join,
};

use super::{
    floor,
    side_by_side::{creation, repairs},
};
use crate::bench::{
    Options,
    figures::{Life, Run, mebibytes},
    meters::Recorder,
    progress,
    rig::{Backend, Rig, in_parallel},
    setting::Subject,
};

pub async fn life(subject: &Subject, options: &Options) -> Result<Run<Life>> {
    let (life, size) = (of_provider(subject, options).await?, options.large_fleet);
    let rig = Rig::launch(&subject.crds, Backend::RealIfAtHand).await?;
    let floor_creation = floor::create(&rig, size).await?.seconds;
    let floor_deletion = deletion(&rig, floor::delete(&rig, size)).await?;
    let figures = Life { floor_creation, floor_deletion, ..life };
    Ok(Run { setting: rig.setting(&subject.description).await?, figures })
}

async fn of_provider(subject: &Subject, options: &Options) -> Result<Life> {
    let (rig, size) = (Rig::launch(&subject.crds, Backend::RealIfAtHand).await?, options.large_fleet);
    let provider = rig.start(subject, &[]).await?;
    let story = async {
        sleep(options.pause / 3).await;
        let creation = creation(&rig, size, in_parallel(size, |number| rig.declare(number))).await?;
        sleep(options.pause).await;
        let rest = rig.observe(&provider, options.window).await?;
        let repairs = repairs(&rig, size, options).await?;
        let deletion = deletion(&rig, in_parallel(size, |number| rig.withdraw(number))).await?;
        let peak_memory = mebibytes(provider.peak_memory()?);
        Ok(Life { creation, rest, repairs, deletion, peak_memory, ..Life::default() })
    };
    Recorder::new(&provider).during(story).await
}

/// Times `delete` from its first write until no resource is left.
async fn deletion(rig: &Rig, delete: impl Future<Output = Result<()>>) -> Result<f64> {
    let (calls, start) = (rig.argocd.calls().await?, Instant::now());
    try_join!(delete, rig.all_are(&[], 0))?;
    let seconds = start.elapsed().as_secs_f64();
    progress(&format!("All are gone after {seconds:.1} s"));
    rig.tell_calls_since(&calls).await?;
    let left = rig.argocd.admin().applications().list(ApplicationQuery::default()).await?.into_inner().items.len();
    ensure!(left == 1, "Argo CD has {left} Applications, and should have only the lookout's own");
    Ok(seconds)
}
