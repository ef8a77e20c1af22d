//! What Argo CD's configs have of their own: a client, and a check that it works.

use argocd_client::{Client, Clients, Credentials, Denial, Endpoint, Error, Server, ServerName, Session};
use crossplane_runtime::{
    api::{Key, Result, SecretKeyRef, clock, conditions::Condition},
    config::{Backend, Unhealthy},
    controller::Secrets,
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    event_flow::EventFlow,
    listed::ListedApplications,
    spec::Spec,
    token_expiry::{self, ExpiryMetric},
};

pub struct ArgoCd {
    pub clients: Clients,
    pub expiries: ExpiryMetric,
}

#[derive(PartialEq)]
pub struct Settings {
    pub server: ServerName,
    pub endpoint: Endpoint,
    pub credentials: Credentials,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    /// The version of Argo CD.
    #[serde(skip_serializing_if = "Option::is_none")]
    server_version: Option<String>,
    /// The account that Argo CD takes the provider for.
    #[serde(skip_serializing_if = "Option::is_none")]
    account: Option<String>,
    /// What carries the calls: gRPC, or gRPC-Web.
    #[serde(skip_serializing_if = "Option::is_none")]
    transport: Option<String>,
    /// When the token expires, in RFC 3339. A token that never does, and a login by password, have no such time.
    #[serde(skip_serializing_if = "Option::is_none")]
    token_expires_at: Option<String>,
}

/// A client, and what its server last said of itself.
pub struct Sessions {
    client: Client,
    credentials: Credentials,
    server: Mutex<Option<Server>>,
    pub event_flow: EventFlow,
    pub listed: ListedApplications,
}

impl Sessions {
    /// With `refresh`, asks the server about itself again, since it may have been upgraded.
    pub async fn session(&self, refresh: bool) -> Result<Session, Error> {
        let known = self.server.lock().clone().filter(|_| !refresh);
        let anonymous = self.credentials == Credentials::None;
        let server = match known {
            Some(server) => server,
            None if anonymous => Server::ask(&self.client).await?.with_namespace(&self.client).await?,
            None => Server::ask(&self.client).await?,
        };
        *self.server.lock() = Some(server.clone());
        Ok(Session { client: self.client.clone(), server, anonymous })
    }
}

impl Backend for ArgoCd {
    type Spec = Spec;
    type Settings = Settings;
    type Client = Sessions;
    type Status = Status;

    async fn settings(config: &Key, spec: &Spec, secrets: &Secrets) -> Result<Settings> {
        let endpoint = spec.endpoint(secrets).await?;
        let credentials = spec.credentials(config, secrets).await?;
        Ok(Settings { server: spec.server_name(config, &endpoint)?, endpoint, credentials })
    }

    fn open(&self, Settings { server, endpoint, credentials }: &Settings) -> Result<Sessions> {
        let client = self.clients.connect_to(server.clone(), endpoint.clone(), credentials.clone())?;
        Ok(Sessions {
            client,
            credentials: credentials.clone(),
            server: Mutex::default(),
            event_flow: EventFlow::default(),
            listed: ListedApplications::default(),
        })
    }

    fn server(settings: &Settings) -> String {
        settings.server.to_string()
    }

    async fn probe(sessions: &Sessions) -> Result<Status, Unhealthy> {
        let failed = |error: Error| {
            let about_credentials = error.is_token_rejected() || matches!(error, Error::NoCredentials(_));
            Unhealthy {
                reason: if about_credentials { "Unauthenticated" } else { "Unreachable" },
                message: error.to_string(),
            }
        };
        let session = sessions.session(true).await.map_err(failed)?;
        let account = session.account().await.map_err(failed)?;
        if session.anonymous {
            // Argo CD tells anyone who they are. Only another call shows whether it lets in callers without a token.
            session.may_read_all("projects", "*").await.map_err(failed)?;
        }
        if account.is_none() {
            return Err(Unhealthy { reason: "Unauthenticated", message: Denial::TokenNotAccepted.to_string() });
        }
        Ok(Status {
            server_version: Some(session.server.version),
            account,
            transport: session.client.uses_grpc_web().map(|web| if web { "gRPC-Web" } else { "gRPC" }.to_owned()),
            token_expires_at: token_expiry::of(&sessions.credentials).await.map(|expiry| expiry.at.to_string()),
        })
    }

    async fn expiry_warning(sessions: &Sessions) -> Option<String> {
        token_expiry::warning(&token_expiry::of(&sessions.credentials).await?, clock::now())
    }

    fn event_flow(sessions: &Sessions) -> Option<Condition> {
        sessions.event_flow.condition()
    }

    fn measure(&self, config: &Key, status: Option<&Status>) {
        self.expiries.set(config, status.and_then(|status| status.token_expires_at.as_ref()?.parse().ok()));
    }

    fn secret_refs(spec: &Spec) -> Vec<&SecretKeyRef> {
        spec.secret_refs().collect()
    }

    fn needs_rereading(spec: &Spec) -> bool {
        spec.has_password_file()
    }
}
