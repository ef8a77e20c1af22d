//! Sees Applications change in Argo CD through one watch, which costs the servers far less than polling.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use testbed::{
    ArgoCd, PATIENCE,
    wire::{
        application::{ApplicationCreateRequest, ApplicationQuery},
        v1alpha1::Application,
    },
};
use tokio::time::{sleep, timeout};

use super::{
    fleet::{name, name_of},
    rig::Rig,
};

/// An Application that no provider manages.
const BEACON: &str = "beacon";

pub struct Lookout(BoxStream<'static, Result<Application>>);

impl Lookout {
    /// Returns once the watch is known to work. Nothing that happened before is replayed.
    pub async fn open(rig: &Rig) -> Result<Self> {
        // Its creation also has the repository cloned before any clock starts.
        let mut beacon = rig.fleet.application(0)?;
        beacon.metadata.get_or_insert_default().name = Some(BEACON.into());
        let request = ApplicationCreateRequest { application: Some(beacon), upsert: Some(true), validate: None };
        let mut applications = rig.argocd.admin().applications();
        applications.create(request).await.context("cannot create an Application")?;

        // Argo CD does not answer a watch until it has an event for it.
        let query = ApplicationQuery { resource_version: Some("1".into()), ..Default::default() };
        let events = tokio::select! {
            events = applications.watch(query) => events?.into_inner(),
            Err(error) = blink(&rig.argocd) => return Err(error),
        };
        let changed = events.err_into().try_filter_map(|event| async move {
            Ok(event.application.filter(|application| name_of(application) != BEACON))
        });
        Ok(Self(changed.boxed()))
    }

    /// The next Application that is created or changed.
    pub async fn next(&mut self) -> Result<Application> {
        // Twice the usual patience, since a provider that polls may take minutes over a repair.
        let event = timeout(2 * PATIENCE, self.0.next()).await.context("Applications have stopped changing")?;
        event.context("Argo CD ended the watch")?
    }

    /// Waits until the Application of this number is seen to be as `wanted`.
    pub async fn until(&mut self, number: usize, wanted: impl Fn(&Application) -> bool) -> Result<()> {
        loop {
            let application = self.next().await?;
            if name_of(&application) == name(number) && wanted(&application) {
                return Ok(());
            }
        }
    }

    /// Waits until so many different Applications have been seen.
    pub async fn arrival_of(mut self, count: usize) -> Result<()> {
        let mut seen = BTreeSet::new();
        while seen.len() < count {
            let next = self.next().await.with_context(|| format!("{} of {count} reached Argo CD", seen.len()))?;
            seen.insert(name_of(&next).to_owned());
        }
        Ok(())
    }
}

async fn blink(argocd: &ArgoCd) -> Result<()> {
    loop {
        let mark = |application: &mut Application| {
            application.metadata.get_or_insert_default().labels.insert("blink".into(), fastrand::u32(..).to_string());
        };
        argocd.edit_application(BEACON, mark).await?;
        sleep(Duration::from_millis(100)).await;
    }
}
