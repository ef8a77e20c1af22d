//! A real Crossplane as local processes: its core, its RBAC manager and composition functions.
//!
//! All of them listen on every interface, so they share a network that has only `lo`.

mod install;
mod revision;

use std::{
    env, fs,
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use install::{CLIENT_TLS, CORE, RBAC_MANAGER, SERVER_TLS};
pub use revision::Revision;
use serde_json::json;
use tempfile::TempDir;

use crate::{
    ControlPlane, announce,
    container::Registry,
    kubernetes::Object,
    net::{Listener, Network, http},
    process::{Process, Program, scratch},
};

const PACKAGES: &str = "pkg.crossplane.io/v1";
/// Ports inside the network. The RBAC manager's cannot be changed.
const RBAC_METRICS: u16 = 8080;
const CORE_HEALTH: u16 = 8081;
const CORE_METRICS: u16 = 8082;
const WEBHOOK: u16 = 9443;
const FIRST_FUNCTION: u16 = 9500;

/// Where Crossplane is on this machine.
pub struct Installation {
    binary: PathBuf,
    /// A checkout of the same version, for the CRDs and roles that the binary does not hold.
    source: PathBuf,
    /// A folder of function binaries, each named as Compositions refer to it.
    functions: PathBuf,
}

/// A running Crossplane that activates every kind. Dropping it ends it.
pub struct Crossplane {
    /// The one registry that it can reach.
    pub registry: Registry,
    plane: ControlPlane,
    core: Process,
    _helpers: Vec<Process>,
    _webhook: Listener,
    _folder: TempDir,
}

impl Installation {
    /// What `CROSSPLANE_BIN`, `CROSSPLANE_SOURCE` and `CROSSPLANE_FUNCTIONS` name, if they are set.
    pub fn from_environment() -> Result<Option<Self>> {
        let path = |name: &str| {
            let value = env::var_os(name).filter(|value| !value.is_empty());
            value.map(|value| fs::canonicalize(&value).with_context(|| format!("{name}={}", value.display())))
        };
        match ["CROSSPLANE_BIN", "CROSSPLANE_SOURCE", "CROSSPLANE_FUNCTIONS"].map(path) {
            [None, ..] => Ok(None),
            [Some(binary), Some(source), Some(functions)] => {
                Ok(Some(Self { binary: binary?, source: source?, functions: functions? }))
            }
            _ => bail!("CROSSPLANE_BIN needs CROSSPLANE_SOURCE and CROSSPLANE_FUNCTIONS too"),
        }
    }
}

impl Crossplane {
    pub async fn launch(installation: &Installation, plane: &ControlPlane) -> Result<Self> {
        let (network, registry, folder) = (Network::new()?, Registry::launch().await?, scratch("crossplane")?);
        network.let_out(plane.admin().address)?;
        network.let_out(registry.address())?;
        let webhook = network.let_in(loopback(WEBHOOK)).await?;
        let crossplane = Program::new("crossplane", &installation.binary).inside(&network).thrifty();
        let version = crossplane.clone().args(["--version"]).output().await?;
        announce(&format!("using the real Crossplane {}", version.trim()));

        install::accounts(plane, &installation.source, folder.path()).await?;
        let as_account = |name: &str| crossplane.clone().named(name).env("KUBECONFIG", folder.path().join(name));
        let is_v1 = version.trim().starts_with("v1.");
        let init = if is_v1 {
            install::init_of_v1(installation, folder.path())?.inside(&network)
        } else {
            install::init(as_account(CORE), &installation.source)
        };
        install::initialize(plane, init, webhook.address(), folder.path()).await?;
        let core = as_account(CORE)
            // With more large writes at once, each can outlast the API server's deadline on a small machine.
            .args(["core", "start", "--max-concurrent-package-establishers=2"])
            .flag("--tls-server-certs-dir", folder.path().join(SERVER_TLS))
            .flag("--tls-client-certs-dir", folder.path().join(CLIENT_TLS))
            .flag("--tls-server-secret-name", SERVER_TLS)
            .flag("--tls-client-secret-name", CLIENT_TLS)
            .flag("--xpkg-cache-dir", folder.path())
            .flag("--webhook-port", WEBHOOK.to_string())
            .flag("--metrics-port", CORE_METRICS.to_string())
            .flag("--health-probe-port", CORE_HEALTH.to_string())
            .spawn()?;
        let rbac_manager = as_account(RBAC_MANAGER).args(["rbac", "start"]).spawn()?;
        // A function takes the RBAC manager's port if it finds it free.
        for (process, port, path) in [(&core, CORE_HEALTH, "/readyz"), (&rbac_manager, RBAC_METRICS, "/metrics")] {
            let relay = network.let_in(loopback(port)).await?;
            process.ready(|| http::get(relay.address(), path)).await?;
        }

        let mut helpers = vec![rbac_manager];
        for (entry, port) in fs::read_dir(&installation.functions)?.zip(FIRST_FUNCTION..) {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let function = Program::new(&name, entry.path())
                .flag("--address", loopback(port).to_string())
                .env("TLS_SERVER_CERTS_DIR", folder.path().join(SERVER_TLS));
            helpers.push(function.inside(&network).spawn()?);
            install::function(plane, &name, port).await?;
        }
        Ok(Self { registry, plane: plane.clone(), core, _helpers: helpers, _webhook: webhook, _folder: folder })
    }

    /// Makes the Provider `name` run `package`, whether or not it exists, and waits for that revision's pod.
    pub async fn install(&self, name: &str, package: &str) -> Result<Revision> {
        let provider = json!({"apiVersion": PACKAGES, "kind": "Provider", "metadata": {"name": name}, "spec": {"package": package}});
        let provider = self.plane.objects().apply(&provider).await?;
        Revision::of(&self.plane, provider, package).await.with_context(|| self.core.log_tail())
    }

    /// Gives every provider these arguments from now on.
    pub async fn set_provider_arguments(&self, arguments: &[&str]) -> Result<Object> {
        let template = json!({"spec": {"containers": [{"name": "package-runtime", "args": arguments}]}});
        let config = json!({
            "apiVersion": "pkg.crossplane.io/v1beta1",
            "kind": "DeploymentRuntimeConfig",
            "metadata": {"name": "default"},
            "spec": {"deploymentTemplate": {"spec": {"selector": {}, "template": template}}},
        });
        self.plane.objects().apply(&config).await
    }

    pub fn log_tail(&self) -> String {
        self.core.log_tail()
    }
}

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}
