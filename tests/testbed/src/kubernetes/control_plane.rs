use std::{
    fs,
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use futures::future::try_join_all;
use k8s_openapi::api::{authentication::v1::TokenRequest, core::v1::ServiceAccount};
use kube::{Api, Client, api::PostParams};
use rcgen::KeyPair;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Access, Objects, read_manifests};
use crate::{
    eventually,
    net::{Port, tls::Authority},
    process::{Process, Program, scratch},
    random_secret, tools,
};

const TOKEN_SECONDS: i64 = 24 * 60 * 60;

/// A process of the control plane.
#[derive(Clone, Copy, Debug)]
pub enum Component {
    Etcd,
    ApiServer,
    /// Collects garbage, empties deleted namespaces, aggregates roles and gives Deployments their ReplicaSets.
    ControllerManager,
}

/// etcd, kube-apiserver and kube-controller-manager on loopback. They end when the last clone is dropped.
#[derive(Clone)]
pub struct ControlPlane(Arc<Inner>);

struct Inner {
    controller_manager: Process,
    api_server: Process,
    etcd: Process,
    admin: Access,
    client: Client,
    objects: Objects,
    site: Site,
}

/// The ports, certificates and files that the processes keep across restarts.
struct Site {
    api_port: Port,
    etcd_port: Port,
    etcd_peer_port: Port,
    authority: Authority,
    folder: TempDir,
}

impl ControlPlane {
    /// Starts etcd and the API server.
    ///
    /// Start [`Component::ControllerManager`] once the CRDs are in: it looks for new kinds only every 30 seconds.
    pub async fn launch() -> Result<Self> {
        let site = Site {
            api_port: Port::reserve()?,
            etcd_port: Port::reserve()?,
            etcd_peer_port: Port::reserve()?,
            authority: Authority::new()?,
            folder: scratch("kubernetes")?,
        };
        let admin = Access {
            address: site.api_port.address(),
            ca_pem: site.authority.pem(),
            token: random_secret(),
            namespace: "default".into(),
        };
        let client = admin.client().await?;
        let plane = Self(Arc::new(Inner {
            etcd: site.etcd().await?.prepare()?,
            api_server: site.api_server(&admin).await?.prepare()?,
            controller_manager: site.controller_manager(&admin).await?.prepare()?,
            objects: Objects::new(client.clone()),
            admin,
            client,
            site,
        }));
        plane.start(Component::Etcd).await?;
        plane.start(Component::ApiServer).await?;
        Ok(plane)
    }

    /// Starts all three, for a cluster that gets no CRDs.
    pub async fn launch_whole() -> Result<Self> {
        let plane = Self::launch().await?;
        plane.start(Component::ControllerManager).await.map(|()| plane)
    }

    /// Starts a component, unless it is running, and waits until it serves.
    pub async fn start(&self, component: Component) -> Result<()> {
        let process = self.process(component);
        process.start()?;
        match component {
            Component::Etcd => process.ready(|| self.0.site.etcd_port.probe()).await,
            Component::ApiServer => process.ready(|| self.probe_api_server()).await,
            Component::ControllerManager => Ok(()),
        }
    }

    /// Kills a component. What etcd has stored stays.
    pub fn stop(&self, component: Component) {
        self.process(component).kill();
    }

    /// Where etcd takes calls.
    pub(super) fn etcd_address(&self) -> SocketAddr {
        self.0.site.etcd_port.address()
    }

    pub fn process(&self, component: Component) -> &Process {
        match component {
            Component::Etcd => &self.0.etcd,
            Component::ApiServer => &self.0.api_server,
            Component::ControllerManager => &self.0.controller_manager,
        }
    }

    /// The issuer of the API server's certificate, and of client certificates that it accepts.
    pub fn authority(&self) -> &Authority {
        &self.0.site.authority
    }

    pub fn admin(&self) -> &Access {
        &self.0.admin
    }

    /// The administrator's kubeconfig file.
    pub fn kubeconfig(&self) -> PathBuf {
        self.0.site.folder.path().join("kubeconfig")
    }

    /// The administrator's typed client.
    pub fn client(&self) -> Client {
        self.0.client.clone()
    }

    /// The administrator's client for manifests.
    pub fn objects(&self) -> &Objects {
        &self.0.objects
    }

    pub async fn create_namespace(&self, name: &str) -> Result<()> {
        self.objects().apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})).await?;
        Ok(())
    }

    /// Creates or replaces a Secret. `entries` is an object of texts.
    pub async fn secret(&self, namespace: &str, name: &str, entries: Value) -> Result<()> {
        let metadata = json!({"namespace": namespace, "name": name});
        let manifest = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": entries});
        self.objects().apply(&manifest).await.map(drop)
    }

    /// Installs the CRDs of a folder, and waits until their kinds are served.
    pub async fn install_crds(&self, folder: &Path) -> Result<()> {
        try_join_all(read_manifests(folder)?.iter().map(|crd| self.install_crd(crd))).await.map(drop)
    }

    /// Installs one CRD, and waits until its kind is served.
    pub async fn install_crd(&self, crd: &Value) -> Result<()> {
        let object = self.objects().apply(crd).await?;
        let text = |pointer| crd.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let api_version = format!("{}/{}", text("/spec/group"), text("/spec/versions/0/name"));
        // Discovery lists a kind once it is Established, and is far cheaper to poll than a large CRD.
        let served = || self.objects().list(&api_version, text("/spec/names/kind"), "default", "");
        eventually(&format!("{object} to be established"), served).await.map(drop)
    }

    /// Access as a ServiceAccount, which is created if need be. Each call issues a new token.
    pub async fn service_account(&self, namespace: &str, name: &str) -> Result<Access> {
        let metadata = json!({"namespace": namespace, "name": name});
        self.objects().apply(&json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})).await?;
        let request: TokenRequest =
            serde_json::from_value(json!({"spec": {"audiences": [], "expirationSeconds": TOKEN_SECONDS}}))?;
        let accounts = Api::<ServiceAccount>::namespaced(self.client(), namespace);
        let reply = accounts.create_token_request(name, &PostParams::default(), &request).await?;
        let token = serde_json::to_value(reply)?["status"]["token"].as_str().context("no token issued")?.to_owned();
        Ok(Access { token, namespace: namespace.to_owned(), ..self.admin().clone() })
    }

    /// Gives a ServiceAccount the rights of a ClusterRole everywhere.
    pub async fn bind(&self, namespace: &str, account: &str, cluster_role: &str) -> Result<()> {
        let binding = json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": format!("{namespace}:{account}:{cluster_role}")},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": cluster_role},
            "subjects": [{"kind": "ServiceAccount", "namespace": namespace, "name": account}],
        });
        self.objects().apply(&binding).await.map(drop)
    }

    /// Whether the API server takes a token for a login. It remembers one that it took for ten seconds.
    pub async fn accepts(&self, token: &str) -> Result<bool> {
        match (Access { token: token.to_owned(), ..self.admin().clone() }).client().await?.apiserver_version().await {
            Err(kube::Error::Api(status)) if status.code == 401 => Ok(false),
            version => Ok(version.map(|_| true)?),
        }
    }

    /// What the provider has made for an account in kube-system, there and in `namespaces`, each as `Kind namespace`.
    pub async fn made_for(&self, account: &str, namespaces: &[&str]) -> Result<Vec<String>> {
        let (rbac, mut made) = ("rbac.authorization.k8s.io/v1", Vec::new());
        let namespaced = [("v1", "ServiceAccount"), (rbac, "Role"), (rbac, "RoleBinding")];
        let namespaced = ["kube-system"].iter().chain(namespaces).flat_map(|at| namespaced.map(|kind| (kind, *at)));
        for ((version, kind), at) in namespaced.chain([((rbac, "ClusterRole"), ""), ((rbac, "ClusterRoleBinding"), "")])
        {
            let listed = self.objects().list(version, kind, at, "app.kubernetes.io/managed-by=provider-argocd").await?;
            let names = listed.iter().filter_map(|object| object["metadata"]["name"].as_str());
            let ours = names.filter(|name| name.split(':').any(|part| part == account));
            made.extend(ours.map(|_| format!("{kind} {at}").trim().to_owned()));
        }
        Ok(made)
    }

    async fn probe_api_server(&self) -> Result<()> {
        self.0.client.request_text(http::Request::get("/readyz").body(Vec::new())?).await?;
        self.objects().object("v1", "Namespace", "", "default").await?.get().await.map(drop)
    }
}

impl Site {
    async fn etcd(&self) -> Result<Program> {
        let (clients, peers) = (format!("http://{}", self.etcd_port), format!("http://{}", self.etcd_peer_port));
        Ok(Program::new("etcd", tools::find("etcd").await?)
            .flag("--data-dir", self.folder.path().join("etcd"))
            .flag("--listen-client-urls", &clients)
            .flag("--advertise-client-urls", &clients)
            .flag("--listen-peer-urls", &peers)
            .flag("--initial-advertise-peer-urls", &peers)
            .flag("--initial-cluster", format!("default={peers}"))
            .args(["--unsafe-no-fsync"])
            .thrifty())
    }

    async fn api_server(&self, admin: &Access) -> Result<Program> {
        let identity = self.authority.issue("kube-apiserver")?;
        let signing_key = KeyPair::generate()?;
        let tokens = format!("{},admin,admin,system:masters\n", admin.token);
        Ok(Program::new("kube-apiserver", tools::find("kube-apiserver").await?)
            .flag("--etcd-servers", format!("http://{}", self.etcd_port))
            .flag("--secure-port", self.api_port.number())
            .flag("--tls-cert-file", self.file("tls.crt", &identity.certificate)?)
            .flag("--tls-private-key-file", self.file("tls.key", &identity.key)?)
            .flag("--client-ca-file", self.file("ca.crt", &admin.ca_pem)?)
            .flag("--token-auth-file", self.file("tokens.csv", &tokens)?)
            .flag("--service-account-key-file", self.file("accounts.pub", &signing_key.public_key_pem())?)
            .flag("--service-account-signing-key-file", self.file("accounts.key", &signing_key.serialize_pem())?)
            .flag("--service-account-issuer", admin.url())
            .args([
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                // The default reconciler refuses a loopback address.
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--authorization-mode=RBAC",
                // As on EKS.
                "--service-account-max-token-expiration=24h",
                "--enable-priority-and-fairness=false",
                "--profiling=false",
                "--runtime-config=autoscaling/v1=false,autoscaling/v2=false,batch/v1=false,policy/v1=false",
            ])
            // Its cache holds every resource whole, and the largest fleet of the benchmark must leave room for the rest.
            .env("GOMEMLIMIT", "14GiB")
            .thrifty())
    }

    async fn controller_manager(&self, admin: &Access) -> Result<Program> {
        Ok(Program::new("kube-controller-manager", tools::find("kube-controller-manager").await?)
            .flag("--kubeconfig", self.file("kubeconfig", &admin.kubeconfig())?)
            .args([
                // With no replicaset controller, a test can play the kubelet by writing a ReplicaSet's status.
                "--controllers=garbagecollector,namespace,clusterrole-aggregation,deployment",
                "--secure-port=0",
                "--leader-elect=false",
                "--kube-api-qps=200",
                "--kube-api-burst=400",
            ])
            .thrifty())
    }

    fn file(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        fs::write(&path, content)?;
        Ok(path)
    }
}
