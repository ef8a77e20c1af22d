//! Calls about Projects and their roles' tokens.

use prost::Message;

use super::{
    Error, Object, Presence, Right, Session, Standing,
    verdict::Verdict,
    wire::{
        project::{ProjectQuery, ProjectTokenCreateRequest, ProjectTokenDeleteRequest, project_service as service},
        v1alpha1::AppProject,
    },
};

fn right(action: &str, project: &str) -> Right {
    Right::new("projects", action, project)
}

impl Session {
    /// The project `default` is built in.
    pub async fn find_project(&self, name: &str) -> Result<Presence<AppProject>, Error> {
        let query = ProjectQuery { name: name.to_owned() };
        match self.needing(right("get", name), self.client.get(service::GET, &query)).await {
            Ok(project) => {
                let built_in = name == "default";
                let standing = if built_in { Standing::BuiltIn } else { Standing::of(project.view.metadata.as_ref()) };
                Ok(Presence::Present(project, standing))
            }
            Err(Error::Denied(denial)) => Ok(Presence::Denied(denial)),
            Err(error) if error.verdict() == Verdict::NotFound => Ok(Presence::NotFound),
            Err(error) => Err(error),
        }
    }

    /// Never overwrites.
    pub async fn create_project(&self, name: &str, project: &impl Message) -> Result<Object<AppProject>, Error> {
        self.needing(right("create", name), self.client.put(service::CREATE, project, &Default::default())).await
    }

    /// Writes the whole object, its issued tokens included, and only if its resource version is current.
    pub async fn update_project(&self, name: &str, project: &impl Message) -> Result<Object<AppProject>, Error> {
        self.needing(right("update", name), self.client.put(service::UPDATE, project, &Default::default())).await
    }

    /// Refused while Applications use it. One that has gone already is no error.
    pub async fn delete_project(&self, name: &str) -> Result<(), Error> {
        let query = ProjectQuery { name: name.to_owned() };
        self.removing(right("delete", name), self.client.call(service::DELETE, &query)).await
    }

    /// Returns the JWT, which Argo CD never shows again. It does not expire if `expires_in` is 0.
    pub async fn create_token(&self, request: &ProjectTokenCreateRequest) -> Result<String, Error> {
        let call = self.client.call(service::CREATE_TOKEN, request);
        Ok(self.needing(right("update", &request.project), call).await?.token)
    }

    /// Revokes a token. One that has gone already is no error.
    pub async fn delete_token(&self, project: &str, role: &str, id: &str) -> Result<(), Error> {
        // Where no token has the id, Argo CD deletes the one issued at `iat`.
        let request = ProjectTokenDeleteRequest { project: project.into(), role: role.into(), id: id.into(), iat: -1 };
        self.removing(right("update", project), self.client.call(service::DELETE_TOKEN, &request)).await
    }
}
