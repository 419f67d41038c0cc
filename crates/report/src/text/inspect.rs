//! `heapfold inspect`.

use std::fmt::Write;
use std::path::Path;

use heapfold_layout::STRING_CLASS;
use heapfold_model::inspect::{Inspection, Item, Member, Step};
use heapfold_model::names::source_name;
use heapfold_model::retained::{COUNTING, Reach};
use heapfold_model::units::{bytes, number};

use super::dump::{footing, heading};
use super::{Table, escape};

/// The three sizes, the values, and the path from a root.
pub fn inspect(inspection: &Inspection, path: &Path) -> String {
    let Inspection { dump, target, objects, statics, largest, object, fields, entry_count, entries, .. } = inspection;
    let mut text = heading(dump, path);
    _ = match object {
        Some(only) if *objects == 1 => writeln!(text, "{}: {}\n", escape(target), escape(&title(only))),
        _ => writeln!(text, "{}: {} objects\n", escape(target), number(*objects)),
    };
    text += &sizes(inspection);
    text += &members("static", statics);
    if !largest.is_empty() {
        let mut table = Table::new(&["largest", "id", "class", "value", ">retained"]);
        largest.iter().zip(1..).for_each(|(item, rank)| _ = table.row(cells(rank.to_string(), item)));
        _ = write!(text, "\n{table}");
    }
    if let Some(first) = object.as_ref().filter(|_| *objects > 1) {
        _ = writeln!(text, "\nThe largest is {}", escape(&title(first)));
    }
    text += &members("field", fields);
    if let Some(count) = *entry_count {
        let mut table = Table::new(&[&format!("{} entries", number(count)), "id", "class", "value", ">retained"]);
        for (index, entry) in entries.iter().enumerate() {
            let label = entry.key.as_ref().map_or_else(|| format!("[{index}]"), key);
            table.row(cells(label, &entry.item));
        }
        if let more @ 1.. = count.saturating_sub(entries.len() as u64) {
            table.row([format!("({} more)", number(more))]);
        }
        _ = write!(text, "\n{table}");
    }
    text += &from_root(&inspection.path, inspection.reach);
    format!("{text}{}{COUNTING}\n", footing(dump))
}

fn sizes(inspection: &Inspection) -> String {
    let line = |name, size, objects| {
        format!("{name:<9} {:>9}  {} bytes in {} objects\n", bytes(size), number(size), number(objects))
    };
    let retained = inspection.retained_bytes.zip(inspection.retained_objects);
    line("Shallow", inspection.shallow_bytes, inspection.objects)
        + &line("Deep", inspection.deep_bytes, inspection.deep_objects)
        + &retained.map_or_else(
            || "Retained  unknown: the dump was sanitised, and its references are gone\n".to_owned(),
            |(size, objects)| line("Retained", size, objects),
        )
}

fn members(kind: &str, members: &[Member]) -> String {
    let mut table = Table::new(&[kind, "id", "class", "value", ">retained"]);
    members.iter().for_each(|member| _ = table.row(cells(member.name.clone(), &member.item)));
    if members.is_empty() { String::new() } else { format!("\n{table}") }
}

fn cells(label: String, item: &Item) -> [String; 5] {
    [
        label,
        item.id.clone().unwrap_or_default(),
        class(item),
        value(item),
        item.retained_bytes.map(bytes).unwrap_or_default(),
    ]
}

fn class(item: &Item) -> String {
    item.class.as_deref().map(source_name).unwrap_or_default()
}

fn value(item: &Item) -> String {
    match (item.class.as_deref(), &item.value) {
        (None, _) => "null".to_owned(),
        (Some(STRING_CLASS), Some(text)) => format!("\"{text}{}\"", if item.is_cut { "…" } else { "" }),
        (Some("char" | "java.lang.Character"), Some(letter)) => format!("'{letter}'"),
        (_, value) => value.clone().unwrap_or_default(),
    }
}

fn title(item: &Item) -> String {
    format!("{} {} {}", class(item), item.id.as_deref().unwrap_or_default(), value(item)).trim_end().to_owned()
}

fn key(key: &Item) -> String {
    if key.id.is_some() && key.value.is_none() { title(key) } else { value(key) }
}

fn from_root(steps: &[Step], reach: Option<Reach>) -> String {
    let heading = match reach {
        None => return String::new(),
        Some(Reach::Unreachable) => return "\nNo root that the dump shows leads to it.\n".to_owned(),
        Some(Reach::Strong) => "shortest strong path",
        Some(Reach::Soft) => "no strong path; through a soft reference",
        Some(Reach::Weak) => "no strong path; through a weak reference",
    };
    let mut table = Table::new(&[heading, "id", "class"]);
    for Step { id, class, via, thread, frame, steps_omitted } in steps {
        if *steps_omitted > 0 {
            table.row([format!("({} more)", number(*steps_omitted))]);
        }
        let frame = frame.as_ref().map(|frame| format!(" in {frame}")).unwrap_or_default();
        let thread = thread.as_ref().map(|thread| format!(", thread \"{thread}\"")).unwrap_or_default();
        table.row([format!("{via}{frame}{thread}"), id.clone(), source_name(class)]);
    }
    format!("\n{table}")
}
