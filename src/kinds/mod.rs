//! The kinds. Each folder holds all of one: its hooks, its mistakes, its bulk check and its import.

pub(crate) mod application;
mod application_set;
mod cluster;
mod gpg_key;
mod project;
mod repository;
mod repository_certificate;
mod repository_credentials;
pub(crate) mod shared;
mod token;

use std::sync::Arc;

use crossplane_runtime::{
    api::{ApiType, Definition, Failure, Result, validation::Rule},
    controller::Controller,
    managed::{Preview, Reconciler},
};
use serde_json::Value;

use self::shared::{ArgoCdKind, import::Importer};
use crate::connection::{self, CATEGORY, Connections};

#[doc(hidden)]
pub use crate::released::config;

/// Lists the kinds, once for what is public of each and once for what is not.
macro_rules! kinds {
    ($($kind:ty,)+) => {
        pub const ALL: &[Registration] = &[$(register::<$kind>()),+];
        const PARTS: &[Parts] = &[$(parts::<$kind>()),+];
    };
}

// What others rely on comes first, which is the order that `import` prints them in.
kinds! {
    project::Project,
    repository_certificate::RepositoryCertificate,
    gpg_key::GpgKey,
    repository_credentials::RepositoryCredentials,
    repository_credentials::WriteRepositoryCredentials,
    repository::Repository,
    repository::WriteRepository,
    cluster::Cluster,
    application_set::ApplicationSet,
    application::Application,
    token::Token<token::Role>,
    token::Token<token::Account>,
}

struct Parts {
    definition: &'static Definition,
    rules: fn() -> Vec<Rule>,
    importer: Option<&'static Importer>,
    preview: fn(Arc<Connections>) -> Result<Arc<dyn Preview>>,
}

const fn parts<K: ArgoCdKind>() -> Parts {
    Parts {
        definition: K::DEFINITION,
        rules: K::rules,
        importer: K::IMPORT,
        preview: |connections| Ok(Arc::new(Reconciler::<_, K>::new(connections)?)),
    }
}

pub struct Registration {
    pub definition: &'static Definition,
    pub controller: fn(Arc<Connections>) -> Result<Arc<dyn Controller>>,
}

const fn register<K: ArgoCdKind>() -> Registration {
    Registration {
        definition: K::DEFINITION,
        controller: |connections| {
            K::CHANGES.inspect(|source| connections.follow(K::DEFINITION.types, source));
            Ok(Arc::new(Reconciler::<_, K>::new(connections)?))
        },
    }
}

/// The kinds that can be imported, each with its type in one scope.
pub(crate) fn importable(namespaced: bool) -> impl Iterator<Item = (&'static ApiType, &'static Importer)> {
    PARTS.iter().filter_map(move |kind| Some((*kind.definition.types.get(usize::from(namespaced))?, kind.importer?)))
}

/// The kinds' reconcilers for a plan, which follow no server for changes.
pub(crate) fn previews(connections: &Arc<Connections>) -> Result<Vec<Arc<dyn Preview>>> {
    PARTS.iter().map(|kind| (kind.preview)(connections.clone())).collect()
}

/// Every CRD of the provider.
pub fn crds() -> Result<Vec<Value>> {
    let of_kind =
        |&Parts { definition: kind, rules, .. }: &Parts| kind.types.map(|api| kind.crd(api, CATEGORY, rules()));
    connection::crds()?.into_iter().map(Ok).chain(PARTS.iter().flat_map(of_kind)).collect()
}

/// Each CRD as YAML, with the name of its file in `package/crds`.
pub fn crd_files() -> Result<Vec<(String, String)>> {
    let file = |crd: Value| {
        let name = crd.pointer("/metadata/name").and_then(Value::as_str).unwrap_or_default();
        Ok((format!("{name}.yaml"), serde_saphyr::to_string(&crd).map_err(Failure::new)?))
    };
    crds()?.into_iter().map(file).collect()
}
