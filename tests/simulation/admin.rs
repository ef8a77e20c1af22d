//! Argo CD as its administrator sees and changes it, past the network and its faults.

use std::sync::Arc;

use serde_json::json;
use testbed::{
    argocd,
    fixtures::{Instance, Site, Stored, TAMPERED, THEIRS},
    simulator::Simulator,
    wire::v1alpha1::AppProject,
};

use crate::cast::{HOME, Kind, NAMESPACE, OURS, TOKEN_MINUTES, Version, places};

/// One of our objects as it is in Argo CD.
#[derive(Debug, Default, PartialEq)]
pub struct Found {
    pub version: Version,
    /// Its credential, or the `iat` of a token.
    pub secret: String,
}

#[derive(Clone)]
pub struct Admin {
    pub argocd: Simulator,
    pub site: Arc<Site>,
}

impl Admin {
    /// Sets up the site, and beside each of our objects one of someone else's that a careless call would hit.
    pub async fn furnish(argocd: &Simulator) -> Self {
        let credential = json!({"namespace": NAMESPACE, "name": "credential", "key": "value"});
        let site = Site {
            admin: argocd::Admin::in_process(argocd),
            name: HOME.into(),
            repository: "https://git.test/first".into(),
            cluster_config: json!({"bearerTokenSecretRef": credential}),
            password: credential,
            token_minutes: (TOKEN_MINUTES.into(), 1),
            is_offline: true,
        };
        argocd.add_account(OURS, None);
        site.admin.add_open_project(HOME, &[OURS]).await.unwrap();
        site.admin.add_open_project(&format!("{HOME}-new"), &[]).await.unwrap();
        let admin = Self { argocd: argocd.clone(), site: site.into() };
        for (kind, neighbour) in admin.neighbours() {
            kind.put(&neighbour).await.unwrap();
            assert!(kind.stored(&neighbour).await.unwrap().is_some(), "{kind:?} has no neighbour");
        }
        admin
    }

    pub fn set_policy(&self, lines: &str) {
        self.argocd.set_policy(lines);
    }

    pub fn ours(&self, kind: Kind, Version { place, revision }: Version) -> Instance {
        self.instance(OURS, places(kind)[place], revision)
    }

    /// Where a name is no identity, someone else's object has the same name as ours.
    pub fn theirs(&self, kind: Kind, place: usize) -> Instance {
        let traits = kind.traits();
        let place = traits.their_places[place % traits.their_places.len()];
        self.instance(if traits.is_named { THEIRS } else { OURS }, place, TAMPERED)
    }

    fn instance(&self, name: &str, place: &str, revision: u32) -> Instance {
        let variables = [("$name", HOME), ("$server", "https://first.test"), ("$new", "https://second.test")];
        let place = variables.iter().fold(place.to_owned(), |place, (variable, value)| place.replace(variable, value));
        Instance { site: self.site.clone(), name: name.into(), place, revision }
    }

    fn neighbours(&self) -> Vec<(Kind, Instance)> {
        let of = |kind: Kind| (0..kind.traits().their_places.len()).map(move |place| (kind, self.theirs(kind, place)));
        Kind::ALL.into_iter().flat_map(of).collect()
    }

    /// All that is someone else's, to compare before and after.
    pub async fn bystanders(&self) -> String {
        let mut all = Vec::new();
        for (kind, neighbour) in self.neighbours() {
            all.push(kind.stored(&neighbour).await);
        }
        format!("{all:?}")
    }

    /// Our objects of one kind, at every place.
    pub async fn find(&self, kind: Kind) -> Vec<Found> {
        let mut all = Vec::new();
        for place in 0..places(kind).len() {
            let stored = kind.stored(&self.ours(kind, Version { place, revision: 0 })).await.unwrap();
            let Some(Stored { revision, credential, .. }) = stored else { continue };
            let is_interim = kind == Kind::Project && !self.has_destinations_of(revision).await;
            let revision = if is_interim { TAMPERED } else { revision };
            all.push(Found { version: Version { place, revision }, secret: credential });
        }
        all
    }

    /// Changes a field that the manifest declares, if the object is there.
    pub async fn tamper(&self, kind: Kind, place: usize) {
        if let Some(it) = self.if_present(kind, place).await {
            kind.tamper(&it).await.unwrap();
        }
    }

    pub async fn remove(&self, kind: Kind, place: usize) {
        if let Some(it) = self.if_present(kind, place).await {
            // Argo CD keeps a Project that has a lodger.
            kind.remove(&it).await.unwrap_or_else(|error| assert_eq!(kind, Kind::Project, "{error:#}"));
        }
    }

    async fn if_present(&self, kind: Kind, place: usize) -> Option<Instance> {
        let mut it = self.ours(kind, Version { place, revision: TAMPERED });
        // There is only one object of a name, whichever project it is in.
        if kind.traits().is_named && places(kind).len() > 1 {
            it.place.clear();
        }
        kind.stored(&it).await.unwrap().map(|_| it)
    }

    /// Puts another controller's label on our Project, and returns the UID of the Project that got it.
    pub async fn label_project(&self) -> Option<String> {
        let label =
            |it: &mut AppProject| it.metadata.get_or_insert_default().labels.extend([(THEIRS.into(), "x".into())]);
        self.site.admin.edit_project(OURS, label).await.ok()?;
        self.project().await?.metadata?.uid
    }

    pub async fn has_lost_label(&self, uid: &str) -> bool {
        let metadata = self.project().await.and_then(|it| it.metadata);
        metadata.is_some_and(|it| it.uid() == uid && !it.labels.contains_key(THEIRS))
    }

    pub async fn project(&self) -> Option<AppProject> {
        self.site.admin.project(OURS).await.unwrap()
    }
}
