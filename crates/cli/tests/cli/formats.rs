//! Kept samples of each format version. Within a version, a key or column may be added but never changed or removed.
//!
//! A sample that is missing is written, and its test fails once. `fleet/tests` holds outputs against their schemas.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use heapfold_model::SCHEMA_VERSION;
use heapfold_model::tables::TABLES_VERSION;
use serde_json::{Value, json};

use crate::support::dumps::{SHOP, repeated_names, unpacked};
use crate::support::scratch::Scratch;
use crate::support::tables::{parquet_tables, sqlite_tables};
use crate::support::{Run, command, heapfold, json, repository};

const FIXTURES: &str = "crates/cli/tests/fixtures";

/// The items of each list that a sample keeps.
const KEPT_ITEMS: usize = 2;

fn sample(version: u32, name: &str) -> PathBuf {
    repository().join(format!("{FIXTURES}/formats/{version}/{name}"))
}

/// Writes the samples that are missing, and returns their paths.
fn write_missing(samples: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Vec<PathBuf> {
    let missing = samples.into_iter().filter(|(path, _)| !path.exists());
    let write = |(path, contents): (PathBuf, _)| {
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, contents)).unwrap();
        path
    };
    missing.map(write).collect()
}

/// Each place in a value, and the type there unless it is null.
fn shape(value: &Value, place: &str) -> BTreeSet<String> {
    let within = match value {
        Value::Object(object) => object.iter().flat_map(|(key, it)| shape(it, &format!("{place}.{key}"))).collect(),
        Value::Array(items) => items.iter().flat_map(|item| shape(item, &format!("{place}[]"))).collect(),
        Value::Null => Vec::new(),
        Value::Bool(_) => vec![format!("{place}: boolean")],
        Value::Number(number) => vec![format!("{place}: {}", if number.is_f64() { "fraction" } else { "integer" })],
        Value::String(_) => vec![format!("{place}: text")],
    };
    within.into_iter().chain([place.to_owned()]).collect()
}

#[track_caller]
fn assert_still_has(today: &Value, kept: &Value, name: &str) {
    let lost = &shape(kept, name) - &shape(today, name);
    assert!(lost.is_empty(), "a new format version is needed to drop {lost:?}");
}

fn shortened(value: &Value) -> Value {
    match value {
        Value::Object(object) => object.iter().map(|(key, value)| (key, shortened(value))).collect(),
        Value::Array(items) => items.iter().take(KEPT_ITEMS).map(shortened).collect(),
        other => other.clone(),
    }
}

#[test]
fn each_command_s_json_keeps_the_keys_and_types_of_its_sample() {
    let (scratch, fixtures) = (Scratch::with_dump(unpacked(SHOP)), repository().join(FIXTURES));
    let mut written = Vec::new();
    for line in fs::read_to_string(fixtures.join("formats/commands.txt")).unwrap().lines() {
        let (name, arguments) = line.split_once(": ").unwrap();
        let arguments = arguments.split(' ').map(|word| word.replace("FIXTURES", fixtures.to_str().unwrap()));
        let today = Run::of(command().current_dir(scratch.path("")).args(arguments).arg("--json")).json();
        let text = format!("{:#}\n", shortened(&today)).replace(fixtures.to_str().unwrap(), "FIXTURES");
        let path = sample(SCHEMA_VERSION, &format!("{name}.json"));
        written.extend(write_missing([(path.clone(), text.into())]));
        assert_still_has(&today, &serde_json::from_slice(&fs::read(path).unwrap()).unwrap(), name);
    }
    assert_eq!(written, [] as [PathBuf; 0], "commit these new samples");
}

#[test]
fn the_tables_keep_the_columns_and_types_of_their_sample() {
    let scratch = Scratch::with_dump(repeated_names("shop.Item", 3).bytes());
    for to in ["--parquet parquet", "--sqlite tables.db"] {
        scratch.run(&format!("export app.hprof lost.hprof --objects --values {to}")).exits(4);
    }
    let (kept, mut files) = (sample(TABLES_VERSION, ""), scratch.files());
    files.retain(|name, _| name != "app.hprof");
    let written = write_missing(files.into_iter().map(|(name, contents)| (kept.join(name), contents)));
    assert_eq!(written, [] as [PathBuf; 0], "commit these new samples");

    let [today, kept] = [scratch.path(""), kept].map(|folder| {
        json!({ "parquet": parquet_tables(&folder.join("parquet")), "sqlite": sqlite_tables(&folder.join("tables.db")) })
    });
    assert_still_has(&today, &kept, "export");
}

#[test]
fn the_kept_budget_and_json_are_still_read() {
    let [budget, summary, histo, check] =
        ["budget.toml", "summary.json", "histo.json", "check.json"].map(|name| sample(1, name).display().to_string());
    let findings = heapfold(["check", SHOP, "--budget", &budget, "--json"]).exits(1).json();
    let limits: Value = findings["limits"].as_array().unwrap().iter().map(|it| it["limit"].clone()).collect();
    assert_eq!(limits, json!([2_u64 << 30, 50_000_000, 11_999, 1 << 20, 100 << 10]));
    for baseline in [&summary, &histo, &check] {
        assert_eq!(json(["check", SHOP, "--baseline", baseline])["passed"], true);
    }
    assert_eq!(json(["diff", &histo, SHOP])["classes"], json!([]));
}

#[test]
fn json_of_a_later_version_is_refused() {
    let scratch = Scratch::with_dump(repeated_names("shop.Item", 3).bytes());
    scratch.write("later.json", r#"{"schema": 2, "dump": "in a form yet unknown"}"#);
    for arguments in ["check app.hprof --baseline later.json", "diff later.json app.hprof"] {
        scratch.run(arguments).exits(3).complains("its schema is 2");
    }
}
