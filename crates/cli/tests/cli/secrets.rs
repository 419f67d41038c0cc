//! Across all commands: heap contents stay secret, and whatever comes from a dump stays text.

use heapfold_dump_builder::HeapBuilder;
use heapfold_layout::BasicType::{Byte, Char, Int, Reference};

use crate::support::dumps::{HOSTILE, SECRET};
use crate::support::scratch::Scratch;
use crate::support::tables::{parquet_tables, sqlite_tables};
use crate::support::{heapfold, json};

/// The commands whose output is safe to paste in a ticket, with some that end in an error.
const DISCREET: &[&str] = &[
    "app.hprof",
    "app.hprof --html page.html",
    "histo app.hprof",
    "strings app.hprof",
    "whatif app.hprof",
    "whatif app.hprof --flag --enum shop.Login.password",
    "whatif app.hprof --intern shop.Login.passwrd",
    "waste app.hprof",
    "inspect app.hprof shop.Logn",
    "retained app.hprof",
    "retained app.hprof java.lang.Thread --by class",
    "retained app.hprof shop.Logn",
    "layout shop.Login --dump app.hprof",
    "simulate app.hprof --log dedup.log --html simulation.html",
    "diff cut.hprof app.hprof --html diff.html",
    "check app.hprof --init --budget budget.toml --junit junit.xml --markdown check.md",
    "check app.hprof --budget app.hprof",
    "check app.hprof --baseline cut.hprof",
    "export app.hprof cut.hprof --objects --parquet tables",
    "export app.hprof cut.hprof --objects --sqlite tables.db",
    "log app.hprof",
    "cut.hprof",
];

/// The commands that are asked for contents.
const REVEALING: &[&str] = &[
    "app.hprof --html values.html --values",
    "strings app.hprof --by value",
    "inspect app.hprof shop.Login.password",
    "inspect app.hprof java.lang.Thread",
    "whatif app.hprof --enum shop.Login.password --values",
    "export app.hprof --objects --values --sqlite values.db",
];

/// A folder with a dump, whole and cut short. It has `secret` in Strings, arrays and a thread's name, and its hash
/// in an `int`. A second class and one of its fields are called `name`.
fn dump_with(jdk: u32, secret: &str, name: &str) -> Scratch {
    let mut heap = HeapBuilder::jdk(jdk);
    let fields = [("password", Reference), ("chars", Reference), ("bytes", Reference), ("pin", Int)];
    let (login, named) = (heap.class("shop.Login", &fields), heap.class_with_references(name, &[name]));
    let chars: Vec<_> = secret.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let pin = secret.bytes().map(u64::from).sum();
    for _ in 0..300 {
        let (chars, bytes) = (heap.primitive_array(Char, &chars), heap.primitive_array(Byte, secret.as_bytes()));
        let [password, copy] = [secret; 2].map(|text| heap.string(text));
        for holder in [heap.instance(login, &[password, chars, bytes, pin]), heap.instance(named, &[copy])] {
            heap.root(holder);
        }
    }
    let (thread, thread_name) = (heap.class_with_references("java.lang.Thread", &["name"]), heap.string(secret));
    let (thread, local) = (heap.instance(thread, &[thread_name]), heap.primitive_array(Byte, &[1; 50_000]));

    // The thread's own root and that of a local variable, each with the thread's serial number.
    let root = |tag: u8, id: u64| [&[tag][..], &id.to_be_bytes(), &1_u32.to_be_bytes(), &[0; 4]].concat();
    let (names, sub_records) = heap.parts();
    let body = [sub_records.concat(), root(0x08, thread), root(0x03, local)].concat();
    let dump = [names, heapfold_dump_builder::record(0x0C, &body)].concat();
    let scratch = Scratch::with_dump(&dump);
    scratch.write("cut.hprof", &dump[..dump.len() / 2]);
    scratch
}

/// What a command prints and the files that it adds, as text.
fn output(scratch: &Scratch, arguments: &str) -> String {
    let before = scratch.files();
    let run = scratch.run(arguments);
    assert!(matches!(run.status, Some(0..=4)) && !run.stderr.contains("Usage:"), "{arguments}: {}", run.stderr);
    let written = scratch.files().into_iter().filter(|(name, _)| !before.contains_key(name));
    written.fold(run.stdout + &run.stderr, |all, (_, bytes)| all + &String::from_utf8_lossy(&bytes))
}

#[test]
fn every_command_that_reads_a_dump_is_tried() {
    let formats = json(["schema"]);
    let reads_a_dump = |name: &&String| heapfold(["help", name]).stdout.contains("--dump-index");
    let is_tried = |name: &&String| DISCREET.iter().chain(REVEALING).any(|it| it.starts_with(&format!("{name} ")));
    let untried = formats["schemas"].as_object().unwrap().keys().filter(reads_a_dump).filter(|name| !is_tried(name));
    // These print what `heapfold DUMP` does.
    assert_eq!(untried.collect::<Vec<_>>(), ["capture", "demo"]);
}

#[test]
fn a_password_is_shown_only_when_contents_are_asked_for() {
    for jdk in [8, 21] {
        let scratch = dump_with(jdk, SECRET, "shop.Session");
        for arguments in DISCREET.iter().flat_map(|it| [(*it).to_owned(), format!("{it} --json")]) {
            assert!(!output(&scratch, &arguments).to_lowercase().contains(&SECRET[..7]), "{arguments}");
        }
        for arguments in REVEALING {
            assert!(output(&scratch, arguments).contains(SECRET), "{arguments}");
        }
    }
}

/// This also rules out a hash, another encoding, and a text inside a compressed page.
#[test]
fn dumps_that_differ_only_in_their_secret_give_the_same_bytes() {
    let [one, other] = [SECRET, &SECRET.to_uppercase()].map(|secret| dump_with(21, secret, "shop.Session"));
    for arguments in DISCREET.iter().filter(|it| !it.starts_with("simulate")).map(|it| format!("{it} --json")) {
        assert!(output(&one, &arguments) == output(&other, &arguments), "{arguments}");
    }
}

#[test]
fn a_hostile_class_field_or_value_stays_text() {
    let scratch = dump_with(21, HOSTILE, HOSTILE);
    for arguments in DISCREET.iter().chain(REVEALING) {
        let run = scratch.run(arguments);
        let printed = run.stdout + &run.stderr;
        assert!(!printed.contains('\u{1b}') && !printed.contains("\n]]>"), "{arguments}: {printed:?}");
    }
    let owner = format!("{HOSTILE}.{HOSTILE}");
    for tables in [parquet_tables(&scratch.path("tables")), sqlite_tables(&scratch.path("tables.db"))] {
        assert!(tables["classes"].iter().any(|row| row["name"] == HOSTILE));
        assert!(tables["fields"].iter().any(|row| row["owner"] == owner));
        assert_eq!(tables["dumps"].len(), 2);
    }
    assert!(sqlite_tables(&scratch.path("values.db"))["texts"].iter().any(|row| row["value"] == HOSTILE));
}
