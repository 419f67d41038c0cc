//! Equal arrays. Every array of a value is entered as waste, and then the value's best owner is given one back.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use heapfold_graph::parallel::RankedBits;
use heapfold_graph::{Graph, ObjectIndex};
use heapfold_model::waste::WasteKind::DuplicateArray;
use rayon::prelude::*;

use super::claims::Claims;
use super::ledger::{Ledger, Shape};
use crate::owners::Owner;

/// An object array with its owner, after a hash of its class and elements.
pub(super) type Hashed = (u32, ObjectIndex, Owner);

pub(super) struct Copies<'a> {
    graph: &'a Graph,
    /// The primitive arrays that have copies, and by their rank the owners of them all.
    values: RankedBits,
    claims: Claims,
    hasher: DefaultHashBuilder,
}

impl<'a> Copies<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let values = RankedBits::new(graph.originals_with_copies());
        let claims = Claims::new(values.count() as usize);
        Self { graph, values, claims, hasher: DefaultHashBuilder::default() }
    }

    /// Enters a primitive array, if another has the same contents.
    #[inline]
    pub fn primitive(&self, array: ObjectIndex, owner: Owner, other: Option<Owner>, ledger: &mut Ledger) {
        let Some(rank) = self.values.rank(self.graph.original(array)) else { return };
        ledger.entry(DuplicateArray, owner, other).waste(Shape::of(self.graph, array));
        self.claims.add(rank as usize, owner);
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
        let give_back = |mut ledger: Ledger, rank: u32| {
            if let Some((keeper, other)) = self.claims.get(rank as usize) {
                let array = ObjectIndex(self.values.select(rank) as u32);
                ledger.entry(DuplicateArray, keeper, None).make(Shape::of(self.graph, array)).objects -= 1;
                if let Some(other) = other {
                    ledger.entry(DuplicateArray, other, Some(keeper));
                }
            }
            ledger
        };
        let primitive = (0..self.values.count() as u32).into_par_iter().fold(Ledger::default, give_back);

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
