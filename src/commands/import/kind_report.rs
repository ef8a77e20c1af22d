//! What an import gathers of one kind. Of each object it keeps only the manifest's text.

use std::collections::{BTreeMap, HashMap};

use crossplane_runtime::api::{ApiType, Failure, Result};
use kube::core::SelectorExt;

use super::{manifest, options::Options};
use crate::kinds::shared::{
    declaration::fingerprint,
    import::{Found, names},
};

pub struct KindReport {
    pub api: &'static ApiType,
    /// By Kubernetes name.
    pub manifests: BTreeMap<String, Manifest>,
    /// How many objects were left out on purpose, by reason.
    pub skipped: BTreeMap<&'static str, usize>,
    /// Why objects may be missing.
    pub gaps: Vec<String>,
    pub remarks: Vec<String>,
    /// For each identity, a digest of what was found, and its name if it has a manifest.
    seen: HashMap<Vec<String>, (String, Option<String>)>,
}

pub struct Manifest {
    pub yaml: String,
    pub notes: Vec<&'static str>,
}

impl KindReport {
    pub fn new(api: &'static ApiType) -> Self {
        let (manifests, skipped, gaps, remarks, seen) = Default::default();
        Self { api, manifests, skipped, gaps, remarks, seen }
    }

    /// One bad object spoils no other.
    pub fn add(&mut self, found: Result<Found>, options: &Options) {
        if let Err(failure) = found.and_then(|found| self.admit(found, options)) {
            self.gaps.push(format!("one is left out: {failure}"));
        }
    }

    fn admit(&mut self, mut found: Found, options: &Options) -> Result<()> {
        let is_wanted = (options.projects.is_empty() || options.projects.contains(&found.project))
            && options.selector.as_ref().is_none_or(|selector| selector.matches(&found.labels));
        let digest = fingerprint(&found.for_provider);
        if let Some((earlier_digest, earlier_name)) = self.seen.get(&found.identity) {
            if *earlier_digest == digest || !is_wanted && earlier_name.is_none() {
                return Ok(());
            }
            // Either manifest could be taken for drift of the other entry.
            earlier_name.as_ref().and_then(|name| self.manifests.remove(name));
            return Err(Failure::new(format!("Argo CD has differing entries for {}; delete all but one", found.name)));
        }
        let is_printed = is_wanted && found.skip.is_none();
        if is_printed {
            // Someone may have given an object the very name that is derived for another.
            while self.manifests.contains_key(&found.name) {
                found.name = names::derive(&found.name, &[&found.name]);
            }
            let notes = manifest::notes(&found);
            let yaml = manifest::render(self.api, &found, options)?;
            self.manifests.insert(found.name.clone(), Manifest { yaml, notes });
        } else if let Some(reason) = found.skip.filter(|_| is_wanted) {
            *self.skipped.entry(reason).or_default() += 1;
        }
        self.seen.insert(found.identity, (digest, is_printed.then_some(found.name)));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kinds::shared::targets;

    fn report(entries: &[(&str, &str, u32)]) -> KindReport {
        let options = Options::read("", []).unwrap();
        let mut report = KindReport::new(targets::CLUSTER[0]);
        for (name, server, shard) in entries {
            let (name, identity) = (name.to_string(), vec![server.to_string()]);
            report
                .add(Ok(Found { name, identity, for_provider: json!({"shard": shard}), ..Found::default() }), &options);
        }
        report
    }

    #[test]
    fn two_objects_never_share_a_name() {
        let report = report(&[("a", "one", 1), ("a", "two", 1), ("a", "three", 1)]);
        assert_eq!((report.manifests.len(), report.gaps.len()), (3, 0));
        assert!(report.manifests.iter().all(|(name, it)| it.yaml.contains(&format!("\n  name: {name}\n"))));
    }

    #[test]
    fn an_object_that_is_listed_twice_is_printed_once_or_else_reported() {
        let report = report(&[("a", "one", 1), ("a", "one", 1), ("b", "two", 1), ("c", "two", 2)]);
        assert_eq!(Vec::from_iter(report.manifests.keys()), ["a"]);
        assert_eq!(report.gaps, ["one is left out: Argo CD has differing entries for c; delete all but one"]);
    }
}
