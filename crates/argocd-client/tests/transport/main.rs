//! The client against small servers on loopback: every way to reach Argo CD, and every way to fail at it.

mod azure;
mod calls;
mod connections;
mod login;
mod restarts;
mod server;
mod tls;

use std::time::Duration;

use argocd_client::{Address, Client, Clients, Credentials, Endpoint, Error, Limits};
use bytes::Bytes;
use prometheus_client::registry::Registry;

const GET: &str = "/application.ApplicationService/Get";
const CREATE: &str = "/application.ApplicationService/Create";
const WATCH: &str = "/application.ApplicationService/Watch";
const VERSION: &str = "/version.VersionService/Version";
const LIMITS: Limits = Limits { timeout: Duration::from_secs(120), calls_in_flight: 8 };

/// Clients that see none of this process's environment.
fn clients() -> Clients {
    Clients::new(LIMITS, &mut Registry::default()).with_environment([].into())
}

fn plain(address: &str) -> Endpoint {
    Endpoint { plain_text: true, ..secure(address) }
}

fn secure(address: &str) -> Endpoint {
    Endpoint::new(Address::parse(address, false).unwrap())
}

fn token(text: &str) -> Credentials {
    Credentials::Token(text.to_owned().into())
}

fn password(username: &str, password: &str) -> Credentials {
    Credentials::Password { username: username.into(), password: password.to_owned().into() }
}

fn connect(endpoint: Endpoint) -> Client {
    clients().connect(endpoint, Credentials::None).unwrap()
}

async fn get(client: &Client) -> Result<Bytes, Error> {
    client.call_raw(GET, "ping".into()).await
}

/// Asserts that a call fails with no gRPC code, in one line that has all the `words` and is the same the next time.
async fn assert_fails(client: &Client, words: &[&str]) {
    let error = get(client).await.unwrap_err();
    let message = error.to_string();
    assert_eq!(error.code(), None, "{message}");
    assert!(words.iter().all(|word| message.contains(word)) && !message.contains('\n'), "{message}");
    assert_eq!(get(client).await.unwrap_err().to_string(), message);
}

fn setup_error(clients: &Clients, endpoint: Endpoint, credentials: Credentials) -> String {
    clients.connect(endpoint, credentials).err().expect("the settings were accepted").to_string()
}
