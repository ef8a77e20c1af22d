//! How the provider is installed: as a Crossplane package, with kustomize, and under a partial set of its CRDs.
//!
//! Each test has a control plane of its own, and says what it ran on. These variables put in the real thing:
//!
//! | Variable | Names | Without it |
//! |---|---|---|
//! | `PROVIDER_XPKG` | what `cargo xtask package` built | the debug binary is packaged, and lent its libraries |
//! | `CROSSPLANE_BIN`, `CROSSPLANE_SOURCE`, `CROSSPLANE_FUNCTIONS` | Crossplane, its checkout, a folder of functions | the tests compose as Crossplane would |
//! | `CROSSPLANE_CLI` | Crossplane's command line tool | only crane pushes the package |
//! | `GO_PROVIDER_CRDS`, `GO_PROVIDER_BIN` | the Go provider's v0.14 CRDs and binary | the swap is not tested |

mod composer;
mod compositions;
mod image;
mod kustomization;
mod safe_start;
mod shards;
mod swap;
mod world;
