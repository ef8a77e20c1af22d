//! The gRPC services. Each checks things in the order that Argo CD does, since the order decides the answer.

/// Implements a service whose methods come in pairs, one for reading and one for the source hydrator.
macro_rules! twins {
    ($service:ident { $($read:ident, $write:ident => $both:ident($request:ty) -> $reply:ty;)+ }
     $(, $single:ident => $handler:ident($query:ty) -> $answer:ty)*) => {
        #[tonic::async_trait]
        impl $service for Simulator {$(
            async fn $read(&self, request: Request<$request>) -> Reply<$reply> {
                self.$both(false, request).await
            }

            async fn $write(&self, request: Request<$request>) -> Reply<$reply> {
                self.$both(true, request).await
            }
        )+ $(
            async fn $single(&self, request: Request<$query>) -> Reply<$answer> {
                self.$handler(request).await
            }
        )*}
    };
}

mod access;
mod application;
mod application_set;
mod certificate;
mod cluster;
mod gpg_key;
mod listing;
mod project;
mod repository;
mod template;

use tonic::{Request, Response, Status};

use super::{Simulator, accounts::Caller, store::Object};

type Reply<T> = Result<Response<T>, Status>;

impl Simulator {
    /// Authenticates a request and unwraps it.
    fn open<T>(&self, request: Request<T>) -> Result<(Caller, T), Status> {
        if super::ServerFlags::of(&request).disable_auth {
            return Ok((Caller::Unchecked, request.into_inner()));
        }
        let (metadata, _, message) = request.into_parts();
        Ok((self.state().authenticate(&metadata.into_headers())?, message))
    }
}

fn reply<T>(message: T) -> Reply<T> {
    Ok(Response::new(message))
}

/// Puts the step that failed in front of an error.
fn during(step: &str) -> impl Fn(Status) -> Status {
    move |status| Status::new(status.code(), format!("{step}: {}", status.message()))
}

fn required<T>(field: Option<T>, name: &str) -> Result<T, Status> {
    field.ok_or_else(|| {
        Status::internal(format!("grpc: error unmarshalling request: proto: required field {name:?} not set"))
    })
}

fn missing_payload() -> Status {
    Status::invalid_argument("missing payload in request")
}

/// The resource that RBAC knows repositories and templates as.
fn repository_resource(write: bool) -> &'static str {
    if write { "write-repositories" } else { "repositories" }
}

fn differs(entity: &str) -> Status {
    Status::invalid_argument(format!("existing {entity} spec is different; use upsert flag to force update"))
}

fn same_metadata<T: Object>(one: &T, other: &T) -> bool {
    let (one, other) = (one.meta(), other.meta());
    one.labels == other.labels && one.annotations == other.annotations && one.finalizers == other.finalizers
}

/// Gives the submitted object the labels and annotations that only the existing one has, as an upsert does.
fn merge_metadata<T: Object>(submitted: &mut T, existing: &T) {
    let (meta, existing) = (submitted.meta_mut(), existing.meta());
    for (map, kept) in [(&mut meta.labels, &existing.labels), (&mut meta.annotations, &existing.annotations)] {
        *map = kept.clone().into_iter().chain(std::mem::take(map)).collect();
    }
}
