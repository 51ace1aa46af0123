//! The rules of Azure that the simulator follows, seen through its public interface.

use std::time::Duration;

use armsim::{Config, Fault, FaultEffect, LockLevel, Policy, RoleAssignment, Sim, Timing};
use http::{Request, Response};
use serde_json::{Value, json};

mod firewalls;
mod gateways;
mod hub;
mod resolvers;

const GROUP: &str = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/Net";
const HOUR: Duration = Duration::from_secs(3600);

/// A client of a simulator that has one group, and whose operations run until they are finished.
struct Azure {
    sim: Sim,
    token: String,
}

impl Azure {
    fn new() -> Self {
        Self::with(Config {
            timing: Timing::Fixed(HOUR),
            ..Config::default()
        })
    }

    fn with(config: Config) -> Self {
        let sim = Sim::new(config);
        sim.put(GROUP, json!({"location": "East US"})).unwrap();
        let token = body(&sign_in(&sim, "secret"))["access_token"]
            .as_str()
            .unwrap()
            .to_owned();
        Self { sim, token }
    }

    fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        content: &Value,
    ) -> Response<Vec<u8>> {
        let url = if path.contains('?') {
            path.to_owned()
        } else {
            format!("{path}?api-version=2024-03-01")
        };
        let mut request = Request::builder()
            .method(method)
            .uri(url)
            .header("authorization", format!("Bearer {}", self.token));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        self.sim
            .handle(request.body(serde_json::to_vec(content).unwrap()).unwrap())
    }

    fn put(&self, path: &str, content: &Value) -> Response<Vec<u8>> {
        self.send("PUT", path, &[], content)
    }

    fn get(&self, path: &str) -> Response<Vec<u8>> {
        self.send("GET", path, &[], &Value::Null)
    }

    fn poll(&self, accepted: &Response<Vec<u8>>) -> Value {
        body(&self.get(accepted.headers()["azure-asyncoperation"].to_str().unwrap()))
    }

    fn property(&self, id: &str, key: &str) -> Value {
        self.sim.get(id).unwrap()["properties"][key].clone()
    }

    fn add_vnet(&self, name: &str, prefix: &str) -> String {
        let id = network(&format!("virtualNetworks/{name}"));
        self.sim.put(&id, vnet(prefix)).unwrap();
        id
    }
}

fn sign_in(sim: &Sim, secret: &str) -> Response<Vec<u8>> {
    let form = format!(
        "grant_type=client_credentials&client_id=app&client_secret={secret}&scope=arm/.default"
    );
    sim.handle(
        Request::post("/tenant/oauth2/v2.0/token")
            .body(form.into_bytes())
            .unwrap(),
    )
}

fn body(response: &Response<Vec<u8>>) -> Value {
    serde_json::from_slice(response.body()).unwrap_or_default()
}

/// The status, and the error code if there is one.
fn outcome(response: &Response<Vec<u8>>) -> String {
    let code = body(response)["error"]["code"]
        .as_str()
        .unwrap_or_default()
        .to_owned();
    format!("{} {code}", response.status().as_u16())
        .trim_end()
        .to_owned()
}

fn network(path: &str) -> String {
    format!("{GROUP}/providers/Microsoft.Network/{path}")
}

fn regional(properties: Value) -> Value {
    json!({"location": "eastus", "properties": properties})
}

fn vnet(prefix: &str) -> Value {
    regional(json!({"addressSpace": {"addressPrefixes": [prefix]}}))
}

fn subnet(prefix: &str) -> Value {
    json!({"properties": {"addressPrefix": prefix}})
}

fn peering(remote: &str) -> Value {
    json!({"properties": {"remoteVirtualNetwork": {"id": remote}}})
}

#[test]
fn arm_needs_a_token_and_entra_the_right_secret() {
    let azure = Azure {
        token: "made-up".to_owned(),
        ..Azure::new()
    };
    assert_eq!(outcome(&azure.get(GROUP)), "401 InvalidAuthenticationToken");
    azure.sim.set_secret("app", "right");
    assert_eq!(sign_in(&azure.sim, "wrong").status().as_u16(), 401);
    assert_eq!(sign_in(&azure.sim, "right").status().as_u16(), 200);
}

#[test]
fn an_operation_locks_its_parent_and_siblings() {
    let azure = Azure::new();
    let hub = azure.add_vnet("hub", "10.0.0.0/16");
    let first = format!("{hub}/subnets/a");
    let second = format!("{hub}/subnets/b");
    let accepted = azure.put(&first, &subnet("10.0.0.0/24"));
    assert_eq!(azure.poll(&accepted)["status"], "InProgress");
    assert_eq!(azure.property(&hub, "provisioningState"), "Updating");
    assert_eq!(
        outcome(&azure.put(&second, &subnet("10.0.1.0/24"))),
        "429 RetryableError"
    );
    assert_eq!(
        outcome(&azure.put(&hub, &vnet("10.0.0.0/16"))),
        "409 AnotherOperationInProgress"
    );
    azure.sim.finish_operation(&first);
    assert_eq!(azure.poll(&accepted)["status"], "Succeeded");
    assert_eq!(
        outcome(&azure.put(&second, &subnet("10.0.0.0/25"))),
        "400 NetcfgSubnetRangesOverlap"
    );
    assert_eq!(
        outcome(&azure.put(&second, &subnet("10.1.0.0/24"))),
        "400 NetcfgSubnetRangeOutsideVnet"
    );
}

#[test]
fn a_child_moves_the_etag_and_if_none_match_is_ignored() {
    let azure = Azure::new();
    let hub = azure.add_vnet("hub", "10.0.0.0/16");
    let etag = azure.sim.get(&hub).unwrap()["etag"]
        .as_str()
        .unwrap()
        .to_owned();
    azure
        .sim
        .put(&format!("{hub}/subnets/a"), subnet("10.0.0.0/24"))
        .unwrap();
    let stale = azure.send(
        "PUT",
        &hub,
        &[("if-match", etag.as_str())],
        &vnet("10.0.0.0/16"),
    );
    assert_eq!(outcome(&stale), "412 PreconditionFailed");
    assert_eq!(
        outcome(&azure.send("PUT", &hub, &[("if-none-match", "*")], &vnet("10.0.0.0/16"))),
        "200"
    );
}

#[test]
fn omitted_subnets_stay_but_null_deletes_them_unless_in_use() {
    let azure = Azure::new();
    let hub = azure.add_vnet("hub", "10.0.0.0/16");
    let nodes = format!("{hub}/subnets/nodes");
    let nic = network("networkInterfaces/vm");
    azure.sim.put(&nodes, subnet("10.0.0.0/24")).unwrap();
    let configuration = json!({"name": "primary", "properties": {"subnet": {"id": nodes}}});
    azure
        .sim
        .put(&nic, regional(json!({"ipConfigurations": [configuration]})))
        .unwrap();
    azure.sim.put(&hub, vnet("10.0.0.0/16")).unwrap();
    let user = azure.property(&nodes, "ipConfigurations")[0]["id"].clone();
    assert!(user.as_str().unwrap().ends_with(
        "/NET/providers/Microsoft.Network/networkInterfaces/VM/ipConfigurations/PRIMARY"
    ));

    let mut emptied = vnet("10.0.0.0/16");
    emptied["properties"]["subnets"] = Value::Null;
    assert_eq!(
        azure.sim.put(&hub, emptied.clone()).unwrap_err().code,
        "InUseSubnetCannotBeDeleted"
    );
    azure.sim.delete(&nic).unwrap();
    azure.sim.put(&hub, emptied).unwrap();
    assert_eq!(outcome(&azure.get(&nodes)), "404 NotFound");
}

#[test]
fn peerings_connect_fall_out_of_sync_and_disconnect() {
    let azure = Azure::new();
    let hub = azure.add_vnet("hub", "10.0.0.0/16");
    let spoke = azure.add_vnet("spoke", "10.1.0.0/16");
    let out = format!("{hub}/virtualNetworkPeerings/out");
    let back = format!("{spoke}/virtualNetworkPeerings/back");
    azure.sim.put(&out, peering(&spoke)).unwrap();
    assert_eq!(azure.property(&out, "peeringState"), "Initiated");
    azure.sim.put(&back, peering(&hub)).unwrap();
    assert_eq!(azure.property(&out, "peeringState"), "Connected");

    azure.sim.put(&spoke, vnet("10.2.0.0/16")).unwrap();
    assert_eq!(azure.property(&out, "peeringSyncLevel"), "LocalNotInSync");
    azure.put(
        &format!("{out}?api-version=2024-03-01&syncRemoteAddressSpace=true"),
        &peering(&spoke),
    );
    azure.sim.finish_operation(&out);
    assert_eq!(azure.property(&back, "peeringSyncLevel"), "FullyInSync");

    azure.sim.delete(&back).unwrap();
    assert_eq!(azure.property(&out, "peeringState"), "Disconnected");
    assert_eq!(
        azure.sim.put(&back, peering(&hub)).unwrap_err().code,
        "RemotePeeringIsDisconnected"
    );
}

#[test]
fn private_dns_lower_cases_and_fails_preconditions_late() {
    let azure = Azure::new();
    let zone = network("privateDnsZones/Corp.Example");
    let global = json!({"location": "global"});
    assert_eq!(
        azure.sim.put(&zone, global.clone()).unwrap()["name"],
        "corp.example"
    );
    let accepted = azure.send("PUT", &zone, &[("if-none-match", "*")], &global);
    assert_eq!(outcome(&accepted), "202");
    azure.sim.finish_operation(&zone);
    assert_eq!(azure.poll(&accepted)["error"]["code"], "PreconditionFailed");
}

#[test]
fn faults_fail_or_undo_an_operation() {
    let azure = Azure::new();
    let id = network("virtualNetworks/hub");
    for (effect, status, state) in [
        (FaultEffect::CancelOperation, "Canceled", Value::Null),
        (FaultEffect::FailOperation, "Failed", json!("Failed")),
    ] {
        azure.sim.add_fault(Fault {
            method: "PUT".to_owned(),
            effect,
            ..Fault::default()
        });
        let accepted = azure.put(&id, &vnet("10.0.0.0/16"));
        azure.sim.finish_operation(&id);
        assert_eq!(azure.poll(&accepted)["status"], status);
        assert_eq!(
            azure.sim.get(&id).unwrap_or_default()["properties"]["provisioningState"],
            state
        );
    }
}

#[test]
fn roles_policies_and_locks_refuse_writes() {
    let azure = Azure::new();
    let hub = azure.add_vnet("hub", "10.0.0.0/16");
    let nsg = network("networkSecurityGroups/nodes");
    let nodes = format!("{hub}/subnets/nodes");
    azure.sim.put(&nsg, regional(json!({}))).unwrap();
    let guarded = json!({"properties": {"addressPrefix": "10.0.0.0/24", "networkSecurityGroup": {"id": nsg}}});
    let actions = vec!["microsoft.network/virtualNetworks/*".to_owned()];
    azure.sim.set_roles(
        "app",
        vec![RoleAssignment {
            scope: GROUP.to_owned(),
            actions,
        }],
    );
    assert_eq!(outcome(&azure.get(&nsg)), "403 AuthorizationFailed");
    assert_eq!(
        outcome(&azure.put(&nodes, &guarded)),
        "403 LinkedAuthorizationFailed"
    );
    azure.sim.add_policy(Policy::DenySubnetWithoutNsg {
        name: "need-nsg".to_owned(),
    });
    assert_eq!(
        outcome(&azure.put(&nodes, &subnet("10.0.0.0/24"))),
        "403 RequestDisallowedByPolicy"
    );
    azure.sim.lock(&hub, LockLevel::CanNotDelete);
    azure.sim.put(&nodes, guarded).unwrap();
    assert_eq!(azure.sim.delete(GROUP).unwrap_err().code, "ScopeLocked");
    azure.sim.unlock(&hub);
    azure.sim.delete(GROUP).unwrap();
    assert!(azure.sim.resources().is_empty());
}

#[test]
fn a_list_filtered_by_tag_has_empty_pages_and_no_tags() {
    let azure = Azure::with(Config {
        page_size: 1,
        ..Config::default()
    });
    azure.add_vnet("hub", "10.0.0.0/16");
    let spoke = azure.add_vnet("spoke", "10.1.0.0/16");
    let tags = json!({"properties": {"tags": {"Owner": "me"}}});
    azure
        .sim
        .put(
            &format!("{spoke}/providers/Microsoft.Resources/tags/default"),
            tags,
        )
        .unwrap();
    let filter = "tagName%20eq%20%27owner%27%20and%20tagValue%20eq%20%27me%27";
    let mut next = Some(format!(
        "/subscriptions/00000000-0000-0000-0000-000000000000/resources?api-version=2021-04-01&$filter={filter}"
    ));
    let mut pages = Vec::new();
    while let Some(url) = next {
        let page = body(&azure.get(&url));
        next = page["nextLink"].as_str().map(str::to_owned);
        pages.push(page["value"].clone());
    }
    let found = json!({"id": spoke, "name": "spoke", "type": "Microsoft.Network/virtualNetworks", "location": "eastus"});
    assert_eq!(pages, [json!([]), json!([]), json!([found])]);
}

#[test]
fn an_empty_bucket_throttles() {
    let azure = Azure::new();
    let mut replies = (0..10_000).map(|_| azure.get(GROUP));
    let refused = replies.find(|reply| !reply.status().is_success()).unwrap();
    assert_eq!(outcome(&refused), "429 SubscriptionRequestsThrottled");
    assert!(refused.headers().contains_key("retry-after"));
    assert!(azure.sim.request_count() > 250);
}
