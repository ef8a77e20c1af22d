//! One List in the place of many Gets, for a plan. Argo CD allows itself 50 Gets a second, but lists from memory.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering},
};

use argocd_client::{Error, Object, Presence, Session, Standing, applications::AppName, wire::v1alpha1::Application};
use bytes::Bytes;
use tokio::sync::OnceCell;

/// A small plan should not have to read a large fleet.
const GETS_BEFORE_A_LIST: usize = 50;

#[derive(Default)]
pub struct ListedApplications {
    lookups: AtomicUsize,
    by_name: OnceCell<BTreeMap<String, Bytes>>,
}

impl ListedApplications {
    /// The Application, if the List has it. One that it lacks may be hidden, so the caller must then ask for it.
    pub async fn find(&self, session: &Session, name: &AppName) -> Result<Option<Presence<Application>>, Error> {
        if self.lookups.fetch_add(1, Ordering::Relaxed) < GETS_BEFORE_A_LIST {
            return Ok(None);
        }
        let list = || async {
            let mut all = BTreeMap::new();
            let keep =
                |app: Object<Application>| drop(all.insert(app.view.name().qualified(&session.server), app.bytes));
            session.each_application(None, keep).await.map(|()| all)
        };
        let Some(bytes) = self.by_name.get_or_try_init(list).await?.get(&name.qualified(&session.server)) else {
            return Ok(None);
        };
        let app = Object::<Application>::decode(bytes.clone())?;
        let standing = Standing::of(app.view.metadata.as_ref());
        Ok(Some(Presence::Present(app, standing)))
    }
}
