//! Real threads against the real background thread. These also run under valgrind.

use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use super::{assert_empties, tiny_regions, value};
use crate::{Builder, Heap, Str, pin};

const CELLS: usize = 500;
const THREADS: usize = 3;

/// A string, and the number of the value that it must have.
type Cell = Mutex<(usize, Str)>;

fn restless() -> Builder {
    tiny_regions(512).eden_bytes(2048).survivor_bytes(4096).young_budget_bytes(16384).interval(Duration::ZERO)
}

/// Replaces and reads random cells. Low cells change often and high ones seldom, so strings die at every age.
fn churn(heap: &Heap, cells: &[Cell], seed: u64, rounds: usize) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut random = |below| rng.usize(..below);
    for round in 0..rounds {
        let n = round / 8 + random(100);
        let string = if random(4) == 0 { heap.intern(&value(n)) } else { heap.alloc(&value(n)) };
        *cells[random(CELLS) * random(CELLS) / CELLS].lock().unwrap() = (n, string);

        let (n, string) = cells[random(CELLS)].lock().unwrap().clone();
        let guard = pin();
        let text = string.get(&guard);
        match random(500) {
            0 => heap.collect(),
            1..10 => thread::yield_now(),
            _ => {}
        }
        assert_eq!(text, value(n));
    }
}

fn stress(builder: Builder, rounds: usize) {
    let heap = builder.build();
    let cells: Vec<Cell> = (0..CELLS).map(|n| Mutex::new((n, heap.alloc(&value(n))))).collect();
    thread::scope(|scope| {
        let (heap, cells) = (&heap, &cells);
        let threads: Vec<_> =
            (0..THREADS).map(|seed| scope.spawn(move || churn(heap, cells, seed as u64, rounds))).collect();
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    });
    heap.shared.mover.lock().check_invariants(&heap.shared);
    let total = heap.stats().total;
    assert!(total.deduplicated > 0 && total.deleted > 0, "{total:?}");
    drop(cells);
    assert_empties(&heap);
}

#[test]
fn readers_never_see_wrong_bytes_while_the_mover_works() {
    stress(restless(), 10_000);
}

#[test]
fn a_constant_hash_never_merges_different_texts() {
    let mut builder = restless();
    builder.0.hash_mask = 0;
    stress(builder, 1_500);
}

#[test]
fn a_stalled_guard_keeps_its_text_and_its_backlog_clears_afterwards() {
    let heap = tiny_regions(512).manual().build();
    let strings: Vec<Str> = (0..1000).map(|n| heap.alloc(&value(n % 10))).collect();
    let guard = pin();
    let text = strings[999].get(&guard);
    let young_bytes = heap.stats().young_bytes;

    heap.collect();
    assert_eq!((heap.stats().total.deduplicated, heap.stats().retired_bytes), (990, young_bytes));
    assert_ne!(strings[999].get(&guard).as_ptr(), text.as_ptr());
    assert_eq!(text, value(9));

    drop(guard);
    drop(strings);
    assert_empties(&heap);
    assert_eq!(heap.stats().retired_bytes, 0);
}

#[test]
fn strings_outlive_their_heap_whose_memory_goes_with_the_last() {
    for builder in [restless(), restless().manual()] {
        let heap = builder.build();
        let memory = std::sync::Arc::downgrade(&heap.shared);
        let strings: Vec<Str> = (0..300).map(|n| heap.alloc(&value(n))).collect();
        drop(heap);
        thread::sleep(Duration::from_millis(20));
        assert!(strings.iter().enumerate().all(|(n, string)| *string == value(n)));
        drop(strings);
        let has_gone = |_| {
            thread::sleep(Duration::from_millis(1));
            memory.strong_count() == 0
        };
        assert!((0..60_000).any(has_gone));
    }
}
