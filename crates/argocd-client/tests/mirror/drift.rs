use argocd_client::{
    mirror::{Shape, diff},
    wire::{kubernetes, v1alpha1},
};
use serde_json::{Value, json};

use crate::{APP_SPEC, APPLICATION, CLUSTER, HELM, PROJECT_SPEC, SET_SPEC, received, sent};

#[track_caller]
fn assert_drift(shape: Shape, a: Value, b: Value, paths: &[&str]) {
    let (a, b) = (sent(shape, &a), sent(shape, &b));
    assert_eq!(diff(&a, &b), paths);
    assert_eq!(diff(&b, &a), paths);
}

fn automated(settings: Value) -> Value {
    json!({"syncPolicy": {"automated": settings}})
}

#[test]
fn the_zero_values_that_a_server_always_sends_are_no_drift() {
    let zeros = json!({"server": "", "clusterResources": false, "config": {"tlsClientConfig": {"caData": ""}}});
    assert_drift(CLUSTER, json!({}), zeros, &[]);
}

#[test]
fn a_zero_whose_presence_matters_is_drift() {
    assert_drift(APP_SPEC, json!({}), automated(json!({})), &["syncPolicy.automated"]);
    assert_drift(APP_SPEC, json!({}), json!({"revisionHistoryLimit": 0}), &["revisionHistoryLimit"]);
    assert_drift(APP_SPEC, json!({"source": {}}), json!({"source": {"plugin": {}}}), &["source.plugin"]);
    assert_drift(CLUSTER, json!({}), json!({"shard": 0}), &["shard"]);
    assert_drift(PROJECT_SPEC, json!({}), json!({"orphanedResources": {}}), &["orphanedResources"]);
    assert_drift(Shape::named("v1alpha1.ApplicationSourcePluginParameter"), json!({}), json!({"map": {}}), &["map"]);
}

#[test]
fn an_unset_automation_flag_is_false_but_an_unset_enabled_is_not() {
    let off = json!({"prune": false, "selfHeal": false, "allowEmpty": false, "enabled": false});
    assert_drift(APP_SPEC, automated(json!({})), automated(off), &["syncPolicy.automated.enabled"]);
}

#[test]
fn what_argo_cd_removes_from_an_application_is_no_drift() {
    let source = json!({"helm": {}, "directory": {"recurse": false}, "kustomize": {"forceCommonLabels": true}});
    let wanted = json!({"spec": {"source": source, "syncPolicy": {}}});
    assert_drift(APPLICATION, wanted, json!({"spec": {"source": {}, "project": "default"}}), &[]);
    assert_drift(Shape::named("v1alpha1.ComparedTo"), json!({"source": source}), json!({}), &[]);
}

#[test]
fn a_kustomize_flag_counts_beside_a_setting() {
    let source = |force| json!({"source": {"kustomize": {"namePrefix": "a", "forceCommonLabels": force}}});
    assert_drift(APP_SPEC, source(true), source(false), &["source.kustomize.forceCommonLabels"]);
}

#[test]
fn a_blank_tool_counts_where_argo_cd_keeps_it() {
    let blank = json!({"directory": {}});
    assert_drift(APP_SPEC, json!({"sources": [blank]}), json!({"sources": [{}]}), &["sources[0].directory"]);
    let template = |source| json!({"template": {"spec": {"source": source}}});
    assert_drift(SET_SPEC, template(blank), template(json!({})), &["template.spec.source.directory"]);
}

#[test]
fn a_template_has_no_default_project() {
    let template = json!({"template": {"spec": {"project": "default"}}});
    assert_drift(SET_SPEC, json!({}), template, &["template.spec.project"]);
}

#[test]
fn what_argo_cd_rewrites_in_a_project_is_no_drift() {
    let wanted = json!({"roles": [{"policies": ["p,proj:a:b,  applications ,get"]}], "syncWindows": [{}]});
    let live =
        json!({"roles": [{"policies": ["p, proj:a:b, applications, get"]}], "syncWindows": [{"timeZone": "UTC"}]});
    assert_drift(PROJECT_SPEC, wanted, live, &[]);
}

#[test]
fn free_form_content_is_compared_parsed() {
    let values_object = Some(kubernetes::RawExtension { raw: Some(br#"{ "b": [1.0], "a": "\u003c" }"#.to_vec()) });
    let live = received(HELM, &v1alpha1::ApplicationSourceHelm { values_object, ..Default::default() });
    assert!(diff(&sent(HELM, &json!({"valuesObject": {"a": "<", "b": [1]}})), &live).is_empty());

    let values = |values| json!({"valuesObject": values});
    for (a, b) in [(json!({"a": null}), json!({})), (json!({}), json!(null)), (json!(i64::MAX), json!(i64::MAX - 1))] {
        assert_drift(HELM, values(a), values(b), &["valuesObject"]);
    }
}

#[test]
fn paths_name_map_keys_and_the_items_of_lists_of_one_length() {
    let app = |labels, path, parameters| {
        let spec = json!({"source": {"helm": {"parameters": parameters}}, "sources": [{}, {"path": path}]});
        json!({"metadata": {"labels": labels}, "spec": spec})
    };
    assert_drift(
        APPLICATION,
        app(json!({"team": "", "same": "a"}), "a", json!([])),
        app(json!({"same": "a"}), "b", json!([{"name": "tag"}])),
        &["metadata.labels.team", "spec.source.helm.parameters", "spec.sources[1].path"],
    );
}
