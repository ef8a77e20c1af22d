//! What it takes to read a whole server.

use super::{
    Error, Object, Session,
    wire::{
        account::{CanIRequest, account_service},
        project::project_service,
        v1alpha1::AppProject,
    },
};

impl Session {
    /// Whether the policy grants `get` on a whole pattern, such as `team/*`. Lists leave out the rest without a word.
    pub async fn may_read_all(&self, resource: &str, pattern: &str) -> Result<bool, Error> {
        let request = CanIRequest { resource: resource.into(), action: "get".into(), subresource: pattern.into() };
        Ok(self.client.call(account_service::CAN_I, &request).await?.value == "yes")
    }

    /// Argo CD's own namespace, for a caller whom its settings do not tell. Every project is in it.
    pub async fn namespace_of_projects(&self) -> Result<Option<String>, Error> {
        let first = self.client.list(project_service::LIST, &Default::default()).await?.into_iter().next();
        Ok(first.map(Object::<AppProject>::decode).transpose()?.and_then(|project| project.view.metadata?.namespace))
    }
}
