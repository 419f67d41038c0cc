//! The JVM's class histogram, from the dump alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use heapfold_graph::{Dump, Tally};
use heapfold_model::histogram::{ClassRow, Histogram};

use crate::heap::describe;

/// Every object in the file, by class. Classes of one name from several loaders share a row.
pub fn histogram(dump: &Dump) -> Histogram {
    let sizes = dump.sizes_in(dump.inference.jvm);
    let mut by_name = BTreeMap::<_, Tally>::new();
    for ((_, class), tally) in dump.classes.iter().zip(dump.tallies(&sizes)) {
        if tally.objects > 0 {
            *by_name.entry(class.name.as_str()).or_default() += tally;
        }
    }
    let row =
        |(name, tally): (&str, Tally)| ClassRow { name: name.to_owned(), instances: tally.objects, bytes: tally.bytes };
    let mut classes: Vec<_> = by_name.into_iter().map(row).collect();
    classes.sort_by_key(|row| Reverse(row.bytes));
    Histogram { dump: describe(dump, &sizes), classes }
}
