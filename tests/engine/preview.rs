//! `plan` tells the truth, `import` round-trips, and neither writes.

use std::collections::{BTreeMap, BTreeSet};

use armsim::Sim;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{
    fixtures::*,
    generate,
    rig::{Rig, client, scope_with_port},
};
use crate::{ImportOptions, Manifest, Preview, PreviewAction, plan::Goal};

pub async fn plan(sim: &Sim, text: &str) -> Preview {
    let before = sim.request_count();
    let preview = client(sim)
        .plan(&Manifest::parse(text, "default").unwrap()[0])
        .await;
    assert!(
        sim.requests_since(before)
            .iter()
            .all(|request| !request.is_write())
    );
    preview
}

/// Every value that a user chose, by resource and by field as a plan names it.
pub fn settings(sim: &Sim) -> BTreeMap<String, BTreeMap<String, Value>> {
    const AZURES_OWN: &str = "id etag type name provisioningState resourceGuid \
        defaultSecurityRules subnets actions locations virtualNetworkPeerings ipAddress \
        ipConfiguration networkInterfaces customDnsConfigs internalId privateEndpoints dnsName \
        numberOfRecordSets numberOfVirtualNetworkLinks remoteAddressSpace \
        remoteVirtualNetworkAddressSpace remoteVirtualNetworkEncryption \
        ipPrefix targetResourceGuid recordSets creator \
        virtualNetworks numberOfVirtualNetworkLinksWithRegistration";
    const ANALYTICS: &str = "flowAnalyticsConfiguration.networkWatcherFlowAnalyticsConfiguration";
    fn flatten(prefix: &str, value: &Value, into: &mut BTreeMap<String, Value>) {
        let join = |name: &str| {
            format!("{prefix}.{name}")
                .trim_start_matches('.')
                .to_owned()
        };
        let key = |item: &Value| {
            item.get("name")
                .or(item.get("service"))
                .and_then(Value::as_str)
                .map(join)
        };
        match value {
            Value::Object(map) if map.len() == 1 && map.contains_key("id") => {
                drop(into.insert(prefix.into(), value.clone()))
            }
            Value::Object(map) => {
                for (name, value) in map.iter().filter(|(name, _)| {
                    !AZURES_OWN.split(' ').any(|own| own == *name)
                        && !name.starts_with("aznet-keys")
                        && !name.starts_with("aznet-pins")
                        && *name != "aznet-home"
                }) {
                    // ARM has two spellings for one value and for many.
                    let many = ["Prefix", "PortRange"]
                        .iter()
                        .any(|end| name.ends_with(end))
                        && !prefix.starts_with("routes");
                    match name.as_str() {
                        "properties" => flatten(prefix, value, into),
                        _ if many => flatten(
                            &join(&format!(
                                "{name}{}",
                                if name.ends_with('x') { "es" } else { "s" }
                            )),
                            &json!([value]),
                            into,
                        ),
                        _ => flatten(&join(name), value, into),
                    }
                }
            }
            Value::Array(items) if items.iter().all(|item| key(item).is_some()) => {
                items
                    .iter()
                    .for_each(|item| flatten(&key(item).unwrap(), item, into));
            }
            Value::Array(items) if !prefix.ends_with("dnsServers") => {
                into.insert(
                    prefix.into(),
                    items
                        .iter()
                        .map(Value::to_string)
                        .collect::<BTreeSet<_>>()
                        .into_iter()
                        .collect(),
                );
            }
            _ => drop(into.insert(prefix.into(), value.clone())),
        }
    }
    let mut bodies = Vec::new();
    for (id, body) in sim
        .resources()
        .into_iter()
        .filter(|(id, _)| !id.contains("/networkInterfaces/"))
    {
        let inline = ["subnets", "virtualNetworkPeerings"]
            .into_iter()
            .filter(|_| id.contains("/virtualNetworks/"));
        bodies.extend(
            inline
                .flat_map(|list| body["properties"][list].as_array().cloned())
                .flatten(),
        );
        bodies.extend(
            [
                "/privateDnsZones/",
                "/networkWatchers/",
                "/privateEndpoints/",
            ]
            .iter()
            .any(|kind| id.contains(kind))
            .then(|| sim.children(&id))
            .into_iter()
            .flatten()
            .filter(|it| it["name"] != "@"),
        );
        bodies.push(body);
    }
    let entry = |body: Value| {
        let id = body["id"].as_str().unwrap().to_owned();
        let mut fields = BTreeMap::new();
        flatten("", &body, &mut fields);
        // References back to a user are Azure's too.
        let is_back_reference = |field: &str| match id.rsplit('/').nth(1).unwrap() {
            "subnets" => field.starts_with("ipConfigurations"),
            "publicIPAddresses" | "publicIPPrefixes" => field == "natGateway",
            "loadBalancers" => field.ends_with("Rules"),
            _ => false,
        };
        // Azure keeps the settings of a feature that is turned off.
        for feature in ["encryption", ANALYTICS] {
            if fields.get(&format!("{feature}.enabled")) == Some(&json!(false)) {
                fields.retain(|field, _| !field.starts_with(feature));
            }
        }
        fields.retain(|field, _| !is_back_reference(field));
        (id, fields)
    };
    bodies.into_iter().map(entry).collect()
}

#[tokio::test(start_paused = true)]
async fn the_changes_that_a_plan_lists_are_exactly_those_that_applying_makes() {
    for seed in 0..super::size("NETWORKS", 5) as u64 {
        let mut rig = Rig::new();
        let rng = &mut Rng::with_seed(seed);
        seed_neighbours(&rig.sim);
        let [first, next] = [(); 2].map(|()| {
            let mut manifest = generate::network(rng, "c1", 0);
            if seed % 3 == 0 {
                generate::extend(&mut manifest, rng, seed, 0);
            }
            manifest
        });
        rig.apply(&first).await;
        let preview = plan(&rig.sim, &next.to_string()).await;
        let before = settings(&rig.sim);
        rig.apply(&approved_as(&next, &json!(preview))).await;
        let after = settings(&rig.sim);
        let is_listed = |id: &&String| {
            preview
                .resources
                .iter()
                .any(|resource| resource.id.eq_ignore_ascii_case(id))
        };
        let unlisted = before
            .keys()
            .chain(after.keys())
            .filter(|id| before.get(*id) != after.get(*id))
            .find(|id| !is_listed(id));
        assert_eq!(unlisted, None, "seed {seed}\n{preview}");
        let lowercase = |all: BTreeMap<String, _>| {
            all.into_iter()
                .map(|(id, fields)| (id.to_lowercase(), fields))
                .collect::<BTreeMap<_, BTreeMap<String, Value>>>()
        };
        let before = lowercase(before);
        let after = lowercase(after);
        for resource in &preview.resources {
            let context = format!("seed {seed}, {}\n{preview}", resource.id);
            let (Some(before), Some(after)) = (
                before.get(&resource.id.to_lowercase()),
                after.get(&resource.id.to_lowercase()),
            ) else {
                let action = if after.contains_key(&resource.id.to_lowercase()) {
                    PreviewAction::Create
                } else {
                    PreviewAction::Delete
                };
                assert_eq!(resource.action, action, "{context}");
                continue;
            };
            // A list of references changes member by member.
            let stem = |change: &crate::FieldChange| {
                change
                    .field
                    .split(".subscriptions.")
                    .next()
                    .unwrap()
                    .to_owned()
            };
            let listed = |field: &String| {
                resource
                    .changes
                    .iter()
                    .find(|it| *field == stem(it) || field.starts_with(&format!("{}.", it.field)))
            };
            let differing = before
                .keys()
                .chain(after.keys())
                .filter(|field| before.get(*field) != after.get(*field));
            let made: BTreeSet<_> = differing
                .map(|field| listed(field).map_or(field.clone(), stem))
                .collect();
            assert_eq!(
                made,
                resource.changes.iter().map(stem).collect(),
                "{context}"
            );
            for change in resource.changes.iter().filter(|change| {
                change
                    .to
                    .as_ref()
                    .is_none_or(|to| !to.is_object() && !to.is_array())
            }) {
                assert_eq!(change.to.as_ref(), after.get(&change.field), "{context}");
            }
        }
    }
}

/// Imports the vnet, and checks that the manifest shows no difference and adopts with nothing but
/// tags.
pub async fn round_trips(sim: &Sim, vnet: &str) {
    let import = client(sim)
        .import(vnet, &ImportOptions::default())
        .await
        .unwrap()
        .remove(0);
    let preview = plan(sim, &import.yaml).await;
    let differs = preview
        .problems
        .iter()
        .any(|problem| !["NoEffect", "PeeringIncomplete"].contains(&problem.reason.as_str()));
    assert!(
        preview.is_complete() && !preview.has_changes() && !differs,
        "{}\n{preview}",
        import.yaml
    );

    let mut manifest: Value = serde_saphyr::from_str(&import.yaml).unwrap();
    manifest["metadata"]["annotations"] = json!({ "aznet.dev/adopt": "*" });
    let before = sim.request_count();
    let status = Rig::on(sim.clone()).apply(&manifest).await;
    assert!(status["networkSpec"]["vnet"]["tags"]["aznet-owner"].is_string());
    assert!(
        writes(sim, before)
            .iter()
            .all(|write| write.starts_with("PATCH")),
        "{}\n{:#?}",
        import.yaml,
        writes(sim, before)
    );
}

#[tokio::test(start_paused = true)]
async fn generated_networks_import_with_no_difference() {
    for seed in 0..30 {
        let mut rig = Rig::new();
        let rng = &mut Rng::with_seed(seed);
        let mut manifest = generate::network(rng, "c1", 0);
        if seed % 3 == 0 {
            seed_neighbours(&rig.sim);
            generate::extend(&mut manifest, rng, seed, 0);
        }
        rig.apply(&manifest).await;
        for (id, _) in rig
            .sim
            .resources()
            .iter()
            .filter(|(_, body)| body["tags"].is_object())
        {
            rig.sim.tamper(id, |body| {
                body["tags"]
                    .as_object_mut()
                    .unwrap()
                    .retain(|key, _| !key.starts_with("aznet-") && !key.starts_with("sigs."))
            });
        }
        round_trips(&rig.sim, &id("virtualNetworks/v1")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn an_import_of_a_whole_cluster_leaves_out_no_kind() {
    let generated = (0..12).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let mut manifest = generate::network(rng, "c1", 0);
        generate::extend(&mut manifest, rng, seed, 0);
        manifest
    });
    let mut elsewhere = everything();
    let network = json!({
        "privateDNSZoneName": "corp.internal",
        "privateDNSZoneResourceGroup": "hub-rg",
        "apiServerLB": { "availabilityZones": ["2"], "idleTimeoutInMinutes": 9 },
    });
    json_patch::merge(
        &mut elsewhere["spec"],
        &json!({ "controlPlaneEndpoint": { "port": 443 }, "networkSpec": network }),
    );
    for mut manifest in generated.chain([everything(), elsewhere]) {
        let mut rig = Rig::new();
        seed_neighbours(&rig.sim);
        // An import leaves the far side to its owner.
        manifest["spec"]["networkSpec"]["vnet"]["peerings"] = json!([]);
        rig.apply(&manifest).await;
        let import = client(&rig.sim)
            .import(&id("virtualNetworks/v1"), &ImportOptions::default())
            .await
            .unwrap()
            .remove(0);
        assert_eq!(
            import.unexpressed.len(),
            1,
            "only the remark on its owner: {:#?}",
            import.unexpressed
        );

        let before = settings(&rig.sim);
        let mut imported: Value = serde_saphyr::from_str(&import.yaml).unwrap();
        imported["metadata"]["annotations"] = json!({});
        rig.apply(&imported).await;
        assert_eq!(settings(&rig.sim), before, "{}", import.yaml);
    }
}

#[tokio::test(start_paused = true)]
async fn an_import_keeps_unusual_ports_and_leaves_out_a_rule_that_declaring_would_change() {
    let mut rig = Rig::new();
    let mut manifest = public();
    manifest["spec"]["controlPlaneEndpoint"] = json!({ "port": 6443 });
    assert!(
        rig.drive(&scope_with_port(&manifest, Some(8443)), Goal::Converge)
            .await
            .is_settled()
    );
    rewrite(&rig.sim, &id("loadBalancers/c1-public-lb"), |body| {
        let rules = body["properties"]["loadBalancingRules"]
            .as_array_mut()
            .unwrap();
        rules.push(json!({ "name": "theirs", "properties": rules[0]["properties"] }));
        json_patch::merge(
            &mut rules[1]["properties"],
            &json!({ "frontendPort": 443, "backendPort": 9443 }),
        );
    });
    for id in rig.sim.resources().keys() {
        rig.sim.tamper(id, |body| {
            body["tags"]
                .as_object_mut()
                .unwrap()
                .retain(|key, _| !key.starts_with("aznet-"))
        });
    }
    round_trips(&rig.sim, &id("virtualNetworks/c1-vnet")).await;
}

/// Gives each resource that `value` refers to a plain body.
fn seed_references(sim: &Sim, value: &Value, location: &Value) {
    for (key, value) in value.as_object().into_iter().flatten() {
        let body = match key.as_str() {
            "networkSecurityGroup" | "routeTable" => json!({ "location": location }),
            "natGateway" => json!({ "location": location, "sku": { "name": "Standard" } }),
            _ => continue,
        };
        seed(sim, value["id"].as_str().unwrap(), body);
    }
}

#[tokio::test(start_paused = true)]
#[ignore = "needs a folder: make replay FOLDER=…"]
async fn recorded_vnets_import_with_no_difference() {
    let files = std::fs::read_dir(std::env::var("RECORDINGS").unwrap())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let texts = files
        .filter(|file| file.extension().is_some_and(|it| it == "jsonl"))
        .map(|file| std::fs::read_to_string(file).unwrap());
    let replies = texts.flat_map(|text| {
        text.lines()
            .map(|line| line.parse::<Value>().unwrap()["response"].take())
            .collect::<Vec<_>>()
    });
    let bodies = replies.flat_map(|reply| {
        reply
            .get("value")
            .and_then(Value::as_array)
            .cloned()
            .unwrap_or(vec![reply])
    });
    let mut passed = 0;
    let mut unseedable = 0;
    for vnet in bodies.filter(|body| {
        body["type"] == "Microsoft.Network/virtualNetworks" && body["properties"].is_object()
    }) {
        let sim = Rig::new().sim;
        let id = vnet["id"].as_str().unwrap();
        sim.put(
            &id.split('/').take(5).collect::<Vec<_>>().join("/"),
            json!({ "location": LOCATION }),
        )
        .unwrap();
        for subnet in vnet["properties"]["subnets"]
            .as_array()
            .into_iter()
            .flatten()
        {
            seed_references(&sim, &subnet["properties"], &vnet["location"]);
        }
        for (index, peering) in vnet["properties"]["virtualNetworkPeerings"]
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
        {
            let mut peer = vnet_body(&format!("198.18.{index}.0/24"), &[]);
            peer["location"] = vnet["location"].clone();
            seed(
                &sim,
                peering["properties"]["remoteVirtualNetwork"]["id"]
                    .as_str()
                    .unwrap(),
                peer,
            );
        }
        match sim.put(id, vnet.clone()) {
            Ok(_) => round_trips(&sim, id).await,
            Err(error) => {
                eprintln!("{id} cannot be seeded: {error:?}");
                unseedable += 1;
                continue;
            }
        }
        passed += 1;
    }
    eprintln!(
        "{passed} recorded vnet bodies import with no difference; {unseedable} cannot be seeded"
    );
    assert!(passed > 0);
}

#[tokio::test(start_paused = true)]
async fn whatever_fails_plan_and_import_only_read() {
    let sim = Rig::new().sim;
    let vnet = seed_vnet(&sim);
    for (status, code) in [
        (500, "InternalServerError"),
        (403, "AuthorizationFailed"),
        (429, "TooManyRequests"),
        (404, "SubscriptionNotFound"),
    ] {
        for path in ["", "/resources", "virtualNetworks"] {
            sim.clear_faults();
            sim.add_fault(fault("", path, status, code, u32::MAX));
            assert!(
                !plan(&sim, &brought().to_string()).await.is_complete(),
                "{status} at {path:?}"
            );
            assert!(
                client(&sim)
                    .import(&vnet, &ImportOptions::default())
                    .await
                    .unwrap_err()
                    .to_string()
                    .contains(code)
            );
        }
    }
    assert_eq!(writes(&sim, 0), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn an_owned_vnet_outside_its_owners_group_imports_as_owned() {
    let mut rig = Rig::new();
    rig.apply(&edited(
        public(),
        json!({ "vnet": { "resourceGroup": "net-rg" } }),
    ))
    .await;
    let vnet = id_in("net-rg", "virtualNetworks/c1-vnet");
    let imports = client(&rig.sim)
        .import(&vnet, &ImportOptions::default())
        .await
        .unwrap();
    let preview = plan(&rig.sim, &imports[0].yaml).await;
    let is_owned_and_stays = |it: &crate::ResourcePreview| {
        matches!(it.action, PreviewAction::Unchanged | PreviewAction::Change)
            && it.changes.is_empty()
    };
    assert!(
        preview.resources.iter().all(is_owned_and_stays),
        "{}\n{preview}",
        imports[0].yaml
    );
    assert_eq!(preview.resources.len(), 12);
}

/// The manifest with the id that its plan, as JSON, prints. There may be none.
pub fn approved_as(manifest: &Value, plan: &Value) -> Value {
    let annotations = json!({ "aznet.dev/approve": plan["pendingApproval"][0]["id"] });
    patched(
        manifest.clone(),
        json!({ "metadata": { "annotations": annotations } }),
    )
}
