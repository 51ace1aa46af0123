//! Puts what each kind observed at the path where the spec declares it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::ClusterScope;
use crate::{
    api::{Endpoint, Network, Zone},
    model::{ResourceId, View, json},
    resources::{
        bastion,
        load_balancer::{self, LoadBalancerScope},
        nat_gateway, peering,
        private_dns::{self, PrivateDnsScope},
        private_endpoint,
        route_table::{self, RouteTable},
        security_group::{self, SecurityGroup},
        subnet::{self, Layout, Subnet},
        vnet,
    },
};

/// A shared security group or table is spelt out under each of its subnets until this many entries have been
/// repeated, and then only named. Without a bound, status could outgrow what Kubernetes stores.
const MAX_REPEATED_ENTRIES: usize = 500;

pub fn network(scope: &ClusterScope, view: &View) -> Network {
    let mut network = Network {
        resource_group: view.get(&scope.group).body().and_then(|body| json::string(body, "/name")),
        location: view.peek(&scope.tenancy.anchor).and_then(|body| json::string(body, "/location")),
        ..Network::default()
    };
    let Some(vnet) = vnet::observe(view) else { return network };
    network.network_spec.vnet =
        vnet::Vnet { peerings: peering::observe(scope, view, scope.observe_everything), ..vnet };
    network.bastion_spec.azure_bastion = bastion::observe(scope, view);

    let layout = Layout::resolve(scope, view);
    let mut subnets =
        Subnets { scope, view, security_groups: BTreeMap::new(), route_tables: BTreeMap::new(), repeated: 0 };
    for slot in &layout.slots {
        let Some(subnet) = view.peek(&slot.id).map(|body| subnets.observe(body, &slot.declared)) else { continue };
        if slot.path.starts_with("spec.bastionSpec") {
            network.bastion_spec.azure_bastion.get_or_insert_default().subnet = subnet;
        } else {
            network.network_spec.subnets.push(subnet);
        }
    }
    if scope.observe_everything {
        let declared: BTreeSet<_> = layout.slots.iter().map(|slot| &slot.id).collect();
        let others = view.children(&scope.tenancy.anchor).into_iter();
        let others = others.filter(|(id, _)| id.collection() == "subnets" && !declared.contains(id));
        network.network_spec.subnets.extend(others.map(|(_, body)| subnets.observe(body, &Subnet::default())));
    }
    add_control_plane(scope, view, &layout, &mut network);
    network
}

fn add_control_plane(scope: &ClusterScope, view: &View, layout: &Layout, network: &mut Network) {
    let (spec, observed, found) = (&scope.spec, &mut network.network_spec, load_balancer::observe(scope, view, layout));
    (observed.api_server_lb, observed.additional_api_server_lb_ports) = (found.api_server, found.additional_ports);
    (observed.node_outbound_lb, observed.control_plane_outbound_lb) =
        (found.node_outbound, found.control_plane_outbound);

    let zone = scope.zone(view.cluster_name());
    if let Some(zone) = zone.as_ref().filter(|zone| !scope.provides_zone() || view.peek(zone).is_some()) {
        observed.private_dns_zone_name = Some(zone.name().into());
        observed.private_dns_zone_resource_group = Some(zone.group_name().into());
        observed.private_dns_zone = spec.network_spec.private_dns_zone.clone();
    }
    let host =
        zone.map(|zone| private_dns::host(&zone)).or(found.public_host).filter(|_| observed.api_server_lb.is_some());
    let declared = &spec.control_plane_endpoint;
    let port = scope.balancers().frontend_port.or_else(|| Some(load_balancer::ports(scope, view)?.frontend));
    if let (Some(host), Some(_)) = (declared.host.clone().or(host), port) {
        network.control_plane_endpoint = Endpoint { host: Some(host), port };
    }

    if spec.has_control_plane() && spec.extended_location.is_none() {
        let domain = |name: String| {
            let declared = spec.failure_domains.get(&name);
            let control_plane = declared.is_none_or(|domain| domain.control_plane == Some(true));
            Zone {
                control_plane,
                attributes: declared.map(|domain| domain.attributes.clone()).unwrap_or_default(),
                name,
            }
        };
        network.failure_domains = view.zones(&scope.group, &spec.location).into_iter().flatten().map(domain).collect();
    }
}

struct Subnets<'a> {
    scope: &'a ClusterScope,
    view: &'a View<'a>,
    security_groups: BTreeMap<ResourceId, SecurityGroup>,
    route_tables: BTreeMap<ResourceId, RouteTable>,
    repeated: usize,
}

impl Subnets<'_> {
    fn observe(&mut self, body: &Value, declared: &Subnet) -> Subnet {
        let (view, mut subnet) = (self.view, subnet::observe(body, declared.role));
        let mut fits = |is_repeat: bool, entries: usize| {
            self.repeated += if is_repeat { entries } else { 0 };
            !is_repeat || self.repeated <= MAX_REPEATED_ENTRIES
        };
        if let Some(id) = security_group::POINT.found(body) {
            let is_repeat = self.security_groups.contains_key(&id);
            let whole = self.security_groups.entry(id).or_insert_with_key(|id| security_group::observe(view, id));
            subnet.security_group = if fits(is_repeat, whole.security_rules.len() + whole.tags.len()) {
                whole.clone()
            } else {
                SecurityGroup { name: whole.name.clone(), id: whole.id.clone(), ..SecurityGroup::default() }
            };
        }
        if let Some(id) = route_table::POINT.found(body) {
            let is_repeat = self.route_tables.contains_key(&id);
            let whole = self.route_tables.entry(id).or_insert_with_key(|id| route_table::observe(view, id));
            subnet.route_table = if fits(is_repeat, whole.routes.len()) {
                whole.clone()
            } else {
                RouteTable { name: whole.name.clone(), id: whole.id.clone(), ..RouteTable::default() }
            };
        }
        let group = &self.scope.group;
        if let Some(id) = nat_gateway::POINT.found(body) {
            subnet.nat_gateway = nat_gateway::observe(view, group, &id);
        }
        let mut endpoints: Vec<_> =
            declared.private_endpoints.iter().map(|it| private_endpoint::id(group, it)).collect();
        let found = json::ids(body, &["/properties/privateEndpoints/*/id"]).into_iter();
        let found: BTreeSet<_> =
            found.filter(|id| self.scope.observe_everything && id.within(group) && !endpoints.contains(id)).collect();
        endpoints.extend(found);
        subnet.private_endpoints = endpoints.iter().filter_map(|id| private_endpoint::observe(view, id)).collect();
        subnet
    }
}
