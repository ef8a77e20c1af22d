//! End-to-end tests: the built provider between a real Kubernetes API server and Argo CD.
//!
//! They form one binary so that they share one control plane. `support` explains how to write one.

mod alerts;
mod client;
mod core_kinds;
mod examples;
mod least_policy;
pub mod support;
mod testbed_itself;
