//! This release takes up what each earlier one stored.

mod record;

use json_patch::PatchOperation;
use serde_json::{Value, json};

use crate::{
    fixtures::*,
    managed::name_of,
    stored::{Stored, as_written},
    world::*,
};

const FORMATS: [&str; 2] = ["format-1", "format-2"];

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Kept,
    Wiped,
}

/// Removes what an earlier run has left in the namespace.
fn clear(world: &World) {
    let kinds = "azureclusters,amcp,ammp,amc,clusters,machinepools,secrets,configmaps,events";
    let names = world.kubectl(&["get", kinds, "-o", "name"], "").unwrap();
    for name in names.lines().filter(|name| name.starts_with("azure")) {
        let release = r#"{"metadata":{"finalizers":null}}"#;
        world
            .kubectl(&["patch", name, "--type=merge", "-p", release], "")
            .unwrap();
    }
    world
        .kubectl(&["delete", kinds, "--all", "--wait=false"], "")
        .unwrap();
}

/// Starts this release on what was stored, and sees it come to rest with no write to Azure.
fn open(host: &World, stored: &Stored, status: Status) -> World {
    let folder = tempfile::TempDir::new().unwrap();
    let cloud = RUNTIME.block_on(sandbox::Cloud::start(folder.path(), Default::default()));
    // Each recording has a namespace of its own, which is part of its tags.
    let namespace = stored.object["metadata"]["namespace"].as_str().unwrap();
    let mut world = World::on(
        host.kubernetes.clone(),
        cloud.unwrap().into(),
        namespace,
        folder,
    );
    clear(&world);
    stored.restore(&world.sim);

    let objects = || [&stored.object].into_iter().chain(&stored.relatives);
    let served = || objects().filter(|it| it["status"].is_object());
    objects().for_each(|object| world.apply(&as_written(object)));
    for object in served() {
        let name = name_of(object);
        let finalizers = &object["metadata"]["finalizers"];
        world
            .patch(&name, json!({ "metadata": { "finalizers": finalizers } }))
            .unwrap();
        if status == Status::Kept {
            world
                .patch(
                    &format!("{name}/status"),
                    json!({ "status": object["status"] }),
                )
                .unwrap();
        }
    }

    world.start(&[]);
    world.three_resyncs();
    served().for_each(|object| drop(world.ready(&name_of(object))));
    world.assert_quiet(&name_of(&stored.object));
    // Fetching a kubeconfig is a POST that changes nothing.
    let mut written = writes(&world.sim, 0);
    written.retain(|write| !write.contains("listClusterAdminCredential"));
    assert_eq!(written, [""; 0]);
    world
}

fn survives_an_upgrade(name: &str) {
    let host = World::idle();
    for format in FORMATS {
        let stored = Stored::load(&format!("{format}/{name}"));
        open(&host, &stored, Status::Wiped);
        lives_on(&stored, &open(&host, &stored, Status::Kept));
    }
}

/// Its status is as it was, an edit moves nothing, and deletion leaves only what was foreign.
fn lives_on(stored: &Stored, world: &World) {
    let status = world.ready("c1");
    for part in [
        "networkSpec",
        "bastionSpec",
        "controlPlaneEndpoint",
        "resources",
        "claims",
        "notices",
    ] {
        // These are the only fields that status has gained since.
        let gained = [
            "/privateLinkServiceNetworkPolicies",
            "/natGateway/idleTimeoutInMinutes",
            "/natGateway/publicIPCount",
            "/peerings/0/name",
            "/peerings/0/reverseName",
        ];
        let patch = json_patch::diff(&stored.object["status"][part], &status[part]);
        let is_new_field = |change: &PatchOperation| {
            let path = change.path().as_str();
            matches!(change, PatchOperation::Add(_)) && gained.iter().any(|it| path.ends_with(it))
        };
        assert!(patch.iter().all(is_new_field), "{part}: {patch}");
    }

    let mut edited = patched(
        stored.manifest(),
        json!({ "spec": { "additionalTags": { "env": "prod" } } }),
    );
    let declared = edited["spec"]["networkSpec"]["subnets"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    let added = json!({ "name": "added", "prefixLength": 26 });
    edited["spec"]["networkSpec"]["subnets"] = [added].into_iter().chain(declared).collect();
    let after = world.converge(&edited);
    assert_eq!(
        placement(&after)[1..]
            .iter()
            .collect::<std::collections::BTreeSet<_>>(),
        placement(&status).iter().collect()
    );
    assert_eq!(
        after["controlPlaneEndpoint"],
        status["controlPlaneEndpoint"]
    );
    assert!(
        writes(&world.sim, 0)
            .iter()
            .all(|write| !write.starts_with("DELETE"))
    );
    world.assert_quiet("c1");

    world.delete("c1");
    let is_foreign = |body: &&Value| {
        body["tags"]["aznet-owner"].is_null()
            && !body["id"].to_string().contains("/privateDnsZones/")
    };
    let foreign = stored.azure.iter().filter(is_foreign).cloned().collect();
    assert_eq!(inventory(&world.sim), names(&foreign));
    let left = json!(world.sim.resources()).to_string();
    for child in ["/subnets/own", "/subnets/added", "/virtualNetworkPeerings/"] {
        assert!(!left.contains(child), "{child} is left");
    }
}

/// Each subnet with its ranges and attachments.
fn placement(status: &Value) -> Vec<String> {
    let describe = |subnet: &Value| {
        let attachments =
            ["securityGroup", "routeTable", "natGateway"].map(|field| &subnet[field]["id"]);
        json!([subnet["name"], subnet["cidrBlocks"], attachments]).to_string()
    };
    status["networkSpec"]["subnets"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[test]
fn a_defaulted_network_survives_an_upgrade() {
    survives_an_upgrade("defaulted");
}

#[test]
fn a_network_whose_subnets_were_reordered_survives_an_upgrade() {
    survives_an_upgrade("reordered");
}

#[test]
fn a_brought_network_survives_an_upgrade() {
    survives_an_upgrade("brought");
}

#[test]
fn an_adopted_network_survives_an_upgrade() {
    survives_an_upgrade("adopted");
}

#[test]
fn a_peered_network_survives_an_upgrade() {
    survives_an_upgrade("peered");
}

#[test]
fn a_private_network_survives_an_upgrade() {
    survives_an_upgrade("private");
}

#[test]
fn what_format_2_added_opens_with_no_write() {
    let host = World::idle();
    for name in ["spoke", "protected", "many-zones", "managed"] {
        let stored = Stored::load(&format!("format-2/{name}"));
        for status in [Status::Kept, Status::Wiped] {
            open(&host, &stored, status);
        }
    }
}
