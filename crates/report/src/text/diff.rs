//! The text of `heapfold diff`.

use heapfold_model::diff::{ClassChange, Diff, FieldChange};
use heapfold_model::units::{bytes, number};

use super::Table;

pub(crate) const INTERNAL: &str = "the JVM's own, not counted above";
pub(crate) const NO_FIELD_CHANGED: &str = "No field's Strings changed.";

/// The largest `top` changes by class, and by field where there are fields.
pub fn diff(diff: &Diff, top: usize) -> String {
    let mut parts = Vec::new();
    if diff.classes_compared {
        parts.push(format!("{}\n", change(diff)));
    }
    if !diff.classes.is_empty() {
        parts.push(class_table("class", &diff.classes, top).to_string());
    }
    if !diff.internal.is_empty() {
        parts.push(class_table(INTERNAL, &diff.internal, top).to_string());
    }
    parts.extend(diff.fields.as_deref().map(|fields| match fields {
        [] => format!("{NO_FIELD_CHANGED}\n"),
        fields => field_table(fields, top).to_string(),
    }));
    parts.join("\n")
}

/// The change over all classes.
pub(crate) fn change(diff: &Diff) -> String {
    if diff.classes.is_empty() {
        return "No class changed.".to_owned();
    }
    format!("After minus before: {} in {} objects", signed(diff.bytes, bytes), signed(diff.instances, number))
}

pub(crate) fn signed(change: i64, show: fn(i64) -> String) -> String {
    format!("{}{}", if change > 0 { "+" } else { "" }, show(change))
}

fn sum<T>(rows: &[T], figure: fn(&T) -> i64) -> i64 {
    rows.iter().map(figure).fold(0, i64::saturating_add)
}

pub(crate) fn class_table(heading: &str, classes: &[ClassChange], top: usize) -> Table {
    let row = |class: &ClassChange| {
        let each = class.bytes_each.filter(|&each| each != 0).map(|each| format!("  ({} each)", signed(each, bytes)));
        [signed(class.instances, number), signed(class.bytes, bytes), class.name.clone() + &each.unwrap_or_default()]
    };
    let remainder = |rest: &[ClassChange]| {
        row(&ClassChange {
            name: format!("({} more)", rest.len()),
            instances: sum(rest, |class| class.instances),
            bytes: sum(rest, |class| class.bytes),
            bytes_each: None,
        })
    };
    let mut table = Table::new(&[">instances", ">bytes", heading]);
    table.rows(classes, top, row, remainder);
    table
}

pub(crate) fn field_table(fields: &[FieldChange], top: usize) -> Table {
    let row = |field: &FieldChange| {
        [
            signed(field.strings, number),
            signed(field.distinct, number),
            signed(field.flag_bytes, bytes),
            signed(field.intern_bytes, bytes),
            field.owner.clone(),
        ]
    };
    // Only the flag's shares add up: owners can hold the same Strings.
    let remainder = |rest: &[FieldChange]| {
        let flag_bytes = signed(sum(rest, |field| field.flag_bytes), bytes);
        [String::new(), String::new(), flag_bytes, String::new(), format!("({} more)", rest.len())]
    };
    let mut table = Table::new(&[">strings", ">distinct", ">flag frees", ">interning frees", "field"]);
    table.rows(fields, top, row, remainder);
    table
}
