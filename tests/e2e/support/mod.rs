//! What the end-to-end tests are written with. `use crate::support::*` brings in all of it.
//!
//! ```text
//! both_scopes!(a_project_removed_by_hand_is_put_back);
//!
//! async fn a_project_removed_by_hand_is_put_back(scope: Scope) -> Result<()> {
//!     let scene = Scene::new(scope).await?;
//!     let project = scene.apply("{kind: Project, spec: {forProvider: {description: ours}}}").await?;
//!     project.ready().await?;
//!
//!     scene.argocd.delete_project(&scene.name).await?;
//!     eventually("the project", || async { scene.argocd.project(&scene.name).await?.context("absent") }).await?;
//!     scene.assert_quiet().await
//! }
//! ```

pub mod hosts;
mod manifest;
mod quiet;
mod scene;
pub mod specimen;
mod stage;
mod stories;
mod traffic;

pub use anyhow::{Context, Result, bail, ensure};
pub use manifest::{ConfigKind, SCENE_LABEL, Scope};
pub use scene::{Scene, Setup};
pub use serde_json::{Value, json};
pub use stage::Stage;
pub use stories::becomes;
pub use testbed::{
    ArgoCd,
    argocd::Role,
    eventually,
    kubernetes::{Component, Object, merge},
    proxy::Ingress,
    random_secret,
};
pub use tonic::Code;
pub use traffic::wire_message;

pub use crate::both_scopes;

/// The URL under which Argo CD knows the cluster that it runs in.
pub const IN_CLUSTER: &str = "https://kubernetes.default.svc";

/// Makes two tests of each `async fn(Scope) -> Result<()>`, one for each scope.
#[macro_export]
macro_rules! both_scopes {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use $crate::support::{Result, Scope};

            #[tokio::test]
            async fn cluster_scoped() -> Result<()> {
                super::$test(Scope::Cluster).await
            }

            #[tokio::test]
            async fn namespaced() -> Result<()> {
                super::$test(Scope::Namespaced).await
            }
        }
    )+};
}
