//! Keeps our logins from locking an account.
//!
//! Argo CD counts an account's failed logins, forgets them only after 300 s without another, and locks it at five. So
//! even one retry every four minutes locks it in the end. We keep the same count, for the whole process.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use aws_lc_rs::digest::{SHA256, digest};
use tokio::time::Instant;

use crate::{Address, secret::Secret};

/// Argo CD's default window, and a margin.
const FAILURE_WINDOW: Duration = Duration::from_secs(310);
/// One fewer than lock an account.
const MAX_FAILURES: usize = 4;

/// Held for the length of a login, so that each one knows how the last one went.
pub type SharedAccount = Arc<tokio::sync::Mutex<Account>>;

/// Every account that is in use, or whose failures still count.
#[derive(Default)]
pub struct Accounts(Mutex<HashMap<(Address, String), SharedAccount>>);

impl Accounts {
    pub(super) fn get(&self, address: &Address, username: &str) -> SharedAccount {
        let mut accounts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        accounts.retain(|_, account| {
            Arc::strong_count(account) > 1 || account.try_lock().is_ok_and(|account| account.has_recent_failure())
        });
        accounts.entry((address.clone(), username.to_owned())).or_default().clone()
    }
}

/// Tells passwords apart without keeping them.
#[derive(Clone, PartialEq)]
pub struct Fingerprint(Vec<u8>);

impl Fingerprint {
    pub fn of(password: &Secret) -> Self {
        Self(digest(&SHA256, password.expose().as_bytes()).as_ref().to_vec())
    }
}

#[derive(Default)]
pub struct Account {
    failures: usize,
    last_failure: Option<Instant>,
    wrong: Vec<Fingerprint>,
    right: Option<Fingerprint>,
}

/// Why a login must wait for the window to pass.
pub enum Hold {
    WrongPassword,
    TooManyFailures,
}

impl Account {
    /// Each password gets one try in a window. One try is saved for the password that last worked, so the others'
    /// failures neither keep it out nor, should it have been changed since, add up with its own to a lock.
    pub fn admit(&mut self, password: &Fingerprint) -> Result<(), Hold> {
        if !self.has_recent_failure() {
            self.failures = 0;
            self.wrong.clear();
        }
        let saved = usize::from(self.right.is_some());
        if self.wrong.contains(password) {
            Err(Hold::WrongPassword)
        } else if self.failures + saved >= MAX_FAILURES && self.right.as_ref() != Some(password) {
            Err(Hold::TooManyFailures)
        } else {
            Ok(())
        }
    }

    pub fn accepted(&mut self, password: Fingerprint) {
        self.right = Some(password);
    }

    pub fn rejected(&mut self, password: Fingerprint) {
        self.right.take_if(|right| *right == password);
        self.wrong.push(password);
        self.unanswered();
    }

    /// A login whose answer was lost may have counted against the account.
    pub fn unanswered(&mut self) {
        self.failures += 1;
        self.last_failure = Some(Instant::now());
    }

    fn has_recent_failure(&self) -> bool {
        self.last_failure.is_some_and(|at| at.elapsed() < FAILURE_WINDOW)
    }
}
