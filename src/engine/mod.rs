//! Reads Azure, plans and writes, for any owner. Its clock is tokio's, which tests pause.

mod apply;
mod backoff;
mod foreseen;
mod in_parent;
mod lookups;
mod observe;
mod outgoing;
mod queue;
mod rationed;
mod reading;
mod unseen;
mod versions;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

pub use backoff::quickly;
pub use foreseen::Foreseen;
use futures::future::join_all;
pub use reading::read;
use tokio::time::Instant;

use self::{
    backoff::Backoff,
    observe::{Observations, REPLICATION_LAG},
    queue::Queue,
    unseen::Unseen,
    versions::Versions,
};
use crate::{
    azure::{Arm, Operation, Progress, Ticket},
    model::{
        Failure, FailureClass, Finding, Memory, MissingPrerequisite, Ownership, Reason, ResourceId,
        Scope, Severity,
    },
    plan::{Action, Effect, Goal, Hold, Plan, Request, Resource, Write},
};

/// Writes that finish at once let a pass go on. This bounds it.
const MAX_ROUNDS: usize = 12;
const SOON: Duration = Duration::from_secs(1);
/// An owner that is throttled for longer gives up its turn, and the next sees for itself whether
/// the resource is still busy.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// What one owner's passes share. All of it can be lost at any moment.
#[derive(Default)]
pub struct Session {
    memory: Memory,
    observations: Observations,
    /// Boxed, since a map sets aside room for eleven values at a time.
    running: BTreeMap<ResourceId, Box<Running>>,
    unseen: Unseen,
    queue: Queue,
    backoff: Backoff,
    /// Passes in a row that could only wait.
    idle_passes: u32,
    /// Until then, a create by an earlier process may still come to light.
    in_doubt_until: Option<Instant>,
    /// Set while nothing is left to do.
    versions: Option<Versions>,
}

struct Running {
    write: Write,
    operation: Operation,
    /// Keeps other objects off the resource.
    ticket: Ticket,
}

/// The caller's say in a pass.
pub trait Gate: Send {
    /// Asked about each plan once Azure has answered a read, and before any of the plan's writes is
    /// sent. `false` ends the pass.
    fn admits(&mut self, plan: &Plan) -> impl Future<Output = bool> + Send;
}

/// A gate that always gives the same answer.
impl Gate for bool {
    async fn admits(&mut self, _: &Plan) -> bool {
        *self
    }
}

pub struct Outcome {
    pub plan: Plan,
    /// The effects of the writes that Azure accepted in this pass.
    pub written: Vec<Effect>,
    /// Whether operations are still running.
    pub running: bool,
    /// When to come back, if sooner than usual. [`Session::turn`] may come first.
    pub again_in: Option<Duration>,
}

impl Outcome {
    pub fn is_settled(&self) -> bool {
        !self.running && self.plan.is_settled()
    }
}

fn without_secret(write: &Write, mut failure: Failure) -> Failure {
    if let Some(secret) = &write.secret {
        secret.value.hide_in(&mut failure);
    }
    failure
}

impl Session {
    /// Starts from what an earlier process stored. If that `may_have_created` something, a deletion
    /// waits to see it.
    pub fn resume(stored: Memory, may_have_created: bool) -> Self {
        let Memory {
            claims,
            keys,
            refused_claims,
            once_owned,
            disowned,
            fulfilled,
            brief_cuts,
            ..
        } = stored;
        let in_doubt_until = may_have_created.then(|| Instant::now() + REPLICATION_LAG);
        Self {
            memory: Memory {
                claims,
                keys,
                never_made: refused_claims.clone(),
                refused_claims,
                once_owned,
                disowned,
                fulfilled,
                brief_cuts,
                may_have_created,
                ..Memory::default()
            },
            in_doubt_until,
            ..Self::default()
        }
    }

    /// For a preview, which then takes it that these resources exist.
    pub fn foreseeing(foreseen: Option<Arc<Foreseen>>) -> Self {
        let mut session = Self::default();
        session.observations.foreseen = foreseen;
        session
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Gives a new spec or credential a fresh try at everything.
    pub fn start_over(&mut self) {
        self.observations.clear();
        self.backoff = Backoff::default();
        self.memory.required_members.clear();
        self.memory.approvals_used.clear();
        self.idle_passes = 0;
        self.versions = None;
    }

    /// Whether operations are running, or writes are waiting for those of others.
    pub fn is_under_way(&self) -> bool {
        !self.running.is_empty() || !self.queue.is_empty()
    }

    /// Returns when a queued write may go, and otherwise never.
    pub async fn turn(&mut self) {
        self.queue.turn().await;
    }

    /// Whether a pass would find what the last one did. `period` is the time between two such
    /// checks.
    pub async fn is_unchanged(&mut self, arm: &Arm, period: Duration) -> bool {
        if let Some(versions) = &mut self.versions
            && versions.hold(arm, period).await
            && self
                .observations
                .rationed
                .are_unchanged(arm, versions.kinds, period)
                .await
            && self.observations.lookups.are_unchanged(arm, period).await
        {
            return true;
        }
        self.versions = None;
        false
    }

    /// Does all that can be done without waiting for an operation.
    pub async fn pass(
        &mut self,
        arm: &Arm,
        scope: &dyn Scope,
        goal: Goal,
        gate: &mut impl Gate,
    ) -> Outcome {
        let owner = &scope.owner().tag;
        let began = Instant::now();
        self.memory.keys_in_status = self.memory.keys.clone();
        self.observations.unpack();
        let is_queued = !self.queue.is_empty();
        let was_throttled = self.observations.is_throttled();
        self.observations.expire(is_queued || was_throttled);
        self.poll(arm).await;
        // No operation of ours will say when these appear, so a wait must not end on an old 404.
        self.observations
            .forget_absence(|id| self.unseen.contains(id) && !self.running.contains_key(id));

        let mut written = Vec::new();
        let mut soon = false;
        let mut is_admitted = false;
        let mut plan = self.plan(arm, scope, goal).await;
        // What was kept while waiting out a limit serves a report, but no write.
        if was_throttled
            && !is_queued
            && plan.ready().next().is_some()
            && self.observations.is_any_old()
        {
            self.observations.expire(false);
            plan = self.plan(arm, scope, goal).await;
        }
        if plan.ready().any(|it| self.backoff.is_due(&it.effect.id))
            && self.observations.prepare_for_writes()
        {
            plan = self.plan(arm, scope, goal).await;
        }
        for round in 1..=MAX_ROUNDS {
            let steps = plan.steps.iter_mut();
            for step in steps.filter(|it| it.is_ready() && !self.backoff.is_due(it.id())) {
                step.hold_for(Hold::Backoff);
            }
            is_admitted = self.observations.any_answered() && gate.admits(&plan).await;
            if !is_admitted || plan.ready().next().is_none() {
                break;
            }
            let wave = plan.ready().cloned().collect();
            let applied = self.apply(arm, scope, wave).await;
            written.extend(applied.accepted);
            soon = round == MAX_ROUNDS;
            if !applied.look_again {
                break;
            }
            plan = self.plan(arm, scope, goal).await;
        }
        for step in &plan.steps {
            let Some(Hold::Busy(blocked)) = &step.hold else {
                continue;
            };
            let blocked = blocked.clone();
            let findings = if is_admitted && self.backoff.is_due(&blocked.id) {
                self.queue.block(arm, owner, blocked, began)
            } else {
                blocked.findings
            };
            let news: Vec<_> = findings
                .into_iter()
                .filter(|it| !plan.findings.contains(it))
                .collect();
            plan.findings.extend(news);
        }
        self.queue.end_pass();
        self.memory.in_flight = self.running.keys().cloned().collect();
        self.backoff.report(&mut plan);
        if goal == Goal::Delete && plan.is_settled() && self.is_in_doubt() {
            let message =
                "a create may have been cut short, and Azure can take a moment to show it".into();
            plan.findings
                .push(Finding::new(Severity::Passing, Reason::AzureBusy, message));
        }
        soon |= is_admitted
            && plan
                .steps
                .iter()
                .any(|it| matches!(it.hold, Some(Hold::Unrecorded)));
        let again_in = self.again_in(&plan, soon);
        self.queue.watch_for(again_in.unwrap_or_default());
        // These depend on who uses a resource, which a check does not see.
        let is_lasting = |it: &Finding| {
            it.severity == Severity::Note && !matches!(it.reason, Reason::Kept | Reason::NotAdopted)
        };
        let is_at_rest = goal == Goal::Converge
            && again_in.is_none()
            && self.queue.is_empty()
            && plan.findings.iter().all(is_lasting);
        self.versions = is_at_rest
            .then(|| Versions::of(self.observations.snapshot(), &plan, arm, scope))
            .flatten();
        self.observations.end_pass();
        self.forget_what_goes_stale(scope);
        Outcome {
            plan,
            written,
            running: !self.running.is_empty(),
            again_in,
        }
    }

    fn forget_what_goes_stale(&mut self, scope: &dyn Scope) {
        if self.running.is_empty() {
            // An emptied map keeps a node, which is large.
            self.running = BTreeMap::new();
        }
        if !self.is_under_way() && !self.observations.is_throttled() {
            return self.observations.clear();
        }
        // Others write to these, and a hub is too large for each of its spokes to keep.
        let is_shared = |id: &ResourceId| observe::is_peer(scope, id) || self.queue.waits_for(id);
        self.observations.forget_resources(is_shared);
        self.observations.pack();
    }

    async fn plan(&mut self, arm: &Arm, scope: &dyn Scope, goal: Goal) -> Plan {
        self.memory.in_flight = self.running.keys().cloned().collect();
        self.memory.refused = self.backoff.refused();
        let running = self.running.values().map(|it| &it.write.effect);
        let creating = running
            .filter(|it| it.action == Action::Create)
            .map(|it| &it.id);
        self.memory.unseen = creating.chain(self.unseen.current()).cloned().collect();
        let mut plan = self.observations.plan(arm, scope, goal, &self.memory).await;
        self.backoff.review(&mut plan, &self.memory.in_flight);
        if plan.observed.is_some() {
            let resources = plan.resources.iter();
            let remembered: Vec<_> = resources.filter(|it| self.was_ever_owned(it)).collect();
            let disowned = remembered.iter().filter(|it| self.is_disowned(it));
            self.memory.disowned = disowned.map(|it| it.id.clone()).collect();
            self.memory.once_owned = remembered.iter().map(|it| it.id.clone()).collect();
            self.memory.claims = plan.claims.clone();
            self.unseen.update(&plan.unseen, scope.kinds());
            // A ledger that could not be read may record more.
            self.memory.may_have_created &= plan.is_partial && self.is_in_doubt();
            self.memory.keys = plan.keys.clone();
            self.memory.never_made = plan.never_made.clone();
            self.memory
                .refused_claims
                .retain(|id| plan.never_made.contains(id));
            let approvals = &plan.review.approvals;
            self.memory.fulfilled = approvals.fulfilled.clone();
            if let Some((id, changes)) = approvals.used() {
                self.memory.approvals_used.entry(id).or_insert(changes);
            }
            self.memory.brief_cuts = plan.brief_cuts.clone();
        }
        plan
    }

    fn is_in_doubt(&self) -> bool {
        self.in_doubt_until
            .is_some_and(|until| Instant::now() < until)
    }

    fn is_disowned(&self, resource: &Resource) -> bool {
        match resource.ownership {
            Ownership::Foreign | Ownership::Adopting => true,
            Ownership::Unknown => self.memory.disowned.contains(&resource.id),
            Ownership::Owned | Ownership::Absent => false,
        }
    }

    fn was_ever_owned(&self, resource: &Resource) -> bool {
        let Resource {
            id,
            kind,
            ownership,
            is_declared,
            ..
        } = resource;
        match ownership {
            Ownership::Owned => kind.has_tags(),
            Ownership::Absent => kind.has_tags() && self.running.contains_key(id),
            Ownership::Unknown => self.memory.once_owned.contains(id),
            Ownership::Foreign | Ownership::Adopting => {
                *is_declared && self.memory.once_owned.contains(id)
            }
        }
    }

    async fn poll(&mut self, arm: &Arm) {
        let due = self
            .running
            .iter_mut()
            .filter(|(_, it)| it.operation.next_poll <= Instant::now());
        let polls = due.map(|(id, it)| async move { (id.clone(), it.operation.poll(arm).await) });
        for (id, progress) in join_all(polls.collect::<Vec<_>>()).await {
            let Some(running) = self.running.remove(&id) else {
                continue;
            };
            match progress {
                Progress::Running => self.follow(*running),
                Progress::Succeeded => self.finish(&running.write, Some(Ok(()))),
                Progress::Failed(failure) => {
                    let failure = without_secret(&running.write, failure);
                    self.finish(&running.write, Some(Err(failure)));
                }
                Progress::Lost => self.finish(&running.write, None),
            }
        }
    }

    fn follow(&mut self, mut running: Running) {
        let Running {
            write,
            operation,
            ticket,
        } = &mut running;
        ticket.keep_only_target();
        ticket.keep_for(LONGEST_SILENCE.min(operation.next_poll - Instant::now()));
        // These have done their job, and may be large.
        write.request = Request::Tags(Vec::new());
        write.folded = Vec::new();
        if write.effect.action == Action::Create {
            write.effect.changes = Vec::new();
        }
        self.running
            .insert(write.effect.id.clone(), Box::new(running));
    }

    /// `result` is `None` if nobody knows.
    fn finish(&mut self, write: &Write, result: Option<Result<(), Failure>>) {
        self.observations.outdate(write);
        let Effect {
            id, kind, action, ..
        } = &write.effect;
        if *action == Action::Create {
            match &result {
                None | Some(Ok(())) => {
                    self.observations.expect(id);
                    self.unseen.add(id, kind);
                }
                Some(Err(failure)) if failure.class == FailureClass::Transient => {
                    self.unseen.add(id, kind);
                }
                Some(Err(_)) => {}
            }
        }
        match result {
            Some(Ok(())) => {
                self.memory.required_members.remove(&write.effect.id);
                self.backoff.succeeded(&write.effect);
                self.backoff.let_rest(&write.releases_late);
            }
            Some(Err(failure)) => {
                if let Some(MissingPrerequisite::AddressMembers(members)) =
                    failure.missing.as_deref()
                {
                    let known = self
                        .memory
                        .required_members
                        .entry(write.effect.id.clone())
                        .or_default();
                    known.retain(|member| !members.contains(member));
                    known.extend(members.iter().cloned());
                }
                self.backoff.failed(&write.effect, failure);
            }
            None => {}
        }
    }

    fn again_in(&mut self, plan: &Plan, soon: bool) -> Option<Duration> {
        let passing = plan.findings.iter().any(Finding::ends_by_itself);
        let polls = self
            .running
            .values()
            .map(|running| running.operation.next_poll);
        let next = polls
            .chain(self.backoff.next_retry())
            .min()
            .map(|at| at - Instant::now());
        self.idle_passes = if passing { self.idle_passes + 1 } else { 0 };
        let look_again = passing.then(|| {
            self.observations
                .retry_after()
                .unwrap_or(backoff::with_jitter(backoff::quickly(self.idle_passes)))
        });
        next.into_iter()
            .chain(look_again)
            .chain(soon.then_some(SOON))
            .min()
    }
}
