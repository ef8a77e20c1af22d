//! How a cluster is reached: a manifest's `config`, with its Secrets and its kubeconfig read and put together.

use std::{collections::BTreeMap, sync::Arc};

use argocd_client::{clusters::normalize, mirror::Shape};
use base64::{Engine, prelude::BASE64_STANDARD};
use crossplane_runtime::{
    api::{
        Failure, Result, SecretKeyRef,
        crd::{schema_of, with},
        validation::Part,
    },
    controller::SecretValue,
    managed::ResourceContext,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    kubeconfig::{self, Access, Login},
    onboarding::ServiceAccount,
};
use crate::kinds::shared::{
    declaration::{put, take},
    hidden::Form,
    schema,
};

pub const SERVER_NAME: &str = "/tlsClientConfig/serverName";

/// What a part of `config` is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Route,
    /// It goes with a credential.
    Username,
    Credential,
}

/// Each part of `config`, and whether replies show it. The order is that of the stored fingerprint.
pub const PARTS: [(&str, Purpose, bool); 12] = [
    ("/awsAuthConfig", Purpose::Credential, true),
    ("/proxyUrl", Purpose::Route, true),
    ("/disableCompression", Purpose::Route, true),
    ("/tlsClientConfig/insecure", Purpose::Route, true),
    // Only from Argo CD 3.4 on.
    (SERVER_NAME, Purpose::Route, true),
    ("/username", Purpose::Username, false),
    ("/password", Purpose::Credential, false),
    ("/bearerToken", Purpose::Credential, false),
    ("/execProviderConfig", Purpose::Credential, false),
    ("/tlsClientConfig/caData", Purpose::Route, false),
    ("/tlsClientConfig/certData", Purpose::Credential, false),
    ("/tlsClientConfig/keyData", Purpose::Credential, false),
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    server: String,
    config: Sources,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Sources {
    /// A kubeconfig. Its current context gives the server and the TLS settings, over those here, and the login, unless
    /// there is one here.
    kubeconfig_secret_ref: Option<SecretKeyRef>,
    /// What to use in place of the kubeconfig's own values, as for a private endpoint or a virtual cluster.
    #[serde(default)]
    kubeconfig_overrides: Overrides,
    /// The bearer token.
    bearer_token_secret_ref: Option<SecretKeyRef>,
    /// The password for basic authentication.
    password_secret_ref: Option<SecretKeyRef>,
    /// How TLS to the cluster is set up.
    #[serde(default)]
    tls_client_config: TlsSecrets,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Overrides {
    /// The URL of the cluster's API server.
    server: String,
    /// The name that the API server's certificate must have, if that is not the host of its URL.
    tls_server_name: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TlsSecrets {
    /// The certificate authorities to trust, in PEM. It beats caData.
    ca_data_secret_ref: Option<SecretKeyRef>,
    /// The client certificate, in PEM.
    cert_data_secret_ref: Option<SecretKeyRef>,
    /// The key of the client certificate, in PEM.
    key_data_secret_ref: Option<SecretKeyRef>,
}

pub fn schema() -> Result<Value> {
    let tls = schema::only(Shape::named("v1alpha1.TLSClientConfig"), &["insecure", "serverName", "caData"])?;
    let plain = ["username", "awsAuthConfig", "execProviderConfig", "proxyUrl", "disableCompression"];
    let own = json!({"properties": {"tlsClientConfig": tls, "serviceAccount": schema_of::<ServiceAccount>()}});
    Ok(with(with(schema::only(Shape::named("v1alpha1.ClusterConfig"), &plain)?, own), schema_of::<Sources>()))
}

/// The server that the manifest names, if it names one. A deletion reads no Secret that it can do without.
pub async fn server(resource: &ResourceContext) -> Result<Option<String>> {
    let Parameters { server, config } = resource.parameters()?;
    let is_known = resource.is_deleting() && !server.is_empty();
    let kubeconfig = if is_known { None } else { config.kubeconfig(resource, Login::Replaced).await? };
    let server = normalize(kubeconfig.as_ref().map_or(&server, |(access, _)| &access.server));
    Ok(Some(server.to_owned()).filter(|server| !server.is_empty()))
}

/// Whether the manifest's `config` has a login of its own, which then replaces that of a kubeconfig.
pub fn has_login(config: &Part) -> bool {
    let has = |field| config.at(field).is_set();
    ["awsAuthConfig", "execProviderConfig", "bearerTokenSecretRef", "passwordSecretRef"].into_iter().any(has)
        || has("tlsClientConfig.certDataSecretRef") && has("tlsClientConfig.keyDataSecretRef")
}

/// Argo CD's `ClusterConfig`.
#[derive(Default)]
pub struct Config {
    pub values: Value,
    /// The Secret that a part is from, if it is from one.
    pub sources: BTreeMap<&'static str, Arc<SecretValue>>,
    pub kubeconfig_version: Option<String>,
}

impl Config {
    /// Takes each part from the kubeconfig, else from its own Secret, else from the manifest.
    pub async fn read(resource: &ResourceContext) -> Result<Self> {
        let (manifest, Parameters { config: sources, .. }): (Value, _) =
            (resource.parameters()?, resource.parameters()?);
        let inline = Part::root(&manifest).at("config");
        let login = if has_login(&inline) { Login::Replaced } else { Login::Used };
        let kubeconfig = sources.kubeconfig(resource, login).await?;
        let referenced = sources.referenced(resource).await?;
        let mut config = Self { values: json!({}), ..Self::default() };
        for (part, purpose, _) in PARTS {
            let used = kubeconfig.as_ref().filter(|_| purpose == Purpose::Route || login == Login::Used);
            let overriding = used.and_then(|(access, source)| {
                // The TLS settings are the kubeconfig's as a whole, so that none is mixed with another's.
                let is_set = |value: &&Value| !value.is_null() || part.starts_with("/tlsClientConfig/");
                Some((access.config.pointer(part).filter(is_set)?, source))
            });
            let from_secret = overriding.or(referenced.get(part).map(|(value, source)| (value, source)));
            let value = from_secret.map(|(value, _)| value).or(inline.value.pointer(part));
            let Some(value) = value.filter(|value| !value.is_null()) else { continue };
            if purpose == Purpose::Credential {
                resource.secrets.conceal(value.as_str().unwrap_or_default());
            }
            put(&mut config.values, part, value.clone());
            config.sources.extend(from_secret.map(|(_, source)| (part, source.clone())));
        }
        // It is not in the Secret, so that Secret's version would not show a change of it.
        if !sources.kubeconfig_overrides.tls_server_name.trim().is_empty() {
            config.sources.remove(SERVER_NAME);
        }
        Ok(Self { kubeconfig_version: kubeconfig.map(|(_, secret)| secret.resource_version.clone()), ..config })
    }

    /// Takes the login out, and returns it as a `ClusterConfig` of its own.
    ///
    /// What is left holds no credential, so it is compared by value, and a refreshed kubeconfig changes nothing.
    pub fn take_login(&mut self) -> Value {
        let mut login = json!({});
        for (part, ..) in PARTS.into_iter().filter(|(_, purpose, _)| *purpose != Purpose::Route) {
            take(&mut self.values, part).into_iter().for_each(|value| put(&mut login, part, value));
        }
        self.sources.clear();
        login
    }
}

impl Sources {
    async fn kubeconfig(&self, resource: &ResourceContext, login: Login) -> Result<Option<(Access, Arc<SecretValue>)>> {
        let (secrets, reference) = (&resource.secrets, self.kubeconfig_secret_ref.as_ref());
        let Some(secret) = secrets.optional("config.kubeconfigSecretRef", reference).await? else { return Ok(None) };
        let mut access = kubeconfig::parse(secret.text()?, login)
            .map_err(|problem| Failure::new(format!("{} {problem}", secret.origin)))?;
        access.credentials().for_each(|credential| secrets.conceal(credential));
        let Overrides { server, tls_server_name } = &self.kubeconfig_overrides;
        match server.trim() {
            "" => {}
            url if url.contains("://") => access.server = url.to_owned(),
            address => access.server = format!("https://{address}"),
        }
        if !tls_server_name.trim().is_empty() {
            put(&mut access.config, SERVER_NAME, tls_server_name.trim().into());
        }
        Ok(Some((access, secret.into())))
    }

    /// The values behind the Secret references, by their place in `config`.
    async fn referenced(
        &self,
        resource: &ResourceContext,
    ) -> Result<BTreeMap<&'static str, (Value, Arc<SecretValue>)>> {
        let tls = &self.tls_client_config;
        let mut values = BTreeMap::new();
        for (part, reference) in [
            ("/password", &self.password_secret_ref),
            ("/bearerToken", &self.bearer_token_secret_ref),
            ("/tlsClientConfig/caData", &tls.ca_data_secret_ref),
            ("/tlsClientConfig/certData", &tls.cert_data_secret_ref),
            ("/tlsClientConfig/keyData", &tls.key_data_secret_ref),
        ] {
            let field = format!("config{}SecretRef", part.replace('/', "."));
            let Some(secret) = resource.secrets.optional(&field, reference.as_ref()).await? else { continue };
            let value = match part {
                "/password" => Form::Text.read(&secret)?,
                "/bearerToken" => Form::Token.read(&secret)?,
                _ => BASE64_STANDARD.encode(Form::Pem.read(&secret)?),
            };
            values.insert(part, (value.into(), secret.into()));
        }
        Ok(values)
    }
}
