//! A fleet of constant size, in which something is created, edited, degraded, edited by hand or deleted all the time.

use std::{ops::Range, time::Duration};

use anyhow::{Result, ensure};
use testbed::{Provider, eventually, kubernetes::Component, metrics::samples};
use tokio::{
    time::{Instant, interval, sleep_until},
    try_join,
};

use crate::bench::{
    Options,
    figures::{Churn, Run, Vitals, mebibytes},
    fleet,
    meters::Recorder,
    progress,
    rig::{Backend, Rig},
    setting::Subject,
};

const SAMPLES: u32 = 360;

#[derive(Clone, Copy)]
enum Change {
    Create,
    Edit,
    Health,
    HandEdit,
    Delete,
}

const ROUND: [Change; 5] = [Change::Create, Change::Edit, Change::Health, Change::HandEdit, Change::Delete];

pub async fn churn(subject: &Subject, options: &Options) -> Result<Run<Churn>> {
    let (rig, size) = (Rig::launch(&subject.crds, Backend::Simulator).await?, options.churn_fleet);
    // It collects the ProviderConfigUsage of each resource that is deleted.
    rig.plane.start(Component::ControllerManager).await?;
    let provider = rig.start(subject, &[]).await?;
    let story = async {
        rig.adopt(size).await?;
        progress("Churning");
        let mut churner = Churner { rig: &rig, alive: 0..size, random: fastrand::Rng::with_seed(1) };
        let (changes, samples) = try_join!(churner.run(options), vitals(&provider, options.churn_time))?;
        churner.verify().await?;
        Ok(Churn { applications: size, seconds: options.churn_time.as_secs_f64(), changes, samples })
    };
    let figures = Recorder::new(&provider).during(story).await?;
    Ok(Run { setting: rig.setting(&subject.description).await?, figures })
}

async fn vitals(provider: &Provider<()>, length: Duration) -> Result<Vec<Vitals>> {
    let (start, mut vitals) = (Instant::now(), Vec::new());
    for sample in 1..=SAMPLES {
        let at = length * sample / SAMPLES;
        sleep_until(start + at).await;
        let (memory, sockets) = (mebibytes(provider.resident_memory()?), provider.open_sockets()? as f64);
        let tasks = samples(&provider.metrics().await?, "provider_argocd_tasks")?.first().map(|gauge| gauge.value);
        vitals.push(Vitals { at: at.as_secs_f64(), memory, sockets, tasks });
    }
    Ok(vitals)
}

struct Churner<'a> {
    rig: &'a Rig,
    /// The oldest is deleted, and no name is used twice, so whatever a provider keeps of the dead adds up.
    alive: Range<usize>,
    random: fastrand::Rng,
}

impl Churner<'_> {
    /// Returns the number of changes.
    async fn run(&mut self, options: &Options) -> Result<usize> {
        let (start, mut ticks, mut changes) = (Instant::now(), interval(options.churn_step), 0);
        while start.elapsed() < options.churn_time {
            for change in ROUND {
                ticks.tick().await;
                self.make(change, changes).await?;
                self.report_on_new_applications()?;
                changes += 1;
            }
        }
        Ok(changes)
    }

    async fn make(&mut self, change: Change, serial: usize) -> Result<()> {
        let (rig, any) = (self.rig, self.random.usize(self.alive.clone()));
        match change {
            Change::Create => {
                rig.declare(self.alive.end).await?;
                self.alive.end += 1;
            }
            Change::Edit => drop(rig.amend(any, &fleet::release(serial)).await?),
            Change::Health => rig.simulator()?.amend_application(&fleet::name(any), |application| {
                if let Some(health) = application.status.as_mut().and_then(|status| status.health.as_mut()) {
                    health.status = Some(if health.status() == "Healthy" { "Degraded" } else { "Healthy" }.into());
                }
            }),
            Change::HandEdit => rig.simulator()?.amend_application(&fleet::name(any), fleet::edit_by_hand),
            Change::Delete => {
                rig.withdraw(self.alive.start).await?;
                self.alive.start += 1;
            }
        }
        Ok(())
    }

    /// Plays Argo CD's controller.
    fn report_on_new_applications(&self) -> Result<()> {
        let simulator = self.rig.simulator()?;
        for application in simulator.stored_applications() {
            let name = fleet::name_of(&application);
            let is_new = application.status.as_ref().is_none_or(|status| status.resources.is_empty());
            if is_new && let Some(number) = self.alive.clone().find(|&number| fleet::name(number) == name) {
                let status = self.rig.fleet.status(number)?;
                simulator.amend_application(name, |application| application.status = Some(status));
            }
        }
        Ok(())
    }

    /// A provider that had stopped working would be flat too.
    async fn verify(&self) -> Result<()> {
        self.rig.all_are(&["SYNCED"], self.alive.len()).await?;
        eventually("Argo CD to hold what is declared", || async {
            let stored = self.rig.simulator()?.stored_applications();
            let intact = stored.iter().filter(|it| !fleet::is_edited_by_hand(it)).map(|it| fleet::name_of(it));
            let as_declared = stored.len() == self.alive.len() && intact.eq(self.alive.clone().map(fleet::name));
            ensure!(as_declared, "some of its {} Applications are missing, left over or not repaired", stored.len());
            Ok(())
        })
        .await
    }
}
