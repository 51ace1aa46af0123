//! Changes that wait for approval.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{expectations::expecting, guarded};
use crate::{
    engine_tests::{
        fixtures::*,
        generate,
        preview::{plan, settings},
        rig::{Rig, findings, scope},
    },
    plan::{Goal, Pending},
};

fn approving(manifest: Value, pending: &[Pending]) -> Value {
    let ids = Vec::from_iter(pending.iter().map(|it| it.id.as_str())).join(", ");
    let annotations = json!({ "aznet.dev/protect": "true", "aznet.dev/approve": ids });
    patched(
        manifest,
        json!({ "metadata": { "annotations": annotations } }),
    )
}

fn protected(manifest: Value) -> Value {
    approving(manifest, &[])
}

async fn pending(rig: &mut Rig, manifest: &Value, goal: Goal) -> Vec<Pending> {
    rig.drive(&scope(manifest), goal)
        .await
        .plan
        .review
        .approvals
        .pending
}

fn changes(pending: &[Pending]) -> Vec<&str> {
    pending.iter().map(|it| it.change.as_str()).collect()
}

fn priority_of_denial(rig: &Rig) -> Value {
    rig.sim
        .get(&id("networkSecurityGroups/node-nsg/securityRules/rest"))
        .unwrap()["properties"]["priority"]
        .take()
}

#[tokio::test(start_paused = true)]
async fn a_cut_waits_while_other_work_goes_on_and_its_approval_covers_no_other_edit() {
    let mut rig = Rig::new();
    rig.apply(&protected(guarded(200))).await;
    rig.apply(&protected(guarded(300))).await;
    let mut edit = protected(guarded(110));
    subnets(&mut edit).push(json!({ "name": "new", "prefixLength": 24 }));
    let planned = json!(plan(&rig.sim, &edit.to_string()).await)["pendingApproval"].take();
    let waiting = pending(&mut rig, &edit, Goal::Converge).await;
    assert_eq!(
        changes(&waiting),
        ["change security group rg1/node-nsg, which cuts cp -> node: tcp 5432"]
    );
    assert_eq!(planned, json!(waiting));
    assert!(rig.sim.get(&id("virtualNetworks/v1/subnets/new")).is_some());

    let mut later = approving(edit.clone(), &waiting);
    subnets(&mut later)[1]["securityGroup"]["securityRules"][1]["priority"] = json!(120);
    assert_eq!(pending(&mut rig, &later, Goal::Converge).await.len(), 1);
    assert_eq!(priority_of_denial(&rig), 300);
    rig.neighbour().apply(&approving(edit, &waiting)).await;
    assert_eq!(priority_of_denial(&rig), 110);
}

#[tokio::test(start_paused = true)]
async fn drift_is_repaired_although_that_cuts_a_flow_and_although_something_else_waits() {
    let mut rig = Rig::new();
    let mut manifest = protected(guarded(110));
    subnets(&mut manifest).push(json!({ "name": "old", "prefixLength": 24 }));
    rig.apply(&manifest).await;
    subnets(&mut manifest).pop();
    assert_eq!(
        changes(&pending(&mut rig, &manifest, Goal::Converge).await),
        ["delete subnet rg1/v1/old"]
    );

    rig.sim
        .delete(&id("networkSecurityGroups/node-nsg/securityRules/rest"))
        .unwrap();
    assert_eq!(
        changes(&pending(&mut rig, &manifest, Goal::Converge).await),
        ["delete subnet rg1/v1/old"]
    );
    assert_eq!(priority_of_denial(&rig), 110);
}

#[tokio::test(start_paused = true)]
async fn two_changes_that_each_cut_the_same_flow_both_wait() {
    let mut rig = Rig::new();
    rig.apply(&protected(guarded(200))).await;
    let denial = json!({ "name": "no-sql", "protocol": "Tcp", "priority": 100, "direction": "Outbound", "action": "Deny", "destination": "10.10.1.0/24" });
    let edit = with_subnet(
        protected(guarded(110)),
        0,
        json!({ "securityGroup": { "securityRules": [denial] } }),
    );
    let before = rig.sim.request_count();
    assert_eq!(pending(&mut rig, &edit, Goal::Converge).await.len(), 2);
    assert_eq!(writes(&rig.sim, before), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn half_an_edit_does_not_go_ahead_if_it_would_break_an_expectation() {
    let mut rig = Rig::new();
    let denying = |subnet, direction| {
        let rule = json!({ "name": "no", "protocol": "Tcp", "priority": 100, "direction": direction, "action": "Deny", "destinationPorts": "22" });
        let manifest = with_subnet(
            protected(small()),
            subnet,
            json!({ "securityGroup": { "securityRules": [rule] } }),
        );
        expecting(manifest, "cp", "node", "22", "denied")
    };
    rig.apply(&denying(1, "Inbound")).await;
    let moved = denying(0, "Outbound");
    let before = rig.sim.request_count();
    let waiting = pending(&mut rig, &moved, Goal::Converge).await;
    assert_eq!((waiting.len(), writes(&rig.sim, before)), (1, vec![]));
    rig.apply(&approving(moved, &waiting)).await;
}

#[tokio::test(start_paused = true)]
async fn deleting_the_object_writes_nothing_until_it_is_approved() {
    let mut rig = Rig::new();
    rig.apply(&protected(small())).await;
    let before = rig.sim.request_count();
    let waiting = pending(&mut rig, &protected(small()), Goal::Delete).await;
    assert_eq!((waiting.len(), writes(&rig.sim, before)), (1, vec![]));
    rig.neighbour().delete(&approving(small(), &waiting)).await;
    assert_eq!(inventory(&rig.sim), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn no_random_edit_removes_anything_unapproved_and_approval_finishes_it() {
    let mut waited = 0;

    let seeds = super::size("EDITS", 2) as u64;
    for seed in 24..24 + seeds {
        let rng = &mut Rng::with_seed(seed);
        let [first, second] = [(); 2].map(|()| {
            let mut manifest = generate::network(rng, "c1", 0);
            generate::extend(&mut manifest, rng, seed, 0);
            protected(manifest)
        });
        let mut rig = Rig::new();
        seed_neighbours(&rig.sim);
        rig.apply(&first).await;
        let existing = settings(&rig.sim);
        let planned = json!(plan(&rig.sim, &second.to_string()).await)["pendingApproval"].take();

        let outcome = rig.drive(&scope(&second), Goal::Converge).await;
        let waiting = &outcome.plan.review.approvals.pending;
        let lost: Vec<_> = existing
            .keys()
            .filter(|id| rig.sim.get(id).is_none())
            .collect();
        assert!(lost.is_empty(), "seed {seed}: {lost:?}");
        let is_planned = |it: &Pending| planned.to_string().contains(&it.id);

        assert!(
            waiting.iter().all(is_planned),
            "seed {seed}: {waiting:#?} {planned:#}"
        );
        let said = findings(&outcome);
        assert!(
            said.lines()
                .all(|it| it.starts_with("Note") || it.contains("ApprovalRequired")),
            "seed {seed}: {said}"
        );
        waited += usize::from(!waiting.is_empty());
        rig.apply(&approving(second, waiting)).await;
    }
    println!("{waited} of {seeds} waited");
    assert!(waited > seeds as usize / 2);
}

#[tokio::test(start_paused = true)]
async fn a_used_id_releases_nothing_later_although_status_is_lost() {
    let mut rig = Rig::new();
    let open = protected(guarded(200));
    let closed = protected(guarded(110));
    rig.apply(&open).await;
    let first = pending(&mut rig, &closed, Goal::Converge).await;
    rig.neighbour()
        .apply(&approving(closed.clone(), &first))
        .await;
    rig.neighbour().apply(&approving(open, &first)).await;

    let again = approving(closed.clone(), &first);
    let planned = json!(plan(&rig.sim, &again.to_string()).await)["pendingApproval"].take();
    let second = pending(&mut rig.neighbour(), &again, Goal::Converge).await;
    assert_eq!(
        (priority_of_denial(&rig), planned),
        (json!(200), json!(second))
    );
    rig.neighbour().apply(&approving(closed, &second)).await;
    assert_eq!(priority_of_denial(&rig), 110);
}

#[tokio::test(start_paused = true)]
async fn a_rule_stays_while_the_change_that_replaces_it_waits() {
    let mut rig = Rig::new();
    let open =
        |name, rules: Value| json!({ "securityGroup": { "name": name, "securityRules": rules } });
    let mut first = with_subnet(
        protected(small()),
        1,
        open(
            "node-nsg",
            json!([rule("a", 100, "80"), rule("b", 101, "81")]),
        ),
    );
    let mut idle = patched(
        json!({ "name": "idle", "cidrBlocks": ["10.10.2.0/24"] }),
        open("node-nsg", json!([])),
    );
    subnets(&mut first).push(idle.clone());
    rig.apply(&first).await;
    // Port 80 moves to another group with its subnet, and 81 to the subnet that stays behind.
    let mut second = with_subnet(
        protected(small()),
        1,
        open("new", json!([rule("a", 100, "80")])),
    );
    let only_for_idle = patched(
        rule("a", 100, "80"),
        json!({ "destination": "10.10.2.0/24" }),
    );
    idle["securityGroup"]["securityRules"] = json!([only_for_idle, rule("b", 101, "81")]);
    subnets(&mut second).push(idle);
    let before = rig.sim.request_count();
    let waiting = pending(&mut rig, &second, Goal::Converge).await;
    assert!(
        writes(&rig.sim, before)
            .iter()
            .all(|it| !it.contains("node-nsg")),
        "{waiting:?}"
    );
    rig.apply(&approving(second, &waiting)).await;
}

#[tokio::test(start_paused = true)]
async fn an_edit_that_is_withdrawn_leaves_no_trace() {
    let mut rig = Rig::new();
    let bare = edited(
        protected(small()),
        json!({ "subnets": [{ "name": "a", "prefixLength": 24 }, { "name": "n", "role": "node" }] }),
    );
    rig.apply(&bare).await;
    let theirs = id_in("central", "networkSecurityGroups/theirs");
    seed(
        &rig.sim,
        &theirs,
        json!({ "properties": { "securityRules": [patched(rule_body(100), json!({ "name": "in" }))] } }),
    );
    rewrite(&rig.sim, &id("virtualNetworks/v1/subnets/a"), |it| {
        it["properties"]["networkSecurityGroup"] = json!({ "id": theirs })
    });
    let before = settings(&rig.sim);

    let edit = with_subnet(
        bare.clone(),
        0,
        json!({ "securityGroup": { "name": "c1-node-nsg" } }),
    );
    let edit = with_subnet(edit, 1, json!({ "cidrBlocks": ["10.10.200.0/24"] }));
    assert_eq!(pending(&mut rig, &edit, Goal::Converge).await.len(), 2);
    rig.neighbour().apply(&bare).await;
    assert_eq!(settings(&rig.sim), before);
}

#[tokio::test(start_paused = true)]
async fn a_group_is_attached_again_although_its_own_change_waits() {
    let mut rig = Rig::new();
    let subnet = id("virtualNetworks/v1/subnets/node");
    rig.apply(&protected(guarded(200))).await;
    let edit = protected(guarded(110));
    assert_eq!(pending(&mut rig, &edit, Goal::Converge).await.len(), 1);
    rewrite(&rig.sim, &subnet, |it| {
        it["properties"]["networkSecurityGroup"] = Value::Null
    });
    assert_eq!(pending(&mut rig, &edit, Goal::Converge).await.len(), 1);
    assert!(rig.sim.get(&subnet).unwrap()["properties"]["networkSecurityGroup"].is_object());
    assert_eq!(priority_of_denial(&rig), 200);
}
