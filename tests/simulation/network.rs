//! What lies between the provider and the servers: latency, and every fault that can befall a call.

use std::{
    collections::BTreeMap,
    convert::Infallible,
    sync::{Arc, Weak},
    time::Duration,
};

use argocd_client::InProcess;
use bytes::Bytes;
use futures::{
    FutureExt, StreamExt,
    future::{OptionFuture, pending},
};
use http::{HeaderMap, Method, Request, Response, StatusCode, header::ACCEPT};
use http_body_util::{BodyExt, BodyStream, Full, StreamBody};
use hyper::body::Frame;
use parking_lot::Mutex;
use prost::Message;
use provider_argocd::provider::{ClusterClients, Provider};
use serde_json::{Value, json};
use testbed::{
    argocd::Storage,
    simulator::Simulator,
    wire::{account::CanIResponse, session::GetUserInfoResponse},
};
use tokio::{
    sync::Notify,
    time::{Instant, sleep, sleep_until, timeout_at},
};
use tonic::{Status, body::Body};
use tower::{BoxError, ServiceExt, service_fn};

use crate::{
    cast::Config,
    invariants::Invariants,
    kubernetes::{self, Kubernetes, Path},
    target_clusters::TargetClusters,
};

/// How far behind a lagging replica of Argo CD is. The provider looks twice, two seconds apart, before it believes.
const REPLICA_LAG: Duration = Duration::from_millis(1500);
/// How the calls begin that Argo CD answers from a cache.
const CACHED: [&str; 6] =
    ["/cluster.Cluster", "/repo", "/applicationset.", "/certificate.", "/gpgkey.", "/account.AccountService/Get"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    Crash,
    LostReply,
}

#[derive(Default)]
pub struct Faults {
    /// Befalls the write with this number, after the server has acted on it.
    pub at_write: Option<(u64, Mishap)>,
    /// Of 100 calls, how many fail before they arrive, and as many again lose their reply.
    pub loss_percent: u32,
    pub argocd_is_down: bool,
    pub stale_reads: bool,
    pub lagging_watches: bool,
    pub dropped_events: bool,
    /// Each event of Argo CD takes up to two seconds, so a call may show a later state than the next event.
    pub late_events: bool,
    /// Kubernetes answers each write of a status with 429.
    pub throttled: bool,
    /// Each page of a Kubernetes list after the first takes this long.
    pub slow_pages: Option<Duration>,
    /// The same for one collection, unless only its metadata is asked for.
    pub slow_pages_of: Option<(String, Duration)>,
    /// The collection whose list fails, from the item with this number on.
    pub failing_list: Option<(String, usize)>,
    /// Each watch of Argo CD that is opened from now on stays silent for this long.
    pub slow_watches: Duration,
    /// Each watch of Argo CD that is opened from now on ends after this long, as behind Envoy.
    pub watch_lifetime: Option<Duration>,
    pub kubernetes_is_down: bool,
    /// Makes every denial look like absence to the provider, as if it could not tell them apart.
    pub denials_pass_for_absence: bool,
}

#[derive(Default)]
pub struct State {
    pub faults: Faults,
    /// Counts the provider's starts. An earlier one is dead, and nothing it sends arrives.
    pub life: u64,
    /// Whether the provider's next start asks for a Lease.
    pub leader_election: bool,
    /// The label selector of the provider's next start.
    pub shard: Option<&'static str>,
    /// What the running provider's `/healthz` goes by.
    pub provider: Weak<Provider>,
    /// How many watches of Argo CD were asked to start with every object.
    pub first_batches: usize,
    /// Each write that a server has acted on.
    pub writes: Vec<String>,
    /// If set, every call but Kubernetes' watches: `Service/Method`, or a verb and a Kubernetes collection.
    pub calls: Option<Vec<(Instant, String)>>,
    /// What was left of each list after a page, and the number of its first item.
    later_pages: Vec<(usize, Value)>,
    earlier_answers: BTreeMap<Question, (Instant, Answer)>,
}

/// The server, the method and the request.
type Question = (usize, String, Bytes);
type Answer = (HeaderMap, Bytes, Option<HeaderMap>);

pub struct Network {
    pub state: Mutex<State>,
    pub crashed: Notify,
    pub kubernetes: Arc<Mutex<Kubernetes>>,
    pub servers: [Simulator; 2],
    pub targets: Mutex<TargetClusters>,
    pub invariants: Invariants,
}

impl Network {
    pub fn clients(self: &Arc<Self>) -> (kube::Client, InProcess) {
        let (life, to_kubernetes, to_argocd) = (self.state.lock().life, self.clone(), self.clone());
        let kubernetes = service_fn(move |request| to_kubernetes.clone().call_kubernetes(life, request));
        let argocd = service_fn(move |request| to_argocd.clone().call_argocd(life, request));
        (kube::Client::new(kubernetes, "default"), InProcess::new(argocd))
    }

    pub fn cluster_clients(self: &Arc<Self>) -> ClusterClients {
        let (life, network) = (self.state.lock().life, self.clone());
        Arc::new(move |config: kube::Config| {
            let (host, network) = (config.cluster_url.host().unwrap().to_owned(), network.clone());
            let token = json!(config.auth_info)["token"].as_str().unwrap_or_default().to_owned();
            let call = move |request| network.clone().call_target(life, host.clone(), token.clone(), request);
            Ok(kube::Client::new(service_fn(call), "default"))
        })
    }

    async fn call_target(
        self: Arc<Self>,
        life: u64,
        host: String,
        token: String,
        request: Request<kube::client::Body>,
    ) -> Result<Response<Body>, BoxError> {
        self.travel(life).await?;
        self.log(|| format!("{} {host}", request.method()));
        if self.targets.lock().is_silent(&host) {
            pending::<()>().await;
        }
        let (head, body) = request.into_parts();
        let body = serde_json::from_slice(&body.collect_bytes().await?).unwrap_or_default();
        let answer = self.targets.lock().handle(&host, &token, &head.method, head.uri.path(), body);
        if head.method != Method::GET && answer.is_ok() {
            self.check_tokens().await;
            self.count_write(format!("{} {host}{}", head.method, head.uri.path()))?;
        }
        self.travel(life).await?;
        respond(answer)
    }

    /// Whatever token Argo CD has for a target cluster works there, with the rights to deploy.
    pub async fn check_tokens(&self) {
        for host in TargetClusters::HOSTS {
            let entry = Storage::cluster(&self.servers[0], &format!("https://{host}")).await.unwrap();
            if entry.and_then(|it| it.config).is_some_and(|it| !self.targets.lock().may_deploy(host, it.bearer_token()))
            {
                self.invariants.report(format!("Argo CD has a dead token for {host}"));
            }
        }
    }

    /// One way of a call.
    async fn travel(&self, life: u64) -> Result<(), BoxError> {
        sleep(Duration::from_millis(fastrand::u64(1..20))).await;
        if self.state.lock().life != life {
            pending::<()>().await;
        }
        if fastrand::u32(0..100) < self.state.lock().faults.loss_percent {
            Err("the network lost it".into())
        } else {
            Ok(())
        }
    }

    fn log(&self, call: impl FnOnce() -> String) {
        self.state.lock().calls.iter_mut().zip([call]).for_each(|(calls, call)| calls.push((Instant::now(), call())));
    }

    fn count_write(&self, write: String) -> Result<(), BoxError> {
        let mut state = self.state.lock();
        let number = state.writes.len() as u64;
        state.writes.push(write);
        match state.faults.at_write.take_if(|(at, _)| *at == number) {
            Some((_, Mishap::LostReply)) => return Err("the reply was lost".into()),
            Some((_, Mishap::Crash)) => {
                state.life += 1;
                self.crashed.notify_one();
            }
            None => {}
        }
        Ok(())
    }

    async fn call_kubernetes(
        self: Arc<Self>,
        life: u64,
        request: Request<kube::client::Body>,
    ) -> Result<Response<Body>, BoxError> {
        self.travel(life).await?;
        if self.state.lock().faults.kubernetes_is_down {
            return Err("Kubernetes is down".into());
        }
        let (head, body) = request.into_parts();
        let path = Path::of_url(head.uri.path());
        let query: BTreeMap<_, _> = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).collect();
        if query.contains_key("watch") {
            let events = self.kubernetes.lock().watch(&path.collection, query["resourceVersion"].parse()?);
            let frames = events.then(move |event| {
                let lag = if self.state.lock().faults.lagging_watches { fastrand::u64(0..3000) } else { 1 };
                async move {
                    sleep(Duration::from_millis(lag)).await;
                    Ok::<_, Infallible>(Frame::data(event))
                }
            });
            return Ok(Response::new(Body::new(StreamBody::new(frames))));
        }

        self.log(|| format!("{} {}", head.method, path.collection.rsplit('/').next().unwrap()));
        let body: Value = serde_json::from_slice(&body.collect_bytes().await?).unwrap_or_default();
        let oldest = query.get("resourceVersion").filter(|_| !path.name.is_empty());
        let mut answer = match oldest {
            _ if head.method == Method::PUT && self.state.lock().faults.throttled => Err(StatusCode::TOO_MANY_REQUESTS),
            Some(oldest) => self.kubernetes.lock().cached(&path, oldest.parse()?),
            None => self.kubernetes.lock().handle(&head.method, path.clone(), body),
        };
        if let (Some(limit), Ok(list)) = (query.get("limit"), &mut answer) {
            let token = query.get("continue").map_or("", |token| token.as_ref());
            let slow = self.state.lock().faults.slow_pages_of.clone();
            let is_whole =
                head.headers.get(ACCEPT).is_none_or(|it| !it.to_str().unwrap().contains("PartialObjectMetadata"));
            if let Some((_, delay)) = slow.filter(|(slow, _)| *slow == path.collection && is_whole && !token.is_empty())
            {
                sleep(delay).await;
            }
            answer = self.page(&path.collection, list.take(), token, limit.parse()?).await;
        }
        if head.method != Method::GET && answer.is_ok() {
            self.invariants.after_write_to_kubernetes(&path).await;
            self.count_write(format!("{} {}", head.method, head.uri.path()))?;
        }
        self.travel(life).await?;
        respond(answer)
    }

    /// As in Kubernetes, a later page shows the collection as it was at the first.
    async fn page(&self, collection: &str, list: Value, token: &str, limit: usize) -> kubernetes::Answer {
        let (first, mut page) = token.parse().map_or((0, list), |it: usize| self.state.lock().later_pages[it].clone());
        let (delay, failing) = {
            let faults = &self.state.lock().faults;
            (faults.slow_pages.filter(|_| first > 0), faults.failing_list.clone())
        };
        if failing.is_some_and(|(failing, from)| failing == collection && first >= from) {
            return Err(StatusCode::INTERNAL_SERVER_ERROR);
        }
        if let Some(delay) = delay {
            sleep(delay).await;
        }
        let items = page["items"].as_array_mut().unwrap();
        if items.len() > limit {
            let rest = json!({"items": items.split_off(limit), "metadata": page["metadata"]});
            let mut state = self.state.lock();
            state.later_pages.push((first + limit, rest));
            page["metadata"]["continue"] = (state.later_pages.len() - 1).to_string().into();
        }
        Ok(page)
    }

    async fn call_argocd(self: Arc<Self>, life: u64, request: Request<Body>) -> Result<Response<Body>, BoxError> {
        self.travel(life).await?;
        let (head, body) = request.into_parts();
        let (method, message) = (head.uri.path().to_owned(), body.collect().await?.to_bytes());
        self.log(|| method.rsplit('.').next().unwrap().to_owned());
        if self.state.lock().faults.argocd_is_down {
            return Err("Argo CD is down".into());
        }
        let host = head.uri.host().unwrap_or_default();
        let server = Config::ALL.iter().find(|config| config.address == host).ok_or("no such host")?.server;
        let call =
            self.servers[server].service().oneshot(Request::from_parts(head, Body::new(Full::new(message.clone()))));
        if method.ends_with("/Watch") {
            let (silence, lifetime) = {
                let mut state = self.state.lock();
                // An empty query is only its frame's prefix.
                state.first_batches += usize::from(message.len() == 5);
                (state.faults.slow_watches, state.faults.watch_lifetime)
            };
            let end = Instant::now() + lifetime.unwrap_or(Duration::from_secs(u32::MAX.into()));
            sleep(silence).await;
            let (head, events) = timeout_at(end, call).await??.into_parts();
            let network = self.clone();
            let kept = BodyStream::new(events)
                .then(move |frame| {
                    let lag =
                        network.state.lock().faults.late_events.then(|| Duration::from_millis(fastrand::u64(..2000)));
                    OptionFuture::from(lag.map(sleep)).map(|_| frame)
                })
                .filter(move |_| std::future::ready(!self.state.lock().faults.dropped_events))
                .take_until(sleep_until(end));
            return Ok(Response::from_parts(head, Body::new(StreamBody::new(kept))));
        }

        let (head, body) = call.await?.into_parts();
        let body = body.collect().await?;
        let mut answer = (head.headers, Bytes::new(), body.trailers().cloned());
        answer.1 = body.to_bytes();
        let is_write =
            ["/Create", "/Update", "/Delete", "/Sync", "/Terminate"].iter().any(|verb| method.contains(verb));
        self.invariants.after_call_to_argocd(server).await;
        if is_write && !answer.1.is_empty() {
            self.invariants.after_write_to_argocd(server).await;
            self.count_write(method.clone())?;
        }
        let is_cached = CACHED.iter().any(|service| method.starts_with(service));
        if is_cached && !is_write {
            answer = self.through_replica((server, method.clone(), message), answer);
        }
        if self.state.lock().faults.denials_pass_for_absence {
            answer = denial_as_absence(&method, answer);
        }
        self.travel(life).await?;
        let (headers, message, trailers) = answer;
        let mut response =
            Response::new(Body::new(Full::new(message).with_trailers(std::future::ready(trailers.map(Ok)))));
        *response.headers_mut() = headers;
        Ok(response)
    }

    /// A replica that lags gives the answer that the same question had a moment ago.
    fn through_replica(&self, question: Question, fresh: Answer) -> Answer {
        let mut state = self.state.lock();
        match state.earlier_answers.get(&question) {
            Some((at, stale)) if state.faults.stale_reads && at.elapsed() < REPLICA_LAG => {
                self.invariants.excuse_stale_reads();
                stale.clone()
            }
            _ => {
                state.earlier_answers.insert(question, (Instant::now(), fresh.clone()));
                fresh
            }
        }
    }
}

fn respond(answer: kubernetes::Answer) -> Result<Response<Body>, BoxError> {
    let status = |code: StatusCode| json!({"kind": "Status", "status": "Failure", "code": code.as_u16(), "message": code.to_string()});
    let (code, body) = answer.map_or_else(|code| (code, status(code)), |object| (StatusCode::OK, object));
    Ok(Response::builder().status(code).body(Body::new(Full::from(body.to_string())))?)
}

fn denial_as_absence(method: &str, answer: Answer) -> Answer {
    let framed = |message: Vec<u8>| [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat().into();
    let denied = answer.0.get("grpc-status").is_some_and(|code| code == "7");
    match method.rsplit('/').next() {
        Some("CanI") => (answer.0, framed(CanIResponse { value: "yes".into() }.encode_to_vec()), answer.2),
        Some("GetUserInfo") => {
            (answer.0, framed(GetUserInfoResponse { logged_in: true, ..Default::default() }.encode_to_vec()), answer.2)
        }
        Some("Get") if denied && !method.starts_with("/cluster.") && !method.starts_with("/repository.") => {
            let absent: Response<()> = Status::not_found("things.argoproj.io \"x\" not found").into_http();
            (absent.into_parts().0.headers, Bytes::new(), None)
        }
        _ => answer,
    }
}
