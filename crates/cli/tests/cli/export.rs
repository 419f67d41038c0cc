//! `heapfold export`. DuckDB and Spark read its files in `fleet/tests`.

use heapfold_dump_builder::HeapBuilder;
use heapfold_layout::BasicType::Char;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::dumps::{CONTAINERS, SHOP, repeated_names, row, unpacked};
use crate::support::scratch::Scratch;
use crate::support::tables::{Tables, parquet_tables, query, sqlite_tables};

/// Exports to both formats, and checks that they hold the same rows and as many as the command says.
#[track_caller]
fn export(scratch: &Scratch, arguments: &str, status: i32) -> Tables {
    let printed = ["--parquet tables", "--sqlite tables.db"]
        .map(|to| scratch.run(&format!("export {arguments} {to} --json")).exits(status).json());
    let tables = parquet_tables(&scratch.path("tables"));
    assert!(tables == sqlite_tables(&scratch.path("tables.db")), "the formats differ");
    assert_eq!(printed[0], printed[1]);
    assert_eq!(printed[0]["tables"].as_array().unwrap().len(), tables.len());
    for (name, rows) in &tables {
        assert_eq!(row(&printed[0]["tables"], "name", name)["rows"], rows.len());
    }
    tables
}

#[test]
fn the_tables_hold_what_the_json_does_under_the_same_names() {
    for dump in [SHOP, CONTAINERS[0], CONTAINERS[1]] {
        let scratch = Scratch::with_dump(unpacked(dump));
        let tables = export(&scratch, "app.hprof", 0);
        let [summary, histo] = ["app.hprof --json", "histo app.hprof --json"].map(|it| scratch.run(it).json());
        assert!(tables.keys().eq(["classes", "dumps", "fields"]));

        for (rows, list) in [(&tables["classes"], &histo["classes"]), (&tables["fields"], &summary["fields"])] {
            assert_eq!(rows.len(), list.as_array().unwrap().len());
            for (row, item) in rows.iter().zip(list.as_array().unwrap()) {
                assert_eq!(row["dump"], "app.hprof");
                let figures = item.as_object().unwrap().iter().filter(|(_, value)| !value.is_array());
                figures.for_each(|(key, value)| assert_eq!(&row[key], value, "{key}"));
            }
        }
        for (column, value) in tables["dumps"][0].as_object().unwrap() {
            let places = match column.as_str() {
                "dump" | "error" | "damage" => continue,
                "live_bytes" => vec!["/dump/live/bytes".to_owned()],
                _ if let Some(key) = column.strip_prefix("strings_") => vec![format!("/strings/{key}")],
                _ => ["", "/dump", "/dump/layout", "/flag"].map(|within| format!("{within}/{column}")).into(),
            };
            assert_eq!(places.iter().find_map(|place| summary.pointer(place)), Some(value), "{column}");
        }
    }
}

#[test]
fn sql_over_the_objects_finds_what_the_commands_do() {
    let scratch = Scratch::with_dump(unpacked(CONTAINERS[0]));
    scratch.run("export app.hprof --objects --values --sqlite tables.db").exits(0);
    let database = Connection::open(scratch.path("tables.db")).unwrap();
    for (from_objects, from_summary) in [
        (
            "SELECT class AS name, count(*) AS instances, sum(shallow_bytes) AS bytes FROM objects GROUP BY 1 ORDER BY 1",
            "SELECT name, instances, bytes FROM classes ORDER BY 1",
        ),
        (
            "SELECT count(*) AS n, count(DISTINCT value) AS texts FROM strings JOIN texts USING (text_id) WHERE live",
            "SELECT strings_count AS n, strings_distinct AS texts FROM dumps",
        ),
        (
            "SELECT owner, count(DISTINCT id) AS strings FROM refs JOIN strings ON id = target \
             WHERE owner LIKE 'Containers.%' GROUP BY 1 ORDER BY 1",
            "SELECT owner, strings FROM fields WHERE owner LIKE 'Containers.%' ORDER BY 1",
        ),
    ] {
        assert_eq!(query(&database, from_objects), query(&database, from_summary), "{from_objects}");
    }
}

#[test]
fn each_object_reference_root_and_text_is_a_row() {
    let mut heap = HeapBuilder::jdk(21);
    let class = heap.class_with_references("shop.Shelf", &["empty", "items"]);
    let [tea, more_tea, wide, garbage] = ["tea", "tea", "茶", &"x".repeat(500)].map(|text| heap.string(text));
    let letters = heap.primitive_array(Char, &[0, 65, 0, 66]);
    let items = heap.object_array(&[tea, 0, more_tea, 8, letters]);
    let shelf = heap.instance(class, &[0, items]);
    heap.static_field(class, "NAME", wide);
    heap.root(shelf);
    let tables = export(&Scratch::with_dump(heap.bytes()), "app.hprof --objects --values", 0);
    let cells = |table: &str, key: &str, id: &Value, columns: &[&str]| -> Value {
        let rows = tables[table].iter().filter(|row| row[key] == *id);
        rows.map(|row| columns.iter().map(|&column| row[column].clone()).collect::<Value>()).collect()
    };

    let object = |id: u64| cells("objects", "id", &id.into(), &["class", "shallow_bytes", "length", "live"]);
    assert_eq!(object(shelf), json!([["shop.Shelf", 24, null, true]]));
    assert_eq!(object(items), json!([["[Ljava.lang.Object;", 40, 5, true]]));
    assert_eq!(object(letters), json!([["[C", 24, 2, true]]));
    assert_eq!(object(garbage), json!([["java.lang.String", 24, null, false]]));

    let held = |id: u64| cells("refs", "source", &id.into(), &["target", "field", "slot", "owner"]);
    let owner = "shop.Shelf.items[]";
    assert_eq!(held(shelf), json!([[items, "shop.Shelf.items", null, "shop.Shelf.items"]]));
    assert_eq!(held(items), json!([[tea, null, 0, owner], [more_tea, null, 2, owner], [letters, null, 4, owner]]));
    assert_eq!(cells("refs", "target", &wide.into(), &["source", "field"]), json!([[class, "shop.Shelf.NAME"]]));
    assert_eq!(cells("roots", "target", &shelf.into(), &["owner"]), json!([["<JNI global>"]]));

    let text_id = |id: u64| cells("strings", "id", &id.into(), &["text_id"])[0][0].clone();
    let text = |id| cells("texts", "text_id", &text_id(id), &["value"]);
    assert_eq!([text(tea), text(wide)], [json!([["tea"]]), json!([["茶"]])]);
    assert_eq!(text_id(tea), text_id(more_tea));
}

#[test]
fn a_bad_dump_among_many_is_a_row_and_a_dump_named_twice_counts_once() {
    let dump = repeated_names("shop.Item", 100).bytes();
    let scratch = Scratch::with_dump(&dump);
    scratch.write("cut.hprof", &dump[..dump.len() - 200]);
    scratch.write("notes.hprof", "a line of some log\n");
    let tables = export(&scratch, "notes.hprof app.hprof ./app.hprof cut.hprof lost.hprof", 4);
    let state =
        |row: &Value| json!([row["dump"], row["complete"], row["error"].is_string(), row["damage"].is_string()]);
    let expected = json!([
        ["notes.hprof", false, true, false],
        ["app.hprof", true, false, false],
        ["cut.hprof", false, false, true],
        ["lost.hprof", false, true, false],
    ]);
    assert_eq!(tables["dumps"].iter().map(state).collect::<Value>(), expected);

    for (name, alone) in export(&scratch, "app.hprof", 0) {
        assert!(tables[&name].iter().filter(|row| row["dump"] == "app.hprof").eq(&alone), "{name}");
    }
    scratch.run("export notes.hprof lost.hprof --parquet none").exits(3).complains("notes.hprof").complains("lost");
    assert!(!scratch.path("none").exists());
}

#[test]
fn a_rerun_replaces_the_whole_export_and_leaves_no_texts_behind() {
    let scratch = Scratch::with_dump(repeated_names("shop.Item", 3).bytes());
    let first = export(&scratch, "app.hprof", 0);
    assert!(export(&scratch, "app.hprof --objects --values", 0).contains_key("texts"));
    assert_eq!(export(&scratch, "app.hprof", 0), first);
}

#[cfg(unix)]
#[test]
fn only_their_owner_can_read_exported_texts() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::with_dump(repeated_names("shop.Item", 3).bytes());
    export(&scratch, "app.hprof --objects --values", 0);
    for file in ["tables.db", "tables/texts/heapfold.parquet"] {
        assert_eq!(scratch.path(file).metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn threads_and_the_memory_limit_change_no_byte_of_several_row_groups() {
    let scratch = Scratch::with_dump(repeated_names("shop.Item", 90_000).bytes());
    let [alone, together] = ["--threads 1 --memory 16MiB", "--threads 3"].map(|options| {
        let printed = scratch.run(&format!("export app.hprof --objects --parquet tables --json {options}")).exits(0);
        assert!(row(&printed.json()["tables"], "name", "objects")["rows"].as_u64() > Some(270_000));
        scratch.files()
    });
    assert!(alone == together);
}
