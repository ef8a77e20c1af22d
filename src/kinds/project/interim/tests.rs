//! Examples of interim specs, and random ones held to Argo CD's matching rules as the simulator has them.

use std::collections::BTreeSet;

use argocd_client::mirror;
use proptest::{bool::weighted, collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};
use testbed::{
    noise::for_all,
    simulator::{permits_destination, permits_source},
    wire::v1alpha1::{AppProject, Cluster},
};

use super::between;
use crate::kinds::project::{OBJECT, SPEC};

const PAIRS: u32 = 1500;

const URLS: [&str; 9] = [
    "https://git.test/a/one",
    "https://git.test/a/one/deep",
    "https://git.test/a/other",
    "https://git.test/b/one",
    "https://git.test/top",
    "https://git.test:8443/a/one",
    "git@git.test:a/one.git",
    "https://else.test/a/one",
    "bare",
];
const URL_PATTERNS: [&str; 15] = [
    "*",
    "**",
    "*.git",
    "https://git.test/*",
    "https://git.test/**",
    "https://git.test/a/*",
    "https://git.test/a/o*",
    "https://git.test/*/one",
    "https://git.test/a/one",
    "https://GIT.test/a/One.git",
    "https://git.test/a/one/deep",
    "https://git.test:*/a/one",
    "https://git.test:**",
    "https://git.test:8443/a/one",
    "ssh://git@git.test/a/*",
];
const SERVERS: [&str; 3] = ["https://a.test", "https://a.test/b", "https://c.test"];
const SERVER_PATTERNS: [&str; 7] = ["*", "*", "", "https://a.test", "https://a*", "https://c.test", "*.test"];
const NAMES: [&str; 3] = ["", "east", "west"];
const NAME_PATTERNS: [&str; 8] = ["", "", "", "", "", "*", "east", "w*"];
const NAMESPACES: [&str; 6] = ["", "kube-system", "kube-public", "team-a", "team-b", "else"];
const NAMESPACE_PATTERNS: [&str; 8] = ["*", "*", "", "kube-system", "kube-*", "team-a", "team-*", "*-{a,system}"];

/// The spec as it comes back from Argo CD.
fn stored(spec: &Value) -> Value {
    mirror::to_json(&SPEC.from_json(spec).unwrap())
}

fn interim(old: &Value, new: &Value) -> Value {
    stored(&between(&stored(old), &stored(new)).unwrap().spec)
}

/// Each place, and whether the spec permits it.
fn verdicts(spec: &Value) -> Vec<((&'static str, &'static str, &'static str), bool)> {
    let project = json!({"metadata": {"name": "ours"}, "spec": spec});
    let project: AppProject = OBJECT.from_json(&project).unwrap().transcode_to().unwrap();
    let rules = project.spec.clone().unwrap_or_default();
    let mut verdicts = Vec::from_iter(URLS.map(|url| ((url, "", ""), permits_source(&rules, url))));
    for (server, name) in SERVERS.into_iter().flat_map(|server| NAMES.map(|name| (server, name))) {
        let scope = (name == "east").then(|| "ours".into());
        let cluster =
            Cluster { server: Some(server.into()), name: Some(name.into()), project: scope, ..Cluster::default() };
        verdicts.extend(NAMESPACES.map(|it| ((server, name, it), permits_destination(&project, &cluster, it))));
    }
    verdicts
}

fn specs(negations: f64) -> impl Strategy<Value = Value> {
    let pick = |patterns: &'static [&'static str]| {
        let negate = |(pattern, negated)| {
            format!("{}{pattern}", if negated && !["", "*"].contains(&pattern) { "!" } else { "" })
        };
        (select(patterns), weighted(negations)).prop_map(negate)
    };
    let destination = (pick(&NAME_PATTERNS), pick(&SERVER_PATTERNS), pick(&NAMESPACE_PATTERNS))
        .prop_map(|(name, server, namespace)| json!({"name": name, "server": server, "namespace": namespace}));
    (vec(pick(&URL_PATTERNS), 0..4), vec(destination, 0..4), weighted(negations / 3.0)).prop_map(
        |(sources, destinations, is_scoped)| json!({"sourceRepos": sources, "destinations": destinations, "permitOnlyProjectScopedClusters": is_scoped}),
    )
}

#[test]
fn an_interim_permits_what_both_specs_do_and_nothing_that_neither_does() {
    let pairs = select(&[0.0, 0.3, 0.5, 0.7]).prop_flat_map(|it| (Just(it), specs(it), specs(it)));
    for_all(
        PAIRS,
        (pairs, select(&[Some("sourceRepos"), Some("destinations"), None])),
        |((negations, old, mut new), unchanged)| {
            unchanged.inspect(|&field| new[field] = old[field].clone());
            let Ok(found) = between(&stored(&old), &stored(&new)) else {
                return assert_eq!(unchanged, None, "there is no interim");
            };
            let spec = stored(&found.spec);
            let story = || format!("the interim is {spec}");
            let either = verdicts(&old).into_iter().zip(verdicts(&new));
            for ((place, now), ((_, before), (_, after))) in verdicts(&spec).into_iter().zip(either) {
                assert!(before != after || now == after, "both specs say {after} of {place:?}: {}", story());
                assert!(negations > 0.0 || now == (before || after), "{place:?} is left out: {}", story());
                assert!(now || !after || !found.in_the_way.is_empty(), "{place:?} is withheld in silence: {}", story());
            }
            let (before, after) = (routes(&old), routes(&new));
            assert!(
                routes(&spec).iter().all(|it| before.contains(it) || after.contains(it)),
                "a new route: {}",
                story()
            );
            let again = between(&spec, &stored(&new)).map(|again| stored(&again.spec));
            assert!(again.is_err() || again == Ok(spec.clone()), "a second pass would write again: {}", story());
        },
    );
}

/// Each source that the spec permits with each destination that it permits, by their numbers.
fn routes(spec: &Value) -> BTreeSet<(usize, usize)> {
    let permitted = verdicts(spec).into_iter().enumerate().filter(|(_, (_, permits))| *permits);
    let (sources, destinations): (Vec<_>, Vec<_>) =
        permitted.map(|(number, _)| number).partition(|it| *it < URLS.len());
    sources.iter().flat_map(|&source| destinations.iter().map(move |&destination| (source, destination))).collect()
}

#[test]
fn a_new_source_never_reaches_an_old_destination() {
    let spec = |name| json!({"sourceRepos": [name], "destinations": [{"server": "*", "namespace": name}]});
    assert_eq!(between(&spec("production"), &spec("sandbox")).unwrap_err(), ["sourceRepos"]);
    assert!(between(&spec("*"), &spec("sandbox")).is_ok());
}

#[test]
fn a_veto_is_lifted_only_where_the_other_spec_permits() {
    let spec = |namespaces: &[&str]| json!({"destinations": Vec::from_iter(namespaces.iter().map(|it| json!({"server": "*", "namespace": it})))});
    let cases: [[&[&str]; 3]; 7] = [
        [&["*", "!kube-system"], &["team-a"], &["*", "!kube-system"]],
        [&["team-a"], &["*", "!kube-system"], &["team-a", "!kube-system"]],
        [&["*", "!team-a"], &["team-*"], &["*"]],
        [&["team-*"], &["!team-a"], &["team-*", "*"]],
        [&["!team-a"], &["!team-b"], &["*"]],
        [&["!kube-system"], &["!kube-*"], &["!kube-system", "!kube-*"]],
        [&["!kube-*"], &["!kube-system", "!team-a"], &["!kube-system", "*"]],
    ];
    for [old, new, expected] in cases {
        assert_eq!(verdicts(&interim(&spec(old), &spec(new))), verdicts(&spec(expected)), "from {old:?} to {new:?}");
    }
    let sources = |urls: &[&str]| json!({"sourceRepos": urls});
    let lifted = interim(&sources(&["!https://git.test/a/One.git"]), &sources(&["https://git.test/a/*"]));
    assert_eq!(lifted, sources(&["https://git.test/a/*", "*"]));
}

#[test]
fn what_may_keep_applications_from_their_new_place_is_named() {
    let in_the_way = |old, new| between(&old, &new).unwrap().in_the_way;
    let only = |namespace| json!({"destinations": [{"server": "*", "namespace": namespace}]});
    assert_eq!(
        in_the_way(only("!team-*"), only("team-a")),
        [r#"{"namespace":"!team-*","server":"*"} in destinations"#]
    );
    assert_eq!(in_the_way(only("!kube-system"), only("team-a")), [""; 0]);
    let scoped = json!({"permitOnlyProjectScopedClusters": true});
    assert_eq!(in_the_way(scoped, json!({})), ["permitOnlyProjectScopedClusters"]);
}

#[test]
fn two_destinations_never_share_a_server_and_a_namespace() {
    let named = |name| json!({"destinations": [{"name": name, "server": "s", "namespace": "a"}]});
    let both = json!([{"name": "east", "server": "s", "namespace": "a"}, {"name": "west", "namespace": "a"}]);
    assert_eq!(interim(&named("east"), &named("west"))["destinations"], both);
    assert_eq!(interim(&named("east"), &named("")), named("east"));
}

fn kinds(kinds: &[&str]) -> Value {
    kinds.iter().map(|kind| json!({"group": "*", "kind": kind})).collect()
}

fn role(name: &str, groups: &[&str], rules: &[&str]) -> Value {
    let policies = rules.iter().map(|rule| format!("p, proj:ours:{name}, applications, {rule}"));
    json!({"name": name, "groups": groups, "policies": Vec::from_iter(policies)})
}

fn window(kind: &str, duration: &str) -> Value {
    json!({"kind": kind, "schedule": "0 0 * * *", "duration": duration, "applications": ["*"], "timeZone": "UTC"})
}

fn account(namespace: &str, name: &str) -> Value {
    json!({"server": "*", "namespace": namespace, "defaultServiceAccount": name})
}

#[test]
fn every_other_limit_is_as_strict_as_in_both_specs() {
    let (a, b) = (json!({"keyID": "A"}), json!({"keyID": "B"}));
    let (short, long, open) = (window("deny", "1h"), window("deny", "2h"), window("allow", "3h"));
    let (here, there) = (account("a", "one"), account("b", "other"));
    for (field, old, new, expected) in [
        ("description", json!("old"), json!("new"), json!("new")),
        ("clusterResourceWhitelist", json!([]), kinds(&["*"]), json!([])),
        ("clusterResourceWhitelist", kinds(&["*"]), json!([{"kind": "Namespace"}]), json!([{"kind": "Namespace"}])),
        ("clusterResourceBlacklist", kinds(&["A"]), kinds(&["B"]), kinds(&["A", "B"])),
        ("namespaceResourceBlacklist", kinds(&["A"]), json!([]), kinds(&["A"])),
        ("namespaceResourceWhitelist", kinds(&["A"]), json!([]), kinds(&["A"])),
        ("namespaceResourceWhitelist", kinds(&["A", "B"]), kinds(&["B", "C"]), kinds(&["B"])),
        ("signatureKeys", json!([a]), json!([]), json!([a])),
        ("signatureKeys", json!([a]), json!([b, a]), json!([a])),
        ("sourceNamespaces", json!(["team-*", "old"]), json!(["team-a", "new"]), json!(["team-a"])),
        ("syncWindows", json!([open, short]), json!([long, open]), json!([open, short, long])),
        ("destinationServiceAccounts", json!([here]), json!([there]), json!([here, there])),
        (
            "roles",
            json!([role("ci", &["a", "b"], &["*, ours/web, allow"]), role("old", &["a"], &[])]),
            json!([role("new", &["a"], &[]), role("ci", &["b", "c"], &["sync, ours/*, allow"])]),
            json!([role("ci", &["b"], &["sync, ours/web, allow"])]),
        ),
        (
            "roles",
            json!([role("ci", &["a"], &["delete, ours/*, deny", "*, ours/*, allow"])]),
            json!([role("ci", &["a"], &["*, ours/*, allow"])]),
            json!([role("ci", &["a"], &["*, ours/*, allow", "delete, ours/*, deny"])]),
        ),
    ] {
        let [old, new, expected] = [old, new, expected].map(|value| stored(&json!({field: value})));
        assert_eq!(interim(&old, &new), expected, "from {old} to {new}");
        assert_eq!(interim(&expected, &new), expected, "a second pass from {old} to {new}");
    }
}

#[test]
fn a_limit_with_no_value_that_is_safe_under_both_specs_is_named() {
    for (field, old, new) in [
        ("namespaceResourceWhitelist", kinds(&["A"]), kinds(&["B"])),
        ("clusterResourceWhitelist", kinds(&["Cluster*"]), kinds(&["*Role"])),
        ("signatureKeys", json!([{"keyID": "A"}]), json!([{"keyID": "B"}])),
        ("sourceNamespaces", json!(["/team-.*/"]), json!(["team-a"])),
        ("syncWindows", json!([window("allow", "1h")]), json!([window("allow", "2h")])),
        ("destinationServiceAccounts", json!([account("a", "weak")]), json!([account("*", "strong")])),
        ("roles", json!([role("ci", &["a"], &["delete, ours/*, deny"])]), json!([])),
        ("sourceIntegrity", json!({}), Value::Null),
    ] {
        let [old, new] = [old, new].map(|value| stored(&json!({field: value})));
        assert_eq!(between(&old, &new).unwrap_err(), [field], "from {old} to {new}");
    }
}
