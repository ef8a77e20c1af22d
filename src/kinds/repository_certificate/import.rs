//! Hosts' certificates and keys as manifests.

use argocd_client::{Object, Server, wire::v1alpha1::RepositoryCertificate};
use bytes::Bytes;
use crossplane_runtime::api::{Result, merge};
use serde_json::json;

use crate::kinds::shared::import::{Found, Importer, pour};

pub const IMPORTER: Importer = Importer::new(
    "certificates",
    |session, _, sink| pour(session.list_certificates(), |entry| entry, sink),
    certificate,
);

/// A bundle is listed once for each certificate in it, and all of those give the same manifest.
fn certificate(item: Bytes, _: &Server) -> Result<Found> {
    let entry = Object::<RepositoryCertificate>::decode(item)?.view;
    let (host, protocol) = (entry.server_name(), entry.cert_type());
    let algorithm = Some(entry.cert_sub_type()).filter(|_| protocol == "ssh");
    let mut for_provider = json!({"serverName": host, "certType": protocol});
    merge(&mut for_provider, algorithm.map_or(json!({}), |algorithm| json!({"certSubType": algorithm})));
    let variant = algorithm.unwrap_or(protocol);
    let found = Found::identified_by(&[host, variant], &format!("{host} {variant}"), host, for_provider);
    // Argo CD takes the marker of such a known_hosts line for the host, so one resource would stand for them all.
    let skip = host.starts_with('@').then_some("marked @cert-authority or @revoked");
    Ok(Found { notes: vec!["cannot read its certData, which stays in Argo CD"], skip, ..found })
}
