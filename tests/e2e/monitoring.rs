//! The alert rules and the dashboard in `examples` go by what the provider really exports.

use std::{fs, path::Path};

use testbed::{
    process::{Program, scratch},
    tools,
};

use crate::support::*;

const RULES: &str = include_str!("../../examples/alerts/rules.yaml");
const DASHBOARD: &str = include_str!("../../examples/dashboards/fleet.json");

/// Every query of the rules, and of the dashboard's panels and variables.
fn queries() -> Result<Vec<String>> {
    fn collect(value: &Value, found: &mut Vec<String>) {
        found.extend(["expr", "definition"].into_iter().filter_map(|key| Some(value.get(key)?.as_str()?.to_owned())));
        let inner =
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|it| it.values()));
        inner.for_each(|inner| collect(inner, found));
    }
    let mut found = Vec::new();
    collect(&json!([serde_saphyr::from_str::<Value>(RULES)?, serde_json::from_str::<Value>(DASHBOARD)?]), &mut found);
    ensure!(found.len() > 25, "only {} queries were found", found.len());
    Ok(found)
}

async fn promtool(arguments: &[&str], file: &Path) -> Result<String> {
    Program::new("promtool", tools::find("promtool").await?).args(arguments).args([file]).output().await
}

#[tokio::test]
async fn every_query_names_metrics_that_are_exported() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: first}}}").await?;
    project.ready().await?;
    project.edit(json!({"description": "second"})).await?;
    project.event("UpdatedExternalResource").await?;
    Specimen::new(Kind::Cluster, &scene.name, "$server").apply(&scene).await?.ready().await?;

    let queries = queries()?;
    eventually("every metric to have a series", || async {
        let metrics = scene.provider.metrics().await?;
        for query in &queries {
            let words = query.split(|c: char| !c.is_alphanumeric() && c != '_');
            let named = Vec::from_iter(words.filter(|it| it.starts_with("crossplane_") || it.starts_with("provider_")));
            let is_exported = |name: &&str| ['{', ' '].iter().any(|next| metrics.contains(&format!("\n{name}{next}")));
            ensure!(!named.is_empty() && named.iter().all(is_exported), "{query} names no metric of\n{metrics}");
        }
        Ok(())
    })
    .await
}

#[tokio::test]
async fn prometheus_fires_each_alert_when_its_test_says() -> Result<()> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/alerts/rules_test.yaml");
    assert!(promtool(&["test", "rules"], &tests).await?.contains("SUCCESS"));
    let (tests, alerts) =
        (fs::read_to_string(tests)?, RULES.lines().filter_map(|it| it.trim().strip_prefix("- alert: ")));
    assert_eq!(Vec::from_iter(alerts.filter(|alert| !tests.contains(&format!("alertname: {alert}\n")))), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn prometheus_can_parse_each_query_of_the_dashboard() -> Result<()> {
    let queries = queries()?.into_iter().filter(|query| !query.starts_with("label_values"));
    let rules = Vec::from_iter(queries.zip(0..).map(|(query, n)| {
        json!({"record": format!("query_{n}"), "expr": query.replace("$__rate_interval", "5m").replace("$__range", "1h")})
    }));
    let folder = scratch("queries")?;
    fs::write(folder.path().join("rules.yaml"), json!({"groups": [{"name": "all", "rules": rules}]}).to_string())?;
    assert!(promtool(&["check", "rules"], &folder.path().join("rules.yaml")).await?.contains("SUCCESS"));
    Ok(())
}
