//! A ProviderConfig as it is stored: the provider's own fields, and those that every config has.

use serde::{Deserialize, Serialize};

use super::{Backend, allowed_namespaces::AllowedNamespaces};
use crate::api::{
    Metadata,
    conditions::{Conditions, READY},
};

#[derive(Deserialize)]
#[serde(bound = "")]
pub struct Config<B: Backend> {
    pub metadata: Metadata,
    pub spec: Spec<B::Spec>,
    #[serde(default)]
    pub status: Status<B::Status>,
}

#[derive(Deserialize)]
pub struct Spec<Own> {
    #[serde(flatten)]
    pub own: Own,
    #[serde(flatten)]
    pub rules: Rules,
}

/// What a config asks of its resources. A change of these needs no new client.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rules {
    #[serde(default)]
    pub allowed_namespaces: AllowedNamespaces,
    pub adoption: Option<Adoption>,
}

// There is no Always: taking another's object is a choice for the manifest that names the object.
#[derive(Clone, PartialEq, Deserialize)]
pub enum Adoption {
    Never,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Status<Own> {
    #[serde(default)]
    pub conditions: Conditions,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub users: Option<i64>,
    #[serde(flatten)]
    pub own: Own,
}

impl<B: Backend> Config<B> {
    pub fn has_unreported_edit(&self) -> bool {
        let reported = self.status.conditions.get(READY).and_then(|ready| ready.observed_generation);
        reported.is_some_and(|generation| generation != self.metadata.generation)
    }
}
