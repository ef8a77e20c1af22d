//! Present, absent or unknown. Unknown is an `Error`; each other reading has its variant here.

use super::{Denial, Object};

/// What a look for one object found.
#[derive(Debug)]
pub enum Presence<T> {
    /// Argo CD showed it.
    Present(Object<T>, Standing),
    /// Argo CD said so, which it does only to those who could have seen the object.
    NotFound,
    /// Argo CD said PermissionDenied, but we are logged in, may read the object, and List lacks it.
    Unlisted,
    /// It may or may not exist: the account may not see it.
    Denied(Denial),
    /// As `Unlisted`, but Argo CD cannot tell us whether we may read the object.
    Unconfirmed(Denial),
    /// An Application whose project is gone, which Argo CD will neither show nor change.
    Stranded {
        /// Argo CD's message.
        cause: String,
    },
}

/// Whether an object that is there can be written and deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It can.
    Ordinary,
    /// It has a deletion timestamp.
    Terminating,
    /// It cannot be deleted, or comes back at once.
    BuiltIn,
}

impl Standing {
    /// Terminating or ordinary, by its metadata.
    pub fn of(metadata: Option<&super::wire::kubernetes::ObjectMeta>) -> Self {
        let deleted = metadata.and_then(|metadata| metadata.deletion_timestamp);
        if deleted.is_some_and(|time| time.seconds() != 0) { Self::Terminating } else { Self::Ordinary }
    }
}
