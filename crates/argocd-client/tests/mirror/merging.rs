use argocd_client::mirror::{Shape, diff, merge, to_json};
use serde_json::{Value, json};

use crate::{
    APP_SPEC, HELM, PROJECT_SPEC, SET_SPEC,
    properties::{mark, marks},
    received, sent,
};

/// Gives every live object an unknown field, merges, and says whose unknown field each of `paths` then holds.
fn origins<const N: usize>(shape: Shape, live: Value, wanted: Value, paths: [&str; N]) -> [String; N] {
    let (mut live, wanted) = (sent(shape, &live), sent(shape, &wanted));
    mark(&mut live, &mut 0);
    let before = marks(&mut live);
    merge(&wanted, &mut live);
    assert_eq!(diff(&wanted, &live), [""; 0]);
    let after = marks(&mut received(shape, &live));
    paths.map(|path| {
        before.iter().find(|(_, mark)| after.get(path) == Some(mark)).map_or("new", |(from, _)| from).into()
    })
}

#[test]
fn unknown_fields_follow_items_that_move_and_are_edited_at_once() {
    let live = json!({"parameters": [{"name": "a", "value": "1"}, {"name": "b", "value": "1"}]});
    let wanted = json!({"parameters": [{"name": "c", "value": "1"}, {"name": "b", "value": "2"}, {"name": "a"}]});
    assert_eq!(
        origins(HELM, live, wanted, ["parameters[0]", "parameters[1]", "parameters[2]"]),
        ["new", "parameters[1]", "parameters[0]"]
    );
}

#[test]
fn an_unchanged_item_has_first_claim_among_namesakes() {
    let source = |path| json!({"repoURL": "r", "path": path});
    let (live, wanted) = (json!({"sources": [source("a")]}), json!({"sources": [source("b"), source("a")]}));
    assert_eq!(origins(APP_SPEC, live, wanted, ["sources[0]", "sources[1]"]), ["new", "sources[0]"]);
}

#[test]
fn a_generator_continues_only_one_of_its_type_and_repository() {
    let git = |url, revision| json!({"generators": [{"git": {"repoURL": url, "revision": revision}}]});
    let origin = |wanted| origins(SET_SPEC, git("r", "a"), wanted, ["generators[0]"]);
    assert_eq!(origin(git("r", "b")), ["generators[0]"]);
    assert_eq!(origin(git("s", "a")), ["new"]);
    assert_eq!(origin(json!({"generators": [{"list": {}}]})), ["new"]);
}

#[test]
fn an_item_without_a_name_continues_one_that_it_mostly_resembles() {
    let window =
        |schedule, duration| json!({"syncWindows": [{"kind": "deny", "schedule": schedule, "duration": duration}]});
    let origin = |wanted| origins(PROJECT_SPEC, window("0 1 * * *", "1h"), wanted, ["syncWindows[0]"]);
    assert_eq!(origin(window("0 1 * * *", "2h")), ["syncWindows[0]"]);
    assert_eq!(origin(window("0 9 * * *", "2h")), ["new"]);
}

#[test]
fn an_emptied_message_keeps_its_unknown_fields_but_a_removed_tool_takes_them_along() {
    let live = json!({"destination": {"name": "a"}, "source": {"helm": {"releaseName": "a"}}});
    assert_eq!(
        origins(APP_SPEC, live, json!({"source": {}}), ["destination", "source", "source.helm"]),
        ["destination", "source", "new"]
    );
}

#[test]
fn what_does_not_differ_is_left_as_the_server_wrote_it() {
    let spec =
        |path| json!({"project": "default", "source": {"path": path}, "syncPolicy": {"automated": {"prune": false}}});
    let mut live = sent(APP_SPEC, &spec("a"));
    merge(&sent(APP_SPEC, &json!({"source": {"path": "b"}, "syncPolicy": {"automated": {}}})), &mut live);
    assert_eq!(to_json(&live), spec("b"));
}
