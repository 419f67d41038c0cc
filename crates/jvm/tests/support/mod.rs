//! Fixtures, and ways to spoil them.

#![allow(dead_code, reason = "each test binary uses a part of this")]

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../cli/tests/fixtures/logs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The text as PowerShell's `>` saves it.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// The bytes with stretches replaced by noise or by very large numbers, and perhaps cut short.
pub fn damaged(bytes: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let filling =
        prop_oneof![prop::collection::vec(any::<u8>(), 0..4), (1..22usize).prop_map(|digits| vec![b'9'; digits])];
    let edits = prop::collection::vec((any::<Index>(), 0..4usize, filling), 0..60);
    (edits, any::<Option<Index>>()).prop_map(move |(edits, cut)| {
        let mut bytes = bytes.clone();
        for (place, length, filling) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..(start + length).min(bytes.len()), filling);
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len() + 1)));
        bytes
    })
}
