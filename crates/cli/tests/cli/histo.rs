//! `heapfold histo`, and the JVM that it infers.

use heapfold_dump_builder::HeapBuilder;
use heapfold_layout::BasicType::{Int, Long};
use serde_json::json;

use crate::support::dumps::{CONTAINERS, SHOP, Saved, assert_histogram_is_the_jvm_s, row};
use crate::support::{heapfold, json, repository};

#[test]
fn every_row_is_the_jvm_s_own() {
    for (dump, name) in [(SHOP, "shop"), (CONTAINERS[0], "containers-8"), (CONTAINERS[1], "containers-25")] {
        let histogram = repository().join(format!("crates/cli/tests/fixtures/dumps/{name}.histo.txt"));
        assert_histogram_is_the_jvm_s(dump, &histogram);
    }
}

#[test]
fn the_jdk_and_layout_are_read_from_the_dump_unless_given() {
    let jvm = |args: &[&str]| {
        let histogram = json(["histo"].iter().chain(args));
        let (dump, strings) = (&histogram["dump"], row(&histogram["classes"], "name", "java.lang.String"));
        let string_bytes = strings["bytes"].as_u64().unwrap() / strings["instances"].as_u64().unwrap();
        json!([dump["jdk"], dump["layout"]["header"], dump["layout"]["reference"], string_bytes])
    };
    assert_eq!(jvm(&[SHOP]), json!([21, 12, 4, 24]));
    assert_eq!(jvm(&[CONTAINERS[0]]), json!([8, 16, 8, 32]));
    assert_eq!(jvm(&[CONTAINERS[1]]), json!([25, 8, 4, 24]));
    assert_eq!(jvm(&[SHOP, "--assume-jdk", "17", "--assume-layout", "16,8,16"]), json!([17, 16, 8, 32]));
    heapfold(["histo", SHOP, "--assume-layout", "12,5,8"]).exits(2).complains("12,4,8");
}

#[test]
fn four_byte_ids_give_the_same_counts() {
    let mut heap = HeapBuilder::jdk(8);
    let point = heap.class("Point", &[("x", Int), ("y", Long)]);
    let points = [(); 3].map(|()| heap.instance(point, &[1, 2]));
    heap.object_array(&points);
    let wide = json(["histo", Saved::new(heap.bytes()).path()]);
    heap.id_bytes = 4;
    assert_eq!(json(["histo", Saved::new(heap.bytes()).path()])["classes"], wide["classes"]);
    assert_eq!(*row(&wide["classes"], "name", "Point"), json!({"name": "Point", "instances": 3, "bytes": 72}));
}

#[test]
fn a_deep_hierarchy_of_more_classes_than_sixteen_bits_can_number_is_read() {
    let mut heap = HeapBuilder::jdk(21);
    let base = heap.class_with_references("Base", &["name"]);
    let leaf = (0..70_000).fold(base, |parent, depth| heap.subclass(&format!("Level{depth}"), parent, &[]));
    for _ in 0..2 {
        let name = heap.string("deep");
        let object = heap.instance(leaf, &[name]);
        heap.root(object);
    }
    let strings = json(["strings", Saved::new(heap.bytes()).path()]);
    assert_eq!(row(&strings["fields"], "owner", "Base.name")["intern_bytes"], 48);
}

#[test]
fn a_shortened_table_still_adds_up() {
    let classes = json(["histo", SHOP])["classes"].as_array().unwrap().len();
    let text = heapfold(["histo", SHOP, "--top", "3"]).exits(0).stdout;
    assert!(text.contains(&format!("({} more)", classes - 3)), "{text}");
    assert_eq!(json(["histo", SHOP, "--top", "3"])["classes"].as_array().unwrap().len(), 3);
}
