//! `config.serviceAccount`: what is made on the cluster, what is left alone, and what goes again.

use testbed::{
    kubernetes::{Access, Objects},
    net::tls::Authority,
};

use super::*;
use crate::support::hosts::indiscreet_host;

both_scopes!(an_account_with_few_rights_renews_narrows_moves_and_removes_itself);

async fn an_account_with_few_rights_renews_narrows_moves_and_removes_itself(scope: Scope) -> Result<()> {
    let scene = Scene::new(scope).await?;
    let (target, [kept, dropped]) =
        (scene.remote_cluster("remote").await?, ["$name-a", "$name-b"].map(|it| scene.expand(it)));
    let (remote, both) = (&target.plane, [&*kept, &*dropped]);
    remote.create_namespace(&kept).await?;
    let rules = |resource| json!([{"apiGroups": [""], "resources": [resource], "verbs": ["list"]}]);
    let account = json!({"name": scene.name, "rules": rules("configmaps"), "renewAfter": "3s"});
    let cluster = scene.register("remote", json!({"namespaces": both, "config": {"serviceAccount": account}})).await?;
    cluster.not_synced(&format!("namespaces \"{dropped}\" not found")).await?;
    assert_eq!(scene.proxy.writes().len(), 0);
    remote.create_namespace(&dropped).await?;
    cluster.ready().await?;
    let roles = both.map(|at| [format!("Role {at}"), format!("RoleBinding {at}")]).concat();
    let made = [&CLUSTER_WIDE[..3], &Vec::from_iter(roles.iter().map(String::as_str))].concat();
    has_made(remote, &scene.name, &both, &made).await?;
    let argocd = Access { token: scene.token_for(&target.url()).await?, ..target.access().clone() };
    let argocd = Objects::new(argocd.client().await?);
    for (kind, namespace, may) in
        [("ConfigMap", &*kept, true), ("Secret", &kept, false), ("ConfigMap", "default", false)]
    {
        assert_eq!(argocd.list("v1", kind, namespace, "").await.is_ok(), may, "{kind} in {namespace}");
    }

    // More rights take a login that works, but renewals do not wait for one.
    target.revoke().await?;
    cluster.edit(json!({"config": {"serviceAccount": {"rules": rules("secrets")}}})).await?;
    cluster.not_synced("supply a token or a certificate that may grant").await?;
    assert!(remote.accepts(&scene.next_token(&target.url()).await?).await?);
    let account = json!({"rules": rules("configmaps"), "renewAfter": null});
    cluster.edit(json!({"namespaces": [kept], "config": {"serviceAccount": account}})).await?;
    cluster.ready().await?;
    has_made(remote, &scene.name, &both, &made[..5]).await?;
    scene.assert_quiet().await?;

    let (old, new) = (target.url(), scene.remote_cluster("new").await?);
    scene.readdress("remote", &old, &new.url()).await?;
    becomes("the old entry", None, || scene.argocd.cluster(&old)).await?;
    assert!(remote.accepts(&scene.token_for(&new.url()).await?).await?);
    cluster.remove().await?;
    has_made(remote, &scene.name, &both, &[]).await?;
    has_no_warning(&cluster, "Abandoned").await
}

#[tokio::test]
async fn an_account_that_someone_else_made_is_neither_used_nor_deleted() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    let target = scene.remote_cluster("remote").await?;
    let theirs = target.plane.service_account("kube-system", &scene.name).await?;
    let cluster = scene.onboard("remote", json!({})).await?;
    cluster.not_synced(&scene.expand("ServiceAccount kube-system/$name is on the cluster already")).await?;
    cluster.remove().await?;
    assert_eq!((scene.proxy.writes().len(), target.plane.made_for(&scene.name, &[]).await?.len()), (0, 0));
    assert!(target.plane.accepts(&theirs.token).await?);
    Ok(())
}

#[tokio::test]
async fn an_account_is_made_again_renamed_and_given_up_for_the_kubeconfig() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let target = scene.remote_cluster("remote").await?;
    let (remote, url, renamed) = (&target.plane, target.url(), scene.expand("$name-renamed"));
    let cluster = scene.register("remote", json!({})).await?;
    cluster.ready().await?;
    cluster.edit(json!({"config": {"serviceAccount": {"name": scene.name}}})).await?;
    cluster.ready().await?;
    let first = scene.token_for(&url).await?;
    assert_ne!(first, target.access().token);

    remote.objects().object("v1", "ServiceAccount", "kube-system", &scene.name).await?.delete().await?;
    eventually("a token of the new account", || async {
        let token = scene.token_for(&url).await?;
        ensure!(token != first && remote.accepts(&token).await?);
        Ok(())
    })
    .await?;
    let name = scene.expand("provider-argocd:kube-system:$name");
    let role = remote.objects().object("rbac.authorization.k8s.io/v1", "ClusterRole", "", &name).await?;
    let rules = role.get().await?["rules"].take();
    role.patch(json!({"rules": [rules[2]]})).await?;
    role.until("its repair", |it| it["rules"] == rules).await?;
    has_made(remote, &scene.name, &[], &CLUSTER_WIDE).await?;

    cluster.edit(json!({"config": {"serviceAccount": {"name": renamed}}})).await?;
    has_made(remote, &scene.name, &[], &[]).await?;
    has_made(remote, &renamed, &[], &CLUSTER_WIDE).await?;
    cluster.edit(json!({"config": {"serviceAccount": null}})).await?;
    has_made(remote, &renamed, &[], &[]).await?;
    assert_eq!(scene.token_for(&url).await?, target.access().token);
    scene.ledger_of(&cluster).await?.gone().await?;
    scene.assert_quiet().await?;
    cluster.remove().await
}

#[tokio::test]
async fn renewals_and_the_removal_need_no_secret_and_no_namespace() -> Result<()> {
    let scene = Scene::new(Scope::Namespaced).await?;
    let target = scene.remote_cluster("remote").await?;
    let cluster = scene.onboard("remote", json!({"renewAfter": "3s"})).await?;
    cluster.ready().await?;
    scene.object("Secret", "$name-remote").await?.remove().await?;
    cluster.not_synced("does not exist; create it or correct the name. The account's token is renewed").await?;
    scene.next_token(&target.url()).await?;
    cluster.condition("Ready", "True", "").await?;

    let ledger = scene.ledger_of(&cluster).await?;
    scene.object("Namespace", "$name").await?.delete().await?;
    cluster.gone().await?;
    assert_eq!(ledger.find().await?, None);
    has_made(&target.plane, &scene.name, &[], &[]).await
}

#[tokio::test]
async fn an_account_on_a_dead_cluster_is_given_up_and_an_orphans_is_left_each_with_a_warning() -> Result<()> {
    let scene = Scene::with(Setup { flags: vec!["--dead-cluster-timeout=5s".into()], ..Setup::default() }).await?;
    let target = scene.remote_cluster("remote").await?;
    let cluster = scene.onboard("remote", json!({})).await?;
    cluster.ready().await?;
    let ledger = scene.ledger_of(&cluster).await?;
    target.cut_off().await;
    cluster.not_synced("cannot check the account: the provider cannot reach the cluster").await?;
    cluster.remove().await?;
    let event = cluster.event("AbandonedServiceAccount").await?;
    assert!(event.warning && event.message.contains(&scene.expand("ServiceAccount kube-system/$name")), "{event:?}");
    assert_eq!((scene.argocd.cluster(&target.url()).await?, ledger.find().await?), (None, None));

    target.restore().await?;
    let account = scene.expand("$name-orphan");
    let orphan = scene.onboard("remote", json!({"name": account})).await?;
    orphan.ready().await?;
    let ledger = scene.ledger_of(&orphan).await?;
    orphan.patch(json!({"spec": {"deletionPolicy": "Orphan"}})).await?;
    orphan.remove().await?;
    orphan.event("nothing renews them").await?;
    assert_eq!(ledger.find().await?, None);
    assert_eq!(target.plane.made_for(&account, &[]).await?, CLUSTER_WIDE);
    assert!(target.plane.accepts(&scene.token_for(&target.url()).await?).await?);
    Ok(())
}

#[tokio::test]
async fn a_kubeconfigs_command_is_not_run_and_a_strangers_reply_is_not_shown() -> Result<()> {
    let (scene, folder) = (Scene::new(Scope::Namespaced).await?, tempfile::tempdir()?);
    let front =
        testbed::net::http::Front { tls: Some(Authority::new()?.server(&["http/1.1"], None)?), http1_only: true };
    let (host, trace) = (indiscreet_host(front).await?, folder.path().join("ran"));
    let save = async |scheme: &str, user: Value| {
        let cluster = json!({"server": format!("{scheme}://{}", host.address()), "insecure-skip-tls-verify": true});
        let file = json!({
            "clusters": [{"name": "c", "cluster": cluster}],
            "users": [{"name": "u", "user": user}],
            "contexts": [{"name": "only", "context": {"cluster": "c", "user": "u"}}],
        });
        scene.secret("$name-file", &[("kubeconfig", &file.to_string())]).await
    };
    save("https", json!({"exec": {"command": "touch", "args": [trace]}})).await?;
    let cluster = scene.onboard("file", json!({})).await?;
    cluster.not_synced("needs a token or a client certificate to make the account with").await?;
    save("http", json!({"token": "a-token"})).await?;
    cluster.not_synced("its address must be an https URL").await?;
    assert_eq!((trace.exists(), host.connections()), (false, 0));

    save("https", json!({"token": "a-token"})).await?;
    let message = cluster.not_synced("something else answers there, with 500").await?;
    assert!(!message.contains("not welcome"), "{message}");
    cluster.remove().await?;
    has_no_warning(&cluster, "Abandoned").await
}
