//! Public keys and certificates that follow from a seed, so that a test can tell which one Argo CD holds.

use anyhow::{Context, Result};
use aws_lc_rs::{
    digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA256, digest},
    signature::{Ed25519KeyPair, KeyPair},
};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use rcgen::{CertificateParams, DnType};
use serde_json::{Value, json};

use crate::wire::v1alpha1::RepositoryCertificate;

pub const SSH_ALGORITHM: &str = "ssh-ed25519";
const GPG_CREATED: [u8; 4] = 1_700_000_000_u32.to_be_bytes();
const GPG_EDDSA: u8 = 22;

fn pair(seed: u32) -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(digest(&SHA256, &seed.to_be_bytes()).as_ref()).unwrap()
}

/// What a JWT says, whoever signed it.
pub fn claims(jwt: &str) -> Result<Value> {
    Ok(serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(jwt.split('.').nth(1).context("it is no JWT")?)?)?)
}

/// An Ed25519 host key in base64.
pub fn ssh_key(seed: u32) -> String {
    let field = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    BASE64_STANDARD.encode([field(SSH_ALGORITHM.as_bytes()), field(pair(seed).public_key().as_ref())].concat())
}

/// A self-signed certificate in PEM, whose subject is `CN=name`.
pub fn tls_certificate(seed: u32, name: &str) -> String {
    let key = rcgen::KeyPair::try_from(pair(seed).to_pkcs8v1().unwrap().as_ref()).unwrap();
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, name);
    params.self_signed(&key).unwrap().pem()
}

/// A host key for a host written as `[host]:port`, and for any other a certificate that names its revision.
pub fn host_entry(host: &str, revision: u32) -> RepositoryCertificate {
    let (kind, algorithm, data) = match host.starts_with('[') {
        true => ("ssh", SSH_ALGORITHM, ssh_key(revision)),
        false => ("https", "", tls_certificate(revision, &format!("revision {revision}"))),
    };
    RepositoryCertificate {
        server_name: Some(host.into()),
        cert_type: Some(kind.into()),
        cert_sub_type: Some(algorithm.into()),
        cert_data: Some(data.into()),
        cert_info: None,
    }
}

/// The `forProvider` that declares [`host_entry`].
pub fn host_parameters(host: &str, revision: u32) -> Value {
    let entry = host_entry(host, revision);
    json!({
        "serverName": host, "certType": entry.cert_type(), "certSubType": entry.cert_sub_type(),
        "certData": String::from_utf8_lossy(entry.cert_data()),
    })
}

/// The key packet's body, as RFC 4880 has it for version 4.
fn gpg_public(seed: u32) -> Vec<u8> {
    let curve = [9, 0x2b, 6, 1, 4, 1, 0xda, 0x47, 0x0f, 1];
    let point = big_number(&[&[0x40], pair(seed).public_key().as_ref()].concat());
    [&[4][..], &GPG_CREATED, &[GPG_EDDSA], &curve, &point].concat()
}

fn as_hashed(public: &[u8]) -> Vec<u8> {
    [&[0x99][..], &(public.len() as u16).to_be_bytes(), public].concat()
}

/// The fingerprint of a key packet's body, in upper case.
pub(crate) fn gpg_fingerprint(public: &[u8]) -> String {
    digest(&SHA1_FOR_LEGACY_USE_ONLY, &as_hashed(public)).as_ref().iter().map(|byte| format!("{byte:02X}")).collect()
}

pub fn gpg_key_id(seed: u32) -> String {
    gpg_fingerprint(&gpg_public(seed)).split_off(24)
}

/// A self-signed Ed25519 key in ASCII armour. Its ID depends on the seed alone.
pub fn gpg_key(seed: u32, owner: &str) -> String {
    let (public, owner) = (gpg_public(seed), owner.as_bytes());
    // A certification of the user ID over SHA-256, with its time and the flags for certifying and signing.
    let signed = [&[4, 0x13, GPG_EDDSA, 8, 0, 9, 5, 2][..], &GPG_CREATED, &[2, 27, 3]].concat();
    let length = |part: &[u8]| (part.len() as u32).to_be_bytes();
    let content = [&as_hashed(&public)[..], &[0xb4], &length(owner), owner, &signed, &[4, 0xff], &length(&signed)];
    let hash = digest(&SHA256, &content.concat());
    let signature = pair(seed).sign(hash.as_ref());
    let (r, s) = signature.as_ref().split_at(32);
    let issuer = u64::from_str_radix(&gpg_key_id(seed), 16).unwrap().to_be_bytes();
    let signature = [&signed[..], &[0, 10, 9, 16], &issuer, &hash.as_ref()[..2], &big_number(r), &big_number(s)];
    let packet = |tag: u8, body: &[u8]| [&[0x80 | tag << 2, u8::try_from(body.len()).unwrap()], body].concat();
    gpg_armour(&[packet(6, &public), packet(13, owner), packet(2, &signature.concat())].concat())
}

fn big_number(bytes: &[u8]) -> Vec<u8> {
    let digits = &bytes[bytes.iter().take_while(|byte| **byte == 0).count()..];
    [&((digits.len() * 8) as u16 - digits[0].leading_zeros() as u16).to_be_bytes(), digits].concat()
}

pub(crate) fn gpg_armour(packets: &[u8]) -> String {
    let shift = |crc: u32, _| if crc & 0x80_0000 == 0 { crc << 1 } else { (crc << 1) ^ 0x186_4cfb };
    let crc = packets.iter().fold(0xb7_04ce, |crc, byte| (0..8).fold(crc ^ (u32::from(*byte) << 16), shift));
    let lines: String = packets.chunks(48).map(|chunk| BASE64_STANDARD.encode(chunk) + "\n").collect();
    let checksum = BASE64_STANDARD.encode(&crc.to_be_bytes()[1..]);
    format!("-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n{lines}={checksum}\n-----END PGP PUBLIC KEY BLOCK-----\n")
}
