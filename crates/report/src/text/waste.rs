//! `heapfold waste`.

use std::fmt::Write;
use std::path::Path;

use heapfold_model::units::{bytes, count, number, percent};
use heapfold_model::waste::{Waste, WasteRow};

use super::dump::{footing, heading};
use super::{Table, shell_word};

/// The total, each kind's part of it, and the largest findings with their fixes.
pub fn waste(waste: &Waste, path: &Path, top: usize) -> String {
    let mut text = heading(&waste.dump, path);
    sentences(waste).iter().for_each(|sentence| _ = writeln!(text, "{sentence}"));
    if !waste.findings.is_empty() {
        let mut by_kind = Table::new(&[">frees", ">objects", "kind", ">owners"]);
        for row in &waste.kinds {
            by_kind.row([&bytes(row.bytes), &count(row.objects), row.kind.name(), &number(row.owners)]);
        }
        let (by_owner, path) = (findings(&waste.findings, top), shell_word(&path.to_string_lossy()));
        _ = writeln!(text, "\n{by_kind}\n{by_owner}\nNext: heapfold whatif {path}");
    }
    text + &footing(&waste.dump)
}

/// What was not looked for, and what the findings come to.
pub(crate) fn sentences(waste: &Waste) -> Vec<String> {
    let Waste { dump, total_bytes, findings, withheld, .. } = waste;
    let mut lines = Vec::from_iter(withheld.as_ref().map(|reason| format!("Note: {reason}.")));
    let (total, share) = (bytes(*total_bytes), percent(*total_bytes, dump.live_bytes()));
    lines.push(match findings[..] {
        [] => "No waste was found.".to_owned(),
        _ => format!("Apart from duplicate Strings, fixes would free {total} ({share} of the live heap)."),
    });
    let redesigns: u64 = findings.iter().filter(|row| row.needs_redesign).map(|row| row.bytes).sum();
    if redesigns > 0 {
        lines.push(format!("Another {} of padding would go only with fields that are in use.", bytes(redesigns)));
    }
    lines
}

pub(crate) fn findings(rows: &[WasteRow], top: usize) -> Table {
    let mut table = Table::new(&[">frees", ">objects", "kind", "owner", "fix"]);
    table.rows(rows, top, cells, |rest| {
        let sum = |figure: fn(&WasteRow) -> u64| rest.iter().map(figure).sum::<u64>();
        let more = format!("({} more)", number(rest.len() as u64));
        [bytes(sum(|row| row.bytes)), count(sum(|row| row.objects)), String::new(), more, String::new()]
    });
    table
}

pub(crate) fn cells(row: &WasteRow) -> [String; 5] {
    let fix = row.shared_with.first().map_or_else(|| row.fix.clone(), |other| format!("{} (with {other})", row.fix));
    [bytes(row.bytes), count(row.objects), row.kind.name().to_owned(), row.owner.clone(), fix]
}
