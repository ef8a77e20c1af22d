//! The contexts that `argocd login` saves.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use crossplane_runtime::api::{Failure, Result};
use serde::Deserialize;

/// How one context reaches its server. The default stands for no context.
#[derive(Default)]
pub struct SavedLogin {
    pub server: SavedServer,
    pub token: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct SavedServer {
    pub server: String,
    pub insecure: bool,
    pub plain_text: bool,
    pub grpc_web: bool,
    pub grpc_web_root_path: String,
    pub certificate_authority_data: String,
    pub client_certificate_data: String,
    pub client_certificate_key_data: String,
    core: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct File {
    current_context: String,
    // The CLI writes null for an empty list.
    contexts: Option<Vec<Context>>,
    servers: Option<Vec<SavedServer>>,
    users: Option<Vec<User>>,
}

#[derive(Deserialize)]
struct Context {
    name: String,
    server: String,
    user: String,
}

#[derive(Deserialize)]
struct User {
    name: String,
    #[serde(default, rename = "auth-token")]
    token: String,
}

/// Where the `argocd` CLI keeps its file.
pub fn default_path() -> Option<PathBuf> {
    let folder = |variable| env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = folder("ARGOCD_CONFIG_DIR")
        .or_else(|| Some(folder("HOME")?.join(".argocd")).filter(|legacy| legacy.exists()))
        .or_else(|| Some(folder("XDG_CONFIG_HOME")?.join("argocd")))
        .or_else(|| Some(folder("HOME")?.join(".config/argocd")))?;
    Some(folder.join("config"))
}

impl SavedLogin {
    /// The context of this name, or else the current one.
    pub fn read(path: &Path, context: Option<&str>) -> Result<Self> {
        let text = fs::read_to_string(path).map_err(|error| Failure::new(format!("cannot read {path:?}: {error}")))?;
        Self::parse(&text, context).map_err(|problem| Failure::new(format!("{path:?} {problem}")))
    }

    fn parse(text: &str, context: Option<&str>) -> Result<Self, String> {
        // The parser's own error is dropped, because it quotes the file, tokens and all.
        let file: File = serde_saphyr::from_str(text).map_err(|_| "is not a file that `argocd login` wrote")?;
        let (name, contexts) = (context.unwrap_or(&file.current_context), file.contexts.unwrap_or_default());
        let Some(context) = contexts.iter().find(|it| it.name == name) else {
            let names = Vec::from_iter(contexts.iter().map(|it| &it.name));
            return Err(format!(
                "has no context {name:?}; run `argocd login`, or pass one of {names:?} in --argocd-context"
            ));
        };
        let server = file.servers.into_iter().flatten().find(|it| it.server == context.server);
        let server = server.ok_or_else(|| format!("has no server for the context {name:?}; run `argocd login`"))?;
        if server.core {
            return Err(format!("has the context {name:?} in core mode, which has no API server; set --server"));
        }
        let user = file.users.into_iter().flatten().find(|it| it.name == context.user);
        Ok(Self { server, token: user.map(|user| user.token).unwrap_or_default() })
    }
}

/// A certificate or key of a context, if it has one.
pub fn pem(data: &str) -> Result<Option<Vec<u8>>> {
    let damaged = |_| Failure::new("a certificate or key in the saved context is not base64; run `argocd login` again");
    Some(data).filter(|data| !data.is_empty()).map(|data| BASE64_STANDARD.decode(data).map_err(damaged)).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "\
contexts:
- {name: prod, server: argocd.test, user: prod}
- {name: local, server: 'localhost:8080', user: logged-out}
- {name: kubernetes, server: kubernetes, user: kubernetes}
current-context: prod
prompts-enabled: false
servers:
- {server: argocd.test, grpc-web: true, grpc-web-root-path: argo}
- {server: 'localhost:8080', plain-text: true, grpc-web-root-path: ''}
- {server: kubernetes, core: true}
users:
- {name: prod, auth-token: marked, refresh-token: other}
- {name: logged-out}
";

    #[test]
    fn the_current_context_is_used_unless_another_is_named() {
        for text in [FILE.to_owned(), format!("\u{feff}{}", FILE.replace('\n', "\r\n"))] {
            let SavedLogin { server, token } = SavedLogin::parse(&text, None).unwrap();
            assert_eq!((&*server.server, &*server.grpc_web_root_path, &*token), ("argocd.test", "argo", "marked"));
            let SavedLogin { server, token } = SavedLogin::parse(&text, Some("local")).unwrap();
            assert_eq!((&*server.server, server.plain_text, &*token), ("localhost:8080", true, ""));
        }
    }

    #[test]
    fn a_context_that_cannot_be_used_is_explained_without_its_token() {
        for (text, context, expected) in [
            (FILE, Some("test"), r#"pass one of ["prod", "local", "kubernetes"]"#),
            (FILE, Some("kubernetes"), "core mode"),
            ("contexts: null\ncurrent-context: ''\nservers: null\nusers: null\n", None, "run `argocd login`"),
            ("users: [auth-token: marked", None, "is not a file that"),
        ] {
            let problem = SavedLogin::parse(text, context).err().unwrap();
            assert!(problem.contains(expected) && !problem.contains("marked"), "{problem}");
        }
    }
}
