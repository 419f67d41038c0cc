//! `heapfold waste`.

use std::fmt::Write;
use std::path::Path;

use heapfold_model::units::{bytes, count, number, percent};
use heapfold_model::waste::{Waste, WasteRow};

use super::dump::{footing, heading};
use super::{Table, shell_word};

/// The total, each kind's part of it, and the largest findings with their fixes.
pub fn waste(waste: &Waste, path: &Path, top: usize) -> String {
    let Waste { dump, total_bytes, kinds, findings, withheld } = waste;
    let mut text = heading(dump, path);
    if let Some(reason) = withheld {
        _ = writeln!(text, "Note: {reason}.\n");
    }
    if findings.is_empty() {
        return format!("{text}No waste was found.\n{}", footing(dump));
    }
    let share = percent(*total_bytes, dump.live.map_or(dump.heap_bytes, |live| live.bytes));
    _ = writeln!(
        text,
        "Apart from duplicate Strings, fixes would free {} ({share} of the live heap).",
        bytes(*total_bytes)
    );
    let redesigns: u64 = findings.iter().filter(|row| row.needs_redesign).map(|row| row.bytes).sum();
    if redesigns > 0 {
        _ = writeln!(text, "Another {} of padding would go only with fields that are in use.", bytes(redesigns));
    }

    let mut by_kind = Table::new(&[">frees", ">objects", "kind", ">owners"]);
    for row in kinds {
        by_kind.row([&bytes(row.bytes), &count(row.objects), row.kind.name(), &number(row.owners)]);
    }
    let mut by_owner = Table::new(&[">frees", ">objects", "kind", "owner", "fix"]);
    by_owner.rows(findings, top, cells, |rest| {
        let sum = |figure: fn(&WasteRow) -> u64| rest.iter().map(figure).sum::<u64>();
        let more = format!("({} more)", number(rest.len() as u64));
        [bytes(sum(|row| row.bytes)), count(sum(|row| row.objects)), String::new(), more, String::new()]
    });
    let path = shell_word(&path.to_string_lossy());
    format!("{text}\n{by_kind}\n{by_owner}\nNext: heapfold whatif {path}\n{}", footing(dump))
}

fn cells(row: &WasteRow) -> [String; 5] {
    let fix = row.shared_with.first().map_or_else(|| row.fix.clone(), |other| format!("{} (with {other})", row.fix));
    [bytes(row.bytes), count(row.objects), row.kind.name().to_owned(), row.owner.clone(), fix]
}
