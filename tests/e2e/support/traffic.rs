//! What the provider has asked of Argo CD, in a form that tests can compare.

use std::time::Instant;

use anyhow::Result;
use argocd_client::mirror::Shape;
use prost::Message;
use serde_json::Value;
use testbed::proxy::Effect;

use super::Scene;

impl Scene {
    /// The writes to Argo CD whose request holds `text`, in order, each as the last part of its method: `Create`.
    pub fn verbs_naming(&self, text: &str) -> Vec<String> {
        let text = self.expand(text);
        let writes = self.proxy.writes().into_iter().filter(|call| String::from_utf8_lossy(&call.body).contains(&text));
        writes.filter_map(|call| Some(call.method.split_once('/')?.1.to_owned())).collect()
    }

    /// The writes to Argo CD from `start` on, sorted, each as `ProjectService/Create`.
    pub fn methods_written_since(&self, start: Instant) -> Vec<String> {
        let writes = self.proxy.calls_since(start).into_iter().filter(|call| call.effect == Effect::Write);
        let mut methods: Vec<_> = writes.filter_map(|call| Some(call.method.split_once('.')?.1.to_owned())).collect();
        methods.sort();
        methods
    }

    /// Creates a Project in Argo CD, behind the provider's back.
    pub async fn plant_project(&self, name: &str, spec: Value) -> Result<()> {
        self.argocd.add_project(&self.expand(name), spec).await
    }

    /// The description of a Project in Argo CD, if the Project is there.
    pub async fn description_of(&self, project: &str) -> Result<Option<String>> {
        let project = self.argocd.project(&self.expand(project)).await?;
        Ok(project.map(|project| project.spec.unwrap_or_default().description().to_owned()))
    }
}

/// One of Argo CD's objects, from the JSON that its own API would show.
pub fn wire_message<M: Message + Default>(kind: &str, object: Value) -> Result<M> {
    Ok(Shape::named(format!("v1alpha1.{kind}").leak()).from_json(&object)?.transcode_to()?)
}
