//! The weak table from hashes to old bodies.
//!
//! An entry is 8 bytes: the hash, then the body's address. A growing shard is between 13/32 and 13/16 full, which is
//! 10 to 20 bytes an entry. Linear probing lets a lookup be prefetched and a removal leave no tombstone, and sharding
//! bounds the work of one resize.

use std::alloc::{Layout, handle_alloc_error};
use std::hint::select_unpredictable;

use crate::memory::{Address, Mapping, prefetch};

const SHARD_BITS: u32 = 6;
const MIN_CAPACITY: usize = if cfg!(test) { 8 } else { 128 };
const GUESS_PLACES: usize = 4;
const EMPTY: u64 = 0;

pub(super) struct Table {
    shards: [Shard; 1 << SHARD_BITS],
}

struct Shard {
    /// A power of two of them, or none.
    entries: Mapping,
    len: usize,
}

#[inline]
fn entry(hash: u32, body: Address) -> u64 {
    u64::from(hash) << 32 | u64::from(body.to_bits())
}

#[inline]
fn hash_of(entry: u64) -> u32 {
    (entry >> 32) as u32
}

#[inline]
fn shard_of(hash: u32) -> usize {
    (hash >> (32 - SHARD_BITS)) as usize
}

impl Default for Table {
    fn default() -> Self {
        Self { shards: std::array::from_fn(|_| Shard::with_capacity(0)) }
    }
}

impl Table {
    pub fn len(&self) -> usize {
        self.shards.iter().map(|shard| shard.len).sum()
    }

    pub fn bytes(&self) -> usize {
        self.shards.iter().map(|shard| shard.entries.bytes()).sum()
    }

    #[inline]
    pub fn prefetch(&self, hash: u32) {
        let shard = &self.shards[shard_of(hash)];
        let home = shard.entries.words().as_ptr().wrapping_add(shard.wrap(hash as usize));
        prefetch(home);
        prefetch(home.wrapping_add(7));
    }

    /// A body with this hash from the first few places of its probe sequence. Most matches are there, and looking at
    /// a fixed number of places leaves the processor no branch to mispredict.
    #[inline]
    pub fn guess(&self, hash: u32) -> Option<Address> {
        let shard = &self.shards[shard_of(hash)];
        let nearest = shard.entries.words().get(shard.wrap(hash as usize)..)?.first_chunk::<GUESS_PLACES>()?;
        let pick = |found, &entry: &u64| select_unpredictable(hash_of(entry) == hash, entry as u32, found);
        Address::from_bits(nearest.iter().fold(0, pick))
    }

    /// The first body with this hash that `is_match` accepts, or else the place for a new one.
    #[inline]
    pub fn find(&mut self, hash: u32, mut is_match: impl FnMut(Address) -> bool) -> Result<Address, Vacancy<'_>> {
        let shard = &mut self.shards[shard_of(hash)];
        if shard.len >= shard.capacity() * 13 / 16 {
            shard.resize((shard.capacity() * 2).max(MIN_CAPACITY));
        }
        let mut index = shard.wrap(hash as usize);
        loop {
            let entry = shard.entries.words()[index];
            match Address::from_bits(entry as u32) {
                None => return Err(Vacancy { shard, index, hash }),
                Some(body) if hash_of(entry) == hash && is_match(body) => return Ok(body),
                Some(_) => index = shard.wrap(index + 1),
            }
        }
    }

    #[cfg(all(test, not(loom)))]
    pub fn contains(&self, hash: u32, body: Address) -> bool {
        let shard = &self.shards[shard_of(hash)];
        shard.entries.words()[shard.probe(hash, entry(hash, body))] != EMPTY
    }

    /// Points the entry of a body that has moved at its copy.
    pub fn replace(&mut self, hash: u32, body: Address, copy: Address) {
        let shard = &mut self.shards[shard_of(hash)];
        let index = shard.position(entry(hash, body));
        shard.entries.words_mut()[index] = entry(hash, copy);
    }

    pub fn remove(&mut self, hash: u32, body: Address) {
        let shard = &mut self.shards[shard_of(hash)];
        shard.vacate(shard.position(entry(hash, body)));
        if shard.len == 0 {
            shard.resize(0);
        } else if shard.len < shard.capacity() / 4 && shard.capacity() > MIN_CAPACITY {
            shard.resize(shard.capacity() / 2);
        }
    }
}

/// Where an entry that was not found belongs.
pub(super) struct Vacancy<'a> {
    shard: &'a mut Shard,
    index: usize,
    hash: u32,
}

impl Vacancy<'_> {
    #[inline]
    pub fn fill(self, body: Address) {
        self.shard.entries.words_mut()[self.index] = entry(self.hash, body);
        self.shard.len += 1;
    }
}

impl Shard {
    fn with_capacity(capacity: usize) -> Self {
        let out_of_memory = || handle_alloc_error(Layout::array::<u64>(capacity).expect("the table fits in memory"));
        Self { entries: Mapping::zeroed(capacity * 8, true).unwrap_or_else(out_of_memory), len: 0 }
    }

    #[inline]
    fn capacity(&self) -> usize {
        self.entries.words().len()
    }

    #[inline]
    fn wrap(&self, index: usize) -> usize {
        index & self.capacity().wrapping_sub(1)
    }

    /// The index of `wanted`, or of the first empty place, on the probe sequence of `hash`.
    #[inline]
    fn probe(&self, hash: u32, wanted: u64) -> usize {
        let mut index = self.wrap(hash as usize);
        while ![wanted, EMPTY].contains(&self.entries.words()[index]) {
            index = self.wrap(index + 1);
        }
        index
    }

    fn position(&self, entry: u64) -> usize {
        let index = self.probe(hash_of(entry), entry);
        assert_eq!(self.entries.words()[index], entry, "every old body has an entry");
        index
    }

    #[inline]
    fn place(&mut self, entry: u64) {
        let index = self.probe(hash_of(entry), EMPTY);
        self.entries.words_mut()[index] = entry;
        self.len += 1;
    }

    /// Empties `hole`, and moves back each later entry that would no longer be found.
    fn vacate(&mut self, mut hole: usize) {
        let mut index = self.wrap(hole + 1);
        while let entry @ 1.. = self.entries.words()[index] {
            let displacement = self.wrap(index.wrapping_sub(hash_of(entry) as usize));
            if displacement >= self.wrap(index.wrapping_sub(hole)) {
                self.entries.words_mut()[hole] = entry;
                hole = index;
            }
            index = self.wrap(index + 1);
        }
        self.entries.words_mut()[hole] = EMPTY;
        self.len -= 1;
    }

    #[cold]
    fn resize(&mut self, capacity: usize) {
        let old = std::mem::replace(self, Self::with_capacity(capacity));
        old.entries.words().iter().filter(|&&entry| entry != EMPTY).for_each(|&entry| self.place(entry));
    }
}
