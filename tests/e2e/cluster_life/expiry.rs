//! Certificates and JWTs that run out.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use testbed::net::tls::Authority;

use super::*;
use crate::support::hosts::lenient_cluster;

const METRIC: &str = "crossplane_managed_resource_credentials_expiry_timestamp_seconds";

fn from_now(seconds: i64) -> Result<Timestamp> {
    Ok(Timestamp::from_second(Timestamp::now().as_second() + seconds)?)
}

fn jwt(end: Timestamp) -> String {
    format!("header.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": end.as_second()}).to_string()))
}

both_scopes!(a_client_certificate_is_warned_of_and_then_not_ready_with_no_poll);

async fn a_client_certificate_is_warned_of_and_then_not_ready_with_no_poll(scope: Scope) -> Result<()> {
    let (scene, authority) = (Scene::unpolled(scope, &["--poll-state-metric=1s"]).await?, Authority::new()?);
    let host = lenient_cluster(&authority).await?;
    let issue = async |end: Timestamp| {
        let identity = authority.issue_admin(end - SignedDuration::from_hours(365 * 24)..end)?;
        scene.secret("pem", &[("ca", &authority.pem()), ("cert", &identity.certificate), ("key", &identity.key)]).await
    };
    let (tomorrow, from) = (from_now(24 * 60 * 60)?, |key| scene.secret_ref("pem", key));
    issue(tomorrow).await?;
    let tls =
        json!({"caDataSecretRef": from("ca"), "certDataSecretRef": from("cert"), "keyDataSecretRef": from("key")});
    let config = json!({"kubeconfigSecretRef": null, "tlsClientConfig": tls});
    let cluster =
        scene.register("", json!({"server": format!("https://{}", host.address()), "config": config})).await?;
    cluster.ready().await?;
    cluster.condition("CredentialsExpiring", "True", "ExpiresSoon").await?;
    assert!(cluster.event(&format!("the client certificate expires at {tomorrow}")).await?.warning);
    assert_eq!(cluster.get().await?["status"]["atProvider"]["expiresAt"], tomorrow.to_string());
    let labels = [("resource", &*scene.name)];
    assert_eq!(scene.provider.metric(METRIC, &labels).await?, tomorrow.as_second() as f64);

    let soon = from_now(5)?;
    issue(soon).await?;
    cluster.not_ready(&format!("the client certificate expired at {soon}")).await?;
    cluster.edit(json!({"readiness": "Exists"})).await?;
    cluster.ready().await?;
    cluster.condition("CredentialsExpiring", "True", "Expired").await?;

    issue(from_now(300 * 24 * 60 * 60)?).await?;
    cluster.until("no warning", |it| !it["status"]["conditions"].to_string().contains("CredentialsExpiring")).await?;
    cluster.remove().await?;
    becomes("the metric", false, || async { Ok(scene.provider.metrics().await?.contains(&format!("{METRIC}{{"))) })
        .await
}

#[tokio::test]
async fn every_kind_that_was_sent_an_expired_credential_is_not_ready() -> Result<()> {
    let (scene, authority, end) = (Scene::new(Scope::Namespaced).await?, Authority::new()?, from_now(-60)?);
    let host = lenient_cluster(&authority).await?;
    let certificate = authority.issue_admin(Timestamp::UNIX_EPOCH..end)?.certificate;
    scene.secret("old", &[("jwt", &jwt(end)), ("pem", &certificate)]).await?;
    scene.define("host", &host.address().to_string());
    let token = "bearerTokenSecretRef: {name: old, key: jwt}, tlsClientConfig: {insecure: true}";
    for (kind, fields, what) in [
        ("Cluster", &*format!("server: 'https://$host', config: {{{token}}}"), "the bearer token"),
        ("Repository", "repo: '$git', username: robot, passwordRef: {name: old, key: jwt}", "the password"),
        (
            "RepositoryCredentials",
            "url: 'https://$name.invalid/', bearerTokenRef: {name: old, key: jwt}",
            "the bearer token",
        ),
        (
            "RepositoryCertificate",
            "serverName: $name.invalid, certType: https, certDataSecretRef: {name: old, key: pem}",
            "the certificate",
        ),
    ] {
        let resource = scene.apply(&format!("{{kind: {kind}, spec: {{forProvider: {{{fields}}}}}}}")).await?;
        resource.not_ready(&format!("{what} expired at {end}")).await?;
        resource.synced().await?;
        resource.remove().await?;
    }
    Ok(())
}
