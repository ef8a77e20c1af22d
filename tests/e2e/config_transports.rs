//! Each way from a config to Argo CD, and what the config says when the way is barred.

use std::time::Duration;

use testbed::{
    net::{Listener, Port, tls::Authority},
    process::Program,
    tools,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional},
    net::TcpStream,
};

use crate::support::*;

async fn behind(scope: Scope, ingress: Ingress) -> Result<Scene> {
    Scene::with(Setup { scope, ingress, poll: Duration::from_secs(3600), ..Setup::default() }).await
}

/// Creates an Application and has its watch report an edit, so that unary calls and streams have both passed.
async fn carries_calls_and_watches(scene: &Scene) -> Result<()> {
    scene.application(json!({})).await?.synced().await?;
    scene.argocd.delete_application(&scene.name).await?;
    eventually("the Application", || async { scene.argocd.application(&scene.name).await?.context("absent") }).await?;
    Ok(())
}

#[tokio::test]
async fn a_config_names_each_thing_that_a_strict_ingress_wants_until_it_has_them_all() -> Result<()> {
    let (clients, pass) = (Authority::new()?, random_secret());
    let ingress = Ingress {
        root_path: Some("/argo"),
        required_header: Some(("x-pass", pass.clone())),
        client_authority: Some(clients.clone()),
        http1_only: true,
        ..Ingress::default()
    };
    let scene = behind(Scope::Namespaced, ingress).await?;
    let (identity, headers) = (clients.issue("provider")?, format!("X-Pass: {pass}\r\n"));
    let (ca, other_ca) = (scene.argocd.ca_pem(), clients.pem());
    let entries = [("ca", &*ca), ("other-ca", &other_ca), ("crt", &identity.certificate), ("key", &identity.key)];
    scene.secret("way", &[&entries[..], &[("headers", &headers)]].concat()).await?;
    let key = |key: &str| json!({"name": "way", "key": key});

    let (config, closed) = (scene.config().await?, Port::reserve()?);
    for (change, reason, cause) in [
        (json!({"serverAddr": closed.to_string()}), "Unreachable", "the connection was refused; check the port"),
        (json!({"serverAddr": format!("grpc://{}", scene.proxy.address())}), "InvalidConfig", "has a scheme other"),
        (
            json!({"serverAddr": format!("HTTPS://{}/", scene.proxy.address()), "insecure": false, "caSecretRef": key("ca.crt")}),
            "InvalidConfig",
            r#"way has no key "ca.crt"; its keys are ["ca", "crt", "headers", "key", "other-ca"]"#,
        ),
        (json!({"caSecretRef": key("other-ca")}), "Unreachable", "signed by an unknown CA; give its CA in caSecretRef"),
        (json!({"caSecretRef": key("ca")}), "Unreachable", "it asked for a client certificate"),
        (
            json!({"clientCertSecretRef": key("crt"), "clientKeySecretRef": key("key")}),
            "Unreachable",
            "give its headers in headersSecretRef",
        ),
        (json!({"headersSecretRef": key("headers")}), "Unreachable", "check serverAddr and grpcWebRootPath"),
    ] {
        config.patch(json!({"spec": change})).await?;
        config.not_ready(cause).await?;
        config.not_ready(reason).await?;
    }
    let project = scene.apply("{kind: Project, spec: {forProvider: {}}}").await?;
    project.not_synced("check serverAddr and grpcWebRootPath").await?;

    config.patch(json!({"spec": {"grpcWebRootPath": "argo/"}})).await?;
    config.condition("Ready", "True", "Available").await?;
    project.ready().await?;
    carries_calls_and_watches(&scene).await?;
    assert!(scene.proxy.calls().iter().all(|call| call.is_grpc_web()));
    assert!(!scene.provider.log().contains(&pass));
    Ok(())
}

#[tokio::test]
async fn grpc_web_is_chosen_where_only_http_1_passes_and_kubectl_shows_the_health() -> Result<()> {
    let scene = behind(Scope::Cluster, Ingress { http1_only: true, ..Ingress::default() }).await?;
    carries_calls_and_watches(&scene).await?;
    assert!(scene.proxy.calls().iter().all(|call| call.is_grpc_web()));

    scene.config().await?.condition("Ready", "True", "Available").await?;
    let kubectl = Program::new("kubectl", tools::find("kubectl").await?).env("KUBECONFIG", scene.plane.kubeconfig());
    let table = kubectl.args(["get", "providerconfigs.argocd.crossplane.io", &scene.name]).output().await?;
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows[0], ["NAME", "READY", "SERVER", "VERSION", "ACCOUNT", "AGE"]);
    let address = scene.proxy.address().to_string();
    assert_eq!(rows[1][..5], [&*scene.name, "True", &address, scene.argocd.version(), &scene.name]);
    Ok(())
}

/// An HTTP proxy that gives a tunnel to `target` and nowhere else, if it is asked for `address`.
async fn tunnel(address: String, target: std::net::SocketAddr) -> Result<Listener> {
    Listener::open(move |client| {
        let expected = format!("CONNECT {address} HTTP/1.1\r\n");
        async move {
            let (mut client, mut head) = (BufReader::new(client), String::new());
            while !head.ends_with("\r\n\r\n") {
                ensure!(client.read_line(&mut head).await? > 0, "the request broke off");
            }
            ensure!(head.starts_with(&expected), "{head}");
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            copy_bidirectional(&mut client, &mut TcpStream::connect(target).await?).await?;
            Ok(())
        }
    })
    .await
}

#[tokio::test]
async fn https_proxy_carries_the_calls_unless_no_proxy_lists_the_server() -> Result<()> {
    let scene = behind(Scope::Cluster, Ingress::default()).await?;
    scene.provider.kill();
    // A loopback address is never proxied. This one is not taken for one, and still leads to our own listener.
    let address = format!("0.0.0.0:{}", scene.proxy.address().port());
    let proxy = tunnel(address.clone(), scene.proxy.address()).await?;
    scene.apply_config(ConfigKind::ClusterScoped, "$name", json!({"serverAddr": address})).await?;

    // As in a pod, NO_PROXY lists the Kubernetes API server.
    for (no_proxy, tunnelled) in [("127.0.0.1, 0.0.0.0", false), ("127.0.0.1", true)] {
        let env = vec![("HTTPS_PROXY", format!("http://{}", proxy.address())), ("NO_PROXY", no_proxy.into())];
        let provider = scene.replica(|setup| setup.env = env).await?;
        provider.start().await?;
        let project = json!({"kind": "Project", "spec": {"forProvider": {"description": no_proxy}}});
        scene.apply_json(project).await?.ready().await?;
        assert_eq!(scene.description_of("$name").await?.as_deref(), Some(no_proxy));
        assert_eq!(proxy.connections() > 0, tunnelled);
    }
    Ok(())
}
