//! Token: a JWT for a Project's role, published in the connection Secret and renewed under one id.

mod lifetime;

use std::{fmt, time::Duration};

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::lifetime::Lifetime;
use super::{
    Context,
    config::{Connection, Connections},
    schema,
    translate::{object_name, observation},
    types,
};
use crate::{
    argocd::wire::project::ProjectTokenCreateRequest,
    crossplane::{
        Failure, Result, clock,
        crd::{Column, schema_of, with},
        kind::{Assessment, Definition, Deletion, Intent, Kind, Observation},
    },
    mirror::Shape,
};

const SECRET_KEY: &str = "token";
const CLOCK_LAG: &str = "clockLag";

#[derive(Deserialize, JsonSchema)]
struct Parameters {
    /// The project that has the role.
    #[serde(default)]
    project: String,
    /// The role that the token acts as.
    role: String,
    /// The token's id, by default this resource's UID. Changing it revokes every JWT issued under the old one.
    #[serde(default)]
    id: String,
    /// A note for people. Argo CD does not keep it.
    #[serde(default)]
    description: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Id {
    project: String,
    role: String,
    id: String,
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "token {} of role {} in project {}", self.id, self.role, self.project)
    }
}

#[derive(Deserialize)]
struct Claims {
    iat: i64,
    #[serde(default)]
    exp: i64,
    jti: String,
    sub: String,
}

impl Claims {
    fn of(jwt: &[u8]) -> Option<Self> {
        serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(jwt.split(|byte| *byte == b'.').nth(1)?).ok()?).ok()
    }
}

enum Published {
    /// The resource has no connection Secret.
    Nowhere,
    Nothing,
    Jwt(Claims),
}

pub struct Wanted {
    id: Id,
    description: String,
    lifetime: Lifetime,
    published: Published,
}

pub struct Issued {
    id: Id,
    iat: i64,
    exp: i64,
    /// Known only in the pass that minted it.
    jwt: Option<String>,
}

pub struct Token;

impl Kind<Connections> for Token {
    type Id = Id;
    type Wanted = Wanted;
    type Live = Issued;

    const DEFINITION: &'static Definition = &Definition {
        types: types!("projects", "Token", "tokens"),
        description: "A token for a project role. Its JWT is published under the key token of the connection Secret.",
        for_provider: || Ok(with(schema_of::<Parameters>(), schema_of::<lifetime::Parameters>())),
        at_provider: || Ok(Shape::named("v1alpha1.JWTToken").schema()?),
        references: || Ok(vec![schema::project_reference(Vec::new())]),
        columns: &[
            Column::text("PROJECT", ".spec.forProvider.project"),
            Column::text("ROLE", ".spec.forProvider.role"),
            Column::text("EXPIRES-AT", ".status.atProvider.exp"),
        ],
        volatile: &[],
        late_initialized: &["id"],
        moves: true,
    };

    async fn identify(cx: &Context<'_>) -> Result<Id> {
        let Parameters { project, role, id, .. } = cx.parameters()?;
        let imported = cx.external_name() != &*cx.key.name || !cx.may_create();
        // The UID is known before the create, so a repeat mints no second token. And no other resource has had it:
        // reusing an id would make the JWTs that were revoked with it valid again.
        let default = if imported { cx.external_name() } else { cx.exported("id").unwrap_or(cx.uid()) };
        let id = if id.is_empty() { default.to_owned() } else { id };
        Ok(Id { project: object_name("project", &project)?, role: role.trim().to_owned(), id })
    }

    fn canonical(_: &Connection, Id { project, role, id }: &Id) -> String {
        format!("{project} {role:?} {id}")
    }

    async fn want(cx: &Context<'_>, id: &Id) -> Result<(Wanted, Intent)> {
        let published = match cx.published().await? {
            None => Published::Nowhere,
            Some(keys) => {
                keys.get(SECRET_KEY).and_then(|jwt| Claims::of(jwt)).map_or(Published::Nothing, Published::Jwt)
            }
        };
        let (description, lifetime) = (cx.parameters::<Parameters>()?.description, Lifetime::read(&cx.parameters()?)?);
        Ok((Wanted { id: id.clone(), description, lifetime, published }, Intent::default()))
    }

    async fn observe(cx: &Context<'_>, id: &Id) -> Result<Observation<Issued>> {
        Ok(match observation(cx.connection.session.find_project(&id.project).await?)? {
            Observation::Present(project) => {
                let roles = project.object.view.spec.unwrap_or_default().roles;
                let mut tokens = roles.iter().filter(|role| role.name() == id.role).flat_map(|role| &role.jwt_tokens);
                tokens.find(|token| token.id() == id.id).map_or(Observation::Absent, |token| {
                    Observation::Present(Issued { id: id.clone(), iat: token.iat(), exp: token.exp(), jwt: None })
                })
            }
            Observation::Absent => Observation::Absent,
            Observation::Denied(denial) | Observation::Unconfirmed(denial) => Observation::Denied(denial),
        })
    }

    fn assess(cx: &Context<'_>, wanted: &Wanted, Issued { id, iat, exp, jwt }: &Issued) -> Result<Assessment> {
        // If Argo CD's clock is far behind ours, every new JWT would be due at once. So its time is what counts.
        let lag = match jwt {
            Some(_) => wanted.lifetime.issuers_lag(*iat, clock::now().as_second()),
            None => cx.exported(CLOCK_LAG).and_then(|lag| lag.parse().ok()),
        };
        let now = clock::now().as_second().saturating_sub(lag.unwrap_or_default());
        let exports = [("id", Some(id.id.clone())), (CLOCK_LAG, lag.map(|lag| lag.to_string()))];
        let is_published = match &wanted.published {
            Published::Nowhere => true,
            Published::Nothing => false,
            Published::Jwt(held) => {
                (held.iat, &held.jti) == (*iat, &id.id) && held.sub == format!("proj:{}:{}", id.project, id.role)
            }
        };
        let due_in = wanted.lifetime.due_in(*iat, *exp, now);
        let renewal = match due_in {
            _ if !is_published => Some("the JWT, which the connection Secret does not hold"),
            Some(..=0) => Some("the JWT, which is due for renewal"),
            _ => None,
        };
        let expires_in = (*exp != 0).then(|| exp.saturating_sub(now));
        let next_event = [due_in, expires_in]
            .into_iter()
            .flatten()
            .filter_map(|it| u64::try_from(it).ok())
            .filter(|it| *it > 0)
            .min();
        Ok(Assessment {
            renewal: renewal.map(str::to_owned),
            // A renewal revokes first, so one that was cut short could not be finished.
            hands_off: (!cx.may_create()).then(|| "renewing a token also needs the policy Create".to_owned()),
            not_ready: expires_in.filter(|left| *left <= 0).map(|_| "the token has expired".to_owned()),
            at_provider: json!({"iat": iat, "exp": exp, "id": id.id}),
            external_name: id.id.clone(),
            exports: exports.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect(),
            connection_details: jwt.iter().map(|jwt| (SECRET_KEY, jwt.clone().into_bytes())).collect(),
            recheck: next_event.map(Duration::from_secs),
            ..Assessment::default()
        })
    }

    async fn create(cx: &Context<'_>, wanted: &Wanted) -> Result<Issued> {
        mint(cx, wanted, false).await
    }

    async fn update(cx: &Context<'_>, wanted: &Wanted, _: Issued) -> Result<Issued> {
        mint(cx, wanted, true).await
    }

    async fn delete(cx: &Context<'_>, Issued { id, .. }: Issued) -> Result<Deletion> {
        let _alone = cx.connection.lock(&format!("project {}", id.project)).await;
        cx.connection.session.delete_token(&id.project, &id.role, &id.id).await?;
        Ok(Deletion::Done)
    }
}

/// Argo CD refuses an id that is in use, so a renewal revokes first. Earlier JWTs work again once the id is back.
async fn mint(cx: &Context<'_>, wanted: &Wanted, replace: bool) -> Result<Issued> {
    let (session, Id { project, role, id }) = (&cx.connection.session, wanted.id.clone());
    let pace = cx.connection.lock(&format!("role {project} {role}")).await;
    let _alone = cx.connection.lock(&format!("project {project}")).await;
    if replace {
        session.delete_token(&project, &role, &id).await?;
    }
    let (description, expires_in) = (wanted.description.clone(), wanted.lifetime.expires_in);
    let minted = session.create_token(&ProjectTokenCreateRequest { project, role, id, description, expires_in }).await;
    // A revoked token goes on working while its role has another from the same second, so the next one waits.
    tokio::spawn(async move {
        tokio::time::sleep(Duration::from_secs(1)).await;
        drop(pace);
    });
    let jwt = minted?;
    cx.secrets.conceal(&jwt);
    // A refusal to write the Secret would quote it in this form.
    cx.secrets.conceal(&BASE64_STANDARD.encode(&jwt));
    let claims = Claims::of(jwt.as_bytes()).ok_or_else(|| Failure::new("Argo CD's new token is not a JWT"))?;
    Ok(Issued { id: wanted.id.clone(), iat: claims.iat, exp: claims.exp, jwt: Some(jwt) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jwt_damaged_outside_its_payload_gives_its_own_claims_or_none() {
        let payload = BASE64_URL_SAFE_NO_PAD.encode(json!({"iat": 1, "jti": "id", "sub": "proj:p:r"}).to_string());
        let jwt = format!("header.{payload}.signature").into_bytes();
        let in_payload = "header.".len().."header.".len() + payload.len();
        assert!(Claims::of(&jwt).is_some());
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (mut damaged, at) = (jwt.clone(), random.usize(..jwt.len()));
            damaged[at] = random.u8(..);
            damaged.truncate(random.usize(..2 * jwt.len()));
            if let Some(Claims { iat, exp, jti, sub }) = Claims::of(&damaged).filter(|_| !in_payload.contains(&at)) {
                assert_eq!((iat, exp, &*jti, &*sub), (1, 0, "id", "proj:p:r"));
            }
        }
    }
}
