//! Credential templates as manifests.

use argocd_client::{
    Object, Server,
    repositories::{Access, normalize},
    templates::WRITE_TEMPLATES_SINCE,
    wire::v1alpha1::RepoCreds,
};
use bytes::Bytes;
use crossplane_runtime::api::{Result, merge};
use serde_json::json;

use crate::kinds::shared::import::{Found, Importer, pour};

pub const READ: Importer = Importer::new(
    "repositories",
    |session, _, sink| pour(session.templates(Access::Read).list(), |template| template.view, sink),
    template,
);

pub const WRITTEN: Importer = Importer {
    resource: "write-repositories",
    since: WRITE_TEMPLATES_SINCE,
    caveat: Some(
        "Argo CD lists only those with a password and a RepositoryCredentials of the same URL; add any others",
    ),
    list: |session, _, sink| pour(session.templates(Access::Write).list(), |template| template.view, sink),
    // What Argo CD lists may be the URL of a read template, with a broader write template behind it. Managing that
    // would create an entry.
    describe: |item, server| {
        let mut found = template(item, server)?;
        found
            .notes
            .push("it only observes, since the real template's URL may be shorter; check that before managing it");
        Ok(Found { only_observes: true, ..found })
    },
    ..READ
};

fn template(item: Bytes, _: &Server) -> Result<Found> {
    let template = Object::<RepoCreds>::decode(item)?.view;
    let (url, mut for_provider) = (template.url(), json!({"url": template.url()}));
    let mut notes = vec!["cannot read its password, token, keys or settings; they stay in Argo CD"];
    if !template.username().is_empty() {
        merge(&mut for_provider, json!({"username": template.username()}));
        notes.push("its username is printed; if that is a token, keep this manifest secret");
    }
    Ok(Found { notes, ..Found::identified_by(&[&normalize(url)], url, url, for_provider) })
}
