use super::hub::*;
use super::*;

const RESOLVER: &str = "dnsResolvers/dns";
const INBOUND: &str = "dnsResolvers/dns/inboundEndpoints/in";
const OUTBOUND: &str = "dnsResolvers/dns/outboundEndpoints/out";
const RULESET: &str = "dnsForwardingRulesets/rules";
const RULE: &str = "dnsForwardingRulesets/rules/forwardingRules/corp";
const LINK: &str = "dnsForwardingRulesets/rules/virtualNetworkLinks/hub";

fn in_vnet(name: &str) -> Value {
    regional(json!({"virtualNetwork": link(&format!("virtualNetworks/{name}"))}))
}

fn inbound(subnet: &str) -> Value {
    regional(json!({"ipConfigurations": [{"subnet": link(&in_hub(subnet))}]}))
}

fn outbound() -> Value {
    regional(json!({"subnet": link(&in_hub("out"))}))
}

fn ruleset() -> Value {
    regional(json!({"dnsResolverOutboundEndpoints": [link(OUTBOUND)]}))
}

fn with_ruleset() -> Azure {
    let azure = Azure::hub();
    azure.seed(RESOLVER, in_vnet("hub"));
    azure.seed(OUTBOUND, outbound());
    azure.seed(RULESET, ruleset());
    azure
}

#[test]
fn a_resolver_appears_late_and_is_alone_in_its_vnet() {
    let azure = Azure::hub();
    assert_eq!(
        azure.refusal(RESOLVER, in_vnet("missing")),
        "InvalidResourceReference"
    );
    assert_eq!(azure.begin(RESOLVER, &in_vnet("hub")), "202");
    assert_eq!(outcome(&azure.get(&network(RESOLVER))), "404 NotFound");
    azure.finish(RESOLVER);
    assert_eq!(
        azure.refusal("dnsResolvers/second", in_vnet("hub")),
        "BadRequest"
    );
    assert_eq!(
        azure.refusal_to_delete("virtualNetworks/hub"),
        "InUseVirtualNetworkCannotBeDeleted"
    );
}

#[test]
fn an_endpoint_needs_a_subnet_of_its_own_which_then_needs_the_delegation() {
    let azure = with_ruleset();
    for subnet in ["out", "tiny"] {
        assert_eq!(azure.refusal(INBOUND, inbound(subnet)), "BadRequest");
    }
    for _ in 0..2 {
        assert_eq!(
            azure.seed(INBOUND, inbound("in"))["ipConfigurations"][0]["privateIpAddress"],
            "10.0.2.4"
        );
    }
    let bare = subnet("10.0.2.0/28");
    assert_eq!(
        azure.refusal(&in_hub("in"), bare.clone()),
        "SubnetMissingRequiredDelegation"
    );
    let delegation =
        json!({"name": "dns", "properties": {"serviceName": "Microsoft.Network/dnsResolvers"}});
    azure.seed(
        &in_hub("in"),
        with(bare, "delegations", json!([delegation])),
    );
    assert_eq!(
        azure.refusal_to_delete(&in_hub("in")),
        "InUseSubnetCannotBeDeleted"
    );
}

#[test]
fn a_ruleset_fails_in_its_poll_while_its_endpoint_is_made() {
    let azure = Azure::hub();
    azure.seed(RESOLVER, in_vnet("hub"));
    azure.begin(OUTBOUND, &outbound());
    let accepted = azure.put(&network(RULESET), &ruleset());
    azure.finish(RULESET);
    assert_eq!(azure.poll(&accepted)["error"]["code"], "Conflict");
    assert!(azure.sim.get(&network(RULESET)).is_none());
}

#[test]
fn a_rule_is_written_at_once_and_keeps_its_domain() {
    let azure = with_ruleset();
    let servers = json!([{"ipAddress": "192.168.0.1"}]);
    let rule = |domain| json!({"properties": {"domainName": domain, "targetDnsServers": servers}});
    assert_eq!(azure.begin(RULE, &rule("corp")), "400 BadRequest");
    assert_eq!(azure.begin(RULE, &rule("corp.")), "201");
    assert_eq!(azure.begin(RULE, &rule("other.")), "400 BadRequest");
    assert_eq!(azure.begin_deleting(RULE), "200");
}

#[test]
fn links_go_first_then_rulesets_then_endpoints() {
    let azure = with_ruleset();
    azure.seed(LINK, in_vnet("hub"));
    assert_eq!(azure.refusal_to_delete(RULESET), "CannotDeleteResource");
    assert_eq!(azure.refusal_to_delete(OUTBOUND), "BadRequest");
    assert_eq!(azure.refusal_to_delete(RESOLVER), "CannotDeleteResource");
    for path in [LINK, RULESET, OUTBOUND, RESOLVER] {
        azure.sim.delete(&network(path)).unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn an_endpoint_takes_its_recorded_time() {
    let azure = Azure::with_hub(Timing::Recorded);
    azure.seed(RESOLVER, in_vnet("hub"));
    assert_eq!(azure.seconds_to_put(OUTBOUND, &outbound()).await, 160);
}
