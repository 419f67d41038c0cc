//! Regions of bodies: one writer bumps through each, and the mover reads what is below its published top.

use std::sync::Arc;

use super::body::Body;
use super::directory::{Address, BlockNumber, Origin};
use super::pool::{Block, Claimant, Pool};
use super::slot::Slot;
use crate::sync::Ordering::{Acquire, Release};
use crate::sync::{AtomicBool, AtomicUsize, Safeguard};

/// A block of bodies. It lives as long as its writer, or any span of it.
#[repr(align(128))] // Each allocation writes `top`, so no two regions may share a cache line.
pub(crate) struct Region {
    block: Block,
    top: AtomicUsize,
    sealed: AtomicBool,
    /// It holds one large body, which is never copied.
    pub is_large: bool,
}

impl Region {
    pub fn number(&self) -> BlockNumber {
        self.block.number
    }

    pub fn bytes(&self) -> usize {
        self.block.mapping.bytes()
    }

    /// Whether the writer has gone, so that a span cut afterwards reaches the last body.
    pub fn is_sealed(&self) -> bool {
        // Acquire: pairs with the writer's `drop`, to see the final top.
        self.sealed.load(Acquire)
    }

    /// The bodies published from `start` on, where `start` is a body's offset or the top.
    pub fn span_from(self: &Arc<Self>, start: usize) -> Span {
        // Acquire: pairs with `RegionWriter::publish`.
        Span { region: Arc::clone(self), start, end: self.top.load(Acquire) }
    }
}

/// The right to append to a region. Dropping it seals the region.
pub(crate) struct RegionWriter {
    region: Arc<Region>,
    origin: Origin,
    top: usize,
    end: usize,
}

impl RegionWriter {
    /// An empty region with room for a body of `body_bytes`, or `None` if the heap is full.
    pub fn open(pool: &Arc<Pool>, body_bytes: usize, claimant: Claimant) -> Option<Self> {
        let is_large = body_bytes > pool.max_small_body_bytes();
        let end = if is_large { body_bytes } else { pool.region_bytes };
        let block = pool.take(end, claimant)?;
        let origin = block.number.origin();
        let region = Arc::new(Region { block, top: AtomicUsize::new(0), sealed: AtomicBool::new(false), is_large });
        Some(Self { region, origin, top: 0, end })
    }

    pub fn region(&self) -> &Arc<Region> {
        &self.region
    }

    #[inline]
    pub fn has_room(&self, body_bytes: usize) -> bool {
        body_bytes <= self.end - self.top
    }

    /// Appends a body, or returns `None` if there is no room. Spans include it only after `publish`.
    #[inline(always)]
    pub fn push(&mut self, bytes: &[u8], link: u32) -> Option<Address> {
        let size = Body::size_for(bytes.len());
        if !self.has_room(size) {
            return None;
        }
        // SAFETY: the room is within the region, and above all that this, its only writer, has written.
        let body = unsafe { Body::write(self.origin, self.top, bytes, link) };
        self.top += size;
        Some(body.address)
    }

    #[inline]
    pub fn publish(&self) {
        self.region.top.store(self.top, Safeguard::Publish.release());
    }
}

impl Drop for RegionWriter {
    fn drop(&mut self) {
        self.region.sealed.store(true, Release);
    }
}

/// A run of whole bodies in one region, which it keeps mapped.
pub(crate) struct Span {
    pub region: Arc<Region>,
    start: usize,
    end: usize,
}

impl Span {
    pub fn end(&self) -> usize {
        self.end
    }

    pub fn bytes(&self) -> usize {
        self.end - self.start
    }

    /// This span and all that has been published after it.
    pub fn extended(self) -> Self {
        self.region.span_from(self.start)
    }

    pub fn bodies(&self) -> impl Iterator<Item = Body<'_>> {
        let (origin, mut offset, end) = (self.region.number().origin(), self.start, self.end);
        std::iter::from_fn(move || {
            (offset < end).then(|| {
                // SAFETY: bodies lie end to end from `start` to `end`, a top that was loaded with Acquire.
                let body = unsafe { Body::within(origin, offset) };
                body.prefetch_ahead();
                offset += body.size();
                body
            })
        })
    }

    /// The bodies of a young span, each with its slot. The mover frees those slots only in its last walk of a span.
    pub fn strings(&self) -> impl Iterator<Item = (Body<'_>, Slot<'_>)> {
        self.bodies().map(|body| {
            let slot = Address::from_bits(body.link()).expect("a young body links to its slot");
            // SAFETY: the slot has not been freed (invariant 3), so its page has not been released.
            (body, unsafe { Slot::at(slot) })
        })
    }

    pub fn has_live_strings(&self) -> bool {
        self.strings().any(|(_, slot)| slot.is_live())
    }
}

/// Where the mover copies bodies to. Room is reserved before a step, so that no step fails halfway.
#[derive(Default)]
pub(crate) struct CopySpace {
    current: Option<RegionWriter>,
    next: Option<RegionWriter>,
}

impl CopySpace {
    /// Makes room for the bodies of any one region that is not large. False if the heap is full.
    pub fn reserve(&mut self, pool: &Arc<Pool>) -> bool {
        if self.next.is_none() {
            self.next = RegionWriter::open(pool, 0, Claimant::Mover);
        }
        self.next.is_some()
    }

    /// Copies into reserved room, and returns the copy's address and region.
    #[inline]
    pub fn copy(&mut self, bytes: &[u8], link: u32) -> (Address, &Arc<Region>) {
        if !self.current.as_ref().is_some_and(|writer| writer.has_room(Body::size_for(bytes.len()))) {
            self.current = self.next.take();
        }
        let writer = self.current.as_mut().expect("room was reserved");
        let address = writer.push(bytes, link).expect("an empty region has room");
        writer.publish();
        (address, &writer.region)
    }

    pub fn is_filling(&self, region: BlockNumber) -> bool {
        self.current.as_ref().is_some_and(|writer| writer.origin.block() == region)
    }

    /// Makes the next copy start a new region.
    pub fn seal(&mut self) {
        self.current = None;
    }

    pub fn release_reserve(&mut self) {
        self.next = None;
    }
}
