//! The messages and methods that `build.rs` generates from `proto/`.

use std::marker::PhantomData;

/// A gRPC method with its request and reply types.
pub struct Method<Request, Reply> {
    pub path: &'static str,
    types: PhantomData<fn(Request) -> Reply>,
}

impl<Request, Reply> Method<Request, Reply> {
    const fn new(path: &'static str) -> Self {
        Self { path, types: PhantomData }
    }
}

macro_rules! packages {
    ($($package:ident),*) => {$(
        pub mod $package {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($package), ".rs"));
        }
    )*};
}

packages!(
    account,
    application,
    applicationset,
    certificate,
    cluster,
    gpgkey,
    kubernetes,
    project,
    repocreds,
    repository,
    session,
    v1alpha1,
    version
);
