//! `heapfold log`, on real logs.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::support::{Run, assert_near, command, heapfold, json, repository};

fn log(name: &str) -> Value {
    json(["log", &format!("crates/cli/tests/fixtures/logs/{name}")])
}

#[test]
fn each_log_gives_its_expected_totals_and_verdict() {
    let expected = fs::read_to_string(repository().join("crates/cli/tests/fixtures/logs/expected.tsv")).unwrap();
    let mut rows = expected.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let keys = rows.next().unwrap();
    for row in rows {
        let (name, found) = (row[0], log(row[0]));
        for (&key, cell) in keys.iter().zip(&row).skip(1) {
            match cell.parse() {
                Ok(bytes) if key == "deduplicated_bytes" => assert_near(&found[key], bytes, 0.1, 0),
                figure => assert_eq!(found[key], json!(figure.ok()), "{key} of {name}"),
            }
        }
        match (&found["cycles"], &found["table_entries"]) {
            (cycles, _) if cycles == 0 => {}
            (_, Value::Null) => assert_eq!(found["verdict"], Value::Null, "{name}"),
            _ if name.contains("-unique-") => assert_eq!(found["verdict"], "remove", "{name}"),
            _ => assert_eq!(found["verdict"], "keep", "{name}"),
        }
    }
}

#[test]
fn turnover_does_not_inflate_the_saving() {
    // `Turnover 120000 30000 24 7` ends with 90,000 duplicates of 40 bytes, having freed seven times as many.
    let found = log("jdk21-g1-rotated/dedup.log");
    assert_near(&found["heap_saved_bytes"], 3_600_000, 2.0, 0);
    assert_near(&found["deduplicated_bytes"], 7 * 3_600_000, 1.0, 0);
}

#[test]
fn only_evidence_makes_a_silent_log_inactive() {
    for name in ["jdk8-parallel-inactive.log", "jdk17-parallel-inactive.log"] {
        assert_eq!(log(name)["verdict"], "inactive", "{name}");
    }
    for name in ["jdk11-serial-inactive.log", "jdk21-g1-wrong-selector.log", "jdk25-g1-flag-off.log"] {
        let found = log(name);
        assert_eq!(found["verdict"], "too-early", "{name}");
        assert_eq!(found["log_options"], json!(["-Xlog:stringdedup*=debug"]), "{name}");
    }
}

#[test]
fn an_empty_log_gets_the_options_of_every_jdk() {
    let text = heapfold(["log", "-"]).exits(0).stdout;
    assert!(text.contains("'-Xlog:stringdedup*=debug', or on JDK 8 with -XX:+PrintStringDeduplicationStatistics"));
}

#[test]
fn the_latest_of_several_runs_is_reported_unless_another_is_chosen() {
    let both = [
        "log",
        "crates/cli/tests/fixtures/logs/jdk11-g1-dup-debug.log",
        "crates/cli/tests/fixtures/logs/jdk17-g1-unique-debug.log",
    ];
    let latest = json(both);
    assert_eq!(
        (&latest["run"], &latest["verdict"], &latest["runs"][0]["verdict"]),
        (&json!(2), &json!("remove"), &json!("keep"))
    );
    assert_eq!(json([&both[..], &["--run", "1"]].concat())["table_entries"], 2724);
    heapfold([&both[..], &["--run", "3"]].concat()).exits(2).complains("from 1 to 2");
}

#[test]
fn standard_input_is_read_and_the_text_leads_with_the_verdict() {
    let file = File::open(repository().join("crates/cli/tests/fixtures/logs/jdk8-g1-turnover-comma.log")).unwrap();
    let text = Run::of(command().args(["log", "-"]).stdin(file)).exits(0).stdout;
    assert_eq!(text.lines().nth(2), Some("-XX:+UseStringDeduplication: keep"));
    assert!(text.contains("74.9%: 360,089 of 481,008 Strings") && text.contains('█'), "{text}");
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    heapfold(["log", "missing.log"]).exits(3).complains("missing.log");
    heapfold(["log", "crates/cli/tests/fixtures/logs"]).exits(3).complains("it is a folder");
    heapfold(["log", env!("CARGO_BIN_EXE_heapfold")]).exits(3).complains("it is not text");
}
