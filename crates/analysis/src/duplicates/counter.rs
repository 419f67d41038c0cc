//! Counts equal keys a batch at a time, so that the cache misses of their lookups overlap.

use std::hash::Hash;

use hashbrown::HashMap;

const BATCH: usize = 256;

/// One thread's recent keys. A count that would overflow stays at its maximum.
pub(super) struct Counter<K> {
    batch: Vec<K>,
    counts: HashMap<K, u32>,
    max_keys: usize,
}

impl<K: Eq + Hash> Counter<K> {
    pub fn new(max_keys: usize) -> Self {
        Self { batch: Vec::with_capacity(BATCH), counts: HashMap::new(), max_keys }
    }

    /// Counts a key. True if it is time to [`Counter::drain`].
    #[inline(always)]
    pub fn add(&mut self, key: K) -> bool {
        self.batch.push(key);
        self.batch.len() == BATCH && self.count_batch()
    }

    #[inline(never)]
    fn count_batch(&mut self) -> bool {
        self.batch.drain(..).for_each(|key| add_to(self.counts.entry(key).or_default(), 1));
        self.counts.len() >= self.max_keys
    }

    /// Takes out each key, with its count.
    pub fn drain(&mut self) -> impl Iterator<Item = (K, u32)> {
        self.count_batch();
        self.counts.drain()
    }
}

#[inline(always)]
pub(super) fn add_to(count: &mut u32, more: u32) {
    *count = count.saturating_add(more);
}
