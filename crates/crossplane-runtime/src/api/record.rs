//! What was last applied, kept in one annotation because a restore drops status. It is a stored format.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ApiType, Key, Metadata, ProviderApi};

/// What earlier passes did to one external object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// The resource that wrote this, so that a copy of its manifest ignores it.
    pub resource: String,
    /// The config that the object was reached by.
    pub config: String,
    /// The system that it is on, as the connector names that.
    pub server: String,
    /// The external object, in the kind's own terms.
    pub id: Value,
    /// The same as the server compares it.
    pub canonical: String,
    /// When this resource took the object. Missing until the server has shown it or accepted its create, and while
    /// the resource only observes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owned_since: Option<Timestamp>,
    /// A create whose outcome is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creating: Option<Creating>,
    /// What the resource has to do with the object, while it does not own it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grounds: Option<Grounds>,
    /// Those of the object that the resource last owned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marks: Option<Marks>,
    /// Objects that this one replaces and that are still to be deleted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub superseded: Vec<Value>,
    /// Those of them in which someone else may have stored what the server hides.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub superseded_adopted: Vec<Value>,
    /// The parts that the manifest has declared and that may still be set.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub declared: BTreeSet<String>,
    /// That of the last intent that was applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// Whether all that the server hides of the object came from us.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub owns_hidden: bool,
    /// The external name that the kind last gave.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub external_name: String,
    /// The kind's outputs and private state.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub exports: BTreeMap<String, String>,
    /// The values in the spec that came from references, and that follow their target when it moves.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub links: BTreeSet<String>,
    /// Set while the resource may have made something besides its object. It is the UID that the resource had then.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub extras: String,
}

/// A create whose outcome is not known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Creating {
    /// When it was last sent.
    pub since: Timestamp,
    /// Whether the object was proven absent before. If it turns up, it is then ours.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_absent: bool,
    /// Every place that it was sent for.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub places: BTreeSet<String>,
}

/// What a resource has to do with an object that it does not own, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Grounds {
    /// The resource has seen it.
    Found,
    /// The user wrote its external name.
    Named,
    /// The resource owned it, and then only observed it or moved away from it.
    Owned,
}

impl Record {
    #[doc(hidden)]
    pub fn read(provider: &ProviderApi, key: &Key, metadata: &Metadata) -> Option<Self> {
        let record: Self = serde_json::from_str(metadata.annotation(provider.record_annotation)?).ok()?;
        (record.resource == key.to_string()).then_some(record)
    }

    #[doc(hidden)]
    pub fn claims(&self, api: &ApiType) -> Vec<Claim> {
        let (names, since) = match (self.owned_since, &self.creating) {
            (Some(since), _) => (self.claim_names(api, &self.canonical), since),
            (None, Some(creating)) => (self.creation_names(api, &self.canonical), creating.since),
            (None, None) => return Vec::new(),
        };
        names.map(|object| Claim { object, since }).into()
    }

    /// The entry of `links` for one value of a target's output.
    pub(crate) fn link(target: &Key, output: &str, value: &str) -> String {
        format!("{target} {output} {value}")
    }

    /// Whether the object is the resource's, or may turn out to be.
    pub(crate) fn has_stake(&self) -> bool {
        self.owned_since.is_some() || self.creating.is_some()
    }

    /// Whether the resource may have more to remove than its one object.
    pub(crate) fn has_more_objects(&self) -> bool {
        !self.superseded.is_empty() || !self.extras.is_empty()
    }

    /// The names that an open create claims. They keep others from adopting the object, but not from creating it.
    pub(crate) fn creation_names(&self, api: &ApiType, canonical: &str) -> [Arc<str>; 2] {
        self.claim_names(api, canonical).map(|name| format!("creating {name}").into())
    }

    /// The names of an object beside this one, alike from both scopes. The one by server unites all configs, and
    /// the one by config holds while its address is being changed.
    pub fn claim_names(&self, api: &ApiType, canonical: &str) -> [Arc<str>; 2] {
        [&self.server, &self.config].map(|reached_by| format!("{} {reached_by} {canonical}", api.kind).into())
    }
}

/// What tells an object from another one of the same name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    /// Differs for an object that was deleted and made again, and for one on another server.
    pub uid: String,
    /// The part of the server that it is in, in the words of a message, such as "project web".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
}

/// A resource's hold on one external object. The oldest hold owns it.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Claim {
    pub object: Arc<str>,
    pub since: Timestamp,
}
