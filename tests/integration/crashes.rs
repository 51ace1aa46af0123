//! The real binary, killed in the middle of its work, and an API server that misleads it.

use std::{
    collections::BTreeSet,
    process::Command,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use serde_json::json;

use crate::{
    built_hub, fixtures::*, lives, lives::Life, managed, platform, relay::Relay, world::*, zone,
};

/// Applies each stage and then deletes, and kills the operator at write number `point` of each,
/// before it sees the reply. Returns the state after each and the most writes that one took.
fn live(life: &Life, point: usize) -> (Vec<String>, usize) {
    let stages = &life.stages;
    let mut world = World::idle();
    seed_neighbours(&world.sim);
    platform::seed_platform(&world.sim);
    world.apply(&built_hub::secret(zone::SHARED_KEY));
    let written = Arc::new(AtomicUsize::new(0));
    let victim = Arc::new(AtomicUsize::new(0));
    let count = written.clone();
    let pid = victim.clone();
    world.sim.after_each(move |sim, request| {
        if request.is_write() && count.fetch_add(1, Ordering::SeqCst) + 1 == point {
            sandbox::run(
                Command::new("sh").args([
                    "-c",
                    "kill -KILL $0",
                    &pid.load(Ordering::SeqCst).to_string(),
                ]),
                "",
            )
            .unwrap();
            sim.expire_operations();
        }
    });
    let mut states = Vec::new();
    let mut most = 0;
    let names = stages.iter().flatten().map(managed::name_of);
    let served: BTreeSet<_> = names.filter(|name| name.starts_with("azure")).collect();
    for stage in stages.iter().map(Some).chain([None]) {
        world.operator = None;
        match stage {
            Some(objects) => objects.iter().for_each(|object| world.apply(object)),
            None => served.iter().for_each(|name| world.begin_deleting(name)),
        }
        written.store(0, Ordering::SeqCst);
        eventually(|| {
            if world
                .operator
                .as_mut()
                .is_none_or(|operator| operator.process.try_wait().unwrap().is_some())
            {
                let has_crashed = world.operator.is_some();
                if has_crashed && life.loses_status_at(point) {
                    for name in &served {
                        if world.get(name).is_ok() {
                            world.lose_status(name);
                        }
                    }
                }
                world.start(&["--resync", "5s"]);
                victim.store(
                    world.operator.as_ref().unwrap().process.id() as usize,
                    Ordering::SeqCst,
                );
            }
            served
                .iter()
                .for_each(|name| approve_what_waits(&world, name));
            let settled = served
                .iter()
                .try_for_each(|name| is_ready_or_gone(&world, name));
            settled.map_err(|why| format!("point {point}: {why}"))
        });
        states.push(lives::outcome(&world.sim, &world.namespace));
        most = most.max(written.load(Ordering::SeqCst));
    }
    (states, most)
}

fn approve_what_waits(world: &World, name: &str) {
    let object = world.get(name).unwrap_or_default();
    let pending = object["status"]["pendingApproval"]
        .as_array()
        .into_iter()
        .flatten();
    let given = object["metadata"]["annotations"]["aznet.dev/approve"]
        .as_str()
        .unwrap_or_default();
    let new: Vec<_> = pending
        .filter_map(|it| it["id"].as_str())
        .filter(|id| !given.contains(id))
        .collect();
    if !new.is_empty() {
        // One round for the edit, and one for the deletion.
        assert!(
            given.matches(' ').count() < 2,
            "a crash cost an approval: {object:#}"
        );
        world.annotate(
            name,
            "aznet.dev/approve",
            Some(&format!("{given} {}", new.join(","))),
        );
    }
}

fn is_ready_or_gone(world: &World, name: &str) -> Result<(), String> {
    let object = match world.get(name) {
        Ok(object) => object,
        Err(message) => return message.contains("not found").then_some(()).ok_or(message),
    };
    let metadata = &object["metadata"];
    let status = &object["status"];
    let is_ready =
        status["ready"] == true && status["observedGeneration"] == metadata["generation"];
    is_ready
        .then_some(())
        .ok_or(format!("{name}: {}", condition(&object, "Ready")))
}

/// A write early in the life, after which status is kept.
fn early(writes: usize) -> usize {
    (writes / 3).next_multiple_of(2)
}

/// A write late in the life, after which status is lost if the life allows that.
fn late(writes: usize) -> usize {
    2 * (writes / 3) + 1
}

/// Crashes at the write that `sample` picks, or at each with `EVERY_CRASH_POINT` set.
fn sweep(life: &Life, sample: fn(usize) -> usize) {
    let (clean, writes) = live(life, 0);
    assert!((1..=writes).contains(&sample(writes)), "{writes} writes");
    let is_sampled =
        |point: &usize| *point == sample(writes) || std::env::var_os("EVERY_CRASH_POINT").is_some();
    let points = Mutex::new((1..=writes).filter(is_sampled));
    let next = || points.lock().unwrap().next();
    let work = || {
        while let Some(point) = next() {
            lives::assert_same(&live(life, point).0, &clean, point);
        }
    };
    std::thread::scope(|scope| (0..10).for_each(|_| drop(scope.spawn(work))));
}

#[test]
fn a_killed_operator_ends_as_a_clean_run_does() {
    sweep(&lives::every_kind(), late);
}

#[test]
fn a_killed_operator_ends_as_a_clean_run_does_with_ipv6() {
    sweep(&lives::ipv6(), early);
}

#[test]
fn a_killed_operator_needs_no_second_approval() {
    sweep(&lives::protected(), late);
}

#[test]
fn a_killed_operator_ends_a_spoke_as_a_clean_run_does() {
    sweep(&lives::spoke(), early);
}

#[test]
fn a_killed_operator_ends_a_hub_and_its_spoke_as_a_clean_run_does() {
    sweep(&lives::landing_zone(), early);
}

#[test]
fn a_killed_operator_ends_a_managed_cluster_as_a_clean_run_does() {
    sweep(&lives::managed_cluster(), late);
}

#[test]
fn a_stale_cache_is_never_acted_on_and_a_namesake_starts_afresh() {
    let world = World::idle();
    let mut manifest = small();
    let relay = Relay::to(&world);
    let _operator = world.spawn(
        world
            .operator_command(&[])
            .env("KUBECONFIG", &relay.kubeconfig),
    );
    world.converge(&manifest);
    world.three_resyncs();
    relay.hold_watches(Duration::from_secs(2));

    // The cache still has the first spec, and drift makes the operator act.
    subnets(&mut manifest).pop();
    world.apply(&manifest);
    world
        .sim
        .delete(&id("virtualNetworks/v1/subnets/node"))
        .unwrap();
    let before = world.sim.request_count();
    world.ready("c1");
    assert!(
        writes(&world.sim, before)
            .iter()
            .all(|write| !write.starts_with("PUT")),
        "{:?}",
        writes(&world.sim, before)
    );

    world
        .patch("c1", json!({ "metadata": { "finalizers": null } }))
        .unwrap();
    world.delete("c1");
    world.apply(&small());
    std::thread::sleep(3 * RESYNC);
    assert_eq!(
        world.get("c1").unwrap()["status"],
        json!({ "observedGeneration": -1 })
    );
    relay.hold_watches(Duration::MAX);
    assert_eq!(
        names(&world.ready("c1")["networkSpec"]["subnets"]),
        ["cp", "node"]
    );
}

#[test]
fn the_operator_outlives_a_restart_of_the_api_server() {
    let mut world = World::alone();
    let life = lives::every_kind();
    let created = &life.stages[0][0];
    let edited = &life.stages[1][0];
    seed_neighbours(&world.sim);
    world.kubernetes.lock().unwrap().install_crds().unwrap();
    world.start(&[]);
    world.apply(created);
    until("the create has begun", || !writes(&world.sim, 0).is_empty());
    world
        .kubernetes
        .lock()
        .unwrap()
        .restart_api_server()
        .unwrap();
    world.ready("c1");
    world.converge(edited);
    world.delete("c1");
    assert_eq!(inventory(&world.sim), ["files", "hub", "hub-rg", "web"]);
}
