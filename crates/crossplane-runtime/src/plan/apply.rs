//! The object that applying a manifest would leave in Kubernetes.

use http::{Request, header::CONTENT_TYPE};
use k8s_openapi::ByteString;
use serde_json::{Value, json};

use crate::{
    api::{Key, SECRET, clock, crd::with, merge},
    controller::{
        Kubernetes,
        kubernetes::{Error, collection},
    },
};

const LAST_APPLIED: &str = "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";
/// The parts of an object that a manifest gives, and that a pass can read.
const PARTS: [&str; 5] = ["/spec", "/data", "/binaryData", "/metadata/labels", "/metadata/annotations"];

/// Lays the manifest over the stored object, less what the last apply declared and this one does not.
pub(super) fn merged(key: &Key, manifest: &Value, stored: Option<&Value>) -> Value {
    let declared = declared(key, manifest);
    let Some(stored) = stored else {
        let metadata = json!({
            "name": key.name, "namespace": key.namespace, "uid": "planned", "generation": 1, "resourceVersion": "0",
            "creationTimestamp": clock::now_rfc3339(),
        });
        return with(
            declared,
            json!({"apiVersion": key.api.api_version(), "kind": key.api.kind, "metadata": metadata}),
        );
    };
    let (mut object, (earlier, others)) = (stored.clone(), ownership(key, stored));
    withdraw(&mut object, &earlier, &declared, &others);
    merge(&mut object, declared);
    if object.get("spec") != stored.get("spec") {
        let generation = stored.pointer("/metadata/generation").and_then(Value::as_i64).unwrap_or_default();
        merge(&mut object, json!({"metadata": {"generation": generation + 1}}));
    }
    // What a pass has read of a Secret is known by its version.
    if object.get("spec").is_none() && differs(&object, stored) {
        merge(&mut object, json!({"metadata": {"resourceVersion": "0"}}));
    }
    object
}

pub(super) fn differs(object: &Value, stored: &Value) -> bool {
    let part = |object, pointer| Value::pointer(object, pointer).filter(|part| **part != json!({}));
    PARTS.iter().any(|pointer| part(object, pointer) != part(stored, pointer))
}

/// Has the API server validate the object and fill in its defaults, in a dry run.
pub(super) async fn rehearse(kubernetes: &Kubernetes, key: &Key, object: &Value, exists: bool) -> Result<Value, Error> {
    let (path, query) = (collection(key.api, &key.namespace).url_path, "dryRun=All&fieldValidation=Strict");
    let (request, body) = if exists {
        let add = |pointer| Some(json!({"op": "add", "path": pointer, "value": object.pointer(pointer)?}));
        let request = Request::patch(format!("{path}/{}?{query}", key.name));
        (request.header(CONTENT_TYPE, "application/json-patch+json"), PARTS.into_iter().filter_map(add).collect())
    } else {
        let request = Request::post(format!("{path}?{query}")).header(CONTENT_TYPE, "application/json");
        (request, with(object.clone(), json!({"metadata": {"uid": null, "resourceVersion": null}})))
    };
    let request = request.body(body.to_string().into_bytes()).map_err(kube::core::request::Error::BuildRequest)?;
    Ok(serde_json::from_str(&kubernetes.send(request).await?)?)
}

/// The manifest without what the API server or a controller owns, and with a Secret's `stringData` as it is stored.
fn declared(key: &Key, manifest: &Value) -> Value {
    let mut declared = manifest.as_object().cloned().unwrap_or_default();
    declared.retain(|name, _| !["apiVersion", "kind", "metadata", "status"].contains(&name.as_str()));
    let texts = if key.api == SECRET { declared.remove("stringData") } else { None };
    let mut declared = Value::Object(declared);
    for (name, text) in texts.iter().filter_map(Value::as_object).flatten() {
        let text = text.as_str().map_or_else(|| text.to_string(), str::to_owned);
        merge(&mut declared, json!({"data": {name: ByteString(text.into())}}));
    }
    let [labels, annotations] = ["/metadata/labels", "/metadata/annotations"]
        .map(|pointer| manifest.pointer(pointer).filter(|it| !it.is_null()).cloned().unwrap_or(json!({})));
    with(declared, json!({"metadata": {"labels": labels, "annotations": annotations}}))
}

/// The fields that the last apply declared, and those that others have a share in, each as a tree of names.
///
/// Of several managers that apply, the one with the most fields is taken to be the one that applies this manifest.
fn ownership(key: &Key, stored: &Value) -> (Value, Value) {
    let last_applied = stored.pointer(LAST_APPLIED).and_then(|text| serde_json::from_str(text.as_str()?).ok());
    if let Some(last_applied) = last_applied {
        return (declared(key, &last_applied), json!({}));
    }
    let managers = stored.pointer("/metadata/managedFields").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let fields = |manager: &Value| names(manager.get("fieldsV1").unwrap_or(&Value::Null));
    let appliers = managers.iter().filter(|it| it.get("operation").is_some_and(|operation| operation == "Apply"));
    let applier = appliers.max_by_key(|manager| fields(manager).to_string().len());
    let others = managers.iter().filter(|manager| Some(*manager) != applier).map(fields).fold(json!({}), with);
    (applier.map(|applier| declared(key, &fields(applier))).unwrap_or_default(), others)
}

/// A set of managed fields without its markers. Our lists are atomic, so their items do not matter.
fn names(fields: &Value) -> Value {
    let fields = fields.as_object().into_iter().flatten();
    Value::Object(
        fields.filter_map(|(name, inner)| Some((name.strip_prefix("f:")?.to_owned(), names(inner)))).collect(),
    )
}

fn withdraw(object: &mut Value, earlier: &Value, declared: &Value, others: &Value) {
    let (Some(object), Some(earlier)) = (object.as_object_mut(), earlier.as_object()) else { return };
    for (name, earlier) in earlier {
        match (declared.get(name), others.get(name)) {
            (None, None) => drop(object.remove(name)),
            (declared, others) => {
                let [declared, others] = [declared, others].map(|part| part.unwrap_or(&Value::Null));
                object.get_mut(name).into_iter().for_each(|inner| withdraw(inner, earlier, declared, others));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(manifest: Value, metadata: Value) -> Value {
        let spec = json!({"kept": 1, "dropped": {"a": 1}, "shared": {"ours": 1, "theirs": 1}, "resolved": 1});
        let stored = json!({"metadata": with(metadata, json!({"generation": 4})), "spec": spec});
        merged(&Key::new(crate::api::CONFIG_MAP, "", "a"), &manifest, Some(&stored))
    }

    #[test]
    fn an_apply_withdraws_what_only_it_had_declared() {
        let ours = json!({"f:spec": {"f:kept": {}, "f:dropped": {"f:a": {}}, "f:shared": {"f:ours": {}}}});
        let theirs = json!({"f:spec": {"f:resolved": {}, "f:shared": {".": {}, "f:theirs": {}}}});
        let managers = json!([{"operation": "Apply", "fieldsV1": ours}, {"operation": "Update", "fieldsV1": theirs}]);
        let object = applied(json!({"spec": {"kept": 2}}), json!({"managedFields": managers}));
        assert_eq!(object["spec"], json!({"kept": 2, "shared": {"theirs": 1}, "resolved": 1}));
        assert_eq!(object["metadata"]["generation"], 5);

        let last = json!({"spec": {"kept": 1, "dropped": {"a": 1}, "shared": {"ours": 1}}}).to_string();
        let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": last});
        let object = applied(json!({"spec": {"kept": 1}}), json!({"annotations": annotations}));
        assert_eq!(object["spec"], json!({"kept": 1, "resolved": 1}));

        assert_eq!(applied(json!({"spec": {"kept": 1}}), json!({}))["metadata"]["generation"], 4);
    }

    #[test]
    fn a_secret_gets_a_new_version_only_with_new_content() {
        let stored = json!({"metadata": {"resourceVersion": "7"}, "data": {"token": "YQ=="}});
        for (text, version) in [("a", "7"), ("b", "0")] {
            let object = merged(&Key::new(SECRET, "", "a"), &json!({"stringData": {"token": text}}), Some(&stored));
            assert_eq!(object["metadata"]["resourceVersion"], version);
        }
    }
}
