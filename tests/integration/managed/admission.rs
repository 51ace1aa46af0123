//! What the API server and the webhooks refuse of a managed cluster.

use serde_json::{Value, json};

use super::*;
use crate::{aks::*, chart, fixtures::*};

fn edit(world: &World, name: &str, spec: Value) -> Result<Value, String> {
    world.patch(name, json!({ "spec": spec }))
}

#[test]
fn frozen_fields_hold_without_a_webhook_and_their_defaults_can_be_spelt_out() {
    let world = World::new();
    let aks = Aks::new()
        .with(without_local_accounts())
        .with_pool("sys", json!({ "kubeletConfig": { "podMaxPids": 100 } }));
    converge(&world, &aks);
    for (name, spec, cause) in [
        (
            CONTROL_PLANE,
            json!({ "networkPlugin": "kubenet" }),
            "spec.networkPlugin",
        ),
        (
            CONTROL_PLANE,
            json!({ "loadBalancerSKU": "Basic" }),
            "spec.loadBalancerSKU",
        ),
        (
            CONTROL_PLANE,
            json!({ "dnsServiceIP": "192.168.0.11" }),
            "spec.dnsServiceIP",
        ),
        (
            CONTROL_PLANE,
            json!({ "resourceGroupName": "other" }),
            "spec.resourceGroupName",
        ),
        (
            CONTROL_PLANE,
            json!({ "virtualNetwork": { "name": "other" } }),
            "spec.virtualNetwork.name",
        ),
        (
            CONTROL_PLANE,
            json!({ "version": "v1.31.12" }),
            "cannot be lowered",
        ),
        (
            CONTROL_PLANE,
            json!({ "apiServerAccessProfile": { "authorizedIPRanges": [""] } }),
            "authorizedIPRanges[0]",
        ),
        (SYSTEM_POOL, json!({ "sku": "Standard_D4s_v3" }), "spec.sku"),
        (SYSTEM_POOL, json!({ "name": "other" }), "spec.name"),
        (
            SYSTEM_POOL,
            json!({ "enableFIPS": true }),
            "spec.enableFIPS",
        ),
        (
            SYSTEM_POOL,
            json!({ "kubeletConfig": { "podMaxPids": 200 } }),
            "spec.kubeletConfig",
        ),
        (
            SYSTEM_POOL,
            json!({ "kubeletConfig": null }),
            "spec.kubeletConfig",
        ),
        (
            CONTROL_PLANE,
            json!({ "aadProfile": null, "disableLocalAccounts": null }),
            "cannot be turned off",
        ),
        (
            SYSTEM_POOL,
            json!({ "availabilityZones": ["1"] }),
            "spec.availabilityZones",
        ),
    ] {
        let stored = world.get(name).unwrap();
        let edited = patched(stored.clone(), json!({ "spec": spec }));
        let of_command_line = crate::validate::as_edit(&stored, &edited).unwrap_err();
        for refusal in [edit(&world, name, spec).unwrap_err(), of_command_line] {
            assert!(
                refusal.contains(cause) && !refusal.contains("failed to"),
                "{refusal}"
            );
        }
    }

    let before = world.sim.request_count();
    let as_it_runs = json!({
        "networkPlugin": "azure",
        "loadBalancerSKU": "Standard",
        "dnsServiceIP": "192.168.0.10",
        "location": "West Europe",
        "virtualNetwork": { "name": "aks", "cidrBlock": "10.0.0.0/8" },
    });
    edit(&world, CONTROL_PLANE, as_it_runs).unwrap();
    edit(
        &world,
        SYSTEM_POOL,
        json!({ "name": "sys", "osType": "Linux" }),
    )
    .unwrap();
    // An upgrade that skips a minor version is held back, and can be undone.
    edit(&world, CONTROL_PLANE, json!({ "version": "v1.34.1" })).unwrap();
    world.wait(CONTROL_PLANE, |it| {
        condition(it, "Ready")["status"] == "False"
    });
    edit(&world, CONTROL_PLANE, json!({ "version": "v1.32.4" })).unwrap();
    world.ready(CONTROL_PLANE);
    world.ready(SYSTEM_POOL);
    assert_eq!(writes(&world.sim, before), [""; 0]);
}

#[test]
fn the_webhook_looks_at_the_cluster_and_keeps_the_last_system_pool() {
    let mut world = World::alone();
    let aks = Aks::new();
    world.install_cluster_api_kinds();
    chart::install(&mut world, &["clusterAPI.allKinds=true"]);
    until("the webhooks are called", || chart::is_admitting(&world));
    world.apply(&aks.cluster);
    let outside = aks.clone().with(json!({ "dnsServiceIP": "10.9.0.10" }));
    let refusal = world.try_apply(&outside.control_plane).unwrap_err();
    assert!(
        refusal.contains("spec.dnsServiceIP") && refusal.contains("192.168.0.0/20"),
        "{refusal}"
    );
    converge(&world, &aks);

    let delete = |name| world.kubectl(&["delete", "ammp", name, "--wait=false"], "");
    for refused in [
        delete("sys").err(),
        edit(&world, SYSTEM_POOL, json!({ "mode": "User" })).err(),
    ] {
        assert!(refused.unwrap().contains("last system pool"));
    }
    converge(&world, &aks.with_pool("next", json!({ "mode": "System" })));
    delete("sys").unwrap();
    world.gone(SYSTEM_POOL);
    assert_eq!(
        names(&cluster_in(&world.sim)["agentPoolProfiles"]),
        ["next"]
    );

    let last = "azuremanagedmachinepools:next";
    let before = world.sim.request_count();
    world.annotate(
        last,
        "clusterctl.cluster.x-k8s.io/delete-for-move",
        Some(""),
    );
    delete("next").unwrap();
    world.three_resyncs();
    assert_eq!(writes(&world.sim, before), [""; 0]);
}
