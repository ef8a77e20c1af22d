//! Turns a set into Applications: the list, cluster, matrix and merge generators, and plain substitution.

use std::{cell::RefCell, collections::BTreeMap};

use prost::Message;
use serde::Deserialize;
use serde_json::Value;

use super::values;
use crate::{
    simulator::{
        application_rules::{CASCADE, normalize},
        matching::selects,
        shape::{map_text, sparse},
        state::State,
        store::Object,
        views::{OrEmpty, text},
    },
    wire::{
        kubernetes::{Json, LabelSelector, ObjectMeta, OwnerReference},
        v1alpha1::*,
    },
};

/// Nested values go by their dotted paths.
type Parameters = BTreeMap<String, String>;

enum Generator {
    List(Vec<Value>),
    Clusters { selector: LabelSelector, values: Parameters },
    Matrix(Vec<Generator>),
    Merge { parts: Vec<Generator>, keys: Vec<String> },
    Selected(Box<Generator>, LabelSelector),
    Unsupported,
}

/// A matrix or merge within another, which travels as JSON.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Inner {
    generators: Vec<Terminal>,
    merge_keys: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Terminal {
    list: Option<Settings>,
    clusters: Option<Settings>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    elements: Vec<Value>,
    selector: k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector,
    values: Parameters,
}

impl Generator {
    /// The generator, and the part of the template that it overrides.
    fn top(generator: &ApplicationSetGenerator) -> (Self, &ApplicationSetTemplate) {
        let parts = |parts: &[ApplicationSetNestedGenerator]| parts.iter().map(Self::nested).collect();
        let (own, template) = match generator {
            ApplicationSetGenerator { list: Some(list), .. } => (Self::list(list), &list.template),
            ApplicationSetGenerator { clusters: Some(clusters), .. } => (Self::clusters(clusters), &clusters.template),
            ApplicationSetGenerator { matrix: Some(matrix), .. } => {
                (Self::Matrix(parts(&matrix.generators)), &matrix.template)
            }
            ApplicationSetGenerator { merge: Some(merge), .. } => {
                (Self::Merge { parts: parts(&merge.generators), keys: merge.merge_keys.clone() }, &merge.template)
            }
            _ => (Self::Unsupported, &None),
        };
        (Self::Selected(Box::new(own), generator.selector.or_empty().clone()), template.or_empty())
    }

    fn nested(generator: &ApplicationSetNestedGenerator) -> Self {
        let inner = |json: &Json| serde_json::from_slice::<Inner>(json.raw()).unwrap_or_default();
        let parts = |parts: Vec<Terminal>| parts.into_iter().map(Self::terminal).collect();
        let own = match generator {
            ApplicationSetNestedGenerator { list: Some(list), .. } => Self::list(list),
            ApplicationSetNestedGenerator { clusters: Some(clusters), .. } => Self::clusters(clusters),
            ApplicationSetNestedGenerator { matrix: Some(json), .. } => Self::Matrix(parts(inner(json).generators)),
            ApplicationSetNestedGenerator { merge: Some(json), .. } => {
                let Inner { generators, merge_keys } = inner(json);
                Self::Merge { parts: parts(generators), keys: merge_keys }
            }
            _ => Self::Unsupported,
        };
        Self::Selected(Box::new(own), generator.selector.or_empty().clone())
    }

    fn terminal(generator: Terminal) -> Self {
        match generator {
            Terminal { list: Some(list), .. } => Self::List(list.elements),
            Terminal { clusters: Some(Settings { selector, values, .. }), .. }
                if selector.match_expressions.is_none() =>
            {
                let match_labels = selector.match_labels.unwrap_or_default();
                Self::Clusters { selector: LabelSelector { match_labels, ..Default::default() }, values }
            }
            _ => Self::Unsupported,
        }
    }

    fn list(list: &ListGenerator) -> Self {
        let listed = list.elements.iter().filter_map(|element| serde_json::from_slice(element.raw()).ok());
        Self::List(
            listed.chain(serde_saphyr::from_str::<Vec<Value>>(list.elements_yaml()).unwrap_or_default()).collect(),
        )
    }

    fn clusters(clusters: &ClusterGenerator) -> Self {
        Self::Clusters { selector: clusters.selector.or_empty().clone(), values: clusters.values.clone() }
    }

    fn run(&self, state: &State) -> Result<Vec<Parameters>, String> {
        let run_all = |parts: &[Self]| parts.iter().map(|part| part.run(state)).collect::<Result<Vec<_>, _>>();
        match self {
            Self::List(elements) => Ok(elements.iter().map(|element| flatten("", element)).collect()),
            Self::Clusters { selector, values } => {
                let selected = state.clusters.iter().filter(|cluster| {
                    let mut labels = cluster.labels.clone();
                    labels.insert("argocd.argoproj.io/secret-type".into(), "cluster".into());
                    // The built-in cluster has no Secret for a selector to match.
                    *selector == LabelSelector::default()
                        || selects(selector, &labels) && state.clusters.registered(cluster.server()).is_some()
                });
                Ok(selected.map(|cluster| cluster_parameters(cluster, values)).collect())
            }
            Self::Matrix(parts) => match run_all(parts)?.as_slice() {
                [rows, columns] => Ok(rows
                    .iter()
                    .flat_map(|row| {
                        columns.iter().map(|column| column.clone().into_iter().chain(row.clone()).collect())
                    })
                    .collect()),
                _ => Err("Matrix support only two generators".into()),
            },
            Self::Merge { parts, keys } => {
                let mut layers = run_all(parts)?.into_iter();
                let mut merged = layers.next().unwrap_or_default();
                let identity = |row: &Parameters| keys.iter().map(|key| row.get(key).cloned()).collect::<Vec<_>>();
                for layer in layers {
                    let mut layer: BTreeMap<_, _> = layer.into_iter().map(|row| (identity(&row), row)).collect();
                    merged.iter_mut().for_each(|row| row.extend(layer.remove(&identity(row)).unwrap_or_default()));
                }
                Ok(merged)
            }
            Self::Selected(generator, selector) => {
                Ok(generator.run(state)?.into_iter().filter(|row| selects(selector, row)).collect())
            }
            Self::Unsupported => Err("the simulator runs only list, cluster, matrix and merge generators".into()),
        }
    }
}

fn flatten(path: &str, value: &Value) -> Parameters {
    match value {
        Value::Object(members) => members
            .iter()
            .flat_map(|(key, member)| flatten(format!("{path}.{key}").trim_start_matches('.'), member))
            .collect(),
        Value::String(string) => [(path.into(), string.clone())].into(),
        other => [(path.into(), other.to_string())].into(),
    }
}

fn cluster_parameters(cluster: &Cluster, values: &Parameters) -> Parameters {
    let plain = cluster.name().to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    let mut parameters = flatten(
        "",
        &serde_json::json!({
            "name": cluster.name(),
            "nameNormalized": plain.trim_matches(['-', '.']),
            "server": cluster.server(),
            "project": cluster.project(),
            "metadata": { "labels": cluster.labels, "annotations": cluster.annotations },
        }),
    );
    for (key, value) in values {
        let value = substitute(value, &parameters, &mut |tag| format!("{{{{{tag}}}}}"));
        parameters.insert(format!("values.{key}"), value);
    }
    parameters
}

/// Replaces each `{{key}}` or `{{.key}}`. `unknown` gives the text for any other tag.
fn substitute(template: &str, parameters: &Parameters, unknown: &mut dyn FnMut(&str) -> String) -> String {
    let (mut output, mut rest) = (String::new(), template);
    while let Some((before, (tag, after))) =
        rest.split_once("{{").and_then(|(before, open)| Some((before, open.split_once("}}")?)))
    {
        output += before;
        output += &parameters.get(tag.trim().trim_start_matches('.')).cloned().unwrap_or_else(|| unknown(tag));
        rest = after;
    }
    output + rest
}

fn render(
    spec: &ApplicationSetSpec,
    template: &ApplicationSetTemplate,
    parameters: &Parameters,
) -> Result<ApplicationSetTemplate, String> {
    let missing = RefCell::new(None);
    let mut rendered = map_text(template, &|field| {
        substitute(field, parameters, &mut |tag| {
            missing.replace(Some(tag.trim().trim_start_matches('.').to_owned()));
            if spec.go_template() { "<no value>".into() } else { format!("{{{{{tag}}}}}") }
        })
    });
    let sources = rendered.spec.iter_mut().flat_map(|spec| spec.source.iter_mut().chain(&mut spec.sources));
    sources.for_each(values::render);
    let is_strict = spec.go_template() && spec.go_template_options.iter().any(|option| option == "missingkey=error");
    match missing.into_inner() {
        Some(key) if is_strict => Err(format!("failed to execute go template: map has no entry for key {key:?}")),
        _ => Ok(rendered),
    }
}

impl State {
    /// The Applications that a set stands for.
    pub fn generate(&self, set: &ApplicationSet) -> Result<Vec<Application>, String> {
        let (spec, mut applications) = (set.spec.or_empty(), Vec::new());
        for (generator, overrides) in spec.generators.iter().map(Generator::top) {
            let mut template = spec.template.or_empty().clone();
            template.merge(sparse(overrides).encode_to_vec().as_slice()).map_err(|error| error.to_string())?;
            for parameters in generator.run(self)? {
                applications.push(self.release.stored(&application_from(set, render(spec, &template, &parameters)?)));
            }
        }
        Ok(applications)
    }
}

fn application_from(set: &ApplicationSet, template: ApplicationSetTemplate) -> Application {
    let ApplicationSetTemplateMeta { name, labels, annotations, mut finalizers, .. } =
        template.metadata.unwrap_or_default();
    if finalizers.is_empty() && !set.spec.or_empty().sync_policy.or_empty().preserve_resources_on_deletion() {
        finalizers.push(CASCADE.into());
    }
    let owner = OwnerReference {
        api_version: text("argoproj.io/v1alpha1"),
        kind: text(ApplicationSet::KIND),
        name: text(set.name()),
        uid: set.meta().uid.clone(),
        controller: Some(true),
        block_owner_deletion: Some(true),
    };
    let mut spec = template.spec.unwrap_or_default();
    normalize(&mut spec);
    let (namespace, owner_references) = (Some(set.key().namespace), vec![owner]);
    let metadata =
        ObjectMeta { name, namespace, labels, annotations, finalizers, owner_references, ..Default::default() };
    Application { metadata: Some(metadata), spec: Some(spec), ..Default::default() }
}
