//! What only the simulator can show: its offline form, and behaviour that takes the real server minutes.

use std::{sync::Arc, time::Duration};

use k8s_openapi::api::core::v1::ConfigMap;
use testbed::{
    simulator::{ConfigMapId, Offline, Options, Simulator},
    wire::{
        application::application_service_client::ApplicationServiceClient,
        session::{GetUserInfoRequest, SessionCreateRequest, session_service_client::SessionServiceClient},
    },
};
use tokio::time::sleep;
use tonic::Request;

use crate::fixture::*;

const REPOSITORY: &str = "https://git.invalid/manifests";

fn signed<T>(token: &str, message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.metadata_mut().insert("token", token.parse().unwrap());
    request
}

async fn create_shop(simulator: &Simulator, automated: SyncPolicyAutomated) -> Result<Application> {
    let spec = ApplicationSpec {
        source: Some(ApplicationSource { repo_url: text(REPOSITORY), path: text("app"), ..default() }),
        destination: Some(ApplicationDestination { server: text(IN_CLUSTER), namespace: text("shop"), name: None }),
        sync_policy: Some(SyncPolicy { automated: Some(automated), ..default() }),
        ..default()
    };
    let application = Some(Application { metadata: named("shop"), spec: Some(spec), ..default() });
    let request = signed(&simulator.mint_token("admin", 0), ApplicationCreateRequest { application, ..default() });
    Ok(ApplicationServiceClient::new(simulator.service()).create(request).await?.into_inner())
}

/// Deploys a ConfigMap, lets an hour pass, and returns the Application and what it deployed.
async fn deploy_for_an_hour() -> Result<(Vec<Arc<Application>>, Vec<ConfigMapId>)> {
    let offline = Arc::new(Offline::default());
    let mut manifest = ConfigMap::default();
    manifest.metadata.name = text("settings");
    offline.push(REPOSITORY, "app", vec![manifest]);
    let simulator = Simulator::within(offline.clone(), Options::repeatable());

    create_shop(&simulator, default()).await?;
    sleep(Duration::from_secs(3600)).await;
    Ok((simulator.stored_applications(), offline.deployed()))
}

#[tokio::test(start_paused = true)]
async fn two_offline_runs_end_in_the_same_state() -> Result<()> {
    let first = deploy_for_an_hour().await?;
    assert_eq!(first.1, [ConfigMapId::new("shop", "settings")]);
    assert_eq!(deploy_for_an_hour().await?, first);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_lock_out_ends_and_a_login_is_renewed_before_it_expires() -> Result<()> {
    let simulator = Simulator::offline();
    simulator.add_account("ci", Some("right"));
    let mut sessions = SessionServiceClient::new(simulator.service());
    let login = |password: &str| SessionCreateRequest { username: "ci".into(), password: password.into(), ..default() };
    for password in ["wrong"; 5].into_iter().chain(["right"]) {
        assert_refused(sessions.create(login(password)).await, Unauthenticated, "Invalid username or password");
    }
    sleep(Duration::from_secs(301)).await;
    let token = sessions.create(login("right")).await?.into_inner().token;

    for (wait, logged_in, renewed) in [(0, true, false), (24 * 3600 - 60, true, true), (60, false, false)] {
        sleep(Duration::from_secs(wait)).await;
        let reply = sessions.get_user_info(signed(&token, GetUserInfoRequest {})).await?;
        assert_eq!((reply.get_ref().logged_in, reply.metadata().contains_key("renew-token")), (logged_in, renewed));
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn posing_as_an_old_release_drops_the_fields_that_it_lacks() -> Result<()> {
    let options = Options { version: "2.14.21".into(), ..Options::repeatable() };
    let simulator = Simulator::within(Arc::new(Offline::default()), options);

    let created = create_shop(&simulator, SyncPolicyAutomated { enabled: Some(false), ..default() }).await?;
    let automated = created.spec.unwrap().sync_policy.unwrap().automated.unwrap();
    assert_eq!((automated.enabled, automated.prune), (None, Some(false)));
    Ok(())
}
