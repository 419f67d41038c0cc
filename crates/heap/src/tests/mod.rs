//! Tests that reach inside: tiny regions that are poisoned and freed on release, colliding hashes, and single steps.

#[cfg(loom)]
mod loom_models;
#[cfg(loom)]
pub(crate) mod loom_support;
#[cfg(not(loom))]
mod model;
#[cfg(not(loom))]
mod stress;

use crate::Builder;

/// A page has `region_bytes / 32` slots, and a body over a quarter of a region is large.
fn tiny_regions(region_bytes: usize) -> Builder {
    let mut builder = Builder::default();
    builder.0.region_bytes = region_bytes;
    builder.0.spare_bytes = 0;
    builder
}

/// Value number `n`. Lengths run from 0 to past the size of a large body in a region of 512 bytes.
#[cfg(not(loom))]
fn value(n: usize) -> String {
    let len = if n % 16 == 15 { 110 + n % 500 } else { n % 41 };
    format!("{n},").chars().cycle().take(len).collect()
}

/// Collects until nothing is left. That takes several tries while another test holds a guard.
#[cfg(not(loom))]
fn assert_empties(heap: &crate::Heap) {
    for _ in 0..60_000 {
        heap.collect();
        let stats = heap.stats();
        assert_eq!((stats.table_entries, stats.table_bytes, stats.interned, stats.old_strings), (0, 0, 0, 0));
        if stats.heap_bytes == 0 {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    panic!("memory is still held: {heap:?}");
}
