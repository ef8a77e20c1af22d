//! The simulator, behind a port that behaves like the real server's.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    sync::{Arc, Mutex},
};

use anyhow::{Result, bail};
use http::{Request, Response, StatusCode, Version, header::CONTENT_TYPE};
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt};

use super::{ArgoCd, Role, counts::Tally};
use crate::{
    ControlPlane,
    net::{
        Listener,
        http::{Body, Front, reply, serve},
        tls::Authority,
    },
    runtime,
    simulator::{self, Options, ServerFlags, Service, Simulator},
};

pub struct Simulated {
    pub simulator: Simulator,
    pub calls: Arc<Tally>,
    listener: Listener,
    /// Each account's part of `policy.csv`.
    policies: Mutex<BTreeMap<String, String>>,
}

impl Simulated {
    pub async fn launch(plane: &ControlPlane, authority: &Authority) -> Result<Self> {
        // Tests may sync to this namespace or put Secrets there, as they can with the real server.
        plane.create_namespace(ArgoCd::NAMESPACE).await?;
        let options = Options {
            kube: Some(plane.client()),
            application_namespaces: vec![ArgoCd::APP_NAMESPACES.into()],
            ..Options::default()
        };
        let simulator = runtime::run(async { Simulator::new(options) }).await;
        let service = simulator.service();
        let front = Front { tls: Some(authority.server(&["http/1.1", "h2"], None)?), http1_only: false };
        let calls = Arc::<Tally>::default();
        let tally = calls.clone();
        let listener = serve(front, move |request| {
            tally.count(request.uri().path());
            route(service.clone(), request)
        })
        .await?;
        Ok(Self { simulator, calls, listener, policies: Mutex::default() })
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.address()
    }

    pub async fn replica(&self, flags: ServerFlags) -> Result<Listener> {
        let service = self.simulator.service().with_flags(flags);
        serve(Front::default(), move |request| route(service.clone(), request)).await
    }

    pub fn set_policy(&self, account: &str, csv: String) {
        let mut policies = self.policies.lock().unwrap();
        policies.insert(account.to_owned(), csv);
        self.simulator.set_policy(&Vec::from_iter(policies.values().map(String::as_str)).join("\n"));
    }

    pub async fn stop(&self, role: Role) {
        match behind_the_port(role) {
            Some(role) => self.simulator.set_running(role, false),
            None => self.listener.cut_off().await,
        }
    }

    pub async fn start(&self, role: Role) -> Result<()> {
        let Some(role) = behind_the_port(role) else { return self.listener.restore().await };
        let simulator = self.simulator.clone();
        runtime::run(async move { simulator.set_running(role, true) }).await;
        Ok(())
    }
}

fn behind_the_port(role: Role) -> Option<simulator::Role> {
    match role {
        Role::Server => None,
        Role::RepoServer => Some(simulator::Role::RepoServer),
        Role::Controller => Some(simulator::Role::Controller),
        Role::SetController => Some(simulator::Role::SetController),
    }
}

/// Argo CD takes exactly one content type in each version of HTTP.
async fn route(service: Service, request: Request<Body>) -> Result<Response<Body>> {
    let content_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    match (request.version(), content_type) {
        (Version::HTTP_2, Some("application/grpc")) => Ok(service.oneshot(request).await?),
        (Version::HTTP_2, _) => bail!("only native gRPC is served over HTTP/2"),
        (_, Some("application/grpc-web+proto")) => Ok(GrpcWebLayer::new().layer(service).oneshot(request).await?),
        _ => Ok(reply(StatusCode::NOT_FOUND, "404 page not found\n")),
    }
}
