//! No write does more to traffic than the whole change.

mod bench;
mod edits;
mod referee;
mod scenarios;

use armsim::FaultEffect;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{
    super::{
        fixtures::*,
        preview::{approved_as, plan},
        rig::{Rig, findings, scope},
    },
    size,
};
use crate::plan::Goal;
use referee::Referee;

/// What `aznet plan` prints as JSON.
async fn planned(rig: &Rig, manifest: &Value) -> Value {
    json!(plan(&rig.sim, &manifest.to_string()).await)
}

/// The messages that name a brief cut or opening.
fn gaps(plan: &Value) -> Vec<&str> {
    let problems = plan["problems"].as_array().unwrap().iter();
    let gaps = problems.filter(|it| it["reason"] == "BriefCut");
    gaps.map(|it| it["message"].as_str().unwrap()).collect()
}

fn has_bridge(plan: &Value) -> bool {
    let steps = plan["steps"].as_array().unwrap().iter();
    let is_of_a_list =
        |id: &&str| id.contains("/networkSecurityGroups/") || id.contains("/routeTables/");
    let puts = steps
        .filter(|it| it["method"] == "PUT")
        .map(|it| it["id"].as_str().unwrap());
    let ids: Vec<_> = puts.filter(is_of_a_list).collect();
    (1..ids.len()).any(|place| ids[..place].contains(&ids[place]))
}

/// Runs some passes, in which writes fail and the operator crashes.
async fn stumble(rig: &mut Rig, manifest: &Value, rng: &mut Rng) {
    let scope = scope(manifest);
    for _ in 0..rng.usize(..8) {
        if rng.u8(..3) == 0 {
            let effects = [
                FaultEffect::Refuse,
                FaultEffect::LoseReply,
                FaultEffect::FailOperation,
                FaultEffect::CancelOperation,
            ];
            let path = [
                "SecurityGroups",
                "routeTables",
                "subnets",
                "Peerings",
                "natGateways",
            ][rng.usize(..5)];
            let failure = fault("PUT", path, 500, "InternalServerError", 1);
            rig.sim.add_fault(armsim::Fault {
                effect: effects[rng.usize(..4)],
                ..failure
            });
        }
        let outcome = rig
            .session
            .pass(&rig.arm, &scope, Goal::Converge, &mut true)
            .await;
        if rng.u8(..3) == 0 {
            *rig = rig.neighbour();
        } else {
            tokio::time::sleep(outcome.again_in.unwrap_or_default()).await;
        }
    }
    rig.sim.clear_faults();
}

#[tokio::test(start_paused = true)]
async fn no_write_of_a_random_edit_does_more_than_its_plan_names() {
    let count = size("SCHEDULES", 15);
    let [mut ordered, mut bridged, mut cut, mut opened] = [0; 4];
    let first = size("FIRST_SEED", 0) as u64;
    // In 632 a subnet's operation is cancelled after it was seen to let go of its group. In 4778 a
    // NAT gateway hands its address on while one of its subnets is deleted.
    for number in (first..first + count as u64).chain([632, 4778]) {
        let rng = &mut Rng::with_seed(number);
        let [before, after] = edits::edit(rng);
        let mut rig = Rig::new();
        seed(
            &rig.sim,
            &hub(),
            vnet_body("192.168.0.0/24", &[("machines", "192.168.0.0/24")]),
        );
        rig.apply(&before).await;

        let plan = planned(&rig, &after).await;
        let after = approved_as(&after, &plan);
        let referee = Referee::watch(&rig.sim);
        stumble(&mut rig, &after, rng).await;
        let outcome = rig.drive(&scope(&after), Goal::Converge).await;
        let context = format!("seed {number}\n{before}\n{after}\n{}", plan["steps"]);
        assert!(outcome.is_settled(), "{}{context}", findings(&outcome));

        let gaps = gaps(&plan);
        let names_an_opening = gaps
            .iter()
            .any(|it| it.contains("which opens") || it.contains("may open"));
        let breaches = referee.breaches();
        assert!(
            breaches.cut.is_none() || !gaps.is_empty(),
            "{breaches:?}, {context}"
        );
        assert!(
            breaches.opened.is_none() || names_an_opening,
            "{breaches:?}, {context}"
        );

        ordered += usize::from(
            plan["steps"]
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["wave"] != 1),
        );
        bridged += usize::from(has_bridge(&plan));
        cut += usize::from(!gaps.is_empty() && !names_an_opening);
        opened += usize::from(names_an_opening);
    }
    println!(
        "of {} edits, {ordered} took several waves, {bridged} a bridge, {cut} a brief cut and {opened} an opening",
        count + 2
    );
    // A planner that named a gap for every edit would pass the rest.
    assert!(ordered > count / 3 && cut + opened < count / 4);
}
