//! An operator with two objects, on a wire where mishaps strike.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{Arc, Mutex},
    time::Duration,
};

use armsim::{Config, Sim};
use azure_core::http::{AsyncRawResponse, HttpClient, Method, Request};
use fastrand::Rng;
use serde_json::Value;
use tokio::sync::Notify;

use super::{
    super::{
        fixtures::*,
        generate,
        preview::settings,
        rig::{Rig, Wire, connect, scope},
    },
    history::{History, Mishap, Step},
    others,
    referee::{self, Referee},
};
use crate::{
    azure::Arm,
    engine::Session,
    model::{Memory, Reason},
    plan::Goal,
};

/// Rounds of passes within which everything must be done, once faults have stopped.
const BOUND: usize = 80;
const RESYNC: Duration = Duration::from_secs(60);

tokio::task_local! {
    /// The object whose pass is running.
    static WRITER: String;
}

#[derive(Default)]
struct Weather {
    referee: Referee,
    /// Each with the number of requests still to come before it.
    armed: Vec<(u8, Mishap)>,
    /// A resource that exists, and that the next read will not find.
    lagging: Option<String>,
    /// Set by a crash: whether status is lost with it.
    crash: Option<bool>,
}

#[derive(Clone)]
struct RoughWire {
    sim: Sim,
    weather: Arc<Mutex<Weather>>,
    crashed: Arc<Notify>,
    is_traced: bool,
}

impl fmt::Debug for RoughWire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("armsim")
    }
}

impl RoughWire {
    /// Returns whether the request is still to be sent.
    fn strike(&self, weather: &mut Weather, method: Method, path: &str) -> bool {
        let (sim, is_write, mut is_sent) = (&self.sim, method != Method::Get, true);
        let top_level = path
            .split("/providers/Microsoft.Resources")
            .next()
            .unwrap()
            .split('/')
            .take(9)
            .collect::<Vec<_>>()
            .join("/");
        let is_due = |(after, mishap): &mut (u8, Mishap)| {
            *after = after.saturating_sub(1);
            *after == 0
                && match mishap {
                    Mishap::Race(_) | Mishap::Crash { after_write: true, .. } => is_write,
                    Mishap::LaggingRead => method == Method::Put && path == top_level && sim.get(path).is_none(),
                    _ => true,
                }
        };
        for (_, mishap) in weather.armed.extract_if(.., is_due).collect::<Vec<_>>() {
            if self.is_traced {
                eprintln!("{mishap:?} strikes");
            }
            match mishap {
                // What Azure hides from aznet it hides from others too.
                Mishap::Addition(_) | Mishap::Race(_) if weather.lagging.is_some() => {}
                Mishap::Addition(seed) => weather.referee.facts.extend(others::add(sim, seed, None)),
                Mishap::Race(seed) => weather.referee.facts.extend(others::add(sim, seed, Some(&top_level))),
                Mishap::Drift(seed) => drop(others::drift(sim, seed)),
                Mishap::Fault(seed) => sim.add_fault(others::bad_day(seed)),
                Mishap::LaggingRead => weather.lagging = Some(path.into()),
                Mishap::Crash { after_write, loses_status } => {
                    (weather.crash, is_sent) = (Some(loses_status), after_write)
                }
            }
        }
        if !is_write && weather.lagging.take_if(|lagging| lagging == path).is_some() {
            sim.add_fault(fault("GET", path, 404, "ResourceNotFound", 1));
        }
        is_sent
    }

    fn exchange(&self, request: &Request) -> Option<AsyncRawResponse> {
        let (sim, weather) = (&self.sim, &mut *self.weather.lock().unwrap());
        let (method, path) = (request.method(), request.url().path());
        if weather.crash.is_some() || path.starts_with("/subscriptions") && !self.strike(weather, method, path) {
            return None;
        }
        let guarded = (method == Method::Put).then(|| referee::guarded(sim));
        if method != Method::Get && path.starts_with("/subscriptions") {
            weather.referee.before_write(sim, &WRITER.get(), method.as_str(), path);
        }
        let reply = Wire::answer(sim, request);
        let occasion = format!("{method} {path} {}", reply.status());
        if self.is_traced && (method != Method::Get || !reply.status().is_success()) {
            eprintln!("{}", occasion.replace(&group_id(""), "").replace("/providers/Microsoft.Network", ""));
        }
        if method == Method::Delete && matches!(u16::from(reply.status()), 200..300 | 504) {
            weather.referee.after_delete(path);
        }
        // A read changes nothing by itself. Operations end as time passes, which polls and rounds catch.
        if method != Method::Get || path.contains("/locations/") {
            weather.referee.check_facts(sim, &occasion);
        }
        guarded.inspect(|before| weather.referee.check_guards(sim, before, &occasion));
        weather.crash.is_none().then_some(reply)
    }
}

#[async_trait::async_trait]
impl HttpClient for RoughWire {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        tokio::time::sleep(Duration::from_millis(5)).await;
        if let Some(reply) = self.exchange(request) {
            return Ok(reply);
        }
        self.crashed.notify_one();
        std::future::pending().await
    }
}

#[derive(Default)]
struct Object {
    manifest: Value,
    session: Session,
    /// What the last finished pass left in status.
    status: Memory,
    /// What it last said is kept.
    kept: Vec<String>,
    complaint: String,
    is_settled: bool,
}

impl Object {
    /// Returns when it wants the next.
    async fn pass(&mut self, arm: &Arm, goal: Goal) -> Duration {
        if self.manifest.is_null()
            || goal == Goal::Delete && self.is_settled
            || self.is_settled && self.session.is_unchanged(arm, RESYNC).await
        {
            self.is_settled = true;
            return RESYNC;
        }
        let writer = format!("default/{}", self.manifest["metadata"]["name"].as_str().unwrap());
        let outcome = WRITER.scope(writer, self.session.pass(arm, &scope(&self.manifest), goal, &mut true)).await;
        let findings = &outcome.plan.findings;
        self.kept = findings.iter().filter(|it| it.reason == Reason::Kept).map(|it| it.message.clone()).collect();
        self.complaint = format!(
            "{findings:?} {:?}",
            outcome.plan.pending().map(|it| (it.action, it.id.short())).collect::<Vec<_>>()
        );
        (self.status, self.is_settled) = (self.session.memory().clone(), outcome.is_settled());
        outcome.again_in.unwrap_or(RESYNC)
    }
}

pub struct Simulation {
    vnet_is_foreign: bool,
    extended: [Option<u64>; 2],
    wire: RoughWire,
    arm: Arm,
    objects: [Object; 2],
    goal: Goal,
}

impl Simulation {
    pub fn new(history: &History) -> Self {
        let wire = RoughWire {
            sim: Self::landscape(history.vnet_is_foreign),
            weather: Arc::default(),
            crashed: Arc::default(),
            is_traced: history.is_traced,
        };
        let History { vnet_is_foreign, extended, .. } = *history;
        Self {
            vnet_is_foreign,
            extended,
            arm: connect(wire.clone()),
            wire,
            objects: Default::default(),
            goal: Goal::Converge,
        }
    }

    /// Azure before aznet.
    fn landscape(vnet_is_foreign: bool) -> Sim {
        let sim = Sim::new(Config::default());
        seed_neighbours(&sim);
        if vnet_is_foreign {
            seed(&sim, &id("virtualNetworks/v1"), vnet_body("10.10.0.0/16", &[("theirs", "10.10.100.0/24")]));
        }
        sim
    }

    pub async fn play(mut self, steps: &[Step]) -> Result<(), String> {
        let sim = self.wire.sim.clone();
        let at_first: BTreeSet<_> = settings(&sim).into_keys().collect();
        let facts = at_first.iter().filter_map(|id| {
            referee::Fact::of(&sim, id, if id.contains("/subnets/") { "/properties" } else { "/tags" })
        });
        self.wire.weather.lock().unwrap().referee.facts.extend(facts);
        for step in steps {
            if self.wire.is_traced {
                eprintln!("{step:?}");
            }
            match *step {
                Step::Edit { object, seed } => self.edit(object, seed),
                Step::Work(rounds) => {
                    for _ in 0..rounds {
                        self.round().await?;
                    }
                }
                Step::Arm { after, mishap } => self.wire.weather.lock().unwrap().armed.push((after, mishap)),
                Step::Calm => self.check_convergence().await?,
                Step::Delete => {
                    (self.goal, self.wire.weather.lock().unwrap().referee.deleting) = (Goal::Delete, true);
                    for object in &mut self.objects {
                        object.session.start_over();
                        object.is_settled = false;
                    }
                }
            }
        }
        self.settle().await?;
        referee::check_leftovers(&sim, &at_first, &self.kept())
    }

    fn edit(&mut self, index: usize, seed: u64) {
        let (name, rng) = (format!("c{}", index + 1), &mut Rng::with_seed(seed));
        let generate = if index == 1 || self.vnet_is_foreign { generate::guest } else { generate::network };
        let mut manifest = generate(rng, &name, 16 * index as u8);
        if let Some(frozen) = self.extended[index] {
            generate::extend(&mut manifest, rng, frozen, 16 * index as u8);
        }
        self.wire.weather.lock().unwrap().referee.manifests[index] = manifest.clone();
        self.objects[index].manifest = manifest;
        self.objects[index].session.start_over();
    }

    fn kept(&self) -> Vec<String> {
        self.objects.iter().flat_map(|object| object.kept.clone()).collect()
    }

    /// One pass for each object, at the same time.
    async fn round(&mut self) -> Result<(), String> {
        let [first, second] = &mut self.objects;
        let passes =
            async { tokio::join!(biased; first.pass(&self.arm, self.goal), second.pass(&self.arm, self.goal)) };
        let wait = tokio::select! {
            biased;
            () = self.wire.crashed.notified() => Duration::ZERO,
            (one, other) = passes => one.min(other),
        };
        let crash = self.wire.weather.lock().unwrap().crash.take();
        if let Some(loses_status) = crash {
            self.restart(loses_status);
        }
        tokio::time::sleep(wait).await;
        let referee = &mut self.wire.weather.lock().unwrap().referee;
        referee.check_facts(&self.wire.sim, "a round");
        referee.foul.take().map_or(Ok(()), Err)
    }

    fn restart(&mut self, loses_status: bool) {
        self.wire.crashed = Arc::default();
        self.arm = connect(self.wire.clone());
        for object in &mut self.objects {
            if loses_status {
                object.status = Memory::default();
            }
            object.session = Session::resume(object.status.claims.clone(), object.status.once_owned.clone(), true);
        }
    }

    async fn settle(&mut self) -> Result<(), String> {
        self.wire.sim.clear_faults();
        {
            let weather = &mut *self.wire.weather.lock().unwrap();
            (weather.armed, weather.lagging) = Default::default();
        }
        // A read or a list from before the last drift may still be in use.
        tokio::time::sleep(RESYNC).await;
        for _ in 0..BOUND {
            let before = self.wire.sim.request_count();
            self.round().await?;
            if self.objects.iter().all(|object| object.is_settled) && writes(&self.wire.sim, before).is_empty() {
                return Ok(());
            }
        }
        Err(format!("it does not settle: {:#?}", self.objects.each_ref().map(|object| &object.complaint)))
    }

    async fn check_convergence(&mut self) -> Result<(), String> {
        // A guest has nothing to converge on without its host.
        if self.objects[0].manifest.is_null() {
            return Ok(());
        }
        self.settle().await?;
        let before = self.wire.sim.request_count();
        self.round().await?;
        if let [write, ..] = writes(&self.wire.sim, before).as_slice() {
            return Err(format!("it is not quiet: {write}"));
        }
        let mut fresh = Rig::on(Self::landscape(self.vnet_is_foreign));
        for object in self.objects.iter().filter(|object| !object.manifest.is_null()) {
            fresh.session = Session::default();
            fresh.drive(&scope(&object.manifest), Goal::Converge).await;
        }
        referee::compare(&self.wire.sim, &fresh.sim, &self.kept())
    }
}
