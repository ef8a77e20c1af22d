//! Decides when each object is reconciled: watches feed a small index and a queue, and the queue starts passes.

mod config_versions;
mod dependencies;
mod echoes;
mod engine;
pub mod index;
mod intake;
pub mod lease;
pub mod metrics;
mod queue;
pub mod resume;
pub mod selector;
pub mod usages;
mod watch;

pub use config_versions::SpecVersion;
pub use engine::{Controller, Engine, ProviderApi, Settings};
pub use queue::{Next, Priority};
