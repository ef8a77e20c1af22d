//! What the application controller makes of an Application.

use serde_json::json;
use testbed::net::Port;

use crate::{clusters::register, fixture::*};

fn automate(spec: &mut ApplicationSpec) {
    let automated = SyncPolicyAutomated { prune: Some(true), ..default() };
    spec.sync_policy = Some(SyncPolicy { automated: Some(automated), ..default() });
}

fn sync(status: &ApplicationStatus) -> &str {
    status.sync.as_ref().map_or("", |sync| sync.status())
}

fn health(status: &ApplicationStatus) -> &str {
    status.health.as_ref().map_or("", |health| health.status())
}

fn phase(status: &ApplicationStatus) -> &str {
    status.operation_state.as_ref().map_or("", |operation| operation.phase())
}

fn condition<'a>(status: &'a ApplicationStatus, kind: &str) -> &'a str {
    status.conditions.iter().find(|condition| condition.r#type() == kind).map_or("", |condition| condition.message())
}

fn is_deployed(status: &ApplicationStatus) -> bool {
    (sync(status), health(status), phase(status)) == ("Synced", "Healthy", "Succeeded")
}

#[tokio::test]
async fn an_application_is_out_of_sync_until_it_is_synced() -> Result<()> {
    let argocd = Fixture::new().await?;
    let commit = argocd.git.commit(&[]).await?;
    let spec = argocd.create_app(|_| {}).await?.spec.unwrap();

    let before = argocd.status("a comparison", |status| sync(status) == "OutOfSync").await?;
    assert_eq!(health(&before), if argocd.at_least(3, 4) { "Missing" } else { "Healthy" });
    let compared = before.sync.unwrap().compared_to.unwrap();
    assert_eq!((compared.source, compared.destination), (spec.source, spec.destination));
    assert_eq!(before.operation_state, None);

    argocd.admin().applications().sync(ApplicationSyncRequest { name: text(&argocd.name), ..default() }).await?;
    let after = argocd.status("the sync", is_deployed).await?;
    assert_eq!(argocd.deployed("settings").await?, text("first"));
    assert_eq!(after.history.iter().map(|entry| entry.revision()).collect::<Vec<_>>(), [&commit]);
    let resources: Vec<_> = after.resources.iter().map(|it| (it.kind(), it.name(), it.status(), &it.health)).collect();
    assert_eq!(resources, [("ConfigMap", "settings", "Synced", &None)]);
    Ok(())
}

#[tokio::test]
async fn a_dry_run_and_a_partial_sync_make_no_history() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.create_app(|_| {}).await?;
    argocd.status("a comparison", |status| sync(status) == "OutOfSync").await?;
    let only = SyncOperationResource { kind: text("ConfigMap"), name: text("settings"), ..default() };
    for (dry_run, resources, deployed) in [(true, vec![], None), (false, vec![only], text("first"))] {
        let request =
            ApplicationSyncRequest { name: text(&argocd.name), dry_run: Some(dry_run), resources, ..default() };
        argocd.admin().applications().sync(request).await?;
        let has_ended = |status: &ApplicationStatus| {
            let sync = status.operation_state.as_ref().and_then(|state| state.operation.as_ref()?.sync.as_ref());
            phase(status) == "Succeeded" && sync.is_some_and(|sync| sync.dry_run() == dry_run)
        };
        assert_eq!(argocd.status("the sync", has_ended).await?.history, []);
        assert_eq!(argocd.deployed("settings").await?, deployed);
    }
    Ok(())
}

#[tokio::test]
async fn several_sources_are_reported_as_lists() -> Result<()> {
    let argocd = Fixture::new().await?;
    let commit = argocd.git.commit(&[]).await?;
    let spec = argocd.create_app(|spec| spec.sources = Vec::from_iter(spec.source.take())).await?.spec.unwrap();

    let status = argocd.status("a comparison", |status| sync(status) == "OutOfSync").await?.sync.unwrap();
    assert_eq!((status.revision(), &status.revisions), ("", &vec![commit]));
    let compared = status.compared_to.unwrap();
    assert_eq!((compared.sources, compared.source.unwrap().repo_url()), (spec.sources, ""));
    Ok(())
}

#[tokio::test]
async fn automated_sync_follows_the_repository_and_prunes() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.create_app(automate).await?;
    argocd.status("the first sync", is_deployed).await?;

    argocd.git.commit_config_map("app", "other", "second").await?;
    let commit = argocd.git.remove("app/settings.yaml").await?;
    argocd.refresh_application(&argocd.name).await?;
    argocd
        .status("the second sync", |status| is_deployed(status) && status.sync.as_ref().unwrap().revision() == commit)
        .await?;
    assert_eq!((argocd.deployed("settings").await?, argocd.deployed("other").await?), (None, text("second")));
    Ok(())
}

#[tokio::test]
async fn an_application_that_cannot_be_rendered_is_healthy_with_a_comparison_error() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.create_app(|spec| source(spec).path = text("later")).await?;

    let status = argocd.status("a comparison", |status| sync(status) == "Unknown").await?;
    assert_eq!(health(&status), "Healthy");
    assert!(condition(&status, "ComparisonError").contains("later: app path does not exist"), "{status:?}");

    argocd.git.commit_config_map("later", "settings", "first").await?;
    argocd.refresh_application(&argocd.name).await?;
    argocd.status("recovery", |status| sync(status) == "OutOfSync" && status.conditions.is_empty()).await?;
    Ok(())
}

#[tokio::test]
async fn a_failed_server_side_diff_is_a_comparison_error() -> Result<()> {
    let argocd = Fixture::new().await?;
    let metadata = json!({"name": "settings", "namespace": argocd.name});
    let frozen = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "immutable": true});
    argocd.plane.objects().apply(&frozen).await?;
    let mut application = argocd.app(|_| {});
    meta(&mut application).annotations = pairs(&[("argocd.argoproj.io/compare-options", "ServerSideDiff=true")]);
    create(argocd.admin(), &application).await?;

    let status = argocd.status("a comparison", |status| sync(status) == "Unknown").await?;
    assert!(condition(&status, "ComparisonError").contains("immutable"), "{status:?}");
    assert_eq!(health(&status), "Healthy");
    Ok(())
}

#[tokio::test]
async fn deletion_takes_the_resources_along_unless_cascade_is_false() -> Result<()> {
    let argocd = Fixture::new().await?;
    for (cascade, left) in [(None, None), (Some(false), text("first"))] {
        argocd.create_app(automate).await?;
        argocd.status("the sync", is_deployed).await?;
        argocd.delete(argocd.admin(), ApplicationDeleteRequest { cascade, ..default() }).await?;
        argocd.gone(&argocd.name).await?;
        assert_eq!(argocd.deployed("settings").await?, left);
    }
    Ok(())
}

#[tokio::test]
async fn a_sync_that_is_retried_for_ever_holds_up_deletion_until_it_is_terminated() -> Result<()> {
    let argocd = Fixture::new().await?;
    let backoff = Some(Backoff { duration: text("1s"), factor: Some(1), max_duration: text("1s") });
    let failing = |spec: &mut ApplicationSpec| {
        automate(spec);
        spec.sync_policy.as_mut().unwrap().retry = Some(RetryStrategy { limit: Some(-1), backoff, refresh: None });
        spec.destination.as_mut().unwrap().namespace = text("absent");
    };
    argocd.create_app(failing).await?;
    let retries = |status: &ApplicationStatus| status.operation_state.as_ref().map_or(0, |state| state.retry_count());
    let cause = r#"namespaces "absent" not found"#;
    let is_waiting = |status: &ApplicationStatus| {
        phase(status) == "Running"
            && status.operation_state.as_ref().is_some_and(|state| state.message().contains(cause))
    };
    argocd.status("a retry", is_waiting).await?;
    let mut applications = argocd.admin().applications();
    let another = applications.sync(ApplicationSyncRequest { name: text(&argocd.name), ..default() }).await;
    assert_refused(another, FailedPrecondition, "another operation is already in progress");

    argocd.delete(argocd.admin(), default()).await?;
    let so_far = retries(&argocd.status("the status", |_| true).await?);
    argocd.status("more retries", |status| retries(status) > so_far + 1).await?;
    // The controller can overwrite a termination that arrives during an attempt.
    eventually("the Application to go", || async {
        let request = OperationTerminateRequest { name: text(&argocd.name), ..default() };
        let answer = argocd.admin().applications().terminate_operation(request).await;
        ensure!(argocd.application(&argocd.name).await?.is_none(), "{answer:?}");
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_sync_without_retries_fails_and_leaves_nothing_to_terminate() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.create_app(|spec| spec.destination.as_mut().unwrap().namespace = text("absent")).await?;
    let mut applications = argocd.admin().applications();
    applications.sync(ApplicationSyncRequest { name: text(&argocd.name), ..default() }).await?;

    let status =
        argocd.status("the failure", |status| (phase(status), sync(status)) == ("Failed", "OutOfSync")).await?;
    assert_eq!(status.operation_state.unwrap().sync_result.unwrap().resources[0].status(), "SyncFailed");
    let termination =
        applications.terminate_operation(OperationTerminateRequest { name: text(&argocd.name), ..default() });
    assert_refused(termination.await, InvalidArgument, "No operation is in progress");
    Ok(())
}

#[tokio::test]
async fn a_dead_cluster_blocks_deletion_until_it_is_unregistered() -> Result<()> {
    let argocd = Fixture::new().await?;
    let target = register(&argocd).await?;
    let on_target = |spec: &mut ApplicationSpec| {
        automate(spec);
        spec.destination.as_mut().unwrap().server = text(target.url());
    };
    argocd.create_app(on_target).await?;
    argocd.status("the sync", is_deployed).await?;

    target.cut_off().await;
    argocd.delete(argocd.admin(), default()).await?;
    argocd.status("the error", |status| !condition(status, "DeletionError").is_empty()).await?;
    argocd.delete_cluster(&target.url()).await?;
    argocd.gone(&argocd.name).await?;
    assert_eq!(argocd.deployed("settings").await?, text("first"));
    Ok(())
}

#[tokio::test]
async fn without_the_controller_nothing_is_compared_and_a_cascade_waits() -> Result<()> {
    let argocd = Fixture::alone().await?;
    argocd.stop(Role::Controller).await;
    let created = argocd.create_app(|_| {}).await;
    let unchanged = update(argocd.admin(), &argocd.app(|_| {}), "").await;
    let deleted = argocd.delete(argocd.admin(), default()).await;
    let terminating = argocd.get(argocd.admin(), "").await;
    argocd.start(Role::Controller).await?;

    assert_eq!(unchanged?.into_inner().metadata.unwrap().resource_version, created?.metadata.unwrap().resource_version);
    deleted?;
    let Application { metadata, status, .. } = terminating?.into_inner();
    let (metadata, status) = (metadata.unwrap(), status.unwrap());
    assert!(metadata.deletion_timestamp.is_some());
    assert_eq!((metadata.finalizers, sync(&status), health(&status)), (vec![CASCADE.into()], "", ""));
    argocd.gone(&argocd.name).await
}

#[tokio::test]
async fn without_the_repo_server_only_an_unvalidated_create_succeeds() -> Result<()> {
    let argocd = Fixture::alone().await?;
    argocd.stop(Role::RepoServer).await;
    let request = ApplicationCreateRequest { application: Some(argocd.app(|_| {})), ..default() };
    let validated = argocd.admin().applications().create(request).await;
    let unvalidated = argocd.create_app(|_| {}).await;
    let status = argocd.status("a comparison", |status| sync(status) == "Unknown").await;
    argocd.start(Role::RepoServer).await?;

    assert_refused(validated, InvalidArgument, "repository not accessible");
    unvalidated?;
    assert!(condition(&status?, "ComparisonError").contains("code = Unavailable"));
    // The other tests need the API server and the controller to have found it again.
    eventually("the repo server to be in use", || async {
        let status = argocd.refresh_application(&argocd.name).await?.status.unwrap();
        ensure!(sync(&status) == "OutOfSync", "{status:?}");
        Ok(())
    })
    .await
}

#[tokio::test]
async fn a_dead_conversion_webhook_fails_every_comparison_once_the_controller_restarts() -> Result<()> {
    let argocd = Fixture::alone().await?;
    argocd.create_app(automate).await?;
    argocd.status("the sync", is_deployed).await?;
    let (objects, closed) = (argocd.plane.objects(), Port::reserve()?);
    let version = |name| {
        let schema = json!({"openAPIV3Schema": {"type": "object"}});
        json!({"name": name, "served": true, "storage": name == "v1", "schema": schema})
    };
    let crd = |conversion| {
        let (names, versions) = (json!({"kind": "Widget", "plural": "widgets"}), [version("v1"), version("v2")]);
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "widgets.contract.test"},
            "spec": {"group": "contract.test", "scope": "Cluster", "names": names, "versions": versions, "conversion": conversion},
        })
    };
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"url": format!("https://{closed}")}});
    argocd.plane.install_crd(&crd(json!({"strategy": "None"}))).await?;
    objects.apply(&json!({"apiVersion": "contract.test/v1", "kind": "Widget", "metadata": {"name": "old"}})).await?;
    objects.apply(&crd(json!({"strategy": "Webhook", "webhook": webhook}))).await?;
    eventually("the new version to fail", || async {
        objects.list("contract.test/v2", "Widget", "", "").await.err().context("it is still listed")
    })
    .await?;

    argocd.stop(Role::Controller).await;
    argocd.start(Role::Controller).await?;
    let broken = argocd.refresh_application(&argocd.name).await;
    objects.apply(&crd(json!({"strategy": "None"}))).await?;

    let status = broken?.status.unwrap();
    assert_eq!(sync(&status), "Unknown");
    assert!(condition(&status, "ComparisonError").contains("conversion webhook"), "{status:?}");
    eventually("recovery", || async {
        let status = argocd.refresh_application(&argocd.name).await?.status.unwrap();
        ensure!(is_deployed(&status), "{status:?}");
        Ok(())
    })
    .await
}
