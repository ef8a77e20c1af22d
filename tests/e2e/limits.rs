//! What passes a stated limit is refused by name, and what cannot be decoded harms only itself.

use argocd_client::MAX_REPLY_BYTES;
use base64::{Engine, prelude::BASE64_STANDARD};
use prost::encoding::bytes::encode;
use testbed::net::Port;

use crate::support::*;

/// A scene whose provider has too little memory to hold even the largest reply that it accepts.
async fn capped_scene() -> Result<Scene> {
    let scene = Scene::new(Scope::Namespaced).await?;
    scene.provider.cap_memory(MAX_REPLY_BYTES as u64)?;
    Ok(scene)
}

fn nested_application(scene: &Scene, name: &str, depth: usize) -> Value {
    let values = (0..depth).fold(json!(1), |inner, _| json!({"a": inner}));
    let patch = json!({"validate": false, "readiness": "Exists", "source": {"helm": {"valuesObject": values}}});
    let spec = json!({"forProvider": scene.app_parameters(patch)});
    json!({"kind": "Application", "metadata": {"name": scene.expand(name)}, "spec": spec})
}

#[tokio::test]
async fn a_huge_reply_is_refused_and_a_huge_message_is_cut() -> Result<()> {
    let scene = capped_scene().await?;
    let huge = scene.proxy.on("ProjectService/Get").answer(vec![0; MAX_REPLY_BYTES + 1]);
    let project = scene.apply("{kind: Project, spec: {forProvider: {}}}").await?;
    project.not_synced("larger than the limit of 64 MiB").await?;
    assert_eq!(scene.proxy.writes().len(), 0);

    let wordy =
        scene.proxy.on("ProjectService/Create").fail(Code::Unknown, &format!("start {} end", "é ".repeat(20_000)));
    huge.lift();
    let condition = project.not_synced("start é").await?;
    let event = project.event("start é").await?.message;
    for (message, limit) in [(condition, 2048), (event, 1024)] {
        assert!(message.len() <= limit && message.contains("[...]") && message.ends_with("é end"), "{message}");
    }

    wordy.lift();
    project.ready().await
}

#[tokio::test]
async fn a_secret_a_kubeconfig_or_values_past_their_limit_are_refused_by_name() -> Result<()> {
    let scene = capped_scene().await?;
    let levels = (1..10).map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(9)));
    let multiplying = format!("l0: &l0 x\n{}{}", levels.collect::<String>(), scene.cluster.access().kubeconfig());
    scene.secret("large", &[("password", &"x".repeat(512 * 1024 + 1)), ("kubeconfig", &multiplying)]).await?;

    let repository = "{kind: Repository, spec: {forProvider: {repo: $git, passwordRef: {name: large, key: password}}}}";
    let refusal = scene.apply(repository).await?.not_synced("larger than the limit of 512 KiB").await?;
    assert!(refusal.contains("passwordRef"), "{refusal}");
    let cluster =
        "{kind: Cluster, spec: {forProvider: {config: {kubeconfigSecretRef: {name: large, key: kubeconfig}}}}}";
    scene.apply(cluster).await?.not_synced("passes the limit of 100 aliases").await?;
    let deep = scene.apply_json(nested_application(&scene, "$name", 65)).await?;
    deep.not_synced("source.helm.valuesObject is nested more than 64 levels deep").await?;
    assert_eq!(scene.proxy.writes().len(), 0);

    scene.apply_json(nested_application(&scene, "$name", 64)).await?.ready().await?;
    scene.assert_quiet().await
}

#[tokio::test]
async fn a_token_headers_a_lifetime_or_an_expansion_past_their_limit_are_refused_by_name() -> Result<()> {
    let scene = capped_scene().await?;
    let (token, headers) = ("x".repeat(64 * 1024 + 1), "X-Team: shop\n".repeat(65));
    let aliases = format!("a: &a {}\nb: [{}]\n", "x".repeat(400 * 1024), "*a, ".repeat(100));
    let expanding = aliases + &scene.cluster.access().kubeconfig();
    scene.secret("large", &[("token", &token), ("headers", &headers), ("kubeconfig", &expanding)]).await?;

    for (name, patch, refusal) in [
        ("token", json!({"credentials": {"secretRef": {"name": "large"}}}), "larger than the limit of 64 KiB"),
        ("headers", json!({"headersSecretRef": scene.secret_ref("large", "headers")}), "past the limit of 64 headers"),
    ] {
        scene.apply_config(ConfigKind::Namespaced, name, patch).await?.not_ready(refusal).await?;
    }
    let lasting = "{kind: Token, spec: {forProvider: {project: default, role: ci, expiresIn: 40000d}}}";
    scene.apply(lasting).await?.not_synced("up to 100 years").await?;
    let cluster =
        "{kind: Cluster, spec: {forProvider: {config: {kubeconfigSecretRef: {name: large, key: kubeconfig}}}}}";
    scene.apply(cluster).await?.not_synced("4 MiB expanded").await?;
    assert_eq!(scene.proxy.writes().len(), 0);
    Ok(())
}

#[tokio::test]
async fn a_resource_too_deep_to_parse_does_not_stop_its_kind() -> Result<()> {
    let scene = capped_scene().await?;
    // Kubernetes stores it, but this test's own client cannot parse the answer. So it is told of only by its events.
    assert!(scene.apply_json(nested_application(&scene, "$name-deep", 200)).await.is_err());
    let deep = scene.object("Application", "$name-deep").await?;
    deep.event("is nested too deeply").await?;

    scene.apply_json(nested_application(&scene, "$name-watched", 1)).await?.ready().await?;
    scene.provider.restart().await?;
    scene.apply_json(nested_application(&scene, "$name-listed", 1)).await?.ready().await?;
    scene.apply_json(nested_application(&scene, "$name-deep", 1)).await?.ready().await
}

#[tokio::test]
async fn an_entry_with_invalid_text_in_argocd_does_not_stop_its_kind() -> Result<()> {
    const INVALID: &[u8] = b"caf\xe9";
    let scene = Scene::exclusive(Scope::Cluster).await?;
    let nobody = Port::reserve()?;
    let url = format!("https://{nobody}");
    let mut secrets = Vec::new();
    for (kind, url_key, list) in
        [("cluster", "server", "ClusterService/List"), ("repository", "url", "ListRepositories")]
    {
        if scene.argocd.is_real() {
            let labels = json!({"argocd.argoproj.io/secret-type": kind});
            let metadata = json!({"namespace": ArgoCd::NAMESPACE, "name": format!("invalid-{kind}"), "labels": labels});
            let data = json!({url_key: BASE64_STANDARD.encode(&url), "name": BASE64_STANDARD.encode(INVALID)});
            secrets.push(scene.apply_json(json!({"kind": "Secret", "metadata": metadata, "data": data})).await?);
        } else {
            // The simulator cannot store such text. Both kinds have their URL in field 1 and some text in field 2.
            let (mut item, mut reply) = (Vec::new(), Vec::new());
            encode(1, &url.clone().into_bytes(), &mut item);
            encode(2, &INVALID.to_vec(), &mut item);
            encode(2, &item, &mut reply);
            scene.proxy.on(list).answer(reply);
        }
    }
    let outcome = live_beside_invalid_entries(&scene, &url).await;
    each(&secrets, Object::remove).await?;
    outcome
}

async fn live_beside_invalid_entries(scene: &Scene, invalid_url: &str) -> Result<()> {
    let observer = json!({"managementPolicies": ["Observe"], "forProvider": {"server": invalid_url, "config": {}}});
    let observer = scene.apply_json(json!({"kind": "Cluster", "spec": observer})).await?;
    observer.not_synced("Argo CD's reply cannot be read").await?;

    for (kind, place) in [(Kind::Cluster, scene.cluster.url()), (Kind::Repository, String::new())] {
        let resource = Specimen::new(kind, &scene.expand("$name-well"), &place).apply(scene).await?;
        resource.ready().await?;
        resource.remove().await?;
    }
    let done = Vec::from_iter(scene.proxy.writes().into_iter().filter(|call| call.succeeded()).map(|call| call.method));
    let verbs = Vec::from_iter(done.iter().filter_map(|method| method.rsplit('/').next()));
    ensure!(verbs == ["Create", "Delete", "CreateRepository", "DeleteRepository"], "{done:?}");
    Ok(())
}
