//! The names that differ from one provider to the next.

use super::ApiType;

/// A provider's own names. [`provider_api!`](crate::provider_api) gives the usual ones.
pub struct ProviderApi {
    /// As in `provider-files`. It is also the field manager of every write.
    pub name: &'static str,
    /// The annotation that holds each resource's [`Record`](super::Record).
    pub record_annotation: &'static str,
    /// Held on the Secrets of a namespaced config that is in use.
    pub secret_finalizer: &'static str,
    /// The config of cluster-scoped resources.
    pub legacy_config: &'static ApiType,
    /// The config of namespaced resources in its own namespace.
    pub config: &'static ApiType,
    /// The config of namespaced resources in any namespace.
    pub cluster_config: &'static ApiType,
    /// The usage of a cluster-scoped resource.
    pub legacy_usage: &'static ApiType,
    /// The usage of a namespaced resource.
    pub usage: &'static ApiType,
}

impl ProviderApi {
    /// The three types of config.
    pub fn configs(&self) -> [&'static ApiType; 3] {
        [self.legacy_config, self.config, self.cluster_config]
    }
}

/// The [`ApiType`] of a group, a kind, its plural, and whether it is namespaced, at `v1alpha1`.
#[macro_export]
macro_rules! api_type {
    ($group:expr, $kind:literal, $plural:literal, $namespaced:literal) => {
        &$crate::api::ApiType {
            group: $group,
            version: "v1alpha1",
            kind: $kind,
            plural: $plural,
            namespaced: $namespaced,
        }
    };
}

/// The [`Types`](crate::api::Types) of a kind: cluster-scoped in `<prefix>.<domain>`, and namespaced in its `.m.` twin.
#[macro_export]
macro_rules! managed_types {
    ($prefix:literal, $domain:literal, $kind:literal, $plural:literal) => {
        [
            $crate::api_type!(concat!($prefix, ".", $domain), $kind, $plural, false),
            $crate::api_type!(concat!($prefix, ".m.", $domain), $kind, $plural, true),
        ]
    };
}

/// The [`ProviderApi`] of a provider with this name, whose API groups end in this domain.
#[macro_export]
macro_rules! provider_api {
    ($name:literal, $domain:literal) => {
        &$crate::api::ProviderApi {
            name: $name,
            record_annotation: concat!($domain, "/applied"),
            secret_finalizer: concat!($domain, "/in-use"),
            legacy_config: $crate::api_type!($domain, "ProviderConfig", "providerconfigs", false),
            legacy_usage: $crate::api_type!($domain, "ProviderConfigUsage", "providerconfigusages", false),
            config: $crate::api_type!(concat!("m.", $domain), "ProviderConfig", "providerconfigs", true),
            cluster_config: $crate::api_type!(
                concat!("m.", $domain),
                "ClusterProviderConfig",
                "clusterproviderconfigs",
                false
            ),
            usage: $crate::api_type!(concat!("m.", $domain), "ProviderConfigUsage", "providerconfigusages", true),
        }
    };
}
