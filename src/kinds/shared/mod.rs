//! What several kinds use. Nothing here knows any one kind's hooks.

pub mod declaration;
pub mod duration;
pub mod echo;
pub mod expiry;
pub mod hidden;
pub mod holders;
pub mod ignore;
pub mod import;
pub mod repository_access;
pub mod repository_mistakes;
pub mod schema;
pub mod spelling;
pub mod targets;
pub mod translate;
pub mod warnings;
pub mod whole_spec;
pub mod workloads;
pub mod yaml;

use crossplane_runtime::managed::{self, Kind};

use self::import::Importer;
use crate::connection::{ChangeSource, Connections};

pub type Context<'a> = managed::Context<'a, Connections>;

/// What a kind may have beyond its hooks.
pub trait ArgoCdKind: Kind<Connections> {
    /// How to see all its objects at once, if a server may hold hundreds. Its assessments then need a digest.
    const CHANGES: Option<&'static ChangeSource> = None;
    /// How `import` finds and describes its objects, if they can be listed.
    const IMPORT: Option<&'static Importer> = None;
}

/// The two types of a kind: cluster-scoped in `<prefix>.argocd.crossplane.io`, and namespaced in its `.m.` twin.
macro_rules! types {
    ($prefix:literal, $kind:literal, $plural:literal) => {
        crossplane_runtime::managed_types!($prefix, "argocd.crossplane.io", $kind, $plural)
    };
}

pub(crate) use types;
