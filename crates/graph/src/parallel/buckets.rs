//! Groups many items with no shared table.
//!
//! Each thread appends its items to buckets by hash. Each bucket is then small enough to be grouped in one
//! core's cache, and all memory is touched in sequence, which also suits a spill file.

use rayon::prelude::*;

const ITEMS_PER_BUCKET: u64 = 1 << 16;
const MAX_BUCKETS: u64 = 512;

/// One thread's items.
pub struct Buckets<T>(Vec<Vec<T>>);

impl<T: Send> Buckets<T> {
    /// Buckets for all threads' items together, of which there will be at most about `items`.
    pub fn new(items: u64) -> Self {
        Self((0..(items / ITEMS_PER_BUCKET).clamp(8, MAX_BUCKETS)).map(|_| Vec::new()).collect())
    }

    /// Adds an item. Those with equal hashes meet in one bucket.
    #[inline]
    pub fn push(&mut self, hash: u32, item: T) {
        let bucket = (u64::from(hash) * self.0.len() as u64) >> 32;
        self.0[bucket as usize].push(item);
    }

    /// Each bucket, with every thread's items in it.
    pub fn merge(threads: impl IntoIterator<Item = Self>) -> impl IndexedParallelIterator<Item = Vec<Vec<T>>> {
        let mut merged: Vec<Vec<Vec<T>>> = Vec::new();
        for Self(buckets) in threads {
            merged.resize_with(buckets.len(), Vec::new);
            merged.iter_mut().zip(buckets).for_each(|(parts, part)| parts.push(part));
        }
        merged.into_par_iter()
    }
}
