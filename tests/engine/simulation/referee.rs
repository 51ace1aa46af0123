//! Judges Azure's state from the simulator's side. It uses nothing of the operator's.

use std::collections::BTreeSet;

use armsim::Sim;
use serde_json::Value;

use super::super::{fixtures::id, preview::settings};

/// Something that another writer set.
#[derive(Debug)]
pub struct Fact {
    id: String,
    pointer: String,
    value: Value,
}

fn look(sim: &Sim, id: &str, pointer: &str) -> Option<Value> {
    let mut value = sim.get(id)?.pointer_mut(pointer)?.take();
    value.as_object_mut().map(|properties| properties.remove("provisioningState"));
    Some(value)
}

impl Fact {
    pub fn of(sim: &Sim, id: &str, pointer: &str) -> Option<Self> {
        Some(Self { id: id.into(), pointer: pointer.into(), value: look(sim, id, pointer)? })
    }

    /// The exception: it may go with an owned resource that is deleted. A child goes only when the object does, and
    /// a subnet or a record never.
    fn may_go_with(&self, deleted: &str, object_is_deleted: bool) -> bool {
        let (own, is_protected) = (self.id.to_lowercase(), self.id.contains("/subnets/") || self.id.contains("/A/"));
        own == deleted || own.rsplitn(3, '/').nth(2) == Some(deleted) && object_is_deleted && !is_protected
    }
}

#[derive(Default)]
pub struct Referee {
    pub facts: Vec<Fact>,
    pub manifests: [Value; 2],
    pub deleting: bool,
    pub foul: Option<String>,
}

/// The subnets that have a security group.
pub fn guarded(sim: &Sim) -> BTreeSet<String> {
    let vnet = sim.get(&id("virtualNetworks/v1")).unwrap_or_default();
    let subnets = vnet["properties"]["subnets"].as_array().into_iter().flatten();
    subnets
        .filter(|it| it["properties"]["networkSecurityGroup"].is_object())
        .map(|it| it["name"].as_str().unwrap().into())
        .collect()
}

impl Referee {
    pub fn call(&mut self, foul: String) {
        self.foul.get_or_insert(foul);
    }

    /// A top-level resource that exists is written only by the object that its tag names.
    pub fn before_write(&mut self, sim: &Sim, writer: &str, method: &str, path: &str) {
        let target = path.trim_end_matches("/providers/Microsoft.Resources/tags/default");
        let found = sim.get(target).filter(|_| target.split('/').count() <= 9);
        if let Some(owner) = found.map(|mut body| body["tags"]["aznet-owner"].take()).filter(|owner| *owner != writer) {
            self.call(format!("a {method} by {writer} of {target}, whose owner is {owner}"));
        }
    }

    pub fn after_delete(&mut self, path: &str) {
        self.facts.retain(|fact| !fact.may_go_with(&path.to_lowercase(), self.deleting));
    }

    pub fn check_facts(&mut self, sim: &Sim, occasion: &str) {
        if let Some(fact) =
            self.facts.iter().find(|fact| look(sim, &fact.id, &fact.pointer).as_ref() != Some(&fact.value))
        {
            self.call(format!("after {occasion}, {fact:?} is {:?}", look(sim, &fact.id, &fact.pointer)));
        }
    }

    pub fn check_guards(&mut self, sim: &Sim, before: &BTreeSet<String>, occasion: &str) {
        for name in before.difference(&guarded(sim)) {
            let mut declared =
                self.manifests.iter().flat_map(|it| it["spec"]["networkSpec"]["subnets"].as_array()).flatten();
            let was_asked = declared.any(|subnet| subnet["name"] == *name && subnet.get("securityGroup").is_none());
            if (!was_asked || self.deleting) && sim.get(&id(&format!("virtualNetworks/v1/subnets/{name}"))).is_some() {
                self.call(format!("{occasion} took the security group from {name}"));
            }
        }
    }
}

fn is_named_by(notes: &[String], id: &str) -> bool {
    notes
        .iter()
        .any(|note| note.to_lowercase().contains(&format!("{} is kept", id.rsplit('/').next().unwrap().to_lowercase())))
}

/// Apart from what others added and what is said to be kept, `actual` must be what a fresh apply gives.
pub fn compare(actual: &Sim, fresh: &Sim, notes: &[String]) -> Result<(), String> {
    let (mut actual, fresh) = (settings(actual), settings(fresh));
    actual.retain(|id, _| fresh.contains_key(id) || !id.contains("theirs") && !is_named_by(notes, id));
    actual.values_mut().for_each(|fields| fields.retain(|field, _| !field.contains("theirs")));
    match actual.keys().chain(fresh.keys()).find(|id| actual.get(*id) != fresh.get(*id)) {
        Some(id) => {
            let [found, wanted] = [&actual, &fresh].map(|all| all.get(id).cloned().unwrap_or_default());
            let fields: BTreeSet<_> =
                found.keys().chain(wanted.keys()).filter(|it| found.get(*it) != wanted.get(*it)).collect();
            let differences: Vec<_> =
                fields.into_iter().map(|it| format!("{it} is {:?}, not {:?}", found.get(it), wanted.get(it))).collect();
            Err(format!("{id} differs from a fresh apply: {differences:?}"))
        }
        None => Ok(()),
    }
}

/// Nothing that was not there at first may be left, unless it is someone else's or is said to be kept.
pub fn check_leftovers(sim: &Sim, at_first: &BTreeSet<String>, notes: &[String]) -> Result<(), String> {
    let left = settings(sim)
        .into_keys()
        .find(|id| !at_first.contains(id) && !id.contains("theirs") && !is_named_by(notes, id));
    left.map_or(Ok(()), |id| Err(format!("{id} is left behind, and the notes say only {notes:#?}")))
}
