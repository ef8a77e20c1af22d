//! WriteRepository, beside the Repository of the same URL.

use testbed::repositories::RepositoryServer;

use crate::support::*;

both_scopes!(a_write_repository_is_created_repaired_rotated_and_deleted_beside_its_twin);

async fn a_write_repository_is_created_repaired_rotated_and_deleted_beside_its_twin(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let host = RepositoryServer::open(&scene.git, "robot", "first").await?;
    let url = host.git_url();
    let by_hand = async |method: &str, project: &str, password: &str| {
        let entry = json!({"repo": url, "project": project, "username": "robot", "password": password});
        scene.argocd.create(&format!("RepositoryService/{method}"), entry).await
    };
    let stored = async |project| {
        let entry = scene.argocd.stored.repository(true, &url, project).await?;
        Ok(entry.map(|it| (it.name().to_owned(), it.password().to_owned())))
    };
    let ours = |password: &str| Some(("ours".to_owned(), password.to_owned()));
    by_hand("CreateRepository", "readers", "wrong").await?;
    by_hand("CreateWriteRepository", "others", "first").await?;

    let resource = scene.declare(Kind::WriteRepository, "it", json!({"repo": url, "name": "ours"})).await?;
    resource.not_synced("missing credentials").await?;
    scene.secret("git", &[("password", "first")]).await?;
    let credentials = json!({"username": "robot", "passwordRef": scene.secret_ref("git", "password")});
    resource.edit(credentials).await?;
    // Argo CD reports a failed connection for it, since nothing lets it read from the URL.
    resource.ready().await?;
    assert_eq!((stored("").await?, scene.argocd.stored.repository(false, &url, "").await?), (ours("first"), None));

    by_hand("UpdateWriteRepository", "", "theirs").await?;
    resource.event("Updated name").await?;
    becomes("the name and password", ours("first"), || stored("")).await?;
    scene.secret("git", &[("password", "second")]).await?;
    becomes("the name and password", ours("second"), || stored("")).await?;
    scene.assert_quiet().await?;

    // With ours gone, a second delete for no project would take the only entry that is left.
    scene.proxy.on("DeleteWriteRepository").once().lose_reply();
    resource.remove().await?;
    assert_eq!((stored("").await?, stored("others").await?), (None, Some((String::new(), "first".into()))));
    assert_eq!(scene.argocd.stored.repository(false, &url, "readers").await?.context("absent")?.password(), "wrong");
    scene.argocd.delete_repository(true, &url, "").await
}

#[tokio::test]
async fn a_write_repository_stays_while_it_is_hidden_and_says_when_the_hydrator_is_off() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let specimen = Specimen::new(Kind::WriteRepository, &scene.expand("$name-it"), "team");
    let off = scene.proxy.on("GetWrite").fail(Code::Unimplemented, "hydrator is disabled");
    specimen.apply(&scene).await?.not_synced("needs Argo CD 2.14 with its source hydrator on").await?;
    off.lift();
    specimen.arrived(&scene).await?;
    scene.delete_while_denied(&specimen, "write-repositories, get, team/$git").await
}
