//! The rest of a whole entry, with its texts in one allocation. That takes half the room of an `Entry`.

use std::any::Any;

use jiff::Timestamp;

use super::{Entry, Pairs, Profile};
use crate::api::Claim;

/// No text in UTF-8 has this byte, and `Pairs` uses another.
const END: u8 = 0xfe;

pub struct Details {
    /// The UID, the controller's UID, the labels, the exports, and then each claim.
    texts: Box<[u8]>,
    trigger: u64,
    created: Timestamp,
    claimed: Timestamp,
    pub in_shard: bool,
    ready: bool,
    synced: bool,
    drifted: bool,
    /// What the object's controller leaves for its next pass.
    pub scratch: Option<Box<dyn Any + Send>>,
}

impl Details {
    pub fn new(entry: &Entry, scratch: Option<Box<dyn Any + Send>>) -> Self {
        let &Entry { trigger, created, in_shard, ready, synced, drifted, .. } = entry;
        let Profile { labels, controller_uid, exports, claims, .. } = &entry.profile;
        let controller_uid = controller_uid.as_deref().unwrap_or_default();
        let mut texts = vec![entry.uid.as_bytes(), controller_uid.as_bytes(), &labels.0, &exports.0];
        texts.extend(claims.iter().map(|claim| claim.object.as_bytes()));
        let claimed = claims.first().map(|claim| claim.since).unwrap_or_default();
        Self { texts: texts.join(&END).into(), trigger, created, claimed, in_shard, ready, synced, drifted, scratch }
    }

    pub fn has_uid(&self, uid: &str) -> bool {
        self.texts().next() == Some(uid.as_bytes())
    }

    /// Adds what needs no allocation.
    pub fn with_states(&self, brief: Entry) -> Entry {
        let &Self { trigger, created, in_shard, ready, synced, drifted, .. } = self;
        Entry { trigger, created, in_shard, ready, synced, drifted, ..brief }
    }

    pub fn complete(&self, brief: Entry) -> Entry {
        let (mut entry, mut texts) = (self.with_states(brief), self.texts());
        let [uid, controller_uid, labels, exports] = [(); 4].map(|()| texts.next().unwrap_or_default());
        let text = |bytes| str::from_utf8(bytes).unwrap_or_default();
        entry.uid = text(uid).into();
        entry.profile = Profile {
            labels: Pairs(labels.into()),
            controller_uid: (!controller_uid.is_empty()).then(|| text(controller_uid).into()),
            exports: Pairs(exports.into()),
            claims: texts.map(|object| Claim { object: text(object).into(), since: self.claimed }).collect(),
            ..entry.profile
        };
        entry
    }

    fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.texts.split(|byte| *byte == END)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn an_entry_comes_back_as_it_went_in() {
        let pairs = |value: &str| Pairs::from(&BTreeMap::from([("þ".to_owned(), value.to_owned())]));
        let claims = ["by server", "by config þ"].map(|it| Claim { object: it.into(), since: Timestamp::MAX }).into();
        let (labels, exports) = (pairs(""), pairs("ÿ"));
        let profile = Profile { labels, exports, claims, controller_uid: Some("owner".into()), ..Profile::default() };
        let full = Entry { uid: "uid".into(), trigger: 7, ready: true, drifted: true, profile, ..Entry::default() };
        for entry in [Entry::default(), full] {
            let details = Details::new(&entry, None);
            assert_eq!(format!("{:?}", details.complete(Entry::default())), format!("{entry:?}"));
            assert!(details.has_uid(&entry.uid) && !details.has_uid("ui"));
        }
    }
}
