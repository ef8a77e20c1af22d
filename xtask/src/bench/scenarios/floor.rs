//! A bare client makes the writes that Crossplane's contract asks of a provider, and reads and decides nothing.

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, channel::mpsc};
use http::Method;
use serde_json::{Value, json};
use testbed::wire::application::ApplicationCreateRequest;
use tokio::try_join;

use super::side_by_side::creation;
use crate::bench::{
    Options,
    figures::{Creation, Run},
    fleet,
    rig::{APPLICATIONS, Backend, IN_FLIGHT, Rig, in_parallel},
    setting::our_crds,
};

pub async fn floor(options: &Options) -> Result<Run<Creation>> {
    let rig = &Rig::launch(&our_crds(), Backend::RealIfAtHand).await?;
    // As with a provider, the user does not wait for the work that each resource causes.
    let (declared, queue) = mpsc::unbounded();
    let user = async move {
        let declare = async |number| Ok(declared.unbounded_send((number, rig.declare(number).await?))?);
        in_parallel(options.applications, declare).await
    };
    let client = queue.map(Ok).try_for_each_concurrent(IN_FLIGHT, |(number, resource)| provide(rig, number, resource));
    let figures = creation(rig, options.applications, async { try_join!(user, client).map(drop) }).await?;
    Ok(Run { setting: rig.setting("a bare client").await?, figures })
}

async fn provide(rig: &Rig, number: usize, resource: Value) -> Result<()> {
    let (name, uid, now) =
        (fleet::name(number), &resource["metadata"]["uid"], &resource["metadata"]["creationTimestamp"]);
    let reference = json!({"apiVersion": fleet::API_VERSION, "kind": "Application", "name": name, "uid": uid});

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

    let event = json!({
        "metadata": {"name": name},
        "involvedObject": reference,
        "type": "Normal",
        "reason": "CreatedExternalResource",
    });
    rig.send(Method::POST, "/api/v1/namespaces/default/events", &event).await.map(drop)
}
