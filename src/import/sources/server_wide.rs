//! The kinds that belong to no project: credential templates, and the keys and certificates that Argo CD trusts.

use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use bytes::Bytes;
use futures::FutureExt;
use prost::Message;
use serde_json::json;
use tonic::Code;

use super::{Listing, Membership, Sink, Source};
use crate::{
    argocd::{
        self, Object, Server, Session,
        repositories::{Access, normalize},
        templates::WRITE_TEMPLATES_SINCE,
        wire::v1alpha1::{GnuPgPublicKey, RepoCreds, RepositoryCertificate},
    },
    crossplane::{Result, kubernetes::merge},
    import::manifest::Found,
};

pub const TEMPLATES: Source = Source {
    kind: "RepositoryCredentials",
    resource: "repositories",
    membership: Membership::Never,
    has_labels: false,
    since: (0, 0),
    caveat: None,
    list: |session, _, sink| pour(session.templates(Access::Read).list(), |template| template.view, sink),
    describe: template,
};

pub const WRITE_TEMPLATES: Source = Source {
    kind: "WriteRepositoryCredentials",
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
    ..TEMPLATES
};

pub const CERTIFICATES: Source = Source {
    kind: "RepositoryCertificate",
    resource: "certificates",
    list: |session, _, sink| pour(session.list_certificates(), |entry| entry, sink),
    describe: certificate,
    ..TEMPLATES
};

pub const GPG_KEYS: Source = Source {
    kind: "GPGKey",
    resource: "gpgkeys",
    list: |session, _, sink| pour(gpg_keys(session), |key| key, sink),
    describe: |item, _| {
        let key = Object::<GnuPgPublicKey>::decode(item)?.view;
        Ok(Found::identified_by(&[key.key_id()], key.key_id(), key.key_id(), json!({"keyData": key.key_data()})))
    },
    ..TEMPLATES
};

/// Argo CD fails a call about GPG keys that overlaps another, such as one by a running provider.
async fn gpg_keys(session: &Session) -> Result<Vec<GnuPgPublicKey>, argocd::Error> {
    let pauses = ConstantBuilder::new().with_delay(Duration::from_millis(200)).with_jitter().with_max_times(15);
    (|| session.list_gpg_keys()).retry(pauses).when(|error| error.code() == Some(Code::Unknown)).await
}

/// Gives the sink a list that is short enough to be read whole.
fn pour<'a, T: 'a, M: Message + 'a>(
    list: impl Future<Output = Result<Vec<T>, argocd::Error>> + Send + 'a,
    message: fn(T) -> M,
    sink: Sink<'a>,
) -> Listing<'a> {
    list.map(move |items| items.map(|items| items.into_iter().for_each(|it| sink(message(it).encode_to_vec().into()))))
        .boxed()
}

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
