//! The API server's ports.

use serde_json::Value;

use super::{
    LoadBalancerScope, PROBES, RULES,
    body::{API_RULE, PROBE},
    id_of, member,
};
use crate::model::{Seen, View, json};

pub const DEFAULT_API_SERVER_PORT: u16 = 6443;

#[derive(Clone, Copy)]
pub struct Ports {
    pub frontend: u16,
    pub backend: u16,
}

impl Default for Ports {
    fn default() -> Self {
        Self { frontend: DEFAULT_API_SERVER_PORT, backend: DEFAULT_API_SERVER_PORT }
    }
}

/// Where nothing states the port, a load balancer keeps the one that it has: a Cluster may not have claimed the
/// object yet. `None` without an API server, or while that load balancer cannot be read.
pub fn ports(scope: &impl LoadBalancerScope, view: &View) -> Option<Ports> {
    let declared = scope.balancers();
    let backend = match (declared.backend_port, view.get(&id_of(scope, declared.api_server?))) {
        (Some(stated), _) => stated,
        (None, Seen::Unknown) => return None,
        (None, seen) => seen.body().and_then(served).unwrap_or(DEFAULT_API_SERVER_PORT),
    };
    Some(Ports { frontend: declared.frontend_port.unwrap_or(backend), backend })
}

/// If the rule and the probe differ, one of them has drifted.
fn served(body: &Value) -> Option<u16> {
    let forwarded = json::integer(member(body, RULES, API_RULE)?, "/properties/backendPort")?;
    let probed = json::integer(member(body, PROBES, PROBE)?, "/properties/port")?;
    forwarded.try_into().ok().filter(|_| forwarded == probed)
}
