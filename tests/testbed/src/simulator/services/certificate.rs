//! The service for hosts' TLS certificates and SSH keys.

use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use tonic::{Request, Status};

use super::{Reply, reply};
use crate::{
    simulator::{Simulator, matching::glob, views::text},
    wire::{
        certificate::{certificate_service_server::CertificateService, *},
        v1alpha1::{RepositoryCertificate, RepositoryCertificateList},
    },
};

/// A host and an algorithm, which is empty for TLS.
type Key = (String, String);

#[tonic::async_trait]
impl CertificateService for Simulator {
    async fn list_certificates(
        &self,
        request: Request<RepositoryCertificateQuery>,
    ) -> Reply<RepositoryCertificateList> {
        let (caller, query) = self.open(request)?;
        let state = self.state();
        state.enforce(&caller, "certificates", "get", "")?;
        list(state.certificates.iter().filter(|(key, _)| selects(&query, key)).flat_map(|(key, data)| items(key, data)))
    }

    async fn create_certificate(
        &self,
        request: Request<RepositoryCertificateCreateRequest>,
    ) -> Reply<RepositoryCertificateList> {
        let (caller, RepositoryCertificateCreateRequest { certificates, upsert }) = self.open(request)?;
        let mut state = self.state();
        state.enforce(&caller, "certificates", "create", "")?;
        let (mut all, mut changed) = (state.certificates.clone(), Vec::new());
        for entry in certificates.unwrap_or_default().items {
            let (key, data) = (key_of(&entry)?, String::from_utf8_lossy(entry.cert_data()).into_owned());
            match all.insert(key.clone(), data.clone()) {
                Some(before) if before == data => {}
                Some(_) if !upsert => return Err(occupied(&key)),
                _ if items(&key, &data).is_empty() => return Err(Status::unknown("no valid PEM data received")),
                _ => changed.extend(items(&key, &data)),
            }
        }
        state.certificates = all;
        list(changed)
    }

    async fn delete_certificate(
        &self,
        request: Request<RepositoryCertificateQuery>,
    ) -> Reply<RepositoryCertificateList> {
        let (caller, query) = self.open(request)?;
        let mut state = self.state();
        state.enforce(&caller, "certificates", "delete", "")?;
        list(
            state.certificates.extract_if(.., |key, _| selects(&query, key)).flat_map(|(key, data)| items(&key, &data)),
        )
    }
}

fn list(items: impl IntoIterator<Item = RepositoryCertificate>) -> Reply<RepositoryCertificateList> {
    reply(RepositoryCertificateList { metadata: Some(Default::default()), items: items.into_iter().collect() })
}

fn selects(query: &RepositoryCertificateQuery, (host, algorithm): &Key) -> bool {
    let allows = |asked: &str, value: &str| ["", "*", value].contains(&asked);
    let pattern = query.host_name_pattern.replace('[', r"\[").replace(']', r"\]");
    let is_of_type = match algorithm.as_str() {
        "" => allows(&query.cert_type, "https"),
        _ => allows(&query.cert_type, "ssh") && allows(&query.cert_sub_type, algorithm),
    };
    is_of_type && (pattern.is_empty() || glob(&pattern, host))
}

fn key_of(entry: &RepositoryCertificate) -> Result<Key, Status> {
    let name = entry.server_name();
    let (host, algorithm) = match entry.cert_type() {
        "https" => (name, ""),
        "ssh" => {
            let bracketed = name.strip_prefix('[').and_then(|rest| rest.split_once("]:"));
            (bracketed.map_or(name, |(host, _)| host), entry.cert_sub_type())
        }
        other => return Err(Status::unknown(format!("unknown certificate type: {other}"))),
    };
    if host.is_empty() || !host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
        return Err(Status::unknown(format!("invalid hostname in request: {host}")));
    }
    Ok((name.into(), algorithm.into()))
}

fn occupied((host, algorithm): &Key) -> Status {
    let entry = match algorithm.as_str() {
        "" => format!("TLS certificate for server '{host}'"),
        _ => format!("key for '{host}' (subtype: '{algorithm}')"),
    };
    Status::unknown(format!("{entry} already exists, and upsert was not specified"))
}

/// What a list shows of an entry.
fn items((host, algorithm): &Key, data: &str) -> Vec<RepositoryCertificate> {
    let item = |kind: &str, algorithm: &str, info: String| RepositoryCertificate {
        server_name: text(host),
        cert_type: text(kind),
        cert_sub_type: text(algorithm),
        cert_data: None,
        cert_info: text(info),
    };
    if !algorithm.is_empty() {
        let fingerprint = |key: Vec<u8>| format!("SHA256:{}", BASE64_STANDARD_NO_PAD.encode(digest(&SHA256, &key)));
        return Vec::from_iter(BASE64_STANDARD.decode(data).map(|key| item("ssh", algorithm, fingerprint(key))));
    }
    let describe = |der: CertificateDer| {
        let after = |identifier: &[u8]| {
            let start = der.windows(identifier.len()).rposition(|window| window == identifier)?;
            der.get(start + identifier.len()..)
        };
        // Of the subject, which follows the issuer, only the common name is shown.
        let name = after(&[6, 3, 0x55, 4, 3]).and_then(|value| value.get(2..2 + usize::from(*value.get(1)?)));
        let algorithm = if after(&[6, 3, 0x2b, 0x65, 0x70]).is_some() { "ed25519" } else { "ecdsa" };
        item("https", algorithm, format!("CN={}", String::from_utf8_lossy(name.unwrap_or_default())))
    };
    CertificateDer::pem_slice_iter(data.as_bytes()).flatten().map(describe).collect()
}
