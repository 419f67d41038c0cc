//! The pages of slots. An allocator borrows a page and takes its free slots in order; the mover frees slots, and
//! releases a page that nobody has borrowed once it is empty.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::directory::{BlockNumber, Origin};
use super::pool::{Block, Claimant, Pool};
use super::slot::{Cell, Slot};
use crate::sync::{Mutex, witness};

pub(crate) struct Pages {
    pool: Arc<Pool>,
    lists: Mutex<Lists>,
}

#[derive(Default)]
struct Lists {
    all: BTreeMap<BlockNumber, Block>,
    lent: BTreeSet<BlockNumber>,
    /// Pages with enough free slots to lend again. Lending the lowest first lets the others run empty.
    reusable: BTreeSet<BlockNumber>,
}

/// A borrowed page, and the slots in it that have not been tried.
pub(crate) struct PageCursor {
    page: Origin,
    untried: Range<usize>,
}

impl PageCursor {
    /// Moves to the next free slot and returns it. It stays the next until it is occupied and `advance` is called.
    ///
    /// # Safety
    /// The `Pages` that lent this page still exist.
    #[inline]
    pub unsafe fn find_free<'a>(&mut self) -> Option<Slot<'a>> {
        while !self.untried.is_empty() {
            // SAFETY: the index is within the page, and a page is not released while it is lent.
            let slot = unsafe { Slot::within(self.page, self.untried.start) };
            if slot.body().is_none() {
                return Some(slot);
            }
            self.advance();
        }
        None
    }

    #[inline]
    pub fn advance(&mut self) {
        self.untried.start += 1;
    }
}

impl Pages {
    pub fn new(pool: &Arc<Pool>) -> Self {
        Self { pool: Arc::clone(pool), lists: Mutex::default() }
    }

    /// Lends a page that has a free slot, or returns `None` if the heap is full.
    pub fn lend(&self, claimant: Claimant) -> Option<PageCursor> {
        let mut lists = self.lists.lock();
        let page = match lists.reusable.pop_first() {
            Some(page) => page,
            None => {
                drop(lists);
                let block = self.empty_page(claimant)?;
                let page = block.number;
                lists = self.lists.lock();
                lists.all.insert(page, block);
                page
            }
        };
        lists.lent.insert(page);
        Some(PageCursor { page: page.origin(), untried: 0..self.pool.slots_per_page })
    }

    fn empty_page(&self, claimant: Claimant) -> Option<Block> {
        let block = self.pool.take(self.pool.page_bytes(), claimant)?;
        let page = block.number.origin();
        for (address, cell) in (0..self.pool.slots_per_page).map(|index| page.locate::<Cell>(index)) {
            witness::write(address);
            // SAFETY: the block has room for this many cells, and nobody else knows of it yet.
            unsafe { cell.write(Cell::default()) };
        }
        Some(block)
    }

    pub fn give_back(&self, cursor: PageCursor) {
        self.lists.lock().lent.remove(&cursor.page.block());
        cursor.page.block().request_sweep();
    }

    pub fn numbers(&self) -> Vec<BlockNumber> {
        self.lists.lock().all.keys().copied().collect()
    }

    /// For the mover only: shows `visit` each slot in use, then offers or releases the page if it has room.
    /// `visit` says whether it freed the slot; the result is how many it freed.
    pub fn sweep(&self, page: BlockNumber, mut visit: impl FnMut(Slot<'_>) -> bool) -> usize {
        page.clear_sweep_request();
        let is_lent = {
            let mut lists = self.lists.lock();
            assert!(lists.all.contains_key(&page));
            lists.reusable.remove(&page);
            lists.lent.contains(&page)
        };
        let (mut kept, mut freed) = (0, 0);
        for slot in self.slots_in_use(page) {
            if visit(slot) { freed += 1 } else { kept += 1 }
        }
        if !is_lent && kept == 0 {
            let block = self.lists.lock().all.remove(&page);
            drop(block);
        } else if !is_lent && kept <= self.pool.slots_per_page * 7 / 8 {
            self.lists.lock().reusable.insert(page);
        }
        freed
    }

    /// For the mover only: every slot that is not free.
    pub fn all_slots_in_use(&self) -> impl Iterator<Item = Slot<'_>> {
        self.numbers().into_iter().flat_map(|page| self.slots_in_use(page))
    }

    fn slots_in_use(&self, page: BlockNumber) -> impl Iterator<Item = Slot<'_>> {
        let page = page.origin();
        // SAFETY: both callers pass one of these pages, and hold the mover's lock, without which none is released.
        let slot = move |index| unsafe { Slot::within(page, index) };
        (0..self.pool.slots_per_page).map(slot).filter(|slot| slot.body().is_some())
    }
}
