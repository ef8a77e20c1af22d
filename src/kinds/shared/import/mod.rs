//! What `import` asks of a kind: how it is listed, and what its manifest declares.
//!
//! A manifest declares nothing that the provider would take for a credential, since it would then send it, and
//! Argo CD would replace the hidden ones.

pub mod names;
pub mod object;

use std::collections::BTreeMap;

use argocd_client::{
    Method, Server, Session,
    mirror::{self, Shape},
};
use bytes::Bytes;
use crossplane_runtime::api::{Result, merge};
use futures::{FutureExt, future::BoxFuture};
use prost::Message;
use serde_json::{Value, json};

pub type Sink<'a> = &'a mut (dyn FnMut(Bytes) + Send);
pub type Listing<'a> = BoxFuture<'a, Result<(), argocd_client::Error>>;
type List = for<'a> fn(&'a Session, &'a [String], Sink<'a>) -> Listing<'a>;
type Describe = fn(Bytes, &Server) -> Result<Found>;

pub struct Importer {
    /// Its name in Argo CD's policy.
    pub resource: &'static str,
    pub membership: Membership,
    pub has_labels: bool,
    /// The first release that has the kind, where older ones do not refuse its calls.
    pub since: (u32, u32),
    /// What no list of this kind shows.
    pub caveat: Option<&'static str>,
    /// Gives the sink every object. It may leave out those that are not in the projects, if there are any.
    pub list: List,
    pub describe: Describe,
}

/// How a kind stands to projects.
#[derive(PartialEq)]
pub enum Membership {
    IsOne,
    Always,
    Optional,
    Never,
}

impl Importer {
    /// An importer of objects that have no labels and are in no project.
    pub const fn new(resource: &'static str, list: List, describe: Describe) -> Self {
        Self { resource, membership: Membership::Never, has_labels: false, since: (0, 0), caveat: None, list, describe }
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

/// What a kind makes of one of Argo CD's objects.
#[derive(Default)]
pub struct Found {
    pub name: String,
    /// Equal for two entries that are one object to the provider.
    pub identity: Vec<String>,
    pub external_name: String,
    pub for_provider: Value,
    /// Empty if it is in none.
    pub project: String,
    pub labels: BTreeMap<String, String>,
    /// What the reader of the manifest should know.
    pub notes: Vec<&'static str>,
    /// Whether managing it could change Argo CD.
    pub only_observes: bool,
    /// Why it gets no manifest.
    pub skip: Option<&'static str>,
}

impl Found {
    /// An object whose identity is no Kubernetes name. `hint` is what people know it by.
    pub fn identified_by(identity: &[&str], hint: &str, external_name: &str, for_provider: Value) -> Self {
        Self {
            name: names::derive(names::gist(hint), identity),
            identity: identity.iter().map(ToString::to_string).collect(),
            external_name: external_name.to_owned(),
            for_provider,
            ..Self::default()
        }
    }
}

/// Gives the sink each item that a method lists.
pub fn each<'a, Q: Message + Default + 'a, L: 'a>(
    session: &'a Session,
    method: Method<Q, L>,
    sink: Sink<'a>,
) -> Listing<'a> {
    Box::pin(async move { session.client.list_each(method, &Q::default(), sink).await })
}

/// Gives the sink a list that is short enough to be read whole.
pub fn pour<'a, T: 'a, M: Message + 'a>(
    list: impl Future<Output = Result<Vec<T>, argocd_client::Error>> + Send + 'a,
    message: fn(T) -> M,
    sink: Sink<'a>,
) -> Listing<'a> {
    list.map(move |items| items.map(|items| items.into_iter().for_each(|it| sink(message(it).encode_to_vec().into()))))
        .boxed()
}

pub fn shown(shape: &'static str, object: &impl prost::Message) -> Result<Value> {
    Ok(mirror::to_json(&Shape::named(shape).decode(&object.encode_to_vec())?))
}

/// Only the values at these paths. Naming what to keep means that no credential which a server shows gets out.
pub fn pick(object: &Value, paths: &[&str]) -> Value {
    let mut picked = json!({});
    for path in paths {
        if let Some(value) = object.pointer(&format!("/{path}")).filter(|value| **value != json!({})) {
            merge(&mut picked, path.rsplit('/').fold(value.clone(), |inner, key| json!({key: inner})));
        }
    }
    picked
}

/// What an importer makes of an object that Argo CD shows as this JSON.
#[cfg(test)]
pub fn describe(importer: &Importer, shape: &'static str, object: Value) -> Found {
    let item = Shape::named(shape).from_json(&object).unwrap().encode_to_vec();
    (importer.describe)(item.into(), &Server { version: "v3.5.1".into(), namespace: "argocd".into() }).unwrap()
}
