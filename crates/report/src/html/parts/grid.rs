//! A [`Table`] as markup.

use askama::Template;
use heapfold_model::units::number;

use super::Text;
use crate::text::Table;

/// The room for one long table. A page has at most three, beside the treemap and the plan.
const TABLE_BYTES: usize = 300_000;

/// The most that a row's figures and markup take.
const ROW_BYTES: usize = 170;

/// How many rows a page has room for, given the texts of each.
pub fn rows_that_fit(rows: impl IntoIterator<Item = impl IntoIterator<Item: AsRef<str>>>) -> usize {
    let sizes =
        rows.into_iter().map(|texts| texts.into_iter().map(|text| Text::from(text).page_bytes()).sum::<usize>());
    let left_after = |left: &mut usize, text_bytes| {
        *left = left.checked_sub(ROW_BYTES + text_bytes)?;
        Some(())
    };
    sizes.scan(TABLE_BYTES, left_after).count()
}

#[derive(Template)]
#[template(path = "grid.html")]
pub struct Grid {
    /// What the rows are, as a plural.
    label: &'static str,
    is_searchable: bool,
    headings: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
    sums: Vec<Vec<Cell>>,
    left_out: u64,
}

struct Cell {
    text: Text,
    is_figure: bool,
}

impl Grid {
    /// A short table whose order matters.
    pub fn fixed(label: &'static str, table: &Table) -> Self {
        let cells = |texts: &Vec<String>| {
            let cell =
                |(place, is_figure)| Cell { text: texts.get(place).map(Text::from).unwrap_or_default(), is_figure };
            table.columns.iter().map(|column| column.is_figure).enumerate().map(cell).collect()
        };
        let headings = cells(&table.columns.iter().map(|column| column.heading.clone()).collect());
        let mut rows: Vec<_> = table.rows.iter().map(cells).collect();
        let sums = rows.split_off(table.sums_from.unwrap_or(rows.len()));
        Self { label, is_searchable: false, headings, rows, sums, left_out: table.left_out as u64 }
    }

    /// A table to sort and search. Its names come first: a terminal has them last only because it cannot wrap them.
    pub fn searchable(label: &'static str, table: &Table) -> Self {
        let mut grid = Self { is_searchable: true, ..Self::fixed(label, table) };
        let owners = table.columns.iter().position(|column| column.heading == "owner");
        if let Some(names) = owners.or_else(|| table.columns.iter().position(|column| !column.is_figure)) {
            let rows = grid.rows.iter_mut().chain(&mut grid.sums).chain([&mut grid.headings]);
            rows.for_each(|row| row[..=names].rotate_right(1));
        }
        grid
    }
}
