//! What a config tells its operator: the transport, and when its token expires.

use jiff::Timestamp;
use testbed::keys::claims;

use crate::support::*;

const EXPIRY: &str = "provider_argocd_config_token_expiry_timestamp_seconds";

both_scopes!(a_config_shows_its_transport, a_config_shows_when_its_token_expires, a_config_says_why_it_cannot_watch);

async fn a_config_says_why_it_cannot_watch(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let refusal = scene.proxy.on("ApplicationService/Watch").fail(Code::PermissionDenied, "no streams here");
    let (config, app) = (scene.config().await?, scene.application(json!({"readiness": "Exists"})).await?);
    config.condition("EventsFlowing", "False", "no streams here").await?;
    app.ready().await?;

    refusal.lift();
    config.condition("EventsFlowing", "True", "").await?;
    app.remove().await?;
    config.until("no watch", |it| !it["status"].to_string().contains("EventsFlowing")).await.map(drop)
}

async fn a_config_shows_its_transport(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    scene.config().await?.until("native gRPC", |it| it["status"]["transport"] == "gRPC").await?;
    let config = scene.apply_config(scope.config_kind(), "$name", json!({"grpcWeb": true})).await?;
    config.until("gRPC-Web", |it| it["status"]["transport"] == "gRPC-Web").await.map(drop)
}

async fn a_config_shows_when_its_token_expires(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let (config, token) = (scene.config().await?, scene.argocd.token(&scene.name, 3600));
    let expires = claims(&token)?["exp"].as_i64().context("no exp")?;
    scene.secret("$name", &[("token", &token)]).await?;
    let shown = Timestamp::from_second(expires)?.to_string();
    let found = config.until("the expiry", |it| it["status"]["tokenExpiresAt"] == shown).await?;
    assert!(!found["status"].to_string().contains("CredentialsExpiring"));
    assert_eq!(scene.provider.metric(EXPIRY, &[("config", &scene.name)]).await?, expires as f64);

    // With a password the provider renews its own sessions, so nothing expires.
    let (account, password) = (scene.expand("$name-login"), random_secret());
    scene.argocd.password_account(&account, &password, &[]).await?;
    scene.secret("$name", &[("token", &token), ("password", &password)]).await?;
    config.patch(json!({"spec": {"credentials": {"username": account, "secretRef": {"key": "password"}}}})).await?;
    let found = config.until("the login", |it| it["status"]["account"] == account).await?;
    assert_eq!(found["status"]["tokenExpiresAt"], Value::Null);
    assert!(!scene.provider.metrics().await?.contains(&format!("{EXPIRY}{{")));
    Ok(())
}
