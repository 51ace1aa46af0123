//! The engine, killed after each of its writes in turn, before it sees the reply.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use armsim::{Config, Sim};
use azure_core::http::{AsyncRawResponse, HttpClient, Method, Request};
use serde_json::{Value, json};
use tokio::sync::Notify;

use super::{
    fixtures::*,
    lives::{self, Life},
    platform,
    rig::{self, Wire},
    size, zone,
};
use crate::{
    api::{
        ClusterPart, OwnerKind, ScopeInputs, annotations,
        family::{Family, Subject},
    },
    engine::Session,
    model::{Memory, Scope, Secret, json},
    owners,
    plan::Goal,
    spec,
};

/// Kills its process at one write of a stage.
#[derive(Debug)]
struct FatalWire {
    wire: Wire,
    fatal_write: usize,
    writes: AtomicUsize,
    killed: Notify,
}

#[derive(Debug)]
struct SharedWire(Arc<FatalWire>);

#[async_trait::async_trait]
impl HttpClient for SharedWire {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        let FatalWire {
            wire,
            fatal_write,
            writes,
            killed,
        } = &*self.0;
        let reply = wire.execute_request(request).await;
        let is_write =
            request.method() != Method::Get && request.url().path().starts_with("/subscriptions/");
        if is_write && writes.fetch_add(1, Ordering::SeqCst) + 1 == *fatal_write {
            wire.0.expire_operations();
            killed.notify_one();
            std::future::pending::<()>().await;
        }
        reply
    }
}

/// What Kubernetes holds, and so what outlasts a process.
#[derive(Default)]
struct Store {
    objects: Vec<Value>,
    /// By the object's place in the list.
    statuses: BTreeMap<usize, Memory>,
    approvals: Vec<String>,
}

impl Store {
    /// Those that ask something of Azure. A pool goes with its cluster.
    fn owners(&self, goal: Goal) -> Vec<(usize, &'static OwnerKind)> {
        let kinds = self
            .objects
            .iter()
            .map(|it| owners::named(it["kind"].as_str().unwrap()));
        let has_work = |kind: &&OwnerKind| match kind.place {
            Some(ClusterPart::Infrastructure) => false,
            Some(ClusterPart::Pool) => goal == Goal::Converge,
            _ => true,
        };
        kinds
            .enumerate()
            .filter_map(|(place, kind)| Some((place, kind.filter(has_work)?)))
            .collect()
    }

    fn scope(&self, place: usize, kind: &'static OwnerKind) -> Box<dyn Scope> {
        let mut object = self.objects[place].clone();
        object["metadata"]["annotations"][annotations::APPROVE] = json!(self.approvals.join(","));
        let metadata = spec::parse(object["metadata"].clone()).unwrap();
        let subject = Subject {
            kind,
            api_group: crate::api::DEFAULT_GROUP,
            metadata: &metadata,
            status: &Value::Null,
        };
        let family = Family::of(&subject, &Vec::from_iter(&self.objects));
        let mut owner = (kind.parse)(metadata, object["spec"].take()).unwrap();
        owner.join(&family);
        let subscription = json::string(&self.objects[place], "/spec/subscriptionID");
        let mut inputs =
            ScopeInputs::alone_in(subscription.unwrap_or(sandbox::SUBSCRIPTION.into()));
        let with_key = |reference| (reference, Ok(Secret::new(zone::SHARED_KEY)));
        inputs.secrets = owner.secrets().into_iter().map(with_key).collect();
        owner.scope(inputs)
    }

    /// One process's work. It approves whatever waits.
    async fn reconcile(&mut self, wire: &Arc<FatalWire>, goal: Goal) {
        let arm = rig::connect(SharedWire(wire.clone()));
        let resume = |(place, kind)| {
            (
                place,
                kind,
                Session::resume(self.statuses.get(&place).cloned().unwrap_or_default(), true),
            )
        };
        let mut sessions: Vec<_> = self.owners(goal).into_iter().map(resume).collect();
        let mut said = String::new();
        for _ in 0..500 {
            let mut waits = Vec::new();
            said.clear();
            for (place, kind, session) in &mut sessions {
                let outcome = session
                    .pass(&arm, &*self.scope(*place, kind), goal, &mut true)
                    .await;
                self.statuses.insert(*place, session.memory().clone());
                for pending in &outcome.plan.review.approvals.pending {
                    if !self.approvals.contains(&pending.id) {
                        self.approvals.push(pending.id.clone());
                        session.start_over();
                    }
                }
                // One for the edit, and one for the deletion.
                assert!(self.approvals.len() <= 2, "a crash cost an approval");
                if !outcome.is_settled() {
                    waits.push(outcome.again_in.unwrap_or(Duration::from_secs(1)));
                    said += &rig::findings(&outcome);
                }
            }
            match waits.into_iter().min() {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return,
            }
        }
        panic!("point {}: it never came to rest:\n{said}", wire.fatal_write);
    }
}

/// Returns Azure's state after each stage, and the most writes that one took.
async fn live(life: &Life, point: usize) -> (Vec<String>, usize) {
    let sim = Sim::new(Config::default());
    seed_neighbours(&sim);
    platform::seed_platform(&sim);
    let mut store = Store::default();
    let mut states = Vec::new();
    let mut most_writes = 0;
    for stage in life.stages.iter().map(Some).chain([None]) {
        let goal = match stage {
            Some(objects) => {
                store.objects = objects.clone();
                Goal::Converge
            }
            None => Goal::Delete,
        };
        let wire = Arc::new(FatalWire {
            wire: Wire(sim.clone()),
            fatal_write: point,
            writes: AtomicUsize::new(0),
            killed: Notify::new(),
        });
        let has_crashed = tokio::select! { () = store.reconcile(&wire, goal) => false, () = wire.killed.notified() => true, };
        if has_crashed {
            store.statuses.retain(|_, _| !life.loses_status_at(point));
            store.reconcile(&wire, goal).await;
        }
        states.push(lives::outcome(&sim, "default"));

        most_writes = most_writes.max(wire.writes.load(Ordering::SeqCst));
    }
    (states, most_writes)
}

async fn sweep(life: Life) {
    sweep_every(1, life).await;
}

async fn sweep_every(step: usize, life: Life) {
    let (clean, writes) = live(&life, 0).await;
    assert!(writes >= 4, "{writes} writes");
    // From the last, after which nothing else is written.
    for point in (1..=writes).rev().step_by(step) {
        lives::assert_same(&live(&life, point).await.0, &clean, point);
    }
}

#[tokio::test(start_paused = true)]
async fn a_crash_after_any_write_ends_as_a_clean_run_does() {
    sweep(lives::every_kind()).await;
    sweep(lives::ipv6()).await;
}

#[tokio::test(start_paused = true)]
async fn a_crash_after_any_write_of_an_approved_change_needs_no_second_approval() {
    sweep(lives::protected()).await;
}

#[tokio::test(start_paused = true)]
async fn a_crash_after_any_write_of_a_spoke_ends_as_a_clean_run_does() {
    sweep(lives::spoke()).await;
}

#[tokio::test(start_paused = true)]
async fn a_crash_after_any_write_of_a_managed_cluster_ends_as_a_clean_run_does() {
    sweep(lives::managed_cluster()).await;
}

#[tokio::test(start_paused = true)]
async fn a_crash_after_any_write_of_a_hub_or_its_spoke_ends_as_a_clean_run_does() {
    sweep_every(size("CRASH_STEP", 5), lives::landing_zone()).await;
}
