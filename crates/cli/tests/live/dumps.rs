//! What heapfold says of dumps, against what real JVMs say of the same heaps and of the fixed ones.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::jvms::{FLAG, G1, Started};
use crate::support::dumps::{assert_histogram_is_the_jvm_s, row};
use crate::support::{Run, assert_near, json, lab, repository};

const SLACK_BYTES: i64 = 64 << 10;

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// A catalogue's dump, and its live bytes by the JVM's own histogram.
fn catalog(jvm: &[&str]) -> (String, i64) {
    let dump = lab("catalog", &[&["200000", "1"], jvm].concat());
    let histogram = fs::read_to_string(dump.with_extension("histo.txt")).unwrap();
    (text(&dump).to_owned(), histogram.split_whitespace().last().unwrap().parse().unwrap())
}

#[test]
#[ignore = "needs a JDK"]
fn every_histogram_row_is_the_jvm_s_under_every_layout() {
    let files = fs::read_dir(lab("layouts", &[])).unwrap().map(|entry| entry.unwrap().path());
    let dumps: Vec<_> = files.filter(|file| text(file).contains(".hprof")).collect();
    assert!(dumps.len() >= 14);
    for dump in dumps {
        let name = text(&dump).rsplit_once(".hprof").unwrap().0;
        assert_histogram_is_the_jvm_s(&dump, format!("{name}.histo.txt").as_ref());
    }
}

#[test]
#[ignore = "needs a JDK"]
fn real_applications_save_what_was_predicted() {
    let workloads = lab("workloads", &[]);
    let verdicts = [
        ("jackson-21", "enable"),
        ("jackson-25", "enable"),
        ("xerces-8", "enable"),
        ("h2-17", "leave-off"),
        ("javac-25", "leave-off"),
    ];
    for (name, verdict) in verdicts {
        let file = |file: &str| workloads.join(name).join(file);
        let truth: Value = serde_json::from_slice(&fs::read(file("truth.json")).unwrap()).unwrap();
        let (control, figure) = (file("control.hprof"), |key: &str| truth[key].as_i64().unwrap());
        let summary = json([&control]);
        assert_eq!(summary["flag"]["verdict"], verdict, "{name}");
        assert_eq!(json([file("canary.hprof")])["flag"]["verdict"], "already-on", "{name}");
        assert_near(&summary["flag"]["heap_saved_bytes"], figure("flag_heap_saved_bytes"), 1.0, SLACK_BYTES);
        let table = summary["flag"]["table_bytes"].as_f64().unwrap() / figure("flag_table_bytes") as f64;
        assert!((0.9..=1.8).contains(&table), "{name}: {table}");

        let field = truth["intern_field"].as_str().unwrap();
        let interned = json(["whatif", text(&control), "--intern", field]);
        assert_near(&interned["heap_saved_bytes"], figure("intern_saved_bytes"), 1.0, SLACK_BYTES);
        assert_eq!(row(&summary["fields"], "owner", field)["intern_bytes"], interned["heap_saved_bytes"]);
        if let Some(saved) = truth["compact_saved_bytes"].as_i64() {
            assert_near(&json(["whatif", text(&control), "--compact-headers"])["heap_saved_bytes"], saved, 2.0, 0);
        }
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_move_to_another_jvm_gives_that_jvm_s_histogram() {
    let (default, wide) = (["21"], ["21", "-XX:-UseCompressedOops"]);
    let moves: [(&[&str], &[&str], &[&str]); 5] = [
        (&["8"], &["--jdk", "21"], &default),
        (&default, &["--no-compressed-oops"], &wide),
        (&wide, &["--compressed-oops"], &default),
        (&default, &["--alignment", "16"], &["21", "-XX:ObjectAlignmentInBytes=16"]),
        (&default, &["--jdk", "25", "--compact-headers", "--flag"], &["25", "-XX:+UseCompactObjectHeaders", FLAG]),
    ];
    for (from, options, to) in moves {
        assert_near(&json([&["whatif", &catalog(from).0], options].concat())["after_bytes"], catalog(to).1, 2.0, 0);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn the_catalogue_s_owners_follow_from_arithmetic() {
    let fields = &json(["strings", &catalog(&["21"]).0])["fields"];
    let field = |name| row(fields, "owner", &format!("Catalog$Product.{name}"));
    assert_eq!(field("category")["flag_bytes"], (200_000 - 50_000) * 40);
    assert_eq!(field("region")["advice"], "enum");
    let distinct = ["tags[]", "attributes{key}", "attributes{value}"].map(|name| field(name)["distinct"].clone());
    assert_eq!(distinct, [300, 12, 1000]);
}

#[test]
#[ignore = "needs a JDK"]
fn a_dump_with_garbage_gives_the_savings_of_a_live_one() {
    for jdk in ["8", "21", "25"] {
        let (folder, bin) = (tempfile::tempdir().unwrap(), lab("jdk", &[jdk]).join("bin"));
        let source = repository().join("lab/src/fixtures/Containers.java");
        Run::of(Command::new(bin.join("javac")).arg("-d").arg(folder.path()).arg(source)).exits(0);
        let options = [G1, "-Xmn128m", "-cp", text(folder.path()), "Containers", "garbage"];
        let jvm = Started::until_ready(Command::new(bin.join("java")).args(options));
        let [all, live] = [("all", &["-all"][..]), ("live", &[])].map(|(name, option)| {
            let dump = folder.path().join(name);
            Run::of(Command::new(bin.join("jcmd")).args([&jvm.pid, "GC.heap_dump"]).args(option).arg(&dump)).exits(0);
            json([dump])
        });
        assert!(all["dump"]["heap_bytes"].as_u64().unwrap() > live["dump"]["heap_bytes"].as_u64().unwrap() + (4 << 20));
        assert_near(&all["flag"]["heap_saved_bytes"], live["flag"]["heap_saved_bytes"].as_i64().unwrap(), 0.0, 8 << 10);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn the_java_to_paste_compiles_and_works() {
    let (dump, folder) = (catalog(&["21"]).0, tempfile::tempdir().unwrap());
    let fixes = ["--intern", "Catalog$Product.category", "--enum", "Catalog$Product.region", "--values"];
    let plan = &json([&["whatif", &dump][..], &fixes].concat())["plan"];
    let check = r#"class Check { public static void main(String[] args) {
        String first = new String("a"), second = new String("a");
        System.out.print((Interner.intern(first) == Interner.intern(second)) + " " + ProductRegion.parse("r:north").name());
    } }"#;
    let files = ["Interner.java", "ProductRegion.java", "Check.java"];
    let sources = [plan[0]["java"].as_str().unwrap(), plan[1]["java"].as_str().unwrap(), check];
    files.iter().zip(sources).for_each(|(file, source)| fs::write(folder.path().join(file), source).unwrap());
    for jdk in ["8", "25"] {
        let bin = lab("jdk", &[jdk]).join("bin");
        Run::of(Command::new(bin.join("javac")).args(["-Xlint:all", "-Werror"]).args(files).current_dir(&folder))
            .exits(0);
        let run = Run::of(Command::new(bin.join("java")).args(["-cp", ".", "Check"]).current_dir(&folder)).exits(0);
        assert_eq!(run.stdout, "true R_NORTH");
    }
}
