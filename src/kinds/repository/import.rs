//! Repositories, whose credentials Argo CD never shows, as manifests.

use argocd_client::{
    Object, Server, repositories,
    wire::{repository::repository_service, v1alpha1 as wire},
};
use bytes::Bytes;
use crossplane_runtime::api::Result;

use super::{FILLED, INHERITED, may_inherit_insecure};
use crate::kinds::shared::import::{Found, Importer, Membership, each, pick, shown};

pub const READ: Importer = Importer {
    membership: Membership::Optional,
    ..Importer::new(
        "repositories",
        |session, _, sink| each(session, repository_service::LIST_REPOSITORIES, sink),
        repository,
    )
};

pub const WRITTEN: Importer = Importer {
    resource: "write-repositories",
    list: |session, _, sink| each(session, repository_service::LIST_WRITE_REPOSITORIES, sink),
    ..READ
};

/// What is the entry's own even where it inherits from a template. Not `username`, which only older servers show, and
/// which is often a token.
const REPOSITORY_FIELDS: &[&str] = &["repo", "project", "name", "type", "enableLfs", "depth", "insecure"];

const HIDDEN_IN_REPOSITORY: &str = "cannot read its password, token or keys, if it has any; they stay in Argo CD";

fn repository(item: Bytes, _: &Server) -> Result<Found> {
    let mut entry = Object::<wire::Repository>::decode(item)?.view;
    if may_inherit_insecure(&entry) {
        entry.insecure = None;
    }
    entry.r#type.take_if(|r#type| r#type == "git");
    let mut fields = REPOSITORY_FIELDS.to_vec();
    if !entry.inherited_creds() {
        fields.extend(FILLED.into_iter().chain(INHERITED).filter(|field| *field != "useAzureWorkloadIdentity"));
    }
    let for_provider = pick(&shown("v1alpha1.Repository", &entry)?, &fields);
    let identity = [entry.project(), &repositories::normalize(entry.repo())];
    let azure = "useAzureWorkloadIdentity is left undeclared, since declaring it replaces the credentials";
    let notes = [Some(HIDDEN_IN_REPOSITORY), entry.use_azure_workload_identity().then_some(azure)];
    Ok(Found {
        project: entry.project().to_owned(),
        notes: notes.into_iter().flatten().filter(|_| !entry.inherited_creds()).collect(),
        ..Found::identified_by(&identity, entry.repo(), entry.repo(), for_provider)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kinds::shared::import::describe;

    #[test]
    fn nothing_is_declared_that_is_a_credential_or_would_replace_one() {
        let entry = json!({"repo": "r", "type": "git", "username": "t", "password": "p", "useAzureWorkloadIdentity": true, "proxy": "x"});
        assert_eq!(describe(&READ, "v1alpha1.Repository", entry).for_provider, json!({"repo": "r", "proxy": "x"}));
    }

    #[test]
    fn what_a_template_lends_is_not_declared_as_the_repositorys_own() {
        let entry = json!({"repo": "r", "name": "n", "inheritedCreds": true, "proxy": "x", "enableOCI": true});
        assert_eq!(describe(&READ, "v1alpha1.Repository", entry).for_provider, json!({"repo": "r", "name": "n"}));

        let insecure = |kind: &str, inherits: bool| {
            let entry = json!({"repo": "r", "type": kind, "inheritedCreds": inherits, "insecure": true});
            describe(&READ, "v1alpha1.Repository", entry).for_provider.get("insecure").is_some()
        };
        assert_eq!([insecure("oci", true), insecure("oci", false), insecure("git", true)], [false, true, true]);
    }
}
