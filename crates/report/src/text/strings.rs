//! `heapfold strings`, and the table of fields that the first screen shares.

use std::cmp::Reverse;
use std::fmt::Write;
use std::path::Path;

use heapfold_model::cost::is_worth_an_edit;
use heapfold_model::strings::{Advice, FieldRow, StringsByField, StringsByValue, ValueRow};
use heapfold_model::units::{bytes, count, number};

use super::dump::{footing, heading};
use super::{Table, escape};

/// The characters of a value that text shows.
pub const VALUE_WIDTH: usize = 60;

/// The fields by their largest saving, whether that is the flag's, a fix's, or one that co-owners block.
pub(super) fn by_interest(fields: &[FieldRow]) -> Vec<&FieldRow> {
    let mut rows: Vec<_> = fields.iter().collect();
    rows.sort_by_key(|row| {
        Reverse(row.fix_net_bytes().max(row.flag_bytes.cast_signed()).max(row.co_owned_bytes.cast_signed()))
    });
    rows
}

/// A note for each group of these fields whose duplicates are mostly held by one another.
pub(super) fn co_owner_notes<'a>(rows: impl IntoIterator<Item = &'a FieldRow>) -> String {
    let (mut text, mut named) = (String::new(), Vec::new());
    for row in rows.into_iter().filter(|row| row.co_owned_bytes > row.intern_bytes && !row.co_owners.is_empty()) {
        if named.contains(&&row.owner) {
            continue;
        }
        named.extend(&row.co_owners);
        let (owner, others) = (escape(&row.owner), row.co_owners.join(", "));
        _ = writeln!(
            text,
            "  {owner} shares {} of duplicates with {}: fix them together.",
            bytes(row.co_owned_bytes),
            escape(&others)
        );
    }
    text
}

/// The owners of Strings.
pub fn strings_by_field(strings: &StringsByField, path: &Path, top: usize) -> String {
    let rows = by_interest(&strings.fields);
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
    table.rows(&rows, top, row, rest);
    let is_notable = |row: &&FieldRow| is_worth_an_edit(row.co_owned_bytes.cast_signed(), strings.dump.heap_bytes);
    let notes = co_owner_notes(rows.iter().take(top).copied().filter(is_notable));
    let body = format!("{table}{}{notes}", if notes.is_empty() { "" } else { "\n" });
    format!("{}{}{}", heading(&strings.dump, path), unless_withheld(&strings.withheld, body), footing(&strings.dump))
}

/// The repeated texts.
pub fn strings_by_value(strings: &StringsByValue, path: &Path, top: usize) -> String {
    let mut table = Table::new(&[">strings", ">flag frees", "value"]);
    let row = |row: &ValueRow| {
        let cut = row.value.char_indices().nth(VALUE_WIDTH).map(|(end, _)| format!("\"{}\"…", &row.value[..end]));
        [count(row.strings), bytes(row.flag_bytes), cut.unwrap_or_else(|| format!("\"{}\"", row.value))]
    };
    let rest = |rest: &[ValueRow]| {
        let (strings, flag_bytes) = rest.iter().fold((0, 0), |sum, row| (sum.0 + row.strings, sum.1 + row.flag_bytes));
        [count(strings), bytes(flag_bytes), format!("({} more)", number(rest.len() as u64))]
    };
    table.rows(&strings.values, top, row, rest);
    format!(
        "{}{}{}",
        heading(&strings.dump, path),
        unless_withheld(&strings.withheld, table.to_string()),
        footing(&strings.dump)
    )
}

fn unless_withheld(withheld: &Option<String>, body: String) -> String {
    withheld.as_ref().map_or(body, |reason| format!("No duplicates are reported: {reason}.\n"))
}
