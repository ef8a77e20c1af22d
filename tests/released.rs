//! What release 0.1 offered keeps working: its public paths, a kind written against them, and its command line.

use std::{collections::BTreeMap, process::Command};

use provider_argocd::{
    argocd,
    crossplane::{Failure, Result, kind::*},
    kinds::{self, config::*},
    mirror::Shape,
};

macro_rules! paths {
    ($($($module:ident)::+ {$($item:ident),+})+) => {$(
        const _: () = {
            #[allow(unused_imports)]
            use provider_argocd::$($module)::+::{$($item),+};
        };
    )+};
}

paths! {
    argocd {Denial, Right, Address, Client, Clients, Limits, AzureIdentity, Claims, Credentials, Secret,
        ClientCertificate, Endpoint, Headers, Error, Fault, SetupError, Object, Presence, Standing, Server, Session,
        InProcess, MAX_REPLY_BYTES, Method, application_sets, projects}
    argocd::applications {AppName, Placed, project_or_default}
    argocd::clusters {normalize}
    argocd::repositories {normalize, canonical, has_stray_percent, is_parsable, escape, Access, Repositories}
    argocd::templates {WRITE_TEMPLATES_SINCE, Templates, Offer}
    argocd::verdict {Verdict}
    argocd::wire {Method, account, application, applicationset, certificate, cluster, gpgkey, kubernetes, project,
        repocreds, repository, session, v1alpha1, version}
    crossplane {digest, Failure, Result, shorten}
    crossplane::clock {now, now_rfc3339, simulate_from, parse_interval}
    crossplane::conditions {READY, SYNCED, UP_TO_DATE, Condition, Change, Conditions}
    crossplane::crd {Column, schema_of, object, string, with, conditions, definition, managed, properties_at}
    crossplane::events {Event}
    crossplane::kind {Types, Definition, Connector, Context, Kind, Observation, Intent, Assessment, Deletion}
    crossplane::kubernetes {Error, Bare, Kubernetes, merge}
    crossplane::managed {Memory, Reconciler, Record, Reference, ConfigRef, Managed, Subject}
    crossplane::managed::annotations {EXTERNAL_NAME, PAUSED, POLL_INTERVAL, RECONCILE_REQUESTED, CREATE_PENDING,
        CREATE_SUCCEEDED, CREATE_FAILED, CREATE}
    crossplane::managed::references {Reference, policy_schema}
    crossplane::object {ApiType, SECRET, Key, Metadata, Owner}
    crossplane::runtime {Controller, Engine, ProviderApi, Settings, Next, Priority}
    crossplane::runtime::index {Pairs, Claim, Profile, Entry, Index}
    crossplane::runtime::lease {Lost, Election}
    crossplane::runtime::metrics {Timing, Metrics}
    crossplane::runtime::resume {Resumed, Resumptions, mark}
    crossplane::runtime::selector {parse}
    crossplane::runtime::usages {Usages, crd}
    crossplane::secrets {SecretKeyRef, Secret, SecretValue, Secrets, locate}
    flags {Flags, Command}
    import {run}
    kinds {ALL, Registration, crds, crd_files}
    kinds::config {PROVIDER, crds, Connection, Connections, Configs, Outline, OutlineEvent, Sighted, Sighting}
    mirror {Shape, Error, diff, merge, DynamicMessage, Newer, newer_than, to_json}
    probes {listen, serve}
    provider {Error, Provider}
}

struct Project;

impl Kind<Connections> for Project {
    type Id = String;
    type Wanted = ();
    type Live = ();

    const DEFINITION: &'static Definition = kinds::ALL[0].definition;

    async fn identify(cx: &Context<'_, Connections>) -> Result<String> {
        Ok(cx.subject.exported("name").unwrap_or(cx.external_name()).to_owned())
    }

    fn canonical(_: &Connection, name: &String) -> String {
        name.clone()
    }

    async fn want(_: &Context<'_, Connections>, _: &String) -> Result<((), Intent)> {
        Shape::named("v1alpha1.AppProject").schema()?;
        Ok(((), Intent { declared: [].into(), fingerprint: None, replaces_hidden: false }))
    }

    async fn observe(cx: &Context<'_, Connections>, name: &String) -> Result<Observation<()>> {
        cx.connection.session.find_project(name).await?;
        Ok(Observation::Present(()))
    }

    fn assess(_: &Context<Connections>, (): &(), (): &()) -> Result<Assessment> {
        Ok(Assessment { exports: BTreeMap::new(), ..Assessment::default() })
    }

    async fn create(_: &Context<'_, Connections>, (): &()) -> Result<()> {
        Err(Failure::Conflict)
    }

    async fn update(_: &Context<'_, Connections>, (): &(), (): ()) -> Result<()> {
        Err(Failure::Conflict)
    }

    async fn delete(_: &Context<'_, Connections>, (): ()) -> Result<Deletion> {
        Ok(Deletion::Kept)
    }
}

#[test]
fn the_released_functions_and_conversions_still_work() {
    let crd =
        provider_argocd::crossplane::crd::managed(Project::DEFINITION, Project::DEFINITION.types[0], "a").unwrap();
    assert_eq!(crd["spec"]["names"]["categories"][2], "a");
    assert_eq!(crds().len(), 6);
    let cluster = argocd::wire::v1alpha1::Cluster::default();
    assert!(cluster.digest().map(Sighting::from) == Some(cluster.sighting()));

    let refused = |code| Failure::from(argocd::Error::Refused { code, message: "no".into() });
    assert_eq!(refused(tonic::Code::Aborted), Failure::Conflict);
    assert!(matches!(refused(tonic::Code::Unavailable), Failure::Unanswered(_)));
    assert!(matches!(refused(tonic::Code::InvalidArgument), Failure::Reported(_)));
    assert!(matches!(argocd::Address::parse("", false).map_err(Failure::from), Err(Failure::Reported(_))));
}

/// A new flag adds lines to these files, and changes none.
#[test]
fn the_help_is_as_pinned() {
    for (arguments, pinned) in [
        (&["--help"][..], include_str!("golden/help.txt")),
        (&["import", "--help"], include_str!("golden/import-help.txt")),
        (&["plan", "--help"], include_str!("golden/plan-help.txt")),
    ] {
        let output = Command::new(env!("CARGO_BIN_EXE_provider-argocd")).args(arguments).env_clear().output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), pinned);
    }
}
