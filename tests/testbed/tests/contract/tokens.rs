//! The tokens of project roles.

use testbed::keys::claims;

use crate::{fixture::*, projects::replace};

async fn project_with_role() -> Result<Fixture> {
    let argocd = Fixture::new().await?;
    let policies = vec![format!("p, proj:{0}:ci, applications, get, {0}/*, allow", argocd.name)];
    argocd.create_project(|spec| spec.roles = vec![ProjectRole { name: text("ci"), policies, ..default() }]).await?;
    Ok(argocd)
}

fn request(argocd: &Fixture, id: &str) -> ProjectTokenCreateRequest {
    ProjectTokenCreateRequest { project: argocd.name.clone(), role: "ci".into(), id: id.into(), ..default() }
}

/// Mints a token, and waits until it works.
async fn mint(argocd: &Fixture, request: ProjectTokenCreateRequest) -> Result<String> {
    let token = argocd.admin().projects().create_token(request).await?.into_inner().token;
    await_validity(argocd, &token, true).await?;
    Ok(token)
}

async fn revoke(argocd: &Fixture, role: &str, id: &str, iat: i64) -> Reply<EmptyResponse> {
    let request = ProjectTokenDeleteRequest { project: argocd.name.clone(), role: role.into(), id: id.into(), iat };
    argocd.admin().projects().delete_token(request).await
}

async fn await_validity(argocd: &Fixture, token: &str, valid: bool) -> Result<()> {
    becomes("the token's validity", valid, || argocd.accepts(token)).await
}

async fn listed(argocd: &Fixture) -> Result<Vec<JwtToken>> {
    Ok(argocd.project(&argocd.name).await?.unwrap().spec.unwrap().roles.remove(0).jwt_tokens)
}

#[tokio::test]
async fn a_token_is_a_jwt_whose_claims_the_project_lists() -> Result<()> {
    let argocd = project_with_role().await?;
    let token = mint(&argocd, ProjectTokenCreateRequest { expires_in: 3600, ..request(&argocd, "one") }).await?;
    let claims = claims(&token)?;
    let iat = claims["iat"].as_i64().unwrap();

    assert_eq!(claims["sub"], format!("proj:{}:ci", argocd.name));
    assert_eq!((&claims["jti"], &claims["exp"]), (&"one".into(), &(iat + 3600).into()));
    assert_eq!(listed(&argocd).await?, [JwtToken { iat: Some(iat), exp: Some(iat + 3600), id: text("one") }]);
    Ok(())
}

#[tokio::test]
async fn a_token_has_the_rights_of_its_role_and_dies_with_its_project() -> Result<()> {
    let argocd = project_with_role().await?;
    let token = mint(&argocd, request(&argocd, "")).await?;
    let holder = argocd.caller(&token);

    assert_eq!(listed(&argocd).await?.iter().map(|it| (it.id().len(), it.exp())).collect::<Vec<_>>(), [(36, 0)]);
    assert_refused(argocd.get(&holder, &argocd.name).await, NotFound, "not found");
    assert_denied_bare(argocd.get(&holder, "default").await);
    holder.projects().get(ProjectQuery { name: argocd.name.clone() }).await?;

    argocd.delete_project(&argocd.name).await?;
    await_validity(&argocd, &token, false).await?;
    assert_refused(revoke(&argocd, "ci", "any", -1).await, NotFound, "not found");
    Ok(())
}

#[tokio::test]
async fn minting_needs_the_role_and_an_unused_id() -> Result<()> {
    let argocd = project_with_role().await?;
    let mut projects = argocd.admin().projects();
    mint(&argocd, request(&argocd, "one")).await?;

    assert_refused(
        projects.create_token(request(&argocd, "one")).await,
        InvalidArgument,
        "Token id 'one' has been used",
    );
    let for_another = ProjectTokenCreateRequest { role: "other".into(), ..request(&argocd, "two") };
    assert_refused(projects.create_token(for_another).await, NotFound, "does not have role 'other'");
    Ok(())
}

#[tokio::test]
async fn reusing_the_id_of_a_deleted_token_revives_it() -> Result<()> {
    let argocd = project_with_role().await?;
    let old = mint(&argocd, request(&argocd, "one")).await?;
    revoke(&argocd, "ci", "one", -1).await?;
    await_validity(&argocd, &old, false).await?;

    mint(&argocd, request(&argocd, "one")).await?;
    assert!(argocd.accepts(&old).await?);
    Ok(())
}

#[tokio::test]
async fn deleting_an_absent_token_succeeds_but_its_issue_time_can_hit_a_sibling() -> Result<()> {
    let argocd = project_with_role().await?;
    mint(&argocd, request(&argocd, "sibling")).await?;

    revoke(&argocd, "other", "sibling", -1).await?;
    revoke(&argocd, "ci", "absent", -1).await?;
    let issued_at = listed(&argocd).await?[0].iat();
    revoke(&argocd, "ci", "absent", issued_at).await?;
    assert_eq!(listed(&argocd).await?, []);
    Ok(())
}

#[tokio::test]
async fn an_unlisted_token_works_while_its_role_lists_another_of_the_same_second() -> Result<()> {
    let argocd = project_with_role().await?;
    let token = mint(&argocd, request(&argocd, "one")).await?;
    let sibling = JwtToken { id: text("sibling"), ..listed(&argocd).await?.remove(0) };
    revoke(&argocd, "ci", "one", -1).await?;
    await_validity(&argocd, &token, false).await?;

    let add = |project: &mut AppProject| project.spec.as_mut().unwrap().roles[0].jwt_tokens = vec![sibling.clone()];
    argocd.edit_project(&argocd.name, add).await?;
    await_validity(&argocd, &token, true).await
}

#[tokio::test]
async fn an_update_keeps_the_tokens_that_it_carries_in_spec_or_status() -> Result<()> {
    let argocd = project_with_role().await?;
    let token = mint(&argocd, request(&argocd, "one")).await?;

    for (in_spec, in_status) in [(true, false), (false, true), (false, false)] {
        let mut project = argocd.project(&argocd.name).await?.unwrap();
        project.spec.as_mut().unwrap().roles[0].jwt_tokens.retain(|_| in_spec);
        project.status.take_if(|_| !in_status);
        replace(argocd.admin(), &project).await?;
        assert_eq!(listed(&argocd).await?.len(), usize::from(in_spec || in_status));
    }
    await_validity(&argocd, &token, false).await
}
