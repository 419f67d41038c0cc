//! The real protocol under loom. Each model runs as it is, and then in a child process without each safeguard that it
//! rests on, where it must fail.

use std::process::Command;
use std::sync::Arc;

use loom::thread::{self, JoinHandle};

use super::loom_support::WEAKEN;
use super::tiny_regions;
use crate::sync::Safeguard;
use crate::{Heap, eden};

/// What loom, the witness and the crate's own checks say when the protocol breaks.
const SYMPTOMS: [&str; 3] = ["Causality violation", "released memory was read", "a slot with a handle is not free"];

fn check(safeguards: &[Safeguard], model: fn(&Arc<Heap>)) {
    let mut explorer = loom::model::Builder::new();
    explorer.preemption_bound.get_or_insert(2);
    explorer.max_branches = 100_000;
    explorer.check(move || model(&Arc::new(tiny_regions(128).manual().build())));
    if std::env::var_os(WEAKEN).is_none() {
        safeguards.iter().for_each(assert_fails_without);
    }
}

fn assert_fails_without(safeguard: &Safeguard) {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "--no-capture", std::thread::current().name().unwrap()]);
    let output = child.env(WEAKEN, format!("{safeguard:?}")).env("RUST_BACKTRACE", "0").output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(SYMPTOMS.iter().any(|symptom| stderr.contains(symptom)), "{safeguard:?} is not needed: {stderr}");
}

fn spawn<T: 'static>(heap: &Arc<Heap>, work: impl FnOnce(&Heap) -> T + 'static) -> JoinHandle<T> {
    let heap = Arc::clone(heap);
    thread::spawn(move || {
        let result = work(&heap);
        // loom runs a thread's destructors after it can be joined.
        eden::leave(&heap.shared);
        result
    })
}

#[test]
fn a_read_races_with_a_move_and_the_retirement_of_its_region() {
    check(&[Safeguard::Repoint, Safeguard::Deferral], |heap| {
        let string = heap.alloc("text");
        eden::leave(&heap.shared);
        let mover = spawn(heap, Heap::collect);
        assert_eq!(string, "text");
        mover.join().unwrap();
        assert_eq!(heap.stats().total.inspected, 1);
    });
}

#[test]
fn a_read_races_with_compaction() {
    check(&[Safeguard::Repoint, Safeguard::Deferral], |heap| {
        // The first four fill a region.
        let [kept, a, b, c, _in_the_next_region] =
            ["k", "a", "b", "c", "n"].map(|letter| heap.alloc(&letter.repeat(24)));
        heap.collect();
        drop((a, b, c));
        let before = kept.0.slot().body();
        // The mover goes first. loom compares a store only with the latest access, which would be the sweep's own load.
        let clone = kept.clone();
        let reader = thread::spawn(move || assert_eq!(clone, "k".repeat(24)));
        heap.collect_old();
        reader.join().unwrap();
        assert_ne!(kept.0.slot().body(), before);
    });
}

#[test]
fn the_last_drop_races_with_the_sweep_and_the_release_of_its_page() {
    check(&[Safeguard::LastDrop], |heap| {
        let string = heap.alloc("text");
        heap.collect();
        let clone = string.clone();
        let other = thread::spawn(move || drop(clone));
        let mover = spawn(heap, Heap::collect_old);
        drop(string);
        other.join().unwrap();
        mover.join().unwrap();
        heap.collect_old();
        assert_eq!((heap.stats().table_entries, heap.shared.pages.numbers().len()), (0, 0));
    });
}

#[test]
fn interning_races_with_the_last_drop_and_the_reuse_of_its_slot() {
    check(&[Safeguard::NoRevival], |heap| {
        let first = heap.intern("text");
        eden::leave(&heap.shared);
        let mover = spawn(heap, |heap| {
            drop(first);
            heap.collect();
        });
        let (second, other) = (heap.intern("text"), heap.alloc("other"));
        mover.join().unwrap();
        assert!(second == "text" && other == "other");
        assert!(second.same(&heap.intern("text")));
    });
}

#[test]
fn allocation_races_with_the_collection_of_its_eden() {
    check(&[Safeguard::Publish], |heap| {
        let allocator = spawn(heap, |heap| [heap.alloc("text"), heap.alloc("text")]);
        heap.collect();
        let strings = allocator.join().unwrap();
        heap.collect();
        assert_eq!(strings, ["text", "text"]);
        assert_eq!((heap.stats().total.inspected, heap.stats().total.deduplicated), (2, 1));
    });
}
