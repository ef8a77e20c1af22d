//! Reading and writing projects.

use tonic::Code;

use crate::fixture::*;

pub async fn replace(caller: &Channel, project: &AppProject) -> Reply<AppProject> {
    caller.projects().update(ProjectUpdateRequest { project: Some(project.clone()) }).await
}

fn query(name: &str) -> ProjectQuery {
    ProjectQuery { name: name.into() }
}

fn edited(project: &AppProject, edit: impl FnOnce(&mut AppProjectSpec)) -> AppProject {
    let mut project = project.clone();
    edit(project.spec.as_mut().unwrap());
    project
}

fn role(name: &str, policies: &[&str]) -> ProjectRole {
    ProjectRole { name: text(name), policies: policies.iter().map(|&policy| policy.into()).collect(), ..default() }
}

fn window(edit: impl FnOnce(&mut SyncWindow)) -> Vec<SyncWindow> {
    let (schedule, applications) = (text("0 0 * * *"), vec!["*".into()]);
    let mut window = SyncWindow { kind: text("allow"), duration: text("1h"), schedule, applications, ..default() };
    edit(&mut window);
    vec![window]
}

#[tokio::test]
async fn an_absent_project_is_not_found_by_those_who_may_see_it() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (mut admin, mut user) = (argocd.admin().projects(), argocd.user(&[]).await?.projects());
    let not_found = format!("appprojects.argoproj.io {:?} not found", argocd.name);

    assert_refused(admin.get(query(&argocd.name)).await, NotFound, &not_found);
    assert_refused(admin.delete(query(&argocd.name)).await, NotFound, &not_found);
    assert_refused(replace(argocd.admin(), &argocd.open_project(|_| {})).await, NotFound, &not_found);
    assert_refused(user.get(query(&argocd.name)).await, PermissionDenied, "projects, get, ");
    assert_refused(user.delete(query(&argocd.name)).await, PermissionDenied, "projects, delete, ");
    assert_refused(user.delete(query("default")).await, InvalidArgument, "name 'default' is reserved");
    Ok(())
}

#[tokio::test]
async fn create_compares_only_the_spec_and_upsert_replaces_only_the_spec() -> Result<()> {
    let argocd = Fixture::new().await?;
    let mut again = argocd.open_project(|_| {});
    create_project(argocd.admin(), again.clone(), false).await?;
    again.metadata.as_mut().unwrap().labels = pairs(&[("tier", "gold")]);
    create_project(argocd.admin(), again.clone(), false).await?;

    let different = edited(&again, |spec| spec.description = text("new"));
    let refusal = create_project(argocd.admin(), different.clone(), false).await;
    assert_refused(refusal, InvalidArgument, "existing project spec is different");
    let upserted = create_project(argocd.admin(), different, true).await?.into_inner();
    assert_eq!((upserted.spec.unwrap().description(), upserted.metadata.unwrap().labels.len()), ("new", 0));
    Ok(())
}

#[tokio::test]
async fn an_update_needs_the_current_resource_version() -> Result<()> {
    let argocd = Fixture::new().await?;
    let first = argocd.create_project(|_| {}).await?;
    replace(argocd.admin(), &edited(&first, |spec| spec.description = text("new"))).await?;

    assert_refused(replace(argocd.admin(), &first).await, Aborted, "the object has been modified");
    let unversioned = argocd.open_project(|_| {});
    assert_refused(replace(argocd.admin(), &unversioned).await, InvalidArgument, "must be specified for an update");
    Ok(())
}

#[tokio::test]
async fn changing_what_a_project_reaches_takes_rights_on_clusters_and_repositories() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (project, user) = (argocd.create_project(|_| {}).await?, argocd.user(&["projects, *, *, allow"]).await?);
    let attempt = async |edit: fn(&mut AppProjectSpec)| replace(&user, &edited(&project, edit)).await;

    assert_refused(attempt(|spec| spec.source_repos.clear()).await, PermissionDenied, "repositories, update, *");
    assert_refused(attempt(|spec| spec.destinations.clear()).await, PermissionDenied, "clusters, update, *");
    let restricted = attempt(|spec| spec.namespace_resource_blacklist.push(default())).await;
    assert_refused(restricted, PermissionDenied, "clusters, update, *");
    attempt(|spec| spec.description = text("new")).await?;
    Ok(())
}

#[tokio::test]
async fn a_project_can_neither_strand_nor_leave_its_applications() -> Result<()> {
    let argocd = Fixture::new().await?;
    let project = argocd.create_project(|_| {}).await?;
    argocd.create_app(|spec| spec.project = text(&argocd.name)).await?;

    let closed = edited(&project, |spec| (spec.source_repos, spec.destinations) = default());
    let stranded = "1 applications source became invalid and 1 applications destination became invalid";
    assert_refused(replace(argocd.admin(), &closed).await, InvalidArgument, stranded);
    let deletion = argocd.admin().projects().delete(query(&argocd.name)).await;
    assert_refused(deletion, InvalidArgument, "project is referenced by 1 applications");
    replace(argocd.admin(), &edited(&project, |spec| spec.source_repos = vec![argocd.git.url()])).await?;
    Ok(())
}

#[tokio::test]
async fn an_invalid_project_is_refused_under_assorted_codes() -> Result<()> {
    let argocd = Fixture::new().await?;
    type Edit = fn(&mut AppProjectSpec);
    let cases: [(Edit, Code, &str); 8] = [
        (|spec| spec.source_repos.push("*".into()), InvalidArgument, "source repository '*' already added"),
        (|spec| spec.source_repos.push("!*".into()), InvalidArgument, "invalid format, '!*'"),
        (|spec| spec.roles = vec![role("a b", &[])], InvalidArgument, "invalid role name 'a b'"),
        (|spec| spec.roles = vec![role("ci", &["p, ci, logs, get, x/*, allow"])], InvalidArgument, "subject must be"),
        (|spec| spec.roles = vec![role("ci", &[]); 2], AlreadyExists, "role 'ci' already exists"),
        (|spec| spec.sync_windows = window(|it| it.applications.clear()), OutOfRange, "requires one of application"),
        (|spec| spec.sync_windows = window(|it| it.kind = text("maybe")), Unknown, "can only be allow or deny"),
        (|spec| spec.sync_windows = window(|it| it.duration = text("1d")), Unknown, "cannot parse duration '1d'"),
    ];
    for (edit, code, words) in cases {
        assert_refused(create_project(argocd.admin(), argocd.open_project(edit), false).await, code, words);
    }
    Ok(())
}

#[tokio::test]
async fn policies_and_time_zones_are_normalised_and_an_empty_monitor_stays() -> Result<()> {
    let argocd = Fixture::new().await?;
    let policy = format!("p, proj:{0}:ci, applications, get, {0}/*, allow", argocd.name);
    let edit = |spec: &mut AppProjectSpec| {
        spec.roles = vec![role("ci", &[&policy.replace(", ", ",")])];
        spec.sync_windows = window(|_| {});
        spec.orphaned_resources = Some(default());
    };
    let spec = argocd.create_project(edit).await?.spec.unwrap();

    assert_eq!(spec.roles[0].policies, [policy]);
    assert_eq!(spec.sync_windows[0].time_zone(), "UTC");
    assert_eq!((spec.orphaned_resources, spec.description), (Some(default()), text("")));
    Ok(())
}
