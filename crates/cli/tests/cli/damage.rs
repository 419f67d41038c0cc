//! Dumps that are cut short, spoilt or oddly framed.

use heapfold_dump_builder::{HeapBuilder, record};
use heapfold_layout::BasicType::Byte;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::dumps::{CONTAINERS, SECRET, Saved, unpacked};
use crate::support::{heapfold, json};

const SEGMENT: u8 = 0x1C;
const END: u8 = 0x2C;

/// A hundred rows of ten different texts, with the root last.
fn heap() -> HeapBuilder {
    let mut heap = HeapBuilder::jdk(17);
    let class = heap.class_with_references("Row", &["text"]);
    let texts: Vec<_> = (0..100).map(|index| heap.string(&format!("{SECRET}-{}", index % 10))).collect();
    let rows: Vec<_> = texts.into_iter().map(|text| heap.instance(class, &[text])).collect();
    let rows = heap.object_array(&rows);
    heap.root(rows);
    heap.segment_bytes = 2000;
    heap
}

/// The summary of the heap's sub-records in another framing.
#[track_caller]
fn summary(status: i32, frame: impl FnOnce(Vec<Vec<u8>>) -> Vec<u8>) -> Value {
    let (names, sub_records) = heap().parts();
    heapfold([Saved::new([names, frame(sub_records)].concat()).path(), "--json"]).exits(status).json()
}

fn whole() -> Value {
    json([Saved::new(heap().bytes()).path()])
}

#[test]
fn one_record_or_segments_cut_anywhere_or_any_order_give_the_same_figures() {
    let expected = whole();
    assert_eq!(summary(0, |all| record(0x0C, &all.concat())), expected);
    let reversed = |all: Vec<Vec<u8>>| record(SEGMENT, &all.into_iter().rev().flatten().collect::<Vec<_>>());
    assert_eq!(summary(0, |all| [record(0x77, b"unknown"), reversed(all), record(END, &[])].concat()), expected);

    let chop = |all: Vec<u8>| all.chunks(97).flat_map(|chunk| record(SEGMENT, chunk)).collect();
    let straddling = summary(0, |all| [chop(all.concat()), record(END, &[])].concat());
    assert_eq!([&straddling["flag"], &straddling["fields"]], [&expected["flag"], &expected["fields"]]);
    assert!(straddling["dump"]["straddling_records"].as_u64() > Some(50));
}

#[test]
fn a_dump_that_lost_its_roots_is_partial_and_not_all_garbage() {
    let cut = summary(4, |all| record(SEGMENT, &all[..all.len() - 1].concat()));
    assert_eq!([&cut["dump"]["complete"], &cut["flag"]], [&json!(false), &json!(null)]);
    assert_eq!(cut["strings"], whole()["strings"]);
}

#[test]
fn a_segment_of_length_zero_is_read_to_its_end() {
    let findings = summary(4, |all| [record(SEGMENT, &[]), all.concat(), record(END, &[])].concat());
    assert_eq!(findings["dump"]["objects"], whole()["dump"]["objects"]);
}

#[test]
fn an_unknown_sub_record_costs_the_rest_of_its_segment_only() {
    let findings = summary(4, |all| {
        let spoilt = [all[..50].concat(), vec![0x66], all[50..60].concat()].concat();
        [record(SEGMENT, &spoilt), record(SEGMENT, &all[60..].concat()), record(END, &[])].concat()
    });
    let (names, all) = heap().parts();
    let offset = names.len() + 9 + all[..50].concat().len();
    assert!(findings["dump"]["damage"][0].as_str().unwrap().contains(&format!("at byte {offset},")), "{findings}");
    assert_eq!(findings["dump"]["objects"], whole()["dump"]["objects"].as_u64().unwrap() - 10);
}

#[test]
fn ids_that_point_nowhere_are_counted_and_are_no_damage() {
    let mut heap = heap();
    let array = heap.object_array(&[8, 16, u64::MAX]);
    heap.root(array);
    assert_eq!(json([Saved::new(heap.bytes()).path()])["dump"]["live"]["dangling_references"], 3);
}

#[test]
fn a_dump_held_in_an_array_is_not_mistaken_for_records() {
    let mut heap = heap();
    let inner = heap.parts().1.concat().repeat(900);
    heap.primitive_array(Byte, &inner);
    let objects = json(["histo", Saved::new(heap.bytes()).path()])["dump"]["objects"].as_u64();
    assert!(inner.len() > 9 << 20);
    assert_eq!(objects, whole()["dump"]["objects"].as_u64().map(|objects| objects + 1));
}

#[test]
fn absurd_lengths_and_addresses_are_refused() {
    let array = |id: u64, length: u32| [&[0x23][..], &id.to_be_bytes(), &[0; 4], &length.to_be_bytes(), &[11]].concat();
    let findings = summary(4, |all| record(0x0C, &[all.concat(), array(8, u32::MAX)].concat()));
    assert!(findings["dump"]["damage"][0].as_str().unwrap().contains("impossible length"));

    let scattered: Vec<_> = (1..5000).flat_map(|index| array(index << 40, 0)).collect();
    let dump = Saved::new([heap().parts().0, record(0x0C, &scattered)].concat());
    heapfold([dump.path()]).exits(3).complains("ids");
}

#[test]
fn a_real_dump_cut_short_by_even_one_byte_never_passes_as_whole() {
    let dump = unpacked(CONTAINERS[1]);
    for lost in [1, 9, 10, dump.len() / 5] {
        heapfold([Saved::new(&dump[..dump.len() - lost]).path()]).exits(4).complains("cut short");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_cut_anywhere_is_unreadable_or_partial(cut: Index) {
        let dump = heap().bytes();
        let run = heapfold([Saved::new(&dump[..cut.index(dump.len())]).path()]);
        prop_assert!(matches!(run.status, Some(3 | 4)), "{}", run.stderr);
    }

    #[test]
    fn changed_bytes_cause_no_panic_and_no_leak(changes in prop::collection::vec(any::<(Index, u8)>(), 1..6), command: Index) {
        let mut dump = heap().bytes();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut dump) = byte);
        let command = command.get(&["histo", "strings", "whatif"]);
        let run = heapfold([command, Saved::new(dump).path()]);
        prop_assert!(matches!(run.status, Some(0 | 2..=4)), "{}", run.stderr);
        prop_assert!(!(run.stdout + &run.stderr).contains(SECRET));
    }
}
