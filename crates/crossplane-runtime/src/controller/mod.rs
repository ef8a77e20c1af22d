//! Decides when each object is reconciled: watches feed a small index and a queue, and the queue starts passes.
//!
//! It calls a reconciler through [`Controller`], and knows none.

pub(crate) mod compact;
mod connect;
#[doc(hidden)]
mod deferred;
#[doc(hidden)]
mod dependencies;
mod engine;
mod events;
mod fleet_metrics;
#[doc(hidden)]
pub mod index;
#[doc(hidden)]
pub mod kubernetes;
pub mod lease;
mod metrics;
mod queue;
#[doc(hidden)]
pub mod secrets;
mod snapshot;

pub use self::{
    connect::connect,
    engine::{Controller, Engine, Settings},
    metrics::Metrics,
    queue::{Next, Priority},
};
pub(crate) use self::{
    engine::{Mark, SpecVersion},
    snapshot::{Room, Snapshot},
};
#[doc(hidden)]
pub use self::{
    engine::{resume, usages},
    events::Event,
    metrics::Timing,
};
#[doc(inline)]
pub use self::{
    kubernetes::Kubernetes,
    secrets::{SecretValue, Secrets},
};
