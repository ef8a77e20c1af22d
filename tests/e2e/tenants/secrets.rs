//! A namespace's users reach neither another namespace's Secrets nor what belongs to the provider's pod.

use crate::support::*;

#[tokio::test]
async fn a_tenant_reads_only_its_own_secrets_unless_the_operator_allows_more() -> Result<()> {
    let (pod_token, password) = (random_secret(), random_secret());
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, &pod_token)?;
    let env = vec![("POD_TOKEN", pod_token.clone())];
    let scene = Scene::with(Setup { scope: Scope::Namespaced, env, ..Setup::default() }).await?;
    let (neighbour, token) = (scene.expand("$name-next-door"), scene.argocd.token(&scene.name, 7200));
    scene.plane.create_namespace(&neighbour).await?;
    scene.plane.secret(&neighbour, "theirs", json!({"password": password, "token": token})).await?;
    let theirs = |key| json!({"namespace": neighbour, "name": "theirs", "key": key});

    let resource = async |kind: &str, name: &str, config: &str, parameters: Value| {
        let spec = json!({"forProvider": parameters, "providerConfigRef": {"name": config}});
        let metadata = json!({"name": format!("{}-{name}", scene.name)});
        scene.apply_json(json!({"kind": kind, "metadata": metadata, "spec": spec})).await
    };
    let repository = async |name, password| {
        let parameters =
            json!({"repo": scene.git.url(), "project": name, "username": "robot", "passwordRef": password});
        resource("Repository", name, &scene.name, parameters).await
    };
    let project_using = async |name, credentials: Value| {
        scene.apply_config(ConfigKind::Namespaced, name, json!({"credentials": credentials})).await?;
        resource("Project", name, name, json!({})).await
    };
    let cluster = json!({"server": scene.cluster.url(), "config": {"bearerTokenSecretRef": theirs("password")}});
    let cluster = resource("Cluster", "cluster", &scene.name, cluster).await?;
    let borrowers = [
        repository("borrows", theirs("password")).await?,
        project_using("borrows", json!({"secretRef": theirs("token")})).await?,
    ];
    let by_path = json!({"name": format!("../../{neighbour}/secrets/theirs"), "key": "password"});
    let by_path = repository("by-path", by_path).await?;
    let pod_users = [
        project_using("file", json!({"source": "Filesystem", "fs": {"path": file.path()}})).await?,
        project_using("variable", json!({"source": "Environment", "env": {"name": "POD_TOKEN"}})).await?,
    ];

    for borrower in borrowers.iter().chain([&cluster]) {
        let refusal = borrower.not_synced("reads Secrets only in its own namespace").await?;
        assert!(refusal.contains("--allow-cross-namespace-secrets"), "{refusal}");
    }
    by_path.not_synced("may not contain '/'").await?;
    for user in &pod_users {
        user.not_synced("belongs to the provider's pod").await?;
    }
    assert_eq!(scene.proxy.writes().len(), 0);
    assert!(scene.proxy.calls().iter().all(|call| call.token().is_none_or(|sent| sent == scene.token)));

    cluster.remove().await?;
    scene.provider.kill();
    let lenient = scene.replica(|it| it.flags.push("--allow-cross-namespace-secrets".into())).await?;
    lenient.start().await?;
    each(&borrowers, Object::ready).await?;
    let stored = scene.argocd.stored.repository(false, &scene.git.url(), "borrows").await?;
    assert_eq!(stored.and_then(|it| it.password), Some(password));
    for user in &pod_users {
        user.edit(json!({"description": "again"})).await?;
        user.not_synced("belongs to the provider's pod").await?;
    }
    assert!(scene.proxy.calls().iter().all(|call| call.token() != Some(&pod_token)));
    Ok(())
}
