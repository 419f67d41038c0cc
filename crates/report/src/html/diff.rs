//! The page of `heapfold diff`.

use std::path::Path;

use heapfold_model::diff::{ClassChange, Diff, FieldChange};
use heapfold_model::units::bytes;

use super::page::{Block, Page};
use super::parts::{Bar, Bars, Grid, Tone, rows_that_fit};
use crate::text::diff::{INTERNAL, NO_FIELD_CHANGED, change, class_table, field_table, signed};
use crate::text::dump::file_name;

const BARS_SHOWN: usize = 10;

/// The largest changes as bars, and the rest by class and by field.
pub fn diff(diff: &Diff, before: &Path, after: &Path) -> Page {
    let mut page = Page::new("Heap comparison", format!("{} → {}", file_name(before), file_name(after)), []);
    if !diff.complete {
        page.warnings.push("PARTIAL: a dump is damaged. The figures cover only what could be read.".into());
    }
    if diff.classes_compared {
        page.section("change", "Change", [Block::Lead(change(diff).into())].into_iter().chain(bars(&diff.classes)));
    }
    let tables = [classes("classes", "class", &diff.classes), classes("rows", INTERNAL, &diff.internal)];
    page.section("classes", "Classes", tables.into_iter().flatten());
    page.section("fields", "Fields", diff.fields.as_deref().map(fields));
    page
}

fn bars(classes: &[ClassChange]) -> Option<Block> {
    let bar = |class: &ClassChange| Bar {
        label: class.name.as_str().into(),
        span: [0, class.bytes],
        tone: Tone::of_saving(class.bytes.saturating_neg()),
        figure: signed(class.bytes, bytes),
    };
    (!classes.is_empty()).then(|| Block::Bars(Bars(classes.iter().take(BARS_SHOWN).map(bar).collect())))
}

fn classes(label: &'static str, heading: &str, classes: &[ClassChange]) -> Option<Block> {
    let table = class_table(heading, classes, rows_that_fit(classes.iter().map(|class| [&class.name])));
    (!classes.is_empty()).then(|| Block::Grid(Grid::searchable(label, &table)))
}

fn fields(fields: &[FieldChange]) -> Block {
    if fields.is_empty() {
        return Block::note(NO_FIELD_CHANGED);
    }
    let table = field_table(fields, rows_that_fit(fields.iter().map(|field| [&field.owner])));
    Block::Grid(Grid::searchable("fields", &table))
}
