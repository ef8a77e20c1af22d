//! Crossplane's managed-resource contract, for any kind in either scope. Knows nothing of Argo CD.
//!
//! `runtime` decides when a pass runs, `managed` is the pass, and `kind` is what a pass asks of a kind.

pub mod clock;
pub mod conditions;
pub mod crd;
mod digest;
pub mod events;
mod failure;
pub mod kind;
pub mod kubernetes;
pub mod managed;
pub mod object;
pub mod runtime;
pub mod secrets;

pub use digest::digest;
pub use failure::{Failure, Result, shorten};
