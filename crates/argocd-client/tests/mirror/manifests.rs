use argocd_client::{
    mirror::{Shape, diff, to_json},
    wire::{kubernetes, v1alpha1},
};
use serde_json::{Value, json};

use crate::{APP_SPEC, APPLICATION, CLUSTER, HELM, PROJECT_SPEC, SET_SPEC, received, sent};

fn read_back(shape: Shape, manifest: Value) -> Value {
    to_json(&sent(shape, &manifest))
}

fn assert_kept(shape: Shape, manifest: Value) {
    assert_eq!(read_back(shape, manifest.clone()), manifest);
}

fn refusal(shape: Shape, manifest: Value) -> String {
    shape.from_json(&manifest).unwrap_err().to_string()
}

#[test]
fn zero_values_and_empty_messages_are_left_out() {
    let manifest = json!({"project": "", "destination": {"server": ""}, "info": [], "source": {"path": ""}});
    assert_eq!(read_back(APP_SPEC, manifest), json!({"source": {}}));
}

#[test]
fn a_zero_whose_presence_matters_is_kept() {
    assert_kept(APP_SPEC, json!({"syncPolicy": {"automated": {}}, "revisionHistoryLimit": 0}));
    assert_kept(APP_SPEC, json!({"syncPolicy": {"automated": {"enabled": false}}}));
    assert_kept(CLUSTER, json!({"shard": 0}));
    assert_kept(PROJECT_SPEC, json!({"orphanedResources": {}}));
}

#[test]
fn empty_list_items_and_map_entries_are_kept() {
    assert_kept(PROJECT_SPEC, json!({"sourceRepos": [""], "destinations": [{}]}));
    assert_kept(CLUSTER, json!({"labels": {"team": ""}}));
}

#[test]
fn null_is_absent_and_foreign_keys_are_ignored() {
    let manifest = json!({"serverRef": {"name": "a"}, "shard": null, "namespaces": [null, "a"], "labels": {"a": null}});
    assert_eq!(read_back(CLUSTER, manifest), json!({"namespaces": ["a"]}));
    assert_eq!(read_back(CLUSTER, Value::Null), json!({}));
}

#[test]
fn null_inside_free_form_content_is_data() {
    assert_kept(HELM, json!({"valuesObject": {"limits": null, "list": [null]}}));
    assert_kept(SET_SPEC, json!({"generators": [{"plugin": {"input": {"parameters": {"a": null}}}}]}));
}

#[test]
fn inline_fields_are_flat_in_a_manifest_and_nested_on_the_wire() {
    let message = sent(Shape::named("v1alpha1.KustomizeSelector"), &json!({"kind": "Job", "name": "a"}));
    let id = message.transcode_to::<v1alpha1::KustomizeSelector>().unwrap().res_id.unwrap();
    assert_eq!((id.name(), id.gvk.as_ref().unwrap().kind()), ("a", "Job"));
}

#[test]
fn a_plugin_parameter_tells_empty_from_absent() {
    let parameters = json!([{"string": ""}, {"map": {}}, {"array": []}, {"name": "a"}]);
    assert_kept(Shape::named("v1alpha1.ApplicationSourcePlugin"), json!({"parameters": parameters}));
}

#[test]
fn keys_are_spelt_as_in_argo_cd_manifests() {
    assert_kept(Shape::named("v1alpha1.Repository"), json!({"githubAppID": 1, "enableOCI": true, "enableLfs": true}));
    assert_kept(Shape::named("v1alpha1.ApplicationSetApplicationStatus"), json!({"targetRevisions": ["a"]}));
}

#[test]
fn times_are_in_utc_and_the_zero_time_is_left_out() {
    let at = |time| json!({"refreshRequestedAt": time});
    assert_eq!(read_back(CLUSTER, at("2026-01-02T03:04:05.6+01:00")), at("2026-01-02T02:04:05Z"));
    assert_kept(CLUSTER, at("1970-01-01T00:00:00Z"));
    for seconds in [None, Some(-62_135_596_800), Some(i64::MAX)] {
        let refresh_requested_at = Some(kubernetes::Time { seconds, nanos: None });
        let cluster = v1alpha1::Cluster { refresh_requested_at, ..Default::default() };
        assert_eq!(to_json(&received(CLUSTER, &cluster)), json!({}));
    }
}

#[test]
fn an_int_or_string_keeps_its_type() {
    let steps = json!({"steps": [{"maxUpdate": 0}, {"maxUpdate": 2}, {"maxUpdate": "2"}, {"maxUpdate": "10%"}]});
    assert_kept(Shape::named("v1alpha1.ApplicationSetRolloutStrategy"), steps);
}

#[test]
fn a_whole_float_is_an_integer() {
    assert_eq!(read_back(CLUSTER, json!({"shard": 3.0})), json!({"shard": 3}));
}

#[test]
fn bytes_are_base64_with_or_without_line_breaks() {
    let message = sent(Shape::named("v1alpha1.TLSClientConfig"), &json!({"caData": "UEVN\r\nUEVN\n"}));
    assert_eq!(message.transcode_to::<v1alpha1::TlsClientConfig>().unwrap().ca_data(), b"PEMPEM");
    assert_eq!(to_json(&message), json!({"caData": "UEVNUEVN"}));
}

#[test]
fn live_content_that_is_not_json_reads_as_a_string() {
    let values_object = Some(kubernetes::RawExtension { raw: Some(b"{\xff".to_vec()) });
    let live = received(HELM, &v1alpha1::ApplicationSourceHelm { values_object, ..Default::default() });
    assert_eq!(to_json(&live), json!({"valuesObject": "{\u{fffd}"}));
    assert!(diff(&sent(HELM, &to_json(&live)), &live).is_empty());
    assert_eq!(diff(&sent(HELM, &json!({"valuesObject": {}})), &live), ["valuesObject"]);
}

#[test]
fn free_form_content_may_nest_64_levels() {
    let nested = |levels| json!({"valuesObject": (0..levels).fold(json!(1), |inner, _| json!({"a": inner}))});
    assert_kept(HELM, nested(64));
    assert_eq!(refusal(HELM, nested(65)), "valuesObject is nested more than 64 levels deep");
}

#[test]
fn a_refusal_names_the_path_and_the_type_but_not_the_value() {
    for (shape, manifest, message) in [
        (APP_SPEC, json!({"sources": [{}, {"path": 7}]}), "sources[1].path must be a string"),
        (APP_SPEC, json!({"sources": "secret"}), "sources must be a list"),
        (APP_SPEC, json!("secret"), "the manifest must be an object"),
        (APPLICATION, json!({"metadata": {"labels": {"team": true}}}), "metadata.labels.team must be a string"),
        (CLUSTER, json!({"shard": 1.5}), "shard must be a 64-bit integer"),
        (CLUSTER, json!({"shard": u64::MAX}), "shard must be a 64-bit integer"),
        (CLUSTER, json!({"refreshRequestedAt": "noon"}), "refreshRequestedAt must be an RFC 3339 time"),
        (
            CLUSTER,
            json!({"config": {"tlsClientConfig": {"keyData": "-secret-"}}}),
            "config.tlsClientConfig.keyData must be a base64 string",
        ),
    ] {
        assert_eq!(refusal(shape, manifest), message);
    }
}

#[test]
fn an_unknown_shape_and_a_truncated_message_are_errors() {
    assert_eq!(refusal(Shape::named("v1alpha1.Nothing"), json!({})), "no message is named v1alpha1.Nothing");
    let error = CLUSTER.decode(b"\x0a\x05a").unwrap_err().to_string();
    assert!(error.starts_with("cannot decode v1alpha1.Cluster"), "{error}");
}
