//! Token and AccountToken: a JWT that is published in the connection Secret and renewed under one id.

mod account;
mod lifetime;
mod mistakes;
mod role;

use std::{fmt, marker::PhantomData, time::Duration};

use argocd_client::{Claims, mirror::Shape};
use base64::{Engine, prelude::BASE64_STANDARD};
use crossplane_runtime::{
    api::{
        Definition, Failure, Marks, Output, PrivateState, Result, StateKey, clock,
        crd::{Column, schema_of, string, with},
        validation::{Part, Rule},
    },
    managed::{Assessment, Deletion, Intent, Kind, Observation, ResourceContext},
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use self::lifetime::Lifetime;
use super::shared::{ArgoCdKind, Context, declaration::put};
use crate::connection::{Connection, Connections};

pub use self::{account::Account, role::Role};

const SECRET_KEY: &str = "token";
const ID: Output = Output("id");
/// The seconds by which Argo CD's clock is behind ours, if that is far.
const CLOCK_LAG: StateKey<i64> = StateKey::new("clockLag");
/// The `iat` of a JWT that was minted in place of a void one, until it is seen to work.
const ON_TRIAL: StateKey<i64> = StateKey::new("onTrial");
/// How many seconds it may take until every replica of Argo CD accepts a new JWT.
const SETTLING: i64 = 5;
const EXPIRY: Column = Column::text("EXPIRY", ".status.atProvider.expiry");

/// Whom a token acts as, and where Argo CD therefore keeps it.
pub trait Holder: Clone + Serialize + DeserializeOwned + fmt::Display + Send + Sync + 'static {
    const DEFINITION: &'static Definition;
    const RULES: fn() -> Vec<Rule>;

    fn read(cx: &Context) -> Result<Self>;

    fn canonical(&self) -> String;

    /// The `sub` of its JWTs.
    fn subject(&self) -> String;

    /// The id to use, given the one that the resource names.
    fn current_id(&self, cx: &Context, named: String) -> impl Future<Output = Result<String>> + Send;

    fn find(&self, cx: &Context, id: &str) -> impl Future<Output = Result<Observation<Listed>>> + Send;

    /// Whether Argo CD refuses a JWT whose token it still lists.
    fn is_void(cx: &Context, jwt: &str) -> impl Future<Output = Result<bool>> + Send;

    /// Argo CD refuses an id that is in use, so a renewal revokes first. Earlier JWTs work again once the id is back.
    fn mint(&self, cx: &Context, id: &str, expires_in: i64, renew: bool)
    -> impl Future<Output = Result<String>> + Send;

    fn revoke(&self, cx: &Context, id: &str) -> impl Future<Output = Result<()>> + Send;
}

#[derive(Deserialize, JsonSchema)]
struct Parameters {
    /// The token's id, by default this resource's UID. Changing it revokes every JWT issued under the old one.
    #[serde(default)]
    id: String,
}

fn for_provider<Own: JsonSchema>() -> Result<Value> {
    Ok(with(with(schema_of::<Own>(), schema_of::<Parameters>()), schema_of::<lifetime::Parameters>()))
}

fn at_provider() -> Result<Value> {
    let expiry = string("When the token expires, as a date and time. Missing if it never does.");
    Ok(with(Shape::named("v1alpha1.JWTToken").schema()?, json!({"properties": {"expiry": expiry}})))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Id<H> {
    #[serde(flatten)]
    holder: H,
    id: String,
}

impl<H: Holder> fmt::Display for Id<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "token {} of {}", self.id, self.holder)
    }
}

enum Published {
    /// The resource has no connection Secret.
    Nowhere,
    Nothing,
    Void,
    /// Too new to be tried.
    Unsettled(Claims),
    Jwt(Claims),
}

pub struct Wanted<H> {
    id: Id<H>,
    lifetime: Lifetime,
    published: Published,
}

/// What Argo CD keeps of a token.
pub struct Listed {
    iat: i64,
    exp: i64,
    /// Why no token of the holder works, which a renewal would not mend.
    suspended: Option<String>,
}

pub struct Issued<H> {
    id: Id<H>,
    listed: Listed,
    /// Known only in the pass that minted it.
    jwt: Option<String>,
}

pub struct Token<H>(PhantomData<H>);

impl<H: Holder> ArgoCdKind for Token<H> {}

impl<H: Holder> Kind<Connections> for Token<H> {
    type Id = Id<H>;
    type Wanted = Wanted<H>;
    type Live = Issued<H>;

    const DEFINITION: &'static Definition = H::DEFINITION;

    fn rules() -> Vec<Rule> {
        H::RULES()
    }

    fn review(manifest: &Part, resource: &ResourceContext) -> Result<Vec<String>> {
        Ok(mistakes::review(manifest, resource))
    }

    async fn identify(cx: &Context<'_>) -> Result<Id<H>> {
        let Parameters { id } = cx.parameters()?;
        let imported = cx.external_name() != &*cx.key.name || !cx.may_create();
        // The UID is known before the create, so a repeat mints no second token. And no other resource has had it:
        // reusing an id would make the JWTs that were revoked with it valid again.
        let default = if imported { cx.external_name() } else { cx.output(ID).unwrap_or(cx.uid()) };
        let holder = H::read(cx)?;
        let id = holder.current_id(cx, if id.is_empty() { default.to_owned() } else { id }).await?;
        Ok(Id { holder, id })
    }

    fn canonical(_: &Connection, Id { holder, id }: &Id<H>) -> String {
        format!("{} {id}", holder.canonical())
    }

    async fn want(cx: &Context<'_>, id: &Id<H>) -> Result<(Wanted<H>, Intent)> {
        let lifetime = Lifetime::read(&cx.parameters()?)?;
        Ok((Wanted { id: id.clone(), lifetime, published: published(cx, id).await? }, Intent::default()))
    }

    async fn observe(cx: &Context<'_>, id: &Id<H>) -> Result<Observation<Issued<H>>> {
        Ok(match id.holder.find(cx, &id.id).await? {
            Observation::Present(listed) => Observation::Present(Issued { id: id.clone(), listed, jwt: None }),
            Observation::Absent => Observation::Absent,
            Observation::Denied(denial) | Observation::Unconfirmed(denial) => Observation::Denied(denial),
        })
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted<H>, Issued { id, listed, jwt }: &Issued<H>) -> Result<Assessment> {
        let Listed { iat, exp, suspended } = listed;
        // If Argo CD's clock is far behind ours, every new JWT would be due at once. So its time is what counts.
        let lag = match jwt {
            Some(_) => wanted.lifetime.issuers_lag(*iat, clock::now().as_second()),
            None => cx.state(CLOCK_LAG),
        };
        let now = clock::now().as_second().saturating_sub(lag.unwrap_or_default());
        let was_on_trial = cx.state(ON_TRIAL) == Some(*iat);
        let (is_void, is_on_trial) = match wanted.published {
            Published::Void => (jwt.is_none(), jwt.is_some() || was_on_trial),
            Published::Unsettled(_) => (false, was_on_trial),
            _ => (false, false),
        };
        let due_in = wanted.lifetime.due_in(*iat, *exp, now);
        let is_missing = Some("the JWT, which the connection Secret does not hold");
        let renewal = match (&wanted.published, due_in) {
            (Published::Nothing, _) => is_missing,
            (Published::Unsettled(held) | Published::Jwt(held), _) if (held.iat, held.exp) != (*iat, *exp) => {
                is_missing
            }
            (_, Some(..=0)) => Some("the JWT, which is due for renewal"),
            (Published::Void, _) if !was_on_trial => Some("the JWT, which Argo CD no longer accepts"),
            _ => None,
        };
        let expires_in = (*exp != 0).then(|| exp.saturating_sub(now));
        let next_event = [due_in, expires_in, (is_on_trial && !is_void).then_some(SETTLING)]
            .into_iter()
            .flatten()
            .filter_map(|it| u64::try_from(it).ok())
            .filter(|it| *it > 0)
            .min();
        let mut at_provider = json!({"iat": iat, "exp": exp, "id": id.id});
        if let Some(expiry) = Timestamp::from_second(*exp).ok().filter(|_| *exp != 0) {
            put(&mut at_provider, "/expiry", expiry.to_string().into());
        }
        // A renewal revokes first, so one that was cut short could not be finished.
        let lacks_policy = (!cx.may_create()).then(|| "renewing a token also needs the policy Create".to_owned());
        let expired = expires_in.filter(|left| *left <= 0).map(|_| "the token has expired".to_owned());
        let refused = is_void.then_some(if was_on_trial {
            "Argo CD refuses even a new JWT under this id, as it does after a logout; change id"
        } else {
            "Argo CD no longer accepts the JWT"
        });
        Ok(Assessment {
            renewal: renewal.map(str::to_owned),
            hands_off: suspended.clone().or(lacks_policy),
            not_ready: suspended.clone().or(expired).or(refused.map(str::to_owned)),
            at_provider,
            external_name: id.id.clone(),
            outputs: vec![(ID, id.id.clone())],
            state: PrivateState::default().with(CLOCK_LAG, lag).with(ON_TRIAL, is_on_trial.then_some(*iat)),
            connection_details: jwt.iter().map(|jwt| (SECRET_KEY, jwt.clone().into_bytes())).collect(),
            deadline: next_event.map(Duration::from_secs),
            ..Assessment::default()
        })
    }

    fn marks(Issued { id, listed, .. }: &Issued<H>) -> Option<Marks> {
        Some(Marks { uid: format!("{} {}", id.id, listed.iat), place: None })
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted<H>) -> Result<Issued<H>> {
        issue(cx, wanted, false).await
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted<H>, _: Issued<H>) -> Result<Issued<H>> {
        issue(cx, wanted, true).await
    }

    async fn delete(cx: &Context<'_>, Issued { id, .. }: Issued<H>) -> Result<Deletion> {
        id.holder.revoke(cx, &id.id).await?;
        Ok(Deletion::Done)
    }
}

async fn published<H: Holder>(cx: &Context<'_>, Id { holder, id }: &Id<H>) -> Result<Published> {
    let Some(keys) = cx.published().await? else { return Ok(Published::Nowhere) };
    let jwt = keys.get(SECRET_KEY).map(|jwt| String::from_utf8_lossy(jwt)).unwrap_or_default();
    cx.secrets.conceal(&jwt);
    Ok(match Claims::of(jwt.as_bytes()).filter(|held| held.jti == *id && held.sub == holder.subject()) {
        None => Published::Nothing,
        Some(held) if clock::now().as_second().saturating_sub(held.iat) < SETTLING => Published::Unsettled(held),
        Some(_) if H::is_void(cx, &jwt).await? => Published::Void,
        Some(held) => Published::Jwt(held),
    })
}

async fn issue<H: Holder>(cx: &Context<'_>, Wanted { id, lifetime, .. }: &Wanted<H>, renew: bool) -> Result<Issued<H>> {
    let jwt = id.holder.mint(cx, &id.id, lifetime.expires_in, renew).await?;
    cx.secrets.conceal(&jwt);
    // A refusal to write the Secret would quote it in this form.
    cx.secrets.conceal(&BASE64_STANDARD.encode(&jwt));
    let Claims { iat, exp, .. } =
        Claims::of(jwt.as_bytes()).ok_or_else(|| Failure::Unanswered("Argo CD's new token is not a JWT".into()))?;
    Ok(Issued { id: id.clone(), listed: Listed { iat, exp, suspended: None }, jwt: Some(jwt) })
}
