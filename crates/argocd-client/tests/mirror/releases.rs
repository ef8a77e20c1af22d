use argocd_client::mirror::{Shape, newer_than};
use serde_json::{Value, json};

use crate::{APP_SPEC, APPLICATION, PROJECT_SPEC, SET_SPEC, sent};

fn newer(shape: Shape, manifest: &Value, release: (u32, u32)) -> Vec<String> {
    let found = newer_than(&sent(shape, manifest), release);
    found.iter().map(|field| format!("{} {:?}", field.path, field.since)).collect()
}

#[test]
fn switching_automation_off_needs_release_3_1() {
    let spec = json!({"syncPolicy": {"automated": {"enabled": false}}});
    assert_eq!(newer(APP_SPEC, &spec, (2, 14)), ["syncPolicy.automated.enabled (3, 1)"]);
    assert_eq!(newer(APP_SPEC, &spec, (3, 0)), ["syncPolicy.automated.enabled (3, 1)"]);
    assert!(newer(APP_SPEC, &spec, (3, 1)).is_empty());
}

#[test]
fn a_zero_value_loses_nothing_by_being_dropped() {
    let spec = json!({"source": {"tagPrefix": "", "helm": {"skipTests": false, "apiVersions": []}}});
    assert!(newer(APP_SPEC, &spec, (2, 8)).is_empty());
}

#[test]
fn only_the_outermost_new_field_is_named() {
    let spec = json!({"sourceHydrator": {"drySource": {"path": "a", "helm": {}}}});
    assert_eq!(newer(APP_SPEC, &spec, (2, 9)), ["sourceHydrator (2, 14)"]);
    assert_eq!(newer(APP_SPEC, &spec, (2, 14)), ["sourceHydrator.drySource.helm (3, 3)"]);
}

#[test]
fn a_field_is_as_old_as_its_place_on_the_wire_whatever_its_message_is_called() {
    let spec = json!({"clusterResourceWhitelist": [{"group": "a", "kind": "B"}, {"name": "c"}]});
    assert_eq!(newer(PROJECT_SPEC, &spec, (2, 14)), ["clusterResourceWhitelist[1].name (3, 3)"]);
    assert!(newer(APPLICATION, &json!({"status": {"health": {"status": "Healthy"}}}), (2, 14)).is_empty());
}

#[test]
fn a_second_level_generator_is_searched_too() {
    let inner = json!({"merge": {"generators": [{"clusters": {"flatList": true}}]}});
    assert_eq!(
        newer(SET_SPEC, &json!({"generators": [{"matrix": {"generators": [inner]}}]}), (2, 13)),
        ["generators[0].matrix.generators[0].merge.generators[0].clusters.flatList (2, 14)"]
    );
}
