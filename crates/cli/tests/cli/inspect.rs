//! `heapfold inspect`.

use heapfold_dump_builder::HeapBuilder;
use heapfold_layout::BasicType::{Boolean, Byte, Char, Double, Int, Long, Reference};
use serde_json::{Value, json};

use crate::support::dumps::{CONTAINERS, SHOP, Saved, row};
use crate::support::{heapfold, json};

fn column(rows: &Value, pointer: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn fields_and_elements_are_spelt_as_java_has_them_with_ids_of_either_width() {
    for id_bytes in [4, 8] {
        let mut heap = HeapBuilder::jdk(21);
        heap.id_bytes = id_bytes;
        let base = heap.class("app.Base", &[("open", Boolean)]);
        let fields = [
            ("id", Long),
            ("grade", Char),
            ("price", Double),
            ("name", Reference),
            ("none", Reference),
            ("code", Reference),
        ];
        let (class, name, code) = (
            heap.subclass("app.Item", base, &fields),
            heap.string("k\u{5024}"),
            heap.primitive_array(Byte, &[1, 255, 3]),
        );
        let item = heap.instance(class, &[u64::MAX, 65, 2.5_f64.to_bits(), name, 0, code, 1]);
        heap.static_field(class, "ONLY", item);
        let dump = Saved::new(heap.bytes());

        let item = json(["inspect", dump.path(), "app.Item.ONLY"]);
        assert_eq!(column(&item["fields"], "/value"), json!(["true", "-1", "A", "2.5", "k\u{5024}", null, null]));
        assert_eq!(column(&item["path"], "/via"), json!(["class app.Item", "app.Item.ONLY"]));
        let code = json(["inspect", dump.path(), &code.to_string(), "--top", "2"]);
        assert_eq!((&code["entry_count"], column(&code["entries"], "/value")), (&json!(3), json!(["1", "-1"])));
    }
}

#[test]
fn a_class_retains_what_its_instances_share() {
    let mut heap = HeapBuilder::jdk(21);
    let (class, shared) = (heap.class("app.Twin", &[("shared", Reference)]), heap.primitive_array(Int, &[1; 984]));
    for _ in 0..2 {
        let twin = heap.instance(class, &[shared]);
        heap.root(twin);
    }
    let twins = json(["inspect", Saved::new(heap.bytes()).path(), "app.Twin"]);
    assert_eq!(
        ["objects", "shallow_bytes", "deep_bytes", "retained_bytes"].map(|key| &twins[key]),
        [2, 32, 1032, 1032]
    );
    assert_eq!(column(&twins["largest"], "/retained_bytes"), json!([16, 16]));
}

#[test]
fn garbage_has_values_but_no_path_and_retains_nothing() {
    let mut heap = HeapBuilder::jdk(21);
    let garbage = heap.string(&"gone".repeat(1000));
    let found = json(["inspect", Saved::new(heap.bytes()).path(), &garbage.to_string()]);
    assert_eq!(json!([found["reach"], found["path"], found["retained_bytes"]]), json!(["unreachable", [], 0]));
    assert_eq!(found["object"]["value"], "gone".repeat(1000));
}

#[test]
fn every_collection_shows_its_forty_entries() {
    for dump in CONTAINERS {
        let entries = |field| {
            let found = json(["inspect", dump, &format!("Containers.{field}")]);
            assert_eq!(found["entry_count"], 40, "{dump} {field}");
            found["entries"].clone()
        };
        let in_order = column(&entries("array"), "/value");
        for list in ["arrayList", "linkedList"] {
            assert_eq!(column(&entries(list), "/value"), in_order, "{dump} {list}");
        }
        assert!(entries("hashSet")[0]["key"].is_null());
        for map in ["hashMap", "treeMap", "concurrentMap"] {
            let keys: Vec<String> = serde_json::from_value(column(&entries(map), "/key/value")).unwrap();
            assert!(keys.len() == 40 && (map != "treeMap" || keys.is_sorted()), "{dump} {map}");
        }
    }
}

#[test]
fn a_local_variable_s_path_names_its_thread_and_frame() {
    for dump in CONTAINERS {
        let locals = json(["retained", dump, "--top", "5000"]);
        let local = row(&locals["objects"], "owner", "<local in Containers.main>");
        let root = &json(["inspect", dump, local["id"].as_str().unwrap()])["path"][0];
        assert_eq!([&root["via"], &root["thread"]], ["local variable", "main"]);
        assert!(root["frame"].as_str().unwrap().starts_with("Containers.main:"));
    }
}

#[test]
fn every_id_that_is_printed_can_be_inspected() {
    let text = heapfold(["inspect", SHOP, "com.shop.Product", "--top", "1"]).exits(0).stdout;
    let ids: std::collections::BTreeSet<_> = text.split_whitespace().filter(|word| word.starts_with("0x")).collect();
    assert!(ids.len() > 6);
    ids.into_iter().for_each(|id| assert_eq!(json(["inspect", SHOP, id])["object"]["id"], id));
}
