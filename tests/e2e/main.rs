//! End-to-end tests: the built provider between a real Kubernetes API server and Argo CD.
//!
//! They form one binary so that they share one control plane. `support` explains how to write one.

mod alerts;
mod application_sets;
mod client;
mod cluster_credentials;
mod core_kinds;
mod examples;
mod field_names;
mod least_policy;
mod old_servers;
mod repositories;
mod secrecy;
pub mod support;
mod testbed_itself;
mod tokens;
