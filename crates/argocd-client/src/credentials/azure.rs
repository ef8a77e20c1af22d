//! Azure workload identity: trades the pod's service account token for one from Microsoft Entra ID.

use std::{path::PathBuf, sync::Arc, time::Duration};

use http::{Request, StatusCode, Uri, header::CONTENT_TYPE};
use http_body_util::{BodyExt, Full, Limited};
use serde::Deserialize;
use tokio::time::{Instant, timeout};

use super::invalid;
use crate::{
    Address, Error, Fault, SetupError,
    environment::Environment,
    latest::Latest,
    secret::{Token, renewal_time},
    transport::{Dialer, Tls, Trust, dial_fault},
};

const PUBLIC_CLOUD: &str = "https://login.microsoftonline.com";
const DEADLINE: Duration = Duration::from_secs(30);
/// How long a failure stands, so that many resources do not each ask again.
const FAILURE_KEPT: Duration = Duration::from_secs(5);
const MAX_ANSWER_BYTES: usize = 256 << 10;

/// What is unset comes from the variables that Azure's webhook gives the pod.
#[derive(Clone, Debug, PartialEq)]
pub struct AzureIdentity {
    /// By default, `AZURE_CLIENT_ID`.
    pub client_id: Option<String>,
    /// By default, `AZURE_TENANT_ID`.
    pub tenant_id: Option<String>,
    /// By default, `AZURE_FEDERATED_TOKEN_FILE`.
    pub token_file: Option<PathBuf>,
    /// The scopes to ask for.
    pub scopes: Vec<String>,
}

pub struct Azure {
    exchange: Arc<Exchange>,
    /// The outcome, and until when it stands.
    token: Latest<(Result<Token, String>, Instant)>,
}

struct Exchange {
    dialer: Arc<Dialer>,
    url: Uri,
    client_id: String,
    token_file: PathBuf,
    scope: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    access_token: String,
    expires_in: u64,
    error_codes: Vec<u64>,
}

impl Azure {
    pub fn new(identity: AzureIdentity, environment: &Environment) -> Result<Self, SetupError> {
        let setting = |given: Option<String>, field: &str, variable: &str| {
            let given = given.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
            given.or_else(|| environment.get(variable)).ok_or_else(|| {
                invalid(format!("need azureWorkloadIdentityOptions.{field}, since the provider has no {variable}"))
            })
        };
        let client_id = setting(identity.client_id, "clientID", "AZURE_CLIENT_ID")?;
        let tenant = setting(identity.tenant_id, "tenantID", "AZURE_TENANT_ID")?;
        let token_file = identity.token_file.map(|path| path.to_string_lossy().into_owned());
        let token_file = setting(token_file, "tokenFilePath", "AZURE_FEDERATED_TOKEN_FILE")?.into();
        if !tenant.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.')) {
            return Err(invalid("give an Azure tenantID with characters other than letters, digits, hyphens and dots"));
        }
        let scope = identity.scopes.iter().flat_map(|scope| scope.split_whitespace()).collect::<Vec<_>>().join(" ");
        if scope.is_empty() {
            return Err(invalid("need audiences: the scopes to ask Azure for"));
        }
        let (dialer, url) = token_endpoint(&tenant, environment).ok_or_else(|| {
            SetupError::new("AZURE_AUTHORITY_HOST", "must be an https:// URL, reached directly or by an http:// proxy")
        })?;
        let exchange = Exchange { dialer: Arc::new(dialer), url, client_id, token_file, scope };
        Ok(Self { exchange: Arc::new(exchange), token: Latest::default() })
    }

    pub async fn token(&self) -> Result<Token, Error> {
        let fetch = || {
            let exchange = self.exchange.clone();
            async move {
                match timeout(DEADLINE, exchange.run()).await.unwrap_or_else(|_| Err(Fault::Silent.to_string())) {
                    Ok((token, seconds)) => (Ok(token), renewal_time(seconds)),
                    Err(reason) => (Err(reason), Instant::now() + FAILURE_KEPT),
                }
            }
        };
        let (token, _) = self.token.get(|(_, until)| Instant::now() < *until, fetch).await;
        token.map_err(|reason| {
            Error::NoCredentials(format!(
                "cannot get a token from Azure at {}: {reason}; check credentials and the federated identity",
                self.exchange.url.host().unwrap_or_default()
            ))
        })
    }
}

/// Plain HTTP is allowed on loopback alone, since the request carries the pod's identity.
fn token_endpoint(tenant: &str, environment: &Environment) -> Option<(Dialer, Uri)> {
    let authority = environment.get("AZURE_AUTHORITY_HOST").unwrap_or_else(|| PUBLIC_CLOUD.to_owned());
    let plain_text = authority.starts_with("http://");
    let address = Address::parse(&authority, plain_text).ok().filter(|address| !plain_text || address.is_loopback())?;
    let tls = if plain_text { None } else { Some(Tls::new(&address, Trust::System, None).ok()?) };
    let url = format!("{}/{tenant}/oauth2/v2.0/token", address.origin(plain_text)).parse().ok()?;
    Some((Dialer::new(&address, tls, environment, Default::default()).ok()?, url))
}

impl Exchange {
    /// A token and the seconds for which it is valid.
    async fn run(&self) -> Result<(Token, u64), String> {
        // Read each time, since the kubelet replaces it.
        let assertion = Token::read(&self.token_file).await?;
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair("grant_type", "client_credentials")
            .append_pair("client_id", &self.client_id)
            .append_pair("scope", &self.scope)
            .append_pair("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
            .append_pair("client_assertion", assertion.expose())
            .finish();
        let request = Request::post(&self.url)
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(Full::from(form))
            .map_err(|error| error.to_string())?;
        let pool = self.dialer.clone().http1_pool();
        let response = pool.request(request).await.map_err(|e| dial_fault(&e).unwrap_or(Fault::Closed).to_string())?;

        let status = response.status();
        let body = Limited::new(response.into_body(), MAX_ANSWER_BYTES).collect().await.ok();
        let answer: Answer = body.and_then(|body| serde_json::from_slice(&body.to_bytes()).ok()).unwrap_or_default();
        if status != StatusCode::OK {
            // Azure's description has a new trace id and time in each answer. Its codes are stable, and documented.
            let codes: String = answer.error_codes.iter().take(3).map(|code| format!(", AADSTS{code}")).collect();
            return Err(format!("it answered HTTP {status}{codes}"));
        }
        let token =
            Token::parse(&answer.access_token).map_err(|problem| format!("the token in its answer {problem}"))?;
        Ok((token, answer.expires_in))
    }
}
