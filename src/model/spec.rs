//! What an owner wants in Azure.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Finding, Kind, ResourceId, Tags, View};

/// An owner's side of planning.
pub trait Blueprint {
    /// What the kinds saw, in the owner's terms.
    type Observed;

    fn kinds(&self) -> &'static [&'static Kind];
    fn tenancy(&self) -> &Tenancy;
    fn draft(&self, view: &View) -> Draft;
    fn observe(&self, view: &View) -> Self::Observed;
}

/// Who the owner is and where its things are.
#[derive(Clone, Debug)]
pub struct Tenancy {
    /// The value of the ownership tag.
    pub owner: String,
    /// The cluster name for CAPZ's tags, until a resource carries one.
    pub cluster: String,
    /// The groups in which the spec puts resources.
    pub groups: BTreeSet<ResourceId>,
    /// The vnet, on whose ownership nearly everything depends.
    pub anchor: ResourceId,
    pub adoption: Adoption,
    /// Groups that other owners name too.
    pub shared_groups: BTreeSet<ResourceId>,
}

/// The foreign resources that the owner asked to take over.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Adoption {
    /// The vnet and what only it uses.
    pub all: bool,
    pub names: Vec<String>,
}

impl Adoption {
    pub fn names(&self, id: &ResourceId) -> bool {
        self.names.iter().any(|name| name.eq_ignore_ascii_case(id.name()))
    }
}

/// What earlier passes learned. Losing it destroys nothing.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// Children of foreign parents that are known to be ours.
    pub claims: BTreeSet<ResourceId>,
    /// Children of foreign parents that a ledger records, but that Azure forbade us to make. If one appears, it is theirs.
    pub never_made: BTreeSet<ResourceId>,
    /// Resources that have carried our tag.
    pub once_owned: BTreeSet<ResourceId>,
    /// Resources with an operation of ours running.
    pub in_flight: BTreeSet<ResourceId>,
    /// Resources whose last write Azure refused.
    pub refused: BTreeSet<ResourceId>,
}

#[derive(Debug, Default)]
pub struct Draft {
    pub specs: Vec<Spec>,
    pub findings: Vec<Finding>,
    /// Named by the spec although nothing is asked of them, so not to be pruned.
    pub named: Vec<ResourceId>,
    /// Wanted, but their specs depend on a read that failed. What refers to them waits.
    pub withheld: Vec<ResourceId>,
}

/// One resource as the owner wants it.
#[derive(Debug)]
pub struct Spec {
    pub kind: &'static Kind,
    pub id: ResourceId,
    /// The part of the owner's declaration that asks for it.
    pub path: String,
    pub presence: Presence,
    pub body: Value,
    /// Tags asked of this very resource. A foreign one that lacks them is reported.
    pub declared_tags: Tags,
    /// Tags for whatever the owner owns.
    pub common_tags: Tags,
    /// Descriptive tags, which never replace someone else's value.
    pub labels: Tags,
    /// The resource whose ledger records this one.
    pub holder: Option<ResourceId>,
    /// Further facets for that ledger, or for its own if it has tags.
    pub marks: Vec<String>,
    /// Resources to finish first, besides those that the body refers to.
    pub after: Vec<ResourceId>,
    pub remedy: Option<Remedy>,
    /// Whether it is wanted only for one last change, after which it is pruned.
    pub is_leaving: bool,
}

impl Spec {
    pub fn new(kind: &'static Kind, id: ResourceId, path: &str, body: Value) -> Self {
        Self {
            kind,
            id,
            path: path.into(),
            presence: Presence::Create,
            body,
            declared_tags: Tags::new(),
            common_tags: Tags::new(),
            labels: Tags::new(),
            holder: None,
            marks: Vec::new(),
            after: Vec::new(),
            remedy: None,
            is_leaving: false,
        }
    }
}

/// What to do when the resource is absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Create,
    /// Report it, unless a ledger says it was ours.
    Expect,
    /// Nothing: it is only looked at, or the kind has said why it is missing.
    Ignore,
}

/// A write that the resource's state calls for although its fields are as declared.
#[derive(Clone, Debug)]
pub struct Remedy {
    pub field: &'static str,
    pub found: String,
    pub wanted: &'static str,
    /// What to add to the URL of the write.
    pub query: Option<(&'static str, &'static str)>,
}
