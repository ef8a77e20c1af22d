//! Whether a resource may take an object that is there already, and what its record then says.

use std::time::Duration;

use serde::Deserialize;

use super::{Context, Kind, ResourceContext};
use crate::{
    api::{Creating, Failure, Grounds, Marks, Record, Result, annotations, clock},
    config::Connector,
};

/// A create that has had no effect for this long will have none.
const CREATE_LINGERS: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
enum Adoption {
    Never,
    Always,
}

#[derive(Deserialize)]
struct Parameters {
    adoption: Option<Adoption>,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// The resource owns the object, or made it.
    Ours,
    Adopt,
    Refuse(String),
}

/// What the verdict rests on, apart from the record.
#[derive(Default)]
struct Facts {
    adoption: Option<Adoption>,
    config_forbids: bool,
    is_named: bool,
    wanted_place: Option<String>,
    found: Option<Marks>,
}

impl<C: Connector> Context<'_, C> {
    /// Whether the resource or its config rules out every adoption.
    pub fn forbids_adoption(&self) -> bool {
        C::forbids_adoption(self.connection)
            || self.parameters::<Parameters>().is_ok_and(|it| it.adoption == Some(Adoption::Never))
    }
}

pub fn judge<C: Connector, K: Kind<C>>(cx: &Context<C>, id: &K::Id, live: &K::Live) -> Result<Verdict> {
    let facts = Facts {
        adoption: cx.parameters::<Parameters>()?.adoption,
        config_forbids: C::forbids_adoption(cx.connection),
        is_named: is_named(cx),
        wanted_place: K::place(cx)?,
        found: K::marks(live),
    };
    Ok(match verdict(&cx.record, &facts) {
        Verdict::Refuse(why) => Verdict::Refuse(format!("{id} {why}")),
        verdict => verdict,
    })
}

fn verdict(record: &Record, facts: &Facts) -> Verdict {
    let (known, found) = (record.marks.as_ref(), facts.found.as_ref());
    let place = found.and_then(|found| found.place.as_ref());
    let is_in_place =
        place.is_none() || place == facts.wanted_place.as_ref() || place == known.and_then(|it| it.place.as_ref());
    let is_same = known.zip(found).is_some_and(|(known, found)| !known.uid.is_empty() && known.uid == found.uid);
    // A new uid alone does not make it another's: restoring the server from a backup changes them all.
    let was_ours = record.owned_since.is_some() || record.grounds == Some(Grounds::Owned);
    let is_our_create = |it: &Creating| it.was_absent && place.is_none_or(|place| it.places.contains(place));
    if is_same || was_ours && (known.is_none() || is_in_place) || record.creating.as_ref().is_some_and(is_our_create) {
        return Verdict::Ours;
    }
    let exists = place.map_or("exists already".to_owned(), |place| format!("exists already in {place}"));
    let refuse = |why: &str| Verdict::Refuse(format!("{exists}, and {why}"));
    match facts.adoption {
        _ if facts.config_forbids => {
            refuse(&format!("{} has adoption: Never; use another name, or have the object removed", record.config))
        }
        Some(Adoption::Never) => {
            refuse("adoption is Never; use another name, or set adoption to Always to take it over")
        }
        Some(Adoption::Always) => Verdict::Adopt,
        None if is_in_place || facts.is_named => Verdict::Adopt,
        None => refuse(&format!(
            "the manifest says {}; use another name, or set adoption to Always to take it over and move it",
            facts.wanted_place.as_deref().unwrap_or_default()
        )),
    }
}

/// An external name that we wrote is the one that the record holds.
fn is_named(resource: &ResourceContext) -> bool {
    let written = resource.annotation(annotations::EXTERNAL_NAME);
    resource.record.grounds == Some(Grounds::Named) || written.is_some_and(|name| name != resource.record.external_name)
}

/// Fails while another resource's create is open, since the object is then probably what that made.
pub fn await_creator(resource: &ResourceContext) -> Result<()> {
    let ResourceContext { engine, key, record, .. } = resource;
    match engine.index.owner(&record.creation_names(key.api, &record.canonical)).filter(|creator| creator != key) {
        None => Ok(()),
        Some(creator) => {
            engine.dependencies.add(key, creator.clone());
            Err(Failure::new(format!(
                "{creator} ({}) is creating this object; delete one of the two resources, or let this one only Observe",
                creator.api.group
            )))
        }
    }
}

impl Record {
    /// The server has shown the object or accepted its create.
    pub(super) fn take(&mut self, marks: Option<Marks>) {
        let began = self.creating.take().map_or_else(clock::now, |creating| creating.since);
        self.owned_since.get_or_insert(began);
        (self.grounds, self.marks) = (None, marks);
    }

    /// The server has shown the object to a resource that only observes.
    pub(super) fn watch(&mut self, resource: &ResourceContext, verdict: &Verdict, marks: Option<Marks>) {
        self.creating = None;
        (self.grounds, self.marks) = match verdict {
            Verdict::Ours => (Some(Grounds::Owned), marks),
            _ if is_named(resource) => (Some(Grounds::Named), None),
            _ => (Some(Grounds::Found), None),
        };
    }

    /// The object is proven absent, so whatever turns up later under its name is another one.
    /// Ownership ends only with an absence that has lasted, since one answer may come from a cache that lags.
    pub(super) fn note_absence(&mut self, has_lasted: bool) {
        self.owned_since.take_if(|_| has_lasted);
        self.grounds.take_if(|grounds| *grounds != Grounds::Named);
        let is_over = |it: &mut Creating| clock::now().duration_since(it.since).unsigned_abs() > CREATE_LINGERS;
        self.creating.take_if(is_over);
    }

    pub(super) fn open_create(&mut self, place: Option<String>, is_proven_absent: bool) {
        let creating = self.creating.get_or_insert_default();
        creating.since = clock::now();
        creating.was_absent |= is_proven_absent;
        creating.places.extend(place);
    }

    /// The server refused a create. `earlier` is one that was open before it, and still is.
    pub(super) fn close_create(&mut self, earlier: Option<Creating>, is_proven_absent: bool) {
        let refused = std::mem::replace(&mut self.creating, earlier);
        // The first release claimed an object before it had seen it.
        if self.external_name.is_empty() && self.owned_since.take().is_some() && !is_proven_absent {
            self.creating = refused;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(uid: &str, place: &str) -> Option<Marks> {
        Some(Marks { uid: uid.into(), place: Some(place.into()) })
    }

    /// The first letter of the verdict under no rule, Never and Always, for a manifest that says "a".
    fn verdicts(record: &Record, found: Option<Marks>) -> String {
        let under = |adoption| {
            let facts = Facts { adoption, wanted_place: Some("a".into()), found: found.clone(), ..Facts::default() };
            format!("{:?}", verdict(record, &facts)).remove(0)
        };
        [None, Some(Adoption::Never), Some(Adoption::Always)].map(under).iter().collect()
    }

    #[test]
    fn an_object_that_is_new_to_the_resource_is_judged_by_the_rule() {
        assert_eq!(verdicts(&Record::default(), None), "ARA");
        assert_eq!(verdicts(&Record::default(), marks("1", "a")), "ARA");
        assert_eq!(verdicts(&Record::default(), marks("1", "b")), "RRA");
    }

    #[test]
    fn a_written_name_asks_for_adoption_and_a_config_overrules_all() {
        let named =
            Facts { is_named: true, wanted_place: Some("a".into()), found: marks("1", "b"), ..Facts::default() };
        assert_eq!(verdict(&Record::default(), &named), Verdict::Adopt);
        let bound = Facts { adoption: Some(Adoption::Always), config_forbids: true, ..named };
        assert!(matches!(verdict(&Record::default(), &bound), Verdict::Refuse(_)));
    }

    #[test]
    fn an_open_create_makes_ours_only_what_it_could_have_made() {
        let mut record = Record::default();
        record.open_create(Some("c".into()), false);
        assert_eq!(verdicts(&record, None), "ARA");
        record.open_create(Some("c".into()), true);
        assert_eq!(verdicts(&record, None), "OOO");
        assert_eq!(verdicts(&record, marks("1", "c")), "OOO");
        assert_eq!(verdicts(&record, marks("1", "b")), "RRA");
        record.close_create(None, true);
        assert_eq!(record, Record::default());
    }

    #[test]
    fn an_owned_object_stays_ours_unless_a_namesake_elsewhere_has_replaced_it() {
        let mut record = Record::default();
        record.take(None);
        assert_eq!(verdicts(&record, marks("1", "b")), "OOO");
        record.take(marks("1", "a"));
        assert_eq!(verdicts(&record, marks("1", "b")), "OOO");
        assert_eq!(verdicts(&record, marks("2", "a")), "OOO");
        assert_eq!(verdicts(&record, marks("2", "b")), "RRA");
    }

    #[test]
    fn a_refused_create_ends_a_claim_on_an_object_that_was_never_seen() {
        let after_refusal = |external_name: &str, is_proven_absent| {
            let mut record =
                Record { owned_since: Some(clock::now()), external_name: external_name.into(), ..Record::default() };
            record.open_create(None, is_proven_absent);
            record.close_create(None, is_proven_absent);
            (record.owned_since.is_some(), record.creating.is_some())
        };
        assert_eq!(after_refusal("", true), (false, false));
        assert_eq!(after_refusal("", false), (false, true));
        assert_eq!(after_refusal("seen", true), (true, false));
    }
}
