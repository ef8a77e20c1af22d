//! Crossplane's types, and the CRDs that describe them. Nothing here does I/O.

pub mod clock;
#[doc(hidden)]
pub mod conditions;
pub mod crd;
mod definition;
mod dependency;
mod digest;
mod expiry;
mod exports;
mod failure;
mod object;
pub(crate) mod policies;
mod provider;
mod record;
#[doc(hidden)]
pub mod reference;
#[doc(hidden)]
pub mod resource;
pub mod selector;
pub mod validation;

pub(crate) use self::dependency::Dependent;
pub use self::{
    definition::{Definition, HealthField},
    digest::digest,
    expiry::Expiry,
    exports::{Output, PrivateState, StateKey},
    failure::{Failure, Result, shorten, without_logins},
    object::{ApiType, CONFIG_MAP, Key, Metadata, Owner, SECRET, SecretKeyRef, Types, merge},
    provider::ProviderApi,
    record::{Claim, Creating, Grounds, Marks, Record},
};
#[doc(inline)]
pub use self::{reference::Reference, resource::annotations};
