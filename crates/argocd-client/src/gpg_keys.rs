//! Calls about GPG keys. Two that overlap on one server spoil each other, even reads.

use super::{
    Error, Right, Session,
    verdict::Verdict,
    wire::{
        gpgkey::{
            GnuPgPublicKeyCreateRequest, GnuPgPublicKeyCreateResponse, GnuPgPublicKeyQuery, gpgkey_service as service,
        },
        v1alpha1::GnuPgPublicKey,
    },
};

fn right(action: &str) -> Right {
    Right::new("gpgkeys", action, "")
}

impl Session {
    /// Every key with its data, in order of ID.
    pub async fn list_gpg_keys(&self) -> Result<Vec<GnuPgPublicKey>, Error> {
        let mut listed = self.needing(right("get"), self.client.call(service::LIST, &Default::default())).await?.items;
        listed.sort_by(|one, other| one.key_id.cmp(&other.key_id));
        let mut keys = Vec::new();
        for key in listed {
            keys.extend(self.find_gpg_key(key.key_id()).await?);
        }
        Ok(keys)
    }

    /// Nothing is hidden from an account that is answered at all. The data is as GnuPG exported it.
    pub async fn find_gpg_key(&self, id: &str) -> Result<Option<GnuPgPublicKey>, Error> {
        let query = GnuPgPublicKeyQuery { key_id: id.to_owned() };
        match self.needing(right("get"), self.client.call(service::GET, &query)).await {
            Err(error) if error.verdict() == Verdict::NotFound => Ok(None),
            reply => reply.map(Some),
        }
    }

    /// Checks the data, and stores each key in it whose ID is new.
    pub async fn add_gpg_key(&self, armour: &str) -> Result<GnuPgPublicKeyCreateResponse, Error> {
        let publickey = Some(GnuPgPublicKey { key_data: Some(armour.to_owned()), ..Default::default() });
        let request = GnuPgPublicKeyCreateRequest { publickey, upsert: false };
        self.needing(right("create"), self.client.call(service::CREATE, &request)).await
    }

    /// A key that has gone already is no error.
    pub async fn delete_gpg_key(&self, id: &str) -> Result<(), Error> {
        let query = GnuPgPublicKeyQuery { key_id: id.to_owned() };
        self.removing(right("delete"), self.client.call(service::DELETE, &query)).await
    }
}
