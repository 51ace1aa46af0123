//! Our children in foreign parents, which status remembers.

use std::collections::BTreeSet;

use super::{
    Action,
    task::{Task, Tasks},
};
use crate::model::{Fact, Kind, Marking, ResourceId, Seen, View};

pub fn in_foreign_parents(view: &View, unseen: &BTreeSet<ResourceId>) -> BTreeSet<ResourceId> {
    let is_claimed = |id: &&ResourceId| {
        view.kind(id).is_some_and(Kind::is_recorded_in_ledger)
            && !view.owns(&id.top_level())
            && view.owns(id)
    };
    let may_still_hold = |id: &&ResourceId| {
        view.memory.in_flight.contains(id)
            || unseen.contains(id)
            || matches!(view.get(id), Seen::Unknown)
    };
    let seen = view.present().map(|(id, _)| id).filter(is_claimed);
    seen.chain(view.memory.claims.iter().filter(may_still_hold))
        .cloned()
        .collect()
}

/// Nothing on a peering says who made it. One that appears in a foreign vnet before we have asked
/// for it is theirs.
pub fn never_made(tasks: &Tasks, is_partial: bool) -> BTreeSet<ResourceId> {
    let view = tasks.view;
    let is_still_recorded = |id: &&ResourceId| is_partial || view.recorded(id, &Fact::Exists);
    let is_yet_to_make = |task: &&Task| {
        // An earlier process may have asked for one that appears late.
        let may_be_under_way =
            view.memory.in_flight.contains(task.id()) || task.kind().api.appears_late;
        task.action == Some(Action::Create)
            && task.kind().recording.marking == Marking::Ledger { proof: None }
            && !view.ownership(&task.id().top_level()).is_writable()
            && !may_be_under_way
    };
    let remembered = view.memory.never_made.iter().filter(is_still_recorded);
    let yet_to_make = tasks.all.values().filter(is_yet_to_make).map(Task::id);
    remembered
        .chain(yet_to_make)
        .filter(|id| !view.owner.adoption.names(id))
        .cloned()
        .collect()
}
