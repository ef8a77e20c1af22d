//! A Cluster's kubeconfig and its other Secret references.

use base64::{Engine, prelude::BASE64_STANDARD};
use testbed::{
    net::{Listener, tls::Authority},
    wire::v1alpha1::ClusterConfig,
};

use crate::support::{hosts::lenient_cluster, *};

const FROM_KUBECONFIG: &str = "{kind: Cluster, spec: {forProvider: {config: {kubeconfigSecretRef: {namespace: $name, name: access, key: file}}}}}";

/// The arguments with which `echo` is a credential plugin.
const EXEC_ARGS: [&str; 1] =
    [r#"{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":"t"}}"#];
const EXEC_VERSION: &str = "client.authentication.k8s.io/v1beta1";

both_scopes!(a_cluster_follows_its_kubeconfig_to_a_new_token_and_a_new_server);

async fn a_cluster_follows_its_kubeconfig_to_a_new_token_and_a_new_server(scope: Scope) -> Result<()> {
    let scene = Scene::unpolled(scope, &[]).await?;
    let (access, url) = (scene.cluster.access(), scene.cluster.url());
    scene.secret("access", &[("file", &access.kubeconfig())]).await?;
    let resource = scene.apply(FROM_KUBECONFIG).await?;
    let is_named_after = async |url: &str| {
        let config = json!({"kubeconfigSecretRef": scene.secret_ref("access", "file")});
        let expected = json!({"server": url, "name": url, "config": config});
        resource.until("its server and name", |it| it["spec"]["forProvider"] == expected).await?;
        resource.ready().await?;
        assert_eq!(resource.get().await?["metadata"]["annotations"]["crossplane.io/external-name"], url);
        assert_eq!(scene.argocd.cluster(url).await?.context("absent")?.name(), url);
        anyhow::Ok(())
    };
    is_named_after(&url).await?;
    let config = stored(&scene, &url, |config| config.bearer_token() == access.token).await?;
    assert_eq!(config.tls_client_config.unwrap_or_default().ca_data(), access.ca_pem.as_bytes());

    let (token, refusal) =
        (scene.cluster.new_token().await?, scene.proxy.on("ClusterService/Update").once().fail(Code::Internal, "no"));
    let secret = scene.secret("access", &[("file", &access.kubeconfig().replace(&access.token, &token))]).await?;
    refusal.hit().await?;
    stored(&scene, &url, |config| config.bearer_token() == token).await?;
    let version = secret.get().await?["metadata"]["resourceVersion"].take();
    let shown = "/status/atProvider/kubeconfig/secret/resourceVersion";
    resource.until("the Secret's version", |it| it.pointer(shown) == Some(&version)).await?;

    let other = scene.another_cluster("other").await?;
    let secret = scene.secret("access", &[("file", &other.access().kubeconfig())]).await?;
    is_named_after(&other.url()).await?;
    assert_eq!(scene.argocd.cluster(&url).await?, None);

    secret.remove().await?;
    resource.remove().await?;
    assert_eq!(scene.argocd.cluster(&other.url()).await?, None);
    Ok(())
}

#[tokio::test]
async fn a_kubeconfig_is_read_however_it_was_saved_but_its_files_are_not() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let authority = Authority::new()?;
    let cluster = lenient_cluster(&authority).await?;
    let tunnel = Listener::tunnel(cluster.address()).await?;
    let (url, proxy) = (format!("https://{}", cluster.address()), format!("http://{}", tunnel.address()));
    let file = |user: Value| {
        let ca = BASE64_STANDARD.encode(authority.pem());
        let cluster = json!({"server": format!("{url}/"), "certificate-authority-data": ca, "proxy-url": proxy});
        json!({
            "clusters": [{"name": "c", "cluster": cluster}],
            "users": [{"name": "u", "user": user}],
            "contexts": [{"name": "only", "context": {"cluster": "c", "user": "u"}}],
        })
    };
    let save = async |text: String| scene.secret("access", &[("file", &text)]).await;

    save(file(json!({"client-certificate": "/a.crt", "client-key": "/a.key"})).to_string()).await?;
    let resource = scene.apply(FROM_KUBECONFIG).await?;
    resource.not_synced("points at a file in client-certificate, which is never opened").await?;
    save(file(json!({"token": "REDACTED"})).to_string()).await?;
    resource.not_synced("kubectl config view --raw").await?;
    assert_eq!(scene.proxy.writes().len(), 0);

    save(format!("{:#}", file(json!({"token": "from-json"})))).await?;
    let config = stored(&scene, &url, |config| config.bearer_token() == "from-json").await?;
    assert_eq!(config.proxy_url(), proxy);
    assert!(tunnel.connections() > 0);

    let env = json!([{"name": "REGION", "value": "north"}]);
    let exec = json!({"exec": {"apiVersion": EXEC_VERSION, "command": "echo", "args": EXEC_ARGS, "env": env}});
    save(format!("\u{feff}{}", serde_saphyr::to_string(&file(exec))?.replace('\n', "\r\n"))).await?;
    let config = stored(&scene, &url, |config| config.bearer_token().is_empty()).await?;
    let exec = config.exec_provider_config.context("no plugin")?;
    assert_eq!((exec.command(), exec.api_version()), ("echo", EXEC_VERSION));
    assert_eq!((json!(exec.args), json!(exec.env)), (json!(EXEC_ARGS), json!({"REGION": "north"})));
    resource.ready().await?;
    scene.assert_quiet().await?;
    resource.remove().await
}

#[tokio::test]
async fn each_secret_reference_arrives_clean_and_hidden_settings_are_quiet() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let authority = Authority::new()?;
    let (cluster, identity) = (lenient_cluster(&authority).await?, authority.issue("client")?);
    let url = format!("https://{}", cluster.address());
    let as_pasted = |pem: &str| pem.trim_end().replace('\n', " \r\n");
    for (name, value) in [
        ("ca", as_pasted(&authority.pem())),
        ("cert", as_pasted(&identity.certificate)),
        ("key", as_pasted(&identity.key)),
        ("password", "pass word \n".into()),
        ("bearer", "Bearer a-token".into()),
    ] {
        scene.secret(name, &[("value", &value)]).await?;
    }
    let reference = |name| scene.secret_ref(name, "value");
    let tls = json!({
        "caDataSecretRef": reference("ca"), "certDataSecretRef": reference("cert"), "keyDataSecretRef": reference("key"),
    });
    let config = json!({"username": "ada", "passwordSecretRef": reference("password"), "tlsClientConfig": tls});
    let fields = json!({"server": format!("{url}/"), "config": config});
    let resource = scene.apply_json(json!({"kind": "Cluster", "spec": {"forProvider": fields}})).await?;
    let config = stored(&scene, &url, |config| (config.username(), config.password()) == ("ada", "pass word ")).await?;
    let tls = config.tls_client_config.unwrap_or_default();
    let expected = [&authority.pem(), &identity.certificate, &identity.key].map(|pem| pem.replace("\r\n", "\n"));
    assert_eq!([tls.ca_data(), tls.cert_data(), tls.key_data()].map(String::from_utf8_lossy), expected);

    let change = async |config: Value| resource.edit(json!({"config": config})).await;
    change(json!({"username": null, "passwordSecretRef": null, "bearerTokenSecretRef": reference("bearer")})).await?;
    resource.not_synced("save the bare token").await?;
    scene.secret("bearer", &[("value", "\u{feff} a-token \r\n")]).await?;
    stored(&scene, &url, |config| (config.bearer_token(), config.password()) == ("a-token", "")).await?;

    let exec = json!({"apiVersion": EXEC_VERSION, "command": "echo", "args": EXEC_ARGS});
    change(json!({"bearerTokenSecretRef": null, "execProviderConfig": exec})).await?;
    stored(&scene, &url, |config| config.bearer_token().is_empty() && config.exec_provider_config.is_some()).await?;
    resource.ready().await?;
    scene.assert_quiet().await?;
    assert!(scene.argocd.cluster(&url).await?.is_some());
    resource.remove().await
}

/// Waits until the `config` that Argo CD stored passes `check`.
async fn stored(scene: &Scene, url: &str, check: impl Fn(&ClusterConfig) -> bool) -> Result<ClusterConfig> {
    eventually("the stored cluster", || async {
        let config = scene.argocd.stored.cluster(url).await?.and_then(|cluster| cluster.config).context("absent")?;
        ensure!(check(&config), "it is {config:?}");
        Ok(config)
    })
    .await
}
