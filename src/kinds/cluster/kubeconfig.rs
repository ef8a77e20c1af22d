//! Reads a kubeconfig as data: its commands are never run and its file paths never opened.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use crate::kinds::shared::hidden::token;

use crate::kinds::shared::yaml::passes_a_limit;

/// Far above any real file, and low enough that aliases cannot multiply a small one into a large one.
const MOST_ALIASES: usize = 100;
const MOST_NODES: usize = 50_000;
const MOST_TEXT: usize = 4 << 20;

/// What `kubectl config view` prints in place of a credential or a certificate.
const PLACEHOLDERS: [&str; 2] = ["REDACTED", "DATA+OMITTED"];

/// The current context of a kubeconfig, in Argo CD's terms.
#[derive(Debug, PartialEq)]
pub struct Access {
    pub server: String,
    /// A `ClusterConfig`, with null for what the kubeconfig leaves out.
    pub config: Value,
}

impl Access {
    /// Where a credential may be besides the fields that are meant for one: a command's environment, a proxy's URL.
    pub fn credentials(&self) -> impl Iterator<Item = &str> {
        let environment = self.config.pointer("/execProviderConfig/env").and_then(Value::as_object);
        let proxy = self.config.get("proxyUrl").and_then(Value::as_str);
        let proxy_password = proxy.and_then(|url| Some(url.rsplit_once('@')?.0.rsplit_once(':')?.1));
        environment.into_iter().flat_map(|variables| variables.values()).filter_map(Value::as_str).chain(proxy_password)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct File {
    current_context: Option<String>,
    contexts: Option<Vec<Entry>>,
    clusters: Option<Vec<Entry>>,
    users: Option<Vec<Entry>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    name: String,
    context: Option<Context>,
    cluster: Option<Cluster>,
    user: Option<User>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Context {
    cluster: String,
    user: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Cluster {
    server: String,
    certificate_authority: Option<String>,
    certificate_authority_data: Option<String>,
    insecure_skip_tls_verify: Option<bool>,
    tls_server_name: Option<String>,
    proxy_url: Option<String>,
    disable_compression: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct User {
    token: Option<String>,
    #[serde(rename = "tokenFile")]
    token_file: Option<String>,
    username: Option<String>,
    password: Option<String>,
    client_certificate: Option<String>,
    client_certificate_data: Option<String>,
    client_key: Option<String>,
    client_key_data: Option<String>,
    exec: Option<Exec>,
    auth_provider: Option<IgnoredAny>,
    r#as: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Exec {
    command: String,
    args: Option<Vec<String>>,
    env: Option<Vec<Variable>>,
    api_version: Option<String>,
    install_hint: Option<String>,
    provide_cluster_info: Option<bool>,
}

#[derive(Deserialize)]
struct Variable {
    name: String,
    value: String,
}

/// Whether a kubeconfig's user is needed. One that is not may be of any sort, or missing.
#[derive(Clone, Copy, PartialEq)]
pub enum Login {
    Used,
    Replaced,
}

/// The error completes "the kubeconfig ..." and never quotes a value.
pub fn parse(text: &str, login: Login) -> Result<Access, String> {
    let budget = serde_saphyr::budget! {
        max_aliases: MOST_ALIASES, max_nodes: MOST_NODES, max_total_scalar_bytes: MOST_TEXT,
        enforce_alias_anchor_ratio: false
    };
    let file: File =
        serde_saphyr::from_str_with_options(text, serde_saphyr::options! { budget: budget }).map_err(|error| {
            let line = error.location().map(|at| format!(" (line {})", at.line())).unwrap_or_default();
            match error {
                _ if passes_a_limit(&error) => {
                    format!(
                        "passes the limit of {MOST_ALIASES} aliases, {MOST_NODES} values or {} MiB expanded{line}",
                        MOST_TEXT >> 20
                    )
                }
                _ if !text.contains(':') => "is not a kubeconfig; if it is base64, decode it once more".to_owned(),
                _ => format!("is not a kubeconfig in YAML or JSON{line}; look for tabs and stray characters there"),
            }
        })?;

    let contexts = file.contexts.unwrap_or_default();
    let current = match (file.current_context.filter(|name| !name.is_empty()), &contexts[..]) {
        (Some(name), _) => name,
        (None, [only]) => only.name.clone(),
        (None, _) => return Err(format!("has {} contexts and no current-context; set it", contexts.len())),
    };
    let context = named(Some(contexts), "context", &current)?.context.unwrap_or_default();
    let cluster = named(file.clusters, "cluster", &context.cluster)?.cluster.unwrap_or_default();
    let user = context.user.filter(|name| !name.is_empty() && login == Login::Used);
    let user = user.map(|name| named(file.users, "user", &name)).transpose()?;
    let user = user.and_then(|entry| entry.user).unwrap_or_default();

    let is_set = |value: &Option<String>| value.as_ref().is_some_and(|value| !value.is_empty());
    for (file_field, path, inline_field, inline) in [
        (
            "certificate-authority",
            &cluster.certificate_authority,
            "certificate-authority-data",
            &cluster.certificate_authority_data,
        ),
        ("client-certificate", &user.client_certificate, "client-certificate-data", &user.client_certificate_data),
        ("client-key", &user.client_key, "client-key-data", &user.client_key_data),
        ("tokenFile", &user.token_file, "token", &user.token),
    ] {
        if is_set(path) && !is_set(inline) {
            return Err(format!(
                "points at a file in {file_field}, which is never opened; put its content in {inline_field}"
            ));
        }
    }
    let credentials = [
        ("token", &user.token),
        ("password", &user.password),
        ("certificate-authority-data", &cluster.certificate_authority_data),
        ("client-certificate-data", &user.client_certificate_data),
        ("client-key-data", &user.client_key_data),
    ];
    for (field, value) in credentials.iter().filter_map(|(field, value)| Some((field, value.as_deref()?))) {
        if PLACEHOLDERS.contains(&value) {
            return Err(format!("has {value} in place of its {field}; print it with kubectl config view --raw"));
        }
    }
    if user.auth_provider.is_some() || is_set(&user.r#as) {
        let field = if user.auth_provider.is_some() { "auth-provider" } else { "as" };
        return Err(format!(
            "uses the field `{field}`, which Argo CD has no equal of; use a token, a certificate or exec"
        ));
    }
    if cluster.server.trim().is_empty() {
        return Err(format!("gives cluster {:?} no server", context.cluster));
    }

    let unwrapped = |base64: Option<String>| base64.map(|text| text.split_whitespace().collect::<String>());
    let exec = user.exec.map(|exec| {
        let env: BTreeMap<_, _> =
            exec.env.into_iter().flatten().map(|Variable { name, value }| (name, value)).collect();
        json!({
            "command": exec.command, "args": exec.args, "env": env, "apiVersion": exec.api_version,
            "installHint": exec.install_hint, "provideClusterInfo": exec.provide_cluster_info,
        })
    });
    let token =
        user.token.as_deref().map(token).transpose().map_err(|problem| format!("has a token that {problem}"))?;
    // To kubectl an empty value is none, so it must not displace a credential from another Secret.
    let filled = |value: Option<String>| value.filter(|value| !value.is_empty());
    let config = json!({
        "bearerToken": filled(token), "username": filled(user.username), "password": filled(user.password),
        "execProviderConfig": exec, "proxyUrl": cluster.proxy_url, "disableCompression": cluster.disable_compression,
        "tlsClientConfig": {
            "insecure": cluster.insecure_skip_tls_verify.unwrap_or_default(), "serverName": cluster.tls_server_name,
            "caData": unwrapped(cluster.certificate_authority_data),
            "certData": unwrapped(user.client_certificate_data), "keyData": unwrapped(user.client_key_data),
        },
    });
    Ok(Access { server: cluster.server, config })
}

fn named(entries: Option<Vec<Entry>>, what: &str, name: &str) -> Result<Entry, String> {
    let mut matches = entries.into_iter().flatten().filter(|entry| entry.name == name);
    match (matches.next(), matches.next()) {
        (Some(entry), None) => Ok(entry),
        (None, _) => Err(format!("has no {what} named {name:?}")),
        _ => Err(format!("has more than one {what} named {name:?}; keep one")),
    }
}

#[cfg(test)]
mod tests {
    use testbed::noise::{damaged, for_all};

    use super::*;

    fn parse(text: &str) -> Result<Access, String> {
        super::parse(text, Login::Used)
    }

    const CLEAN: &str = "\
current-context: b
contexts:
- {name: a, context: {cluster: other, user: other}}
- {name: b, context: {cluster: c, user: u}}
clusters:
- name: c
  cluster:
    server: https://c:6443
    certificate-authority-data: Y2E=
users:
- name: u
  user:
    token: hunter2-token
";

    #[test]
    fn the_way_a_file_was_saved_makes_no_difference() {
        let clean = parse(CLEAN).unwrap();
        assert_eq!((&*clean.server, &clean.config["bearerToken"]), ("https://c:6443", &json!("hunter2-token")));
        let only_context = CLEAN
            .replace("current-context: b\n", "")
            .replace("- {name: a, context: {cluster: other, user: other}}\n", "");
        for variant in [
            CLEAN.replace('\n', "\r\n"),
            format!("---\n{CLEAN}\n\n"),
            CLEAN.replace("Y2E=", "|\n      Y2\n      E="),
            serde_json::to_string_pretty(&serde_saphyr::from_str::<Value>(CLEAN).unwrap()).unwrap().replace("  ", "\t"),
            only_context,
        ] {
            assert_eq!(parse(&variant).as_ref(), Ok(&clean), "{variant}");
        }
    }

    #[test]
    fn what_cannot_be_honoured_is_refused_by_name() {
        for (from, to, expected) in [
            ("token: hunter2-token", "tokenFile: /var/token", "a file in tokenFile"),
            ("-data: Y2E=", ": /etc/ca", "a file in certificate-authority"),
            ("token: hunter2-token", "auth-provider: {name: oidc}", "`auth-provider`"),
            ("hunter2-token", "REDACTED", "REDACTED in place of its token"),
            ("Y2E=", "DATA+OMITTED", "kubectl config view --raw"),
            ("hunter2-token", "Bearer hunter2-token", "save the bare token"),
            ("users:", "users:\n- {name: u, user: {token: old}}", "more than one user named \"u\""),
            ("token: hunter2-token", "as: someone", "`as`"),
            ("current-context: b", "", "2 contexts and no current-context"),
            ("user: u}", "user: x}", "no user named \"x\""),
            ("token: hunter2-token", "token: [hunter2-token", "not a kubeconfig"),
        ] {
            let error = parse(&CLEAN.replace(from, to)).unwrap_err();
            assert!(error.contains(expected) && !error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn a_user_that_the_manifest_replaces_may_be_of_any_sort() {
        for user in ["auth-provider: {name: gcp}", "tokenFile: /var/token", "exec: {command: kubelogin}", "token: a"] {
            let access = super::parse(&CLEAN.replace("token: hunter2-token", user), Login::Replaced).unwrap();
            assert_eq!([&access.config["bearerToken"], &access.config["execProviderConfig"]], [&Value::Null; 2]);
            assert_eq!(access.config["tlsClientConfig"]["caData"], "Y2E=");
        }
    }

    #[test]
    fn aliases_cannot_multiply_a_file() {
        let levels = (1..10).map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(9)));
        let error = parse(&format!("l0: &l0 x\n{}{CLEAN}", levels.collect::<String>())).unwrap_err();
        assert!(error.contains("passes the limit"), "{error}");
    }

    #[test]
    fn each_limit_holds_by_itself_and_a_file_within_all_is_read() {
        let aliases = |text: &str, count| format!("a: &a {text}\nb: [{}]\n{CLEAN}", "*a, ".repeat(count));
        let values = |count| format!("a: [{}]\n{CLEAN}", "1, ".repeat(count));
        let long = "x".repeat(100 << 10);
        let pairs = [
            (aliases("x", 100), aliases("x", 101)),
            (values(49_000), values(50_001)),
            (aliases(&long, 35), aliases(&long, 45)),
        ];
        for (number, (within, beyond)) in pairs.iter().enumerate() {
            assert_eq!(parse(within).err(), None, "{number}");
            assert!(parse(beyond).is_err_and(|error| error.contains("passes the limit")), "{number}");
        }
    }

    #[test]
    fn no_damage_to_a_file_panics_or_leaks_its_token() {
        let pieces = Vec::from_iter("\n\t :-[]{}&*!|>\"'#".split(""));
        for_all(1000, damaged(CLEAN, &pieces), |text| {
            assert!(!parse(&text).err().unwrap_or_default().contains("hunter2"), "{text}");
        });
    }
}
