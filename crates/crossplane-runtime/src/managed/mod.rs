//! The one reconciler that serves every managed kind in both scopes. A provider implements [`Kind`].

mod adoption;
mod changelog;
mod connection_secret;
mod decide;
mod deletion;
mod extras;
mod identity;
mod kind;
mod links;
mod listings;
#[doc(hidden)]
mod memory;
mod moves;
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
    extras::Extras,
    kind::{Assessment, Context, Deletion, Intent, Kind, Observation},
    reconciler::Reconciler,
    resource_context::ResourceContext,
};
