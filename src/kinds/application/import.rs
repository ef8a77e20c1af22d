//! Applications as manifests.

use argocd_client::{
    Server, Session,
    applications::project_or_default,
    wire::application::{ApplicationQuery, application_service},
};
use bytes::Bytes;
use crossplane_runtime::api::Result;

use crate::kinds::shared::import::{
    Found, Importer, Listing, Membership, Sink,
    object::{Form, text},
};

pub const IMPORTER: Importer =
    Importer { membership: Membership::Always, has_labels: true, ..Importer::new("applications", list, application) };

fn list<'a>(session: &'a Session, projects: &'a [String], sink: Sink<'a>) -> Listing<'a> {
    let query = ApplicationQuery { projects: projects.to_vec(), ..Default::default() };
    Box::pin(async move { session.client.list_each(application_service::LIST, &query, sink).await })
}

fn application(item: Bytes, server: &Server) -> Result<Found> {
    let found =
        Form { spec: "v1alpha1.ApplicationSpec", labels: "labels", namespace: "appNamespace" }.read(item, server)?;
    Ok(Found { project: project_or_default(text(&found.for_provider, "/project")).to_owned(), ..found })
}
