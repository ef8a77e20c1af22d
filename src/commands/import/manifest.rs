//! An Argo CD object as a manifest.

use crossplane_runtime::api::{ApiType, Failure, Result, annotations::EXTERNAL_NAME, merge};
use serde_json::{Value, json};

use super::options::Options;
use crate::kinds::shared::import::Found;

/// The kind's own notes, and those that any manifest may need.
pub fn notes(found: &Found) -> Vec<&'static str> {
    let password = "a URL in it may hold a password or a token; keep this manifest secret";
    let null = "it holds a null, which only `kubectl apply --server-side` keeps";
    let holds = |test| holds(&found.for_provider, test);
    let general = [holds(has_url_with_credential).then_some(password), holds(Value::is_null).then_some(null)];
    found.notes.iter().copied().chain(general.into_iter().flatten()).collect()
}

fn holds(value: &Value, test: fn(&Value) -> bool) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(|field| holds(field, test)),
        Value::Array(items) => items.iter().any(|item| holds(item, test)),
        leaf => test(leaf),
    }
}

/// Over HTTP, a token can stand in the place of the user, or in the query.
fn has_url_with_credential(value: &Value) -> bool {
    let parts: Vec<_> = value.as_str().unwrap_or_default().split("://").collect();
    parts.iter().zip(parts.iter().skip(1)).any(|(before, after)| {
        let is_http = before.to_ascii_lowercase().trim_end_matches('s').ends_with("http");
        let url = after.split_whitespace().next().unwrap_or_default();
        let authority = url.split('/').next().unwrap_or_default();
        let mut names = url.split(['?', '&']).skip(1).filter_map(|parameter| Some(parameter.split_once('=')?.0));
        authority.rsplit_once('@').is_some_and(|(user, _)| is_http || user.contains(':'))
            || names.any(names_a_credential)
    })
}

fn names_a_credential(parameter: &str) -> bool {
    let parameter = parameter.to_ascii_lowercase();
    ["token", "password", "secret", "key", "sig"].iter().any(|word| parameter.contains(word))
}

pub fn render(api: &ApiType, found: &Found, options: &Options) -> Result<String> {
    let mut metadata = json!({"name": found.name, "annotations": {EXTERNAL_NAME: found.external_name}});
    merge(&mut metadata, options.namespace.as_ref().map_or(json!({}), |namespace| json!({"namespace": namespace})));
    let config = match (&options.provider_config, &options.cluster_provider_config) {
        (Some(name), _) if api.namespaced => Some(json!({"kind": "ProviderConfig", "name": name})),
        (Some(name), _) => Some(json!({"name": name})),
        (None, name) => name.as_ref().map(|name| json!({"kind": "ClusterProviderConfig", "name": name})),
    };
    let spec = [
        ("forProvider", Some(found.for_provider.clone())),
        ("managementPolicies", (!options.manage || found.only_observes).then(|| json!(["Observe"]))),
        ("providerConfigRef", config),
    ];
    let spec: Value = spec.into_iter().filter_map(|(field, value)| Some((field, value?))).collect();
    let manifest = json!({"apiVersion": api.api_version(), "kind": api.kind, "metadata": metadata, "spec": spec});
    // A folded line is hard to search for.
    let style = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    serde_saphyr::to_string_with_options(&manifest, style).map_err(Failure::new)
}

#[cfg(test)]
mod tests {
    use testbed::noise::{for_all, texts};

    use super::*;

    #[test]
    fn a_credential_in_a_url_and_a_null_are_pointed_out() {
        let count = |value| notes(&Found { for_provider: json!({"a": [{"b": value}]}), ..Found::default() }).len();
        assert_eq!([json!("https://robot:hunter2@host/r"), Value::Null].map(count), [1, 1]);
        assert_eq!([json!("HTTPS://token@host/r"), json!("a: https://host\nb: redis://:p@host")].map(count), [1, 1]);
        assert_eq!(
            [json!("https://host/r?ref=v1&private_Token=t"), json!("https://host/key?ref=v1")].map(count),
            [1, 0]
        );
        assert_eq!([json!("ssh://git@host:22/r"), json!("https://host:8443/r@v1")].map(count), [0, 0]);
    }

    #[test]
    fn no_text_around_a_url_hides_its_password() {
        for_all(20_000, texts(&["https", "://", "/", "@", ":", "?", "=", "&", " ", "\n", "é"], 6), |text| {
            assert!(has_url_with_credential(&json!(format!("{text} ssh://u:p@host/{text}"))), "{text:?}");
        });
    }
}
