//! What a shard still knows of another shard's Applications, of which it keeps only a few bytes.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use crate::{
    cast::{Actor, Config, Kind, Version},
    crowd::SECOND,
    on_paused_clock,
    world::World,
};

#[test]
fn another_shards_application_keeps_its_object_and_its_config_and_is_taken_up_when_it_moves_in() {
    on_paused_clock(async {
        let theirs = Actor { config: Config::DEPUTY, ..Actor::new(Kind::Application, "a") };
        let mut world = World::new(0, vec![theirs.clone(), Actor::new(Kind::Application, "b")]).await;
        let label = |world: &World, shard| {
            world.network.kubernetes.lock().apply(&theirs.path(), json!({"metadata": {"labels": {"shard": shard}}}));
        };
        let revision = async |world: &World| world.admins[0].find(Kind::Application).await[0].version.revision;
        world.apply(0, Version::default());
        label(&world, "other");
        sleep(10 * SECOND).await;
        world.network.state.lock().shard = Some("shard!=other");
        world.kill_provider();

        let config = Config::DEPUTY.path(false);
        world.network.kubernetes.lock().delete(&config);
        world.apply(0, Version { revision: 1, place: 0 });
        world.apply(1, Version { revision: 2, place: 0 });
        sleep(10 * SECOND).await;
        assert!(world.resource(1).unwrap().to_string().contains("already belongs to Application a"));
        assert!(world.network.kubernetes.lock().get(&config).is_some());
        assert_eq!(revision(&world).await, 0);

        label(&world, "ours");
        sleep(4 * SECOND).await;
        assert_eq!(revision(&world).await, 0, "the other shard may still be writing");
        sleep(2 * SECOND).await;
        assert_eq!(revision(&world).await, 1);
        world.delete(0);
        world.settle(Duration::ZERO).await.unwrap();
        assert_eq!(revision(&world).await, 2);
        assert!(world.network.kubernetes.lock().get(&config).is_none());
    });
}
