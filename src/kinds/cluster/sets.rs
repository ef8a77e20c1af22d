//! How ApplicationSets will react when a cluster's entry loses its labels.
//!
//! A set deletes an Application that it no longer generates, and with it the workloads, as long as the cluster is
//! registered. So labels are dropped only with that in mind.

use std::collections::BTreeMap;

use argocd_client::{
    Object,
    applications::AppName,
    mirror::{self, Shape},
    wire::{
        applicationset::applicationset_service,
        v1alpha1::{ApplicationSet, Cluster},
    },
};
use crossplane_runtime::api::Result;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use serde::Deserialize;
use serde_json::Value;

use crate::kinds::shared::Context;

type Labels = BTreeMap<String, String>;

/// What of a set bears on clusters.
#[derive(Default)]
pub struct Set {
    /// Those of its cluster generators, at any depth.
    selectors: Vec<LabelSelector>,
    /// The placeholders in its Applications' names, and the filters that decide whether there is an Application.
    naming: Vec<String>,
    /// The placeholders in the `values` of its cluster generators, which those may use in turn.
    values: Vec<String>,
}

/// The sets that the account may read, by their qualified names.
pub struct Sets(BTreeMap<String, Set>);

impl Sets {
    pub async fn list(cx: &Context<'_>) -> Result<Self> {
        let (session, mut sets) = (&cx.connection.session, BTreeMap::new());
        let mut read = |item| {
            let Object { view, bytes } = Object::<ApplicationSet>::decode(item).ok()?;
            let mut set = Set::default();
            set.read("", mirror::to_json(&Shape::named("v1alpha1.ApplicationSet").decode(&bytes).ok()?).get("spec")?);
            sets.insert(AppName::of(view.metadata.as_ref()).qualified(&session.server), set)
        };
        session.client.list_each(applicationset_service::LIST, &Default::default(), |item| drop(read(item))).await?;
        Ok(Self(sets))
    }

    pub fn get(&self, name: &str) -> Option<&Set> {
        self.0.get(name)
    }

    pub fn selecting(&self, labels: &Labels) -> impl Iterator<Item = &Set> {
        self.0.values().filter(|set| set.selects(labels))
    }

    /// The labels that keep some set away, such as `env: prod` for `env NotIn [prod]`. Without them it would move in.
    pub fn labels_to_keep(&self, labels: &Labels) -> Labels {
        let selectors = self.0.values().flat_map(|set| &set.selectors);
        let expressions = selectors.flat_map(|selector| selector.match_expressions.iter().flatten());
        let repels = |key: &str, value: &String| {
            expressions.clone().filter(|it| it.key == key).any(|it| match &*it.operator {
                "NotIn" => it.values.iter().flatten().any(|excluded| excluded == value),
                operator => operator == "DoesNotExist",
            })
        };
        labels.clone().into_iter().filter(|(key, value)| repels(key, value)).collect()
    }
}

impl Set {
    /// Whether it takes its destinations from the entries, rather than from its own text.
    pub fn reads_entries(&self) -> bool {
        !self.selectors.is_empty()
    }

    pub fn selects(&self, labels: &Labels) -> bool {
        self.selectors.iter().any(|selector| matches(selector, labels))
    }

    /// Whether its Applications may get other names, if it reads the `new` entry in place of an `old` namesake.
    pub fn renames(&self, old: &Cluster, new: &Cluster) -> bool {
        let differs = |text: &String| {
            let has_changed_key = |old: &Labels, new: &Labels| {
                old.keys().chain(new.keys()).any(|key| old.get(key) != new.get(key) && text.contains(key))
            };
            text.contains("server")
                || text.contains("project") && old.project() != new.project()
                || text.contains("labels") && has_changed_key(&old.labels, &new.labels)
                || text.contains("annotations") && has_changed_key(&old.annotations, &new.annotations)
        };
        self.naming.iter().any(|text| differs(text) || text.contains("values") && self.values.iter().any(differs))
    }

    /// Whether it moves its Applications in place to the `new` entry, once the `old` has only the labels that are `kept`.
    pub fn moves_in_place(&self, old: &Cluster, kept: &Labels, new: &Cluster) -> bool {
        let is_alike = |selector| matches(selector, &old.labels) == matches(selector, &new.labels);
        self.selects(&old.labels)
            && self.selectors.iter().all(is_alike)
            && !self.selects(kept)
            && !self.renames(old, new)
    }

    fn read(&mut self, key: &str, value: &Value) {
        match (key, value) {
            ("clusters", Value::Object(generator)) => {
                let selector = generator.get("selector").and_then(|it| LabelSelector::deserialize(it).ok());
                self.selectors.push(selector.unwrap_or_default());
                self.values.extend(placeholders(generator.get("values")));
                generator.get("template").into_iter().for_each(|template| self.read("template", template));
            }
            ("template", _) => self.naming.extend(placeholders(value.pointer("/metadata/name"))),
            ("selector", _) => self.naming.push(value.to_string()),
            (_, Value::Object(fields)) => fields.iter().for_each(|(key, field)| self.read(key, field)),
            (_, Value::Array(items)) => items.iter().for_each(|item| self.read("", item)),
            _ => {}
        }
    }
}

fn placeholders(value: Option<&Value>) -> Vec<String> {
    let text = value.map(Value::to_string).unwrap_or_default();
    text.split("{{").skip(1).filter_map(|rest| rest.split("}}").next()).map(str::to_owned).collect()
}

/// One that cannot be read is taken to match, so that nothing is concluded from it.
fn matches(selector: &LabelSelector, labels: &Labels) -> bool {
    let mut labels = labels.clone();
    labels.insert("argocd.argoproj.io/secret-type".to_owned(), "cluster".to_owned());
    Selector::try_from(selector.clone()).map_or(true, |selector| selector.matches(&labels))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn set(generator: Value, name: &str) -> Set {
        let mut set = Set::default();
        set.read("", &json!({"generators": [generator], "template": {"metadata": {"name": name}}}));
        set
    }

    fn labels(pairs: &[(&str, &str)]) -> Labels {
        pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
    }

    fn entry(pairs: &[(&str, &str)]) -> Cluster {
        Cluster { labels: labels(pairs), ..Cluster::default() }
    }

    #[test]
    fn a_set_renames_its_applications_only_by_what_differs_between_the_entries() {
        let (old, new) = (entry(&[("env", "prod"), ("site", "a")]), entry(&[("env", "prod"), ("site", "b")]));
        let renames = |values: Value, name| set(json!({"clusters": {"values": values}}), name).renames(&old, &new);
        for name in ["metrics-server-{{name}}", "{{metadata.labels.env}}-{{values.app}}", "{{.project}}"] {
            assert!(!renames(json!({"app": "api-server"}), name), "{name}");
        }
        for name in ["a-{{ .server | sha1sum }}", r#"{{index .metadata.labels "site"}}"#, "{{values.id}}"] {
            assert!(renames(json!({"id": "{{server}}"}), name), "{name}");
        }
        let filtered = json!({"clusters": {}, "selector": {"matchLabels": {"server": "https://a"}}});
        assert!(set(filtered, "{{name}}").renames(&old, &new));
    }

    #[test]
    fn a_set_moves_in_place_only_if_it_lets_go_of_the_old_entry_and_takes_the_new() {
        let (edge, none) = (entry(&[("tier", "edge")]), Labels::new());
        let by = |labels: Value| json!({"clusters": {"selector": {"matchLabels": labels}}});
        let moves = |generator: Value, new| set(generator, "{{name}}").moves_in_place(&edge, &none, new);
        let (by_tier, bare) = (by(json!({"tier": "edge"})), entry(&[]));
        assert!(moves(json!({"matrix": {"generators": [by_tier, {"list": {}}]}}), &edge));
        assert!(!moves(by_tier, &bare));
        assert!(!moves(json!({"clusters": {}}), &edge));
        assert!(!moves(by(json!({"argocd.argoproj.io/secret-type": "cluster"})), &edge));
    }

    #[test]
    fn a_label_that_keeps_a_set_away_is_kept() {
        let expressions = json!([
            {"key": "env", "operator": "NotIn", "values": ["prod"]}, {"key": "frozen", "operator": "DoesNotExist"},
        ]);
        let sets =
            Sets([("a".into(), set(json!({"clusters": {"selector": {"matchExpressions": expressions}}}), ""))].into());
        let repelling = [("env", "prod"), ("frozen", "")];
        assert_eq!(sets.labels_to_keep(&labels(&[repelling[0], repelling[1], ("tier", "edge")])), labels(&repelling));
        assert_eq!(sets.labels_to_keep(&labels(&[("env", "dev")])), Labels::new());
    }
}
