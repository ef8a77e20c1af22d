//! Whether a cluster is alive, beyond the connection state that Argo CD caches for a day.

use std::time::Duration;

use argocd_client::{clusters::IN_CLUSTER, wire::v1alpha1::Cluster};
use crossplane_runtime::api::{Result, StateKey};
use http::{Method, StatusCode};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::target::{Error, Site, Target, has_plain_login};
use crate::kinds::shared::Context;

/// Set while Argo CD fails its test of the connection.
pub const FAILS_TEST: StateKey<bool> = StateKey::new("failsTest");
/// Argo CD itself waits for 32 s, and holds one of the config's few calls meanwhile.
const TEST_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
pub enum Readiness {
    Exists,
    #[default]
    Connected,
    Reachable,
}

/// Asks the cluster for its version, as Argo CD would, and says what went wrong.
pub async fn probe(cx: &Context<'_>, server: &str, config: &Value) -> Option<String> {
    // That address leads us to our own cluster. Argo CD's is alive, since Argo CD answers.
    if server == IN_CLUSTER {
        return None;
    }
    let site = Site { server: server.to_owned(), config: config.clone() };
    let mut target = Target::new(cx, cx.connection.cluster_clients(), &site).with("the login", Some(config.clone()));
    match target.call(Method::GET, "/version", &Value::Null).await.err()? {
        // It is alive, and does not say that what Argo CD logs in with is wrong.
        Error::Refused(_, code) if code == StatusCode::FORBIDDEN || !has_plain_login(config) => None,
        error => Some(error.to_string()),
    }
}

/// Has Argo CD test a cluster that an Application has failed to reach, or that failed the last test.
pub async fn retest(cx: &Context<'_>, cluster: &Cluster) -> Result<Option<String>> {
    let session = &cx.connection.session;
    if !session.is_suspect(cluster.server()) && cx.state(FAILS_TEST).is_none() {
        return Ok(None);
    }
    let test = async {
        let _one_at_a_time = cx.connection.lock("cluster test").await;
        tokio::time::timeout(TEST_DEADLINE, session.test_cluster(cluster)).await
    };
    let cause = match cx.aside(test).await {
        Ok(Err(error)) if error.is_from_cluster() => Some(error.message().to_owned()),
        // An account that may not update cannot ask.
        Ok(Ok(()) | Err(argocd_client::Error::Denied(_))) => None,
        Ok(Err(error)) => return Err(error.into()),
        Err(_) => Some(format!("Argo CD's test of it takes over {TEST_DEADLINE:?}")),
    };
    session.dismiss_suspicion(cluster.server());
    Ok(cause.map(|cause| format!("the connection failed: {cause}")))
}
