//! What the tests of a hub's kinds share.

use super::*;

const SUBNETS: [(&str, &str); 6] = [
    ("AzureFirewallSubnet", "10.0.0.0/26"),
    ("AzureFirewallManagementSubnet", "10.0.0.64/26"),
    ("GatewaySubnet", "10.0.1.0/27"),
    ("in", "10.0.2.0/28"),
    ("out", "10.0.2.16/28"),
    ("tiny", "10.0.2.32/29"),
];

impl Azure {
    /// With a vnet `hub`, and the zonal public IPs `a` and `b`.
    pub fn with_hub(timing: Timing) -> Self {
        let azure = Self::with(Config {
            timing,
            ..Config::default()
        });
        azure.add_vnet("hub", "10.0.0.0/22");
        for (name, prefix) in SUBNETS {
            azure.seed(&in_hub(name), subnet(prefix));
        }
        for name in ["a", "b"] {
            let mut address = regional(json!({"publicIPAllocationMethod": "Static"}));
            address["sku"] = json!({"name": "Standard"});
            address["zones"] = json!(["1", "2", "3"]);
            azure.seed(&format!("publicIPAddresses/{name}"), address);
        }
        azure
    }

    pub fn hub() -> Self {
        Self::with_hub(Timing::Fixed(HOUR))
    }

    #[track_caller]
    pub fn seed(&self, path: &str, content: Value) -> Value {
        self.sim.put(&network(path), content).unwrap()["properties"].take()
    }

    #[track_caller]
    pub fn refusal(&self, path: &str, content: Value) -> String {
        self.sim.put(&network(path), content).unwrap_err().code
    }

    #[track_caller]
    pub fn refusal_to_delete(&self, path: &str) -> String {
        self.sim.delete(&network(path)).unwrap_err().code
    }

    /// Leaves the operation running.
    pub fn begin(&self, path: &str, content: &Value) -> String {
        outcome(&self.put(&network(path), content))
    }

    pub fn begin_deleting(&self, path: &str) -> String {
        outcome(&self.send("DELETE", &network(path), &[], &Value::Null))
    }

    pub fn finish(&self, path: &str) {
        self.sim.finish_operation(&network(path));
    }

    pub fn state(&self, path: &str) -> Value {
        self.property(&network(path), "provisioningState")
    }

    /// Needs paused time.
    pub async fn seconds_to_put(&self, path: &str, content: &Value) -> u64 {
        let began = tokio::time::Instant::now();
        self.begin(path, content);
        while self.sim.get(&network(path)).is_none() || self.state(path) != "Succeeded" {
            assert!(began.elapsed() < HOUR, "{path} never succeeded");
            tokio::time::advance(Duration::from_secs(10)).await;
        }
        began.elapsed().as_secs()
    }

    pub fn route_subnet(&self, name: &str, table: Value) {
        self.seed("routeTables/table", regional(table));
        let prefix = self.property(&network(&in_hub(name)), "addressPrefix");
        let properties = json!({"addressPrefix": prefix, "routeTable": link("routeTables/table")});
        self.seed(&in_hub(name), json!({"properties": properties}));
    }
}

pub fn in_hub(subnet: &str) -> String {
    format!("virtualNetworks/hub/subnets/{subnet}")
}

pub fn link(path: &str) -> Value {
    json!({"id": network(path)})
}

pub fn configuration(subnet: &str, address: &str) -> Value {
    let address = link(&format!("publicIPAddresses/{address}"));
    json!({"name": subnet, "properties": {"subnet": link(&in_hub(subnet)), "publicIPAddress": address}})
}

pub fn with(mut content: Value, key: &str, value: Value) -> Value {
    content["properties"][key] = value;
    content
}
