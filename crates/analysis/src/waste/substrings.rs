//! Arrays that only parts of are in use, by Strings of JDK 7u5 or earlier.

use heapfold_graph::{Graph, ObjectIndex, Strings};
use heapfold_layout::BasicType;
use heapfold_model::waste::WasteKind::SubstringSlack;
use rayon::prelude::*;

use super::ledger::{Ledger, Shape};
use super::sharing::Sharing;
use crate::owners::Owner;

/// A reference to a String that is on a shared or a longer array.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Substring {
    pub array: ObjectIndex,
    pub string: ObjectIndex,
    pub owner: Owner,
}

/// Enters each array that only Strings hold, if copies of their text would take at most half of it.
pub(super) fn settle(graph: &Graph, strings: &Strings, sharing: &Sharing, mut all: Vec<Substring>) -> Ledger {
    all.par_sort_unstable();
    let mut ledger = Ledger::default();
    for on_one in all.chunk_by(|a, b| a.array == b.array) {
        let (array, length) = (on_one[0].array, graph.primitive_length(on_one[0].array));
        let copies = on_one
            .chunk_by(|a, b| a.string == b.string)
            .map(|held| Shape::Array(BasicType::Char, length - strings.unused_characters(held[0].string, array)));
        let copied_bytes: u64 = copies.clone().map(|copy| copy.bytes(&graph.sizes)).sum();
        if copied_bytes * 2 > graph.bytes(array) || sharing.references(array).is_some_and(|others| others > 0) {
            continue;
        }
        let owners = on_one.iter().map(|substring| substring.owner);
        let best = owners.clone().fold(on_one[0].owner, Owner::min);
        let entry = ledger.entry(SubstringSlack, best, None).free(Shape::of(graph, array));
        entry.others.extend(owners);
        copies.for_each(|copy| entry.make(copy).objects += 1);
    }
    ledger
}
