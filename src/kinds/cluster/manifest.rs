//! A Cluster's manifest, with its Secrets and its kubeconfig read.

use std::collections::BTreeMap;

use argocd_client::{clusters::normalize, mirror::Shape};
use base64::{Engine, prelude::BASE64_STANDARD};
use crossplane_runtime::{
    api::{
        Failure, Result, SecretKeyRef,
        crd::{schema_of, with},
    },
    controller::SecretValue,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{OBJECT, kubeconfig};
use crate::kinds::shared::{
    Context,
    declaration::{Declaration, check_supported},
    hidden::{self, Form, Hidden, Readiness},
    schema, targets,
};

const FIELDS: [&str; 8] =
    ["server", "name", "namespaces", "project", "shard", "clusterResources", "labels", "annotations"];
/// Within `config`, what replies show. The server name is shown only from Argo CD 3.4 on.
const SHOWN: [&str; 4] = ["/awsAuthConfig", "/proxyUrl", "/disableCompression", "/tlsClientConfig/insecure"];
const SERVER_NAME: &str = "/tlsClientConfig/serverName";
/// Within `config`, what replies hide, and whether it is a way to authenticate.
pub const UNSHOWN: [(&str, bool); 7] = [
    ("/username", false),
    ("/password", true),
    ("/bearerToken", true),
    ("/execProviderConfig", true),
    ("/tlsClientConfig/caData", false),
    ("/tlsClientConfig/certData", true),
    ("/tlsClientConfig/keyData", true),
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Parameters {
    server: String,
    name: String,
    pub project: Option<String>,
    namespaces: Option<Vec<String>>,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
    config: ConfigSecrets,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ConfigSecrets {
    /// A kubeconfig. Its current context gives the server, the credentials and the TLS settings, over those here.
    kubeconfig_secret_ref: Option<SecretKeyRef>,
    /// The bearer token.
    bearer_token_secret_ref: Option<SecretKeyRef>,
    /// The password for basic authentication.
    password_secret_ref: Option<SecretKeyRef>,
    /// How TLS to the cluster is set up.
    #[serde(default)]
    tls_client_config: TlsSecrets,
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
    let config = with(
        schema::only(Shape::named("v1alpha1.ClusterConfig"), &plain)?,
        json!({"properties": {"tlsClientConfig": tls}}),
    );
    let own = json!({"properties": {"config": with(config, schema_of::<ConfigSecrets>())}});
    Ok(with(with(schema::only(OBJECT, &FIELDS)?, own), schema_of::<hidden::Parameters>()))
}

impl Parameters {
    /// The server that the manifest names, if it names one. A deletion reads no Secret that it can do without.
    pub async fn server(&self, cx: &Context<'_>) -> Result<Option<String>> {
        let from_kubeconfig =
            if cx.is_deleting() && !self.server.is_empty() { None } else { self.kubeconfig(cx).await? };
        let server = normalize(from_kubeconfig.as_ref().map_or(&self.server, |(access, _)| &access.server));
        Ok(Some(server.to_owned()).filter(|server| !server.is_empty()))
    }

    async fn kubeconfig(&self, cx: &Context<'_>) -> Result<Option<(kubeconfig::Access, SecretValue)>> {
        let reference = self.config.kubeconfig_secret_ref.as_ref();
        let Some(secret) = cx.secrets.optional("config.kubeconfigSecretRef", reference).await? else { return Ok(None) };
        let access = kubeconfig::parse(secret.text()?)
            .map_err(|problem| Failure::new(format!("{} {problem}", secret.origin)))?;
        access.credentials().for_each(|credential| cx.secrets.conceal(credential));
        Ok(Some((access, secret)))
    }
}

pub struct Wanted {
    pub server: String,
    pub project: String,
    pub declaration: Declaration,
    pub hidden: Hidden,
    pub readiness: Readiness,
    pub kubeconfig_version: Option<String>,
}

impl Wanted {
    pub async fn read(cx: &Context<'_>, server: &str) -> Result<Self> {
        let (mut parameters, own): (Parameters, hidden::Parameters) = (cx.parameters()?, cx.parameters()?);
        let manifest: Value = cx.parameters()?;
        let mut declaration = Declaration::new(OBJECT, json!({"server": server}));
        declaration.set_fields("", Some(&manifest), |field| ["project", "shard", "clusterResources"].contains(&field));
        // A name that is the cluster's last URL is Argo CD's default, late-initialised, and follows a move.
        if !parameters.name.is_empty() && Some(parameters.name.as_str()) != cx.output(targets::SERVER) {
            declaration.set("", "name", parameters.name.as_str().into());
        }
        if let Some(namespaces) = &parameters.namespaces {
            let split = namespaces.iter().flat_map(|listed| listed.split(',')).map(str::trim);
            declaration.set("", "namespaces", split.filter(|namespace| !namespace.is_empty()).collect());
        }
        // Argo CD keeps these two for itself and never shows them.
        parameters.labels.remove("argocd.argoproj.io/secret-type");
        parameters.annotations.remove("managed-by");
        declaration.set_keys("/labels", &parameters.labels);
        declaration.set_keys("/annotations", &parameters.annotations);

        let mut wanted = Self {
            server: server.to_owned(),
            project: parameters.project.clone().unwrap_or_default(),
            declaration,
            hidden: Hidden::new(&own),
            readiness: own.readiness,
            kubeconfig_version: None,
        };
        wanted.read_config(cx, &parameters, manifest.get("config").unwrap_or(&Value::Null)).await?;
        check_supported(OBJECT, &wanted.fresh(), &cx.connection.session.server)?;
        Ok(wanted)
    }

    pub fn fresh(&self) -> Value {
        let mut cluster = self.declaration.fresh();
        self.hidden.lay_over(&mut cluster);
        cluster
    }

    /// Takes each part of `config` from the kubeconfig, else from its own Secret, else from the manifest.
    async fn read_config(&mut self, cx: &Context<'_>, parameters: &Parameters, inline: &Value) -> Result<()> {
        let kubeconfig = parameters.kubeconfig(cx).await?;
        let referenced = referenced_values(cx, &parameters.config).await?;
        let shows_server_name = cx.connection.session.server.release() >= (3, 4);
        let parts = SHOWN.map(|part| (part, true, part == "/awsAuthConfig")).into_iter();
        let parts = parts
            .chain([(SERVER_NAME, shows_server_name, false)])
            .chain(UNSHOWN.map(|(part, secret)| (part, false, secret)));
        for (part, shown, authenticates) in parts {
            let overriding = kubeconfig.as_ref().and_then(|(access, source)| {
                // The TLS settings are the kubeconfig's as a whole, so that none is mixed with another's.
                let value = access
                    .config
                    .pointer(part)
                    .filter(|value| !value.is_null() || part.starts_with("/tlsClientConfig/"))?;
                Some((value, source))
            });
            let from_secret = overriding.or(referenced.get(part).map(|(value, source)| (value, source)));
            let value = from_secret.map(|(value, _)| value).or(inline.pointer(part));
            let Some(value) = value.filter(|value| !value.is_null()) else { continue };
            let pointer = format!("/config{part}");
            match (pointer.rsplit_once('/'), from_secret) {
                (Some((parent, key)), _) if shown => self.declaration.set(parent, key, value.clone()),
                (_, Some((_, source))) => self.hidden.secret(&pointer, value.clone(), source),
                _ => self.hidden.setting(&pointer, Some(value)),
            }
            if authenticates && value != "" && *value != json!({}) {
                self.hidden.authenticates();
                cx.secrets.conceal(value.as_str().unwrap_or_default());
            }
        }
        self.hidden.conceal_basic_auth(cx, "/config");
        self.kubeconfig_version = kubeconfig.map(|(_, secret)| secret.resource_version);
        Ok(())
    }
}

/// The values behind the Secret references, by their place in `config`.
async fn referenced_values(
    cx: &Context<'_>,
    config: &ConfigSecrets,
) -> Result<BTreeMap<&'static str, (Value, SecretValue)>> {
    let tls = &config.tls_client_config;
    let mut values = BTreeMap::new();
    for (part, reference) in [
        ("/password", &config.password_secret_ref),
        ("/bearerToken", &config.bearer_token_secret_ref),
        ("/tlsClientConfig/caData", &tls.ca_data_secret_ref),
        ("/tlsClientConfig/certData", &tls.cert_data_secret_ref),
        ("/tlsClientConfig/keyData", &tls.key_data_secret_ref),
    ] {
        let field = format!("config{}SecretRef", part.replace('/', "."));
        let Some(secret) = cx.secrets.optional(&field, reference.as_ref()).await? else { continue };
        let value = match part {
            "/password" => Form::Text.read(&secret)?,
            "/bearerToken" => Form::Token.read(&secret)?,
            _ => BASE64_STANDARD.encode(Form::Pem.read(&secret)?),
        };
        values.insert(part, (value.into(), secret));
    }
    Ok(values)
}
