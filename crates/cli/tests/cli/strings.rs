//! `heapfold strings`: who owns a String, and what sharing it frees.

use heapfold_dump_builder::HeapBuilder;
use heapfold_layout::BasicType::Byte;
use serde_json::{Value, json};

use crate::support::dumps::{CONTAINERS, SECRET, Saved, row};
use crate::support::{heapfold, json};

/// Its array takes 40 bytes from JDK 9 on, and a String 24.
const TEXT: &str = "twenty bytes of text";

fn figures<const N: usize>(findings: &Value, owner: &str, keys: [&str; N]) -> [Value; N] {
    keys.map(|key| row(&findings["fields"], "owner", owner)[key].clone())
}

fn strings(heap: &HeapBuilder) -> Value {
    json(["strings", Saved::new(heap.bytes()).path()])
}

#[test]
fn owners_are_seen_through_every_jdk_container() {
    let collections = "array arrayList asList linkedList vector deque priority copyOnWrite blocking blockingDeque \
        bounded transfer concurrentQueue concurrentDeque hashSet linkedSet treeSet skipSet keySet identitySet \
        wrappedList atomicArray immutableList immutableSet optional soft atomic";
    let maps = "hashMap linkedMap treeMap hashtable identityMap concurrentMap skipMap wrappedMap immutableMap \
        subclassedMap properties collidingMap collidingConcurrentMap";
    for dump in CONTAINERS {
        let findings = json(["strings", dump]);
        let held = |owner: &str| figures(&findings, owner, ["strings", "distinct"]);
        for field in collections.split(' ') {
            assert_eq!(held(&format!("Containers.{field}[]")), [40, 40], "{field}");
        }
        for field in maps.split(' ') {
            assert_eq!(held(&format!("Containers.{field}{{key}}")), [40, 40], "{field}");
            assert_eq!(held(&format!("Containers.{field}{{value}}")), [40, 4], "{field}");
        }
        assert_eq!(held("Containers.nested{value}[][][]"), [40, 40]);
        assert_eq!(held("<local in Containers.main>[]"), [40, 40]);
    }
}

#[test]
fn strings_that_two_fields_share_are_freed_by_neither_alone() {
    let mut heap = HeapBuilder::jdk(21);
    let class = heap.class_with_references("Row", &["left", "right"]);
    for _ in 0..5 {
        let string = heap.string(TEXT);
        let row = heap.instance(class, &[string, string]);
        heap.root(row);
    }
    let dump = Saved::new(heap.bytes());
    let keys = ["flag_bytes", "intern_bytes", "co_owners"];
    assert_eq!(figures(&json(["strings", dump.path()]), "Row.left", keys), [json!(80), json!(0), json!(["Row.right"])]);
    assert_eq!(heapfold(["strings", dump.path()]).exits(0).stdout.matches("fix them together").count(), 1);
    let both = json(["whatif", dump.path(), "--intern", "Row.left", "--intern", "Row.right"]);
    assert_eq!(both["heap_saved_bytes"], 4 * 64);
}

#[test]
fn latin_1_and_utf_16_with_the_same_bytes_share_an_array_but_no_string() {
    let mut heap = HeapBuilder::jdk(21);
    let holder = heap.class("Holder", &[]);
    let texts = ["abcd", "\u{6261}\u{6463}"].map(|text| heap.string(text));
    let array = heap.object_array(&texts);
    heap.static_field(holder, "texts", array);
    let keys = ["distinct", "flag_bytes", "intern_bytes"];
    assert_eq!(figures(&strings(&heap), "Holder.texts[]", keys), [2, 24, 0]);
}

#[test]
fn a_jdk_6_substring_is_compared_by_its_own_characters() {
    let mut heap = HeapBuilder::jdk(6);
    let (holder, line) = (heap.class("Holder", &[]), heap.text_array("north,south,north"));
    let parts = [("north", 0), ("south", 6), ("north", 12)].map(|(text, offset)| heap.string_on(line, text, offset));
    let array = heap.object_array(&parts);
    heap.static_field(holder, "parts", array);
    let dump = Saved::new(heap.bytes());
    let keys = ["strings", "distinct", "intern_bytes"];
    assert_eq!(figures(&json(["strings", dump.path()]), "Holder.parts[]", keys), [3, 2, 32]);
    assert_eq!(row(&json(["strings", dump.path(), "--by", "value"])["values"], "value", "north")["strings"], 2);
    let flag = &json([dump.path()])["flag"];
    assert!(flag["verdict"] == "leave-off" && flag["reason"].as_str().unwrap().contains("refuses"), "{flag}");
}

#[test]
fn arrays_longer_than_a_read_buffer_are_compared_to_the_last_byte() {
    let mut heap = HeapBuilder::jdk(21);
    let holder = heap.class("Holder", &[]);
    let texts = ["a", "a", "b"].map(|last| heap.string(&("x".repeat(999_999) + last)));
    let array = heap.object_array(&texts);
    heap.static_field(holder, "texts", array);
    assert_eq!(figures(&strings(&heap), "Holder.texts[]", ["distinct", "flag_bytes"]), [2, 1_000_016]);
}

#[test]
fn a_sanitised_dump_keeps_its_sizes_and_gets_no_duplicates() {
    let dump = |fill: Option<u8>| {
        let mut heap = HeapBuilder::jdk(21);
        for index in 0..600 {
            let text = format!("{index:0width$}", width = 3 + index % 60);
            let array = heap.primitive_array(Byte, &text.bytes().map(|byte| fill.unwrap_or(byte)).collect::<Vec<_>>());
            let string = heap.string_on(array, &text, 0);
            heap.root(string);
        }
        json([Saved::new(heap.bytes()).path()])
    };
    let whole = dump(None);
    assert_eq!(whole["flag"]["heap_saved_bytes"], 0);
    for wiped in [dump(Some(0)), dump(Some(b'*'))] {
        assert_eq!((&wiped["flag"], &wiped["fields"]), (&json!(null), &json!([])));
        assert_eq!((&wiped["dump"], &wiped["strings"]["bytes"]), (&whole["dump"], &whole["strings"]["bytes"]));
    }
}

#[test]
fn contents_are_shown_by_value_only_and_never_reach_the_terminal_raw() {
    let mut heap = HeapBuilder::jdk(21);
    let class = heap.class_with_references("Evil\u{1b}[2J", &["text"]);
    for _ in 0..3 {
        let string = heap.string(&format!("{SECRET}\u{1b}[31m\u{5024}"));
        let object = heap.instance(class, &[string]);
        heap.root(object);
    }
    let dump = Saved::new(heap.bytes());
    for command in [&[][..], &["histo"], &["strings"], &["whatif"], &["strings", "--by", "value"]] {
        for format in [&[][..], &["--json"]] {
            let run = heapfold(command.iter().chain(&[dump.path()]).chain(format)).exits(0);
            let printed = run.stdout + &run.stderr;
            assert_eq!(printed.contains(SECRET) && printed.contains('\u{5024}'), command.len() == 3, "{printed}");
            assert!(!printed.contains('\u{1b}') && (command.len() == 3 || !printed.contains("hunter2")), "{printed}");
        }
    }
}
