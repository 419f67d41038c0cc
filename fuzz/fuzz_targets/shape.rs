//! The shape of `heapfold size`, through to its picture.

#![no_main]

use heapfold_fuzz::{jvms, seed};
use heapfold_model::size::ShapeSize;
use heapfold_report::text::sizes;

const SEEDS: [&str; 4] = ["{2*long,3*int,{ref}[4]}", "String(21,utf16).substring(5,9)[7]", "int[99][99][]", "Integer"];

libfuzzer_sys::fuzz_target!(init: seed!(SEEDS), |text: &str| {
    let Ok(shape) = text.parse() else { return };
    if let Ok(size) = ShapeSize::of(text, &shape, jvms()[text.len() % 4]) {
        assert!(size.shallow_bytes <= size.deep_bytes);
        sizes::size(&size);
    }
});
