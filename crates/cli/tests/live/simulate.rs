//! `heapfold simulate` against HotSpot's own deduplication.

use crate::jvms::{FLAG, G1, Started};
use crate::support::{assert_near, json};

#[test]
#[ignore = "needs a JDK"]
fn the_duplicates_of_a_load_are_those_that_a_real_jvm_logs() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("dedup.log").display().to_string();
    let load @ [strings, distinct, length] = ["400000", "30000", "20"];
    let _jvm = Started::jvm("21", &[G1, FLAG, &format!("-Xlog:stringdedup*=debug:file={log}")], load);

    let simulated = json(["simulate", "--strings", strings, "--distinct", distinct, "--length", length]);
    let logged = json(["log", &log]);
    // The JVM has a few duplicates of its own.
    assert_near(&simulated["deduplicated"], logged["deduplicated"].as_i64().unwrap(), 0.0, 200);
    assert_near(&simulated["deduplicated_bytes"], logged["deduplicated_bytes"].as_i64().unwrap(), 0.1, 0);
}
