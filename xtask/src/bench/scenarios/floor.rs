//! A bare client makes the writes that Crossplane's contract asks of a provider, and reads and decides nothing.

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, channel::mpsc};
use http::{Method, Request, header::CONTENT_TYPE};
use serde_json::{Value, json};
use testbed::wire::application::{ApplicationCreateRequest, ApplicationDeleteRequest};
use tokio::{time::sleep, try_join};

use super::side_by_side::creation;
use crate::bench::{
    Options,
    figures::{Creation, Floor, Run},
    fleet,
    rig::{APPLICATIONS, Backend, IN_FLIGHT, Rig, in_parallel},
    setting::our_crds,
};

pub async fn floor(options: &Options) -> Result<Run<Floor>> {
    let rig = &Rig::launch(&our_crds(), Backend::RealIfAtHand).await?;
    let creation = create(rig, options.applications).await?;
    sleep(options.pause).await;
    let before = rig.server_cpu()?;
    sleep(options.window).await;
    let figures = Floor { creation, idle: rig.server_cpu()? - before };
    Ok(Run { setting: rig.setting("a bare client").await?, figures })
}

pub async fn create(rig: &Rig, size: usize) -> Result<Creation> {
    let provide = |number, resource| provide(rig, number, resource);
    creation(rig, size, follow_user(size, |number| rig.declare(number), provide)).await
}

pub async fn delete(rig: &Rig, size: usize) -> Result<()> {
    follow_user(size, |number| rig.withdraw(number), |number, resource| release(rig, number, resource)).await
}

/// Gives each resource the status of `model`, which is resource 0, and files the event of a change of health.
pub async fn write_statuses(rig: &Rig, resources: &[Value], model: &Value) -> Result<()> {
    let status = &model["status"].to_string();
    in_parallel(resources.len(), async |number| {
        let (resource, name) = (&resources[number], fleet::name(number));
        let body = json!({
            "apiVersion": fleet::API_VERSION,
            "kind": "Application",
            "metadata": {"name": name, "resourceVersion": resource["metadata"]["resourceVersion"]},
            "status": "$status",
        });
        // As text, since building and parsing so large a status would slow the client down.
        let body = body.to_string().replace(r#""$status""#, &status.replace(&fleet::name(0), &name));
        let request = Request::put(format!("{APPLICATIONS}/{name}/status?fieldManager=provider-argocd"));
        rig.plane.client().request_text(request.header(CONTENT_TYPE, "application/json").body(body.into())?).await?;
        file_event(rig, resource, "HealthChanged").await
    })
    .await
}

/// As with a provider, the user does not wait for the work that each resource causes.
async fn follow_user<U: Future<Output = Result<Value>>, W: Future<Output = Result<()>>>(
    size: usize,
    act: impl Fn(usize) -> U,
    work: impl Fn(usize, Value) -> W,
) -> Result<()> {
    let (acted, queue) = mpsc::unbounded();
    let user =
        async move { in_parallel(size, async |number| Ok(acted.unbounded_send((number, act(number).await?))?)).await };
    let client = queue.map(Ok).try_for_each_concurrent(IN_FLIGHT, |(number, resource)| work(number, resource));
    try_join!(user, client).map(drop)
}

async fn provide(rig: &Rig, number: usize, resource: Value) -> Result<()> {
    let (name, uid, now) =
        (fleet::name(number), &resource["metadata"]["uid"], &resource["metadata"]["creationTimestamp"]);
    let reference = reference(&resource);

    let usage = json!({
        "apiVersion": "argocd.crossplane.io/v1alpha1",
        "kind": "ProviderConfigUsage",
        "metadata": {"name": uid, "labels": {"crossplane.io/provider-config": "default"}, "ownerReferences": [reference]},
        "providerConfigRef": {"name": "default"},
        "resourceRef": reference,
    });
    rig.send(Method::POST, "/apis/argocd.crossplane.io/v1alpha1/providerconfigusages", &usage).await?;

    let pending = json!({"crossplane.io/external-name": name, "crossplane.io/external-create-pending": now});
    let finalizers = ["finalizer.managedresource.crossplane.io"];
    rig.amend(number, &json!({"metadata": {"finalizers": finalizers, "annotations": pending}})).await?;

    let request = ApplicationCreateRequest { application: Some(rig.fleet.application(number)?), ..Default::default() };
    rig.argocd.admin().applications().create(request).await?;
    rig.amend(number, &json!({"metadata": {"annotations": {"crossplane.io/external-create-succeeded": now}}})).await?;

    let conditions = [("Synced", "True", "ReconcileSuccess"), ("Ready", "False", "Creating")].map(
        |(kind, status, reason)| json!({"type": kind, "status": status, "reason": reason, "lastTransitionTime": now}),
    );
    let status = json!({"status": {"conditions": conditions}});
    rig.send(Method::PATCH, &format!("{APPLICATIONS}/{name}/status"), &status).await?;

    file_event(rig, &resource, "CreatedExternalResource").await
}

async fn release(rig: &Rig, number: usize, resource: Value) -> Result<()> {
    let request = ApplicationDeleteRequest {
        name: Some(fleet::name(number)),
        project: Some("default".into()),
        cascade: Some(false),
        ..Default::default()
    };
    rig.argocd.admin().applications().delete(request).await?;
    rig.amend(number, &json!({"metadata": {"finalizers": []}})).await?;
    file_event(rig, &resource, "DeletedExternalResource").await
}

async fn file_event(rig: &Rig, resource: &Value, reason: &str) -> Result<()> {
    let event = json!({
        "metadata": {"name": format!("{:016x}", fastrand::u64(..))},
        "involvedObject": reference(resource),
        "type": "Normal",
        "reason": reason,
    });
    rig.send(Method::POST, "/api/v1/namespaces/default/events", &event).await.map(drop)
}

fn reference(resource: &Value) -> Value {
    let (name, uid) = (&resource["metadata"]["name"], &resource["metadata"]["uid"]);
    json!({"apiVersion": fleet::API_VERSION, "kind": "Application", "name": name, "uid": uid})
}
