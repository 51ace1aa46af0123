//! Seeded histories of a hub and two spokes, with edits, faults, crashes and other writers.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use armsim::{Fault, FaultEffect};
use fastrand::Rng;
use serde_json::json;

use super::{gateways::vpn, resolver::resolver, *};
use crate::{engine_tests::size, model::json};

const POLICY: &str = "firewallPolicies/fw-policy";
const NAMES: [&str; 3] = ["hub", "team1", "team2"];

fn some<T>(rng: &mut Rng, all: impl IntoIterator<Item = T>) -> Vec<T> {
    all.into_iter().filter(|_| rng.u8(..3) > 0).collect()
}

fn rules(rng: &mut Rng, source: &str) -> Vec<Value> {
    let rule = |name| {
        tcp_rule(
            name,
            [source, ["20.0.0.0/8", "10.2.0.0/24"][rng.usize(..2)]],
            ["22", "443"][rng.usize(..2)],
        )
    };
    let all = ["a", "b", "c"].map(rule);
    some(rng, all)
}

/// Only what Azure can change in place differs between two of them.
fn random_hub(rng: &mut Rng) -> Value {
    let by_group = json!({ "name": "admins", "ipProtocols": ["Any"], "sourceIpGroups": ["admins"], "destinationAddresses": ["*"], "destinationPorts": ["22"] });
    let uses_group = rng.bool();
    let groups = [("first", 200), ("second", 300)].map(|(name, priority)| {
        let mut rules = rules(rng, "10.0.0.0/8");
        rules.extend(uses_group.then(|| by_group.clone()));
        json!({ "name": name, "priority": priority + rng.u16(..2), "ruleCollections": allowing(&rules) })
    });
    let mut hub = firewall_with(json!({
        "guests": [{ "namespaces": ["default"], "minPriority": 1000, "maxPriority": 1999 }],
        "ruleCollectionGroups": some(rng, groups),
        "threatIntelMode": rng.bool().then_some("Deny"),
    }));
    let addresses = [
        vec![json!({ "name": "ip0" })],
        some(rng, [json!({ "name": "ip1" })]),
    ]
    .concat();
    let ip_groups = uses_group.then(
        || json!([{ "name": "admins", "ipAddresses": [format!("192.168.{}.0/24", rng.u8(..3))] }]),
    );
    let subnets = [
        ("AzureFirewallSubnet", "10.0.0.0/26"),
        ("GatewaySubnet", "10.0.1.0/27"),
        ("in", "10.0.2.0/28"),
        ("out", "10.0.2.16/28"),
    ];
    let mut subnets = subnets.map(|(name, range)| json!({ "name": name, "cidrBlocks": [range] }));
    let routes = some(rng, [1, 2].map(|it| json!({ "name": format!("team{it}"), "addressPrefix": format!("10.{it}.0.0/16"), "nextHopFirewall": { "name": "fw" } })));
    subnets[1]["routeTable"] = json!({ "name": "inbound", "routes": routes });

    let connection = json!({ "routingWeight": rng.u8(..2) });
    let gateways = vpn(
        if rng.u8(..4) == 0 {
            json!({ "connections": null })
        } else {
            json!({})
        },
        connection,
    );
    let forwarding = |name| json!({ "name": name, "domainName": format!("{name}.example."), "targetDnsServers": [{ "ipAddress": format!("192.168.0.{}", rng.u8(1..3)) }] });
    let forwardings = ["corp", "lab"].map(forwarding);
    let resolver = resolver(json!({}), &some(rng, forwardings));
    for part in [gateways, resolver] {
        hub = edited(hub, part["spec"]["networkSpec"].clone());
    }
    edited(
        hub,
        json!({ "firewall": { "publicIPs": addresses }, "ipGroups": ip_groups, "subnets": subnets }),
    )
}

fn random_spoke(rng: &mut Rng, number: u8) -> Value {
    let rules = rules(rng, &format!("10.{number}.0.0/24"));
    let group = guest_group(1000 + 10 * u16::from(number) + rng.u16(..2), &rules);
    let mut spoke = spoke_with(
        NAMES[usize::from(number)],
        number,
        if rng.u8(..4) > 0 { group } else { json!({}) },
    );
    spoke = edited(
        spoke,
        json!({ "dnsForwardingRulesets": some(rng, [json!({ "resourceGroup": "hub", "name": "office" })]) }),
    );
    if rng.u8(..4) > 0 {
        through_firewall(spoke)
    } else {
        spoke
    }
}

/// The hub has the number 0.
pub fn random_manifest(rng: &mut Rng, number: u8) -> Value {
    if number == 0 {
        random_hub(rng)
    } else {
        random_spoke(rng, number)
    }
}

fn bad_day(rng: &mut Rng) -> Fault {
    let paths = [
        "azureFirewalls",
        "firewallPolicies",
        "ruleCollectionGroups",
        "ipGroups",
        "Gateways",
        "connections",
        "dnsResolvers",
        "Rulesets",
        "routeTables",
    ];
    let effects = [
        FaultEffect::Refuse,
        FaultEffect::LoseReply,
        FaultEffect::FailOperation,
        FaultEffect::CancelOperation,
    ];
    let method = ["PUT", "PUT", "DELETE", "GET"][rng.usize(..4)];
    let effect = if method == "GET" {
        FaultEffect::Refuse
    } else {
        effects[rng.usize(..4)]
    };
    Fault {
        effect,
        ..fault(
            method,
            paths[rng.usize(..paths.len())],
            500,
            "InternalServerError",
            rng.u32(1..3),
        )
    }
}

/// What must hold after every request. It uses nothing of the operator's.
#[derive(Default)]
struct Referee {
    /// What others have made, with its properties.
    theirs: BTreeMap<String, Value>,
    is_deleting: bool,
    foul: Option<String>,
}

impl Referee {
    fn judge(&mut self, sim: &Sim, request: &armsim::LoggedRequest) {
        let occasion = format!("{} {}", request.method, request.path);
        let mut call = |foul: String| {
            self.foul.get_or_insert(format!("after {occasion}, {foul}"));
        };
        for (id, made) in &self.theirs {
            if sim.get(id).map(|it| essential(&it["properties"])).as_ref() != Some(made) {
                call(format!("{id} has changed"));
            }
        }
        let is_costly = [
            "/azureFirewalls/",
            "/virtualNetworkGateways/",
            "/dnsResolvers/",
        ]
        .iter()
        .any(|it| request.path.contains(it));
        if request.method == "DELETE" && is_costly && !self.is_deleting {
            call("something that stays declared is deleted".into());
        }
        if let Some(connection) = sim
            .get(&in_hub("connections/office"))
            .filter(|it| it["properties"]["sharedKey"] != SHARED_KEY)
        {
            call(format!(
                "the tunnel has the key {}",
                connection["properties"]["sharedKey"]
            ));
        }
        // No route is written to an address that the firewall does not have.
        if request.method == "PUT" && request.path.contains("/routeTables/") && request.status < 300
        {
            let hops = json::strings(
                &sim.get(&request.path).unwrap_or_default(),
                "/properties/routes/*/properties/nextHopIpAddress",
            );
            let firewall = sim.get(&in_hub("azureFirewalls/fw")).unwrap_or_default();
            if hops.iter().any(|it| {
                firewall["properties"]["ipConfigurations"][0]["properties"]["privateIPAddress"]
                    != *it
            }) {
                call(format!("routes lead to {hops:?}"));
            }
        }
    }
}

/// Without what Azure chooses, and in an order of its own.
fn essential(value: &Value) -> Value {
    const AZURES_OWN: [&str; 10] = [
        "etag",
        "provisioningState",
        "resourceGuid",
        "size",
        "ipAddress",
        "bgpSettings",
        "systemData",
        "tags",
        "remoteVirtualNetworkEncryption",
        "hasBgpOverride",
    ];
    match value {
        Value::Object(map) => map
            .iter()
            .filter(|(key, _)| !AZURES_OWN.contains(&key.as_str()))
            .map(|(key, it)| (key.clone(), essential(it)))
            .filter(|(_, it)| *it != json!([]))
            .collect(),
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(essential).collect();
            items.sort_by_key(Value::to_string);
            items.into()
        }
        Value::String(text) => text.to_lowercase().into(),
        other => other.clone(),
    }
}

fn state(sim: &Sim) -> BTreeMap<String, Value> {
    all_bodies(sim)
        .iter()
        .map(|it| (it["id"].to_string().to_lowercase(), essential(it)))
        .collect()
}

fn add_theirs(sim: &Sim, rng: &mut Rng, referee: &Mutex<Referee>) {
    let (path, properties) = match rng.bool() {
        true => (
            format!("{POLICY}/ruleCollectionGroups/theirs"),
            json!({ "priority": 5000, "ruleCollections": [] }),
        ),
        false => (
            "dnsForwardingRulesets/office/forwardingRules/theirs".into(),
            json!({ "domainName": "theirs.example.", "targetDnsServers": [{ "ipAddress": "192.168.9.9" }] }),
        ),
    };
    if let Ok(made) = sim.put(&in_hub(&path), json!({ "properties": properties })) {
        referee
            .lock()
            .unwrap()
            .theirs
            .insert(in_hub(&path), essential(&made["properties"]));
    }
}

/// Someone removes a part of ours.
fn drift(sim: &Sim, rng: &mut Rng) {
    let is_removable = |id: &String| {
        [
            "/ruleCollectionGroups/",
            "/forwardingRules/",
            "/virtualNetworkLinks/",
            "/connections/",
        ]
        .iter()
        .any(|it| id.contains(it))
            && !id.contains("theirs")
    };
    let ours: Vec<_> = all_bodies(sim)
        .iter()
        .filter_map(|it| json::string(it, "/id"))
        .filter(is_removable)
        .collect();
    if let Some(id) = rng.choice(ours) {
        drop(sim.delete(&id));
    }
}

async fn play(seed: u64) {
    fastrand::seed(0);
    let rng = &mut Rng::with_seed(seed);
    let mut operator = operator();
    operator.approves = true;
    let sim = operator.sim.clone();
    let referee = Arc::new(Mutex::new(Referee::default()));
    let watching = referee.clone();
    sim.after_each(move |sim, request| {
        if request.is_write() || request.is_poll() {
            watching.lock().unwrap().judge(sim, request);
        }
    });

    let mut manifests = [0, 1, 2].map(|number| random_manifest(rng, number));
    manifests.iter().for_each(|it| operator.apply(it));
    for _ in 0..rng.usize(6..16) {
        match rng.u8(..8) {
            0..3 => {
                let number = rng.u8(..3);
                manifests[usize::from(number)] = random_manifest(rng, number);
                operator.apply(&manifests[usize::from(number)]);
            }
            3 | 4 => sim.add_fault(bad_day(rng)),
            5 => add_theirs(&sim, rng, &referee),
            6 => drift(&sim, rng),
            _ => {}
        }
        // A pass that is cut short is a crash.
        operator
            .run_for(Duration::from_millis(rng.u64(..6000)))
            .await;
        operator.restart(rng.u8(..4) == 0);
    }
    sim.clear_faults();
    operator.settle().await;
    operator.settle().await;
    assert_quiet(&mut operator).await;
    assert_eq!(referee.lock().unwrap().foul, None, "seed {seed}");

    for id in std::mem::take(&mut referee.lock().unwrap().theirs).keys() {
        sim.delete(id).unwrap();
    }
    let mut fresh = super::operator();
    fresh.approves = true;
    fresh.converge(&manifests.each_ref()).await;
    let [found, wanted] = [&sim, &fresh.sim].map(state);
    for id in found.keys().chain(wanted.keys()) {
        assert_eq!(found.get(id), wanted.get(id), "seed {seed}: {id}");
    }

    referee.lock().unwrap().is_deleting = true;
    NAMES.iter().for_each(|name| operator.delete(name));
    for _ in 0..rng.usize(..4) {
        sim.add_fault(bad_day(rng));
        if operator
            .run_for(Duration::from_millis(rng.u64(..4000)))
            .await
        {
            break;
        }
        operator.restart(false);
    }
    sim.clear_faults();
    operator.settle().await;
    assert_eq!(
        (inventory(&sim), referee.lock().unwrap().foul.take()),
        (Vec::new(), None),
        "seed {seed}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_sample_of_histories_of_a_hub_keeps_the_promises() {
    let first = size("FIRST_SEED", 0) as u64;
    for seed in first..first + size("HUB_HISTORIES", 1) as u64 {
        println!("seed {seed}");
        play(seed).await;
    }
}
