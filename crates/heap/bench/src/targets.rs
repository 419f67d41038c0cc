//! The heap on its own, with its background thread and default settings.

use std::collections::VecDeque;

use heapfold_heap::{Heap, Str};

use crate::load::{Texts, Values};
use crate::process;
use crate::subject::settle;

pub fn dedup() {
    const STRINGS: usize = 2_000_000;
    println!(
        "| values | dedup CPU ns per candidate | all collector CPU ns | table bytes per entry |\n|---|--:|--:|--:|"
    );
    for values in [Values::Uniform(4), Values::Uniform(50_000), Values::Distinct] {
        let (heap, texts) = (Heap::default(), Texts::new(STRINGS, 20, values, 0));
        let _kept: Vec<Str> = (0..STRINGS).map(|index| heap.alloc(texts.get(index))).collect();
        settle(&heap);
        let stats = heap.stats();
        let per_candidate = |cpu_ns| cpu_ns as f64 / stats.total.inspected as f64;
        let (dedup_ns, all_ns) = (per_candidate(stats.total.dedup_cpu_ns), per_candidate(stats.collector_cpu_ns));
        println!(
            "| {values} | {dedup_ns:.1} | {all_ns:.1} | {:.1} |",
            stats.table_bytes as f64 / stats.table_entries as f64
        );
    }
}

/// A window of two million strings, in which each round of a million brings 200,000 values never seen before.
pub fn turnover() {
    const ROUND_STRINGS: usize = 1_000_000;
    const ROUND_VALUES: usize = 200_000;
    println!("| strings so far | resident MiB | table entries |\n|--:|--:|--:|");
    let heap = Heap::default();
    let mut window = VecDeque::new();
    for round in 1..=200 {
        let texts = Texts::new(ROUND_STRINGS, 20, Values::Uniform(ROUND_VALUES), round * ROUND_VALUES);
        window.push_back((0..ROUND_STRINGS).map(|index| heap.alloc(texts.get(index))).collect::<Vec<Str>>());
        if window.len() > 2 {
            window.pop_front();
        }
        if round % 25 == 0 {
            println!("| {round} M | {:.0} | {} |", process::resident_mib(), heap.stats().table_entries);
        }
    }
}
