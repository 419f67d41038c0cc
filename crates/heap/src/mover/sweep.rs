//! The old collection: a sweep over pages of slots frees the dead old ones, and finishes any compaction.
//!
//! A sweep visits the pages in which a string has died. It is paced by credit, which allocation and the timer grant,
//! so that a trickle of deaths all over a huge heap does not keep the thread busy. A page that repays the visit is free.

use super::Mover;
use crate::memory::BlockNumber;
use crate::shared::Shared;

/// About 2 ms of work.
const PAGES_PER_TICK: usize = 256;
/// A region of empty strings uses up four pages.
const PAGES_PER_EDEN_REGION: usize = 4;
const PAGES_PER_STEP: usize = 8;

#[derive(Default)]
pub(super) struct Sweeper {
    /// The sweep under way: sparse regions to forward, then pages to visit, then the forwarded regions to retire.
    sparse: Vec<BlockNumber>,
    pages: Vec<BlockNumber>,
    forwarded: Vec<BlockNumber>,
    credit_pages: usize,
    /// Picks one more page for each sweep, in rotation, in case its hint was lost.
    patrol: usize,
}

impl Sweeper {
    pub fn add_timer_credit(&mut self) {
        self.credit_pages = self.credit_pages.max(PAGES_PER_TICK);
    }

    pub fn add_allocation_credit(&mut self, eden_bytes: usize, heap: &Shared) {
        self.credit_pages += eden_bytes.div_ceil(heap.pool.region_bytes) * PAGES_PER_EDEN_REGION;
    }

    fn is_idle(&self) -> bool {
        self.sparse.is_empty() && self.pages.is_empty()
    }
}

impl Mover {
    pub(super) fn start_sweep_if_idle(&mut self, heap: &Shared) {
        if !self.sweeper.is_idle() {
            return;
        }
        let pages = heap.pages.numbers();
        let (sparse, garbage_bytes) = self.old.sparse_regions();
        // Compaction has to visit every page, so it waits until the gain is in proportion.
        if garbage_bytes > (2 * heap.pool.region_bytes).max(pages.len() * heap.pool.page_bytes() / 8) {
            self.sweeper.sparse = sparse;
        }
        self.sweeper.patrol = (self.sweeper.patrol + 1) % pages.len().max(1);
        let is_due = |&(index, page): &(usize, BlockNumber)| page.needs_sweep() || index == self.sweeper.patrol;
        self.sweeper.pages = pages.into_iter().enumerate().filter(is_due).map(|(_, page)| page).collect();
    }

    /// Goes on with the sweep as far as one step and the credit allow. False if it could not.
    pub(super) fn sweep_a_little(&mut self, heap: &Shared) -> bool {
        (0..PAGES_PER_STEP).take_while(|_| self.sweeper.credit_pages > 0 && self.advance_sweep(heap)).count() > 0
    }

    /// Sweeps every page, then compacts whatever that leaves sparse.
    pub(super) fn sweep_everything(&mut self, heap: &Shared) {
        while self.advance_sweep(heap) {}
        self.sweeper.pages = heap.pages.numbers();
        while self.advance_sweep(heap) {}
        self.limbo.reclaim();
        self.sweeper.sparse = self.old.sparse_regions().0;
        while self.advance_sweep(heap) {}
    }

    /// Forwards one region or visits one page. False if the sweep is over.
    pub fn advance_sweep(&mut self, heap: &Shared) -> bool {
        let sweeper = &mut self.sweeper;
        if let Some(region) = sweeper.sparse.pop() {
            if self.old.forward(region, heap) {
                sweeper.forwarded.push(region);
            }
            // No further slot can come to name a forwarded body, so the pages that exist now hold them all.
            if sweeper.sparse.is_empty() && !sweeper.forwarded.is_empty() {
                sweeper.pages = heap.pages.numbers();
            }
            return true;
        }
        let Some(page) = sweeper.pages.pop() else {
            sweeper.credit_pages = 0;
            return false;
        };
        if self.sweep_page(heap, page) < heap.pool.slots_per_page / 8 {
            self.sweeper.credit_pages = self.sweeper.credit_pages.saturating_sub(1);
        }
        if self.sweeper.pages.is_empty() {
            self.sweeper.forwarded.drain(..).for_each(|region| self.old.retire(region, &mut self.limbo));
        }
        true
    }

    /// Returns the number of slots freed. Dead young slots are left to the collection of their span.
    fn sweep_page(&mut self, heap: &Shared, page: BlockNumber) -> usize {
        let is_compacting = !self.sweeper.forwarded.is_empty();
        heap.pages.sweep(page, |slot| {
            let is_live = slot.is_live();
            if is_live && !is_compacting {
                return false;
            }
            let named = slot.body();
            let Some(body) = named.and_then(|address| self.old.locate(address)) else { return false };
            if !is_live {
                heap.free_slot(slot, self.old.body(body));
                self.cycle.deleted += u64::from(self.old.unshare(body, heap, &mut self.limbo));
            } else if named != Some(body) {
                slot.repoint(body);
            }
            !is_live
        })
    }
}
