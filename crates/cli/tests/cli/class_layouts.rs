//! `layout`, on the classes in `fixtures/classes`.

use std::fs;

use crate::support::offsets::assert_lab_offsets;
use crate::support::{Run, heapfold, json, repository};

const FIXTURES: &str = "crates/cli/tests/fixtures/classes";
const ZOO: &str = "crates/cli/tests/fixtures/classes/zoo.jar";

fn layout(class: &str, path: &str) -> Run {
    heapfold(["layout", class, "--classpath", path, "--jdk", "6"])
}

#[test]
fn every_size_and_offset_is_the_jvm_s() {
    let files = fs::read_dir(repository().join(FIXTURES)).unwrap().map(|entry| entry.unwrap().path());
    let checked: usize = files
        .filter(|path| path.extension().is_some_and(|extension| extension == "txt"))
        .map(|path| assert_lab_offsets(&fs::read_to_string(path).unwrap(), |_| ZOO.to_owned()))
        .sum();
    assert!(checked > 700, "only {checked} lines were checked");
}

#[test]
fn the_picture_names_each_field_and_gap() {
    let text = heapfold(["layout", "zoo.Zoo.Gap3", "--classpath", ZOO, "--jdk", "11"]).exits(0).stdout;
    let expected = "\
zoo.Zoo$Gap3   JDK 11, 64-bit, compressed references

40 bytes: 12 of header, 21 of fields, 7 unused

  offset  bytes                            type
       0     12  ▒▒▒▒▒▒▒▒▒▒▒▒  (header)
      12      4  ····          (gap)
      16      8  ████████      Zoo$Gap1.a  long
      24      4  ████          Zoo$Gap2.b  int
      28      1  █             Zoo$Gap3.d  byte
      29      3  ···           (gap)
      32      8  ████████      Zoo$Gap3.c  long
";
    assert_eq!(text, expected);
}

#[test]
fn a_field_has_its_java_type() {
    let layout = json(["layout", "zoo/Zoo$EveryType.class", "--classpath", ZOO]);
    let last = layout["fields"].as_array().unwrap().last().unwrap();
    assert_eq!((&last["name"], &last["type"], &last["bytes"]), (&"j".into(), &"int[]".into(), &4.into()));
}

#[test]
fn what_is_missing_is_named_with_the_next_step() {
    layout("zoo.Zoo$EveryTipe", ZOO).exits(2).complains("the nearest names are 'zoo.Zoo$EveryType'");
    layout("zoo.Zoo$Thread2", ZOO).exits(2).complains("java.lang.Thread, the superclass of").complains("a JDK 6");
    layout("int[]", ZOO).exits(2).complains("heapfold size");
    layout("zoo.Zoo$Empty", "absent.jar").exits(3).complains("cannot read absent.jar");
    layout("zoo.Zoo$Empty", "Cargo.toml").exits(3).complains("not a jar");
}

#[test]
fn an_absent_entry_is_only_a_warning_if_the_class_is_found() {
    let path = std::env::join_paths(["absent", ZOO]).unwrap();
    layout("zoo.Zoo$Empty", path.to_str().unwrap()).exits(0).complains("warning: cannot read absent");
}

#[test]
fn a_dump_gives_the_class_and_the_jvm_to_start_from() {
    let dump = ["--dump", "crates/cli/tests/fixtures/dumps/containers-8.hprof.gz"];
    let node = |options: &[&str]| json([&["layout", "java.util.HashMap.Node"], &dump[..], options].concat());
    let dumped = node(&[]);
    let fields: Vec<_> = dumped["fields"].as_array().unwrap().iter().map(|field| field["name"].clone()).collect();
    assert_eq!(fields, ["hash", "key", "value", "next"]);
    assert_eq!([&dumped["jvm"]["jdk"], &dumped["bytes"]], [8, 48]);
    assert_eq!(node(&["--jdk", "25", "--compact-headers"])["bytes"], 40, "references stay 8 bytes wide");
    heapfold([&["layout", "HashMap"], &dump[..]].concat()).exits(2).complains("are java.util.HashMap,");
}
