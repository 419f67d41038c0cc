//! `heapfold export`.

use std::path::Path;

use heapfold_model::tables::Export;
use heapfold_model::units::number;

use super::{Table, escape};

/// Where the tables went, and the rows of each.
pub fn export(export: &Export, path: &Path) -> String {
    let mut table = Table::new(&["table", ">rows"]);
    for size in &export.tables {
        table.row([size.name.clone(), number(size.rows)]);
    }
    let caveat = if export.complete { "" } else { "\nPARTIAL: see `error` and `damage` in the table `dumps`.\n" };
    format!("Wrote {}\n\n{table}{caveat}", escape(&path.to_string_lossy()))
}
