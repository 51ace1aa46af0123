//! Creates that may still be running while their resources read as absent.
//!
//! A 404 does not prove that such a resource will never exist. If the spec drops it meanwhile, its
//! records must stay, or nothing would find it once it appears.

use std::collections::BTreeSet;

use super::{Goal, task::Tasks};
use crate::model::{Finding, Presence, Reason, ResourceId, Severity};

/// What has not been seen, and may yet appear.
pub fn resources(tasks: &Tasks) -> BTreeSet<ResourceId> {
    let view = tasks.view;
    let mut unseen = view.memory.unseen.clone();
    if view.memory.may_have_created {
        unseen.extend(perhaps_asked_for(tasks));
    }
    unseen.retain(|id| view.peek(id).is_none());
    unseen
}

/// An earlier process does not say what it asked for. These are the ones that are slow to appear,
/// or that only their record finds.
fn perhaps_asked_for(tasks: &Tasks) -> Vec<ResourceId> {
    let view = tasks.view;
    let declared = tasks.all.values().filter_map(|task| task.desired.as_ref());
    let slow = declared
        .filter(|it| it.kind.api.appears_late && it.presence == Presence::Create)
        .map(|it| it.id.clone());
    slow.chain(view.pinned_children()).collect()
}

/// A finding for each of them that would have to be deleted.
pub fn findings(tasks: &Tasks, unseen: &BTreeSet<ResourceId>) -> Vec<Finding> {
    let is_wanted = |id: &ResourceId| {
        let is_declared = tasks.all.get(id).is_some_and(|it| it.desired.is_some());
        is_declared && tasks.goal == Goal::Converge
    };
    let finding = |id: &ResourceId| {
        Some(Finding::about(
            tasks.view.kind(id)?,
            id,
            Severity::Passing,
            Reason::AzureBusy,
            "may still be being created, and is deleted if it appears",
        ))
    };
    let unwanted = unseen.iter().filter(|id| !is_wanted(id));
    unwanted.filter_map(finding).collect()
}
