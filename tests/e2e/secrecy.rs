//! No credential shows anywhere, even when a server repeats it.

use base64::{Engine, prelude::BASE64_STANDARD};
use prost::Message;
use testbed::{
    net::{http::Front, tls::Authority},
    proxy::Effect,
    wire::v1alpha1::{ConnectionState, Repository},
};

use crate::support::{hosts::indiscreet_host, *};

const REPOSITORY_REFS: [&str; 8] = [
    "passwordRef",
    "sshPrivateKeyRef",
    "tlsClientCertDataRef",
    "tlsClientCertKeyRef",
    "githubAppPrivateKeyRef",
    "gcpServiceAccountKeyRef",
    "bearerTokenRef",
    "azureServicePrincipalClientSecretRef",
];

/// Plants marked values, and remembers the marks.
struct Marks<'a> {
    scene: &'a Scene,
    planted: Vec<String>,
}

impl Marks<'_> {
    fn mark(&mut self) -> String {
        let mark = random_secret();
        self.planted.push(mark.clone());
        mark
    }

    /// Puts a value into a Secret of its own, and returns the reference.
    async fn store(&self, value: &str) -> Result<Value> {
        let name = format!("marked-{}", fastrand::u32(..));
        self.scene.secret(&name, &[("value", value)]).await?;
        Ok(self.scene.secret_ref(&name, "value"))
    }

    /// A marked value for a reference, in the form that its name calls for, and that reference.
    async fn plant(&mut self, field: &str) -> Result<(String, Value)> {
        let value = match field.contains("Key") || field.contains("Data") {
            true => format!("-----BEGIN KEY-----\n{}\n{}\n-----END KEY-----\n", self.mark(), self.mark()),
            false if field.starts_with("password") => format!("{}\"{}", self.mark(), self.mark()),
            false => self.mark(),
        };
        let reference = self.store(&value).await?;
        Ok((value, reference))
    }

    /// Searches the log, the metrics, the events, and all that was ever written to Kubernetes but Secrets.
    async fn assert_unseen(&self) -> Result<()> {
        let provider = &self.scene.provider;
        let writes = provider.kubernetes.calls().into_iter().filter(|call| call.effect == Effect::Write);
        let writes = writes.filter(|call| !call.method.contains("/secrets"));
        let mut texts = vec![provider.log(), provider.metrics().await?];
        texts.extend(writes.map(|call| String::from_utf8_lossy(&call.body).into_owned()));
        for line in texts.iter().flat_map(|text| text.lines()) {
            for mark in &self.planted {
                ensure!(!line.contains(mark), "{mark} shows in {line}");
            }
        }
        Ok(())
    }
}

async fn debugging(scope: Scope) -> Result<Scene> {
    Scene::with(Setup { scope, flags: vec!["--debug".into()], ..Setup::default() }).await
}

#[tokio::test]
async fn a_repositorys_credentials_stay_out_of_refusals_and_connection_states() -> Result<()> {
    let scene = debugging(Scope::Namespaced).await?;
    let mut marks = Marks { scene: &scene, planted: Vec::new() };
    let mut fields = json!({"repo": scene.git.url(), "username": "ada"});
    let mut values = Vec::new();
    for field in &REPOSITORY_REFS[..if scene.argocd.at_least(3, 5) { 8 } else { 6 }] {
        let (value, reference) = marks.plant(field).await?;
        values.push(value);
        fields[field] = reference;
    }
    let header = BASE64_STANDARD.encode(format!("ada:{}", values[0]));
    let echo = format!("bad login: {header} {}", values.join(" "));
    marks.planted.push(header);

    scene.proxy.on("CreateRepository").fail(Code::Unknown, &echo);
    let resource = scene.apply_json(json!({"kind": "Repository", "spec": {"forProvider": fields}})).await?;
    resource.not_synced("bad login: [redacted] [redacted]").await?;
    resource.event("bad login").await?;

    let state = ConnectionState { status: Some("Failed".into()), message: Some(echo), attempted_at: None };
    let entry = Repository {
        repo: Some(scene.git.url()),
        r#type: Some("git".into()),
        connection_state: Some(state),
        ..Default::default()
    };
    scene.proxy.on("RepositoryService/Get").answer(entry.encode_to_vec());
    scene.proxy.on("UpdateRepository").answer(Vec::new());
    resource.not_ready("the connection failed: bad login: [redacted]").await?;
    let shown = resource.get().await?["status"]["atProvider"]["connectionState"]["message"].to_string();
    assert!(shown.contains("bad login: [redacted]"), "{shown}");
    marks.assert_unseen().await
}

#[tokio::test]
async fn a_clusters_credentials_stay_out_of_what_it_and_argo_cd_answer() -> Result<()> {
    let scene = debugging(Scope::Cluster).await?;
    let mut marks = Marks { scene: &scene, planted: Vec::new() };
    let tls = Some(Authority::new()?.server(&["http/1.1"], None)?);
    let host = indiscreet_host(Front { tls, http1_only: true }).await?;
    let url = format!("https://{}", host.address());
    let apply = async |config: Value| {
        scene.apply_json(json!({"kind": "Cluster", "spec": {"forProvider": {"server": url, "config": config}}})).await
    };

    let (password, reference) = marks.plant("passwordSecretRef").await?;
    marks.planted.push(BASE64_STANDARD.encode(format!("ada:{password}")));
    let config = json!({"username": "ada", "passwordSecretRef": reference, "tlsClientConfig": {"insecure": true}});
    let resource = apply(config).await?;
    resource.not_synced("not welcome: Basic [redacted] ada:[redacted]").await?;

    let (token, token_reference) = marks.plant("bearerTokenSecretRef").await?;
    let (key, key_reference) = marks.plant("keyDataSecretRef").await?;
    let (certificate, certificate_reference) = marks.plant("certDataSecretRef").await?;
    marks.planted.push(BASE64_STANDARD.encode(&key));
    let echo = format!("references: {token} {} {key} {certificate}", BASE64_STANDARD.encode(&key));
    let refusal = scene.proxy.on("ClusterService/Create").fail(Code::Unknown, "not yet");
    let tls = json!({"keyDataSecretRef": key_reference, "certDataSecretRef": certificate_reference});
    apply(json!({"bearerTokenSecretRef": token_reference, "tlsClientConfig": tls})).await?;
    resource.not_synced("not yet").await?;
    scene.proxy.on("ClusterService/Create").fail(Code::Unknown, &echo);
    refusal.lift();
    resource.not_synced("references: [redacted] [redacted]").await?;

    let [token, variable, proxy_password, key] = [(); 4].map(|()| marks.mark());
    let user = json!({
        "token": token, "client-key-data": key, "exec": {"command": "login", "env": [{"name": "KEY", "value": variable}]},
    });
    let cluster = json!({"server": url, "proxy-url": format!("http://ada:{proxy_password}@{}", host.address())});
    let file = json!({
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
        "contexts": [{"name": "only", "context": {"cluster": "c", "user": "u"}}],
    })
    .to_string();
    apply(json!({"kubeconfigSecretRef": marks.store(file.trim_end_matches('}')).await?})).await?;
    resource.not_synced("is not a kubeconfig").await?;
    let echo = format!("kubeconfig: {token} {variable} {proxy_password} {key}");
    scene.proxy.on("ClusterService/Create").fail(Code::Unknown, &echo);
    apply(json!({"kubeconfigSecretRef": marks.store(&file).await?})).await?;
    resource.not_synced("kubeconfig: [redacted] [redacted] [redacted] [redacted]").await?;
    marks.assert_unseen().await
}

#[tokio::test]
async fn the_configs_credentials_and_minted_jwts_stay_out_too() -> Result<()> {
    let scene = debugging(Scope::Namespaced).await?;
    let mut marks = Marks { scene: &scene, planted: vec![scene.token.clone()] };
    let header = marks.mark();
    let headers = marks.store(&format!("X-Gate: {header}")).await?;
    let config = scene.apply_config(ConfigKind::Namespaced, "$name", json!({"headersSecretRef": headers})).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {roles: [{name: ci}]}}}").await?;
    project.ready().await?;
    let token =
        "{kind: Token, spec: {forProvider: {project: $name, role: ci}, writeConnectionSecretToRef: {name: jwt}}}";
    scene.apply(token).await?.ready().await?;
    marks.planted.push(scene.secret_value("jwt", "token").await?);

    let refusal = scene.proxy.on("").fail(Code::Unauthenticated, &format!("invalid session: {} {header}", scene.token));
    project.not_synced("invalid session: [redacted] [redacted]").await?;
    refusal.lift();

    let password = marks.mark();
    scene.proxy.on("SessionService/Create").fail(Code::Internal, &format!("no such login: {password}"));
    let credentials = json!({"username": scene.name, "secretRef": marks.store(&password).await?});
    scene.apply_config(ConfigKind::Namespaced, "$name", json!({"credentials": credentials})).await?;
    project.not_synced("no such login: [redacted]").await?;
    config.until("the refusal", |it| it["status"].to_string().contains("no such login")).await?;
    marks.assert_unseen().await
}
