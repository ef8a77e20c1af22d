//! Sends each request to the gRPC service that its path names.

use std::{
    convert::Infallible,
    task::{Context, Poll},
};

use futures::future::BoxFuture;
use http::{Request, Response};
use tonic::{Status, body::Body};

use super::Simulator;
use crate::wire::*;

const MESSAGE_LIMIT: usize = 200 << 20;

/// What may differ between two API servers of one Argo CD.
#[derive(Clone, Copy)]
pub struct ServerFlags {
    /// `ARGOCD_GRPC_MAX_SIZE_MB`, in bytes.
    pub message_limit: usize,
    /// `--disable-auth`.
    pub disable_auth: bool,
}

impl Default for ServerFlags {
    fn default() -> Self {
        Self { message_limit: MESSAGE_LIMIT, disable_auth: false }
    }
}

impl ServerFlags {
    pub(super) fn of<T>(request: &tonic::Request<T>) -> Self {
        request.extensions().get().copied().unwrap_or_default()
    }
}

/// A [`Simulator`]'s API as native gRPC.
#[derive(Clone)]
pub struct Service(Simulator, ServerFlags);

impl Service {
    pub(super) fn new(simulator: Simulator) -> Self {
        Self(simulator, ServerFlags::default())
    }

    pub fn with_flags(self, flags: ServerFlags) -> Self {
        Self(self.0, flags)
    }

    fn route(&self, request: Request<Body>) -> BoxFuture<'static, Result<Response<Body>, Infallible>> {
        let service = request.uri().path().split('/').nth(1).unwrap_or_default();
        macro_rules! route {
            ($($package:ident :: $module:ident :: $server:ident),* $(,)?) => {$(
                if service == $package::$module::SERVICE_NAME {
                    let server = $package::$module::$server::new(self.0.clone());
                    return tower::Service::call(&mut server.max_decoding_message_size(self.1.message_limit), request);
                }
            )*};
        }
        route!(
            account::account_service_server::AccountServiceServer,
            application::application_service_server::ApplicationServiceServer,
            applicationset::application_set_service_server::ApplicationSetServiceServer,
            certificate::certificate_service_server::CertificateServiceServer,
            cluster::cluster_service_server::ClusterServiceServer,
            cluster::settings_service_server::SettingsServiceServer,
            gpgkey::gpg_key_service_server::GpgKeyServiceServer,
            project::project_service_server::ProjectServiceServer,
            repocreds::repo_creds_service_server::RepoCredsServiceServer,
            repository::repository_service_server::RepositoryServiceServer,
            session::session_service_server::SessionServiceServer,
            version::version_service_server::VersionServiceServer,
        );
        Box::pin(std::future::ready(Ok(Status::unimplemented(format!("unknown service {service}")).into_http())))
    }
}

impl tower::Service<Request<Body>> for Service {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        request.extensions_mut().insert(self.1);
        let renewal = self.0.state().renewal(request.headers()).and_then(|token| token.try_into().ok());
        let reply = self.route(request);
        Box::pin(async move {
            let mut response = reply.await?;
            if let Some(token) = renewal {
                response.headers_mut().insert("renew-token", token);
            }
            Ok(response)
        })
    }
}
