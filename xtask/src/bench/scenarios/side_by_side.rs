//! What every provider goes through: a fleet is created, left alone, edited by hand, and joined by unrelated Secrets.

use std::{collections::BTreeMap, iter::repeat_with};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use tokio::{
    time::{Instant, sleep},
    try_join,
};

use crate::bench::{
    Options,
    figures::{Creation, Run, SideBySide},
    fleet,
    lookout::Lookout,
    meters::{Recorder, typical_memory},
    progress,
    rig::{Backend, Rig, in_parallel},
    setting::Subject,
};

const SECRET_BYTES: usize = 20_000;

pub async fn side_by_side(subject: &Subject, options: &Options) -> Result<Run<SideBySide>> {
    let rig = Rig::launch(&subject.crds, Backend::RealIfAtHand).await?;
    let provider = rig.start(subject, &[]).await?;
    let (recorder, size) = (Recorder::new(&provider), options.applications);
    let story = async {
        // The time that a provider takes to start is no part of the creation.
        sleep(options.pause / 3).await;
        recorder.phase("creation");
        let creation = creation(&rig, size, in_parallel(size, |number| rig.declare(number))).await?;
        sleep(options.pause).await;

        recorder.phase("rest");
        let rest = rig.observe(&provider, options.window).await?;
        progress(&format!("{:.1} MiB, {:.2} s of CPU, {:?}, {:?}", rest.memory, rest.cpu, rest.traffic, rest.servers));
        rig.all_are(&["SYNCED"], size).await?;

        recorder.phase("hand edits");
        let repairs = repairs(&rig, size, options).await?;

        recorder.phase("Secrets");
        let content = &String::from_iter(repeat_with(fastrand::alphanumeric).take(SECRET_BYTES));
        in_parallel(options.secrets, async |number| rig.create_secret(&format!("unrelated-{number}"), content).await)
            .await?;
        let memory_beside_secrets = typical_memory(&provider, options.pause).await?;
        rig.all_are(&["SYNCED"], size).await?;
        let secrets = options.secrets;
        Ok(SideBySide { creation, rest, repairs, secrets, memory_beside_secrets, timeline: Default::default() })
    };
    let figures = recorder.during(story).await?;
    let figures = SideBySide { timeline: recorder.into_timeline(), ..figures };
    Ok(Run { setting: rig.setting(&subject.description).await?, figures })
}

/// Times `create` from its first write until the whole fleet exists in Argo CD, and then waits until all is Synced.
pub async fn creation(rig: &Rig, size: usize, create: impl Future<Output = Result<()>>) -> Result<Creation> {
    let lookout = Lookout::open(rig).await?;
    let (before, start) = (rig.traffic().await?, Instant::now());
    let arrival = async { lookout.arrival_of(size).await.map(|()| start.elapsed().as_secs_f64()) };
    let ((), seconds) = try_join!(create, arrival)?;
    rig.all_are(&["SYNCED"], size).await?;
    let traffic = rig.traffic().await? - before;
    progress(&format!("All exist after {seconds:.1} s, {traffic:?}"));
    Ok(Creation { applications: size, seconds, traffic })
}

/// Edits Applications at even intervals, without waiting for repairs, and returns how long Argo CD held each edit.
pub async fn repairs(rig: &Rig, size: usize, options: &Options) -> Result<Vec<f64>> {
    // A provider polls in the order of creation, so a regular choice could fall in step with it.
    let mut numbers = Vec::from_iter(0..size);
    fastrand::Rng::with_seed(1).shuffle(&mut numbers);
    let mut lookout = Lookout::open(rig).await?;
    let edits = try_join_all(numbers.iter().take(options.edits).enumerate().map(async |(turn, &number)| {
        sleep(options.edit_spread.mul_f64(turn as f64 / options.edits as f64)).await;
        rig.argocd.edit_application(&fleet::name(number), fleet::edit_by_hand).await
    }));
    let watch = async {
        let (mut edited, mut repairs) = (BTreeMap::new(), Vec::new());
        while repairs.len() < options.edits {
            let application = lookout.next().await.with_context(|| format!("{:?} are not repaired", edited.keys()))?;
            let name = fleet::name_of(&application).to_owned();
            if fleet::is_edited_by_hand(&application) {
                edited.entry(name).or_insert_with(Instant::now);
            } else {
                repairs.extend(edited.remove(&name).map(|since| since.elapsed().as_secs_f64()));
            }
        }
        Ok(repairs)
    };
    Ok(try_join!(edits, watch)?.1)
}
