use super::hub::*;
use super::*;

const GATEWAY: &str = "virtualNetworkGateways/vpn";
const SITE: &str = "localNetworkGateways/site";
const CONNECTION: &str = "connections/site";
const BUSY: &str = "409 AnotherOperationInProgress";

fn gateway(gateway_type: &str, sku: &str, address: &str) -> Value {
    let configurations = [configuration("GatewaySubnet", address)];
    regional(
        json!({"gatewayType": gateway_type, "sku": {"name": sku}, "ipConfigurations": configurations}),
    )
}

fn vpn(sku: &str) -> Value {
    gateway("Vpn", sku, "a")
}

fn connection(key: Option<&str>) -> Value {
    regional(json!({
        "connectionType": "IPsec", "sharedKey": key,
        "virtualNetworkGateway1": link(GATEWAY), "localNetworkGateway2": link(SITE),
    }))
}

fn connected() -> Azure {
    let azure = Azure::hub();
    azure.seed(GATEWAY, vpn("VpnGw2AZ"));
    azure.seed(SITE, regional(json!({"gatewayIpAddress": "198.51.100.1"})));
    azure.seed(CONNECTION, connection(Some("first")));
    azure
}

#[test]
fn a_gateway_needs_a_current_sku_and_a_fit_subnet() {
    let azure = Azure::hub();
    azure.seed("publicIPAddresses/basic", regional(json!({})));
    for (content, code) in [
        (vpn("VpnGw1"), "NonAzSkusNotAllowedForVPNGateway"),
        (
            vpn("ErGw1AZ"),
            "InvalidGatewaySkuSpecifiedForGatewayDeploymentType",
        ),
        (
            gateway("Vpn", "VpnGw1AZ", "basic"),
            "VmssVpnGatewayPublicIpsMustHaveZonesConfigured",
        ),
        (
            with(vpn("VpnGw1AZ"), "activeActive", json!(true)),
            "VirtualNetworkGatewayInvalidIpConfiguration",
        ),
    ] {
        assert_eq!(azure.refusal(GATEWAY, content), code);
    }
    azure.route_subnet("GatewaySubnet", json!({"disableBgpRoutePropagation": true}));
    assert_eq!(
        azure.refusal(GATEWAY, vpn("VpnGw1AZ")),
        "GatewaySubnetRouteTableNotSupported"
    );
}

#[test]
fn a_vnet_holds_one_gateway_of_each_type_and_they_only_grow() {
    let azure = connected();
    let second = "virtualNetworkGateways/second";
    assert_eq!(
        azure.refusal(second, gateway("Vpn", "VpnGw1AZ", "b")),
        "VirtualNetworkAlreadyHasGatewayOfThisType"
    );
    let express_route = azure.seed(second, gateway("ExpressRoute", "ErGw1AZ", "b"));
    assert!(express_route["ipConfigurations"][0]["properties"]["publicIPAddress"].is_null());
    assert_eq!(
        azure.refusal(GATEWAY, vpn("VpnGw1AZ")),
        "VirtualNetworkGatewaySkuCannotBeChanged"
    );
    assert_eq!(
        azure.refusal(GATEWAY, vpn("VpnGw4AZ")),
        "VirtualNetworkGatewayPropertyCannotBeChanged"
    );
    let bgp = &azure.seed(GATEWAY, vpn("VpnGw3AZ"))["bgpSettings"];
    assert_eq!(bgp["asn"], 65515);
    assert_eq!(bgp["bgpPeeringAddress"], "10.0.1.30");
}

#[test]
fn a_gateway_holds_up_its_vnet_and_transit_but_not_a_plain_peering() {
    let azure = Azure::hub();
    azure.add_vnet("spoke", "10.1.0.0/16");
    azure.begin(GATEWAY, &vpn("VpnGw1AZ"));
    assert_eq!(azure.begin(&in_hub("new"), &subnet("10.0.3.0/24")), BUSY);
    assert_eq!(
        azure.begin(
            "virtualNetworkGateways/er",
            &gateway("ExpressRoute", "ErGw1AZ", "b")
        ),
        BUSY
    );
    let path = "virtualNetworks/spoke/virtualNetworkPeerings/hub";
    let plain = peering(&network("virtualNetworks/hub"));
    assert_eq!(
        azure.begin(path, &with(plain.clone(), "useRemoteGateways", json!(true))),
        BUSY
    );
    assert_eq!(azure.begin(path, &plain), "201");
}

#[test]
fn a_key_changes_only_at_its_own_url_and_is_lost_if_omitted() {
    let azure = connected();
    let url = network("connections/site/sharedkey");
    azure.seed(CONNECTION, connection(Some("second")));
    assert_eq!(body(&azure.get(&url))["value"], "first");
    assert_eq!(outcome(&azure.put(&url, &json!({"value": "third"}))), "200");
    assert_eq!(azure.begin(CONNECTION, &connection(None)), BUSY);
    azure.finish(CONNECTION);
    let read = |path: &str, version: &str| {
        body(&azure.get(&format!("{}?api-version={version}", network(path)))).to_string()
    };
    assert!(read(CONNECTION, "2022-01-01").contains("third"));
    assert!(!read(CONNECTION, "2024-07-01").contains("third"));
    let listed = read("virtualNetworkGateways/vpn/connections", "2022-01-01");
    assert!(listed.contains(CONNECTION) && !listed.contains("third"));
    azure.seed(CONNECTION, connection(None));
    assert_eq!(body(&azure.get(&url))["value"], "");
}

#[test]
fn connections_take_turns_and_go_before_their_gateways() {
    let azure = connected();
    let changed = with(connection(None), "connectionProtocol", json!("IKEv1"));
    assert_eq!(
        azure.refusal(CONNECTION, changed),
        "VirtualNetworkGatewayConnectionCannotBeChanged"
    );
    assert_eq!(
        azure.refusal_to_delete(GATEWAY),
        "VirtualNetworkGatewayCannotBeDeleted"
    );
    assert_eq!(
        azure.refusal_to_delete(SITE),
        "LocalNetworkGatewayCannotBeDeleted"
    );
    assert_eq!(azure.begin_deleting(CONNECTION), "202");
    assert_eq!(azure.begin("connections/other", &connection(None)), BUSY);
    assert_eq!(azure.begin_deleting(GATEWAY), BUSY);
    azure.finish(CONNECTION);
    assert_eq!(azure.begin_deleting(GATEWAY), "202");
}

#[test]
fn tagging_a_gateway_runs_without_a_poll_url() {
    let azure = connected();
    let reply = azure.send(
        "PATCH",
        &network(GATEWAY),
        &[],
        &json!({"tags": {"a": "b"}}),
    );
    assert!(!reply.headers().contains_key("azure-asyncoperation"));
    assert_eq!(azure.state(GATEWAY), "Updating");
}

#[tokio::test(start_paused = true)]
async fn a_gateway_takes_its_recorded_times() {
    let azure = Azure::with_hub(Timing::Recorded);
    for (sku, seconds) in [("VpnGw1AZ", 1200), ("VpnGw1AZ", 140), ("VpnGw2AZ", 2700)] {
        assert_eq!(azure.seconds_to_put(GATEWAY, &vpn(sku)).await, seconds);
    }
}

#[tokio::test(start_paused = true)]
async fn learnt_routes_are_polled_for() {
    let azure = connected();
    let url = network("virtualNetworkGateways/vpn/getLearnedRoutes");
    let accepted = azure.send("POST", &url, &[], &Value::Null);
    let result = accepted.headers()["location"].to_str().unwrap();
    assert_eq!(outcome(&azure.get(result)), "202");
    tokio::time::advance(Duration::from_secs(5)).await;
    assert_eq!(body(&azure.get(result)), json!({"value": []}));
}
