//! RepositoryCredentials and WriteRepositoryCredentials, and the broader template that a careless call would hit.

use std::time::Instant;

use testbed::repositories::RepositoryServer;

use crate::support::*;

const BROAD: &str = "https://$name.test/";
/// Argo CD unescapes the URL of a delete, and not that of a create or an update.
const OURS: &str = "https://$name.test/c++/";

fn kinds(scene: &Scene) -> Vec<Kind> {
    let twins = [Kind::RepositoryCredentials, Kind::WriteRepositoryCredentials];
    twins.into_iter().filter(|kind| scene.argocd.serves(*kind)).collect()
}

async fn password(scene: &Scene, kind: Kind, url: &str) -> Result<Option<String>> {
    Ok(scene.argocd.stored.template(kind.traits().is_write, &scene.expand(url)).await?.and_then(|it| it.password))
}

async fn declare(scene: &Scene, kind: Kind, password: &str) -> Result<Object> {
    scene.secret("git", &[("password", password)]).await?;
    let reference = scene.secret_ref("git", "password");
    scene.declare(kind, "it", json!({"url": scene.expand(OURS), "username": "robot", "passwordRef": reference})).await
}

/// Makes a template by hand, and a resource for it that declares no credential.
async fn adopt(scene: &Scene, kind: Kind, url: &str) -> Result<Object> {
    scene.argocd.add_template(kind.traits().is_write, url, "theirs").await?;
    let adopter = scene.declare(kind, "it", json!({"url": url, "username": "by-hand"})).await?;
    adopter.ready().await?;
    Ok(adopter)
}

both_scopes!(a_template_is_created_repaired_rotated_and_deleted);

async fn a_template_is_created_repaired_rotated_and_deleted(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let (argocd, url) = (&scene.argocd, scene.expand(OURS));
    for kind in kinds(&scene) {
        let (write, ours) = (kind.traits().is_write, || password(&scene, kind, OURS));
        let resource = declare(&scene, kind, "first-password\r\n").await?;
        resource.ready().await?;
        assert_eq!(ours().await?.as_deref(), Some("first-password"));
        assert_eq!(argocd.stored.template(!write, &url).await?, None);

        argocd.add_template(write, &url, "theirs").await?;
        resource.event("Updated username").await?;
        becomes("the password", Some("first-password".into()), ours).await?;
        argocd.delete_template(write, &url).await?;
        becomes("the password", Some("first-password".into()), ours).await?;

        let update = if write { "UpdateWriteRepositoryCredentials" } else { "UpdateRepositoryCredentials" };
        scene.proxy.on(update).once().fail(Code::Unknown, "cannot store second-password");
        scene.secret("git", &[("password", "second-password")]).await?;
        resource.event("cannot store [redacted]").await?;
        becomes("the password", Some("second-password".into()), ours).await?;

        for proxy in [Some("http://proxy.test"), None] {
            resource.edit(json!({"proxy": proxy})).await?;
            resource.ready().await?;
            let stored = argocd.stored.template(write, &url).await?.context("absent")?;
            assert_eq!((stored.proxy(), stored.password()), (proxy.unwrap_or_default(), "second-password"));
        }

        // Looking at a write template takes a create, which Argo CD refuses.
        let settled = Instant::now();
        scene.proxy.await_calls("repocreds", 3).await?;
        assert!(!scene.proxy.writes().iter().any(|call| call.at >= settled && call.succeeded()));

        resource.remove().await?;
        assert_eq!(argocd.stored.template(write, &url).await?, None);
    }
    assert!(!scene.provider.log().contains("-password"));
    Ok(())
}

#[tokio::test]
async fn a_broader_template_survives_when_ours_goes_just_before_an_update_or_a_delete() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    for kind in kinds(&scene) {
        for is_deletion in [false, true] {
            let resource = declare(&scene, kind, "first").await?;
            resource.ready().await?;
            scene.argocd.add_template(kind.traits().is_write, &scene.expand(BROAD), "theirs").await?;

            let (start, stale_look) = (Instant::now(), scene.proxy.on("repocreds").once().hold_reply());
            if is_deletion {
                resource.delete().await?;
            } else {
                scene.secret("git", &[("password", "second")]).await?;
            }
            let is_answered = |call: &testbed::proxy::Call<_>| call.method.contains("repocreds") && call.code.is_some();
            becomes("an answer to the look", true, || async {
                Ok(scene.proxy.calls_since(start).iter().any(is_answered))
            })
            .await?;
            scene.argocd.delete_template(kind.traits().is_write, &scene.expand(OURS)).await?;
            stale_look.lift();

            match (is_deletion, kind.traits().is_write) {
                (true, _) => resource.gone().await?,
                (false, true) => drop(resource.not_synced("another write template covers this URL").await?),
                (false, false) => {
                    becomes("the password", Some("second".into()), || password(&scene, kind, OURS)).await?
                }
            }
            if !is_deletion {
                resource.remove().await?;
            }
            assert_eq!(password(&scene, kind, OURS).await?, None);
            assert_eq!(password(&scene, kind, BROAD).await?.as_deref(), Some("theirs"), "{kind:?}");
            scene.argocd.delete_template(kind.traits().is_write, &scene.expand(BROAD)).await?;
        }
    }
    Ok(())
}

#[tokio::test]
async fn a_broader_template_survives_a_delete_whose_reply_is_lost_and_an_unusable_url() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    for kind in kinds(&scene) {
        let resource = declare(&scene, kind, "first").await?;
        resource.ready().await?;
        scene.argocd.add_template(kind.traits().is_write, &scene.expand(BROAD), "theirs").await?;
        let lost = scene.proxy.on("RepoCredsService/Delete").once().lose_reply();
        resource.remove().await?;
        assert_eq!((lost.hits(), password(&scene, kind, OURS).await?), (1, None));

        let refused = scene.declare(kind, "refused", json!({"url": "https://host.test:org/"})).await?;
        refused.not_synced("not one that Argo CD can parse").await?;
        refused.remove().await?;
        assert_eq!(password(&scene, kind, BROAD).await?.as_deref(), Some("theirs"));
    }
    Ok(())
}

#[tokio::test]
async fn an_adopted_template_keeps_its_credentials_and_a_hidden_one_its_resource() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let url = scene.expand(OURS);
    for kind in kinds(&scene) {
        let adopter = adopt(&scene, kind, &url).await?;
        adopter.edit(json!({"username": "robot"})).await?;
        adopter.not_synced("changing username would erase any credentials").await?;
        let elsewhere = scene.expand("https://$name.test/moved/");
        adopter.edit(json!({"url": elsewhere})).await?;
        adopter.not_synced(&format!("moving away from the credential template for {url} would erase")).await?;
        assert_eq!(scene.argocd.stored.template(kind.traits().is_write, &elsewhere).await?, None);
        adopter.edit(json!({"url": url})).await?;

        let foreign = json!({"namespace": "argocd", "name": "argocd-secret", "key": "server.secretkey"});
        adopter.edit(json!({"passwordRef": foreign})).await?;
        adopter.not_synced("reads Secrets only in its own namespace").await?;
        let rival = scene.declare(kind, "rival", json!({"url": url, "dropCredentials": true})).await?;
        rival.not_synced("already belongs to").await?;
        rival.remove().await?;
        assert_eq!(password(&scene, kind, OURS).await?.as_deref(), Some("theirs"));

        let specimen = Specimen::new(kind, adopter.name(), &url);
        specimen.apply(&scene).await?;
        adopter.edit(json!({"passwordRef": scene.secret_ref("$name", "token")})).await?;
        specimen.arrived(&scene).await?;
        let right = if kind.traits().is_write { "write-repositories, delete" } else { "repositories, get" };
        scene.delete_while_denied(&specimen, &format!("{right}, {url}")).await?;
    }
    Ok(())
}

#[tokio::test]
async fn an_adopted_template_that_has_gone_comes_back_empty_only_on_request() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let url = scene.expand(OURS);
    for kind in kinds(&scene) {
        let adopter = adopt(&scene, kind, &url).await?;
        scene.argocd.delete_template(kind.traits().is_write, &url).await?;
        adopter.not_synced("would hide those of any broader one").await?;
        // Looking for a write template makes one for a moment.
        becomes("the template", None, || scene.argocd.stored.template(kind.traits().is_write, &url)).await?;

        adopter.edit(json!({"dropCredentials": true})).await?;
        adopter.ready().await?;
        assert!(scene.argocd.stored.template(kind.traits().is_write, &url).await?.is_some());
        adopter.remove().await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_repository_inherits_from_a_template_and_survives_one_with_its_very_url() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let host = RepositoryServer::open(&scene.git, "robot", "right").await?;
    scene.secret("git", &[("password", "right")]).await?;
    let template =
        |url: &str| json!({"url": url, "username": "robot", "passwordRef": scene.secret_ref("git", "password")});
    let url = host.git_url();
    let prefix = url.trim_end_matches("manifests.git");
    scene.declare(Kind::RepositoryCredentials, "host", template(prefix)).await?.ready().await?;
    scene.declare(Kind::Repository, "it", json!({"repo": url})).await?.ready().await?;

    scene.secret("other", &[("password", "wrong")]).await?;
    let same = json!({"url": url, "passwordRef": scene.secret_ref("other", "password")});
    let blocked = scene.declare(Kind::RepositoryCredentials, "same", same).await?;
    blocked.not_synced("another entry under this URL: a Repository in no project").await?;
    blocked.remove().await?;
    assert!(scene.argocd.repository(&url, "").await?.context("absent")?.inherited_creds());
    assert_eq!(password(&scene, Kind::RepositoryCredentials, prefix).await?.as_deref(), Some("right"));
    Ok(())
}
