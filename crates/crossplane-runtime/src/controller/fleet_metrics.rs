//! How the resources stand, by kind, namespace and config. Tenants choose those names, so their number is bounded.

use std::{collections::BTreeMap, fmt, sync::Arc};

use parking_lot::Mutex;
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric},
    metrics::{MetricType, counter::ConstCounter, gauge::ConstGauge},
};

use super::index::{Entry, Index};
use crate::api::{ApiType, Key};

const MOST_GROUPS: usize = 500;
/// Stands for the namespace and the config of every resource past the bound. No object can have this name.
const OTHER: &str = "_other";

/// Each gauge's name and help, and which resources it counts.
type Gauge = (&'static str, &'static str, fn(&Entry) -> bool);

const GAUGES: [Gauge; 4] = [
    ("resources", "Managed resources, by kind, namespace and config.", |_| true),
    ("ready", "Those with Ready=True.", |entry| entry.ready),
    ("synced", "Those with Synced=True.", |entry| entry.synced),
    ("drifted", "Those whose object differs from the manifest and may not be repaired.", |entry| entry.drifted),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    kind: &'static str,
    /// The namespace and the config, unless the group is that of all the others.
    place: Option<(Arc<str>, Option<Key>)>,
}

#[derive(Debug, Default)]
struct Counts {
    gauges: [i64; GAUGES.len()],
    repairs: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FleetMetrics(Arc<Mutex<BTreeMap<Group, Counts>>>);

impl FleetMetrics {
    /// Counts this shard's resources. A group keeps its series for as long as it has any.
    pub fn count(&self, index: &Index, types: &[&'static ApiType]) {
        let mut groups = self.0.lock();
        groups.values_mut().for_each(|counts| counts.gauges = Default::default());
        for api in types {
            index.each_of_ours(api, |key, entry| {
                let counts = counts_of(&mut groups, key, entry.config.clone()).gauges.iter_mut();
                counts.zip(GAUGES).for_each(|(count, (.., includes))| *count += i64::from(includes(entry)));
            });
        }
        groups.retain(|_, counts| counts.gauges.iter().any(|count| *count > 0));
    }

    pub fn note_repair(&self, key: &Key, config: Option<Key>) {
        counts_of(&mut self.0.lock(), key, config).repairs += 1;
    }
}

fn counts_of<'a>(groups: &'a mut BTreeMap<Group, Counts>, key: &Key, config: Option<Key>) -> &'a mut Counts {
    // The encoder escapes nothing, and a manifest may give any text as its config's name.
    let is_name =
        |name: &str| name.len() <= 253 && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-.".contains(&it));
    let config = config.filter(|config| is_name(&config.name));
    let own = Group { kind: key.api.kind, place: Some((key.namespace.clone(), config)) };
    let has_room = groups.len() < MOST_GROUPS || groups.contains_key(&own);
    groups.entry(if has_room { own } else { Group { place: None, ..own } }).or_default()
}

impl Group {
    fn labels(&self) -> [(&'static str, &str); 4] {
        let (namespace, config_kind, config) = match &self.place {
            Some((namespace, Some(config))) => (&**namespace, config.api.kind, &*config.name),
            Some((namespace, None)) => (&**namespace, "", ""),
            None => (OTHER, OTHER, OTHER),
        };
        // Prometheus keeps `namespace` for that of the provider's pod.
        [("kind", self.kind), ("resource_namespace", namespace), ("config_kind", config_kind), ("config", config)]
    }
}

impl Collector for FleetMetrics {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let groups = self.0.lock();
        for (position, (name, help, _)) in GAUGES.into_iter().enumerate() {
            let mut metric = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
            for (group, counts) in groups.iter() {
                let count = counts.gauges.get(position).copied().unwrap_or_default();
                ConstGauge::new(count).encode(metric.encode_family(&group.labels())?)?;
            }
        }
        let help = "Writes that undid a change made outside Kubernetes.";
        let mut metric = encoder.encode_descriptor("repairs", help, None, MetricType::Counter)?;
        groups.iter().try_for_each(|(group, counts)| {
            ConstCounter::new(counts.repairs).encode(metric.encode_family(&group.labels())?)
        })
    }
}

#[cfg(test)]
mod tests {
    use prometheus_client::{encoding::text::encode, registry::Registry};

    use super::*;
    use crate::api::SECRET;

    fn repairs(places: impl Iterator<Item = (String, String)>) -> Vec<String> {
        let (metrics, mut registry, mut text) = (FleetMetrics::default(), Registry::default(), String::new());
        for (namespace, config) in places {
            let config = Key::new(SECRET, "", &config);
            metrics.note_repair(&Key::new(SECRET, &namespace, "a"), Some(config));
        }
        registry.register_collector(Box::new(metrics));
        encode(&mut text, &registry).unwrap();
        text.lines().filter(|line| line.starts_with("repairs_total")).map(str::to_owned).collect()
    }

    #[test]
    fn groups_past_the_bound_are_counted_together() {
        let series = repairs((0..600).chain([0]).map(|n| (format!("team-{n}"), "default".into())));
        assert_eq!(series.len(), MOST_GROUPS + 1);
        assert!(series[0].ends_with(r#"resource_namespace="_other",config_kind="_other",config="_other"} 100"#));
        assert!(series[1].contains("team-0") && series[1].ends_with(" 2"), "{}", series[1]);
    }

    #[test]
    fn text_that_is_no_name_neither_breaks_nor_repeats_a_series() {
        let series = repairs(["a\"} 1\nb", "a b"].into_iter().map(|config| ("team".into(), config.into())));
        assert_eq!(series, [r#"repairs_total{kind="Secret",resource_namespace="team",config_kind="",config=""} 2"#]);
    }
}
