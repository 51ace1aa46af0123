//! Managed clusters, against stand-ins for Cluster API's kinds.

mod admission;
mod approvals;
mod cluster_api;
mod entra;
mod life;
mod losses;
mod manifests;
mod real_controllers;

use serde_json::Value;

use crate::{aks::Aks, world::*};

pub const CONTROL_PLANE: &str = "azuremanagedcontrolplanes:aks";
const INFRASTRUCTURE: &str = "azuremanagedclusters:infra";
const SYSTEM_POOL: &str = "azuremanagedmachinepools:sys";

/// How `World` names an object.
pub fn name_of(object: &Value) -> String {
    let kind = object["kind"].as_str().unwrap().to_lowercase();
    format!("{kind}s:{}", object["metadata"]["name"].as_str().unwrap())
}

/// The names of the objects that aznet serves.
pub fn served(aks: &Aks) -> Vec<String> {
    let names = aks.objects().into_iter().map(name_of);
    names.filter(|name| name.starts_with("azure")).collect()
}

pub fn apply(world: &World, aks: &Aks) {
    aks.objects().into_iter().for_each(|it| world.apply(it));
}

pub fn converge(world: &World, aks: &Aks) {
    apply(world, aks);
    for name in served(aks) {
        world.ready(&name);
    }
}

/// One file of all the objects.
pub fn as_file(aks: &Aks) -> String {
    let documents = aks.objects().into_iter().map(|it| format!("---\n{it}\n"));
    documents.collect()
}
