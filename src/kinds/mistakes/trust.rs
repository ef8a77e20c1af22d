//! RepositoryCertificate and GPGKey.

use super::{cel::parameter, rule::Rule};

const PUBLIC_KEY: &str = "-----BEGIN PGP PUBLIC KEY BLOCK-----";

pub fn certificate_rules() -> Vec<Rule> {
    let [host, algorithm, data] = ["serverName", "certSubType", "certData"].map(parameter);
    vec![
        Rule::on_url(
            &host,
            host.is_blank() | host.matches(r"://|/\s*$"),
            "is not a host's name; write it as git.example.com, with no scheme or path",
        ),
        Rule::on_value(
            &algorithm,
            parameter("certType").is_one_of(&["ssh"]) & algorithm.is_one_of(&["", "*"]),
            "for ssh, name the key's algorithm, such as ssh-ed25519",
        ),
        Rule::on(
            &data,
            data.exists() & parameter("certDataSecretRef").exists(),
            "is set beside certDataSecretRef; remove one of the two",
        ),
    ]
}

pub fn gpg_key_rules() -> Vec<Rule> {
    let key = parameter("keyData");
    vec![Rule::on(&key, !key.contains(PUBLIC_KEY), "holds no public key; give what gpg --armor --export prints")]
}
