//! Azure workload identity, against a local token endpoint.

use std::{collections::HashMap, fs, time::Duration};

use argocd_client::{AzureIdentity, Clients, Credentials};
use futures::future::join_all;
use tempfile::NamedTempFile;

use crate::{
    GET, assert_fails, get, plain,
    server::{Answer, Seen, Server, Stub},
    setup_error,
};

struct Fixture {
    entra: Server,
    argocd: Stub,
    assertion: NamedTempFile,
}

impl Fixture {
    async fn new(entra: fn(&Seen) -> Answer) -> Self {
        let assertion = NamedTempFile::new().unwrap();
        fs::write(&assertion, "first\n").unwrap();
        let argocd = Stub::new(|seen| Answer::Message(seen.header("token").to_owned().into()));
        Self { entra: Server::start(entra).await, argocd, assertion }
    }

    /// Clients in a pod that Azure's webhook has set up, but for the `changes`.
    fn clients(&self, changes: &[(&str, &str)]) -> Clients {
        let authority = format!("http://{}/", self.entra.address);
        let variables = [
            ("AZURE_AUTHORITY_HOST", authority.as_str()),
            ("AZURE_CLIENT_ID", "pod-client"),
            ("AZURE_TENANT_ID", "pod-tenant"),
            ("AZURE_FEDERATED_TOKEN_FILE", self.assertion.path().to_str().unwrap()),
        ];
        let variables = variables.iter().chain(changes).map(|&(name, value)| (name.into(), value.into()));
        self.argocd.clients().with_environment(variables.collect())
    }
}

fn identity() -> AzureIdentity {
    AzureIdentity { client_id: None, tenant_id: None, token_file: None, scopes: vec!["api://argocd/.default".into()] }
}

fn form(seen: &Seen) -> HashMap<String, String> {
    form_urlencoded::parse(&seen.body).into_owned().collect()
}

fn grant(seen: &Seen) -> Answer {
    let token = format!("for-{}", form(seen)["client_assertion"]);
    Answer::Http(200, "application/json", format!(r#"{{"access_token":"{token}","expires_in":3600}}"#))
}

#[tokio::test]
async fn the_pods_identity_is_exchanged_once_and_again_before_the_token_expires() {
    let azure = Fixture::new(grant).await;
    let client = azure.clients(&[]).connect(plain("argocd.test"), Credentials::Azure(identity())).unwrap();
    assert!(join_all((0..10).map(|_| get(&client))).await.into_iter().all(|token| token.unwrap() == "for-first"));

    fs::write(&azure.assertion, "second").unwrap();
    for (minutes, expected) in [(50, "for-first"), (9, "for-second")] {
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(minutes * 60)).await;
        tokio::time::resume();
        assert_eq!(get(&client).await.unwrap(), expected);
    }

    let requests = azure.entra.stub.seen("/pod-tenant/oauth2/v2.0/token");
    let expected = [
        ("grant_type", "client_credentials"),
        ("client_id", "pod-client"),
        ("scope", "api://argocd/.default"),
        ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
        ("client_assertion", "first"),
    ];
    assert_eq!((requests.len(), form(&requests[0])), (2, expected.map(|(k, v)| (k.into(), v.into())).into()));
}

#[tokio::test]
async fn the_configs_options_win_over_the_pods_and_stay_text() {
    let azure = Fixture::new(grant).await;
    let identity = AzureIdentity {
        client_id: Some("ours&scope=other".into()),
        tenant_id: Some("our-tenant".into()),
        token_file: Some(azure.assertion.path().into()),
        scopes: vec!["a".into(), "b".into()],
    };
    let clients = azure.clients(&[("AZURE_FEDERATED_TOKEN_FILE", "missing")]);
    get(&clients.connect(plain("argocd.test"), Credentials::Azure(identity)).unwrap()).await.unwrap();
    let form = form(&azure.entra.stub.seen("/our-tenant/oauth2/v2.0/token")[0]);
    assert_eq!((form["client_id"].as_str(), form["scope"].as_str()), ("ours&scope=other", "a b"));
}

#[tokio::test]
async fn without_a_token_from_azure_nothing_goes_to_argo_cd() {
    let refuse = |_: &Seen| Answer::Http(401, "application/json", r#"{"error_codes":[700213]}"#.into());
    let garble = |_: &Seen| Answer::Http(200, "text/html", "<html>".into());
    for (entra, cause) in [(refuse as fn(&Seen) -> Answer, "AADSTS700213"), (garble, "is empty")] {
        let azure = Fixture::new(entra).await;
        let client = azure.clients(&[]).connect(plain("argocd.test"), Credentials::Azure(identity())).unwrap();
        assert_fails(&client, &["Azure", cause]).await;
        assert!(azure.argocd.seen(GET).is_empty());
    }
}

#[tokio::test]
async fn missing_or_unsafe_settings_are_named() {
    let azure = Fixture::new(grant).await;
    for (change, identity, expected) in [
        (("AZURE_CLIENT_ID", ""), identity(), "clientID"),
        (("AZURE_TENANT_ID", "a/b?"), identity(), "tenantID"),
        (("AZURE_FEDERATED_TOKEN_FILE", " "), identity(), "tokenFilePath"),
        (("AZURE_AUTHORITY_HOST", "http://entra.test"), identity(), "https://"),
        (("AZURE_CLIENT_ID", "id"), AzureIdentity { scopes: vec![], ..identity() }, "audiences"),
    ] {
        let message = setup_error(&azure.clients(&[change]), plain("argocd.test"), Credentials::Azure(identity));
        assert!(message.contains(expected), "{message}");
    }
}
