//! The one table style.

use std::fmt;

use comfy_table::{CellAlignment, presets};

use super::escape;

/// The rows that text shows unless `--top` says otherwise.
pub const DEFAULT_ROWS: usize = 20;

/// Rows of escaped cells. It displays as a borderless text table, and the HTML report renders it too.
pub struct Table {
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<Vec<String>>,
    /// The rows from this one on sum others up.
    pub(crate) sums_from: Option<usize>,
    /// The items that have no row of their own.
    pub(crate) left_out: usize,
}

pub(crate) struct Column {
    pub heading: String,
    pub is_figure: bool,
}

impl Table {
    /// Starts a table. A heading that begins with `>` makes a right-aligned column.
    pub fn new(headings: &[&str]) -> Self {
        let column = |heading: &&str| Column {
            heading: heading.trim_start_matches('>').into(),
            is_figure: heading.starts_with('>'),
        };
        Self { columns: headings.iter().map(column).collect(), rows: Vec::new(), sums_from: None, left_out: 0 }
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.rows.push(cells.into_iter().map(|cell| escape(cell.as_ref()).into_owned()).collect());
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
        (self.sums_from, self.left_out) = (Some(self.rows.len()), rest.len());
        if rest.is_empty() { self } else { self.row(remainder(rest)) }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(self.columns.iter().map(|column| &column.heading));
        for (drawn, column) in table.column_iter_mut().zip(&self.columns) {
            drawn.set_padding((2, 0));
            if column.is_figure {
                drawn.set_cell_alignment(CellAlignment::Right);
            }
        }
        writeln!(f, "{}", table.add_rows(&self.rows).trim_fmt())
    }
}
