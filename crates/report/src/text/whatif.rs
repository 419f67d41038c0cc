//! `heapfold whatif`.

use std::fmt::Write;
use std::path::Path;

use heapfold_model::units::{bytes, percent};
use heapfold_model::whatif::{Step, StepKind, WhatIf};

use super::Table;
use super::dump::{footing, heading};

/// Each fix alone and in a running total, the heap before and after, and the Java to paste.
pub fn what_if(what_if: &WhatIf, path: &Path) -> String {
    let WhatIf { dump, before_bytes, after_bytes, saving, plan, .. } = what_if;
    let mut text = heading(dump, path);
    if plan.is_empty() {
        return format!(
            "{text}No fix is worth making: none saves enough of the {} that is live.\n{}",
            bytes(*before_bytes),
            footing(dump)
        );
    }
    let has = |kind| plan.iter().any(|step| step.kind == kind);
    _ = writeln!(text, "{}", steps(plan, *before_bytes));
    if plan.iter().any(|step| step.total.is_none()) {
        text += "The flag pays until the other fixes are made. After them it is no longer worth its table.\n\n";
    }

    let change = if saving.heap_saved_bytes < 0 { "grows by" } else { "frees" };
    let saved = saving.heap_saved_bytes.unsigned_abs();
    _ = writeln!(
        text,
        "Live heap   {} -> {}: {change} {} ({})",
        bytes(*before_bytes),
        bytes(*after_bytes),
        bytes(saved),
        percent(saved, *before_bytes)
    );
    if saving.interner_bytes > 0 {
        let place = if has(StepKind::JvmIntern) { "native memory in the JVM's String table" } else { "heap" };
        _ = writeln!(text, "Interner    adds {} of {place}", bytes(saving.interner_bytes));
    }
    if saving.table_bytes > 0 {
        _ = writeln!(text, "Table       adds {} of native memory", bytes(saving.table_bytes));
    }
    _ = writeln!(text, "Net saving  {} ({})", bytes(saving.net_bytes), percent(saving.net_bytes, *before_bytes));
    if has(StepKind::Jvm) || has(StepKind::Flag) {
        let options = what_if.jvm_options.join(" ");
        _ = writeln!(text, "JVM         {}{}{options}", what_if.jvm, if options.is_empty() { "" } else { ": " });
    }
    text + &footing(dump) + &java(plan)
}

fn steps(plan: &[Step], before_bytes: u64) -> Table {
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
