//! NAT gateways.

use azure_mgmt_network::package_2024_03::models;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Placement, is_ours_to_write, link, located, nearest_holder,
    public_ip::{self, Need, PublicIp},
    subnet::{Asked, Layout, Point, Role, Siting, Slot},
    tagged, variant,
};
use crate::model::{Draft, Field, Kind, ResourceId, Spec, View, json};

/// A NAT gateway.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct NatGateway {
    /// Its name, in the object's group. A new IPv4 node or cluster subnet has a default.
    #[schemars(extend("x-is" = "name"))]
    pub name: Option<String>,
    /// Its Azure ID, in any group. In a spec it says that it already exists, so aznet does not create it.
    #[schemars(extend("x-is" = "id"))]
    pub id: Option<String>,
    /// The availability zone to place it in. It is set at creation.
    #[schemars(extend("x-is" = "zones"))]
    pub zones: Vec<String>,
    /// Its public address. The default name is `pip-` followed by the gateway's.
    pub ip: PublicIp,
}

const ADDRESS_LIST: &str = "/properties/publicIpAddresses";
const ADDRESSES: &str = "/properties/publicIpAddresses/*/id";

/// How far to look for the number in a name that the ledger holds only as a hash.
const MAX_ORDINAL: usize = 255;

pub static KIND: Kind = Kind {
    noun: "NAT gateway",
    arm_type: "Microsoft.Network/natGateways",
    condition: "NATGatewaysReady",
    fields: &[
        Field::Fixed { at: "/location" },
        Field::Fixed { at: "/zones" },
        Field::Members { at: ADDRESS_LIST, key: "/id", fields: &[], vital: false },
    ],
    references: &[ADDRESSES],
    users: &["/properties/subnets/*/id"],
    ..Kind::NETWORK
};

pub static POINT: Point = Point {
    kind: &KIND,
    at: "/properties/natGateway",
    field: "natGateway",
    asked: |subnet| {
        let NatGateway { name, id, zones, ip } = &subnet.nat_gateway;
        Asked {
            name: name.as_deref(),
            id: id.as_deref(),
            has_content: !zones.is_empty() || *ip != PublicIp::default(),
            vital: false,
        }
    },
    named: |siting, name| siting.group.network("natGateways", name),
    customary,
    suffix: "natgw",
    holds_claims: false,
    possible_defaults: Some(possible_defaults),
};

fn customary(siting: &Siting) -> Option<ResourceId> {
    let Siting { view, slot, slots, .. } = *siting;
    let ending = match (slot.declared.role.filter(|_| !slot.has_ipv6())?, slot.ordinal) {
        (Role::Cluster, _) => "natgw".into(),
        (Role::Node, Some(ordinal)) => format!("node-natgw-{ordinal}"),
        (Role::Node, None) => "node-natgw".into(),
        (Role::ControlPlane | Role::Bastion, _) => return None,
    };
    let id = ending_in(siting, &ending);
    // A node subnet that is put in front of another must not take its gateway.
    let is_bare = slot.ordinal.is_some() && view.peek(&slot.id).and_then(|body| POINT.found(body)).is_none();
    let has_it = |other: &Slot| view.peek(&other.id).is_some() && POINT.was_chosen(view, &other.id, &id);
    Some(if is_bare && slots.iter().any(has_it) { spare(siting) } else { id })
}

fn ending_in(siting: &Siting, ending: &str) -> ResourceId {
    (POINT.named)(siting, &format!("{}-{ending}", siting.stem))
}

fn spare(siting: &Siting) -> ResourceId {
    ending_in(siting, &format!("{}-{}", siting.slot.id.name(), POINT.suffix))
}

fn possible_defaults(siting: &Siting) -> Vec<ResourceId> {
    let numbered = (1..=MAX_ORDINAL).map(|ordinal| format!("node-natgw-{ordinal}"));
    let endings = ["natgw".into(), "node-natgw".into()].into_iter().chain(numbered);
    endings.map(|ending| ending_in(siting, &ending)).chain([spare(siting)]).collect()
}

pub fn draft(scope: &impl Placement, view: &View, layout: &Layout, draft: &mut Draft) {
    for shared in layout.shared(&POINT) {
        let (id, nothing) = (shared.id, PublicIp::default());
        let declarations = || shared.slots.iter().map(|slot| &slot.declared.nat_gateway);
        let declared = declarations().map(|gateway| &gateway.ip).find(|ip| **ip != nothing).unwrap_or(&nothing);
        let attached = view.get(id).body().and_then(|body| own_address(view, id, body));
        let need =
            Need::new(scope.group(), format!("{}.ip", shared.path), declared, attached, &format!("pip-{}", id.name()));
        let is_ours = is_ours_to_write(view, id, shared.presence);
        let public_ip_addresses = (is_ours || declared.name.is_some()).then(|| link(&need.id)).into_iter().collect();
        let predecessor = predecessor(view, layout, &need.id).filter(|_| is_ours);
        if let Some(id) = &predecessor {
            let emptied = models::NatGateway { resource: located(scope), ..Default::default() };
            draft.specs.push(Spec { is_leaving: true, ..tagged(scope, &KIND, id.clone(), &shared.path, emptied) });
        }
        public_ip::draft(scope, view, need, is_ours, draft);
        let model = models::NatGateway {
            resource: located(scope),
            sku: Some(models::NatGatewaySku { name: Some(variant("Standard")) }),
            properties: Some(models::NatGatewayPropertiesFormat { public_ip_addresses, ..Default::default() }),
            zones: declarations()
                .map(|gateway| gateway.zones.clone())
                .find(|zones| !zones.is_empty())
                .unwrap_or_default(),
            etag: None,
        };
        let mut spec = tagged(scope, &KIND, id.clone(), &shared.path, model);
        spec.presence = shared.presence;
        spec.after.extend(predecessor);
        spec.holder = nearest_holder(scope, view);
        draft.specs.push(spec);
    }
}

/// Others may add addresses. The gateway's ledger tells ours from those even while ours cannot be read.
fn own_address(view: &View, gateway: &ResourceId, body: &serde_json::Value) -> Option<ResourceId> {
    let is_recorded = |address: &ResourceId| view.recorded(gateway, &format!("{ADDRESS_LIST}/{address}"));
    json::ids(body, &[ADDRESSES]).into_iter().min_by_key(|address| (!is_recorded(address), !view.owns(address)))
}

/// A gateway of ours that has `address` and that all its subnets are leaving. It has to let go first: its subnets wait
/// for its successor, and Azure gives an address to one gateway only.
fn predecessor(view: &View, layout: &Layout, address: &ResourceId) -> Option<ResourceId> {
    let id = json::id(view.get(address).body()?, "/properties/natGateway/id")?;
    let is_ours = |subnet: &ResourceId| layout.slots.iter().any(|slot| slot.id == *subnet && slot.is_ours);
    let is_deserted = layout.attached(&POINT).all(|(_, attachment)| attachment.id != id)
        && json::ids(view.peek(&id)?, KIND.users).iter().all(is_ours);
    (is_deserted && view.owns(&id)).then_some(id)
}

pub fn observe(view: &View, group: &ResourceId, id: &ResourceId) -> NatGateway {
    let body = view.get(id).body().unwrap_or(&serde_json::Value::Null);
    let address = own_address(view, id, body);
    NatGateway {
        name: json::string(body, "/name").or_else(|| Some(id.name().into())),
        id: json::string(body, "/id").or_else(|| Some(id.to_string())),
        zones: json::strings(body, "/zones/*"),
        ip: address.map(|address| public_ip::observe(view, group, &address)).unwrap_or_default(),
    }
}
