//! One test's share of the Argo CD that all tests use, and the calls that most of them make.

use std::{
    fmt::Debug,
    ops::Deref,
    sync::atomic::{AtomicU32, Ordering},
};

pub use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::Api;
pub use testbed::{
    ArgoCd, IN_CLUSTER,
    argocd::{Channel, Role, escaped},
    becomes, eventually,
    wire::{application::*, kubernetes::*, project::*, v1alpha1::*},
};
use testbed::{ControlPlane, kubernetes::Component, repositories::GitRepository, runtime, wire::account::CanIRequest};
use tokio::sync::{OnceCell, RwLock};
pub use tonic::Code::{
    Aborted, AlreadyExists, FailedPrecondition, Internal, InvalidArgument, NotFound, OutOfRange, PermissionDenied,
    Unauthenticated, Unimplemented, Unknown,
};
use tonic::{Code, Response, Status};

pub const CASCADE: &str = "resources-finalizer.argocd.argoproj.io";

pub type Reply<T> = Result<Response<T>, Status>;

static SERVERS: OnceCell<Result<(ControlPlane, ArgoCd)>> = OnceCell::const_new();
static TURN: RwLock<()> = RwLock::const_new(());
static COUNT: AtomicU32 = AtomicU32::new(0);

pub struct Fixture {
    argocd: ArgoCd,
    pub plane: ControlPlane,
    /// Of this test's namespace, and of whatever it creates in Argo CD.
    pub name: String,
    /// Holds the ConfigMap `settings` in the folder `app`.
    pub git: GitRepository,
    _turn: Box<dyn Send + Sync>,
}

impl Deref for Fixture {
    type Target = ArgoCd;

    fn deref(&self) -> &ArgoCd {
        &self.argocd
    }
}

impl Fixture {
    pub async fn new() -> Result<Self> {
        Self::with(Box::new(TURN.read().await)).await
    }

    /// For a test that changes the whole server. No other runs meanwhile.
    pub async fn alone() -> Result<Self> {
        Self::with(Box::new(TURN.write().await)).await
    }

    async fn with(turn: Box<dyn Send + Sync>) -> Result<Self> {
        let launch = async {
            let plane = ControlPlane::launch().await?;
            let argocd = ArgoCd::launch(&plane).await?;
            plane.start(Component::ControllerManager).await?;
            Ok((plane, argocd))
        };
        let servers = SERVERS.get_or_init(|| runtime::run(launch)).await.as_ref();
        let (plane, argocd) = servers.map_err(|error| anyhow::anyhow!("{error:#}"))?.clone();
        let name = format!("contract-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        plane.create_namespace(&name).await?;
        let git = GitRepository::new().await?;
        git.commit_config_map("app", "settings", "first").await?;
        Ok(Self { argocd, plane, name, git, _turn: turn })
    }

    /// A caller who has these rules, each a resource, an action, an object and an effect.
    pub async fn user(&self, rules: &[&str]) -> Result<Channel> {
        let lines: Vec<_> = rules.iter().map(|rule| format!("p, {}, {rule}", self.name)).collect();
        let token = self.account(&self.name, &lines.iter().map(String::as_str).collect::<Vec<_>>()).await?;
        Ok(self.caller(&token))
    }

    /// Creates a project that permits everything but for `edit`, and waits until Applications can use it.
    pub async fn create_project(&self, edit: impl FnOnce(&mut AppProjectSpec)) -> Result<AppProject> {
        let project = create_project(self.admin(), self.open_project(edit), false).await?.into_inner();
        let mut probe = self.app(|spec| (spec.project, spec.destination) = (text(&self.name), None));
        meta(&mut probe).name = text("probe");
        eventually("the project to be usable", || async {
            let refusal =
                create(self.admin(), &probe).await.err().context("an app with no destination was accepted")?;
            ensure!(!refusal.message().contains("project does not exist"), "{refusal}");
            Ok(())
        })
        .await?;
        Ok(project)
    }

    pub fn open_project(&self, edit: impl FnOnce(&mut AppProjectSpec)) -> AppProject {
        let anywhere = ApplicationDestination { server: text("*"), namespace: text("*"), name: None };
        let mut spec = AppProjectSpec { source_repos: vec!["*".into()], destinations: vec![anywhere], ..default() };
        edit(&mut spec);
        AppProject { metadata: named(&self.name), spec: Some(spec), status: None }
    }

    /// An Application in the project `default` that deploys `app` to this test's namespace.
    pub fn app(&self, edit: impl FnOnce(&mut ApplicationSpec)) -> Application {
        let mut spec = ApplicationSpec {
            project: text("default"),
            source: Some(ApplicationSource { repo_url: text(self.git.url()), path: text("app"), ..default() }),
            destination: Some(ApplicationDestination {
                server: text(IN_CLUSTER),
                namespace: text(&self.name),
                name: None,
            }),
            ..default()
        };
        edit(&mut spec);
        Application { metadata: named(&self.name), spec: Some(spec), ..default() }
    }

    pub async fn create_app(&self, edit: impl FnOnce(&mut ApplicationSpec)) -> Result<Application> {
        Ok(create(self.admin(), &self.app(edit)).await?.into_inner())
    }

    /// Gets this test's Application. `project` is empty for no hint.
    pub async fn get(&self, caller: &Channel, project: &str) -> Reply<Application> {
        let project = if project.is_empty() { vec![] } else { vec![project.into()] };
        caller.applications().get(ApplicationQuery { name: text(&self.name), project, ..default() }).await
    }

    pub async fn delete(&self, caller: &Channel, request: ApplicationDeleteRequest) -> Reply<ApplicationResponse> {
        caller.applications().delete(ApplicationDeleteRequest { name: text(&self.name), ..request }).await
    }

    /// Waits until the status of this test's Application passes `check`.
    pub async fn status(&self, what: &str, check: impl Fn(&ApplicationStatus) -> bool) -> Result<ApplicationStatus> {
        eventually(what, || async {
            let status = self.application(&self.name).await?.and_then(|found| found.status).context("no status")?;
            ensure!(check(&status), "{status:?}");
            Ok(status)
        })
        .await
    }

    pub async fn gone(&self, application: &str) -> Result<()> {
        becomes("the Application", None, || self.application(application)).await
    }

    /// The value in a ConfigMap of this test's namespace.
    pub async fn deployed(&self, name: &str) -> Result<Option<String>> {
        let found = Api::<ConfigMap>::namespaced(self.plane.client(), &self.name).get_opt(name).await?;
        Ok(found.and_then(|config_map| config_map.data?.remove("value")))
    }
}

/// Creates an Application without validation.
pub async fn create(caller: &Channel, application: &Application) -> Reply<Application> {
    let request =
        ApplicationCreateRequest { application: Some(application.clone()), validate: Some(false), upsert: None };
    caller.applications().create(request).await
}

pub async fn update(caller: &Channel, application: &Application, project: &str) -> Reply<Application> {
    let application = Some(application.clone());
    caller
        .applications()
        .update(ApplicationUpdateRequest { application, validate: Some(false), project: text(project) })
        .await
}

pub async fn create_project(caller: &Channel, project: AppProject, upsert: bool) -> Reply<AppProject> {
    caller.projects().create(ProjectCreateRequest { project: Some(project), upsert }).await
}

pub async fn can(caller: &Channel, action: &str, resource: &str, object: &str) -> Result<bool> {
    let question = CanIRequest { resource: resource.into(), action: action.into(), subresource: object.into() };
    Ok(caller.accounts().can_i(question).await?.into_inner().value == "yes")
}

#[track_caller]
pub fn assert_refused<T: Debug>(reply: Reply<T>, code: Code, words: &str) {
    let status = reply.expect_err(words);
    // Releases differ in which messages begin with a capital.
    let says = status.message().to_lowercase().contains(&words.to_lowercase());
    assert!(status.code() == code && says, "expected {code:?} {words:?}, got {status:?}");
}

/// The denial that names nothing, which Argo CD also gives for what is absent.
#[track_caller]
pub fn assert_denied_bare<T: Debug>(reply: Reply<T>) {
    let status = reply.expect_err("a denial");
    assert_eq!((status.code(), status.message()), (PermissionDenied, "permission denied"));
}

pub fn text(value: impl Into<String>) -> Option<String> {
    Some(value.into())
}

pub fn default<T: Default>() -> T {
    T::default()
}

pub fn pairs<T: FromIterator<(String, String)>>(entries: &[(&str, &str)]) -> T {
    entries.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

pub fn named(name: &str) -> Option<ObjectMeta> {
    Some(ObjectMeta { name: text(name), ..default() })
}

pub fn meta(application: &mut Application) -> &mut ObjectMeta {
    application.metadata.get_or_insert_default()
}

pub fn source(spec: &mut ApplicationSpec) -> &mut ApplicationSource {
    spec.source.get_or_insert_default()
}
