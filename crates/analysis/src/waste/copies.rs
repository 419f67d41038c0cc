//! Equal arrays. Every array of a value is entered as waste, and then the value's best owner is given one back.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hashbrown::DefaultHashBuilder;
use heapfold_graph::parallel::RankedBits;
use heapfold_graph::{Graph, ObjectIndex};
use heapfold_model::waste::WasteKind::DuplicateArray;
use rayon::prelude::*;

use super::ledger::{Ledger, Shape};
use crate::owners::Owner;

/// An object array with its owner, after a hash of its class and elements.
pub(super) type Hashed = (u32, ObjectIndex, Owner);

pub(super) struct Copies<'a> {
    graph: &'a Graph,
    /// The primitive arrays that have copies. By their rank: the best owner of any, inverted, and the worst, plus one.
    values: RankedBits,
    owners: Vec<[AtomicU64; 2]>,
    hasher: DefaultHashBuilder,
}

impl<'a> Copies<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let values = RankedBits::new(graph.originals_with_copies());
        let owners = vec![[0; 2]; values.count() as usize].into_iter().map(|pair| pair.map(AtomicU64::new)).collect();
        Self { graph, values, owners, hasher: DefaultHashBuilder::default() }
    }

    /// Enters a primitive array, if another has the same contents.
    #[inline]
    pub fn primitive(&self, array: ObjectIndex, owner: Owner, other: Option<Owner>, ledger: &mut Ledger) {
        let Some(rank) = self.values.rank(self.graph.original(array)) else { return };
        ledger.entry(DuplicateArray, owner, other).waste(Shape::of(self.graph, array));
        for (cell, value) in self.owners[rank as usize].iter().zip([!owner.0, owner.0 + 1]) {
            if cell.load(Relaxed) < value {
                cell.fetch_max(value, Relaxed);
            }
        }
    }

    #[inline]
    pub fn hash(&self, array: ObjectIndex, owner: Owner) -> Hashed {
        (self.hasher.hash_one(self.contents(array)) as u32, array, owner)
    }

    fn contents(&self, array: ObjectIndex) -> impl Ord + std::hash::Hash {
        (self.graph.class_of(array), self.graph.references(array))
    }

    /// Gives one primitive array of each value back, and enters the object arrays that repeat another.
    pub fn settle(&self, mut hashed: Vec<Hashed>) -> Ledger {
        let give_back = |mut ledger: Ledger, (rank, [best, worst]): (usize, &[AtomicU64; 2])| {
            if let Some(worst) = worst.load(Relaxed).checked_sub(1).map(Owner) {
                let (keeper, array) = (Owner(!best.load(Relaxed)), ObjectIndex(self.values.select(rank as u32) as u32));
                ledger.entry(DuplicateArray, keeper, None).make(Shape::of(self.graph, array)).objects -= 1;
                ledger.entry(DuplicateArray, worst, (worst != keeper).then_some(keeper));
            }
            ledger
        };
        let primitive = self.owners.par_iter().enumerate().fold(Ledger::default, give_back);

        hashed.par_sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| (self.contents(a.1), a.2).cmp(&(self.contents(b.1), b.2)))
        });
        let equal = hashed.par_chunk_by(|a, b| a.0 == b.0 && self.contents(a.1) == self.contents(b.1));
        let repeats = equal.fold(Ledger::default, |mut ledger, equal| {
            let keeper = equal[0].2;
            for &(_, array, owner) in &equal[1..] {
                ledger
                    .entry(DuplicateArray, owner, (owner != keeper).then_some(keeper))
                    .waste(Shape::of(self.graph, array));
            }
            ledger
        });
        primitive.chain(repeats).reduce(Ledger::default, Ledger::merge)
    }
}
