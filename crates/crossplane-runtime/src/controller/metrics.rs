//! The managed-resource metrics that every Crossplane provider exports.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use prometheus_client::{
    metrics::{
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use super::{fleet_metrics::FleetMetrics, index::Index};
use crate::api::{ApiType, Expiry, Key};

type Labels = [(&'static str, String); 1];

#[doc(hidden)]
pub struct Timing(Family<Labels, Histogram>);

impl Timing {
    #[doc(hidden)]
    pub fn observe(&self, api: &ApiType, seconds: f64) {
        self.0.get_or_create(&labels(api)).observe(seconds);
    }
}

/// The metrics whose names begin with `crossplane_managed`.
pub struct Metrics {
    pub(crate) fleet: FleetMetrics,
    counts: [Family<Labels, Gauge>; 3],
    /// When each resource's credentials expire, and when the warning of that begins.
    expiries: [Family<[(&'static str, String); 3], Gauge>; 2],
    expiring: Mutex<BTreeSet<Key>>,
    #[doc(hidden)]
    pub first_reconcile: Timing,
    #[doc(hidden)]
    pub first_readiness: Timing,
    #[doc(hidden)]
    pub drift: Timing,
    #[doc(hidden)]
    pub deletion: Timing,
}

impl Metrics {
    /// Registers them.
    pub fn new(registry: &mut Registry) -> Self {
        let fleet = FleetMetrics::default();
        registry.sub_registry_with_prefix("crossplane_managed_fleet").register_collector(Box::new(fleet.clone()));
        let registry = registry.sub_registry_with_prefix("crossplane_managed_resource");
        let counts = [
            ("exists", "Managed resources"),
            ("ready", "Managed resources with Ready=True"),
            ("synced", "Managed resources with Synced=True"),
        ]
        .map(|(name, help)| {
            let family = Family::default();
            registry.register(name, help, family.clone());
            family
        });
        let expiries = [
            ("credentials_expiry_timestamp_seconds", "When the first of a resource's credentials expires"),
            ("credentials_warning_timestamp_seconds", "From when that expiry is near"),
        ]
        .map(|(name, help)| {
            let family = Family::default();
            registry.register(name, help, family.clone());
            family
        });
        let mut timing = |name, help, buckets: fn() -> Histogram| {
            let family = Family::new_with_constructor(buckets);
            registry.register(name, help, family.clone());
            Timing(family)
        };
        let short = || Histogram::new(exponential_buckets(1e-8, 10.0, 10));
        let long = || Histogram::new([1.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0]);
        Self {
            fleet,
            counts,
            expiries,
            expiring: Mutex::default(),
            first_reconcile: timing("first_time_to_reconcile_seconds", "Time from creation to the first pass", short),
            first_readiness: timing("first_time_to_readiness_seconds", "Time from creation to Ready", long),
            drift: timing("drift_seconds", "Time from the last pass without drift to a repair", short),
            deletion: timing("deletion_seconds", "Time from deletion to the release of the finalizer", long),
        }
    }

    pub(crate) fn set_expiry(&self, key: &Key, expiry: Option<&Expiry>) {
        let mut expiring = self.expiring.lock();
        if expiry.is_none() && !expiring.remove(key) {
            return;
        }
        expiring.extend(expiry.map(|_| key.clone()));
        // Prometheus keeps `namespace` for that of the provider's pod.
        let [gvk] = labels(key.api);
        let labels = [gvk, ("resource_namespace", key.namespace.to_string()), ("resource", key.name.to_string())];
        for (family, time) in self.expiries.iter().zip([expiry.map(|it| it.at), expiry.map(|it| it.warn_from)]) {
            match time {
                Some(time) => drop(family.get_or_create(&labels).set(time.as_second())),
                None => drop(family.remove(&labels)),
            }
        }
    }

    /// Drops the series of resources that have gone, or left this shard.
    pub(crate) fn prune(&self, index: &Index) {
        let has_left = |key: &&Key| index.read(key, |entry| entry.in_shard) != Some(true);
        let left = Vec::from_iter(self.expiring.lock().iter().filter(has_left).cloned());
        left.iter().for_each(|key| self.set_expiry(key, None));
    }

    /// Counts this shard's resources of one type.
    pub(crate) fn count(&self, index: &Index, api: &'static ApiType) {
        let (mut exists, mut ready, mut synced) = (0, 0, 0);
        index.each_of_ours(api, |_, entry| {
            exists += 1;
            ready += i64::from(entry.ready);
            synced += i64::from(entry.synced);
        });
        for (family, count) in self.counts.iter().zip([exists, ready, synced]) {
            family.get_or_create(&labels(api)).set(count);
        }
    }
}

fn labels(api: &ApiType) -> Labels {
    [("gvk", format!("{}, Kind={}", api.api_version(), api.kind))]
}
