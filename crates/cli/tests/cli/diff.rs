//! `heapfold diff`, on every kind of side.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::support::{command, heapfold, json, repository};

const CONTROL: &str = "crates/cli/tests/fixtures/logs/histo/jdk17-g1-mixed-control.txt";
const CANARY: &str = "crates/cli/tests/fixtures/logs/histo/jdk17-g1-mixed-canary.txt";
const DUMP_8: &str = "crates/cli/tests/fixtures/dumps/containers-8.hprof.gz";
const DUMP_25: &str = "crates/cli/tests/fixtures/dumps/containers-25.hprof.gz";
const HISTOGRAM_25: &str = "crates/cli/tests/fixtures/dumps/containers-25.histo.txt";

struct Saved(NamedTempFile);

impl Saved {
    fn new(contents: impl AsRef<[u8]>) -> Self {
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, contents).unwrap();
        Self(file)
    }

    fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }
}

fn row<'a>(rows: &'a Value, key: &str, name: &str) -> &'a Value {
    rows.as_array().unwrap().iter().find(|row| row[key] == name).unwrap_or(&Value::Null)
}

#[test]
fn histograms_differ_by_after_minus_before() {
    let found = json(["diff", CONTROL, CANARY]);
    let arrays = &found["classes"][0];
    assert_eq!(json!([arrays["name"], arrays["instances"], arrays["bytes"]]), json!(["[B", -200_120, -8_003_656]));
    assert_eq!((&found["bytes"], &found["fields"]), (&json!(20_472_512 - 28_476_336), &Value::Null));
    assert!(!found.to_string().contains("Lambda"), "the same lambdas lie at other addresses");
}

#[test]
fn dumps_differ_as_their_own_classes_and_fields_do() {
    let found = json(["diff", DUMP_8, DUMP_25]);
    for (command, list, key, figure) in
        [("histo", "classes", "name", "bytes"), ("strings", "fields", "owner", "flag_bytes")]
    {
        let [before, after] = [DUMP_8, DUMP_25].map(|dump| json([command, dump]));
        let name = after[list][0][key].as_str().unwrap();
        let figure_in = |findings: &Value| row(&findings[list], key, name)[figure].as_i64().unwrap_or(0);
        assert_ne!(figure_in(&found), 0, "{name}");
        assert_eq!(figure_in(&found), figure_in(&after) - figure_in(&before), "{name}");

        // Saved JSON stands in for its dump, on either side.
        let (before, after) = (Saved::new(before.to_string()), Saved::new(after.to_string()));
        assert_eq!(json(["diff", before.path(), DUMP_25])[list], found[list]);
        assert_eq!(json(["diff", before.path(), after.path()])[list], found[list]);
    }
    assert_eq!(json(["diff", DUMP_8, DUMP_25, "--classes-only"])["fields"], Value::Null);
}

#[test]
fn a_dump_and_its_own_histogram_agree_on_generated_names_and_filler() {
    let found = json(["diff", HISTOGRAM_25, DUMP_25]);
    let text = found["classes"].to_string() + &found["internal"].to_string();
    assert!(!text.contains("0x") && !text.contains("FillerElement"), "{text}");
    assert!(found["bytes"].as_i64().unwrap().abs() < 50_000, "{found}");
}

#[test]
fn a_dump_may_come_through_a_pipe() {
    let mut child = command().args(["diff", DUMP_8, "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&fs::read(repository().join(DUMP_8)).unwrap()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"No class changed.\n\nNo field's Strings changed.\n");
}

#[test]
fn classes_beyond_a_shortened_list_have_not_vanished() {
    let whole = fs::read_to_string(repository().join(CANARY)).unwrap();
    let head = Saved::new(whole.split_inclusive('\n').take(8).collect::<String>());
    let found = heapfold(["diff", CANARY, head.path(), "--json"]).exits(0).complains("only some classes").json();
    assert_eq!(found["classes"], json!([]));

    let top = Saved::new(json(["histo", DUMP_8, "--top", "3"]).to_string());
    assert_eq!(json(["diff", top.path(), DUMP_8])["classes"], json!([]));
}

#[test]
fn the_jvms_own_rows_stay_apart() {
    let before = Saved::new("  10  240  java.lang.String\r\n  5  500  <methodKlass>\r\n");
    let after = Saved::new("  10  320  java.lang.String\r\n  7  700  <methodKlass>\r\n");
    let found = json(["diff", before.path(), after.path()]);
    assert_eq!(found["classes"], json!([{"name": "java.lang.String", "instances": 0, "bytes": 80, "bytes_each": 8}]));
    assert_eq!((&found["bytes"], &found["internal"][0]["bytes"]), (&json!(80), &json!(200)));
}

#[test]
fn a_damaged_dump_gives_a_partial_result() {
    let whole = fs::read(repository().join(DUMP_8)).unwrap();
    let cut = Saved::new(&whole[..whole.len() - 2000]);
    let found = heapfold(["diff", DUMP_8, cut.path(), "--json"]).exits(4).complains("is damaged").json();
    assert_eq!(found["complete"], false);
}

#[test]
fn sides_that_cannot_be_compared_are_refused() {
    let fields = Saved::new(json(["strings", DUMP_8]).to_string());
    heapfold(["diff", fields.path(), CONTROL]).exits(2).complains("in common");
    heapfold(["diff", Saved::new(r#"{"password": "hunter2"}"#).path(), CONTROL])
        .exits(3)
        .complains("not heapfold's JSON");
    heapfold(["diff", "Cargo.toml", CONTROL]).exits(3).complains("no class histogram");
}
