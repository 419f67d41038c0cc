//! The text of `heapfold diff`.

use heapfold_model::diff::{ClassChange, Diff, FieldChange};
use heapfold_model::units::{bytes, number};

use super::Table;

/// The largest `top` changes by class, and by field where there are fields.
pub fn diff(diff: &Diff, top: usize) -> String {
    let mut parts = Vec::new();
    if diff.classes_compared {
        parts.push(match &diff.classes[..] {
            [] => "No class changed.\n".to_owned(),
            classes => format!(
                "After minus before: {} in {} objects\n\n{}",
                signed(diff.bytes, bytes),
                signed(diff.instances, number),
                class_table("class", classes, top)
            ),
        });
    }
    if !diff.internal.is_empty() {
        parts.push(class_table("the JVM's own, not counted above", &diff.internal, top));
    }
    parts.extend(diff.fields.as_deref().map(|fields| match fields {
        [] => "No field's Strings changed.\n".to_owned(),
        fields => field_table(fields, top),
    }));
    parts.join("\n")
}

fn signed(change: i64, show: fn(i64) -> String) -> String {
    format!("{}{}", if change > 0 { "+" } else { "" }, show(change))
}

fn sum<T>(rows: &[T], figure: fn(&T) -> i64) -> i64 {
    rows.iter().map(figure).fold(0, i64::saturating_add)
}

fn class_table(heading: &str, classes: &[ClassChange], top: usize) -> String {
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
    Table::new(&[">instances", ">bytes", heading]).rows(classes, top, row, remainder).to_string()
}

fn field_table(fields: &[FieldChange], top: usize) -> String {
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
    let headings = [">strings", ">distinct", ">flag frees", ">interning frees", "field"];
    Table::new(&headings).rows(fields, top, row, remainder).to_string()
}
