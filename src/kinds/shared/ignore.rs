//! `ignoreChanges`: parts of a spec that are sent on create and then left to another writer.

use argocd_client::mirror::Shape;
use crossplane_runtime::api::{Failure, Result};
use serde_json::{Value, json};

/// Each path as its steps. A path goes through every item of a list, paired by position, unless a number picks one.
pub struct Ignored(Vec<Vec<String>>);

impl Ignored {
    /// Reads paths such as `source.helm.parameters`, `sources[1].targetRevision` or `labels[example.org/tier]`.
    pub fn parse(spec: Shape, paths: &[String]) -> Result<Self> {
        let parse = |path: &String| {
            let steps = steps(path).unwrap_or_default();
            let keys: Vec<_> = steps.iter().copied().filter(|step| step.parse::<usize>().is_err()).collect();
            if keys.is_empty() || !spec.has_path(&keys)? {
                return Err(Failure::new(format!(
                    "ignoreChanges: {path:?} is no field of the spec; write it from forProvider down, \
                     as in source.helm.parameters or template.metadata.labels[example.org/tier]"
                )));
            }
            Ok(steps.into_iter().map(str::to_owned).collect())
        };
        paths.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    /// Gives `target` what `live` has at each path of their specs.
    pub fn keep(&self, target: &mut Value, live: &Value) {
        if let Some(spec) = target.get_mut("spec") {
            self.0.iter().for_each(|path| keep(spec, live.get("spec"), path));
        }
    }
}

/// Splits a path at its dots, except within brackets. Nothing if a bracket is left open.
fn steps(path: &str) -> Option<Vec<&str>> {
    let mut parts = path.trim().split('[');
    let mut steps: Vec<_> = parts.next()?.split('.').collect();
    for part in parts {
        let (bracketed, dotted) = part.split_once(']')?;
        steps.push(bracketed.trim_matches(['"', '\'']));
        steps.extend(dotted.split('.'));
    }
    steps.retain(|step| !matches!(*step, "" | "*"));
    Some(steps)
}

fn keep(target: &mut Value, live: Option<&Value>, path: &[String]) {
    match (target, path) {
        (target, []) => live.into_iter().for_each(|live| target.clone_from(live)),
        (Value::Array(items), [step, rest @ ..]) if step.parse::<usize>().is_ok() => {
            let index = step.parse::<usize>().unwrap_or_default();
            if let Some((item, live)) = items.get_mut(index).zip(live.and_then(|live| live.get(index))) {
                keep(item, Some(live), rest);
            }
        }
        // An item that the live object lacks is being created.
        (Value::Array(items), _) => {
            let pairs = items.iter_mut().zip(live.and_then(Value::as_array).into_iter().flatten());
            pairs.for_each(|(item, live)| keep(item, Some(live), path));
        }
        (Value::Object(fields), [key, rest @ ..]) => match (fields.get_mut(key), live.and_then(|it| it.get(key))) {
            (_, None) if rest.is_empty() => drop(fields.remove(key)),
            (Some(inner), live) => keep(inner, live, rest),
            (None, Some(live)) => {
                let mut inner = json!({});
                keep(&mut inner, Some(live), rest);
                if rest.is_empty() || inner != json!({}) {
                    fields.insert(key.clone(), inner);
                }
            }
            (None, None) => {}
        },
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use testbed::noise::{for_all, texts};

    use super::*;

    const SPEC: Shape = Shape::named("v1alpha1.ApplicationSpec");

    fn kept(path: &str, target: Value, live: Value) -> Value {
        let mut target = json!({"spec": target});
        Ignored::parse(SPEC, &[path.to_owned()]).unwrap().keep(&mut target, &json!({"spec": live}));
        target["spec"].take()
    }

    #[test]
    fn an_ignored_part_follows_the_live_object_whether_added_changed_or_removed() {
        let (plain, tuned) =
            (json!({"source": {"path": "a"}}), json!({"source": {"path": "a", "helm": {"parameters": [1]}}}));
        assert_eq!(kept("source.helm.parameters", plain.clone(), tuned.clone()), tuned);
        assert_eq!(kept("source.helm.values", plain.clone(), tuned.clone()), plain);
        assert_eq!(kept("source.helm", tuned, plain.clone()), plain);
    }

    #[test]
    fn a_path_goes_through_one_item_or_all() {
        let sources =
            |paths: &[&str]| json!({"sources": paths.iter().map(|path| json!({"path": path})).collect::<Vec<_>>()});
        assert_eq!(kept("sources[1].path", sources(&["a", "b"]), sources(&["x", "y"])), sources(&["a", "y"]));
        assert_eq!(kept("sources.path", sources(&["a", "b", "c"]), sources(&["x", "y"])), sources(&["x", "y", "c"]));
    }

    #[test]
    fn a_key_may_be_a_number_or_hold_dots() {
        let values = |values| json!({"source": {"helm": {"valuesObject": values}}});
        let ours = values(json!({"80": "ours", "a.b/c": "ours"}));
        let theirs = values(json!({"80": "theirs", "a.b/c": "theirs"}));
        for (key, expected) in [
            (".80", json!({"80": "theirs", "a.b/c": "ours"})),
            ("[a.b/c]", json!({"80": "ours", "a.b/c": "theirs"})),
            ("['a.b/c']", json!({"80": "ours", "a.b/c": "theirs"})),
        ] {
            let path = format!("source.helm.valuesObject{key}");
            assert_eq!(kept(&path, ours.clone(), theirs.clone()), values(expected), "{path}");
        }
    }

    #[test]
    fn any_path_is_refused_or_keeps_to_the_field_that_it_starts_with() {
        let spec = |text: &str| {
            let source = json!({"path": text, "helm": {"valuesObject": {"0": [text]}}});
            json!({"spec": {"project": text, "source": source, "sources": [source, source]}})
        };
        let pieces = ["source.", "sources", "helm.", "valuesObject", "path", ".", "[", "]", "0", "[7]", "*", "é", "\n"];
        let mut accepted = 0;
        for_all(20_000, texts(&pieces, 6), |path| {
            let Ok(ignored) = Ignored::parse(SPEC, std::slice::from_ref(&path)) else { return };
            let (ours, mut target) = (spec("ours"), spec("ours"));
            ignored.keep(&mut target, &ours);
            assert_eq!(target, ours, "{path:?}");
            ignored.keep(&mut target, &spec("theirs"));
            let other = if path.contains("sources") { "source" } else { "sources" };
            assert_eq!(target["spec"]["project"], "ours", "{path:?}");
            assert!(target["spec"][other] == ours["spec"][other] || path.contains("valuesObject"), "{path:?}");
            accepted += 1;
        });
        assert!(accepted > 500);
    }

    #[test]
    fn a_path_that_names_no_field_is_refused() {
        for path in ["source.helm.parameter", "spec.source", "", "project.name", "sources[0"] {
            let error = Ignored::parse(SPEC, &[path.to_owned()]).err().unwrap().to_string();
            assert!(error.contains("is no field of the spec"), "{path}: {error}");
        }
        assert!(Ignored::parse(SPEC, &["source.helm.valuesObject.image.tag".to_owned()]).is_ok());
    }
}
