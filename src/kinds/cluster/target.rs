//! The provider's own calls to a cluster that it registers.
//!
//! A tenant names the address. So every call is over TLS, to a path of ours, and bounded in time and size. No redirect
//! is followed, and of a reply only the message of a Kubernetes `Status` is ever shown.

use std::{error::Error as _, iter, time::Duration};

use argocd_client::egress_proxy;
use base64::{Engine, prelude::BASE64_STANDARD};
use crossplane_runtime::{api::shorten, managed::ResourceContext};
use http::{Method, Request, StatusCode, Uri, header};
use http_body_util::{BodyExt, Limited};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use x509_parser::pem::Pem;

use super::config::SERVER_NAME;
use crate::connection::ClusterClients;

const DEADLINE: Duration = Duration::from_secs(10);
const LONGEST_REPLY: usize = 256 << 10;
const LONGEST_MESSAGE: usize = 400;
const AUTHORITY: &str = "/tlsClientConfig/caData";
const INSECURE: &str = "/tlsClientConfig/insecure";

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// None of the logins is accepted, or has the right.
    #[error("the cluster refuses {0}")]
    Refused(String, StatusCode),
    #[error("the cluster answers {1}: {0}")]
    Answered(String, StatusCode),
    #[error("the provider cannot reach the cluster: {0}")]
    Unreachable(String),
    #[error("the provider cannot call the cluster: {0}")]
    Unusable(String),
}

/// Where a cluster is, and how its certificate is checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub server: String,
    /// A `ClusterConfig`, of which the login plays no part here.
    pub config: Value,
}

impl Site {
    /// Whether a credential that was meant for one may be shown to the other. One authority vouches for both.
    pub fn may_be(&self, other: &Self) -> bool {
        let authority =
            |site: &'_ Self| text(&site.config, AUTHORITY).filter(|_| !site.is_insecure()).map(str::to_owned);
        self.server == other.server || authority(self).is_some() && authority(self) == authority(other)
    }

    fn is_insecure(&self) -> bool {
        self.config.pointer(INSECURE) == Some(&Value::Bool(true))
    }

    /// Nothing in the result names a command or a file.
    fn client_config(&self, login: &Value) -> Result<kube::Config, String> {
        let url = if self.server.contains("://") { self.server.clone() } else { format!("https://{}", self.server) };
        let is_plain_https = |url: &Uri| url.scheme_str() == Some("https") && url.query().is_none();
        let url = url.parse().ok().filter(is_plain_https).ok_or("its address must be an https URL with no query")?;
        let proxy = match text(&self.config, "/proxyUrl") {
            Some(proxy) => Some(proxy.to_owned()),
            None => egress_proxy(&url).map_err(|error| error.to_string())?,
        };
        let mut config = kube::Config::new(url);
        config.proxy_url = proxy.map(|it| it.parse()).transpose().map_err(|_| "its proxy is not a URL")?;
        if config.proxy_url.as_ref().is_some_and(|it| !matches!(it.scheme_str(), Some("http" | "https"))) {
            return Err("its proxy must be an http or https URL".to_owned());
        }
        if let Some(authority) = text(&self.config, AUTHORITY) {
            let pem = BASE64_STANDARD.decode(authority).map_err(|_| "its certificate authority is not base64")?;
            config.root_cert = Some(Pem::iter_from_buffer(&pem).map_while(Result::ok).map(|it| it.contents).collect());
        }
        if self.is_insecure() {
            // With no roots at all, kube would load the system's.
            (config.accept_invalid_certs, config.root_cert) = (true, Some(Vec::new()));
        }
        config.tls_server_name = text(&self.config, SERVER_NAME).map(str::to_owned);
        config.default_retry = false;
        let (owned, auth) = (|part| text(login, part).map(str::to_owned), &mut config.auth_info);
        match owned("/bearerToken") {
            Some(token) => auth.token = Some(token.into()),
            None => (auth.username, auth.password) = (owned("/username"), owned("/password").map(Into::into)),
        }
        if let Some((certificate, key)) = owned("/tlsClientConfig/certData").zip(owned("/tlsClientConfig/keyData")) {
            (auth.client_certificate_data, auth.client_key_data) = (Some(certificate), Some(key.into()));
        }
        Ok(config)
    }
}

/// Whether a `ClusterConfig` holds a login that takes no command.
pub fn has_plain_login(config: &Value) -> bool {
    ["/bearerToken", "/password", "/tlsClientConfig/keyData"].into_iter().any(|part| text(config, part).is_some())
}

fn text<'a>(config: &'a Value, part: &str) -> Option<&'a str> {
    config.pointer(part)?.as_str().filter(|text| !text.is_empty())
}

struct Login {
    /// What messages call it.
    name: &'static str,
    config: Value,
    client: Option<kube::Client>,
}

/// One visit to a cluster. Each call tries the logins in turn, until one is not refused.
pub struct Target<'a> {
    resource: &'a ResourceContext,
    clients: ClusterClients,
    site: Site,
    logins: Vec<Login>,
}

impl<'a> Target<'a> {
    pub fn new(resource: &'a ResourceContext, clients: ClusterClients, site: &Site) -> Self {
        Self { resource, clients, site: site.clone(), logins: Vec::new() }
    }

    /// Adds the login of a `ClusterConfig`.
    pub fn with(mut self, name: &'static str, config: Option<Value>) -> Self {
        self.logins.extend(config.map(|config| Login { name, config, client: None }));
        self
    }

    /// The object at a path, if there is one.
    pub async fn get(&mut self, path: &str) -> Result<Option<Value>, Error> {
        match self.call(Method::GET, path, &Value::Null).await {
            Err(Error::Answered(_, StatusCode::NOT_FOUND)) => Ok(None),
            reply => reply.map(Some),
        }
    }

    /// A `PATCH` is a JSON merge patch.
    pub async fn call(&mut self, method: Method, path: &str, body: &Value) -> Result<Value, Error> {
        let (mut refusals, mut last) = (Vec::new(), StatusCode::UNAUTHORIZED);
        for login in &mut self.logins {
            let client = match &login.client {
                Some(client) => client,
                None => {
                    let config = self.site.client_config(&login.config).map_err(Error::Unusable)?;
                    let unusable =
                        |error| Error::Unusable(format!("{} or the CA is not valid: {}", login.name, cause(&error)));
                    login.client.insert((self.clients)(config).map_err(unusable)?)
                }
            };
            let exchange = tokio::time::timeout(DEADLINE, Box::pin(exchange(client, &method, path, body)));
            let late = |_| Error::Unreachable(format!("it does not answer within {DEADLINE:?}"));
            let (code, reply) = self.resource.aside(exchange).await.map_err(late)??;
            let is_status = reply.get("kind").is_some_and(|kind| kind == "Status");
            let message = text(&reply, "/message").filter(|_| is_status).unwrap_or("no reason is given");
            // Before it is cut, which could leave half a credential.
            let message = shorten(&self.resource.secrets.redact(message), LONGEST_MESSAGE);
            match code {
                StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                    refusals.push(format!("{} ({message})", login.name))
                }
                _ if code.is_success() && reply.is_object() => return Ok(reply),
                // A proxy in front of a cluster that has gone must not pass for the absence of an object.
                _ if !is_status => {
                    return Err(Error::Unreachable(format!("something else answers there, with {code}")));
                }
                _ => return Err(Error::Answered(message, code)),
            }
            last = code;
        }
        let refused = if refusals.is_empty() { "a call with no login".to_owned() } else { refusals.join(" and ") };
        Err(Error::Refused(refused, last))
    }
}

async fn exchange(
    client: &kube::Client,
    method: &Method,
    path: &str,
    body: &Value,
) -> Result<(StatusCode, Value), Error> {
    let media = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
    let content = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
    let request = Request::builder().method(method).uri(path).header(header::CONTENT_TYPE, media);
    let request = request.header(header::USER_AGENT, "provider-argocd").body(content.into());
    let sent = client.send(request.map_err(|error| Error::Unusable(error.to_string()))?).await;
    let (head, reply) = sent.map_err(|error| Error::Unreachable(cause(&error)))?.into_parts();
    let broken = |_| Error::Unreachable(format!("its reply breaks off, or passes {} KiB", LONGEST_REPLY >> 10));
    let reply = Limited::new(reply, LONGEST_REPLY).collect().await.map_err(broken)?.to_bytes();
    Ok((head.status, serde_json::from_slice(&reply).unwrap_or_default()))
}

fn cause(error: &kube::Error) -> String {
    iter::successors(error.source(), |cause| (*cause).source()).last().map_or(error.to_string(), ToString::to_string)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn site(server: &str, tls: Value) -> Site {
        Site { server: server.into(), config: json!({"tlsClientConfig": tls}) }
    }

    #[test]
    fn only_https_is_called_and_no_command_is_run() {
        for server in ["http://127.0.0.1", "https://127.0.0.1/a?b=", "file:///etc/passwd", "https://a b"] {
            assert!(site(server, json!({})).client_config(&json!({})).unwrap_err().contains("https URL"), "{server}");
        }
        let login = json!({"execProviderConfig": {"command": "sh"}, "awsAuthConfig": {"clusterName": "a"}});
        let config = site("127.0.0.1:6443", json!({})).client_config(&login).unwrap();
        assert_eq!(config.cluster_url, "https://127.0.0.1:6443/");
        assert_eq!(json!(config.auth_info), json!({}));
        assert!(!has_plain_login(&login));
    }

    #[test]
    fn another_address_may_be_the_same_cluster_only_under_the_same_authority() {
        let first = site("https://a", json!({"caData": "Y2E="}));
        assert!(first.may_be(&site("https://b", json!({"caData": "Y2E="}))));
        assert!(!first.may_be(&site("https://b", json!({"caData": "Y2E=", "insecure": true}))));
        assert!(!first.may_be(&site("https://b", json!({"caData": "b3RoZXI="}))));
        assert!(!site("https://a", json!({})).may_be(&site("https://b", json!({}))));
    }
}
