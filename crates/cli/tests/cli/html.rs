//! `--html`, as a file. The tests in `crates/report/web` open it in a browser.

use std::fs;

use heapfold_dump_builder::HeapBuilder;
use heapfold_layout::BasicType::{Byte, Char};
use tempfile::TempDir;

use crate::support::{Run, command};

const PASSWORD: &str = "hunter2-swordfish";

/// A folder that holds `app.hprof`.
struct Folder(TempDir);

impl Folder {
    fn with(dump: &[u8]) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("app.hprof"), dump).unwrap();
        Self(folder)
    }

    fn run(&self, line: &str) -> Run {
        Run::of(command().current_dir(&self.0).args(line.split(' ')))
    }

    fn page(&self) -> String {
        fs::read_to_string(self.0.path().join("page.html")).unwrap()
    }
}

fn heap_with_password() -> Vec<u8> {
    let mut heap = HeapBuilder::jdk(21);
    let login = heap.class_with_references("app.Login", &["text", "chars", "bytes"]);
    let thread = heap.class_with_references("java.lang.Thread", &["name"]);
    let wide: Vec<_> = PASSWORD.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for _ in 0..300 {
        let name = heap.string(PASSWORD);
        let fields =
            [heap.string(PASSWORD), heap.primitive_array(Char, &wide), heap.primitive_array(Byte, PASSWORD.as_bytes())];
        let objects = [heap.instance(login, &fields), heap.instance(thread, &[name])];
        objects.into_iter().for_each(|object| heap.root(object));
    }
    heap.bytes()
}

#[test]
fn a_page_shows_heap_contents_only_with_values() {
    let folder = Folder::with(&heap_with_password());
    for line in ["app.hprof", "simulate app.hprof", "diff app.hprof app.hprof"] {
        folder.run(&format!("{line} --html page.html")).exits(0);
        assert!(folder.page().contains("app.hprof") && !folder.page().contains("swordfish"), "{line}");
    }
    folder.run("app.hprof --html page.html --values").exits(0);
    assert!(folder.page().contains(PASSWORD) && folder.page().contains("may be secret"));
}

#[test]
fn a_page_changes_nothing_on_standard_output_and_names_no_folder() {
    let folder = Folder::with(&heap_with_password());
    let path = folder.0.path().join("app.hprof");
    let with_page = Run::of(command().current_dir(&folder.0).arg(&path).args(["--json", "--html", "page.html"]));
    assert_eq!(with_page.exits(0).stdout, folder.run("app.hprof --json").stdout);
    assert!(!folder.page().contains(folder.0.path().to_str().unwrap()));
}

#[test]
fn a_page_stays_under_two_megabytes_and_counts_what_it_leaves_out() {
    for (classes, name) in [(6_000, "x".to_owned()), (400, "<\"".repeat(1_000))] {
        let mut heap = HeapBuilder::jdk(21);
        for number in 0..classes {
            let class = heap.class_with_references(&format!("C{number}{name}"), &[&name, "empty"]);
            let fields = [heap.string(&name), heap.primitive_array(Byte, &[0; 256])];
            let object = heap.instance(class, &fields);
            heap.static_field(class, "INSTANCE", object);
        }
        let folder = Folder::with(&heap.bytes());
        folder.run("app.hprof --html page.html --values").exits(0);
        let page = folder.page();
        assert!(page.len() < 2_000_000, "{} bytes", page.len());
        assert_eq!(page.matches("are not on this page").count(), 3, "fields, waste and classes all fill their room");

        let table = &page[page.find("id=\"classes\"").unwrap()..];
        let shown = table.matches("<td class=\"text\">").count() - 2;
        let all = folder.run("histo app.hprof --json").json()["classes"].as_array().unwrap().len();
        assert!(table.replace(',', "").contains(&format!("({} more)", all - shown)));
    }
}

#[test]
fn a_damaged_dump_gives_a_page_that_says_so() {
    let dump = heap_with_password();
    let folder = Folder::with(&dump[..dump.len() - 100]);
    folder.run("app.hprof --html page.html").exits(4);
    assert!(folder.page().contains("PARTIAL") && folder.page().contains("no verdict"));
}

#[test]
fn a_page_replaces_no_input_and_a_failure_leaves_the_old_one() {
    let folder = Folder::with(b"not a dump");
    fs::write(folder.0.path().join("page.html"), "old").unwrap();
    folder.run("app.hprof --html page.html").exits(3);
    folder.run("log page.html --html ./page.html").exits(2).complains("named twice");
    assert_eq!(folder.page(), "old");
    folder.run("log page.html --html missing/page.html").exits(5).complains("missing/page.html");
}
