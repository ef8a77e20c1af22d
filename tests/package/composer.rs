//! Stands in for Crossplane and function-patch-and-transform, as far as the example Compositions use them.
//!
//! Anything else in a Composition is an error here, so that an example cannot outgrow it unnoticed.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};
use testbed::kubernetes::{Object, Objects, merged};

use crate::world::{items, text};

pub const COMPOSITE_LABEL: &str = "crossplane.io/composite";
pub const TEMPLATE_ANNOTATION: &str = "crossplane.io/composition-resource-name";
const MANAGER: &str = "apiextensions.crossplane.io/composed";

/// The CRD that Crossplane would make of a composite's definition, less Crossplane's own fields.
pub fn crd_of(definition: &Value) -> Value {
    let (spec, version) = (&definition["spec"], &definition["spec"]["versions"][0]);
    let version = json!({"name": version["name"], "served": true, "storage": true, "schema": version["schema"]});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": definition["metadata"],
        "spec": {"group": spec["group"], "names": spec["names"], "scope": spec["scope"], "versions": [version]},
    })
}

/// One pass over a composite: force-applies all that `composition` makes of it.
pub async fn compose(objects: &Objects, composition: &Value, object: &Object) -> Result<()> {
    let (composite, input) = (object.get().await?, &composition["spec"]["pipeline"][0]["input"]);
    let mut details = Map::new();
    for template in items(&input["resources"]) {
        let mut resource = template["base"].clone();
        resource["metadata"]["name"] =
            format!("{}-{}", text(&composite["metadata"]["name"]), text(&template["name"])).into();
        resource["metadata"]["annotations"][TEMPLATE_ANNOTATION] = template["name"].clone();
        apply_patches(&template["patches"], input, &composite, &mut resource)?;
        for detail in items(&template["connectionDetails"]) {
            ensure!(detail["type"] == "FromConnectionSecretKey", "cannot read {detail}");
            let name = text(&resource["spec"]["writeConnectionSecretToRef"]["name"]);
            let secret = objects.object("v1", "Secret", text(&composite["metadata"]["namespace"]), name).await?;
            let data = secret.find().await?.unwrap_or_default()["data"].take();
            let value = data.get(text(&detail["fromConnectionSecretKey"]));
            details.extend(value.map(|value| (text(&detail["name"]).to_owned(), value.clone())));
        }
        let observed = apply_for(objects, &composite, resource).await?.get().await?;
        for patch in items(&template["patches"]).iter().filter(|patch| patch["type"] == "ToCompositeFieldPath") {
            let mut change = json!({});
            let forwards = merged(patch.clone(), json!({"type": "FromCompositeFieldPath"}));
            apply_patches(&json!([forwards]), input, &observed, &mut change)?;
            object.patch(change).await?;
        }
    }
    if !details.is_empty() {
        let mut metadata = json!({});
        apply_patches(&input["writeConnectionSecretToRef"]["patches"], input, &composite, &mut metadata)?;
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": details});
        apply_for(objects, &composite, secret).await?;
    }
    Ok(())
}

async fn apply_for(objects: &Objects, composite: &Value, mut resource: Value) -> Result<Object> {
    let (owner, metadata) = (&composite["metadata"], &mut resource["metadata"]);
    metadata["namespace"] = owner["namespace"].clone();
    metadata["labels"][COMPOSITE_LABEL] = owner["name"].clone();
    metadata["ownerReferences"] = json!([{
        "apiVersion": composite["apiVersion"],
        "kind": composite["kind"],
        "name": owner["name"],
        "uid": owner["uid"],
        "controller": true,
        "blockOwnerDeletion": true,
    }]);
    objects.apply_as(MANAGER, &resource).await
}

fn apply_patches(patches: &Value, input: &Value, composite: &Value, target: &mut Value) -> Result<()> {
    let read = |patch: &Value| composite.pointer(&format!("/{}", steps(text(&patch["fromFieldPath"])).join("/")));
    for patch in items(patches) {
        ensure!(patch.get("transforms").or(patch.get("policy")).is_none(), "cannot apply {patch}");
        let value = match text(&patch["type"]) {
            "PatchSet" => {
                let set = items(&input["patchSets"]).iter().find(|set| set["name"] == patch["patchSetName"]);
                apply_patches(&set.context("no such patch set")?["patches"], input, composite, target)?;
                None
            }
            "ToCompositeFieldPath" => None,
            "FromCompositeFieldPath" => read(patch).cloned(),
            "CombineFromComposite" => {
                let variables: Option<Vec<_>> = items(&patch["combine"]["variables"]).iter().map(read).collect();
                variables.map(|variables| format(text(&patch["combine"]["string"]["fmt"]), &variables).into())
            }
            _ => bail!("cannot apply {patch}"),
        };
        if let Some(value) = value {
            *steps(text(&patch["toFieldPath"])).into_iter().fold(&mut *target, descend) = value;
        }
    }
    Ok(())
}

/// The parts of a path such as `a.b[0].c[d.e]`.
fn steps(path: &str) -> Vec<&str> {
    let pieces = path.split(['[', ']']).enumerate();
    let steps = pieces.flat_map(|(n, piece)| if n % 2 == 0 { piece.split('.').collect() } else { vec![piece] });
    steps.filter(|step| !step.is_empty()).collect()
}

fn descend<'a>(value: &'a mut Value, step: &str) -> &'a mut Value {
    let Ok(index) = step.parse::<usize>() else { return &mut value[step] };
    let mut list = items(value).to_vec();
    list.resize(list.len().max(index + 1), Value::Null);
    *value = list.into();
    &mut value[index]
}

/// Go's `%s` and `%[n]s`.
fn format(pattern: &str, variables: &[&Value]) -> String {
    variables.iter().zip(1..).fold(pattern.to_owned(), |pattern, (variable, n)| {
        pattern.replacen("%s", text(variable), 1).replace(&format!("%[{n}]s"), text(variable))
    })
}
