//! A read that fails is never taken for absence.

use std::collections::BTreeSet;

use armsim::Sim;
use serde_json::{Value, json};

use super::{
    fixtures::*,
    rig::{Rig, scope, scope_with_port},
    shared::spoke_in_shared_zone,
};
use crate::plan::Goal;

/// Fails each read of a pass in turn, for a process that remembers nothing.
async fn no_failed_read_causes_a_write(sim: &Sim, manifest: &Value) {
    let pass = async || {
        let mut rig = Rig::on(sim.clone());
        rig.session.pass(&rig.arm, &scope(manifest), Goal::Converge, &mut true).await
    };
    let before = sim.request_count();
    assert!(pass().await.is_settled());
    let paths: BTreeSet<_> =
        sim.requests_since(before).into_iter().map(|it| it.path.split('?').next().unwrap().to_owned()).collect();
    for path in paths {
        for (status, code) in [(500, "InternalServerError"), (403, "AuthorizationFailed")] {
            sim.add_fault(fault("GET", &path, status, code, u32::MAX));
            pass().await;
            sim.clear_faults();
            assert_eq!(writes(sim, before), [""; 0], "{status} on {path}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn what_the_spec_leaves_as_found_survives_any_failed_read() {
    let private = edited(everything(), json!({ "apiServerLB": { "frontendIPs": [{ "privateIP": "10.10.0.9" }] } }));
    let beside = |public_ip: Value| {
        let frontends = json!([{ "publicIP": public_ip }, { "privateIP": "10.0.0.9" }]);
        edited(
            public(),
            json!({ "apiServerLB": { "frontendIPs": frontends }, "nodeOutboundLB": { "frontendIPsCount": 2 } }),
        )
    };
    let mut gateway = small();
    subnets(&mut gateway)[1]["natGateway"] = json!({ "name": "out" });
    let mut with_address = gateway.clone();
    subnets(&mut with_address)[1]["natGateway"]["ip"] = json!({ "name": "egress" });
    for (first, then) in
        [(private, everything()), (beside(json!({ "name": "chosen" })), beside(json!({}))), (with_address, gateway)]
    {
        let mut rig = Rig::new();
        seed_neighbours(&rig.sim);
        assert!(rig.drive(&scope_with_port(&first, Some(443)), Goal::Converge).await.is_settled());
        rig.apply(&then).await;
        no_failed_read_causes_a_write(&rig.sim, &then).await;
    }
}

#[tokio::test(start_paused = true)]
async fn no_failed_read_lets_something_shared_be_adopted() {
    let mut rig = Rig::new();
    let manifest = spoke_in_shared_zone(&rig.sim);
    rig.apply(&manifest).await;
    no_failed_read_causes_a_write(&rig.sim, &manifest).await;
}

#[tokio::test(start_paused = true)]
async fn a_deletion_does_not_need_the_regions_zones() {
    let mut rig = Rig::new();
    rig.apply(&public()).await;
    rig.sim.add_fault(fault(
        "GET",
        &format!("{}/locations", sandbox::SUBSCRIPTION),
        403,
        "AuthorizationFailed",
        u32::MAX,
    ));
    let mut restarted = Rig::on(rig.sim.clone());
    assert!(restarted.drive(&scope(&public()), Goal::Converge).await.plan.is_partial);
    restarted.delete(&public()).await;
    assert_eq!(inventory(&rig.sim), [""; 0]);
}
