//! A string's identity: a count of its handles, and the address of its body. A slot never moves.

use super::directory::{Address, Origin};
use crate::sync::Ordering::{Acquire, Relaxed, Release};
use crate::sync::{AtomicU32, Safeguard, is_weakened, witness};

const INTERNED: u32 = 1 << 31;
const COUNT: u32 = INTERNED - 1;
/// Half of the count's range is slack, for threads that race past the limit before one of them aborts.
const MAX_HANDLES: u32 = COUNT / 2;

/// A slot as it lies in its page. It is free while `body` is zero, and otherwise dead once the count is.
#[derive(Default)]
pub(super) struct Cell {
    state: AtomicU32,
    body: AtomicU32,
}

/// A slot whose page stays mapped for `'a`.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub address: Address,
    cell: &'a Cell,
}

impl Slot<'_> {
    /// # Safety
    /// `address` is in a page that stays mapped while the result is used.
    #[inline]
    pub unsafe fn at(address: Address) -> Self {
        witness::read(address);
        // SAFETY: a page is a row of initialised cells, which change only through atomics.
        Self { address, cell: unsafe { &*address.pointer::<Cell>() } }
    }

    /// Like `at`, for a caller that knows the page.
    ///
    /// # Safety
    /// As for `at`.
    #[inline]
    pub(super) unsafe fn within(page: Origin, index: usize) -> Self {
        let (address, cell) = page.locate(index);
        witness::read(address);
        // SAFETY: as in `at`.
        Self { address, cell: unsafe { &*cell } }
    }

    /// The body, or `None` if the slot is free.
    #[inline]
    pub fn body(self) -> Option<Address> {
        // Acquire: pairs with `occupy` and `repoint`, to see the bytes, and with `free`, to reuse the slot.
        Address::from_bits(self.cell.body.load(Acquire))
    }

    /// Makes a free slot a string with one handle.
    #[inline]
    pub fn occupy(self, body: Address, interned: bool) {
        self.cell.state.store(if interned { INTERNED | 1 } else { 1 }, Relaxed);
        // Release: a sweep that sees the body sees the count, and does not take the slot for dead.
        self.cell.body.store(body.to_bits(), Release);
    }

    /// For the mover only: names another body with the same bytes.
    #[inline]
    pub fn repoint(self, body: Address) {
        self.cell.body.store(body.to_bits(), Safeguard::Repoint.release());
    }

    /// For the mover only: frees a dead slot, which an allocator may then take at once.
    #[inline]
    pub fn free(self) {
        self.cell.body.store(0, Release);
    }

    /// Asks the sweep to look at this slot's page.
    #[inline]
    pub fn request_sweep(self) {
        self.address.block().request_sweep();
    }

    /// Whether any handle is left. Once false, it stays so until the slot is freed.
    #[inline]
    pub fn is_live(self) -> bool {
        // Acquire: pairs with `drop_handle`, so every use through a handle is over before the slot is freed.
        self.cell.state.load(Acquire) & COUNT != 0
    }

    #[inline]
    pub fn is_interned(self) -> bool {
        self.cell.state.load(Relaxed) & INTERNED != 0
    }

    /// Counts one more handle, made from one that exists.
    #[inline]
    pub fn add_handle(self) {
        check_count(self.cell.state.fetch_add(1, Relaxed));
    }

    /// Counts one more handle, unless the last one has gone.
    #[inline]
    pub fn try_add_handle(self) -> bool {
        let raise = |state| (state & COUNT != 0 || is_weakened(Safeguard::NoRevival)).then_some(state + 1);
        self.cell.state.try_update(Relaxed, Relaxed, raise).map(check_count).is_ok()
    }

    /// Counts one handle less. After the last, the page may vanish at any moment.
    #[inline]
    pub fn drop_handle(self) {
        let release = Safeguard::LastDrop.release();
        // Nobody can copy the only handle of a string that is not interned, so that case needs no locked instruction.
        // Acquire: the store below must carry the other handles' releases on to the mover.
        if self.cell.state.load(Acquire) == 1 {
            self.cell.state.store(0, release);
        } else if self.cell.state.fetch_sub(1, release) & COUNT != 1 {
            return;
        }
        self.request_sweep();
    }
}

/// As with `Arc`, a count that wrapped would free a string in use, and only leaked handles can get it there.
#[inline]
fn check_count(state: u32) {
    if state & COUNT >= MAX_HANDLES {
        std::process::abort();
    }
}
