//! The contract with Cluster API, against a stand-in for its `Cluster` kind.

use serde_json::{Value, json};

use crate::{aks::object, fixtures::*, world::*};

fn owner(spec: Value) -> Value {
    object("Cluster", "shop", spec)
}

fn owned_by_shop(mut manifest: Value) -> Value {
    manifest["metadata"]["labels"] = json!({ "cluster.x-k8s.io/cluster-name": "shop" });
    manifest["metadata"]["ownerReferences"] = json!([
        { "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": "shop", "uid": "1" },
    ]);
    manifest
}

pub fn spec_of_owner(world: &World) -> Value {
    let printed = world.kubectl(&["get", "clusters", "shop", "-o", "jsonpath={.spec}"], "");
    printed.unwrap().parse().unwrap()
}

#[test]
fn an_owning_cluster_gives_the_port_and_the_pause_and_gets_the_endpoint_once() {
    let mut world = World::new();
    let manifest = owned_by_shop(cluster(
        "c1",
        json!({ "location": LOCATION, "failureDomains": { "2": { "controlPlane": false } } }),
    ));
    world.apply(&manifest);
    assert!(
        world
            .reason("c1", "NotFound")
            .contains("could not read the owning Cluster shop")
    );
    eventually(|| world.try_apply(&owner(json!({ "paused": true }))));
    world.wait("c1", |it| {
        condition(it, "Paused")["message"] == "The Cluster shop is paused"
    });
    assert_eq!(world.sim.request_count(), 0);

    let port = json!({ "clusterNetwork": { "apiServerPort": 8443 } });
    world.apply(&owner(port.clone()));
    let status = world.ready("c1");
    let endpoint = &status["controlPlaneEndpoint"];
    assert!(
        endpoint["port"] == 8443 && endpoint["host"].as_str().unwrap().starts_with("shop-"),
        "{endpoint}"
    );
    assert_eq!(status["initialization"]["provisioned"], true);
    assert_eq!(
        status["failureDomains"],
        json!(
            [("1", true), ("2", false), ("3", true)]
                .map(|(name, it)| json!({ "name": name, "controlPlane": it }))
        )
    );
    world.assert_quiet("c1");
    assert_eq!(spec_of_owner(&world), port);

    world.start(&["--fill-cluster-endpoint"]);
    until("the endpoint is filled in", || {
        spec_of_owner(&world)["controlPlaneEndpoint"] == *endpoint
    });
    let theirs = json!({
        "clusterNetwork": { "apiServerPort": 8443 },
        "controlPlaneEndpoint": { "host": "api.example.com", "port": 443 },
    });
    world.apply(&owner(theirs.clone()));
    world.assert_quiet("c1");
    assert_eq!(
        (spec_of_owner(&world), &world.get("c1").unwrap()["spec"]),
        (theirs, &manifest["spec"])
    );
}

#[test]
fn a_watch_filter_leaves_other_objects_alone() {
    let mut world = World::idle();
    let mut chosen = small();
    world.start(&["--watch-filter=blue"]);
    world.apply(&cluster("other", json!({ "location": LOCATION })));
    chosen["metadata"]["labels"] = json!({ "cluster.x-k8s.io/watch-filter": "blue" });
    world.converge(&chosen);
    assert_eq!(
        world.get("other").unwrap()["status"],
        json!({ "observedGeneration": -1 })
    );
}

#[test]
fn a_pause_and_its_end_show_without_a_resync() {
    let mut world = World::idle();
    world.start(&["--resync", "1h"]);
    world.apply(&owner(json!({})));
    world.converge(&owned_by_shop(small()));
    for paused in [true, false] {
        world.apply(&owner(json!({ "paused": paused })));
        world.wait("c1", |it| condition(it, "Paused").is_object() == paused);
    }
}

#[test]
fn an_endpoint_with_a_host_and_no_port_is_pointed_out_or_completed() {
    let mut world = World::new();
    let half = json!({ "controlPlaneEndpoint": { "host": "api.example.com" } });
    world.apply(&owner(half.clone()));
    let manifest = owned_by_shop(cluster(
        "c1",
        patched(half, json!({ "location": LOCATION })),
    ));
    let notices = world.converge(&manifest)["notices"].to_string();
    assert!(notices.contains("has a host and no port"), "{notices}");

    world.start(&["--fill-cluster-endpoint"]);
    let whole = json!({ "host": "api.example.com", "port": 6443 });
    until("the port is filled in", || {
        spec_of_owner(&world)["controlPlaneEndpoint"] == whole
    });
    world.wait("c1", |it| it["status"]["notices"].is_null());
}
