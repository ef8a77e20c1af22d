//! Calls about credential templates, each of which serves every URL that begins with its own.
//!
//! Argo CD finds the template to update or delete in the same way. So if the one that is named has gone, either call
//! hits a broader one, and must only follow a fresh look.

use prost::Message;

use super::{
    Error, Object, Presence, Session, Standing,
    object::url_of,
    repositories::{Access, escape, normalize},
    verdict::{Verdict, differing_fields},
    wire::{
        repocreds::{RepoCredsDeleteRequest, RepoCredsQuery, repocreds_service as service},
        v1alpha1::RepoCreds,
    },
};

/// Older releases take the calls for write templates, and apply them to the read templates.
pub const WRITE_TEMPLATES_SINCE: (u32, u32) = (3, 2);

/// Makes a probe differ from every real template.
const PROBE_MARK: &str = "probe.provider-argocd.invalid";

/// The templates of one [`Access`].
#[derive(Clone, Copy)]
pub struct Templates<'a> {
    session: &'a Session,
    access: Access,
}

/// What came of a create.
#[derive(Debug, PartialEq)]
pub enum Offer {
    /// The template is there now as it was sent.
    Taken,
    /// A template with this very URL is there, and was left as it is.
    Occupied {
        /// Whether it has the username that was sent.
        same_username: bool,
    },
    /// A write template with a shorter or otherwise spelt URL is in the way.
    Covered,
}

impl Session {
    /// The calls about the templates of one access.
    pub fn templates(&self, access: Access) -> Templates<'_> {
        Templates { session: self, access }
    }
}

impl Templates<'_> {
    /// Whether the server is new enough to have them.
    pub fn are_supported(self) -> bool {
        self.access == Access::Read || self.session.server.release() >= WRITE_TEMPLATES_SINCE
    }

    /// The URL and the username of those that the account may see.
    ///
    /// For write templates Argo CD lists instead the URL of each read template that one with a password covers.
    pub async fn list(self) -> Result<Vec<Object<RepoCreds>>, Error> {
        self.listed(|_| true).await
    }

    /// Takes normalised URLs.
    async fn listed(self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Object<RepoCreds>>, Error> {
        if !self.are_supported() {
            return Ok(Vec::new());
        }
        let method = self.access.pick(service::LIST_REPOSITORY_CREDENTIALS, service::LIST_WRITE_REPOSITORY_CREDENTIALS);
        let mut wanted = Vec::new();
        for item in self.session.client.list(method, &RepoCredsQuery {}).await? {
            if is_wanted(&normalize(&url_of(&item)?)) {
                wanted.push(Object::decode(item)?);
            }
        }
        Ok(wanted)
    }

    /// Looks in the list, which says nothing about a write template that it lacks.
    pub async fn find(self, url: &str) -> Result<Presence<RepoCreds>, Error> {
        let wanted = normalize(url);
        let search = || async {
            let found = self.listed(|listed| listed == wanted).await?.into_iter().next();
            Ok(found.map(|template| Presence::Present(template, Standing::Ordinary)))
        };
        match search().await? {
            Some(present) => Ok(present),
            None => self.session.prove(&[self.access.right("get", "", url)], search()).await,
        }
    }

    /// Finds a write template by offering one without credentials, since only a refusal tells of it. If the offer is
    /// taken there was none, and it is withdrawn; one that a crash left is taken and withdrawn by the next probe.
    ///
    /// The template that is returned has `username` only if the stored one does.
    pub async fn probe(self, url: &str, username: &str) -> Result<Option<RepoCreds>, Error> {
        self.session.require(self.access.right("delete", "", url)).await?;
        let named = RepoCreds { url: Some(url.to_owned()), username: Some(username.to_owned()), ..Default::default() };
        match self.create(url, &RepoCreds { no_proxy: Some(PROBE_MARK.to_owned()), ..named.clone() }).await? {
            Offer::Taken => self.delete(url).await.map(|()| None),
            Offer::Covered => Ok(None),
            Offer::Occupied { same_username } => {
                Ok(Some(RepoCreds { username: named.username.filter(|_| same_username), ..named }))
            }
        }
    }

    /// Never overwrites.
    pub async fn create(self, url: &str, template: &impl Message) -> Result<Offer, Error> {
        let Self { session, access } = self;
        let method = access.pick(service::CREATE_REPOSITORY_CREDENTIALS, service::CREATE_WRITE_REPOSITORY_CREDENTIALS);
        let right = access.right("create", "", url);
        let Err(error) = session.needing(right, session.client.put(method, template, &Default::default())).await else {
            return Ok(Offer::Taken);
        };
        match differing_fields(error.message()).filter(|_| error.verdict() == Verdict::ExistsAndDiffers) {
            Some(fields) if !fields.contains(&"URL") => {
                Ok(Offer::Occupied { same_username: !fields.contains(&"Username") })
            }
            Some(_) if access == Access::Write => Ok(Offer::Covered),
            _ => Err(error),
        }
    }

    /// Replaces every field.
    pub async fn update(self, url: &str, template: &impl Message) -> Result<(), Error> {
        let Self { session, access } = self;
        let method = access.pick(service::UPDATE_REPOSITORY_CREDENTIALS, service::UPDATE_WRITE_REPOSITORY_CREDENTIALS);
        let right = access.right("update", "", url);
        session.needing(right, session.client.put(method, template, &Default::default())).await.map(drop)
    }

    /// If the template has gone, this deletes a broader one.
    pub async fn delete(self, url: &str) -> Result<(), Error> {
        let Self { session, access } = self;
        let method = access.pick(service::DELETE_REPOSITORY_CREDENTIALS, service::DELETE_WRITE_REPOSITORY_CREDENTIALS);
        let request = RepoCredsDeleteRequest { url: escape(url) };
        session.needing(access.right("delete", "", url), session.client.call(method, &request)).await.map(drop)
    }
}
