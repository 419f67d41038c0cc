//! `heapfold canary` and `heapfold status`, on JVMs whose saving follows from arithmetic.

use serde_json::{Value, json};

use crate::jvms::{FLAG, G1, SMALL, Started};
use crate::support::{assert_near, heapfold, json};

const DUPLICATES: [&str; 3] = ["400000", "1000", "20"];
const UNIQUE: [&str; 3] = ["200000", "200000", "20"];

fn compare(jdk: &str, options: &[&str], load: [&str; 3]) -> Value {
    let (control, canary) = (Started::jvm(jdk, options, load), Started::jvm(jdk, &[options, &[FLAG]].concat(), load));
    let run = heapfold(["canary", "--control", &control.pid, "--canary", &canary.pid, "--json"]).exits(0);
    let found = run.json();
    assert_eq!(run.stderr.contains("pauses"), found["verdict"] != "inactive");
    assert_eq!(canary.listens(), found["verdict"] != "inactive");
    control.assert_unharmed();
    canary.assert_unharmed();
    found
}

#[test]
#[ignore = "needs JDKs"]
fn duplicates_say_keep_with_the_saving_of_the_arithmetic() {
    for (jdk, array_bytes) in [("8", 56), ("17", 40), ("25", 40)] {
        let found = compare(jdk, &[G1], DUPLICATES);
        assert_eq!(found["verdict"], "keep", "{found}");
        assert_near(&found["heap_saved_bytes"], 399_000 * array_bytes, 3.0, 0);
        let [without, with] = ["control", "canary"].map(|side| &found[side]["status"]);
        assert!(with["dedup_cpu_ns"].as_u64() > Some(0) && with["young_pauses"].as_u64() > Some(0), "{found}");
        assert!(with["old_used_bytes"].as_u64() < without["old_used_bytes"].as_u64(), "{found}");
    }
}

#[test]
#[ignore = "needs JDKs"]
fn unique_strings_say_remove() {
    for jdk in ["8", "17", "25"] {
        let found = compare(jdk, &[G1], UNIQUE);
        assert_eq!(found["verdict"], "remove", "{found}");
        assert_near(&found["net_bytes"], -200_000 * 40, 6.0, 0);
    }
}

#[test]
#[ignore = "needs JDKs"]
fn a_collector_that_ignores_the_flag_says_inactive_with_no_pause() {
    for (jdk, collector) in [("8", "-XX:+UseParallelGC"), ("17", "-XX:+UseSerialGC")] {
        assert_eq!(compare(jdk, &[collector], SMALL)["verdict"], "inactive");
    }
}

#[test]
#[ignore = "needs JDKs"]
fn strings_that_are_still_young_settle_even_on_jdk_17() {
    let found = compare("17", &[G1, "-Xmn64m", "-Dcollections=0"], ["100000", "10", "20"]);
    assert_near(&found["heap_saved_bytes"], 99_990 * 40, 3.0, 0);
}

#[test]
#[ignore = "needs JDKs"]
fn a_saved_control_meets_a_running_canary() {
    let canary = Started::jvm("8", &[G1, FLAG], DUPLICATES);
    let found = json([
        "canary",
        "--control",
        "crates/cli/tests/fixtures/logs/histo/jdk8-g1-dup-control.txt",
        "--canary",
        &canary.pid,
    ]);
    assert_near(&found["heap_saved_bytes"], 399_000 * 56, 3.0, 0);
}

#[test]
#[ignore = "needs JDKs"]
fn status_names_the_jvm_without_attaching_and_without_counters() {
    for (jdk, option, collector, active) in [
        (8, G1, "G1", true),
        (8, "-XX:+UseParallelGC", "Parallel", false),
        (17, "-XX:+UseSerialGC", "Serial", false),
        (17, "-XX:+UseShenandoahGC", "Shenandoah", true),
        (25, "-XX:+UseZGC", "ZGC", true),
    ] {
        for counters in ["-XX:+UsePerfData", "-XX:-UsePerfData"] {
            let jvm = Started::jvm(&jdk.to_string(), &[option, FLAG, counters, "-Dcollections=0"], SMALL);
            let found = json(["status", &jvm.pid]);
            let figures = ["jdk", "collector", "flag_given", "dedup_active"].map(|key| &found[key]);
            assert_eq!(json!(figures), json!([jdk, collector, true, active]), "{counters}");
            assert_eq!(found["old_used_bytes"].is_u64(), counters.contains('+'), "{found}");
            assert!(!jvm.listens());
        }
    }
}

#[test]
#[ignore = "needs a JDK"]
fn status_with_no_id_lists_the_jvms() {
    let jvm = Started::jvm("25", &[], SMALL);
    let list = json(["status"]);
    let row = list["jvms"].as_array().unwrap().iter().find(|row| row["pid"].as_u64() == jvm.pid.parse().ok()).unwrap();
    assert_eq!((&row["main"], &row["dedup_active"]), (&json!("Load"), &json!(false)));
}
