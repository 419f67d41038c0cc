//! `size`, `estimate` and the JVM options.

use serde_json::Value;

use crate::support::{Run, heapfold, json};

const CATALOG: &str = "estimate --strings 10000000 --length 20 --distinct 50000";

fn run(line: &str) -> Run {
    heapfold(line.split(' '))
}

fn findings(line: &str) -> Value {
    json(line.split(' '))
}

fn size(line: &str) -> [Value; 2] {
    let size = findings(&format!("size {line}"));
    [size["shallow_bytes"].clone(), size["deep_bytes"].clone()]
}

#[test]
fn sizes_on_a_32_bit_jdk_6() {
    for (shape, deep) in [
        ("Object", 8),
        ("{boolean}", 16),
        ("{8*boolean}", 16),
        ("{2*long,3*int,boolean}", 40),
        ("int[10][10]", 616),
        ("String(0)", 40),
        ("String(17)", 72),
        ("String(21).substring(5,9)", 80),
    ] {
        assert_eq!(size(&format!("{shape} --jdk 6 --bits 32"))[1], deep, "{shape}");
    }
}

#[test]
fn strings_through_the_releases() {
    assert_eq!(size("String(7)"), [24, 48]);
    assert_eq!(size("String(21).substring(5,9)"), [24, 48]);
    assert_eq!(size("String(21).substring(5,9) --jdk 7u5"), [32, 96]);
    assert_eq!(size("String(21).substring(5,9) --jdk 7u6"), [24, 48]);
    assert_eq!(size("String(17)"), [24, 64]);
    for wide in ["String(17,utf16)", "String(17) --jdk 8", "String(17) --no-compact-strings"] {
        assert_eq!(size(wide), [24, 80], "{wide}");
    }
}

#[test]
fn only_nested_shapes_count_in_the_deep_size() {
    assert_eq!(size("Object[10]"), [56, 56]);
    assert_eq!(size("{String,int[]}"), [24, 24]);
    assert_eq!(size("long[0][10]"), [16, 16]);
    assert_eq!(size("{long,2*String(7)}[10]"), [56, 56 + 10 * (32 + 2 * 48)]);
    assert_eq!(size("Long"), [24, 24]);
}

#[test]
fn the_text_shows_the_working_and_the_comparison() {
    let text = run("size {2*long,boolean} --compare").exits(0).stdout;
    let has_row = |row: &str| text.lines().any(|line| line.split_whitespace().eq(row.split(' ')));
    assert!(has_row("13 3 ··· (gap)"), "{text}");
    assert!(has_row("16 16 ████████████████ fields 2 × long"), "{text}");
    assert!(has_row("JDK 8, 64-bit, 8-byte references, 16-byte headers 40 40 125%"), "{text}");
}

#[test]
fn of_an_option_and_its_opposite_the_last_counts() {
    assert_eq!(size("Object --jdk 27"), [8, 8]);
    assert_eq!(size("Object --jdk 25 --compact-headers --no-compact-headers"), [16, 16]);
    assert_eq!(size("Object --jdk 25 --no-compact-headers --compact-headers"), [8, 8]);
}

#[test]
fn an_estimate_sets_the_arrays_against_the_whole_table() {
    let estimate = findings(CATALOG);
    let keys = ["heap_saved_bytes", "table_bytes", "net_bytes", "string_object_bytes", "intern_bytes"];
    assert_eq!(keys.map(|key| estimate[key].clone()), [398_000_000, 2_000_000, 396_000_000, 240_000_000, 636_800_000]);
    assert_eq!(findings(&format!("{CATALOG} --other-distinct 20000000"))["net_bytes"], -404_000_000);
    assert_eq!(findings(&format!("{CATALOG} --utf16"))["heap_saved_bytes"], 9_950_000 * 56);
}

#[test]
fn an_estimate_s_verdict_needs_two_percent_and_a_jdk_with_the_flag() {
    let verdict = |options| findings(&format!("{CATALOG} {options}"))["verdict"].clone();
    assert_eq!(verdict("--heap 18g"), "enable");
    assert_eq!(verdict("--heap 19g"), "leave-off");
    assert_eq!(verdict("--heap 4g --jdk 8u11"), "leave-off");
    assert_eq!(verdict("--jdk 21"), Value::Null);
}

#[test]
fn what_cannot_be_gets_the_reason_and_the_nearest_choice() {
    for (line, reason, choice) in [
        ("size Object --jdk 17 --compact-headers", "JDK 17 has no compact headers", "--jdk 25"),
        ("size Object --alignment 24", "power of two", "--alignment 32"),
        ("size {bolean}", "`bolean` is not a type", "boolean"),
        ("size long[2000000000][2000000000]", "overflows", "smaller"),
        ("size String(2000000000,utf16)", "at most 1073741823", "smaller"),
        ("estimate --strings 5 --length 1 --distinct 6", "cannot have 6 distinct", "--distinct 5"),
        ("estimate --strings 18446744073709551615 --length 1 --distinct 6", "overflows", "smaller"),
    ] {
        run(line).exits(2).complains(reason).complains(choice);
    }
}
