//! What clusterctl expects of a provider. Its steps are taken here by hand.

use std::fs;

use sandbox::repository;
use serde_json::{Value, json};

use crate::{
    aks::Aks,
    fixtures::*,
    managed::{self, served},
    world::*,
};

/// Creates the object on the target without status, and then deletes it from the source.
fn move_object(source: &World, target: &World, name: &str) {
    let object = source.get(name).unwrap();
    let metadata = &object["metadata"];
    target.apply(&json!({
        "apiVersion": object["apiVersion"],
        "kind": object["kind"],
        "metadata": { "name": metadata["name"], "finalizers": metadata["finalizers"] },
        "spec": object["spec"],
    }));
    source.annotate(
        name,
        "clusterctl.cluster.x-k8s.io/delete-for-move",
        Some(""),
    );
    source.begin_deleting(name);
    // The operator sees a deletion for as long as the finalizer stays.
    std::thread::sleep(2 * RESYNC);
    if source.get(name).is_ok() {
        source
            .patch(name, json!({ "metadata": { "finalizers": null } }))
            .unwrap();
    }
    source.gone(name);
}

#[test]
fn a_network_with_no_cluster_and_a_managed_cluster_move_without_a_write() {
    let mut source = World::idle();
    let folder = tempfile::TempDir::new().unwrap();
    let kubernetes = sandbox::Kubernetes::start(folder.path()).unwrap();
    kubernetes.install_crds().unwrap();
    kubernetes.install_cluster_api_kinds().unwrap();
    let kubernetes = std::sync::Mutex::new(kubernetes).into();
    let mut target = World::on(kubernetes, source.cloud.clone(), &source.namespace, folder);
    for world in [&mut source, &mut target] {
        world.start(&[]);
    }
    let aks = Aks::new().with_pool("work", json!({ "nodeLabels": { "a": "b" } }));
    let network = source.converge(&small())["networkSpec"].take();
    managed::converge(&source, &aks);
    let before = source.sim.request_count();

    let paused = patched(aks.cluster.clone(), json!({ "spec": { "paused": true } }));
    source.apply(&paused);
    target.apply(&paused);
    aks.pools
        .iter()
        .for_each(|pool| target.apply(&pool.machine_pool));
    for name in served(&aks).iter().map(String::as_str).chain(["c1"]) {
        move_object(&source, &target, name);
    }
    target.apply(&aks.cluster);
    for name in served(&aks) {
        target.ready(&name);
    }
    assert_eq!(target.ready("c1")["networkSpec"], network);
    // The Secret was not moved, so the kubeconfig is fetched again.
    let mut written = writes(&source.sim, before);
    written.retain(|write| !write.contains("listClusterAdminCredential"));
    assert_eq!(written, [""; 0]);

    target.delete(managed::CONTROL_PLANE);
    target.delete("c1");
    assert_eq!(inventory(&source.sim), [""; 0]);
}

#[test]
fn the_components_are_as_clusterctl_expects_and_apply() {
    let world = World::alone();
    let folder = repository().join("config/clusterctl");
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    let components = read("infrastructure-components.yaml").replace(
        "${AZNET_IMAGE_REPOSITORY:=localhost/aznet}",
        "localhost/aznet",
    );
    assert!(
        !components.contains("${"),
        "another variable needs a default"
    );
    let arguments = [
        "apply",
        "--server-side",
        "--validate=strict",
        "-o=json",
        "-f",
        "-",
    ];
    let list: Value = world
        .kubectl(&arguments, &components)
        .unwrap()
        .parse()
        .unwrap();
    let objects = list["items"].as_array().unwrap();
    let of_kind = |kind| objects.iter().filter(move |it| it["kind"] == kind);

    for object in objects {
        let provider = &object["metadata"]["labels"]["cluster.x-k8s.io/provider"];
        assert_eq!(provider, "infrastructure-aznet", "{}", object["metadata"]);
    }
    assert_eq!(of_kind("Namespace").count(), 1);
    let deployment = of_kind("Deployment").next().unwrap();
    assert_eq!(
        names(&deployment["spec"]["template"]["spec"]["containers"]),
        ["manager"]
    );
    assert_eq!(of_kind("CustomResourceDefinition").count(), 9);
    for definition in of_kind("CustomResourceDefinition") {
        for contract in ["cluster.x-k8s.io/v1beta1", "cluster.x-k8s.io/v1beta2"] {
            assert_eq!(definition["metadata"]["labels"][contract], "v1beta1");
        }
    }
    let series = concat!(
        "major: ",
        env!("CARGO_PKG_VERSION_MAJOR"),
        "\n    minor: ",
        env!("CARGO_PKG_VERSION_MINOR")
    );
    assert!(
        read("metadata.yaml").contains(series),
        "metadata.yaml lacks this release"
    );
}

/// Fills in the variables as `clusterctl generate cluster` does.
fn filled_in(template: &str) -> String {
    let variable = regex::Regex::new(r"\$\{(\w+)(?::=([^}]*))?\}").unwrap();
    let value = |found: &regex::Captures| match &found[1] {
        "CLUSTER_NAME" => "shop".to_owned(),
        "KUBERNETES_VERSION" => "v1.33.5".into(),
        "AZURE_LOCATION" => LOCATION.into(),
        "AZURE_SUBSCRIPTION_ID" => sandbox::SUBSCRIPTION.into(),
        "WORKER_MACHINE_COUNT" | "CONTROL_PLANE_MACHINE_COUNT" => "1".into(),
        name => found
            .get(2)
            .unwrap_or_else(|| panic!("{name} needs a default"))
            .as_str()
            .into(),
    };
    variable.replace_all(template, value).into()
}

#[test]
fn the_templates_and_classes_need_only_the_usual_variables_and_are_valid() {
    let world = World::idle();
    let mut files = crate::manifests::yaml_files(&repository().join("config/clusterctl"));
    files.retain(|file| {
        file.file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .starts_with("cluster")
    });
    assert_eq!(files.len(), 5);
    for file in files {
        let filled = world.folder.path().join("filled.yaml");
        fs::write(&filled, filled_in(&fs::read_to_string(file).unwrap())).unwrap();
        crate::manifests::validate(&world, &filled).unwrap();
    }
}
