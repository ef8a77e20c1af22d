use std::{
    env,
    path::{Path, PathBuf},
    process::Stdio,
    sync::{Arc, Mutex},
};

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{
    Request, Response, StatusCode,
    header::{AUTHORIZATION, WWW_AUTHENTICATE},
};
use http_body_util::BodyExt;
use tokio::{io::AsyncWriteExt, process::Command};

use super::GitRepository;
use crate::net::{
    Listener,
    http::{Body, Front, body, reply, serve},
};

/// A server behind basic authentication that passes for a Git host, a Helm repository and an OCI registry.
///
/// The last two hold no charts: they serve only what Argo CD's connection test asks for.
pub struct RepositoryServer {
    listener: Listener,
    authorization: Arc<Mutex<String>>,
}

impl RepositoryServer {
    pub async fn open(git: &GitRepository, username: &str, password: &str) -> Result<Self> {
        let authorization = Arc::new(Mutex::new(basic(username, password)));
        let (expected, root) = (authorization.clone(), git.parent().to_owned());
        let listener = serve(Front::default(), move |request| {
            let admitted =
                request.headers().get(AUTHORIZATION).is_some_and(|given| *given == *expected.lock().unwrap());
            answer(request, admitted, root.clone())
        })
        .await?;
        Ok(Self { listener, authorization })
    }

    /// From now on, only these are accepted.
    pub fn set_credentials(&self, username: &str, password: &str) {
        *self.authorization.lock().unwrap() = basic(username, password);
    }

    pub fn git_url(&self) -> String {
        format!("http://{}/{}", self.listener.address(), GitRepository::NAME)
    }

    pub fn helm_url(&self) -> String {
        format!("http://{}/charts", self.listener.address())
    }

    /// For a repository of type `oci`, with `insecureOCIForceHttp`.
    pub fn oci_url(&self) -> String {
        format!("oci://{}/artifacts", self.listener.address())
    }

    /// For a repository of type `helm`, with `enableOCI` and `insecureOCIForceHttp`.
    pub fn helm_oci_url(&self) -> String {
        format!("localhost:{}/charts", self.listener.address().port())
    }
}

fn basic(username: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}")))
}

async fn answer(request: Request<Body>, admitted: bool, root: PathBuf) -> Result<Response<Body>> {
    if !admitted {
        let challenge = Response::builder().header(WWW_AUTHENTICATE, r#"Basic realm="testbed""#);
        return Ok(challenge.status(StatusCode::UNAUTHORIZED).body(Body::empty())?);
    }
    match request.uri().path() {
        "/v2/" => Ok(reply(StatusCode::OK, "{}")),
        "/charts/index.yaml" => Ok(reply(StatusCode::OK, "apiVersion: v1\nentries: {}\n")),
        _ => git_http_backend(request, &root).await,
    }
}

/// Runs Git's own CGI program.
async fn git_http_backend(request: Request<Body>, root: &Path) -> Result<Response<Body>> {
    let (head, content) = request.into_parts();
    let content = content.collect().await?.to_bytes();
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let mut git = Command::new("git")
        .arg("http-backend")
        .env_clear()
        .env("PATH", env::var("PATH")?)
        .env("GIT_PROJECT_ROOT", root)
        .env("GIT_HTTP_EXPORT_ALL", "1")
        .env("REQUEST_METHOD", head.method.as_str())
        .env("PATH_INFO", head.uri.path())
        .env("QUERY_STRING", head.uri.query().unwrap_or_default())
        .env("CONTENT_TYPE", header("content-type"))
        .env("HTTP_CONTENT_ENCODING", header("content-encoding"))
        .env("GIT_PROTOCOL", header("git-protocol"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()?;
    git.stdin.take().context("no pipe to git")?.write_all(&content).await?;
    let mut output = git.wait_with_output().await?.stdout;

    let blank_line = output.windows(4).position(|bytes| bytes == b"\r\n\r\n").context("git sent no headers")?;
    let content = output.split_off(blank_line + 4);
    let mut response = Response::builder();
    for (name, value) in str::from_utf8(&output)?.lines().filter_map(|line| line.split_once(": ")) {
        response = match name {
            "Status" => response.status(value.split(' ').next().unwrap_or_default()),
            _ => response.header(name, value),
        };
    }
    Ok(response.body(body(content))?)
}
