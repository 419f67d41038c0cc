//! The state that a heap, its allocating threads and its background thread share.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use rapidhash::v3::{RapidSecrets, rapidhash_v3_micro_inline};

use crate::builder::Settings;
use crate::interner::Interner;
use crate::memory::{Address, Body, Pages, Pool, Slot};
use crate::mover::Mover;
use crate::nursery::Nursery;
use crate::sync::Mutex;

pub(crate) struct Shared {
    pub settings: Settings,
    pub pool: Arc<Pool>,
    pub pages: Pages,
    pub nursery: Nursery,
    pub interner: Interner,
    /// The survivors and the backlog, as the mover last counted them.
    pub aged_bytes: AtomicUsize,
    /// The `Heap` has been dropped, so no string is allocated any more.
    pub closed: AtomicBool,
    pub mover: Box<Mutex<Mover>>,
    /// Random, so that nobody can prepare texts that collide.
    secrets: RapidSecrets,
}

impl Shared {
    pub fn new(settings: Settings) -> Self {
        let pool = Pool::new(&settings);
        Self {
            settings,
            pages: Pages::new(&pool),
            pool,
            nursery: Nursery::default(),
            interner: Interner::new(),
            aged_bytes: AtomicUsize::new(0),
            closed: AtomicBool::new(false),
            // Boxed, to keep what the mover writes off the cache lines that allocators read.
            mover: Box::default(),
            secrets: RapidSecrets::random(),
        }
    }

    #[inline(always)]
    pub fn hash(&self, bytes: &[u8]) -> u32 {
        rapidhash_v3_micro_inline::<true, false>(bytes, &self.secrets) as u32 & self.settings.hash_mask
    }

    pub fn eden_is_full(&self) -> bool {
        self.nursery.fresh_bytes() >= self.settings.eden_bytes
    }

    pub fn is_near_young_budget(&self) -> bool {
        self.young_bytes() > self.settings.young_budget_bytes / 4 * 3
    }

    pub fn is_over_young_budget(&self) -> bool {
        self.young_bytes() > self.settings.young_budget_bytes
    }

    fn young_bytes(&self) -> usize {
        self.nursery.fresh_bytes() + self.aged_bytes.load(Relaxed)
    }

    /// Runs one bounded piece of the mover's work.
    pub fn with_mover<R>(&self, step: impl FnOnce(&mut Mover) -> R) -> R {
        self.mover.lock().run(self, step)
    }

    /// For the mover only: frees a young slot that names `body`, if it is dead. Says whether it was.
    #[inline(always)]
    pub fn free_if_dead(&self, slot: Slot<'_>, body: Body<'_>) -> bool {
        let is_dead = !slot.is_live();
        if is_dead {
            self.free_slot(slot, body);
            slot.request_sweep();
        }
        is_dead
    }

    /// For the mover only: frees a dead slot that names `body`.
    #[inline(always)]
    pub fn free_slot(&self, slot: Slot<'_>, body: Body<'_>) {
        if slot.is_interned() {
            self.forget_interned(slot.address, body.bytes());
        }
        slot.free();
    }

    #[inline(never)]
    fn forget_interned(&self, slot: Address, bytes: &[u8]) {
        self.interner.forget(slot, self.hash(bytes));
    }

    pub fn has_live_strings(&self) -> bool {
        let _mover = self.mover.lock();
        self.pages.all_slots_in_use().any(Slot::is_live)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // The eden of a thread that has gone idle keeps the pool alive.
        self.pool.close();
    }
}
