//! Where the token for a call comes from.

mod azure;
mod claims;
mod lockout;
mod login;

use std::{path::PathBuf, sync::Arc, time::Duration};

use tokio::time::Instant;

use self::{azure::Azure, login::Login};
use super::{
    Error, SetupError,
    channel::Channel,
    environment::Environment,
    latest::Latest,
    secret::{Secret, Token},
};

pub use self::{azure::AzureIdentity, claims::Claims, lockout::Accounts};

/// How long a token file's content stands before the file is read again.
const FILE_REREAD: Duration = Duration::from_secs(1);

/// Who the client is to Argo CD.
#[derive(Clone, Debug, PartialEq)]
pub enum Credentials {
    /// Nobody, for a server with anonymous access.
    None,
    /// A token that never changes.
    Token(Secret),
    /// A file that holds a token, and may be rewritten at any time.
    TokenFile(PathBuf),
    /// A local Argo CD account.
    Password {
        /// The account's name.
        username: String,
        /// Its password.
        password: Secret,
    },
    /// A token from Microsoft Entra ID, by workload identity.
    Azure(AzureIdentity),
}

impl Credentials {
    /// Those of the token, where one was given rather than a way to get one.
    pub async fn claims(&self) -> Option<Claims> {
        match self {
            Self::Token(token) => Claims::of(token.expose().as_bytes()),
            Self::TokenFile(path) => Claims::of(Token::read(path).await.ok()?.header().as_bytes()),
            _ => None,
        }
    }
}

/// Credentials in use.
pub enum TokenSource {
    None,
    Fixed(Token),
    File { path: PathBuf, content: Latest<(Instant, Result<Token, String>)> },
    Login(Login),
    Azure(Azure),
}

impl TokenSource {
    pub fn new(
        credentials: Credentials,
        channel: &Arc<Channel>,
        accounts: &Accounts,
        environment: &Environment,
    ) -> Result<Self, SetupError> {
        Ok(match credentials {
            Credentials::None => Self::None,
            Credentials::Token(token) => Self::fixed(token.expose())?,
            Credentials::TokenFile(path) => Self::File { path, content: Latest::default() },
            Credentials::Password { username, password } => {
                Self::Login(Login::new(&username, &password, channel.clone(), accounts)?)
            }
            Credentials::Azure(identity) => Self::Azure(Azure::new(identity, environment)?),
        })
    }

    pub fn fixed(token: &str) -> Result<Self, SetupError> {
        Token::parse(token).map(Self::Fixed).map_err(|problem| invalid(format!("give a token that {problem}")))
    }

    pub async fn token(&self) -> Result<Option<Token>, Error> {
        match self {
            Self::None => Ok(None),
            Self::Fixed(token) => Ok(Some(token.clone())),
            Self::File { path, content } => {
                let read = || {
                    let path = path.clone();
                    async move { (Instant::now(), Token::read(&path).await) }
                };
                let (_, token) = content.get(|(at, _)| at.elapsed() < FILE_REREAD, read).await;
                token.map(Some).map_err(|problem| Error::NoCredentials(format!("{problem}; check credentials.fs.path")))
            }
            Self::Login(login) => login.token(None).await.map(Some),
            Self::Azure(azure) => azure.token().await.map(Some),
        }
    }

    /// Another token to try in place of one that Argo CD did not accept, if there is a way to get one.
    pub async fn replace(&self, rejected: Option<&Token>) -> Result<Option<Token>, Error> {
        match self {
            Self::Login(login) => Ok(Some(login.token(rejected).await?).filter(|token| Some(token) != rejected)),
            _ => Ok(None),
        }
    }
}

fn invalid(problem: impl Into<String>) -> SetupError {
    SetupError::new("credentials", problem)
}
