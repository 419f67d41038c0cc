//! Allocation. Each thread bumps through a region and a page of its own, with no lock and no locked instruction.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use crate::handle::Bytes;
use crate::memory::{Body, Claimant, PageCursor, RegionWriter, Slot};
use crate::shared::Shared;
use crate::sync::thread_local;

thread_local! {
    /// This thread's eden in each heap that it has allocated from.
    #[cfg_attr(not(loom), expect(clippy::missing_const_for_thread_local, reason = "loom's macro has no const form"))]
    static EDENS: RefCell<Vec<Eden>> = RefCell::new(Vec::new());
}

struct Eden {
    heap: Weak<Shared>,
    /// The heap's address. `heap` keeps it from being reused.
    heap_id: usize,
    /// Longer strings get a region of their own.
    max_len: usize,
    region: Option<RegionWriter>,
    page: Option<PageCursor>,
}

/// Allocates if this thread's eden has room as it stands.
#[inline]
pub(crate) fn alloc_in_place(heap: &Arc<Shared>, bytes: &[u8], interned: bool) -> Option<Bytes> {
    let alloc = |edens: &RefCell<Vec<Eden>>| {
        let mut edens = edens.borrow_mut();
        let eden = edens.iter_mut().find(|eden| eden.belongs_to(heap))?;
        let writer = eden.region.as_mut().filter(|_| bytes.len() <= eden.max_len)?;
        place(writer, eden.page.as_mut()?, bytes, interned)
    };
    EDENS.try_with(alloc).ok()?
}

/// Allocates, taking a new region or page as needed. `None` means that the heap is full.
pub(crate) fn alloc(heap: &Arc<Shared>, bytes: &[u8], interned: bool) -> Option<Bytes> {
    let alloc = |edens: &RefCell<Vec<Eden>>| {
        let mut edens = edens.borrow_mut();
        edens.retain(|eden| eden.heap.strong_count() > 0);
        let eden = match edens.iter().position(|eden| eden.belongs_to(heap)) {
            Some(index) => &mut edens[index],
            None => edens.push_mut(Eden::new(heap)),
        };
        eden.refill_and_alloc(heap, bytes, interned)
    };
    // The thread-local has gone if another one's destructor allocates.
    EDENS.try_with(alloc).unwrap_or_else(|_| Eden::new(heap).refill_and_alloc(heap, bytes, interned))
}

/// Gives this thread's region and page back to `heap`, as the end of the thread would.
pub(crate) fn leave(heap: &Arc<Shared>) {
    let _ = EDENS.try_with(|edens| edens.borrow_mut().retain(|eden| !eden.belongs_to(heap)));
}

#[inline(always)]
fn place(writer: &mut RegionWriter, page: &mut PageCursor, bytes: &[u8], interned: bool) -> Option<Bytes> {
    let slot = next_free_slot(page)?;
    let body = writer.push(bytes, slot.address.to_bits())?;
    slot.occupy(body, interned);
    let handle = Bytes::adopt(slot);
    page.advance();
    writer.publish();
    Some(handle)
}

#[inline]
#[allow(unsafe_code)]
fn next_free_slot(page: &mut PageCursor) -> Option<Slot<'static>> {
    // SAFETY: an eden is found only through a reference to its heap, which owns the pages.
    unsafe { page.find_free() }
}

impl Eden {
    fn new(heap: &Arc<Shared>) -> Self {
        let max_len = heap.pool.max_small_body_bytes() - Body::size_for(0);
        Self { heap: Arc::downgrade(heap), heap_id: Arc::as_ptr(heap).addr(), max_len, region: None, page: None }
    }

    #[inline]
    fn belongs_to(&self, heap: &Arc<Shared>) -> bool {
        self.heap_id == Arc::as_ptr(heap).addr()
    }

    fn refill_and_alloc(&mut self, heap: &Shared, bytes: &[u8], interned: bool) -> Option<Bytes> {
        let claimant = if self.region.is_some() { Claimant::Allocator } else { Claimant::NewAllocator };
        if let Some(spent) = self.page.take_if(|page| next_free_slot(page).is_none()) {
            heap.pages.give_back(spent);
        }
        let page = match &mut self.page {
            Some(page) => page,
            None => self.page.insert(heap.pages.lend(claimant)?),
        };
        let size = Body::size_for(bytes.len());
        let open =
            || RegionWriter::open(&heap.pool, size, claimant).inspect(|writer| heap.nursery.add(writer.region()));
        if bytes.len() > self.max_len {
            return place(&mut open()?, page, bytes, interned);
        }
        let writer = match self.region.take().filter(|writer| writer.has_room(size)) {
            Some(writer) => writer,
            None => open()?,
        };
        place(self.region.insert(writer), page, bytes, interned)
    }
}

impl Drop for Eden {
    fn drop(&mut self) {
        if let (Some(heap), Some(page)) = (self.heap.upgrade(), self.page.take()) {
            heap.pages.give_back(page);
        }
    }
}
