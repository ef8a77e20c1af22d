//! Reading and writing Applications.

use crate::fixture::*;

const BROKEN_PROJECT: &str = "or the project does not exist";

fn in_project(project: &str) -> ApplicationDeleteRequest {
    ApplicationDeleteRequest { project: text(project), cascade: Some(false), ..default() }
}

async fn validate(argocd: &Fixture, application: Application) -> Reply<Application> {
    argocd.admin().applications().create(ApplicationCreateRequest { application: Some(application), ..default() }).await
}

#[tokio::test]
async fn an_absent_application_is_not_found_only_when_its_project_is_named() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (admin, not_found) = (argocd.admin(), format!("applications.argoproj.io {:?} not found", argocd.name));

    assert_refused(argocd.get(admin, "default").await, NotFound, &not_found);
    assert_refused(argocd.delete(admin, in_project("default")).await, NotFound, &not_found);
    assert_refused(update(admin, &argocd.app(|_| {}), "default").await, NotFound, &not_found);
    assert_denied_bare(argocd.get(admin, "").await);
    assert_denied_bare(argocd.delete(admin, default()).await);
    assert_denied_bare(update(admin, &argocd.app(|_| {}), "").await);
    Ok(())
}

#[tokio::test]
async fn not_found_in_a_project_hides_an_application_of_another() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.create_project(|_| {}).await?;
    argocd.create_app(|_| {}).await?;
    let user = argocd.user(&[&format!("applications, *, {}/*, allow", argocd.name)]).await?;

    assert_refused(argocd.get(argocd.admin(), &argocd.name).await, NotFound, "not found");
    assert_refused(argocd.get(&user, &argocd.name).await, NotFound, "not found");
    assert_denied_bare(argocd.get(&user, "default").await);
    assert_denied_bare(argocd.get(&user, "").await);
    assert_eq!(user.applications().list(default::<ApplicationQuery>()).await?.into_inner().items, []);
    let ours = argocd.app(|spec| spec.project = text(&argocd.name));
    assert_refused(create(&user, &ours).await, PermissionDenied, &format!("update, default/{}", argocd.name));
    Ok(())
}

#[tokio::test]
async fn the_chart_details_of_no_version_tell_of_an_application_what_a_get_does() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (admin, stranger) = (argocd.admin(), argocd.user(&[]).await?);
    let query = |project: &str| RevisionMetadataQuery {
        name: text(&argocd.name),
        project: text(project),
        revision: text(""),
        version_id: Some(-1),
        ..default()
    };
    let ask = async |project: &str| admin.applications().revision_chart_details(query(project)).await;
    assert_refused(ask("default").await, NotFound, &format!("applications.argoproj.io {:?} not found", argocd.name));
    assert_denied_bare(ask("").await);
    assert_denied_bare(stranger.applications().revision_chart_details(query("default")).await);

    argocd.create_app(|_| {}).await?;
    becomes("the answer", Some(Unknown), || async { Ok(ask("default").await.err().map(|it| it.code())) }).await?;
    assert_refused(ask("").await, Unknown, "error getting app source by source index and version ID");
    assert_refused(ask("other").await, NotFound, "not found");
    Ok(())
}

#[tokio::test]
async fn a_denial_of_delete_that_names_the_application_proves_that_it_exists() -> Result<()> {
    let argocd = Fixture::new().await?;
    let reader = argocd.user(&["applications, get, default/*, allow"]).await?;
    assert_refused(argocd.delete(&reader, in_project("default")).await, NotFound, "not found");

    argocd.create_app(|_| {}).await?;
    let denial = format!("permission denied: applications, delete, default/{0}, sub: {0}, iat: ", argocd.name);
    assert_refused(argocd.delete(&reader, in_project("default")).await, PermissionDenied, &denial);
    Ok(())
}

#[tokio::test]
async fn create_without_upsert_accepts_the_same_and_never_overwrites() -> Result<()> {
    let argocd = Fixture::new().await?;
    let first = argocd.create_app(|_| {}).await?;
    let again = argocd.create_app(|_| {}).await?.spec.unwrap().destination.unwrap();
    // Old servers complete the destination in this one reply, though not in what they store.
    assert_eq!((again.server(), again.name()), (IN_CLUSTER, if argocd.at_least(3, 0) { "" } else { "in-cluster" }));

    let different = argocd.app(|spec| spec.revision_history_limit = Some(3));
    assert_refused(validate(&argocd, different).await, InvalidArgument, "existing application spec is different");
    assert_eq!(argocd.get(argocd.admin(), "").await?.into_inner().spec, first.spec);
    assert_refused(create(argocd.admin(), &first).await, Internal, "resourceVersion should not be set");
    Ok(())
}

#[tokio::test]
async fn update_replaces_metadata_and_ignores_the_resource_version_while_upsert_merges() -> Result<()> {
    let argocd = Fixture::new().await?;
    let labelled = |key| {
        let mut application = argocd.app(|_| {});
        (meta(&mut application).labels, meta(&mut application).annotations) =
            (pairs(&[(key, "x")]), pairs(&[(key, "y")]));
        application
    };
    let mut original = labelled("first");
    meta(&mut original).finalizers = vec!["example.com/hold".into()];
    create(argocd.admin(), &original).await?;

    let mut stale = labelled("second");
    meta(&mut stale).resource_version = text("1");
    let updated = update(argocd.admin(), &stale, "default").await?.into_inner().metadata.unwrap();
    assert_eq!(updated.labels, pairs(&[("second", "x")]));
    assert_eq!(updated.annotations, pairs(&[("second", "y")]));
    assert!(updated.finalizers.is_empty());

    let upsert =
        ApplicationCreateRequest { application: Some(labelled("third")), upsert: Some(true), validate: Some(false) };
    let merged = argocd.admin().applications().create(upsert).await?.into_inner().metadata.unwrap();
    assert_eq!(merged.labels, pairs(&[("second", "x"), ("third", "x")]));
    Ok(())
}

#[tokio::test]
async fn a_move_names_the_current_project_and_needs_rights_in_both() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.create_project(|_| {}).await?;
    argocd.create_app(|_| {}).await?;
    let moved = argocd.app(|spec| spec.project = text(&argocd.name));
    let user = argocd.user(&["applications, update, */*, allow"]).await?;

    assert_refused(update(&user, &moved, "default").await, PermissionDenied, "applications, create");
    assert_refused(update(argocd.admin(), &moved, &argocd.name).await, NotFound, "not found");
    update(argocd.admin(), &moved, "default").await?;
    assert_refused(argocd.get(argocd.admin(), "default").await, NotFound, "not found");
    argocd.get(argocd.admin(), &argocd.name).await?;
    Ok(())
}

#[tokio::test]
async fn validation_is_on_unless_switched_off_and_comes_before_the_comparison() -> Result<()> {
    let argocd = Fixture::new().await?;
    let unpushed = argocd.app(|spec| source(spec).path = text("later"));
    assert_refused(validate(&argocd, unpushed.clone()).await, InvalidArgument, "later: app path does not exist");
    let nowhere = argocd.app(|spec| source(spec).repo_url = text(format!("{}-not", argocd.git.url())));
    assert_refused(validate(&argocd, nowhere).await, InvalidArgument, "repository not accessible");

    create(argocd.admin(), &unpushed).await?;
    assert_refused(validate(&argocd, unpushed).await, InvalidArgument, "app path does not exist");
    Ok(())
}

#[tokio::test]
async fn the_project_and_the_destination_are_checked_even_without_validation() -> Result<()> {
    let argocd = Fixture::new().await?;
    let attempt = async |edit: &dyn Fn(&mut ApplicationSpec)| create(argocd.admin(), &argocd.app(edit)).await;
    let by_name = Some(ApplicationDestination { name: text("unknown"), ..default() });

    assert_refused(attempt(&|spec| spec.project = text("absent")).await, InvalidArgument, BROKEN_PROJECT);
    assert_refused(
        attempt(&|spec| spec.destination = by_name.clone()).await,
        InvalidArgument,
        "no clusters with this name",
    );
    assert_refused(attempt(&|spec| source(spec).path = None).await, InvalidArgument, "spec.source.chart are required");

    argocd.create_project(|project| (project.source_repos, project.destinations) = default()).await?;
    for words in ["is not permitted in project", "do not match any of the allowed destinations"] {
        assert_refused(attempt(&|spec| spec.project = text(&argocd.name)).await, InvalidArgument, words);
    }
    Ok(())
}

#[tokio::test]
async fn empty_settings_are_removed_from_source_but_not_from_sources() -> Result<()> {
    let argocd = Fixture::new().await?;
    let mut application = argocd.app(|spec| {
        (spec.project, spec.sync_policy) = (None, Some(default()));
        source(spec).helm = Some(default());
        source(spec).directory = Some(ApplicationSourceDirectory { recurse: Some(false), ..default() });
        source(spec).kustomize = Some(ApplicationSourceKustomize { force_common_labels: Some(true), ..default() });
    });
    let mut stored = create(argocd.admin(), &application).await?.into_inner().spec.unwrap();
    assert_eq!((stored.project(), &stored.sync_policy), ("default", &None));
    let only = source(&mut stored);
    assert_eq!((&only.helm, &only.directory, &only.kustomize), (&None, &None, &None));

    let spec = application.spec.as_mut().unwrap();
    spec.sources = Vec::from_iter(spec.source.take());
    let stored = update(argocd.admin(), &application, "").await?.into_inner().spec.unwrap();
    assert!(stored.sources[0].helm.is_some() && stored.sources[0].directory.is_some());
    Ok(())
}

#[tokio::test]
async fn replies_hold_every_plain_field_and_keep_the_presence_of_the_others() -> Result<()> {
    let argocd = Fixture::new().await?;
    let automated = SyncPolicyAutomated { enabled: Some(false), ..default() };
    let created = argocd
        .create_app(|spec| {
            spec.revision_history_limit = Some(0);
            spec.sync_policy = Some(SyncPolicy { automated: Some(automated), ..default() });
        })
        .await?;
    let mut spec = created.spec.unwrap();

    assert_eq!(created.status.unwrap().sync.unwrap().status, text(""));
    assert_eq!(source(&mut spec).chart, text(""));
    assert_eq!(spec.revision_history_limit, Some(0));
    let automated = spec.sync_policy.unwrap().automated.unwrap();
    assert_eq!(automated.enabled, argocd.at_least(3, 1).then_some(false));
    assert_eq!(automated.prune, (!argocd.at_least(3, 4)).then_some(false));
    Ok(())
}

#[tokio::test]
async fn raw_json_comes_back_respelt() -> Result<()> {
    let argocd = Fixture::new().await?;
    let values_object = Some(RawExtension { raw: Some(br#"{"b": 1, "a": "<"}"#.to_vec()) });
    argocd.create_app(|spec| source(spec).helm = Some(ApplicationSourceHelm { values_object, ..default() })).await?;

    let helm = argocd.get(argocd.admin(), "").await?.into_inner().spec.unwrap().source.unwrap().helm.unwrap();
    assert_eq!(str::from_utf8(helm.values_object.unwrap().raw())?, r#"{"a":"\u003c","b":1}"#);
    Ok(())
}

#[tokio::test]
async fn an_application_in_another_namespace_outlives_its_project_and_is_then_only_listed() -> Result<()> {
    let argocd = Fixture::new().await?;
    let (namespace, mut applications) = (format!("apps-{}", argocd.name), argocd.admin().applications());
    argocd.plane.create_namespace(&namespace).await?;
    argocd.create_project(|project| project.source_namespaces = vec![namespace.clone()]).await?;
    let mut application = argocd.app(|_| {});
    meta(&mut application).namespace = text(&namespace);
    assert_refused(create(argocd.admin(), &application).await, InvalidArgument, BROKEN_PROJECT);
    application.spec.as_mut().unwrap().project = text(&argocd.name);
    create(argocd.admin(), &application).await?;

    argocd.delete_project(&argocd.name).await?;
    let query = ApplicationQuery { name: text(&argocd.name), app_namespace: text(&namespace), ..default() };
    let refusal = eventually("the project to be missed", || async {
        argocd.admin().applications().get(query.clone()).await.err().context("Get still answers")
    });
    assert_refused::<()>(Err(refusal.await?), InvalidArgument, BROKEN_PROJECT);
    let deletion = ApplicationDeleteRequest { app_namespace: text(&namespace), ..default() };
    assert_refused(argocd.delete(argocd.admin(), deletion).await, InvalidArgument, BROKEN_PROJECT);
    assert_eq!(applications.list(query).await?.into_inner().items.len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_namespace_that_is_not_enabled_reads_as_a_denial() -> Result<()> {
    let argocd = Fixture::new().await?;
    let query = ApplicationQuery {
        name: text("any"),
        app_namespace: text("other"),
        project: vec!["default".into()],
        ..default()
    };
    assert_denied_bare(argocd.admin().applications().get(query).await);
    Ok(())
}

#[tokio::test]
async fn delete_refuses_a_propagation_policy_that_is_unknown_or_has_no_cascade() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.create_app(|_| {}).await?;
    let with = |cascade, policy| ApplicationDeleteRequest { cascade, propagation_policy: text(policy), ..default() };

    assert_refused(
        argocd.delete(argocd.admin(), with(None, "x")).await,
        InvalidArgument,
        "invalid propagation policy: x",
    );
    let contradiction = with(Some(false), "background");
    assert_refused(argocd.delete(argocd.admin(), contradiction).await, InvalidArgument, "cascading is disabled");
    Ok(())
}

#[tokio::test]
async fn a_terminating_application_takes_no_new_finalizer() -> Result<()> {
    let argocd = Fixture::new().await?;
    let mut application = argocd.app(|_| {});
    meta(&mut application).finalizers = vec!["example.com/hold".into()];
    create(argocd.admin(), &application).await?;
    argocd.delete(argocd.admin(), in_project("default")).await?;

    let again = argocd.delete(argocd.admin(), default()).await;
    if argocd.at_least(3, 1) {
        again?;
    } else {
        assert_refused(again, InvalidArgument, "no new finalizers can be added");
    }
    meta(&mut application).finalizers.push(CASCADE.into());
    assert_refused(update(argocd.admin(), &application, "").await, InvalidArgument, "no new finalizers can be added");
    update(argocd.admin(), &argocd.app(|_| {}), "").await?;
    argocd.gone(&argocd.name).await
}
