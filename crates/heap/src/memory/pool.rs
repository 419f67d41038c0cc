//! Hands out blocks within a heap's limit, and keeps freed ones for a while, because mapping memory is slow.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use parking_lot::Mutex;

use super::directory::BlockNumber;
use super::mapping::Mapping;
use super::slot::Cell;
use crate::builder::Settings;
use crate::sync::witness;

/// The regions that the mover may take beyond the limit, so that a full heap can still collect.
const MOVER_RESERVE_REGIONS: usize = 4;
/// The block numbers that allocation leaves to the movers of all heaps.
const MOVER_RESERVE_NUMBERS: usize = 256;
/// What a debug build fills a freed block with.
const POISON: u8 = 0xDD;

/// Who asks for a block.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Claimant {
    /// A thread that allocates for the first time, and may never fill the block.
    NewAllocator,
    Allocator,
    Mover,
}

pub(crate) struct Pool {
    pub region_bytes: usize,
    pub slots_per_page: usize,
    max_bytes: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    used_bytes: usize,
    spare_bytes: usize,
    max_spare_bytes: usize,
    /// Spare regions, then spare pages.
    shelves: [Shelf; 2],
}

#[derive(Default)]
struct Shelf {
    spares: Vec<Mapping>,
    /// How many of the spares have gone unused since the last trim.
    idle: usize,
}

impl Pool {
    pub fn new(settings: &Settings) -> Arc<Self> {
        Arc::new(Self {
            region_bytes: settings.region_bytes,
            slots_per_page: settings.region_bytes / 32,
            max_bytes: settings.max_bytes,
            state: Mutex::new(State { max_spare_bytes: settings.spare_bytes, ..State::default() }),
        })
    }

    pub fn page_bytes(&self) -> usize {
        self.slots_per_page * size_of::<Cell>()
    }

    /// A larger body gets a region of its own, and is never copied.
    pub fn max_small_body_bytes(&self) -> usize {
        self.region_bytes / 4
    }

    /// The bytes of all blocks, used and spare.
    pub fn held_bytes(&self) -> usize {
        let state = self.state.lock();
        state.used_bytes + state.spare_bytes
    }

    /// A block with arbitrary contents, or `None` if the heap is full.
    pub(super) fn take(self: &Arc<Self>, bytes: usize, claimant: Claimant) -> Option<Block> {
        let (limit, numbers_left) = match claimant {
            Claimant::Mover => (self.max_bytes.saturating_add(MOVER_RESERVE_REGIONS * self.region_bytes), 0),
            Claimant::NewAllocator | Claimant::Allocator => (self.max_bytes, MOVER_RESERVE_NUMBERS),
        };
        let mut state = self.state.lock();
        state.used_bytes = state.used_bytes.checked_add(bytes).filter(|&used| used <= limit)?;
        let spare = self.shelf(bytes).and_then(|shelf| state.take_spare(shelf));
        let spares_are_in_the_way = state.used_bytes.saturating_add(state.spare_bytes) > limit;
        drop(state);
        if spares_are_in_the_way {
            self.release_spares();
        }
        let block = spare.or_else(|| Mapping::zeroed(bytes, claimant != Claimant::NewAllocator)).and_then(|mapping| {
            let number = BlockNumber::register(mapping.base(), numbers_left)?;
            Some(Block { number, mapping: ManuallyDrop::new(mapping), pool: Arc::clone(self) })
        });
        if block.is_none() {
            self.state.lock().used_bytes -= bytes;
        }
        block
    }

    /// Unmaps the spares that nobody has needed since the last call.
    pub fn release_idle_spares(&self) {
        self.release(|shelf| shelf.idle);
    }

    pub fn release_spares(&self) {
        self.release(|shelf| shelf.spares.len());
    }

    /// Unmaps the spares, and keeps none from now on.
    pub fn close(&self) {
        self.state.lock().max_spare_bytes = 0;
        self.release_spares();
    }

    fn release(&self, how_many: impl Fn(&Shelf) -> usize) {
        let mut state = self.state.lock();
        let mut released = Vec::new();
        for shelf in &mut state.shelves {
            released.extend(shelf.spares.drain(..how_many(shelf)));
            shelf.idle = shelf.spares.len();
        }
        state.spare_bytes -= released.iter().map(Mapping::bytes).sum::<usize>();
        // Unmapping is slow, so it comes after the unlock.
        drop(state);
    }

    fn give_back(&self, mapping: Mapping) {
        let mut state = self.state.lock();
        state.used_bytes -= mapping.bytes();
        if let Some(shelf) = self.shelf(mapping.bytes())
            && state.spare_bytes < state.max_spare_bytes
        {
            state.spare_bytes += mapping.bytes();
            state.shelves[shelf].spares.push(mapping);
        }
    }

    fn shelf(&self, bytes: usize) -> Option<usize> {
        [self.region_bytes, self.page_bytes()].iter().position(|&size| size == bytes)
    }
}

impl State {
    fn take_spare(&mut self, shelf: usize) -> Option<Mapping> {
        let shelf = &mut self.shelves[shelf];
        let spare = shelf.spares.pop()?;
        shelf.idle = shelf.idle.min(shelf.spares.len());
        self.spare_bytes -= spare.bytes();
        Some(spare)
    }
}

/// Numbered memory that returns to its pool when dropped.
pub(super) struct Block {
    pub number: BlockNumber,
    pub mapping: ManuallyDrop<Mapping>,
    pool: Arc<Pool>,
}

impl Drop for Block {
    fn drop(&mut self) {
        witness::release(self.number);
        self.number.unregister();
        // SAFETY: the field is not used again.
        let mapping = unsafe { ManuallyDrop::take(&mut self.mapping) };
        if cfg!(debug_assertions) {
            // SAFETY: the range is the mapping's own, and nothing refers to a block that is dropped (invariant 4).
            unsafe { mapping.base().write_bytes(POISON, mapping.bytes()) };
        }
        self.pool.give_back(mapping);
    }
}
