//! Calls about hosts' TLS certificates and SSH keys. Each write rewrites them all, so send one at a time.

use super::{
    Error, Right, Session,
    wire::{
        certificate::{RepositoryCertificateCreateRequest, RepositoryCertificateQuery, certificate_service as service},
        v1alpha1::{RepositoryCertificate, RepositoryCertificateList},
    },
};

fn right(action: &str) -> Right {
    Right::new("certificates", action, "")
}

/// Selects the entries of one host and type, and no others. Argo CD escapes brackets itself.
fn query(entry: &RepositoryCertificate) -> RepositoryCertificateQuery {
    RepositoryCertificateQuery {
        host_name_pattern: entry.server_name().replace('\\', r"\\").replace('*', r"\*").replace('?', r"\?"),
        cert_type: entry.cert_type().to_owned(),
        cert_sub_type: entry.cert_sub_type().to_owned(),
    }
}

impl Session {
    /// One item for each host key, and for each certificate of a bundle. None has its data.
    pub async fn list_certificates(&self) -> Result<Vec<RepositoryCertificate>, Error> {
        self.find_certificates(&RepositoryCertificate::default()).await
    }

    /// The items with the host, the type and, for SSH, the subtype of `like`. Nothing is hidden from a list.
    pub async fn find_certificates(&self, like: &RepositoryCertificate) -> Result<Vec<RepositoryCertificate>, Error> {
        Ok(self.needing(right("get"), self.client.call(service::LIST_CERTIFICATES, &query(like))).await?.items)
    }

    /// Adds an entry. Without `replace`, one that exists and differs is an error.
    pub async fn put_certificate(&self, entry: RepositoryCertificate, replace: bool) -> Result<(), Error> {
        let certificates = Some(RepositoryCertificateList { metadata: None, items: vec![entry] });
        let request = RepositoryCertificateCreateRequest { certificates, upsert: replace };
        self.needing(right("create"), self.client.call(service::CREATE_CERTIFICATE, &request)).await.map(drop)
    }

    /// Takes an item that was listed, because a field that is left empty would select every host's.
    pub async fn delete_certificate(&self, listed: &RepositoryCertificate) -> Result<(), Error> {
        self.needing(right("delete"), self.client.call(service::DELETE_CERTIFICATE, &query(listed))).await.map(drop)
    }
}
