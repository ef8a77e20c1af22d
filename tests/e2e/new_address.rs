//! A config whose address changes, which may or may not be a change of server.

use std::time::Instant;

use crate::support::*;

const RESOURCES: &str = "
    kind: Repository
    metadata: {name: $name-declared}
    spec: {forProvider: {repo: $git, username: u, passwordRef: {namespace: $name, name: $name, key: token}}}
    ---
    kind: Repository
    metadata: {name: $name-undeclared}
    spec: {forProvider: {repo: $git, project: default, name: ours}}
    ---
    kind: Cluster
    spec:
      forProvider:
        server: $server
        config:
          bearerTokenSecretRef: {namespace: $name, name: $name-cluster, key: token}
          tlsClientConfig: {insecure: true}
    ---
    kind: Project
    spec: {forProvider: {description: ours, adoption: Never}}
    ---
    kind: Project
    metadata: {name: $name-absent}
    spec: {forProvider: {adoption: Never}}";

#[tokio::test]
async fn nothing_that_was_known_of_one_server_is_assumed_of_another() -> Result<()> {
    let (scene, other) = (Scene::new(Scope::Namespaced).await?, Stage::private().await?);
    let resources = scene.apply_all(RESOURCES).await?;
    let [declared, undeclared, cluster, project, absent] = &resources[..] else { bail!("expected five") };
    each(&resources, Object::ready).await?;

    let (url, server, argocd) = (scene.git.url(), scene.cluster.url(), &other.argocd);
    for project in ["", "default"] {
        let entry = json!({"repo": url, "project": project, "username": "u", "password": "theirs"});
        argocd.create("RepositoryService/CreateRepository", entry).await?;
    }
    let login = json!({"bearerToken": scene.cluster.new_token().await?, "tlsClientConfig": {"insecure": true}});
    argocd.create("ClusterService/Create", json!({"server": server, "name": scene.name, "config": login})).await?;
    argocd.add_project(&scene.name, json!({"description": "theirs"})).await?;

    scene.secret("$name-other", &[("token", &argocd.account("ci", &["g, ci, role:admin"]).await?)]).await?;
    let credentials = json!({"secretRef": scene.secret_ref("$name-other", "token")});
    let moved = json!({"serverAddr": argocd.address().to_string(), "credentials": credentials});
    scene.apply_config(ConfigKind::Namespaced, "$name", moved).await?;

    let password = async |project| Ok(argocd.stored.repository(false, &url, project).await?.and_then(|it| it.password));
    becomes("the declared password", Some(scene.token.clone()), || password("")).await?;
    let token = async || Ok(argocd.stored.cluster(&server).await?.and_then(|it| it.config?.bearer_token));
    becomes("the declared token", Some(scene.cluster.access().token.clone()), token).await?;
    declared.ready().await?;
    cluster.ready().await?;
    undeclared.not_ready("would erase any credentials").await?;
    assert_eq!(password("default").await?.as_deref(), Some("theirs"));
    assert!(absent.event("LeftExternalResource").await?.message.contains(&scene.proxy.address().to_string()));
    absent.ready().await?;
    assert!(argocd.project(absent.name()).await?.is_some());

    project.not_ready("adoption is Never").await?;
    project.remove().await?;
    let kept = argocd.project(&scene.name).await?.and_then(|it| it.spec?.description);
    assert_eq!(kept.as_deref(), Some("theirs"));
    Ok(())
}

#[tokio::test]
async fn a_deletion_spares_a_namesake_at_the_new_address() -> Result<()> {
    let (scene, other) = (Scene::new(Scope::Cluster).await?, Stage::private().await?);
    let project = scene.apply("{kind: Project, spec: {forProvider: {}}}").await?;
    project.ready().await?;
    // Two new simulators would give their first projects the same UID.
    other.argocd.add_project("first", json!({})).await?;
    other.argocd.add_project(&scene.name, json!({})).await?;

    scene.provider.kill();
    project.delete().await?;
    scene.secret("$name-other", &[("token", &other.argocd.account("ci", &["g, ci, role:admin"]).await?)]).await?;
    let credentials = json!({"secretRef": scene.secret_ref("$name-other", "token")});
    let moved = json!({"serverAddr": other.argocd.address().to_string(), "credentials": credentials});
    scene.apply_config(ConfigKind::ClusterScoped, "$name", moved).await?;
    scene.provider.start().await?;
    project.gone().await?;
    assert!(other.argocd.project(&scene.name).await?.is_some());
    Ok(())
}

#[tokio::test]
async fn a_field_that_is_removed_as_the_address_changes_is_cleared() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: old}}}").await?;
    project.ready().await?;
    scene.provider.kill();
    let address = format!("localhost:{}", scene.proxy.address().port());
    scene.apply_config(ConfigKind::ClusterScoped, "$name", json!({"serverAddr": address})).await?;
    project.patch(json!({"spec": {"forProvider": {"description": null}}})).await?;
    scene.provider.start().await?;
    project.ready().await?;
    assert_eq!(scene.description_of("$name").await?.as_deref(), Some(""));
    Ok(())
}

#[tokio::test]
async fn an_application_is_known_again_under_a_new_name_of_its_server() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let app = Specimen::new(Kind::Application, &scene.name, "default");
    let resource = app.apply(&scene).await?;
    resource.edit(json!({"adoption": "Never"})).await?;
    app.arrived(&scene).await?;

    let (start, address) = (Instant::now(), format!("localhost:{}", scene.proxy.address().port()));
    scene.apply_config(ConfigKind::ClusterScoped, "$name", json!({"serverAddr": address})).await?;
    resource.until("the new address", |it| it["metadata"]["annotations"].to_string().contains(&address)).await?;
    resource.ready().await?;
    assert_eq!(scene.methods_written_since(start), [""; 0]);
    resource.delete().await?;
    app.departed(&scene).await
}
