//! Small trees of objects that have one referrer each, and so need no place in the search.

use heapfold_graph::parallel::RankedBits;
use heapfold_graph::{ClassIndex, Graph, ObjectIndex, Tally};

use super::Strengths;
use crate::LiveHeap;

/// These bound the work of finding that an object is no twig, and the depth of the recursion.
const MAX_BYTES: u64 = 2048;
const MAX_DEPTH: u32 = 8;

pub(super) struct Twigs<'a> {
    graph: &'a Graph,
    pub strengths: Strengths<'a>,
    /// The objects that the search can meet twice: those with several referrers, and the unreachable.
    pub junctions: RankedBits,
}

impl<'a> Twigs<'a> {
    pub fn new(heap: &'a LiveHeap) -> Self {
        let LiveHeap { graph, liveness } = heap;
        let words = (0..graph.rows().div_ceil(64)).map(|at| liveness.shared_word(at) | liveness.stray_word(at));
        Self { graph, strengths: Strengths::new(graph), junctions: RankedBits::new(words.collect()) }
    }

    /// What hangs from a reference, unless that leads to a node. A class is a root anyway, so it adds nothing.
    #[inline(always)]
    pub fn weigh(&self, target: ObjectIndex) -> Option<Tally> {
        let mut sum = Tally::default();
        (target == ObjectIndex::NULL || self.add(target, MAX_DEPTH, &mut sum)).then_some(sum)
    }

    #[inline(always)]
    fn add(&self, object: ObjectIndex, depth: u32, sum: &mut Tally) -> bool {
        let class = self.graph.class_of(object);
        if self.junctions.rank(object).is_some() {
            return class == ClassIndex::MIRROR;
        }
        *sum += Tally { objects: 1, bytes: self.graph.bytes(object) };
        let targets = self.graph.references(object);
        sum.bytes <= MAX_BYTES
            && (targets.is_empty()
                || self.strengths.referent_position(class).is_none() && self.add_all(targets, depth, sum))
    }

    /// The recursion goes through here, so that an object with no references costs no call.
    fn add_all(&self, targets: &[ObjectIndex], depth: u32, sum: &mut Tally) -> bool {
        let mut own = *sum;
        for &target in targets {
            if target != ObjectIndex::NULL && !(depth > 0 && self.add(target, depth - 1, &mut own)) {
                return false;
            }
        }
        *sum = own;
        true
    }
}
