//! A resource that the spec drops while its create runs, and while Azure still answers 404 for it.

use std::time::Duration;

use armsim::{Config, Sim, Timing};
use serde_json::{Value, json};

use super::{
    fixtures::*,
    platform::*,
    preview::settings,
    rig::{Rig, findings, scope},
};
use crate::{
    engine::Session,
    model::{Memory, ResourceId},
    plan::Goal,
};

#[derive(Clone, Copy, Debug)]
enum Process {
    Stays,
    Restarts,
    RestartsWithoutStatus,
    /// Status still lists an earlier resource of that name, which someone has deleted.
    RestartsWithOldStatus,
}

/// Azure with a platform's zones and a vnet that stays, since a link would go with its vnet.
fn slow_azure() -> Sim {
    let sim = Sim::new(Config {
        timing: Timing::Recorded,
        ..Config::default()
    });
    seed_platform(&sim);
    seed_vnet(&sim);
    sim
}

fn with_ruleset() -> Sim {
    let sim = slow_azure();
    let vnet = central("virtualNetworks/dns");
    let subnet = format!("{vnet}/subnets/out");
    let endpoint = central("dnsResolvers/dns/outboundEndpoints/out");
    seed(
        &sim,
        &vnet,
        vnet_body("192.168.2.0/24", &[("out", "192.168.2.0/28")]),
    );
    for (id, properties) in [
        (
            central("dnsResolvers/dns"),
            json!({ "virtualNetwork": { "id": vnet } }),
        ),
        (endpoint.clone(), json!({ "subnet": { "id": subnet } })),
        (
            central("dnsForwardingRulesets/office"),
            json!({ "dnsResolverOutboundEndpoints": [{ "id": endpoint }] }),
        ),
    ] {
        seed(
            &sim,
            &id,
            json!({ "location": LOCATION, "properties": properties }),
        );
    }
    sim
}

/// Runs passes until Azure has accepted a create whose path has this part.
async fn begin_creating(rig: &mut Rig, manifest: &Value, part: &str) -> ResourceId {
    let scope = scope(manifest);
    rig.session.start_over();
    for _ in 0..100 {
        let mut gate = true;
        let outcome = rig
            .session
            .pass(&rig.arm, &scope, Goal::Converge, &mut gate)
            .await;
        let mut written = outcome.written.into_iter().map(|it| it.id);
        if let Some(id) = written.find(|id| id.as_str().contains(part)) {
            assert_eq!(rig.sim.get(id.as_str()), None, "{id} appeared at once");
            return id;
        }
        tokio::time::sleep(outcome.again_in.unwrap_or_default()).await;
    }
    panic!("nothing like {part} was created");
}

async fn come_to_rest(rig: &mut Rig, manifest: &Value, goal: Goal) {
    for _ in 0..10 {
        let outcome = rig.drive(&scope(manifest), goal).await;
        if outcome.is_settled() {
            // Long enough for whatever is still running to show.
            return tokio::time::sleep(Duration::from_secs(300)).await;
        }
        let wait = outcome.again_in;
        tokio::time::sleep(wait.unwrap_or_else(|| panic!("{}", findings(&outcome)))).await;
    }
    panic!("it never came to rest");
}

async fn assert_nothing_is_left(azure: fn() -> Sim, fields: Value, part: &str) {
    use Process::*;
    for goal in [Goal::Converge, Goal::Delete] {
        for process in [
            Stays,
            Restarts,
            RestartsWithoutStatus,
            RestartsWithOldStatus,
        ] {
            let mut rig = Rig::on(azure());
            let empty = settings(&rig.sim);
            rig.apply(&brought()).await;
            let built = settings(&rig.sim);

            let id = begin_creating(&mut rig, &edited(brought(), fields.clone()), part).await;
            match process {
                Stays => {}
                Restarts => rig.session = Session::resume(rig.session.memory().clone(), true),
                RestartsWithoutStatus => rig.session = Session::resume(Memory::default(), true),
                RestartsWithOldStatus => {
                    let mut status = rig.session.memory().clone();
                    status.once_owned.insert(id);
                    rig.session = Session::resume(status, true);
                }
            }
            come_to_rest(&mut rig, &brought(), goal).await;

            let expected = match goal {
                Goal::Converge => built,
                Goal::Delete => empty,
            };
            assert_eq!(settings(&rig.sim), expected, "{goal:?}, {process:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_link_in_a_shared_zone_is_deleted_once_it_appears() {
    let fields = json!({ "privateDNSZones": [{ "id": blob_zone() }] });
    assert_nothing_is_left(slow_azure, fields, "/virtualNetworkLinks/").await;
}

#[tokio::test(start_paused = true)]
async fn a_link_in_a_shared_ruleset_is_deleted_once_it_appears() {
    let ruleset = json!({ "subscriptionID": HUB_SUBSCRIPTION, "resourceGroup": "connectivity", "name": "office" });
    let fields = json!({ "dnsForwardingRulesets": [ruleset] });
    assert_nothing_is_left(with_ruleset, fields, "/virtualNetworkLinks/").await;
}

/// While another write runs, a pass keeps its reads for 30 s. The link appears after 34 s.
#[tokio::test(start_paused = true)]
async fn the_wait_for_a_link_does_not_end_on_an_old_read() {
    let mut rig = Rig::on(slow_azure());
    rig.apply(&brought()).await;
    let linked = edited(
        brought(),
        json!({ "privateDNSZones": [{ "id": blob_zone() }] }),
    );
    let link = begin_creating(&mut rig, &linked, "/virtualNetworkLinks/").await;
    rig.session = Session::resume(Memory::default(), true);

    let with_table = edited(brought(), json!({ "routeTables": [{ "name": "spare" }] }));
    for (seconds, manifest) in [(0, &brought()), (32, &with_table), (29, &with_table)] {
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        rig.session
            .pass(&rig.arm, &scope(manifest), Goal::Converge, &mut true)
            .await;
    }
    come_to_rest(&mut rig, &with_table, Goal::Converge).await;
    assert_eq!(rig.sim.get(link.as_str()), None);
}
