//! Notices that a sanitiser has overwritten the arrays, which would make all Strings of a length look equal.

use heapfold_graph::{Graph, ObjectIndex};

/// Any JVM's own Strings have more lengths than this, with many values to a length.
const MIN_LENGTHS: u32 = 40;

/// No program has Strings of nothing but zeros in this many lengths.
const MIN_BLANK_LENGTHS: u32 = 16;

/// How values are spread over lengths, as far as lengths under 128 show it.
#[derive(Clone, Copy, Default)]
pub(super) struct Spread {
    lengths: u128,
    short_values: u64,
    blank_lengths: u128,
    arrays: u64,
    blank_arrays: u64,
}

impl Spread {
    /// Counts a value, given one of its arrays and their number.
    #[inline(always)]
    pub fn add(&mut self, graph: &Graph, array: ObjectIndex, arrays: u64) {
        let length = 1u128.unbounded_shl(graph.primitive_length(array));
        self.lengths |= length;
        self.short_values += u64::from(length != 0);
        self.arrays += arrays;
        if graph.is_blank(array) {
            self.blank_lengths |= length;
            self.blank_arrays += arrays;
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.lengths |= other.lengths;
        self.short_values += other.short_values;
        self.blank_lengths |= other.blank_lengths;
        self.arrays += other.arrays;
        self.blank_arrays += other.blank_arrays;
    }

    pub fn looks_wiped(&self) -> bool {
        let lengths = self.lengths.count_ones();
        // Some sanitisers spare a few Strings, such as the names of threads.
        let is_filled = lengths >= MIN_LENGTHS && self.short_values < 2 * u64::from(lengths);
        is_filled || self.blank_lengths.count_ones() >= MIN_BLANK_LENGTHS || self.blank_arrays * 10 > self.arrays * 9
    }
}
