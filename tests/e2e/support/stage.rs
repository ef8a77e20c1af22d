use std::{path::Path, sync::LazyLock};

use anyhow::{Result, anyhow};
use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use testbed::{
    ArgoCd, ControlPlane,
    argocd::Role,
    kubernetes::{Access, Component},
    provider, runtime,
};
use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

/// Set-up that runs once, and whose failure every test then reports.
type Once<T> = LazyLock<Shared<BoxFuture<'static, Result<T, String>>>>;

static SERVERS: Once<(ControlPlane, ArgoCd)> = LazyLock::new(|| once(launch()));
static PROVIDER_ACCOUNT: Once<Access> = LazyLock::new(|| once(install_provider()));
static SECOND_PLANE: Once<ControlPlane> = LazyLock::new(|| once(ControlPlane::launch_whole()));
static TURNS: RwLock<()> = RwLock::const_new(());

/// One test's turn on the control plane and the Argo CD that all tests of this process share.
///
/// A test holds one at a time: asking for a second while another test waits to be alone would deadlock.
pub struct Stage {
    pub plane: ControlPlane,
    pub argocd: ArgoCd,
    turn: Option<Turn>,
}

enum Turn {
    Shared { _guard: RwLockReadGuard<'static, ()> },
    Alone(RwLockWriteGuard<'static, ()>),
    Private { provider_account: Access },
}

impl Stage {
    /// A turn beside other tests.
    pub async fn shared() -> Result<Self> {
        Self::with(Turn::Shared { _guard: TURNS.read().await }).await
    }

    /// A turn alone. Afterwards, whatever was stopped is started again and anonymous access is turned off.
    pub async fn exclusive() -> Result<Self> {
        Self::with(Turn::Alone(TURNS.write().await)).await
    }

    /// Servers of its own, for a test that would spoil the shared ones, as by replacing the CRDs.
    pub async fn private() -> Result<Self> {
        let (plane, argocd) = runtime::run(launch()).await?;
        let provider_account = runtime::run(install_provider_on(plane.clone())).await?;
        Ok(Self { plane, argocd, turn: Some(Turn::Private { provider_account }) })
    }

    async fn with(turn: Turn) -> Result<Self> {
        let (plane, argocd) = SERVERS.clone().await.map_err(|error| anyhow!(error))?;
        Ok(Self { plane, argocd, turn: Some(turn) })
    }

    /// The provider's ServiceAccount. The first call installs its CRDs and starts the garbage collector.
    pub async fn provider_account(&self) -> Result<Access> {
        match &self.turn {
            Some(Turn::Private { provider_account }) => Ok(provider_account.clone()),
            _ => PROVIDER_ACCOUNT.clone().await.map_err(|error| anyhow!(error)),
        }
    }

    /// Another cluster, which shares nothing with the first. It starts when it is first asked for.
    pub async fn second_plane() -> Result<ControlPlane> {
        SECOND_PLANE.clone().await.map_err(|error| anyhow!(error))
    }

    /// The folder of the provider's CRDs.
    pub fn crds() -> &'static Path {
        Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/package/crds"))
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if let Some(Turn::Alone(guard)) = self.turn.take() {
            let (plane, argocd) = (self.plane.clone(), self.argocd.clone());
            runtime::detach(async move {
                if let Err(error) = reset(&plane, &argocd).await {
                    testbed::announce(&format!("the servers did not recover from a test: {error:#}"));
                }
                drop(guard);
            });
        }
    }
}

fn once<T: Clone + Send + 'static>(
    setup: impl Future<Output = Result<T>> + Send + 'static,
) -> Shared<BoxFuture<'static, Result<T, String>>> {
    runtime::run(setup).map(|outcome| outcome.map_err(|error| format!("{error:#}"))).boxed().shared()
}

async fn launch() -> Result<(ControlPlane, ArgoCd)> {
    let plane = ControlPlane::launch().await?;
    let argocd = ArgoCd::launch(&plane).await?;
    Ok((plane, argocd))
}

async fn install_provider() -> Result<Access> {
    let (plane, _) = SERVERS.clone().await.map_err(|error| anyhow!(error))?;
    install_provider_on(plane).await
}

async fn install_provider_on(plane: ControlPlane) -> Result<Access> {
    plane.install_crds(Stage::crds()).await?;
    // A collector that is running already would take half a minute to notice the new kinds.
    plane.stop(Component::ControllerManager);
    plane.start(Component::ControllerManager).await?;
    provider::account(&plane, "provider-argocd", Stage::crds()).await
}

async fn reset(plane: &ControlPlane, argocd: &ArgoCd) -> Result<()> {
    for component in [Component::Etcd, Component::ApiServer, Component::ControllerManager] {
        plane.start(component).await?;
    }
    for role in [Role::Server, Role::RepoServer, Role::Controller, Role::SetController] {
        argocd.start(role).await?;
    }
    argocd.set_anonymous(false).await
}
