//! Deletions in orders that Cluster API would not choose, and with status lost.

use serde_json::json;

use super::*;
use crate::{
    aks::{cluster_id, pool_id},
    fixtures::*,
};

const POOL: &str = "azuremanagedmachinepools:work";
const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";

fn with_user_pool() -> Aks {
    Aks::new().with_pool("work", json!({}))
}

fn delete_cluster_apis_objects(world: &World) {
    world
        .kubectl(&["delete", "clusters,machinepools", "--all"], "")
        .unwrap();
}

#[test]
fn a_control_plane_keeps_its_group_when_its_cluster_is_replaced() {
    let world = World::new();
    let mut aks = Aks::new().with(json!({ "resourceGroupName": null }));
    converge(&world, &aks);
    let before = inventory(&world.sim);

    delete_cluster_apis_objects(&world);
    aks.cluster["metadata"]["name"] = json!("store");
    aks.pool("sys").machine_pool["spec"]["clusterName"] = json!("store");
    apply(&world, &aks);
    for name in [CONTROL_PLANE, SYSTEM_POOL] {
        world.wait(name, |it| {
            it["status"]["clusterName"] == "store" && it["status"]["ready"] == true
        });
    }
    assert_eq!(inventory(&world.sim), before);
}

#[test]
fn a_whole_manifest_is_deleted_with_status_lost_but_a_namesakes_cluster_is_not() {
    for is_namesakes in [false, true] {
        let mut world = World::new();
        let aks = Aks::new().with(json!({ "resourceGroupName": null }));
        converge(&world, &aks);
        served(&aks).iter().for_each(|name| world.lose_status(name));
        if is_namesakes {
            let uid = world.get(CONTROL_PLANE).unwrap()["metadata"]["uid"].take();
            for id in world.sim.resources().keys() {
                world.sim.tamper(id, |body| {
                    *body = body
                        .to_string()
                        .replace(uid.as_str().unwrap(), "another")
                        .parse()
                        .unwrap();
                });
            }
        }
        let before = inventory(&world.sim);

        delete_cluster_apis_objects(&world);
        served(&aks)
            .iter()
            .for_each(|name| world.begin_deleting(name));
        world.start(&[]);
        served(&aks).iter().for_each(|name| world.gone(name));
        if is_namesakes {
            world.await_event("Kept", "resource group shop");
            assert_eq!(inventory(&world.sim), before);
        } else {
            assert_eq!(inventory(&world.sim), [""; 0]);
        }
    }
}

#[test]
fn a_pool_with_an_annotation_of_its_own_holds_up_its_clusters_deletion() {
    for (key, value) in [("aznet.dev/protect", "true"), (POLICY, "detach-on-delete")] {
        let world = World::new();
        converge(&world, &with_user_pool());
        world.annotate(POOL, key, Some(value));
        let before = world.sim.request_count();

        world.begin_deleting(CONTROL_PLANE);
        assert!(
            world
                .reason(CONTROL_PLANE, "ApprovalRequired")
                .contains("AzureManagedMachinePool work")
        );
        world.begin_deleting(POOL);
        delete_cluster_apis_objects(&world);
        world.reason(POOL, "ApprovalRequired");
        std::thread::sleep(3 * RESYNC);
        assert_eq!(writes(&world.sim, before), [""; 0]);

        if key == POLICY {
            world.annotate(POOL, key, None);
        } else {
            let pending = world.get(POOL).unwrap()["status"]["pendingApproval"].take();
            world.annotate(POOL, "aznet.dev/approve", pending[0]["id"].as_str());
        }
        world.gone(POOL);
        world.gone(CONTROL_PLANE);
        assert_eq!(world.sim.get(&cluster_id()), None);
    }
}

#[test]
fn a_paused_control_plane_pauses_the_deletion_of_its_pool() {
    let world = World::new();
    converge(&world, &with_user_pool());
    world.annotate(CONTROL_PLANE, "cluster.x-k8s.io/paused", Some(""));
    world.begin_deleting(POOL);
    until("the pool is paused", || {
        condition(&world.get(POOL).unwrap(), "Paused")["status"] == "True"
    });
    assert!(world.sim.get(&pool_id("work")).is_some());

    world.annotate(CONTROL_PLANE, "cluster.x-k8s.io/paused", None);
    world.gone(POOL);
    assert_eq!(world.sim.get(&pool_id("work")), None);
}

#[test]
fn a_pool_that_has_lost_its_machine_pool_and_its_status_is_deleted() {
    let mut world = World::new();
    converge(&world, &with_user_pool());
    world
        .kubectl(&["delete", "machinepools", "work"], "")
        .unwrap();
    world.lose_status(POOL);
    world.begin_deleting(POOL);
    world.start(&[]);
    world.gone(POOL);
    assert_eq!(world.sim.get(&pool_id("work")), None);
}
