use std::task::{Context, Poll};

use futures::{FutureExt, future::BoxFuture};
use http::{Request, Response, Version};

use crate::{
    net::http::{Body, Upstream},
    wire::{
        account::account_service_client::AccountServiceClient,
        application::application_service_client::ApplicationServiceClient,
        applicationset::application_set_service_client::ApplicationSetServiceClient,
        certificate::certificate_service_client::CertificateServiceClient,
        cluster::{cluster_service_client::ClusterServiceClient, settings_service_client::SettingsServiceClient},
        gpgkey::gpg_key_service_client::GpgKeyServiceClient,
        project::project_service_client::ProjectServiceClient,
        repocreds::repo_creds_service_client::RepoCredsServiceClient,
        repository::repository_service_client::RepositoryServiceClient,
        session::session_service_client::SessionServiceClient,
        version::version_service_client::VersionServiceClient,
    },
};

/// Native gRPC to Argo CD with one caller's token, or with none.
#[derive(Clone)]
pub struct Channel {
    upstream: Upstream,
    token: Option<String>,
}

macro_rules! clients {
    ($($name:ident: $client:ident),* $(,)?) => {$(
        pub fn $name(&self) -> $client<Self> {
            $client::new(self.clone()).max_decoding_message_size(usize::MAX)
        }
    )*};
}

impl Channel {
    pub fn anonymous(upstream: Upstream) -> Self {
        Self { upstream, token: None }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { upstream: self.upstream.clone(), token: Some(token.to_owned()) }
    }

    clients! {
        accounts: AccountServiceClient,
        applications: ApplicationServiceClient,
        application_sets: ApplicationSetServiceClient,
        certificates: CertificateServiceClient,
        clusters: ClusterServiceClient,
        gpg_keys: GpgKeyServiceClient,
        projects: ProjectServiceClient,
        repo_creds: RepoCredsServiceClient,
        repositories: RepositoryServiceClient,
        sessions: SessionServiceClient,
        settings: SettingsServiceClient,
        versions: VersionServiceClient,
    }
}

impl tower::Service<Request<Body>> for Channel {
    type Response = Response<Body>;
    type Error = anyhow::Error;
    type Future = BoxFuture<'static, anyhow::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<anyhow::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let Self { upstream, token } = self.clone();
        async move {
            *request.version_mut() = Version::HTTP_2;
            if let Some(token) = token {
                request.headers_mut().insert("token", token.parse()?);
            }
            upstream.send(request).await
        }
        .boxed()
    }
}
