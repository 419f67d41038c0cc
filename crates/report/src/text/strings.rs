//! `heapfold strings`, and the table of fields that the first screen shares.

use std::cmp::Reverse;
use std::path::Path;

use heapfold_model::cost::is_worth_an_edit;
use heapfold_model::strings::{Advice, FieldRow, StringsByField, StringsByValue, ValueRow};
use heapfold_model::units::{bytes, count, number};

use super::dump::{footing, heading};
use super::{Table, escape};

/// The characters of a value that text shows.
pub const VALUE_WIDTH: usize = 60;

/// The fields by their largest saving, whether that is the flag's, a fix's, or one that co-owners block.
pub(crate) fn by_interest(fields: &[FieldRow]) -> Vec<&FieldRow> {
    let mut rows: Vec<_> = fields.iter().collect();
    rows.sort_by_key(|row| {
        Reverse(row.fix_net_bytes().max(row.flag_bytes.cast_signed()).max(row.co_owned_bytes.cast_signed()))
    });
    rows
}

/// A note for each group of these fields whose duplicates are mostly held by one another, and are worth an edit.
pub(crate) fn co_owner_notes<'a>(rows: impl IntoIterator<Item = &'a FieldRow>, heap_bytes: u64) -> Vec<String> {
    let (mut notes, mut named) = (Vec::new(), Vec::new());
    for row in rows.into_iter().filter(|row| row.co_owned_bytes > row.intern_bytes && !row.co_owners.is_empty()) {
        if is_worth_an_edit(row.co_owned_bytes.cast_signed(), heap_bytes) && !named.contains(&&row.owner) {
            named.extend(&row.co_owners);
            let (shared, others) = (bytes(row.co_owned_bytes), row.co_owners.join(", "));
            notes.push(format!("{} shares {shared} of duplicates with {others}: fix them together.", row.owner));
        }
    }
    notes
}

/// Each note on an indented line.
pub(super) fn indented(notes: &[String]) -> String {
    notes.iter().map(|note| format!("  {}\n", escape(note))).collect()
}

/// The owners of Strings.
pub fn strings_by_field(strings: &StringsByField, path: &Path, top: usize) -> String {
    let rows = by_interest(&strings.fields);
    let notes = indented(&co_owner_notes(rows.iter().take(top).copied(), strings.dump.heap_bytes));
    let body = format!("{}{}{notes}", fields(&rows, top), if notes.is_empty() { "" } else { "\n" });
    format!("{}{}{}", heading(&strings.dump, path), unless_withheld(&strings.withheld, body), footing(&strings.dump))
}

pub(crate) fn fields(rows: &[&FieldRow], top: usize) -> Table {
    let mut table = Table::new(&["owner", ">strings", ">distinct", ">flag frees", ">fix frees", ">interner", "fix"]);
    let row = |row: &&FieldRow| {
        let interner = if row.advice == Advice::Enum { String::new() } else { bytes(row.interner_bytes) };
        let [flag, fix] = [row.flag_bytes, row.intern_bytes].map(bytes);
        vec![
            row.owner.clone(),
            count(row.strings),
            count(row.distinct),
            flag,
            fix,
            interner,
            row.advice.name().to_owned(),
        ]
    };
    let rest = |rest: &[&FieldRow]| {
        let sum = |figure: fn(&FieldRow) -> u64| rest.iter().map(|row| figure(row)).sum::<u64>();
        let name = format!("({} more)", number(rest.len() as u64));
        vec![
            name,
            count(sum(|row| row.strings)),
            String::new(),
            bytes(sum(|row| row.flag_bytes)),
            bytes(sum(|row| row.intern_bytes)),
        ]
    };
    table.rows(rows, top, row, rest);
    table
}

/// The repeated texts.
pub fn strings_by_value(strings: &StringsByValue, path: &Path, top: usize) -> String {
    let body = unless_withheld(&strings.withheld, values(&strings.values, top).to_string());
    format!("{}{body}{}", heading(&strings.dump, path), footing(&strings.dump))
}

pub(crate) fn values(rows: &[ValueRow], top: usize) -> Table {
    let mut table = Table::new(&[">strings", ">flag frees", "value"]);
    let row = |row: &ValueRow| {
        let cut = row.value.char_indices().nth(VALUE_WIDTH).map(|(end, _)| format!("\"{}\"…", &row.value[..end]));
        [count(row.strings), bytes(row.flag_bytes), cut.unwrap_or_else(|| format!("\"{}\"", row.value))]
    };
    let rest = |rest: &[ValueRow]| {
        let (strings, flag_bytes) = rest.iter().fold((0, 0), |sum, row| (sum.0 + row.strings, sum.1 + row.flag_bytes));
        [count(strings), bytes(flag_bytes), format!("({} more)", number(rest.len() as u64))]
    };
    table.rows(rows, top, row, rest);
    table
}

fn unless_withheld(withheld: &Option<String>, body: String) -> String {
    withheld.as_ref().map_or(body, |reason| format!("No duplicates are reported: {reason}.\n"))
}
