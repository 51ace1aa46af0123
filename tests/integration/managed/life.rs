//! A managed cluster from its first apply to its deletion.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::*;
use crate::{aks::*, chart, cluster_api::spec_of_owner, fixtures::*, plan::plan};

const USER_POOL: &str = "azuremanagedmachinepools:work";

fn kubeconfig_secret(world: &World) -> Result<Value, String> {
    let printed = world.kubectl(&["get", "secret", "shop-kubeconfig", "-o", "json"], "")?;
    Ok(printed.parse().unwrap())
}

fn provider_ids(world: &World, pool: &str) -> usize {
    let spec = world.get(pool).unwrap()["spec"].take();
    spec["providerIDList"].as_array().map_or(0, Vec::len)
}

/// As Cluster API does it: the pools, then the control plane, then the infrastructure.
fn delete_as_cluster_api(world: &World, aks: &Aks) {
    let hold = r#"{"metadata":{"finalizers":["cluster.cluster.x-k8s.io"]}}"#;
    for arguments in [
        &["patch", "clusters", "shop", "--type=merge", "-p", hold][..],
        &["delete", "clusters", "shop", "--wait=false"],
    ] {
        world.kubectl(arguments, "").unwrap();
    }
    for name in served(aks).iter().rev() {
        world.delete(name);
    }
}

#[test]
fn under_the_charts_rights_a_cluster_meets_the_contract_and_leaves_nothing() {
    let mut world = World::alone();
    world.install_cluster_api_kinds();
    chart::install(&mut world, &[]);
    let kinds = world.kubectl(&["get", "crds", "-o", "name"], "").unwrap();
    assert!(
        !kinds.contains("managed") && !kinds.contains("template"),
        "{kinds}"
    );
    world.converge(&small());
    let network = essence(&world.sim);

    let all =
        "clusterAPI.allKinds=true,clusterAPI.fillEndpoint=true,clusterAPI.fillProviderIDs=true";
    chart::install(&mut world, &[all]);
    until("the webhooks are called", || chart::is_admitting(&world));
    let aks = Aks::new().living_in("rg1").with_pool("work", json!({}));
    converge(&world, &aks);

    let status = world.ready(CONTROL_PLANE);
    let endpoint = json!({ "host": cluster_in(&world.sim)["fqdn"], "port": 443 });
    assert_eq!(status["controlPlaneEndpoint"], endpoint);
    assert_eq!(
        (&status["version"], &status["dnsServiceIP"]),
        (&json!("v1.32.4"), &json!("192.168.0.10"))
    );
    assert_eq!(status["initialized"], true);
    assert_eq!(status["initialization"]["controlPlaneInitialized"], true);
    assert_eq!(
        world.ready(INFRASTRUCTURE)["initialization"]["provisioned"],
        true
    );
    until("the Cluster has its endpoint", || {
        spec_of_owner(&world)["controlPlaneEndpoint"] == endpoint
    });
    let defaults = json!({ "networkPlugin": "azure", "loadBalancerSKU": "Standard" });
    let stored = world.get(CONTROL_PLANE).unwrap();
    assert_eq!(
        stored["spec"],
        patched(aks.control_plane["spec"].clone(), defaults)
    );
    assert_eq!(stored["metadata"]["generation"], 1);

    the_kubeconfig_is_kept_and_shown_nowhere(&world);
    provider_ids_follow_the_machine_pool(&world, &aks);
    world.assert_quiet(CONTROL_PLANE);
    world.assert_quiet(USER_POOL);

    let before = world.sim.request_count();
    delete_as_cluster_api(&world, &aks);
    assert_eq!(essence(&world.sim), network);
    let of_pools = |write: &String| write.contains("agentPools");
    assert!(!writes(&world.sim, before).iter().any(of_pools));
    let log = world.operator.as_ref().unwrap().log();
    assert!(!log.contains("forbidden"), "{log}");
}

fn the_kubeconfig_is_kept_and_shown_nowhere(world: &World) {
    let secret = kubeconfig_secret(world).unwrap();
    assert_eq!(secret["type"], "cluster.x-k8s.io/secret");
    assert_eq!(
        secret["metadata"]["labels"]["cluster.x-k8s.io/cluster-name"],
        "shop"
    );
    assert_eq!(
        secret["metadata"]["ownerReferences"][0]["kind"],
        "AzureManagedControlPlane"
    );
    let encoded = secret["data"]["value"].as_str().unwrap();
    let kubeconfig = String::from_utf8(STANDARD.decode(encoded).unwrap()).unwrap();
    assert!(kubeconfig.contains(cluster_in(&world.sim)["fqdn"].as_str().unwrap()));

    let token = kubeconfig
        .split("token: ")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap();
    let object = world.get(CONTROL_PLANE).unwrap();
    let log = world.operator.as_ref().unwrap().log();
    let shown = format!("{object} {:?} {log}", world.events());
    assert!(!shown.contains(token) && !shown.contains(encoded));

    let edit = r#"{"stringData":{"value":"edited"}}"#;
    for mishap in [
        &["patch", "secret", "shop-kubeconfig", "-p", edit][..],
        &["delete", "secret", "shop-kubeconfig"],
    ] {
        world.kubectl(mishap, "").unwrap();
        until("the Secret is restored", || {
            kubeconfig_secret(world).is_ok_and(|it| it["data"] == secret["data"])
        });
    }
}

fn provider_ids_follow_the_machine_pool(world: &World, aks: &Aks) {
    until("the pool lists its nodes", || {
        provider_ids(world, USER_POOL) == 2
    });
    // Applying the manifests again must not take the list away, nor conflict with it.
    let scaled = aks.clone().scaled("work", 3);
    world
        .kubectl(
            &["apply", "--server-side", "--field-manager=test", "-f", "-"],
            &as_file(&scaled),
        )
        .unwrap();
    assert_ne!(provider_ids(world, USER_POOL), 0);
    until("the new node is listed", || {
        provider_ids(world, USER_POOL) == 3
    });
    assert_eq!(world.ready(USER_POOL)["replicas"], 3);
    assert_eq!(pool_in(&world.sim, "work")["count"], 3);

    let pool = world.get(USER_POOL).unwrap();
    assert!(
        pool["spec"]["providerIDList"][0]
            .as_str()
            .unwrap()
            .starts_with("azure:///subscriptions/")
    );
    let managers = pool["metadata"]["managedFields"].as_array().unwrap();
    let ours = managers
        .iter()
        .find(|it| it["manager"] == "aznet-provider-ids")
        .unwrap();
    assert_eq!(
        ours["fieldsV1"],
        json!({ "f:spec": { "f:providerIDList": {} } })
    );
}

#[test]
fn a_network_and_its_guest_come_in_any_order_and_either_can_go_first() {
    let mut world = World::idle();
    let aks = Aks::new().living_in("rg1");
    aks.objects()
        .into_iter()
        .rev()
        .for_each(|it| world.apply(it));
    world.apply(&small());
    world.start(&[]);
    converge(&world, &aks);
    assert_eq!(
        world.ready("c1")["networkSpec"]["vnet"]["tags"]["aznet-owner"],
        format!("{}/c1", world.namespace)
    );
    assert_eq!(provider_ids(&world, SYSTEM_POOL), 0);

    let together = essence(&world.sim);
    world.begin_deleting("c1");
    world.wait("c1", |it| {
        it["status"].to_string().contains("virtualMachineScaleSets")
    });
    world.assert_quiet(CONTROL_PLANE);
    assert_eq!(essence(&world.sim), together);

    // As `kubectl delete -f` does it, with no controller of Cluster API's to give an order.
    world
        .kubectl(&["delete", "--wait=false", "-f", "-"], &as_file(&aks))
        .unwrap();
    served(&aks).iter().for_each(|name| world.gone(name));
    world.gone("c1");
    assert_eq!(inventory(&world.sim), [""; 0]);
}

#[test]
fn each_object_says_what_it_waits_for_and_goes_on_when_that_comes() {
    let mut world = World::idle();
    world.start(&["--resync", "1h"]);
    let aks = Aks::new();
    let waits_for = |name, what: &str| world.await_message(name, "DependencyPending", what);
    world.apply(&aks.control_plane);
    waits_for(
        CONTROL_PLANE,
        "a Cluster whose spec.controlPlaneRef names this object",
    );
    world.apply(&aks.pools[0].object);
    waits_for(SYSTEM_POOL, "a MachinePool whose");
    assert_eq!(world.sim.request_count(), 0);
    world.apply(&aks.cluster);
    waits_for(CONTROL_PLANE, "has the mode System");

    converge(&world, &aks);
    converge(
        &world,
        &aks.with(json!({ "version": "v1.33.2" }))
            .with_pool_at("sys", "v1.33.2"),
    );
    world.wait(SYSTEM_POOL, |it| it["status"]["version"] == "v1.33.2");
}

#[test]
fn skip_and_plan_show_what_would_change_and_write_nothing() {
    let world = World::new();
    let aks = Aks::new();
    let (code, printed) = plan(&world, &as_file(&aks), &[]);
    assert!(
        code == 1 && printed.contains("+ create managed cluster aks-rg/aks"),
        "{printed}"
    );
    converge(&world, &aks);
    assert_eq!(plan(&world, &as_file(&aks), &[]).0, 0);

    world.annotate(
        CONTROL_PLANE,
        "serviceoperator.azure.com/reconcile-policy",
        Some("skip"),
    );
    let before = world.sim.request_count();
    let edited = aks
        .with(json!({ "sku": { "tier": "Standard" } }))
        .scaled("sys", 4);
    apply(&world, &edited);
    let (code, printed) = plan(&world, &as_file(&edited), &[]);
    assert!(
        code == 1 && printed.contains("Standard") && printed.contains("count: 2 -> 4"),
        "{printed}"
    );
    for name in [CONTROL_PLANE, SYSTEM_POOL] {
        world.reason(name, "ChangesPending");
    }
    for name in served(&edited) {
        world.delete(&name);
    }
    assert_eq!(writes(&world.sim, before), [""; 0]);
}

#[test]
fn a_range_of_the_cluster_stalls_the_control_plane_until_it_is_mended() {
    let mut world = World::idle();
    world.start(&["--resync", "1h"]);
    let aks = Aks::new().with_range("services", Some("10.240.0.0/20"));
    apply(&world, &aks);
    let why = world.reason(CONTROL_PLANE, "InvalidSpec");
    assert!(
        why.contains("10.240.0.0/20") && why.contains("overlaps"),
        "{why}"
    );
    assert_eq!(writes(&world.sim, 0), [""; 0]);
    converge(&world, &aks.with_range("services", Some("172.16.0.0/20")));
    assert_eq!(world.ready(CONTROL_PLANE)["dnsServiceIP"], "172.16.0.10");
}

#[test]
fn a_network_that_only_looks_at_the_vnet_is_not_waited_for() {
    let world = World::new();
    let skip = json!({ "serviceoperator.azure.com/reconcile-policy": "skip" });
    world.apply(&patched(
        small(),
        json!({ "metadata": { "annotations": skip } }),
    ));
    world.wait("c1", |_| true);
    converge(&world, &Aks::new().living_in("rg1"));
}

#[test]
fn the_kubeconfig_does_not_wait_for_the_rest() {
    let world = World::new();
    let connection = json!({ "privateLinkServiceID": storage(), "groupIDs": ["blob"] });
    let endpoint = json!({ "name": "nowhere", "privateLinkServiceConnections": [connection] });
    let subnet = json!({ "privateEndpoints": [endpoint] });
    apply(
        &world,
        &Aks::new().with(json!({ "virtualNetwork": { "subnet": subnet } })),
    );
    let object = world.wait(CONTROL_PLANE, |it| it["status"]["initialized"] == true);
    assert_eq!(object["status"]["ready"], false);
    kubeconfig_secret(&world).unwrap();
}
