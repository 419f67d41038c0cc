//! `heapfold check`.

use std::path::Path;

use heapfold_model::check::{Check, Measure, Reading};
use heapfold_model::units::{bytes, number, percent};

use super::Table;
use super::dump::heading;

/// The columns of [`cells`].
pub(crate) const HEADINGS: [&str; 5] = ["result", ">actual", ">limit", ">excess", "figure"];

/// The outcome, and each limit with the exceeded ones first.
pub fn check(check: &Check, path: &Path) -> String {
    let mut table = Table::new(&HEADINGS);
    for reading in worst_first(check) {
        table.row(cells(reading));
    }
    format!("{}{}\n\n{table}", heading(&check.dump, path), outcome(check))
}

pub(crate) fn outcome(check: &Check) -> String {
    let (exceeded, all) = (check.violations.len(), check.limits.len());
    let limits = format!("{exceeded} of {all} limit{} exceeded", if all == 1 { "" } else { "s" });
    match check.passed {
        true => format!("Within budget: {limits}"),
        false if check.dump.complete => format!("Over budget: {limits}"),
        false => format!("Not passed, since the dump is damaged: {limits} in the part that was read"),
    }
}

pub(crate) fn worst_first(check: &Check) -> impl Iterator<Item = &Reading> {
    check.violations.iter().chain(check.limits.iter().filter(|reading| reading.excess == 0))
}

pub(crate) fn cells(reading: &Reading) -> [String; 5] {
    let Reading { gauge, limit, actual, excess, baseline } = reading;
    let amount = |&amount: &u64| if gauge.measure == Measure::ClassInstances { number(amount) } else { bytes(amount) };
    let (result, excess) = match (excess, limit) {
        (0, _) => ("ok", String::new()),
        (_, 0) => ("OVER", amount(excess)),
        _ => ("OVER", format!("{} ({})", amount(excess), percent(*excess, *limit))),
    };
    let growth = baseline.iter().map(|before| format!(", from {} in the baseline", amount(before)));
    [result.to_owned(), amount(actual), amount(limit), excess, format!("{gauge}{}", growth.collect::<String>())]
}
