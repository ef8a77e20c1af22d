//! Lets edits through while a large fleet is still being listed.
//!
//! A listing of metadata alone is several times faster, and shows every claim. A resource that owns its object, and is
//! shown to have no rival, can then have a pass. Whatever claims another object or deletes one waits for the index.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use kube::core::SelectorExt;
use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::{
    feed::{Feed, Part, Summary, Update},
    resume::Start,
};
use crate::{
    api::{ApiType, Key, Metadata, Record, digest},
    controller::{Engine, Priority, compact::Lookup},
};

/// A listing that ends within this time needs no help.
const PATIENCE: Duration = Duration::from_millis(500);
/// Edits that were made while no provider ran are the last writes. So many of those are read ahead of the listing.
const LATEST_WRITES: usize = 20;

/// For each type that is outlined but not yet listed: by the name of each object, a digest of each of its claimants.
#[derive(Default)]
pub struct Outlines(Mutex<BTreeMap<&'static ApiType, Lookup>>);

impl Engine {
    /// Whether the resource owns one object and no more, and no resource of these types that the index lacks has a claim to it.
    pub(crate) fn knows_all_rivals(&self, key: &Key, record: &Record, types: &[&'static ApiType]) -> bool {
        let (outlines, names) = (self.outlines.0.lock(), record.claim_names(key.api, &record.canonical));
        let is_alone = |claims: &Lookup| names.iter().flat_map(|name| claims.find(name)).all(|it| it == claimant(key));
        let is_known = |api| self.index.has_listed(&[api]) || outlines.get(api).is_some_and(is_alone);
        record.owned_since.is_some() && !record.has_more_objects() && types.iter().copied().all(is_known)
    }

    pub(super) async fn outline_until_listed(self: Arc<Self>, api: &'static ApiType) {
        let types = [api];
        let outline = async {
            tokio::time::sleep(PATIENCE).await;
            while self.index.progress(&types) == 0 {
                tokio::time::sleep(PATIENCE).await;
            }
            Box::pin(self.outline(api)).await;
        };
        tokio::select! {
            biased;
            () = self.index.until_listed(&types) => {}
            () = outline => {}
        }
        self.outlines.0.lock().remove(api);
    }

    /// Ends at the first failure, which leaves all edits to the listing.
    async fn outline(self: &Arc<Self>, api: &'static ApiType) {
        let (mut claims, mut latest) = (Lookup::default(), BTreeSet::new());
        let (suspects, mut unread) = mpsc::unbounded_channel::<(Key, fn(&Summary) -> bool)>();
        let mut report = |update| match update {
            Update::Listing => {}
            Update::Listed(Summary { metadata, .. }) => {
                latest.extend(self.note_claim(&mut claims, api, &metadata).map(|key| (metadata.version(), key)));
                if latest.len() > LATEST_WRITES {
                    latest.pop_first();
                }
            }
            Update::Complete => {
                self.outlines.0.lock().insert(api, std::mem::take(&mut claims));
                latest.iter().rev().for_each(|(_, key)| drop(suspects.send((key.clone(), Start::is_due))));
            }
            Update::Changed(Summary { metadata, .. }) => {
                let owner = self.note_claim(self.outlines.0.lock().entry(api).or_default(), api, &metadata);
                let edited = owner.filter(|key| !self.is_unedited(key, &metadata));
                edited.into_iter().for_each(|key| drop(suspects.send((key, |_| true))));
            }
            Update::Deleted(object) => self.gone(&object.metadata.key(api)),
        };
        let follow = async {
            let mut feed = Feed::new(&self.kubernetes, api, Part::Metadata);
            let mut outcome = feed.list(&mut report).await;
            while outcome.is_ok() {
                outcome = feed.watch(&mut report).await;
            }
        };
        let read_ahead = async {
            while let Some((key, is_edited)) = unread.recv().await {
                self.read_ahead(&key, is_edited).await;
            }
        };
        tokio::select! { biased; () = follow => {}, () = read_ahead => {} }
    }

    /// Returns the key of a resource that is this shard's, and owns its object.
    fn note_claim(&self, claims: &mut Lookup, api: &'static ApiType, metadata: &Metadata) -> Option<Key> {
        let key = metadata.key(api);
        let record = Record::read(self.provider, &key, metadata).filter(Record::has_stake)?;
        record.claim_names(api, &record.canonical).iter().for_each(|name| claims.set(name, claimant(&key), true));
        let is_ours = self.settings.shard.matches(&metadata.labels) && !metadata.is_deleting();
        (is_ours && record.owned_since.is_some()).then_some(key)
    }

    /// Wakes the resource if it has an edit to apply. One that would wait for the listing must not take a turn.
    async fn read_ahead(self: &Arc<Self>, key: &Key, is_edited: fn(&Summary) -> bool) {
        let Ok(Some(object)) = self.kubernetes.get::<Summary>(key).await else { return };
        let record = Record::read(self.provider, key, &object.metadata).unwrap_or_default();
        let scopes = Vec::from_iter(self.managed.iter().copied().filter(|api| api.kind == key.api.kind));
        let may_go = object.spec.for_provider.keys(key).is_empty() && self.knows_all_rivals(key, &record, &scopes);
        if may_go && is_edited(&object) {
            self.take_change(key, &object);
            self.wake(key, Priority::Urgent);
        }
    }
}

fn claimant(key: &Key) -> usize {
    digest(key) as u32 as usize
}
