//! A snapshot as one owner sees it.

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeMap, BTreeSet, HashSet},
};

use serde_json::Value;

use super::{Failure, Key, Kind, Ledger, Marking, Memory, Query, ResourceId, Snapshot, Tenancy, json, tags};

#[derive(Clone, Copy, Debug)]
pub enum Seen<'a> {
    Present(&'a Value),
    Absent,
    /// Not read yet, or not readable.
    Unknown,
}

impl<'a> Seen<'a> {
    pub fn body(self) -> Option<&'a Value> {
        match self {
            Self::Present(body) => Some(body),
            Self::Absent | Self::Unknown => None,
        }
    }
}

/// What a resource is to an owner that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Absent,
    Owned,
    Adopting,
    Foreign,
    Unknown,
}

impl Standing {
    pub fn is_ours(self) -> bool {
        matches!(self, Self::Owned | Self::Adopting)
    }

    pub fn is_writable(self) -> bool {
        self.is_ours() || self == Self::Absent
    }
}

/// Answers questions from a snapshot and notes what it was asked, so that the engine reads exactly what is needed.
pub struct View<'a> {
    pub tenancy: &'a Tenancy,
    pub memory: &'a Memory,
    kinds: &'static [&'static Kind],
    snapshot: &'a Snapshot,
    present: BTreeMap<ResourceId, &'a Value>,
    recorded: HashSet<Key>,
    cluster: OnceCell<String>,
    asked: RefCell<BTreeSet<Query>>,
}

impl<'a> View<'a> {
    pub fn new(
        tenancy: &'a Tenancy,
        kinds: &'static [&'static Kind],
        snapshot: &'a Snapshot,
        memory: &'a Memory,
    ) -> Self {
        let mut view = Self {
            tenancy,
            memory,
            kinds,
            snapshot,
            present: BTreeMap::new(),
            recorded: HashSet::new(),
            cluster: OnceCell::new(),
            asked: RefCell::default(),
        };
        for (query, answer) in snapshot {
            if let (Query::Resource(id), Ok(Some(body))) = (query, answer) {
                view.index(id, body);
            }
        }
        for (query, answer) in snapshot {
            if let (Query::Children(..), Ok(Some(listing))) = (query, answer) {
                // Azure makes a zone's start of authority, and deletes it with the zone.
                let children =
                    json::items(listing, "").iter().filter_map(|child| Some((json::id(child, "/id")?, child)));
                for (id, child) in children.filter(|(id, _)| !id.collection().eq_ignore_ascii_case("SOA")) {
                    // Its own read is the fresher, but one that failed must not hide it.
                    if snapshot.get(&Query::Resource(id.clone())).is_none_or(Result::is_err) {
                        view.index(&id, child);
                    }
                }
            }
        }
        view
    }

    fn index(&mut self, id: &ResourceId, body: &'a Value) {
        self.present.insert(id.clone(), body);
        if self.bears_our_tag(body) {
            self.recorded.extend(Ledger::read(body).keys);
        }
        for collection in self.kind(id).map_or(&[][..], |kind| kind.inline) {
            for child in json::items(body, &format!("/properties/{collection}")) {
                if let Some(name) = json::text(child, "/name") {
                    self.present.insert(id.child(collection, name), child);
                }
            }
        }
    }

    pub fn kind(&self, id: &ResourceId) -> Option<&'static Kind> {
        Kind::of(self.kinds, id)
    }

    pub fn ask(&self, query: Query) -> Seen<'a> {
        let seen = match self.snapshot.get(&query) {
            Some(Ok(Some(body))) => Seen::Present(body),
            Some(Ok(None)) => Seen::Absent,
            Some(Err(_)) | None => Seen::Unknown,
        };
        self.asked.borrow_mut().insert(query);
        seen
    }

    pub fn get(&self, id: &ResourceId) -> Seen<'a> {
        match self.inline_parent(id) {
            Some(parent) => match self.get(&parent) {
                Seen::Present(_) => self.peek(id).map_or(Seen::Absent, Seen::Present),
                missing => missing,
            },
            None if self.kind(id).is_none() => Seen::Unknown,
            None => self.ask(Query::Resource(id.clone())),
        }
    }

    /// `None` while they are not known.
    pub fn zones(&self, group: &ResourceId, location: &str) -> Option<Vec<String>> {
        self.ask(Query::Zones(group.clone(), location.into())).body().map(|zones| json::strings(zones, "/*"))
    }

    /// The body if it has been read, without asking for it.
    pub fn peek(&self, id: &ResourceId) -> Option<&'a Value> {
        self.present.get(id).copied()
    }

    pub fn known_absent(&self, id: &ResourceId) -> bool {
        matches!(self.snapshot.get(&Query::Resource(id.clone())), Some(Ok(None)))
    }

    fn inline_parent(&self, id: &ResourceId) -> Option<ResourceId> {
        let parent = id.parent()?;
        self.kind(&parent)?.inline.iter().any(|name| name.eq_ignore_ascii_case(id.collection())).then_some(parent)
    }

    /// Every resource read so far, children included.
    pub fn present(&self) -> impl Iterator<Item = (&ResourceId, &'a Value)> {
        self.present.iter().map(|(id, body)| (id, *body))
    }

    pub fn children(&self, parent: &ResourceId) -> Vec<(&ResourceId, &'a Value)> {
        let namesakes = self.present.range(parent..).take_while(|(id, _)| id.key().starts_with(parent.key()));
        let children = namesakes.filter(|(id, _)| id.parent().as_ref() == Some(parent));
        children.map(|(id, body)| (id, *body)).collect()
    }

    pub fn asked(&self) -> BTreeSet<Query> {
        self.asked.borrow().clone()
    }

    pub fn unread(&self) -> Vec<Query> {
        self.asked.borrow().iter().filter(|query| !self.snapshot.contains_key(query)).cloned().collect()
    }

    pub fn failure(&self, query: &Query) -> Option<&'a Failure> {
        self.snapshot.get(query)?.as_ref().err()
    }

    pub fn key(&self, id: &ResourceId, facet: &str) -> Key {
        Key::new(&self.tenancy.owner, id, facet)
    }

    /// Whether the ledger of anything we own holds this fact.
    pub fn recorded(&self, id: &ResourceId, facet: &str) -> bool {
        self.recorded.contains(&self.key(id, facet))
    }

    /// The resource in which a ledger says that `id` has a counterpart of ours.
    pub fn revealed_by(&self, id: &ResourceId, body: &Value) -> Option<ResourceId> {
        json::id(body, self.kind(id)?.reveals?).filter(|_| self.recorded(id, Key::REVEALS))
    }

    pub fn bears_our_tag(&self, body: &Value) -> bool {
        tags::value(body, tags::OWNER) == Some(&self.tenancy.owner)
    }

    /// Whether what has been read shows that the resource exists and is ours, whatever the spec says now.
    pub fn owns(&self, id: &ResourceId) -> bool {
        let (Some(kind), Some(body)) = (self.kind(id), self.peek(id)) else { return false };
        match kind.marking {
            Marking::Tags { .. } => self.bears_our_tag(body),
            Marking::Property { at } => json::text(body, at) == Some(&self.tenancy.owner),
            Marking::Ledger { .. } if self.memory.claims.contains(id) => true,
            Marking::Ledger { .. } if self.memory.never_made.contains(id) => false,
            Marking::Ledger { witness } => {
                // A claim is recorded before the child is made, so someone else could have taken the name since.
                let witnessed = |pointer| json::id(body, pointer).is_some_and(|witness| self.owns(&witness));
                self.recorded(id, Key::EXISTS) && (self.owns(&id.top_level()) || witness.is_none_or(witnessed))
            }
        }
    }

    pub fn standing(&self, id: &ResourceId) -> Standing {
        let body = match self.get(id) {
            Seen::Present(body) => body,
            Seen::Absent => return Standing::Absent,
            Seen::Unknown => return Standing::Unknown,
        };
        let Some(kind) = self.kind(id) else { return Standing::Foreign };
        match kind.marking {
            Marking::Ledger { witness: Some(witness) } if self.is_witness_unreadable(id, body, witness) => {
                Standing::Unknown
            }
            _ if self.owns(id) => Standing::Owned,
            Marking::Property { at } if json::get(body, at).is_some() => Standing::Foreign,
            Marking::Property { .. } if self.standing(&id.top_level()).is_ours() => Standing::Owned,
            Marking::Property { .. } if !self.tenancy.adoption.names(id) => Standing::Foreign,
            Marking::Ledger { .. } if self.standing(&id.top_level()).is_ours() => Standing::Owned,
            Marking::Ledger { .. } => {
                if self.tenancy.adoption.names(id) && self.bar_to_adoption(id).is_none() {
                    Standing::Adopting
                } else {
                    Standing::Foreign
                }
            }
            _ if self.asks_to_adopt(id) && self.bar_to_adoption(id).is_none() => {
                // Who else uses it may show only in its children.
                let is_unlisted =
                    |name: &&'static str| matches!(self.ask(Query::Children(id.clone(), name)), Seen::Unknown);
                if kind.listed.iter().any(is_unlisted) { Standing::Unknown } else { Standing::Adopting }
            }
            _ => Standing::Foreign,
        }
    }

    /// In a foreign parent, the claim and the record of what aznet set would be on a witness in the parent's group.
    fn is_witness_unreadable(&self, id: &ResourceId, body: &Value, pointer: &str) -> bool {
        let witness = json::id(body, pointer).filter(|witness| witness.within(&id.group()));
        !self.standing(&id.top_level()).is_ours() && witness.is_some_and(|it| matches!(self.get(&it), Seen::Unknown))
    }

    pub fn asks_to_adopt(&self, id: &ResourceId) -> bool {
        let Tenancy { adoption, anchor, .. } = self.tenancy;
        adoption.names(id) || adoption.all && (id == anchor || self.standing(anchor).is_ours())
    }

    /// Why a foreign resource cannot be adopted, if it cannot.
    pub fn bar_to_adoption(&self, id: &ResourceId) -> Option<String> {
        let anchor = &self.tenancy.anchor;
        let kind = self.kind(id)?;
        let tagged = if kind.has_tags() { id.clone() } else { id.top_level() };
        let body = self.peek(&tagged)?;
        let ours_by_capz = |cluster: &str| cluster.eq_ignore_ascii_case(self.cluster_name());
        let from_another_vnet = |user: &ResourceId| self.is_vnet(&user.top_level()) && !user.within(anchor);
        if let Some(owner) = tags::value(body, tags::OWNER).filter(|_| !self.bears_our_tag(body)) {
            Some(format!("it belongs to {owner}"))
        } else if let Some(cluster) = tags::capz_owners(body).find(|cluster| !ours_by_capz(cluster)) {
            Some(format!("it belongs to the CAPZ cluster {cluster}"))
        } else if id.is_group() && !tags::capz_owners(body).any(ours_by_capz) {
            Some("a group is adopted only if it has CAPZ's owned tag for this cluster".into())
        } else if from_another_vnet(id) {
            Some("it is part of a peer".into())
        } else {
            // A link is shared with what it refers to, and a zone through its links, unless CAPZ made them for this
            // cluster's peers.
            let children = if kind.listed.is_empty() { Vec::new() } else { self.children(&tagged) };
            let links =
                children.into_iter().chain([(&tagged, body)]).filter(|_| !tags::capz_owners(body).any(ours_by_capz));
            let linked =
                links.flat_map(|(link, body)| json::ids(body, self.kind(link).map_or(&[], |kind| kind.references)));
            let sharer = json::ids(body, kind.users).into_iter().chain(linked).find(from_another_vnet)?;
            Some(format!("it is shared with {}", sharer.short()))
        }
    }

    fn is_vnet(&self, id: &ResourceId) -> bool {
        id.arm_type() == self.tenancy.anchor.arm_type()
    }

    /// The name in CAPZ's tag as aznet first wrote it, so that a later label renames nothing.
    pub fn cluster_name(&self) -> &str {
        self.cluster.get_or_init(|| {
            let written = self.present().filter(|(_, body)| self.bears_our_tag(body)).find_map(|(id, body)| {
                let facet = |name| format!("/tags/{}{name}", tags::CAPZ_CLUSTER_PREFIX);
                tags::capz_owners(body).find(|name| self.recorded(id, &facet(*name)))
            });
            written.unwrap_or(&self.tenancy.cluster).into()
        })
    }
}
