//! `heapfold simulate`

use heapfold_dump_builder::HeapBuilder;
use serde_json::Value;

use crate::support::{assert_near, heapfold, json};

const LOAD: &str = "simulate --strings 100000 --length 20 --distinct 1000";

fn simulate(options: &str) -> Value {
    json(LOAD.split(' ').chain(options.split_whitespace()))
}

fn figures<const N: usize>(findings: &Value, keys: [&str; N]) -> [u64; N] {
    keys.map(|key| findings[key].as_u64().unwrap_or_else(|| panic!("{key} is not a count")))
}

#[test]
fn the_classic_load_leaves_four_entries() {
    let findings = json("simulate --strings 5000000 --length 7 --distinct 4".split(' '));
    let keys = ["inspected", "deduplicated", "deduplicated_bytes", "table_entries", "table_bytes"];
    assert_eq!(figures(&findings, keys), [5_000_000, 4_999_996, 119_999_904, 4, 160]);
    assert!(findings["dedup_cpu_ns"].as_u64() > Some(0));
    let last = findings["timeline"].as_array().unwrap().last().unwrap();
    assert_eq!(figures(last, ["without_bytes", "with_bytes"]), [240_000_000, 240_000_000 - 119_999_904]);
}

#[test]
fn a_cache_loaded_once_saves_what_the_estimate_says_on_any_jvm_and_distribution() {
    for (jvm, distribution) in [("--jdk 8", "zipf"), ("--utf16", "drift"), ("--jdk 25 --compact-headers", "uniform")] {
        let estimate = json(LOAD.replace("simulate", "estimate").split(' ').chain(jvm.split(' ')));
        let keys = ["heap_saved_bytes", "table_bytes", "net_bytes"];
        assert_eq!(figures(&simulate(&format!("{jvm} --distribution {distribution}")), keys), figures(&estimate, keys));
    }
}

#[test]
fn a_low_threshold_hashes_strings_that_die_and_a_high_one_waits() {
    let findings = simulate("--die-young 80% --sweep");
    assert_eq!(figures(&findings, ["inspected", "table_entries", "heap_saved_bytes"]), [20_000, 1000, 19_000 * 40]);
    // With lifetimes of up to two collections, 3/4 survive one and 1/4 survive two.
    for (row, died) in findings["sweep"].as_array().unwrap().iter().zip([60_000, 20_000, 0, 0, 0, 0, 0, 0]) {
        assert_near(&row["inspected_then_died"], died, 2.0, 0);
        assert_eq!(row["mean_delay_collections"].as_f64(), row["age_threshold"].as_f64());
    }
    assert!(findings["sweep"][7]["peak_bytes"].as_u64() > findings["sweep"][2]["peak_bytes"].as_u64());
}

#[test]
fn a_full_survivor_space_defeats_the_threshold() {
    let trade_off =
        |survivor| simulate(&format!("--age-threshold 6 --eden 64k --survivor {survivor}"))["trade_off"].take();
    assert_eq!(figures(&trade_off("400k"), ["inspected", "promoted_early"]), [100_000, 0]);
    // Two edens fit, so the third collection promotes.
    assert!((3.0..3.1).contains(&trade_off("150k")["mean_delay_collections"].as_f64().unwrap()));
    assert_eq!(figures(&trade_off("0"), ["inspected", "promoted_early"]), [100_000, 100_000]);
}

#[test]
fn a_sliding_window_saves_less_than_was_deduplicated_and_its_log_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("dedup.log");
    let log = log.to_str().unwrap();
    let findings = json(LOAD.split(' ').chain(["--window", "20000", "--distribution", "drift", "--log", log]));
    let keys = ["inspected", "deduplicated", "table_entries"];
    assert_eq!(figures(&findings, keys), [100_000, 99_000, 200]);
    assert_eq!(figures(&findings, ["deleted", "heap_saved_bytes"]), [800, 19_800 * 40]);

    let read_back = json(["log", log]);
    assert_eq!(figures(&read_back, keys), figures(&findings, keys));
    assert_eq!(read_back["cycles"], findings["cycles"].as_array().unwrap().len());
    assert_near(&read_back["deduplicated_bytes"], 99_000 * 40, 0.1, 0);
}

#[test]
fn the_text_charts_the_heap_with_and_without_deduplication() {
    let text = heapfold(LOAD.split(' ')).exits(0).stdout;
    for words in ["3,960,000", "without deduplication: 6.10 MiB", "with deduplication: 2.33 MiB", "█"] {
        assert!(text.contains(words), "{words} is not in: {text}");
    }
    heapfold("simulate --strings 0 --length 0 --distinct 0".split(' ')).exits(0);
}

#[test]
fn a_real_dump_frees_what_the_summary_predicts() {
    let fixtures = ["8", "25"].map(|jdk| format!("crates/cli/tests/fixtures/dumps/containers-{jdk}.hprof.gz"));
    for dump in [&fixtures[0], &fixtures[1], "crates/cli/assets/shop.hprof.gz"] {
        let (simulated, summary) = (json(["simulate", dump]), json([dump]));
        assert_eq!(
            figures(&simulated, ["deduplicated_bytes", "table_entries", "table_bytes"]),
            figures(&summary["flag"], ["heap_saved_bytes", "table_entries", "table_bytes"])
        );
        assert_eq!(
            simulated["timeline"].as_array().unwrap().last().unwrap()["without_bytes"],
            summary["strings"]["bytes"]
        );
    }
}

#[test]
fn garbage_shared_arrays_and_arrays_with_another_holder_free_nothing() {
    let mut heap = HeapBuilder::jdk(21);
    let (short, long) = ("twenty bytes of text", "x".repeat(3_000_000));
    let [free, shared, held, also_held] = [(); 4].map(|()| heap.text_array(short));
    let mut live = [free, shared, shared, held, also_held].map(|array| heap.string_on(array, short, 0)).to_vec();
    live.extend([held, also_held, heap.string(&long), heap.string(&long)]);
    let holder = heap.object_array(&live);
    heap.root(holder);
    let _garbage = heap.string(&long);

    let dump = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&dump, heap.bytes()).unwrap();
    let path = dump.path().to_str().unwrap();
    let keys = ["deduplicated", "deduplicated_bytes", "heap_saved_bytes"];
    assert_eq!(figures(&json(["simulate", path]), keys), [4, 2 * 40 + 3_000_016, 2 * 40 + 3_000_016]);

    dump.as_file().set_len(8_000_000).unwrap();
    assert_eq!(heapfold(["simulate", path, "--json"]).exits(4).json()["dump"]["complete"], false);
}

#[test]
fn a_sanitised_dump_is_refused() {
    let mut heap = HeapBuilder::jdk(21);
    let strings: Vec<_> = (0..2000).map(|index| heap.string(&"\0".repeat(1 + index % 100))).collect();
    let holder = heap.object_array(&strings);
    heap.root(holder);
    let dump = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&dump, heap.bytes()).unwrap();
    heapfold(["simulate", dump.path().to_str().unwrap()]).exits(3).complains("sanitised");
}

#[test]
fn an_impossible_or_huge_load_is_refused() {
    for (options, complaint) in [
        ("", "nothing to simulate"),
        ("a.hprof --strings 1 --length 1 --distinct 1", "cannot be used with"),
        ("a.hprof --memory 1g", "cannot spill"),
        ("a.hprof --jdk 25", "heapfold whatif"),
        ("--strings 10 --length 5", "--distinct"),
        ("--strings 10 --length 5 --distinct 11", "--distinct 10"),
        ("--strings 1000 --length 1 --distinct 300", "--distinct 256"),
        ("--strings 18446744073709551615 --length 9 --distinct 1", "heapfold estimate"),
        ("--strings 1 --length 4294967295 --distinct 1 --utf16", "heapfold estimate"),
        ("--strings 10 --length 5 --distinct 1 --eden 0", "--eden 1 or more"),
        ("--strings 10 --length 5 --distinct 1 --die-young 90", "from 0% to 100%"),
    ] {
        heapfold(["simulate"].into_iter().chain(options.split_whitespace())).exits(2).complains(complaint);
    }
}
