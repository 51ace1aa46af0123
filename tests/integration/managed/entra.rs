//! The kubeconfigs of a cluster with Entra ID.

use std::time::Duration;

use armsim::Config;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::json;

use super::*;
use crate::{
    aks::*,
    fixtures::*,
    identities,
    manifests::in_namespace,
    plan::{as_reader, plan},
};

/// Empty if there is none.
fn in_secret(world: &World, name: &str, key: &str) -> String {
    let output = format!("jsonpath={{.data.{key}}}");
    let encoded = world
        .kubectl(&["get", "secret", name, "-o", &output], "")
        .unwrap_or_default();
    String::from_utf8(STANDARD.decode(encoded).unwrap()).unwrap()
}

fn kubeconfig(world: &World) -> String {
    in_secret(world, "shop-kubeconfig", "value")
}

#[test]
fn a_token_takes_the_place_of_the_administrators_credential_and_is_renewed_in_time() {
    let mut world = World::with(Config {
        token_lifetime: Duration::from_secs(6),
        ..Config::default()
    });
    world.start(&["--resync", "1h"]);
    converge(&world, &Aks::new());
    assert!(kubeconfig(&world).contains("armsim-cluster-token"));
    assert!(in_secret(&world, "shop-ca", r"tls\.crt").starts_with("armsim-cluster-ca"));

    let secure = Aks::new().with(without_local_accounts());
    converge(&world, &secure);
    let first = kubeconfig(&world);
    let is_in = |it: &armsim::TokenRequest| {
        it.access_token
            .as_ref()
            .is_some_and(|token| first.contains(token))
    };
    let issued = world.sim.token_requests().into_iter().find(is_in).unwrap();
    assert!(
        issued.scope.starts_with("6dae42f8-")
            && !first.contains("armsim-cluster-token")
            && !first.contains("exec")
    );
    assert!(in_secret(&world, "shop-kubeconfig-user", "value").contains("kubelogin"));

    world
        .sim
        .set_duration("managedClusters", Duration::from_secs(3600));
    apply(
        &world,
        &secure.clone().with(json!({ "version": "v1.33.0" })),
    );
    until("the upgrade runs", || {
        cluster_in(&world.sim)["provisioningState"] == "Upgrading"
    });
    let during = kubeconfig(&world);
    until("the token is renewed", || kubeconfig(&world) != during);
    for mishap in ["AKS does not answer", "the spec has a fault"] {
        if mishap.starts_with("AKS") {
            world.sim.add_fault(fault(
                "GET",
                "managedClusters",
                503,
                "ServiceUnavailable",
                u32::MAX,
            ));
        } else {
            world
                .patch(
                    CONTROL_PLANE,
                    json!({ "spec": { "aadProfile": { "adminGroupObjectIDs": ["admins"] } } }),
                )
                .unwrap();
            world.reason(CONTROL_PLANE, "InvalidSpec");
        }
        // The first renewal may rest on an earlier read.
        for _ in 0..2 {
            let before = kubeconfig(&world);
            until(mishap, || kubeconfig(&world) != before);
        }
    }
    let shown = format!(
        "{:?} {:?} {}",
        world.get(CONTROL_PLANE),
        world.events(),
        world.operator.as_ref().unwrap().log()
    );
    assert!(!shown.contains("armsim-access-token"));
    assert_eq!(
        world.get(CONTROL_PLANE).unwrap()["status"]["version"],
        "v1.32.4"
    );
}

#[test]
fn only_a_namespace_that_has_the_identitys_secret_or_is_trusted_gets_a_token() {
    let mut world = World::idle();
    let platform = world.beside(&format!("{}-platform", world.namespace));
    for home in [&platform, &world] {
        home.apply(&identities::secret("password"));
        home.apply(&identities::identity(
            "ServicePrincipal",
            "client",
            json!({}),
        ));
    }
    world.start(&["--trusted-namespaces", &platform.namespace]);
    let acting_as = |home: &World| {
        Aks::new().with(json!({ "identityRef": { "name": "tenant", "namespace": home.namespace } }))
    };
    converge(&world, &acting_as(&platform));

    apply(&world, &acting_as(&platform).with(without_local_accounts()));
    assert!(
        world
            .reason(CONTROL_PLANE, "IdentityNotAllowed")
            .contains("--trusted-namespaces")
    );
    assert_eq!(kubeconfig(&world), "");
    assert!(
        world
            .sim
            .token_requests()
            .iter()
            .all(|it| !it.scope.starts_with("6dae42f8-"))
    );

    converge(&world, &acting_as(&world).with(without_local_accounts()));
    assert!(kubeconfig(&world).contains("armsim-access-token"));

    // One that someone provides stays theirs.
    apply(&world, &acting_as(&platform).with(without_local_accounts()));
    until("the token is taken out", || kubeconfig(&world).is_empty());
    world
        .kubectl(&["delete", "secret", "shop-kubeconfig"], "")
        .unwrap();
    world
        .kubectl(
            &[
                "create",
                "secret",
                "generic",
                "shop-kubeconfig",
                "--from-literal=value=mine",
            ],
            "",
        )
        .unwrap();
    world.ready(CONTROL_PLANE);
    assert_eq!(kubeconfig(&world), "mine");
}

#[test]
fn the_private_sample_builds_under_the_published_roles_is_quiet_imports_and_deletes() {
    const VAULT: &str = "azuremanagedcontrolplanes:vault";
    let world = World::new();
    seed_neighbours(&world.sim);
    grant(&world.sim, &[role("manage"), role("managed-clusters")]);
    let sample = in_namespace(
        &world,
        &sandbox::repository().join("config/samples/managed/private.yaml"),
    );
    world
        .kubectl(
            &["apply", "--server-side", "--validate=strict", "-f", "-"],
            &sample,
        )
        .unwrap();
    world.ready("vault-network");
    let status = world.ready(VAULT);
    assert_eq!(status["notices"], json!(null));
    world.ready("azuremanagedmachinepools:vault-system");
    // The cluster can be ready before the network's peering, which its status then catches up with.
    world.three_resyncs();
    world.assert_quiet(VAULT);
    assert!(in_secret(&world, "vault-kubeconfig", "value").contains("armsim-access-token"));
    let exported = world
        .kubectl(&["get", "configmap", "vault", "-o", "jsonpath={.data}"], "")
        .unwrap();
    let exported: serde_json::Value = exported.parse().unwrap();
    for (key, at) in [
        ("OIDC_ISSUER_URL", "/oidcIssuerProfile/issuerURL"),
        ("KUBELET_OBJECT_ID", "/kubeletIdentity/objectID"),
    ] {
        assert_eq!(Some(&exported[key]), status.pointer(at));
    }

    let (code, imported, remarks) = as_reader(&world, &["import", status["id"].as_str().unwrap()]);
    assert_eq!((code, remarks.as_str()), (0, ""));
    let (code, printed) = plan(&world, &imported, &[]);
    assert_eq!(code, 0, "{printed}\n{imported}");

    world
        .kubectl(&["delete", "--timeout=100s", "-f", "-"], &sample)
        .unwrap();
    // Without Reader, the identity cannot prove that a group is empty.
    let mut left = inventory(&world.sim);
    left.retain(|name| name.contains("vault") || name == "spoke");
    assert_eq!(left, ["vault", "vault-network"]);
}
