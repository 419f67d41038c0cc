//! The text of `heapfold canary`.

use heapfold_model::canary::{CanaryFindings, Side};
use heapfold_model::units::{bytes, number};

use super::Table;
use super::status::thread_cpu;
use super::verdict::{cell, duration, verdict};

type Figure = fn(&Side) -> Option<String>;

const ROWS: [(&str, Figure); 11] = [
    ("source", |side| Some(side.source.clone())),
    ("JDK", |side| side.status.as_ref()?.jdk_version.clone()),
    ("collector", |side| Some(side.status.as_ref()?.collector?.to_string())),
    ("Strings", |side| Some(number(side.census.as_ref()?.strings))),
    ("arrays", |side| side.census.as_ref().map(|census| format!("{} {}", number(census.arrays), census.array_class))),
    ("their size", |side| Some(bytes(side.census.as_ref()?.array_bytes))),
    ("old generation", |side| Some(bytes(side.status.as_ref()?.old_used_bytes?))),
    ("thread CPU", |side| thread_cpu(side.status.as_ref()?)),
    ("young pauses", |side| Some(number(side.status.as_ref()?.young_pauses?))),
    ("their mean", |side| Some(duration(side.status.as_ref()?.mean_young_pause_seconds()?))),
    ("histograms", |side| Some(format!("{}{}", side.histograms_taken, if side.settled? { "" } else { ", unsettled" }))),
];

/// The verdict, and the two JVMs side by side.
pub fn canary(findings: &CanaryFindings) -> String {
    let mut table = Table::new(&["", ">control", ">canary"]);
    for (label, figure) in ROWS {
        let (control, canary) = (figure(&findings.control), figure(&findings.canary));
        if control.is_some() || canary.is_some() {
            table.row([label.to_owned(), cell(control, String::from), cell(canary, String::from)]);
        }
    }
    format!("{}\n{table}", verdict(&findings.judgement, "frees"))
}
