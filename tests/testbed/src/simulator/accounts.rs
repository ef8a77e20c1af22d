//! Accounts, logins and tokens.

use std::collections::BTreeMap;

use aws_lc_rs::hmac;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use http::HeaderMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tonic::Status;

use super::{project_rules, shape::Release, state::State};
use crate::wire::account::Token;

const LOGIN_ATTEMPTS: u32 = 5;
const LOCK_OUT_SECONDS: i64 = 300;
const RENEWAL_SECONDS: i64 = 300;

pub struct Accounts {
    by_name: BTreeMap<String, Account>,
    failed_logins: BTreeMap<String, Failures>,
    key: hmac::Key,
}

#[derive(Default)]
struct Account {
    password: Option<String>,
    password_changed_at: i64,
    tokens: BTreeMap<String, Token>,
}

#[derive(Default)]
struct Failures {
    count: u32,
    last_at: i64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Claims {
    pub iss: String,
    pub sub: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exp: Option<i64>,
    pub iat: i64,
    pub jti: String,
}

/// Who makes a call.
#[derive(Clone)]
pub enum Caller {
    Anonymous,
    /// Anyone, to a server with `--disable-auth`.
    Unchecked,
    Known {
        subject: String,
        issued_at: i64,
    },
}

impl Caller {
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Anonymous | Self::Unchecked => None,
            Self::Known { subject, .. } => Some(subject),
        }
    }
}

impl Accounts {
    /// The key comes from the start time, so that simulators refuse each other's tokens.
    pub fn new(start: Timestamp) -> Self {
        Self {
            by_name: BTreeMap::from([("admin".into(), Account::default())]),
            failed_logins: BTreeMap::new(),
            key: hmac::Key::new(hmac::HMAC_SHA256, &start.as_nanosecond().to_be_bytes()),
        }
    }

    fn signature(&self, content: &str) -> String {
        URL_SAFE_NO_PAD.encode(hmac::sign(&self.key, content.as_bytes()))
    }

    pub fn sign(&self, claims: &Claims) -> String {
        let header = URL_SAFE_NO_PAD.encode(r#"{"alg":"HS256","typ":"JWT"}"#);
        let content = format!("{header}.{}", URL_SAFE_NO_PAD.encode(serde_json::to_vec(claims).unwrap_or_default()));
        format!("{content}.{}", self.signature(&content))
    }

    fn read(&self, token: &str) -> Result<Claims, &'static str> {
        let malformed = "token is malformed";
        let (content, signature) = token.rsplit_once('.').ok_or(malformed)?;
        let payload = content.split_once('.').and_then(|(_, payload)| URL_SAFE_NO_PAD.decode(payload).ok());
        let claims = payload.and_then(|json| serde_json::from_slice(&json).ok()).ok_or(malformed)?;
        if signature != self.signature(content) {
            return Err("token signature is invalid: signature is invalid");
        }
        Ok(claims)
    }
}

impl State {
    pub fn add_account(&mut self, name: &str, password: Option<&str>) {
        let account = self.accounts.by_name.entry(name.into()).or_default();
        if account.password.is_some() && account.password.as_deref() != password {
            account.password_changed_at = self.clock.seconds();
        }
        account.password = password.map(Into::into);
    }

    pub fn claims(&self, sub: String, jti: String, expires_in: i64) -> Claims {
        let iat = self.clock.seconds();
        Claims { iss: "argocd".into(), sub, exp: (expires_in != 0).then(|| iat.saturating_add(expires_in)), iat, jti }
    }

    pub fn issue_account_token(&mut self, name: &str, id: String, expires_in: i64) -> String {
        let claims = self.claims(format!("{name}:apiKey"), id.clone(), expires_in);
        if let Ok(tokens) = self.account_tokens(name) {
            tokens.insert(id.clone(), Token { id, issued_at: claims.iat, expires_at: claims.exp.unwrap_or_default() });
        }
        self.accounts.sign(&claims)
    }

    /// An account's tokens, by id.
    pub fn account_tokens(&mut self, name: &str) -> Result<&mut BTreeMap<String, Token>, Status> {
        let tokens = self.accounts.by_name.get_mut(name).map(|account| &mut account.tokens);
        tokens.ok_or_else(|| Status::not_found(format!("account '{name}' does not exist")))
    }

    pub fn log_in(&mut self, name: &str, password: &str) -> Result<String, Status> {
        if name.is_empty() || password.is_empty() {
            return Err(Status::unauthenticated("no credentials supplied"));
        }
        if name.len() > 32 {
            return Err(Status::invalid_argument("Username is too long (32 bytes max)"));
        }
        let refused = || Status::unauthenticated("Invalid username or password");
        let now = self.clock.seconds();
        let failures = self.accounts.failed_logins.entry(name.into()).or_default();
        if now - failures.last_at > LOCK_OUT_SECONDS {
            failures.count = 0;
        }
        if failures.count >= LOGIN_ATTEMPTS {
            return Err(refused());
        }
        if self.accounts.by_name.get(name).and_then(|account| account.password.as_deref()) != Some(password) {
            *failures = Failures { count: failures.count + 1, last_at: now };
            return Err(refused());
        }
        failures.count = 0;
        Ok(self.session(format!("{name}:login")))
    }

    fn session(&mut self, subject: String) -> String {
        let id = self.new_id();
        self.accounts.sign(&self.claims(subject, id, self.options.session.as_secs() as i64))
    }

    /// A fresh token for a login that is about to end.
    pub fn renewal(&mut self, headers: &HeaderMap) -> Option<String> {
        let claims = self.verify(token_in(headers)?).ok()?;
        let is_due = claims.sub.ends_with(":login") && claims.exp? - self.clock.seconds() < RENEWAL_SECONDS;
        is_due.then(|| self.session(claims.sub))
    }

    pub fn authenticate(&self, headers: &HeaderMap) -> Result<Caller, Status> {
        match token_in(headers).map(|token| self.verify(token)) {
            Some(Ok(claims)) => {
                let subject = account_of(&claims.sub).map_or(claims.sub.as_str(), |(name, _)| name);
                Ok(Caller::Known { subject: subject.into(), issued_at: claims.iat })
            }
            _ if self.anonymous => Ok(Caller::Anonymous),
            Some(Err(reason)) => Err(Status::unauthenticated(format!("invalid session: {reason}"))),
            None => Err(Status::unauthenticated("no session information")),
        }
    }

    fn verify(&self, token: &str) -> Result<Claims, String> {
        let claims = self.accounts.read(token)?;
        if claims.exp.is_some_and(|expiry| expiry <= self.clock.seconds()) {
            let is_old = self.release < Release(3, 0);
            return Err(if is_old { "Token is expired" } else { "token has invalid claims: token is expired" }.into());
        }
        match account_of(&claims.sub) {
            Some((name, capability)) => self.verify_account(name, capability, &claims)?,
            None => self.verify_role(&claims)?,
        }
        Ok(claims)
    }

    fn verify_account(&self, name: &str, capability: &str, claims: &Claims) -> Result<(), String> {
        let Some(account) = self.accounts.by_name.get(name) else {
            return Err(format!("rpc error: code = NotFound desc = account '{name}' does not exist"));
        };
        if capability == "apiKey" && !account.tokens.contains_key(&claims.jti) {
            return Err(format!("account {name} does not have token with id {}", claims.jti));
        }
        if claims.iat < account.password_changed_at {
            return Err("account password has changed since token issued".into());
        }
        Ok(())
    }

    fn verify_role(&self, Claims { sub, iat, jti, .. }: &Claims) -> Result<(), String> {
        let (name, role) = project_role_of(sub).unwrap_or_default();
        let project = self.project(name).ok_or_else(|| format!("appproject.argoproj.io {name:?} not found"))?;
        match project_rules::find_token(project_rules::issued_tokens(&project, role), jti, *iat) {
            Some(_) => Ok(()),
            None => Err(format!("JWT token for role '{role}' issued at '{iat}' does not exist in project '{name}'")),
        }
    }
}

/// The project and role of a subject `proj:<project>:<role>`.
pub fn project_role_of(subject: &str) -> Option<(&str, &str)> {
    subject.strip_prefix("proj:")?.split_once(':')
}

fn account_of(subject: &str) -> Option<(&str, &str)> {
    subject.split_once(':').filter(|_| project_role_of(subject).is_none())
}

fn token_in(headers: &HeaderMap) -> Option<&str> {
    let header = |name| headers.get(name)?.to_str().ok();
    let bearer = || header("authorization")?.strip_prefix("Bearer ").filter(|token| token.split('.').count() >= 3);
    header("token").or_else(bearer).filter(|token| !token.is_empty())
}
