//! What `-XX:+UseStringDeduplication` and an interner cost, and when they are worth it.

use std::ops::RangeInclusive;

use heapfold_layout::Release;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Resident native bytes per entry of the deduplication table. JDK 8 to 25 measure 34 to 43.
pub const TABLE_ENTRY_BYTES: u64 = 40;

/// Heap bytes that a weak interner adds per value. Guava's measures 36 to 42.
pub const INTERNER_ENTRY_BYTES: u64 = 40;

/// Resident native bytes that `String.intern()` adds per value. JDK 11 to 25 measure 43 to 49, and JDK 8 less.
pub const JVM_INTERNER_ENTRY_BYTES: u64 = 45;

/// The share of the live heap, in percent, that a JVM option must save to be worth a change.
pub const WORTHWHILE_PERCENT: u64 = 2;

/// The first release that has the flag. Earlier ones refuse to start with it.
pub const FIRST_RELEASE: Release = Release::new(8, 20);

/// What the flag frees and what it costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FlagCost {
    /// Heap bytes of the duplicate arrays that are freed.
    pub heap_saved_bytes: u64,
    /// Resident native bytes of the table, which has an entry for every distinct long-lived String.
    pub table_bytes: u64,
    /// The saving less the table. Negative is a loss.
    pub net_bytes: i64,
}

impl FlagCost {
    /// Sets a heap saving against a table of this many entries.
    pub fn new(heap_saved_bytes: u64, table_entries: u64) -> Self {
        let table_bytes = table_entries.saturating_mul(TABLE_ENTRY_BYTES);
        Self { heap_saved_bytes, table_bytes, net_bytes: difference(heap_saved_bytes, table_bytes) }
    }

    /// Whether to turn the flag on for a live heap of this size.
    pub fn is_worth_enabling(&self, heap_bytes: u64) -> bool {
        is_worthwhile(self.net_bytes, heap_bytes)
    }

    /// Whether a flag that is already on gains more than it costs.
    pub fn is_worth_keeping(&self) -> bool {
        self.net_bytes > 0
    }
}

/// Whether a net saving reaches [`WORTHWHILE_PERCENT`] of the heap.
pub fn is_worthwhile(net_bytes: i64, heap_bytes: u64) -> bool {
    net_bytes > 0 && i128::from(net_bytes) * 100 >= i128::from(heap_bytes) * i128::from(WORTHWHILE_PERCENT)
}

/// Whether a net saving reaches a thousandth of the heap, which is enough for an edit that costs no CPU or risk.
pub fn is_worth_an_edit(net_bytes: i64, heap_bytes: u64) -> bool {
    net_bytes > 0 && net_bytes.unsigned_abs() >= heap_bytes / 1000
}

/// `gain - cost`, saturating.
pub fn difference(gain: u64, cost: u64) -> i64 {
    gain.checked_signed_diff(cost).unwrap_or(if gain > cost { i64::MAX } else { i64::MIN })
}

/// The collectors on which the flag does anything in this release.
pub fn collectors(release: Release) -> &'static [&'static str] {
    match release.feature {
        _ if release < FIRST_RELEASE => &[],
        ..=11 => &["G1"],
        12..=17 => &["G1", "Shenandoah"],
        _ => &["G1", "Parallel", "Serial", "Shenandoah", "ZGC"],
    }
}

/// The JVM options that make deduplication run whichever collector is the default.
pub fn enable_options(release: Release) -> &'static str {
    // Up to 17 a small machine defaults to a collector on which the flag does nothing.
    if release.feature <= 17 { "-XX:+UseG1GC -XX:+UseStringDeduplication" } else { "-XX:+UseStringDeduplication" }
}

/// The JVM option that logs what deduplication does.
pub fn log_option(release: Release) -> &'static str {
    if release.feature <= 8 { "-XX:+PrintStringDeduplicationStatistics" } else { "-Xlog:stringdedup*=debug" }
}

/// The milliseconds of GC-thread time that scanning the table adds to every young pause.
pub fn added_pause_ms(release: Release, table_entries: u64) -> RangeInclusive<f64> {
    let (low_ns, high_ns) = if release.feature < 17 { (35.0, 155.0) } else { (4.0, 27.0) };
    let milliseconds = |ns_per_entry: f64| (table_entries as f64 * ns_per_entry / 1e4).round() / 100.0;
    milliseconds(low_ns)..=milliseconds(high_ns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flag_must_save_two_percent_net_of_its_table() {
        let cost = FlagCost::new(6_000, 100);
        assert_eq!((cost.table_bytes, cost.net_bytes), (4_000, 2_000));
        assert!(cost.is_worth_enabling(100_000));
        assert!(!cost.is_worth_enabling(100_001));
        assert!(!FlagCost::new(0, 0).is_worth_enabling(0));
    }
}
