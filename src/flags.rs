//! The command line. It takes every flag and environment variable of the Go provider.

use std::{env, ffi::OsString, path::PathBuf, time::Duration};

use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand, builder::BoolishValueParser};
use crossplane_runtime::api::{clock::parse_interval, selector};
use kube::core::Selector;

/// The Go provider reads each flag that has no variable of its own from this prefix and the flag's name.
const ENV_PREFIX: &str = "CROSSPLANE_ARGOCD_PROVIDER_";

/// A Crossplane provider for Argo CD. It finds Kubernetes through KUBECONFIG, or as the pod that it runs in.
#[derive(Clone, Debug, Parser)]
#[command(version, args_override_self = true)]
#[command(after_help = "To print manifests for what an Argo CD holds, see `provider-argocd import --help`.\n\
                        To show what applying manifests would do, see `provider-argocd plan --help`.")]
pub struct Flags {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Log for people, and in detail, instead of as JSON
    #[arg(long, short, default_value = "false")]
    pub debug: bool,
    /// Reconcile only while holding a Lease, so that replicas can stand by
    #[arg(long, short, env = "LEADER_ELECTION", default_value = "false")]
    pub leader_election: bool,
    /// How long a standby waits for a leader that has stopped renewing its Lease
    #[arg(long, default_value = "60s", value_parser = parse_interval)]
    pub lease_duration: Duration,
    /// How often each external object is checked for drift
    #[arg(long, default_value = "1m", value_parser = parse_interval)]
    pub poll: Duration,
    /// The longest that a resource goes without a full pass while a watch or a list confirms it
    #[arg(long, short, default_value = "1h", value_parser = parse_interval)]
    pub sync: Duration,
    /// For each ProviderConfig: the passes that run at once, and the routine passes a second
    #[arg(long, default_value = "10", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_reconcile_rate: u32,
    /// The deadline of a call in which Argo CD may render manifests, test a connection or list a fleet
    #[arg(long, default_value = "5m", value_parser = parse_interval)]
    pub timeout: Duration,
    /// How long a Cluster's deletion waits for Applications that Argo CD fails to delete
    #[arg(long, default_value = "5m", value_parser = parse_interval)]
    pub dead_cluster_timeout: Duration,
    /// Reconcile only the resources and configs that match this label selector
    #[arg(long, value_parser = selector::parse)]
    pub shard_selector: Option<Selector>,
    /// Let namespaced objects read Secrets in other namespaces, and a namespaced AccountToken name a
    /// ClusterProviderConfig's own account
    #[arg(long, default_value = "false")]
    pub allow_cross_namespace_secrets: bool,
    /// Honour managementPolicies
    #[arg(long, env = "ENABLE_MANAGEMENT_POLICIES", default_value = "true")]
    pub enable_management_policies: bool,
    /// Send each create, update and delete to Crossplane's change log sidecar
    #[arg(long, env = "ENABLE_CHANGE_LOGS", default_value = "false")]
    pub enable_changelogs: bool,
    /// The sidecar's socket
    #[arg(long, env = "CHANGELOGS_SOCKET_PATH", default_value = "/var/run/changelogs/changelogs.sock")]
    pub changelogs_socket_path: PathBuf,
    /// Where /metrics, /healthz and /readyz are served; 0 serves nothing
    #[arg(long, default_value = ":8080")]
    pub metrics_bind_address: String,
    /// How often resources are counted for the metrics
    #[arg(long, default_value = "5s", value_parser = parse_interval)]
    pub poll_state_metric: Duration,
}

#[derive(Clone, Debug, Subcommand)]
pub enum Command {
    /// Print the CRDs as YAML
    Crds,
}

impl Flags {
    /// Reads the arguments and the environment as Go's kingpin does: a switch also takes `--no-<name>`, every flag
    /// has a variable, and an empty variable is an unset one.
    pub fn read(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, clap::Error> {
        let command = Self::command().mut_args(|flag| {
            let derived = || format!("{ENV_PREFIX}{}", flag.get_id().as_str().to_uppercase()).into();
            let variable: OsString = flag.get_env().map_or_else(derived, Into::into);
            let is_empty = env::var_os(&variable).is_some_and(|value| value.is_empty());
            let flag = if is_empty { flag.env(None) } else { flag.env(variable) };
            if !matches!(flag.get_action(), ArgAction::SetTrue) {
                return flag;
            }
            let switch = flag.action(ArgAction::Set).num_args(0..=1).require_equals(true).default_missing_value("true");
            switch.value_name("BOOL").value_parser(BoolishValueParser::new()).hide_possible_values(true)
        });
        let arguments = arguments.into_iter().map(Into::into).map(|argument: OsString| {
            let negated = argument.to_str().and_then(|argument| argument.strip_prefix("--no-"));
            negated.map(|name| format!("--{name}=false").into()).unwrap_or(argument)
        });
        Self::from_arg_matches(&command.try_get_matches_from(arguments)?)
    }

    /// Logs the settings in force, since each may have come from a flag, a variable or a default.
    pub fn log(&self) {
        tracing::info!(
            version = env!("CARGO_PKG_VERSION"),
            leader_election = self.leader_election,
            lease_duration = ?self.lease_duration,
            poll = ?self.poll,
            sync = ?self.sync,
            max_reconcile_rate = self.max_reconcile_rate,
            timeout = ?self.timeout,
            dead_cluster_timeout = ?self.dead_cluster_timeout,
            shard_selector = self.shard_selector.as_ref().map(ToString::to_string),
            allow_cross_namespace_secrets = self.allow_cross_namespace_secrets,
            enable_management_policies = self.enable_management_policies,
            enable_changelogs = self.enable_changelogs,
            changelogs_socket_path = %self.changelogs_socket_path.display(),
            metrics_bind_address = self.metrics_bind_address,
            poll_state_metric = ?self.poll_state_metric,
            "starting"
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<Flags, clap::Error> {
        Flags::read(["provider"].into_iter().chain(line.split_whitespace()))
    }

    #[test]
    fn the_go_providers_spellings_are_accepted() {
        let flags = read(
            "-d -l -s 2h --poll=1m30s --max-reconcile-rate 50 --no-enable-management-policies --enable-changelogs",
        )
        .unwrap();
        assert!(flags.debug && flags.leader_election && flags.enable_changelogs && !flags.enable_management_policies);
        assert_eq!((flags.sync.as_secs(), flags.poll.as_secs(), flags.max_reconcile_rate), (7200, 90, 50));
        assert!(!read("--debug --debug=false").unwrap().debug);
        assert!(read("-dl").unwrap().leader_election);
    }

    #[test]
    fn the_defaults_are_the_go_providers() {
        let flags = read("").unwrap();
        assert!(!flags.debug && !flags.leader_election && !flags.enable_changelogs && flags.enable_management_policies);
        assert_eq!([flags.sync, flags.poll, flags.poll_state_metric].map(|it| it.as_secs()), [3600, 60, 5]);
    }

    #[test]
    fn a_bad_duration_names_its_flag() {
        for bad in ["--poll=1d", "--poll=0s", "--poll=-1m", "--poll=60"] {
            assert!(read(bad).unwrap_err().to_string().contains("--poll"), "{bad}");
        }
    }
}
