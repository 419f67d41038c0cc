//! `heapfold retained`.

use std::fmt::Write;
use std::path::Path;

use heapfold_model::names::source_name;
use heapfold_model::retained::{Branch, COUNTING, GroupRow, ObjectRow, Reach, Retained};
use heapfold_model::units::{bytes, count, number, percent};

use super::dump::{footing, heading};
use super::{Table, escape, shell_word};

/// The suspects, then the largest objects or the groups, and the way further down.
pub fn retained(retained: &Retained, path: &Path, top: usize) -> String {
    let Retained { dump, under, total_bytes, suspects, objects, groups, withheld } = retained;
    let mut text = heading(dump, path);
    if let Some(reason) = withheld {
        return format!("{text}No retained sizes are reported: {reason}.\n{}", footing(dump));
    }
    let whole = under.as_ref().map_or("the live heap".to_owned(), |name| format!("what {} retains", escape(name)));
    let held: u64 = suspects.iter().map(|suspect| suspect.retained_bytes).sum();
    let (share, total) = (percent(held, *total_bytes), bytes(*total_bytes));
    _ = match suspects.len() {
        0 => writeln!(text, "No suspect stands out in {whole} ({total}).\n"),
        1 => writeln!(text, "One suspect holds {share} of {whole} ({total}).\n"),
        many => writeln!(text, "{many} suspects hold {share} of {whole} ({total}).\n"),
    };
    if !suspects.is_empty() {
        let mut table = Table::new(&[">retained", ">", "held by", ">objects", "class"]);
        suspects.iter().for_each(|suspect| add_branch(&mut table, suspect, 0, *total_bytes));
        _ = writeln!(text, "{table}");
    }
    match groups {
        Some(groups) => _ = writeln!(text, "{}", group_table(groups, top, *total_bytes)),
        None if objects.is_empty() => {}
        None => _ = writeln!(text, "{}", object_table(objects, *total_bytes)),
    }
    if let Some(ObjectRow { id, .. }) = objects.first() {
        let path = shell_word(&path.to_string_lossy());
        _ = writeln!(text, "Next: heapfold retained {path} {id}\n      heapfold inspect {path} {id}");
    }
    format!("{text}{}{COUNTING}\n", footing(dump))
}

fn add_branch(table: &mut Table, branch: &Branch, depth: usize, total_bytes: u64) {
    table.row([
        bytes(branch.retained_bytes),
        percent(branch.retained_bytes, total_bytes),
        "  ".repeat(depth) + &owner(&branch.name, &branch.via),
        count(branch.objects),
        branch.class.as_deref().map(source_name).unwrap_or_default(),
    ]);
    // What rounds to nothing explains nothing.
    let notable = branch.children.iter().filter(|child| child.retained_bytes * 200 >= total_bytes);
    notable.for_each(|child| add_branch(table, child, depth + 1, total_bytes));
}

pub(crate) fn owner(name: &str, via: &[String]) -> String {
    via.first().map_or_else(|| name.to_owned(), |first| format!("{name} (under {first})"))
}

fn object_table(objects: &[ObjectRow], total_bytes: u64) -> Table {
    let mut table = Table::new(&[">retained", ">", ">shallow", "id", "class", "held by"]);
    for row in objects {
        let reach = match row.reach {
            Some(Reach::Weak) => " (only weakly)",
            Some(Reach::Unreachable) if !row.owner.starts_with('<') => " (unreachable)",
            _ => "",
        };
        let (retained, share) = (bytes(row.retained_bytes), percent(row.retained_bytes, total_bytes));
        let held_by = owner(&row.owner, &row.via) + reach;
        table.row([retained, share, bytes(row.shallow_bytes), row.id.clone(), source_name(&row.class), held_by]);
    }
    let rest = total_bytes - objects.iter().map(|row| row.retained_bytes).sum::<u64>();
    table.row([&bytes(rest), &percent(rest, total_bytes), "", "", "(everything else)"]);
    table
}

fn group_table(groups: &[GroupRow], top: usize, total_bytes: u64) -> Table {
    let row = |group: &GroupRow| {
        let (retained, share) = (bytes(group.retained_bytes), percent(group.retained_bytes, total_bytes));
        [retained, share, bytes(group.shallow_bytes), count(group.objects), source_name(&group.name)]
    };
    let rest = |rest: &[GroupRow]| {
        let sum = |figure: fn(&GroupRow) -> u64| rest.iter().map(figure).sum();
        row(&GroupRow {
            name: format!("({} more)", number(rest.len() as u64)),
            objects: sum(|group| group.objects),
            shallow_bytes: sum(|group| group.shallow_bytes),
            retained_bytes: sum(|group| group.retained_bytes),
        })
    };
    let mut table = Table::new(&[">retained", ">", ">shallow", ">objects", "group"]);
    table.rows(groups, top, row, rest);
    table
}
