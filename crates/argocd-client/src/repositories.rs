//! Calls about Repositories, each of which is one URL in one project, or in none.

use bytes::Bytes;
use prost::Message;

use super::{
    Error, Object, Presence, Right, Session, Standing,
    object::url_of,
    verdict::Verdict,
    wire::{
        repository::{RepoQuery, repository_service as service},
        v1alpha1::Repository,
    },
};

/// A URL as Argo CD compares it: in lower case, without `.git`, and with both spellings of SSH, and of a space, alike.
pub fn normalize(url: &str) -> String {
    let url = url.trim().to_lowercase().replace(' ', "%20");
    let url = match url.strip_prefix("ssh://") {
        Some(rest) => rest.to_owned(),
        None if url.split(['/', ':']).next().is_some_and(|authority| authority.contains('@')) => {
            url.replacen(':', "/", 1)
        }
        None => url,
    };
    url.strip_suffix(".git").unwrap_or(&url).to_owned()
}

/// One text for all spellings of an entry.
pub fn canonical(url: &str, project: &str) -> String {
    format!("{project:?} {}", normalize(url))
}

/// Whether a `%` begins no escape, which makes the URL unequal even to itself for Argo CD.
pub fn has_stray_percent(url: &str) -> bool {
    url.split('%').skip(1).any(|rest| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() < 2)
}

/// Whether Go's URL parser takes it. Argo CD stores a template under any other, but never finds that again.
pub fn is_parsable(url: &str) -> bool {
    let before = |text: &'_ str, ends: &[char]| text.split(ends).next().unwrap_or_default().to_owned();
    let is_sound = |authority: String| {
        let host = authority.rsplit(['@', ']']).next().unwrap_or_default();
        let port = host.rsplit_once(':').map_or("", |(_, port)| port);
        !authority.contains([' ', '\\', '^', '`', '{', '|', '}']) && port.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_scheme = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_alphabetic())
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    let start = before(url, &['/', ':']);
    match url.split_at(start.len()).1.strip_prefix(':') {
        _ if url.contains(|it: char| it.is_ascii_control()) => false,
        _ if start.contains('@') => is_sound(start),
        // A bare `host:port` passes only if the host could be a scheme.
        Some(rest) => {
            is_scheme(&start) && rest.strip_prefix("//").is_none_or(|rest| is_sound(before(rest, &['/', '?', '#'])))
        }
        None => true,
    }
}

/// Argo CD unescapes the URL in a query and in an update, though not in a create, even over gRPC.
pub fn escape(url: &str) -> String {
    url.replace('%', "%25").replace('+', "%2B")
}

/// Argo CD keeps what it reads with apart from what its source hydrator pushes with, behind twin methods.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// What Argo CD reads with.
    Read,
    /// What its source hydrator pushes with.
    Write,
}

impl Access {
    pub(super) fn pick<T>(self, read: T, write: T) -> T {
        if self == Self::Read { read } else { write }
    }

    pub(super) fn right(self, action: &str, project: &str, url: &str) -> Right {
        Right::on_url(self.pick("repositories", "write-repositories"), action, project, url)
    }
}

fn query(url: &str, project: &str) -> RepoQuery {
    RepoQuery { repo: escape(url), app_project: project.to_owned(), force_refresh: false }
}

/// The repositories of one [`Access`].
#[derive(Clone, Copy)]
pub struct Repositories<'a> {
    session: &'a Session,
    access: Access,
}

impl Repositories<'_> {
    async fn items(self) -> Result<Vec<Bytes>, Error> {
        let method = self.access.pick(service::LIST_REPOSITORIES, service::LIST_WRITE_REPOSITORIES);
        self.session.client.list(method, &RepoQuery::default()).await
    }

    /// `retest` has Argo CD test the connection anew, of every repository, instead of reporting what it cached.
    pub async fn find(self, url: &str, project: &str, retest: bool) -> Result<Presence<Repository>, Error> {
        let Self { session, access } = self;
        let query = RepoQuery { force_refresh: retest, ..query(url, project) };
        // Asked for no project, Argo CD answers with a project's entry if that is the only one.
        match session.client.get(access.pick(service::GET, service::GET_WRITE), &query).await {
            Ok(entry) if entry.view.project() == project => return Ok(Presence::Present(entry, Standing::Ordinary)),
            Err(error) if !matches!(error.verdict(), Verdict::GoneOrHidden | Verdict::OnlyInOtherProjects) => {
                return Err(error);
            }
            _ => {}
        }
        let wanted = normalize(url);
        let search = async {
            for item in self.items().await? {
                if normalize(&url_of(&item)?) == wanted {
                    let entry = Object::<Repository>::decode(item)?;
                    if entry.view.project() == project {
                        return Ok(Some(Presence::Present(entry, Standing::Ordinary)));
                    }
                }
            }
            Ok(None)
        };
        session.prove(&[access.right("get", project, url)], search).await
    }

    /// Whether Argo CD can connect to this one entry now, which leaves the state that it has cached as it is.
    ///
    /// There is no answer for a registry, for which Argo CD has no call that matches its own test.
    pub async fn connects(self, entry: &Repository) -> Result<Option<bool>, Error> {
        let method = match entry.r#type() {
            "" | "git" => service::LIST_REFS,
            "helm" if !entry.enable_oci() => service::GET_HELM_CHARTS,
            _ => return Ok(None),
        };
        let query = RepoQuery { repo: entry.repo().to_owned(), ..query("", entry.project()) };
        match self.session.client.call(method, &query).await {
            Ok(_) => Ok(Some(true)),
            Err(error) if error.is_from_repository() => Ok(Some(false)),
            Err(error) if error.code().is_some() || matches!(error, Error::TooLarge) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Never overwrites. Argo CD first tests the connection of an entry in no project.
    pub async fn create(self, url: &str, project: &str, entry: &impl Message) -> Result<(), Error> {
        let Self { session, access } = self;
        let method = access.pick(service::CREATE_REPOSITORY, service::CREATE_WRITE_REPOSITORY);
        let right = access.right("create", project, url);
        session.needing(right, session.client.put(method, entry, &Default::default())).await.map(drop)
    }

    /// Replaces every field, credentials too. The URL in `entry` must have gone through `escape`.
    pub async fn update(self, now: &Repository, entry: &impl Message) -> Result<(), Error> {
        let Self { session, access } = self;
        let method = access.pick(service::UPDATE_REPOSITORY, service::UPDATE_WRITE_REPOSITORY);
        let right = access.right("update", now.project(), now.repo());
        session.needing(right, session.client.put(method, entry, &Default::default())).await.map(drop)
    }

    /// Takes an entry that was just seen, because for an unscoped one that is gone Argo CD would delete a project's.
    pub async fn delete(self, entry: &Repository) -> Result<(), Error> {
        let Self { session, access } = self;
        let method = access.pick(service::DELETE_REPOSITORY, service::DELETE_WRITE_REPOSITORY);
        let right = access.right("delete", entry.project(), entry.repo());
        session.needing(right, session.client.call(method, &query(entry.repo(), entry.project()))).await.map(drop)
    }
}

impl Session {
    /// The calls about the repositories of one access.
    pub fn repositories(&self, access: Access) -> Repositories<'_> {
        Repositories { session: self, access }
    }
}

#[cfg(test)]
mod tests {
    use testbed::noise::{for_all, texts};

    use super::*;

    #[test]
    fn spellings_of_one_url_are_alike_and_no_others() {
        assert_eq!(normalize(" HTTPS://Host/R.git\n"), normalize("https://host/r"));
        assert_eq!(normalize("git@host:team/r.git"), normalize("ssh://git@host/team/r"));
        assert_eq!(normalize("https://user@host:8443/r"), "https://user@host:8443/r");
        assert_eq!(normalize("https://host/My Team/r"), normalize("https://host/my%20team/r"));
        assert_ne!(normalize("https://host/r/"), normalize("https://host/r"));
    }

    #[test]
    fn a_url_is_parsable_only_with_a_sound_host_and_port() {
        for url in
            ["https://u:p@h:8443/My Team", "git@h:org/", "ssh://git@[::1]:22/", "https://[::1]", "h.io:5000/c", "h"]
        {
            assert!(is_parsable(url), "{url}");
        }
        for url in ["ssh://git@h:org/", "https://my host/", "git@my host:org", "https://h/a\tb", "10.0.0.1:5000/c"] {
            assert!(!is_parsable(url), "{url}");
        }
    }

    #[test]
    fn a_repository_url_keeps_its_identity_however_it_is_typed_and_escaped() {
        let pieces = ["https://", "ssh://", "git@", "host", ":", "/", "r", ".git", "%", "%2B", "+", "*", ",", "é"];
        for_all(20_000, texts(&pieces, 7), |url| {
            let identity = normalize(&url);
            assert_eq!(normalize(&format!(" {}\r\n", url.to_ascii_uppercase())), identity, "{url:?}");
            assert_ne!(normalize(&format!("{url}/other")), identity, "{url:?}");

            let query = format!("repo={}", escape(&url));
            assert_eq!(form_urlencoded::parse(query.as_bytes()).next().unwrap().1, url);
            assert!(!has_stray_percent(&escape(&url)), "{url:?}");
            assert!(has_stray_percent(&format!("{url}%")), "{url:?}");
            assert!(is_parsable(&format!("https://host/{url}")), "{url:?}");
            assert!(!is_parsable(&format!("https://host:port/{url}")), "{url:?}");
            assert_eq!(is_parsable(&url.to_ascii_uppercase()), is_parsable(&url), "{url:?}");
        });
    }
}
