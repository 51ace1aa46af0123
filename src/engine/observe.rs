//! Reads what the planner asks for, and keeps it while a change is under way.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use futures::{StreamExt, stream};
use serde_json::Value;
use tokio::time::Instant;

use super::{
    foreseen::Foreseen, in_parent::InParent, lookups::OwnLookups, rationed::RationedReads,
    reading::read,
};
use crate::{
    azure::Arm,
    model::{
        Failure, FailureClass, Kind, Memory, Query, ReadResult, ResourceId, Scope, Snapshot, json,
    },
    plan,
    plan::{Action, Goal, Plan, Write},
};

const KEPT_FOR: Duration = Duration::from_secs(30);
/// The same for an owner that waits in a queue, so that a longer queue costs it no more reads.
const KEPT_IN_A_QUEUE: Duration = Duration::from_secs(600);
/// ARM's regions can lag this long behind a create.
pub const REPLICATION_LAG: Duration = Duration::from_secs(30);
const PARALLEL_READS: usize = 8;

#[derive(Default)]
pub struct Observations {
    snapshot: Snapshot,
    /// The bodies that are out of the snapshot between passes, as JSON.
    packed: Vec<(Query, Box<str>)>,
    read_at: BTreeMap<Query, Instant>,
    /// Created, and not seen since.
    expected: BTreeMap<ResourceId, Instant>,
    /// These outlast everything else.
    pub rationed: RationedReads,
    pub lookups: OwnLookups,
    /// For a preview, what other objects are about to build.
    pub foreseen: Option<Arc<Foreseen>>,
}

impl Observations {
    pub async fn plan(
        &mut self,
        arm: &Arm,
        scope: &dyn Scope,
        goal: Goal,
        memory: &Memory,
    ) -> Plan {
        loop {
            let unread = match plan::plan(scope, goal, &self.snapshot, memory) {
                Ok(plan) => return plan,
                Err(unread) => unread,
            };
            let mut reads = Vec::new();
            let kinds = scope.kinds();
            let mut wanted = BTreeSet::new();
            let mut shown_by_parents = Vec::new();
            let mut lookups = Vec::new();
            for query in unread {
                if let Some(body) = self
                    .foreseen
                    .as_ref()
                    .and_then(|it| it.answer(&query, &scope.owner().tag))
                {
                    self.store(query, Ok(Some(body)), Instant::now());
                } else if let Query::Lookup(id) = query {
                    lookups.push(id);
                } else if let Some(items) = self.rationed.get(&query, &self.snapshot) {
                    self.store(query, Ok(Some(items)), Instant::now());
                } else if let Some(in_parent) = InParent::of(kinds, &query) {
                    wanted.insert(in_parent.parent());
                    shown_by_parents.push((query, in_parent));
                } else {
                    wanted.insert(query);
                }
            }
            for (query, mut answer) in Box::pin(self.lookups.read(arm, lookups)).await {
                self.add_foreseen(scope, &query, &mut answer);
                self.store(query, answer, Instant::now());
            }
            for query in wanted {
                let group = Query::Resource(query.subject().group());
                match (self.snapshot.get(&group), self.read_at.get(&group).copied()) {
                    (Some(Ok(None)), Some(at)) if !query.is_of_no_resource() => {
                        self.store(query, Ok(None), at)
                    }
                    _ => reads.push(async move {
                        (Instant::now(), read_for(scope, arm, &query).await, query)
                    }),
                }
            }
            for (at, mut answer, query) in stream::iter(reads)
                .buffered(PARALLEL_READS)
                .collect::<Vec<_>>()
                .await
            {
                self.add_foreseen(scope, &query, &mut answer);
                self.rationed.keep(kinds, &query, &answer, &self.snapshot);
                self.store(query, answer, at);
            }
            for (query, in_parent) in shown_by_parents {
                let parent = in_parent.parent();
                self.store(
                    query,
                    in_parent.answer(&self.snapshot[&parent]),
                    self.read_at[&parent],
                );
            }
        }
    }

    fn add_foreseen(&self, scope: &dyn Scope, query: &Query, answer: &mut ReadResult) {
        if let (Some(foreseen), Ok(Some(body))) = (&self.foreseen, answer) {
            foreseen.complete(query, body, &scope.owner().tag);
        }
    }

    fn store(&mut self, query: Query, mut answer: ReadResult, at: Instant) {
        if let Query::Resource(id) = &query {
            self.expected
                .retain(|_, created| created.elapsed() < REPLICATION_LAG);
            match answer {
                Ok(None) if self.expected.contains_key(id) => {
                    answer = Err(Failure::new(
                        FailureClass::Busy,
                        "NotVisibleYet",
                        "Azure does not show it yet",
                    ));
                }
                Ok(Some(_)) => drop(self.expected.remove(id)),
                _ => {}
            }
        }
        self.read_at.insert(query.clone(), at);
        self.snapshot.insert(query, answer);
    }

    /// The closest read that shows `id`, with its answer and its time.
    pub fn basis_of(&self, id: &ResourceId) -> Option<(&Query, &ReadResult, Instant)> {
        let lists_it = |query: &&Query| match query {
            Query::Children(parent, collection) => {
                id.within(parent) && id.collection().eq_ignore_ascii_case(collection)
            }
            _ => false,
        };
        let read_of = |id: ResourceId| {
            self.snapshot
                .get_key_value(&Query::Resource(id))
                .map(|(query, _)| query)
        };
        let query = read_of(id.clone())
            .or_else(|| self.snapshot.keys().find(lists_it))
            .or_else(|| read_of(id.top_level()))?;
        Some((query, self.snapshot.get(query)?, *self.read_at.get(query)?))
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn any_answered(&self) -> bool {
        self.snapshot
            .iter()
            .any(|(query, answer)| answer.is_ok() && !query.is_of_no_resource())
    }

    pub fn retry_after(&self) -> Option<Duration> {
        self.snapshot
            .values()
            .filter_map(|answer| answer.as_ref().err()?.retry_after)
            .max()
    }

    pub fn is_throttled(&self) -> bool {
        let mut failures = self
            .snapshot
            .values()
            .filter_map(|answer| answer.as_ref().err());
        failures.any(|failure| failure.class == FailureClass::Throttled)
    }

    pub fn is_any_old(&self) -> bool {
        self.read_at.values().any(|at| at.elapsed() > KEPT_FOR)
    }

    /// Forgets the lookups if any is too old for a write, and returns whether it did.
    pub fn prepare_for_writes(&mut self) -> bool {
        let is_any_old = self.lookups.is_any_old(&self.snapshot);
        self.lookups.are_for_a_write = true;
        if is_any_old {
            self.forget(|query, _| matches!(query, Query::Lookup(_)));
        }
        is_any_old
    }

    pub fn end_pass(&mut self) {
        self.lookups.end_pass(&self.snapshot);
    }

    /// Distrusts a 404 for what was just created.
    pub fn expect(&mut self, id: &ResourceId) {
        self.expected.insert(id.clone(), Instant::now());
    }

    /// Forgets what a write may have changed.
    pub fn outdate(&mut self, write: &Write) {
        let id = &write.effect.id;
        let top_level = write.effect.id.top_level();
        // A new top-level resource changes only the back-references of others, which nothing needs
        // before the next pass.
        let affects_others = write.effect.action != Action::Create || *id != top_level;
        // What Azure made for a resource goes with it, as an endpoint's records do from any zone.
        let takes_others = write.effect.action == Action::Delete
            && !write.effect.kind.deletion.managed_resources.is_empty();
        self.forget(|query, _| match query {
            Query::Tagged(_) | Query::Zones(..) | Query::Lookup(_) => false,
            _ if takes_others => true,
            Query::Contents(group) => id.within(group),
            // Azure may make a Network Watcher along with a vnet.
            Query::OfType(..) => id.is_vnet(),
            _ => {
                let subject = query.subject().top_level();
                subject == top_level || affects_others && write.touches.contains(&subject)
            }
        });
    }

    /// Forgets what is old, failed or was in motion.
    pub fn expire(&mut self, is_queued: bool) {
        let kept_for = if is_queued { KEPT_IN_A_QUEUE } else { KEPT_FOR };
        let old: Vec<_> = self
            .read_at
            .iter()
            .filter(|(_, at)| at.elapsed() > kept_for)
            .map(|(it, _)| it.clone())
            .collect();
        let at_rest =
            |body: &Value| json::provisioning_state(body).is_none_or(|state| state == "Succeeded");
        let family_at_rest = |body: &Value| {
            let lists = body["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .filter_map(|(_, list)| list.as_array());
            at_rest(body) && lists.flatten().all(at_rest)
        };
        self.forget(|query, answer| {
            old.contains(query)
                || !answer
                    .as_ref()
                    .is_ok_and(|body| body.as_ref().is_none_or(family_at_rest))
        });
    }

    /// Forgets the top-level resources that `is_stale` picks, with their children, and every lookup.
    pub fn forget_resources(&mut self, is_stale: impl Fn(&ResourceId) -> bool) {
        self.forget(|query, _| {
            matches!(query, Query::Lookup(_)) || is_stale(&query.subject().top_level())
        });
    }

    /// Forgets that the resources which `is_stale` picks were absent.
    pub fn forget_absence(&mut self, is_stale: impl Fn(&ResourceId) -> bool) {
        self.forget(|query, answer| matches!(answer, Ok(None)) && is_stale(query.subject()));
    }

    /// As text, a body takes a fraction of the memory, and a whole fleet may be waiting at once.
    pub fn pack(&mut self) {
        for (query, answer) in std::mem::take(&mut self.snapshot) {
            match answer {
                Ok(Some(body)) => self.packed.push((query, body.to_string().into())),
                other => drop(self.snapshot.insert(query, other)),
            }
        }
    }

    /// Whatever does not parse again is simply read again.
    pub fn unpack(&mut self) {
        let packed = std::mem::take(&mut self.packed).into_iter();
        let bodies = packed.filter_map(|(query, text)| Some((query, Ok(Some(text.parse().ok()?)))));
        self.snapshot.extend(bodies);
    }

    pub fn clear(&mut self) {
        self.packed = Vec::new();
        self.snapshot = Snapshot::new();
        self.read_at = BTreeMap::new();
        // An emptied map keeps a node, which is large.
        self.expected = std::mem::take(&mut self.expected).into_iter().collect();
    }

    fn forget(&mut self, outdated: impl Fn(&Query, &ReadResult) -> bool) {
        self.snapshot
            .retain(|query, answer| !outdated(query, answer));
        self.read_at
            .retain(|query, _| self.snapshot.contains_key(query));
    }
}

/// Whether it is a vnet other than the owner's.
pub fn is_peer(scope: &dyn Scope, id: &ResourceId) -> bool {
    id.is_vnet() && !scope.owner().is_in_vnet(id)
}

/// Spokes that ask for their hub while it is being read share the next read.
async fn read_for(scope: &dyn Scope, arm: &Arm, query: &Query) -> ReadResult {
    let id = query.subject();
    let kinds = scope.kinds();
    match (query, Kind::of(kinds, id)) {
        (Query::Resource(_), Some(kind)) if is_peer(scope, id) => {
            let shared = arm.shared_reads().of(id);
            let body = shared
                .get(arm, id, kind.api.version, Instant::now())
                .await?;
            Ok(body.map(Arc::unwrap_or_clone))
        }
        _ => read(arm, kinds, &scope.owner().tag, query).await,
    }
}
