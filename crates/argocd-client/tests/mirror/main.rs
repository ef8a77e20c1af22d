//! The descriptor walks: an example of each rule, and seeded properties over every mirrored message.

mod drift;
mod filler;
mod manifests;
mod merging;
mod noise;
mod properties;
mod releases;
mod schemas;

use argocd_client::mirror::{DynamicMessage, Shape};
use prost::Message;
use serde_json::Value;

const APPLICATION: Shape = Shape::named("v1alpha1.Application");
const APP_SPEC: Shape = Shape::named("v1alpha1.ApplicationSpec");
const CLUSTER: Shape = Shape::named("v1alpha1.Cluster");
const HELM: Shape = Shape::named("v1alpha1.ApplicationSourceHelm");
const PROJECT_SPEC: Shape = Shape::named("v1alpha1.AppProjectSpec");
const SET_SPEC: Shape = Shape::named("v1alpha1.ApplicationSetSpec");

/// The manifest as a server would receive it.
fn sent(shape: Shape, manifest: &Value) -> DynamicMessage {
    received(shape, &shape.from_json(manifest).unwrap())
}

fn received(shape: Shape, message: &impl Message) -> DynamicMessage {
    shape.decode(&message.encode_to_vec()).unwrap()
}
