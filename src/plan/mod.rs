//! Turns what an owner wants and what Azure holds into the writes to make. Pure: no I/O, no clock.

mod approval;
mod compare;
mod consulting;
mod deletion_order;
mod diff;
mod effect;
mod emptiness;
mod neighbours;
mod remembered;
mod unseen;

mod fold;
mod guard;
mod ledgers;
mod order;
mod precedence;
mod reads;
mod release;
mod removal;
mod review;
mod schedule;
mod states;
mod step;
mod tagging;
mod takeover;
mod task;

use std::collections::BTreeSet;

pub use approval::{APPROVE, Pending, id_of_deletion};
pub use diff::Change;
pub use effect::{Action, Blocked, Effect, Request, Resource, TagEdit, Write};
pub use review::{Review, would_break};
use serde_json::Value;
pub use states::States;
pub use step::{Hold, Step};

use self::task::Tasks;
use crate::model::{
    Draft, Finding, Key, Memory, Presence, Problems, Query, Reason, ResourceId, Scope, Seen,
    Severity, Snapshot, View,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Converge,
    Delete,
}

#[derive(Debug, Default)]
pub struct Plan {
    /// Every resource concerned, in the order of their IDs.
    pub resources: Vec<Resource>,
    /// All that remains to be done, however it is folded into requests.
    pub effects: Vec<Effect>,

    /// The requests that do it.
    pub steps: Vec<Step>,
    /// What becomes of [`Memory::brief_cuts`].
    pub brief_cuts: BTreeSet<String>,
    pub findings: Vec<Finding>,
    /// What becomes of [`Memory::claims`].
    pub claims: BTreeSet<ResourceId>,
    /// What becomes of [`Memory::keys`].
    pub keys: BTreeSet<Key>,
    /// What becomes of [`Memory::never_made`].
    pub never_made: BTreeSet<ResourceId>,
    /// What becomes of [`Memory::unseen`].
    pub unseen: BTreeSet<ResourceId>,
    /// Whether a read that was needed failed or is in doubt, so that `observed` may lack something that exists.
    pub is_partial: bool,
    /// The owner's part of status. `None` while its ledger cannot be read.
    pub observed: Option<Value>,
    /// What the owner's safeguards make of it.
    pub review: Review,
    /// The subnets and peerings of others in the owner's own vnet, each peering with where it points.
    pub guests: Vec<(ResourceId, Option<ResourceId>)>,
    /// For a preview, the top-level resources that it rests on, whether or not they exist.
    pub basis: BTreeSet<ResourceId>,
    /// For a preview, the parts of a hub that it changes or deletes, as they will be.
    pub outlook: Vec<(ResourceId, Value)>,
}

impl Plan {
    /// The requests that may be sent now.
    pub fn ready(&self) -> impl Iterator<Item = &Write> {
        self.steps
            .iter()
            .filter(|it| it.is_ready())
            .map(|it| &it.write)
    }

    /// Also takes the steps out of the queues for other objects' resources.
    fn hold_all(&mut self, hold: &Hold) {
        for step in &mut self.steps {
            step.hold.take_if(|it| matches!(it, Hold::Busy(_)));
            step.hold_for(hold.clone());
        }
    }

    pub fn is_settled(&self) -> bool {
        let is_note = |finding: &Finding| finding.severity == Severity::Note;
        self.effects.is_empty() && self.findings.iter().all(is_note)
    }
}

/// What is wrong with a declaration: the first steps of planning, with nothing read.
pub fn check_offline(scope: &dyn Scope) -> Problems {
    let memory = Memory::default();
    let view = View::offline(scope.owner(), scope.kinds(), &memory);
    let mut problems = Problems::default();
    let draft = scope.resolve(&view, &mut problems).draft(&view);
    draft.check_duplicates(&mut problems.conflicts);
    problems
}

/// The bodies that a declaration would create if Azure held nothing.
pub fn build_offline(scope: &dyn Scope) -> Vec<(ResourceId, Value)> {
    let memory = Memory::default();
    let view = View::offline(scope.owner(), scope.kinds(), &memory);
    let draft = scope.resolve(&view, &mut Problems::default()).draft(&view);
    let created = draft
        .resources
        .into_iter()
        .filter(|it| it.presence == Presence::Create);
    created.map(|it| (it.id, it.body)).collect()
}

/// Plans, or says what has to be read first.
pub fn plan(
    scope: &dyn Scope,
    goal: Goal,
    snapshot: &Snapshot,
    memory: &Memory,
) -> Result<Plan, Vec<Query>> {
    let mut owner = scope.owner().clone();
    if goal == Goal::Delete {
        owner.adoption = Default::default();
        owner.previous_owner = None;
    }
    let view = &View::new(&owner, scope.kinds(), snapshot, memory);
    reads::take_inventory(view)?;

    let mut tasks = Tasks::new(view, goal);
    let mut plan = Plan {
        keys: memory.keys.clone(),
        unseen: memory.unseen.clone(),
        ..Plan::default()
    };
    if !matches!(view.get(&owner.ledger), Seen::Unknown) {
        let mut problems = Problems::default();
        let network = scope.resolve(view, &mut problems);
        let mut draft = network.draft(view);
        for desired in &draft.resources {
            view.get(&desired.id);
        }
        reads::require_all(view)?;
        plan.observed = Some(network.observe(view));
        reads::require_all(view)?;

        // Deletion goes by what Azure's tags say, so a bad spec does not block it.
        if goal == Goal::Converge {
            tasks.findings = findings_of(problems, &mut draft);
        }
        compare::compare(&mut tasks, std::mem::take(&mut draft.resources));
        plan.unseen = unseen::resources(&tasks);
        tasks.doubts = unseen::findings(&tasks, &plan.unseen);
        tasks.withhold(&draft.withheld);
        removal::remove(&mut tasks, &draft.kept);
        plan.review = review::review(&mut tasks)?;
        plan.review.approvals.count_in(&tasks, &mut draft);
        plan.keys = tagging::tag(&mut tasks, draft);
        fold::fold(&mut tasks);
        release::release(&mut tasks);
        tasks.find_contenders();
        reads::require_all(view)?;
    }

    plan.findings = reads::failures(view, goal);
    plan.findings.append(&mut tasks.doubts);
    plan.is_partial = !plan.findings.is_empty();

    plan.steps = order::steps(&tasks);
    if goal == Goal::Converge {
        precedence::make_before_break(&tasks, &mut plan.steps);
        precedence::put_long_locks_last(&tasks, &mut plan.steps);
    }
    plan.brief_cuts = schedule::schedule(&mut tasks, &mut plan.steps, &mut plan.review.approvals);
    let seems_harmful = !plan.review.approvals.pending.is_empty()
        || tasks
            .findings
            .iter()
            .any(|it| it.reason == Reason::BriefCut);
    if seems_harmful && goal == Goal::Converge {
        plan.review.consult_on_order(&tasks)?;
    }
    step::number_waves(&mut plan.steps);
    order::wait_for_operations(&mut tasks, &mut plan.steps);
    tasks.findings.extend(plan.review.approvals.finding());

    plan.findings.append(&mut tasks.findings);
    plan.effects = tasks.all.values().filter_map(task::Task::effect).collect();
    plan.never_made = remembered::never_made(&tasks, plan.is_partial);
    tasks.add_everything_read(&plan.review.consulted);

    plan.claims = remembered::in_foreign_parents(view, &plan.unseen);
    plan.guests = removal::guests(&tasks);
    if owner.safeguards.is_previewed {
        plan.outlook = states::outlook(&tasks);
        plan.basis = view
            .asked()
            .iter()
            .map(|it| it.subject().top_level())
            .collect();
    }
    takeover::go_first(view, &mut plan);
    guard::hold_back(&tasks, &mut plan);
    if plan.is_partial && reads::is_a_ledger_out_of_reach(view) {
        plan.hold_all(&Hold::Unread);
    }
    plan.resources = tasks.all.into_values().map(|task| task.resource).collect();
    Ok(plan)
}

fn findings_of(mut problems: Problems, draft: &mut Draft) -> Vec<Finding> {
    draft.check_duplicates(&mut problems.conflicts);
    problems.verdict.extend_elsewhere(problems.conflicts);
    let mut findings = problems.verdict.findings();
    findings.append(&mut problems.findings);
    findings.append(&mut draft.findings);
    findings
}
