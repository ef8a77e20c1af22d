//! Registering repositories, and credential templates.

use testbed::{
    repositories::RepositoryServer,
    wire::{repocreds::*, repository::*},
};

use crate::fixture::*;

fn entry(url: &str, project: &str) -> Repository {
    Repository { repo: text(url), project: text(project), r#type: text("git"), ..default() }
}

fn with_password(repository: Repository, password: &str) -> Repository {
    Repository { username: text("reader"), password: text(password), ..repository }
}

fn query(url: &str, project: &str) -> RepoQuery {
    RepoQuery { repo: escaped(url), app_project: project.into(), force_refresh: false }
}

async fn add(argocd: &Fixture, repository: Repository) -> Reply<Repository> {
    argocd.admin().repositories().create_repository(RepoCreateRequest { repo: Some(repository), ..default() }).await
}

async fn change(argocd: &Fixture, repository: Repository) -> Reply<Repository> {
    let repo = Some(Repository { repo: text(escaped(repository.repo())), ..repository });
    argocd.admin().repositories().update_repository(RepoUpdateRequest { repo }).await
}

async fn get(argocd: &Fixture, url: &str, project: &str) -> Reply<Repository> {
    argocd.admin().repositories().get(query(url, project)).await
}

async fn add_template(argocd: &Fixture, url: &str) -> Reply<RepoCreds> {
    let creds = Some(RepoCreds { url: text(url), username: text("reader"), password: text("right"), ..default() });
    argocd.admin().repo_creds().create_repository_credentials(RepoCredsCreateRequest { creds, upsert: false }).await
}

#[tokio::test]
async fn an_absent_repository_is_denied_by_get_and_delete_and_not_found_by_update() -> Result<()> {
    let argocd = Fixture::new().await?;
    let url = argocd.git.url();

    assert_denied_bare(get(&argocd, &url, "").await);
    assert_denied_bare(argocd.admin().repositories().delete_repository(query(&url, "")).await);
    assert_refused(change(&argocd, entry(&url, "")).await, NotFound, &format!("repo '{url}' not found"));
    Ok(())
}

#[tokio::test]
async fn a_hidden_repository_reads_as_an_absent_one() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (url, user) = (argocd.git.url(), argocd.user(&["repositories, get, nothing/*, allow"]).await?);
    add(&argocd, entry(&url, "")).await?;

    assert_denied_bare(user.repositories().get(query(&url, "")).await);
    assert_eq!(user.repositories().list_repositories(query("", "")).await?.into_inner().items, []);
    assert!(!can(&user, "get", "repositories", &url).await?);
    Ok(())
}

#[tokio::test]
async fn a_query_without_a_project_takes_the_only_entry_of_any_project() -> Result<()> {
    let argocd = Fixture::new().await?;
    let url = argocd.git.url();
    add(&argocd, entry(&url, "team")).await?;
    assert_eq!(get(&argocd, &url, "").await?.into_inner().project(), "team");
    assert_refused(get(&argocd, &url, "other").await, Unknown, "repository not found for url");

    add(&argocd, entry(&url, "")).await?;
    assert_eq!(get(&argocd, &url, "").await?.into_inner().project(), "");
    argocd.delete_repository(false, &url, "").await?;
    assert!(argocd.repository(&url, "team").await?.is_some());
    argocd.delete_repository(false, &url, "").await?;
    assert_eq!(argocd.repository(&url, "team").await?, None);
    Ok(())
}

#[tokio::test]
async fn urls_match_whatever_their_case_and_suffix_and_are_unescaped_in_queries() -> Result<()> {
    let argocd = Fixture::new().await?;
    let url = argocd.git.url().replace("manifests.git", "a+b.git");
    add(&argocd, entry(&url, "team")).await?;

    let respelt = url.to_uppercase().replace(".GIT", "");
    assert_eq!(get(&argocd, &respelt, "team").await?.into_inner().repo(), url);
    assert_denied_bare(get(&argocd, &format!("{url}/"), "team").await);
    assert_denied_bare(argocd.admin().repositories().get(RepoQuery { repo: url.clone(), ..query("", "team") }).await);
    assert_refused(
        add(&argocd, entry(&respelt, "team")).await,
        InvalidArgument,
        "existing repository spec is different",
    );
    change(&argocd, entry(&respelt, "team")).await?;
    assert_eq!(get(&argocd, &url, "team").await?.into_inner().repo(), respelt);
    Ok(())
}

#[tokio::test]
async fn the_password_is_tested_unless_the_repository_belongs_to_a_project() -> Result<()> {
    let argocd = Fixture::new().await?;
    let server = RepositoryServer::open(&argocd.git, "reader", "right").await?;
    let mut kinds =
        vec![entry(&server.git_url(), ""), Repository { r#type: text("helm"), ..entry(&server.helm_url(), "") }];
    let oci = Repository { r#type: text("oci"), insecure_oci_force_http: Some(true), ..entry(&server.oci_url(), "") };
    kinds.extend(argocd.at_least(3, 1).then_some(oci));

    for repository in kinds {
        let wrong = with_password(repository.clone(), "wrong");
        assert_refused(add(&argocd, wrong.clone()).await, Unknown, "error testing repository connectivity");
        add(&argocd, Repository { project: text("team"), ..wrong }).await?;
        add(&argocd, with_password(repository, "right")).await?;
    }
    Ok(())
}

#[tokio::test]
async fn replies_hide_credentials_and_an_update_erases_those_that_it_omits() -> Result<()> {
    let argocd = Fixture::new().await?;
    let url = argocd.git.url();
    let full = Repository {
        insecure_ignore_host_key: Some(true),
        r#type: None,
        ..with_password(entry(&url, "team"), "right")
    };
    add(&argocd, full).await?;

    let shown = get(&argocd, &url, "team").await?.into_inner();
    assert_eq!((shown.username(), shown.password(), shown.r#type()), ("", "", "git"));
    assert_eq!((shown.insecure, shown.insecure_ignore_host_key), (Some(true), Some(false)));
    assert_eq!(argocd.stored.repository(false, &url, "team").await?.unwrap().password(), "right");
    change(&argocd, shown).await?;
    assert_eq!(argocd.stored.repository(false, &url, "team").await?.unwrap().password(), "");
    Ok(())
}

#[tokio::test]
async fn a_second_create_compares_secrets_too_and_an_upsert_echoes_them() -> Result<()> {
    let argocd = Fixture::new().await?;
    let with = |password| with_password(entry(&argocd.git.url(), "team"), password);
    assert_eq!(add(&argocd, with("first")).await?.into_inner().project(), "");
    add(&argocd, with("first")).await?;

    assert_refused(add(&argocd, with("second")).await, InvalidArgument, "existing repository spec is different");
    let upsert = RepoCreateRequest { repo: Some(with("second")), upsert: true, ..default() };
    assert_eq!(argocd.admin().repositories().create_repository(upsert).await?.into_inner().password(), "second");
    Ok(())
}

#[tokio::test]
async fn a_failed_connection_outlives_the_update_that_mends_it_until_a_refresh_is_forced() -> Result<()> {
    let argocd = Fixture::new().await?;
    let server = RepositoryServer::open(&argocd.git, "reader", "right").await?;
    let url = server.git_url();
    let state = async |force_refresh| -> Result<String> {
        let shown = argocd.admin().repositories().get(RepoQuery { force_refresh, ..query(&url, "team") }).await?;
        Ok(shown.into_inner().connection_state.unwrap().status().into())
    };

    add(&argocd, with_password(entry(&url, "team"), "wrong")).await?;
    assert_eq!(state(false).await?, "Failed");
    change(&argocd, with_password(entry(&url, "team"), "right")).await?;
    assert_eq!(state(false).await?, "Failed");
    assert_eq!(state(true).await?, "Successful");
    Ok(())
}

#[tokio::test]
async fn a_repository_without_credentials_inherits_those_of_a_template() -> Result<()> {
    let argocd = Fixture::new().await?;
    let server = RepositoryServer::open(&argocd.git, "reader", "right").await?;
    let url = server.git_url();
    add_template(&argocd, url.trim_end_matches("manifests.git")).await?;
    let own = Repository { force_http_basic_auth: Some(true), ..entry(&url, "") };
    add(&argocd, own.clone()).await?;

    let shown = get(&argocd, &url, "").await?.into_inner();
    assert_eq!((shown.inherited_creds(), shown.force_http_basic_auth(), shown.username()), (true, false, ""));
    assert_refused(add(&argocd, own).await, InvalidArgument, "existing repository spec is different");
    Ok(())
}

#[tokio::test]
async fn deleting_an_absent_template_takes_a_broader_one() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (broad, mut templates) = (argocd.git.url().replace("manifests.git", ""), argocd.admin().repo_creds());
    add_template(&argocd, &broad).await?;

    templates.delete_repository_credentials(RepoCredsDeleteRequest { url: escaped(&format!("{broad}narrow")) }).await?;
    let again = templates.delete_repository_credentials(RepoCredsDeleteRequest { url: escaped(&broad) }).await;
    assert_refused(again, NotFound, "not found");
    Ok(())
}
