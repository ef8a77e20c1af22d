//! Crossplane's managed-resource contract, for a provider in Rust. You say how to reach a system and how to observe,
//! create, update and delete one kind of object in it. The crate does the rest, in both scopes.
//!
//! This is a whole provider, which `cargo run --example files` runs:
//!
//! ```no_run
#![doc = include_str!("../examples/files.rs")]
//! ```
//!
//! Each module uses only those above it:
//!
//! | Module | Holds |
//! |---|---|
//! | [`api`] | Crossplane's types: conditions, policies, references and CRDs. It does no I/O. |
//! | [`controller`] | The watches, the index and the queue that decide when an object is reconciled. |
//! | [`config`] | ProviderConfigs: their connections, health, users and Secrets. |
//! | [`managed`] | One reconcile of one managed resource, which the code calls a pass. |
//! | [`plan`] | What those passes would do if some manifests were applied or deleted. |

#![deny(missing_docs)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic))]

pub mod api;
pub mod config;
pub mod controller;
pub mod managed;
pub mod plan;
