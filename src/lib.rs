//! A Crossplane provider for Argo CD. `docs/architecture.md` is the map.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic))]

pub mod commands;
mod connection;
pub mod flags;
pub mod kinds;
pub mod probes;
pub mod provider;
mod released;

#[doc(hidden)]
pub use released::{argocd, crossplane, import, mirror};
