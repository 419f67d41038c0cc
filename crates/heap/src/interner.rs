//! The weak interner: equal texts get one slot, for as long as any handle to it lives.
//!
//! An entry does not count as a handle. The mover removes it, under the shard's lock, before it frees the slot or the
//! body. Until then a lookup may find a dead slot, and replaces the entry.

use hashbrown::HashTable;

use crate::guard::{Guard, pin};
use crate::handle::Bytes;
use crate::memory::{Address, Body, Slot, equal};
use crate::sync::Mutex;

const SHARDS: usize = if cfg!(loom) { 1 } else { 64 };

pub(crate) struct Interner {
    shards: Box<[Shard]>,
}

#[derive(Default)]
#[repr(align(64))] // One lock to a cache line.
struct Shard(Mutex<HashTable<Entry>>);

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    slot: Address,
}

/// hashbrown reads both the top and the bottom bits of 64.
#[inline]
fn widen(hash: u32) -> u64 {
    (u64::from(hash) << 32) | (u64::from(hash) / SHARDS as u64)
}

impl Entry {
    /// The slot and its text. Call it with the shard locked.
    #[inline]
    #[allow(unsafe_code)]
    fn read<'a>(&'a self, _guard: &'a Guard) -> (Slot<'a>, &'a [u8]) {
        // SAFETY: the slot is not freed while it has an entry, and the guard protects the body as it does any reader's.
        unsafe {
            let slot = Slot::at(self.slot);
            (slot, Body::at(slot.body().expect("an entry's slot is not free")).bytes())
        }
    }
}

impl Interner {
    pub fn new() -> Self {
        Self { shards: (0..SHARDS).map(|_| Shard::default()).collect() }
    }

    fn shard(&self, hash: u32) -> &Mutex<HashTable<Entry>> {
        &self.shards[hash as usize % SHARDS].0
    }

    /// A handle to the live string with these bytes, or else the one that `alloc` makes.
    #[inline]
    pub fn get_or_alloc(&self, bytes: &[u8], hash: u32, alloc: impl FnOnce() -> Option<Bytes>) -> Option<Bytes> {
        let guard = pin();
        let mut shard = self.shard(hash).lock();
        let is_equal = |entry: &Entry| entry.hash == hash && equal(entry.read(&guard).1, bytes);
        if let Ok(found) = shard.find_entry(widen(hash), is_equal) {
            let (slot, _) = found.get().read(&guard);
            if slot.try_add_handle() {
                return Some(Bytes::adopt(slot));
            }
            found.remove();
        }
        let handle = alloc()?;
        shard.insert_unique(widen(hash), Entry { hash, slot: handle.slot().address }, |entry| widen(entry.hash));
        Some(handle)
    }

    /// Removes the entry of a dead slot, unless a lookup has replaced it.
    pub fn forget(&self, slot: Address, hash: u32) {
        let mut shard = self.shard(hash).lock();
        if let Ok(found) = shard.find_entry(widen(hash), |entry| entry.slot == slot) {
            found.remove();
        }
        if shard.len() <= shard.capacity() / 8 {
            let room = shard.len() * 2;
            shard.shrink_to(room, |entry| widen(entry.hash));
        }
    }

    pub fn len(&self) -> usize {
        self.shards.iter().map(|shard| shard.0.lock().len()).sum()
    }
}
