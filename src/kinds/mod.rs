//! The kinds: each says how one Argo CD object is observed, created, updated and deleted.

mod application;
mod application_set;
mod certificate;
mod cluster;
pub mod config;
mod declaration;
mod echo;
mod gpg_key;
mod hidden;
mod ignore;
mod mistakes;
mod project;
mod repository;
mod repository_access;
mod schema;
mod template;
mod token;
mod translate;
mod whole_spec;

use std::sync::Arc;

use serde_json::Value;

use self::config::Connections;
pub(crate) use self::{
    declaration::fingerprint,
    repository::{inheritable_fields, may_inherit_insecure},
    translate::object_name,
};
use crate::crossplane::{
    Failure, Result, crd,
    kind::{self, Definition, Kind},
    managed::Reconciler,
    runtime::Controller,
};

pub const ALL: &[Registration] = &[
    register::<application::Application>(),
    register::<application_set::ApplicationSet>(),
    register::<cluster::Cluster>(),
    register::<project::Project>(),
    register::<repository::Repository>(),
    register::<token::Token<token::Role>>(),
    register::<token::Token<token::Account>>(),
    register::<gpg_key::GpgKey>(),
    register::<certificate::RepositoryCertificate>(),
    register::<template::RepositoryCredentials>(),
    register::<repository::WriteRepository>(),
    register::<template::WriteRepositoryCredentials>(),
];

/// The category that `kubectl get argocd` lists.
const CATEGORY: &str = "argocd";

type Context<'a> = kind::Context<'a, Connections>;

pub struct Registration {
    pub definition: &'static Definition,
    pub controller: fn(Arc<Connections>) -> Result<Arc<dyn Controller>>,
}

const fn register<K: Kind<Connections>>() -> Registration {
    Registration {
        definition: K::DEFINITION,
        controller: |connections| Ok(Arc::new(Reconciler::<_, K>::new(connections)?)),
    }
}

/// The two types of a kind: cluster-scoped in `<prefix>.argocd.crossplane.io`, and namespaced in its `.m.` twin.
macro_rules! types {
    ($prefix:literal, $kind:literal, $plural:literal) => {
        [
            $crate::kinds::api_type!(concat!($prefix, ".argocd.crossplane.io"), $kind, $plural, false),
            $crate::kinds::api_type!(concat!($prefix, ".m.argocd.crossplane.io"), $kind, $plural, true),
        ]
    };
}

macro_rules! api_type {
    ($group:expr, $kind:literal, $plural:literal, $namespaced:literal) => {
        &$crate::crossplane::object::ApiType {
            group: $group,
            version: "v1alpha1",
            kind: $kind,
            plural: $plural,
            namespaced: $namespaced,
        }
    };
}

use {api_type, types};

/// Every CRD of the provider.
pub fn crds() -> Result<Vec<Value>> {
    let managed =
        ALL.iter().flat_map(|kind| kind.definition.types.map(|api| crd::managed(kind.definition, api, CATEGORY)));
    config::crds().into_iter().map(Ok).chain(managed).map(|crd| mistakes::with_rules(crd?)).collect()
}

/// Each CRD as YAML, with the name of its file in `package/crds`.
pub fn crd_files() -> Result<Vec<(String, String)>> {
    let file = |crd: Value| {
        let name = crd.pointer("/metadata/name").and_then(Value::as_str).unwrap_or_default();
        Ok((format!("{name}.yaml"), serde_saphyr::to_string(&crd).map_err(Failure::new)?))
    };
    crds()?.into_iter().map(file).collect()
}
