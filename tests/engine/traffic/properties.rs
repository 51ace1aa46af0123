//! The model of sets against an evaluator of single packets that shares no code with it.

use std::{borrow::Cow, collections::BTreeSet, net::IpAddr};

use fastrand::Rng;
use ipnet::IpNet;
use serde_json::Value;

use super::{
    Generator, PLAIN, ZONES,
    naive::{Fate, Oracle, Packet},
    networks, parsed, size,
};
use crate::{
    model::json,
    traffic::{Bodies, Comparison, Network, ProtocolPorts, Reachability, reach},
};

const FLOWS_IN_A_NETWORK: usize = 40;
const FIRST_CLIENT_PORT: u16 = 1024;

/// A source port from each stretch that the rules tell apart.
fn source_ports(resources: &[Value]) -> BTreeSet<u16> {
    let places = [
        "/properties/securityRules/*/properties/sourcePortRange",
        "/properties/securityRules/*/properties/sourcePortRanges/*",
        "/properties/sourcePortRanges/*",
        "/value/*/properties/sourcePortRanges/*",
    ];
    let written = resources
        .iter()
        .flat_map(|body| places.iter().flat_map(|at| json::texts(body, at)));
    let bounds = written
        .flat_map(|it| it.split('-'))
        .filter_map(|it| it.parse::<u16>().ok());
    let starts = bounds.flat_map(|port| [port, port.saturating_add(1)]);
    starts.chain([0, FIRST_CLIENT_PORT]).collect()
}

/// One, two or four addresses around this one, and those of them that a machine could have.
fn around(address: IpAddr, rng: &mut Rng, oracle: &Oracle) -> (IpNet, Vec<IpAddr>) {
    let length = IpNet::from(address).prefix_len() - rng.u8(0..3);
    let range = IpNet::new(address, length).unwrap().trunc();
    let all = range
        .subnets(range.max_prefix_len())
        .unwrap()
        .map(|it| it.addr());
    (range, all.filter(|it| oracle.is_usable(*it)).collect())
}

#[test]
fn a_flow_has_the_verdict_that_its_packets_have_one_by_one() {
    judge_flows(PLAIN);
}

#[test]
fn so_has_a_flow_through_a_hub() {
    judge_flows(ZONES);
}

fn judge_flows(generator: Generator) {
    let flows = size("FLOWS", 1200);
    let mut seen = [0; 4];
    let mut faults = Vec::new();
    for seed in size("FIRST_SEED", 0) as u64.. {
        let rng = &mut Rng::with_seed(seed);
        let resources = (generator.network)(rng);
        let host = (generator.host)(rng);
        let oracle = match host {
            Some(host) => Oracle::new(&resources).asking_for(host),
            None => Oracle::new(&resources),
        };
        let bodies = parsed(&resources);
        let network = Network::new(&bodies);
        let source_ports = source_ports(&resources);

        let places = [
            "/properties/subnets/*/properties/addressPrefix",
            "/properties/subnets/*/properties/addressPrefixes/*",
        ];
        let subnets: Vec<_> = resources
            .iter()
            .flat_map(|body| places.iter().flat_map(|at| json::texts(body, at)))
            .filter_map(|text| text.parse::<ipnet::IpNet>().ok())
            .collect();
        let is_in_subnet = |address: &IpAddr| subnets.iter().any(|it| it.contains(address));

        for _ in 0..FLOWS_IN_A_NETWORK {
            let source = (generator.address)(rng, &resources);
            let mut candidates = (0..20).map(|_| (generator.address)(rng, &resources));
            let Some(destination) = candidates.find(|it| it.is_ipv4() == source.is_ipv4()) else {
                continue;
            };
            let [(from, sources), (to, destinations)] =
                [source, destination].map(|it| around(it, rng, &oracle));
            let is_in_scope =
                sources.iter().all(is_in_subnet) || destinations.iter().all(is_in_subnet);
            if sources.is_empty() || destinations.is_empty() || !is_in_scope {
                continue;
            }
            let protocol = ["Tcp", "Udp", "Tcp", "Udp", "Icmp"][rng.usize(0..5)];
            let first = if protocol == "Icmp" {
                0
            } else {
                networks::port(rng)
            };
            let ports = first..=first.saturating_add(rng.u16(0..2) * u16::from(protocol != "Icmp"));

            let are_single = [sources.len() == 1, destinations.len() == 1];
            let fates_from = |source_ports: &[u16]| {
                let mut fates = Vec::new();
                for &source in &sources {
                    for &destination in &destinations {
                        for port in ports.clone() {
                            fates.extend(source_ports.iter().map(|&source_port| {
                                let packet = Packet {
                                    source,
                                    destination,
                                    protocol,
                                    source_port,
                                    port,
                                };
                                oracle.fate_between(packet, are_single)
                            }));
                        }
                    }
                }
                [Fate::Passes, Fate::Dropped, Fate::Undecided].map(|it| fates.contains(&it))
            };
            let (of_strangers, of_clients): (Vec<_>, Vec<_>) = source_ports
                .iter()
                .partition(|port| **port < FIRST_CLIENT_PORT);
            let [mut passes, is_dropped, mut is_undecided] = fates_from(&of_clients);
            let expected = match (is_dropped, is_undecided) {
                (true, _) => Reachability::Denied,
                (false, true) => Reachability::Unknown,
                (false, false) => Reachability::Allowed,
            };

            // That nothing passes is a claim about every source port.
            if !passes && !is_undecided {
                [passes, _, is_undecided] = fates_from(&of_strangers);
            }
            let service =
                ProtocolPorts::parse(protocol, &[&format!("{first}-{}", ports.end())]).unwrap();
            let answer = reach(
                &network,
                [&from.to_string(), &to.to_string()],
                &service,
                None,
                host,
            )
            .unwrap();
            let found_passing =
                answer.verdict == Reachability::Allowed || !answer.passes.is_empty();
            let found = (answer.verdict, found_passing, !answer.undecided.is_empty());
            if found != (expected, passes, is_undecided) {
                faults.push(format!("seed {seed}: {from} to {to}, {protocol} {ports:?}, {host:?} should be {:?}\n{}", (expected, passes, is_undecided), answer.lines().join("\n")));
            }
            seen[if answer.partial { 3 } else { expected as usize }] += 1;
        }
        if seen.iter().sum::<usize>() >= flows {
            break;
        }
    }
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(6)].join("\n\n")
    );
    println!("allowed, denied, unknown and denied in part: {seen:?}");
    assert!(seen.iter().all(|count| *count > flows / 100), "{seen:?}");
}

/// Takes one item out of a list in a body, or one reference, or turns one flag.
fn damage(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Bool(flag) => *flag = !*flag,
        Value::Array(items) if !items.is_empty() => {
            let index = rng.usize(..items.len());
            let is_rule = items[index]["properties"]
                .get("priority")
                .or(items[index]["properties"].get("nextHopType"))
                .is_some();
            if is_rule || rng.u8(0..4) == 0 || !items[index].is_object() {
                items.remove(index);
            } else {
                damage(&mut items[index]["properties"], rng);
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            let key = fields
                .keys()
                .nth(rng.usize(..fields.len()))
                .unwrap()
                .clone();
            if fields[&key].is_string() || fields[&key].get("id").is_some() {
                fields.remove(&key);
            } else {
                damage(&mut fields[&key], rng);
            }
        }
        _ => {}
    }
}

#[test]
fn a_comparison_follows_every_packet_whose_fate_changes() {
    let count = size("COMPARISONS", 40);
    let with_changes = compare_each(0..count as u64);
    assert!(with_changes > count / 4, "{with_changes}");
}

/// In each, only one state knows a service tag that a firewall's rule names.
#[test]
fn so_it_does_when_a_service_tag_changes() {
    compare_each([
        171, 449, 513, 1299, 1397, 1705, 1771, 1963, 2399, 2627, 2655, 3423, 3609, 3743, 3959,
    ]);
}

/// Returns how many of the edits open or cut a flow.
fn compare_each(seeds: impl IntoIterator<Item = u64>) -> usize {
    let mut with_changes = 0;
    let mut faults = Vec::new();
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed / 2);
        let resources = ([PLAIN, ZONES][seed as usize % 2].network)(rng);
        let mut edited = resources.clone();
        for _ in 0..rng.u8(1..4) {
            let index = rng.usize(..edited.len());
            // An admin or firewall rule that lacks a field is refused, so its body goes whole.
            let is_strict = [
                "access",
                "ruleCollections",
                "networkRuleCollections",
                "addressPrefixes",
            ]
            .iter()
            .any(|it| edited[index]["properties"].get(it).is_some());
            if is_strict || edited[index].get("value").is_some() {
                edited.remove(index);
            } else {
                damage(&mut edited[index]["properties"], rng);
            }
        }
        let original = parsed(&resources);
        let mut changed: Bodies = parsed(&edited);
        // The states of a plan share what no edit touches, and the comparison makes use of that.
        for (id, body) in &original {
            changed
                .get_mut(id)
                .filter(|it| *it == body)
                .into_iter()
                .for_each(|it| *it = Cow::Borrowed(body));
        }
        let bodies = [&original, &changed];
        let [one, other] = &bodies.map(Network::new);
        let home = bodies[0].keys().find(|id| id.is_vnet()).unwrap();
        let (before, after) = if rng.bool() {
            (one, other)
        } else {
            (other, one)
        };
        let comparison = Comparison {
            before,
            after,
            home,
        };
        if let Some(flow) = comparison.first_missed() {
            faults.push(format!("seed {seed}: {flow}"));
        }
        let changes = comparison.changes();
        with_changes += usize::from(!changes.opened.is_empty() || !changes.cut.is_empty());
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    with_changes
}
