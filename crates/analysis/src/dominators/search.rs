//! The depth-first search that numbers the nodes and weighs the twigs on each.
//!
//! It runs in phases: from the roots, from what only weak references hold, and from the unreachable objects
//! where those count as live. A reference to a node of an earlier phase is left out, so that garbage which still
//! points at a cache's entries does not take them from the cache.

use heapfold_graph::{Graph, ObjectIndex, Tally};
use rayon::prelude::*;

use super::twigs::Twigs;
use super::{Number, Reach, TOP};
use crate::LiveHeap;

/// The twigs of a longer array are weighed on all threads, in pieces of this length.
const PIECE_REFERENCES: usize = 2048;

/// The nodes that one set of starts was the first to reach.
pub(super) struct Phase {
    pub reach: Reach,
    pub first: Number,
    pub starts: Vec<ObjectIndex>,
}

/// The tree that the search took, indexed by number.
pub(super) struct Spanning {
    pub objects: Vec<ObjectIndex>,
    pub parents: Vec<Number>,
    /// The size and number of each node with its twigs.
    pub bytes: Vec<u64>,
    pub counts: Vec<u32>,
    /// The references that the tree lacks, as target and source.
    pub other_edges: Vec<(Number, Number)>,
    pub phases: Vec<Phase>,
}

pub(super) struct Search<'a> {
    graph: &'a Graph,
    twigs: &'a Twigs<'a>,
    tree: Spanning,
    /// The number of each junction by its rank, or [`TOP`] until it is met.
    numbers: Vec<Number>,
    first_of_phase: Number,
    /// The references still to follow, each with its source.
    pending: Vec<(ObjectIndex, Number)>,
    referents: Vec<ObjectIndex>,
}

impl<'a> Search<'a> {
    pub fn run(heap: &'a LiveHeap, twigs: &'a Twigs<'a>) -> Spanning {
        let LiveHeap { graph, liveness } = heap;
        let (other_edges, phases, pending, referents) = Default::default();
        let (objects, parents) = (vec![ObjectIndex::NULL], vec![TOP]);
        let tree = Spanning { objects, parents, bytes: vec![0], counts: vec![0], other_edges, phases };
        let numbers = vec![TOP; twigs.junctions.count() as usize];
        let mut search = Self { graph, twigs, tree, numbers, first_of_phase: 1, pending, referents };

        search.phase(Reach::Strong, graph.mirrors().chain(graph.roots.iter().map(|&(root, _)| root)).collect());
        while !search.referents.is_empty() {
            let referents = std::mem::take(&mut search.referents);
            search.phase(Reach::Weak, referents);
        }

        let strays = |at| liveness.stray_word(at);
        let unreferred = graph.sweep().flat_map_iter(|rows| liveness.unreferred_among(rows, strays));
        search.phase(Reach::Unreachable, unreferred.collect());
        // What is left hangs from cycles, which have no natural start.
        search.phase(Reach::Unreachable, Vec::new());
        for object in liveness.among(0..graph.rows(), strays) {
            if search.number(object).is_none() {
                search.start_at(object);
            }
        }
        search.tree
    }

    fn phase(&mut self, reach: Reach, starts: Vec<ObjectIndex>) {
        self.first_of_phase = self.tree.objects.len() as Number;
        self.tree.phases.push(Phase { reach, first: self.first_of_phase, starts: Vec::new() });
        starts.into_iter().for_each(|start| self.start_at(start));
    }

    fn start_at(&mut self, start: ObjectIndex) {
        self.tree.phases.last_mut().expect("a phase has begun").starts.push(start);
        self.pending.push((start, TOP));
        while let Some((object, source)) = self.pending.pop() {
            if !self.link_if_met(object, source) {
                self.visit(object, source);
            }
        }
    }

    #[inline(always)]
    fn number(&self, object: ObjectIndex) -> Option<Number> {
        Some(self.numbers[self.twigs.junctions.rank(object)? as usize]).filter(|&number| number != TOP)
    }

    #[inline(always)]
    fn link_if_met(&mut self, object: ObjectIndex, source: Number) -> bool {
        let Some(target) = self.number(object) else { return false };
        if target >= self.first_of_phase {
            self.tree.other_edges.push((target, source));
        }
        true
    }

    #[inline(always)]
    fn follow(&mut self, target: ObjectIndex, source: Number) {
        if !self.link_if_met(target, source) {
            self.pending.push((target, source));
        }
    }

    #[inline(always)]
    fn visit(&mut self, object: ObjectIndex, parent: Number) {
        let (graph, twigs, number) = (self.graph, self.twigs, self.tree.objects.len() as Number);
        if let Some(rank) = twigs.junctions.rank(object) {
            self.numbers[rank as usize] = number;
        }
        if let Some(position) = twigs.strengths.weak_position(graph.class_of(object)) {
            self.referents.extend(Some(graph.references(object)[position]).filter(|&held| held != ObjectIndex::NULL));
        }

        let mut own = Tally { objects: 1, bytes: graph.bytes(object) };
        for targets in twigs.strengths.holding(object) {
            if targets.len() <= PIECE_REFERENCES {
                own += weigh_twigs(twigs, targets, |node| self.follow(node, number));
                continue;
            }
            let pieces = targets.par_chunks(PIECE_REFERENCES).map(|piece| {
                let mut nodes = Vec::new();
                (weigh_twigs(twigs, piece, |node| nodes.push(node)), nodes)
            });
            // The first element is then visited first, which is the order that a heap tends to lie in.
            for (weight, nodes) in pieces.collect::<Vec<_>>().into_iter().rev() {
                own += weight;
                nodes.into_iter().rev().for_each(|node| self.follow(node, number));
            }
        }
        self.tree.objects.push(object);
        self.tree.parents.push(parent);
        self.tree.bytes.push(own.bytes);
        self.tree.counts.push(own.objects as u32);
    }
}

/// Adds up the twigs among some targets, and hands the others to `node`.
#[inline(always)]
fn weigh_twigs(twigs: &Twigs, targets: &[ObjectIndex], mut node: impl FnMut(ObjectIndex)) -> Tally {
    let mut sum = Tally::default();
    for &target in targets {
        match twigs.weigh(target) {
            Some(twig) => sum += twig,
            None => node(target),
        }
    }
    sum
}
