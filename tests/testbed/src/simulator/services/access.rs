//! The account, session, settings and version services.

use std::collections::BTreeMap;

use tonic::{Request, Status};

use super::{Reply, reply};
use crate::{
    simulator::{
        NAMESPACE, Simulator,
        accounts::Caller,
        rbac::{PROJECT_SCOPED, application_object},
        shape::Release,
        state::State,
    },
    wire::{
        account::{account_service_server::AccountService, *},
        cluster::{Settings, SettingsQuery, settings_service_server::SettingsService},
        session::{session_service_server::SessionService, *},
        version::{version_service_server::VersionService, *},
    },
};

const ACTIONS: &str = "get create update delete sync override action invoke";
const RESOURCES: &str = "clusters projects applications applicationsets repositories write-repositories \
                         certificates accounts gpgkeys logs exec extensions";

#[tonic::async_trait]
impl AccountService for Simulator {
    async fn can_i(&self, request: Request<CanIRequest>) -> Reply<CanIResponse> {
        let (caller, CanIRequest { resource, action, subresource }) = self.open(request)?;
        for (known, asked) in [(ACTIONS, &action), (RESOURCES, &resource)] {
            if !known.split(' ').any(|word| word == asked) {
                return Err(Status::invalid_argument(format!("[{known}] does not contain {asked}")));
            }
        }
        let state = self.state();
        let rewrites = state.release >= Release(3, 4) && PROJECT_SCOPED.contains(&resource.as_str());
        // A bare URL has two slashes too, and loses one of them here.
        let object = match *subresource.split('/').collect::<Vec<_>>() {
            [project, namespace, name] if rewrites => application_object(project, namespace, name),
            _ => subresource.clone(),
        };
        reply(CanIResponse {
            value: if state.allows(&caller, &resource, &action, &object) { "yes" } else { "no" }.into(),
        })
    }

    async fn get_account(&self, request: Request<GetAccountRequest>) -> Reply<Account> {
        let (caller, GetAccountRequest { name }) = self.open(request)?;
        let tokens = self.state().tokens_for(&caller, "get", &name)?.values().cloned().collect();
        reply(Account { name, enabled: true, capabilities: vec!["apiKey".into(), "login".into()], tokens })
    }

    async fn create_token(&self, request: Request<CreateTokenRequest>) -> Reply<CreateTokenResponse> {
        let (caller, CreateTokenRequest { name, expires_in, id }) = self.open(request)?;
        let mut state = self.state();
        let id = if id.is_empty() { state.new_id() } else { id };
        if state.tokens_for(&caller, "update", &name)?.contains_key(&id) {
            let failed = "failed to update account with new token";
            return Err(Status::unknown(format!("{failed}: account already has token with id '{id}'")));
        }
        reply(CreateTokenResponse { token: state.issue_account_token(&name, id, expires_in.max(0)) })
    }

    async fn delete_token(&self, request: Request<DeleteTokenRequest>) -> Reply<EmptyResponse> {
        let (caller, DeleteTokenRequest { name, id }) = self.open(request)?;
        match self.state().tokens_for(&caller, "update", &name)?.remove(&id) {
            Some(_) => reply(EmptyResponse {}),
            None => Err(Status::not_found(format!("token with id '{id}' does not exist"))),
        }
    }
}

impl State {
    /// An account needs no right for its own tokens.
    fn tokens_for(
        &mut self,
        caller: &Caller,
        action: &str,
        name: &str,
    ) -> Result<&mut BTreeMap<String, Token>, Status> {
        if caller.subject() != Some(name) {
            self.enforce(caller, "accounts", action, name)?;
        }
        self.account_tokens(name)
    }
}

#[tonic::async_trait]
impl SessionService for Simulator {
    async fn get_user_info(&self, request: Request<GetUserInfoRequest>) -> Reply<GetUserInfoResponse> {
        let username = self.open(request).ok().and_then(|(caller, _)| caller.subject().map(String::from));
        reply(username.map_or_else(Default::default, |username| GetUserInfoResponse {
            logged_in: true,
            username,
            iss: "argocd".into(),
            groups: Vec::new(),
        }))
    }

    async fn create(&self, request: Request<SessionCreateRequest>) -> Reply<SessionResponse> {
        let SessionCreateRequest { username, password, token } = request.into_inner();
        if !token.is_empty() {
            return Err(Status::unauthenticated(
                "token-based session creation no longer supported. please upgrade argocd cli to v0.7+",
            ));
        }
        reply(SessionResponse { token: self.state().log_in(&username, &password)? })
    }
}

#[tonic::async_trait]
impl SettingsService for Simulator {
    async fn get(&self, request: Request<SettingsQuery>) -> Reply<Settings> {
        let is_logged_in = self.open(request).is_ok_and(|(caller, _)| !matches!(caller, Caller::Anonymous));
        reply(Settings { controller_namespace: if is_logged_in { NAMESPACE } else { "" }.into() })
    }
}

#[tonic::async_trait]
impl VersionService for Simulator {
    async fn version(&self, _: Request<VersionQuery>) -> Reply<VersionMessage> {
        reply(VersionMessage {
            version: format!("v{}+simulated", self.state().options.version.trim_start_matches('v')),
        })
    }
}
