//! GPGKey: a public key that Argo CD verifies signatures with.

mod armour;
mod import;

use argocd_client::{mirror::Shape, wire::v1alpha1::GnuPgPublicKey};
use crossplane_runtime::{
    api::{
        Definition, Failure, Result,
        crd::{Column, schema_of},
        validation::{Rule, parameter},
    },
    managed::{Assessment, Deletion, Intent, Kind, Observation},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use self::armour::PublicKey;
use super::shared::{ArgoCdKind, Context, echo, hidden::Form, import::Importer, schema, types};
use crate::connection::{Connection, Connections};

const LOCK: &str = "gpg";
const ADDED_MEANWHILE: Failure = Failure::Restart("someone added a key with this ID since it was observed");

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    /// One public key, as gpg --armor --export prints it.
    key_data: String,
}

pub struct Wanted {
    armour: String,
    key: PublicKey,
}

impl Wanted {
    fn read(cx: &Context) -> Result<Self> {
        let armour = Form::Pem.tidy("keyData", &cx.parameters::<Parameters>()?.key_data)?;
        let key = PublicKey::read(&armour).map_err(|problem| Failure::new(format!("keyData {problem}")))?;
        Ok(Self { armour, key })
    }
}

pub struct Stored {
    key: GnuPgPublicKey,
    was_just_written: bool,
}

pub struct GpgKey;

impl ArgoCdKind for GpgKey {
    const IMPORT: Option<&'static Importer> = Some(&import::IMPORTER);
}

impl Kind<Connections> for GpgKey {
    /// The key's ID.
    type Id = String;
    type Wanted = Wanted;
    type Live = Stored;

    const DEFINITION: &'static Definition = &Definition {
        types: types!("gpgkeys", "GPGKey", "gpgkeys"),
        description: "A public key that Argo CD verifies the signatures of commits with.",
        for_provider: || Ok(schema_of::<Parameters>()),
        at_provider: || {
            schema::only(
                Shape::named("v1alpha1.GnuPGPublicKey"),
                &["keyID", "fingerprint", "owner", "trust", "subType"],
            )
        },
        references: || Ok(Vec::new()),
        columns: &[
            Column::text("KEY-ID", ".status.atProvider.keyID"),
            Column::text("OWNER", ".status.atProvider.owner"),
            Column::text("ALGORITHM", ".status.atProvider.subType").wide(),
            Column::text("TRUST", ".status.atProvider.trust").wide(),
        ],
        volatile: &[],
        late_initialized: &[],
        moves: true,
    };

    fn rules() -> Vec<Rule> {
        let key = parameter("keyData");
        vec![Rule::on(&key, !key.contains(armour::BEGIN), "holds no public key; give what gpg --armor --export prints")]
    }

    async fn identify(cx: &Context<'_>) -> Result<String> {
        Ok(Wanted::read(cx)?.key.id)
    }

    fn canonical(_: &Connection, id: &String) -> String {
        id.clone()
    }

    async fn want(cx: &Context<'_>, _: &String) -> Result<(Wanted, Intent)> {
        let wanted = Wanted::read(cx)?;
        let intent = echo::intent(Some(&wanted.armour));
        Ok((wanted, intent))
    }

    async fn observe(cx: &Context<'_>, id: &String) -> Result<Observation<Stored>> {
        let _alone = cx.connection.lock(LOCK).await;
        let found = cx.connection.session.find_gpg_key(id).await?;
        Ok(found.map_or(Observation::Absent, |key| Observation::Present(Stored { key, was_just_written: false })))
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, Stored { key, was_just_written }: &Stored) -> Result<Assessment> {
        // GnuPG mostly exports what it imported, but may drop or merge parts.
        let is_certain = *was_just_written || PublicKey::read(key.key_data()).is_ok_and(|key| key == wanted.key);
        Ok(Assessment {
            // An update deletes first, so one that was cut short could not be finished.
            hands_off: (!cx.may_create()).then(|| "replacing a key also needs the policy Create".to_owned()),
            at_provider: json!({
                "keyID": key.key_id(), "fingerprint": key.fingerprint(), "owner": key.owner(), "trust": key.trust(),
                "subType": key.sub_type(),
            }),
            external_name: wanted.key.id.clone(),
            ..echo::assess(cx, "keyData", &wanted.armour, key.key_data(), is_certain)
        })
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Stored> {
        let _alone = cx.connection.lock(LOCK).await;
        add(cx, wanted).await?.ok_or(ADDED_MEANWHILE)
    }

    /// Argo CD cannot update a key. The first call changes nothing, and shows that the last one will be accepted.
    async fn update(cx: &Context<'_>, wanted: &Wanted, _: Stored) -> Result<Stored> {
        let _alone = cx.connection.lock(LOCK).await;
        add(cx, wanted).await?;
        cx.connection.session.delete_gpg_key(&wanted.key.id).await?;
        add(cx, wanted).await?.ok_or(ADDED_MEANWHILE)
    }

    async fn delete(cx: &Context<'_>, live: Stored) -> Result<Deletion> {
        let _alone = cx.connection.lock(LOCK).await;
        cx.connection.session.delete_gpg_key(live.key.key_id()).await?;
        Ok(Deletion::Done)
    }
}

/// The key as it was stored, or `None` if one with its ID is there already.
async fn add(cx: &Context<'_>, wanted: &Wanted) -> Result<Option<Stored>> {
    let reply = cx.connection.session.add_gpg_key(&wanted.armour).await?;
    match reply.created.and_then(|mut created| created.items.pop()) {
        None if reply.skipped.is_empty() => {
            Err(Failure::new("Argo CD finds no key with a signed user ID in keyData; export it again"))
        }
        added => Ok(added.map(|key| Stored { key, was_just_written: true })),
    }
}
