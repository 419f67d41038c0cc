//! Who holds the boxes, arrays and parts of collections that have several referrers.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use heapfold_graph::parallel::{Bits, RankedBits};
use heapfold_graph::{ClassIndex, ObjectIndex};

use super::claims::Claims;
use crate::LiveHeap;
use crate::owners::Owner;

/// What a static holds with this many references in all is a constant, shared on purpose.
const CONSTANT_REFERENCES: u8 = 3;

/// The kind of place that a reference is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Field,
    Static,
    /// A local variable, which is gone once its method returns.
    Local,
    /// The JVM's own, which no fix clears.
    Jvm,
}

pub(super) struct Sharing {
    shared: RankedBits,
    /// By rank: the references from objects, up to 255.
    references: Vec<AtomicU8>,
    claims: Claims,
    in_static: Bits,
    pinned: Bits,
}

impl Sharing {
    /// Columns for the shared objects of the classes that are `wanted`.
    pub fn new(heap: &LiveHeap, wanted: impl Fn(ClassIndex) -> bool) -> Self {
        let mut words = heap.graph.bits_by_class(wanted);
        words.iter_mut().enumerate().for_each(|(at, word)| *word &= heap.liveness.shared_word(at));
        let shared = RankedBits::new(words);
        let count = shared.count() as usize;
        let references = vec![0; count].into_iter().map(AtomicU8::new).collect();
        Self { shared, references, claims: Claims::new(count), in_static: Bits::new(count), pinned: Bits::new(count) }
    }

    /// The place of a shared object in the columns.
    #[inline(always)]
    pub fn rank(&self, object: ObjectIndex) -> Option<usize> {
        self.shared.rank(object).map(|rank| rank as usize)
    }

    /// Counts a reference from an object.
    #[inline]
    pub fn refer(&self, rank: usize) {
        _ = self.references[rank].try_update(Relaxed, Relaxed, |references| references.checked_add(1));
    }

    /// Notes one of an object's owners.
    #[inline]
    pub fn hold(&self, rank: usize, owner: Owner, standing: Standing) {
        if standing == Standing::Local {
            self.claims.add_passing(rank, owner);
        } else {
            self.claims.add(rank, owner);
        }
        match standing {
            Standing::Static => _ = self.in_static.insert(rank),
            Standing::Jvm => self.pin(rank),
            Standing::Field | Standing::Local => {}
        }
    }

    /// Notes that no fix frees an object.
    #[inline]
    pub fn pin(&self, rank: usize) {
        self.pinned.insert(rank);
    }

    /// The references to an object from other objects, if it is shared. 255 stands for any more.
    pub fn references(&self, object: ObjectIndex) -> Option<u8> {
        Some(self.references[self.rank(object)?].load(Relaxed))
    }

    /// The best owner of a shared object that a fix can free, and another if it has several.
    pub fn owners(&self, object: ObjectIndex) -> Option<(Owner, Option<Owner>)> {
        let rank = self.rank(object)?;
        let is_constant = self.in_static.has(rank) && self.references[rank].load(Relaxed) >= CONSTANT_REFERENCES;
        self.claims.get(rank).filter(|_| !is_constant && !self.pinned.has(rank))
    }
}
