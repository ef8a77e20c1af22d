//! The health of deployed ConfigMaps, by the check that [`crate::health`] gives a real Argo CD.

use k8s_openapi::api::core::v1::ConfigMap;

use crate::{
    health::{HEALTH, MESSAGE},
    simulator::views::text,
    wire::v1alpha1::HealthStatus,
};

const WORST_FIRST: [&str; 5] = ["Unknown", "Degraded", "Missing", "Progressing", "Suspended"];

pub fn of_resource(live: Option<&ConfigMap>) -> Option<HealthStatus> {
    let Some(live) = live else { return Some(HealthStatus { status: text("Missing"), ..Default::default() }) };
    let data = live.data.as_ref()?;
    Some(HealthStatus { status: text(data.get(HEALTH)?), message: data.get(MESSAGE).cloned(), ..Default::default() })
}

pub fn worst<'a>(live: impl Iterator<Item = &'a ConfigMap>) -> &'static str {
    let found = Vec::from_iter(live.filter_map(|live| of_resource(Some(live))));
    WORST_FIRST.into_iter().find(|&state| found.iter().any(|health| health.status() == state)).unwrap_or("Healthy")
}
