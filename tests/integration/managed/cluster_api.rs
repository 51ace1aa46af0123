//! What Cluster API's controllers need of a managed cluster, without running them.

use serde_json::{Value, json};

use super::*;
use crate::{aks::*, fixtures::*, manifests::validate};

fn machine_pool(world: &World) -> Value {
    world
        .kubectl(&["get", "machinepools", "sys", "-o=json"], "")
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn a_topology_shows_a_version_while_it_lacks_a_pool_and_the_pool_can_be_corrected() {
    let world = World::new();
    let mut aks = Aks::new().with_pool("sys", json!({ "sku": "Standard_DS1_v2", "name": "Sys" }));
    apply(&world, &aks);
    world.await_message(
        CONTROL_PLANE,
        "DependencyPending",
        "waits for a system pool",
    );
    assert_eq!(
        world.get(CONTROL_PLANE).unwrap()["status"].get("version"),
        None
    );

    aks.control_plane["metadata"]["labels"] = json!({ "topology.cluster.x-k8s.io/owned": "" });
    world.apply(&aks.control_plane);
    let waiting = world.wait(CONTROL_PLANE, |it| it["status"]["version"] == "v1.32.4");
    assert_eq!(waiting["status"].get("initialized"), None);
    world.reason(SYSTEM_POOL, "InvalidSpec");
    converge(
        &world,
        &aks.with_pool("sys", json!({ "sku": "Standard_D2s_v3", "name": "sys" })),
    );
}

#[test]
fn the_autoscalers_count_goes_to_the_machine_pool_only_if_asked() {
    let mut world = World::new();
    let aks = Aks::new()
        .scaled("sys", 1)
        .with_pool("sys", json!({ "scaling": { "minSize": 3, "maxSize": 5 } }));
    converge(&world, &aks);
    assert!(
        world.ready(SYSTEM_POOL)["notices"]
            .to_string()
            .contains("clusterAPI.fillReplicas")
    );
    assert_eq!(machine_pool(&world)["spec"]["replicas"], 1);

    world.start(&["--fill-replicas"]);
    until("the count is handed over", || {
        machine_pool(&world)["spec"]["replicas"] == 3
    });
    rewrite(&world.sim, &pool_id("sys"), |pool| {
        pool["properties"]["count"] = json!(5)
    });
    until("the count follows", || {
        machine_pool(&world)["spec"]["replicas"] == 5
    });
    let manager = || {
        machine_pool(&world)["metadata"]["annotations"]["cluster.x-k8s.io/replicas-managed-by"]
            .take()
    };
    assert_eq!(manager(), "aznet");
    world.wait(SYSTEM_POOL, |it| it["status"]["notices"].is_null());
    world.assert_quiet(SYSTEM_POOL);

    world
        .patch(SYSTEM_POOL, json!({ "spec": { "scaling": null } }))
        .unwrap();
    until("the count is handed back", || manager().is_null());
    assert_eq!(pool_in(&world.sim, "sys")["count"], 5);
}

#[test]
fn the_operator_serves_kinds_whose_crds_come_after_it() {
    let mut world = World::alone();
    world.kubernetes.lock().unwrap().install_crds().unwrap();
    let late =
        ["azuremanagedcontrolplanes", "azuremanagedmachinepools"].map(|it| format!("{it}.{GROUP}"));
    world
        .kubectl(&["delete", "crd", &late[0], &late[1]], "")
        .unwrap();
    world.start(&[]);
    world.converge(&small());
    world.kubernetes.lock().unwrap().install_crds().unwrap();
    world.install_cluster_api_kinds();
    converge(&world, &Aks::new());
}

#[test]
fn validate_fails_on_what_would_stall() {
    let world = World::idle();
    let file = world.folder.path().join("cluster.yaml");
    for (aks, cause) in [
        (
            Aks::new().with(json!({ "extensions": [{ "name": "flux" }] })),
            "spec.extensions",
        ),
        (
            Aks::new().with(json!({ "loadBalancerSKU": "Basic" })),
            "Basic",
        ),
        (
            Aks::new().with_pool("sys", json!({ "mode": "User" })),
            "has the mode System",
        ),
    ] {
        std::fs::write(&file, as_file(&aks)).unwrap();
        assert!(validate(&world, &file).unwrap_err().contains(cause));
    }
}
