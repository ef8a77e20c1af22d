//! Every Application of a large fleet changes health at once: alone, then with edits meanwhile, and then for a bare
//! client. Before that last storm, the provider is restarted.

use std::time::Duration;

use anyhow::{Result, ensure};
use http::{Method, Request, header::ACCEPT};
use serde_json::Value;
use testbed::Provider;
use tokio::{
    task::yield_now,
    time::{Instant, sleep, sleep_until},
    try_join,
};

use super::floor;
use crate::bench::{
    Options,
    figures::{Restart, Storm, mebibytes},
    fleet,
    lookout::Lookout,
    meters::Recorder,
    progress,
    rig::{APPLICATIONS, Rig},
};

/// The edits are spread over this share of the time that the first storm took.
const SHARE_WITH_EDITS: f64 = 0.8;
const AFTER_THE_START: Duration = Duration::from_secs(1);

/// The provider must have settled on the large fleet.
pub async fn storms(rig: &Rig, provider: &Provider<()>, options: &Options) -> Result<Storm> {
    let size = options.large_fleet;
    let story = async {
        let (before, cpu_before) = (rig.traffic().await?, provider.cpu_time()?);
        let seconds = change_health(rig, size, "Degraded", async { Ok(()) }).await?.0;
        let (traffic, cpu) = (rig.traffic().await? - before, (provider.cpu_time()? - cpu_before).as_secs_f64());
        progress(&format!("{cpu:.1} s of CPU, {traffic:?}"));
        let model = rig.send(Method::GET, &format!("{APPLICATIONS}/{}", fleet::name(0)), &Value::Null).await?;

        sleep(options.pause).await;
        let edits = edits(rig, options, Duration::from_secs_f64(seconds * SHARE_WITH_EDITS));
        let [hand_edits, user_edits] = change_health(rig, size, "Healthy", edits).await?.1;
        let (applications, peak_memory) = (size, mebibytes(provider.peak_memory()?));
        let storm = Storm { applications, seconds, traffic, cpu, peak_memory, ..Storm::default() };
        Ok((Storm { hand_edits, user_edits, ..storm }, model))
    };
    let (storm, model) = Recorder::new(provider).during(story).await?;
    let restart = restart(rig, provider, size).await?;
    sleep(options.pause).await;
    provider.terminate().await?;
    Ok(Storm { restart, floor: by_bare_client(rig, size, &model).await?, ..storm })
}

/// Returns the time until every resource shows the health, and the outcome of what was done `meanwhile`.
async fn change_health<T>(
    rig: &Rig,
    size: usize,
    health: &str,
    meanwhile: impl Future<Output = Result<T>>,
) -> Result<(f64, T)> {
    let storm = async {
        for number in 0..size {
            rig.simulator()?.amend_application(&fleet::name(number), |it| fleet::set_health(it, health));
            // The table's watch runs on this thread too.
            yield_now().await;
        }
        meanwhile.await
    };
    until_all_show(rig, size, health, storm).await
}

async fn until_all_show<T>(
    rig: &Rig,
    size: usize,
    health: &str,
    cause: impl Future<Output = Result<T>>,
) -> Result<(f64, T)> {
    let (mut table, start) = (rig.table(APPLICATIONS, &["HEALTH"], health).await?, Instant::now());
    let shown = async { table.until_all(size).await.map(|()| start.elapsed().as_secs_f64()) };
    let (seconds, outcome) = try_join!(shown, cause)?;
    progress(&format!("All are {health} after {seconds:.1} s"));
    Ok((seconds, outcome))
}

/// Makes hand edits and users' edits in turn, each of another Application, and returns how long each took to land.
async fn edits(rig: &Rig, options: &Options, spread: Duration) -> Result<[Vec<f64>; 2]> {
    let mut numbers = Vec::from_iter(0..options.large_fleet);
    fastrand::Rng::with_seed(1).shuffle(&mut numbers);
    let (start, turns) = (Instant::now(), 2 * options.edits);
    let (mut lookout, mut by_hand, mut by_user) = (Lookout::open(rig).await?, Vec::new(), Vec::new());
    for (turn, &number) in numbers.iter().take(turns).enumerate() {
        sleep_until(start + spread.mul_f64((turn + 1) as f64 / turns as f64)).await;
        if turn % 2 == 0 {
            let edited = Instant::now();
            rig.simulator()?.amend_application(&fleet::name(number), fleet::edit_by_hand);
            lookout.until(number, |it| !fleet::is_edited_by_hand(it)).await?;
            by_hand.push(edited.elapsed().as_secs_f64());
        } else {
            rig.amend(number, &fleet::release(0)).await?;
            let stored = Instant::now();
            lookout.until(number, |it| fleet::has_release(it, 0)).await?;
            by_user.push(stored.elapsed().as_secs_f64());
        }
    }
    progress(&format!("By hand {by_hand:.2?}, by users {by_user:.2?}"));
    Ok([by_hand, by_user])
}

/// The edits concern the resources that are listed last.
async fn restart(rig: &Rig, provider: &Provider<()>, size: usize) -> Result<Restart> {
    let status = provider.terminate().await?;
    ensure!(status.success(), "the provider ended with {status}\n{}", provider.log_tail());
    let [earlier, later, by_hand] = [1, 2, 3].map(|from_the_end| size.saturating_sub(from_the_end));
    rig.amend(earlier, &fleet::release(1)).await?;
    rig.simulator()?.amend_application(&fleet::name(by_hand), fleet::edit_by_hand);
    let lookouts = (Lookout::open(rig).await?, Lookout::open(rig).await?, Lookout::open(rig).await?);

    let start = Instant::now();
    provider.start().await?;
    let time = async |mut lookout: Lookout, number, has_landed: fn(&_) -> bool| {
        lookout.until(number, has_landed).await.map(|()| start.elapsed().as_secs_f64())
    };
    let edit = async {
        sleep_until(start + AFTER_THE_START).await;
        rig.amend(later, &fleet::release(1)).await
    };
    let (earlier_edit, later_edit, repair, _) = try_join!(
        time(lookouts.0, earlier, |it| fleet::has_release(it, 1)),
        time(lookouts.1, later, |it| fleet::has_release(it, 1)),
        time(lookouts.2, by_hand, |it| !fleet::is_edited_by_hand(it)),
        edit,
    )?;
    let restart = Restart { earlier_edit, later_edit, repair };
    progress(&format!("{restart:.1?}"));
    Ok(restart)
}

async fn by_bare_client(rig: &Rig, size: usize, model: &Value) -> Result<f64> {
    let request =
        Request::get(APPLICATIONS).header(ACCEPT, "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1");
    let mut listed: Value = rig.plane.client().request(request.body(Vec::new())?).await?;
    let mut resources: Vec<Value> = serde_json::from_value(listed["items"].take())?;
    resources.sort_by_cached_key(|it| it["metadata"]["name"].as_str().map(|name| (name.len(), name.to_owned())));
    Ok(until_all_show(rig, size, "Degraded", floor::write_statuses(rig, &resources, model)).await?.0)
}
