//! `heapfold histo`.

use std::path::Path;

use heapfold_model::histogram::{ClassRow, Histogram};
use heapfold_model::units::{number, percent};

use super::Table;
use super::dump::{footing, heading};

/// The largest classes, the rest in one row, and the total.
pub fn histogram(histogram: &Histogram, path: &Path, top: usize) -> String {
    format!("{}{}{}", heading(&histogram.dump, path), classes(histogram, top), footing(&histogram.dump))
}

pub(crate) fn classes(histogram: &Histogram, top: usize) -> Table {
    let Histogram { dump, classes } = histogram;
    let cells = |rows: &[ClassRow], name: String| {
        let (instances, bytes) = rows.iter().fold((0, 0), |sum, row| (sum.0 + row.instances, sum.1 + row.bytes));
        [number(instances), number(bytes), percent(bytes, dump.heap_bytes), name]
    };
    let mut table = Table::new(&[">instances", ">bytes", ">share", "class"]);
    let row = |row: &ClassRow| cells(std::slice::from_ref(row), row.name.clone());
    table.rows(classes, top, row, |rest| cells(rest, format!("({} more)", number(rest.len() as u64))));
    table.row(cells(classes, "total".to_owned()));
    table
}
