//! Argo CD's messages, clients and servers, generated from `proto/`.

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
