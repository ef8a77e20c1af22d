//! A settled fleet of small Applications is taken up by four shards, and by one provider. Then some change shard.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Context, Result, ensure};
use crossplane_runtime::api::crd::with;
use http::Method;
use serde_json::{Value, json};
use testbed::{PATIENCE, Provider, eventually, wire::v1alpha1::Application, within};
use tokio::time::{Instant, sleep};

use crate::bench::{
    Options,
    figures::{Run, Shards, mebibytes},
    fleet, progress,
    rig::{APPLICATIONS, Backend, Rig, in_parallel},
    setting::Subject,
};

const SHARDS: usize = 4;
/// For each shard. One provider alone gets the sum.
const RATE: usize = 50;
const POLL: &str = "--poll=5m";
const ONE_MOVES_IN: usize = 100;
const PROTOTYPE: &str = "prototype";
const USAGES: &str = "argocd.crossplane.io/providerconfigusages";

pub async fn shards(subject: &Subject, options: &Options) -> Result<Run<Shards>> {
    let (rig, size) = (&Rig::launch(&subject.crds, Backend::Simulator).await?, options.sharded_fleet);
    let start = async |rate: usize, selector: &[&str]| {
        rig.start(subject, &[&[POLL, &format!("--max-reconcile-rate={rate}")], selector].concat()).await
    };
    let unsharded = start(SHARDS * RATE, &[]).await?;
    sleep(options.pause / 3).await;
    let idle_memory = mebibytes(unsharded.resident_memory()?);
    let prototype = Prototype::adopt(rig).await?;
    unsharded.terminate().await?;
    prototype.copy(rig, size).await?;

    unsharded.start().await?;
    until_listed(&unsharded).await?;
    until_reconciled(&unsharded, size).await?;
    let unsharded_memory = mebibytes(unsharded.peak_memory()?);
    unsharded.terminate().await?;

    let mut shards = Vec::new();
    for shard in 0..SHARDS {
        // The first shard also has the config, which has no label.
        let selector = if shard == 0 { "shard notin (1,2,3)".to_owned() } else { format!("shard={shard}") };
        let provider = start(RATE, &["--shard-selector", &selector]).await?;
        until_listed(&provider).await?;
        shards.push(provider);
    }
    for (shard, provider) in shards.iter().enumerate() {
        until_reconciled(provider, (shard..size).step_by(SHARDS).len()).await?;
    }
    let (moved, lost, repeated) = change_shards(rig, size, options).await?;
    let shard_memory = shards.iter().map(|shard| shard.peak_memory().map(mebibytes)).collect::<Result<_>>()?;
    progress(&format!("{shard_memory:.1?} MiB, unsharded {unsharded_memory:.1} MiB, idle {idle_memory:.1} MiB"));
    let figures = Shards { applications: size, idle_memory, shard_memory, unsharded_memory, moved, lost, repeated };
    Ok(Run { setting: rig.setting(&subject.description).await?, figures })
}

/// A resource as the provider has left it. Having it adopt each of a very large fleet would take most of an hour.
struct Prototype {
    application: Application,
    resource: Value,
    usage: Value,
}

impl Prototype {
    async fn adopt(rig: &Rig) -> Result<Self> {
        let application = Application { status: Some(rig.fleet.small_status(0)?), ..rig.fleet.application(0)? };
        rig.simulator()?.seed_application(named(&application, PROTOTYPE));
        let metadata = json!({"name": PROTOTYPE, "labels": {"shard": "0"}});
        rig.send(Method::POST, APPLICATIONS, &with(rig.fleet.manifest(0), json!({"metadata": metadata}))).await?;
        rig.all_are(&["SYNCED", "READY"], 1).await?;
        let resource = rig.send(Method::GET, &format!("{APPLICATIONS}/{PROTOTYPE}"), &Value::Null).await?;
        let usages = rig.send(Method::GET, "/apis/argocd.crossplane.io/v1alpha1/providerconfigusages", &Value::Null);
        Ok(Self { application, resource, usage: usages.await?["items"][0].take() })
    }

    /// The copies have no `observedDigest`, so each gets a reconcile, and a provider holds all that it ever would.
    async fn copy(mut self, rig: &Rig, size: usize) -> Result<()> {
        progress(&format!("Restoring {size} Applications"));
        let simulator = rig.simulator()?;
        (0..size).for_each(|number| simulator.seed_application(named(&self.application, &fleet::name(number))));
        let stored = simulator.stored_applications();
        let uids =
            BTreeMap::from_iter(stored.iter().filter_map(|it| it.metadata.as_ref()).map(|it| (it.name(), it.uid())));

        let uid = self.resource["metadata"]["uid"].as_str().context("the prototype has no UID")?.to_owned();
        self.resource["status"]["observedDigest"] = "".into();
        let [resource, usage] =
            [self.resource, self.usage].map(|it| with(it, json!({"metadata": {"resourceVersion": ""}})).to_string());
        let copy = |text: &str, number: usize| {
            let name = fleet::name(number);
            text.replace(&uid, &format!("00000000-0000-4000-8000-{number:012}"))
                .replace(uids[PROTOTYPE], uids[&*name])
                .replace(PROTOTYPE, &name)
                .replace(r#""shard":"0""#, &format!(r#""shard":"{}""#, number % SHARDS))
        };
        let applications = "applications.argocd.crossplane.io/applications";
        rig.plane.restore(applications, (0..size).map(|number| copy(&resource, number))).await?;
        rig.plane.restore(USAGES, (0..size).map(|number| copy(&usage, number))).await?;
        // A list that names no version is answered only once the API server has caught up with etcd.
        for collection in [applications, USAGES] {
            let path = format!("/apis/{}?limit=1", collection.replace('/', "/v1alpha1/"));
            eventually("the API server to catch up", || rig.send(Method::GET, &path, &Value::Null)).await?;
        }
        Ok(())
    }
}

fn named(application: &Application, name: &str) -> Application {
    let mut application = application.clone();
    application.metadata.get_or_insert_default().name = Some(name.into());
    application
}

/// One at a time, since a listing fails if it takes so long that etcd is compacted twice meanwhile.
async fn until_listed(provider: &Provider<()>) -> Result<()> {
    let start = Instant::now();
    within(10 * PATIENCE, "the provider to list the fleet", || provider.get("/readyz")).await?;
    progress(&format!("Listed in {:.0?}, {:.1} MiB at peak", start.elapsed(), mebibytes(provider.peak_memory()?)));
    Ok(())
}

/// A reconcile of a settled resource makes one Get.
async fn until_reconciled(provider: &Provider<()>, share: usize) -> Result<()> {
    let (mut most, mut since) = (0.0, Instant::now());
    while most < share as f64 {
        sleep(Duration::from_secs(1)).await;
        let method = [("method", "application.ApplicationService/Get")];
        let gets = provider.metric("provider_argocd_calls_total", &method).await?;
        if gets > most {
            (most, since) = (gets, Instant::now());
        }
        ensure!(since.elapsed() < PATIENCE, "{most} of {share} were reconciled\n{}", provider.log_tail());
    }
    progress(&format!("{share} reconciled, {:.1} MiB at peak", mebibytes(provider.peak_memory()?)));
    Ok(())
}

/// Edits some resources, and moves each to the next shard while that edit is on its way. Each is then edited by hand.
/// Returns their number, and how many of the two writes that each needs were lost, and were repeated.
async fn change_shards(rig: &Rig, size: usize, options: &Options) -> Result<(usize, usize, usize)> {
    let mut numbers = Vec::from_iter(0..size);
    fastrand::Rng::with_seed(1).shuffle(&mut numbers);
    numbers.truncate(size.div_ceil(ONE_MOVES_IN));
    let (simulator, names) = (rig.simulator()?, BTreeMap::from_iter(numbers.iter().map(|&it| (fleet::name(it), it))));
    let updates = async || anyhow::Ok(rig.argocd.calls().await?.get("application.ApplicationService/Update").copied());
    let before = updates().await?.unwrap_or_default();
    let missed = async || {
        let count = || {
            let stored = simulator.stored_applications();
            let moved = stored.iter().filter(|it| names.contains_key(fleet::name_of(it)));
            moved.filter(|it| !fleet::has_release(it, 0) || fleet::is_edited_by_hand(it)).count()
        };
        let start = Instant::now();
        while count() > 0 && start.elapsed() < PATIENCE {
            sleep(Duration::from_millis(500)).await;
        }
        sleep(options.pause).await;
        count()
    };
    in_parallel(numbers.len(), async |at| {
        let shard = ((numbers[at] + 1) % SHARDS).to_string();
        rig.amend(numbers[at], &fleet::release(0)).await?;
        rig.amend(numbers[at], &json!({"metadata": {"labels": {"shard": shard}}})).await
    })
    .await?;
    let mut lost = missed().await;
    for name in names.keys() {
        simulator.amend_application(name, fleet::edit_by_hand);
        // Argo CD drops the events that a watch has no room for.
        sleep(Duration::from_millis(5)).await;
    }
    lost += missed().await;
    let made = (updates().await?.unwrap_or_default() - before) as usize;
    Ok((names.len(), lost, (made + lost).saturating_sub(2 * names.len())))
}
