//! Connections that stop carrying packets, and are never closed.

use std::time::Instant;

use testbed::announce;

use crate::support::*;

/// No poll comes, so nothing is sent that would show the connections to be dead.
#[tokio::test]
async fn dead_watches_of_kubernetes_and_of_argo_cd_are_replaced() -> Result<()> {
    let scene = Scene::unpolled(Scope::Namespaced, &[]).await?;
    let mut app = Specimen::new(Kind::Application, &scene.name, "default");
    app.apply(&scene).await?;
    app.arrived(&scene).await?;
    scene.config().await?.condition("EventsFlowing", "True", "").await?;

    let (watches, died) = (|| scene.proxy.calls_to("ApplicationService/Watch").len(), Instant::now());
    let before = watches();
    scene.proxy.kill_connections().await?;
    scene.provider.kubernetes.kill_connections().await?;
    becomes("a new watch of Argo CD", true, || async { Ok(watches() > before) }).await?;
    let argocd = died.elapsed();

    app.revision += 1;
    let resource = app.apply(&scene).await?;
    app.arrived(&scene).await?;
    announce(&format!("after a dead connection, a watch took {argocd:.0?} and an edit {:.0?}", died.elapsed()));
    Kind::Application.tamper(&scene.instance(&app.name, &app.place, 9)).await?;
    app.arrived(&scene).await?;
    assert_eq!(scene.provider.get("/healthz").await?, "ok\n");
    resource.remove().await
}
