//! The heap as a service uses it.

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use heapfold_heap::{AllocError, Heap, Stats, Str};

const MIB: u64 = 1 << 20;

/// Guards and resident memory belong to the whole process, so these tests take turns.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn wait_until(heap: &Heap, condition: impl Fn(Stats) -> bool) {
    let holds = |_| {
        thread::sleep(Duration::from_millis(5));
        condition(heap.stats())
    };
    assert!((0..12_000).any(holds), "{heap:?}");
}

fn quick() -> Heap {
    Heap::builder().interval(Duration::from_millis(5)).build()
}

fn kilobyte(n: usize) -> String {
    n.to_string() + &"x".repeat(1000)
}

#[test]
fn a_cache_loaded_once_and_left_alone_deduplicates_and_keeps_its_identities() {
    let _alone = alone();
    let heap = Heap::builder().build();
    let cache: Vec<Str> = (0..1000).map(|n| heap.alloc(["US-EAST", "US-WEST"][n % 2])).collect();
    wait_until(&heap, |stats| stats.total.inspected == 1000);

    let Stats { total, last_cycle, cycles, table_entries, backlog_bytes, .. } = heap.stats();
    assert_eq!((total.deduplicated, total.deduplicated_bytes, table_entries, backlog_bytes), (998, 998 * 7, 2, 0));
    assert!(cycles > 0 && last_cycle.inspected > 0 && total.dedup_cpu_ns > 0);
    assert_eq!(cache[0].with(str::as_ptr), cache[2].with(str::as_ptr));
    assert!(cache[0] == cache[2] && !cache[0].same(&cache[2]) && cache[0].same(&cache[0].clone()));
}

#[test]
fn a_string_that_dies_young_is_never_inspected_and_needs_no_caller_to_collect() {
    let _alone = alone();
    let heap = Heap::builder().manual().young_budget_bytes(4 << 20).build();
    for n in 0..50_000 {
        heap.alloc(&kilobyte(n));
    }
    let stats = heap.stats();
    assert!(stats.total.inspected == 0 && stats.heap_bytes < 6 * MIB, "{stats:?}");
}

#[test]
fn the_interner_forgets_a_value_with_its_last_handle() {
    let _alone = alone();
    let heap = quick();
    let kept = heap.intern("kept");
    let brief: Vec<Str> = (0..1000).map(|n| heap.intern(&n.to_string())).collect();
    wait_until(&heap, |stats| stats.table_entries == 1001 && stats.interned == 1001);
    drop(brief);
    wait_until(&heap, |stats| stats.table_entries == 1 && stats.interned == 1);
    assert!(kept.same(&thread::scope(|scope| scope.spawn(|| heap.intern("kept")).join().unwrap())));
}

#[test]
fn the_thread_compacts_and_returns_memory_to_the_operating_system() {
    let _alone = alone();
    let resident = || memory_stats::memory_stats().unwrap().physical_mem as u64;
    let (heap, before) = (quick(), resident());
    let strings: Vec<Str> = (0..64_000).map(|n| heap.alloc(&kilobyte(n))).collect();
    wait_until(&heap, |stats| stats.table_entries == 64_000);
    let full_table_bytes = heap.stats().table_bytes;
    assert!(resident() > before + 55 * MIB && full_table_bytes <= 64_000 * 20);

    let strings: Vec<Str> = strings.into_iter().step_by(50).collect();
    wait_until(&heap, |stats| stats.heap_bytes < 4 * MIB && stats.table_entries == 1280);
    assert!(resident() < before + 10 * MIB && heap.stats().table_bytes < full_table_bytes / 8);
    assert!(strings.iter().enumerate().all(|(n, string)| *string == kilobyte(n * 50)));
}

#[test]
fn memory_stays_flat_while_the_vocabulary_turns_over() {
    let _alone = alone();
    let heap = Heap::builder().eden_bytes(1).young_budget_bytes(2 << 20).build();
    let mut window = vec![None; 20_000];
    let mut peak_bytes = 0;
    for n in 0..600_000 {
        window[n % 20_000] = Some(heap.alloc(&format!("{:0100}", n / 4)));
        if n % 10_000 == 0 {
            peak_bytes = peak_bytes.max(heap.stats().heap_bytes);
        }
    }
    // Without cleaning, old space and the slots would come to 20 MiB.
    assert!(peak_bytes < 8 * MIB && heap.stats().total.deleted > 20_000, "{peak_bytes} bytes, {heap:?}");
}

#[test]
fn a_full_heap_is_an_error_from_which_it_recovers() {
    let _alone = alone();
    let heap = Heap::builder().max_bytes(2 << 20).build();
    for _ in 0..3 {
        let strings: Vec<Str> = (0..).map_while(|n| heap.try_alloc(&kilobyte(n)).ok()).collect();
        assert!((1500..3200).contains(&strings.len()), "{} strings fitted", strings.len());
        assert_eq!(heap.try_intern(&kilobyte(0)), Err(AllocError::Full));
        assert!(strings.iter().enumerate().all(|(n, string)| *string == kilobyte(n)));
    }
    let duplicates: Vec<Str> = (0..20_000).map(|_| heap.alloc(&kilobyte(1))).collect();
    assert_eq!(duplicates[19_999], kilobyte(1));
}

#[test]
fn an_oversized_string_is_an_error() {
    let _alone = alone();
    let len = Heap::MAX_LEN + 1;
    assert_eq!(quick().try_alloc_bytes(&vec![0; len]), Err(AllocError::TooLong { len }));
}

#[test]
fn a_large_string_is_shared_without_being_copied() {
    let _alone = alone();
    let heap = Heap::builder().manual().build();
    let text = "é".repeat(200_000);
    let strings = [heap.alloc(&text), heap.alloc(&text)];
    let first = strings[0].with(str::as_ptr);
    heap.collect();
    assert!(strings.iter().all(|string| string.with(str::as_ptr) == first && *string == text));
}

#[test]
fn a_thread_local_destructor_can_allocate_and_read() {
    struct Late;
    impl Drop for Late {
        fn drop(&mut self) {
            assert_eq!(Heap::global().intern("late"), Heap::global().alloc("late"));
        }
    }
    thread_local!(static LATE: Cell<Option<Late>> = const { Cell::new(None) });

    let _alone = alone();
    let work = || {
        LATE.set(Some(Late));
        assert_eq!(Heap::global().alloc("early"), "early");
    };
    thread::spawn(work).join().unwrap();
}

#[test]
fn a_handle_is_four_bytes_and_stands_for_its_text() {
    let _alone = alone();
    assert_eq!([size_of::<Str>(), size_of::<Option<Str>>()], [4, 4]);
    let heaps = [quick(), quick()];
    let strings = [heaps[0].alloc("b\n"), heaps[1].alloc(""), heaps[1].intern("b\n")];
    assert_eq!(HashSet::from(strings.clone()).len(), 2);
    assert_eq!(format!("{:?}", BTreeSet::from(strings.clone())), r#"{"", "b\n"}"#);
    assert_eq!((format!("{:>3}", strings[0]), strings[0].len(), strings[1].is_empty()), (" b\n".into(), 2, true));
}

#[test]
#[cfg(feature = "serde")]
fn parsed_strings_land_in_the_heap_in_scope_and_serialise_back() {
    let _alone = alone();
    let json = r#"{"a\n":["x","x",null]}"#;
    let parse = || serde_json::from_str::<std::collections::BTreeMap<Str, Vec<Option<Str>>>>(json);
    let heap = quick();
    let (inside, outside) = (heap.scope(parse).unwrap(), parse().unwrap());
    wait_until(&heap, |stats| (stats.total.inspected, stats.total.deduplicated) == (3, 1));
    assert_eq!(inside, outside);
    assert_eq!(serde_json::to_string(&inside).unwrap(), json);

    let full = Heap::builder().max_bytes(0).build();
    assert!(full.scope(parse).unwrap_err().to_string().contains("heap is full"));
}
