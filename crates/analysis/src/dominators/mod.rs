//! The dominator tree: what would be freed with each object.
//!
//! An object *retains* what the next full collection would free with it. So soft references hold and weak ones
//! do not, and what no strong reference reaches takes nothing away from what one does.
//!
//! Most objects have one referrer, which is then their dominator. A small tree of such objects, a *twig*, is only
//! weighed, and weighed again when it is asked for. The other objects are the *nodes*. A depth-first search
//! numbers them and Semi-NCA finds their dominators, in O(m log n) time with no recursion.

mod search;
mod semi_nca;
mod stored;
mod strength;
mod twigs;

use heapfold_graph::parallel::{BitWriter, Bits, RankedBits, traverse};
use heapfold_graph::{Graph, ObjectIndex, Tally};
use rayon::prelude::*;

use self::search::{Phase, Search};
pub use self::strength::{Reach, Strengths};
use self::twigs::Twigs;
use crate::LiveHeap;

/// A node's place in the order of the search. A dominator's is lower.
type Number = u32;

/// The node above all the roots. Its object is null.
const TOP: Number = 0;

/// The dominator tree of the live objects. [`ObjectIndex::NULL`] stands for its top, which retains them all.
pub struct Dominators<'a> {
    graph: &'a Graph,
    twigs: Twigs<'a>,
    phases: Vec<Phase>,
    /// Which objects are nodes, and the number of each by its rank among them.
    nodes: RankedBits,
    numbers: Vec<Number>,
    // These are indexed by number.
    objects: Vec<ObjectIndex>,
    dominators: Vec<Number>,
    retained_bytes: Vec<u64>,
    retained_objects: Vec<u32>,
    /// Each node's children are a list, which [`TOP`] ends.
    first_children: Vec<Number>,
    next_siblings: Vec<Number>,
}

impl<'a> Dominators<'a> {
    /// Builds the tree. This takes about 32 bytes a node, and three bits an object.
    pub fn of(heap: &'a LiveHeap) -> Self {
        let (graph, twigs) = (&heap.graph, Twigs::new(heap));
        let search::Spanning { objects, parents, mut bytes, mut counts, other_edges, phases } =
            Search::run(heap, &twigs);
        let dominators = semi_nca::dominators(parents, other_edges);

        let (mut first_children, mut next_siblings) = (vec![TOP; objects.len()], vec![TOP; objects.len()]);
        for node in (1..objects.len()).rev() {
            let dominator = dominators[node] as usize;
            bytes[dominator] += bytes[node];
            counts[dominator] += counts[node];
            next_siblings[node] = std::mem::replace(&mut first_children[dominator], node as Number);
        }

        let (bits, mut writer) = (Bits::new(graph.rows()), BitWriter::default());
        objects.iter().for_each(|&object| writer.insert(&bits, object));
        writer.flush(&bits);
        let (nodes, mut numbers) = (RankedBits::new(bits.words().collect()), vec![TOP; objects.len()]);
        for (number, rank) in (0..).zip(objects.iter().filter_map(|&object| nodes.rank(object))) {
            numbers[rank as usize] = number;
        }
        Self {
            graph,
            twigs,
            phases,
            nodes,
            numbers,
            objects,
            dominators,
            retained_bytes: bytes,
            retained_objects: counts,
            first_children,
            next_siblings,
        }
    }

    /// The objects that are no part of a twig, null first. Only these refer to each other, classes aside.
    pub fn nodes(&self) -> &[ObjectIndex] {
        &self.objects
    }

    /// An object's place among the [`Dominators::nodes`].
    #[inline(always)]
    pub fn number(&self, object: ObjectIndex) -> Option<usize> {
        Some(self.numbers[self.nodes.rank(object)? as usize] as usize)
    }

    /// The strength of each reference.
    pub fn strengths(&self) -> &Strengths<'a> {
        &self.twigs.strengths
    }

    /// A live object and everything that it dominates.
    #[inline]
    pub fn retained(&self, object: ObjectIndex) -> Tally {
        match self.number(object) {
            Some(node) => Tally { objects: self.retained_objects[node].into(), bytes: self.retained_bytes[node] },
            None => self.twigs.weigh(object).unwrap_or_default(),
        }
    }

    /// The nodes that an object dominates immediately. Its other children are the twigs that it refers to.
    #[inline]
    pub fn child_nodes(&self, object: ObjectIndex) -> impl Iterator<Item = ObjectIndex> {
        let listed = |node: Number| (node != TOP).then_some(node as usize);
        let first = self.number(object).and_then(|node| listed(self.first_children[node]));
        std::iter::successors(first, move |&node| listed(self.next_siblings[node])).map(|node| self.objects[node])
    }

    /// A node's immediate dominator. That of an object in a twig is its one referrer, which is not recorded.
    pub fn dominator(&self, object: ObjectIndex) -> Option<ObjectIndex> {
        Some(self.objects[self.dominators[self.number(object)?] as usize])
    }

    /// Whether one node is another, or among its nearest dominators. Both are given by [`Dominators::number`].
    #[inline]
    pub fn is_just_above(&self, upper: usize, lower: usize) -> bool {
        const MAX_STEPS: usize = 16;
        let climb = std::iter::successors(Some(lower), |&node| Some(self.dominators[node] as usize));
        climb.take(MAX_STEPS).find(|&node| node <= upper) == Some(upper)
    }

    /// How the roots reach a node.
    pub fn reach(&self, object: ObjectIndex) -> Option<Reach> {
        let node = self.number(object)? as Number;
        Some(self.phases[self.phases.partition_point(|phase| phase.first <= node) - 1].reach)
    }

    /// Everything that some live objects dominate. One of them is included only if another dominates it.
    pub fn below(&self, objects: impl Iterator<Item = ObjectIndex>) -> Bits {
        let below = Bits::new(self.graph.rows());
        traverse(objects.collect(), |object, stack| {
            let twigs = self.graph.references(object).iter().copied().filter(|&target| self.number(target).is_none());
            stack.extend(twigs.chain(self.child_nodes(object)).filter(|&child| below.insert(child)));
        });
        below
    }

    /// What some objects retain together, which includes what only two of them share. This marks the heap again.
    pub fn retained_together(&self, objects: &[ObjectIndex]) -> Tally {
        if let &[only] = objects {
            return self.retained(only);
        }
        let (gone, kept) = (Bits::new(self.graph.rows()), Bits::new(self.graph.rows()));
        objects.par_iter().chain([&ObjectIndex::NULL]).for_each(|&object| _ = gone.insert(object));
        for phase in &self.phases {
            let is_new = |&target: &ObjectIndex| {
                let is_in_phase =
                    || phase.first <= 1 || self.number(target).is_none_or(|node| node >= phase.first as usize);
                !gone.has(target) && is_in_phase() && kept.insert(target)
            };
            traverse(phase.starts.iter().copied().filter(is_new).collect(), |object, stack| {
                self.twigs
                    .strengths
                    .holding(object)
                    .for_each(|targets| stack.extend(targets.iter().copied().filter(is_new)));
            });
        }
        let (all, kept) = (self.retained(ObjectIndex::NULL), tally(self.graph, &kept));
        Tally { objects: all.objects - kept.objects, bytes: all.bytes - kept.bytes }
    }
}

/// The objects whose bits are set.
pub(crate) fn tally(graph: &Graph, objects: &Bits) -> Tally {
    let set = graph.sweep().flat_map_iter(|rows| rows.filter(|&row| objects.has(row)));
    set.map(|row| Tally { objects: 1, bytes: graph.bytes(ObjectIndex(row as u32)) }).sum()
}
