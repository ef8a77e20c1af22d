//! The sources or the destinations of an interim spec.
//!
//! Argo CD permits a place that some entry grants and none vetoes. A negated entry does both: `!x` vetoes `x` and
//! grants all else. So the union of two lists, with all their vetoes, permits nothing that both forbid, and the work
//! is to lift those vetoes that provably hide only what the other list permits.

use serde_json::{Value, json};

use super::{pattern::Pattern, text};

/// One pattern for each coordinate of a place: a repository, or a server and a namespace.
type Region = Vec<Pattern>;

pub struct Rule {
    entry: Value,
    /// The least that the entry grants. A cluster's name may grant more.
    grant: Region,
    veto: Veto,
}

enum Veto {
    None,
    /// `lifted` is an entry that grants just this region and what the rule granted.
    Of {
        region: Region,
        lifted: Value,
    },
    /// A veto by a cluster's name, or by several negations. It is never lifted.
    Unclear,
}

impl Rule {
    pub fn source(entry: &Value) -> Self {
        let url = entry.as_str().unwrap_or_default();
        let (grant, veto) = match url.strip_prefix('!').map(Pattern::url) {
            Some(denied) => {
                (Pattern::Not(denied.clone().into()), Veto::Of { region: vec![denied], lifted: json!("*") })
            }
            None if url == "*" => (Pattern::ANY, Veto::None),
            None => (Pattern::url(url), Veto::None),
        };
        Self { entry: entry.clone(), grant: vec![grant], veto }
    }

    pub fn destination(entry: &Value) -> Self {
        let [name, server, namespace] = ["name", "server", "namespace"].map(|field| text(entry, field));
        let veto_of = |server, namespace, lifted| Veto::Of {
            region: vec![Pattern::glob(server), Pattern::glob(namespace)],
            lifted,
        };
        let veto = match [name, server, namespace].map(|pattern| pattern.strip_prefix('!')) {
            [None, None, None] => Veto::None,
            [None, None, Some(denied)] if server == "*" || name.is_empty() && !server.is_empty() => {
                veto_of(server, denied, json!({"server": server, "namespace": "*"}))
            }
            [None, Some(denied), None] if name.is_empty() && !namespace.is_empty() => {
                veto_of(denied, namespace, json!({"server": "*", "namespace": namespace}))
            }
            _ => Veto::Unclear,
        };
        let granted = |pattern: &str| match pattern.strip_prefix('!') {
            Some(denied) => Pattern::Not(Pattern::glob(denied).into()),
            None => Pattern::glob(pattern),
        };
        Self { entry: entry.clone(), grant: vec![granted(server), granted(namespace)], veto }
    }

    fn vetoed(&self) -> Option<&Region> {
        match &self.veto {
            Veto::Of { region, .. } => Some(region),
            Veto::None | Veto::Unclear => None,
        }
    }

    fn is_plain(&self) -> bool {
        matches!(self.veto, Veto::None)
    }

    /// Whether the veto may hide something that `other` grants.
    fn may_hide(&self, other: &Self) -> bool {
        let grants_by_name = !text(&other.entry, "name").is_empty();
        match &self.veto {
            Veto::None => false,
            Veto::Of { region, .. } => {
                !region.iter().zip(&other.grant).skip(grants_by_name.into()).any(|(a, b)| a.is_apart_from(b))
            }
            Veto::Unclear => true,
        }
    }
}

pub struct Joined {
    pub entries: Vec<Value>,
    /// The old entries that stay although they may forbid a place that the new list permits.
    pub in_the_way: Vec<Value>,
}

/// A list that permits all that both lists do, nothing that neither does, and as much between as is provably safe.
///
/// The old entries come first, so that joining the result with `new` again changes nothing.
pub fn join(old: &[Value], new: &[Value], read: fn(&Value) -> Rule) -> Joined {
    let [old, new] = [old, new].map(|entries| Vec::from_iter(entries.iter().map(read)));
    let grants = |rules: &[Rule], region: &Region| rules.iter().any(|rule| covers(&rule.grant, region));
    let unavoidable = new.iter().filter_map(Rule::vetoed).filter(|region| !grants(&old, region));
    let closed = Vec::from_iter(old.iter().filter_map(Rule::vetoed).chain(unavoidable));
    let is_closed = |region: &Region| closed.iter().any(|veto| covers(veto, region));
    // A new veto is put off if it would close what the old list grants and no other veto closes.
    let (put_off, brought): (Vec<_>, Vec<_>) =
        new.iter().partition(|rule| rule.vetoed().is_some_and(|region| !is_closed(region)));
    // Where an old veto meets a new one that is put off, it alone keeps out what both lists forbid.
    let is_needed = |region: &Region| put_off.iter().filter_map(|rule| rule.vetoed()).any(|it| may_meet(it, region));
    let is_new_too = |rule: &Rule| new.iter().any(|other| other.entry == rule.entry);
    let (dropped, kept): (Vec<_>, Vec<_>) = old.iter().partition(|rule| {
        !is_new_too(rule) && rule.vetoed().is_some_and(|region| grants(&new, region) && !is_needed(region))
    });

    let in_the_way = kept.iter().filter(|rule| !is_new_too(rule) && new.iter().any(|other| rule.may_hide(other)));
    let in_the_way = in_the_way.map(|rule| rule.entry.clone()).collect();
    let mut rules = Vec::from_iter(kept.iter().map(|rule| read(&rule.entry)));
    for rule in brought {
        let rule = read(&without_clash(rule, &rules).unwrap_or_else(|| rule.entry.clone()));
        let is_redundant = |other: &Rule| other.entry == rule.entry || adds_nothing_to(&rule, other);
        if !rules.iter().any(is_redundant) {
            rules.push(rule);
        }
    }
    for rule in dropped.into_iter().chain(put_off) {
        let Veto::Of { lifted, .. } = &rule.veto else { continue };
        let lifted = read(lifted);
        if !rules.iter().any(|other| adds_nothing_to(&lifted, other)) {
            rules.push(lifted);
        }
    }
    Joined { entries: rules.into_iter().map(|rule| rule.entry).collect(), in_the_way }
}

/// Whether `outer` provably permits all that `inner` does.
pub fn contains(outer: &[Value], inner: &[Value], read: fn(&Value) -> Rule) -> bool {
    let [outer, inner] = [outer, inner].map(|entries| Vec::from_iter(entries.iter().map(read)));
    let is_granted = |rule: &Rule| outer.iter().any(|it| it.entry == rule.entry || adds_nothing_to(rule, it));
    let is_harmless =
        |rule: &Rule| inner.iter().any(|it| it.entry == rule.entry) || !inner.iter().any(|it| rule.may_hide(it));
    inner.iter().all(is_granted) && outer.iter().all(is_harmless)
}

fn adds_nothing_to(rule: &Rule, other: &Rule) -> bool {
    rule.is_plain() && other.is_plain() && text(&rule.entry, "name").is_empty() && covers(&other.grant, &rule.grant)
}

/// Argo CD refuses two destinations with one server and namespace. If they differ in name, that is all the second adds.
fn without_clash(rule: &Rule, rules: &[Rule]) -> Option<Value> {
    let has_both = ["name", "server"].iter().all(|field| !text(&rule.entry, field).is_empty());
    let twin = rules.iter().find(|other| other.is_plain() && other.grant == rule.grant)?;
    let mut by_name = rule.entry.clone();
    by_name.as_object_mut()?.remove("server");
    (has_both && rule.is_plain() && twin.entry != rule.entry).then_some(by_name)
}

fn covers(outer: &Region, inner: &Region) -> bool {
    outer.iter().zip(inner).all(|(outer, inner)| outer.covers(inner))
}

fn may_meet(one: &Region, other: &Region) -> bool {
    !one.iter().zip(other).any(|(one, other)| one.is_apart_from(other))
}
