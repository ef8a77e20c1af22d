//! Mistakes in manifests, told as early as they can be.
//!
//! The API server applies a [`Rule`] to what can never work. A kind's review reads the [`Part`]s of a manifest for what
//! works but is probably not meant.

mod cel;
mod common;
mod part;
mod rule;

pub(crate) use self::common::common_rules;
pub use self::{
    cel::{Cel, Field, any, parameter, setting},
    common::{is_applied, may_create},
    part::Part,
    rule::Rule,
};
