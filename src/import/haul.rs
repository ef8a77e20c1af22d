//! What an import gathers of one kind. Of each object it keeps only the manifest's text.

use std::collections::{BTreeMap, HashMap};

use kube::core::SelectorExt;

use super::{
    manifest::{self, Found},
    names,
    options::Options,
    sources::Source,
};
use crate::{
    crossplane::{Failure, Result, object::ApiType},
    kinds::{self, fingerprint},
};

pub struct Haul {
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

impl Haul {
    pub fn new(source: &Source, options: &Options) -> Result<Self> {
        let mut types = kinds::ALL.iter().flat_map(|kind| kind.definition.types);
        let api = types.find(|api| api.kind == source.kind && api.namespaced == options.namespace.is_some());
        Ok(Self {
            api: api.ok_or_else(|| Failure::new("the provider has no such kind"))?,
            manifests: BTreeMap::new(),
            skipped: BTreeMap::new(),
            gaps: Vec::new(),
            remarks: Vec::new(),
            seen: HashMap::new(),
        })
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
    use crate::import::sources;

    fn haul(entries: &[(&str, &str, u32)]) -> Haul {
        let options = Options::read("", []).unwrap();
        let mut haul = Haul::new(sources::named("cluster").unwrap(), &options).unwrap();
        for (name, server, shard) in entries {
            let (name, identity) = (name.to_string(), vec![server.to_string()]);
            haul.add(Ok(Found { name, identity, for_provider: json!({"shard": shard}), ..Found::default() }), &options);
        }
        haul
    }

    #[test]
    fn two_objects_never_share_a_name() {
        let haul = haul(&[("a", "one", 1), ("a", "two", 1), ("a", "three", 1)]);
        assert_eq!((haul.manifests.len(), haul.gaps.len()), (3, 0));
        assert!(haul.manifests.iter().all(|(name, it)| it.yaml.contains(&format!("\n  name: {name}\n"))));
    }

    #[test]
    fn an_object_that_is_listed_twice_is_printed_once_or_else_reported() {
        let haul = haul(&[("a", "one", 1), ("a", "one", 1), ("b", "two", 1), ("c", "two", 2)]);
        assert_eq!(Vec::from_iter(haul.manifests.keys()), ["a"]);
        assert_eq!(haul.gaps, ["one is left out: Argo CD has differing entries for c; delete all but one"]);
    }
}
