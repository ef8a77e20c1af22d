//! The resources of a run: one for each kind, at one of two places and at some revision.

use serde_json::{Value, json};
pub use testbed::Kind;
use testbed::{
    fixtures::{Instance, THEIRS},
    kubernetes::merge,
};

use crate::{admin::Admin, destinations, kubernetes::Path};

/// The name of our objects in Argo CD, and of the role and the account that our tokens are for.
pub const OURS: &str = "ours";
/// The first of the two projects that exist from the start.
pub const HOME: &str = "home";
pub const NAMESPACE: &str = "team";
pub const TOKEN_MINUTES: u32 = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Version {
    /// Which of its two identities or projects the object has.
    pub place: usize,
    /// Stands for the content. Each kind keeps it in a field of its own.
    pub revision: u32,
}

/// A ProviderConfig, which exists in both scopes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Config {
    pub name: &'static str,
    pub address: &'static str,
    pub account: &'static str,
    /// Which of the two Argo CDs answers at the address.
    pub server: usize,
}

impl Config {
    pub const DEFAULT: Self = Self { name: "default", address: "argocd.test", account: "provider", server: 0 };
    /// Another account, and another name of the same server.
    pub const DEPUTY: Self = Self { name: "deputy", address: "alias.test", account: "deputy", server: 0 };
    pub const ABROAD: Self = Self { name: "abroad", address: "abroad.test", account: "provider", server: 1 };
    pub const ALL: [Self; 3] = [Self::DEFAULT, Self::DEPUTY, Self::ABROAD];

    pub fn path(self, namespaced: bool) -> Path {
        match namespaced {
            true => Path::new("m.argocd.crossplane.io", "clusterproviderconfigs", "", self.name),
            false => Path::new("argocd.crossplane.io", "providerconfigs", "", self.name),
        }
    }

    pub fn token_secret(self) -> String {
        format!("token-{}", self.name)
    }

    pub fn manifest(self) -> Value {
        let token = json!({"namespace": NAMESPACE, "name": self.token_secret(), "key": "value"});
        let mut spec = json!({"serverAddr": self.address, "credentials": {"source": "Secret", "secretRef": token}});
        if self == Self::DEPUTY {
            spec["sameServerAs"] = Self::DEFAULT.address.into();
        }
        json!({"spec": spec})
    }
}

#[derive(Clone, Debug)]
pub struct Actor {
    pub kind: Kind,
    pub namespaced: bool,
    /// Two actors of one kind on one server name the same Argo CD object.
    pub name: &'static str,
    pub config: Config,
    /// Names someone else's object in place of ours, and must be refused it.
    pub intrudes: bool,
}

impl Actor {
    pub const fn new(kind: Kind, name: &'static str) -> Self {
        Self { kind, namespaced: false, name, config: Config::DEFAULT, intrudes: false }
    }

    pub fn shares_object_with(&self, other: &Self) -> bool {
        (self.kind, self.config.server, self.intrudes) == (other.kind, other.config.server, other.intrudes)
    }

    pub fn path(&self) -> Path {
        let (scope, namespace) = if self.namespaced { ("m.", NAMESPACE) } else { ("", "") };
        let (traits, name) = (self.kind.traits(), if self.intrudes { THEIRS } else { self.name });
        Path::new(&format!("{}.{scope}argocd.crossplane.io", traits.group), traits.plural, namespace, name)
    }

    pub fn connection_secret(&self) -> Path {
        secret(self.name)
    }

    pub fn manifest(&self, admin: &Admin, version: Version) -> Value {
        let (kind, traits) = (self.kind, self.kind.traits());
        // A namesake in another project is refused by default, unless an external name asks for it.
        let is_namesake = self.intrudes && traits.refuses_namesakes;
        let mut it = match self.intrudes {
            true => Instance { revision: version.revision, ..admin.theirs(kind, version.place) },
            false => admin.ours(kind, version),
        };
        if is_namesake {
            it.place = format!("{HOME}-new");
        }
        let mut manifest = json!({"spec": {"providerConfigRef": {"name": self.config.name}}});
        if traits.is_named && !is_namesake {
            manifest["metadata"] = json!({"annotations": {"crossplane.io/external-name": it.name}});
        }
        let mut parameters = kind.parameters(&it);
        // Simulated time is free, so each kind waits for its default readiness.
        let adoption = (self.intrudes && !is_namesake).then_some("Never");
        merge(&mut parameters, json!({"readiness": null, "adoption": adoption}));
        if traits.is_token {
            parameters["renewBefore"] = "1m".into();
            manifest["spec"]["writeConnectionSecretToRef"] = json!({"namespace": NAMESPACE, "name": self.name});
        }
        if kind == Kind::Project {
            merge(&mut parameters, destinations::rights(version.revision));
        }
        manifest["spec"]["forProvider"] = parameters;
        manifest
    }
}

pub fn places(kind: Kind) -> &'static [&'static str] {
    kind.traits().offline_places.unwrap_or(kind.traits().places)
}

pub fn secret(name: &str) -> Path {
    Path::new("", "secrets", NAMESPACE, name)
}
