//! The API server judges a sync window's schedule and duration as Argo CD does.

use crate::support::*;

const SCHEDULES: [(&str, bool); 34] = [
    ("* * * * *", true),
    ("0 22 * * 1-5", true),
    ("59 23 31 12 6", true),
    ("00 08 01 01 00", true),
    ("*/15 0-6,22-23 ? * ?", true),
    ("5/10 1-23/2 */100 * *", true),
    ("0 0 1 JAN-mar,Dec Sun-Sat", true),
    ("0 0 * * mon-5", true),
    (" 0\t0  * * * ", true),
    ("0,,30, +1 * * *", true),
    ("0-0 10-10 1-1 1-10 0-1", true),
    ("TZ=Etc/GMT-1 0 9 * * *", true),
    ("CRON_TZ=Europe/Berlin 0 9 * * *", true),
    ("", false),
    ("@daily", false),
    ("0 0 * *", false),
    ("0 0 0 * * *", false),
    ("60 * * * *", false),
    ("* 24 * * *", false),
    ("* * 0 * *", false),
    ("* * 32 * *", false),
    ("* * * 13 *", false),
    ("* * * * 7", false),
    ("* * * * 1-7", false),
    ("* * * * monday", false),
    ("* * * mon *", false),
    ("*/0 * * * *", false),
    ("*5 * * * *", false),
    ("1-2-3 * * * *", false),
    ("0 0 L * *", false),
    ("0 0 * * 5#2", false),
    ("0 22-06 * * *", false),
    ("0 0 * * 6-0", false),
    ("0 0 * * FRI-MON", false),
];

const DURATIONS: [(&str, bool); 13] = [
    ("1h", true),
    ("1h30m15s", true),
    ("1.5h", true),
    (".5h", true),
    ("+90m", true),
    ("500µs", true),
    ("0", true),
    ("", false),
    ("60", false),
    ("1d", false),
    ("1H", false),
    ("1h 30m", false),
    ("1h30", false),
];

#[tokio::test]
async fn a_schedule_or_a_duration_is_refused_at_apply_just_if_argo_cd_refuses_it() -> Result<()> {
    let scene = Scene::new(Scope::Cluster).await?;
    scene.provider.kill();
    let schedules = SCHEDULES.map(|(schedule, is_valid)| (schedule, "1h", is_valid));
    let durations = DURATIONS.map(|(duration, is_valid)| ("* * * * *", duration, is_valid));
    for (number, (schedule, duration, is_valid)) in schedules.into_iter().chain(durations).enumerate() {
        let window = json!({"kind": "deny", "schedule": schedule, "duration": duration, "applications": ["*"]});
        let spec = json!({"syncWindows": [window]});
        let at_apply = scene.declare(Kind::Project, &number.to_string(), spec.clone()).await.map(drop);
        let by_argocd = scene.plant_project(&format!("$name-{number}"), spec).await;
        let verdicts = [at_apply.is_ok(), by_argocd.is_ok()];
        assert_eq!(verdicts, [is_valid; 2], "{window}: at apply {at_apply:?}, by Argo CD {by_argocd:?}");
    }
    Ok(())
}
