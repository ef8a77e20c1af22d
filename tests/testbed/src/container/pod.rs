use std::{
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    ops::Deref,
};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Image, dns};
use crate::{
    kubernetes::Access,
    net::{Network, http},
    process::{Process, Program},
    runtime::{self, Task},
};

const ACCOUNT_FILES: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const RESOLV_CONF: &str = "nameserver 127.0.0.1\nsearch svc.cluster.local cluster.local\noptions ndots:5\n";

/// Runs in a mount namespace of its own, so the read-only mount goes with the process.
const CONFINE: &str = r#"
root=$1 user=$2 group=$3
shift 3
mount --bind -o ro "$root" "$root" && exec unshare --root="$root" --setuid="$user" --setgid="$group" "$@"
"#;

/// An image's entrypoint, run as a pod's spec says, on a read-only root and in a network that has only `lo`.
///
/// `localhost` is in its `/etc/hosts`, and its name server gives loopback for any `<service>.<namespace>.svc`.
/// It is a [`Process`], for its log, memory and signals.
pub struct Pod {
    process: Process,
    network: Network,
    _name_server: Task<Result<()>>,
    pub image: Image,
}

impl Pod {
    /// Only root may change a process's user and its root folder.
    pub fn can_run() -> bool {
        rustix::process::geteuid().is_root()
    }

    /// A pod, not yet started, that is `account` to Kubernetes. Of `spec`'s variables it gets those with a plain value.
    pub fn new(image: Image, spec: &Value, account: &Access) -> Result<Self> {
        let network = Network::new()?;
        network.let_out(account.address)?;
        let name_server = runtime::spawn(dns::serve(network.enter(|| UdpSocket::bind((Ipv4Addr::LOCALHOST, 53)))?));
        image.write("/etc/hosts", "127.0.0.1 localhost\n")?;
        image.write("/etc/resolv.conf", RESOLV_CONF)?;
        for (name, content) in
            [("ca.crt", &account.ca_pem), ("namespace", &account.namespace), ("token", &account.token)]
        {
            image.write(&format!("{ACCOUNT_FILES}/{name}"), content)?;
        }

        let container = &spec["containers"][0];
        let id = |key| {
            let set = [container, spec].into_iter().find_map(|level| level["securityContext"][key].as_u64());
            set.map(|id| id.to_string()).with_context(|| format!("the pod has no {key}"))
        };
        let list = |key| container[key].as_array().into_iter().flatten();
        let program = Program::new("pod", "unshare")
            .args(["--mount", "sh", "-c", CONFINE, "confine"])
            .args([image.root()])
            .args([&id("runAsUser")?, &id("runAsGroup")?, image.entrypoint()?])
            .args(list("args").filter_map(Value::as_str))
            .env("KUBERNETES_SERVICE_HOST", account.address.ip().to_string())
            .env("KUBERNETES_SERVICE_PORT", account.address.port().to_string())
            .inside(&network);
        let variables = list("env").filter_map(|variable| variable["name"].as_str().zip(variable["value"].as_str()));
        let program = variables.fold(program, |program, (name, value)| program.env(name, value));
        Ok(Self { process: program.prepare()?, network, _name_server: name_server, image })
    }

    /// Lets the pod reach a loopback server, at the same address.
    pub fn let_out(&self, address: SocketAddr) -> Result<()> {
        self.network.let_out(address)
    }

    /// The text that the pod serves at a port and path. Any status but success is an error.
    pub async fn get(&self, port: u16, path: &str) -> Result<String> {
        let relay = self.network.let_in((Ipv4Addr::LOCALHOST, port).into()).await?;
        http::get(relay.address(), path).await
    }
}

impl Deref for Pod {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.process
    }
}
