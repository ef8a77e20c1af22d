//! Every public path of release 0.1 that has since moved or been renamed. New code uses none of them.

pub use argocd_client::{self as argocd, mirror};

pub use crate::commands::import;

pub mod crossplane {
    pub use crossplane_runtime::{
        api::{self as object, Failure, Result, clock, conditions, digest, shorten},
        controller as events,
    };

    pub mod crd {
        pub use crossplane_runtime::api::crd::*;
        use crossplane_runtime::api::{ApiType, Definition, Result};

        pub fn managed(kind: &Definition, api: &ApiType, category: &str) -> Result<serde_json::Value> {
            kind.crd(api, category, Vec::new())
        }
    }

    pub mod kind {
        pub use crossplane_runtime::{
            api::{Definition, Types},
            config::Connector,
            managed::*,
        };
    }

    pub mod kubernetes {
        pub use crossplane_runtime::{api::merge, controller::kubernetes::*};
    }

    pub mod managed {
        pub use crossplane_runtime::{
            api::{Record, Reference, reference as references, resource::*},
            managed::{Memory, Reconciler, ResourceContext as Subject},
        };
    }

    pub mod runtime {
        pub use crossplane_runtime::{
            api::{ProviderApi, selector},
            controller::{self as metrics, *},
        };

        pub mod index {
            pub use crossplane_runtime::{api::Claim, controller::index::*};
        }

        pub mod usages {
            pub use crossplane_runtime::{config::usage_crd as crd, controller::usages::*};
        }
    }

    pub mod secrets {
        pub use crossplane_runtime::{api::SecretKeyRef, controller::secrets::*};
    }
}

pub mod config {
    use std::sync::Arc;

    use crossplane_runtime::{
        api::{ApiType, Key},
        controller::{Controller, Engine, Next},
    };
    use futures::future::BoxFuture;

    use crate::connection::{self, Hashed};
    pub use crate::{
        connection::{Connection, Connections, ObjectHash as Sighting, PROVIDER},
        kinds::application::changes::RawApplication as Outline,
    };

    #[derive(prost::Message)]
    pub struct OutlineEvent {
        #[prost(string, tag = "1")]
        pub change: String,
        #[prost(message, optional, tag = "2")]
        pub application: Option<Outline>,
    }

    pub fn crds() -> Vec<serde_json::Value> {
        connection::crds().unwrap_or_default()
    }

    pub trait Sighted: prost::Message + Default + Clone {
        fn canonical(&self, server: &argocd_client::Server) -> String;

        fn sighting(self) -> Sighting;

        fn digest(&self) -> Option<u128> {
            Some(self.clone().sighting().into())
        }
    }

    impl<T: Hashed> Sighted for T {
        fn canonical(&self, server: &argocd_client::Server) -> String {
            Hashed::canonical(self, server)
        }

        fn sighting(self) -> Sighting {
            self.object_hash()
        }
    }

    pub struct Configs(Arc<dyn Controller>);

    impl Configs {
        pub fn new(connections: Arc<Connections>) -> Self {
            Self(connections.controller())
        }
    }

    impl Controller for Configs {
        fn types(&self) -> Vec<&'static ApiType> {
            self.0.types()
        }

        fn reconcile<'a>(&'a self, engine: &'a Arc<Engine>, key: &'a Key) -> BoxFuture<'a, Next> {
            self.0.reconcile(engine, key)
        }
    }
}
