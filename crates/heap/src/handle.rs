//! The counted handle to a slot.
#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::guard::{Guard, pin};
use crate::memory::{Address, Body, Slot};

/// A byte string in a [`Heap`](crate::Heap): a [`Str`](crate::Str) that need not be UTF-8.
///
/// ```
/// let heap = heapfold_heap::Heap::builder().build();
/// let latin1 = heap.alloc_bytes(b"caf\xE9");
/// assert_eq!(latin1.with(|bytes| bytes[3]), 0xE9);
/// ```
pub struct Bytes(Address);

impl Bytes {
    /// Takes over a handle that the slot has already counted.
    #[inline]
    pub(crate) fn adopt(slot: Slot<'_>) -> Self {
        Self(slot.address)
    }

    #[inline]
    pub(crate) fn slot(&self) -> Slot<'_> {
        // SAFETY: this handle keeps the count above zero, so the slot is not freed (invariant 5), nor is its page.
        unsafe { Slot::at(self.0) }
    }

    /// Borrows the bytes for as long as both the handle and the guard live.
    #[inline]
    pub fn get<'a>(&'a self, _guard: &'a Guard) -> &'a [u8] {
        let body = self.slot().body().expect("a slot with a handle is not free");
        // SAFETY: the guard was pinned before the address was loaded, and a region outlives every guard that is older
        // than its retirement (invariant 4). The heap's memory as a whole outlives this handle.
        unsafe { Body::at(body) }.bytes()
    }

    /// Calls `read` with the bytes, under a guard of its own.
    #[inline]
    pub fn with<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R {
        read(self.get(&pin()))
    }

    /// Whether both handles stem from one allocation, like Java's `==`. Deduplication never changes the answer.
    #[inline]
    pub fn same(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Clone for Bytes {
    #[inline]
    fn clone(&self) -> Self {
        self.slot().add_handle();
        Self(self.0)
    }
}

impl Drop for Bytes {
    #[inline]
    fn drop(&mut self) {
        self.slot().drop_handle();
    }
}

impl PartialEq for Bytes {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.same(other) || {
            let guard = pin();
            let (ours, theirs) = (self.get(&guard), other.get(&guard));
            std::ptr::eq(ours, theirs) || ours == theirs
        }
    }
}

impl Eq for Bytes {}

impl Ord for Bytes {
    fn cmp(&self, other: &Self) -> Ordering {
        let guard = pin();
        self.get(&guard).cmp(other.get(&guard))
    }
}

impl PartialOrd for Bytes {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Bytes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.with(|bytes| bytes.hash(state));
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with(|bytes| write!(f, "b\"{}\"", bytes.escape_ascii()))
    }
}
