//! The account and its roles, as objects on the cluster.
//!
//! The account must be able to renew and to remove itself once the kubeconfig has expired, whatever its rules. So each
//! role lets it delete that role, and a further one lets it have tokens and delete the account. Nothing else needs
//! deleting: a binding is owned by its role, and that further role by the account, so Kubernetes collects them.

use std::fmt;

use crossplane_runtime::{
    api::{Failure, Result, crd::with},
    managed::ResourceContext,
};
use http::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::spec::{PolicyRule, Spec};
use crate::kinds::cluster::target::{Error, Target};

const RBAC: &str = "rbac.authorization.k8s.io";
/// Holds the id of the resource that made the object.
const MADE_BY: &str = "argocd.crossplane.io/made-by";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccountName {
    pub namespace: String,
    pub name: String,
}

/// Where a role counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    Cluster,
    Namespace(String),
}

/// One object on the cluster.
#[derive(Clone)]
pub struct Object {
    api_version: String,
    kind: String,
    scope: Scope,
    name: String,
}

impl AccountName {
    pub fn account(&self) -> Object {
        let (scope, name) = (Scope::Namespace(self.namespace.clone()), self.name.clone());
        Object { api_version: "v1".to_owned(), kind: "ServiceAccount".to_owned(), scope, name }
    }

    pub fn role(&self, scope: &Scope) -> Object {
        let kind = if *scope == Scope::Cluster { "ClusterRole" } else { "Role" }.to_owned();
        let name = format!("provider-argocd:{}:{}", self.namespace, self.name);
        Object { api_version: format!("{RBAC}/v1"), kind, scope: scope.clone(), name }
    }
}

impl Object {
    fn plural(&self) -> String {
        format!("{}s", self.kind.to_lowercase())
    }

    fn collection(&self) -> String {
        let root = if self.api_version == "v1" { "api" } else { "apis" };
        match &self.scope {
            Scope::Cluster => format!("/{root}/{}/{}", self.api_version, self.plural()),
            Scope::Namespace(namespace) => {
                format!("/{root}/{}/namespaces/{namespace}/{}", self.api_version, self.plural())
            }
        }
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.collection(), self.name)
    }

    fn as_owner(&self, uid: &str) -> Value {
        let owner = json!({"apiVersion": self.api_version, "kind": self.kind, "name": self.name, "uid": uid});
        json!({"metadata": {"ownerReferences": [owner]}})
    }

    /// The object, if it is there. Fails if it is another's.
    pub async fn claim(&self, target: &mut Target<'_>, resource: &ResourceContext) -> Result<Option<Value>> {
        match target.get(&self.path()).await.map_err(|error| self.cannot("read", &error))? {
            Some(live) if !is_ours(&live, resource) => Err(Failure::new(format!(
                "{self} is on the cluster already, and this resource did not make it; set another \
                 config.serviceAccount.name, or delete it there"
            ))),
            Some(live) if live.pointer("/metadata/deletionTimestamp").is_some() => {
                Err(Failure::new(format!("{self} is being deleted on the cluster")))
            }
            live => Ok(live),
        }
    }

    /// Makes the object, or gives it `content`. Returns its UID.
    async fn ensure(&self, target: &mut Target<'_>, resource: &ResourceContext, content: Value) -> Result<String> {
        let written = match self.claim(target, resource).await? {
            Some(live) if with(live.clone(), content.clone()) == live => Ok(live),
            Some(live) => {
                let guard = json!({"metadata": {"resourceVersion": live.pointer("/metadata/resourceVersion")}});
                target.call(Method::PATCH, &self.path(), &with(content, guard)).await
            }
            None => {
                let labels = json!({"app.kubernetes.io/managed-by": "provider-argocd"});
                let metadata =
                    json!({"name": self.name, "labels": labels, "annotations": {MADE_BY: resource.extras_id()}});
                let head = json!({"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata});
                target.call(Method::POST, &self.collection(), &with(head, content)).await
            }
        };
        written.map(|live| uid(&live).to_owned()).map_err(|error| self.cannot("write", &error))
    }

    /// Deletes the object as it was just read.
    pub async fn delete(&self, target: &mut Target<'_>, live: &Value) -> Result<(), Error> {
        let options = json!({"preconditions": {"uid": uid(live)}, "propagationPolicy": "Background"});
        match target.call(Method::DELETE, &self.path(), &options).await {
            Err(Error::Answered(_, StatusCode::NOT_FOUND)) => Ok(()),
            deleted => deleted.map(drop),
        }
    }

    fn cannot(&self, verb: &str, error: &Error) -> Failure {
        let is_refused = matches!(error, Error::Refused(..));
        let advice =
            if is_refused { "; supply a token or a certificate that may grant the account's rights" } else { "" };
        Failure::new(format!("cannot {verb} {self}: {error}{advice}"))
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.scope {
            Scope::Cluster => write!(f, "{} {}", self.kind, self.name),
            Scope::Namespace(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
        }
    }
}

pub fn is_ours(live: &Value, resource: &ResourceContext) -> bool {
    live.pointer("/metadata/annotations").and_then(|all| all.get(MADE_BY)).is_some_and(|id| id == resource.extras_id())
}

pub fn uid(live: &Value) -> &str {
    live.pointer("/metadata/uid").and_then(Value::as_str).unwrap_or_default()
}

/// The rules of the account's role in one scope.
pub fn rules(spec: &Spec, scope: &Scope) -> Value {
    let role = spec.account.role(scope);
    let fits = |rule: &&PolicyRule| *scope == Scope::Cluster || rule.non_resource_urls.is_empty();
    let own = rule(RBAC, &role.plural(), &role.name, &["get", "delete"]);
    spec.rules.iter().filter(fits).map(|rule| json!(rule)).chain([own]).collect()
}

fn rule(group: &str, resource: &str, name: &str, verbs: &[&str]) -> Value {
    json!({"apiGroups": [group], "resources": [resource], "resourceNames": [name], "verbs": verbs})
}

/// Makes the account, and returns its UID.
pub async fn ensure_account(target: &mut Target<'_>, resource: &ResourceContext, spec: &Spec) -> Result<String> {
    spec.account.account().ensure(target, resource, json!({})).await
}

/// Makes the roles of the account with this UID, and binds it to them.
pub async fn ensure_roles(target: &mut Target<'_>, resource: &ResourceContext, spec: &Spec, uid: &str) -> Result<()> {
    let (AccountName { namespace, name }, account) = (&spec.account, spec.account.account());
    let upkeep = spec.account.role(&account.scope);
    let upkeep = Object { name: format!("{}:upkeep", upkeep.name), ..upkeep };
    let own_rules =
        [rule("", "serviceaccounts", name, &["get", "delete"]), rule("", "serviceaccounts/token", name, &["create"])];
    let roles = spec.scopes.iter().map(|scope| (spec.account.role(scope), json!({"rules": rules(spec, scope)})));
    let roles =
        Vec::from_iter([(upkeep, with(json!({"rules": own_rules}), account.as_owner(uid)))].into_iter().chain(roles));
    for (role, content) in roles {
        let owner = role.as_owner(&role.ensure(target, resource, content).await?);
        let binding = json!({
            "roleRef": {"apiGroup": RBAC, "kind": role.kind, "name": role.name},
            "subjects": [{"kind": "ServiceAccount", "namespace": namespace, "name": name}],
        });
        Object { kind: format!("{}Binding", role.kind), ..role }.ensure(target, resource, with(binding, owner)).await?;
    }
    Ok(())
}
