//! The one reconciler that serves every managed kind in both scopes. A provider implements [`Kind`].

mod adoption;
mod bookkeeping;
mod changelog;
mod connection_secret;
mod decide;
mod deletion;
mod extras;
mod fields;
mod forecast;
mod from_snapshot;
mod identity;
mod kind;
mod links;
mod listings;
#[doc(hidden)]
mod memory;
mod moves;
mod order;
mod oversize;
mod ownership;
mod pass;
mod preview;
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
    fields::FieldChange,
    forecast::Forecast,
    kind::{Assessment, Context, Deletion, Intent, Kind, Observation},
    order::Hold,
    preview::{Action, NO_WRITES, Outcome, Preview},
    reconciler::Reconciler,
    resource_context::ResourceContext,
};
