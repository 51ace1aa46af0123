//! What has to be read before planning, and what it means if a read fails.

use super::Goal;
use crate::model::{
    Fact, FailureClass, Finding, Lookup, Ownership, Query, ResourceId, View, claims, handover,
    json, tags,
};

/// Fails with whatever the view has been asked for and does not have.
pub fn require_all(view: &View) -> Result<(), Vec<Query>> {
    let unread = view.unread();
    if unread.is_empty() {
        Ok(())
    } else {
        Err(unread)
    }
}

/// Asks for everything that may be ours, whether or not the spec still names it.
pub fn take_inventory(view: &View) -> Result<(), Vec<Query>> {
    // A missing group answers for everything in it, so groups come first.
    for group in &view.owner.groups {
        view.get(group);
    }
    require_all(view)?;

    view.get(&view.owner.ledger);
    for group in view.owner.groups.union(&view.recorded_groups) {
        let listing = view.ask(Query::Tagged(group.clone())).body();
        for id in listing
            .iter()
            .flat_map(|listing| json::ids(listing, &["/*/id"]))
        {
            view.get(&id);
        }
    }
    if view.owner.previous_owner.is_some() {
        ask_for_inheritance(view);
    }
    // Listings lag behind writes.
    let memory = view.memory;
    for id in [&memory.once_owned, &memory.claims, &memory.unseen]
        .into_iter()
        .flatten()
    {
        view.get(id);
    }
    for elsewhere in claims::peers_with_far_sides(view)
        .into_iter()
        .chain(view.pinned_children())
    {
        view.get(&elsewhere);
    }
    for (id, body) in view.present() {
        let Some(kind) = view.kind(id) else { continue };
        for collection in kind.children.listed.iter().filter(|_| view.owns(id)) {
            view.ask(Query::Children(id.clone(), collection));
        }
        // It may show that someone else made what we only meant to.
        if let Some(proof) =
            claims::proof(view, id, body).filter(|_| view.recorded(id, &Fact::Exists))
        {
            view.get(&proof);
        }
    }
    require_all(view)
}

fn ask_for_inheritance(view: &View) {
    for group in view.owner.groups.union(&view.recorded_groups) {
        let listing = view.ask(Query::Contents(group.clone())).body();
        let all = listing.into_iter().flat_map(|it| json::items(it, ""));
        let theirs = all
            .filter(|listed| handover::is_previous_owner(view, tags::value(listed, tags::OWNER)));
        for id in theirs.filter_map(|listed| json::id(listed, "/id")) {
            view.get(&id);
        }
    }
}

/// A finding for each read that failed and that the plan needs.
pub fn failures(view: &View, goal: Goal) -> Vec<Finding> {
    view.asked()
        .iter()
        .filter_map(|query| failure(view, goal, query))
        .collect()
}

fn failure(view: &View, goal: Goal, query: &Query) -> Option<Finding> {
    let id = query.subject();
    let failure = view.failure(query)?;
    if let Query::Lookup(_) = query {
        // The answer that needs it names the missing right.
        let attempt = format!("read {}", Lookup::describe(id));
        return (!failure.class.needs_a_person()).then(|| Finding::from_failure(&attempt, failure));
    }
    let kind = view.kind(id)?;
    let attempt = match query {
        Query::Resource(_) if failure.class == FailureClass::Denied && is_optional(view, id) => {
            return None;
        }
        Query::Resource(_) | Query::Lookup(_) => format!("read {}", kind.describe(id)),
        // Whatever needs one of these says so itself.
        Query::OfType(..) | Query::SecretDigest(..) if failure.class.needs_a_person() => {
            return None;
        }
        Query::SecretDigest(..) => format!("read the key of {}", kind.describe(id)),
        Query::Children(_, collection)
            if failure.class == FailureClass::Denied && is_optional_child(view, id, collection) =>
        {
            return None;
        }
        Query::OfType(_, arm_type) => format!("list the subscription's {arm_type}"),
        // A region's zones matter only to what is made.
        Query::Zones(..) if goal == Goal::Delete => return None,
        Query::Zones(_, location) => format!("read the availability zones of {location}"),
        // A refusal keeps the group, and holds up nothing else.
        Query::Permissions(_) | Query::Denials(_) if failure.class.needs_a_person() => return None,
        Query::Permissions(_) | Query::Denials(_) => {
            format!("read the identity's permissions on {}", kind.describe(id))
        }
        Query::Tagged(_) | Query::Contents(_) | Query::Children(..) => {
            format!("list {}", kind.describe(id))
        }
    };
    Some(Finding::from_failure(&attempt, failure).of(kind))
}

/// An identity is often not meant to see outside its own groups, or to see every kind. Whatever
/// needs to says so itself.
fn is_optional(view: &View, id: &ResourceId) -> bool {
    let may_hold_ours = view.memory.once_owned.contains(id)
        || view.memory.claims.iter().any(|claim| claim.within(id))
        || claims::peers_with_far_sides(view).contains(id);
    let is_optional_kind = view.kind(id).is_some_and(|kind| kind.api.is_optional);
    (is_optional_kind || !view.owner.groups.contains(&id.group())) && !may_hold_ours
}

fn is_optional_child(view: &View, parent: &ResourceId, collection: &str) -> bool {
    view.kind(&parent.child(collection, "any"))
        .is_some_and(|kind| kind.api.is_optional)
}

/// In a foreign vnet, security groups hold the ledger of our subnets. While one does not answer, a
/// default that it records would be chosen a second time.
pub fn is_a_ledger_out_of_reach(view: &View) -> bool {
    let is_silent = |id: &ResourceId| {
        let failure = view.failure(&Query::Resource(id.clone()));
        failure
            .is_some_and(|it| matches!(it.class, FailureClass::Transient | FailureClass::Throttled))
    };
    let is_guest = view
        .owner
        .vnet
        .as_ref()
        .is_some_and(|it| view.ownership(it) == Ownership::Foreign);
    is_guest && view.memory.once_owned.iter().any(is_silent)
}
