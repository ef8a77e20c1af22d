//! Two clusters for the provider to onboard, with as much of tokens and RBAC as that takes.

use base64::prelude::*;
use crossplane_runtime::api::clock;
use http::{Method, StatusCode};
use serde_json::{Value, json};
use testbed::keys::claims;

use crate::kubernetes::{Answer, Kubernetes, Path};

const RBAC: &str = "rbac.authorization.k8s.io";
const ROLE: &str = "provider-argocd:kube-system:argocd-manager";

pub struct TargetClusters {
    clusters: [Kubernetes; 2],
    pub admin_has_expired: bool,
}

impl Default for TargetClusters {
    fn default() -> Self {
        let mut clusters = <[Kubernetes; 2]>::default();
        // The model counts its UIDs, and the two clusters must have none in common.
        (0..1000).for_each(|n| clusters[1].apply(&Path::new("", "configmaps", "default", "a"), json!({"data": n})));
        Self { clusters, admin_has_expired: false }
    }
}

impl TargetClusters {
    /// The first two are addresses of one cluster.
    pub const HOSTS: [&str; 3] = ["edge.test", "edge-private.test", "other.test"];
    pub const ADMIN: &str = "admin-token";
    /// No token is granted for longer.
    pub const LONGEST_SECONDS: i64 = 600;

    /// Every other host drops its packets.
    pub fn is_silent(&self, host: &str) -> bool {
        !Self::HOSTS.contains(&host)
    }

    pub fn handle(&mut self, host: &str, token: &str, method: &Method, url: &str, body: Value) -> Answer {
        let path = Path::of_url(url);
        if token != Self::ADMIN || self.admin_has_expired {
            let may_keep_itself_up = path == account() && self.cluster(host).get(&objects()[2]).is_some();
            self.is_alive(host, token).then_some(()).ok_or(StatusCode::UNAUTHORIZED)?;
            (may_keep_itself_up || self.may_deploy(host, token)).then_some(()).ok_or(StatusCode::FORBIDDEN)?;
        }
        let cluster = &mut self.clusters[usize::from(host == Self::HOSTS[2])];
        if !url.ends_with("/token") {
            return cluster.handle(method, path, body);
        }
        let (now, asked) = (clock::now().as_second(), body["spec"]["expirationSeconds"].as_i64().unwrap());
        let uid = &cluster.get(&path).ok_or(StatusCode::NOT_FOUND)?["metadata"]["uid"];
        let claims = json!({"iat": now, "exp": now + asked.min(Self::LONGEST_SECONDS), "uid": uid});
        Ok(
            json!({"status": {"token": format!("header.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()))}}),
        )
    }

    pub fn delete_account(&mut self, host: &str) {
        self.clusters[usize::from(host == Self::HOSTS[2])].delete(&account());
    }

    pub fn may_deploy(&self, host: &str, token: &str) -> bool {
        self.is_alive(host, token) && self.cluster(host).get(&objects()[4]).is_some()
    }

    /// How many of the account's five objects a cluster has.
    pub fn made(&self, host: &str) -> usize {
        objects().iter().filter_map(|path| self.cluster(host).get(path)).count()
    }

    fn is_alive(&self, host: &str, token: &str) -> bool {
        claims(token).ok().zip(self.cluster(host).get(&account())).is_some_and(|(claims, account)| {
            claims["uid"] == account["metadata"]["uid"] && claims["exp"].as_i64() > Some(clock::now().as_second())
        })
    }

    fn cluster(&self, host: &str) -> &Kubernetes {
        &self.clusters[usize::from(host == Self::HOSTS[2])]
    }
}

fn account() -> Path {
    Path::new("", "serviceaccounts", "kube-system", "argocd-manager")
}

fn objects() -> [Path; 5] {
    let upkeep = |plural| Path::new(RBAC, plural, "kube-system", &format!("{ROLE}:upkeep"));
    let everywhere = |plural| Path::new(RBAC, plural, "", ROLE);
    [account(), upkeep("roles"), upkeep("rolebindings"), everywhere("clusterroles"), everywhere("clusterrolebindings")]
}
