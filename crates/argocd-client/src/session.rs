//! A client together with what is known of its server. The calls for each kind are methods on it.

use super::{
    Client, Error, Object,
    wire::{
        cluster::{SettingsQuery, settings_service},
        project::project_service,
        session::{GetUserInfoRequest, session_service},
        v1alpha1::AppProject,
        version::{VersionQuery, version_service},
    },
};

/// What an Argo CD says of itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Server {
    /// As in `v3.5.1`.
    pub version: String,
    /// Argo CD's own namespace. Only an account that is logged in is told.
    pub namespace: String,
}

/// A client and its server, which the calls about each kind of object need.
#[derive(Clone)]
pub struct Session {
    /// Carries the calls.
    pub client: Client,
    /// As it was when last asked.
    pub server: Server,
    /// Whether we send no credentials on purpose, so that not being logged in is no fault.
    pub anonymous: bool,
}

impl Server {
    /// Asks for its version and its namespace.
    pub async fn ask(client: &Client) -> Result<Self, Error> {
        let version = client.call(version_service::VERSION, &VersionQuery {}).await?.version;
        let namespace = client.call(settings_service::GET, &SettingsQuery {}).await?.controller_namespace;
        Ok(Self { version, namespace })
    }

    /// Adds the namespace if the settings withheld it. Every project is in it.
    pub async fn with_namespace(mut self, client: &Client) -> Result<Self, Error> {
        if self.namespace.is_empty() {
            let first = client.list(project_service::LIST, &Default::default()).await?.into_iter().next();
            let metadata = first.map(Object::<AppProject>::decode).transpose()?.and_then(|it| it.view.metadata);
            self.namespace = metadata.and_then(|it| it.namespace).unwrap_or_default();
        }
        Ok(self)
    }

    /// The major and minor version. A build that does not say is taken for the newest.
    pub fn release(&self) -> (u32, u32) {
        let mut numbers = self.version.trim_start_matches('v').split('.').map(|number| number.parse().ok());
        numbers.next().flatten().zip(numbers.next().flatten()).unwrap_or((u32::MAX, 0))
    }

    /// One spelling for each namespace: Argo CD's own is the empty one.
    pub fn short_namespace<'a>(&self, namespace: &'a str) -> &'a str {
        if namespace == self.namespace { "" } else { namespace }
    }
}

impl Session {
    /// The account that Argo CD takes us for, or `None` if it does not accept our token. With anonymous access on,
    /// this is the only way to find that out.
    pub async fn account(&self) -> Result<Option<String>, Error> {
        Ok(self.login().await?.or_else(|| self.anonymous.then(|| "anonymous".to_owned())))
    }

    /// The name under which we are logged in, if we are.
    pub async fn login(&self) -> Result<Option<String>, Error> {
        let user = self.client.call(session_service::GET_USER_INFO, &GetUserInfoRequest {}).await?;
        Ok(user.logged_in.then_some(user.username))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_release_is_read_from_any_build() {
        let release = |version: &str| Server { version: version.into(), namespace: String::new() }.release();
        assert_eq!(release("v2.14.21+abc"), (2, 14));
        assert_eq!(release("3.5.0-rc1"), (3, 5));
        assert!(release("unknown") > (3, 5));
    }
}
