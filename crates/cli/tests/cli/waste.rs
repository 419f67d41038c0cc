//! `heapfold waste`, on heaps that no JDK of the lab makes. `tests/live` holds each kind against a real fix.

use heapfold_dump_builder::{HeapBuilder, Id};
use heapfold_layout::BasicType::{Byte, Int, Long, Reference};
use serde_json::{Value, json};

use crate::support::dumps::{SHOP, Saved, row};
use crate::support::json;

/// The kind, owner, objects and bytes of each finding.
fn findings(heap: &HeapBuilder) -> Value {
    let waste = json(["waste", Saved::new(heap.bytes()).path()]);
    let cells = |row: &Value| json!([row["kind"], row["owner"], row["objects"], row["bytes"]]);
    waste["findings"].as_array().unwrap().iter().map(cells).collect()
}

/// Adds a live instance of a class with these fields and values.
fn hold(heap: &mut HeapBuilder, class: &str, fields: &[&str], values: &[Id]) {
    let class = heap.class_with_references(class, fields);
    let holder = heap.instance(class, values);
    heap.root(holder);
}

fn boxed(heap: &mut HeapBuilder, value: u64) -> Id {
    let class = heap.class("java.lang.Long", &[("value", Long)]);
    heap.instance(class, &[value])
}

#[test]
fn a_substring_is_slack_only_while_nothing_needs_its_whole_array() {
    let (mut heap, page) = (HeapBuilder::jdk(6), "x".repeat(1000));
    let arrays = [(); 3].map(|()| heap.text_array(&page));
    for (array, offset) in [(arrays[0], 0), (arrays[0], 8), (arrays[1], 0), (arrays[2], 0)] {
        let word = heap.string_on(array, "xxxx", offset);
        hold(&mut heap, "app.Token", &["text"], &[word]);
    }
    let whole = heap.string_on(arrays[1], &page, 0);
    hold(&mut heap, "app.Page", &["text", "buffer"], &[whole, arrays[2]]);
    assert_eq!(findings(&heap), json!([["substring-slack", "app.Token.text", 2, 2016 - 2 * 24]]));
}

#[test]
fn an_array_is_counted_once_and_never_for_a_string_a_cache_or_filler() {
    let mut heap = HeapBuilder::jdk(21);
    let [shared, filler, cached, text] = [(); 4].map(|()| heap.primitive_array(Byte, &[0; 16]));
    let [one, copy, third] = [(); 3].map(|()| heap.primitive_array(Int, &[7; 16]));
    let (cache, string) = (heap.class("java.lang.Cache", &[]), heap.string_on(text, "", 0));
    heap.static_field(cache, "ZEROS", cached);
    hold(&mut heap, "app.A", &["zeros", "key", "cached", "bytes"], &[shared, one, cached, text]);
    hold(&mut heap, "app.A", &[], &[0, copy]);
    hold(&mut heap, "app.B", &["zeros", "key", "text"], &[shared, third, string]);
    // With so little garbage the filler counts as live.
    let ballast = heap.string(&format!("{filler}").repeat(1000));
    heap.root(ballast);
    let expected = json!([
        ["zero-array", "app.A.zeros", 1, 32],
        ["duplicate-array", "app.A.key", 1, 32],
        ["duplicate-array", "app.B.key", 1, 32]
    ]);
    assert_eq!(findings(&heap), expected);
}

#[test]
fn a_box_is_waste_only_if_every_holder_could_do_without() {
    let mut heap = HeapBuilder::jdk(21);
    let ([own, wanted, both], text) = ([1000, 2000, 3000].map(|value| boxed(&mut heap, value)), heap.string("text"));
    [own, wanted, both].into_iter().for_each(|id| hold(&mut heap, "app.Order", &["id"], &[id]));
    hold(&mut heap, "app.Receipt", &["order"], &[both]);
    [wanted, text].into_iter().for_each(|value| hold(&mut heap, "app.Setting", &["value"], &[value]));
    // Each of the three orders grows by 8 bytes.
    assert_eq!(findings(&heap), json!([["boxed-number", "app.Order.id", 2, 2 * 24 - 3 * 8]]));
}

#[test]
fn the_total_lays_two_edits_to_one_class_out_together() {
    let mut heap = HeapBuilder::jdk(21);
    let values = [1000, 2000].map(|value| boxed(&mut heap, value));
    hold(&mut heap, "app.Span", &["from", "to"], &values);
    let waste = json(["waste", Saved::new(heap.bytes()).path()]);
    // Either long alone fits in the 24 bytes that the two references take. Both need 32.
    assert_eq!([&waste["findings"][0]["bytes"], &waste["findings"][1]["bytes"], &waste["total_bytes"]], [24, 24, 40]);
}

#[test]
fn dropping_a_field_in_use_is_listed_but_left_out_of_every_total() {
    let mut heap = HeapBuilder::jdk(21);
    let class = heap.class("app.Point", &[("x", Int), ("y", Int)]);
    for _ in 0..100 {
        let point = heap.instance(class, &[1 << 20, 1 << 20]);
        heap.root(point);
    }
    assert_eq!(findings(&heap), json!([["padding", "app.Point.x", 100, 800]]));
    let dump = Saved::new(heap.bytes());
    assert_eq!(json(["waste", dump.path()])["total_bytes"], 0);
    assert!(row(&json(["whatif", dump.path()])["plan"], "kind", "padding")["total"].is_null());
}

#[test]
fn a_sanitiser_s_zeros_are_no_waste() {
    let mut heap = HeapBuilder::jdk(21);
    let list = heap.class("java.util.ArrayList", &[("elementData", Reference), ("size", Int)]);
    for length in 1..50 {
        let (text, buffer) = (heap.string(&"\0".repeat(length)), heap.primitive_array(Byte, &[0; 100]));
        let elements = heap.object_array(&[text]);
        let cleared = heap.instance(list, &[elements, 0]);
        hold(&mut heap, "app.Message", &["lines", "buffer"], &[cleared, buffer]);
    }
    assert_eq!(findings(&heap), json!([]));
}

#[test]
fn the_plan_has_the_waste_and_prices_it_in_the_jvm_that_it_moves_to() {
    let (waste, plan) = (json(["waste", SHOP]), json(["whatif", SHOP]));
    let steps = plan["plan"].as_array().unwrap();
    for (kind, objects) in [("empty-collection", 8000), ("sparse-collection", 4000), ("boxed-number", 12_000)] {
        let (finding, step) = (row(&waste["findings"], "kind", kind), row(&plan["plan"], "kind", kind));
        assert_eq!(
            json!([objects, step["owners"][0], step["alone"]["net_bytes"]]),
            json!([finding["objects"], finding["owner"], finding["bytes"]])
        );
    }
    // Compact headers come first, and take an empty HashMap from 48 bytes to 40.
    let at = steps.iter().position(|step| step["kind"] == "empty-collection").unwrap();
    let [before, after] = [at - 1, at].map(|at| steps[at]["total"]["net_bytes"].as_i64().unwrap());
    assert_eq!(after - before, 8000 * 40);
}
