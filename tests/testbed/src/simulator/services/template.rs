//! The credential template service.

use std::collections::BTreeMap;

use tonic::{Request, Status};

use super::{Reply, differs, missing_payload, reply, repository_resource};
use crate::{
    simulator::{
        Simulator,
        accounts::Caller,
        matching::{normal_url, unescape},
        shape::Release,
        state::State,
    },
    wire::{
        repocreds::{repo_creds_service_server::RepoCredsService, *},
        v1alpha1::{RepoCreds, RepoCredsList},
    },
};

twins!(RepoCredsService {
    list_repository_credentials, list_write_repository_credentials => list_templates(RepoCredsQuery) -> RepoCredsList;
    create_repository_credentials, create_write_repository_credentials
        => create_template(RepoCredsCreateRequest) -> RepoCreds;
    update_repository_credentials, update_write_repository_credentials
        => update_template(RepoCredsUpdateRequest) -> RepoCreds;
    delete_repository_credentials, delete_write_repository_credentials
        => delete_template(RepoCredsDeleteRequest) -> RepoCredsResponse;
});

impl Simulator {
    /// Both lists go by the URLs of the read templates.
    async fn list_templates(&self, write: bool, request: Request<RepoCredsQuery>) -> Reply<RepoCredsList> {
        let (caller, _) = self.open(request)?;
        let mut state = self.state();
        let mut urls = Vec::from_iter(state.repositories.templates.values().map(|template| template.url().to_owned()));
        urls.retain(|url| state.allows(&caller, repository_resource(write), "get", url));
        let shown = |url: String| {
            let found = state.closest_template(write, &url).filter(|found| !write || !found.password().is_empty())?;
            Some(state.release.shaped(&RepoCreds { url: Some(url), username: found.username, ..Default::default() }))
        };
        reply(RepoCredsList { metadata: Some(Default::default()), items: urls.into_iter().filter_map(shown).collect() })
    }

    async fn create_template(&self, write: bool, request: Request<RepoCredsCreateRequest>) -> Reply<RepoCreds> {
        let (caller, RepoCredsCreateRequest { creds, upsert }) = self.open(request)?;
        let mut state = self.state();
        let template = state.release.shaped(&creds.ok_or_else(missing_payload)?);
        let url = template.url().to_owned();
        state.enforce(&caller, repository_resource(write), "create", &url)?;
        if url.is_empty() {
            return Err(Status::invalid_argument("must specify URL"));
        }
        let closest = state.closest_template(write, &url);
        let is_taken = match write {
            true => closest.is_some(),
            false => {
                state.templates(false).contains_key(&normal_url(&url))
                    || state.repositories.registered(&url, "").is_some()
            }
        };
        match is_taken && closest.as_ref() != Some(&template) {
            true if upsert => state.replace_template(write, &caller, template),
            true => Err(refusal(closest.as_ref(), &template)),
            false => state.store_template(write, template),
        }
    }

    async fn update_template(&self, write: bool, request: Request<RepoCredsUpdateRequest>) -> Reply<RepoCreds> {
        let (caller, RepoCredsUpdateRequest { creds }) = self.open(request)?;
        let mut state = self.state();
        let template = state.release.shaped(&creds.ok_or_else(missing_payload)?);
        state.replace_template(write, &caller, template)
    }

    async fn delete_template(&self, write: bool, request: Request<RepoCredsDeleteRequest>) -> Reply<RepoCredsResponse> {
        let (caller, RepoCredsDeleteRequest { url }) = self.open(request)?;
        let (mut state, url) = (self.state(), unescape(&url)?);
        state.enforce(&caller, repository_resource(write), "delete", &url)?;
        state.remove_template(write, &url)?;
        reply(RepoCredsResponse {})
    }
}

impl State {
    /// Older releases keep write templates among the read templates.
    fn keeps_apart(&self, write: bool) -> bool {
        write && self.release >= Release(3, 2)
    }

    fn templates(&mut self, write: bool) -> &mut BTreeMap<String, RepoCreds> {
        &mut self.shelf(self.keeps_apart(write)).templates
    }

    /// This is a broader one if the URL has none of its own.
    fn closest_template(&mut self, write: bool, url: &str) -> Option<RepoCreds> {
        self.shelf(self.keeps_apart(write)).template_for(url).map(|(_, template)| template.clone())
    }

    fn store_template(&mut self, write: bool, template: RepoCreds) -> Reply<RepoCreds> {
        let answer = self.release.shaped(&RepoCreds { url: template.url.clone(), ..Default::default() });
        self.templates(write).insert(normal_url(template.url()), template);
        reply(answer)
    }

    fn replace_template(&mut self, write: bool, caller: &Caller, template: RepoCreds) -> Reply<RepoCreds> {
        self.enforce(caller, repository_resource(write), "update", template.url())?;
        self.remove_template(write, template.url())?;
        self.store_template(write, template)
    }

    fn remove_template(&mut self, write: bool, url: &str) -> Result<(), Status> {
        let missing = || Status::not_found(format!("{} '{url}' not found", entity(write)));
        let closest = self.closest_template(write, url).ok_or_else(missing)?;
        self.templates(write).remove(&normal_url(closest.url()));
        Ok(())
    }
}

fn entity(write: bool) -> &'static str {
    if write { "write repository credentials" } else { "repository credentials" }
}

/// Of the fields that differ it names only those that the provider looks for, and the password.
fn refusal(existing: Option<&RepoCreds>, submitted: &RepoCreds) -> Status {
    type Field = (&'static str, fn(&RepoCreds) -> &str);
    let fields: [Field; 4] = [
        ("URL", RepoCreds::url),
        ("Username", RepoCreds::username),
        ("Password", RepoCreds::password),
        ("NoProxy", RepoCreds::no_proxy),
    ];
    let differing = fields.into_iter().filter(|(_, field)| existing.is_some_and(|it| field(it) != field(submitted)));
    let (names, refusal) = (Vec::from_iter(differing.map(|(name, _)| name)).join(","), differs(entity(false)));
    if names.is_empty() {
        return refusal;
    }
    Status::invalid_argument(format!("{}; difference in keys {names:?}", refusal.message()))
}
