//! A value that is costly to get, and that many callers want at once: a connection or a token.

use std::sync::{Mutex, PoisonError};

use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};

/// The outcome of the latest fetch, or the fetch under way.
pub struct Latest<T>(Mutex<Option<Shared<BoxFuture<'static, T>>>>);

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone + Send + Sync + 'static> Latest<T> {
    /// The last outcome, unless a fetch is under way.
    pub fn peek(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).as_ref()?.peek().cloned()
    }

    /// Joins the fetch under way, else returns the last outcome if it is `usable`, else starts `fetch`.
    ///
    /// Callers share a failure as they do a success, so none queues behind another's timeout. A fetch runs to its end
    /// even if they all give up, so it must have a deadline of its own.
    pub fn get<F>(&self, usable: impl FnOnce(&T) -> bool, fetch: impl FnOnce() -> F) -> Shared<BoxFuture<'static, T>>
    where
        F: Future<Output = T> + Send + 'static,
    {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(latest) = slot.as_ref().filter(|latest| latest.peek().is_none_or(usable)) {
            return latest.clone();
        }
        let fetch = fetch().boxed().shared();
        tokio::spawn(fetch.clone());
        slot.insert(fetch).clone()
    }
}
