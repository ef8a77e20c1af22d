//! Accounts, tokens and policy, through Argo CD's ConfigMaps and Secret.
//!
//! Each account has keys of its own there, and each edit patches only those, so concurrent tests lose nothing.

use anyhow::{Result, ensure};
use aws_lc_rs::hmac;
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use jiff::Timestamp;
use serde_json::{Value, json};
use tonic::Code;

use crate::{
    ArgoCd, ControlPlane,
    argocd::Channel,
    eventually,
    kubernetes::{Object, Objects},
    process::Program,
    random_secret,
    wire::{account::CanIRequest, project::ProjectQuery},
};

/// Has the administrator's role. Unlike `admin` it has no password, whose creation would void an earlier token.
pub const ADMIN_TOKEN_ACCOUNT: &str = "testbed";

/// Has no rights but the markers that show which policy is in force.
const PROBE_ACCOUNT: &str = "policy-probe";

const DAY: i64 = 24 * 60 * 60;

pub struct Accounts {
    objects: Objects,
    cli: Program,
    anonymous: Channel,
    signing_key: String,
}

impl Accounts {
    pub fn new(plane: &ControlPlane, cli: Program, anonymous: Channel) -> Self {
        Self { objects: plane.objects().clone(), cli, anonymous, signing_key: random_secret() }
    }

    pub fn signing_key(&self) -> &str {
        &self.signing_key
    }

    /// The settings that give the testbed its own two accounts.
    pub fn own_settings() -> Value {
        json!({format!("accounts.{ADMIN_TOKEN_ACCOUNT}"): "login", format!("accounts.{PROBE_ACCOUNT}"): "login"})
    }

    pub fn admin_token(&self) -> String {
        self.token(ADMIN_TOKEN_ACCOUNT, DAY)
    }

    pub async fn add(&self, name: &str, password: Option<&str>) -> Result<()> {
        // The password goes first, so that it is known by the time the account is.
        if let Some(password) = password {
            let hash = self.cli.clone().args(["account", "bcrypt"]).flag("--password", password).output().await?;
            let key = format!("accounts.{name}.password");
            let patch = json!({"data": {key: BASE64_STANDARD.encode(hash.trim())}});
            self.object("Secret", "argocd-secret").await?.patch(patch).await?;
        }
        self.set("argocd-cm", &format!("accounts.{name}"), "apiKey, login").await
    }

    pub async fn change_password(&self, name: &str, password: &str) -> Result<()> {
        self.add(name, Some(password)).await?;
        let now = BASE64_STANDARD.encode(format!("{:.0}", Timestamp::now()));
        let patch = json!({"data": {format!("accounts.{name}.passwordMtime"): now}});
        self.object("Secret", "argocd-secret").await?.patch(patch).await
    }

    /// A session token as the server would sign it. Unlike an API key, it needs no entry in the account.
    pub fn token(&self, account: &str, expires_in_seconds: i64) -> String {
        let now = Timestamp::now().as_second();
        let expiry = now + expires_in_seconds;
        let issued = now.min(expiry - 1);
        let subject = format!("{account}:login");
        let claims = json!({"iss": "argocd", "sub": subject, "jti": random_secret(), "iat": issued, "exp": expiry});
        let encode = |part: Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
        let content = format!("{}.{}", encode(json!({"alg": "HS256", "typ": "JWT"})), encode(claims));
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, self.signing_key.as_bytes()), content.as_bytes());
        format!("{content}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
    }

    /// Replaces an account's policy. A marker rule travels with it, to tell when the server has loaded it.
    pub async fn set_policy(&self, account: &str, csv: &str) -> Result<()> {
        let marker = random_secret();
        let csv = format!("{csv}\np, {PROBE_ACCOUNT}, accounts, get, {marker}, allow");
        self.set("argocd-rbac-cm", &format!("policy.{account}.csv"), &csv).await?;
        let probe = self.anonymous.with_token(&self.token(PROBE_ACCOUNT, DAY));
        let question = CanIRequest { resource: "accounts".into(), action: "get".into(), subresource: marker };
        eventually("Argo CD to load the policy", || async {
            let answer = probe.accounts().can_i(question.clone()).await?.into_inner().value;
            ensure!(answer == "yes", "this is not in force; is it well formed?\n{csv}");
            Ok(())
        })
        .await
    }

    pub async fn set_anonymous(&self, enabled: bool) -> Result<()> {
        self.set("argocd-cm", "users.anonymous.enabled", &enabled.to_string()).await?;
        eventually("Argo CD to load the setting", || async {
            let refusal = self.anonymous.projects().list(ProjectQuery::default()).await.err().map(|it| it.code());
            ensure!(refusal == (!enabled).then_some(Code::Unauthenticated), "an anonymous call gives {refusal:?}");
            Ok(())
        })
        .await
    }

    async fn set(&self, config_map: &str, key: &str, value: &str) -> Result<()> {
        self.object("ConfigMap", config_map).await?.patch(json!({"data": {key: value}})).await
    }

    async fn object(&self, kind: &str, name: &str) -> Result<Object> {
        self.objects.object("v1", kind, ArgoCd::NAMESPACE, name).await
    }
}
