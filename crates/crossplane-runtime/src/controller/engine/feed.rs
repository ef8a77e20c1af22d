//! A paged List of one type, and a watch from where that ends.
//!
//! kube's watcher has pages of one size. Small ones are slow for a large fleet, since etcd counts all that is left for
//! each, and large ones would set a small fleet's peak of memory.

use std::{pin::pin, time::Duration};

use futures::StreamExt;
use kube::api::{ListParams, WatchEvent, WatchParams};
use serde::Deserialize;
use tokio::time::timeout;

use crate::{
    api::{ApiType, Dependent, Metadata, conditions::Conditions, resource::ConfigRef},
    controller::{
        Kubernetes,
        kubernetes::{Error, collection},
    },
};

const SMALLEST_PAGE: usize = 50;
/// A page is decoded whole, so it may grow only to this size, and to this share of what has been listed.
const PAGE_BYTES: usize = 2 << 20;
const PAGES_IN_LISTED: usize = 5;
/// The API server is asked to end a watch after 290 s.
const LONGEST_SILENCE: Duration = Duration::from_secs(295);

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

#[derive(Deserialize)]
struct Page {
    metadata: Position,
    items: Option<Vec<Summary>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Position {
    resource_version: String,
    r#continue: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    Metadata,
}

pub struct Feed<'a> {
    kubernetes: &'a Kubernetes,
    api: &'static ApiType,
    part: Part,
    version: String,
}

impl<'a> Feed<'a> {
    pub fn new(kubernetes: &'a Kubernetes, api: &'static ApiType, part: Part) -> Self {
        Self { kubernetes, api, part, version: String::new() }
    }

    pub async fn list(&mut self, report: &mut impl FnMut(Update)) -> Result<(), Error> {
        report(Update::Listing);
        let (objects, mut parameters) = (collection(self.api, ""), ListParams::default().limit(SMALLEST_PAGE as u32));
        let mut listed = 0;
        loop {
            let request =
                if self.part == Part::Whole { objects.list(&parameters) } else { objects.list_metadata(&parameters) };
            let text = self.kubernetes.send(request?).await?;
            let Page { metadata, items } = serde_json::from_str(&text)?;
            let (items, bytes) = (items.unwrap_or_default(), text.len());
            drop(text);
            listed += items.len();
            parameters = parameters.limit(page_size(listed, bytes / items.len().max(1)) as u32);
            items.into_iter().for_each(|object| report(Update::Listed(object)));
            if metadata.r#continue.is_empty() {
                self.version = metadata.resource_version;
                report(Update::Complete);
                return Ok(());
            }
            parameters.continue_token = Some(metadata.r#continue);
        }
    }

    /// Reports the changes since the listing or the last watch, until the watch ends. After a 410, list again.
    pub async fn watch(&mut self, report: &mut impl FnMut(Update)) -> Result<(), Error> {
        let (objects, parameters) = (collection(self.api, ""), WatchParams::default());
        let request = match self.part {
            Part::Whole => objects.watch(&parameters, &self.version),
            Part::Metadata => objects.watch_metadata(&parameters, &self.version),
        };
        let opening = Box::pin(self.kubernetes.client.request_events::<Summary>(request?));
        let mut events = pin!(timeout(LONGEST_SILENCE, opening).await.map_err(|_| Error::Deadline(LONGEST_SILENCE))??);
        while let Ok(Some(event)) = timeout(LONGEST_SILENCE, events.next()).await {
            let (object, update): (_, fn(_) -> _) = match event? {
                WatchEvent::Added(object) | WatchEvent::Modified(object) => (object, Update::Changed),
                WatchEvent::Deleted(object) => (object, Update::Deleted),
                WatchEvent::Bookmark(bookmark) => {
                    self.version = bookmark.metadata.resource_version;
                    continue;
                }
                WatchEvent::Error(status) => return Err(Error::Refused(status)),
            };
            self.version.clone_from(&object.metadata.resource_version);
            report(update(object));
        }
        Ok(())
    }
}

fn page_size(listed: usize, bytes_each: usize) -> usize {
    (listed / PAGES_IN_LISTED).min(PAGE_BYTES / bytes_each.max(1)).max(SMALLEST_PAGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_grow_with_the_fleet_but_not_past_their_bytes() {
        assert_eq!([page_size(50, 1000), page_size(1000, 1000), page_size(100_000, 1024)], [50, 200, 2048]);
        assert_eq!([page_size(100_000, 1 << 20), page_size(0, 0)], [50, 50]);
    }
}
