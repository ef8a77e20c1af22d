//! What configs cost in requests, and what they say as their tokens age.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{
    cast::{self, Actor, Config, Kind, Version},
    invariants::condition,
    kubernetes::Path,
    on_paused_clock,
    world::World,
};

const MINUTE: Duration = Duration::from_secs(60);

fn is_held(world: &World, secret: &str) -> bool {
    let secret = world.network.kubernetes.lock().get(&cast::secret(secret)).cloned().unwrap();
    secret["metadata"]["finalizers"].as_array().is_some_and(|finalizers| !finalizers.is_empty())
}

/// The requests about Secrets and configs in three polls, with so many configs of one namespace in use.
async fn requests_at_rest(configs: usize, secrets: usize) -> usize {
    let world = World::new(1, Vec::new()).await;
    let token = world.network.kubernetes.lock().get(&cast::secret(&Config::DEFAULT.token_secret())).cloned().unwrap();
    let namespace = cast::secret("").namespace;
    let user = |number| Path::new("projects.m.argocd.crossplane.io", "projects", &namespace, &format!("p{number}"));
    for number in 0..configs {
        let (name, secret) = (format!("c{number}"), format!("s{}", number % secrets));
        let mut config = Config::DEFAULT.manifest();
        config["spec"]["credentials"]["secretRef"]["name"] = secret.clone().into();
        let reference = json!({"kind": "ProviderConfig", "name": name});
        let mut kubernetes = world.network.kubernetes.lock();
        kubernetes.apply(&cast::secret(&secret), json!({"data": token["data"]}));
        kubernetes.apply(&Path::new("m.argocd.crossplane.io", "providerconfigs", &namespace, &name), config);
        let spec = json!({"providerConfigRef": reference, "managementPolicies": ["Observe"], "forProvider": {}});
        kubernetes.apply(&user(number), json!({"spec": spec}));
    }
    sleep(MINUTE / 2).await;
    world.network.state.lock().calls = Some(Vec::new());
    sleep(3 * MINUTE).await;
    let calls = world.network.state.lock().calls.take().unwrap();

    (1..configs).for_each(|number| world.network.kubernetes.lock().delete(&user(number)));
    sleep(MINUTE / 2).await;
    assert!((0..secrets).all(|number| is_held(&world, &format!("s{number}")) == (number == 0)));
    world.network.kubernetes.lock().delete(&user(0));
    sleep(MINUTE / 2).await;
    assert!(!is_held(&world, "s0"));
    calls.iter().filter(|(_, call)| call.ends_with(" secrets") || call.ends_with(" providerconfigs")).count()
}

#[test]
fn each_config_reads_only_itself_and_its_secret_however_many_share_the_namespace() {
    for (configs, secrets) in [(10, 1), (10, 10), (100, 1), (100, 100)] {
        assert_eq!(on_paused_clock(requests_at_rest(configs, secrets)), 3 * 2 * configs, "{secrets} Secrets");
    }
}

#[test]
fn a_token_is_warned_of_once_before_it_expires() {
    on_paused_clock(async {
        let mut world = World::new(1, vec![Actor::new(Kind::Project, "a")]).await;
        world.apply(0, Version::default());
        world.give_token(Config::DEFAULT, 100 * 60);
        let says = |r#type: &str| -> Value {
            let config = world.network.kubernetes.lock().get(&Config::DEFAULT.path(false)).cloned().unwrap();
            condition(&config, r#type)["status"].clone()
        };
        sleep(89 * MINUTE).await;
        assert_eq!(says("CredentialsExpiring"), Value::Null);
        world.network.state.lock().calls = Some(Vec::new());
        sleep(9 * MINUTE).await;
        assert_eq!([says("CredentialsExpiring"), says("Ready")], ["True", "True"]);
        let calls = world.network.state.lock().calls.take().unwrap();
        assert_eq!(calls.iter().filter(|(_, call)| call == "POST events").count(), 1);

        world.give_token(Config::DEFAULT, 100 * 60);
        sleep(MINUTE / 10).await;
        assert_eq!(says("CredentialsExpiring"), Value::Null);
    });
}
