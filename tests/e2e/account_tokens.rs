//! AccountToken, and a provider that mints its own.

use std::time::Duration;

use futures::future::try_join_all;

use crate::support::*;

both_scopes!(a_token_is_published_minted_again_when_void_and_revoked_alone);

async fn a_token_is_published_minted_again_when_void_and_revoked_alone(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let (argocd, account) = (&scene.argocd, scene.expand("$name-it"));
    argocd.password_account(&account, "first-password", &[]).await?;
    let specimen = Specimen::new(Kind::AccountToken, &account, "");
    let resource = specimen.apply(&scene).await?;
    specimen.arrived(&scene).await?;
    let (first, object) = (scene.working_jwt("$name-it", "").await?, resource.get().await?);
    let (id, shown) = (object["metadata"]["uid"].as_str().context("no UID")?, &object["status"]["atProvider"]);
    let expiry = jiff::Timestamp::from_second(shown["exp"].as_i64().context("no expiry")?)?;
    assert_eq!((&shown["id"], &shown["expiry"]), (&json!(id), &json!(expiry)));
    scene.assert_quiet().await?;

    let connections = scene.proxy.connections();
    argocd.change_password(&account, "second-password").await?;
    let second = scene.working_jwt("$name-it", &first).await?;
    resource.event("the JWT, which Argo CD no longer accepts").await?;
    scene.assert_quiet().await?;
    assert_eq!(scene.proxy.connections(), connections, "the JWTs are tried over the config's connection");
    let set_policy = |policy: &str| resource.patch(json!({"spec": {"managementPolicies": [policy]}}));
    set_policy("Observe").await?;
    resource.synced().await?;
    argocd.send("AccountService/DeleteToken", json!({"name": account, "id": id})).await?;
    resource.not_synced("does not exist").await?;
    set_policy("*").await?;
    let third = scene.working_jwt("$name-it", &second).await?;
    assert!(!argocd.accepts(&second).await?);
    resource.until("the next id", |it| it["spec"]["forProvider"]["id"] == format!("{id}-1")).await?;

    // Were the old id used again, the JWT that was revoked with it would come back to life.
    scene.delete_while_denied(&specimen, "accounts, get, $name-it").await?;
    specimen.apply(&scene).await?;
    let fourth = scene.working_jwt("$name-it", &third).await?;
    assert!(!argocd.accepts(&third).await?);

    scene.proxy.on("AccountService/CreateToken").delay(Duration::from_millis(300));
    let siblings = ["a", "b"].map(|id| scene.declare(Kind::AccountToken, id, json!({"account": account, "id": id})));
    let siblings = try_join_all(siblings).await?;
    try_join_all(siblings.iter().map(Object::ready)).await?;
    argocd.send("AccountService/DeleteToken", json!({"name": account, "id": "a"})).await?;
    siblings[0].event("its earlier JWTs work again").await?;
    try_join_all(siblings.iter().map(Object::remove)).await?;
    scene.assert_one_at_a_time("AccountService/CreateToken");
    assert!(argocd.accepts(&fourth).await?);
    assert!([first, second, third, fourth].iter().all(|jwt| !scene.provider.log().contains(jwt)));

    // An empty reply says "not logged in", of the JWT and then of its replacement.
    let minted = scene.proxy.calls_to("AccountService/CreateToken").len();
    let refusal = scene.proxy.on("GetUserInfo").answer("");
    resource.not_ready("refuses even a new JWT").await?;
    scene.passes(2).await?;
    refusal.lift();
    resource.ready().await?;
    assert_eq!(scene.proxy.calls_to("AccountService/CreateToken").len(), minted + 1);
    Ok(())
}

#[tokio::test]
async fn a_provider_with_only_a_password_mints_renews_and_uses_its_own_token() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let (account, password) = (scene.expand("$name-it"), random_secret());
    let policy = format!("p, {account}, projects, *, *, allow");
    scene.argocd.password_account(&account, &password, &[&policy]).await?;
    scene.secret("login", &[("password", &password)]).await?;
    let login = json!({"credentials": {"username": account, "secretRef": {"name": "login", "key": "password"}}});
    scene.apply_config(ConfigKind::Namespaced, "login", login).await?;
    scene
        .apply_config(ConfigKind::Namespaced, "$name", json!({"credentials": {"secretRef": {"name": account}}}))
        .await?;
    let token = scene
        .apply(
            "{kind: AccountToken, spec: {forProvider: {account: $name-it, expiresIn: 8s, renewAfter: 3s},
               providerConfigRef: {name: login}, writeConnectionSecretToRef: {name: $name-it}}}",
        )
        .await?;
    let project = scene.apply("{kind: Project, spec: {forProvider: {description: first}}}").await?;
    let first = scene.working_jwt("$name-it", "").await?;
    project.ready().await?;

    let renewed = scene.working_jwt("$name-it", &first).await?;
    scene.working_jwt("$name-it", &renewed).await?;
    token.edit(json!({"expiresIn": "1h", "renewAfter": null})).await?;
    token.ready().await?;
    becomes("the expired JWT's acceptance", false, || scene.argocd.accepts(&first)).await?;
    project.edit(json!({"description": "second"})).await?;
    becomes("the description", Some("second".into()), || scene.description_of("$name")).await?;
    let current = scene.working_jwt("$name-it", "").await?;
    let last_used =
        || async { Ok(scene.proxy.calls_to("ProjectService/").last().and_then(|it| it.token().map(String::from))) };
    becomes("the token in use", Some(current.clone()), last_used).await?;

    let change = json!({"providerConfigRef": {"name": scene.name}, "forProvider": {"expiresIn": "2h"}});
    token.patch(json!({"spec": change})).await?;
    token.not_synced("would lock it out").await?;
    token.edit(json!({"id": "another"})).await?;
    token.not_synced("would lock it out").await?;
    token.delete().await?;
    token.not_synced("logs in with a password. To orphan").await?;
    assert!(scene.argocd.accepts(&current).await?);
    token.patch(json!({"spec": {"providerConfigRef": {"name": "login"}}})).await?;
    token.gone().await?;
    assert!(!scene.argocd.accepts(&current).await?);
    Ok(())
}

#[tokio::test]
async fn a_tenant_gets_no_token_for_the_account_of_a_config_that_is_only_lent() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    scene.apply_config(ConfigKind::ClusterWide, "$name", json!({})).await?;
    let token = scene
        .apply("{kind: AccountToken, spec: {forProvider: {account: $name}, providerConfigRef: {kind: ClusterProviderConfig}}}")
        .await?;
    token.not_synced("is the ClusterProviderConfig's own").await?;
    let logged_out = scene.proxy.on("GetUserInfo").answer("");
    token.not_synced("the token is not accepted").await?;
    logged_out.lift();
    assert_eq!(scene.proxy.writes().len(), 0);

    token.edit(json!({"account": scene.expand("$name-other")})).await?;
    token.not_synced(&scene.expand("account '$name-other' does not exist")).await?;
    scene.argocd.account(&scene.expand("$name-other"), &[]).await?;
    // By now its retries are up to a minute apart.
    token.annotate("crossplane.io/reconcile-requested-at", "now").await?;
    token.ready().await
}
