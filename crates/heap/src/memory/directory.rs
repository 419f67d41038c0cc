//! Numbers the blocks of all heaps, so that 32 bits locate any slot or body without knowing its heap.
//!
//! The tables are static, and take memory only where they are touched.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use parking_lot::Mutex;

const INDEX_BITS: u32 = 15;
const BLOCKS: usize = 1 << (32 - INDEX_BITS);

/// The most that an address can span within one block, in units of 8 bytes.
pub(crate) const MAX_REGION_BYTES: usize = 8 << INDEX_BITS;

// Relaxed is enough: whatever hands an address to another thread is ordered after the block's registration.
static BASES: [AtomicPtr<u8>; BLOCKS] = [const { AtomicPtr::new(std::ptr::null_mut()) }; BLOCKS];
// These hints live outside their pages because a page may vanish as soon as its last slot dies.
static NEEDS_SWEEP: [AtomicBool; BLOCKS] = [const { AtomicBool::new(false) }; BLOCKS];
static NUMBERS: Mutex<Numbers> = Mutex::new(Numbers { next: 1, freed: BTreeSet::new() });

struct Numbers {
    next: u32,
    freed: BTreeSet<u32>,
}

/// Names a block while it is in use. Never zero.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct BlockNumber(u32);

impl BlockNumber {
    /// Takes the lowest free number for the block at `base`, unless that would leave fewer than `keep_free`.
    pub(super) fn register(base: *mut u8, keep_free: usize) -> Option<Self> {
        let mut numbers = NUMBERS.lock();
        if BLOCKS - numbers.next as usize + numbers.freed.len() <= keep_free {
            return None;
        }
        let number = Self(numbers.freed.pop_first().unwrap_or_else(|| {
            numbers.next += 1;
            numbers.next - 1
        }));
        BASES[number.index()].store(base, Relaxed);
        NEEDS_SWEEP[number.index()].store(false, Relaxed);
        Some(number)
    }

    pub(super) fn unregister(self) {
        BASES[self.index()].store(std::ptr::null_mut(), Relaxed);
        NUMBERS.lock().freed.insert(self.0);
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize % BLOCKS
    }

    pub(super) fn origin(self) -> Origin {
        let address = Address::from_bits(self.0 << INDEX_BITS).expect("no block has number zero");
        Origin { address, base: address.pointer() }
    }

    /// Hints that this page has dead or free slots. A hint can be lost to a race, so the sweep also patrols.
    #[inline]
    pub(super) fn request_sweep(self) {
        // Reading first keeps the cache line shared.
        if !NEEDS_SWEEP[self.index()].load(Relaxed) {
            NEEDS_SWEEP[self.index()].store(true, Relaxed);
        }
    }

    pub fn needs_sweep(self) -> bool {
        NEEDS_SWEEP[self.index()].load(Relaxed)
    }

    pub(super) fn clear_sweep_request(self) {
        NEEDS_SWEEP[self.index()].store(false, Relaxed);
    }
}

/// Where a slot or a body is: a block's number, then an index within the block.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Address(NonZeroU32);

impl Address {
    #[inline]
    pub fn from_bits(bits: u32) -> Option<Self> {
        NonZeroU32::new(bits).map(Self)
    }

    #[inline]
    pub fn to_bits(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub fn block(self) -> BlockNumber {
        BlockNumber(self.0.get() >> INDEX_BITS)
    }

    /// Where a body starts in its region.
    pub fn byte_offset(self) -> usize {
        self.index() * 8
    }

    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize % (1 << INDEX_BITS)
    }

    /// The location, in a block that is indexed in units of `T`.
    #[inline]
    pub(super) fn pointer<T>(self) -> *mut T {
        BASES[self.block().index()].load(Relaxed).cast::<T>().wrapping_add(self.index())
    }
}

/// The start of a block, both as an address and as a pointer.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    address: Address,
    base: *mut u8,
}

// SAFETY: it only computes pointers. Whoever follows one answers for that.
unsafe impl Send for Origin {}

impl Origin {
    pub fn block(self) -> BlockNumber {
        self.address.block()
    }

    /// The `T` at `index` in the block.
    #[inline]
    pub fn locate<T>(self, index: usize) -> (Address, *mut T) {
        debug_assert!(index < 1 << INDEX_BITS);
        (Address(self.address.0 | index as u32), self.base.cast::<T>().wrapping_add(index))
    }
}
