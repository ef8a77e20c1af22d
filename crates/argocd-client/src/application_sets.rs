//! Calls about ApplicationSets.

use futures::{StreamExt, stream::BoxStream};
use prost::Message;

use super::{
    Error, Object, Presence, Right, Session, Standing,
    applications::AppName,
    object::undecodable,
    verdict::Verdict,
    wire::{
        applicationset::{
            ApplicationSetCreateRequest, ApplicationSetDeleteRequest, ApplicationSetGenerateRequest,
            ApplicationSetGetQuery, applicationset_service as service,
        },
        v1alpha1::{Application, ApplicationSet, ApplicationSetWatchEvent},
    },
};

impl Session {
    // Argo CD's denials here always name the right, so the project is only a stand-in.
    fn set_right(&self, action: &str, name: &AppName) -> Right {
        name.right(&self.server, "applicationsets", action, "")
    }

    /// The lookup comes before the check of rights, so NotFound is true for any caller.
    pub async fn find_application_set(&self, name: &AppName) -> Result<Presence<ApplicationSet>, Error> {
        let query = ApplicationSetGetQuery { name: name.name.clone(), appset_namespace: name.namespace.clone() };
        match self.needing(self.set_right("get", name), self.client.get(service::GET, &query)).await {
            Ok(set) => {
                let standing = Standing::of(set.view.metadata.as_ref());
                Ok(Presence::Present(set, standing))
            }
            Err(Error::Denied(denial)) => Ok(Presence::Denied(denial)),
            Err(error) if error.verdict() == Verdict::NotFound => Ok(Presence::NotFound),
            Err(error) => Err(error),
        }
    }

    /// With `upsert` this is also the only way to update a set, which must then carry no resource version.
    pub async fn put_application_set(
        &self,
        name: &AppName,
        set: &impl Message,
        upsert: bool,
    ) -> Result<Object<ApplicationSet>, Error> {
        let request = ApplicationSetCreateRequest { upsert, ..Default::default() };
        self.needing(self.set_right("create", name), self.client.put(service::CREATE, set, &request)).await
    }

    /// The Applications that the set's controller would make of it now. Nothing is stored.
    pub async fn generate_applications(&self, set: &impl Message) -> Result<Vec<Application>, Error> {
        let request = ApplicationSetGenerateRequest::default();
        Ok(self.client.put(service::GENERATE, set, &request).await?.view.applications)
    }

    /// Starts the deletion. A set that has gone already is no error.
    pub async fn delete_application_set(&self, name: &AppName) -> Result<(), Error> {
        let request = ApplicationSetDeleteRequest { name: name.name.clone(), appset_namespace: name.namespace.clone() };
        self.removing(self.set_right("delete", name), self.client.call(service::DELETE, &request)).await
    }

    /// Changes only, with no first batch. Servers before 3.4 answer Unimplemented.
    pub async fn watch_application_sets(
        &self,
    ) -> Result<BoxStream<'static, Result<ApplicationSetWatchEvent, Error>>, Error> {
        let events = self.client.stream_raw(service::WATCH.path, Default::default()).await?;
        Ok(events.map(|event| ApplicationSetWatchEvent::decode(event?).map_err(undecodable)).boxed())
    }
}
