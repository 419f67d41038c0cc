//! What a heap has done, and what it holds.

use std::ops::AddAssign;

/// A snapshot from [`Heap::stats`](crate::Heap::stats).
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Stats {
    /// All work since the heap was built. Strings that have since died still count.
    pub total: Work,
    /// The work of the latest finished cycle.
    pub last_cycle: Work,
    /// Finished cycles. A cycle ends each time that the queue of candidates runs empty.
    pub cycles: u64,
    /// Young collections so far.
    pub young_collections: u64,
    /// CPU time of all collection, deduplication included, on whichever thread ran it.
    pub collector_cpu_ns: u64,
    /// Inspected strings that have not been swept. All but `table_entries` of them are duplicates.
    pub old_strings: u64,
    /// Distinct values in old space.
    pub table_entries: u64,
    /// The memory that the table takes.
    pub table_bytes: u64,
    /// Values that the interner remembers.
    pub interned: u64,
    /// Eden and survivor space in use.
    pub young_bytes: u64,
    /// Candidates that wait to be inspected.
    pub backlog_bytes: u64,
    /// Memory that waits for older guards to go. It grows while a guard is held.
    pub retired_bytes: u64,
    /// All regions and slots, spare ones included. The two tables come on top.
    pub heap_bytes: u64,
}

/// Deduplication work over some period.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Work {
    /// Candidates that were hashed and looked up. No string is inspected twice.
    pub inspected: u64,
    /// Those of them that were promoted before they reached the age threshold.
    pub promoted_early: u64,
    /// Those of them whose value was already in the table.
    pub deduplicated: u64,
    /// The length of the deduplicated strings, summed.
    pub deduplicated_bytes: u64,
    /// Table entries removed because their last string died.
    pub deleted: u64,
    /// Thread CPU time from hashing to repointing, table growth included. Outside Unix, elapsed time.
    pub dedup_cpu_ns: u64,
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.inspected += other.inspected;
        self.promoted_early += other.promoted_early;
        self.deduplicated += other.deduplicated;
        self.deduplicated_bytes += other.deduplicated_bytes;
        self.deleted += other.deleted;
        self.dedup_cpu_ns += other.dedup_cpu_ns;
    }
}

/// What became of one candidate; see [`Heap::drain_with`](crate::Heap::drain_with).
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Inspection {
    /// The string's length in bytes.
    pub len: usize,
    /// The young collections that it had survived when it became a candidate.
    pub age: u8,
    /// Whether it now shares the bytes of an older string. If not, it has entered the table.
    pub deduplicated: bool,
}
