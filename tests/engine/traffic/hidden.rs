//! A sure answer stays true, and sure, when something that the network refers to is read after all.

use super::reach;
use std::net::IpAddr;

use fastrand::Rng;
use serde_json::Value;

use super::{Generator, PLAIN, ZONES, networks, parsed, size};
use crate::{
    model::json,
    traffic::{Network, ProtocolPorts, Reachability},
};

const FLOWS_FOR_EACH_HIDING: usize = 12;

fn is_referred_to(resource: &Value, others: &[Value]) -> bool {
    let id = resource["id"].as_str().unwrap().to_lowercase();
    let spellings = [format!("{id}\""), format!("{id}/")];
    others.iter().any(|other| {
        let text = other.to_string().to_lowercase();
        spellings.iter().any(|it| text.contains(it))
    })
}

/// Whether the bodies show that the address belongs to some vnet. If only the hidden one does, the
/// two questions are about different ends: a vnet's address, and a stranger's.
fn lies_in_azure(address: IpAddr, resources: &[Value]) -> bool {
    let places = [
        "/properties/addressSpace/addressPrefixes/*",
        "/properties/virtualNetworkPeerings/*/properties/remoteAddressSpace/addressPrefixes/*",
    ];
    let mut ranges = resources
        .iter()
        .flat_map(|body| places.iter().flat_map(|at| json::texts(body, at)))
        .filter_map(|text| text.parse::<ipnet::IpNet>().ok());
    ranges.any(|range| range.contains(&address))
}

#[test]
fn hiding_a_resource_never_gives_a_sure_verdict_that_the_whole_network_does_not() {
    hide_each(PLAIN, size("NETWORKS", 9));
}

#[test]
fn nor_does_hiding_a_part_of_a_hub() {
    hide_each(ZONES, size("NETWORKS", 9) / 3);
}

fn hide_each(generator: Generator, count: usize) {
    let mut sure = 0;
    let mut made_vague = 0;
    let mut faults = Vec::new();

    for seed in 0..count as u64 {
        let rng = &mut Rng::with_seed(seed);
        let resources = (generator.network)(rng);
        let whole_bodies = parsed(&resources);
        let whole = Network::new(&whole_bodies);

        for index in 0..resources.len() {
            let mut visible = resources.clone();
            let hidden = visible.remove(index);
            if !is_referred_to(&hidden, &visible) {
                continue;
            }
            let partial_bodies = parsed(&visible);
            let partial = Network::new(&partial_bodies);

            for _ in 0..FLOWS_FOR_EACH_HIDING {
                let ends = [(); 2].map(|()| (generator.address)(rng, &resources));
                let protocol = ["tcp", "udp", "icmp"][rng.usize(0..3)];
                let service =
                    ProtocolPorts::parse(protocol, &[&networks::port(rng).to_string()]).unwrap();
                if ends
                    .iter()
                    .any(|end| lies_in_azure(*end, &resources) != lies_in_azure(*end, &visible))
                {
                    continue;
                }
                let [from, to] = ends.map(|end| end.to_string());
                let ask = |network| reach(network, [&from, &to], &service, None);
                let (Ok(seen), Ok(truth)) = (ask(&partial), ask(&whole)) else {
                    continue;
                };

                if seen.verdict == Reachability::Unknown {
                    made_vague += usize::from(truth.verdict != Reachability::Unknown);
                    continue;
                }
                sure += 1;
                // An end whose interface was not read is judged at its subnet's edge, and says so.
                let is_at_the_edge = seen.verdict == Reachability::Allowed
                    && !seen.assumes.is_empty()
                    && hidden["id"]
                        .to_string()
                        .to_lowercase()
                        .contains("/networkinterfaces/");
                // Without the hub nothing shows a firewall, and the answer says that it takes none to publish.
                let is_behind_unread_hub = hidden["type"] == "Microsoft.Network/virtualNetworks"
                    && seen
                        .assumes
                        .iter()
                        .any(|it| it.contains("does not publish it"));
                let is_all_closed = seen.verdict == Reachability::Denied && !seen.partial;
                if (seen.verdict != truth.verdict || is_all_closed && truth.partial)
                    && !is_at_the_edge
                    && !is_behind_unread_hub
                {
                    faults.push(format!(
                        "seed {seed}, {from} to {to}, {service:?}, without {}:\n{}\nbut with it:\n{}",
                        hidden["id"], seen.lines().join("\n"), truth.lines().join("\n")
                    ));
                }
            }
        }
    }
    println!("{sure} sure verdicts, and {made_vague} that hiding made unknown");
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(6)].join("\n\n")
    );
    assert!(
        sure > count * 25 / 2 && made_vague > count * 5 / 4,
        "{sure} {made_vague}"
    );
}
