//! What earlier passes learned.

use std::collections::{BTreeMap, BTreeSet};

use super::{Key, ResourceId};

/// Losing it destroys nothing.
#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// Children of foreign parents that are known to be ours.
    pub claims: BTreeSet<ResourceId>,
    /// The ledger's keys for those of them that nothing in Azure can hold.
    pub keys: BTreeSet<Key>,
    /// Those of them that an earlier pass has left in status.
    pub keys_in_status: BTreeSet<Key>,
    /// Children of foreign parents that a ledger records, but that we did not make. If one
    /// appears, it is theirs.
    pub never_made: BTreeSet<ResourceId>,
    /// Those of them that Azure has refused. Only these go into status: any other may be made just
    /// before a crash.
    pub refused_claims: BTreeSet<ResourceId>,
    /// Resources that have carried our tag.
    pub once_owned: BTreeSet<ResourceId>,
    /// Those of them that were last seen to be foreign.
    pub disowned: BTreeSet<ResourceId>,
    /// Resources with an operation of ours running.
    pub in_flight: BTreeSet<ResourceId>,
    /// Resources that we may have created, and that have not been seen yet.
    pub unseen: BTreeSet<ResourceId>,
    /// Whether an earlier process may have created more, which no plan has looked for yet.
    pub may_have_created: bool,
    /// Managed clusters whose deletion Azure has accepted, whatever came of it.
    pub being_deleted: BTreeSet<ResourceId>,
    /// Resources whose last write Azure refused.
    pub refused: BTreeSet<ResourceId>,
    /// The members of its service that Azure has said a private endpoint needs addresses for.
    pub required_members: BTreeMap<ResourceId, Vec<String>>,
    /// Under protection, a key for each resource that has been seen as the present spec wants it.
    /// Whatever differs in one of them now is drift.
    pub fulfilled: BTreeSet<Key>,
    /// The approvals that have released a change of the present spec, each with that in words.
    pub approvals_used: BTreeMap<String, String>,
    /// The flows that a step has cut until later ones succeed, in words.
    pub brief_cuts: BTreeSet<String>,
}
