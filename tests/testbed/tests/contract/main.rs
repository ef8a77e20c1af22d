//! What the provider relies on Argo CD to do.
//!
//! The same tests run against the real server, where `ARGOCD_BIN` names one, and against the simulator.
//! Where the two differ, the real server is right.

mod access;
mod account_tokens;
mod application_sets;
mod applications;
mod clusters;
mod controller;
mod fixture;
mod paused_clock;
mod project_matching;
mod projects;
mod reported_status;
mod repositories;
mod templates;
mod tokens;
mod trust;
mod watches;
