//! Cluster: a Kubernetes cluster that Argo CD may deploy to. It is known by its `server`; names need not be unique.

mod changes;
mod config;
mod handover;
mod import;
mod kubeconfig;
mod liveness;
mod manifest;
mod mistakes;
mod onboarding;
mod residents;
mod sets;
mod target;
mod teardown;
mod writes;

use std::time::Duration;

use argocd_client::{Standing, mirror::Shape, wire::v1alpha1 as wire};
use crossplane_runtime::{
    api::{
        Definition, Failure, PrivateState, Result, StateKey,
        crd::{Column, object, with},
        validation::{Part, Rule},
    },
    managed::{Assessment, Deletion, Extras, Forecast, Intent, Kind, Observation, ResourceContext},
};
use serde_json::{Value, json};

use self::{
    liveness::{FAILS_TEST, Readiness},
    manifest::{Parameters, Wanted},
    onboarding::{Account, Onboarding},
};
use super::shared::{
    ArgoCdKind, Context,
    declaration::{Edit, put, take},
    expiry, hidden,
    import::Importer,
    schema, targets,
    translate::{LAST_PROJECT, Live, connection_failure, likely_projects, observation, some_of},
};
use crate::connection::{ChangeSource, Connection, Connections, Hashed};

const OBJECT: Shape = Shape::named("v1alpha1.Cluster");
/// The servers of the other clusters that have this one's name.
const NAMESAKES: StateKey<String> = StateKey::new("namesakes");

/// An entry, and what else this pass has found out about its cluster.
pub struct Seen {
    entry: Live<wire::Cluster>,
    namesakes: Option<String>,
    /// Why Argo CD failed a test of the connection.
    failed_test: Option<String>,
    /// The account, once this pass has tended it.
    account: Option<Account>,
}

impl Seen {
    /// Namesakes take a List, so they are looked for only under a new name or address, and while there are some.
    async fn new(cx: &Context<'_>, entry: Live<wire::Cluster>, account: Option<Account>) -> Self {
        let (server, name) = (entry.object.view.server(), entry.object.view.name());
        let known = cx.state(NAMESAKES);
        let is_new = (cx.output(targets::SERVER), cx.output(targets::NAME)) != (Some(server), Some(name));
        let is_current = !cx.is_deleting() && server == cx.record.canonical;
        let mut namesakes = None;
        if is_current
            && (cx.may_create() || cx.may_update())
            && !["", server].contains(&name)
            && (is_new || known.is_some())
        {
            let is_other = |other: &String| other != server && !cx.record.superseded.iter().any(|old| old == other);
            namesakes = cx.connection.session.servers_named(name).await.map_or(known, |mut servers| {
                servers.retain(is_other);
                servers.sort();
                (!servers.is_empty()).then(|| some_of(&servers))
            });
        }
        Self { entry, namesakes, failed_test: None, account }
    }
}

pub struct Cluster;

impl ArgoCdKind for Cluster {
    const CHANGES: Option<&'static ChangeSource> = Some(&changes::SOURCE);
    const IMPORT: Option<&'static Importer> = Some(&import::IMPORTER);
}

impl Kind<Connections> for Cluster {
    /// The server's URL.
    type Id = String;
    type Wanted = Wanted;
    type Live = Seen;

    const DEFINITION: &'static Definition = &Definition {
        types: targets::CLUSTER,
        description: "A cluster that Argo CD may deploy to. A field that the manifest has never declared is left as it is.",
        for_provider: manifest::schema,
        at_provider: || {
            let shown = ["connectionState", "serverVersion", "cacheInfo", "applicationsCount"];
            let info = schema::only(Shape::named("v1alpha1.ClusterInfo"), &shown)?;
            Ok(with(
                object("", json!({"connectionState": info, "kubeconfig": schema::secret_version()})),
                expiry::schema(),
            ))
        },
        references: || Ok(vec![targets::project(Vec::new())]),
        columns: &[
            Column::text("CONNECTION", ".status.atProvider.connectionState.connectionState.status"),
            Column::text("SERVER", ".spec.forProvider.server"),
            Column::text("PROJECT", ".spec.forProvider.project"),
            Column::text("VERSION", ".status.atProvider.connectionState.serverVersion").wide(),
            Column::EXTERNAL_NAME.wide(),
            Column::text("EXPIRES", ".status.atProvider.expiresAt").wide(),
        ],
        volatile: &["attemptedAt", "lastCacheSyncTime", "resourcesCount", "apisCount", "applicationsCount"],
        late_initialized: &[targets::SERVER.0, targets::NAME.0],
        moves: true,
    };

    fn rules() -> Vec<Rule> {
        mistakes::rules()
    }

    fn review(manifest: &Part, resource: &ResourceContext) -> Result<Vec<String>> {
        Ok([mistakes::review(manifest), mistakes::review_entry(manifest, resource)].concat())
    }

    async fn identify(cx: &Context<'_>) -> Result<String> {
        match config::server(cx).await {
            Ok(Some(server)) => return Ok(server),
            Ok(None) => {}
            Err(failure) => return onboarding::recorded_server(cx).await.ok_or(failure),
        }
        let name = cx.external_name();
        match &cx.connection.session.servers_named(name).await?[..] {
            [server] => Ok(server.clone()),
            servers => Err(Failure::new(format!(
                "server is not set, and Argo CD shows {} clusters named {name:?}; set server or config.kubeconfigSecretRef",
                servers.len()
            ))),
        }
    }

    fn canonical(_: &Connection, server: &String) -> String {
        server.clone()
    }

    async fn want(cx: &Context<'_>, server: &String) -> Result<(Wanted, Intent)> {
        let wanted = Box::pin(Wanted::read(cx, server)).await?;
        let intent = wanted.hidden.intent(&wanted.declaration);
        Ok((wanted, intent))
    }

    async fn observe(cx: &Context<'_>, server: &String) -> Result<Observation<Seen>> {
        let (last, Parameters { project, readiness, .. }) = (cx.state(LAST_PROJECT), cx.parameters()?);
        let projects = likely_projects(cx, last.as_deref(), project.as_deref(), "");
        let mut seen = match observation(cx.connection.session.find_cluster(server, &projects).await?)? {
            Observation::Present(entry) => Seen::new(cx, entry, None).await,
            Observation::Absent => return Ok(Observation::Absent),
            Observation::Denied(denial) => return Ok(Observation::Denied(denial)),
            Observation::Unconfirmed(doubt) => return Ok(Observation::Unconfirmed(doubt)),
        };
        // The test is a write, so only an owner may ask for it.
        let is_owned = cx.record.owned_since.is_some() && *server == cx.record.canonical && cx.may_update();
        if is_owned && !cx.is_deleting() && !cx.is_planning() && readiness != Readiness::Exists {
            seen.failed_test = liveness::retest(cx, &seen.entry.object.view).await?;
        }
        Ok(Observation::Present(seen))
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, seen: &Seen) -> Result<Assessment> {
        let (cluster, mut edit) = (&seen.entry.object.view, edit(cx, wanted, &seen.entry)?);
        take(&mut edit.target, "/info/apiVersions");
        let info = with(json!({"applicationsCount": 0}), take(&mut edit.target, "/info").unwrap_or(json!({})));
        let mut at_provider = json!({"connectionState": info});
        if let Some(version) = &wanted.kubeconfig_version {
            put(&mut at_provider, "/kubeconfig/secret/resourceVersion", version.as_str().into());
        }
        let name = Some(cluster.name()).filter(|name| !name.is_empty());
        let outputs = [(targets::SERVER, cluster.server())].into_iter().chain(name.map(|name| (targets::NAME, name)));
        let is_polled = wanted.onboarding.is_some()
            || wanted.readiness == Readiness::Reachable
            || seen.failed_test.is_some()
            || seen.namesakes.is_some();
        // The warnings of a pass rest on what the last one recorded.
        let is_news = seen.namesakes != cx.state(NAMESAKES)
            || cx.output(targets::SERVER).is_some_and(|it| it != cluster.server());
        let mut found = Assessment {
            drift: edit.drift,
            renewal: wanted.hidden.renewal(cx),
            not_ready: sign_of_death(wanted, seen).filter(|_| wanted.readiness != Readiness::Exists),
            at_provider,
            external_name: name.unwrap_or(cluster.server()).to_owned(),
            outputs: outputs.map(|(output, value)| (output, value.to_owned())).collect(),
            state: PrivateState::default()
                .with(LAST_PROJECT, cluster.project().to_owned())
                .with(NAMESAKES, seen.namesakes.clone())
                .with(FAILS_TEST, seen.failed_test.as_ref().map(|_| true)),
            recheck: is_news.then_some(Duration::from_secs(1)),
            digest: cluster.digest().filter(|_| !is_polled),
            ..Assessment::default()
        };
        let token = wanted.onboarding.as_ref().and_then(|it| it.assess(seen.account.as_ref(), &mut found));
        let first = token.into_iter().chain(wanted.hidden.expiry(cx)).min_by_key(|expiry| expiry.warn_from);
        Ok(expiry::report(found, first, wanted.readiness != Readiness::Exists))
    }

    fn hidden_loss(_: &Seen) -> Option<String> {
        Some(hidden::loss())
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Seen> {
        onboarding::sustaining(cx, Box::pin(writes::create(cx, wanted))).await
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, seen: Seen) -> Result<Seen> {
        onboarding::sustaining(cx, Box::pin(writes::update(cx, wanted, seen))).await
    }

    async fn delete(cx: &Context<'_>, Seen { entry, .. }: Seen) -> Result<Deletion> {
        let (cluster, built_in) = (&entry.object.view, entry.standing == Standing::BuiltIn);
        let obstacle = match cx.is_deleting() {
            _ if built_in => None,
            true => teardown::obstacle(cx, cluster).await?,
            false => handover::obstacle(cx, cluster).await?,
        };
        if let Some(obstacle) = obstacle {
            let lapse = onboarding::keep_alive(cx, cluster).await.err();
            return Ok(Deletion::Waiting(lapse.map_or(obstacle.clone(), |it| format!("{obstacle}. Meanwhile, {it}"))));
        }
        cx.connection.session.delete_cluster(cluster).await?;
        Ok(if built_in { Deletion::Kept } else { Deletion::Done })
    }

    fn makes_extras(wanted: &Wanted) -> bool {
        wanted.onboarding.is_some()
    }

    async fn clear_extras(connections: &Connections, resource: &ResourceContext) -> Result<Extras> {
        Box::pin(onboarding::clear(connections, resource)).await
    }

    fn forecast(cx: &Context<'_>, wanted: &Wanted, seen: Option<&Seen>) -> Result<Forecast> {
        let sides = seen.map(|seen| edit(cx, wanted, &seen.entry)?.sides()).transpose()?;
        let entry = sides.as_ref().map_or_else(|| wanted.declaration.fresh(), |[_, after]| after.clone());
        let name = entry.get("name").and_then(Value::as_str).unwrap_or(&wanted.server).to_owned();
        let outputs = vec![(targets::SERVER, wanted.server.clone()), (targets::NAME, name)];
        // A command's arguments and environment often hold a credential.
        Ok(Forecast {
            sides,
            outputs,
            unshown: &["execProviderConfig.env", "execProviderConfig.args"],
            operation: None,
        })
    }

    async fn workloads(cx: &Context<'_>, seen: &Seen) -> Result<Vec<String>> {
        teardown::drained(cx, &seen.entry.object.view).await
    }
}

fn sign_of_death(wanted: &Wanted, seen: &Seen) -> Option<String> {
    let state = seen.entry.object.view.info.as_ref().and_then(|info| info.connection_state.as_ref());
    let rejection = wanted.onboarding.as_ref().filter(|_| seen.account.is_none()).and_then(Onboarding::rejection);
    wanted.unreachable.clone().or(rejection).or(seen.failed_test.clone()).or_else(|| connection_failure(state))
}

fn edit(cx: &Context, wanted: &Wanted, live: &Live<wire::Cluster>) -> Result<Edit> {
    wanted.declaration.edit(OBJECT.decode(&live.object.bytes)?, &cx.record.declared, |target: &mut Value, _| {
        // Argo CD's API stores the URL for no name, but a Secret that was made by hand may have none at all.
        if target.get("name").is_none() && !live.object.view.name().is_empty() {
            put(target, "/name", wanted.server.as_str().into());
        }
    })
}
