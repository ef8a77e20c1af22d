//! The manifests of `examples/kubeconfigs`, and what wins between a manifest and its kubeconfig.

use std::{fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::{SignedDuration, Timestamp};
use testbed::{keys::claims, kubernetes::parse_manifests, wire::v1alpha1::ClusterConfig};

use super::*;
use crate::support::hosts::lenient_cluster;

/// Each example, the address in it that Argo CD must reach, and how Argo CD is to log in.
const EXAMPLES: [(&str, &str, &str); 6] = [
    ("aks", "https://edge.aks.example.com:443", "account"),
    ("cluster-api", "https://edge.example.com:6443", "account"),
    ("eks", "https://edge.eks.example.com", "aws"),
    ("gke", "https://203.0.113.10", "argocd-k8s-auth"),
    ("k3s", "https://edge.example.com:6443", "account"),
    ("vcluster", "https://edge.vclusters.svc:443", "certificate"),
];

fn logins(config: &ClusterConfig) -> Vec<&str> {
    let is_account = claims(config.bearer_token()).is_ok_and(|it| it["sub"].to_string().contains(":scene-"));
    let logins = [
        config.aws_auth_config.as_ref().map(|_| "aws"),
        config.exec_provider_config.as_ref().map(|exec| exec.command()),
        (!config.bearer_token().is_empty()).then_some(if is_account { "account" } else { "token" }),
        config.tls_client_config.as_ref().filter(|tls| !tls.key_data().is_empty()).map(|_| "certificate"),
    ];
    logins.into_iter().flatten().collect()
}

#[tokio::test]
async fn each_example_gives_argo_cd_the_one_login_that_it_should_have() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let (target, folder) =
        (scene.remote_cluster("remote").await?, Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/kubeconfigs"));
    assert_eq!(fs::read_dir(&folder)?.count(), EXAMPLES.len());
    // No cloud knows the token that stands in for its own.
    let (authority, year) = (target.plane.authority(), SignedDuration::from_hours(365 * 24));
    let (cloud, admin) =
        (lenient_cluster(authority).await?, authority.issue_admin(Timestamp::UNIX_EPOCH..Timestamp::now() + year)?);
    for (example, address, login) in EXAMPLES {
        let url = if ["eks", "gke"].contains(&example) { format!("https://{}", cloud.address()) } else { target.url() };
        let text = [
            (address, url.clone()),
            ("<the CA, in base64>", BASE64_STANDARD.encode(authority.pem())),
            ("<the certificate, in base64>", BASE64_STANDARD.encode(&admin.certificate)),
            ("<its key, in base64>", BASE64_STANDARD.encode(&admin.key)),
            ("<an administrator's token>", target.access().token.clone()),
            ("namespace: fleet", scene.expand("namespace: $name")),
            ("name: edge\n    config:", scene.expand("name: $name\n    config:")),
            ("serviceAccount: {}", scene.expand("serviceAccount: {name: $name}")),
        ]
        .iter()
        .fold(fs::read_to_string(folder.join(format!("{example}.yaml")))?, |text, (from, to)| text.replace(from, to));
        let mut applied = Vec::new();
        for manifest in parse_manifests(&text)? {
            applied.push(scene.apply_json(manifest).await?);
        }
        let cluster = applied.last().context("no Cluster")?;
        cluster.ready().await.context(example)?;
        let config = scene.argocd.stored.cluster(&url).await?.and_then(|it| it.config).context(example)?;
        assert_eq!(logins(&config), [login], "{example}");
        has_no_warning(cluster, "LikelyMistake").await?;
        each(applied.iter().rev(), Object::remove).await?;
        has_made(&target.plane, &scene.name, &[], &[]).await?;
    }
    Ok(())
}

#[tokio::test]
async fn the_manifests_login_beats_the_kubeconfigs_but_only_an_override_beats_its_address() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (access, token, other) =
        (scene.cluster.access(), scene.cluster.new_token().await?, scene.another_cluster("other").await?);
    let mut file: Value = serde_saphyr::from_str(&access.kubeconfig())?;
    scene.secret("own", &[("token", &token)]).await?;
    let fields = json!({"server": other.url(), "config": {"bearerTokenSecretRef": scene.secret_ref("own", "token")}});
    for user in [
        json!({"exec": {"command": "kubelogin"}}),
        json!({"auth-provider": {"name": "gcp"}}),
        json!({"token": access.token}),
    ] {
        file["users"][0]["user"] = user;
        scene.secret("$name-file", &[("kubeconfig", &file.to_string())]).await?;
        let cluster = scene.register("file", fields.clone()).await?;
        cluster.ready().await?;
        let config = scene.argocd.stored.cluster(&access.url()).await?.and_then(|it| it.config).context("absent")?;
        assert_eq!((config.bearer_token(), logins(&config).len()), (&*token, 1));
        cluster
            .condition("Valid", "False", &scene.expand("server is ignored, because the kubeconfig gives $server"))
            .await?;
        cluster.remove().await?;
    }

    let cluster = scene.register("file", fields).await?;
    for name in ["localhost", "127.0.0.1"] {
        cluster
            .edit(json!({"config": {"kubeconfigOverrides": {"server": other.url(), "tlsServerName": name}}}))
            .await?;
        cluster.ready().await?;
        let config = scene.argocd.stored.cluster(&other.url()).await?.and_then(|it| it.config).context("absent")?;
        assert_eq!(config.tls_client_config.unwrap_or_default().server_name(), name);
    }
    cluster.remove().await
}
