//! The command line. What says how to reach the server is spelt as in the `argocd` CLI.

use std::{ffi::OsString, fs, path::PathBuf, time::Duration};

use argocd_client::{Address, ClientCertificate, Credentials, Endpoint, Headers};
use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, builder::BoolishValueParser, error::ErrorKind};
use crossplane_runtime::api::{Failure, Result, clock::parse_interval, selector};
use kube::core::Selector;

use super::saved_login::{self, SavedLogin};
use crate::kinds::{importable, shared::import::names};

const NAME: &str = "provider-argocd import";

/// Prints manifests for what an Argo CD holds. It only reads.
#[derive(Parser)]
#[command(name = NAME, bin_name = NAME, args_override_self = true)]
#[command(after_help = "Connection flags are also read from ARGOCD_OPTS. The exit code is 0 for a whole import, 3 if \
                        objects may be missing from it, and 1 or 2 if nothing was printed.")]
pub struct Options {
    /// Let the resources update and delete their objects, and not only observe them
    #[arg(long)]
    pub manage: bool,
    /// Print namespaced resources, in this namespace, and not cluster-scoped ones
    #[arg(long, short, value_parser = names::namespace)]
    pub namespace: Option<String>,
    /// The ProviderConfig that the resources use
    #[arg(long, value_name = "NAME", value_parser = names::object)]
    pub provider_config: Option<String>,
    /// The ClusterProviderConfig that namespaced resources use
    #[arg(long, value_name = "NAME", value_parser = names::object)]
    #[arg(requires = "namespace", conflicts_with = "provider_config")]
    pub cluster_provider_config: Option<String>,
    /// Only these kinds, such as applications,projects
    #[arg(long = "kind", short, value_name = "KIND", value_delimiter = ',', value_parser = kind_named)]
    pub kinds: Vec<&'static str>,
    /// Only these projects, and what is in them
    #[arg(long = "project", short, value_name = "NAME", value_delimiter = ',', value_parser = names::object)]
    pub projects: Vec<String>,
    /// Only objects whose labels in Argo CD match, such as team=shop,tier!=test
    #[arg(long, short = 'l', value_parser = selector::parse)]
    pub selector: Option<Selector>,
    /// How long Argo CD may take over one list
    #[arg(long, default_value = "5m", value_parser = parse_interval)]
    pub timeout: Duration,
    #[command(flatten, next_help_heading = "Connection")]
    pub connection: Connection,
}

#[derive(Args)]
pub struct Connection {
    /// Argo CD's address, as host or host:port
    #[arg(long, env = "ARGOCD_SERVER", hide_env_values = true)]
    server: Option<String>,
    /// The token of an Argo CD account
    #[arg(long, env = "ARGOCD_AUTH_TOKEN", hide_env_values = true)]
    auth_token: Option<String>,
    /// Accept any certificate
    #[arg(long)]
    insecure: bool,
    /// Use no TLS
    #[arg(long)]
    plaintext: bool,
    /// Use gRPC-Web without first trying gRPC
    #[arg(long)]
    grpc_web: bool,
    /// The path under which a proxy serves Argo CD
    #[arg(long, value_name = "PATH")]
    grpc_web_root_path: Option<String>,
    /// The certificates to trust, in PEM
    #[arg(long, value_name = "FILE")]
    server_crt: Option<PathBuf>,
    /// A client certificate, in PEM
    #[arg(long, value_name = "FILE", requires = "client_crt_key")]
    client_crt: Option<PathBuf>,
    /// The client certificate's key, in PEM
    #[arg(long, value_name = "FILE", requires = "client_crt")]
    client_crt_key: Option<PathBuf>,
    /// Headers for every call, each as "Name: value"
    #[arg(long, short = 'H', value_delimiter = ',')]
    header: Vec<String>,
    /// Without a server, use this context of `argocd login` and not the current one
    #[arg(long, value_name = "NAME")]
    argocd_context: Option<String>,
    /// The file in which `argocd login` saves its contexts
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Options {
    /// As in the `argocd` CLI, an argument beats `argocd_opts`, which beats a flag's own variable.
    pub fn read(argocd_opts: &str, arguments: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut command = Self::command().mut_args(|flag| match flag.get_action() {
            ArgAction::SetTrue => {
                let switch = flag.action(ArgAction::Set).num_args(0..=1).require_equals(true).value_name("BOOL");
                let switch = switch.default_value("false").default_missing_value("true");
                switch.value_parser(BoolishValueParser::new()).hide_possible_values(true).hide_default_value(true)
            }
            _ => flag,
        });
        let words = shlex::split(argocd_opts)
            .ok_or_else(|| command.error(ErrorKind::InvalidValue, "ARGOCD_OPTS has a quote that is never closed"))?;
        let (mut defaults, arguments) = (connection_flags(words), Vec::from_iter(arguments));
        // A flag that may be repeated would add to its default, and not replace it.
        let is_header = |word: &str| word.starts_with("--header") || word.starts_with("-H");
        if arguments.iter().any(|word| is_header(&word.to_string_lossy())) {
            defaults.retain(|flag| !is_header(flag));
        }
        let all = [NAME.to_owned()].into_iter().chain(defaults).map(OsString::from).chain(arguments.clone());
        let options = Self::from_arg_matches(&command.try_get_matches_from_mut(all)?)?;
        let names_context = arguments.iter().any(|word| word.to_string_lossy().starts_with("--argocd-context"));
        if names_context && filled(&options.connection.server).is_some() {
            let advice = "--argocd-context names a server, and so does --server or ARGOCD_SERVER; give only one";
            return Err(command.error(ErrorKind::ArgumentConflict, advice));
        }
        Ok(options)
    }
}

/// The kind with this name, singular or plural, in any case.
fn kind_named(name: &str) -> Result<&'static str, String> {
    let singular = |name: &str| name.trim().to_lowercase().replace("ies", "y").trim_end_matches('s').to_owned();
    let kinds = Vec::from_iter(importable(false).map(|(api, _)| api.kind));
    let found = kinds.iter().copied().find(|kind| singular(kind) == singular(name));
    found.ok_or_else(|| format!("only these can be imported: {}", kinds.join(", ")))
}

/// Picks out what concerns us, as `--name=value`. The rest, such as `--loglevel`, is meant for the `argocd` CLI.
fn connection_flags(words: Vec<String>) -> Vec<String> {
    let ours = Connection::augment_args(clap::Command::new(NAME));
    let (mut words, mut flags) = (words.into_iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        let name = word.strip_prefix("--").and_then(|flag| flag.split('=').next());
        if name.is_some() && ours.get_arguments().any(|flag| flag.get_long() == name) {
            let value = words.next_if(|next| !word.contains('=') && !next.starts_with('-'));
            flags.push(value.map_or_else(|| word.clone(), |value| format!("{word}={value}")));
        }
    }
    flags
}

impl Connection {
    /// What the flags say, on top of the saved context.
    pub fn resolve(&self) -> Result<(Endpoint, Credentials)> {
        let SavedLogin { server: saved, token } = self.saved_login()?;
        let read = |flag: &str, path: &Option<PathBuf>, saved: &str| match path {
            Some(path) => {
                fs::read(path).map(Some).map_err(|error| Failure::new(format!("cannot read {flag} {path:?}: {error}")))
            }
            None => saved_login::pem(saved),
        };
        let certificate = read("--client-crt", &self.client_crt, &saved.client_certificate_data)?;
        let key = read("--client-crt-key", &self.client_crt_key, &saved.client_certificate_key_data)?;
        let plain_text = self.plaintext || saved.plain_text;
        let endpoint = Endpoint {
            address: Address::parse(filled(&self.server).unwrap_or(&saved.server), plain_text)?,
            plain_text,
            // Whoever names certificates to trust wants them checked.
            insecure: self.insecure || saved.insecure && self.server_crt.is_none(),
            grpc_web: self.grpc_web || saved.grpc_web,
            root_path: self.grpc_web_root_path.clone().or(Some(saved.grpc_web_root_path)),
            ca_pem: read("--server-crt", &self.server_crt, &saved.certificate_authority_data)?,
            client_certificate: certificate.zip(key).map(|(cert_pem, key_pem)| ClientCertificate { cert_pem, key_pem }),
            headers: Headers::parse(&self.header.join("\n"))?,
        };
        let token = filled(&self.auth_token).map(str::to_owned).or(Some(token)).filter(|token| !token.is_empty());
        Ok((endpoint, token.map_or(Credentials::None, |token| Credentials::Token(token.into()))))
    }

    /// Unlike the `argocd` CLI, this never sends a context's token to a server that was named some other way.
    fn saved_login(&self) -> Result<SavedLogin> {
        if filled(&self.server).is_some() {
            return Ok(SavedLogin::default());
        }
        let path = self.config.clone().or_else(|| saved_login::default_path().filter(|path| path.exists()));
        let nowhere = || Failure::new("run `argocd login`, or set --server or ARGOCD_SERVER to Argo CD's address");
        SavedLogin::read(&path.ok_or_else(nowhere)?, filled(&self.argocd_context))
    }
}

fn filled(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|value| !value.trim().is_empty())
}

/// The client's errors name the fields of a ProviderConfig. This names the flags that stand for them.
pub fn in_terms_of_flags(message: &str) -> String {
    const TERMS: [(&str, &str); 18] = [
        ("the ProviderConfig's credentials", "--auth-token or ARGOCD_AUTH_TOKEN, or run `argocd login` again"),
        ("credentials give a token that", "--auth-token"),
        ("give those under credentials", "give a token in --auth-token"),
        ("the provider's HTTPS_PROXY", "HTTPS_PROXY"),
        ("plainText is not true: set it", "--plaintext is not given: pass it"),
        ("plainText is true", "--plaintext is given"),
        ("set plainText: true", "pass --plaintext"),
        ("set insecure: true", "pass --insecure"),
        ("set grpcWeb: true", "pass --grpc-web"),
        ("headersSecretRef line", "--header number"),
        ("headersSecretRef", "--header"),
        ("serverAddr", "--server"),
        ("plainText", "--plaintext"),
        ("grpcWebRootPath", "--grpc-web-root-path"),
        ("caSecretRef", "--server-crt"),
        ("clientCertSecretRef", "--client-crt"),
        ("clientKeySecretRef", "--client-crt-key"),
        (" if it is slow to render", ""),
    ];
    TERMS.iter().fold(message.to_owned(), |message, (field, flag)| message.replace(field, flag))
}

#[cfg(test)]
mod tests {
    use testbed::noise::{for_all, texts};

    use super::*;

    fn read(argocd_opts: &str, line: &str) -> Result<Options, clap::Error> {
        Options::read(argocd_opts, line.split_whitespace().map(OsString::from))
    }

    #[test]
    fn argocd_opts_gives_defaults_for_the_connection_and_nothing_else() {
        let shared =
            "--loglevel debug --grpc-web --insecure true --server=a --header 'X-Team: b c' --manage --plaintext";
        let Options { connection, manage, .. } = read(shared, "--server b --plaintext=false").unwrap();
        assert!(connection.grpc_web && connection.insecure && !connection.plaintext && !manage);
        assert_eq!((connection.server.unwrap(), connection.header), ("b".into(), vec!["X-Team: b c".into()]));
        assert_eq!(read(shared, "-H A:b --header C:d").unwrap().connection.header, ["A:b", "C:d"]);
        assert!(read("--server 'a", "").err().unwrap().to_string().contains("ARGOCD_OPTS has a quote"));
    }

    #[test]
    fn no_argocd_opts_yields_anything_but_connection_flags() {
        let words = ["--server ", "--insecure ", "--manage ", "--kind=", "-n ", "-- ", "--", "=", "a ", "é"];
        for_all(2000, texts(&words, 6), |text| {
            let flags = connection_flags(text.split_whitespace().map(str::to_owned).collect());
            let mut names = flags.iter().filter_map(|flag| flag.split('=').next());
            assert!(names.all(|name| ["--server", "--insecure"].contains(&name)), "{text:?} gives {flags:?}");
        });
    }

    #[test]
    fn a_context_that_is_asked_for_is_not_silently_overridden() {
        assert!(read("--server a", "--argocd-context b").err().unwrap().to_string().contains("give only one"));
        assert!(read("--argocd-context b", "--server a").unwrap().connection.resolve().is_ok());
    }

    #[test]
    fn a_kind_may_be_singular_or_plural_in_any_case() {
        let kinds = read("", "-k Application,repositories --kind PROJECTS").unwrap().kinds;
        assert_eq!(kinds, ["Application", "Repository", "Project"]);
        assert!(read("", "-k Token").err().unwrap().to_string().contains("can be imported: Project, "));
    }
}
