use super::hub::*;
use super::*;

const FIREWALL: &str = "azureFirewalls/fw";
const POLICY: &str = "firewallPolicies/policy";
const RULES: &str = "firewallPolicies/policy/ruleCollectionGroups/rules";
const OTHER_RULES: &str = "firewallPolicies/policy/ruleCollectionGroups/other";
const BUSY: &str = "409 AnotherOperationInProgress";

fn firewall() -> Value {
    let configurations = [configuration("AzureFirewallSubnet", "a")];
    regional(json!({"ipConfigurations": configurations, "firewallPolicy": link(POLICY)}))
}

fn empty() -> Value {
    regional(json!({}))
}

fn group(priority: u32, rules: Value) -> Value {
    let collection = json!({
        "ruleCollectionType": "FirewallPolicyFilterRuleCollection",
        "name": "one", "priority": 100, "action": {"type": "Allow"}, "rules": rules,
    });
    json!({"properties": {"priority": priority, "ruleCollections": [collection]}})
}

/// Its rules use the IP groups `x` and `y`.
fn with_firewall(azure: Azure) -> Azure {
    azure.seed(POLICY, empty());
    azure.seed("ipGroups/x", empty());
    azure.seed("ipGroups/y", empty());
    let sources = [network("ipGroups/x"), network("ipGroups/y")];
    azure.seed(
        RULES,
        group(
            200,
            json!([{"ruleType": "NetworkRule", "sourceIpGroups": sources}]),
        ),
    );
    azure.seed(FIREWALL, firewall());
    azure
}

fn address(properties: &Value) -> &Value {
    &properties["ipConfigurations"][0]["properties"]["privateIPAddress"]
}

#[test]
fn a_firewall_gets_its_address_when_built_and_another_when_restarted() {
    let azure = Azure::hub();
    azure.seed(POLICY, empty());
    let reply = body(&azure.put(&network(FIREWALL), &firewall()));
    assert!(address(&reply["properties"]).is_null());
    azure.finish(FIREWALL);
    assert_eq!(address(&azure.seed(FIREWALL, firewall())), "10.0.0.4");
    azure.seed(FIREWALL, empty());
    let restarted = azure.seed(FIREWALL, firewall());
    assert!(
        address(&restarted)
            .as_str()
            .is_some_and(|it| it != "10.0.0.4")
    );
}

#[test]
fn a_firewall_needs_its_subnet_and_a_way_out() {
    let azure = Azure::hub();
    azure.seed(POLICY, empty());
    let misplaced = with(
        firewall(),
        "ipConfigurations",
        json!([configuration("in", "a")]),
    );
    assert_eq!(
        azure.refusal(FIREWALL, misplaced),
        "ReservedSubnetNameInvalid"
    );
    azure.route_subnet("AzureFirewallSubnet", json!({}));
    assert_eq!(
        azure.refusal(FIREWALL, firewall()),
        "AzureFirewallSubnetRouteTableMustHaveDefaultRouteToInternet"
    );
    let management = configuration("AzureFirewallManagementSubnet", "b");
    azure.seed(
        FIREWALL,
        with(firewall(), "managementIpConfiguration", management),
    );
    assert_eq!(
        azure.refusal_to_delete("publicIPAddresses/b"),
        "PublicIPAddressCannotBeDeleted"
    );
}

#[test]
fn a_firewall_keeps_its_shape_and_is_not_outranked() {
    let azure = with_firewall(Azure::hub());
    let of_tier = |content, tier| with(content, "sku", json!({"tier": tier}));
    azure.seed(FIREWALL, of_tier(firewall(), "Premium"));
    azure.seed("firewallPolicies/premium", of_tier(empty(), "Premium"));
    let management = configuration("AzureFirewallManagementSubnet", "b");
    for (content, code) in [
        (
            of_tier(firewall(), "Basic"),
            "AzureFirewallSkuCannotBeChanged",
        ),
        (
            with(firewall(), "managementIpConfiguration", management),
            "AzureFirewallSubnetCannotBeChanged",
        ),
        (
            with(
                firewall(),
                "firewallPolicy",
                link("firewallPolicies/premium"),
            ),
            "AzureFirewallPolicyTierMismatch",
        ),
    ] {
        assert_eq!(azure.refusal(FIREWALL, content), code);
    }
    assert_eq!(
        azure.refusal(POLICY, of_tier(empty(), "Premium")),
        "FirewallPolicySkuCannotBeChanged"
    );
}

#[test]
fn rules_are_checked() {
    let azure = with_firewall(Azure::hub());
    let named = json!([{"ruleType": "NetworkRule", "destinationFqdns": ["example.com"]}]);
    let mixed = json!([{"ruleType": "NetworkRule"}, {"ruleType": "ApplicationRule"}]);
    let dangling = json!([{"ruleType": "NetworkRule", "sourceIpGroups": [network("ipGroups/no")]}]);
    for (content, code) in [
        (group(99, json!([])), "FirewallPolicyPriorityOutOfRange"),
        (group(200, json!([])), "FirewallPolicyDuplicatePriority"),
        (group(300, mixed), "FirewallPolicyInvalidRuleCollection"),
        (group(300, named), "FirewallPolicyDnsProxyRequired"),
        (group(300, dangling), "InvalidResourceReference"),
    ] {
        assert_eq!(azure.refusal(OTHER_RULES, content), code);
    }
    let backwards = regional(json!({"ipAddresses": ["10.0.0.9-10.0.0.1"]}));
    assert_eq!(
        azure.refusal("ipGroups/x", backwards),
        "IpGroupsInvalidIpAddress"
    );
}

#[test]
fn dnat_comes_back_in_another_case_and_has_a_highest_port() {
    let azure = with_firewall(Azure::hub());
    let dnat = |port: &str| {
        let mut content = group(
            300,
            json!([{"ruleType": "NatRule", "destinationPorts": [port]}]),
        );
        let collection = &mut content["properties"]["ruleCollections"][0];
        collection["ruleCollectionType"] = json!("FirewallPolicyNatRuleCollection");
        collection["action"]["type"] = json!("DNAT");
        content
    };
    assert_eq!(
        azure.seed(OTHER_RULES, dnat("443"))["ruleCollections"][0]["action"]["type"],
        "Dnat"
    );
    assert_eq!(
        azure.refusal(OTHER_RULES, dnat("64000")),
        "FirewallPolicyInvalidRuleCollection"
    );
}

#[test]
fn a_group_holds_up_its_whole_family() {
    let azure = with_firewall(Azure::hub());
    let child = regional(json!({"basePolicy": link(POLICY)}));
    azure.seed("firewallPolicies/child", child.clone());
    assert_eq!(azure.begin(OTHER_RULES, &group(300, json!([]))), "201");
    assert_eq!(azure.begin(FIREWALL, &firewall()), BUSY);
    assert_eq!(azure.begin("ipGroups/x", &empty()), BUSY);
    assert_eq!(
        azure.begin_deleting(RULES),
        "400 FirewallPolicyRuleCollectionGroupDeleteNotAllowedWhenUpdatingOrDeleting"
    );
    assert_eq!(
        azure.begin("firewallPolicies/child", &child),
        "400 FirewallPolicyUpdateNotAllowedWhenUpdatingOrDeleting"
    );
}

#[test]
fn a_firewall_waits_for_its_new_policy_and_holds_up_groups_but_not_its_vnet() {
    let azure = Azure::hub();
    azure.begin(POLICY, &empty());
    assert_eq!(
        azure.begin(FIREWALL, &firewall()),
        "400 AzfwAddToFirewallPolicyFailed"
    );
    azure.finish(POLICY);
    assert_eq!(azure.begin(FIREWALL, &firewall()), "201");
    assert_eq!(azure.begin(RULES, &group(200, json!([]))), BUSY);
    assert_eq!(azure.begin(&in_hub("new"), &subnet("10.0.3.0/24")), "201");
}

#[test]
fn two_ip_groups_at_once_fail_the_firewall_and_that_fails_its_policy() {
    let azure = with_firewall(Azure::hub());
    azure.begin("ipGroups/x", &empty());
    assert_eq!(azure.refusal("ipGroups/y", empty()), "IpGroupsUpdateFailed");
    azure.finish("ipGroups/x");
    assert_eq!(azure.state(FIREWALL), "Failed");
    assert_eq!(azure.refusal(POLICY, empty()), "FirewallPolicyUpdateFailed");
    azure.seed(FIREWALL, firewall());
    assert_eq!(
        azure.seed(POLICY, empty())["provisioningState"],
        "Succeeded"
    );
}

#[tokio::test(start_paused = true)]
async fn users_are_listed_and_go_first() {
    let azure = with_firewall(Azure::hub());
    assert_eq!(
        azure.property(&network(POLICY), "firewalls"),
        json!([link(FIREWALL)])
    );
    assert_eq!(
        azure.property(&network(POLICY), "ruleCollectionGroups"),
        json!([link(RULES)])
    );
    assert_eq!(
        azure.property(&network("ipGroups/x"), "firewallPolicies"),
        json!([link(POLICY)])
    );
    assert_eq!(
        azure.refusal_to_delete(POLICY),
        "InUseFirewallPolicyCannotBeDeleted"
    );
    azure.sim.delete(&network(FIREWALL)).unwrap();
    assert_eq!(azure.begin_deleting(POLICY), "200");
    assert_eq!(
        azure.refusal_to_delete("ipGroups/x"),
        "IpGroupsHasFirewallPolicyReferences"
    );
    tokio::time::advance(Duration::from_secs(30)).await;
    assert_eq!(azure.begin_deleting("ipGroups/x"), "200");
}

#[tokio::test(start_paused = true)]
async fn a_group_is_slow_under_a_firewall_and_its_policy_lags() {
    let azure = Azure::with_hub(Timing::Recorded);
    azure.seed(POLICY, empty());
    assert_eq!(
        azure.seconds_to_put(RULES, &group(200, json!([]))).await,
        20
    );
    assert_eq!(azure.seconds_to_put(FIREWALL, &firewall()).await, 380);
    assert_eq!(
        azure.seconds_to_put(RULES, &group(300, json!([]))).await,
        250
    );
    assert_eq!(azure.state(POLICY), "Updating");
    tokio::time::advance(Duration::from_secs(5)).await;
    assert_eq!(azure.state(POLICY), "Succeeded");
}
