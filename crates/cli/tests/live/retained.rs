//! Retained sizes, deep sizes and waste, against what a JVM measures in its own heap.

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::support::{Run, assert_near, json, lab, repository};

/// Runs a program of `lab/src/retained`, and returns its folder, with `app.hprof` in it, and the words of each line.
fn run(jvm: &[&str], program: &[&str]) -> (TempDir, Vec<Vec<String>>) {
    let (folder, bin, sources) =
        (TempDir::new().unwrap(), lab("jdk", &jvm[..1]).join("bin"), repository().join("lab/src"));
    let tool = |name| {
        let mut command = Command::new(bin.join(name));
        command.current_dir(&folder).stdin(Stdio::null());
        command
    };
    let sources = fs::read_dir(sources.join("retained"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([sources.join("catalog/Catalog.java")]);
    Run::of(tool("javac").args(["-d", "."]).args(sources)).exits(0);
    fs::write(folder.path().join("manifest"), "Premain-Class: Sized\n").unwrap();
    Run::of(tool("jar").args(["cfm", "agent.jar", "manifest"])).exits(0);

    let opens =
        ["lang", "util", "util.concurrent"].map(|name| format!("--add-opens=java.base/java.{name}=ALL-UNNAMED"));
    let mut java = tool("java");
    // A collector that leaves no dead space makes the histogram's total exact.
    java.args([
        "-XX:+UseSerialGC",
        "-XX:MarkSweepAlwaysCompactCount=1",
        "-Xmx512m",
        "-javaagent:agent.jar",
        "-cp",
        ".",
    ]);
    java.args(opens.iter().filter(|_| jvm[0] != "8"))
        .args(&jvm[1..])
        .args([program[0], "app.hprof"])
        .args(&program[1..]);
    let printed = Run::of(&mut java).exits(0).stdout;
    (folder, printed.lines().map(|line| line.split(' ').map(str::to_owned).collect()).collect())
}

#[test]
#[ignore = "needs a JDK"]
fn each_kind_of_waste_has_its_count_and_saves_what_its_fix_does() {
    for jvm in [&["8"][..], &["21"]] {
        let (folder, cases) = run(jvm, &["Wasteful"]);
        let waste = json(["waste".as_ref(), folder.path().join("app.hprof").as_os_str()]);
        let mut findings = waste["findings"].as_array().unwrap().clone();
        findings
            .retain(|row| row["owner"].as_str().unwrap().starts_with("Wasteful") && row["objects"].as_u64() > Some(10));
        for case in &cases {
            let [kind, owner, objects, saved] = &case[..] else { panic!("{case:?}") };
            let at = findings.iter().position(|row| row["kind"] == *kind && row["owner"] == *owner);
            let finding = findings.remove(at.unwrap_or_else(|| panic!("{jvm:?}: no {case:?} in {findings:#?}")));
            println!("{jvm:?} {case:?} {}", finding["bytes"]);
            assert_eq!(finding["objects"].to_string(), *objects, "{jvm:?} {case:?}");
            assert_near(&finding["bytes"], saved.parse().unwrap(), 1.0, 0);
        }
        assert!(cases.len() > 25 && findings.is_empty(), "{jvm:?}: these are no waste: {findings:#?}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn deep_sizes_are_instrumentation_s_and_the_catalogue_retains_what_clearing_it_frees() {
    for jvm in [&["8", "-XX:-UseCompressedOops"][..], &["25", "-XX:+UseCompactObjectHeaders"]] {
        let (folder, lines) = run(jvm, &["Sized", "50000"]);
        let dump = folder.path().join("app.hprof");
        let (dump, measured) = (dump.to_str().unwrap(), &lines[1..]);
        assert_eq!(measured.len(), 6);
        for line in measured {
            let [key, field, bytes] = &line[..] else { panic!("{line:?}") };
            let (ours, percent) = (&json(["inspect", dump, field])[key], if key == "deep_bytes" { 0.0 } else { 0.1 });
            println!("{jvm:?} {line:?} {ours}");
            assert_near(ours, bytes.parse().unwrap(), percent, 0);
        }
        assert_eq!(json(["retained", dump])["objects"][0]["owner"], "Catalog.products");
    }
}
