//! The text of `simulate`.

use std::fmt::Write;
use std::path::Path;

use heapfold_model::simulation::{Distribution, Generations, HeapPoint, Load, Simulation, TradeOff};
use heapfold_model::units::{bytes, number, percent};

use super::dump::heading;
use super::{Chart, Table};

/// The outcome, the heap over time and any sweep. `path` is that of the dump, if there is one.
pub fn simulation(simulation: &Simulation, path: Option<&Path>) -> String {
    let mut text = match (simulation.load, simulation.dump.as_ref().zip(path)) {
        (Some(load), _) => format!("{}   {}\n\n", describe(load), simulation.jvm.description),
        (None, dump) => dump.map(|(dump, path)| heading(dump, path)).unwrap_or_default(),
    };
    _ = writeln!(text, "{}\n\n{}", generations(simulation.generations), outcome(simulation));
    if let Some([without, with]) = charts(&simulation.timeline) {
        _ = write!(text, "{without}\n{with}");
    }
    if !simulation.sweep.is_empty() {
        _ = write!(text, "\n{}", sweep(&simulation.sweep, simulation.generations.age_threshold));
    }
    text
}

pub(crate) fn generations(Generations { age_threshold, eden_bytes, survivor_bytes }: Generations) -> String {
    let survivor = survivor_bytes.map_or("unlimited".to_owned(), bytes);
    format!("Age threshold {age_threshold}, eden {}, survivor space {survivor}", bytes(eden_bytes))
}

pub(crate) fn describe(load: Load) -> String {
    let Load { strings, length, distinct, .. } = load;
    let mut text = format!("{} Strings of {} characters, {} values", number(strings), number(length), number(distinct));
    text += match load.distribution {
        Distribution::Uniform => "",
        Distribution::Zipf => " (Zipf)",
        Distribution::Drift => " (one after another)",
    };
    if load.die_young > 0.0 {
        _ = write!(text, ", {} short-lived", percent((load.die_young * 1000.0).round() as u64, 1000));
    }
    if let Some(window) = load.window {
        _ = write!(text, ", the latest {} kept", number(window));
    }
    text
}

pub(crate) fn outcome(simulation: &Simulation) -> Table {
    let Simulation { total, flag, trade_off, .. } = *simulation;
    let mut table = Table::new(&["", ">count", ">bytes", "", ""]);
    let mut row = |label: &str, count: Option<u64>, size: Option<i128>, note: &str| {
        let cells = [count.map(number), size.map(number), size.map(bytes)].map(Option::unwrap_or_default);
        table.row([label, &cells[0], &cells[1], &cells[2], note]);
    };
    let cpu_ns = total.dedup_cpu_ns as f64 / total.inspected.max(1) as f64;
    row("Inspected", Some(total.inspected), None, &format!("{cpu_ns:.0} ns of CPU each"));
    for (label, count) in
        [("  promoted early", trade_off.promoted_early), ("  died later", trade_off.inspected_then_died)]
    {
        if count > 0 {
            row(label, Some(count), None, &percent(count, total.inspected));
        }
    }
    let share = percent(total.deduplicated, total.inspected.max(1));
    row("Deduplicated", Some(total.deduplicated), Some(total.deduplicated_bytes.into()), &share);
    if flag.heap_saved_bytes != total.deduplicated_bytes {
        row("  still saved at the end", None, Some(flag.heap_saved_bytes.into()), "");
    }
    if let Some(predicted) = simulation.predicted_bytes {
        row("  the summary predicts", None, Some(predicted.into()), "");
    }
    let own = format!("this heap's own: {}", bytes(simulation.own_table_bytes));
    row("HotSpot's table", Some(simulation.table_entries), Some(flag.table_bytes.into()), &own);
    row("Net saving", None, Some(flag.net_bytes.into()), "");
    table
}

/// The live Strings without deduplication and with it, on one scale.
pub(crate) fn charts(timeline: &[HeapPoint]) -> Option<[Chart; 2]> {
    let top = timeline.iter().map(|point| point.without_bytes).max().filter(|&top| top > 0)?;
    let last = timeline.last()?;
    let chart = |which: &str, size: fn(&HeapPoint) -> u64| Chart {
        title: format!("Live Strings {which} deduplication: {} at the end", bytes(size(last))),
        points: timeline.iter().map(|point| (point.collection as f64, size(point))).collect(),
        top,
        x_label: |x| format!("collection {x}"),
        y_label: bytes,
    };
    Some([chart("without", |point| point.without_bytes), chart("with", |point| point.with_bytes)])
}

pub(crate) fn sweep(rows: &[TradeOff], chosen: u8) -> Table {
    let headings = [">threshold", ">hashed", ">hashed, then died", ">promoted early", ">delay in collections", ">peak"];
    let mut table = Table::new(&headings);
    for row in rows {
        table.row([
            format!("{}{}", if row.age_threshold == chosen { "* " } else { "" }, row.age_threshold),
            number(row.inspected),
            number(row.inspected_then_died),
            number(row.promoted_early),
            format!("{:.1}", row.mean_delay_collections),
            bytes(row.peak_bytes),
        ]);
    }
    table
}
