//! A ProviderConfig's spec, and the endpoint and credentials that it comes to.

use std::path::PathBuf;

use argocd_client::{Address, AzureIdentity, ClientCertificate, Endpoint, Headers, ServerName};
use crossplane_runtime::{
    api::{
        ApiType, Failure, Key, Result, SecretKeyRef,
        crd::{schema_of, string, with},
    },
    controller::Secrets,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// The address, the transport, the credentials, and the rules for the resources that use them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Spec {
    /// The host of Argo CD's API server, with a port unless that is 443. Set this or serverAddrSecretRef.
    server_addr: Option<String>,
    /// The address in a Secret, in place of serverAddr. It is not kept secret: messages and annotations show it.
    server_addr_secret_ref: Option<SecretKeyRef>,
    /// Connects without TLS.
    #[serde(default)]
    plain_text: bool,
    /// Accepts any certificate from the server.
    #[serde(default)]
    insecure: bool,
    /// Uses gRPC-Web over HTTP/1.1 from the start. Otherwise it is chosen when native gRPC cannot pass.
    #[serde(default)]
    grpc_web: bool,
    /// The path that Argo CD is served under. It implies grpcWeb.
    grpc_web_root_path: Option<String>,
    /// The certificate authorities to trust instead of the system's, in PEM.
    ca_secret_ref: Option<SecretKeyRef>,
    /// A client certificate for a proxy in front of Argo CD, in PEM.
    client_cert_secret_ref: Option<SecretKeyRef>,
    /// The key of the client certificate, in PEM.
    client_key_secret_ref: Option<SecretKeyRef>,
    /// Headers to add to every call, one `Name: value` a line.
    headers_secret_ref: Option<SecretKeyRef>,
    /// Who the provider is to Argo CD.
    credentials: Credentials,
    // Only some types of config have this, so `schema` adds it.
    #[schemars(skip)]
    same_server_as: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Credentials {
    /// Where the token comes from. A namespaced ProviderConfig may use only Secret and None.
    source: Source,
    /// Logs in as this local account. The value from the source is then its password, not a token.
    username: Option<String>,
    /// The value, for the source Secret.
    secret_ref: Option<SecretKeyRef>,
    /// The value, for the source Environment.
    env: Option<Variable>,
    /// The value, for the source Filesystem.
    fs: Option<File>,
    /// The scopes to ask for, for the source AzureWorkloadIdentity.
    #[serde(default)]
    audiences: Vec<String>,
    /// Settings for the source AzureWorkloadIdentity.
    #[serde(default)]
    azure_workload_identity_options: AzureOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
enum Source {
    None,
    Secret,
    Environment,
    Filesystem,
    AzureWorkloadIdentity,
}

#[derive(Deserialize, JsonSchema)]
struct Variable {
    /// The name of an environment variable of the provider.
    name: String,
}

#[derive(Deserialize, JsonSchema)]
struct File {
    /// The path of a file in the provider's pod.
    path: PathBuf,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
struct AzureOptions {
    /// The identity's client ID. By default, AZURE_CLIENT_ID.
    #[serde(rename = "clientID")]
    client_id: Option<String>,
    /// The identity's tenant ID. By default, AZURE_TENANT_ID.
    #[serde(rename = "tenantID")]
    tenant_id: Option<String>,
    /// The file with the federated token. By default, AZURE_FEDERATED_TOKEN_FILE.
    #[serde(rename = "tokenFilePath")]
    token_file_path: Option<PathBuf>,
}

fn same_server_as_schema() -> Value {
    let description = "The `serverAddr` by which other configs know the same Argo CD, followed by their \
        `grpcWebRootPath` if they have one. Resources of these configs that name one object then have one owner, and \
        do not undo each other's writes. The provider does not connect to this address.";
    let rule = json!({
        "rule": "self.matches('^(?i)(https?://)?([a-z0-9._-]+|[[][0-9a-f:.]+[]])(:[0-9]{1,5})?(/[^?#@ ]*)?$')",
        "message": "write the other config's serverAddr, such as argocd.example.com:443, followed by its \
            grpcWebRootPath if it has one",
    });
    with(string(description), json!({"maxLength": 512, "x-kubernetes-validations": [rule]}))
}

impl Spec {
    pub fn schema(api: &ApiType) -> Value {
        let mut schema = schema_of::<Self>();
        if !api.namespaced {
            schema = with(schema, json!({"properties": {"sameServerAs": same_server_as_schema()}}));
        }
        schema
    }

    /// The name under which objects are owned. A tenant may not choose it, or a server of their own could vouch for
    /// claims on another's objects.
    pub fn server_name(&self, config: &Key, endpoint: &Endpoint) -> Result<ServerName> {
        match self.same_server_as.as_deref().filter(|_| !config.api.namespaced) {
            Some(name) => Ok(ServerName::parse("sameServerAs", name)?),
            None => Ok(endpoint.server_name()),
        }
    }

    pub fn secret_refs(&self) -> impl Iterator<Item = &SecretKeyRef> {
        let token = self.credentials.secret_ref.iter().filter(|_| self.credentials.source == Source::Secret);
        let others = [
            &self.server_addr_secret_ref,
            &self.ca_secret_ref,
            &self.client_cert_secret_ref,
            &self.client_key_secret_ref,
            &self.headers_secret_ref,
        ];
        token.chain(others.into_iter().flatten())
    }

    /// Whether something was read that no watch tells us of when it changes.
    pub fn has_password_file(&self) -> bool {
        self.credentials.source == Source::Filesystem && self.credentials.username.is_some()
    }

    async fn address(&self, secrets: &Secrets) -> Result<Address> {
        match (&self.server_addr, &self.server_addr_secret_ref) {
            (Some(address), None) => Ok(Address::parse(address, self.plain_text)?),
            (None, Some(reference)) => {
                let value = secrets.value("serverAddrSecretRef", reference).await?;
                Address::parse(value.text()?, self.plain_text)
                    .map_err(|error| Failure::new(format!("{}: {error}", value.origin)))
            }
            _ => Err(Failure::new("set either serverAddr or serverAddrSecretRef")),
        }
    }

    pub async fn endpoint(&self, secrets: &Secrets) -> Result<Endpoint> {
        let certificate = secrets.optional("clientCertSecretRef", self.client_cert_secret_ref.as_ref()).await?;
        let key = secrets.optional("clientKeySecretRef", self.client_key_secret_ref.as_ref()).await?;
        if certificate.is_some() != key.is_some() {
            return Err(Failure::new("clientCertSecretRef and clientKeySecretRef go together; set both or neither"));
        }
        let headers = secrets.optional("headersSecretRef", self.headers_secret_ref.as_ref()).await?;
        Ok(Endpoint {
            address: self.address(secrets).await?,
            plain_text: self.plain_text,
            insecure: self.insecure,
            grpc_web: self.grpc_web,
            root_path: self.grpc_web_root_path.clone().filter(|path| !path.is_empty()),
            ca_pem: secrets.optional("caSecretRef", self.ca_secret_ref.as_ref()).await?.map(|ca| ca.bytes),
            client_certificate: certificate
                .zip(key)
                .map(|(cert, key)| ClientCertificate { cert_pem: cert.bytes, key_pem: key.bytes }),
            headers: match headers {
                Some(headers) => Headers::parse(headers.text()?)?,
                None => Headers::default(),
            },
        })
    }

    pub async fn credentials(&self, config: &Key, secrets: &Secrets) -> Result<argocd_client::Credentials> {
        let Credentials { source, username, .. } = &self.credentials;
        let username = username.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let missing =
            |field| Failure::new(format!("credentials.source is {source:?}, so credentials.{field} must be set"));
        let value = match source {
            Source::None => return Ok(argocd_client::Credentials::None),
            Source::Secret => {
                let reference = self.credentials.secret_ref.as_ref().ok_or_else(|| missing("secretRef"))?;
                secrets.value("credentials.secretRef", reference).await?.text()?.to_owned()
            }
            // Whoever writes a namespaced config also chooses the address that the pod's identity would be sent to.
            _ if config.api.namespaced => {
                return Err(Failure::new(format!(
                    "credentials.source {source:?} belongs to the provider's pod, so a namespaced ProviderConfig may \
                     not use it; use a Secret, or a ClusterProviderConfig"
                )));
            }
            Source::Environment => {
                let name = &self.credentials.env.as_ref().ok_or_else(|| missing("env"))?.name;
                std::env::var(name)
                    .map_err(|_| Failure::new(format!("credentials.env: the provider has no variable {name:?}")))?
            }
            Source::Filesystem => {
                let path = &self.credentials.fs.as_ref().ok_or_else(|| missing("fs"))?.path;
                if username.is_none() {
                    return Ok(argocd_client::Credentials::TokenFile(path.clone()));
                }
                let unreadable =
                    |error| Failure::new(format!("credentials.fs: cannot read {}: {error}", path.display()));
                tokio::fs::read_to_string(path).await.map_err(unreadable)?
            }
            Source::AzureWorkloadIdentity => {
                let AzureOptions { client_id, tenant_id, token_file_path } =
                    self.credentials.azure_workload_identity_options.clone();
                let scopes = self.credentials.audiences.clone();
                return Ok(argocd_client::Credentials::Azure(AzureIdentity {
                    client_id,
                    tenant_id,
                    token_file: token_file_path,
                    scopes,
                }));
            }
        };
        let value = value.trim_end_matches(['\r', '\n']).to_owned().into();
        Ok(match username {
            Some(username) => argocd_client::Credentials::Password { username: username.to_owned(), password: value },
            None => argocd_client::Credentials::Token(value),
        })
    }
}
