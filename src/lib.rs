//! A Crossplane provider for Argo CD. `docs/architecture.md` is the map.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic))]

pub mod argocd;
pub mod mirror;
