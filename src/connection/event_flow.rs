//! What a config's watches have found out about the way that events take, for its condition `EventsFlowing`.

use std::sync::{Arc, Weak};

use crossplane_runtime::{api::conditions::Condition, config::EVENTS_FLOWING};
use parking_lot::Mutex;
use prometheus_client::{metrics::counter::Counter, registry::Registry};

/// From the best to the worst.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    Flowing,
    Cut { seconds: u64 },
    HeldBack,
    Failing(String),
}

type Slot = Mutex<Option<Finding>>;

/// The findings of the watches that run for one config.
#[derive(Default)]
pub struct EventFlow(Mutex<Vec<Weak<Slot>>>);

/// One watch's part in them, which ends when it is dropped.
pub struct Reporter {
    finding: Arc<Slot>,
    cuts: CutsMetric,
}

#[derive(Clone, Default)]
pub struct CutsMetric(Counter);

impl CutsMetric {
    pub fn register(&self, registry: &mut Registry) {
        let help = "Watches that Argo CD, or something on the way, ended";
        registry.register("provider_argocd_stream_cuts", help, self.0.clone());
    }
}

impl Reporter {
    /// Returns whether that is news.
    pub fn report(&self, finding: Option<Finding>) -> bool {
        std::mem::replace(&mut *self.finding.lock(), finding.clone()) != finding
    }

    pub fn count_cut(&self) {
        self.cuts.0.inc();
    }
}

impl EventFlow {
    pub fn reporter(&self, cuts: CutsMetric) -> Reporter {
        let (finding, mut slots) = (Arc::default(), self.0.lock());
        slots.retain(|slot| slot.strong_count() > 0);
        slots.push(Arc::downgrade(&finding));
        Reporter { finding, cuts }
    }

    pub fn condition(&self) -> Option<Condition> {
        let worst = self.0.lock().iter().filter_map(|slot| slot.upgrade()?.lock().clone()).max()?;
        let condition = |holds, reason| Condition::new(EVENTS_FLOWING, holds, reason);
        Some(match worst {
            Finding::Flowing => condition(true, "Watching"),
            Finding::Cut { seconds } => condition(true, "StreamsCut").because(&format!(
                "something on the way to Argo CD ends each watch after about {seconds} s, so the provider opens the \
                 next one early; raise the proxy's timeout to save those calls"
            )),
            Finding::HeldBack => condition(false, "HeldBack").because(
                "something on the way to Argo CD holds back the events of a watch, so drift is found only at each \
                 poll; turn off the proxy's response buffering, or let native gRPC pass",
            ),
            Finding::Failing(cause) => condition(false, "WatchFailing")
                .because(&format!("watching fails, so drift is found only at each poll: {cause}")),
        })
    }
}
