//! As much of OpenPGP (RFC 4880) as it takes to name a public key before it is sent. GnuPG checks the rest.

use std::collections::BTreeSet;

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use base64::{Engine, prelude::BASE64_STANDARD};

pub const BEGIN: &str = "-----BEGIN PGP PUBLIC KEY BLOCK-----";
const PUBLIC_KEY: u8 = 6;
const SECRET_KEYS: [u8; 2] = [5, 7];

const DAMAGED: &str = "is damaged; export it again with gpg --armor --export";
const PRIVATE: &str = "holds a private key; give only the public one, from gpg --armor --export";
const SEVERAL: &str = "holds several keys; use a resource for each";

/// Two are equal if they have the same parts, however those are framed and ordered.
#[derive(Debug, PartialEq)]
pub struct PublicKey {
    /// The last 16 digits of the fingerprint, in upper case.
    pub id: String,
    packets: BTreeSet<(u8, Vec<u8>)>,
}

impl PublicKey {
    /// The error completes a sentence about the text, and quotes none of it.
    pub fn read(armour: &str) -> Result<Self, &'static str> {
        let data = unarmour(armour)?;
        let (mut rest, mut packets) = (data.as_slice(), BTreeSet::new());
        while !rest.is_empty() {
            let (tag, body) = take_packet(&mut rest).ok_or(DAMAGED)?;
            packets.insert((tag, body.to_vec()));
        }
        if packets.iter().any(|(tag, _)| SECRET_KEYS.contains(tag)) {
            return Err(PRIVATE);
        }
        let id = match Vec::from_iter(packets.iter().filter(|(tag, _)| *tag == PUBLIC_KEY)).as_slice() {
            [] => return Err(DAMAGED),
            [(_, key)] => id_of(key)?,
            _ => return Err(SEVERAL),
        };
        Ok(Self { id, packets })
    }
}

fn unarmour(armour: &str) -> Result<Vec<u8>, &'static str> {
    if armour.contains("PRIVATE KEY") {
        return Err(PRIVATE);
    }
    let (_, block) = armour.split_once(BEGIN).ok_or("holds no public key; give what gpg --armor --export prints")?;
    if block.contains("-----BEGIN") {
        return Err(SEVERAL);
    }
    // Headers have a colon, and the checksum begins with an equals sign.
    let lines = block.lines().map(str::trim).filter(|line| !line.contains(':'));
    let text: String = lines.take_while(|line| !line.starts_with(['=', '-'])).collect();
    BASE64_STANDARD.decode(text).map_err(|_| DAMAGED)
}

/// The tag and the body of the first packet, in the old framing or the new.
fn take_packet<'a>(rest: &mut &'a [u8]) -> Option<(u8, &'a [u8])> {
    let mut number =
        |bytes: usize| Some(rest.split_off(..bytes)?.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte)));
    let header = u8::try_from(number(1)?).ok()?;
    let (tag, length) = match header >> 6 {
        0b10 if header & 3 != 3 => (header >> 2 & 0xf, number(1 << (header & 3))?),
        0b11 => match number(1)? {
            short @ ..192 => (header & 0x3f, short),
            high @ 192..224 => (header & 0x3f, ((high - 192) << 8) + number(1)? + 192),
            255 => (header & 0x3f, number(4)?),
            _ => return None,
        },
        _ => return None,
    };
    Some((tag, rest.split_off(..length)?))
}

fn id_of(key: &[u8]) -> Result<String, &'static str> {
    if key.first() != Some(&4) {
        return Err("is not a key of version 4, the only one that Argo CD takes");
    }
    let length = u16::try_from(key.len()).map_err(|_| DAMAGED)?.to_be_bytes();
    let fingerprint = digest(&SHA1_FOR_LEGACY_USE_ONLY, &[&[0x99][..], &length, key].concat());
    Ok(fingerprint.as_ref().iter().skip(12).map(|byte| format!("{byte:02X}")).collect())
}

#[cfg(test)]
mod tests {
    use testbed::keys::{gpg_key, gpg_key_id};
    use testbed::noise::{damaged, for_all};

    use super::*;

    fn armoured(data: &[u8]) -> String {
        format!("{BEGIN}\nComment: see https://host\n\n{}\n", BASE64_STANDARD.encode(data))
    }

    #[test]
    fn a_key_keeps_its_id_when_its_other_parts_change() {
        let [first, second] = ["A", "B"].map(|owner| PublicKey::read(&gpg_key(1, owner)).unwrap());
        assert_eq!([&first.id, &second.id], [&gpg_key_id(1); 2]);
        assert_ne!(first, second);
    }

    #[test]
    fn every_framing_of_a_packet_gives_the_same_key() {
        let read = |header: &[u8]| PublicKey::read(&armoured(&[header, &[4; 200]].concat())).unwrap();
        for header in [&[0x99, 0, 200][..], &[0x9a, 0, 0, 0, 200], &[0xc6, 192, 8], &[0xc6, 255, 0, 0, 0, 200]] {
            assert_eq!(read(header), read(&[0x98, 200]));
        }
    }

    #[test]
    fn anything_but_one_public_key_is_refused() {
        let keys = [1, 2].map(|seed| gpg_key(seed, "A"));
        let keyring = keys.each_ref().map(|key| unarmour(key).unwrap()).concat();
        assert_eq!(PublicKey::read(&keys.concat()), Err(SEVERAL));
        assert_eq!(PublicKey::read(&armoured(&keyring)), Err(SEVERAL));
        assert_eq!(PublicKey::read(&keys[0].replace("PUBLIC", "PRIVATE")), Err(PRIVATE));
        assert_eq!(PublicKey::read(&armoured(&[0x94, 1, 4])), Err(PRIVATE));
        assert_eq!(PublicKey::read(&armoured(&keyring[..20])), Err(DAMAGED));
    }

    #[test]
    fn damaged_text_gives_a_refusal_or_a_whole_id_and_never_passes_with_a_private_key() {
        let key = gpg_key(1, "A");
        let pieces = ["", "\n", "\r\n", "=", "-", ":", "/", "A", "é", BEGIN, "PRIVATE KEY"];
        let mut accepted = 0;
        for_all(2000, damaged(&key, &pieces), |text| {
            let Ok(key) = PublicKey::read(&text) else { return };
            assert!(key.id.len() == 16 && !text.contains("PRIVATE KEY"));
            accepted += 1;
        });
        assert!(accepted > 50);
    }

    #[test]
    fn damage_behind_the_key_gives_its_own_id_or_a_refusal() {
        let (data, id) = (unarmour(&gpg_key(1, "A")).unwrap(), gpg_key_id(1));
        let behind = usize::from(data[1]) + 2;
        for_all(5000, (behind..data.len(), 0..=u8::MAX, 0..2 * data.len()), |(at, byte, length)| {
            let mut damaged = data.clone();
            damaged[at] = byte;
            damaged.truncate(length);
            assert!(PublicKey::read(&armoured(&damaged)).ok().is_none_or(|key| key.id == id));
        });
    }
}
