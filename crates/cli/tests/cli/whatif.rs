//! `heapfold whatif`.

use heapfold_dump_builder::HeapBuilder;
use serde_json::{Value, json};

use crate::support::dumps::{CONTAINERS, SHOP, Saved, row};
use crate::support::{heapfold, json};

const CATEGORY: &str = "com.shop.Product.category";

fn figure(findings: &Value, key: &str) -> i64 {
    findings[key].as_i64().unwrap()
}

#[test]
fn a_fix_alone_saves_what_the_first_screen_says() {
    let summary = json([SHOP]);
    let flag = json(["whatif", SHOP, "--flag"]);
    for key in ["heap_saved_bytes", "table_bytes", "net_bytes"] {
        assert_eq!(flag[key], summary["flag"][key]);
    }
    let field = row(&summary["fields"], "owner", CATEGORY);
    let [freed, interner] = ["intern_bytes", "interner_bytes"].map(|key| figure(field, key));
    for (option, net) in [("--intern", freed - interner), ("--enum", freed)] {
        let fixed = json(["whatif", SHOP, option, CATEGORY]);
        assert_eq!([figure(&fixed, "heap_saved_bytes"), figure(&fixed, "net_bytes")], [freed, net]);
        assert_eq!(figure(&fixed, "before_bytes") - figure(&fixed, "after_bytes"), freed);
    }
    let native = json(["whatif", SHOP, "--intern", CATEGORY, "--interner", "jvm"]);
    assert!(figure(&native, "heap_saved_bytes") == freed && figure(&native, "net_bytes") < freed - interner);
}

#[test]
fn a_move_to_compact_strings_halves_only_latin_1_text() {
    let mut heap = HeapBuilder::jdk(8);
    for text in ["x".repeat(1000), "\u{5024}".repeat(1000)] {
        let string = heap.string(&text);
        heap.root(string);
    }
    let moved = json(["whatif", Saved::new(heap.bytes()).path(), "--jdk", "21"]);
    // The version String, of eight characters, shrinks by eight bytes too.
    assert_eq!(moved["heap_saved_bytes"], 1008);
}

#[test]
fn a_jvm_that_needs_more_shows_a_loss() {
    let moved = json(["whatif", SHOP, "--no-compressed-oops"]);
    assert!(figure(&moved, "heap_saved_bytes") < 0 && figure(&moved, "after_bytes") > figure(&moved, "before_bytes"));
    assert!(heapfold(["whatif", SHOP, "--no-compressed-oops"]).exits(0).stdout.contains("grows by"));
}

#[test]
fn the_plan_is_ranked_and_its_total_counts_nothing_twice() {
    let findings = json(["whatif", SHOP]);
    let steps = findings["plan"].as_array().unwrap();
    let alone: Vec<_> = steps.iter().map(|step| figure(&step["alone"], "net_bytes")).collect();
    assert!(alone.len() > 3 && alone.iter().rev().is_sorted(), "{alone:?}");
    assert!((alone[0]..alone.iter().sum()).contains(&figure(&findings, "net_bytes")));
    assert!(steps.iter().any(|step| step["owners"] == json!([CATEGORY])));
}

#[test]
fn an_enum_s_values_are_written_out_only_on_request() {
    let args = ["whatif", CONTAINERS[0], "--enum", "Containers.hashMap{value}"];
    assert!(!heapfold(args).exits(0).stdout.contains("u5024"));
    assert!(heapfold(args.iter().chain(&["--values"])).exits(0).stdout.contains(r#"case "\u5024-3""#));
}

#[test]
fn an_impossible_question_is_refused_with_the_nearest_valid_one() {
    heapfold(["whatif", SHOP, "--intern", "com.shop.Product.categroy"]).exits(2).complains(CATEGORY);
    heapfold(["whatif", SHOP, "--jdk", "17", "--compact-headers"]).exits(2).complains("25");
    heapfold(["whatif", CONTAINERS[0], "--jdk", "7", "--flag"]).exits(2).complains("--jdk 8");
}
