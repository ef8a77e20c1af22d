//! The Secret that `writeConnectionSecretToRef` names.

use crate::support::*;

both_scopes!(a_secret_is_created_or_adopted_but_never_taken_from_another);

const TYPE: &str = "connection.crossplane.io/v1alpha1";

async fn publishing(scene: &Scene, kind: &str, parameters: Value, secret: &str) -> Result<Object> {
    let spec = merged(json!({"forProvider": parameters}), scene.connection_secret(secret));
    scene.apply_json(json!({"kind": kind, "spec": spec})).await
}

async fn assert_controls(resource: &Object, secret: &Object) -> Result<()> {
    let (resource, secret) = (resource.get().await?, secret.get().await?);
    assert_eq!(secret["metadata"]["ownerReferences"], controlled_by(&resource));
    assert_eq!(secret["type"], TYPE);
    Ok(())
}

async fn a_secret_is_created_or_adopted_but_never_taken_from_another(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let project = publishing(&scene, "Project", json!({"roles": [{"name": "ci"}]}), "of-project").await?;
    project.ready().await?;
    let empty = scene.object("Secret", "of-project").await?;
    assert_controls(&project, &empty).await?;

    let parameters = json!({"project": scene.name, "role": "ci"});
    let foreign = scene.secret("foreign", &[("token", "someone else's")]).await?;
    let before = foreign.get().await?;
    let token = publishing(&scene, "Token", parameters.clone(), "foreign").await?;
    token.not_synced(&format!("foreign exists and is not of type {TYPE}")).await?;
    publishing(&scene, "Token", parameters.clone(), "of-project").await?;
    token.not_synced(&scene.expand("of-project is controlled by Project $name")).await?;
    assert_eq!(scene.verbs_naming(""), ["Create"], "a JWT with nowhere to go must not be minted");
    assert_eq!(foreign.get().await?, before);
    assert_eq!(empty.get().await?["data"], Value::Null);

    let orphan =
        json!({"kind": "Secret", "metadata": {"name": "orphan"}, "type": TYPE, "stringData": {"note": "kept"}});
    let orphan = scene.apply_json(orphan).await?;
    publishing(&scene, "Token", parameters, "orphan").await?.ready().await?;
    assert_controls(&token, &orphan).await?;
    assert_eq!(scene.secret_value("orphan", "note").await?, "kept");
    assert!(scene.argocd.accepts(&scene.secret_value("orphan", "token").await?).await?);
    scene.assert_quiet().await?;

    token.remove().await?;
    orphan.gone().await
}
