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
/// Projects that exist from the start. Each has the role `r`.
pub const PROJECTS: [&str; 2] = ["home", "other"];
pub const SERVERS: [&str; 2] = ["https://first.test", "https://second.test"];
pub const REPOSITORIES: [(&str, &str); 2] = [("https://git.test/first", ""), ("https://git.test/second", "home")];
pub const TEMPLATES: [&str; 2] = ["https://templates.test/first", "https://templates.test/team/second"];
/// The first has TLS certificates, and the second an SSH key.
pub const HOSTS: [&str; 2] = ["git.test", "[git.test]:2222"];
pub const GPG_SEEDS: [u32; 2] = [1, 2];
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

#[derive(Clone, Debug)]
pub struct Actor {
    pub kind: Kind,
    pub namespaced: bool,
    /// Two actors of one kind name the same Argo CD object.
    pub name: &'static str,
}

impl Actor {
    pub fn path(&self) -> Path {
        let (scope, namespace) = if self.namespaced { ("m.", NAMESPACE) } else { ("", "") };
        Path::new(
            &format!("{}.{scope}argocd.crossplane.io", self.kind.group()),
            &self.kind.plural(),
            namespace,
            self.name,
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
        let (repo, project) = REPOSITORIES[place];
        let token = |mut holder: Value| {
            let lifetime = format!("{}m", TOKEN_MINUTES + revision);
            merge(&mut holder, json!({"id": TOKEN_IDS[place], "expiresIn": lifetime, "renewBefore": "1m"}));
            holder
        };
        let parameters = match self.kind {
            Kind::Application => app(PROJECTS[place]),
            Kind::ApplicationSet => json!({
                "generators": [{"list": {"elementsYaml": "[]"}}], "template": {"metadata": {"name": "x"}, "spec": app("home")},
            }),
            Kind::Cluster => json!({
                "server": SERVERS[place], "name": "shared", "labels": {"revision": mark}, "config": {"bearerTokenSecretRef": credential},
            }),
            Kind::Project => json!({"description": mark}),
            Kind::RepositoryCertificate => host_parameters(HOSTS[place], revision),
            Kind::GpgKey => json!({"keyData": gpg_key(GPG_SEEDS[place], &mark)}),
            Kind::RepositoryCredentials | Kind::WriteRepositoryCredentials => {
                json!({"url": TEMPLATES[place], "username": mark, "passwordRef": credential})
            }
            Kind::Repository | Kind::WriteRepository => {
                json!({"repo": repo, "project": project, "name": mark, "username": "u", "passwordRef": credential})
            }
            Kind::Token => token(json!({"project": "home", "role": "r"})),
            Kind::AccountToken => token(json!({"account": ACCOUNT})),
        };
        let mut manifest = json!({"spec": {"forProvider": parameters}});
        match self.kind {
            Kind::Token | Kind::AccountToken => {
                manifest["spec"]["writeConnectionSecretToRef"] = json!({"namespace": NAMESPACE, "name": self.name})
            }
            Kind::Application | Kind::ApplicationSet | Kind::Project => {
                manifest["metadata"] = json!({"annotations": {"crossplane.io/external-name": OURS}})
            }
            _ => {}
        }
        manifest
    }
}

pub fn secret(name: &str) -> Path {
    Path::new("", "secrets", NAMESPACE, name)
}
