//! Every field of a manifest arrives under its own name.
//!
//! Against the real Argo CD the witness is the JSON that it stored in Kubernetes, so a wrong number in `proto/` shows.
//! The simulator shares those files, and there the tests show only that the provider drops and mixes up nothing.

#[path = "../../crates/argocd-client/tests/mirror/filler.rs"]
mod filler;

use argocd_client::mirror::{self, Shape};
use base64::{Engine, prelude::BASE64_STANDARD};
use fastrand::Rng;
use prost::Message;
use testbed::{
    announce,
    net::{Listener, Port, tls::Authority},
};

use crate::support::{hosts::lenient_cluster, *};

/// A message's booleans are numbered from 1, and each round sets them by one bit of their numbers.
const ROUNDS: u32 = 4;

/// Fields that Argo CD might connect to.
const ADDRESSES: [&str; 5] = ["repoURL", "api", "proxy", "githubAppEnterpriseBaseUrl", "azureActiveDirectoryEndpoint"];

/// Fields whose values Argo CD checks, or its CRDs do.
const VALID: [(&str, &str); 5] = [
    ("applicationsSync", "create-update"),
    ("schedule", "0 1 * * *"),
    ("duration", "1h"),
    ("timeZone", "Etc/GMT+1"),
    ("mode", "head"),
];

struct Trial {
    scene: Scene,
    kind: &'static str,
    shape: Shape,
    nobody: Port,
}

impl Trial {
    async fn new(scope: Scope, kind: &'static str, shape: &'static str) -> Result<Self> {
        let scene = Scene::unpolled(scope, &[]).await?;
        let witness =
            if scene.argocd.is_real() { "what Argo CD stored in Kubernetes" } else { "the simulator's messages only" };
        announce(&format!("checking the field names of {kind} against {witness}"));
        Ok(Self { scene, kind, shape: Shape::named(shape), nobody: Port::reserve()? })
    }

    /// Every field that the server has.
    fn filled(&self, round: u32) -> Result<Value> {
        let mut fields = filler::filled(&self.shape.bare_schema()?, &mut Rng::with_seed(round.into()));
        self.adjust(&mut fields, round);
        let mut numbers = self.scene.argocd.version().trim_start_matches('v').split('.').map(str::parse);
        let release = (numbers.next().context("no version")??, numbers.next().context("no version")??);
        for newer in mirror::newer_than(&self.shape.from_json(&fields)?, release) {
            remove(&mut fields, &format!("/{}", newer.path.replace(['.', '['], "/").replace(']', "")));
        }
        Ok(fields)
    }

    fn adjust(&self, value: &mut Value, round: u32) {
        let mut booleans = 0_u32;
        value.as_array_mut().into_iter().flatten().for_each(|item| self.adjust(item, round));
        for (key, field) in value.as_object_mut().into_iter().flatten() {
            match (field, VALID.iter().find(|(name, _)| name == key)) {
                (Value::Bool(flag), _) => {
                    booleans += 1;
                    assert!(booleans < 1 << ROUNDS, "{key} needs another round");
                    *flag = booleans >> round & 1 == 1;
                }
                (Value::String(text), Some((_, valid))) => *text = valid.to_string(),
                (Value::String(text), _) if ADDRESSES.contains(&key.as_str()) => {
                    *text = format!("http://{}/{text}", self.nobody);
                }
                (field, _) => self.adjust(field, round),
            }
        }
    }

    /// Applies these fields and the provider's own, and waits until Argo CD has them.
    async fn apply(&self, fields: &Value, own: Value) -> Result<Object> {
        let fields = crossplane_runtime::api::crd::with(fields.clone(), own);
        let resource = self.scene.apply_json(json!({"kind": self.kind, "spec": {"forProvider": fields}})).await?;
        resource.synced().await?;
        Ok(resource)
    }

    /// The spec of an object that Argo CD keeps as a custom resource.
    async fn stored_spec(&self, kind: &str, shown: Option<impl Message>) -> Result<Value> {
        if !self.scene.argocd.is_real() {
            return self.as_json(shown);
        }
        let objects = self.scene.plane.objects();
        let object = objects.object("argoproj.io/v1alpha1", kind, ArgoCd::NAMESPACE, &self.scene.name).await?;
        Ok(object.get().await?["spec"].take())
    }

    /// The Secret whose `key` is `value`, with its data decoded.
    async fn stored_secret(&self, key: &str, value: &str) -> Result<Value> {
        let selector = format!("argocd.argoproj.io/secret-type={}", self.kind.to_lowercase());
        let secrets = self.scene.plane.objects().list("v1", "Secret", ArgoCd::NAMESPACE, &selector).await?;
        let mut secret =
            secrets.into_iter().find(|it| it["data"][key] == BASE64_STANDARD.encode(value)).context("no Secret")?;
        for entry in secret["data"].as_object_mut().into_iter().flat_map(|data| data.values_mut()) {
            let text = String::from_utf8(BASE64_STANDARD.decode(entry.as_str().unwrap_or_default())?)?;
            *entry = serde_json::from_str(&text).unwrap_or(text.into());
        }
        Ok(secret)
    }

    fn as_json(&self, message: Option<impl Message>) -> Result<Value> {
        Ok(mirror::to_json(&self.shape.decode(&message.context("absent")?.encode_to_vec())?))
    }

    /// Moves a value out of `fields` into a Secret, and returns the reference.
    async fn secret(&self, fields: &mut Value, pointer: &str) -> Result<Option<Value>> {
        let Some(Value::String(value)) = remove(fields, pointer) else { return Ok(None) };
        let name = format!("value-{}", fastrand::u32(..));
        self.scene.secret(&name, &[("value", &value)]).await?;
        Ok(Some(self.scene.secret_ref(&name, "value")))
    }
}

#[tokio::test]
async fn each_field_of_an_application_arrives_under_its_own_name() -> Result<()> {
    let trial = Trial::new(Scope::Cluster, "Application", "v1alpha1.ApplicationSpec").await?;
    for round in 0..ROUNDS {
        let mut spec = trial.filled(round)?;
        spec["project"] = "default".into();
        let (set, unset) =
            if round % 2 == 0 { (("server", IN_CLUSTER), "name") } else { (("name", "in-cluster"), "server") };
        (spec["destination"][set.0], spec["destination"][unset]) = (set.1.into(), "".into());
        trial.apply(&spec, json!({"validate": false})).await?;
        let shown = trial.scene.argocd.application(&trial.scene.name).await?.and_then(|it| it.spec);
        assert_same(&trial.stored_spec("Application", shown).await?, &spec);
    }
    Ok(())
}

#[tokio::test]
async fn each_field_of_an_application_set_arrives_under_its_own_name() -> Result<()> {
    let trial = Trial::new(Scope::Namespaced, "ApplicationSet", "v1alpha1.ApplicationSetSpec").await?;
    for round in 0..ROUNDS {
        let mut spec = trial.filled(round)?;
        spec["template"]["spec"]["project"] = "default".into();
        // A generator's template is the same message as the set's own, so one field of each will do.
        shorten_templates(&mut spec["generators"]);
        for combining in ["matrix", "merge"] {
            let inner = &mut spec["generators"][0][combining]["generators"];
            *inner = json!([inner[0], inner[0]]);
        }
        trial.apply(&spec, json!({})).await?;
        let shown = trial.scene.argocd.application_set(&trial.scene.name).await?.and_then(|it| it.spec);
        assert_same(&trial.stored_spec("ApplicationSet", shown).await?, &spec);
    }
    Ok(())
}

#[tokio::test]
async fn each_field_of_a_project_arrives_under_its_own_name() -> Result<()> {
    let trial = Trial::new(Scope::Cluster, "Project", "v1alpha1.AppProjectSpec").await?;
    for round in 0..ROUNDS {
        let mut spec = trial.filled(round)?;
        spec["syncWindows"][0]["kind"] = "deny".into();
        let role = &mut spec["roles"][0];
        // Only Argo CD writes these.
        remove(role, "/jwtTokens");
        let policy =
            format!("p, proj:$name:{}, applications, get, $name/*, allow", role["name"].as_str().context("no name")?);
        role["policies"] = json!([trial.scene.expand(&policy)]);
        trial.apply(&spec, json!({})).await?;
        let shown = trial.scene.argocd.project(&trial.scene.name).await?.and_then(|it| it.spec);
        assert_same(&trial.stored_spec("AppProject", shown).await?, &spec);
    }
    Ok(())
}

/// With a password set, Argo CD tries no other credential, so it calls no cloud.
#[tokio::test]
async fn each_field_of_a_repository_arrives_under_its_own_name() -> Result<()> {
    let trial = Trial::new(Scope::Namespaced, "Repository", "v1alpha1.Repository").await?;
    let url = format!("http://{}/r.git", trial.nobody);
    let keys = ["sshPrivateKey", "tlsClientCertData", "tlsClientCertKey", "githubAppPrivateKey"];
    let other_credentials = ["password", "bearerToken", "gcpServiceAccountKey", "azureServicePrincipalClientSecret"];
    for round in 0..ROUNDS {
        let mut entry = trial.filled(round)?;
        for derived in ["/connectionState", "/inheritedCreds"] {
            remove(&mut entry, derived);
        }
        (entry["repo"], entry["project"], entry["type"]) = (json!(url), json!("default"), json!("git"));
        for key in keys {
            entry[key] = format!("{}\n", entry[key].as_str().context("no key")?).into();
        }
        let mut fields = entry.clone();
        for field in keys.iter().chain(&other_credentials) {
            if let Some(reference) = trial.secret(&mut fields, &format!("/{field}")).await? {
                fields[format!("{field}Ref")] = reference;
            }
        }
        trial.apply(&fields, json!({"readiness": "Exists"})).await?;
        let stored = if trial.scene.argocd.is_real() {
            let mut data = trial.stored_secret("url", &url).await?["data"].take();
            data["repo"] = remove(&mut data, "/url").into();
            data
        } else {
            trial.as_json(trial.scene.argocd.stored.repository(false, &url, "default").await?)?
        };
        assert_same(&stored, &entry);
    }
    trial.scene.object("Repository", "$name").await?.remove().await
}

/// With a client certificate set, Argo CD runs no credential plugin, so it calls no cloud.
#[tokio::test]
async fn each_field_of_a_cluster_arrives_under_its_own_name() -> Result<()> {
    let trial = Trial::new(Scope::Cluster, "Cluster", "v1alpha1.Cluster").await?;
    let authority = Authority::new()?;
    let (host, identity) = (lenient_cluster(&authority).await?, authority.issue("client")?);
    let (tunnel, url) = (Listener::tunnel(host.address()).await?, format!("https://{}", host.address()));
    // No message of a cluster has more than one boolean, and the first round sets those.
    for round in 0..2 {
        let mut cluster = trial.filled(round)?;
        for derived in ["/connectionState", "/serverVersion", "/refreshRequestedAt", "/info"] {
            remove(&mut cluster, derived);
        }
        (cluster["server"], cluster["project"]) = (json!(url), json!("default"));
        cluster["config"]["proxyUrl"] = format!("http://{}", tunnel.address()).into();
        let tls = &mut cluster["config"]["tlsClientConfig"];
        let ca = (tls["insecure"] == false).then(|| BASE64_STANDARD.encode(authority.pem()));
        (tls["serverName"], tls["caData"]) = (json!("localhost"), json!(ca));
        (tls["certData"], tls["keyData"]) = (json!(identity.certificate), json!(identity.key));
        if ca.is_none() {
            remove(tls, "/caData");
        }
        // Kubernetes' client takes a token or a password, and not both.
        for unset in if round == 0 { &["/config/bearerToken"][..] } else { &["/config/username", "/config/password"] } {
            remove(&mut cluster, unset);
        }

        let mut fields = cluster.clone();
        for part in ["password", "bearerToken", "tlsClientConfig/certData", "tlsClientConfig/keyData"] {
            if let Some(reference) = trial.secret(&mut fields, &format!("/config/{part}")).await? {
                let place = part
                    .split('/')
                    .map(|key| if key == "tlsClientConfig" { key.into() } else { format!("{key}SecretRef") });
                *place.fold(&mut fields["config"], |parent, key: String| &mut parent[key]) = reference;
            }
        }
        trial.apply(&fields, json!({"readiness": "Exists"})).await?;

        let tls = &mut cluster["config"]["tlsClientConfig"];
        (tls["certData"], tls["keyData"]) =
            (json!(BASE64_STANDARD.encode(&identity.certificate)), json!(BASE64_STANDARD.encode(&identity.key)));
        let mut stored = if trial.scene.argocd.is_real() {
            let mut secret = trial.stored_secret("server", &url).await?;
            let mut data = secret["data"].take();
            data["namespaces"] = json!([data["namespaces"]]);
            for part in ["labels", "annotations"] {
                data[part] = secret["metadata"][part].take();
            }
            data
        } else {
            trial.as_json(trial.scene.argocd.stored.cluster(&url).await?)?
        };
        for own in ["/info", "/labels/argocd.argoproj.io~1secret-type", "/annotations/managed-by"] {
            remove(&mut stored, own);
        }
        assert_same(&stored, &cluster);
    }
    trial.scene.object("Cluster", "$name").await?.remove().await
}

fn shorten_templates(value: &mut Value) {
    value.as_array_mut().into_iter().flatten().for_each(shorten_templates);
    for (key, field) in value.as_object_mut().into_iter().flatten() {
        match key.as_str() {
            "template" => *field = json!({"metadata": {"name": field["metadata"]["name"]}}),
            _ => shorten_templates(field),
        }
    }
}

fn remove(object: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, key) = pointer.rsplit_once('/')?;
    object.pointer_mut(parent)?.as_object_mut()?.remove(&key.replace("~1", "/"))
}

/// Compares all values but zeros, which Go writes or leaves out as it likes.
fn assert_same(stored: &Value, sent: &Value) {
    let (stored, sent) = (leaves("", stored), leaves("", sent));
    let lacking =
        |these: &[String], those: &[String]| Vec::from_iter(these.iter().filter(|it| !those.contains(it)).cloned());
    assert!(stored == sent, "lost: {:#?}\nnever sent: {:#?}", lacking(&sent, &stored), lacking(&stored, &sent));
}

fn leaves(path: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) => fields.iter().flat_map(|(key, it)| leaves(&format!("{path}/{key}"), it)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(at, it)| leaves(&format!("{path}/{at}"), it)).collect()
        }
        _ if [Value::Null, json!(false), json!(""), json!(0)].contains(value) => Vec::new(),
        _ => vec![format!("{path} = {value}")],
    }
}
