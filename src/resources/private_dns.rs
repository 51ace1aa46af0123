//! The private DNS zone of an internal API server, its links and its record. ARM's models do not cover these.

use std::net::IpAddr;

use serde_json::json;

use super::{Placement, tagged};
use crate::model::{
    Draft, Field, Finding, Key, Kind, Marking, Query, Reason, Removal, ResourceId, Seen, Severity, Spec, Standing,
    View, json as body,
};

pub trait PrivateDnsScope: Placement {
    /// The zone that holds the API server's name, if it has a private one.
    fn zone(&self, cluster: &str) -> Option<ResourceId>;
    /// Whether that zone is aznet's business.
    fn provides_zone(&self) -> bool;
    /// The vnets to link besides our own.
    fn peers(&self) -> Vec<ResourceId>;
}

const PATH: &str = "spec.networkSpec.privateDNSZoneName";
const RECORD_NAME: &str = "apiserver";
const LINKS: &str = "virtualNetworkLinks";
const LINKED: &str = "/properties/virtualNetwork/id";
/// A stored format, like the ledger.
const RECORD_OWNER: &str = "/properties/metadata/aznetowner";

const PRIVATE_DNS: Kind =
    Kind { api_version: "2020-06-01", marking: Marking::Tags { limit: 15, refused_in_keys: " :()" }, ..Kind::NETWORK };

pub static ZONE: Kind = Kind {
    noun: "private DNS zone",
    arm_type: "Microsoft.Network/privateDnsZones",
    condition: "PrivateDNSZoneReady",
    listed: &[LINKS, "ALL"],
    removal: Removal::Container,
    ..PRIVATE_DNS
};

pub static LINK: Kind = Kind {
    noun: "private DNS link",
    arm_type: "Microsoft.Network/privateDnsZones/virtualNetworkLinks",
    condition: "PrivateDNSLinkReady",
    fields: &[Field::Fixed { at: LINKED }],
    references: &[LINKED],
    ..PRIVATE_DNS
};

const RECORD: Kind = Kind {
    noun: "DNS record",
    condition: "PrivateDNSRecordReady",
    marking: Marking::Property { at: RECORD_OWNER },
    ..PRIVATE_DNS
};

pub static A_RECORD: Kind = Kind {
    arm_type: "Microsoft.Network/privateDnsZones/A",
    fields: &[Field::kept(RECORD_OWNER), Field::kept("/properties/ttl"), Field::kept("/properties/aRecords")],
    ..RECORD
};

pub static AAAA_RECORD: Kind = Kind {
    arm_type: "Microsoft.Network/privateDnsZones/AAAA",
    fields: &[Field::kept(RECORD_OWNER), Field::kept("/properties/ttl"), Field::kept("/properties/aaaaRecords")],
    ..RECORD
};

pub fn host(zone: &ResourceId) -> String {
    format!("{RECORD_NAME}.{}", zone.name())
}

/// `address` is the API server's, once it is known.
pub fn draft(scope: &impl PrivateDnsScope, view: &View, address: Option<IpAddr>, draft: &mut Draft) {
    let Some(zone) = scope.zone(view.cluster_name()).filter(|_| scope.provides_zone()) else { return };
    draft.specs.push(global(scope, &ZONE, zone.clone(), json!({})));
    let can_see_inside = match view.get(&zone) {
        Seen::Present(_) => {
            !matches!(view.ask(Query::Children(zone.clone(), LINKS)), Seen::Unknown)
                && view.standing(&zone) != Standing::Unknown
        }
        seen => matches!(seen, Seen::Absent),
    };
    if !can_see_inside {
        draft.named.extend(view.children(&zone).into_iter().map(|(id, _)| id.clone()));
        return;
    }
    for vnet in [view.tenancy.anchor.clone()].into_iter().chain(scope.peers()) {
        let properties = json!({ "virtualNetwork": { "id": vnet.as_str() }, "registrationEnabled": false });
        let id = link_id(view, &zone, &vnet, draft);
        draft.specs.push(global(scope, &LINK, id, properties));
    }
    match address {
        Some(address) => record(view, &zone, address, draft),
        // Looking is what lets a deletion find it.
        None => draft.named.extend(
            ["A", "AAAA"].map(|it| zone.child(it, RECORD_NAME)).into_iter().filter(|id| view.get(id).body().is_some()),
        ),
    }
}

fn global(scope: &impl Placement, kind: &'static Kind, id: ResourceId, properties: serde_json::Value) -> Spec {
    Spec {
        labels: Default::default(),
        ..tagged(scope, kind, id, PATH, json!({ "location": "global", "properties": properties }))
    }
}

/// Azure allows one link between a zone and a vnet, so one that exists is the one, whatever it is called.
fn link_id(view: &View, zone: &ResourceId, vnet: &ResourceId, draft: &Draft) -> ResourceId {
    let existing = view.children(zone).into_iter().find(|(_, link)| body::id(link, LINKED).as_ref() == Some(vnet));
    let customary = zone.child(LINKS, &format!("{}-link", vnet.name()));
    // Vnets in different groups often have the same name.
    let is_taken = view.peek(&customary).is_some() || draft.specs.iter().any(|spec| spec.id == customary);
    match existing {
        Some((id, _)) => id.clone(),
        None if is_taken => zone.child(LINKS, &format!("{}-link-{}", vnet.name(), Key::new("", vnet, ""))),
        None => customary,
    }
}

fn record(view: &View, zone: &ResourceId, address: IpAddr, draft: &mut Draft) {
    let (kind, collection, list, field) = if address.is_ipv4() {
        (&A_RECORD, "A", "aRecords", "ipv4Address")
    } else {
        (&AAAA_RECORD, "AAAA", "aaaaRecords", "ipv6Address")
    };
    let id = zone.child(collection, RECORD_NAME);
    let mut wanted = json!({ "properties": { "ttl": 300, list: [{ field: address }] } });
    body::set(&mut wanted, RECORD_OWNER, Some(json!(view.tenancy.owner)));
    if let (Standing::Foreign, Some(actual)) = (view.standing(&id), view.peek(&id)) {
        wanted = json!({});
        let found = body::texts(actual, &format!("/properties/{list}/*/{field}"));
        if !found.iter().any(|found| found.parse() == Ok(address)) {
            let why = format!(
                "is foreign and points to {found:?}, not to the API server's {address}. Name another zone, or have its owner change it"
            );
            draft.findings.push(Finding::about(kind, &id, Severity::Stuck, Reason::ForeignDiffers, &why));
        }
    }
    draft.specs.push(Spec::new(kind, id, PATH, wanted));
}
