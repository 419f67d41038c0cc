//! A string's bytes in a region: a 32-bit length, a 32-bit link word, then the bytes, padded to 8.
//!
//! The link word is the mover's. It holds the address of a young body's slot, the number of slots that share an old
//! body, or the new address of a body that compaction has moved.

use std::marker::PhantomData;

use super::directory::{Address, Origin};
use super::short;
use crate::sync::witness;

const HEADER_BYTES: usize = 8;

/// A published body, whose region stays mapped for `'a`.
#[derive(Clone, Copy)]
pub(crate) struct Body<'a> {
    pub address: Address,
    header: *mut u32,
    region: PhantomData<&'a [u8]>,
}

impl<'a> Body<'a> {
    /// The room that a string of `len` bytes takes.
    #[inline]
    pub const fn size_for(len: usize) -> usize {
        (HEADER_BYTES + len + 7) & !7
    }

    /// # Safety
    /// A body was written at `address`, this thread has synchronised with that write, and the region outlives `'a`.
    #[inline]
    pub unsafe fn at(address: Address) -> Self {
        Self { address, header: address.pointer::<u64>().cast(), region: PhantomData }
    }

    /// Like `at`, for a caller that knows the region, and so saves a lookup on each step of a walk.
    ///
    /// # Safety
    /// As for `at`.
    #[inline]
    pub(super) unsafe fn within(region: Origin, offset: usize) -> Self {
        let (address, header) = region.locate::<u64>(offset / 8);
        Self { address, header: header.cast(), region: PhantomData }
    }

    /// # Safety
    /// The `size_for(bytes.len())` bytes at `offset` are in a region that outlives `'a`, and nobody else uses them.
    #[inline(always)]
    pub(super) unsafe fn write(region: Origin, offset: usize, bytes: &[u8], link: u32) -> Self {
        // SAFETY: the caller vouches for the room, which is aligned to 8. `bytes` cannot overlap unused memory.
        unsafe {
            let body = Self::within(region, offset);
            witness::write(body.address);
            body.header.cast::<[u32; 2]>().write([bytes.len() as u32, link]);
            short::copy(bytes, body.header.add(2).cast());
            body.prefetch_ahead();
            body
        }
    }

    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        witness::read(self.address);
        // SAFETY: the length and the bytes were written before publication and never change (invariant 1).
        unsafe { std::slice::from_raw_parts(self.header.add(2).cast(), self.header.read() as usize) }
    }

    #[inline]
    pub fn size(self) -> usize {
        Self::size_for(self.bytes().len())
    }

    /// For the mover only.
    #[inline]
    pub fn link(self) -> u32 {
        // SAFETY: the word is in the header, and only the holder of the mover's lock touches it (invariant 2).
        unsafe { self.header.add(1).read() }
    }

    /// For the mover only.
    #[inline]
    pub fn set_link(self, link: u32) {
        // SAFETY: as in `link`. Readers borrow only the bytes after the header.
        unsafe { self.header.add(1).write(link) }
    }

    /// For a walk through a region. The processor's own prefetcher stops at each 4 KiB page.
    #[inline]
    pub(super) fn prefetch_ahead(self) {
        super::prefetch(self.header.wrapping_byte_add(1024));
    }

    #[inline]
    pub fn prefetch(self) {
        super::prefetch(self.header);
        // A short body straddles two cache lines half of the time.
        super::prefetch(self.header.wrapping_add(7));
    }
}
