//! How the provider is installed: as a Crossplane package, with kustomize, and under a partial set of its CRDs.
//!
//! Each test has a control plane of its own. One that has no stand-in for something optional is ignored; run it with
//! `--include-ignored`, and it fails if that is missing. These variables put in the real thing:
//!
//! | Variable | Names | Stand-in | Ignored test that needs it |
//! |---|---|---|---|
//! | `PROVIDER_XPKG` | what `cargo xtask package` built | the debug binary, packaged and lent its libraries | the package's size |
//! | `CROSSPLANE_BIN`, `CROSSPLANE_SOURCE`, `CROSSPLANE_FUNCTIONS` | Crossplane, its checkout, a folder of functions | the tests compose as Crossplane would | the swap, and the claim |
//! | `CROSSPLANE_CLI` | Crossplane's command line tool | none | the push with that tool |
//! | `GO_PROVIDER_CRDS`, `GO_PROVIDER_BIN` | the Go provider's v0.14 CRDs and binary | none | the swap |
//!
//! The test that confines the entrypoint to its image is ignored too, since it needs root.

mod claims;
mod composer;
mod compositions;
mod image;
mod kustomization;
mod platform;
mod render;
mod safe_start;
mod shards;
mod swap;
mod world;
