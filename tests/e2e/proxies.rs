//! Real reverse proxies before two replicas of Argo CD, with the settings of `examples/proxies`.

use std::time::Instant;

use futures::future::try_join_all;
use testbed::{
    announce,
    argocd::{Replica, ReplicaSetup},
    net::Listener,
    reverse_proxy::{Make, ReverseProxy},
};

use crate::support::*;

const CUTS: &str = "provider_argocd_stream_cuts_total";
const ROOT_PATH: (&str, &str) = ("    location / {", "    location /argocd/ {");

/// A config that leads to Argo CD by one way, and an Application that uses it.
struct Lane {
    config: Object,
    app: Object,
    _proxy: Option<ReverseProxy>,
}

impl Lane {
    async fn through(scene: &Scene, replicas: &[Replica; 2], make: Make, edits: &[(&str, &str)]) -> Result<Self> {
        let addresses = replicas.each_ref().map(Replica::address);
        let proxy = ReverseProxy::launch(make, addresses, scene.argocd.authority(), edits).await?;
        let root = edits.contains(&ROOT_PATH).then_some("/argocd");
        let spec = json!({"serverAddr": proxy.address().to_string(), "grpcWebRootPath": root});
        let name = format!("{make:?}{}", if root.is_some() { "-root" } else { "" }).to_lowercase();
        let lane = Self::open(scene, &name, spec).await.with_context(|| proxy.process.log_tail())?;
        let transport = if make == Make::NginxGrpcWeb { "gRPC-Web" } else { "gRPC" };
        lane.config.until(transport, |it| it["status"]["transport"] == transport).await?;
        Ok(Self { _proxy: Some(proxy), ..lane })
    }

    async fn open(scene: &Scene, name: &str, spec: Value) -> Result<Self> {
        let name = format!("{}-{name}", scene.name);
        let config = scene.apply_config(scene.scope.config_kind(), &name, spec).await?;
        let parameters = Kind::Application.parameters(&scene.instance(&name, "$name", 1));
        let spec = json!({"forProvider": parameters, "providerConfigRef": {"name": name}});
        let app = scene.apply_json(json!({"kind": "Application", "metadata": {"name": name}, "spec": spec})).await?;
        app.ready().await?;
        Ok(Self { config, app, _proxy: None })
    }

    async fn holds(&self, scene: &Scene, revision: u32) -> Result<()> {
        let instance = scene.instance(self.app.name(), "$name", revision);
        let stored = || async { Ok(Kind::Application.stored(&instance).await?.map(|it| it.revision)) };
        becomes(&format!("the revision of {}", self.app), Some(revision), stored).await
    }

    async fn repairs(&self, scene: &Scene) -> Result<()> {
        Kind::Application.tamper(&scene.instance(self.app.name(), "$name", 9)).await?;
        self.holds(scene, 1).await
    }

    async fn edits_and_deletes(&self, scene: &Scene) -> Result<()> {
        let instance = scene.instance(self.app.name(), "$name", 2);
        self.app.edit(Kind::Application.parameters(&instance)).await?;
        self.holds(scene, 2).await?;
        self.app.remove().await?;
        becomes("the object", None, || Kind::Application.stored(&instance)).await
    }
}

/// The account then sees no event of another test, so its streams can be quiet.
async fn furnish(scene: &Scene) -> Result<[Replica; 2]> {
    scene.open_project("$name", &[]).await?;
    scene.set_policy(&["p, $name, applications, *, $name/*, allow", "p, $name, projects, get, $name, allow"]).await?;
    let replica = || scene.argocd.replica(ReplicaSetup::default());
    Ok([replica().await?, replica().await?])
}

/// Fails if the provider has since written a warning, or a condition that is false.
fn assert_untroubled(scene: &Scene, since: Instant) {
    for call in scene.provider.kubernetes.writes().iter().filter(|call| call.at >= since) {
        let body: Value = serde_json::from_slice(&call.body).unwrap_or_default();
        let mut conditions = body["status"]["conditions"].as_array().into_iter().flatten();
        let is_troubled = body["type"] == "Warning" || conditions.any(|it| it["status"] == "False");
        assert!(!is_troubled, "{}: {body:#}", call.method);
    }
}

/// No poll comes, so only an event can bring a repair.
#[tokio::test]
async fn a_proxy_that_cuts_streams_costs_no_event_and_the_config_tells_of_it() -> Result<()> {
    let poll = std::time::Duration::from_secs(3600);
    let scene = Scene::with(Setup { exclusive: true, poll, scope: Scope::Namespaced, ..Setup::default() }).await?;
    let replicas = furnish(&scene).await?;
    let idle = ("1h", "5s");
    let mut lanes = Vec::new();
    for (make, edits) in [
        (Make::NginxGrpc, &[idle][..]),
        (Make::NginxGrpcWeb, &[idle]),
        (Make::NginxGrpcWeb, &[idle, ROOT_PATH]),
        (Make::HaProxy, &[idle]),
        (Make::Traefik, &[("writeTimeout: 0s", "writeTimeout: 5s")]),
    ] {
        lanes.push(Lane::through(&scene, &replicas, make, edits).await?);
    }
    scene.argocd.stop(Role::Controller).await;
    let settled = Instant::now();
    for lane in &lanes {
        lane.config.condition("EventsFlowing", "True", "ends each watch after about 5 s").await?;
    }

    let mut slowest = std::time::Duration::ZERO;
    for _ in 0..2 {
        let enough = scene.provider.metric(CUTS, &[]).await? + 2.0 * lanes.len() as f64;
        becomes("more cuts", true, || async { Ok(scene.provider.metric(CUTS, &[]).await? >= enough) }).await?;
        for lane in &lanes {
            let edited = Instant::now();
            lane.repairs(&scene).await?;
            slowest = slowest.max(edited.elapsed());
        }
    }
    announce(&format!("behind proxies that cut streams, the slowest of ten repairs took {slowest:.1?}"));
    assert_untroubled(&scene, settled);

    scene.argocd.start(Role::Controller).await?;
    try_join_all(lanes.iter().map(|lane| lane.edits_and_deletes(&scene))).await.map(drop)
}

#[tokio::test]
async fn a_rolling_restart_of_argo_cd_shows_in_no_condition_and_no_event() -> Result<()> {
    let scene = Scene::exclusive(Scope::Cluster).await?;
    let replicas = furnish(&scene).await?;
    let service = Listener::balance(replicas.iter().map(Replica::address).collect()).await?;
    let direct = json!({"serverAddr": service.address().to_string(), "plainText": true, "insecure": false});
    let mut lanes = vec![Lane::open(&scene, "service", direct).await?];
    for make in [Make::NginxGrpc, Make::NginxGrpcWeb, Make::HaProxy, Make::Traefik] {
        lanes.push(Lane::through(&scene, &replicas, make, &[]).await?);
    }
    for lane in &lanes {
        lane.config.condition("EventsFlowing", "True", "").await?;
    }

    let settled = Instant::now();
    for replica in &replicas {
        replica.stop().await?;
        try_join_all(lanes.iter().map(|lane| lane.repairs(&scene))).await?;
        replica.start().await?;
    }
    assert_untroubled(&scene, settled);
    try_join_all(lanes.iter().map(|lane| lane.edits_and_deletes(&scene))).await.map(drop)
}

both_scopes!(a_proxy_that_holds_events_back_is_named_and_the_poll_repairs);

async fn a_proxy_that_holds_events_back_is_named_and_the_poll_repairs(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let replicas = furnish(&scene).await?;
    // The buffer is larger than all the events of this test.
    let buffering = ("proxy_buffering off;", "proxy_buffering on; proxy_buffer_size 256k; proxy_buffers 4 256k;");
    let lane = Lane::through(&scene, &replicas, Make::NginxGrpcWeb, &[buffering]).await?;
    lane.config.condition("EventsFlowing", "False", "turn off the proxy's response buffering").await?;
    lane.config.condition("Ready", "True", "").await?;
    lane.repairs(&scene).await?;

    lane.config.patch(json!({"spec": {"serverAddr": scene.proxy.address().to_string()}})).await?;
    lane.config.condition("EventsFlowing", "True", "").await?;
    lane.edits_and_deletes(&scene).await
}
