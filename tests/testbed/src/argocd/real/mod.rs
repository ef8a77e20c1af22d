//! A real Argo CD, as local processes.

mod accounts;
mod install;
mod replica;
pub mod stored;

use std::{
    env,
    fs::{self, Permissions},
    net::SocketAddr,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

use anyhow::Result;
use tempfile::TempDir;

pub use self::replica::Replica;
use super::{ArgoCd, Channel, Role};
use crate::{
    ControlPlane,
    kubernetes::Access,
    net::{Network, Port, http::Upstream, tls::Authority},
    process::{Process, Program, scratch},
    tools,
    wire::{project::ProjectQuery, v1alpha1::AppProject},
};

pub struct Real {
    set_controller: Process,
    controller: Process,
    server: Process,
    repo_server: Process,
    redis: Process,
    pub accounts: accounts::Accounts,
    admin: Channel,
    /// With no flag yet.
    server_program: Program,
    site: Site,
}

/// The ports and files that the processes keep across restarts.
struct Site {
    /// Holds the application controller, whose metrics listen on all interfaces.
    network: Network,
    server: Port,
    server_metrics: Port,
    repo_server: Port,
    repo_server_metrics: Port,
    redis: Port,
    set_metrics: Port,
    set_probes: Port,
    set_webhook: Port,
    /// Taken inside the network, where it must differ from every port that is let out.
    controller_metrics: Port,
    folder: TempDir,
}

impl Real {
    pub async fn launch(binary: &Path, plane: &ControlPlane, authority: &Authority) -> Result<Self> {
        let site = Site::new()?;
        for address in [plane.admin().address, site.redis.address(), site.repo_server.address()] {
            site.network.let_out(address)?;
        }
        let argocd = site.common_setup(binary, plane).await?;
        let role = |name: &str| argocd.clone().named(name).env("ARGOCD_BINARY_NAME", name);
        let anonymous = Channel::anonymous(Upstream::new(site.server.address(), authority)?);
        let accounts = accounts::Accounts::new(plane, role("argocd"), anonymous.clone());
        install::install(plane, &authority.issue("argocd-server")?, accounts.signing_key()).await?;

        let real = Self {
            redis: site.redis().await?.spawn()?,
            repo_server: site.repo_server(role("argocd-repo-server")).spawn()?,
            server: site.server(role("argocd-server")).spawn()?,
            controller: site.controller(role("argocd-application-controller")).prepare()?,
            set_controller: site.set_controller(role("argocd-applicationset-controller")).prepare()?,
            admin: anonymous.with_token(&accounts.admin_token()),
            server_program: role("argocd-server"),
            accounts,
            site,
        };
        real.redis.ready(|| real.site.redis.probe()).await?;
        // The server goes first, since it creates the settings and the project that the controllers read.
        for role in [Role::Server, Role::RepoServer, Role::Controller, Role::SetController] {
            real.start(role).await?;
        }
        Ok(real)
    }

    pub fn address(&self) -> SocketAddr {
        self.site.server.address()
    }

    pub fn metrics_address(&self) -> SocketAddr {
        self.site.server_metrics.address()
    }

    /// Lets the application controller reach a target cluster.
    pub fn admit(&self, target: SocketAddr) -> Result<()> {
        self.site.network.let_out(target)
    }

    pub async fn start(&self, role: Role) -> Result<()> {
        let process = self.process(role);
        process.start()?;
        match role {
            Role::Server => process.ready(|| self.default_project()).await.map(drop),
            Role::RepoServer => process.ready(|| self.site.repo_server.probe()).await,
            // Nobody calls these, and they catch up with what was done before they were ready.
            Role::Controller | Role::SetController => Ok(()),
        }
    }

    pub fn process(&self, role: Role) -> &Process {
        match role {
            Role::Server => &self.server,
            Role::RepoServer => &self.repo_server,
            Role::Controller => &self.controller,
            Role::SetController => &self.set_controller,
        }
    }

    async fn default_project(&self) -> Result<AppProject> {
        Ok(self.admin.projects().get(ProjectQuery { name: "default".into() }).await?.into_inner())
    }
}

impl Site {
    fn new() -> Result<Self> {
        Ok(Self {
            network: Network::new()?,
            server: Port::reserve()?,
            server_metrics: Port::reserve()?,
            repo_server: Port::reserve()?,
            repo_server_metrics: Port::reserve()?,
            redis: Port::reserve()?,
            set_metrics: Port::reserve()?,
            set_probes: Port::reserve()?,
            set_webhook: Port::reserve()?,
            controller_metrics: Port::reserve()?,
            folder: scratch("argocd")?,
        })
    }

    /// The binary with the files and the environment that every role needs.
    async fn common_setup(&self, binary: &Path, plane: &ControlPlane) -> Result<Program> {
        let folder = |name| {
            let path = self.folder.path().join(name);
            fs::create_dir(&path).map(|()| path)
        };
        let programs = folder("bin")?;
        symlink(binary, programs.join("argocd"))?;
        symlink(tools::find("helm").await?, programs.join("helm"))?;
        symlink(tools::find("gpg").await?, programs.join("gpg"))?;
        let credential =
            r#"{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":"t"}}"#;
        for (name, script) in [
            // The repo server runs this on every render, even with signature checks off.
            ("git-verify-wrapper.sh", String::new()),
            // The real one would call AWS or Google.
            ("argocd-k8s-auth", format!("echo '{credential}'")),
        ] {
            fs::write(programs.join(name), format!("#!/bin/sh\n{script}\n"))?;
            fs::set_permissions(programs.join(name), Permissions::from_mode(0o755))?;
        }

        let kubeconfig = self.folder.path().join("kubeconfig");
        let access = Access { namespace: ArgoCd::NAMESPACE.into(), ..plane.admin().clone() };
        fs::write(&kubeconfig, access.kubeconfig())?;
        Ok(Program::new("argocd", binary)
            .env("PATH", format!("{}:{}", programs.display(), env::var("PATH")?))
            .env("KUBECONFIG", kubeconfig)
            .env("ARGOCD_FAKE_IN_CLUSTER", "true")
            .env("ARGOCD_GPG_ENABLED", "false")
            .env("ARGOCD_TLS_DATA_PATH", folder("tls")?)
            .env("ARGOCD_SSH_DATA_PATH", folder("ssh")?)
            .env("ARGOCD_PLUGINSOCKFILEPATH", folder("plugins")?)
            .env("ARGOCD_ASK_PASS_SOCK", self.folder.path().join("askpass.sock"))
            // Otherwise gRPC asks the resolver for a service configuration.
            .env("GRPC_ENABLE_TXT_SERVICE_CONFIG", "false")
            .thrifty())
    }

    async fn redis(&self) -> Result<Program> {
        Ok(Program::new("redis-server", tools::find("redis-server").await?)
            .flag("--bind", "127.0.0.1")
            .flag("--port", self.redis.number())
            .flag("--dir", self.folder.path())
            .flag("--save", ""))
    }

    fn repo_server(&self, program: Program) -> Program {
        on_loopback(program, &self.repo_server, &self.repo_server_metrics)
            .flag("--redis", self.redis.to_string())
            // A new commit is otherwise unseen for three minutes.
            .flag("--revision-cache-expiration", "1s")
    }

    fn server(&self, program: Program) -> Program {
        on_loopback(self.with_peers(program), &self.server, &self.server_metrics).args(["--hydrator-enabled"])
    }

    fn controller(&self, program: Program) -> Program {
        self.with_peers(program).flag("--metrics-port", self.controller_metrics.number()).inside(&self.network)
    }

    fn set_controller(&self, program: Program) -> Program {
        program
            .flag("--metrics-addr", self.set_metrics.to_string())
            .flag("--probe-addr", self.set_probes.to_string())
            .flag("--webhook-addr", self.set_webhook.to_string())
            .flag("--argocd-repo-server", self.repo_server.to_string())
            .flag("--applicationset-namespaces", format!("{},{}", ArgoCd::NAMESPACE, ArgoCd::APP_NAMESPACES))
            // Generators that would call a code host fail instead.
            .args(["--enable-scm-providers=false"])
    }

    fn with_peers(&self, program: Program) -> Program {
        self.with_servers(program).flag("--application-namespaces", ArgoCd::APP_NAMESPACES)
    }

    fn with_servers(&self, program: Program) -> Program {
        program.flag("--redis", self.redis.to_string()).flag("--repo-server", self.repo_server.to_string())
    }
}

fn on_loopback(program: Program, port: &Port, metrics: &Port) -> Program {
    program
        .flag("--address", "127.0.0.1")
        .flag("--port", port.number())
        .flag("--metrics-address", "127.0.0.1")
        .flag("--metrics-port", metrics.number())
}
