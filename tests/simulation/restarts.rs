//! What a restarted provider does before it has listed its fleet, and what it need not do again.

use serde_json::{Value, json};
use testbed::kubernetes::merged;
use tokio::time::sleep;

use crate::{
    cast::{Actor, Kind, OURS, Version},
    crowd::{Crowd, POLL, RATE, SECOND, members},
    invariants::RECORD,
    kubernetes::Path,
    on_paused_clock,
};

/// Its listing has three pages and takes 40 s. That of its metadata is not slowed down.
async fn slowly_listed() -> Crowd {
    let crowd = Crowd::settled(&[(Kind::Application, 120)]).await;
    let slow_pages = Some((crowd.0.actors[0].path().collection, 20 * SECOND));
    crowd.0.network.state.lock().faults.slow_pages_of = slow_pages;
    crowd
}

fn stored(crowd: &Crowd, path: &Path) -> Value {
    crowd.0.network.kubernetes.lock().get(path).cloned().unwrap_or_default()
}

fn amended_record(resource: &Value, patch: Value) -> String {
    merged(serde_json::from_str(resource["metadata"]["annotations"][RECORD].as_str().unwrap()).unwrap(), patch)
        .to_string()
}

#[test]
fn an_edit_goes_ahead_of_the_listing_but_a_creation_a_new_name_and_a_deletion_do_not() {
    on_paused_clock(async {
        let mut crowd = slowly_listed().await;
        let [renamed, deleted] = [0, 1].map(|number| members(&crowd.0.actors[0], 3).nth(number).unwrap());
        let new = Path { name: "a".into(), ..renamed.clone() };
        let manifest = json!({"spec": stored(&crowd, &renamed)["spec"]});
        crowd.0.kill_provider();
        crowd.0.apply(0, Version { revision: 1, place: 0 });
        sleep(5 * SECOND).await;
        assert!(crowd.is_at(Kind::Application, 1).await, "an edit from before the start");
        crowd.0.apply(0, Version { revision: 2, place: 0 });
        sleep(SECOND).await;
        assert!(crowd.is_at(Kind::Application, 2).await, "an edit from after it");

        let before = crowd.0.writes().len();
        {
            let mut kubernetes = crowd.0.network.kubernetes.lock();
            kubernetes.apply(&new, manifest);
            kubernetes.apply(&renamed, json!({"metadata": {"annotations": {"crossplane.io/external-name": "other"}}}));
            kubernetes.apply(&deleted, json!({"spec": {"deletionPolicy": "Delete"}}));
            kubernetes.delete(&deleted);
        }
        let writes_to_argocd =
            |crowd: &Crowd| crowd.0.writes()[before..].iter().filter(|it| it.contains("Service/")).count();
        sleep(25 * SECOND).await;
        assert_eq!(writes_to_argocd(&crowd), 0);
        sleep(20 * SECOND).await;
        assert_eq!(writes_to_argocd(&crowd), 3);

        // The watch that the first edit opened has not hidden the resumed resources from the bulk check.
        crowd.take_calls();
        sleep(3 * POLL).await;
        assert!(crowd.tally()["GET applications"] < 3 * RATE);
    });
}

#[test]
fn an_edit_waits_if_a_resource_that_is_not_listed_yet_has_a_claim_too() {
    on_paused_clock(async {
        let mut crowd = slowly_listed().await;
        let (ours, rival) = (crowd.0.actors[0].path(), Actor::new(Kind::Application, "zz").path());
        let resource = stored(&crowd, &ours);
        let record =
            amended_record(&resource, json!({"resource": "Application zz", "ownedSince": "2001-01-01T00:00:00Z"}));
        let annotations = json!({RECORD: record, "crossplane.io/external-name": OURS});
        crowd.0.kill_provider();
        let manifest = json!({"metadata": {"annotations": annotations}, "spec": resource["spec"]});
        crowd.0.network.kubernetes.lock().apply(&rival, manifest);
        crowd.0.apply(0, Version { revision: 1, place: 0 });
        for _ in 0..60 {
            sleep(SECOND).await;
            assert!(crowd.is_at(Kind::Application, 0).await);
        }
        assert!(stored(&crowd, &ours).to_string().contains("already belongs to Application zz"));
    });
}

#[test]
fn an_edit_waits_if_the_resource_has_yet_to_delete_what_it_replaces() {
    on_paused_clock(async {
        let mut crowd = slowly_listed().await;
        let ours = crowd.0.actors[0].path();
        let record = amended_record(&stored(&crowd, &ours), json!({"superseded": [{"name": "member-99"}]}));
        crowd.0.kill_provider();
        crowd.0.network.kubernetes.lock().apply(&ours, json!({"metadata": {"annotations": {RECORD: record}}}));
        crowd.0.apply(0, Version { revision: 1, place: 0 });
        sleep(60 * SECOND).await;
        assert!(crowd.is_at(Kind::Application, 1).await);
        assert!(!crowd.0.writes().iter().any(|write| write.ends_with("/Delete")), "another resource has that object");
    });
}

#[test]
fn resources_with_secrets_are_resumed_and_still_follow_them() {
    on_paused_clock(async {
        const COUNT: usize = 30;
        let mut crowd = Crowd::settled(&[(Kind::Repository, COUNT)]).await;
        for is_down in [false, true, false] {
            let writes = crowd.0.writes();
            crowd.0.kill_provider();
            if !is_down {
                sleep(3 * POLL).await;
                // The first few have a pass, and another if they read their Secret before the Secrets were listed.
                assert!(crowd.tally()["GET repositories"] <= 2 * RATE && crowd.0.writes() == writes);
            }
            crowd.0.rotate_credential();
            sleep(20 * SECOND).await;
            assert_eq!(crowd.tally()["RepositoryService/UpdateRepository"], COUNT, "rotated while down: {is_down}");
            sleep(POLL).await;
            crowd.take_calls();
        }
    });
}
