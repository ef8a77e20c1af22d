//! WriteRepository, beside the Repository of the same URL.

use testbed::{
    repositories::RepositoryServer,
    wire::{
        repository::{RepoCreateRequest, RepoQuery, RepoUpdateRequest},
        v1alpha1::Repository,
    },
};

use crate::support::{
    specimen::{Kind, Specimen},
    *,
};

both_scopes!(a_write_repository_is_created_repaired_rotated_and_deleted_beside_its_twin);

async fn a_write_repository_is_created_repaired_rotated_and_deleted_beside_its_twin(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let host = RepositoryServer::open(&scene.git, "robot", "first").await?;
    let (url, mut by_hand) = (host.git_url(), scene.argocd.admin().repositories());
    let entry = |project: &str, password: &str| {
        let [repo, project, username, password] = [&url, project, "robot", password].map(|text| Some(text.to_owned()));
        Some(Repository { repo, project, username, password, ..Default::default() })
    };
    let stored = async |project| {
        let entry = scene.argocd.stored_write_repository(&url, project).await?;
        Ok(entry.map(|it| (it.name().to_owned(), it.password().to_owned())))
    };
    let ours = |password: &str| Some(("ours".to_owned(), password.to_owned()));
    by_hand.create_repository(RepoCreateRequest { repo: entry("readers", "wrong"), ..Default::default() }).await?;
    by_hand.create_write_repository(RepoCreateRequest { repo: entry("others", "first"), ..Default::default() }).await?;

    let resource = scene.declare(Kind::WriteRepository, "it", json!({"repo": url, "name": "ours"})).await?;
    resource.not_synced("missing credentials").await?;
    scene.secret("git", &[("password", "first")]).await?;
    let credentials = json!({"username": "robot", "passwordRef": scene.secret_ref("git", "password")});
    resource.patch(json!({"spec": {"forProvider": credentials}})).await?;
    // Argo CD reports a failed connection for it, since nothing lets it read from the URL.
    resource.ready().await?;
    assert_eq!((stored("").await?, scene.argocd.stored_repository(&url, "").await?), (ours("first"), None));

    by_hand.update_write_repository(RepoUpdateRequest { repo: entry("", "theirs") }).await?;
    resource.event("Updated name").await?;
    becomes("the name and password", ours("first"), || stored("")).await?;
    scene.secret("git", &[("password", "second")]).await?;
    becomes("the name and password", ours("second"), || stored("")).await?;
    scene.assert_quiet().await?;

    // With ours gone, a second delete for no project would take the only entry that is left.
    scene.proxy.on("DeleteWriteRepository").once().lose_reply();
    resource.remove().await?;
    assert_eq!((stored("").await?, stored("others").await?), (None, Some((String::new(), "first".into()))));
    assert_eq!(scene.argocd.stored_repository(&url, "readers").await?.context("absent")?.password(), "wrong");
    by_hand.delete_write_repository(RepoQuery { repo: url.clone(), ..Default::default() }).await?;
    Ok(())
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
