//! `ignoreChanges`: parts of a spec that are sent on create and then left to another writer.

use serde_json::{Value, json};

use crate::{
    crossplane::{Failure, Result},
    mirror::Shape,
};

pub struct Ignored(Vec<Vec<Step>>);

enum Step {
    Key(String),
    /// One item. Without this, a path goes through every item of a list, paired by position.
    Index(usize),
}

impl Ignored {
    /// Reads paths such as `source.helm.parameters` or `sources[1].targetRevision`.
    pub fn parse(spec: Shape, paths: &[String]) -> Result<Self> {
        let parse = |path: &String| {
            let words = path.trim().split(['.', '[']).map(|word| word.trim_end_matches(']'));
            let words: Vec<_> = words.filter(|word| !matches!(*word, "" | "*")).collect();
            let keys: Vec<_> = words.iter().copied().filter(|word| word.parse::<usize>().is_err()).collect();
            if keys.is_empty() || !spec.has_path(&keys)? {
                return Err(Failure::new(format!(
                    "ignoreChanges: {path:?} is no field of the spec; write it from forProvider down, \
                     as in source.helm.parameters or template.spec.source.targetRevision"
                )));
            }
            Ok(words
                .iter()
                .map(|word| word.parse().map_or_else(|_| Step::Key((*word).to_owned()), Step::Index))
                .collect())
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

fn keep(target: &mut Value, live: Option<&Value>, path: &[Step]) {
    match (target, path) {
        (target, []) => live.into_iter().for_each(|live| target.clone_from(live)),
        (Value::Array(items), [Step::Index(index), rest @ ..]) => {
            if let Some((item, live)) = items.get_mut(*index).zip(live.and_then(|live| live.get(index))) {
                keep(item, Some(live), rest);
            }
        }
        // An item that the live object lacks is being created.
        (Value::Array(items), _) => {
            let pairs = items.iter_mut().zip(live.and_then(Value::as_array).into_iter().flatten());
            pairs.for_each(|(item, live)| keep(item, Some(live), path));
        }
        (Value::Object(fields), [Step::Key(key), rest @ ..]) => {
            match (fields.get_mut(key), live.and_then(|it| it.get(key))) {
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
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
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
    fn a_path_that_names_no_field_is_refused() {
        for path in ["source.helm.parameter", "spec.source", "", "project.name"] {
            let error = Ignored::parse(SPEC, &[path.to_owned()]).err().unwrap().to_string();
            assert!(error.contains("is no field of the spec"), "{path}: {error}");
        }
        assert!(Ignored::parse(SPEC, &["source.helm.valuesObject.image.tag".to_owned()]).is_ok());
    }
}
