//! `heapfold retained`.

use heapfold_dump_builder::HeapBuilder;
use heapfold_layout::BasicType::{Byte, Reference};
use serde_json::{Value, json};

use crate::support::dumps::{SHOP, Saved, row, unpacked};
use crate::support::{heapfold, json};

fn sum(rows: &Value) -> u64 {
    rows.as_array().unwrap().iter().map(|row| row["retained_bytes"].as_u64().unwrap()).sum()
}

#[test]
fn the_answer_is_the_program_s_field_and_its_id_leads_further_down() {
    let top = json(["retained", SHOP]);
    let first = &top["objects"][0];
    assert_eq!([&top["suspects"][0]["name"], &first["owner"]], ["com.shop.Shop.products"; 2]);
    assert!(
        top["objects"].as_array().unwrap().len() == 100 && sum(&top["objects"]) <= top["total_bytes"].as_u64().unwrap()
    );

    let under = json(["retained", SHOP, first["id"].as_str().unwrap(), "--by", "class"]);
    assert_eq!(under["total_bytes"], first["retained_bytes"]);
    assert_eq!(row(&under["groups"], "name", "com.shop.Product")["objects"], 12_000);
    assert_eq!(json(["retained", SHOP, "com.shop.Shop.products", "--by", "package"])["groups"][0]["name"], "com.shop");
}

#[test]
fn neither_threads_nor_memory_change_any_finding() {
    for question in [&["retained", SHOP][..], &["waste", SHOP], &["inspect", SHOP, "java.util.HashMap"]] {
        let with = |options: &[&str]| json([question, options].concat());
        assert_eq!(with(&["--threads", "7"]), with(&["--threads", "1", "--memory", "16MiB"]));
    }
}

#[test]
fn a_soft_reference_holds_and_a_weak_one_does_not() {
    let mut heap = HeapBuilder::jdk(21);
    let (reference, holder) =
        (heap.class("java.lang.ref.Reference", &[("referent", Reference)]), heap.class("app.Cache", &[]));
    for (field, class) in [("soft", "java.lang.ref.SoftReference"), ("weak", "java.lang.ref.WeakReference")] {
        let (class, bytes) = (heap.subclass(class, reference, &[]), heap.primitive_array(Byte, &[1; 984]));
        let reference = heap.instance(class, &[bytes]);
        heap.static_field(holder, field, reference);
    }
    let dump = Saved::new(heap.bytes());
    for (strength, retained_bytes) in [("soft", 1016), ("weak", 16)] {
        let reference = json(["inspect", dump.path(), &format!("app.Cache.{strength}")]);
        assert_eq!([&reference["retained_bytes"], &reference["deep_bytes"]], [retained_bytes, 1016]);
        assert_eq!(json(["inspect", dump.path(), reference["fields"][0]["id"].as_str().unwrap()])["reach"], strength);
    }
    assert_eq!(row(&json(["retained", dump.path()])["objects"], "owner", "app.Cache.weak")["reach"], "weak");
}

#[test]
fn a_reference_back_from_a_child_does_not_name_its_parent() {
    let mut heap = HeapBuilder::jdk(21);
    let (session, facade) = (
        heap.class_with_references("app.Session", &["facade"]),
        heap.class_with_references("app.Facade", &["session"]),
    );
    let session = heap.instance(session, &[]);
    let facade = heap.instance(facade, &[session]);
    heap.set(session, 0, facade);
    let (sessions, manager) = (heap.object_array(&[session]), heap.class("app.Manager", &[]));
    heap.static_field(manager, "sessions", sessions);
    let dump = Saved::new(heap.bytes());
    let under = json(["retained", dump.path(), "app.Manager.sessions"]);
    assert_eq!(row(&under["objects"], "class", "app.Session")["owner"], "app.Manager.sessions[]");
}

#[test]
fn an_unknown_id_field_or_class_is_refused_with_the_nearest() {
    let id = json(["retained", SHOP])["objects"][0]["id"].as_str().unwrap().to_owned();
    let beside = format!("{:#x}", u64::from_str_radix(&id[2..], 16).unwrap() + 1);
    for command in ["retained", "inspect"] {
        heapfold([command, SHOP, &beside]).exits(2).complains(&id);
        heapfold([command, SHOP, "com.shop.Shop.prodcts"]).exits(2).complains("com.shop.Shop.products");
        heapfold([command, SHOP, "Product"]).exits(2).complains("com.shop.Product");
    }
}

#[test]
fn a_dump_that_is_cut_short_gives_partial_findings() {
    let whole = unpacked(SHOP);
    let dump = Saved::new(&whole[..whole.len() / 4 * 3]);
    for question in [&["retained"][..], &["waste"], &["inspect", "com.shop.Product"]] {
        let findings = heapfold([&[question[0], dump.path(), "--json"], &question[1..]].concat()).exits(4).json();
        assert_eq!(findings["dump"]["complete"], false);
    }
}

#[test]
fn wiped_references_give_no_retained_size_and_no_waste() {
    let mut heap = HeapBuilder::jdk(21);
    for _ in 0..100 {
        heap.text_array("some text");
        heap.string_on(0, "", 0);
    }
    let dump = Saved::new(heap.bytes());
    for (command, list) in [("retained", "objects"), ("waste", "findings")] {
        let findings = json([command, dump.path()]);
        assert!(findings[list] == json!([]) && findings["withheld"].as_str().unwrap().contains("sanitised"));
    }
    let strings = json(["inspect", dump.path(), "java.lang.String"]);
    assert!(strings["retained_bytes"].is_null() && strings["shallow_bytes"] == 24 * 101);
}
