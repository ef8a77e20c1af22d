//! Cluster: a Kubernetes cluster that Argo CD may deploy to. It is known by its `server`; names need not be unique.

mod changes;
mod import;
mod kubeconfig;
mod manifest;
mod mistakes;
mod teardown;

use std::collections::BTreeSet;

use argocd_client::{Standing, mirror::Shape, wire::v1alpha1 as wire};
use crossplane_runtime::{
    api::{
        Definition, Failure, PrivateState, Result,
        crd::{Column, object, with},
        validation::{Part, Rule},
    },
    managed::{Assessment, Deletion, Intent, Kind, Observation, ResourceContext},
};
use serde_json::{Value, json};

use self::manifest::{Parameters, UNSHOWN, Wanted};
use super::shared::{
    ArgoCdKind, Context,
    declaration::{Edit, put, take},
    hidden::{self, Readiness},
    import::Importer,
    schema, targets,
    translate::{LAST_PROJECT, Live, connection_failure, likely_projects, observation, read_back},
};
use crate::connection::{ChangeSource, Connection, Connections, Hashed};

const OBJECT: Shape = Shape::named("v1alpha1.Cluster");

pub struct Cluster;

impl ArgoCdKind for Cluster {
    const CHANGES: Option<&'static ChangeSource> = Some(&changes::SOURCE);
    const IMPORT: Option<&'static Importer> = Some(&import::IMPORTER);
}

impl Kind<Connections> for Cluster {
    /// The server's URL.
    type Id = String;
    type Wanted = Wanted;
    type Live = Live<wire::Cluster>;

    const DEFINITION: &'static Definition = &Definition {
        types: targets::CLUSTER,
        description: "A cluster that Argo CD may deploy to. A field that the manifest has never declared is left as it is.",
        for_provider: manifest::schema,
        at_provider: || {
            let shown = ["connectionState", "serverVersion", "cacheInfo", "applicationsCount"];
            let info = schema::only(Shape::named("v1alpha1.ClusterInfo"), &shown)?;
            Ok(object("", json!({"connectionState": info, "kubeconfig": schema::secret_version()})))
        },
        references: || Ok(vec![targets::project(Vec::new())]),
        columns: &[
            Column::text("CONNECTION", ".status.atProvider.connectionState.connectionState.status"),
            Column::text("SERVER", ".spec.forProvider.server"),
            Column::text("PROJECT", ".spec.forProvider.project"),
            Column::text("VERSION", ".status.atProvider.connectionState.serverVersion").wide(),
            Column::EXTERNAL_NAME.wide(),
        ],
        volatile: &["attemptedAt", "lastCacheSyncTime", "resourcesCount", "apisCount", "applicationsCount"],
        late_initialized: &[targets::SERVER.0, targets::NAME.0],
        moves: true,
    };

    fn rules() -> Vec<Rule> {
        mistakes::rules()
    }

    fn review(manifest: &Part, _: &ResourceContext) -> Result<Vec<String>> {
        Ok(mistakes::review(manifest))
    }

    async fn identify(cx: &Context<'_>) -> Result<String> {
        if let Some(server) = cx.parameters::<Parameters>()?.server(cx).await? {
            return Ok(server);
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
        let wanted = Wanted::read(cx, server).await?;
        let intent = wanted.hidden.intent(&wanted.declaration);
        Ok((wanted, intent))
    }

    async fn observe(cx: &Context<'_>, server: &String) -> Result<Observation<Self::Live>> {
        let (last, wanted) = (cx.state(LAST_PROJECT), cx.parameters::<Parameters>()?.project);
        let projects = likely_projects(cx, last.as_deref(), wanted.as_deref(), "");
        observation(cx.connection.session.find_cluster(server, &projects).await?)
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, live: &Self::Live) -> Result<Assessment> {
        let (cluster, mut edit) = (&live.object.view, edit(cx, wanted, live)?);
        let state = cluster.info.as_ref().and_then(|info| info.connection_state.as_ref());
        take(&mut edit.target, "/info/apiVersions");
        let info = with(json!({"applicationsCount": 0}), take(&mut edit.target, "/info").unwrap_or(json!({})));
        let mut at_provider = json!({"connectionState": info});
        if let Some(version) = &wanted.kubeconfig_version {
            put(&mut at_provider, "/kubeconfig/secret/resourceVersion", version.as_str().into());
        }
        let name = Some(cluster.name()).filter(|name| !name.is_empty());
        let outputs = [(targets::SERVER, cluster.server())].into_iter().chain(name.map(|name| (targets::NAME, name)));
        Ok(Assessment {
            drift: edit.drift,
            renewal: wanted.hidden.renewal(cx),
            not_ready: connection_failure(state).filter(|_| wanted.readiness == Readiness::Connected),
            at_provider,
            external_name: name.unwrap_or(cluster.server()).to_owned(),
            outputs: outputs.map(|(output, value)| (output, value.to_owned())).collect(),
            state: PrivateState::default().with(LAST_PROJECT, cluster.project().to_owned()),
            digest: cluster.digest(),
            ..Assessment::default()
        })
    }

    fn hidden_loss(_: &Self::Live) -> Option<String> {
        Some(hidden::loss())
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Self::Live> {
        let session = &cx.connection.session;
        session.create_cluster(&wanted.server, &wanted.project, &OBJECT.from_json(&wanted.fresh())?).await?;
        read_back(session.find_cluster(&wanted.server, &[&wanted.project]).await)
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, live: Self::Live) -> Result<Self::Live> {
        let edit = edit(cx, wanted, &live)?;
        let mut fields: BTreeSet<_> = edit.drift.iter().filter_map(|path| path.split(['.', '[']).next()).collect();
        fields.extend(wanted.hidden.renewal(cx).map(|_| "config"));
        let mut target = edit.target.clone();
        if fields.contains("config") {
            let changes: Vec<_> = edit.drift.iter().filter(|path| path.starts_with("config")).cloned().collect();
            wanted.hidden.check_safe_to_send(cx, &changes)?;
            // Older servers show some of these, in part.
            UNSHOWN.iter().for_each(|(part, _)| drop(take(&mut target, &format!("/config{part}"))));
            wanted.hidden.lay_over(&mut target);
        }
        let mut fields = fields.into_iter().map(str::to_owned);
        let Some(first) = fields.next() else { return Ok(live) };
        let (cluster, fields) = (edit.message(&target)?, (first, fields.collect()));
        let object = cx.connection.session.update_cluster(&live.object.view, &cluster, fields).await?;
        Ok(Live { object, ..live })
    }

    async fn delete(cx: &Context<'_>, live: Self::Live) -> Result<Deletion> {
        let (cluster, built_in) = (&live.object.view, live.standing == Standing::BuiltIn);
        // A cluster that has moved must not wait: while both entries share a name, its Applications cannot use it.
        if cx.is_deleting()
            && !built_in
            && let Some(obstacle) = teardown::obstacle(cx, cluster).await?
        {
            return Ok(Deletion::Waiting(obstacle));
        }
        cx.connection.session.delete_cluster(cluster).await?;
        Ok(if built_in { Deletion::Kept } else { Deletion::Done })
    }
}

fn edit(cx: &Context, wanted: &Wanted, live: &Live<wire::Cluster>) -> Result<Edit> {
    wanted.declaration.edit(OBJECT.decode(&live.object.bytes)?, &cx.record.declared, |target: &mut Value, _| {
        // Argo CD's API stores the URL for no name, but a Secret that was made by hand may have none at all.
        if target.get("name").is_none() && !live.object.view.name().is_empty() {
            put(target, "/name", wanted.server.as_str().into());
        }
    })
}
