//! A private certificate authority.

use std::{ops::Range, sync::Arc, time::SystemTime};

use anyhow::Result;
use jiff::Timestamp;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{
    ClientConfig, RootCertStore, ServerConfig,
    crypto::{CryptoProvider, aws_lc_rs},
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};

/// Issues certificates for loopback servers and their clients.
#[derive(Clone)]
pub struct Authority(Arc<CertifiedIssuer<'static, KeyPair>>);

/// A certificate and its private key, as PEM.
#[derive(Clone)]
pub struct Identity {
    pub certificate: String,
    pub key: String,
}

impl Authority {
    pub fn new() -> Result<Self> {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, format!("testbed authority {}", fastrand::u32(..)));
        Ok(Self(Arc::new(CertifiedIssuer::self_signed(params, KeyPair::generate()?)?)))
    }

    /// The authority's own certificate.
    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// An identity that is good for a client called `name`, and for a server on loopback.
    pub fn issue(&self, name: &str) -> Result<Identity> {
        let mut params = CertificateParams::new(["localhost", "127.0.0.1", "::1"].map(String::from))?;
        params.distinguished_name.push(DnType::CommonName, name);
        self.sign(&params)
    }

    /// An identity that a Kubernetes API server takes for an administrator's, for as long as it is `valid`.
    pub fn issue_admin(&self, valid: Range<Timestamp>) -> Result<Identity> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "admin");
        params.distinguished_name.push(DnType::OrganizationName, "system:masters");
        [params.not_before, params.not_after] = [valid.start, valid.end].map(|time| SystemTime::from(time).into());
        self.sign(&params)
    }

    fn sign(&self, params: &CertificateParams) -> Result<Identity> {
        let key = KeyPair::generate()?;
        Ok(Identity { certificate: params.signed_by(&key, &self.0)?.pem(), key: key.serialize_pem() })
    }

    /// Settings for a server that offers `protocols`, and may demand a certificate that `clients` issued.
    pub fn server(&self, protocols: &[&str], clients: Option<&Authority>) -> Result<ServerConfig> {
        let verifier = match clients {
            Some(authority) => WebPkiClientVerifier::builder_with_provider(authority.roots()?, crypto()).build()?,
            None => WebPkiClientVerifier::no_client_auth(),
        };
        let Identity { certificate, key } = self.issue("server")?;
        let mut config = ServerConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(verifier)
            .with_single_cert(
                vec![CertificateDer::from_pem_slice(certificate.as_bytes())?],
                PrivateKeyDer::from_pem_slice(key.as_bytes())?,
            )?;
        config.alpn_protocols = protocols.iter().map(|&protocol| protocol.into()).collect();
        Ok(config)
    }

    /// Settings for a client that trusts this authority alone and offers one protocol.
    pub fn client(&self, protocol: &str) -> Result<ClientConfig> {
        let mut config = ClientConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(self.roots()?)
            .with_no_client_auth();
        config.alpn_protocols = vec![protocol.into()];
        Ok(config)
    }

    fn roots(&self) -> Result<Arc<RootCertStore>> {
        let mut roots = RootCertStore::empty();
        roots.add(self.0.der().clone())?;
        Ok(Arc::new(roots))
    }
}

fn crypto() -> Arc<CryptoProvider> {
    Arc::new(aws_lc_rs::default_provider())
}
