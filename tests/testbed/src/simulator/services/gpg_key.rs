//! The GPG key service. It reads keys as GnuPG exports them, checks no signature, and lets calls overlap.

use base64::{Engine, prelude::BASE64_STANDARD};
use tonic::{Request, Status};

use super::{Reply, reply};
use crate::{
    keys::{gpg_armour, gpg_fingerprint},
    simulator::{Simulator, views::text},
    wire::{
        gpgkey::{gpg_key_service_server::GpgKeyService, *},
        v1alpha1::{GnuPgPublicKey, GnuPgPublicKeyList},
    },
};

#[tonic::async_trait]
impl GpgKeyService for Simulator {
    async fn list(&self, request: Request<GnuPgPublicKeyQuery>) -> Reply<GnuPgPublicKeyList> {
        let (caller, _) = self.open(request)?;
        let state = self.state();
        state.enforce(&caller, "gpgkeys", "get", "")?;
        let items = state.gpg_keys.values().map(|key| GnuPgPublicKey { key_data: text(""), ..key.clone() }).collect();
        reply(GnuPgPublicKeyList { metadata: Some(Default::default()), items })
    }

    async fn get(&self, request: Request<GnuPgPublicKeyQuery>) -> Reply<GnuPgPublicKey> {
        let (caller, GnuPgPublicKeyQuery { key_id }) = self.open(request)?;
        let state = self.state();
        state.enforce(&caller, "gpgkeys", "get", "")?;
        let id = key_id.get(24..).filter(|id| id.len() == 16).unwrap_or(&key_id);
        reply(state.gpg_keys.get(id).cloned().ok_or_else(|| Status::unknown(format!("no such key: {id}")))?)
    }

    async fn create(&self, request: Request<GnuPgPublicKeyCreateRequest>) -> Reply<GnuPgPublicKeyCreateResponse> {
        let (caller, GnuPgPublicKeyCreateRequest { publickey, .. }) = self.open(request)?;
        let mut state = self.state();
        state.enforce(&caller, "gpgkeys", "create", "")?;
        let keys = read_keys(publickey.unwrap_or_default().key_data());
        let keys = keys.ok_or_else(|| Status::unknown("error validating PGP keys from input: gpg failed"))?;
        let (known, items): (Vec<_>, Vec<_>) =
            keys.into_iter().partition(|key| state.gpg_keys.contains_key(key.key_id()));
        state.gpg_keys.extend(items.iter().map(|key| (key.key_id().to_owned(), key.clone())));
        reply(GnuPgPublicKeyCreateResponse {
            created: Some(GnuPgPublicKeyList { metadata: Some(Default::default()), items }),
            skipped: known.into_iter().filter_map(|key| key.key_id).collect(),
        })
    }

    async fn delete(&self, request: Request<GnuPgPublicKeyQuery>) -> Reply<GnuPgPublicKeyResponse> {
        let (caller, GnuPgPublicKeyQuery { key_id }) = self.open(request)?;
        let mut state = self.state();
        state.enforce(&caller, "gpgkeys", "delete", "")?;
        state.gpg_keys.remove(&key_id).ok_or_else(|| Status::unknown(format!("no such key configured: {key_id}")))?;
        reply(GnuPgPublicKeyResponse {})
    }
}

/// The keys that have an owner, each armoured by itself.
fn read_keys(armour: &str) -> Option<Vec<GnuPgPublicKey>> {
    let mut data = Vec::new();
    for line in armour.lines().filter(|line| !line.starts_with(['-', '=']) && !line.contains(':')) {
        BASE64_STANDARD.decode_vec(line, &mut data).ok()?;
    }
    let (mut rest, mut keys) = (data.as_slice(), Vec::<(GnuPgPublicKey, Vec<u8>)>::new());
    while let Some(header) = rest.first() {
        let start = 1 + (1 << (header & 3));
        let length = rest.get(1..start)?.iter().fold(0, |length, byte| length * 256 + usize::from(*byte));
        let packet = rest.split_off(..start + length)?;
        match (header >> 2 & 0xf, &packet[start..]) {
            (6, public) => {
                let fingerprint = gpg_fingerprint(public);
                let (key_id, trust, sub_type) = (text(&fingerprint[24..]), text("unknown"), text("ed25519"));
                let key =
                    GnuPgPublicKey { key_id, fingerprint: text(fingerprint), trust, sub_type, ..Default::default() };
                keys.push((key, Vec::new()));
            }
            (13, owner) => keys.last_mut()?.0.owner = text(String::from_utf8_lossy(owner)),
            _ => {}
        }
        keys.last_mut()?.1.extend(packet);
    }
    let armoured = |(key, packets): (_, Vec<u8>)| GnuPgPublicKey { key_data: text(gpg_armour(&packets)), ..key };
    (!keys.is_empty()).then(|| keys.into_iter().map(armoured).filter(|key| key.owner.is_some()).collect())
}
