//! One Argo CD for the tests: the real one where its binary is at hand, else the simulator.

mod admin;
mod by_hand;
mod channel;
mod counts;
mod real;
mod replica;
mod simulated;
mod target;

use std::{net::SocketAddr, ops::Deref, path::PathBuf, sync::Arc};

pub use admin::{Admin, Storage};
use anyhow::{Context, Result, ensure};
pub use by_hand::escaped;
pub use channel::Channel;
use real::{Real, stored::Stored};
pub use replica::{Replica, ReplicaSetup};
use simulated::Simulated;
pub use target::TargetCluster;

use crate::{
    ControlPlane, Kind, announce, eventually,
    net::{http::Upstream, tls::Authority},
    simulator::Simulator,
    tools,
    wire::version::VersionQuery,
};

const TOKEN_SECONDS: i64 = 24 * 60 * 60;

/// A part of Argo CD that can be stopped.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    Server,
    RepoServer,
    Controller,
    SetController,
}

/// A running Argo CD, which speaks native gRPC and gRPC-Web over TLS. It ends when the last clone is dropped.
///
/// It has the methods of its [`Admin`]. The real one syncs ConfigMaps, Namespaces, Deployments and kinds whose group
/// ends in `.test`, and no others.
#[derive(Clone)]
pub struct ArgoCd {
    backend: Arc<Backend>,
    plane: ControlPlane,
    authority: Authority,
    upstream: Upstream,
    admin: Admin,
    version: String,
}

enum Backend {
    Real(Box<Real>),
    Simulated(Simulated),
}

impl ArgoCd {
    /// The control-plane namespace.
    pub const NAMESPACE: &str = "argocd";

    /// The other namespaces in which Applications and ApplicationSets may live.
    pub const APP_NAMESPACES: &str = "apps-*";

    /// The real binary, if `ARGOCD_BIN` names one or `argocd` is on `PATH`.
    pub fn binary() -> Option<PathBuf> {
        tools::path_from("ARGOCD_BIN").or_else(|| tools::on_path("argocd"))
    }

    /// Starts Argo CD on `plane`, and says which one it is.
    pub async fn launch(plane: &ControlPlane) -> Result<Self> {
        Self::launch_from(Self::binary(), plane).await
    }

    /// Starts the simulator, even where a real Argo CD is at hand.
    pub async fn simulate(plane: &ControlPlane) -> Result<Self> {
        Self::launch_from(None, plane).await
    }

    async fn launch_from(binary: Option<PathBuf>, plane: &ControlPlane) -> Result<Self> {
        let authority = Authority::new()?;
        let (address, admin_token, backend) = match binary {
            Some(binary) => {
                let binary = binary.canonicalize().with_context(|| format!("ARGOCD_BIN: {}", binary.display()))?;
                let real = Real::launch(&binary, plane, &authority).await?;
                (real.address(), real.accounts.admin_token(), Backend::Real(Box::new(real)))
            }
            None => {
                let simulated = Simulated::launch(plane, &authority).await?;
                let token = simulated.simulator.mint_token("admin", TOKEN_SECONDS);
                (simulated.address(), token, Backend::Simulated(simulated))
            }
        };
        let upstream = Upstream::new(address, &authority)?;
        let channel = Channel::anonymous(upstream.clone()).with_token(&admin_token);
        let version = channel.versions().version(VersionQuery {}).await?.into_inner().version;
        let admin = match &backend {
            Backend::Real(_) => Admin { channel, stored: Arc::new(Stored::new(plane)) },
            Backend::Simulated(simulated) => Admin { channel, stored: Arc::new(simulated.simulator.clone()) },
        };
        let argocd = Self { backend: Arc::new(backend), plane: plane.clone(), authority, upstream, admin, version };
        announce(&format!("using {}", argocd.description()));
        Ok(argocd)
    }

    pub fn is_real(&self) -> bool {
        matches!(*self.backend, Backend::Real(_))
    }

    /// The simulator, unless this is the real Argo CD.
    pub fn simulator(&self) -> Option<&Simulator> {
        match &*self.backend {
            Backend::Real(_) => None,
            Backend::Simulated(simulated) => Some(&simulated.simulator),
        }
    }

    /// Which Argo CD this is, in words.
    pub fn description(&self) -> String {
        match *self.backend {
            Backend::Real(_) => format!("the real Argo CD {}", self.version),
            Backend::Simulated(_) => "the Argo CD simulator (set ARGOCD_BIN to use a real one)".into(),
        }
    }

    /// The version that the server reports, such as `v3.5.1+abcdef0`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Whether the server is of this release or a later one.
    pub fn at_least(&self, major: u32, minor: u32) -> bool {
        let mut numbers = self.version.trim_start_matches('v').split('.').map(|number| number.parse().ok());
        (numbers.next().flatten(), numbers.next().flatten()) >= (Some(major), Some(minor))
    }

    /// Whether the server is new enough for a kind.
    pub fn serves(&self, kind: Kind) -> bool {
        let (major, minor) = kind.traits().since;
        self.at_least(major, minor)
    }

    pub fn address(&self) -> SocketAddr {
        self.upstream.address()
    }

    /// The issuer of the server's certificate, and of its proxies' certificates.
    pub fn authority(&self) -> &Authority {
        &self.authority
    }

    pub fn ca_pem(&self) -> String {
        self.authority.pem()
    }

    /// Typed clients with every right.
    pub fn admin(&self) -> &Channel {
        &self.admin.channel
    }

    /// Typed clients that present `token`.
    pub fn caller(&self, token: &str) -> Channel {
        self.admin().with_token(token)
    }

    /// Typed clients that present no token.
    pub fn anonymous(&self) -> Channel {
        Channel::anonymous(self.upstream.clone())
    }

    /// Creates an account with these lines of `policy.csv`, and returns a token for it.
    pub async fn account(&self, name: &str, policy: &[&str]) -> Result<String> {
        self.add_account(name, None, policy).await
    }

    /// Like [`Self::account`], for an account that can also log in with a password.
    pub async fn password_account(&self, name: &str, password: &str, policy: &[&str]) -> Result<String> {
        self.add_account(name, Some(password), policy).await
    }

    async fn add_account(&self, name: &str, password: Option<&str>, policy: &[&str]) -> Result<String> {
        match &*self.backend {
            Backend::Real(real) => real.accounts.add(name, password).await?,
            Backend::Simulated(simulated) => simulated.simulator.add_account(name, password),
        }
        self.set_policy(name, policy).await?;
        let token = self.token(name, TOKEN_SECONDS);
        eventually(&format!("Argo CD to know the account {name}"), || async {
            ensure!(self.accepts(&token).await?, "its token is not accepted");
            Ok(())
        })
        .await?;
        Ok(token)
    }

    /// Gives an account a new password, which voids the tokens that it was issued in earlier seconds.
    pub async fn change_password(&self, account: &str, password: &str) -> Result<()> {
        match &*self.backend {
            Backend::Real(real) => real.accounts.change_password(account, password).await?,
            Backend::Simulated(simulated) => simulated.simulator.add_account(account, Some(password)),
        }
        Ok(())
    }

    /// A further token for an account. With a negative lifetime it has expired already.
    pub fn token(&self, account: &str, expires_in_seconds: i64) -> String {
        match &*self.backend {
            Backend::Real(real) => real.accounts.token(account, expires_in_seconds),
            Backend::Simulated(simulated) => simulated.simulator.mint_token(account, expires_in_seconds),
        }
    }

    /// Replaces the lines of `policy.csv` that were given for an account, and waits until they are in force.
    pub async fn set_policy(&self, account: &str, policy: &[&str]) -> Result<()> {
        let csv = policy.join("\n");
        match &*self.backend {
            Backend::Real(real) => real.accounts.set_policy(account, &csv).await?,
            Backend::Simulated(simulated) => simulated.set_policy(account, csv),
        }
        Ok(())
    }

    /// Lets callers with no valid token in, with no rights. This affects every test that shares the server.
    pub async fn set_anonymous(&self, enabled: bool) -> Result<()> {
        match &*self.backend {
            Backend::Real(real) => real.accounts.set_anonymous(enabled).await?,
            Backend::Simulated(simulated) => simulated.simulator.set_anonymous(enabled),
        }
        Ok(())
    }

    /// Kills a role. This affects every test that shares the server.
    pub async fn stop(&self, role: Role) {
        match &*self.backend {
            Backend::Real(real) => real.process(role).kill(),
            Backend::Simulated(simulated) => simulated.stop(role).await,
        }
    }

    /// Starts a role, unless it is running.
    pub async fn start(&self, role: Role) -> Result<()> {
        match &*self.backend {
            Backend::Real(real) => real.start(role).await,
            Backend::Simulated(simulated) => simulated.start(role).await,
        }
    }

    /// The end of a role's log. The simulator keeps none.
    pub fn log_tail(&self, role: Role) -> String {
        match &*self.backend {
            Backend::Real(real) => real.process(role).log_tail(),
            Backend::Simulated(_) => String::new(),
        }
    }

    /// A new cluster that passes Argo CD's connection test and can be synced to.
    pub async fn target_cluster(&self) -> Result<TargetCluster> {
        self.target_cluster_on(&self.plane).await
    }

    /// The same on any API server. The simulator tests its connection there, but deploys to Argo CD's own.
    pub async fn target_cluster_on(&self, plane: &ControlPlane) -> Result<TargetCluster> {
        let target = TargetCluster::open(plane).await?;
        if let Backend::Real(real) = &*self.backend {
            real.admit(target.access().address)?;
        }
        Ok(target)
    }

    /// Where the workloads that are synced to a cluster end up.
    pub fn plane_of<'a>(&'a self, target: &'a TargetCluster) -> &'a ControlPlane {
        if self.is_real() { &target.plane } else { &self.plane }
    }
}

impl Deref for ArgoCd {
    type Target = Admin;

    fn deref(&self) -> &Admin {
        &self.admin
    }
}
