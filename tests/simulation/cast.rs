//! The resources of a run: one for each kind, at one of two places and at some revision.

use serde_json::{Value, json};

use crate::kubernetes::Path;

/// The name of our Project, Application and ApplicationSet in Argo CD.
pub const OURS: &str = "ours";
/// Projects that exist from the start. Each has the role `r`.
pub const PROJECTS: [&str; 2] = ["home", "other"];
pub const SERVERS: [&str; 2] = ["https://first.test", "https://second.test"];
pub const REPOSITORIES: [(&str, &str); 2] = [("https://git.test/first", ""), ("https://git.test/second", "home")];
pub const TOKEN_IDS: [&str; 2] = ["first", "second"];
pub const NAMESPACE: &str = "team";
pub const TOKEN_MINUTES: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Application,
    ApplicationSet,
    Cluster,
    Project,
    Repository,
    Token,
}

pub const KINDS: [Kind; 6] =
    [Kind::Application, Kind::ApplicationSet, Kind::Cluster, Kind::Project, Kind::Repository, Kind::Token];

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

impl Kind {
    pub fn can_move(self) -> bool {
        !matches!(self, Self::Project | Self::ApplicationSet)
    }

    pub fn has_credential(self) -> bool {
        matches!(self, Self::Cluster | Self::Repository)
    }
}

impl Actor {
    pub fn path(&self) -> Path {
        let (prefix, plural) = match self.kind {
            Kind::Application => ("applications", "applications"),
            Kind::ApplicationSet => ("applicationsets", "applicationsets"),
            Kind::Cluster => ("cluster", "clusters"),
            Kind::Project => ("projects", "projects"),
            Kind::Repository => ("repositories", "repositories"),
            Kind::Token => ("projects", "tokens"),
        };
        let (scope, namespace) = if self.namespaced { ("m.", NAMESPACE) } else { ("", "") };
        Path::new(&format!("{prefix}.{scope}argocd.crossplane.io"), plural, namespace, self.name)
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
        let parameters = match self.kind {
            Kind::Application => app(PROJECTS[place]),
            Kind::ApplicationSet => json!({
                "generators": [{"list": {"elementsYaml": "[]"}}], "template": {"metadata": {"name": "x"}, "spec": app("home")},
            }),
            Kind::Cluster => json!({
                "server": SERVERS[place], "name": "shared", "labels": {"revision": mark}, "config": {"bearerTokenSecretRef": credential},
            }),
            Kind::Project => json!({"description": mark}),
            Kind::Repository => {
                json!({"repo": repo, "project": project, "name": mark, "username": "u", "passwordRef": credential})
            }
            Kind::Token => json!({
                "project": "home", "role": "r", "id": TOKEN_IDS[place], "expiresIn": format!("{}m", TOKEN_MINUTES + revision),
                "renewBefore": "1m",
            }),
        };
        let mut manifest = json!({"spec": {"forProvider": parameters}});
        match self.kind {
            Kind::Token => {
                manifest["spec"]["writeConnectionSecretToRef"] = json!({"namespace": NAMESPACE, "name": self.name})
            }
            Kind::Cluster | Kind::Repository => {}
            _ => manifest["metadata"] = json!({"annotations": {"crossplane.io/external-name": OURS}}),
        }
        manifest
    }
}

pub fn secret(name: &str) -> Path {
    Path::new("", "secrets", NAMESPACE, name)
}
