//! The one reconciler that serves every managed kind in both scopes.

mod adoption;
mod changelog;
mod connection_secret;
mod decide;
mod deletion;
mod identity;
mod listings;
mod memory;
mod ownership;
mod pass;
mod policies;
mod readiness;
mod reconciler;
mod record;
pub mod references;
mod resource;
mod status;
mod subject;
mod sync;

pub(super) use adoption::schema as adoption_schema;
pub use memory::Memory;
pub use reconciler::Reconciler;
pub use record::{Creating, Grounds, Record};
pub use references::Reference;
pub use resource::{ConfigRef, Managed, annotations};
pub use subject::Subject;
