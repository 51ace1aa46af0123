//! Sets of packets, which may depend on open questions.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    ops::{BitAnd, BitOr, BitXor, Sub},
};

use rustc_hash::FxHashMap;

use super::{
    TrafficError,
    diagram::{ALL, Diagram, FIELDS, NONE, NodeId, SetOperation},
    question::Question,
    ranges::Ranges,
    side::Side,
};

/// The places of the source's address and port among a [`Block`]'s fields.
const SOURCE_FIELDS: [usize; 2] = [0, 4];
const DESTINATION_FIELDS: [usize; 2] = [1, 3];

/// Every combination of these values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub sources: Ranges,
    pub destinations: Ranges,
    pub protocols: Ranges,
    pub ports: Ranges,
    pub source_ports: Ranges,
}

impl Block {
    pub fn all() -> Self {
        Self::of_fields(std::array::from_fn(|_| Ranges::all()))
    }

    pub fn addresses(&self, side: Side) -> &Ranges {
        match side {
            Side::Source => &self.sources,
            Side::Destination => &self.destinations,
        }
    }

    /// One packet of it.
    pub fn sample(&self) -> Self {
        Self::of_fields(self.fields().map(Ranges::lowest))
    }

    fn fields(&self) -> [&Ranges; FIELDS] {
        [
            &self.sources,
            &self.destinations,
            &self.protocols,
            &self.ports,
            &self.source_ports,
        ]
    }

    fn of_fields(
        [sources, destinations, protocols, ports, source_ports]: [Ranges; FIELDS],
    ) -> Self {
        Self {
            sources,
            destinations,
            protocols,
            ports,
            source_ports,
        }
    }
}

/// Holds the sets of one computation.
#[derive(Default)]
pub struct Space {
    diagram: RefCell<Diagram>,
    /// Each with its field in the diagram.
    questions: RefCell<HashMap<Question, usize>>,
}

impl Space {
    pub fn none(&self) -> Packets<'_> {
        self.set(NONE)
    }

    pub fn all(&self) -> Packets<'_> {
        self.set(ALL)
    }

    pub fn block(&self, block: &Block) -> Packets<'_> {
        let fields = block.fields().into_iter().enumerate().rev();
        let diagram = &mut self.diagram.borrow_mut();
        self.set(fields.fold(ALL, |rest, (field, values)| {
            diagram.restrict(field, values, rest)
        }))
    }

    /// The packets that have one of these addresses on that side.
    pub fn with(&self, side: Side, addresses: &Ranges) -> Packets<'_> {
        self.set(
            self.diagram
                .borrow_mut()
                .restrict(side as usize, addresses, ALL),
        )
    }

    /// Every packet, if the answer is yes.
    pub fn ask(&self, question: Question) -> Packets<'_> {
        let mut questions = self.questions.borrow_mut();
        let next = FIELDS + questions.len();
        let field = *questions.entry(question).or_insert(next);
        let yes = Ranges::between(1, u128::MAX);
        self.set(self.diagram.borrow_mut().restrict(field, &yes, ALL))
    }

    /// In halves, since adding one set at a time would copy the growing union each time.
    pub fn union<'s>(&'s self, sets: &[Packets<'s>]) -> Packets<'s> {
        match sets {
            [] => self.none(),
            [set] => *set,
            _ => {
                let (first, second) = sets.split_at(sets.len() / 2);
                self.union(first) | self.union(second)
            }
        }
    }

    /// Past the limit, sets come out empty. Whoever reads a result has to call this afterwards.
    pub fn check_limit(&self) -> Result<(), TrafficError> {
        if self.diagram.borrow().is_full() {
            return Err(TrafficError::TooIntricate);
        }
        Ok(())
    }

    fn set(&self, node: NodeId) -> Packets<'_> {
        Packets { space: self, node }
    }
}

/// A set of packets, which may depend on open questions.
#[derive(Clone, Copy)]
pub struct Packets<'s> {
    space: &'s Space,
    node: NodeId,
}

impl Packets<'_> {
    pub fn is_empty(self) -> bool {
        self.node == NONE
    }

    /// Those that it holds whatever the answers.
    pub fn surely(self) -> Self {
        self.settle(NONE)
    }

    /// Those that it holds for some answers.
    pub fn possibly(self) -> Self {
        self.settle(ALL)
    }

    /// The same, but which destinations are private endpoints stays open, since no relay changes that.
    pub fn possibly_at_the_same_destination(self) -> Self {
        let questions = self.space.questions.borrow();
        let others = questions
            .iter()
            .filter(|(question, _)| !matches!(question, Question::IsEndpoint { .. }));
        let mut fields: Vec<_> = others.map(|(_, field)| *field).collect();
        fields.sort_unstable();
        self.widen(fields)
    }

    /// The same packets, from every source address and every source port.
    pub fn with_any_source(self) -> Self {
        self.widen(SOURCE_FIELDS)
    }

    /// The same, and whatever holds of the source.
    pub fn with_any_sender(self) -> Self {
        let questions = self.space.questions.borrow();
        let of_source = questions
            .iter()
            .filter(|(question, _)| question.is_about_the_source());
        let mut fields: Vec<_> = of_source.map(|(_, field)| *field).collect();
        fields.sort_unstable();
        self.with_any_source().widen(fields)
    }

    /// The same packets, to every address and every port.
    pub fn with_any_destination(self) -> Self {
        self.widen(DESTINATION_FIELDS)
    }

    /// The same, with the ports that they have.
    pub fn with_any_destination_address(self) -> Self {
        self.widen([Side::Destination as usize])
    }

    fn widen(self, fields: impl IntoIterator<Item = usize>) -> Self {
        let diagram = &mut self.space.diagram.borrow_mut();
        let widen = |node, field| diagram.widen(node, field, &mut FxHashMap::default());
        self.space.set(fields.into_iter().fold(self.node, widen))
    }

    fn settle(self, open: NodeId) -> Self {
        let node =
            self.space
                .diagram
                .borrow_mut()
                .settle(self.node, open, &mut FxHashMap::default());
        self.space.set(node)
    }

    /// Those that it depends on, in the order in which they came up.
    pub fn questions(self) -> Vec<Question> {
        let diagram = self.space.diagram.borrow();
        let fields: BTreeSet<_> = diagram.below(self.node).map(|node| node.field).collect();
        let questions = self.space.questions.borrow();
        let mut asked: Vec<_> = questions
            .iter()
            .filter(|(_, it)| fields.contains(it))
            .collect();
        asked.sort_by_key(|(_, field)| **field);
        asked
            .into_iter()
            .map(|(question, _)| question.clone())
            .collect()
    }

    /// The smallest block that holds it.
    pub fn bounds(self) -> Block {
        Block::of_fields(self.space.diagram.borrow().bounds(self.node))
    }

    /// Disjoint blocks that make it up, or the first `most` of them. Questions count as answered
    /// so as to include a packet.
    pub fn blocks(self, most: usize) -> Vec<Block> {
        let node = self.possibly().node;
        let mut blocks = Vec::new();
        let mut fields = std::array::from_fn(|_| Ranges::all());
        self.space
            .diagram
            .borrow()
            .collect_blocks(node, &mut fields, most, &mut blocks);
        blocks.into_iter().map(Block::of_fields).collect()
    }

    fn combine(self, operation: SetOperation, other: Self) -> Self {
        let node = self
            .space
            .diagram
            .borrow_mut()
            .combine(operation, self.node, other.node, 0);
        self.space.set(node)
    }
}

impl BitAnd for Packets<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.combine(SetOperation::And, other)
    }
}

impl BitOr for Packets<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combine(SetOperation::Or, other)
    }
}

impl Sub for Packets<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(SetOperation::Without, other)
    }
}

impl BitXor for Packets<'_> {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        (self - other) | (other - self)
    }
}
