//! The classic demonstration of `-XX:+UseStringDeduplication`: five million strings with four values, then churn.

use std::time::Duration;

use heapfold_heap::{Heap, Str};

const REGIONS: [&str; 4] = ["US-EAST", "US-WEST", "EU-CENTRAL", "AP-SOUTH"];
const STRINGS: usize = 5_000_000;

fn main() {
    let heap = Heap::builder().build();
    let cache: Vec<Str> = REGIONS.iter().cycle().take(STRINGS).map(|region| heap.alloc(region)).collect();
    println!("resident after loading {STRINGS} strings: {:.1} MiB", resident_mib());

    // Short-lived strings drive the young collections that age the cache. They are never hashed themselves.
    for request in 0..2_000_000 {
        heap.alloc(&format!("request {request}"));
    }
    while heap.stats().total.inspected < STRINGS as u64 {
        std::thread::sleep(Duration::from_millis(50));
    }
    // The thread keeps spare regions for a moment, in case the load goes on.
    std::thread::sleep(Duration::from_secs(1));
    println!("resident after deduplication: {:.1} MiB", resident_mib());

    let total = heap.stats().total;
    println!("inspected {}, deduplicated {}", total.inspected, total.deduplicated);
    println!("freed, in JVM bytes: {:.1} MiB", mib(jvm_bytes_freed(&cache)));
    println!("equal: {}, same: {}", cache[0] == cache[4], cache[0].same(&cache[4]));
}

/// The arrays of all strings, less one for each body that is left. A JVM's `byte[]` has a header of 16 bytes and is
/// padded to 8.
fn jvm_bytes_freed(cache: &[Str]) -> usize {
    let guard = heapfold_heap::pin();
    let mut bodies = std::collections::HashSet::new();
    let duplicates = cache.iter().map(|string| string.get(&guard)).filter(|text| !bodies.insert(text.as_ptr()));
    duplicates.map(|text| (16 + text.len()).next_multiple_of(8)).sum()
}

fn resident_mib() -> f64 {
    memory_stats::memory_stats().map_or(f64::NAN, |stats| mib(stats.physical_mem))
}

fn mib(bytes: usize) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
