//! The one table style.

use std::fmt;

use comfy_table::{CellAlignment, presets};

use super::escape;

/// The rows that text shows unless `--top` says otherwise.
pub const DEFAULT_ROWS: usize = 20;

/// A borderless table whose cells are escaped.
pub struct Table(comfy_table::Table);

impl Table {
    /// Starts a table. A heading that begins with `>` makes a right-aligned column.
    pub fn new(headings: &[&str]) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(headings.iter().map(|heading| heading.trim_start_matches('>')));
        for (column, heading) in table.column_iter_mut().zip(headings) {
            column.set_padding((2, 0));
            if heading.starts_with('>') {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        Self(table)
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.0.add_row(cells.into_iter().map(|cell| escape(cell.as_ref()).into_owned()));
        self
    }

    /// Adds the first `top` items, and one row that sums up the rest, so that a shortened table still adds up.
    pub fn rows<T, R: IntoIterator<Item: AsRef<str>>>(
        &mut self,
        items: &[T],
        top: usize,
        row: impl Fn(&T) -> R,
        remainder: impl FnOnce(&[T]) -> R,
    ) -> &mut Self {
        let (shown, rest) = items.split_at(top.min(items.len()));
        for item in shown {
            self.row(row(item));
        }
        if rest.is_empty() { self } else { self.row(remainder(rest)) }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.0.trim_fmt())
    }
}
