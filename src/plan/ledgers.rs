//! Works out which keys and pins each ledger should hold.
//!
//! A fact is recorded no later than the write that makes it true, and dropped no earlier than the
//! write that makes it false.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{
    Goal, diff, reads,
    task::{Task, Tasks},
};
use crate::model::{
    Desired, Draft, Fact, Key, Ledger, Ownership, Pins, Presence, Query, ResourceId, Seen, View,
    claims, retagging, tags,
};

#[derive(Default)]
pub struct Ledgers {
    /// The keys that each ledger must have.
    assigned: BTreeMap<ResourceId, BTreeSet<Key>>,
    /// The keys that whoever has them must keep.
    retained: BTreeSet<Key>,
    /// Whether stale keys cannot be told from others just now.
    retains_every_key: bool,
    pins: BTreeMap<ResourceId, Pins>,
    /// Whether some pins may be missing from `pins` only because a read failed or an edit is held.
    pub is_partial: bool,
    /// The ledgers with pins that a write of this plan uses.
    pub pinning_now: BTreeSet<ResourceId>,
    /// Groups that hold something owned, and that the spec does not put resources in.
    further_groups: BTreeSet<ResourceId>,
    /// Whether a read failed, or a 404 is in doubt.
    has_failed_read: bool,
    /// The keys of what has had its tags replaced.
    retagged: BTreeSet<Key>,
}

impl Ledgers {
    /// Also tells each task which keys it needs.
    pub fn of(tasks: &mut Tasks, draft: Draft) -> Self {
        let view = tasks.view;
        let is_in_doubt = !tasks.doubts.is_empty();
        let mut ledgers = Self {
            retains_every_key: is_in_doubt
                || is_a_peer_unreadable(view)
                || are_children_unlisted(view)
                || may_be_undone(tasks),
            pins: draft.pins,
            is_partial: draft.is_partial
                || is_in_doubt
                || tasks.all.values().any(|task| task.hold.is_some())
                || !reads::failures(view, tasks.goal).is_empty(),
            further_groups: further_groups(tasks),
            has_failed_read: is_in_doubt
                || view
                    .asked()
                    .iter()
                    .any(|query| view.failure(query).is_some()),
            ..Self::default()
        };
        for task in tasks.all.values_mut() {
            if task.kind().has_tags() {
                ledgers.add_tagged(view, task);
                ledgers.add_retagged(view, task);
            } else {
                ledgers.add_child(view, tasks.goal, task);
            }
            let uses_pins = task.action.is_some()
                && task.desired.as_ref().is_some_and(|it| !it.pins.is_empty());
            ledgers
                .pinning_now
                .extend(task.ledger_id().filter(|_| uses_pins).cloned());
        }
        ledgers
    }

    /// A tagged resource holds its own facts. The ledger that records it only says that it may be made again.
    fn add_tagged(&mut self, view: &View, task: &Task) {
        let exists = view.key(task.id(), &Fact::Exists);
        let is_expected = task
            .desired
            .as_ref()
            .is_some_and(|desired| desired.presence == Presence::Expect);
        if let Some(ledger_id) = task
            .ledger_id()
            .filter(|_| is_expected && task.merge.is_some())
        {
            self.assigned
                .entry(ledger_id.clone())
                .or_default()
                .insert(exists);
        } else if task.resource.ownership == Ownership::Unknown {
            self.retained.insert(exists);
        }
    }

    /// Status holds the key too, since a vnet is deleted before its route tables.
    fn add_retagged(&mut self, view: &View, task: &mut Task) {
        let Some(key) = task
            .actual
            .and_then(|body| retagging::key_if_retagged(view, task.id(), body))
        else {
            return;
        };
        self.retagged.insert(key);
        self.retained.insert(key);
        if let Some(ledger_id) = task.ledger_id().cloned().or_else(|| view.nearest_ledger()) {
            self.assigned.entry(ledger_id).or_default().insert(key);
        }
        // Our tag on it would hide that, so it returns only once that is recorded.
        task.keys.extend(task.merge.as_ref().map(|_| key));
    }

    fn add_child(&mut self, view: &View, goal: Goal, task: &mut Task) {
        let id = task.id().clone();
        let key = |fact: &Fact| view.key(&id, fact);
        let further_facts = task
            .desired
            .as_ref()
            .map_or(&[][..], |desired| &desired.facts);
        let is_foreign = task.resource.ownership == Ownership::Foreign;

        // An edit that is held or refused may be withdrawn, and must then have claimed nothing.
        let is_refused = task.actual.is_none()
            && task
                .desired
                .as_ref()
                .is_some_and(|it| it.obstacle.is_some());
        let Some(merge) = task
            .merge
            .as_ref()
            .filter(|_| task.hold.is_none() && !is_refused)
        else {
            self.retained.extend(further_facts.iter().map(key));
            match task.actual {
                _ if is_foreign => {}
                Some(actual) => self.retained.extend(recorded_keys(view, task, actual)),
                None => self
                    .retained
                    .extend((goal == Goal::Converge).then(|| key(&Fact::Exists))),
            }
            return;
        };

        // A default is recorded as one, so that the spec's silence does not undo it.
        let is_default = |fact: &&Fact| {
            let marks_it = |mark: &Fact| match (mark, fact) {
                (Fact::DefaultAttachment(at), Fact::Field(set)) => at == set,
                _ => false,
            };
            further_facts.iter().any(marks_it)
        };
        let (defaults, declared): (Vec<_>, Vec<_>) = merge.facts.iter().partition(is_default);
        task.keys = declared
            .into_iter()
            .chain(further_facts)
            .chain([&Fact::Exists])
            .map(key)
            .collect();

        self.retained.extend(merge.undone.iter().map(key));
        if has_far_side(view, task) {
            self.retained.insert(key(&Fact::FarSide));
        }
        if task.action.is_some() {
            // A declared attachment stays recorded until the default has replaced it.
            self.retained.extend(defaults.into_iter().map(key));
        }
        // While a child is moving to another ledger, the old one still has to vouch for it.
        if task.action.is_some() || task.ledger_id().is_none() {
            self.retained.extend(&task.keys);
        }
        if let Some(ledger_id) = task.ledger_id() {
            self.assigned
                .entry(ledger_id.clone())
                .or_default()
                .extend(&task.keys);
        }
    }

    fn retains(&self, key: &Key) -> bool {
        self.retains_every_key || self.retained.contains(key)
    }

    /// What a ledger should have for others, given what it has now.
    pub fn next(&mut self, view: &View, ledger_id: &ResourceId, stored: &Ledger) -> Ledger {
        let mut next = Ledger {
            keys: self.assigned.remove(ledger_id).unwrap_or_default(),
            pins: self.pins.remove(ledger_id).unwrap_or_default(),
            groups: BTreeSet::new(),
            home: Some(view.owner.home.clone()),
            first_owner: view.first_owner().map(Into::into),
        };
        next.keys
            .extend(stored.keys.iter().filter(|key| self.retains(key)));
        next.pins.extend(&self.places_to_keep(view, stored));
        if self.is_partial {
            next.pins.extend(&stored.pins);
        }
        if *ledger_id == view.owner.ledger {
            next.groups = self.further_groups.clone();
            next.groups.extend(
                stored
                    .groups
                    .iter()
                    .filter(|_| self.has_failed_read)
                    .cloned(),
            );
        }
        next
    }

    /// A peer or a foreign parent stays pinned until what we have in it is seen to be gone.
    pub fn places_to_keep(&self, view: &View, stored: &Ledger) -> Pins {
        let mut kept = Pins::default();
        for peer in stored.pins.peers() {
            if self.retains_every_key || holds_ours(view, &peer) {
                kept.set_peer(&peer);
            }
        }
        for child in stored.pins.children() {
            if self.retains_every_key
                || view.owns(&child)
                || view.ownership(&child) == Ownership::Unknown
            {
                kept.set_child(&child);
            }
        }
        kept
    }

    /// The keys that nothing in Azure can hold. That such a child exists is left out, because its
    /// claim says so.
    pub fn keys_for_status(&self, tasks: &Tasks) -> BTreeSet<Key> {
        let view = tasks.view;
        let lacks_ledger =
            |desired: &Desired| desired.ledger_id.is_none() && desired.kind.is_recorded_in_ledger();
        let mut keys = self.retagged.clone();
        for (id, task) in tasks
            .all
            .iter()
            .filter(|(_, task)| task.desired.as_ref().is_some_and(lacks_ledger))
        {
            let exists = view.key(id, &Fact::Exists);
            keys.extend(task.keys.iter().filter(|key| **key != exists));
        }
        keys.extend(
            view.memory
                .keys
                .iter()
                .filter(|key| self.has_failed_read || self.retains(key)),
        );
        keys
    }
}

fn further_groups(tasks: &Tasks) -> BTreeSet<ResourceId> {
    let ours = tasks
        .all
        .values()
        .filter(|task| task.resource.ownership.is_ours() && task.kind().has_tags());
    // A child is found through its parent.
    let groups = ours
        .filter(|task| task.id().parent().is_none())
        .map(|task| task.id().group());
    groups
        .filter(|group| !tasks.view.owner.groups.contains(group))
        .collect()
}

fn is_a_peer_unreadable(view: &View) -> bool {
    let is_unreadable = |peer| matches!(view.get(peer), Seen::Unknown);
    claims::peers_with_far_sides(view).iter().any(is_unreadable)
}

fn are_children_unlisted(view: &View) -> bool {
    let has_failed =
        |query: &Query| matches!(query, Query::Children(..)) && view.failure(query).is_some();
    view.asked().iter().any(has_failed)
}

/// An operation that is cancelled brings back what it removed.
fn may_be_undone(tasks: &Tasks) -> bool {
    let mut children = tasks
        .all
        .values()
        .filter(|task| !task.kind().has_tags() && task.resource.ownership.is_ours());
    children.any(|child| {
        child.is_in_state("Updating") || tasks.view.memory.in_flight.contains(child.id())
    })
}

fn has_far_side(view: &View, task: &Task) -> bool {
    let peer = task
        .actual
        .and_then(|body| claims::far_side_of(view, task.id(), body));
    peer.is_some_and(|peer| holds_ours(view, &peer))
}

fn holds_ours(view: &View, peer: &ResourceId) -> bool {
    let children = view.children(peer);
    children.iter().any(|(child, _)| view.owns(child))
}

/// The keys already recorded for what is in `actual`.
pub fn recorded_keys(view: &View, task: &Task, actual: &Value) -> Vec<Key> {
    let id = task.id();
    let kind = task.kind();
    let mut merge = diff::merge(kind.fields, &json!({}), actual, &|fact| {
        view.recorded(id, fact)
    });
    let mut facts = vec![Fact::Exists, Fact::FarSide];
    facts.append(&mut merge.facts);
    facts.append(&mut merge.undone);
    facts.extend((kind.recording.facts)(actual));
    facts.extend(tags::entries(actual).map(|(key, _)| Fact::Tag(key.into())));
    facts
        .iter()
        .filter(|fact| view.recorded(id, fact))
        .map(|fact| view.key(id, fact))
        .collect()
}
