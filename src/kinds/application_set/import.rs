//! ApplicationSets as manifests.

use argocd_client::{Server, wire::applicationset::applicationset_service};
use bytes::Bytes;
use crossplane_runtime::api::Result;

use crate::kinds::shared::import::{
    Found, Importer, Membership, each,
    object::{Form, text},
};

pub const IMPORTER: Importer = Importer {
    membership: Membership::Always,
    has_labels: true,
    ..Importer::new("applicationsets", |session, _, sink| each(session, applicationset_service::LIST, sink), set)
};

fn set(item: Bytes, server: &Server) -> Result<Found> {
    let mut found = Form { spec: "v1alpha1.ApplicationSetSpec", labels: "labels", namespace: "appsetNamespace" }
        .read(item, server)?;
    let project = text(&found.for_provider, "/template/spec/project").to_owned();
    if project.contains("{{") {
        found.only_observes = true;
        found.notes.push("it only observes, since Argo CD's API refuses to write a set whose project is templated");
    }
    Ok(Found { project, ..found })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kinds::shared::import::describe;

    #[test]
    fn a_set_whose_project_is_templated_only_observes() {
        let only_observes = |project: &str| {
            let set = json!({"metadata": {"name": "set"}, "spec": {"template": {"spec": {"project": project}}}});
            describe(&IMPORTER, "v1alpha1.ApplicationSet", set).only_observes
        };
        assert_eq!(["{{.team}}", "shop"].map(only_observes), [true, false]);
    }
}
