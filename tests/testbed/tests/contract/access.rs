//! Tokens, logins and RBAC.

use testbed::wire::{
    account::CanIRequest,
    cluster::SettingsQuery,
    session::{GetUserInfoRequest, SessionCreateRequest, SessionResponse},
    version::VersionQuery,
};

use crate::fixture::*;

async fn list_projects(caller: &Channel) -> Reply<AppProjectList> {
    caller.projects().list(default::<ProjectQuery>()).await
}

async fn log_in(argocd: &Fixture, password: &str) -> Reply<SessionResponse> {
    let request = SessionCreateRequest { username: argocd.name.clone(), password: password.into(), ..default() };
    argocd.anonymous().sessions().create(request).await
}

#[tokio::test]
async fn a_missing_or_bad_token_is_unauthenticated() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.user(&[]).await?;
    let expired = argocd.caller(&argocd.token(&argocd.name, -60));
    let reason = if argocd.at_least(3, 0) { "token has invalid claims: token is expired" } else { "Token is expired" };

    assert_refused(list_projects(&argocd.anonymous()).await, Unauthenticated, "no session information");
    assert_refused(list_projects(&argocd.caller("nonsense")).await, Unauthenticated, "invalid session: ");
    assert_refused(list_projects(&expired).await, Unauthenticated, &format!("invalid session: {reason}"));
    Ok(())
}

#[tokio::test]
async fn user_info_never_fails_and_tells_whether_the_token_is_good() -> Result<()> {
    let argocd = Fixture::new().await?;
    let known = argocd.user(&[]).await?.sessions().get_user_info(GetUserInfoRequest {}).await?.into_inner();

    assert_eq!((known.logged_in, known.username.as_str(), known.iss.as_str()), (true, argocd.name.as_str(), "argocd"));
    assert!(!argocd.accepts(&argocd.token(&argocd.name, -60)).await?);
    assert!(!argocd.accepts("nonsense").await?);
    Ok(())
}

#[tokio::test]
async fn the_version_needs_no_token_and_the_namespace_is_empty_without_one() -> Result<()> {
    let argocd = Fixture::new().await?;
    let caller = argocd.caller("nonsense");

    assert_eq!(caller.versions().version(VersionQuery {}).await?.into_inner().version, argocd.version());
    for (caller, namespace) in [(&caller, ""), (argocd.admin(), ArgoCd::NAMESPACE)] {
        assert_eq!(caller.settings().get(SettingsQuery {}).await?.into_inner().controller_namespace, namespace);
    }
    Ok(())
}

#[tokio::test]
async fn with_anonymous_access_an_expired_token_looks_like_a_lack_of_rights() -> Result<()> {
    let argocd = Fixture::alone().await?;
    argocd.user(&["projects, get, *, allow"]).await?;
    let token = argocd.token(&argocd.name, -60);
    let expired = argocd.caller(&token);

    argocd.set_anonymous(true).await?;
    let (listed, accepted) = (list_projects(&expired).await, argocd.accepts(&token).await);
    let got = expired.projects().get(ProjectQuery { name: "default".into() }).await;
    argocd.set_anonymous(false).await?;

    assert_eq!(listed?.into_inner().items, []);
    assert!(!accepted?);
    assert_eq!(got.expect_err("a denial").message(), "permission denied: projects, get, default");
    Ok(())
}

#[tokio::test]
async fn five_wrong_passwords_lock_out_the_right_one_with_the_same_answer() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.password_account(&argocd.name, "correct-horse", &[]).await?;
    assert!(argocd.accepts(&log_in(&argocd, "correct-horse").await?.into_inner().token).await?);
    assert_refused(log_in(&argocd, "").await, Unauthenticated, "no credentials supplied");

    for _ in 0..5 {
        assert_refused(log_in(&argocd, "wrong").await, Unauthenticated, "Invalid username or password");
    }
    assert_refused(log_in(&argocd, "correct-horse").await, Unauthenticated, "Invalid username or password");
    Ok(())
}

#[tokio::test]
async fn a_deny_beats_an_allow_and_a_star_crosses_slashes_only_in_a_policy() -> Result<()> {
    let argocd = Fixture::new().await?;
    let rules =
        ["applications, *, team/*, allow", "applications, delete, team/kept, deny", "projects, get, one, allow"];
    let user = argocd.user(&rules).await?;

    assert!(can(&user, "delete", "applications", "team/apps-one/any").await?);
    assert!(!can(&user, "delete", "applications", "team/kept").await?);
    assert!(!can(&user, "get", "applications", "other/any").await?);
    assert!(!can(&user, "get", "projects", "*").await?);
    let unknown = CanIRequest { resource: "pods".into(), action: "get".into(), subresource: "*".into() };
    assert_refused(user.accounts().can_i(unknown).await, InvalidArgument, "does not contain pods");
    Ok(())
}

#[tokio::test]
async fn the_read_only_role_writes_nothing_and_on_old_servers_sees_no_sets() -> Result<()> {
    let argocd = Fixture::new().await?;
    let user = argocd.caller(&argocd.account(&argocd.name, &[&format!("g, {}, role:readonly", argocd.name)]).await?);

    for resource in ["applications", "applicationsets", "clusters", "projects", "repositories"] {
        let is_readable = resource != "applicationsets" || argocd.at_least(3, 1);
        assert_eq!(can(&user, "get", resource, "any/thing").await?, is_readable, "{resource}");
        assert!(!can(&user, "update", resource, "any/thing").await?, "{resource}");
    }
    Ok(())
}

#[tokio::test]
async fn new_servers_misjudge_a_question_about_a_bare_url() -> Result<()> {
    let argocd = Fixture::new().await?;
    let rules = [
        "clusters, get, https://one.invalid, allow",
        "clusters, get, team/https://one.invalid, allow",
        "repositories, get, *, allow",
        "repositories, get, https://two.invalid*, deny",
    ];
    let (user, misjudges) = (argocd.user(&rules).await?, argocd.at_least(3, 5));

    assert_eq!(can(&user, "get", "clusters", "https://one.invalid").await?, !misjudges);
    assert_eq!(can(&user, "get", "repositories", "https://two.invalid").await?, misjudges);
    assert!(can(&user, "get", "clusters", "team/https://one.invalid").await?);
    assert!(!can(&user, "get", "repositories", "https://two.invalid/path").await?);
    Ok(())
}
