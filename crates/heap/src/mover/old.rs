//! Old space: one body for each distinct value, with a count of the slots that share it and an entry in the table.
//!
//! The entry adds nothing to the count, which is what makes the table weak. Compaction copies a sparse region's bodies
//! and leaves forwarding addresses, which stand until a sweep has repointed every slot.

use std::sync::Arc;

use super::table::Table;
use crate::guard::Limbo;
use crate::memory::{Address, BlockNumber, Body, CopySpace, Region, equal};
use crate::shared::Shared;

#[derive(Default)]
pub(super) struct OldSpace {
    /// Indexed by block number.
    regions: Vec<Option<OldRegion>>,
    copies: CopySpace,
    table: Table,
    strings: u64,
}

struct OldRegion {
    region: Arc<Region>,
    live_bytes: usize,
    /// Its live bodies have been copied, and their link words hold the new addresses.
    is_forwarded: bool,
}

impl OldSpace {
    #[inline]
    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn strings(&self) -> u64 {
        self.strings
    }

    /// Makes room for one region's worth of `share` or `forward`. False if the heap is full.
    pub fn reserve(&mut self, heap: &Shared) -> bool {
        self.copies.reserve(&heap.pool)
    }

    pub fn release_reserve(&mut self) {
        self.copies.release_reserve();
    }

    #[inline]
    fn region(&self, number: BlockNumber) -> Option<&OldRegion> {
        self.regions.get(number.index())?.as_ref()
    }

    #[inline]
    pub fn body(&self, address: Address) -> Body<'_> {
        old_body(&self.regions, address)
    }

    /// Where the body that a slot names is now, or `None` if it is young.
    #[inline]
    pub fn locate(&self, mut address: Address) -> Option<Address> {
        while self.region(address.block())?.is_forwarded {
            address = Address::from_bits(self.body(address).link()).expect("a body that a slot names was copied");
        }
        Some(address)
    }

    /// A body that probably has the text with this hash. Starts loading it.
    #[inline]
    pub fn guess(&self, hash: u32) -> Option<Address> {
        self.table.guess(hash).inspect(|&address| self.body(address).prefetch())
    }

    /// Counts one more slot for the old body that equals `young`, which lies in `region`, and makes that body if
    /// there is none. Returns it, and whether it was there already.
    #[inline(always)]
    pub fn share(
        &mut self,
        young: Body<'_>,
        region: &Arc<Region>,
        hash: u32,
        guess: Option<Address>,
    ) -> (Address, bool) {
        self.strings += 1;
        let is_equal = |address| equal(old_body(&self.regions, address).bytes(), young.bytes());
        match guess.filter(|&guess| is_equal(guess)).map_or_else(|| self.table.find(hash, is_equal), Ok) {
            Ok(address) => {
                let body = old_body(&self.regions, address);
                body.set_link(body.link() + 1);
                (address, true)
            }
            Err(vacancy) => {
                let (address, region) = if region.is_large {
                    young.set_link(1);
                    (young.address, region)
                } else {
                    self.copies.copy(young.bytes(), 1)
                };
                add_live_bytes(&mut self.regions, region, young.size());
                vacancy.fill(address);
                (address, false)
            }
        }
    }

    /// Counts one slot less for a located body. True if that was the last, and the body has gone.
    pub fn unshare(&mut self, address: Address, heap: &Shared, limbo: &mut Limbo) -> bool {
        self.strings -= 1;
        let body = self.body(address);
        body.set_link(body.link() - 1);
        if body.link() > 0 {
            return false;
        }
        let (size, hash) = (body.size(), heap.hash(body.bytes()));
        self.table.remove(hash, address);
        let old = self.regions[address.block().index()].as_mut().expect("the body is old");
        old.live_bytes -= size;
        if old.live_bytes == 0 {
            self.retire(address.block(), limbo);
        }
        true
    }

    /// The regions that are worth compacting, and the bytes that doing so would free.
    pub fn sparse_regions(&self) -> (Vec<BlockNumber>, usize) {
        let sparse = || self.regions.iter().flatten().filter(|old| self.is_sparse(old));
        let garbage_bytes = sparse().map(|old| old.region.bytes() - old.live_bytes).sum();
        (sparse().map(|old| old.region.number()).collect(), garbage_bytes)
    }

    fn is_sparse(&self, old: &OldRegion) -> bool {
        old.live_bytes < old.region.bytes() / 2 && !old.is_forwarded && !self.copies.is_filling(old.region.number())
    }

    /// Copies a region's live bodies, if it is still sparse and there is room. Says whether it did.
    pub fn forward(&mut self, number: BlockNumber, heap: &Shared) -> bool {
        if !self.region(number).is_some_and(|old| self.is_sparse(old)) || !self.reserve(heap) {
            return false;
        }
        let old = self.regions[number.index()].as_mut().expect("the region is sparse");
        old.is_forwarded = true;
        let span = old.region.span_from(0);
        for body in span.bodies().filter(|body| body.link() > 0) {
            let (copy, region) = self.copies.copy(body.bytes(), body.link());
            add_live_bytes(&mut self.regions, region, body.size());
            self.table.replace(heap.hash(body.bytes()), body.address, copy);
            body.set_link(copy.to_bits());
        }
        true
    }

    /// Gives up a region that no slot names.
    pub fn retire(&mut self, number: BlockNumber, limbo: &mut Limbo) {
        if self.copies.is_filling(number) {
            self.copies.seal();
        }
        limbo.retire(self.regions[number.index()].take().expect("the region is old").region.span_from(0));
    }

    /// Each region that is not forwarded, with the live bytes on record for it.
    #[cfg(all(test, not(loom)))]
    pub fn settled_regions(&self) -> impl Iterator<Item = (&Arc<Region>, usize)> {
        self.regions.iter().flatten().filter(|old| !old.is_forwarded).map(|old| (&old.region, old.live_bytes))
    }
}

/// The body at an address that the table, an old slot or a forwarded body holds.
#[inline]
#[allow(unsafe_code)]
fn old_body(regions: &[Option<OldRegion>], address: Address) -> Body<'_> {
    debug_assert!(regions[address.block().index()].is_some());
    // SAFETY: such an address names a body that the mover has written or adopted, in one of `regions` (invariant 4).
    unsafe { Body::at(address) }
}

#[inline]
fn add_live_bytes(regions: &mut Vec<Option<OldRegion>>, region: &Arc<Region>, bytes: usize) {
    let index = region.number().index();
    if index >= regions.len() {
        regions.resize_with(index + 1, || None);
    }
    let adopt = || OldRegion { region: Arc::clone(region), live_bytes: 0, is_forwarded: false };
    regions[index].get_or_insert_with(adopt).live_bytes += bytes;
}
