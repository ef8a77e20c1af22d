use std::task::{Context, Poll};

use futures::{FutureExt, future::BoxFuture};
use http::{Request, Response, Version};
use tower::Service;

use crate::{
    net::http::{Body, Upstream},
    simulator::{self, Simulator},
    wire,
};

/// Native gRPC to Argo CD with one caller's token, or with none.
#[derive(Clone)]
pub struct Channel {
    route: Route,
    token: Option<String>,
}

#[derive(Clone)]
enum Route {
    Network(Box<Upstream>),
    InProcess(simulator::Service),
}

macro_rules! clients {
    ($($name:ident: $($client:ident)::+),* $(,)?) => {$(
        pub fn $name(&self) -> wire::$($client)::+<Self> {
            wire::$($client)::+::new(self.clone()).max_decoding_message_size(usize::MAX)
        }
    )*};
}

impl Channel {
    pub fn anonymous(upstream: Upstream) -> Self {
        Self { route: Route::Network(upstream.into()), token: None }
    }

    pub(super) fn in_process(simulator: &Simulator) -> Self {
        Self { route: Route::InProcess(simulator.service()), token: None }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { route: self.route.clone(), token: Some(token.to_owned()) }
    }

    clients! {
        accounts: account::account_service_client::AccountServiceClient,
        applications: application::application_service_client::ApplicationServiceClient,
        application_sets: applicationset::application_set_service_client::ApplicationSetServiceClient,
        certificates: certificate::certificate_service_client::CertificateServiceClient,
        clusters: cluster::cluster_service_client::ClusterServiceClient,
        gpg_keys: gpgkey::gpg_key_service_client::GpgKeyServiceClient,
        projects: project::project_service_client::ProjectServiceClient,
        repo_creds: repocreds::repo_creds_service_client::RepoCredsServiceClient,
        repositories: repository::repository_service_client::RepositoryServiceClient,
        sessions: session::session_service_client::SessionServiceClient,
        settings: cluster::settings_service_client::SettingsServiceClient,
        versions: version::version_service_client::VersionServiceClient,
    }
}

impl Service<Request<Body>> for Channel {
    type Response = Response<Body>;
    type Error = anyhow::Error;
    type Future = BoxFuture<'static, anyhow::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<anyhow::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let Self { route, token } = self.clone();
        async move {
            *request.version_mut() = Version::HTTP_2;
            if let Some(token) = token {
                request.headers_mut().insert("token", token.parse()?);
            }
            match route {
                Route::Network(upstream) => upstream.send(request).await,
                Route::InProcess(mut service) => Ok(service.call(request).await?),
            }
        }
        .boxed()
    }
}
