//! The one reconciler that serves every managed kind in both scopes. A provider implements [`Kind`].

mod adoption;
mod changelog;
mod connection_secret;
mod decide;
mod deletion;
mod identity;
mod kind;
mod listings;
#[doc(hidden)]
mod memory;
mod oversize;
mod ownership;
mod pass;
mod readiness;
mod reconciler;
mod references;
mod resource_context;
mod status;
mod sync;

#[doc(hidden)]
pub use self::memory::Memory;
pub use self::{
    kind::{Assessment, Context, Deletion, Intent, Kind, Observation},
    reconciler::Reconciler,
    resource_context::ResourceContext,
};
