//! Token: publishing, renewing and revoking a project role's JWT.

use std::collections::BTreeSet;

use testbed::keys::claims;

use crate::support::*;

both_scopes!(a_token_is_published_outlives_project_edits_and_is_revoked);

async fn a_token_is_published_outlives_project_edits_and_is_revoked(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let project = project(&scene).await?;
    let token = token(&scene, "ci", json!({"expiresIn": "0s", "renewAfter": "1s"})).await?;
    token.ready().await?;
    let first = scene.working_jwt("$name-ci", "").await?;
    let (object, claims) = (token.get().await?, claims(&first)?);
    assert_eq!((&claims["sub"], &claims["exp"]), (&json!(scene.expand("proj:$name:ci")), &Value::Null));
    assert_eq!(object["status"]["atProvider"], json!({"id": claims["jti"], "iat": claims["iat"], "exp": 0}));
    assert_eq!(object["spec"]["forProvider"]["id"], claims["jti"]);
    assert_eq!(object["metadata"]["annotations"]["crossplane.io/external-name"], claims["jti"]);

    project.edit(json!({"description": "edited"})).await?;
    project.ready().await?;
    scene.assert_quiet().await?;
    assert!(scene.argocd.accepts(&first).await?);
    assert_eq!(scene.proxy.calls_to("CreateToken").len(), 1);

    token.edit(json!({"id": "second"})).await?;
    let second = scene.working_jwt("$name-ci", &first).await?;
    revoked(&scene, &first).await?;
    assert_eq!(
        scene.argocd.project_tokens(&scene.name).await?.into_iter().map(|(id, _)| id).collect::<Vec<_>>(),
        ["second"]
    );

    token.remove().await?;
    revoked(&scene, &second).await?;
    scene.object("Secret", "$name-ci").await?.gone().await
}

#[tokio::test]
async fn a_token_is_renewed_on_time_and_its_secret_refilled_without_a_poll() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    project(&scene).await?;
    let token = token(&scene, "ci", json!({"expiresIn": "1h", "renewBefore": "3596s"})).await?;
    let first = scene.secret_value("$name-ci", "token").await?;
    let renewed = scene.working_jwt("$name-ci", &first).await?;
    let (old, new) = (claims(&first)?, claims(&renewed)?);
    let second = |claim: &Value| claim.as_i64().unwrap_or_default();
    assert_eq!((&new["jti"], second(&new["exp"]) - second(&new["iat"])), (&old["jti"], 3600));
    assert!(second(&new["iat"]) >= second(&old["iat"]) + 4, "{old} was renewed early, by {new}");

    token.edit(json!({"renewBefore": null})).await?;
    token.ready().await?;
    let settled = scene.working_jwt("$name-ci", "").await?;
    assert!(scene.argocd.accepts(&first).await?, "a renewal revoked the earlier JWT");
    scene.object("Secret", "$name-ci").await?.delete().await?;
    scene.working_jwt("$name-ci", &settled).await.map(drop)
}

#[tokio::test]
async fn a_crash_at_any_step_of_a_renewal_ends_with_a_working_jwt() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    project(&scene).await?;
    let token = token(&scene, "ci", json!({})).await?;
    let mut jwt = scene.working_jwt("$name-ci", "").await?;
    for (step, expires_in) in [("DeleteToken", "1h"), ("CreateToken", "2h")] {
        let unanswered = scene.proxy.on(step).once().hold_reply();
        token.edit(json!({"expiresIn": expires_in})).await?;
        unanswered.hit().await?;
        let has_acted = || async { Ok(scene.proxy.calls_to(step).last().is_some_and(|call| call.succeeded())) };
        becomes("the call's success", true, has_acted).await?;
        scene.provider.restart().await?;
        jwt = scene.working_jwt("$name-ci", &jwt).await?;
        token.ready().await?;
        assert_eq!(
            scene.argocd.project_tokens(&scene.name).await?.into_iter().map(|(_, iat)| iat).collect::<Vec<_>>(),
            [claims(&jwt)?["iat"].clone()]
        );
    }
    Ok(())
}

#[tokio::test]
async fn tokens_of_one_role_are_revoked_singly_and_go_after_their_project() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let project = project(&scene).await?;
    let foreign = scene.secret("$name-intruder", &[("token", "theirs")]).await?;
    let intruder = token(&scene, "intruder", json!({})).await?;
    intruder.not_synced("is not of type connection.crossplane.io/v1alpha1").await?;
    assert_eq!(scene.proxy.calls_to("CreateToken").len(), 0);
    intruder.remove().await?;
    assert_eq!(scene.secret_value(foreign.name(), "token").await?, "theirs");

    let (a, b, c) =
        tokio::try_join!(token(&scene, "a", json!({})), token(&scene, "b", json!({})), token(&scene, "c", json!({})))?;
    tokio::try_join!(a.ready(), b.ready(), c.ready())?;
    assert_eq!(
        scene.argocd.project_tokens(&scene.name).await?.into_iter().map(|(_, iat)| iat).collect::<BTreeSet<_>>().len(),
        3
    );
    let (going, staying) = (scene.working_jwt("$name-a", "").await?, scene.working_jwt("$name-b", "").await?);
    a.remove().await?;
    revoked(&scene, &going).await?;
    assert!(scene.argocd.accepts(&staying).await?);

    project.remove().await?;
    assert_eq!(scene.argocd.project(&scene.name).await?, None);
    tokio::try_join!(b.remove(), c.remove()).map(drop)
}

async fn project(scene: &Scene) -> Result<Object> {
    let project = scene.apply("{kind: Project, spec: {forProvider: {roles: [{name: ci}]}}}").await?;
    project.ready().await?;
    Ok(project)
}

/// A token of the role `ci`. It and its connection Secret are named `$name-{suffix}`.
async fn token(scene: &Scene, suffix: &str, mut fields: Value) -> Result<Object> {
    let name = format!("{}-{suffix}", scene.name);
    fields["projectRef"] = json!({"name": scene.name});
    fields["role"] = "ci".into();
    let spec = merged(json!({"forProvider": fields}), scene.connection_secret(&name));
    scene.apply_json(json!({"kind": "Token", "metadata": {"name": name}, "spec": spec})).await
}

async fn revoked(scene: &Scene, jwt: &str) -> Result<()> {
    becomes(&format!("the acceptance of {}", claims(jwt)?), false, || scene.argocd.accepts(jwt)).await
}
