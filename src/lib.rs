//! A Crossplane provider for Argo CD. `docs/architecture.md` is the map.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic))]

pub mod argocd;
pub mod crossplane;
pub mod flags;
pub mod import;
pub mod kinds;
pub mod mirror;
pub mod probes;
pub mod provider;
