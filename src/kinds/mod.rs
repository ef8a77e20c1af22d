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
    managed::Reconciler,
};
use serde_json::Value;

use self::shared::{ArgoCdKind, import::Importer};
use crate::connection::{self, CATEGORY, Connections};

#[doc(hidden)]
pub use crate::released::config;

/// What others rely on comes first, which is the order that `import` prints them in.
pub const ALL: &[Registration] = &[
    register::<project::Project>(),
    register::<repository_certificate::RepositoryCertificate>(),
    register::<gpg_key::GpgKey>(),
    register::<repository_credentials::RepositoryCredentials>(),
    register::<repository_credentials::WriteRepositoryCredentials>(),
    register::<repository::Repository>(),
    register::<repository::WriteRepository>(),
    register::<cluster::Cluster>(),
    register::<application_set::ApplicationSet>(),
    register::<application::Application>(),
    register::<token::Token<token::Role>>(),
    register::<token::Token<token::Account>>(),
];

pub struct Registration {
    pub definition: &'static Definition,
    pub controller: fn(Arc<Connections>) -> Result<Arc<dyn Controller>>,
    rules: fn() -> Vec<Rule>,
    importer: Option<&'static Importer>,
}

const fn register<K: ArgoCdKind>() -> Registration {
    Registration {
        definition: K::DEFINITION,
        controller: |connections| {
            K::CHANGES.inspect(|source| connections.follow(K::DEFINITION.types, source));
            Ok(Arc::new(Reconciler::<_, K>::new(connections)?))
        },
        rules: K::rules,
        importer: K::IMPORT,
    }
}

/// The kinds that can be imported, each with its type in one scope.
pub(crate) fn importable(namespaced: bool) -> impl Iterator<Item = (&'static ApiType, &'static Importer)> {
    ALL.iter().filter_map(move |kind| Some((*kind.definition.types.get(usize::from(namespaced))?, kind.importer?)))
}

/// Every CRD of the provider.
pub fn crds() -> Result<Vec<Value>> {
    let of_kind =
        |kind: &Registration| kind.definition.types.map(|api| kind.definition.crd(api, CATEGORY, (kind.rules)()));
    connection::crds()?.into_iter().map(Ok).chain(ALL.iter().flat_map(of_kind)).collect()
}

/// Each CRD as YAML, with the name of its file in `package/crds`.
pub fn crd_files() -> Result<Vec<(String, String)>> {
    let file = |crd: Value| {
        let name = crd.pointer("/metadata/name").and_then(Value::as_str).unwrap_or_default();
        Ok((format!("{name}.yaml"), serde_saphyr::to_string(&crd).map_err(Failure::new)?))
    };
    crds()?.into_iter().map(file).collect()
}
