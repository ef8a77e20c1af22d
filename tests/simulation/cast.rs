//! The resources of a run: one for each kind, at one of two places and at some revision.

use serde_json::{Value, json};
pub use testbed::Kind;
use testbed::{
    keys::{gpg_key, host_parameters},
    kubernetes::merge,
};

use crate::kubernetes::Path;

/// The name of our Project, Application and ApplicationSet in Argo CD.
pub const OURS: &str = "ours";
/// The name of someone else's Application, ApplicationSet and tokens.
pub const THEIRS: &str = "theirs";
/// Projects that exist from the start. Each has the role `r`.
pub const PROJECTS: [&str; 2] = ["home", "other"];
pub const SERVERS: [&str; 2] = ["https://first.test", "https://second.test"];
pub const THEIR_SERVER: &str = "https://first.test/theirs";
pub const REPOSITORIES: [(&str, &str); 2] = [("https://git.test/first", ""), ("https://git.test/second", "home")];
pub const THEIR_REPOSITORY: (&str, &str) = (REPOSITORIES[0].0, "other");
pub const TEMPLATES: [&str; 2] = ["https://templates.test/first", "https://templates.test/team/second"];
/// For reading and for writing. The first is broader than our second; a write template cannot be.
pub const THEIR_TEMPLATES: [&str; 2] = ["https://templates.test/team/", "https://templates.test/first/theirs"];
/// The first has TLS certificates, and the second an SSH key.
pub const HOSTS: [&str; 2] = ["git.test", "[git.test]:2222"];
pub const THEIR_HOSTS: [&str; 2] = ["git.test.theirs", "[git.test]:2223"];
pub const GPG_SEEDS: [u32; 2] = [1, 2];
pub const THEIR_GPG_SEED: u32 = 3;
/// The namespaces of our Project's destinations, by revision. None allows kube-system.
const DESTINATIONS: [&[&str]; 3] = [&["*", "!kube-system"], &["team-a"], &["team-b", "*-shared"]];
/// The account that our AccountToken is for.
pub const ACCOUNT: &str = "robot";
pub const TOKEN_IDS: [&str; 2] = ["first", "second"];
pub const NAMESPACE: &str = "team";
pub const TOKEN_MINUTES: u32 = 20;

pub const KINDS: [Kind; 12] = Kind::ALL;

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
        Path::new(
            &format!("{}.{scope}argocd.crossplane.io", self.kind.group()),
            &self.kind.plural(),
            namespace,
            if self.intrudes { THEIRS } else { self.name },
        )
    }

    pub fn connection_secret(&self) -> Path {
        secret(self.name)
    }

    pub fn manifest(&self, Version { place, revision }: Version) -> Value {
        let credential = json!({"namespace": NAMESPACE, "name": "credential", "key": "value"});
        let mark = revision.to_string();
        let app = |project| {
            json!({
                "project": project, "source": {"repoURL": "https://git.test/apps", "path": "app"},
                "destination": {"name": "in-cluster", "namespace": "default"}, "info": [{"name": "revision", "value": mark}],
            })
        };
        let ours_or = |ours: [&'static str; 2], theirs| if self.intrudes { theirs } else { ours[place] };
        let (repo, project) = if self.intrudes { THEIR_REPOSITORY } else { REPOSITORIES[place] };
        let token = |mut holder: Value| {
            let lifetime = format!("{}m", TOKEN_MINUTES + revision);
            merge(&mut holder, json!({"id": ours_or(TOKEN_IDS, THEIRS), "expiresIn": lifetime, "renewBefore": "1m"}));
            holder
        };
        let parameters = match self.kind {
            Kind::Application => app(ours_or(PROJECTS, "other")),
            Kind::ApplicationSet => json!({
                "generators": [{"list": {"elementsYaml": "[]"}}], "template": {"metadata": {"name": "x"}, "spec": app(ours_or(["home"; 2], "other"))},
            }),
            Kind::Cluster => json!({
                "server": ours_or(SERVERS, THEIR_SERVER), "name": "shared", "labels": {"revision": mark}, "config": {"bearerTokenSecretRef": credential},
            }),
            Kind::Project => json!({"description": mark, "sourceRepos": ["*"], "destinations": destinations(revision)}),
            Kind::RepositoryCertificate => host_parameters(ours_or(HOSTS, THEIR_HOSTS[place]), revision),
            Kind::GpgKey => {
                json!({"keyData": gpg_key(if self.intrudes { THEIR_GPG_SEED } else { GPG_SEEDS[place] }, &mark)})
            }
            Kind::RepositoryCredentials | Kind::WriteRepositoryCredentials => {
                let url = ours_or(TEMPLATES, THEIR_TEMPLATES[usize::from(self.kind.is_write())]);
                json!({"url": url, "username": mark, "passwordRef": credential})
            }
            Kind::Repository | Kind::WriteRepository => {
                json!({"repo": repo, "project": project, "name": mark, "username": "u", "passwordRef": credential})
            }
            Kind::Token => token(json!({"project": "home", "role": "r"})),
            Kind::AccountToken => token(json!({"account": ACCOUNT})),
        };
        let mut manifest =
            json!({"spec": {"forProvider": parameters, "providerConfigRef": {"name": self.config.name}}});
        // A namesake in another project is refused by default.
        if self.intrudes && !matches!(self.kind, Kind::Application | Kind::ApplicationSet) {
            manifest["spec"]["forProvider"]["adoption"] = "Never".into();
        }
        match self.kind {
            Kind::Token | Kind::AccountToken => {
                manifest["spec"]["writeConnectionSecretToRef"] = json!({"namespace": NAMESPACE, "name": self.name})
            }
            Kind::Application | Kind::ApplicationSet if self.intrudes => {}
            Kind::Application | Kind::ApplicationSet | Kind::Project => {
                manifest["metadata"] =
                    json!({"annotations": {"crossplane.io/external-name": ours_or([OURS; 2], "home")}})
            }
            _ => {}
        }
        manifest
    }
}

pub fn secret(name: &str) -> Path {
    Path::new("", "secrets", NAMESPACE, name)
}

pub fn destinations(revision: u32) -> Value {
    let namespaces = DESTINATIONS[revision as usize % DESTINATIONS.len()];
    namespaces.iter().map(|namespace| json!({"server": "*", "namespace": namespace})).collect()
}
