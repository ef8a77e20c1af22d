//! `valuesFrom`: Helm values from Secrets and ConfigMaps, beneath the manifest's own.

use std::collections::BTreeMap;

use crossplane_runtime::{
    api::{CONFIG_MAP, Failure, Result, SECRET, SecretKeyRef, merge},
    controller::{SecretValue, Secrets},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::redaction;
use crate::kinds::shared::{declaration::put, yaml};

/// Argo CD copies the values into each of the ten entries of an Application's history, and etcd stores 1.5 MiB.
const MOST_BYTES: usize = 100 * 1024;
const MOST_NODES: usize = 50_000;
const MOST_STEPS: usize = 32;
const LARGEST_INDEX: usize = 999;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ValuesFrom {
    /// The key of a Secret to read.
    secret_key_ref: Option<SecretKeyRef>,
    /// The key of a ConfigMap to read.
    config_map_key_ref: Option<ConfigMapKeyRef>,
    /// Where the key's text goes, as one string: a path as in helm --set, such as database.host or hosts[0]. Without
    /// it, the text is a YAML file of values.
    target_path: Option<String>,
    /// Whether to go on without it if the object or its key does not exist.
    optional: bool,
    /// Which item of sources gets the values, counted from 0. It is needed if there are several.
    #[schemars(range(min = 0))]
    source_index: Option<i32>,
}

#[derive(Deserialize, JsonSchema)]
struct ConfigMapKeyRef {
    /// The ConfigMap's name.
    name: String,
    /// The ConfigMap's namespace. For a namespaced object, its own.
    namespace: Option<String>,
    /// The key that holds the value.
    key: String,
}

impl ValuesFrom {
    pub fn is_secret(&self) -> bool {
        self.secret_key_ref.is_some()
    }

    async fn read(&self, field: &str, secrets: &Secrets) -> Result<Option<SecretValue>> {
        let found = match (&self.secret_key_ref, &self.config_map_key_ref) {
            (Some(secret), None) => secrets.find(&format!("{field}.secretKeyRef"), SECRET, secret).await?,
            (None, Some(ConfigMapKeyRef { name, namespace, key })) => {
                let reference = SecretKeyRef { name: name.clone(), namespace: namespace.clone(), key: key.clone() };
                secrets.find(&format!("{field}.configMapKeyRef"), CONFIG_MAP, &reference).await?
            }
            _ => return Err(Failure::new(format!("{field} needs either secretKeyRef or configMapKeyRef"))),
        };
        if self.optional { Ok(found.ok()) } else { found.map(Some) }
    }

    /// The pointer to its source in the spec.
    fn source(&self, spec: &Value) -> Result<String, String> {
        let count = spec.get("sources").and_then(Value::as_array).map_or(0, Vec::len);
        match (self.source_index, count) {
            _ if spec.get("sourceHydrator").is_some() => {
                Err("cannot be used with sourceHydrator, which would commit the values to Git".to_owned())
            }
            (None | Some(0), 0) => Ok("/source".to_owned()),
            (None, 1) => Ok("/sources/0".to_owned()),
            (None, _) => Err(format!("does not say which of the {count} sources gets the values; set its sourceIndex")),
            (Some(index), _) if usize::try_from(index).is_ok_and(|it| it < count) => Ok(format!("/sources/{index}")),
            (Some(index), _) => Err(format!("has sourceIndex {index}, but the last source is {}", count.max(1) - 1)),
        }
    }
}

/// Gives the sources in `spec` their values. Returns the version of what each entry read.
pub async fn lay_under(spec: &mut Value, entries: &[ValuesFrom], secrets: &Secrets) -> Result<Vec<Option<String>>> {
    let (mut by_source, mut versions) = (BTreeMap::new(), Vec::new());
    for (position, entry) in entries.iter().enumerate() {
        let field = format!("valuesFrom[{position}]");
        let source = entry.source(spec).map_err(|problem| Failure::new(format!("{field} {problem}")))?;
        let path = entry.target_path.as_deref().map(str::trim).filter(|path| !path.is_empty());
        let steps = path.map(|path| steps(path).ok_or_else(|| bad_path(&field, path))).transpose()?;
        let value = entry.read(&field, secrets).await?;
        versions.push(value.as_ref().map(|value| value.version.clone()));
        let Some(value) = value else { continue };
        let (values, text) = (by_source.entry(source).or_insert(json!({})), value.text()?);
        let addition = match steps {
            Some(_) => text.into(),
            None => parse(text).map_err(|problem| Failure::new(format!("{} {problem}", value.origin)))?,
        };
        if entry.is_secret() {
            redaction::conceal(&addition, &[], secrets);
        }
        match steps {
            Some(steps) => *steps.iter().fold(values, descend) = addition,
            None => merge(values, addition),
        }
    }
    for (source, mut values) in by_source {
        let helm = |field| spec.pointer(&format!("{source}/helm/{field}"));
        let own = match (helm("valuesObject"), helm("values").and_then(Value::as_str)) {
            (Some(object), _) => object.clone(),
            (None, text) => parse(text.unwrap_or_default()).map_err(|it| Failure::new(format!("helm.values {it}")))?,
        };
        merge(&mut values, own);
        if values.to_string().len() > MOST_BYTES {
            let limit = MOST_BYTES / 1024;
            return Err(Failure::new(format!("with valuesFrom, a source's values pass the limit of {limit} KiB")));
        }
        if let Some(source) = spec.pointer_mut(&source).filter(|_| values != json!({})) {
            put(source, "/helm/valuesObject", values);
        }
    }
    Ok(versions)
}

fn parse(text: &str) -> Result<Value, String> {
    let mut values = json!({});
    for document in yaml::documents(text, MOST_NODES).map_err(|problem| problem.to_string())? {
        if !document.is_object() {
            return Err("is not a YAML map of values; for a single value, set targetPath".to_owned());
        }
        merge(&mut values, document);
    }
    Ok(values)
}

#[derive(Debug, PartialEq)]
enum Step {
    Key(String),
    Index(usize),
}

/// Reads a path such as `a.b[0].c\.d`, in which a backslash makes the next character plain.
fn steps(path: &str) -> Option<Vec<Step>> {
    let (mut steps, mut characters) = (vec![Step::Key(String::new())], path.chars());
    while let Some(character) = characters.next() {
        match (character, steps.last_mut()?) {
            ('.', _) => steps.push(Step::Key(String::new())),
            ('[', _) => {
                let (index, rest) = characters.as_str().split_once(']')?;
                steps.push(Step::Index(index.parse().ok().filter(|index| *index <= LARGEST_INDEX)?));
                characters = rest.chars();
            }
            ('\\', Step::Key(key)) => key.push(characters.next()?),
            (character, Step::Key(key)) => key.push(character),
            (_, Step::Index(_)) => return None,
        }
    }
    (steps.len() <= MOST_STEPS && !steps.contains(&Step::Key(String::new()))).then_some(steps)
}

fn bad_path(field: &str, path: &str) -> Failure {
    Failure::new(format!(
        "{field}.targetPath is {path:?}; write it as database.host, hosts[0] or annotations.example\\.org/tier, with at \
         most {MOST_STEPS} steps and no index above {LARGEST_INDEX}"
    ))
}

/// The value at a step, which is made if need be, in the place of whatever else is there.
#[allow(clippy::indexing_slicing, reason = "the value has just been given the shape that the step needs")]
fn descend<'a>(value: &'a mut Value, step: &Step) -> &'a mut Value {
    match step {
        Step::Key(key) => {
            if !value.is_object() {
                *value = json!({});
            }
            &mut value[key]
        }
        Step::Index(index) => {
            let mut items = value.as_array_mut().map(std::mem::take).unwrap_or_default();
            items.resize(items.len().max(index + 1), Value::Null);
            *value = items.into();
            &mut value[index]
        }
    }
}

#[cfg(test)]
mod tests {
    use testbed::noise::{for_all, texts};

    use super::*;

    fn set(mut values: Value, path: &str) -> Option<Value> {
        *steps(path)?.iter().fold(&mut values, descend) = "x".into();
        Some(values)
    }

    #[test]
    fn a_path_means_what_it_does_to_helm() {
        assert_eq!(set(json!({"a": {"c": 1}}), "a.b"), Some(json!({"a": {"b": "x", "c": 1}})));
        assert_eq!(set(json!({"a": 1}), r"a.b\.c/d"), Some(json!({"a": {"b.c/d": "x"}})));
        assert_eq!(set(json!({"a": [{"c": 1}]}), "a[0].b"), Some(json!({"a": [{"b": "x", "c": 1}]})));
        assert_eq!(set(json!({}), "a[1][0]"), Some(json!({"a": [null, ["x"]]})));
        for bad in ["", ".a", "a..b", "a.", "[0]", "a[", "a[b]", "a[0]b", "a[1000]", "a\\", &"a.".repeat(40)] {
            assert_eq!(set(json!({}), bad), None, "{bad}");
        }
    }

    #[test]
    fn any_path_is_refused_or_holds_the_value() {
        for_all(5_000, texts(&["a", "é", ".", "[0]", "[2]", "[", "]", "\\"], 7), |path| {
            let values = set(json!({"a": [1, {"a": 2}]}), &path);
            assert!(values.is_none_or(|values| values.is_object() && values.to_string().contains("\"x\"")), "{path}");
        });
    }

    #[test]
    fn a_file_of_values_is_read_as_helm_reads_it() {
        let expected = json!({"on": true, "mode": 420, "off": null, "port": "80", "a": {"b": 2, "c": 1}});
        let text = "---\n'on': yes\nmode: 0644\n'off': ~\nport: '80'\na: {b: 1, c: 1}\n---\n# more\na: {b: 2}\n";
        assert_eq!(parse(text), Ok(expected.clone()));
        assert_eq!(parse(&text.replace('\n', "\r\n")), Ok(expected));
        assert_eq!(parse("# nothing\n"), Ok(json!({})));
    }

    #[test]
    fn a_bad_file_is_not_quoted() {
        let bomb = (1..12).fold("a0: &a0 [hunter2]\n".to_owned(), |text, n| {
            format!("{text}a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))
        });
        for (text, expected) in
            [("hunter2", "set targetPath"), ("a: 1\nb: [hunter2\n\tc", "not valid YAML (line"), (&bomb, "too many")]
        {
            let problem = parse(text).unwrap_err();
            assert!(problem.contains(expected) && !problem.contains("hunter2"), "{problem}");
        }
    }
}
