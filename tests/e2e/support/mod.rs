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
mod specimen;
mod stage;
mod stories;
mod traffic;

pub use anyhow::{Context, Result, bail, ensure};
pub use manifest::{ConfigKind, SCENE_LABEL, Scope, controlled_by};
pub use scene::{Scene, Setup};
pub use serde_json::{Value, json};
pub use specimen::Specimen;
pub use stage::Stage;
pub use testbed::{
    ArgoCd, IN_CLUSTER, Kind,
    argocd::Role,
    becomes, eventually,
    kubernetes::{Component, Object, each, merge, merged},
    proxy::Ingress,
    random_secret,
};
pub use tonic::Code;
pub use traffic::wire_message;

pub use crate::both_scopes;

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
