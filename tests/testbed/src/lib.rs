//! Real servers, a simulator and a fault proxy for the provider's tests.
//!
//! Everything listens on loopback only, may be used from any runtime, and ends with this process.

pub mod argocd;
pub mod container;
pub mod crossplane;
pub mod examples;
pub mod fixtures;
pub mod health;
pub mod keys;
pub mod kubernetes;
pub mod metrics;
pub mod net;
pub mod noise;
pub mod process;
pub mod provider;
pub mod proxy;
pub mod repositories;
pub mod reverse_proxy;
pub mod runtime;
pub mod simulator;
pub mod tools;
mod wait;
pub mod wire;

use std::io::{self, Write};

pub use argocd::ArgoCd;
pub use fixtures::Kind;
pub use kubernetes::ControlPlane;
pub use provider::Provider;
pub use wait::{PATIENCE, becomes, eventually, within};

/// The URL under which Argo CD knows the cluster that it runs in.
pub const IN_CLUSTER: &str = "https://kubernetes.default.svc";

/// Tells the person at the terminal, past the test harness's capture of `eprintln!`.
pub fn announce(message: &str) {
    let _ = io::stderr().write_all(format!("testbed: {message}\n").as_bytes());
}

/// A password or token that a search of logs will not match by chance.
pub fn random_secret() -> String {
    (0..24).map(|_| fastrand::alphanumeric()).collect()
}
