//! The built program's flags, variables and logs. It is given no Kubernetes, so it says what it would do and ends.

use testbed::process::Program;

use crate::support::*;

async fn run(arguments: &str, variables: &[(&str, &str)]) -> Result<(Option<i32>, String)> {
    let program = Program::new("provider-argocd", env!("CARGO_BIN_EXE_provider-argocd"));
    let program = variables.iter().fold(program, |program, (name, value)| program.env(name, value));
    let process = program.args(arguments.split_whitespace()).spawn()?;
    Ok((process.exited().await?.code(), process.log()))
}

/// The settings that the Go provider has too, from the first line of the log.
async fn settings(arguments: &str, variables: &[(&str, &str)]) -> Result<Value> {
    let (_, log) = run(arguments, variables).await?;
    let line: Value = serde_json::from_str(log.lines().next().unwrap_or_default()).context(log)?;
    Ok(defaults().as_object().into_iter().flatten().map(|(name, _)| (name.clone(), line[name].clone())).collect())
}

fn defaults() -> Value {
    json!({
        "leader_election": false, "sync": "3600s", "poll": "60s", "max_reconcile_rate": 10, "poll_state_metric": "5s",
        "enable_management_policies": true, "enable_changelogs": false,
        "changelogs_socket_path": "/var/run/changelogs/changelogs.sock",
    })
}

const VARIABLES: [(&str, &str); 8] = [
    ("LEADER_ELECTION", "True"),
    ("CROSSPLANE_ARGOCD_PROVIDER_SYNC", "1.5h"),
    ("CROSSPLANE_ARGOCD_PROVIDER_POLL", "1m30s"),
    ("CROSSPLANE_ARGOCD_PROVIDER_MAX_RECONCILE_RATE", "50"),
    ("CROSSPLANE_ARGOCD_PROVIDER_POLL_STATE_METRIC", "250ms"),
    ("ENABLE_MANAGEMENT_POLICIES", "0"),
    ("ENABLE_CHANGE_LOGS", "t"),
    ("CHANGELOGS_SOCKET_PATH", "/elsewhere"),
];

#[tokio::test]
async fn every_flag_and_variable_of_the_go_provider_takes_effect() -> Result<()> {
    let changed = json!({
        "leader_election": true, "sync": "5400s", "poll": "90s", "max_reconcile_rate": 50, "poll_state_metric": "250ms",
        "enable_management_policies": false, "enable_changelogs": true, "changelogs_socket_path": "/elsewhere",
    });
    let rest = "--poll=1m30s --max-reconcile-rate 50 --poll-state-metric=250ms --no-enable-management-policies \
                --enable-changelogs --changelogs-socket-path /elsewhere";
    assert_eq!(settings("", &[]).await?, defaults());
    assert_eq!(settings(&format!("--leader-election --sync=1.5h {rest}"), &[]).await?, changed);
    assert_eq!(settings(&format!("-l -s 1h30m {rest}"), &[]).await?, changed);
    assert_eq!(settings("", &VARIABLES).await?, changed);
    assert_eq!(settings("", &VARIABLES.map(|(name, _)| (name, ""))).await?, defaults());

    let overridden = settings("--no-leader-election --poll 2m", &VARIABLES).await?;
    assert_eq!((&overridden["leader_election"], &overridden["poll"]), (&json!(false), &json!("120s")));
    Ok(())
}

#[tokio::test]
async fn logs_are_json_unless_debug_makes_them_readable() -> Result<()> {
    let (code, log) = run("", &[]).await?;
    let lines: Vec<Value> = log.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let [starting, failed] = &lines[..] else { bail!("{log}") };
    assert_eq!((&starting["level"], &starting["version"]), (&json!("INFO"), &json!(env!("CARGO_PKG_VERSION"))));
    assert_eq!((code, &failed["level"]), (Some(1), &json!("ERROR")));
    assert!(failed["message"].as_str().is_some_and(|it| it.starts_with("cannot find Kubernetes; set KUBECONFIG")));

    for (arguments, variable) in [("--debug", ""), ("-d", ""), ("", "true")] {
        let (_, log) = run(arguments, &[("CROSSPLANE_ARGOCD_PROVIDER_DEBUG", variable)]).await?;
        assert!(log.contains(" INFO starting version=") && !log.contains(['{', '\u{1b}']), "{log}");
    }
    Ok(())
}

#[tokio::test]
async fn a_bad_value_is_named_with_its_flag() -> Result<()> {
    for (arguments, variable, expected) in [
        ("--poll=1d", "", ["'1d'", "--poll", "90s, 5m or 1h30m"]),
        ("--timeout=0s", "", ["'0s'", "--timeout", "longer than 0"]),
        ("", "60", ["'60'", "--sync", "90s, 5m or 1h30m"]),
        ("--shard-selector=a=b=c", "", ["'a=b=c'", "--shard-selector", "not a label requirement"]),
    ] {
        let (code, log) = run(arguments, &[("CROSSPLANE_ARGOCD_PROVIDER_SYNC", variable)]).await?;
        assert!(code == Some(2) && expected.iter().all(|part| log.contains(part)), "{log}");
    }
    Ok(())
}
