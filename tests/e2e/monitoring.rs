//! The alert rules in `examples/alerts` go by what the provider really exports.

use crate::support::*;

#[tokio::test]
async fn every_metric_that_an_alert_names_is_exported() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: first}}}").await?;
    project.ready().await?;
    project.edit(json!({"description": "second"})).await?;
    project.event("UpdatedExternalResource").await?;

    Specimen::new(Kind::Cluster, &scene.name, "$server").apply(&scene).await?.ready().await?;

    let file: Value = serde_saphyr::from_str(include_str!("../../examples/alerts/rules.yaml"))?;
    let metrics = scene.provider.metrics().await?;
    for rule in file["groups"][0]["rules"].as_array().context("no rules")? {
        let words = rule["expr"].as_str().context("no expr")?.split(|c: char| !c.is_alphanumeric() && c != '_');
        let named: Vec<_> =
            words.filter(|word| word.starts_with("crossplane_") || word.starts_with("provider_")).collect();
        assert!(!named.is_empty(), "{rule}");
        for name in named {
            assert!(
                metrics.contains(&format!("\n{name}{{")),
                "{} uses {name}, which is not in\n{metrics}",
                rule["alert"]
            );
        }
    }
    Ok(())
}
