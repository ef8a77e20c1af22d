use argocd_client::mirror::Shape;
use serde_json::{Value, json};

use crate::{APP_SPEC, CLUSTER, HELM, PROJECT_SPEC, SET_SPEC, properties::shapes};

/// Every property in the schema, with its dotted keys.
fn properties<'a>(schema: &'a Value, path: &str) -> Vec<(String, &'a Value)> {
    let object = schema.get("items").or(schema.get("additionalProperties")).unwrap_or(schema);
    let own = object["properties"].as_object().into_iter().flatten().map(|(key, node)| (format!("{path}.{key}"), node));
    own.flat_map(|(path, node)| [properties(node, &path), vec![(path, node)]].concat()).collect()
}

#[test]
fn each_special_type_has_the_schema_that_kubernetes_gives_it() {
    let property = |shape: Shape, key: &str| shape.bare_schema().unwrap()["properties"][key].take();
    let free_form = json!({"x-kubernetes-preserve-unknown-fields": true});
    assert_eq!(property(CLUSTER, "shard"), json!({"type": "integer", "format": "int64"}));
    assert_eq!(property(CLUSTER, "refreshRequestedAt"), json!({"type": "string", "format": "date-time"}));
    assert_eq!(property(CLUSTER, "labels"), json!({"type": "object", "additionalProperties": {"type": "string"}}));
    assert_eq!(property(HELM, "valuesObject"), free_form);
    assert_eq!(
        property(Shape::named("v1alpha1.ListGenerator"), "elements"),
        json!({"type": "array", "items": free_form})
    );
    assert_eq!(
        property(Shape::named("v1alpha1.KustomizeReplica"), "count"),
        json!({"anyOf": [{"type": "integer"}, {"type": "string"}], "x-kubernetes-int-or-string": true})
    );
}

#[test]
fn a_bare_schema_describes_nothing_and_no_schema_requires_anything() {
    for shape in [APP_SPEC, PROJECT_SPEC, SET_SPEC] {
        let schema = shape.bare_schema().unwrap();
        assert!(properties(&schema, "").iter().all(|(_, node)| node.get("description").is_none()));
        assert!(!shape.schema().unwrap().to_string().contains(r#""required":"#));
    }
}

#[test]
fn every_message_and_field_is_described_except_inside_a_generators_template() {
    for (shape, _) in shapes() {
        let schema = shape.schema().unwrap();
        assert!(schema["description"].is_string(), "{shape:?}");
        let own = schema["properties"].as_object().unwrap();
        assert!(own.values().all(|node| node["description"].is_string()), "{shape:?}");
    }
    for shape in [APP_SPEC, PROJECT_SPEC, SET_SPEC] {
        for (path, node) in properties(&shape.schema().unwrap(), "") {
            let is_copy = path.starts_with(".generators.") && path.contains(".template.");
            assert_eq!(node["description"].is_string(), !is_copy, "{path}");
        }
    }
}

#[test]
fn the_largest_schema_leaves_room_in_a_one_megabyte_crd() {
    let bytes = SET_SPEC.schema().unwrap().to_string().len();
    assert!(bytes < 450_000, "{bytes}");
}

#[test]
fn paths_pass_through_lists_and_inline_fields() {
    let paths =
        |from: Shape, to| Vec::from_iter(from.paths_to(Shape::named(to)).unwrap().iter().map(|keys| keys.join(".")));
    assert_eq!(paths(APP_SPEC, "v1alpha1.ApplicationSource"), ["source", "sources"]);
    assert_eq!(paths(APP_SPEC, "v1alpha1.ApplicationSpec"), [""]);
    assert_eq!(paths(Shape::named("v1alpha1.KustomizePatch"), "v1alpha1.KustomizeGvk"), ["target"]);
    assert!(paths(CLUSTER, "v1alpha1.ApplicationSpec").is_empty());

    let destinations = paths(SET_SPEC, "v1alpha1.ApplicationDestination");
    assert_eq!(destinations.len(), 24);
    assert!(destinations.contains(&"generators.matrix.generators.git.template.spec.destination".into()));
}
