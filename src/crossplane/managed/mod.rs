//! The one reconciler that serves every managed kind in both scopes.

mod changelog;
mod connection_secret;
mod decide;
mod deletion;
mod identity;
mod listings;
mod memory;
mod pass;
mod policies;
mod reconciler;
mod record;
pub mod references;
mod resource;
mod status;
mod subject;
mod sync;

pub use memory::Memory;
pub use reconciler::Reconciler;
pub use record::Record;
pub use references::Reference;
pub use resource::{ConfigRef, Managed, annotations};
pub use subject::Subject;
