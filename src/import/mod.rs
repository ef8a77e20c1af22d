//! `provider-argocd import`: reads an Argo CD, and prints manifests that would change nothing in it.

mod console;
mod haul;
mod manifest;
mod names;
mod options;
mod sources;

use std::{env, ffi::OsString, io, process::ExitCode};

use prometheus_client::registry::Registry;

use self::{
    console::{Progress, tell},
    haul::Haul,
    options::{Options, in_terms_of_flags},
    sources::Source,
};
use crate::{
    argocd::{self, Clients, Credentials, Denial, Limits, Server, Session, verdict::Verdict},
    crossplane::{Failure, Result},
};

/// The exit code of an import from which objects may be missing.
const INCOMPLETE: u8 = 3;

pub async fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let argocd_opts = env::var("ARGOCD_OPTS").unwrap_or_default();
    let options = Options::read(&argocd_opts, arguments).unwrap_or_else(|error| error.exit());
    import(&options).await.unwrap_or_else(|failure| {
        tell(&format!("error: {}", in_terms_of_flags(&failure.to_string())));
        ExitCode::FAILURE
    })
}

/// Prints nothing until all is read, so that a failure leaves no output to mistake for the whole.
async fn import(options: &Options) -> Result<ExitCode> {
    let (session, account) = connect(options).await?;
    let mut hauls = Vec::new();
    for source in sources::ALL.iter().filter(|source| source.can_match(options)) {
        let haul = read(&session, &account, source, options).await;
        hauls.push(haul.map_err(|failure| failure.reworded(|cause| format!("cannot list {}: {cause}", source.kind)))?);
    }
    match console::print(&hauls) {
        Ok(()) => console::summarize(&hauls),
        // The reader has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        Err(error) => return Err(Failure::new(format!("cannot write the manifests: {error}"))),
    }
    Ok(if hauls.iter().all(|haul| haul.gaps.is_empty()) { ExitCode::SUCCESS } else { INCOMPLETE.into() })
}

/// A session, and the account that Argo CD takes it for.
async fn connect(options: &Options) -> Result<(Session, String)> {
    let (endpoint, credentials) = (options.connection.endpoint()?, options.connection.credentials());
    let _progress = Progress::start(format!("Connecting to {}", endpoint.address));
    let anonymous = credentials == Credentials::None;
    let clients = Clients::new(Limits { timeout: options.timeout, calls_in_flight: 1 }, &mut Registry::default());
    let client = clients.connect(endpoint, credentials)?;
    let mut session = Session { server: Server::ask(&client).await?, client, anonymous };
    // With anonymous access on, a bad token would otherwise just see empty lists.
    let account = session.account().await?.ok_or_else(|| Failure::new(Denial::TokenNotAccepted))?;
    if anonymous && session.may_read_all("projects", "*").await.is_err_and(|error| error.is_token_rejected()) {
        return Err(Failure::new("Argo CD wants a login; set --auth-token or ARGOCD_AUTH_TOKEN"));
    }
    session.server = session.server.with_namespace(&session.client).await?;
    Ok((session, account))
}

async fn read(session: &Session, account: &str, source: &'static Source, options: &Options) -> Result<Haul> {
    let mut progress = Progress::start(format!("Reading {}", source.kind));
    let mut haul = Haul::new(source, options)?;
    if session.server.release() < source.since {
        haul.remarks.push(format!("this Argo CD has no such kind ({})", session.server.version));
        return Ok(haul);
    }
    let mut take = |item| {
        haul.add((source.describe)(item, &session.server), options);
        progress.advance();
    };
    let is_denied = match (source.list)(session, &options.projects, &mut take).await {
        Ok(()) => false,
        Err(error) if error.verdict() == Verdict::Unimplemented => {
            haul.remarks.push(format!("this Argo CD has no such kind ({})", error.message().trim()));
            return Ok(haul);
        }
        Err(error) if error.verdict() == Verdict::GoneOrHidden || matches!(error, argocd::Error::Denied(_)) => true,
        Err(error) => return Err(error.into()),
    };
    for pattern in source.patterns(&options.projects) {
        if is_denied || !session.may_read_all(source.resource, &pattern).await? {
            let line = format!("p, {account}, {}, get, {pattern}, allow", source.resource);
            haul.gaps
                .push(format!("Argo CD hides what account {account} may not read; it lacks the policy line `{line}`"));
        }
    }
    haul.remarks.extend(source.caveat.map(str::to_owned));
    Ok(haul)
}
