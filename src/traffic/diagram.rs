//! Reduced decision diagrams over intervals, which is how sets of packets are stored.
//!
//! A node splits the values of one field into runs, and leads each run to the set for the remaining
//! fields. After a packet's own fields come the open questions, whose values are no and yes. Equal
//! sets share one node, so that comparing them is free and each result is worked out once.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ranges::Ranges;

/// A packet's own: two addresses, a protocol and two ports.
pub const FIELDS: usize = 5;
/// Bounds the time and the memory of one answer.
pub const MAX_ENTRIES: usize = 1_000_000;
/// Bounds the stack. Only about this many questions can bear on one packet.
const MAX_DEPTH: usize = 400;

pub type NodeId = u32;

pub const NONE: NodeId = 0;
pub const ALL: NodeId = 1;
const FIRST_NODE: NodeId = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SetOperation {
    And,
    Or,
    Without,
}

impl SetOperation {
    /// The result, if it takes no looking inside.
    fn at_once(self, one: NodeId, other: NodeId) -> Option<NodeId> {
        match (self, one, other) {
            (Self::Without, ..) if one == other => Some(NONE),
            _ if one == other => Some(one),
            (Self::And, NONE, _) | (Self::And, _, NONE) => Some(NONE),
            (Self::Without, NONE, _) | (Self::Without, _, ALL) => Some(NONE),
            (Self::Or, ALL, _) | (Self::Or, _, ALL) => Some(ALL),
            (Self::And, ALL, set) | (Self::And, set, ALL) => Some(set),
            (Self::Or, NONE, set) | (Self::Or | Self::Without, set, NONE) => Some(set),
            _ => None,
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct Node {
    pub field: usize,
    /// The first value of each run, from 0 on, and where the run leads. Neighbours differ in that.
    edges: Box<[(u128, NodeId)]>,
}

impl Node {
    /// The runs that lead to any packet.
    fn runs(&self) -> impl Iterator<Item = ((u128, u128), NodeId)> {
        let lasts = self
            .edges
            .iter()
            .skip(1)
            .map(|(next, _)| next - 1)
            .chain([u128::MAX]);
        let runs = self.edges.iter().zip(lasts);
        runs.map(|(&(first, to), last)| ((first, last), to))
            .filter(|(_, to)| *to != NONE)
    }
}

#[derive(Default)]
pub struct Diagram {
    nodes: Vec<Rc<Node>>,
    ids: FxHashMap<Rc<Node>, NodeId>,
    results: FxHashMap<(SetOperation, NodeId, NodeId), NodeId>,
    /// The edges and results that are stored.
    entries: usize,
}

impl Diagram {
    pub fn is_full(&self) -> bool {
        self.entries > MAX_ENTRIES
    }

    /// `None` for [`NONE`] and [`ALL`].
    fn get(&self, id: NodeId) -> Option<&Rc<Node>> {
        self.nodes.get(id.checked_sub(FIRST_NODE)? as usize)
    }

    fn field_of(&self, id: NodeId) -> usize {
        self.get(id).map_or(usize::MAX, |node| node.field)
    }

    fn node(&mut self, field: usize, mut edges: Vec<(u128, NodeId)>) -> NodeId {
        edges.dedup_by_key(|(_, to)| *to);
        if let [(_, only)] = edges[..] {
            return only;
        }
        let node = Node {
            field,
            edges: edges.into(),
        };
        if let Some(id) = self.ids.get(&node) {
            return *id;
        }
        if self.is_full() {
            return NONE;
        }
        let node = Rc::new(node);
        let id = FIRST_NODE + self.nodes.len() as NodeId;
        self.entries += node.edges.len();
        self.nodes.push(node.clone());
        self.ids.insert(node, id);
        id
    }

    /// `rest`, which is of later fields only, for these values of `field`.
    pub fn restrict(&mut self, field: usize, values: &Ranges, rest: NodeId) -> NodeId {
        let starts_at_zero = values.runs().first().is_some_and(|run| run.0 == 0);
        let mut edges = Vec::from_iter((!starts_at_zero).then_some((0, NONE)));
        for &(first, last) in values.runs() {
            edges.push((first, rest));
            edges.extend(last.checked_add(1).map(|next| (next, NONE)));
        }
        self.node(field, edges)
    }

    pub fn combine(
        &mut self,
        operation: SetOperation,
        one: NodeId,
        other: NodeId,
        depth: usize,
    ) -> NodeId {
        let key = (operation, one, other);
        if let Some(known) = operation
            .at_once(one, other)
            .or_else(|| self.results.get(&key).copied())
        {
            return known;
        }
        self.entries += if depth > MAX_DEPTH {
            MAX_ENTRIES + 1
        } else {
            1
        };
        if self.is_full() {
            return NONE;
        }
        let field = self.field_of(one).min(self.field_of(other));
        let nodes = [one, other].map(|id| self.get(id).filter(|it| it.field == field).cloned());
        // A set that does not depend on this field is one run.
        let whole = [[(0, one)], [(0, other)]];
        let [mut left, mut right] =
            [0, 1].map(|n| nodes[n].as_ref().map_or(&whole[n][..], |it| &it.edges));

        let mut edges = Vec::new();
        let mut start = Some(0);
        while let Some(first) = start {
            edges.push((
                first,
                self.combine(operation, left[0].1, right[0].1, depth + 1),
            ));
            let next_of = |edges: &[(u128, NodeId)]| edges.get(1).map(|edge| edge.0);
            start = next_of(left).into_iter().chain(next_of(right)).min();
            for edges in [&mut left, &mut right] {
                if start.is_some() && next_of(edges) == start {
                    *edges = &edges[1..];
                }
            }
        }
        let result = self.node(field, edges);
        self.results.insert(key, result);
        result
    }

    /// Replaces by `open` whatever depends on a question. Such a node is neither all nor none.
    pub fn settle(
        &mut self,
        id: NodeId,
        open: NodeId,
        done: &mut FxHashMap<NodeId, NodeId>,
    ) -> NodeId {
        let Some(node) = self.get(id).cloned() else {
            return id;
        };
        if node.field >= FIELDS {
            return open;
        }
        if let Some(known) = done.get(&id) {
            return *known;
        }
        let edges = node
            .edges
            .iter()
            .map(|&(first, to)| (first, self.settle(to, open, done)))
            .collect();
        let result = self.node(node.field, edges);
        done.insert(id, result);
        result
    }

    /// The set in which `field` may have any value, wherever it had some.
    pub fn widen(
        &mut self,
        id: NodeId,
        field: usize,
        done: &mut FxHashMap<NodeId, NodeId>,
    ) -> NodeId {
        let Some(node) = self.get(id).filter(|node| node.field <= field).cloned() else {
            return id;
        };
        if let Some(known) = done.get(&id) {
            return *known;
        }
        let result = if node.field == field {
            let targets = node.edges.iter().map(|(_, to)| *to);
            targets.fold(NONE, |union, to| {
                self.combine(SetOperation::Or, union, to, 0)
            })
        } else {
            let widened = |&(first, to)| (first, self.widen(to, field, done));
            let edges = node.edges.iter().map(widened).collect();
            self.node(node.field, edges)
        };
        done.insert(id, result);
        result
    }

    /// Each node that `id` leads to, once.
    pub fn below(&self, id: NodeId) -> impl Iterator<Item = &Node> {
        let mut pending = Vec::from_iter(self.get(id));
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            let unseen = node.edges.iter().filter(|(_, to)| seen.insert(*to));
            pending.extend(unseen.filter_map(|(_, to)| self.get(*to)));
            Some(&**node)
        })
    }

    /// The values that each field has anywhere in the set.
    pub fn bounds(&self, id: NodeId) -> [Ranges; FIELDS] {
        let mut runs: [Vec<_>; FIELDS] = Default::default();
        let skip = |runs: &mut [Vec<_>; FIELDS], from: usize, to: NodeId| {
            let skipped = runs.iter_mut().take(self.field_of(to)).skip(from);
            skipped.for_each(|runs| runs.push((0, u128::MAX)));
        };
        if id != NONE {
            skip(&mut runs, 0, id);
        }
        for node in self.below(id).filter(|node| node.field < FIELDS) {
            for (run, next) in node.runs() {
                runs[node.field].push(run);
                skip(&mut runs, node.field + 1, next);
            }
        }
        runs.map(Ranges::of_runs)
    }

    /// `fields` holds the values on the way to `id`, which depends on no question.
    pub fn collect_blocks(
        &self,
        id: NodeId,
        fields: &mut [Ranges; FIELDS],
        most: usize,
        blocks: &mut Vec<[Ranges; FIELDS]>,
    ) {
        let Some(node) = self.get(id) else {
            return blocks.extend((id == ALL).then(|| fields.clone()));
        };
        let mut by_target: FxHashMap<NodeId, Vec<_>> = FxHashMap::default();
        for (run, to) in node.runs() {
            by_target.entry(to).or_default().push(run);
        }
        let mut targets = Vec::from_iter(by_target);
        targets.sort_by_key(|(_, runs)| runs[0]);
        for (to, runs) in targets {
            if blocks.len() < most {
                fields[node.field] = Ranges::of_runs(runs);
                self.collect_blocks(to, fields, most, blocks);
            }
        }
        fields[node.field] = Ranges::all();
    }
}
