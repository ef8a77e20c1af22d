//! What a PermissionDenied comes down to: a token that is not accepted, a missing policy line, or absence.

use super::{
    Denial, Error, Presence, Right, Session,
    verdict::{Verdict, denied_right},
    wire::account::{CanIRequest, account_service},
};

impl Session {
    /// Whether the policy grants `get` on a whole pattern, such as `team/*`. Lists leave out the rest without a word.
    pub async fn may_read_all(&self, resource: &str, pattern: &str) -> Result<bool, Error> {
        self.can(&Right::new(resource, "get", pattern)).await
    }

    pub(super) async fn can(&self, right: &Right) -> Result<bool, Error> {
        let Right { resource, action, object: subresource } = right.clone();
        Ok(self.client.call(account_service::CAN_I, &CanIRequest { resource, action, subresource }).await?.value
            == "yes")
    }

    /// Why a call that needed `right` was denied. Argo CD's message, where it names a right, knows better.
    pub(super) async fn denial(&self, error: &Error, right: Right) -> Result<Denial, Error> {
        let Some(account) = self.account().await? else { return Ok(Denial::TokenNotAccepted) };
        Ok(match denied_right(error.message()) {
            Some([resource, action, object]) => Denial::Lacks { account, right: Right::new(resource, action, object) },
            None if !right.is_misjudged(self.server.release()) && self.can(&right).await? => {
                Denial::DespitePolicy { account, right }
            }
            None => Denial::Lacks { account, right },
        })
    }

    /// Asks beforehand, for work that must not be begun unless it can be finished.
    pub(super) async fn require(&self, right: Right) -> Result<(), Error> {
        if self.can(&right).await? {
            return Ok(());
        }
        let account = self.account().await?;
        Err(Error::Denied(account.map_or(Denial::TokenNotAccepted, |account| Denial::Lacks { account, right })))
    }

    /// Makes a call that needs `right`, and turns a denial into one that says what is missing.
    pub(super) async fn needing<T>(
        &self,
        right: Right,
        call: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        match call.await {
            Err(error) if error.verdict() == Verdict::GoneOrHidden => {
                Err(Error::Denied(self.denial(&error, right).await?))
            }
            result => result,
        }
    }

    /// The same for a delete, for which an object that has gone already is no error.
    pub(super) async fn removing<T>(
        &self,
        right: Right,
        call: impl Future<Output = Result<T, Error>>,
    ) -> Result<(), Error> {
        match self.needing(right, call).await {
            Err(error) if error.verdict() != Verdict::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    /// Looks for an object with `search`, which lists. It is absent only if we could have seen it under each right.
    ///
    /// Rights are checked on both sides of the listing, so that one granted or withdrawn meanwhile proves nothing.
    pub(super) async fn prove<T>(
        &self,
        rights: &[Right],
        search: impl Future<Output = Result<Option<Presence<T>>, Error>>,
    ) -> Result<Presence<T>, Error> {
        let before = self.visibility(rights).await?;
        match (search.await?, before) {
            (Some(present), _) => Ok(present),
            (None, Presence::Unlisted) => self.visibility(rights).await,
            (None, hidden) => Ok(hidden),
        }
    }

    async fn visibility<T>(&self, rights: &[Right]) -> Result<Presence<T>, Error> {
        let Some(account) = self.account().await? else { return Ok(Presence::Denied(Denial::TokenNotAccepted)) };
        let mut doubt = None;
        for right in rights {
            if self.can(right).await? {
                continue;
            }
            let (account, right) = (account.clone(), right.clone());
            if !right.is_misjudged(self.server.release()) {
                return Ok(Presence::Denied(Denial::Lacks { account, right }));
            }
            doubt = Some(Denial::Unverifiable { account, right });
        }
        Ok(doubt.map_or(Presence::Unlisted, Presence::Unconfirmed))
    }
}
