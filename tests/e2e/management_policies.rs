//! What each set of management policies lets the provider write.

use futures::future::try_join_all;

use crate::support::*;

/// Crossplane's valid sets by their initials, but for the empty one, which pauses.
const ACTIVE_SETS: [&str; 14] =
    ["*", "O", "OC", "OU", "OD", "OL", "OCU", "OCD", "OCL", "OUL", "OCUD", "OCUL", "OCDL", "OCUDL"];

fn policies(set: &str) -> Value {
    let actions = ["*", "Observe", "Create", "Update", "Delete", "LateInitialize"];
    actions.into_iter().filter(|action| set.contains(&action[..1])).collect()
}

fn allows(set: &str, initial: char) -> bool {
    set.contains(['*', initial])
}

fn name(set: &str, suffix: &str) -> String {
    format!("$name-{}-{suffix}", set.replace('*', "all").to_lowercase())
}

async fn project(scene: &Scene, name: &str, set: &str) -> Result<Object> {
    let spec = json!({"managementPolicies": policies(set), "forProvider": {"description": "ours"}});
    scene.apply(&json!({"kind": "Project", "metadata": {"name": name}, "spec": spec}).to_string()).await
}

#[tokio::test]
async fn each_set_writes_what_it_lists_and_nothing_else() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    try_join_all(ACTIVE_SETS.map(|set| meets_no_object(&scene, set))).await?;
    try_join_all(ACTIVE_SETS.map(|set| meets_an_object_that_differs(&scene, set))).await?;
    Ok(())
}

async fn meets_no_object(scene: &Scene, set: &str) -> Result<()> {
    let name = name(set, "new");
    let resource = project(scene, &name, set).await?;
    if allows(set, 'C') {
        resource.ready().await?;
        assert_eq!(scene.verbs_naming(&name), ["Create"], "{set}");
    } else {
        resource.not_synced("external resource does not exist").await?;
        resource.not_ready("does not exist").await?;
        assert_eq!(scene.verbs_naming(&name), [""; 0], "{set}");
    }
    assert_eq!(scene.description_of(&name).await?.as_deref(), allows(set, 'C').then_some("ours"), "{set}");
    Ok(())
}

async fn meets_an_object_that_differs(scene: &Scene, set: &str) -> Result<()> {
    let name = name(set, "old");
    scene.plant_project(&name, json!({"description": "theirs"})).await?;
    let resource = project(scene, &name, set).await?;
    resource.ready().await?;
    let description = if allows(set, 'U') { "ours" } else { "theirs" };
    assert_eq!(scene.description_of(&name).await?.as_deref(), Some(description), "{set}");

    resource.remove().await?;
    assert_eq!(scene.description_of(&name).await?.is_none(), allows(set, 'D'), "{set}");
    let expected: Vec<_> =
        ["Update", "Delete"].into_iter().filter(|verb| allows(set, verb.as_bytes()[0].into())).collect();
    assert_eq!(scene.verbs_naming(&name), expected, "{set}");
    Ok(())
}

#[tokio::test]
async fn only_late_initialize_lets_the_provider_fill_in_the_spec() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    scene.plant_project("$name", json!({"roles": [{"name": "ci"}]})).await?;
    for set in ACTIVE_SETS {
        let id = scene.expand(&name(set, "id"));
        scene.argocd.send("ProjectService/CreateToken", json!({"project": scene.name, "role": "ci", "id": id})).await?;
        let metadata = json!({"name": name(set, "token"), "annotations": {"crossplane.io/external-name": id}});
        let spec = json!({"managementPolicies": policies(set), "forProvider": {"project": "$name", "role": "ci"}});
        let token = scene.apply(&json!({"kind": "Token", "metadata": metadata, "spec": spec}).to_string()).await?;
        token.ready().await?;
        let token = token.get().await?;
        assert_eq!(token["spec"]["forProvider"]["id"].as_str(), allows(set, 'L').then_some(&*id), "{set}");
        assert_eq!(token["status"]["atProvider"]["id"], id, "{set}");
    }
    assert_eq!(scene.verbs_naming(""), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn an_invalid_set_is_refused_and_an_empty_one_holds_up_everything() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &[]).await?;
    for set in ["C", "D", "CUD", "OUD", "ODL", "OUDL", "*O"] {
        let refusal = project(&scene, &name(set, "invalid"), set).await.err().context(set)?;
        assert!(format!("{refusal:#}").contains("managementPolicies"), "{refusal:#}");
    }
    let resource = project(&scene, "$name", "").await?;
    resource.not_synced("ReconcilePaused").await?;
    assert!(scene.proxy.calls_to("ProjectService").is_empty());

    project(&scene, "$name", "*").await?.ready().await?;
    project(&scene, "$name", "").await?.not_synced("ReconcilePaused").await?;
    resource.delete().await?;
    resource.not_synced("ReconcilePaused").await?;
    assert_eq!(scene.verbs_naming(""), ["Create"]);

    // An explicit Delete beats the deletion policy.
    resource.patch(json!({"spec": {"managementPolicies": policies("OD"), "deletionPolicy": "Orphan"}})).await?;
    resource.gone().await?;
    assert_eq!(scene.verbs_naming(""), ["Create", "Delete"]);
    Ok(())
}

#[tokio::test]
async fn with_policies_switched_off_only_the_deletion_policy_counts() -> Result<()> {
    let scene = Scene::unpolled(Scope::Cluster, &["--no-enable-management-policies"]).await?;
    let resource = project(&scene, "$name", "OC").await?;
    resource.not_synced("--enable-management-policies").await?;
    assert!(resource.event("CannotUseInvalidManagementPolicy").await?.warning);
    assert_eq!(scene.verbs_naming(""), [""; 0]);

    project(&scene, "$name", "").await?.ready().await?;
    resource.patch(json!({"spec": {"deletionPolicy": "Orphan"}})).await?;
    resource.remove().await?;
    assert_eq!(scene.verbs_naming(""), ["Create"]);
    assert_eq!(scene.description_of("$name").await?.as_deref(), Some("ours"));
    Ok(())
}

#[tokio::test]
async fn up_to_date_previews_what_an_adoption_would_change() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    let theirs = json!({"description": "theirs", "sourceRepos": ["*"], "sourceNamespaces": ["apps-a"]});
    scene.plant_project("$name", theirs).await?;
    let resource = scene
        .apply(
            "kind: Project
spec:
  managementPolicies: [Observe]
  forProvider: {description: ours, sourceRepos: ['*'], projectLabels: {team: a}}",
        )
        .await?;
    let preview = resource.condition("UpToDate", "False", "UpdateRestricted").await?;
    assert_eq!(preview, "would update projectLabels.team, description, but the policies lack Update");
    resource.ready().await?;

    resource.edit(json!({"description": "theirs", "projectLabels": null})).await?;
    resource.condition("UpToDate", "True", "ObserveMatched").await?;

    resource.patch(json!({"spec": {"managementPolicies": ["*"]}})).await?;
    resource.ready().await?;
    assert!(!resource.get().await?["status"]["conditions"].to_string().contains("UpToDate"));
    assert_eq!(scene.verbs_naming(""), [""; 0]);
    Ok(())
}
