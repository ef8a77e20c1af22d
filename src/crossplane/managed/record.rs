//! What was last applied, kept in one annotation because a restore drops status. `docs/formats.md` describes it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::crossplane::{
    object::{ApiType, Key, Metadata},
    runtime::{ProviderApi, index::Claim},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    /// The resource that wrote this, so that a copy of its manifest ignores it.
    pub resource: String,
    pub config: String,
    pub server: String,
    /// The external object, in the kind's own terms.
    pub id: Value,
    /// The same as the server compares it.
    pub canonical: String,
    /// When this resource took the object. Missing while it only observes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owned_since: Option<Timestamp>,
    /// Objects that this one replaces and that are still to be deleted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub superseded: Vec<Value>,
    /// Those of them in which someone else may have stored what the server hides.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub superseded_adopted: Vec<Value>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub declared: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// Whether all that the server hides of the object came from us.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub owns_hidden: bool,
    /// The external name that the kind last gave.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub external_name: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub exports: BTreeMap<String, String>,
}

impl Record {
    pub fn read(provider: &ProviderApi, key: &Key, metadata: &Metadata) -> Option<Self> {
        let record: Self = serde_json::from_str(metadata.annotation(provider.record_annotation)?).ok()?;
        (record.resource == key.to_string()).then_some(record)
    }

    pub fn claims(&self, api: &ApiType) -> Vec<Claim> {
        let held = |since| self.claim_names(api, &self.canonical).map(|object| Claim { object, since });
        self.owned_since.into_iter().flat_map(held).collect()
    }

    /// The names of an object beside this one, alike from both scopes. The one by server unites all configs, and
    /// the one by config holds while its address is being changed.
    pub fn claim_names(&self, api: &ApiType, canonical: &str) -> [Arc<str>; 2] {
        [&self.server, &self.config].map(|reached_by| format!("{} {reached_by} {canonical}", api.kind).into())
    }
}
