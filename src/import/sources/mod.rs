//! The kinds that can be imported: how each is listed, and what its manifest declares.
//!
//! A manifest declares nothing that the provider would take for a credential, since it would then send it, and
//! Argo CD would replace the hidden ones.

mod connections;
mod objects;
mod server_wide;

use bytes::Bytes;
use futures::future::BoxFuture;
use kube::core::SelectorExt;

use super::{manifest::Found, options::Options};
use crate::{
    argocd::{self, Server, Session},
    crossplane::Result,
};

/// In the order of the output, where what others rely on comes first.
pub const ALL: &[Source] = &[
    objects::PROJECTS,
    server_wide::CERTIFICATES,
    server_wide::GPG_KEYS,
    server_wide::TEMPLATES,
    server_wide::WRITE_TEMPLATES,
    connections::REPOSITORIES,
    connections::WRITE_REPOSITORIES,
    connections::CLUSTERS,
    objects::SETS,
    objects::APPLICATIONS,
];

type Sink<'a> = &'a mut (dyn FnMut(Bytes) + Send);
type Listing<'a> = BoxFuture<'a, Result<(), argocd::Error>>;

pub struct Source {
    pub kind: &'static str,
    /// Its name in Argo CD's policy.
    pub resource: &'static str,
    membership: Membership,
    has_labels: bool,
    /// The first release that has the kind, where older ones do not refuse its calls.
    pub since: (u32, u32),
    /// What no list of this kind shows.
    pub caveat: Option<&'static str>,
    /// Gives the sink every object. It may leave out those that are not in the projects, if there are any.
    pub list: for<'a> fn(&'a Session, &'a [String], Sink<'a>) -> Listing<'a>,
    pub describe: fn(Bytes, &Server) -> Result<Found>,
}

/// How a kind stands to projects.
#[derive(PartialEq)]
enum Membership {
    IsOne,
    Always,
    Optional,
    Never,
}

impl Source {
    /// Whether any object of this kind could pass the filters.
    pub fn can_match(&self, options: &Options) -> bool {
        (options.kinds.is_empty() || options.kinds.iter().any(|wanted| wanted.kind == self.kind))
            && (options.projects.is_empty() || self.membership != Membership::Never)
            && (self.has_labels || options.selector.as_ref().is_none_or(|it| it.matches(&Default::default())))
    }

    /// What the policy must let an account read for it to see every object in `projects`, or every one at all.
    pub fn patterns(&self, projects: &[String]) -> Vec<String> {
        match (&self.membership, projects) {
            (Membership::Always, []) => vec!["*/*".to_owned()],
            (_, []) => vec!["*".to_owned()],
            (Membership::IsOne, _) => projects.to_vec(),
            _ => projects.iter().map(|project| format!("{project}/*")).collect(),
        }
    }
}

/// The kind with this name, singular or plural, in any case.
pub fn named(name: &str) -> Result<&'static Source, String> {
    let singular = |name: &str| name.trim().to_lowercase().replace("ies", "y").trim_end_matches('s').to_owned();
    ALL.iter().find(|source| singular(source.kind) == singular(name)).ok_or_else(|| {
        format!("only these can be imported: {}", Vec::from_iter(ALL.iter().map(|source| source.kind)).join(", "))
    })
}
