//! Projects as manifests.

use std::collections::HashSet;

use argocd_client::{Server, wire::project::project_service};
use bytes::Bytes;
use crossplane_runtime::api::Result;
use serde_json::Value;

use crate::kinds::shared::import::{Found, Importer, Membership, each, object::Form};

pub const IMPORTER: Importer = Importer {
    membership: Membership::IsOne,
    has_labels: true,
    ..Importer::new("projects", |session, _, sink| each(session, project_service::LIST, sink), project)
};

fn project(item: Bytes, server: &Server) -> Result<Found> {
    let mut found =
        Form { spec: "v1alpha1.AppProjectSpec", labels: "projectLabels", namespace: "" }.read(item, server)?;
    let roles = found.for_provider.get_mut("roles").and_then(Value::as_array_mut).into_iter().flatten();
    if roles.filter_map(|role| role.as_object_mut()?.remove("jwtTokens")).count() > 0 {
        found.notes.push("cannot read the tokens of its roles; they stay valid, and get no Token resources");
    }
    if is_refused_by_api(&found.for_provider) {
        found.only_observes = true;
        found.notes.push("it only observes, since Argo CD's API refuses a repeated source or a window for nothing");
    }
    Ok(Found { project: found.external_name.clone(), ..found })
}

/// Argo CD works with such a project if it was made with kubectl.
fn is_refused_by_api(project: &Value) -> bool {
    let items = |list| project.get(list).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let (sources, targets) = (items("sourceRepos"), ["applications", "namespaces", "clusters"]);
    sources.iter().collect::<HashSet<_>>().len() < sources.len()
        || items("syncWindows").iter().any(|window| targets.iter().all(|list| window.get(list).is_none()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_project_that_only_kubectl_could_make_is_known() {
        let window = |lists| json!({"syncWindows": [lists]});
        let refused = [json!({"sourceRepos": ["a", "b", "a"]}), window(json!({"kind": "deny"}))];
        let taken = [json!({"sourceRepos": ["a", "b"]}), window(json!({"clusters": ["*"]}))];
        assert!(refused.iter().all(is_refused_by_api) && !taken.iter().any(is_refused_by_api));
    }
}
