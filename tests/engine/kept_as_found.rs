//! Names, addresses and ports that an edit or an accident must not cost.

use serde_json::json;

use super::{
    fixtures::*,
    rig::{Rig, scope, scope_with_port},
};
use crate::{model::Reason, plan::Goal};

#[tokio::test(start_paused = true)]
async fn the_port_stays_until_a_cluster_states_another() {
    let mut rig = Rig::new();
    let port = |rig: &Rig| {
        let group = rig.sim.get(&id("networkSecurityGroups/c1-controlplane-nsg")).unwrap();
        group["properties"]["securityRules"][0]["properties"]["destinationPortRange"].clone()
    };
    assert!(rig.drive(&scope_with_port(&public(), Some(443)), Goal::Converge).await.is_settled());
    let before = rig.sim.request_count();
    assert_eq!(rig.apply(&public()).await["controlPlaneEndpoint"]["port"], 443);
    assert_eq!((writes(&rig.sim, before), port(&rig)), (vec![], json!("443")));
    assert!(rig.drive(&scope_with_port(&public(), Some(6443)), Goal::Converge).await.is_settled());
    assert_eq!(port(&rig), "6443");

    let (balancer, at) = (id("loadBalancers/c1-public-lb"), "/properties/loadBalancingRules/0/properties/backendPort");
    rewrite(&rig.sim, &balancer, |body| *body.pointer_mut(at).unwrap() = json!(22));
    rig.apply(&public()).await;
    assert_eq!((rig.sim.get(&balancer).unwrap().pointer(at), port(&rig)), (Some(&json!(6443)), json!("6443")));
}

#[tokio::test(start_paused = true)]
async fn an_unnamed_node_subnet_keeps_its_name_when_its_place_changes() {
    let (mut rig, unnamed, gpu) = (Rig::new(), json!({ "role": "node" }), json!({ "name": "gpu", "role": "node" }));
    for subnets in [json!([unnamed]), json!([gpu, unnamed]), json!([unnamed, gpu])] {
        let status = rig.apply(&edited(public(), json!({ "subnets": subnets }))).await;
        assert_eq!(names(&status["networkSpec"]["subnets"])[..2], ["c1-controlplane-subnet", "c1-node-subnet-1"]);
    }
    assert!(writes(&rig.sim, 0).iter().all(|write| !write.starts_with("DELETE")));
}

#[tokio::test(start_paused = true)]
async fn a_renamed_nat_gateway_takes_over_its_address() {
    let (mut rig, mut manifest, mut addresses) = (Rig::new(), small(), Vec::new());
    for name in ["a", "b"] {
        subnets(&mut manifest)[1]["natGateway"] = json!({ "name": name, "ip": { "name": "egress" } });
        rig.apply(&manifest).await;
        let address = rig.sim.get(&id("publicIPAddresses/egress")).unwrap()["properties"].take();
        assert_eq!(address["natGateway"]["id"], id(&format!("natGateways/{name}")));
        addresses.push(address["ipAddress"].clone());
    }
    assert_eq!((&addresses[0], rig.sim.get(&id("natGateways/a"))), (&addresses[1], None));

    // Not while someone else's subnet depends on the old one.
    let theirs = json!({ "addressPrefix": "10.10.9.0/24", "natGateway": { "id": id("natGateways/b") } });
    seed(&rig.sim, &id("virtualNetworks/v1/subnets/theirs"), json!({ "properties": theirs }));
    subnets(&mut manifest)[1]["natGateway"]["name"] = json!("c");
    let findings = rig.drive(&scope(&manifest), Goal::Converge).await.plan.findings;
    assert!(findings.iter().any(|it| it.message.contains("PublicIPAddressInUse")), "{findings:?}");
    assert_eq!(
        rig.sim.get(&id("publicIPAddresses/egress")).unwrap()["properties"]["natGateway"]["id"],
        id("natGateways/b")
    );
}

#[tokio::test(start_paused = true)]
async fn nothing_is_pruned_when_a_vnet_that_is_said_to_exist_goes_missing() {
    let (mut rig, subnet) = (Rig::new(), json!({ "name": "own", "role": "node", "prefixLength": 24 }));
    let vnet = seed_vnet(&rig.sim);
    let manifest = edited(small(), json!({ "vnet": { "id": vnet, "cidrBlocks": null }, "subnets": [subnet] }));
    rig.apply(&manifest).await;
    rig.sim.delete(&vnet).unwrap();
    let before = rig.sim.request_count();
    assert_eq!(rig.drive(&scope(&manifest), Goal::Converge).await.plan.findings[0].reason, Reason::NotFound);
    assert_eq!(writes(&rig.sim, before), [""; 0]);
    rig.delete(&manifest).await;
    assert_eq!(inventory(&rig.sim), ["net-rg"]);
}
