//! The client alone against Argo CD. Its own `transport` suite has the cases that need no Argo CD.

use std::{net::SocketAddr, time::Duration};

use futures::StreamExt;
use prometheus_client::registry::Registry;
use prost::Message;
use provider_argocd::{
    argocd::{
        Address, Client, Clients, Credentials, Endpoint, Error, Limits,
        wire::{
            application::{ApplicationQuery, application_service},
            project::{ProjectQuery, project_service},
        },
    },
    kinds::config::{Outline, OutlineEvent, Sighted},
};
use testbed::{
    proxy::{ArgoCdProxy, WriteCounter},
    repositories::GitRepository,
    wire::v1alpha1,
};

use crate::support::*;

fn clients() -> Clients {
    Clients::new(Limits { timeout: Duration::from_secs(60), calls_in_flight: 8 }, &mut Registry::default())
}

fn endpoint(argocd: &ArgoCd, address: SocketAddr) -> Result<Endpoint> {
    Ok(Endpoint { ca_pem: Some(argocd.ca_pem().into()), ..Endpoint::new(Address::parse(&address.to_string(), false)?) })
}

/// The name and token of a new administrator.
async fn administrator(argocd: &ArgoCd, password: &str) -> Result<(String, String)> {
    let name = format!("client-{:08x}", fastrand::u32(..));
    let token = argocd.password_account(&name, password, &[&format!("g, {name}, role:admin")]).await?;
    Ok((name, token))
}

async fn get_project(client: &Client, name: &str) -> Result<Option<String>, Error> {
    let project = client.call(project_service::GET, &ProjectQuery { name: name.into() }).await?;
    Ok(project.metadata.and_then(|metadata| metadata.name))
}

#[tokio::test]
async fn replies_refusals_and_streams_arrive_over_each_transport() -> Result<()> {
    let Stage { argocd, .. } = &Stage::shared().await?;
    let ((name, token), git) = (administrator(argocd, &random_secret()).await?, GitRepository::new().await?);
    let source = json!({"repoURL": git.url(), "path": "."});
    let spec = json!({"project": "default", "source": source, "destination": {"server": IN_CLUSTER}});
    let request = json!({"application": {"metadata": {"name": name}, "spec": spec}, "validate": false});
    argocd.send("ApplicationService/Create", request).await?;

    let ingress = Ingress { http1_only: true, ..Ingress::default() };
    let proxy = ArgoCdProxy::open(argocd, ingress, &WriteCounter::default()).await?;
    let direct = endpoint(argocd, argocd.address())?;
    for endpoint in [
        Endpoint { grpc_web: true, ..direct.clone() },
        Endpoint { insecure: true, ca_pem: None, ..direct.clone() },
        endpoint(argocd, proxy.address())?,
        direct,
    ] {
        let client = clients().connect(endpoint.clone(), Credentials::Token(format!("{token}\n").into()))?;
        assert_eq!(get_project(&client, "default").await?.as_deref(), Some("default"));
        assert_eq!(get_project(&client, "absent").await.unwrap_err().code(), Some(Code::NotFound));

        let query = ApplicationQuery { name: Some(name.clone()), ..Default::default() };
        let mut watch = client.stream_raw(application_service::WATCH.path, query.encode_to_vec().into()).await?;
        let event = v1alpha1::ApplicationWatchEvent::decode(watch.next().await.unwrap()?)?;
        assert_eq!(event.application.and_then(|app| app.metadata?.name), Some(name.clone()));

        for credentials in [Credentials::None, Credentials::Token(argocd.token(&name, -60).into())] {
            let error = get_project(&clients().connect(endpoint.clone(), credentials)?, "default").await.unwrap_err();
            assert!(error.is_token_rejected(), "{error}");
        }
    }
    argocd.delete_application(&name).await
}

#[tokio::test]
async fn a_deployed_application_has_one_digest_whether_it_is_got_or_watched() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let labels = Value::from_iter((0..20).map(|number| (format!("label-{number}"), "set")));
    let policy = json!({"automated": {}, "managedNamespaceMetadata": {"labels": labels}});
    scene.application(json!({"labels": labels, "readiness": "Synced", "syncPolicy": policy})).await?.ready().await?;

    let credentials = Credentials::Token(scene.token.clone().into());
    let client = clients().connect(endpoint(&scene.argocd, scene.argocd.address())?, credentials)?;
    let query = ApplicationQuery { name: Some(scene.name.clone()), ..Default::default() }.encode_to_vec();
    eventually("a Get and a watch to agree", || async {
        let got = Outline::decode(client.call_raw(application_service::GET.path, query.clone().into()).await?)?;
        let mut watch = client.stream_raw(application_service::WATCH.path, query.clone().into()).await?;
        let watched = OutlineEvent::decode(watch.next().await.context("no event")??)?.application;
        ensure!(got.digest() == watched.context("no Application")?.digest(), "they differ");
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_password_works_however_often_a_wrong_one_was_retried() -> Result<()> {
    let Stage { argocd, .. } = &Stage::shared().await?;
    let password = random_secret();
    let (username, _) = administrator(argocd, &password).await?;
    let clients = clients();
    for grpc_web in [false, true] {
        let connect = |password: &str| -> Result<Client> {
            let credentials =
                Credentials::Password { username: username.clone(), password: password.to_owned().into() };
            Ok(clients.connect(Endpoint { grpc_web, ..endpoint(argocd, argocd.address())? }, credentials)?)
        };
        for _ in 0..10 {
            let error = get_project(&connect("wrong")?, "default").await.unwrap_err();
            assert!(error.to_string().contains("password is wrong"), "{error}");
        }
        get_project(&connect(&password)?, "default").await?;
    }
    Ok(())
}

#[tokio::test]
async fn wrong_tls_settings_are_named() -> Result<()> {
    let Stage { argocd, .. } = &Stage::shared().await?;
    let unverifiable = Endpoint { ca_pem: None, ..endpoint(argocd, argocd.address())? };
    let plain_text = Endpoint { plain_text: true, ..unverifiable.clone() };
    for (endpoint, remedy) in [(unverifiable, "caSecretRef"), (plain_text, "remove plainText")] {
        let error = get_project(&clients().connect(endpoint, Credentials::None)?, "default").await.unwrap_err();
        assert!(error.to_string().contains(remedy), "{error}");
    }
    Ok(())
}
