//! `heapfold DUMP`: the verdict, and what counts as live.

use std::process::Command;

use heapfold_dump_builder::HeapBuilder;
use serde_json::{Value, json};

use crate::support::dumps::{CONTAINERS, SHOP, Saved, row, unpacked};
use crate::support::{Run, command, heapfold, json, repository};

/// Live Strings of twenty characters, whose arrays take 40 bytes from JDK 9 on.
fn heap_of(jdk: u32, strings: u64, distinct: u64, share_arrays: bool) -> HeapBuilder {
    let mut heap = HeapBuilder::jdk(jdk);
    let (holder, mut arrays, mut all) = (heap.class("Cache", &[]), Vec::new(), Vec::new());
    for index in 0..strings {
        let text = format!("{:020}", index % distinct);
        let is_shared = share_arrays && index >= distinct;
        arrays.push(if is_shared { arrays[(index % distinct) as usize] } else { heap.text_array(&text) });
        all.push(heap.string_on(arrays[index as usize], &text, 0));
    }
    let array = heap.object_array(&all);
    heap.static_field(holder, "all", array);
    heap
}

fn summary(heap: &HeapBuilder) -> Value {
    json([Saved::new(heap.bytes()).path()])
}

#[test]
fn the_verdict_is_net_of_the_table() {
    let flag = |distinct| {
        let flag = &summary(&heap_of(21, 2000, distinct, false))["flag"];
        json!([flag["verdict"], flag["heap_saved_bytes"], flag["net_bytes"]])
    };
    // The JDK's version String has an entry too.
    assert_eq!(flag(10), json!(["enable", 1990 * 40, (1990 - 11) * 40]));
    assert_eq!(flag(990), json!(["leave-off", 1010 * 40, (1010 - 991) * 40]));
    assert_eq!(flag(1500), json!(["leave-off", 500 * 40, (500 - 1501) * 40]));
}

#[test]
fn a_flag_that_is_on_shows_in_its_thread_or_before_21_in_shared_arrays() {
    assert_eq!(json([CONTAINERS[1]])["flag"]["verdict"], "already-on");
    let inferred = &summary(&heap_of(17, 2000, 10, true))["flag"];
    assert_eq!((&inferred["verdict"], &inferred["heap_saved_bytes"]), (&json!("already-on"), &json!(0)));
    assert_eq!(inferred["realised_net_bytes"], (1990 - 11) * 40);
    assert_eq!(summary(&heap_of(17, 900, 10, true))["flag"]["verdict"], "leave-off");
    assert_eq!(summary(&heap_of(21, 2000, 10, true))["flag"]["verdict"], "leave-off");
}

#[test]
fn garbage_is_counted_in_the_histogram_and_is_no_saving() {
    let mut heap = heap_of(21, 2000, 1000, false);
    let live = summary(&heap);
    (0..500).for_each(|index| _ = heap.string(&format!("{index:020}")));
    let dump = Saved::new(heap.bytes());
    let all = json([dump.path()]);
    assert_eq!([&all["flag"], &all["fields"], &all["strings"]], [&live["flag"], &live["fields"], &live["strings"]]);
    assert_eq!(all["dump"]["heap_bytes"], live["dump"]["heap_bytes"].as_u64().unwrap() + 500 * 64);
    assert!(heapfold([dump.path()]).exits(0).stdout.contains("is garbage and is left out"));
}

#[test]
fn a_little_that_is_unreachable_is_taken_to_be_held_by_the_jvm() {
    let mut heap = heap_of(21, 2000, 2000, false);
    heap.string(&format!("{:020}", 0));
    let findings = summary(&heap);
    assert_eq!(findings["flag"]["heap_saved_bytes"], 40);
    assert_eq!(row(&findings["fields"], "owner", "<unreferenced>")["flag_bytes"], 20);
}

#[test]
fn the_first_screen_has_the_decision_the_fields_and_a_next_step_that_runs() {
    let text = heapfold([SHOP]).exits(0).stdout;
    assert!(text.lines().count() <= 24, "{text}");
    for words in ["JDK 21", ": enable", "paste: -XX:+UseStringDeduplication", "young pause", "CPU", "Product.region"] {
        assert!(text.contains(words), "{words:?} is not in {text}");
    }
    let next = text.lines().last().unwrap().strip_prefix("Next: heapfold").unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("\"$0\" {next}"), env!("CARGO_BIN_EXE_heapfold")]).current_dir(repository());
    assert!(Run::of(&mut shell).exits(0).stdout.contains("Net saving"));
}

#[test]
fn threads_and_the_memory_limit_change_nothing() {
    let dump = Saved::new(heap_of(21, 120_000, 70_000, false).bytes());
    for dump in [dump.path(), SHOP] {
        let expected = json([dump, "--threads", "1"]);
        assert_eq!(json([dump, "--threads", "7"]), expected);
        assert_eq!(json([dump, "--memory", "16MiB"]), expected);
    }
}

#[test]
fn a_dump_may_be_named_as_a_command_is() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("log"), unpacked(CONTAINERS[0])).unwrap();
    for args in [&["./log", "--json"][..], &["--json", "--", "log"]] {
        assert_eq!(Run::of(command().args(args).current_dir(&folder)).exits(0).json()["dump"]["jdk"], 8);
    }
}
