//! The messages and methods that `build.rs` generates from `proto/`, whose comments describe them.

#![allow(missing_docs)]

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

include!(concat!(env!("OUT_DIR"), "/wire.rs"));
