//! Whole manifests of managed clusters: the sample, and any that `make manifests` is given.

use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::{
    fixtures::*,
    identities::identity,
    manifests::{each_at_once, given_folder, in_namespace, validate, yaml_files},
};

/// Makes what the manifest takes for granted: its identity, and what its endpoints lead to.
fn seed_assumptions(world: &World, objects: &[Value], control_plane: &Value) {
    let spec = &control_plane["spec"];
    let has_identity = objects
        .iter()
        .any(|it| it["kind"] == "AzureClusterIdentity");
    if let Some(name) = spec["identityRef"]["name"]
        .as_str()
        .filter(|_| !has_identity)
    {
        let mut identity = identity("WorkloadIdentity", "client", json!({}));
        identity["metadata"]["name"] = json!(name);
        world.apply(&identity);
    }
    let endpoints = spec["virtualNetwork"]["subnet"]["privateEndpoints"].to_string();
    for id in endpoints
        .split('"')
        .filter(|it| it.starts_with("/subscriptions/"))
    {
        seed(&world.sim, id, json!({ "location": spec["location"] }));
    }
}

fn lives_and_leaves_nothing(file: &Path) {
    let mut world = World::idle();
    let warnings = validate(&world, file).unwrap();
    assert!(!warnings.contains("has no effect"), "{warnings}");
    let text = in_namespace(&world, file);
    let arguments = [
        "apply",
        "--server-side",
        "--validate=strict",
        "-o=json",
        "-f",
        "-",
    ];
    let list: Value = world.kubectl(&arguments, &text).unwrap().parse().unwrap();
    let objects = list["items"].as_array().unwrap();
    let is_control_plane = |it: &&Value| it["kind"] == "AzureManagedControlPlane";
    let control_plane = objects.iter().find(is_control_plane).unwrap();
    seed_assumptions(&world, objects, control_plane);
    let seeded = essence(&world.sim);
    world.start(&[]);

    let ours = objects
        .iter()
        .filter(|it| name_of(it).starts_with("azuremanaged"));
    for applied in ours.clone() {
        let object = world.wait(&name_of(applied), |it| it["status"]["ready"] == true);
        assert_eq!(object["spec"], applied["spec"]);
        assert!(
            !object["status"]["notices"].to_string().contains("NoEffect"),
            "{object}"
        );
    }
    world.assert_quiet(&name_of(control_plane));

    // The identity has to outlast what uses it.
    for kind in ["clusters", "machinepools", "amcp", "ammp", "amc"] {
        world
            .kubectl(&["delete", kind, "--all", "--wait=false"], "")
            .unwrap();
    }
    ours.for_each(|it| world.gone(&name_of(it)));
    assert_eq!(essence(&world.sim), seeded, "{}", file.display());
}

#[test]
fn the_sample_lives_and_leaves_nothing() {
    let sample = sandbox::repository().join("config/samples/managed/cluster.yaml");
    lives_and_leaves_nothing(&sample);
}

#[test]
#[ignore = "needs a folder: make manifests FOLDER=…"]
fn given_managed_clusters_live_and_leave_nothing() {
    each_at_once(
        yaml_files(&given_folder().join("managed")),
        lives_and_leaves_nothing,
    );
}
