//! The API server's ports.

use serde_json::Value;

use super::{
    LoadBalancerScope, PROBES, RULES,
    body::{API_RULE, PROBE},
    id_of, member,
};
use crate::model::{ResourceId, Seen, View, json};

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
/// object yet. `None` while that load balancer cannot be read.
pub fn ports(scope: &impl LoadBalancerScope, view: &View) -> Option<Ports> {
    let declared = scope.balancers();
    let backend = match (declared.backend_port, declared.api_server.map(|lb| id_of(scope, lb))) {
        (Some(stated), _) => stated,
        (None, None) => DEFAULT_API_SERVER_PORT,
        (None, Some(id)) => match view.get(&id) {
            Seen::Unknown => return None,
            seen => seen.body().and_then(|body| served(view, &id, body)).unwrap_or(DEFAULT_API_SERVER_PORT),
        },
    };
    Some(Ports { frontend: declared.frontend_port.unwrap_or(backend), backend })
}

/// The ledger's facet for the backend port.
pub fn mark(port: u16) -> String {
    format!("port/{port}")
}

/// The rule or the probe may have drifted, so the ledger decides if it can.
fn served(view: &View, id: &ResourceId, body: &Value) -> Option<u16> {
    let parts = [(RULES, API_RULE, "/properties/backendPort"), (PROBES, PROBE, "/properties/port")];
    let found =
        parts.iter().filter_map(|(list, name, at)| json::integer(member(body, list, name)?, at)?.try_into().ok());
    let mut candidates = found.clone().chain([DEFAULT_API_SERVER_PORT]);
    candidates.find(|port| view.recorded(id, &mark(*port))).or(found.clone().next())
}
