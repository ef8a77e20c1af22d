//! What repositories and credential templates share: a URL, and the credentials that go with it.

use std::time::Duration;

use argocd_client::repositories::has_stray_percent;
use crossplane_runtime::api::{
    Failure, Result, SecretKeyRef,
    crd::{object, schema_of, with},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Context,
    declaration::put,
    expiry,
    hidden::{self, Form, Hidden},
    schema,
};

/// How long a replica of Argo CD may go on showing an entry that has gone.
pub const REPLICA_LAG: Duration = Duration::from_secs(2);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Credentials {
    /// The password or access token for HTTP.
    password_ref: Option<SecretKeyRef>,
    /// A bearer token for HTTP, as Bitbucket Data Center takes.
    bearer_token_ref: Option<SecretKeyRef>,
    /// The private key for SSH, in PEM.
    ssh_private_key_ref: Option<SecretKeyRef>,
    /// The TLS client certificate, in PEM.
    tls_client_cert_data_ref: Option<SecretKeyRef>,
    /// The key of the TLS client certificate, in PEM.
    tls_client_cert_key_ref: Option<SecretKeyRef>,
    /// The private key of the GitHub App, in PEM.
    github_app_private_key_ref: Option<SecretKeyRef>,
    /// The JSON key of a Google Cloud service account.
    gcp_service_account_key_ref: Option<SecretKeyRef>,
    /// The client secret of the Azure service principal.
    azure_service_principal_client_secret_ref: Option<SecretKeyRef>,
}

impl Credentials {
    /// Each field of Argo CD, its reference, and the form of its value.
    fn by_field(&self) -> [(&'static str, Option<&SecretKeyRef>, Form); 8] {
        [
            ("password", self.password_ref.as_ref(), Form::Text),
            ("bearerToken", self.bearer_token_ref.as_ref(), Form::Token),
            ("sshPrivateKey", self.ssh_private_key_ref.as_ref(), Form::Pem),
            ("tlsClientCertData", self.tls_client_cert_data_ref.as_ref(), Form::Pem),
            ("tlsClientCertKey", self.tls_client_cert_key_ref.as_ref(), Form::Pem),
            ("githubAppPrivateKey", self.github_app_private_key_ref.as_ref(), Form::Pem),
            ("gcpServiceAccountKey", self.gcp_service_account_key_ref.as_ref(), Form::Text),
            ("azureServicePrincipalClientSecret", self.azure_service_principal_client_secret_ref.as_ref(), Form::Text),
        ]
    }
}

/// The credentials whose Secret's version is shown in `atProvider`.
const VERSIONED: [&str; 5] =
    ["password", "sshPrivateKey", "tlsClientCertData", "tlsClientCertKey", "githubAppPrivateKey"];

/// The references to Secrets, and `dropCredentials`.
pub fn parameters() -> Value {
    with(schema_of::<Credentials>(), schema_of::<hidden::Parameters>())
}

/// The schema of what [`read_credentials`] returns, and of the credentials' expiry.
pub fn status() -> Value {
    with(object("", VERSIONED.into_iter().map(|field| (field, schema::secret_version())).collect()), expiry::schema())
}

/// Adds the declared credentials to `hidden`, and returns their Secrets' versions for `atProvider`.
pub async fn read_credentials(cx: &Context<'_>, manifest: &Value, hidden: &mut Hidden) -> Result<Value> {
    if manifest.get("useAzureWorkloadIdentity") == Some(&json!(true)) {
        hidden.authenticates();
    }
    let mut versions = json!({});
    for (field, reference, form) in cx.parameters::<Credentials>()?.by_field() {
        let Some(secret) = cx.secrets.optional(&format!("{field}Ref"), reference).await? else { continue };
        hidden.secret(&format!("/{field}"), form.read(&secret)?.into(), &secret);
        hidden.authenticates();
        if VERSIONED.contains(&field) {
            put(&mut versions, &format!("/{field}/secret/resourceVersion"), secret.resource_version.into());
        }
    }
    hidden.conceal_basic_auth(cx, "");
    Ok(versions)
}

/// The manifest's `field`, which should hold `meaning`, as a URL that Argo CD can find again.
pub fn url(field: &str, meaning: &str, text: &str) -> Result<String> {
    match text.trim() {
        "" => Err(Failure::new(format!("{field} is empty; set it to {meaning}"))),
        // Argo CD would store it, and then never find it again, not even to delete it.
        url if has_stray_percent(url) => {
            Err(Failure::new(format!("{field} has a % that two hex digits do not follow; write a percent sign as %25")))
        }
        url => Ok(url.to_owned()),
    }
}
