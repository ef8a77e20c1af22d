//! What applying or deleting some manifests would do to their external objects.
//!
//! Each resource gets a real pass, over a copy of Kubernetes that holds the manifests and with clients that cannot
//! write. So a plan and a provider cannot come to different decisions.

mod apply;
mod documents;
mod overlay;
mod stored;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, atomic::Ordering},
};

use futures::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde_json::{Value, json};

pub use self::{documents::Document, overlay::read_only};
use self::{
    documents::{Documents, Given},
    overlay::Overlay,
    stored::Stored,
};
use crate::{
    api::{ApiType, Failure, Key, Result, clock, crd::with, resource::FINALIZER, without_logins},
    controller::{Engine, Kubernetes},
    managed::{Action, Outcome, Preview},
};

const AT_ONCE: usize = 8;
/// References run from a few kinds to one another, so their values settle within a few rounds.
const MOST_ROUNDS: usize = 6;

/// What would happen to each managed resource among the documents, in their order.
#[derive(Debug, Default, Serialize)]
pub struct Plan {
    /// One for each resource.
    pub resources: Vec<Planned>,
    /// What the plan could not take into account.
    pub notes: Vec<String>,
}

/// One resource of a plan.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Planned {
    /// That of the resource.
    pub api_version: String,
    /// That of the resource.
    pub kind: &'static str,
    /// Empty for a cluster-scoped one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// That of the resource.
    pub name: String,
    /// Where its manifest is.
    pub origin: String,
    /// What would happen.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// How to take the documents.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// Plan to delete them, and not to apply them.
    pub deletes: bool,
    /// Use a config among them that differs from the stored one. It says which credential is sent to which address.
    pub trusts_configs: bool,
}

/// A managed resource as it would be stored.
struct Subject {
    key: Key,
    origin: String,
    /// There is none if its outcome is settled without a pass.
    object: Option<Value>,
    notes: Vec<String>,
    outcome: Outcome,
}

/// Makes plans from what a cluster holds.
pub struct Planner {
    real: Kubernetes,
    overlay: Overlay,
}

impl Planner {
    /// `real` is sent only reads and dry runs.
    pub fn new(real: Kubernetes) -> Self {
        Self { real, overlay: Overlay::default() }
    }

    /// What to make the engine with. `namespace` is the one that the provider runs in.
    pub fn kubernetes(&self, namespace: &str) -> Kubernetes {
        Kubernetes { client: self.overlay.client(self.real.client.clone(), namespace), ..self.real }
    }

    /// Plans the documents. The engine is good for nothing else afterwards.
    pub async fn plan(
        &self,
        engine: &Arc<Engine>,
        kinds: &[Arc<dyn Preview>],
        documents: Vec<Document>,
        request: Request,
    ) -> Result<Plan> {
        engine.is_planning.store(true, Ordering::Relaxed);
        let mut documents = Documents::read(engine, documents, self.real.client.default_namespace())?;
        let stored =
            Stored::list(&self.real, engine, &Vec::from_iter(documents.given.iter().map(|it| &it.key))).await?;
        documents.match_with(&stored)?;
        let (dropped, mut notes) = (documents.dropped(&stored), gaps(&documents, &stored));

        let staged = stream::iter(documents.given).map(|given| self.stage(engine, &stored, given, request));
        let mut subjects =
            Vec::from_iter(staged.buffered(AT_ONCE).try_collect::<Vec<_>>().await?.into_iter().flatten());
        subjects.extend(dropped.into_iter().map(|key| Subject::deleted(key, "its composite".to_owned(), &stored)));
        for Subject { key, object, .. } in &subjects {
            object.iter().try_for_each(|object| self.put(engine, key, object))?;
        }
        self.preview_all(engine, kinds, &mut subjects).await?;

        notes.extend((subjects.is_empty()).then(|| format!("No document is a resource of {}", engine.provider.name)));
        Ok(Plan { resources: subjects.into_iter().map(Subject::into_planned).collect(), notes })
    }

    /// Works out what Kubernetes would store. What is no managed resource goes into the overlay, for passes to read.
    async fn stage(&self, engine: &Engine, stored: &Stored, given: Given, request: Request) -> Result<Option<Subject>> {
        let Given { key, origin, manifest, owners, mut notes, .. } = given;
        let is_managed = engine.managed.contains(&key.api);
        if request.deletes {
            return Ok(is_managed.then(|| Subject::deleted(key, origin, stored)));
        }
        let failed = |error| Failure::new(without_logins(&format!("{origin}: {error}")));
        let before = if is_managed { stored.object(&key) } else { self.real.get(&key).await.map_err(failed)? };
        let mut object = apply::merged(&key, &manifest, before.as_ref());
        if !key.api.group.is_empty() && before.as_ref().is_none_or(|before| apply::differs(&object, before)) {
            match apply::rehearse(&self.real, &key, &object, before.is_some()).await {
                Ok(accepted) => object = accepted,
                Err(error) if is_managed && matches!(error.status_code(), Some(400 | 413 | 422)) => {
                    let cause = Some(without_logins(&error.to_string()));
                    let outcome = Outcome { action: Action::Refuse, cause, ..Outcome::default() };
                    return Ok(Some(Subject { key, origin, object: None, notes, outcome }));
                }
                // Someone who may only read cannot ask, and a namespace may be among the manifests.
                Err(error) if matches!(error.status_code(), Some(403 | 404)) => {
                    notes.push(format!("It was not checked against its schema. {error}"));
                }
                Err(error) => return Err(failed(error)),
            }
        }
        let is_new_config = engine.provider.configs().contains(&key.api)
            && before.as_ref().is_none_or(|before| before.get("spec") != object.get("spec"));
        if is_new_config && !request.trusts_configs {
            return Err(Failure::new(format!(
                "{origin}: {key} is new or changed, and could send any credential here to any address; if you trust \
                 it, add --trust-configs"
            )));
        }
        if let Some(owners) = owners.filter(|_| before.is_none()) {
            object = with(object, json!({"metadata": {"ownerReferences": owners}}));
        }
        if !is_managed {
            self.overlay.put(&key, object);
            return Ok(None);
        }
        Ok(Some(Subject { key, origin, object: Some(object), notes, outcome: Outcome::default() }))
    }

    fn put(&self, engine: &Engine, key: &Key, object: &Value) -> Result<()> {
        self.overlay.put(key, object.clone());
        engine
            .take_in(key.api, &object.to_string())
            .map_err(|error| Failure::new(format!("cannot read {key}: {error}")))
    }

    /// What others refer to comes first, and again for as long as that changes what the references resolve to.
    async fn preview_all(&self, engine: &Arc<Engine>, kinds: &[Arc<dyn Preview>], all: &mut [Subject]) -> Result<()> {
        let by_type: BTreeMap<_, _> =
            kinds.iter().flat_map(|kind| kind.types().into_iter().map(move |api| (api, &**kind))).collect();
        let referenced = BTreeSet::from_iter(kinds.iter().flat_map(|kind| kind.referenced()));
        let (mut targets, mut rest): (Vec<_>, Vec<_>) = all.iter_mut().partition(|it| referenced.contains(it.key.api));
        let exports = |targets: &[&mut Subject]| {
            Vec::from_iter(targets.iter().map(|it| engine.index.read(&it.key, |entry| entry.profile.exports.clone())))
        };
        for _ in 0..MOST_ROUNDS {
            let before = exports(&targets);
            self.preview_each(engine, &by_type, &mut targets).await?;
            if exports(&targets) == before {
                break;
            }
        }
        self.preview_each(engine, &by_type, &mut rest).await
    }

    async fn preview_each(&self, engine: &Arc<Engine>, kinds: &Kinds<'_>, subjects: &mut [&mut Subject]) -> Result<()> {
        let owns = |subject: &Subject| engine.index.has_claim(&subject.key);
        let (owners, others): (Vec<_>, Vec<_>) = subjects.iter_mut().partition(|subject| owns(subject));
        let previews = stream::iter(owners).map(|subject| self.preview(engine, kinds, subject));
        previews.buffered(AT_ONCE).try_collect::<()>().await?;
        // One at a time, so that of two that want the same object the first always gets it.
        for subject in others {
            self.preview(engine, kinds, subject).await?;
        }
        for subject in subjects.iter_mut().filter(|subject| subject.outcome.is_stale) {
            self.preview(engine, kinds, subject).await?;
        }
        Ok(())
    }

    /// Runs the pass, and shows the others what the resource would then own and export.
    async fn preview(&self, engine: &Arc<Engine>, kinds: &Kinds<'_>, subject: &mut Subject) -> Result<()> {
        let Subject { key, origin, object: Some(object), outcome, .. } = subject else { return Ok(()) };
        let Some(kind) = kinds.get(key.api) else { return Ok(()) };
        let resource = serde_json::from_str(&object.to_string());
        let resource = resource.map_err(|error| Failure::new(format!("{origin}: cannot read it: {error}")))?;
        self.overlay.put(key, object.clone());
        *outcome = kind.preview(engine, key, resource).await;
        engine.index.end_reservations(key);
        let Some(record) = outcome.record.take() else { return Ok(()) };
        let annotations = json!({engine.provider.record_annotation: json!(record).to_string()});
        self.put(engine, key, &with(object.clone(), json!({"metadata": {"annotations": annotations}})))
    }
}

type Kinds<'a> = BTreeMap<&'static ApiType, &'a dyn Preview>;

impl Subject {
    /// The stored resource, once its deletion has begun and others have dropped their finalizers.
    fn deleted(key: Key, origin: String, stored: &Stored) -> Self {
        let is_held = stored.resources.get(&key).is_some_and(|(metadata, _)| metadata.has_finalizer(FINALIZER));
        let metadata = json!({"deletionTimestamp": clock::now_rfc3339(), "finalizers": [FINALIZER]});
        let object = stored.object(&key).filter(|_| is_held).map(|object| with(object, json!({"metadata": metadata})));
        Self { key, origin, object, notes: Vec::new(), outcome: Outcome::default() }
    }

    fn into_planned(self) -> Planned {
        let Self { key, origin, notes, mut outcome, .. } = self;
        outcome.notes.extend(notes);
        let (namespace, name) = (key.namespace.to_string(), key.name.to_string());
        Planned { api_version: key.api.api_version(), kind: key.api.kind, namespace, name, origin, outcome }
    }
}

fn gaps(documents: &Documents, stored: &Stored) -> Vec<String> {
    let is_planned = |api: &&&ApiType| documents.given.iter().any(|given| given.key.api.kind == api.kind);
    let hidden = Vec::from_iter(stored.hidden.iter().filter(is_planned).map(|api| api.full_name())).join(", ");
    let unseen = format!("You may not list all {hidden}, so a resource that owns the same object may go unnoticed");
    let others = BTreeSet::from_iter(documents.others.iter().map(|other| other.kind.as_str()));
    let ignored = format!("Documents of other kinds are left out: {}", Vec::from_iter(others.clone()).join(", "));
    [(!hidden.is_empty()).then_some(unseen), (!others.is_empty()).then_some(ignored)].into_iter().flatten().collect()
}
