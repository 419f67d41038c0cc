//! A JVM's `hsperfdata` file.

#![no_main]

use heapfold_fuzz::seed;
use heapfold_jvm::perf::Counters;
use heapfold_layout::Release;

const VERSION: &str = "java.property.java.version";
const TIME: &str = "sun.gc.collector.0.time";

libfuzzer_sys::fuzz_target!(init: seed!([file(0, u32::to_be_bytes), file(1, u32::to_le_bytes)]), |bytes: &[u8]| {
    if let Some(counters) = Counters::parse(bytes) {
        counters.heap_used_bytes();
        counters.text(VERSION).and_then(Release::from_java_version);
        assert!(counters.seconds(TIME).is_none_or(f64::is_finite));
    }
});

fn file(order: u8, encode: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let entry = |(name, kind, value): (&str, u8, &[u8; 8])| {
        let value_offset = 21 + name.len() as u32;
        let header = [encode(value_offset + 8), encode(20), [0; 4], [kind, 0, 0, 0], encode(value_offset)];
        [header.as_flattened(), name.as_bytes(), &[0], value].concat()
    };
    let numbers = ["sun.os.hrt.frequency", TIME, "sun.gc.generation.0.space.0.used"].map(|name| (name, b'J', &[1; 8]));
    let header = [[0xca, 0xfe, 0xc0, 0xc0], [order, 2, 0, 1], [0; 4], [0; 4], [0; 4], [0; 4], encode(32), encode(4)];
    [header.concat(), numbers.map(entry).concat(), entry((VERSION, b'B', b"1.8.0_45"))].concat()
}
