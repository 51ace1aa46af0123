//! A load balancer's ARM body.

use azure_mgmt_network::package_2024_03::models;

use super::{
    LoadBalancerScope,
    design::{Address, Design, Frontend},
    ports::Ports,
};
use crate::resources::{link, located, reference, variant, vnet};

pub const API_RULE: &str = "LBRuleHTTPS";
pub const OUTBOUND_RULE: &str = "OutboundNATAllProtocols";
pub const PROBE: &str = "HTTPSProbe";
pub const DEFAULT_IDLE_MINUTES: i32 = 4;

pub fn model(scope: &impl LoadBalancerScope, design: &Design, ports: Ports) -> models::LoadBalancer {
    let idle = design.declared.idle_timeout_in_minutes.unwrap_or(DEFAULT_IDLE_MINUTES);
    let part = |collection, name: &str| link(&design.id.child(collection, name));
    let frontends = || design.frontends.iter().map(|frontend| part("frontendIPConfigurations", &frontend.name));
    let pool = || part("backendAddressPools", &design.pool);
    let mut properties = models::LoadBalancerPropertiesFormat {
        frontend_ip_configurations: design
            .frontends
            .iter()
            .map(|it| frontend(it, &design.declared.availability_zones))
            .collect(),
        backend_address_pools: vec![models::BackendAddressPool {
            name: Some(design.pool.clone()),
            ..Default::default()
        }],
        ..Default::default()
    };

    if design.purpose.serves_api() {
        let probe = models::ProbePropertiesFormat {
            request_path: Some("/readyz".into()),
            interval_in_seconds: Some(15),
            probe_threshold: Some(1),
            ..models::ProbePropertiesFormat::new(variant("Https"), ports.backend.into())
        };
        properties.probes.push(models::Probe {
            name: Some(PROBE.into()),
            properties: Some(probe),
            ..Default::default()
        });
        let additional = scope.balancers().additional_ports.iter().map(|it| (it.name.as_str(), it.port, it.port));
        for (name, front, back) in [(API_RULE, ports.frontend, ports.backend)].into_iter().chain(additional) {
            let rule = models::LoadBalancingRulePropertiesFormat {
                frontend_ip_configuration: frontends().next(),
                backend_address_pool: Some(pool()),
                probe: Some(part("probes", PROBE)),
                backend_port: Some(back.into()),
                load_distribution: Some(variant("Default")),
                idle_timeout_in_minutes: Some(idle),
                enable_floating_ip: Some(false),
                disable_outbound_snat: Some(true),
                ..models::LoadBalancingRulePropertiesFormat::new(variant("Tcp"), front.into())
            };
            properties.load_balancing_rules.push(models::LoadBalancingRule {
                name: Some(name.into()),
                properties: Some(rule),
                ..Default::default()
            });
        }
    }
    if design.frontends.iter().any(|frontend| matches!(frontend.address, Address::Public(_))) {
        let rule = models::OutboundRulePropertiesFormat {
            idle_timeout_in_minutes: Some(idle.into()),
            ..models::OutboundRulePropertiesFormat::new(frontends().collect(), pool(), variant("All"))
        };
        properties.outbound_rules.push(models::OutboundRule {
            name: Some(OUTBOUND_RULE.into()),
            properties: Some(rule),
            ..Default::default()
        });
    }
    models::LoadBalancer {
        resource: located(scope),
        extended_location: vnet::edge_zone(scope),
        sku: Some(models::LoadBalancerSku { name: Some(variant("Standard")), tier: None }),
        properties: Some(properties),
        etag: None,
    }
}

fn frontend(frontend: &Frontend, zones: &[String]) -> models::FrontendIpConfiguration {
    let mut model = models::FrontendIpConfiguration { name: Some(frontend.name.clone()), ..Default::default() };
    let properties = model.properties.insert(Default::default());
    match &frontend.address {
        Address::Public(need) => {
            properties.public_ip_address =
                Some(models::PublicIpAddress { resource: reference(&need.id), ..Default::default() });
        }
        Address::Private { subnet, address } => {
            properties.subnet = Some(models::Subnet { sub_resource: link(subnet), ..Default::default() });
            properties.private_ip_address = Some(address.to_string());
            properties.private_ip_allocation_method = Some(variant("Static"));
            properties.private_ip_address_version = address.is_ipv6().then(|| variant("IPv6"));
            model.zones = zones.to_vec();
        }
    }
    model
}
