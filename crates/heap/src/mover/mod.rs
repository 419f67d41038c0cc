//! The collector. Whoever holds its lock does all the ageing, deduplicating and sweeping, a bounded step at a time.
//! With a single mover, a table hit cannot race with the cleaning of the table.

mod clock;
mod dedup;
#[cfg(all(test, not(loom)))]
mod invariants;
mod old;
mod sweep;
mod table;
mod young;

use std::sync::atomic::Ordering::Relaxed;

use self::old::OldSpace;
use self::sweep::Sweeper;
use self::young::YoungSpace;
use crate::guard::Limbo;
use crate::memory::Span;
use crate::shared::Shared;
use crate::stats::{Stats, Work};

#[derive(Default)]
pub(crate) struct Mover {
    young: YoungSpace,
    old: OldSpace,
    sweeper: Sweeper,
    limbo: Limbo,
    /// The work of the cycle under way.
    cycle: Work,
    /// The counters, with `total` covering only the finished cycles.
    finished: Stats,
}

impl Mover {
    /// Runs `step`, then frees what it can and brings the accounts up to date.
    pub fn run<R>(&mut self, heap: &Shared, step: impl FnOnce(&mut Self) -> R) -> R {
        let (result, cpu_ns) = clock::measure(|| {
            let result = step(self);
            self.limbo.reclaim();
            result
        });
        self.finished.collector_cpu_ns += cpu_ns;
        heap.aged_bytes.store(self.young.survivor_bytes() + self.young.backlog_bytes(), Relaxed);
        result
    }

    /// Does a little of whatever is due, and says whether anything was. Unless it `may_hash`, it drains only
    /// candidates that have mostly died.
    pub fn step(&mut self, heap: &Shared, may_hash: bool) -> bool {
        let eden_was_full = heap.eden_is_full();
        if eden_was_full {
            self.collect_young(heap, heap.settings.survivor_bytes);
        }
        let has_drained = (may_hash || self.young.oldest_candidates_are_mostly_dead()) && self.drain_span(heap, |_| {});
        let has_swept = self.sweep_a_little(heap);
        eden_was_full || has_drained || has_swept
    }

    /// The timer's work. Takes and returns the number of young collections, to tell whether the heap has been quiet.
    pub fn tick(&mut self, heap: &Shared, collections_at_last_tick: u64) -> u64 {
        if self.finished.young_collections == collections_at_last_tick {
            if heap.nursery.needs_collecting() || self.young.survivor_bytes() > 0 {
                self.collect_young(heap, heap.settings.survivor_bytes);
            }
            self.release_reserves();
        }
        self.sweeper.add_timer_credit();
        self.start_sweep_if_idle(heap);
        heap.pool.release_idle_spares();
        self.finished.young_collections
    }

    /// Ages the young strings, and keeps at most `survivor_bytes` of them young.
    pub fn collect_young(&mut self, heap: &Shared, survivor_bytes: usize) {
        self.sweeper.add_allocation_credit(heap.nursery.fresh_bytes(), heap);
        self.young.collect(heap, survivor_bytes, &mut self.limbo);
        self.finished.young_collections += 1;
        self.start_sweep_if_idle(heap);
    }

    pub fn collect_old(&mut self, heap: &Shared) {
        self.sweep_everything(heap);
        self.release_reserves();
        self.limbo.reclaim();
        heap.pool.release_spares();
    }

    fn release_reserves(&mut self) {
        self.young.release_reserve();
        self.old.release_reserve();
    }

    pub fn queued_spans(&self) -> usize {
        self.young.queued_spans()
    }

    pub fn stats(&self, heap: &Shared) -> Stats {
        let mut total = self.finished.total;
        total += self.cycle;
        let eden_bytes: usize = heap.nursery.uncollected_spans().iter().map(Span::bytes).sum();
        Stats {
            total,
            old_strings: self.old.strings(),
            table_entries: self.old.table().len() as u64,
            table_bytes: self.old.table().bytes() as u64,
            interned: heap.interner.len() as u64,
            young_bytes: (eden_bytes + self.young.survivor_bytes()) as u64,
            backlog_bytes: self.young.backlog_bytes() as u64,
            retired_bytes: self.limbo.bytes() as u64,
            heap_bytes: heap.pool.held_bytes() as u64,
            ..self.finished
        }
    }
}
