//! Calls about Applications.

use std::fmt;

use prost::Message;
use serde::{Deserialize, Serialize};

pub use super::fleet::{EncodedEvent, FirstBatch};
use super::{
    Error, Object, Presence, Right, Server, Session, Standing,
    verdict::Verdict,
    wire::{
        application::{
            ApplicationCreateRequest, ApplicationDeleteRequest, ApplicationQuery, ApplicationUpdateRequest,
            OperationTerminateRequest, RevisionMetadataQuery, application_service as service,
        },
        kubernetes::ObjectMeta,
        v1alpha1::Application,
    },
};

/// Names an Application or an ApplicationSet. An empty namespace is Argo CD's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppName {
    /// Its name within the namespace.
    pub name: String,
    /// Its Kubernetes namespace.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
}

impl AppName {
    /// The name that an object's metadata gives.
    pub fn of(metadata: Option<&ObjectMeta>) -> Self {
        let (name, namespace) = metadata.map(|metadata| (metadata.name(), metadata.namespace())).unwrap_or_default();
        Self { name: name.to_owned(), namespace: namespace.to_owned() }
    }

    /// The name as Argo CD's RBAC and CLI write it.
    pub fn qualified(&self, server: &Server) -> String {
        match server.short_namespace(&self.namespace) {
            "" => self.name.clone(),
            namespace => format!("{namespace}/{}", self.name),
        }
    }

    pub(super) fn query(&self) -> ApplicationQuery {
        let Self { name, namespace } = self.clone();
        ApplicationQuery { name: Some(name), app_namespace: Some(namespace), ..ApplicationQuery::default() }
    }

    pub(super) fn right(&self, server: &Server, resource: &str, action: &str, project: &str) -> Right {
        Right::new(resource, action, &format!("{project}/{}", self.qualified(server)))
    }
}

impl fmt::Display for AppName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{}{separator}{}", self.namespace, self.name)
    }
}

/// An Application's name and the project that it is in, which every call about it needs.
pub struct Placed<'a> {
    /// The Application.
    pub name: &'a AppName,
    /// The project that Argo CD has it in, or is to create it in.
    pub project: &'a str,
}

impl Application {
    /// Its name and namespace.
    pub fn name(&self) -> AppName {
        AppName::of(self.metadata.as_ref())
    }

    /// The project that it is in.
    pub fn project(&self) -> &str {
        project_or_default(self.spec.as_ref().map_or("", |spec| spec.project()))
    }

    /// Whether deleting it deletes its workloads.
    pub fn cascades(&self) -> bool {
        let mut finalizers = self.metadata.iter().flat_map(|metadata| &metadata.finalizers);
        finalizers.any(|name| name.starts_with("resources-finalizer.argocd.argoproj.io"))
    }

    /// The ApplicationSet that generated this Application.
    pub fn generator(&self) -> Option<&str> {
        let owners = &self.metadata.as_ref()?.owner_references;
        owners.iter().find(|owner| owner.kind() == "ApplicationSet").map(|owner| owner.name())
    }
}

/// Argo CD takes an empty project for `default`.
pub fn project_or_default(project: &str) -> &str {
    if project.is_empty() { "default" } else { project }
}

impl Session {
    fn app_right(&self, action: &str, app: &Placed) -> Right {
        app.name.right(&self.server, "applications", action, app.project)
    }

    /// Looks in each project that the Application may be in. Argo CD says NotFound only when asked with a project.
    pub async fn find_application(&self, name: &AppName, projects: &[&str]) -> Result<Presence<Application>, Error> {
        self.search(name, &Vec::from_iter(projects.iter().copied().map(Some).chain([None]))).await
    }

    /// Looks for an Application that is probably not there, in the way that costs Argo CD least: each Get is one of the
    /// 50 requests a second that it allows itself to Kubernetes, so its cache is asked first.
    ///
    /// This misses one that is very new, or in another project. So its "absent" justifies a create, which never
    /// overwrites, and nothing else.
    pub async fn glance_for_application(&self, place: &Placed<'_>) -> Result<Presence<Application>, Error> {
        // On older servers, only Get tells of a namespace that is not enabled.
        if self.server.short_namespace(&place.name.namespace).is_empty()
            && self.ask_cache(place.name, Some(place.project)).await? == Some(Verdict::NotFound)
        {
            return Ok(Presence::Unlisted);
        }
        self.search(place.name, &[Some(place.project)]).await
    }

    /// Whether Argo CD's cache lacks the Application in its project, and shows it in no other. The cache lags, so that
    /// tells something only of an Application that has just been deleted.
    pub async fn has_left_cache(&self, place: &Placed<'_>) -> Result<bool, Error> {
        Ok(self.ask_cache(place.name, Some(place.project)).await? == Some(Verdict::NotFound)
            && self.ask_cache(place.name, None).await? == Some(Verdict::GoneOrHidden))
    }

    /// How a Get would be refused if Argo CD answered it from its cache.
    ///
    /// No call does just that, and a List by name first copies every Application of the namespace. But this call looks up
    /// one name in the cache, and then fails without any work, since no history has the entry that it asks for.
    async fn ask_cache(&self, name: &AppName, project: Option<&str>) -> Result<Option<Verdict>, Error> {
        let query = RevisionMetadataQuery {
            name: Some(name.name.clone()),
            app_namespace: Some(name.namespace.clone()),
            project: project.map(str::to_owned),
            revision: Some(String::new()),
            version_id: Some(-1),
        };
        match self.client.call(service::REVISION_CHART_DETAILS, &query).await {
            // After any other failure a Get is worth trying, but here it would wait as long again.
            Err(error @ (Error::Deadline(_) | Error::Busy(_))) => Err(error),
            reply => Ok(reply.err().map(|error| error.verdict())),
        }
    }

    async fn search(&self, name: &AppName, projects: &[Option<&str>]) -> Result<Presence<Application>, Error> {
        let mut denied = None;
        for &project in projects {
            let query = ApplicationQuery { projects: project.into_iter().map(str::to_owned).collect(), ..name.query() };
            let error = match self.client.get(service::GET, &query).await {
                Ok(app) => {
                    let standing = Standing::of(app.view.metadata.as_ref());
                    return Ok(Presence::Present(app, standing));
                }
                Err(error) => error,
            };
            match (error.verdict(), project) {
                (Verdict::NotFound, _) | (Verdict::GoneOrHidden, None) => {}
                (Verdict::GoneOrHidden, Some(project)) => denied = denied.or(Some((error, project))),
                (Verdict::Stranded, _) => return Ok(Presence::Stranded { cause: error.message().to_owned() }),
                _ => return Err(error),
            }
        }
        let Some((error, project)) = denied else { return Ok(Presence::NotFound) };
        Ok(Presence::Denied(self.denial(&error, self.app_right("get", &Placed { name, project })).await?))
    }

    /// Never overwrites. With `validate`, Argo CD renders the manifests first.
    pub async fn create_application(
        &self,
        place: &Placed<'_>,
        app: &impl Message,
        validate: bool,
    ) -> Result<Object<Application>, Error> {
        let request = ApplicationCreateRequest { validate: Some(validate), ..Default::default() };
        self.needing(self.app_right("create", place), self.client.put(service::CREATE, app, &request)).await
    }

    /// The last writer wins, and validation would widen the gap between Argo CD's own read and write. So this never
    /// validates, and `app` should come straight from a Get.
    pub async fn update_application(&self, now: &Placed<'_>, app: &impl Message) -> Result<Object<Application>, Error> {
        let request = ApplicationUpdateRequest {
            validate: Some(false),
            project: Some(now.project.to_owned()),
            application: None,
        };
        self.needing(self.app_right("update", now), self.client.put(service::UPDATE, app, &request)).await
    }

    /// Starts the deletion, with `cascade` of its workloads too. One that has gone already is no error.
    pub async fn delete_application(
        &self,
        app: &Placed<'_>,
        cascade: bool,
        propagation: Option<&str>,
    ) -> Result<(), Error> {
        let request = ApplicationDeleteRequest {
            name: Some(app.name.name.clone()),
            app_namespace: Some(app.name.namespace.clone()),
            project: Some(app.project.to_owned()),
            cascade: Some(cascade),
            propagation_policy: propagation.filter(|_| cascade).map(str::to_owned),
        };
        self.removing(self.app_right("delete", app), self.client.call(service::DELETE, &request)).await
    }

    /// Stops a running sync. None to stop is no error.
    pub async fn terminate_operation(&self, app: &Placed<'_>) -> Result<(), Error> {
        let request = OperationTerminateRequest {
            name: Some(app.name.name.clone()),
            app_namespace: Some(app.name.namespace.clone()),
            project: Some(app.project.to_owned()),
        };
        match self.needing(self.app_right("sync", app), self.client.call(service::TERMINATE_OPERATION, &request)).await
        {
            Err(error) if !matches!(error.verdict(), Verdict::NotFound | Verdict::NoOperation) => Err(error),
            _ => Ok(()),
        }
    }
}
