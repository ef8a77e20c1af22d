//! The flags of `plan`. Those that kubectl has too are spelt as it spells them.

use std::{path::PathBuf, time::Duration};

use clap::{Parser, ValueEnum};
use crossplane_runtime::api::clock::parse_interval;

/// Show what applying manifests would do to Argo CD, and write nothing.
///
/// It reads the configs, the Secrets and the stored resources from the cluster in KUBECONFIG, and reaches Argo CD as
/// the provider would.
#[derive(Parser)]
#[command(name = "provider-argocd plan", no_binary_name = true)]
#[command(
    after_help = "The exit code is 0 if nothing would change, 1 if something would, and 2 after an error or a refusal."
)]
pub struct Options {
    /// Files, folders at any depth, or - for standard input
    #[arg(long, short, value_name = "PATH", required = true, num_args = 1..)]
    pub filename: Vec<PathBuf>,
    /// Plan to delete the resources, and show which workloads would go
    #[arg(long)]
    pub delete: bool,
    /// The form of the plan
    #[arg(long, short, default_value = "text", ignore_case = true)]
    pub output: Format,
    /// The namespace of manifests that name none. By default, that of the context
    #[arg(long, short)]
    pub namespace: Option<String>,
    /// The kubeconfig's context to use
    #[arg(long)]
    pub context: Option<String>,
    /// Use new or changed configs among the manifests. They choose which credential is sent to which address
    #[arg(long)]
    pub trust_configs: bool,
    /// Where the provider runs, and keeps the tokens of the accounts that it makes on clusters
    #[arg(long, value_name = "NAMESPACE", default_value = "crossplane-system")]
    pub provider_namespace: String,
    /// Give it if the provider runs with this flag
    #[arg(long)]
    pub allow_cross_namespace_secrets: bool,
    /// The deadline of a call in which Argo CD lists a fleet
    #[arg(long, default_value = "5m", value_parser = parse_interval)]
    pub timeout: Duration,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// For a pull request
    #[value(alias = "md")]
    Markdown,
    /// For programs
    Json,
}
