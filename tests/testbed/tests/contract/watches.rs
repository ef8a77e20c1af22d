//! Watching Applications and sets.

use std::{pin::pin, time::Duration};

use testbed::{PATIENCE, wire::applicationset::ApplicationSetWatchQuery};
use tokio::time::timeout;
use tonic::Streaming;

use crate::{
    application_sets::{put, set_of},
    fixture::*,
};

/// The type of the next event, and its Application.
async fn next(events: &mut Streaming<ApplicationWatchEvent>) -> Result<(String, ObjectMeta)> {
    let event = timeout(PATIENCE, events.message()).await??.context("the watch ended")?;
    Ok((event.r#type.unwrap(), event.application.unwrap().metadata.unwrap()))
}

/// Changes the test's Application until `reply` comes, since Argo CD does not say when a watch has begun.
async fn while_editing<T>(argocd: &Fixture, reply: impl Future<Output = T>) -> Result<T> {
    let mut reply = pin!(reply);
    for count in 0..PATIENCE.as_secs() {
        argocd.edit_application(&argocd.name, |it| meta(it).labels = pairs(&[("edit", &count.to_string())])).await?;
        if let Ok(reply) = timeout(Duration::from_secs(1), &mut reply).await {
            return Ok(reply);
        }
    }
    anyhow::bail!("no edit reached the watch")
}

#[tokio::test]
async fn a_watch_begins_with_what_the_caller_may_see_and_goes_on_with_the_changes() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.create_app(|_| {}).await?;
    create(argocd.admin(), &Application { metadata: named(&format!("a-{}", argocd.name)), ..argocd.app(|_| {}) })
        .await?;
    let user = argocd.user(&[&format!("applications, get, default/{}, allow", argocd.name)]).await?;
    let mut events = user.applications().watch(default::<ApplicationQuery>()).await?.into_inner();

    let (kind, metadata) = next(&mut events).await?;
    assert_eq!((kind.as_str(), metadata.name()), ("ADDED", argocd.name.as_str()));
    assert_eq!(while_editing(&argocd, next(&mut events)).await??.0, "MODIFIED");
    argocd.delete_application(&argocd.name).await?;
    while next(&mut events).await?.0 != "DELETED" {}
    Ok(())
}

#[tokio::test]
async fn a_watch_sends_no_headers_before_its_first_event() -> Result<()> {
    let argocd = Fixture::new().await?;
    let mut applications = argocd.admin().applications();
    let mut opening = pin!(applications.watch(ApplicationQuery { name: text(&argocd.name), ..default() }));
    tokio::select! {
        reply = &mut opening => panic!("the watch opened with nothing to say: {reply:?}"),
        later = argocd.user(&[]) => drop(later?),
    }
    assert!(timeout(Duration::from_millis(500), &mut opening).await.is_err());

    argocd.create_app(|_| {}).await?;
    let mut events = while_editing(&argocd, opening).await??.into_inner();
    assert_eq!(next(&mut events).await?.1.name(), argocd.name);
    Ok(())
}

#[tokio::test]
async fn a_watch_from_a_resource_version_replays_nothing() -> Result<()> {
    let argocd = Fixture::new().await?;
    argocd.create_project(|_| {}).await?;
    argocd.create_app(|spec| spec.project = text(&argocd.name)).await?;

    let query = ApplicationQuery { resource_version: text("1"), projects: vec![argocd.name.clone()], ..default() };
    let mut events = while_editing(&argocd, argocd.admin().applications().watch(query)).await??.into_inner();
    assert_eq!(next(&mut events).await?.0, "MODIFIED");
    Ok(())
}

#[tokio::test]
async fn list_filters_by_label_and_sorts_by_name() -> Result<()> {
    let argocd = Fixture::new().await?;
    let names = ["b", "a", "c"].map(|suffix| format!("{}-{suffix}", argocd.name));
    for (name, label) in names.iter().zip([argocd.name.as_str(), &argocd.name, "other"]) {
        let metadata = ObjectMeta { name: text(name), labels: pairs(&[("test", label)]), ..default() };
        create(argocd.admin(), &Application { metadata: Some(metadata), ..argocd.app(|_| {}) }).await?;
    }

    let query = ApplicationQuery { selector: text(format!("test={}", argocd.name)), ..default() };
    let listed = argocd.admin().applications().list(query).await?.into_inner().items;
    let listed: Vec<_> = listed.iter().map(|application| application.metadata.as_ref().unwrap().name()).collect();
    assert_eq!(listed, [&names[1], &names[0]]);
    Ok(())
}

#[tokio::test]
async fn only_new_servers_watch_sets() -> Result<()> {
    let argocd = Fixture::new().await?;
    put(&argocd, set_of(&argocd, &["a"], |_| {}), false).await?;

    let query = ApplicationSetWatchQuery { name: argocd.name.clone(), ..default() };
    let reply = argocd.admin().application_sets().watch(query).await;
    if argocd.at_least(3, 4) {
        assert_eq!(reply?.into_inner().message().await?.unwrap().r#type(), "ADDED");
    } else {
        assert_refused(reply, Unimplemented, "unknown method Watch");
    }
    Ok(())
}
