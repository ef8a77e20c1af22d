//! The administrator's dealings with credential templates, certificates and GPG keys.

use testbed::{
    keys::{gpg_key, gpg_key_id, host_entry},
    wire::{certificate::*, gpgkey::*, repocreds::*, v1alpha1::*},
};

use super::{Admin, TAMPERED};
use crate::cast::{GPG_SEEDS, HOSTS, Kind, TEMPLATES, THEIR_GPG_SEED, THEIR_HOSTS, THEIR_TEMPLATES, THEIRS};

/// Those that a manifest may declare.
const REVISIONS: std::ops::Range<u32> = 0..3;

impl Admin {
    pub(super) async fn furnish_trust(&self) {
        for (write, url) in [false, true].into_iter().zip(THEIR_TEMPLATES) {
            let creds = Some(RepoCreds { url: Some(url.into()), password: Some(THEIRS.into()), ..Default::default() });
            self.must(&template_method("Create", write), RepoCredsCreateRequest { creds, upsert: false }).await;
        }
        for host in THEIR_HOSTS {
            self.put_certificate(host, 0).await;
        }
        self.add_gpg_key(THEIR_GPG_SEED, THEIRS).await;
    }

    pub(super) fn their_trust(&self) -> String {
        let templates =
            [false, true].map(|write| self.argocd.stored_template(write, THEIR_TEMPLATES[usize::from(write)]));
        let key = self.argocd.stored_gpg_key(&gpg_key_id(THEIR_GPG_SEED));
        format!("{templates:?} {:?} {key:?}", THEIR_HOSTS.map(|host| self.certificate(host)))
    }

    /// The revision and the credential of our object at one place.
    pub(super) fn find_trust(&self, kind: Kind, place: usize) -> Option<(String, String)> {
        let (host, seed) = (HOSTS[place], GPG_SEEDS[place]);
        let revision = match kind {
            Kind::RepositoryCertificate => {
                let data = self.certificate(host)?;
                { REVISIONS }.find(|revision| host_entry(host, *revision).cert_data() == data.as_bytes())
            }
            Kind::GpgKey => {
                let armour = self.argocd.stored_gpg_key(&gpg_key_id(seed))?;
                { REVISIONS }.find(|revision| gpg_key(seed, &revision.to_string()) == armour)
            }
            _ => {
                let template = self.argocd.stored_template(kind.is_write(), TEMPLATES[place])?;
                return Some((template.username().into(), template.password().into()));
            }
        };
        Some((revision.unwrap_or(TAMPERED).to_string(), String::new()))
    }

    pub(super) async fn tamper_with_trust(&self, kind: Kind, place: usize) {
        match kind {
            _ if self.find_trust(kind, place).is_none() => {}
            // A TLS certificate that is changed between the provider's write and its read passes for the provider's.
            Kind::RepositoryCertificate if place == 0 => self.remove_trust(kind, place).await,
            Kind::RepositoryCertificate => self.put_certificate(HOSTS[place], TAMPERED).await,
            Kind::GpgKey => {
                self.remove_trust(kind, place).await;
                self.add_gpg_key(GPG_SEEDS[place], THEIRS).await;
            }
            _ => {
                let stored = self.argocd.stored_template(kind.is_write(), TEMPLATES[place]);
                let creds = stored.map(|stored| RepoCreds { username: Some(TAMPERED.to_string()), ..stored });
                self.must(&template_method("Update", kind.is_write()), RepoCredsUpdateRequest { creds }).await;
            }
        }
    }

    pub(super) async fn remove_trust(&self, kind: Kind, place: usize) {
        match kind {
            _ if self.find_trust(kind, place).is_none() => {}
            // If it went between the provider's last look and its write, nothing could save the broader one.
            Kind::RepositoryCredentials if place == 1 => {}
            Kind::RepositoryCertificate => {
                let query = RepositoryCertificateQuery { host_name_pattern: HOSTS[place].into(), ..Default::default() };
                self.must("certificate.CertificateService/DeleteCertificate", query).await;
            }
            Kind::GpgKey => {
                let query = GnuPgPublicKeyQuery { key_id: gpg_key_id(GPG_SEEDS[place]) };
                self.must("gpgkey.GPGKeyService/Delete", query).await;
            }
            _ => {
                let request = RepoCredsDeleteRequest { url: TEMPLATES[place].into() };
                self.must(&template_method("Delete", kind.is_write()), request).await;
            }
        }
    }

    fn certificate(&self, host: &str) -> Option<String> {
        self.argocd.stored_certificate(host, if host.starts_with('[') { "ssh-ed25519" } else { "" })
    }

    async fn put_certificate(&self, host: &str, revision: u32) {
        let certificates = Some(RepositoryCertificateList { metadata: None, items: vec![host_entry(host, revision)] });
        let request = RepositoryCertificateCreateRequest { certificates, upsert: true };
        self.must("certificate.CertificateService/CreateCertificate", request).await;
    }

    async fn add_gpg_key(&self, seed: u32, owner: &str) {
        let publickey = Some(GnuPgPublicKey { key_data: Some(gpg_key(seed, owner)), ..Default::default() });
        self.must("gpgkey.GPGKeyService/Create", GnuPgPublicKeyCreateRequest { publickey, upsert: false }).await;
    }
}

fn template_method(verb: &str, write: bool) -> String {
    format!("repocreds.RepoCredsService/{verb}{}RepositoryCredentials", if write { "Write" } else { "" })
}
