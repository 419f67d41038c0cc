//! The `hsperfdata` format.

mod support;

use heapfold_jvm::perf::Counters;
use proptest::prelude::*;
use support::{damaged, seeded};

#[rustfmt::skip]
const FILE: &[u8] = &[
    0xca, 0xfe, 0xc0, 0xc0, // magic
    1, 2, 0, 1,             // little-endian, version 2.0, ready
    0, 0, 0, 0, 0, 0, 0, 0, // bytes used, overflow
    0, 0, 0, 0, 0, 0, 0, 0, // last change
    32, 0, 0, 0,            // first entry
    2, 0, 0, 0,             // entries

    32, 0, 0, 0,            // length
    20, 0, 0, 0,            // name
    0, 0, 0, 0,             // not a vector
    b'J', 0, 0, 0,          // a number
    24, 0, 0, 0,            // value
    b'a', b'.', b'n', 0,
    1, 1, 0, 0, 0, 0, 0, 0,

    28, 0, 0, 0,            // length
    20, 0, 0, 0,            // name
    4, 0, 0, 0,             // four elements
    b'B', 0, 0, 0,          // text
    24, 0, 0, 0,            // value
    b'a', b'.', b't', 0,
    b'G', b'1', 0, b'x',
];

#[test]
fn numbers_and_texts_are_found_by_name() {
    let counters = Counters::parse(FILE).unwrap();
    assert_eq!((counters.number("a.n"), counters.text("a.t"), counters.number("a.t")), (Some(257), Some("G1"), None));
}

#[test]
fn a_file_that_is_not_ready_is_not_read() {
    let mut file = FILE.to_vec();
    file[7] = 0;
    assert!(Counters::parse(&file).is_none());
}

#[test]
fn a_file_cut_short_gives_only_whole_entries() {
    for length in 0..FILE.len() {
        let counters = Counters::parse(&FILE[..length]).unwrap_or_default();
        assert_eq!((counters.number("a.n"), counters.text("a.t")), ((length >= 64).then_some(257), None));
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn damage_never_makes_a_text_longer_than_the_file(entries in damaged(FILE[24..].to_vec())) {
        let file = [&FILE[..24], &entries].concat();
        let counters = Counters::parse(&file).unwrap_or_default();
        prop_assert!(counters.text("a.t").is_none_or(|text| text.chars().count() < file.len()));
    }
}
