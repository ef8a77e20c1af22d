//! The way to Argo CD, as people write it in a config.

use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
};

use super::samples::*;
use crate::support::*;

/// Takes the samples through their life with a new config, and sees that one connection carried it all.
async fn live_on_one_connection(scene: &Scene, config: Value) -> Result<()> {
    scene.apply_config(scene.scope.config_kind(), "$name-own", config).await?;
    scene.config().await?.remove().await?;
    scene.provider.kill();
    let before = scene.proxy.connections();
    scene.provider.start().await?;

    let reference = json!({"spec": {"providerConfigRef": {"name": scene.expand("$name-own")}}});
    let samples = apply_samples(scene, reference).await?;
    each(objects(&samples), Object::ready).await?;
    remove_all(&samples).await?;
    departed(scene, &samples).await?;
    assert_eq!(scene.proxy.connections() - before, 1);
    assert!(scene.proxy.calls().iter().all(|call| call.header("content-type") == Some("application/grpc")));
    Ok(())
}

#[tokio::test]
async fn all_resources_share_one_connection_over_verified_tls() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    scene.secret("$name-ca", &[("ca.crt", &scene.argocd.ca_pem())]).await?;
    live_on_one_connection(&scene, json!({"insecure": false, "caSecretRef": scene.secret_ref("$name-ca", "ca.crt")}))
        .await
}

#[tokio::test]
async fn all_resources_share_one_connection_over_unverified_tls() -> Result<()> {
    live_on_one_connection(&Scene::new(Scope::Namespaced).await?, json!({"insecure": true})).await
}

#[tokio::test]
async fn all_resources_share_one_connection_in_plain_text() -> Result<()> {
    let ingress = Ingress { plain_text: true, ..Ingress::default() };
    live_on_one_connection(&Scene::with(Setup { ingress, ..Setup::default() }).await?, json!({"plainText": true})).await
}

#[tokio::test]
async fn an_address_and_a_token_work_however_they_are_typed() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let configure = async |patch| scene.apply_config(ConfigKind::Namespaced, "$name", patch).await;
    let (address, over_ipv6) = (scene.proxy.address(), TcpListener::bind("[::1]:0").await?);
    let port = address.port();
    let spellings =
        [format!("https://{address}/"), format!(" LOCALHOST:{port}\n"), over_ipv6.local_addr()?.to_string()];
    tokio::spawn(async move {
        while let Ok((mut client, _)) = over_ipv6.accept().await {
            tokio::spawn(async move { copy_bidirectional(&mut client, &mut TcpStream::connect(address).await?).await });
        }
    });
    scene.secret("$name", &[("token", &format!("{}\r\n", scene.token))]).await?;
    let samples = ready_samples(&scene).await?;

    for spelling in spellings {
        // A failure in between shows that the success is the new spelling's.
        configure(json!({"serverAddr": "localhost:https"})).await?;
        for (_, resource) in &samples {
            resource.not_synced("has a port that is not a number").await?;
        }
        configure(json!({"serverAddr": spelling})).await?;
        each(objects(&samples), Object::synced).await?;
    }
    // The first spelling is the old address. Each other may be another server, which gets the Cluster's credentials.
    assert_eq!((scene.proxy.writes().len(), scene.proxy.calls_to("ClusterService/Update").len()), (5, 2));
    Ok(())
}
