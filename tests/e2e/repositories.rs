//! Repository: its types, its scopes, its credentials and its connection.

use testbed::{
    net::Port,
    repositories::RepositoryServer,
    wire::{repository::RepoQuery, v1alpha1::Repository},
};

use crate::support::*;

both_scopes!(a_repository_is_registered_repaired_given_new_passwords_and_removed);

async fn a_repository_is_registered_repaired_given_new_passwords_and_removed(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let host = host(&scene).await?;
    let url = host.git_url();
    let resource = scene
        .apply(
            "{kind: Repository, spec: {forProvider:
               {repo: '$url', username: ada, passwordRef: {namespace: $name, name: login, key: password}}}}",
        )
        .await?;
    resource.ready().await?;
    let object = resource.get().await?;
    let secret = scene.object("Secret", "login").await?.get().await?;
    assert_eq!(object["metadata"]["annotations"]["crossplane.io/external-name"], url);
    let at_provider = &object["status"]["atProvider"];
    assert_eq!(at_provider["connectionState"]["status"], "Successful");
    assert_eq!(at_provider["password"]["secret"]["resourceVersion"], secret["metadata"]["resourceVersion"]);
    scene.assert_quiet().await?;

    scene.argocd.delete_repository(false, &url, "").await?;
    stored(&scene, &url, "", |entry| (entry.username(), entry.password()) == ("ada", "first-password")).await?;

    let refusal = scene.proxy.on("UpdateRepository").once().fail(Code::Internal, "not now");
    host.set_credentials("ada", "second-password");
    scene.secret("login", &[("password", "second-password\r\n")]).await?;
    stored(&scene, &url, "", |entry| entry.password() == "second-password").await?;
    assert_eq!(refusal.hits(), 1);

    resource.edit(json!({"repo": url.trim_end_matches(".git")})).await?;
    resource.ready().await?;
    scene.assert_quiet().await?;
    assert!(url.ends_with(".git") && scene.argocd.repository(&url, "").await?.is_some());
    assert_eq!(scene.proxy.calls_to("DeleteRepository").len(), 0);

    resource.remove().await?;
    assert_eq!(scene.argocd.repository(&url, "").await?, None);
    Ok(())
}

#[tokio::test]
async fn helm_and_oci_repositories_connect_with_their_passwords() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let host = host(&scene).await?;
    let mut kinds = vec![json!({"repo": host.helm_url(), "type": "helm", "name": "charts"})];
    if scene.argocd.at_least(3, 1) {
        kinds.push(json!({"repo": host.oci_url(), "type": "oci", "insecureOCIForceHttp": true}));
    }
    // Older releases never let Helm use plain HTTP.
    if scene.argocd.at_least(3, 5) {
        kinds.push(json!({
            "repo": host.helm_oci_url(), "type": "helm", "name": "images", "enableOCI": true, "insecureOCIForceHttp": true,
        }));
    }
    let mut resources = Vec::new();
    for (index, mut fields) in kinds.iter().cloned().enumerate() {
        fields["username"] = "ada".into();
        fields["passwordRef"] = json!({"name": "login", "key": "password"});
        let metadata = json!({"name": format!("repository-{index}")});
        let manifest = json!({"kind": "Repository", "metadata": metadata, "spec": {"forProvider": fields}});
        resources.push(scene.apply_json(manifest).await?);
    }
    for (resource, fields) in resources.iter().zip(&kinds) {
        resource.ready().await?;
        let entry = scene.argocd.repository(fields["repo"].as_str().context("no URL")?, "").await?.context("absent")?;
        assert_eq!(entry.r#type(), fields["type"]);
        assert_eq!(entry.enable_oci(), fields["enableOCI"] == true);
        assert_eq!(entry.connection_state.unwrap_or_default().status(), "Successful");
    }
    scene.assert_quiet().await?;
    each(&resources, Object::remove).await
}

#[tokio::test]
async fn a_repository_moves_between_urls_and_projects_and_leaves_other_entries_alone() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let (url, project) = (scene.git.url(), scene.name.as_str());
    scene.argocd.create("RepositoryService/CreateRepository", json!({"repo": url, "project": "default"})).await?;
    let resource = scene.apply("{kind: Repository, spec: {forProvider: {repo: '$git', name: ours}}}").await?;
    resource.ready().await?;
    stored(&scene, &url, "", |entry| entry.name() == "ours").await?;

    scene.apply("{kind: Project, spec: {forProvider: {}}}").await?.ready().await?;
    resource.edit(json!({"project": project})).await?;
    resource.ready().await?;
    stored(&scene, &url, project, |entry| entry.name() == "ours").await?;
    assert_eq!(scene.argocd.repository(&url, "").await?, None);

    let nobody = Port::reserve()?;
    let awkward = format!("http://{nobody}/c++/My%20Team/100%25.git");
    resource.edit(json!({"repo": awkward, "readiness": "Exists"})).await?;
    resource.ready().await?;
    assert_eq!(scene.argocd.repository(&url, project).await?, None);
    assert_eq!(resource.get().await?["metadata"]["annotations"]["crossplane.io/external-name"], awkward);
    resource.edit(json!({"name": "renamed"})).await?;
    stored(&scene, &awkward, project, |entry| entry.name() == "renamed").await?;
    resource.synced().await?;
    scene.assert_quiet().await?;

    resource.remove().await?;
    assert_eq!(scene.argocd.repository(&awkward, project).await?, None);

    let unscoped = scene.apply("{kind: Repository, spec: {forProvider: {repo: '$git'}}}").await?;
    unscoped.ready().await?;
    unscoped.remove().await?;
    assert_eq!(scene.argocd.repository(&url, "").await?, None);
    assert_eq!(scene.argocd.repository(&url, "default").await?.context("the project's entry has gone")?.name(), "");
    scene.argocd.delete_repository(false, &url, "default").await
}

#[tokio::test]
async fn a_failed_connection_is_tested_alone_and_recovers_before_the_next_poll() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    let host = host(&scene).await?;
    host.set_credentials("ada", "another-password");
    let resource = scene
        .apply(
            "{kind: Repository, spec: {forProvider: {repo: '$url', project: default,
               username: ada, passwordRef: {namespace: $name, name: login, key: password}}}}",
        )
        .await?;
    resource.not_ready("the connection failed: Unable to connect to repository").await?;
    resource.synced().await?;
    scene.proxy.await_calls("ListRefs", 2).await?;
    let gets = scene.proxy.calls_to("RepositoryService/Get");
    assert!(gets.iter().all(|call| call.request::<RepoQuery>().is_ok_and(|query| !query.force_refresh)));

    host.set_credentials("ada", "first-password");
    resource.ready().await?;
    assert_eq!(scene.proxy.writes().len(), 1);
    resource.remove().await
}

#[tokio::test]
async fn a_read_that_fails_after_an_update_does_not_pass_for_a_refusal() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    let resource = scene.apply("{kind: Repository, spec: {forProvider: {repo: '$git'}}}").await?;
    resource.ready().await?;

    let update = scene.proxy.on("UpdateRepository").hold_reply();
    resource.edit(json!({"name": "renamed"})).await?;
    update.hit().await?;
    scene.proxy.on("RepositoryService/Get").once().fail(Code::Unknown, "not now");
    update.lift();
    resource.event("Argo CD accepted the object but does not show it").await?;
    resource.remove().await
}

#[tokio::test]
async fn an_adopted_password_is_erased_only_on_request() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let url = scene.git.url();
    scene
        .argocd
        .create("RepositoryService/CreateRepository", json!({"repo": url, "username": "ada", "password": "theirs"}))
        .await?;
    let resource = scene.apply("{kind: Repository, spec: {forProvider: {repo: '$git'}}}").await?;
    resource.ready().await?;

    resource.edit(json!({"name": "renamed"})).await?;
    let refusal = resource.not_synced("changing name would erase").await?;
    assert!(refusal.ends_with("declare its credentials, or set dropCredentials: true"), "{refusal}");
    resource.edit(json!({"project": "default"})).await?;
    resource.not_synced(&format!("moving away from {url} would erase")).await?;
    assert_eq!(scene.proxy.writes().len(), 0);
    stored(&scene, &url, "", |entry| (entry.name(), entry.password()) == ("", "theirs")).await?;

    // Nor does it help to have declared credentials for a while.
    let refused = scene.proxy.on("CreateRepository").fail(Code::Unknown, "wrong password");
    resource.edit(json!({"passwordRef": scene.secret_ref("$name", "token")})).await?;
    resource.not_synced("wrong password").await?;
    resource.edit(json!({"passwordRef": null})).await?;
    resource.not_synced("moving away from").await?;
    refused.lift();

    resource.edit(json!({"project": null, "dropCredentials": true})).await?;
    stored(&scene, &url, "", |entry| (entry.name(), entry.password()) == ("renamed", "")).await?;
    resource.remove().await
}

#[tokio::test]
async fn what_a_credential_template_lends_is_neither_drift_nor_stored() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let host = host(&scene).await?;
    let url = host.git_url();
    let template = json!({
        "url": url.rsplit_once('/').map(|(prefix, _)| format!("{prefix}/")),
        "username": "ada", "password": "first-password",
        "forceHttpBasicAuth": true, "noProxy": "lent.test", "githubAppInstallationID": 1,
    });
    scene.argocd.create("RepoCredsService/CreateRepositoryCredentials", template).await?;
    let resource = scene.apply("{kind: Repository, spec: {forProvider: {repo: '$url'}}}").await?;
    resource.ready().await?;
    scene.assert_quiet().await?;

    let change = async |fields: Value| {
        resource.edit(fields).await?;
        resource.ready().await?;
        let sent = scene.proxy.calls_to("UpdateRepository").pop().context("no update")?;
        sent.request::<testbed::wire::repository::RepoUpdateRequest>()?.repo.context("no entry")
    };
    let sent = change(json!({"githubAppInstallationID": 2})).await?;
    assert_eq!((sent.github_app_installation_id(), sent.no_proxy(), sent.force_http_basic_auth()), (2, "", false));
    change(json!({"githubAppInstallationID": null})).await?;
    let entry = scene.argocd.repository(&url, "").await?.context("absent")?;
    assert_eq!((entry.inherited_creds(), entry.github_app_installation_id(), entry.no_proxy()), (true, 1, "lent.test"));
    scene.assert_quiet().await?;
    resource.remove().await
}

/// A host whose Git URL is `$url`. It admits `ada`, whose password is in the Secret `login`.
async fn host(scene: &Scene) -> Result<RepositoryServer> {
    let host = RepositoryServer::open(&scene.git, "ada", "first-password").await?;
    scene.define("url", &host.git_url());
    scene.secret("login", &[("password", "first-password")]).await?;
    Ok(host)
}

/// Waits until what Argo CD stored passes `check`.
async fn stored(scene: &Scene, url: &str, project: &str, check: impl Fn(&Repository) -> bool) -> Result<()> {
    eventually("the stored repository", || async {
        let entry = scene.argocd.stored.repository(false, url, project).await?;
        ensure!(entry.as_ref().is_some_and(&check), "it is {entry:?}");
        Ok(())
    })
    .await
}
