//! The planner's working state: one task for each resource.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Action, Change, Effect, Goal, Hold, Request, Resource, diff::Merge};
use crate::model::{
    Contenders, Desired, Finding, Key, Kind, Ownership, Query, Reason, ResourceId, Severity, Tags,
    View, json, owner_tag, tags,
};

pub struct Tasks<'a> {
    pub view: &'a View<'a>,
    pub goal: Goal,
    pub all: BTreeMap<ResourceId, Task<'a>>,
    pub findings: Vec<Finding>,
    /// One for each resource that is not wanted and reads as absent, but may yet appear.
    pub doubts: Vec<Finding>,
}

pub struct Task<'a> {
    pub resource: Resource,
    pub desired: Option<Desired>,
    pub actual: Option<&'a Value>,
    /// `None` if it stays as it is.
    pub action: Option<Action>,
    pub changes: Vec<Change>,
    /// Whether it is deleted once the action is done.
    pub is_leaving: bool,
    /// Set if the owner's safeguards hold it back.
    pub hold: Option<Hold>,
    /// The body as it will be, if the resource is ours to write.
    pub merge: Option<Merge>,
    /// The tags as they will be, if they change.
    pub tags: Option<Tags>,
    /// The keys that the ledger which records it must have before it is written.
    pub keys: BTreeSet<Key>,
    /// Whether that ledger still lacks a key or a pin of its.
    pub waits_for_ledger: bool,
    /// The tasks to finish first.
    pub after: BTreeSet<ResourceId>,
    /// `None` when there is nothing to do, or when the parent's request does it.
    pub request: Option<Request>,
    /// The children whose changes its request carries.
    pub folded: Vec<ResourceId>,
    pub contenders: Contenders,
}

impl<'a> Tasks<'a> {
    pub fn new(view: &'a View<'a>, goal: Goal) -> Self {
        Self {
            view,
            goal,
            all: BTreeMap::new(),
            findings: Vec::new(),
            doubts: Vec::new(),
        }
    }

    /// Adds a task that does nothing, unless the resource has one.
    pub fn add_idle(
        &mut self,
        kind: &'static Kind,
        id: &ResourceId,
        ownership: Ownership,
    ) -> &mut Task<'a> {
        self.all
            .entry(id.clone())
            .or_insert_with(|| Task::idle(self.view, kind, id, ownership))
    }

    /// Adds whatever was only looked at, so that it is reported too.
    pub fn add_everything_read(&mut self, except: &BTreeSet<ResourceId>) {
        let view = self.view;
        let asked = view.asked();
        for id in asked
            .iter()
            .filter(|query| !query.is_of_no_resource())
            .map(Query::subject)
            .filter(|id| !except.contains(id))
        {
            let ownership = match view.peek(id) {
                Some(_) if view.owns(id) => Ownership::Owned,
                Some(_) => Ownership::Foreign,
                None if view.known_absent(id) => continue,
                None => Ownership::Unknown,
            };
            if let Some(kind) = view.kind(id) {
                self.add_idle(kind, id, ownership);
            }
        }
    }

    /// The task for the resource that `id` is or lies in, such as the load balancer of a frontend.
    pub fn covering(&self, id: &ResourceId) -> Option<&Task<'a>> {
        self.all.get(id).or_else(|| self.covering(&id.parent()?))
    }

    /// The tasks whose changes this one's request carries.
    pub fn folded_into<'t>(&'t self, task: &'t Task<'a>) -> impl Iterator<Item = &'t Task<'a>> {
        task.folded.iter().filter_map(|id| self.all.get(id))
    }

    pub fn withhold(&mut self, ids: &[ResourceId]) {
        for id in ids {
            if let Some(kind) = self.view.kind(id).filter(|_| !self.all.contains_key(id)) {
                self.add_idle(kind, id, Ownership::Absent).resource.obstacle =
                    Some("cannot be planned yet".into());
            }
        }
    }

    /// Finds what each write has to take turns with, and asks for it, to see whether it is busy.
    pub fn find_contenders(&mut self) {
        for (id, task) in &mut self.all {
            if !matches!(task.request, None | Some(Request::Tags(_))) {
                let wanted = task.request.as_ref().and_then(Request::body);
                task.contenders = (task.kind().writing.contenders)(self.view, id, wanted);
                for other in &task.contenders.others {
                    self.view.get(other);
                }
            }
        }
    }

    /// Records that a task cannot go ahead, and why.
    pub fn obstruct(&mut self, id: &ResourceId, severity: Severity, reason: Reason, why: String) {
        if let Some(task) = self.all.get_mut(id) {
            self.findings
                .push(Finding::about(task.kind(), id, severity, reason, &why));
            task.resource.obstacle = Some(why);
        }
    }
}

impl<'a> Task<'a> {
    pub fn idle(
        view: &View<'a>,
        kind: &'static Kind,
        id: &ResourceId,
        ownership: Ownership,
    ) -> Self {
        let actual = view.peek(id);
        let as_azure_spells_it = actual
            .and_then(|body| json::id(body, "/id"))
            .filter(|spelt| spelt == id);
        let foreign = actual.filter(|_| ownership == Ownership::Foreign);
        let resource = Resource {
            kind,
            id: as_azure_spells_it.unwrap_or_else(|| id.clone()),
            ownership,
            is_declared: false,
            belongs_to: foreign.and_then(|body| describe_owner(view, id, body)),
            provisioning_state: actual.and_then(json::provisioning_state).map(Into::into),
            foreign_children: Vec::new(),
            obstacle: None,
        };
        Self {
            resource,
            desired: None,
            actual,
            action: None,
            changes: Vec::new(),
            is_leaving: false,
            hold: None,
            merge: None,
            tags: None,
            keys: BTreeSet::new(),
            waits_for_ledger: false,
            after: BTreeSet::new(),
            request: None,
            folded: Vec::new(),
            contenders: Contenders::default(),
        }
    }

    pub fn id(&self) -> &ResourceId {
        &self.resource.id
    }

    pub fn kind(&self) -> &'static Kind {
        self.resource.kind
    }

    pub fn ledger_id(&self) -> Option<&ResourceId> {
        self.desired.as_ref()?.ledger_id.as_ref()
    }

    pub fn waits_for_parent(&self) -> bool {
        self.desired.as_ref().is_some_and(|it| it.waits_for_parent)
    }

    pub fn etag(&self) -> Option<String> {
        json::string(self.actual?, self.kind().api.etag_at)
    }

    pub fn effect(&self) -> Option<Effect> {
        self.action.map(|action| self.effect_of(action))
    }

    pub fn effect_of(&self, action: Action) -> Effect {
        Effect {
            kind: self.kind(),
            id: self.id().clone(),
            action,
            changes: self.changes.clone(),
            is_leaving: self.is_leaving,
            obstacle: self.resource.obstacle.clone(),
        }
    }

    pub fn managed_group(&self) -> Option<ResourceId> {
        let name = json::text(self.actual?, self.kind().deletion.managed_group?)?;
        Some(ResourceId::of_group(self.id().subscription(), name))
    }

    pub fn deletes(&self) -> bool {
        self.action == Some(Action::Delete)
    }

    pub fn is_obstructed(&self) -> bool {
        self.hold.is_some() || self.resource.obstacle.is_some()
    }

    pub fn is_in_state(&self, provisioning_state: &str) -> bool {
        self.resource.provisioning_state.as_deref() == Some(provisioning_state)
    }

    /// Whether what needs this resource has to wait for it.
    pub fn is_unfinished(&self) -> bool {
        self.is_obstructed()
            || self
                .action
                .is_some_and(|action| !action.changes_only_tags(&self.changes))
    }

    pub fn references_now(&self) -> Vec<ResourceId> {
        self.actual
            .map(|body| json::ids(body, self.kind().links.references))
            .unwrap_or_default()
    }

    pub fn references_after(&self) -> Vec<ResourceId> {
        match &self.merge {
            _ if self.deletes() => Vec::new(),
            Some(merge) => json::ids(&merge.body, self.kind().links.references),
            None => self.references_now(),
        }
    }

    /// The vnets besides the owner's whose subnets have this security group or route table.
    pub fn other_vnets_using(&self, view: &View) -> BTreeSet<ResourceId> {
        let users = self
            .actual
            .filter(|_| self.kind().member_list().is_some())
            .map(|it| json::ids(it, self.kind().links.users));
        let vnets = users
            .unwrap_or_default()
            .into_iter()
            .map(|it| it.top_level());
        vnets
            .filter(|it| it.is_vnet() && !view.owner.is_in_vnet(it))
            .collect()
    }

    /// Whether it changes the addresses that it takes up.
    pub fn moves(&self) -> bool {
        let is_of_addresses =
            |change: &Change| Some(change.at.as_str()) == self.kind().writing.address_field;
        self.actual.is_some() && self.changes.iter().any(is_of_addresses)
    }
}

/// The tag of any kind of owner but an AzureCluster starts with that kind.
fn describe_owner(view: &View, id: &ResourceId, body: &Value) -> Option<String> {
    match owner_tag::other_owner(view, id, body) {
        Some(owner) if owner.matches('/').count() > 1 => Some(owner.replacen('/', " ", 1)),
        Some(owner) => Some(format!("AzureCluster {owner}")),
        None => tags::capz_owners(body)
            .next()
            .map(|name| format!("CAPZ cluster {name}")),
    }
}
