//! One run of the heap at one age threshold.
//!
//! Bytes that are live or saved *now* come from counts, as a share of the bytes so far. That is exact, because either
//! no String dies (a dump) or all have one size (a load).

use std::time::Instant;

use heapfold_heap::{AllocError, Heap, Inspection, Stats};
use heapfold_layout::Jvm;
use heapfold_model::cost::FlagCost;
use heapfold_model::simulation::{DedupCycle, DedupWork, Generations, HeapPoint, Simulation, TradeOff};

use crate::population::{Lifetime, Population};
use crate::{Volume, scale};

/// The most old collections, and points on the timeline, during allocation. Each visits every String.
const MAX_POINTS: u64 = 120;
/// What the string heap adds to an array's contents, on average: a header and padding.
const BODY_OVERHEAD_BYTES: u64 = 12;
const TABLE_PLACE_BYTES: u64 = 8;

pub(crate) struct Run {
    // Dropped before the heap, which can then free its memory at once.
    population: Population,
    heap: Heap,
    jvm: Jvm,
    string_bytes: u64,
    generations: Generations,
    collections_per_point: u64,
    start: Instant,
    strings: u64,
    arrays: u64,
    /// The next this many candidates have arrays that are not freed.
    held_arrays: u64,
    allocated_bytes: u64,
    eden_used_bytes: u64,
    total: DedupWork,
    delay_collections: u64,
    cycles: Vec<DedupCycle>,
    timeline: Vec<HeapPoint>,
}

/// The size of a String's array whose contents take `payload_bytes`.
pub(crate) fn array_bytes(jvm: Jvm, payload_bytes: usize) -> u64 {
    let element = jvm.string_element();
    jvm.array_bytes(element, (payload_bytes / jvm.width(element) as usize) as u32)
}

impl Run {
    pub fn new(jvm: Jvm, generations: Generations, volume: Volume) -> Self {
        // Survivor space is to hold as many Strings here as in the JVM.
        let own_bytes = volume.payload_bytes + volume.arrays * BODY_OVERHEAD_BYTES;
        let survivor_bytes = generations.survivor_bytes.map(|bytes| scale(bytes, own_bytes, volume.jvm_bytes));
        let heap = Heap::builder().manual().age_threshold(generations.age_threshold).young_budget_bytes(usize::MAX);
        Self {
            population: Population::default(),
            heap: heap
                .survivor_bytes(survivor_bytes.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX))
                .build(),
            jvm,
            string_bytes: jvm.string_bytes(),
            generations,
            collections_per_point: (volume.jvm_bytes / generations.eden_bytes).div_ceil(MAX_POINTS).max(1),
            start: Instant::now(),
            strings: 0,
            arrays: 0,
            held_arrays: 0,
            allocated_bytes: 0,
            eden_used_bytes: 0,
            total: DedupWork::default(),
            delay_collections: 0,
            cycles: Vec::new(),
            timeline: vec![HeapPoint::default()],
        }
    }

    /// Allocates a String, and an array with these contents.
    #[inline]
    pub fn allocate(&mut self, payload: &[u8], lifetime: Lifetime) -> Result<(), AllocError> {
        let eden_used = || self.eden_used_bytes as f64 / self.generations.eden_bytes as f64;
        self.population.add(self.heap.try_alloc_bytes(payload)?, lifetime, eden_used);
        let bytes = self.string_bytes + array_bytes(self.jvm, payload.len());
        self.strings += 1;
        self.arrays += 1;
        self.allocated_bytes += bytes;
        self.eden_used_bytes += bytes;
        if self.eden_used_bytes >= self.generations.eden_bytes {
            self.collect(self.collections_per_point);
        }
        Ok(())
    }

    /// Counts Strings that need no array of their own.
    pub fn allocate_sharing_strings(&mut self, strings: u64) {
        self.strings += strings;
        self.allocated_bytes += strings * self.string_bytes;
    }

    /// Allocates Strings whose arrays something else holds too, so that deduplicating them frees nothing.
    /// It comes before all other allocation.
    pub fn allocate_held(&mut self, payloads: &[&[u8]]) -> Result<(), AllocError> {
        self.held_arrays = payloads.len() as u64;
        payloads.iter().try_for_each(|payload| self.allocate(payload, Lifetime::Forever))?;
        // Older Strings are inspected first, so this collection sets them apart from all that follow.
        if !payloads.is_empty() {
            self.collect(self.collections_per_point);
        }
        Ok(())
    }

    /// A young collection and the cycle that follows. Every `point_every`th goes on the timeline.
    fn collect(&mut self, point_every: u64) -> Stats {
        self.eden_used_bytes = 0;
        self.population.bury();
        self.heap.collect_young();
        let is_point = self.heap.stats().young_collections.is_multiple_of(point_every);
        if is_point && self.population.len() < self.arrays {
            self.heap.collect_old();
        }
        let stats = self.deduplicate();
        if is_point {
            let without_bytes = scale(self.allocated_bytes, self.population.len(), self.arrays);
            let with_bytes = without_bytes - self.saved_bytes(&stats);
            self.timeline.push(HeapPoint { collection: stats.young_collections, without_bytes, with_bytes });
        }
        stats
    }

    fn deduplicate(&mut self) -> Stats {
        let mut work = DedupWork::default();
        self.heap.drain_with(|Inspection { len, age, deduplicated }| {
            work.inspected += 1;
            work.deduplicated += u64::from(deduplicated);
            match deduplicated {
                true if self.held_arrays > 0 => {}
                true => work.deduplicated_bytes += array_bytes(self.jvm, len),
                false => work.new_bytes += array_bytes(self.jvm, len),
            }
            self.held_arrays = self.held_arrays.saturating_sub(1);
            self.delay_collections += u64::from(age);
        });
        let stats = self.heap.stats();
        work.deleted = stats.total.deleted - self.total.deleted;
        work.dedup_cpu_ns = stats.total.dedup_cpu_ns - self.total.dedup_cpu_ns;
        if work.inspected + work.deleted > 0 {
            self.total += work;
            self.cycles.push(DedupCycle {
                collection: stats.young_collections,
                elapsed_ns: self.start.elapsed().as_nanos() as u64,
                work,
                table_entries: stats.table_entries,
                table_capacity: stats.table_bytes / TABLE_PLACE_BYTES,
            });
        }
        stats
    }

    fn saved_bytes(&self, stats: &Stats) -> u64 {
        scale(self.total.deduplicated_bytes, stats.old_strings - stats.table_entries, self.total.deduplicated)
    }

    /// Goes on collecting, as a program's other garbage would make the JVM do, until no String is young or dying.
    pub fn finish(mut self) -> Simulation {
        let stats = loop {
            let stats = self.collect(1);
            if stats.young_bytes == 0 && !self.population.has_short_lived() {
                break stats;
            }
        };
        let trade_off = TradeOff {
            age_threshold: self.generations.age_threshold,
            inspected: self.total.inspected,
            inspected_then_died: self.total.inspected - stats.old_strings,
            promoted_early: stats.total.promoted_early,
            mean_delay_collections: self.delay_collections as f64 / self.total.inspected.max(1) as f64,
            peak_bytes: self.timeline.iter().map(|point| point.with_bytes).max().unwrap_or(0),
        };
        Simulation {
            dump: None,
            load: None,
            predicted_bytes: None,
            jvm: self.jvm.into(),
            generations: self.generations,
            strings: self.strings,
            total: self.total,
            table_entries: stats.table_entries,
            flag: FlagCost::new(self.saved_bytes(&stats), stats.table_entries),
            own_table_bytes: stats.table_bytes,
            trade_off,
            cycles: self.cycles,
            timeline: self.timeline,
            sweep: Vec::new(),
        }
    }
}
