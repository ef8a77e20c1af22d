//! Sessions for a user name and password.

use std::{sync::Arc, time::Duration};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use prost::Message;
use serde::Deserialize;
use tokio::time::Instant;
use tonic::Code;

use super::{
    Accounts, invalid,
    lockout::{Fingerprint, Hold, SharedAccount},
};
use crate::{
    Error, SetupError,
    channel::Channel,
    error::one_line,
    latest::Latest,
    secret::{Secret, Token, renewal_time},
    transport::Call,
    wire::session::{SessionCreateRequest, SessionResponse, session_service::CREATE},
};

/// How long a session that replaced a rejected one is kept, so that a server that rejects them all is not flooded.
const REPLACEMENT_KEPT: Duration = Duration::from_secs(30);

pub struct Login {
    user: Arc<User>,
    session: Latest<Result<Session, Error>>,
}

struct User {
    name: String,
    password: Secret,
    account: SharedAccount,
    channel: Arc<Channel>,
}

#[derive(Clone)]
struct Session {
    token: Token,
    /// We cannot wait to be told: with anonymous access on, Argo CD serves an expired session without complaint.
    renew_at: Instant,
    keep_until: Instant,
}

impl Login {
    pub fn new(name: &str, password: &Secret, channel: Arc<Channel>, accounts: &Accounts) -> Result<Self, SetupError> {
        // Spaces can be part of a password. A line end is what an editor or `echo` left there.
        let (name, password) = (name.trim(), password.expose().trim_end_matches(['\r', '\n']));
        if name.is_empty() {
            return Err(invalid("give a user name that is empty"));
        }
        if password.is_empty() {
            return Err(invalid("give a password that is empty"));
        }
        let account = accounts.get(&channel.server.address, name);
        let user = User { name: name.to_owned(), password: password.to_owned().into(), account, channel };
        Ok(Self { user: Arc::new(user), session: Latest::default() })
    }

    /// The current session's token, after a login if that session is near its end or is the `rejected` one.
    pub async fn token(&self, rejected: Option<&Token>) -> Result<Token, Error> {
        let now = Instant::now();
        let usable = |session: &Session| {
            now < session.renew_at && (rejected != Some(&session.token) || now < session.keep_until)
        };
        let log_in = || {
            let user = self.user.clone();
            let keep_until = if rejected.is_some() { now + REPLACEMENT_KEPT } else { now };
            async move {
                let token = user.log_in().await?;
                Ok(Session { renew_at: renewal_time(lifetime(&token).unwrap_or(u64::MAX)), keep_until, token })
            }
        };
        Ok(self.session.get(|session| session.as_ref().is_ok_and(usable), log_in).await?.token)
    }
}

impl User {
    async fn log_in(&self) -> Result<Token, Error> {
        let fingerprint = Fingerprint::of(&self.password);
        let mut account = self.account.lock().await;
        account.admit(&fingerprint).map_err(|hold| self.held(hold))?;

        let request = SessionCreateRequest {
            username: self.name.clone(),
            password: self.password.expose().to_owned(),
            ..Default::default()
        };
        let call = Call { path: CREATE.path, message: request.encode_to_vec().into(), token: None };
        match self.channel.unary(&call).await {
            Ok(reply) => {
                account.accepted(fingerprint);
                let token = SessionResponse::decode(reply).unwrap_or_default().token;
                Token::parse(&token).map_err(|problem| self.failed(&format!("the token in the reply {problem}")))
            }
            // "Account x is disabled" and its like follow a right password, and do not count as failures.
            Err(Error::Refused { code: Code::Unauthenticated, message }) if !message.starts_with("Account ") => {
                account.rejected(fingerprint);
                Err(self.held(Hold::WrongPassword))
            }
            // Left as it is, this would pass for the answer to the call that needed the token.
            Err(Error::Refused { message, .. }) => {
                Err(self.failed(&one_line(&message.replace(self.password.expose(), "[redacted]"))))
            }
            Err(error @ (Error::Interrupted | Error::Deadline(_))) => {
                account.unanswered();
                Err(error)
            }
            Err(error) => Err(error),
        }
    }

    fn held(&self, hold: Hold) -> Error {
        self.failed(match hold {
            Hold::WrongPassword => {
                "the user name or password is wrong, or the account is locked. A changed password is tried at once, \
                 and this one again after five minutes"
            }
            Hold::TooManyFailures => "one more failed login would lock the account, so the next waits five minutes",
        })
    }

    fn failed(&self, reason: &str) -> Error {
        Error::NoCredentials(format!("cannot log in to Argo CD as {:?}: {reason}; check credentials", self.name))
    }
}

/// The seconds for which a JWT was issued. Taken from its own claims, so that our clock need not agree with Argo CD's.
fn lifetime(token: &Token) -> Option<u64> {
    #[derive(Deserialize)]
    struct Claims {
        iat: u64,
        exp: u64,
    }
    let payload = BASE64_URL_SAFE_NO_PAD.decode(token.expose().split('.').nth(1)?).ok()?;
    let claims: Claims = serde_json::from_slice(&payload).ok()?;
    claims.exp.checked_sub(claims.iat)
}
