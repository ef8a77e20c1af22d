//! Listing and changing credential templates, and the source hydrator's twins of them and of repositories.

use testbed::{
    repositories::RepositoryServer,
    wire::{repocreds::*, repository::*},
};

use crate::fixture::*;

fn template(url: &str, username: &str) -> Option<RepoCreds> {
    Some(RepoCreds { url: text(url), username: text(username), password: text("ours"), ..default() })
}

/// The URL and the username of each listed template that begins with `start`.
async fn listed(caller: &Channel, write: bool, start: &str) -> Result<Vec<(String, String)>> {
    let list = match write {
        true => caller.repo_creds().list_write_repository_credentials(RepoCredsQuery {}).await?,
        false => caller.repo_creds().list_repository_credentials(RepoCredsQuery {}).await?,
    };
    let items = list.into_inner().items.into_iter().filter(|item| item.url().starts_with(start));
    Ok(items
        .inspect(|item| assert_eq!(item.password(), ""))
        .map(|it| (it.url().into(), it.username().into()))
        .collect())
}

#[tokio::test]
async fn updating_an_absent_template_overwrites_a_broader_one_and_a_list_hides_what_is_denied() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (broad, mut templates) = (format!("https://{}.test/", argocd.name), argocd.admin().repo_creds());
    let narrow = format!("{broad}team");
    let update = RepoCredsUpdateRequest { creds: template(&narrow, "robot") };
    assert_refused(templates.update_repository_credentials(update.clone()).await, NotFound, "not found");

    argocd.add_template(false, &broad, "theirs").await?;
    assert_eq!(listed(argocd.admin(), false, &broad).await?, [(broad.clone(), "by-hand".into())]);
    assert_eq!(listed(&argocd.user(&[]).await?, false, &broad).await?, []);
    templates.update_repository_credentials(update).await?;
    assert_eq!(listed(argocd.admin(), false, &broad).await?, [(narrow, "robot".into())]);
    Ok(())
}

#[tokio::test]
async fn a_write_template_shows_only_in_a_refusal_or_under_the_url_of_a_read_template() -> Result<()> {
    let argocd = Fixture::new().await?;
    let broad = format!("https://{}.test/", argocd.name);
    let narrow = format!("{broad}team");
    argocd.add_template(true, &broad, "theirs").await?;
    if !argocd.at_least(3, 2) {
        assert_eq!(argocd.stored.template(false, &broad).await?.context("absent")?.password(), "theirs");
        return Ok(());
    }
    assert_eq!(listed(argocd.admin(), true, &broad).await?, []);

    let offer = async |url, username| {
        let request = RepoCredsCreateRequest { creds: template(url, username), upsert: false };
        argocd.admin().repo_creds().create_write_repository_credentials(request).await
    };
    assert_refused(offer(&broad, "by-hand").await, InvalidArgument, r#"difference in keys "Password""#);
    assert_refused(offer(&narrow, "robot").await, InvalidArgument, r#"difference in keys "URL,Username,Password""#);

    argocd.add_template(false, &narrow, "reading").await?;
    assert_eq!(listed(argocd.admin(), true, &broad).await?, [(narrow.clone(), "by-hand".into())]);
    argocd.delete_template(true, &narrow).await?;
    assert_eq!(argocd.stored.template(true, &broad).await?, None);
    assert_eq!(argocd.stored.template(false, &narrow).await?.context("absent")?.password(), "reading");
    Ok(())
}

#[tokio::test]
async fn a_write_repository_needs_working_credentials_and_reports_the_state_of_reading() -> Result<()> {
    let argocd = Fixture::new().await?;
    let server = RepositoryServer::open(&argocd.git, "robot", "right").await?;
    let (url, mut repositories) = (server.git_url(), argocd.admin().repositories());
    let add = async |username: &str, password: &str| {
        let (username, password) = (text(username), text(password));
        let repo = Some(Repository { repo: text(&url), project: text("team"), username, password, ..default() });
        argocd.admin().repositories().create_write_repository(RepoCreateRequest { repo, ..default() }).await
    };
    assert_refused(add("", "").await, InvalidArgument, "missing credentials in request");
    assert_refused(add("robot", "wrong").await, Unknown, "error testing repository connectivity");
    add("robot", "right").await?;
    add("robot", "right").await?;

    let unscoped = RepoQuery { repo: escaped(&url), ..default() };
    let shown = repositories.get_write(unscoped.clone()).await?.into_inner();
    assert_eq!((shown.project(), shown.password()), ("team", ""));
    assert_eq!(shown.connection_state.unwrap_or_default().status(), "Failed");
    assert_denied_bare(repositories.get(unscoped.clone()).await);
    let reader = argocd.user(&["repositories, get, *, allow", "write-repositories, get, https://h, allow"]).await?;
    assert_denied_bare(reader.repositories().get_write(unscoped.clone()).await);
    assert!(can(&reader, "get", "write-repositories", "https://h").await?);

    repositories.delete_write_repository(unscoped).await?;
    assert_eq!(argocd.stored.repository(true, &url, "team").await?, None);
    Ok(())
}
