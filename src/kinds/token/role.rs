//! Token: one that acts as a Project's role.

use std::{fmt, time::Duration};

use argocd_client::wire::project::ProjectTokenCreateRequest;
use crossplane_runtime::{
    api::{Definition, Result, crd::Column, validation::Rule},
    managed::Observation,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EXPIRY, Holder, ID, Listed, at_provider, for_provider, mistakes};
use crate::kinds::shared::{
    Context, targets,
    translate::{object_name, observation},
    types,
};

#[derive(Deserialize, JsonSchema)]
struct Parameters {
    /// The project that has the role.
    #[serde(default)]
    project: String,
    /// The role that the token acts as.
    role: String,
    /// A note for people. Argo CD does not keep it.
    #[serde(default)]
    description: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Role {
    project: String,
    role: String,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "role {} in project {}", self.role, self.project)
    }
}

impl Holder for Role {
    const DEFINITION: &'static Definition = &Definition {
        types: types!("projects", "Token", "tokens"),
        description: "A token for a project role. Its JWT is published under the key token of the connection Secret.",
        for_provider: for_provider::<Parameters>,
        at_provider,
        references: || Ok(vec![targets::project(Vec::new())]),
        columns: &[
            Column::text("PROJECT", ".spec.forProvider.project"),
            Column::text("ROLE", ".spec.forProvider.role"),
            Column::text("EXPIRES-AT", ".status.atProvider.exp"),
            EXPIRY,
        ],
        volatile: &[],
        late_initialized: &[ID.0],
        moves: true,
    };

    const RULES: fn() -> Vec<Rule> = mistakes::role_rules;

    fn read(cx: &Context) -> Result<Self> {
        let Parameters { project, role, .. } = cx.parameters()?;
        Ok(Self { project: object_name("project", &project)?, role: role.trim().to_owned() })
    }

    fn canonical(&self) -> String {
        format!("{} {:?}", self.project, self.role)
    }

    fn subject(&self) -> String {
        format!("proj:{}:{}", self.project, self.role)
    }

    async fn current_id(&self, _: &Context<'_>, named: String) -> Result<String> {
        Ok(named)
    }

    async fn find(&self, cx: &Context<'_>, id: &str) -> Result<Observation<Listed>> {
        Ok(match observation(cx.connection.session.find_project(&self.project).await?)? {
            Observation::Present(project) => {
                let roles = project.object.view.spec.unwrap_or_default().roles;
                let mut tokens = roles.iter().filter(|role| role.name() == self.role).flat_map(|role| &role.jwt_tokens);
                tokens.find(|token| token.id() == id).map_or(Observation::Absent, |token| {
                    Observation::Present(Listed { iat: token.iat(), exp: token.exp(), suspended: None })
                })
            }
            Observation::Absent => Observation::Absent,
            Observation::Denied(denial) | Observation::Unconfirmed(denial) => Observation::Denied(denial),
        })
    }

    async fn is_void(_: &Context<'_>, _: &str) -> Result<bool> {
        Ok(false)
    }

    async fn mint(&self, cx: &Context<'_>, id: &str, expires_in: i64, renew: bool) -> Result<String> {
        let (session, Self { project, role }) = (&cx.connection.session, self.clone());
        let Parameters { description, .. } = cx.parameters()?;
        let pace = cx.connection.lock(&format!("role {project} {role}")).await;
        let _alone = cx.connection.lock(&format!("project {project}")).await;
        if renew {
            session.delete_token(&project, &role, id).await?;
        }
        let request = ProjectTokenCreateRequest { project, role, id: id.to_owned(), description, expires_in };
        let minted = session.create_token(&request).await;
        // A revoked token goes on working while its role has another from the same second, so the next one waits.
        tokio::spawn(async move {
            tokio::time::sleep(Duration::from_secs(1)).await;
            drop(pace);
        });
        Ok(minted?)
    }

    async fn revoke(&self, cx: &Context<'_>, id: &str) -> Result<()> {
        let _alone = cx.connection.lock(&format!("project {}", self.project)).await;
        Ok(cx.connection.session.delete_token(&self.project, &self.role, id).await?)
    }
}
