//! End-to-end tests: the built provider between a real Kubernetes API server and Argo CD.
//!
//! They form one binary so that they share one control plane. `support` explains how to write one.

mod account_tokens;
mod alerts;
mod app_readiness;
mod application_sets;
mod awkward_names;
mod certificates;
mod change_logs;
mod client;
mod cluster_credentials;
mod columns;
mod config_credentials;
mod config_transports;
mod config_usages;
mod connection_secrets;
mod core_kinds;
mod crashes;
mod edits_by_mistake;
mod examples;
mod field_names;
mod flags;
mod gpg_keys;
mod import;
mod leadership;
mod least_policy;
mod limits;
mod management_policies;
mod metrics;
mod mistakes;
mod old_servers;
mod reconcile_annotations;
mod references;
mod repositories;
mod secrecy;
mod sharing;
mod stored_record;
pub mod support;
mod sync_requests;
mod takeover;
mod teardown;
mod templates;
mod tenants;
mod testbed_itself;
mod tokens;
mod unwell_argocd;
mod write_repositories;
