//! Reads nested messages as Go does, where one that is absent is one that is empty.

use std::sync::LazyLock;

use crate::wire::{kubernetes::*, v1alpha1::*};

pub trait OrEmpty<T> {
    fn or_empty(&self) -> &T;
}

macro_rules! or_empty {
    ($($message:ty),* $(,)?) => {$(
        impl OrEmpty<$message> for Option<$message> {
            fn or_empty(&self) -> &$message {
                static EMPTY: LazyLock<$message> = LazyLock::new(Default::default);
                self.as_ref().unwrap_or(&EMPTY)
            }
        }
    )*};
}

or_empty!(
    AppProjectSpec,
    AppProjectStatus,
    ApplicationDestination,
    ApplicationSetSpec,
    ApplicationSetStatus,
    ApplicationSetSyncPolicy,
    ApplicationSetTemplate,
    ApplicationSource,
    ApplicationSpec,
    ApplicationStatus,
    Backoff,
    ClusterConfig,
    DrySource,
    LabelSelector,
    ObjectMeta,
    OperationState,
    RetryStrategy,
    SyncOperation,
    SyncPolicy,
    SyncSource,
    Time,
    TlsClientConfig,
);

/// A present string field.
pub fn text(value: impl Into<String>) -> Option<String> {
    Some(value.into())
}
