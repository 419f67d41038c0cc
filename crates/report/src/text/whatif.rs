//! `heapfold whatif`.

use std::fmt::Write;
use std::path::Path;

use heapfold_model::units::{bytes, percent};
use heapfold_model::whatif::{Step, StepKind, WhatIf};

use super::Table;
use super::dump::{footing, heading};

/// Each fix alone and in a running total, the heap before and after, and the Java to paste.
pub fn what_if(what_if: &WhatIf, path: &Path) -> String {
    let WhatIf { dump, plan, .. } = what_if;
    let mut text = heading(dump, path);
    if plan.is_empty() {
        return format!("{text}{}\n{}", no_fix(what_if), footing(dump));
    }
    _ = writeln!(text, "{}", steps(plan, what_if.before_bytes));
    if let Some(note) = left_out(plan) {
        _ = writeln!(text, "{note}\n");
    }
    totals(what_if).iter().for_each(|(label, figures)| _ = writeln!(text, "{label:<12}{figures}"));
    text + &footing(dump) + &java(plan)
}

pub(crate) fn no_fix(what_if: &WhatIf) -> String {
    format!("No fix is worth making: none saves enough of the {} that is live.", bytes(what_if.before_bytes))
}

pub(crate) fn left_out(plan: &[Step]) -> Option<String> {
    let flag = "The flag pays until the other fixes are made. After them it is no longer worth its table.";
    let field = "Dropping a field that is in use is left out of the total, since only its authors know if it can go.";
    let applies = |is_flag| plan.iter().any(|step| step.total.is_none() && (step.kind == StepKind::Flag) == is_flag);
    let notes: Vec<_> = applies(true).then_some(flag).into_iter().chain(applies(false).then_some(field)).collect();
    (!notes.is_empty()).then(|| notes.join("\n"))
}

/// What the fixes come to, as labelled lines.
pub(crate) fn totals(what_if: &WhatIf) -> Vec<(&'static str, String)> {
    let WhatIf { before_bytes, after_bytes, saving, .. } = *what_if;
    let has = |kind| what_if.plan.iter().any(|step| step.kind == kind);
    let with_share = |size: i64| format!("{} ({})", bytes(size), percent(size, before_bytes));

    let change = if saving.heap_saved_bytes < 0 { "grows by" } else { "frees" };
    let (before, after, saved) =
        (bytes(before_bytes), bytes(after_bytes), with_share(saving.heap_saved_bytes.saturating_abs()));
    let mut lines = vec![("Live heap", format!("{before} -> {after}: {change} {saved}"))];
    if saving.interner_bytes > 0 {
        let place = if has(StepKind::JvmIntern) { "native memory in the JVM's String table" } else { "heap" };
        lines.push(("Interner", format!("adds {} of {place}", bytes(saving.interner_bytes))));
    }
    if saving.table_bytes > 0 {
        lines.push(("Table", format!("adds {} of native memory", bytes(saving.table_bytes))));
    }
    lines.push(("Net saving", with_share(saving.net_bytes)));
    if has(StepKind::Jvm) || has(StepKind::Flag) {
        let options = what_if.jvm_options.join(" ");
        lines.push(("JVM", format!("{}{}{options}", what_if.jvm, if options.is_empty() { "" } else { ": " })));
    }
    lines
}

pub(crate) fn steps(plan: &[Step], before_bytes: u64) -> Table {
    let mut table = Table::new(&["fix", ">heap saved", ">cost", ">net alone", ">running total", ">"]);
    for Step { fix, alone, total, .. } in plan {
        let cost = alone.interner_bytes + alone.table_bytes;
        let cost = if cost == 0 { String::new() } else { bytes(cost) };
        let (total, share) = total.map_or(("left out".into(), String::new()), |total| {
            (bytes(total.net_bytes), percent(total.net_bytes, before_bytes))
        });
        table.row([fix.clone(), bytes(alone.heap_saved_bytes), cost, bytes(alone.net_bytes), total, share]);
    }
    table
}

/// The source is ASCII with every value escaped, so it is safe on a terminal as it is.
fn java(plan: &[Step]) -> String {
    let interner = plan.iter().find(|step| step.kind == StepKind::Intern);
    let enums = plan.iter().filter(|step| step.kind == StepKind::Enum);
    let sources: String = interner
        .into_iter()
        .chain(enums.clone())
        .filter_map(|step| step.java.as_ref())
        .map(|source| format!("\n{source}"))
        .collect();
    let is_missing = |step: &Step| step.java.is_none();
    match (interner.is_some_and(is_missing), enums.clone().any(is_missing)) {
        (true, _) => "\nFor the Java to paste, add --intern OWNER, or --enum OWNER --values.\n".to_owned(),
        (false, true) => format!("\n--enum OWNER --values writes out an enum of up to 1,000 values.\n{sources}"),
        (false, false) => sources,
    }
}
