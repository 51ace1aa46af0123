//! A network moves to an object with another name or namespace.

use std::time::Duration;

use serde_json::{Value, json};

use super::{
    fixtures::*,
    platform::*,
    preview::settings,
    rig::{Rig, assert_says, findings, parsed, refusal, scope},
};
use crate::{api::ScopeInputs, cluster::ClusterScope, plan::Goal};

fn annotated(manifest: Value, key: &str, value: &str) -> Value {
    patched(
        manifest,
        json!({ "metadata": { "annotations": { format!("aznet.dev/{key}"): value } } }),
    )
}

/// The same spec under another `namespace/name`.
fn called(manifest: Value, object: &str) -> Value {
    let (namespace, name) = object.split_once('/').unwrap();
    patched(
        manifest,
        json!({ "metadata": { "namespace": namespace, "name": name } }),
    )
}

fn successor(manifest: Value, object: &str, previous: &str) -> Value {
    annotated(called(manifest, object), "previous-owner", previous)
}

/// The sample, with the names that follow from its object's.
fn named_spoke() -> Value {
    patched(
        spoke(),
        json!({ "spec": { "resourceGroup": "store", "networkSpec": { "vnet": { "name": "store-vnet" } } } }),
    )
}

fn rig() -> Rig {
    let rig = Rig::new();
    seed_platform(&rig.sim);
    seed_neighbours(&rig.sim);
    rig
}

fn only_tags_changed(rig: &Rig, since: usize) {
    let written = writes(&rig.sim, since);
    // A record has metadata in place of tags.
    let is_tagging = |write: &String| write.starts_with("PATCH") || write.contains("/A/apiserver");
    assert!(
        !written.is_empty() && written.iter().all(is_tagging),
        "{written:#?}"
    );
}

#[tokio::test(start_paused = true)]
async fn ledger_and_pins_come_along_however_often_the_network_moves() {
    let mut rig = rig();
    let before = settings(&rig.sim);
    rig.apply(&named_spoke()).await;
    let since = rig.sim.request_count();
    for (object, previous) in [
        ("default/two", "default/store"),
        ("default/three", "default/two"),
    ] {
        rig.neighbour()
            .apply(&successor(named_spoke(), object, previous))
            .await;
    }
    only_tags_changed(&rig, since);

    // The annotation may go. A lost subnet returns as it was, and a rule that the first owner set
    // is removed.
    let mut manifest = called(named_spoke(), "default/three");
    let nodes = in_spoke("virtualNetworks/store-vnet/subnets/nodes");
    let as_it_was = settings(&rig.sim).remove(&nodes);
    rig.sim.delete(&nodes).unwrap();
    subnets(&mut manifest)[0]["securityGroup"]["securityRules"] = json!([]);
    rig.neighbour().apply(&manifest).await;
    assert_eq!(settings(&rig.sim).remove(&nodes), as_it_was);
    assert_eq!(
        rig.sim.get(&in_spoke(
            "networkSecurityGroups/web-nsg/securityRules/https"
        )),
        None
    );

    rig.neighbour()
        .apply(&successor(
            manifest.clone(),
            "default/store",
            "default/three",
        ))
        .await;
    assert!(
        !json!(rig.sim.resources())
            .to_string()
            .contains("aznet-first-owner")
    );
    assert_eq!(
        rig.neighbour()
            .delete(&called(manifest, "default/store"))
            .await,
        ""
    );
    assert_eq!(settings(&rig.sim), before);
}

#[tokio::test(start_paused = true)]
async fn another_namespace_needs_consent_and_a_crash_after_any_write_loses_nothing() {
    let moved = successor(everything(), "team-b/c1", "default/c1");
    for accepted in (0..).step_by(super::size("CRASH_STEP", 5)) {
        let mut rig = rig();
        let before = settings(&rig.sim);
        rig.apply(&everything()).await;
        let since = rig.sim.request_count();
        assert_says(
            &rig.neighbour().attempt(&moved).await,
            &[
                "Halt HandoverRefused",
                "has not agreed",
                "aznet-next-owner=team-b/c1",
            ],
        );
        assert_eq!(writes(&rig.sim, since), [""; 0]);
        rig.apply(&annotated(everything(), "next-owner", "team-b/c1"))
            .await;
        let thief = successor(everything(), "team-c/c1", "default/c1");
        assert_says(&rig.neighbour().attempt(&thief).await, &["has not agreed"]);

        let mut doomed = rig.neighbour();
        let scope = scope(&moved);
        let began = rig.sim.request_count();
        let crash = async {
            while writes(&rig.sim, began).len() < accepted {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        let has_finished = tokio::select! {
            biased;
            () = crash => false,
            _ = doomed.drive(&scope, Goal::Converge) => true,
        };
        rig.neighbour().apply(&moved).await;
        only_tags_changed(&rig, since);
        assert!(
            !json!(rig.sim.resources())
                .to_string()
                .contains("aznet-next-owner")
        );
        assert_eq!(
            rig.neighbour()
                .delete(&called(everything(), "team-b/c1"))
                .await,
            ""
        );
        assert_eq!(settings(&rig.sim), before);
        if has_finished {
            break;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn consent_that_a_thief_writes_in_a_group_of_its_own_counts_for_nothing() {
    let mut rig = rig();
    rig.apply(&small()).await;
    let tags = json!({
        "aznet-owner": "default/c1",
        "aznet-next-owner": "evil/c1",
        "aznet-home": group_id("rg1").to_lowercase(),
    });
    seed(
        &rig.sim,
        &id_in("evil", "virtualNetworks/v1"),
        patched(vnet_body("10.10.0.0/16", &[]), json!({ "tags": tags })),
    );
    let thief = edited(small(), json!({ "vnet": { "resourceGroup": "evil" } }));
    let since = rig.sim.request_count();
    let said = rig
        .neighbour()
        .attempt(&successor(thief, "evil/c1", "default/c1"))
        .await;
    assert_says(&said, &["has not agreed"]);
    assert_eq!(writes(&rig.sim, since), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn nothing_moves_while_the_object_exists_or_the_new_name_would_cost_a_resource() {
    let mut rig = rig();
    rig.apply(&public()).await;
    let since = rig.sim.request_count();
    let renamed = successor(public(), "default/c2", "default/c1");
    let with_vnet = edited(renamed.clone(), json!({ "vnet": { "name": "c1-vnet" } }));
    let elsewhere = patched(
        renamed.clone(),
        json!({ "spec": { "resourceGroup": null } }),
    );
    for (manifest, cause) in [
        (&elsewhere, "nothing in or around c2/c2-vnet has its tag"),
        (&renamed, "would then delete"),
        (&with_vnet, "delete load balancer rg1/c1-public-lb"),
    ] {
        assert_says(
            &rig.neighbour().attempt(manifest).await,
            &["Halt HandoverRefused", cause],
        );
    }
    let inputs = ScopeInputs {
        obstacle_to_handover: Some("that object still exists".into()),
        ..ScopeInputs::alone_in(sandbox::SUBSCRIPTION.into())
    };
    let early = ClusterScope::new(&parsed(&with_vnet), inputs);
    assert_says(
        &findings(&rig.neighbour().drive(&early, Goal::Converge).await),
        &["still exists"],
    );
    // Deleting an object that never got the network leaves it alone.
    rig.neighbour().delete(&with_vnet).await;
    assert_eq!(writes(&rig.sim, since), [""; 0]);
    assert_says(
        &refusal(&annotated(small(), "previous-owner", "../c1")),
        &["NAMESPACE/NAME"],
    );
}
