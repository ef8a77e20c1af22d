//! `provider-argocd import`: reads an Argo CD, and prints manifests that would change nothing in it.

mod console;
mod kind_report;
mod manifest;
mod options;
mod saved_login;

use std::{env, ffi::OsString, io, process::ExitCode};

use argocd_client::{Clients, Credentials, Denial, Limits, Server, Session, verdict::Verdict};
use crossplane_runtime::api::{ApiType, Failure, Result};
use kube::core::SelectorExt;
use prometheus_client::registry::Registry;

use self::{
    console::{Progress, tell},
    kind_report::KindReport,
    options::{Options, in_terms_of_flags},
};
use crate::kinds::{
    importable,
    shared::import::{Importer, Membership},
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
    let mut reports = Vec::new();
    for (api, importer) in chosen_kinds(options) {
        let report = read(&session, &account, api, importer, options).await;
        reports.push(report.map_err(|failure| failure.reworded(|cause| format!("cannot list {}: {cause}", api.kind)))?);
    }
    match console::print(&reports) {
        Ok(()) => console::summarize(&reports),
        // The reader has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        Err(error) => return Err(Failure::new(format!("cannot write the manifests: {error}"))),
    }
    Ok(if reports.iter().all(|report| report.gaps.is_empty()) { ExitCode::SUCCESS } else { INCOMPLETE.into() })
}

/// A session, and the account that Argo CD takes it for.
async fn connect(options: &Options) -> Result<(Session, String)> {
    let (endpoint, credentials) = options.connection.resolve()?;
    let _progress = Progress::start(format!("Connecting to {}", endpoint.address));
    let anonymous = credentials == Credentials::None;
    let clients = Clients::new(Limits { timeout: options.timeout, calls_in_flight: 1 }, &mut Registry::default());
    let client = clients.connect(endpoint, credentials)?;
    let mut session = Session { server: Server::ask(&client).await?, client, anonymous };
    // With anonymous access on, a bad token would otherwise just see empty lists.
    let account = session.account().await?.ok_or_else(|| Failure::new(Denial::TokenNotAccepted))?;
    if anonymous && session.may_read_all("projects", "*").await.is_err_and(|error| error.is_token_rejected()) {
        return Err(Failure::new(
            "Argo CD wants a login; run `argocd login`, or set --auth-token or ARGOCD_AUTH_TOKEN",
        ));
    }
    session.server = session.server.with_namespace(&session.client).await?;
    Ok((session, account))
}

async fn read(
    session: &Session,
    account: &str,
    api: &'static ApiType,
    importer: &Importer,
    options: &Options,
) -> Result<KindReport> {
    let mut progress = Progress::start(format!("Reading {}", api.kind));
    let mut report = KindReport::new(api);
    if session.server.release() < importer.since {
        report.remarks.push(format!("this Argo CD has no such kind ({})", session.server.version));
        return Ok(report);
    }
    let mut take = |item| {
        report.add((importer.describe)(item, &session.server), options);
        progress.advance();
    };
    let is_denied = match (importer.list)(session, &options.projects, &mut take).await {
        Ok(()) => false,
        Err(error) if error.verdict() == Verdict::Unimplemented => {
            report.remarks.push(format!("this Argo CD has no such kind ({})", error.message().trim()));
            return Ok(report);
        }
        Err(error) if error.verdict() == Verdict::GoneOrHidden || matches!(error, argocd_client::Error::Denied(_)) => {
            true
        }
        Err(error) => return Err(error.into()),
    };
    for pattern in importer.patterns(&options.projects) {
        if is_denied || !session.may_read_all(importer.resource, &pattern).await? {
            let line = format!("p, {account}, {}, get, {pattern}, allow", importer.resource);
            report
                .gaps
                .push(format!("Argo CD hides what account {account} may not read; it lacks the policy line `{line}`"));
        }
    }
    report.remarks.extend(importer.caveat.map(str::to_owned));
    Ok(report)
}

/// The kinds that could have an object that passes the filters, each with its type in the scope that was asked for.
fn chosen_kinds(options: &Options) -> impl Iterator<Item = (&'static ApiType, &'static Importer)> {
    importable(options.namespace.is_some()).filter(|(api, importer)| {
        (options.kinds.is_empty() || options.kinds.contains(&api.kind))
            && (options.projects.is_empty() || importer.membership != Membership::Never)
            && (importer.has_labels || options.selector.as_ref().is_none_or(|it| it.matches(&Default::default())))
    })
}
