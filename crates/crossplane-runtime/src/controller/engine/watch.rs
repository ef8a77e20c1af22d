//! Follows one type through the Kubernetes API, whether or not its CRD is there yet.

use std::{borrow::Cow, future::ready, pin::pin, time::Duration};

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::{Stream, StreamExt};
use kube::{
    Api, Resource,
    api::ObjectMeta,
    core::DynamicResourceScope,
    runtime::watcher::{self, Event},
};
use serde::Deserialize;

use crate::{
    api::{ApiType, Dependent, Metadata, conditions::Conditions, resource::ConfigRef},
    controller::Engine,
};

const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// kube gives a watch a deadline, but not a List.
const PAGE_DEADLINE: Duration = Duration::from_secs(45);
/// Pages are decoded whole, so their size sets the peak of memory at start.
const PAGE_SIZE: u32 = 50;
const METADATA_PAGE_SIZE: u32 = 250;

/// The little that is kept of a watched object. Nothing here is free-form, so every object decodes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub metadata: Metadata,
    pub spec: SpecSummary,
    pub status: StatusSummary,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SpecSummary {
    pub provider_config_ref: ConfigRef,
    pub(crate) for_provider: Dependent,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StatusSummary {
    pub conditions: Conditions,
    pub observed_digest: Option<String>,
}

pub enum Update {
    /// A fresh listing begins. Whatever is not `Listed` before `Complete` has gone.
    Listing,
    Listed(Summary),
    Complete,
    Changed(Summary),
    Deleted(Summary),
}

/// Reports every change to objects of `api`, for ever, and tells the index how far its listing is. A type that is not
/// served is reported as empty.
pub async fn follow<const METADATA_ONLY: bool>(engine: &Engine, api: &'static ApiType, mut report: impl FnMut(Update)) {
    // Not kube's `StreamBackoff`, which cannot pause between two streams, as a missing CRD and a standby need.
    let pauses = ExponentialBuilder::new().with_min_delay(Duration::from_millis(250)).with_max_delay(LONGEST_PAUSE);
    let (mut backoff, mut listed) = (pauses.build(), 0);
    let mut report = |update: Update| {
        match &update {
            Update::Listing => listed = 0,
            Update::Listed(_) => {
                listed += 1;
                engine.index.note_progress(api, listed);
            }
            _ => {}
        }
        let is_complete = matches!(update, Update::Complete);
        report(update);
        if is_complete {
            engine.index.mark_listed(api);
        }
    };
    loop {
        let objects = Api::<Watched<METADATA_ONLY>>::all_with(engine.kubernetes.client.clone(), &api);
        let mut events = pin!(watcher::watcher(objects, watcher::Config::default().page_size(PAGE_SIZE)));
        let mut is_listing = false;
        loop {
            let deadline = if is_listing { PAGE_DEADLINE } else { Duration::MAX };
            let Ok(Some(event)) = tokio::time::timeout(deadline, events.next()).await else {
                tracing::warn!(r#type = api.full_name(), "no answer to a List within {PAGE_DEADLINE:?}; trying again");
                break;
            };
            is_listing = matches!(event, Ok(Event::Init | Event::InitApply(_)));
            match &event {
                // It comes before the request.
                Ok(Event::Init) => {}
                Err(error) if !is_answer(error) => engine.outage.note_failure(),
                _ => engine.outage.note_answer(),
            }
            match event {
                Ok(event) => {
                    if matches!(event, Event::Apply(_)) {
                        backoff = pauses.build();
                    }
                    report(event.into());
                }
                Err(error) if is_not_served(&error) => {
                    tracing::debug!(r#type = api.full_name(), "not served; waiting for its CRD");
                    report(Update::Listing);
                    report(Update::Complete);
                    break;
                }
                Err(error) => {
                    tracing::warn!(r#type = api.full_name(), %error, "cannot watch; trying again");
                    // A leader knows what it writes itself. A standby may miss that, and only a listing shows when it
                    // has caught up.
                    if engine.is_standing_by() {
                        engine.index.mark_unlisted(api);
                        break;
                    }
                    tokio::time::sleep(backoff.next().unwrap_or(LONGEST_PAUSE)).await;
                }
            }
        }
        tokio::time::sleep(backoff.next().unwrap_or(LONGEST_PAUSE)).await;
    }
}

/// The changes to the metadata of `api`'s objects, after a listing of that. It ends at the first failure.
pub fn metadata_of(engine: &Engine, api: &'static ApiType) -> impl Stream<Item = Update> + use<> {
    let objects = Api::<Watched<true>>::all_with(engine.kubernetes.client.clone(), &api);
    let events = watcher::watcher(objects, watcher::Config::default().page_size(METADATA_PAGE_SIZE));
    events.scan((), |(), event| ready(event.ok().map(Update::from)))
}

impl<const METADATA_ONLY: bool> From<Event<Watched<METADATA_ONLY>>> for Update {
    fn from(event: Event<Watched<METADATA_ONLY>>) -> Self {
        match event {
            Event::Init => Self::Listing,
            Event::InitApply(object) => Self::Listed(object.summary),
            Event::InitDone => Self::Complete,
            Event::Apply(object) => Self::Changed(object.summary),
            Event::Delete(object) => Self::Deleted(object.summary),
        }
    }
}

fn is_answer(error: &watcher::Error) -> bool {
    use watcher::Error::{InitialListFailed, WatchFailed, WatchStartFailed};
    let (InitialListFailed(cause) | WatchStartFailed(cause) | WatchFailed(cause)) = error else { return true };
    matches!(cause, kube::Error::Api(_))
}

fn is_not_served(error: &watcher::Error) -> bool {
    use watcher::Error::{InitialListFailed, WatchStartFailed};
    matches!(error, InitialListFailed(kube::Error::Api(status)) | WatchStartFailed(kube::Error::Api(status)) if status.code == 404)
}

/// A `Summary` in the shape that kube's watcher needs.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Summary")]
struct Watched<const METADATA_ONLY: bool> {
    position: ObjectMeta,
    summary: Summary,
}

impl<const METADATA_ONLY: bool> From<Summary> for Watched<METADATA_ONLY> {
    fn from(summary: Summary) -> Self {
        let resource_version = Some(summary.metadata.resource_version.clone());
        Self { position: ObjectMeta { resource_version, ..ObjectMeta::default() }, summary }
    }
}

impl<const METADATA_ONLY: bool> Resource for Watched<METADATA_ONLY> {
    type DynamicType = &'static ApiType;
    type Scope = DynamicResourceScope;

    fn kind(api: &Self::DynamicType) -> Cow<'_, str> {
        api.kind.into()
    }

    fn group(api: &Self::DynamicType) -> Cow<'_, str> {
        api.group.into()
    }

    fn version(api: &Self::DynamicType) -> Cow<'_, str> {
        api.version.into()
    }

    fn plural(api: &Self::DynamicType) -> Cow<'_, str> {
        api.plural.into()
    }

    fn metadata_api() -> bool {
        METADATA_ONLY
    }

    fn meta(&self) -> &ObjectMeta {
        &self.position
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.position
    }
}
