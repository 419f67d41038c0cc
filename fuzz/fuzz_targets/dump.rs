//! A heap dump, from the reader through the summary to the findings of every other command.

#![no_main]

use std::path::Path;
use std::time::Duration;

use heapfold_analysis::duplicates::Duplicates;
use heapfold_analysis::histogram::histogram;
use heapfold_analysis::inspect::{Limits, inspect};
use heapfold_analysis::owners::Owners;
use heapfold_analysis::retained::{Question, Retention, retained};
use heapfold_analysis::subject::Subject;
use heapfold_analysis::summary::summary;
use heapfold_analysis::tables::ObjectTables;
use heapfold_analysis::waste::Wasted;
use heapfold_analysis::{LiveHeap, whatif};
use heapfold_dump_builder::{HeapBuilder, record, source};
use heapfold_graph::{Assumptions, Contents, Error, Graph};
use heapfold_hprof::Reader;
use heapfold_layout::BasicType::{Char, Int, Long, Reference};
use heapfold_report::text;

/// Each input inspects one of these.
const INSPECTED: [&str; 4] = ["shop.Cache.ALL", "java.util.ArrayList", "java.lang.String", "[C"];

libfuzzer_sys::fuzz_target!(
    init: {
        // One thread makes each input's coverage repeatable.
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
        heapfold_fuzz::seed!([(6, 4), (8, 8), (17, 4), (21, 8), (25, 8)].map(|(jdk, id_bytes)| seed(jdk, id_bytes)));
    },
    |bytes: &[u8]| drop(analyse(bytes))
);

fn analyse(bytes: &[u8]) -> Result<(), Error> {
    let (reader, path) = (Reader::open(source(bytes)?, None)?, Path::new("app.hprof"));
    let heap = LiveHeap::new(Graph::read(reader, Assumptions::default(), Contents::All)?);
    let owners = Owners::of(&heap)?;
    let duplicates = Duplicates::find(&heap, &owners)?;
    text::histogram(&histogram(&heap.graph.dump), path, 1);
    text::summary(&summary(&duplicates)?, path, Duration::ZERO, Some(1));
    let wasted = Wasted::find(&duplicates, &owners)?;
    text::waste(&wasted.report(), path, 1);
    text::what_if(&whatif::plan(&duplicates, &wasted, false)?, path);
    let retention = Retention::of(&heap, &owners);
    text::retained(&retained(&heap, retention.as_ref(), &Question { under: None, by: None, top: 2 }), path, 2);
    duplicates.by_value(usize::MAX, usize::MAX)?;
    if let Ok(subject) = Subject::find(&heap, INSPECTED[bytes.iter().fold(0, |sum, &byte| sum ^ usize::from(byte)) % 4])
    {
        let limits = Limits { rows: 4, characters: 8 };
        text::inspect(&inspect(&heap, &owners, retention.as_ref(), &subject, limits)?, path);
    }

    let tables = ObjectTables::new("", &duplicates, &owners);
    for rows in tables.rows().into_iter().map(Ok).chain(tables.texts()) {
        let rows = rows?;
        (0..rows.parts).for_each(|part| (rows.emit_part)(part, &mut |_| {}));
    }
    Ok(())
}

/// A small heap with the classes that the reader treats specially, and a thread with a stack.
fn seed(jdk: u32, id_bytes: usize) -> Vec<u8> {
    let mut heap = HeapBuilder::jdk(jdk);
    heap.id_bytes = id_bytes;
    let [tea, more_tea, wide] = ["tea", "tea", "茶"].map(|text| heap.string(text));
    let mut object = |class, fields: &[_], values: &[_]| {
        let class = heap.class(class, fields);
        heap.instance(class, values)
    };
    let node = object("java.util.HashMap$Node", &[("key", Reference), ("value", Reference)], &[tea, wide]);
    let weak = object("java.lang.ref.Reference", &[("referent", Reference)], &[more_tea]);
    let thread = object("java.lang.Thread", &[("name", Reference)], &[tea]);
    let chunk = object("jdk.internal.vm.StackChunk", &[("size", Int)], &[40]);
    let mirror = object("java.lang.Class", &[("name", Reference)], &[wide]);
    let boxes = [1000; 2].map(|value| object("java.lang.Integer", &[("value", Int)], &[value]));
    let (letters, blank) = (heap.primitive_array(Char, &[0, 65]), heap.primitive_array(Char, &[0; 40]));
    let elements = heap.object_array(&[boxes[0], boxes[1], chunk, mirror, blank, 0, 0, 0, 0, 0, 0, 0]);
    let list = heap.class("java.util.ArrayList", &[("elementData", Reference), ("size", Int)]);
    let (list, table) = (heap.instance(list, &[elements, 5]), heap.object_array(&[node, 0, 0, 0, 0, 0, 0, 0]));
    let map = heap.class("java.util.HashMap", &[("table", Reference), ("size", Int)]);
    let cache = heap.subclass("shop.Cache", map, &[("weak", Reference), ("list", Reference), ("hits", Long)]);
    let instance = heap.instance(cache, &[weak, list, 7, table, 1]);
    heap.static_field(cache, "ALL", instance);

    let id = |id: u64| id.to_be_bytes()[8 - id_bytes..].to_vec();
    let ints = |ints: &[u32]| ints.iter().flat_map(|int| int.to_be_bytes()).collect::<Vec<_>>();
    let frame = record(0x04, &[id(1), id(1), id(1), id(1), ints(&[1, 10])].concat());
    let trace = record(0x05, &[ints(&[1, 1, 1]), id(1)].concat());
    let roots = [vec![0x08], id(thread), ints(&[1, 1]), vec![0x03], id(letters), ints(&[1, 0])].concat();
    let (names, sub_records) = heap.parts();
    [names, frame, trace, record(0x1C, &sub_records.concat()), record(0x1C, &roots), record(0x2C, &[])].concat()
}
