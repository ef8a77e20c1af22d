//! The provider's managed kinds, for tests that put each of them through the same.

/// Each comes after those that its examples refer to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    RepositoryCertificate,
    GpgKey,
    RepositoryCredentials,
    WriteRepositoryCredentials,
    Cluster,
    Repository,
    Project,
    WriteRepository,
    Token,
    AccountToken,
    Application,
    ApplicationSet,
}

impl Kind {
    pub const ALL: [Self; 12] = [
        Self::RepositoryCertificate,
        Self::GpgKey,
        Self::RepositoryCredentials,
        Self::WriteRepositoryCredentials,
        Self::Cluster,
        Self::Repository,
        Self::Project,
        Self::WriteRepository,
        Self::Token,
        Self::AccountToken,
        Self::Application,
        Self::ApplicationSet,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// As a manifest spells it.
    pub fn name(self) -> String {
        if self == Self::GpgKey { "GPGKey".into() } else { format!("{self:?}") }
    }

    pub fn plural(self) -> String {
        let name = self.name().to_lowercase();
        match name.strip_suffix("repository") {
            Some(start) => format!("{start}repositories"),
            None => format!("{}s", name.trim_end_matches('s')),
        }
    }

    /// The first label of its API groups.
    pub fn group(self) -> &'static str {
        match self {
            Self::AccountToken => "accounts",
            Self::Application => "applications",
            Self::ApplicationSet => "applicationsets",
            Self::Cluster => "cluster",
            Self::GpgKey => "gpgkeys",
            Self::Project | Self::Token => "projects",
            _ => "repositories",
        }
    }

    /// Whether it can change its identity or its project without leaving an object behind.
    pub fn can_move(self) -> bool {
        !matches!(self, Self::Project | Self::ApplicationSet)
    }

    pub fn has_credential(self) -> bool {
        self.is_template() || matches!(self, Self::Cluster | Self::Repository | Self::WriteRepository)
    }

    pub fn is_template(self) -> bool {
        matches!(self, Self::RepositoryCredentials | Self::WriteRepositoryCredentials)
    }

    pub fn is_token(self) -> bool {
        matches!(self, Self::Token | Self::AccountToken)
    }

    /// Whether it is the source hydrator's twin of another kind.
    pub fn is_write(self) -> bool {
        matches!(self, Self::WriteRepository | Self::WriteRepositoryCredentials)
    }
}
