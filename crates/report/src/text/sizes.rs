//! The text of `size`, `layout` and `estimate`.

use std::fmt::Write;

use heapfold_model::class_layout::ClassLayout;
use heapfold_model::cost::{INTERNER_ENTRY_BYTES, TABLE_ENTRY_BYTES};
use heapfold_model::estimate::Estimate;
use heapfold_model::picture::{JvmInfo, Part, PartKind, Picture};
use heapfold_model::size::{Objects, ShapeSize};
use heapfold_model::units::{bytes, number, percent};

use super::{Table, escape};

/// A shape's size, and the working behind it.
pub fn size(size: &ShapeSize) -> String {
    let mut text = title(&size.shape, &size.jvm);
    _ = writeln!(text, "shallow {}, deep {}", exact(size.shallow_bytes), exact(size.deep_bytes));
    for Objects { name, count, picture } in &size.objects {
        let total = number(count * picture.bytes);
        _ = match count {
            1 => writeln!(text, "\n{name}: {total} bytes"),
            _ => writeln!(text, "\n{name}: {} × {} = {total} bytes", number(*count), number(picture.bytes)),
        };
        text += &parts(picture).to_string();
    }
    if !size.comparison.is_empty() {
        let mut table = Table::new(&["JVM", ">shallow", ">deep", ">of this one"]);
        for other in &size.comparison {
            let share = percent(other.deep_bytes, size.deep_bytes);
            table.row([&other.jvm.description, &number(other.shallow_bytes), &number(other.deep_bytes), &share]);
        }
        _ = write!(text, "\n{table}");
    }
    text
}

/// An instance, byte by byte.
pub fn layout(layout: &ClassLayout) -> String {
    let picture = &layout.picture;
    let mut text = title(&layout.class, &layout.jvm);
    let sum = |kinds: &[_]| number(picture.bytes_of(kinds));
    _ = writeln!(
        text,
        "{} bytes: {} of header, {} of fields, {} unused\n\n{}",
        number(picture.bytes),
        sum(&[PartKind::Header]),
        sum(&[PartKind::Field, PartKind::Injected]),
        sum(&[PartKind::Gap, PartKind::Contended, PartKind::Padding, PartKind::Unplaced]),
        parts(picture).to_string().trim_end(),
    );
    if let Some(mirror) = layout.mirror_bytes {
        _ = writeln!(text, "\nIts Class object, which holds the static fields, takes {} bytes.", number(mirror));
    }
    text
}

/// The sum for the flag, and for interning.
pub fn estimate(estimate: &Estimate) -> String {
    let Estimate { guess, flag, object_bytes, array_bytes, .. } = *estimate;
    let subject = format!("{} Strings of {} characters", number(guess.strings), number(guess.length));
    let mut table = Table::new(&["", "", ">bytes", "", if guess.heap_bytes.is_some() { ">of heap" } else { "" }]);
    let mut row = |label: &str, product: Option<(u64, u64)>, total: i128| {
        let working = product.map(|(count, each)| format!("{} × {}", number(count), number(each)));
        let share = guess.heap_bytes.map(|heap| percent(total, heap));
        table.row([label, &working.unwrap_or_default(), &number(total), &bytes(total), &share.unwrap_or_default()]);
    };
    let (repeats, both) = (guess.strings - guess.distinct, object_bytes + array_bytes);
    let entries = guess.distinct + guess.other_distinct;
    row("Strings and arrays today", Some((guess.strings, both)), estimate.before_bytes.into());
    row("The flag frees arrays", Some((repeats, array_bytes)), flag.heap_saved_bytes.into());
    row("  its native table costs", Some((entries, TABLE_ENTRY_BYTES)), flag.table_bytes.into());
    row("  net", None, flag.net_bytes.into());
    row("  String objects stay", Some((guess.strings, object_bytes)), estimate.string_object_bytes.into());
    row("Interning frees both", Some((repeats, both)), estimate.intern_bytes.into());
    row("  a weak interner costs", Some((guess.distinct, INTERNER_ENTRY_BYTES)), estimate.interner_bytes.into());
    row("  net", None, estimate.intern_net_bytes.into());

    let verdict = estimate.verdict.map_or("depends on --heap SIZE", |verdict| verdict.name());
    let mut text = title(&subject, &estimate.jvm);
    _ = writeln!(text, "{table}\n-XX:+UseStringDeduplication: {verdict}\n  {}", estimate.reason);
    if guess.other_distinct == 0 {
        text += "  The table also holds every other long-lived String: count those with --other-distinct N.\n";
    }
    text
}

fn title(subject: &str, jvm: &JvmInfo) -> String {
    let options = if jvm.options.is_empty() { String::new() } else { format!("   {}", jvm.options.join(" ")) };
    format!("{}   {}{options}\n\n", escape(subject), jvm.description)
}

fn exact(size: u64) -> String {
    if size < 10_000 { format!("{} bytes", number(size)) } else { format!("{} bytes ({})", number(size), bytes(size)) }
}

/// One row for each part. Nameless fields of one type share a row.
fn parts(picture: &Picture) -> Table {
    let has_names = picture.parts.iter().any(|part| !part.name.is_empty());
    let mut table = Table::new(&[">offset", ">bytes", "", "", if has_names { "type" } else { "" }]);
    let alike =
        |a: &Part, b: &Part| a.name.is_empty() && (a.kind, &a.name, &a.type_name) == (b.kind, &b.name, &b.type_name);
    for run in picture.parts.chunk_by(alike) {
        let part = &run[0];
        let size = part.bytes * run.len() as u64;
        let type_name =
            if run.len() > 1 { format!("{} × {}", run.len(), part.type_name) } else { part.type_name.clone() };
        table.row([number(part.offset), number(size), bar(part.kind, size), label(part), type_name]);
    }
    table
}

/// A block for each byte, as far as that fits.
fn bar(kind: PartKind, size: u64) -> String {
    const MAX_BLOCKS: u64 = 16;
    let block = match kind {
        PartKind::Header | PartKind::Length | PartKind::Injected => "▒",
        PartKind::Field | PartKind::Elements => "█",
        PartKind::Gap | PartKind::Contended | PartKind::Padding | PartKind::Unplaced => "·",
    };
    block.repeat(size.min(MAX_BLOCKS) as usize) + if size > MAX_BLOCKS { "+" } else { "" }
}

fn label(part: &Part) -> String {
    let class = part.declared_in.rsplit('.').next().unwrap_or_default();
    match part.kind {
        PartKind::Field if part.name.is_empty() => "fields".to_owned(),
        PartKind::Field => format!("{class}.{}", part.name),
        PartKind::Injected => format!("(added to {class} by the JVM)"),
        PartKind::Elements => "elements".to_owned(),
        PartKind::Header => "(header)".to_owned(),
        PartKind::Length => "(length)".to_owned(),
        PartKind::Gap => "(gap)".to_owned(),
        PartKind::Contended => "(@Contended padding)".to_owned(),
        PartKind::Unplaced => "(padding among the fields; --classpath shows where)".to_owned(),
        PartKind::Padding => "(padding)".to_owned(),
    }
}
