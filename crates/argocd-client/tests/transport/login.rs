//! Logging in with a password, on a paused clock.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use argocd_client::{
    Client, Clients, ServerName,
    wire::session::{GetUserInfoRequest, GetUserInfoResponse, SessionCreateRequest, SessionResponse, session_service},
};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use bytes::Bytes;
use futures::{StreamExt, future::join_all};
use prost::Message;
use tokio::time::{Instant, advance};
use tonic::Code;

use crate::{
    GET, WATCH, assert_fails, get, password, plain,
    server::{Answer, Seen, Stub},
};

const LOGIN: &str = session_service::CREATE.path;
const MINUTE: Duration = Duration::from_secs(60);

/// One account, with Argo CD's rules for sessions and for locking.
#[derive(Default)]
struct Account {
    password: String,
    sessions: Vec<String>,
    issued: usize,
    failures: Vec<Instant>,
    was_locked: bool,
    loses_login_replies: bool,
    rejects_every_session: bool,
}

impl Account {
    fn answer(&mut self, seen: &Seen) -> Answer {
        let logged_in = !self.rejects_every_session && self.sessions.iter().any(|token| token == seen.header("token"));
        if seen.path == LOGIN {
            let answer = self.log_in(SessionCreateRequest::decode(seen.message()).unwrap());
            if self.loses_login_replies { Answer::Never } else { answer }
        } else if seen.path == session_service::GET_USER_INFO.path {
            Answer::Message(GetUserInfoResponse { logged_in, ..Default::default() }.encode_to_vec().into())
        } else if logged_in {
            Answer::Message(seen.message())
        } else {
            Answer::Status(Code::Unauthenticated, "invalid session: token is revoked, please re-login".into())
        }
    }

    fn log_in(&mut self, request: SessionCreateRequest) -> Answer {
        if self.failures.last().is_some_and(|last| last.elapsed() > 5 * MINUTE) {
            self.failures.clear();
        }
        if request.username != "robot" || request.password != self.password {
            self.failures.push(Instant::now());
            self.was_locked |= self.failures.len() >= 5;
            return Answer::Status(Code::Unauthenticated, "Invalid username or password".into());
        }
        self.issued += 1;
        let claims = BASE64_URL_SAFE_NO_PAD.encode(r#"{"iat":1000,"exp":4600}"#);
        let token = format!("header.{claims}.{}", self.issued);
        self.sessions.push(token.clone());
        Answer::Message(SessionResponse { token }.encode_to_vec().into())
    }
}

struct Fixture {
    account: Arc<Mutex<Account>>,
    stub: Stub,
    clients: Clients,
}

impl Fixture {
    fn new() -> Self {
        let account = Arc::new(Mutex::new(Account { password: " right ".into(), ..Default::default() }));
        let served = account.clone();
        let stub = Stub::new(move |seen| served.lock().unwrap().answer(seen));
        Self { account, clients: stub.clients(), stub }
    }

    fn client(&self, text: &str) -> Client {
        self.clients.connect(plain("argocd.test"), password("robot\n", text)).unwrap()
    }

    fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().unwrap()
    }

    fn logins(&self) -> usize {
        self.stub.seen(LOGIN).len()
    }
}

#[tokio::test(start_paused = true)]
async fn concurrent_calls_share_one_login_and_the_session_is_renewed_before_it_expires() {
    let argocd = Fixture::new();
    let client = argocd.client(" right \r\n");
    assert_eq!(argocd.logins(), 0);
    for (wait, logins) in [(0, 1), (50, 1), (9, 2)] {
        advance(wait * MINUTE).await;
        assert!(join_all((0..20).map(|_| get(&client))).await.iter().all(Result::is_ok));
        assert_eq!(argocd.logins(), logins);
    }
}

#[tokio::test(start_paused = true)]
async fn a_revoked_session_is_replaced_for_calls_streams_and_the_user_check() {
    let argocd = Fixture::new();
    let client = argocd.client(" right ");
    get(&client).await.unwrap();
    let revoke = async || {
        advance(MINUTE).await;
        argocd.account().sessions.clear();
    };

    revoke().await;
    assert!(join_all((0..20).map(|_| get(&client))).await.iter().all(Result::is_ok));
    revoke().await;
    assert_eq!(client.stream_raw(WATCH, "event".into()).await.unwrap().next().await.unwrap().unwrap(), "event");
    revoke().await;
    assert!(client.call(session_service::GET_USER_INFO, &GetUserInfoRequest {}).await.unwrap().logged_in);
    assert_eq!(argocd.logins(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_server_that_rejects_every_session_is_not_flooded_with_logins() {
    let argocd = Fixture::new();
    argocd.account().rejects_every_session = true;
    let client = argocd.client(" right ");
    for _ in 0..10 {
        assert!(get(&client).await.unwrap_err().is_token_rejected());
    }
    assert_eq!((argocd.logins(), argocd.stub.seen(GET).len()), (2, 11));
}

#[tokio::test(start_paused = true)]
async fn a_wrong_password_is_tried_once_a_window_and_a_changed_one_at_once() {
    let argocd = Fixture::new();
    for _ in 0..10 {
        assert_fails(&argocd.client("wrong"), &["\"robot\"", "password is wrong", "credentials"]).await;
    }
    assert!(argocd.logins() == 1 && argocd.stub.seen(GET).is_empty());
    get(&argocd.client(" right ")).await.unwrap();

    argocd.account().password = "wrong".into();
    advance(6 * MINUTE).await;
    get(&argocd.client("wrong")).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_wrong_password_is_tried_once_over_all_addresses_of_one_server() {
    let argocd = Fixture::new();
    get(&argocd.client("wrong")).await.unwrap_err();
    let name = ServerName::parse("sameServerAs", "argocd.test").unwrap();
    let alias = argocd.clients.connect_to(name, plain("alias.test"), password("robot", "wrong")).unwrap();
    assert_fails(&alias, &["password is wrong"]).await;
    assert_eq!(argocd.logins(), 1);
}

#[tokio::test(start_paused = true)]
async fn no_mix_of_wrong_passwords_and_lost_replies_locks_the_account_or_keeps_the_right_one_out() {
    let mut random = fastrand::Rng::with_seed(5);
    let argocd = Fixture::new();
    get(&argocd.client(" right ")).await.unwrap();
    for _ in 0..500 {
        argocd.account().loses_login_replies = random.u8(..4) == 0;
        let clients: Vec<_> = (0..3).map(|_| argocd.client(&format!("wrong {}", random.u8(..8)))).collect();
        assert!(join_all(clients.iter().map(get)).await.iter().all(Result::is_err));
        argocd.account().loses_login_replies = false;
        get(&argocd.client(" right ")).await.unwrap();
        advance(Duration::from_secs(random.u64(..200))).await;
    }
    assert!(!argocd.account().was_locked && argocd.logins() > 600);
}

#[tokio::test(start_paused = true)]
async fn a_password_that_has_stopped_working_does_not_add_the_failure_that_locks() {
    let argocd = Fixture::new();
    get(&argocd.client(" right ")).await.unwrap();
    argocd.account().password = "changed".into();
    for stale in ["a", "b", "c", "d", "e", " right "] {
        get(&argocd.client(stale)).await.unwrap_err();
    }
    assert!(!argocd.account().was_locked);
    assert_fails(&argocd.client("changed"), &["would lock the account"]).await;
    advance(6 * MINUTE).await;
    get(&argocd.client("changed")).await.unwrap();
}

#[tokio::test]
async fn a_refused_login_never_passes_for_the_answer_to_the_call() {
    let stub = Stub::new(|_| Answer::Status(Code::NotFound, "no account with marked-password".into()));
    let client = stub.clients().connect(plain("argocd.test"), password("robot", "marked-password")).unwrap();
    assert_fails(&client, &["cannot log in", "no account with [redacted]"]).await;
    assert_eq!(client.stream_raw(WATCH, Bytes::new()).await.err().unwrap().code(), None);
}
