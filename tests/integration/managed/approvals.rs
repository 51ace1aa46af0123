//! A protected cluster.

use serde_json::json;

use super::*;
use crate::aks::pool_id;

#[test]
fn the_control_planes_annotation_makes_the_deletion_of_a_pool_wait() {
    const POOL: &str = "azuremanagedmachinepools:work";
    let mut world = World::idle();
    let aks = Aks::new().with_pool("work", json!({}));
    apply(&world, &aks);
    world.annotate(CONTROL_PLANE, "aznet.dev/protect", Some("true"));
    world.start(&[]);
    served(&aks).iter().for_each(|name| drop(world.ready(name)));

    // An edit makes it another spec, in which nothing is drift yet.
    let fulfilled = || world.ready(CONTROL_PLANE)["fulfilled"].take();
    let before = fulfilled();
    apply(
        &world,
        &aks.with(json!({ "additionalTags": { "env": "dev" } })),
    );
    assert_ne!(fulfilled(), before);

    world.begin_deleting(POOL);
    world.reason(POOL, "ApprovalRequired");
    assert!(world.sim.get(&pool_id("work")).is_some());
    let pending = world.get(POOL).unwrap()["status"]["pendingApproval"].take();
    world.annotate(POOL, "aznet.dev/approve", pending[0]["id"].as_str());
    world.gone(POOL);
    assert_eq!(world.sim.get(&pool_id("work")), None);
}
