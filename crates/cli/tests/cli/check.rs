//! `heapfold check`.

use std::fs;

use serde_json::{Value, json};

use crate::support::dumps::{HOSTILE, SHOP, Saved, repeated_names};
use crate::support::{Run, heapfold, json};

fn items(copies: usize) -> Saved {
    Saved::new(repeated_names("shop.Item", copies).bytes())
}

fn check(dump: &Saved, budget: impl AsRef<[u8]>, more: &[&str]) -> Run {
    heapfold(["check", dump.path(), "--budget", Saved::new(budget).path()].iter().chain(more))
}

fn violated(findings: &Value) -> Vec<&str> {
    findings["violations"].as_array().unwrap().iter().map(|it| it["measure"].as_str().unwrap()).collect()
}

/// A budget that 101 items exceed by `over` in every figure.
fn tight_budget(dump: &Saved, over: u64) -> String {
    let heap = json(["histo", dump.path()])["dump"]["heap_bytes"].as_u64().unwrap() - over;
    let [duplicates, instances, bytes] = [100 * 24, 101, 101 * 24].map(|figure| figure - over);
    format!(
        "max_heap_bytes = {heap}\nmax_duplicate_bytes = '{duplicates} B'\n\
         [[class]]\nname = 'shop.Item'\nmax_instances = {instances}\nmax_bytes = {bytes}\n\
         [[field]]\nowner = 'shop.Item.name'\nmax_duplicate_bytes = {duplicates}\n"
    )
}

#[test]
fn a_figure_at_its_limit_passes_and_one_more_fails() {
    let dump = items(101);
    let within = check(&dump, tight_budget(&dump, 0), &["--json"]).exits(0).json();
    assert_eq!((&within["passed"], &within["violations"]), (&json!(true), &json!([])));

    let over = check(&dump, tight_budget(&dump, 1), &["--json"]).exits(1).json();
    assert_eq!((&over["passed"], violated(&over).len()), (&json!(false), 5));
    let expected = json!({
        "measure": "field-duplicate-bytes", "name": "shop.Item.name",
        "limit": 2399, "actual": 2400, "excess": 1, "baseline": null,
    });
    assert_eq!(over["violations"][4], expected);
    assert!(check(&dump, tight_budget(&dump, 1), &[]).stdout.contains("Over budget: 5 of 5 limits exceeded"));
}

#[test]
fn limits_on_the_heap_and_its_classes_build_no_graph() {
    let budget = "max_heap_bytes = '1g'\n[[class]]\nname = 'byte[]'\nmax_instances = 3";
    let findings = check(&items(3), budget, &["--json"]).exits(1).json();
    assert_eq!((&findings["violations"][0]["name"], &findings["dump"]["live"]), (&json!("[B"), &json!(null)));
    assert!(check(&items(3), "max_duplicate_bytes = '1g'", &["--json"]).exits(0).json()["dump"]["live"].is_object());
}

#[test]
fn a_budget_that_could_pass_by_mistake_is_wrong_usage() {
    let dump = items(3);
    for (budget, complaint) in [
        ("\nmax_heap_byte = 1", "line 2: unknown key `max_heap_byte`"),
        ("[[class]]\nname = 'shop.Item'\nmax_heap_bytes = 1", "line 3: unknown key"),
        ("[[classes]]\nname = 'shop.Item'", "unknown key `classes`"),
        ("max_heap_bytes = 2GiB", "line 1"),
        ("max_heap_bytes = '1,5 GiB'", "is not a size"),
        ("max_heap_bytes = -1", "is not a size"),
        ("max_heap_bytes = 1.5", "a whole number of bytes"),
        ("[[class]]\nname = 'shop.Item'\nmax_instances = '5'", "line 3: invalid type: string \"5\", expected a whole"),
        ("# nothing", "sets no limit"),
        ("max_heap_bytes = 1\n[[class]]\nname = 'shop.Item'", "no limit on shop.Item"),
        ("schema = 2\nnew_key = 1", "its schema is 2"),
        ("[[class]]\nname = 'shop.Itme'\nmax_bytes = 1", "the nearest are shop.Item"),
        ("[[field]]\nowner = 'shop.Item.nmae'\nmax_duplicate_bytes = 1", "the nearest are shop.Item.name"),
        ("[[field]]\nowner = 'shop.Item.name[]'\nmax_duplicate_bytes = 1", "no such owner"),
    ] {
        check(&dump, budget, &[]).exits(2).complains(complaint);
    }
    heapfold(["check", dump.path(), "--budget", dump.path()]).exits(3).complains("it is a heap dump");
}

#[test]
fn a_class_without_objects_and_a_field_without_strings_count_as_zero() {
    let budget = "[[class]]\nname = 'shop.Item'\nmax_instances = 0\n\
                  [[field]]\nowner = 'shop.Item.name'\nmax_duplicate_bytes = 0";
    check(&items(0), budget, &[]).exits(0).complains("shop.Item.name holds no Strings");
}

#[test]
fn a_budget_saved_on_windows_gives_the_same_result() {
    let dump = items(101);
    let clean = tight_budget(&dump, 1);
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let expected = check(&dump, clean, &["--json"]).exits(1).stdout;
    for saved in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()] {
        assert_eq!(check(&dump, saved, &["--json"]).stdout, expected);
    }
}

#[test]
fn a_partial_dump_never_passes_and_starts_no_budget() {
    let bytes = repeated_names("shop.Item", 100).bytes();
    let (cut, junit, first) = (Saved::new(&bytes[..bytes.len() - 200]), Saved::new(""), Saved::new("old"));
    let budget = "max_heap_bytes = '1g'\n[[class]]\nname = 'shop.Lost'\nmax_bytes = 1";
    assert_eq!(check(&cut, budget, &["--json", "--junit", junit.path()]).exits(4).json()["passed"], false);
    assert!(fs::read_to_string(junit.path()).unwrap().contains(r#"failures="0" errors="1""#));
    heapfold(["check", cut.path(), "--init", "--budget", first.path()]).exits(4);
    assert_eq!(fs::read(first.path()).unwrap(), b"old");
}

#[test]
fn a_first_budget_has_its_headroom_and_no_more() {
    let budget = heapfold(["check", items(1000).path(), "--init"]).exits(0).stdout;
    check(&items(1190), &budget, &[]).exits(0);
    let over = check(&items(1250), &budget, &["--json"]).exits(1).json();
    let mut exceeded = violated(&over);
    exceeded.dedup();
    assert_eq!(exceeded, ["heap-bytes", "duplicate-bytes", "class-bytes", "field-duplicate-bytes"]);

    let written = Saved::new("");
    heapfold(["check", SHOP, "--init", written.path(), "--headroom", "0%"]).exits(0);
    heapfold(["check", SHOP, "--budget", written.path()]).exits(0);
}

#[test]
fn growth_is_limited_on_whatever_the_baseline_records() {
    let budget = "max_growth = '5%'\n[[class]]\nname = 'shop.Item'\nmax_bytes = '1g'\n\
                  [[field]]\nowner = 'shop.Item.name'\nmax_duplicate_bytes = '1g'";
    let (before, grown) = (items(1000), items(1060));
    for (saved, exceeded) in [
        (heapfold([before.path(), "--json"]), &["heap-bytes", "duplicate-bytes", "field-duplicate-bytes"][..]),
        (heapfold(["histo", before.path(), "--json"]), &["heap-bytes", "class-bytes"]),
        (check(&before, budget, &["--json"]), &["heap-bytes", "class-bytes", "field-duplicate-bytes"]),
    ] {
        let baseline = Saved::new(saved.exits(0).stdout);
        let options = ["--json", "--baseline", baseline.path()];
        check(&items(1040), budget, &options).exits(0);
        assert_eq!(violated(&check(&grown, budget, &options).exits(1).json()), exceeded);
        check(&grown, budget, &["--baseline", baseline.path(), "--max-growth", "1MiB"]).exits(0);
        heapfold(["check", grown.path(), "--baseline", baseline.path()]).exits(0);
        heapfold(["check", items(1200).path(), "--baseline", baseline.path()]).exits(1);
    }
}

#[test]
fn a_class_that_the_baseline_lacks_has_grown_from_zero_unless_the_list_was_cut() {
    let budget = "max_growth = '1k'\n[[class]]\nname = 'shop.Item'\nmax_bytes = '1g'";
    let before = Saved::new(repeated_names("shop.Other", 100).bytes());
    let saved = |top| Saved::new(heapfold(["histo", before.path(), "--json", "--top", top]).stdout);
    let over = check(&items(100), budget, &["--json", "--baseline", saved("99").path()]).exits(1).json();
    assert_eq!((&over["violations"][0]["baseline"], &over["violations"][0]["excess"]), (&json!(0), &json!(1376)));
    check(&items(100), budget, &["--baseline", saved("1").path()]).exits(0).complains("does not record");
}

#[test]
fn a_hostile_name_stays_text_in_every_report() {
    let [small, large] = [100, 200].map(|copies| Saved::new(repeated_names(HOSTILE, copies).bytes()));
    let budget = heapfold(["check", small.path(), "--init"]).exits(0).stdout;
    let (junit, markdown) = (Saved::new(""), Saved::new(""));
    let run = check(&large, &budget, &["--junit", junit.path(), "--markdown", markdown.path()]).exits(1);
    let [junit, markdown] = [junit, markdown].map(|report| fs::read_to_string(report.path()).unwrap());
    for output in [&budget, &run.stdout, &junit, &markdown] {
        assert!(output.contains("DROP TABLE") && !output.contains('\u{1b}'), "{output}");
    }
    let xml = roxmltree::Document::parse(&junit).unwrap();
    let failures: Vec<_> = xml.descendants().filter_map(|element| element.attribute("message")).collect();
    assert!(failures.iter().any(|message| message.starts_with("bytes of evil.<script>|`x`\"');")), "{failures:?}");

    let rows: Vec<_> = markdown.lines().skip_while(|line| !line.starts_with('|')).collect();
    assert_eq!(rows.len(), 2 + xml.descendants().filter(|element| element.has_tag_name("testcase")).count());
    assert!(rows.iter().all(|row| row.matches('|').count() == 6 && !row.contains('<') && !row.contains("@all")));
}

#[test]
fn a_report_replaces_neither_the_budget_nor_a_dump() {
    let (dump, budget) = (items(3), Saved::new("max_heap_bytes = '1g'"));
    let run = |option, path| heapfold(["check", dump.path(), "--budget", budget.path(), option, path]);
    run("--junit", budget.path()).exits(2).complains("named twice");
    run("--markdown", dump.path()).exits(5).complains("it is a heap dump");
    heapfold(["check", dump.path(), "--init", "--budget", dump.path()]).exits(5);
    heapfold(["check", dump.path(), "--budget", budget.path()]).exits(0);
}
