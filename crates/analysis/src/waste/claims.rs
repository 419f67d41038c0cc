//! The best and the worst of the owners that have a claim on each of many things.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::owners::Owner;

/// The best owner is kept inverted and the worst plus one, so that zero is none and both only rise.
pub(super) struct Claims(Vec<[AtomicU64; 2]>);

impl Claims {
    pub fn new(count: usize) -> Self {
        Self(vec![[0; 2]; count].into_iter().map(|pair| pair.map(AtomicU64::new)).collect())
    }

    /// Notes an owner.
    #[inline]
    pub fn add(&self, rank: usize, owner: Owner) {
        self.add_passing(rank, owner);
        raise(&self.0[rank][1], owner.0 + 1);
    }

    /// Notes an owner that will soon let go, and so never counts as the worst.
    #[inline]
    pub fn add_passing(&self, rank: usize, owner: Owner) {
        raise(&self.0[rank][0], !owner.0);
    }

    /// The best owner, if any was noted, and the worst if that is another.
    pub fn get(&self, rank: usize) -> Option<(Owner, Option<Owner>)> {
        let [best, worst] = self.0[rank].each_ref().map(|cell| cell.load(Relaxed));
        let other = worst.checked_sub(1).filter(|&worst| worst != !best);
        (best != 0).then_some((Owner(!best), other.map(Owner)))
    }
}

#[inline]
fn raise(cell: &AtomicU64, value: u64) {
    if cell.load(Relaxed) < value {
        cell.fetch_max(value, Relaxed);
    }
}
