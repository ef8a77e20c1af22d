//! Each mistake of `mistakes.yaml` is told as its row says, and nothing in `lookalikes.yaml` is taken for one.

use super::case::*;
use crate::support::*;

both_scopes!(
    what_can_never_work_is_refused_at_apply,
    what_only_the_provider_can_see_is_refused_before_any_write,
    what_is_probably_not_meant_is_applied_with_a_warning,
    what_only_argo_cd_can_judge_is_told_in_its_words,
    what_only_looks_like_a_mistake_passes,
);

async fn what_can_never_work_is_refused_at_apply(scope: Scope) -> Result<()> {
    let table = Table::on(Scene::new(scope).await?).await?;
    check_all(&table.mistakes()?, async |case| {
        let Outcome::AtApply(expected) = &case.outcome else { return Ok(None) };
        let refusal = table.apply(case).await.err().context("it was accepted")?;
        let Some(kube::Error::Api(status)) = refusal.downcast_ref() else { return Err(refusal) };
        ensure!(status.message.contains(expected), "it was refused with: {}", status.message);
        Ok(Some(()))
    })
    .await
}

async fn what_only_the_provider_can_see_is_refused_before_any_write(scope: Scope) -> Result<()> {
    let table = Table::on(Scene::new(scope).await?).await?;
    check_all(&table.mistakes()?, async |case| {
        let Outcome::BeforeWrite(expected) = &case.outcome else { return Ok(None) };
        let resource = table.apply(case).await?;
        resource.condition(if case.is_config() { "Ready" } else { "Synced" }, "False", expected).await?;
        resource.remove().await.map(Some)
    })
    .await?;
    assert_eq!(table.scene.verbs_naming(""), [""; 0]);
    Ok(())
}

async fn what_is_probably_not_meant_is_applied_with_a_warning(scope: Scope) -> Result<()> {
    let table = Table::on(Scene::new(scope).await?).await?;
    check_all(&table.mistakes()?, async |case| {
        let Outcome::Warning(expected) = &case.outcome else { return Ok(None) };
        let resource = table.apply(case).await?;
        let message = resource.condition("Valid", "False", "LikelyMistake").await?;
        ensure!(message.contains(expected), "the warning is: {message}");
        let event = resource.event("LikelyMistake").await?;
        ensure!(event.warning && event.message == message, "the event is {event:?}");
        resource.synced().await?;
        resource.remove().await.map(Some)
    })
    .await
}

async fn what_only_argo_cd_can_judge_is_told_in_its_words(scope: Scope) -> Result<()> {
    let table = Table::on(Scene::new(scope).await?).await?;
    check_all(&table.mistakes()?, async |case| {
        let Outcome::ByArgoCd(expected) = &case.outcome else { return Ok(None) };
        let resource = table.apply(case).await?;
        resource.not_synced(expected).await?;
        resource.remove().await.map(Some)
    })
    .await
}

async fn what_only_looks_like_a_mistake_passes(scope: Scope) -> Result<()> {
    let table = Table::on(Scene::new(scope).await?).await?;
    check_all(&table.lookalikes()?, async |case| {
        let mut manifest = case.manifest.clone();
        if matches!(case.outcome, Outcome::Stored) {
            manifest["metadata"]["labels"][SCENE_LABEL] = json!("no-provider");
            return table.scene.apply_json(manifest).await?.remove().await.map(Some);
        }
        let resource = table.scene.apply_json(manifest).await?;
        resource.synced().await?;
        let warning = warning_of(&resource).await?;
        ensure!(warning.is_none(), "the warning is: {warning:?}");
        resource.remove().await.map(Some)
    })
    .await
}
