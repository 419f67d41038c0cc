//! `heapfold canary`, on saved histograms.

use std::fs;

use serde_json::Value;

use crate::support::{heapfold, json};

fn saved_pair(control: &str, canary: &str) -> Value {
    let [control, canary] = [control, canary].map(|name| format!("crates/cli/tests/fixtures/logs/histo/{name}.txt"));
    json(["canary", "--control", &control, "--canary", &canary])
}

/// Compares two histograms of (Strings, byte arrays, their bytes).
fn invented_pair(control: [u64; 3], canary: [u64; 3]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let [control, canary] = [("control", control), ("canary", canary)].map(|(name, [strings, arrays, bytes])| {
        let path = folder.path().join(name);
        fs::write(
            &path,
            format!("1: {arrays} {bytes} [B (java.base@21)\n2: {strings} {} java.lang.String\n", strings * 24),
        )
        .unwrap();
        path.display().to_string()
    });
    json(["canary", "--control", &control, "--canary", &canary])
}

#[test]
fn the_saving_is_the_difference_in_string_arrays_net_of_the_table() {
    for (pair, verdict, saved, entries) in [
        ("jdk8-g1-dup", "keep", 22_541_488 - 187_944, 2_658),
        ("jdk17-g1-mixed", "remove", 16_355_312 - 8_351_656, 207_565),
        ("jdk25-parallel-unique", "remove", 16_400_760 - 16_398_424, 408_927),
    ] {
        let found = saved_pair(&format!("{pair}-control"), &format!("{pair}-canary"));
        assert_eq!(found["verdict"], verdict, "{pair}");
        assert_eq!([&found["heap_saved_bytes"], &found["net_bytes"]], [saved, saved - entries * 40], "{pair}");
    }
}

#[test]
fn a_slightly_lighter_load_is_not_counted_as_a_saving() {
    let found = invented_pair([100_000, 100_000, 4_000_000], [95_000, 1_000, 40_000]);
    assert_eq!(found["heap_saved_bytes"], 94_000 * 40);
}

#[test]
fn a_comparison_that_proves_nothing_gives_no_verdict() {
    for (found, cause) in [
        (invented_pair([100_000, 100_000, 4_000_000], [50_000, 1_000, 40_000]), "the loads differ"),
        (invented_pair([100_000, 100_000, 90_000_000], [100_000, 99_950, 4_000_000]), "no fewer"),
        (saved_pair("jdk8-g1-dup-canary", "jdk8-g1-dup-control"), "swapped"),
        (saved_pair("jdk8-g1-dup-control", "jdk17-g1-mixed-canary"), "one JDK"),
    ] {
        assert!(found["verdict"].is_null() && found["reason"].as_str().unwrap().contains(cause), "{found}");
    }
}

#[test]
fn a_canary_that_shares_no_array_is_inactive() {
    assert_eq!(invented_pair([100_000, 100_080, 4_000_000], [100_002, 100_082, 4_000_064])["verdict"], "inactive");
}

#[test]
fn each_side_needs_its_own_histogram() {
    let (histogram, log) = (
        "crates/cli/tests/fixtures/logs/histo/jdk8-g1-dup-control.txt",
        "crates/cli/tests/fixtures/logs/jdk8-g1-dup-stdout.log",
    );
    heapfold(["canary", "--control", histogram, "--canary", histogram]).exits(2).complains("the same");
    heapfold(["canary", "--control", histogram, "--canary", log]).exits(3).complains("holds no class histogram");
}
