//! Gives ConfigMaps a health that a test can set, since the simulator deploys no other kind.

use anyhow::Result;
use serde_json::json;

use crate::{ArgoCd, ControlPlane};

/// The keys of a ConfigMap's data that hold its health and the message that goes with it.
pub const HEALTH: &str = "health";
pub const MESSAGE: &str = "message";

/// Turns the health check on or off in a real Argo CD, for all its Applications. The simulator always has it.
pub async fn assess_config_maps(argocd: &ArgoCd, plane: &ControlPlane, enabled: bool) -> Result<()> {
    if !argocd.is_real() {
        return Ok(());
    }
    let check = format!(
        "local data = obj.data or {{}}\nreturn {{status = data.{HEALTH} or 'Healthy', message = data.{MESSAGE} or ''}}"
    );
    let settings = plane.objects().object("v1", "ConfigMap", ArgoCd::NAMESPACE, "argocd-cm").await?;
    settings.patch(json!({"data": {"resource.customizations.health.ConfigMap": enabled.then_some(check)}})).await
}
